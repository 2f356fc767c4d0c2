"""Formulas with their numbers put in. One LaTeX template gives the LaTeX, the MathML and the plain text."""

import functools
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any
from xml.etree import ElementTree

from tuiyan.core.language import Language, translate

SLOT = "?"
SPACED = set("=+−×·<>≤≥≠≈←→∈")


@dataclass(frozen=True, slots=True)
class Formula:
    template: str  # LaTeX, with a ? for each value. Users' text goes in the values, never here.
    values: tuple[Any, ...]

    def plain(self, language: Language) -> str:
        return _filled(_plain(self.template), [translate(value, language) for value in self.values])

    def latex(self, language: Language, escape: Callable[[str], str]) -> str:
        texts = [translate(value, language) for value in self.values]
        return _filled(self.template, [t if re.fullmatch(r"-?[0-9.]+", t) else rf"\text{{{escape(t)}}}" for t in texts])


def formula(template: str, *values: Any) -> Formula:
    """A value may itself be a formula."""
    if not any(isinstance(value, Formula) for value in values):
        return Formula(template, values)
    parts = [value if isinstance(value, Formula) else Formula(SLOT, (value,)) for value in values]
    return Formula(
        _filled(template, [part.template for part in parts]), tuple(v for part in parts for v in part.values)
    )


def joined(operator: str, terms: Iterable[Any]) -> Formula:
    terms = list(terms)
    return formula(f" {operator} ".join(SLOT * len(terms)), *terms)


@functools.cache
def mathml(template: str) -> str:
    """With `<mtext>?</mtext>` for each value, in order."""
    from latex2mathml.converter import convert

    template = re.sub(r"(?<!\\left)\(-?\?\)(?![_^])", r"{\g<0>}", template)  # No line may break inside "(−2)".
    return convert(template.replace(SLOT, rf"{{\text{{{SLOT}}}}}"))


def _filled(template: str, values: list[str]) -> str:
    return "".join(part + value for part, value in zip(template.split(SLOT), [*values, ""], strict=True))


@functools.cache
def _plain(template: str) -> str:
    return re.sub(r"\s+", " ", _spelled(ElementTree.fromstring(mathml(template)))).replace("( − ", "(−").strip()


def _spelled(element: ElementTree.Element) -> str:
    parts, tag = [_spelled(child) for child in element], element.tag.rpartition("}")[2]
    if not parts:
        text = " " if tag == "mspace" else element.text or ""
        return f" {text} " if text in SPACED else text + " " * (text in (",", "ln"))
    grouped = [f"({part.strip()})" if " " in part or "/" in part else part for part in parts]
    if tag == "mfrac" and len(element[1]) > 1 and not grouped[1].startswith("("):
        grouped[1] = f"({grouped[1]})"
    if tag == "msqrt":
        return f"√({''.join(parts)})"
    if tag == "msup" and parts[1] in ("′", "″"):
        return "".join(grouped)
    if tag == "msub" and parts[0] == "log":
        return f" log_{parts[1]} "
    if tag in ("msub", "munder", "msup", "mfrac"):
        return grouped[0] + {"msup": "^", "mfrac": "/"}.get(tag, "_") + grouped[1]
    return "".join(parts)
