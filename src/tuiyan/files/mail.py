"""Saved mail: what a reader would see of an .eml file."""

import email
import email.errors
import email.policy
from html.parser import HTMLParser
from typing import Any, NamedTuple

from tuiyan.core.errors import InputError
from tuiyan.core.language import say
from tuiyan.files.source import Source

# Mail programs give the older name to text in the larger set.
SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950", "iso-8859-1": "cp1252"}


class Message(NamedTuple):
    text: str
    subject: str = ""
    hour: int | None = None  # On the sender's clock.


class _Visible(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []

    def handle_starttag(self, tag: str, attrs: Any) -> None:
        self.parts += [" "] * (tag in ("br", "p", "div", "td", "li", "tr"))

    def handle_data(self, data: str) -> None:
        self.parts += [data] * (self.cdata_elem is None)  # Not scripts or styles.


def read_mail(source: Source) -> Message:
    try:
        mail: Any = email.message_from_bytes(source.data, policy=email.policy.default)
        part = mail.get_body(("plain", "html"))
        raw = dict(mail.raw_items()).get("Subject", "")
        subject = (
            str(mail["subject"] or "")
            if raw.isascii()
            else _decoded(source, raw.encode("ascii", "surrogateescape"), part)
        )
        text = _decoded(source, part.get_payload(decode=True), part) if part else ""
        if part and part.get_content_subtype() == "html":
            (visible := _Visible()).feed(text)
            visible.close()
            text = "".join(visible.parts)
        sent = mail["date"] and mail["date"].datetime
    except InputError:
        raise
    except (LookupError, ValueError, AssertionError, AttributeError, RecursionError, email.errors.MessageError):
        raise source.error(say("This mail is damaged, or is in an unknown character set.")) from None
    return Message(" ".join(text.split()), subject.strip(), sent.hour if sent else None)


def _decoded(source: Source, data: bytes, part: Any) -> str:
    charset = part and part.get_content_charset()
    return data.decode(SUPERSETS.get(charset, charset), "replace") if charset else Source(source.name, data).text
