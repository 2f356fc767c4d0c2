"""A table that is filled in as the steps go by."""

from collections.abc import Iterable, Sequence, Sized
from typing import Any

from tuiyan.core.language import Language, Listing, Text, translate
from tuiyan.working.timeline import Track


class Table:
    """Without `steps` it is a plain table, complete from the start."""

    def __init__(
        self,
        title: Text | Listing | None,
        headings: Sequence[Any],
        rows: Iterable[Sequence[Any]] = (),
        steps: Sized = (),
    ) -> None:
        self.title, self.headings, self._steps = title, headings, steps
        self.rows: list[list[Track]] = []
        self.appears: list[int] = []  # For each row, the step that adds it.
        for row in rows:
            self.add_row(row)

    def add_row(self, cells: Sequence[Any]) -> None:
        self.appears.append(len(self._steps) - 1)
        self.rows.append([Track(cell) for cell in cells])

    def set(self, row: int, column: int, value: Any) -> None:
        self.rows[row][column].set(len(self._steps) - 1, value)

    def final_row(self, row: int, language: Language) -> list[str]:
        return [translate(cell.at(), language) for cell in self.rows[row]]
