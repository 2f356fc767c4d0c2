"""What the command prints."""

import dataclasses
import io
import json
import math
import sys
from fractions import Fraction
from typing import Any

from tuiyan.core.language import Language, Listing, Text, translate
from tuiyan.lessons.lesson import Report
from tuiyan.working import Table, Working
from tuiyan.working.model import Format
from tuiyan.working.render.document import printable


def prepare_streams() -> None:
    """Files and pipes get UTF-8 on every system. A terminal keeps its own encoding."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")


def complain(message: Text | Listing, language: Language) -> None:
    print(f"tuiyan: {printable(translate(message, language))}", file=sys.stderr)


def show(report: Report, language: Language, format: Format | None, as_json: bool) -> None:
    """Without a format, the answer alone."""
    working = report.working if format else Working(report.working.title, answer=report.working.answer)
    if not as_json:
        if report.shows_scene and not format:
            print("", *map(printable, report.working.scenes[0].lines(language)), sep="\n")
        text = working.render(format or "text", language)
        has_headings = any(isinstance(part, Table) and part.title for part in working.answer)
        print(text if format or has_headings else text.replace("\n\n", "\n"), end="")
        return
    fields = plain(report.result, language) | ({"working": working.render(format, language)} if format else {})
    text = json.dumps(fields, ensure_ascii=False)
    print("".join(c if printable(c) == c else json.dumps(c)[1:-1] for c in text) if printable(text) != text else text)


def plain(value: Any, language: Language) -> Any:
    """In JSON's own types. It has no infinity or NaN, so those become null."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, str | int | None):
        return value
    if isinstance(value, Text | Listing):
        return translate(value, language)
    if isinstance(value, Fraction):
        return float(value)
    if hasattr(value, "_asdict"):
        return plain(value._asdict(), language)
    if isinstance(value, list | tuple):
        return [plain(item, language) for item in value]
    if isinstance(value, dict):
        return {str(key): plain(item, language) for key, item in value.items()}
    if dataclasses.is_dataclass(value):
        return {
            f.name: plain(getattr(value, f.name), language) for f in dataclasses.fields(value) if f.name != "working"
        }
    return plain(value.tolist(), language) if hasattr(value, "tolist") else str(value)
