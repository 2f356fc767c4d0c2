"""Saved mail: what a reader would see of an .eml file."""

import codecs
import email
import email.errors
import email.header
import email.policy
import encodings
from html.parser import HTMLParser
from typing import Any, NamedTuple

from tuiyan.core.errors import InputError
from tuiyan.core.language import say
from tuiyan.files.source import Source

# Mail programs give the older name to text in the larger set.
SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950", "iso-8859-1": "cp1252"}


class Message(NamedTuple):
    """A text to classify. `hour` is when it was sent, from 0 to 23 on the sender's clock."""

    text: str
    subject: str = ""
    hour: int | None = None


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
        mail: Any = email.message_from_bytes(
            source.data.removeprefix(codecs.BOM_UTF8).lstrip(), policy=email.policy.default
        )
        parts = [part for kind in ("plain", "html") if (part := mail.get_body((kind,)))] or [mail] * (
            not mail.is_multipart() and mail.get_content_maintype() == "multipart"
        )
        text = next(filter(None, (_visible(source, part) for part in parts)), "")
        raw = next((value for name, value in mail.raw_items() if name.lower() == "subject"), "")
        pieces = (
            email.header.decode_header(raw)
            if raw.isascii() and "=?" in raw
            else [(raw.encode("ascii", "surrogateescape"), None)]
        )
        usual = parts[0].get_content_charset() if parts else None
        subject = "".join(
            each if isinstance(each, str) else _decoded(source, each, charset or usual) for each, charset in pieces
        )
        sent = mail["date"] and mail["date"].datetime
    except InputError:
        raise
    except (LookupError, ValueError, AssertionError, AttributeError, RecursionError, email.errors.MessageError):
        raise source.error(say("This mail is damaged, or is in an unknown character set.")) from None
    return Message(text, " ".join(subject.split()), sent.hour if sent else None)


def _visible(source: Source, part: Any) -> str:
    text = _decoded(source, part.get_payload(decode=True), part.get_content_charset())
    if part.get_content_subtype() == "html":
        (visible := _Visible()).feed(text)
        visible.close()
        text = "".join(visible.parts)
    return " ".join(text.split())


def _decoded(source: Source, data: bytes, charset: str | None) -> str:
    """A part that names no real character set is read as any other file is."""
    if charset and charset != "us-ascii" and encodings.search_function(charset):
        return data.decode(SUPERSETS.get(charset, charset), "replace")
    return Source(source.name, data).text
