"""The one exception that bad input raises, and checks that many callers need."""

import difflib
import math
from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from typing import Any, TypeVar

from tuiyan.core.language import Listing, Text, listing, say

T = TypeVar("T")


class InputError(ValueError):
    """Something is wrong with what the user gave. `field` names the argument, where that is known."""

    def __init__(self, message: Text | Listing, field: str | None = None) -> None:
        super().__init__(str(message))
        self.message = message
        self.field = field


def missing_extra(extra: str) -> InputError:
    return InputError(say('This needs an extra: pip install "tuiyan[{extra}]"', extra=extra))


def quoted(value: object, longest: int = 40) -> Text:
    """A piece of the user's input, short enough for a one-line message."""
    text = str(value)
    return say('"{text}"', text=text if len(text) <= longest else text[:longest] + "…")


def suggestion(typed: object, known: Iterable[object]) -> Text | None:
    """'Did you mean …?', when something in `known` is close to what was typed."""
    by_folded = {str(name).casefold(): name for name in known}
    # One wrong character in a two-character Chinese name leaves a similarity of only one half.
    close = difflib.get_close_matches(str(typed).casefold(), by_folded, n=3, cutoff=0.5)
    return say("Did you mean {names}?", names=listing(by_folded[name] for name in close)) if close else None


def one_of(field: str, value: Any, choices: Sequence[T]) -> T:
    if not isinstance(value, str | int) or value not in choices:
        message = say(
            "{field} must be one of {choices}, not {value}.", field=field, choices=listing(choices), value=quoted(value)
        )
        raise InputError(message, field)
    return choices[choices.index(value)]


def whole_number(field: str, value: Any, least: int = 0, most: float = math.inf) -> int:
    if not isinstance(value, int | Integral):
        message = say("{field} must be a whole number, not {value}.", field=field, value=quoted(value))
        raise InputError(message, field)
    return int(in_range(field, value, least, most))


def in_range(field: str, value: Any, least: float = 0, most: float = math.inf) -> Any:
    is_number = isinstance(value, float | int | Real)
    if not is_number:
        raise InputError(say("{field} must be a number, not {value}.", field=field, value=quoted(value)), field)
    if not value >= least:
        message = say("{field} must be at least {least}, not {value}.", field=field, least=least, value=value)
        raise InputError(message, field)
    if value > most:
        message = say("{field} must be at most {most}, not {value}.", field=field, most=most, value=value)
        raise InputError(message, field)
    return value
