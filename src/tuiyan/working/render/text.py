"""Aligned text for a terminal. A Chinese character takes two columns."""

import io
import shutil
import sys

from rich.cells import cell_len

from tuiyan.core.language import Language
from tuiyan.working.formulas import Formula
from tuiyan.working.model import Working
from tuiyan.working.render.document import Document, printable
from tuiyan.working.scenes.drawing import Scene

FILE_WIDTH = 160


def render(working: Working, language: Language) -> str:
    return PlainText(language).body(working)


class PlainText(Document):
    def heading(self, text: str, level: int) -> str:
        return f"{text}\n{'=-'[level - 1] * cell_len(text)}"

    def paragraph(self, text: str) -> str:
        return text

    def bullets(self, items: list[str]) -> str:
        return "\n".join(f"- {item}" for item in items)

    def table(self, headings: list[str], rows: list[list[str]]) -> str:
        from rich import box, console, table, text

        # Hyphens, because Chinese terminals disagree about the width of box-drawing characters.
        rule = box.Box("    \n    \n -- \n    \n    \n    \n    \n    \n", ascii=True)
        grid = table.Table(box=rule, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
        for heading in headings:
            grid.add_column(text.Text(heading), overflow="fold")
        for row in rows:
            grid.add_row(*map(text.Text, row))
        width = shutil.get_terminal_size().columns if sys.stdout and sys.stdout.isatty() else FILE_WIDTH
        out = io.StringIO()
        console.Console(file=out, width=max(width, 9 * len(headings)), color_system=None, force_jupyter=False).print(
            grid
        )
        return "\n".join(line.rstrip() for line in out.getvalue().splitlines())

    def step(self, number: int, sentence: str, formulas: tuple[Formula, ...]) -> str:
        lines = [f"{number:>3}. {sentence}"] + ["     " + printable(each.plain(self.language)) for each in formulas]
        return "\n".join(lines)

    def scene(self, scene: Scene) -> str:
        return "\n".join(map(printable, scene.lines(self.language)))
