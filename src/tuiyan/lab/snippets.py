"""The command and the Python that do what the form says."""

import re
import shlex
from collections.abc import Mapping
from typing import Any

from tuiyan.core.language import Language
from tuiyan.files import Source
from tuiyan.lessons.lesson import Lesson


def command(lesson: Lesson, values: Mapping[str, Any], language: Language) -> str:
    words = ["tuiyan", lesson.chapter, lesson.name]
    for name, value in values.items():
        field = lesson.fields[name]
        if field.kind == "switch":
            words.append(field.flag if value else f"--no-{field.flag[2:]}")
            continue
        for text in map(_typed, value if field.many else [value]):
            if field.about.positional:
                words.append(f" {text}" if text.startswith("-") and field.kind != "file" else text)
            else:
                words += [f"{field.flag}={text}"] if text.startswith("-") else [field.flag, text]
    return " ".join(map(_quoted, [*words, "--steps", "--lang", language]))


def _quoted(word: str) -> str:
    """Chinese needs no quotes. Windows knows only double ones, so they are used where no shell expands the word."""
    if word.isalnum() or shlex.quote(word) == word:
        return word
    return shlex.quote(word) if re.search(r'["$`\\!%“”„]', word) else f'"{word}"'


def python(lesson: Lesson, values: Mapping[str, Any], language: Language) -> str:
    function = lesson.run.__name__
    given = {name: value.name if isinstance(value, Source) else value for name, value in values.items()}
    arguments = "".join(f"    {name}={value!r},\n" for name, value in (given | {"language": language}).items())
    return (
        f"from tuiyan.lessons.{lesson.chapter} import {function}\n\n"
        f"report = {function}(\n{arguments}    record=True,\n)\n"
        f"print(report.working.render('text', {language!r}))\n"
    )


def _typed(value: Any) -> str:
    if isinstance(value, Source):
        return f"./{value.name}" if value.name.startswith("-") else value.name
    return (
        ",".join(map(str, value))
        if isinstance(value, tuple)
        else str(value).removesuffix(".0" * isinstance(value, float))
    )
