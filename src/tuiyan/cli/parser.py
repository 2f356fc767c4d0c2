"""A lesson's fields as command-line arguments.

argparse only splits the line. The values are read by `Field.read`, as they are for the lab's form,
so that both give the same errors in the user's language.
"""

import argparse
from collections.abc import Iterable, Sequence
from typing import Any, NoReturn

from tuiyan.core.errors import InputError, quoted, suggestion
from tuiyan.core.language import LANGUAGES, Language, Listing, Text, say, sentences, translate
from tuiyan.files import Source
from tuiyan.lessons.fields import Field

SHIELD = "\0"  # No argument can hold it.
METAVARS = {"file": "FILE", "whole": "N", "number": "X", "pair": "A,B", "text": "TEXT", "choice": "NAME"}


class Parser(argparse.ArgumentParser):
    def __init__(self, command: str, description: Text, language: Language) -> None:
        self.language = language
        super().__init__(f"tuiyan {command}", description=self.words(description), add_help=False, allow_abbrev=False)
        self.fields: list[Field] = []
        self.flags: list[str] = []

    def words(self, text: Text | Listing) -> str:
        return translate(text, self.language).replace("%", "%%")

    def add_fields(self, title: Text, fields: Iterable[Field]) -> None:
        group = self.add_argument_group(self.words(title))
        for field in fields:
            self.fields.append(field)
            about = field.about
            default = None if isinstance(field.default, bool | None) else f"[{field.default}]"
            choices = f"{{{', '.join(field.choices)}}}" if field.choices else None
            text = self.words(sentences(say("{label}.", label=about.label), about.help, choices, default))
            if about.positional:
                group.add_argument(field.name, nargs="?", metavar=field.name.upper(), help=text)
            elif field.kind == "switch":
                group.add_argument(field.flag, dest=field.name, action=argparse.BooleanOptionalAction, help=text)
            else:
                flags = [field.flag[1:], field.flag] if len(field.flag) == 3 else [field.flag]
                group.add_argument(*flags, dest=field.name, action="append", metavar=METAVARS[field.kind], help=text)
            self.flags += [field.flag] * (not about.positional)

    def read(self, arguments: Sequence[str]) -> dict[str, Any]:
        """The value of each field that was given."""
        general = self.add_argument_group(self.words(say("General")))
        general.add_argument("--lang", metavar="NAME", help=f"{{{', '.join(LANGUAGES)}}}")
        general.add_argument("-h", "--help", action="help", help=self.words(say("Show this help.")))
        self.usage = " ".join(
            ["%(prog)s", *(f"[{f.name.upper()}]" for f in self.fields if f.about.positional), "[--…]"]
        )
        given, extras = self.parse_known_intermixed_args(list(map(self._shielded, arguments)))
        if extras:
            extra = extras[0].removeprefix(SHIELD)
            hint = suggestion(extra, self.flags) if extra[:1] == "-" else say("Put quotes around a value with spaces.")
            raise InputError(sentences(say("{argument} was not expected.", argument=quoted(extra)), hint))
        return {f.name: _value(f, typed) for f in self.fields if (typed := getattr(given, f.name)) is not None}

    def _shielded(self, word: str) -> str:
        """Values such as -x^2 and -1,2 are not flags. But -steps is a slip for one."""
        is_flag = word[:2] == "--" or word == "-h" or f"-{word}" in self.flags
        return SHIELD + word if word[:1] == "-" and not is_flag else word

    def error(self, message: str) -> NoReturn:
        raise InputError(say("The command line cannot be read: {cause}.", cause=message))


def _value(field: Field, typed: Any) -> Any:
    if field.kind == "switch":
        return typed
    texts = [text.removeprefix(SHIELD) for text in ([typed] if field.about.positional else typed)]
    if field.many:
        return [item for text in texts for item in field.read(text)]
    return Source.open(texts[-1], field.about.may_be_folder) if field.kind == "file" else field.read(texts[-1])
