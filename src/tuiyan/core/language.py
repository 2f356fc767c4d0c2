"""Sentences that are translated when they are shown, not when they are made.

The English template is the key into the catalogues in `tuiyan/locale/`.
"""

import functools
import locale
import math
import os
import re
import string
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Literal, get_args

Language = Literal["en", "zh-Hans", "zh-Hant"]
LANGUAGES: tuple[Language, ...] = get_args(Language)
CATALOGUES = Path(__file__).parent.parent / "locale"


@dataclass(frozen=True, slots=True)
class Text:
    """A template and its values. `{n:move|moves}` picks the word that agrees with n."""

    template: str
    values: Mapping[str, Any] = field(hash=False)

    def __str__(self) -> str:
        return translate(self, "en")


@dataclass(frozen=True, slots=True)
class Listing:
    """Several things in a row. The default separator is the language's own list comma."""

    items: tuple[Any, ...]
    separator: str | Text | None = None

    def __str__(self) -> str:
        return translate(self, "en")


@dataclass(frozen=True, slots=True)
class Piece:
    """One of several sentences that are translated together, with " | " between."""

    whole: Text
    place: int


def say(template: str, /, **values: Any) -> Text:
    """Mark a sentence for translation. The template must be a literal, so that a test can find it."""
    return Text(template, values)


def listing(items: Iterable[Any], separator: str | Text | None = None) -> Listing:
    return Listing(tuple(items), separator)


def sentences(*items: Any) -> Listing:
    """Sentences run together as a paragraph: spaced in English, not in Chinese."""
    return Listing(tuple(item for item in items if item), say(" "))


def translate(value: Any, language: Language) -> str:
    """Anything shown to a user, as a string. Plain strings are users' own text and stay as they are."""
    if isinstance(value, str):
        return value
    if isinstance(value, Text):
        parts = []
        for literal, name, spec in _parsed(value.template, language):
            parts += [literal, _filled(value.values[name], spec, language) if name else ""]
        return "".join(parts)
    if isinstance(value, Listing):
        separator = say(", ") if value.separator is None else value.separator
        return translate(separator, language).join([translate(item, language) for item in value.items])
    if isinstance(value, Piece):
        return translate(value.whole, language).split(" | ")[value.place]
    if isinstance(value, float | Real) and not isinstance(value, bool):
        return number(value)
    return "" if value is None else str(value)


def number(value: Any) -> str:
    """A number as it would be written on the board: 3, 0.25, 41.6569, 1/3, ∞."""
    if isinstance(value, int | Integral) or not hasattr(value, "is_integer") or hasattr(value, "numerator"):
        return str(value)
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if value == 0:
        return "0"
    if not 0.1 <= abs(value) < 1e15:
        return f"{value:.4g}"
    return f"{value:.4f}".rstrip("0").rstrip(".")


def natural_order(name: object) -> list[Any]:
    """A sort key under which A2 comes before A10."""
    parts = re.split(r"([0-9]+)", str(name))
    return [(len(part), part) if place % 2 else part for place, part in enumerate(parts)]


def default_language() -> Language:
    """The language of the user's locale."""
    settings = (os.environ.get(name) for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    name = next(filter(None, settings), None) or locale.getlocale()[0] or ""
    name = name.split(":")[0].lower().replace("-", "_")
    if not name.startswith(("zh", "chinese")):  # Windows spells the language out.
        return "en"
    traditional = any(mark in name for mark in ("hant", "_tw", "_hk", "_mo", "traditional"))
    return "zh-Hant" if traditional and "hans" not in name else "zh-Hans"


@functools.cache
def catalogue() -> dict[str, list[str]]:
    """Each English template with its Simplified and Traditional Chinese."""
    import tomllib

    files = sorted(CATALOGUES.glob("*.toml"))
    return {key: pair for file in files for key, pair in tomllib.loads(file.read_text("utf-8")).items()}


@functools.cache
def _parsed(template: str, language: Language) -> list[tuple[str, str | None, str | None]]:
    if language != "en" and template in catalogue():
        template = catalogue()[template][LANGUAGES.index(language) - 1]
    return [part[:3] for part in string.Formatter().parse(template)]


def _filled(value: Any, spec: str | None, language: Language) -> str:
    if not spec:
        return translate(value, language)
    return spec.split("|")[int(value != 1)] if "|" in spec else format(value, spec)
