"""The form's strings, which are also the address's, and the values that a lesson takes.

A file field `f` is up to three strings: `f` (its text), `f.name`, and `f.upload` (a digest, in place of text).
"""

from collections.abc import Mapping
from typing import Any

from tuiyan.core.errors import InputError, in_range
from tuiyan.core.language import Text
from tuiyan.files import Source
from tuiyan.lab.uploads import Uploads
from tuiyan.lessons.lesson import Lesson, Typed

Settings = Mapping[str, str]


def read_settings(lesson: Lesson, settings: Settings, uploads: Uploads) -> dict[str, Any]:
    values = {}
    for name, field in lesson.fields.items():
        typed = settings.get(name, "")
        if field.kind == "file":
            file_name = settings.get(f"{name}.name") or f"{name}.txt"
            if digest := settings.get(f"{name}.upload"):
                values[name] = uploads.get(digest, file_name, name)
            elif typed.strip():
                values[name] = Source.from_text(typed, file_name)
        elif typed.strip():
            values[name] = field.read(typed)
            if field.about.lab_most is not None:
                in_range(name, values[name], 0, field.about.lab_most)
    return values


def as_settings(lesson: Lesson, typed: Typed) -> dict[str, str]:
    settings = {}
    for name, value in typed.items():
        settings[name] = value.text if isinstance(value, Source) else value
        if lesson.fields[name].kind == "file":
            settings |= {f"{name}.name": value.name if isinstance(value, Source) else "", f"{name}.upload": ""}
    return settings


def field_at_fault(error: InputError, lesson: Lesson, values: Mapping[str, Any]) -> str | None:
    """The field that the error names, or else the one that holds the file that it names."""
    if error.field in lesson.fields:
        return error.field
    file = error.message.values.get("file") if isinstance(error.message, Text) else None
    return next((name for name, value in values.items() if isinstance(value, Source) and value.name == file), None)
