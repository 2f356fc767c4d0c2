"""`tuiyan games matrix`."""

import re
import unicodedata
from fractions import Fraction
from typing import Annotated, Any

from tuiyan import games
from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import Language, say
from tuiyan.files import Source, read_tables
from tuiyan.files.numbers import is_number
from tuiyan.files.source import PathOrSource
from tuiyan.files.tables import TOTALS, column_name
from tuiyan.games.explain.matrix import TITLE, answer
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Edit, Lesson, Report, Typed
from tuiyan.working import Working

PAYOFFS = About(say("Payoffs"), say('The row player\'s, with ; between rows: "3 -1; -2 4".'), positional=True)
FILE = About(say("File"), say("The payoffs in CSV or Excel, in place of typing them."), advanced=True)
NAMES_OF_NAMES = {"strategy", "row", "action", "no", "id", "策略", "方案", "序号", "序號", "编号", "編號"}
EXAMPLE = "3 -1 2; -2 4 5"


def matrix(
    payoffs: Annotated[str, PAYOFFS] = EXAMPLE,
    *,
    file: Annotated[PathOrSource | None, FILE] = None,
    record: bool = False,
    language: Language = "en",
) -> Report:
    rows = (
        [[float(_number(cell)) for cell in row] for row in _typed(payoffs)]
        if file is None
        else _read(Source.open(file))
    )
    found = games.equilibrium(rows, record=record)
    return Report(found, found.working or Working(TITLE, answer=list(answer(found))))


def _typed(text: str) -> list[list[str]]:
    """A slash ends a row only where nothing else does; otherwise it makes a fraction."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-")
    lines = re.split(r"[;|\]\n]|\s/\s" if re.search(r"[;|\n]|\].*\[|\s/\s", text) else "/", text)
    rows = [row for line in lines if (row := re.findall(r"[^\s,\[\]]+", line))]
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise InputError(
                say(
                    "Row {row} has {count} cells, but row 1 has {first}.",
                    row=number,
                    count=len(row),
                    first=len(rows[0]),
                ),
                "payoffs",
            )
    return rows


def _number(cell: str) -> Fraction:
    if not re.fullmatch(r"[-+]?(\d{1,30}(/0*[1-9]\d{0,30})?|\d{0,30}\.\d{1,30})([eE][-+]?\d{1,2})?", cell) or re.search(
        "/.*[eE]", cell
    ):
        raise InputError(say("{cell} is not a number.", cell=quoted(cell)), "payoffs")
    return Fraction(cell)


def _read(source: Source) -> list[tuple[float, ...]]:
    """Titles, and names of rows and columns, are left out."""
    table = read_tables(source)[0]
    rows = [row for row in table.rows if len(row[1]) > 1] or table.rows
    heading: list[str] = []
    while rows and not any(map(is_number, rows[0][1])):
        heading, rows = rows[0][1], rows[1:]
    if rows and column_name(rows[-1][1][0]) in TOTALS:
        rows = rows[:-1]
    # An empty corner: both sets of names are there, though they be numbers.
    if len(rows) > 1 and not rows[0][1][0] and rows[1][1][0]:
        return _columns(table, rows[1:], 1)
    firsts = [cells[0] for _, cells in rows]
    if heading and heading[0] and firsts == [str(number + 1) for number in range(len(rows))]:
        if column_name(heading[0]) not in NAMES_OF_NAMES:
            raise source.error(say("Is the first column payoffs or names? If names, leave its heading empty."))
        return _columns(table, rows, 1)
    has_names = bool(heading and not heading[0] and len(heading) == len(rows[0][1])) if rows else False
    return _columns(table, rows, int(has_names or (bool(rows) and not any(map(is_number, firsts)))))


def _columns(table: Any, rows: list, first: int) -> list[tuple[float, ...]]:
    width = max((len(cells) for _, cells in rows), default=0)
    return list(zip(*(table.numbers(rows, column, say("A payoff")) for column in range(first, width)), strict=True))


def _edit(values: dict[str, Any], edit: Edit, language: Language) -> Typed:
    rows = [
        list(map(str, row))
        for row in (_read(values["file"]) if "file" in values else _typed(values.get("payoffs", EXAMPLE)))
    ]
    _, (row, column) = edit.target(0)
    rows[row][column] = typed = edit.value.strip().replace("−", "-")
    _number(typed)
    return {"payoffs": "; ".join(map(" ".join, rows)) + ";" * (len(rows) == 1), "file": ""}


MATRIX = Lesson(
    matrix,
    title=say("Moving at the same time"),
    summary=say("Find the equilibrium of a zero-sum payoff matrix."),
    idea=say(
        "When both players choose at once, any fixed choice may be exploited. Von Neumann's minimax theorem says that "
        "by choosing at random, in the right proportions, each can secure the same value."
    ),
    to_try=say(
        "Click a payoff to change it. Can you make a saddle point? Try rock, paper, scissors: 0 -1 1; 1 0 -1; -1 1 0."
    ),
    example=lambda language: {"payoffs": EXAMPLE},
    edit=_edit,
)
