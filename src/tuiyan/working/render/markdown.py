"""GitHub's Markdown. Scenes are shown as text, since most viewers drop inline SVG."""

import re

from tuiyan.core.language import Language
from tuiyan.working.formulas import Formula
from tuiyan.working.model import Working
from tuiyan.working.render.document import Document, printable
from tuiyan.working.render.latex import escape as escape_latex
from tuiyan.working.scenes.drawing import Scene

HARMLESS_IN_MATH = re.compile(r"[\w (),./+=∞-]*")


def render(working: Working, language: Language) -> str:
    return Markdown(language).body(working)


def escape(text: str) -> str:
    text = re.sub(r"[\\`*_\[\]<>|$&~#]|:(?=//)", r"\\\g<0>", text)
    return re.sub(r"^(\d*)([-+=.)])(?=\s)", r"\1\\\2", text)


class Markdown(Document):
    def heading(self, text: str, level: int) -> str:
        return f"{'#' * level} {escape(text)}"

    def paragraph(self, text: str) -> str:
        return escape(text)

    def bullets(self, items: list[str]) -> str:
        return "\n".join(f"- {escape(item)}" for item in items)

    def table(self, headings: list[str], rows: list[list[str]]) -> str:
        lines = [headings, ["---"] * len(headings), *rows]
        return "\n".join(f"| {' | '.join(map(escape, line))} |" for line in lines)

    def step(self, number: int, sentence: str, formulas: tuple[Formula, ...]) -> str:
        return f"{number}. {escape(sentence)} {'; '.join(map(self._formula, formulas))}".rstrip()

    def _formula(self, formula: Formula) -> str:
        # A viewer that knows no mathematics would read markup between the dollar signs.
        values = "".join(map(self.words, formula.values))
        if HARMLESS_IN_MATH.fullmatch(values) and "_" not in values:
            return f"${formula.latex(self.language, escape_latex)}$"
        return escape(printable(formula.plain(self.language)))

    def scene(self, scene: Scene) -> str:
        text = "\n".join(map(printable, scene.lines(self.language)))
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        return f"{fence}text\n{text}\n{fence}" if text else ""
