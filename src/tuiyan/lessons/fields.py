"""A lesson's inputs, read from its signature, and the reading of what a user types for them."""

import inspect
import re
import types
import typing
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, get_args, get_origin

from tuiyan.core.errors import InputError, one_of, quoted
from tuiyan.core.language import Text, say
from tuiyan.files import Source

Kind = Literal["file", "choice", "switch", "whole", "number", "pair", "text"]
KINDS: dict[Any, Kind] = {Source: "file", bool: "switch", int: "whole", float: "number", tuple: "pair", str: "text"}
YES, NO = ("true", "yes", "on", "1"), ("false", "no", "off", "0")


@dataclass(frozen=True)
class About:
    """Goes in `Annotated[…]`. A parameter without one is not offered to users."""

    label: Text
    help: Text | None = None
    flag: str | None = None  # Where it is not the parameter's name.
    positional: bool = False
    advanced: bool = False
    titles: Mapping[str, Any] = field(default_factory=dict)  # Of the choices.
    resets: tuple[str, ...] = ()  # Fields that the lab clears when this one's file or choice is replaced.
    suffixes: tuple[str, ...] = ()  # Of files that come here when several are dropped at once.
    may_be_folder: bool = False
    per_side: bool = False  # When two run side by side in the lab, each has its own.
    command_only: bool = False  # It names a file to write, or another machine: the lab must not take it.
    lab_most: float | None = None  # For a limit on work: the most that the lab allows.


@dataclass(frozen=True)
class Field:
    name: str
    about: About
    kind: Kind
    many: bool  # A list, typed with commas between or by repeating the flag.
    optional: bool  # May be None, which leaves the choice to the lesson.
    choices: tuple[str, ...]
    default: Any

    @property
    def flag(self) -> str:
        return "--" + (self.about.flag or self.name.replace("_", "-"))

    def read(self, typed: str) -> Any:
        """The value for what was typed. Files are opened by the caller: the lab must never read a path."""
        plain = unicodedata.normalize("NFKC", typed).strip().lower().replace("−", "-")
        if self.kind == "choice":
            spellings = {_bare(choice): choice for choice in self.choices}
            return one_of(self.name, spellings.get(_bare(plain), typed), self.choices)
        if self.kind == "switch":
            return one_of(self.name, plain, YES + NO) in YES
        if self.kind == "pair":
            return self._pairs(plain, typed)
        if self.kind == "text":
            return [typed] if self.many else typed
        try:
            above, slash, below = re.sub("%$", "/100", plain).partition("/")
            return int(plain[:100]) if self.kind == "whole" else float(above) / float(below if slash else 1)
        except (ValueError, ZeroDivisionError):
            whole = say("{field} must be a whole number, not {value}.", field=self.name, value=quoted(typed))
            number = say("{field} must be a number, not {value}.", field=self.name, value=quoted(typed))
            raise InputError(whole if self.kind == "whole" else number, self.name) from None

    def _pairs(self, plain: str, typed: str) -> Any:
        words = re.findall(r"[^\s,;x×()\[\]]+", plain)
        is_sound = words and len(words) % 2 == 0 and all(re.fullmatch(r"-?[0-9]{1,9}", word) for word in words)
        if not is_sound or (len(words) > 2 and not self.many):
            raise InputError(
                say("Expected two whole numbers such as 3,4, not {value}.", value=quoted(typed)), self.name
            )
        pairs = [(int(a), int(b)) for a, b in zip(words[::2], words[1::2], strict=True)]
        return pairs if self.many else pairs[0]


def _bare(choice: str) -> str:
    """So that "IDA*", "ida_star" and "ida-star" are one."""
    return re.sub(r"[-_ ]", "", choice.replace("*", "star"))


def fields_of(function: Callable[..., Any]) -> Iterator[Field]:
    """Its annotated parameters, then the keys of its `**options: Unpack[…]`."""
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind is parameter.VAR_KEYWORD:
            hints = typing.get_type_hints(get_args(parameter.annotation)[0], include_extras=True)
            yield from (_field(name, hint, None) for name, hint in hints.items())
        elif get_origin(parameter.annotation) is Annotated:
            yield _field(parameter.name, parameter.annotation, parameter.default)


def _field(name: str, annotation: Any, default: Any) -> Field:
    hint, about = get_args(annotation)
    members = get_args(hint) if get_origin(hint) in (typing.Union, types.UnionType) else (hint,)
    many = any(get_origin(member) is list for member in members)
    choices = tuple(choice for member in members if get_origin(member) is Literal for choice in get_args(member))
    first = Source if Source in members else members[0]
    return Field(
        name,
        about,
        "choice" if choices else KINDS[get_origin(first) or first],
        many,
        type(None) in members,
        choices,
        default,
    )
