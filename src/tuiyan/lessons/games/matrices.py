"""`tuiyan games matrix`."""

from typing import Annotated, Any

from tuiyan import games
from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import Language, say
from tuiyan.files import Source
from tuiyan.files.matrices import as_array
from tuiyan.files.source import PathOrSource
from tuiyan.games.explain.matrix import TITLE, answer, written
from tuiyan.games.payoffs import read_payoffs, typed_payoffs
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Edit, Lesson, Report, Typed
from tuiyan.working import Working

PAYOFFS = About(say("Payoffs"), say('The row player\'s, with ; between rows: "3 -1; -2 4".'), positional=True)
FILE = About(say("File"), say("The payoffs in CSV or Excel, in place of typing them."), advanced=True)
EXAMPLE = "3 -1 2; -2 4 5"


def matrix(
    payoffs: Annotated[str, PAYOFFS] = EXAMPLE,
    *,
    file: Annotated[PathOrSource | None, FILE] = None,
    record: bool = False,
    language: Language = "en",
) -> Report:
    found = games.equilibrium(_payoffs(payoffs, file), record=record)
    return Report(found, found.working or Working(TITLE, answer=list(answer(found))))


def _payoffs(typed: str, file: PathOrSource | None) -> Any:
    return typed_payoffs(typed) if file is None else read_payoffs(Source.open(file))


def _edit(values: dict[str, Any], edit: Edit, language: Language) -> Typed:
    rows = [list(row) for row in _payoffs(values.get("payoffs", EXAMPLE), values.get("file"))]
    (_, (row, column)), new = edit.target(0), as_array(edit.value, "payoffs", 1)
    if len(new) != 1:
        raise InputError(say("{cell} is not a number.", cell=quoted(edit.value)))
    rows[row][column] = new[0]
    spelled = (" ".join(str(written(float(cell))).removesuffix(".0") for cell in row) for row in rows)
    return {"payoffs": "; ".join(spelled) + ";" * (len(rows) == 1), "file": ""}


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
