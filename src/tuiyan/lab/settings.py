"""The form's strings, which are also the address's, and the values that a lesson takes.

A file field `f` is up to three strings: `f` (its text), `f.name`, and `f.upload` (a digest, in place of text).
"""

import re
from collections.abc import Mapping
from typing import Any

from tuiyan.core.errors import InputError, in_range, quoted
from tuiyan.core.language import Language, Text, translate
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
        elif typed.strip() and not field.about.command_only:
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


def blame(error: InputError, lesson: Lesson, values: Mapping[str, Any], language: Language) -> dict[str, str | None]:
    """The message, with the form's labels for the command's flags, and the field to show it beside."""
    message, mentioned = translate(error.message, language), None
    for name, field in lesson.fields.items():
        label = translate(quoted(translate(field.about.label, language)), language)
        message, count = re.subn(rf"{field.flag}(?![\w-])", label, message, flags=re.ASCII)
        mentioned = mentioned or (name if count else None)
    file = error.message.values.get("file") if isinstance(error.message, Text) else None
    holder = next((name for name, value in values.items() if isinstance(value, Source) and value.name == file), None)
    return {"error": message, "field": error.field if error.field in lesson.fields else mentioned or holder}
