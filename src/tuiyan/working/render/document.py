"""The order and the bounds of a printed working, whatever its format."""

import re
from collections.abc import Iterator

from tuiyan.core.language import Language, say, translate
from tuiyan.working.formulas import Formula
from tuiyan.working.model import Working
from tuiyan.working.scenes.drawing import Scene
from tuiyan.working.tables import Table

MOST_ROWS, MOST_STEPS, LAST_KEPT = 200, 120, 10
# Control characters could command a terminal; those that reverse the direction of text could disguise it.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return UNPRINTABLE.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def abridged(count: int, most: int) -> list[int | None]:
    """The indexes to show. None stands for the middle of a long run."""
    return [*range(count)] if count <= most else [*range(most - LAST_KEPT), None, *range(count - LAST_KEPT, count)]


class Document:
    """A format supplies the blocks. All strings reach it translated and printable, but not escaped."""

    def __init__(self, language: Language) -> None:
        self.language = language

    def heading(self, text: str, level: int) -> str:
        raise NotImplementedError

    def paragraph(self, text: str) -> str:
        raise NotImplementedError

    def bullets(self, items: list[str]) -> str:
        raise NotImplementedError

    def table(self, headings: list[str], rows: list[list[str]]) -> str:
        raise NotImplementedError

    def step(self, number: int, sentence: str, formulas: tuple[Formula, ...]) -> str:
        raise NotImplementedError

    def scene(self, scene: Scene) -> str:
        """Empty if this format cannot show it."""
        raise NotImplementedError

    def words(self, value: object) -> str:
        return printable(translate(value, self.language))

    def body(self, working: Working) -> str:
        return "\n\n".join(self._blocks(working)) + "\n"

    def _blocks(self, working: Working) -> Iterator[str]:
        has_working = bool(working.steps or working.tables or working.scenes)
        if has_working:
            yield self.heading(self.words(working.title), 1)
        if working.conventions:
            yield self.bullets([self.words(each) for each in working.conventions])
        for table in working.tables:
            yield from self.titled_table(table)
        if working.steps:
            yield self.heading(self.words(say("Steps")), 2)
            yield self.steps(working)
        for scene in working.scenes:
            if picture := self.scene(scene):
                yield from (self.heading(self.words(scene.title), 2), picture)
        if has_working:
            yield self.heading(self.words(say("Answer")), 2)
        for part in working.answer:
            yield from self.titled_table(part) if isinstance(part, Table) else [self.paragraph(self.words(part))]

    def titled_table(self, table: Table, level: int = 2) -> Iterator[str]:
        if table.title:
            yield self.heading(self.words(table.title), level)
        rows = [
            ["…"] * len(table.headings)
            if index is None
            else list(map(printable, table.final_row(index, self.language)))
            for index in abridged(len(table.rows), MOST_ROWS)
        ]
        yield self.table([self.words(heading) for heading in table.headings], rows)

    def steps(self, working: Working) -> str:
        return "\n".join(self._step(working, index) for index in abridged(len(working.steps), MOST_STEPS))

    def _step(self, working: Working, index: int | None) -> str:
        if index is None:
            gap = say("… {count:,} more steps, which the HTML page shows …", count=len(working.steps) - MOST_STEPS)
            return f"\n{self.paragraph(self.words(gap))}\n"
        step = working.steps[index]
        return self.step(index + 1, self.words(step.sentence), step.formulas)
