"""The working of a zero-sum matrix game."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np

from tuiyan.core.language import Text, listing, say
from tuiyan.games.matrix import LONGEST_EXACT_SIDE, Equilibrium, Number, exact
from tuiyan.working import Formula, Handle, Working, formula
from tuiyan.working.formulas import joined
from tuiyan.working.scenes import Boards

TITLE = say("Zero-sum matrix game")
LEGEND = (("open", say("safest fixed choice")), ("current", say("in the equilibrium")))
LARGEST_DENOMINATOR = 1000


def answer(found: Equilibrium) -> Iterator[Text]:
    yield say("The value of the game is {value}.", value=_plain(found.value))
    if found.saddle_points:
        row, column = found.saddle_points[0]
        yield say("There is a saddle point at row {row}, column {column}.", row=row + 1, column=column + 1)
    else:
        yield say(
            "The row player mixes ({rows}), and the column player ({columns}).",
            rows=listing(map(_plain, found.row_strategy)),
            columns=listing(map(_plain, found.column_strategy)),
        )


def explain(matrix: np.ndarray, found: Equilibrium) -> Working:
    working = Working(
        TITLE, [say("The row player receives each payoff, and the column player pays it.")], answer=list(answer(found))
    )
    if max(matrix.shape) > LONGEST_EXACT_SIDE:
        return working
    payoffs = [[written(cell) for cell in row] for row in matrix.tolist()]
    by_column, (rows, columns) = list(zip(*payoffs, strict=True)), matrix.shape
    board = working.add_scene(Boards(say("Payoffs"), LEGEND)).add(rows + 2, columns + 2)
    board.row_names, board.column_names = (
        [*map(str, range(1, rows + 1)), "max", "q"],
        [*map(str, range(1, columns + 1)), "min", "p"],
    )
    for (row, column), cell in board.cells.items():
        if row < rows and column < columns:
            cell.set(text=payoffs[row][column])
            cell.note_handle = Handle("type", f"payoff {row} {column}")
        else:
            cell.set("closed", "")
    lows, highs = [min(row) for row in payoffs], [max(column) for column in by_column]
    working.add_step(
        say("If the row player keeps to one row, it is sure of that row's least payoff."),
        formula(r"\max(?) = ?", joined(",", lows), max(lows)),
    )
    for row, low in enumerate(lows):
        board.cells[row, columns].set("open" if low == max(lows) else None, low)
    working.add_step(
        say("If the column player keeps to one column, it pays at most that column's greatest."),
        formula(r"\min(?) = ?", joined(",", highs), min(highs)),
    )
    for column, high in enumerate(highs):
        board.cells[rows, column].set("open" if high == min(highs) else None, high)
    if found.saddle_points:
        working.add_step(
            say("The two are equal, so neither gains by changing alone: a saddle point."),
            formula("v = ?", _plain(found.value)),
        )
    else:
        _mixing(working, payoffs, by_column, found)
    for row, share in enumerate(found.row_strategy):
        board.cells[row, columns + 1].set(text=_plain(share))
    for column, share in enumerate(found.column_strategy):
        board.cells[rows + 1, column].set(text=_plain(share))
    board.cells[rows + 1, columns + 1].set("current", _plain(found.value))
    for row, column in np.ndindex(rows, columns):
        if found.row_strategy[row] and found.column_strategy[column]:
            board.cells[row, column].set("current")
    return working


def _mixing(working: Working, payoffs: list[list[Any]], by_column: list[tuple], found: Equilibrium) -> None:
    p, q = found.row_strategy, found.column_strategy
    working.add_step(say("The two differ, so there is no saddle point, and both players must mix."))
    rows, columns = ([n for n, share in enumerate(mix) if share] for mix in (p, q))
    equations = [
        formula("? = v", joined("+", [_times(payoffs[r][c], formula("p_?", r + 1)) for r in rows])) for c in columns
    ]
    working.add_step(
        say("The row mix p must earn the same against each column that is used, and add up to 1."), *equations
    )
    equations = [
        formula("? = v", joined("+", [_times(payoffs[r][c], formula("q_?", c + 1)) for c in columns])) for r in rows
    ]
    working.add_step(say("So must the column mix q against each row that is used."), *equations)
    working.add_step(
        say("Solve these."),
        formula("p = (?)", joined(",", list(map(_plain, p)))),
        formula("q = (?)", joined(",", list(map(_plain, q)))),
        formula("v = ?", _plain(found.value)),
    )
    working.add_step(
        say("Check: p earns at least v against every column."), *(_expected(column, p) for column in by_column)
    )
    working.add_step(say("Check: q pays at most v against every row."), *(_expected(row, q) for row in payoffs))


def _expected(payoffs: Any, mix: list[Any]) -> Formula:
    used = [(payoff, share) for payoff, share in zip(payoffs, mix, strict=True) if share]
    total = sum(exact(float(payoff)) * share for payoff, share in used)
    return formula("? = ?", joined("+", [_times(payoff, _plain(share)) for payoff, share in used]), _plain(total))


def _times(payoff: Any, share: Any) -> Formula:
    return formula(r"(?) \times ?" if payoff < 0 else r"? \times ?", payoff, share)


def _plain(number: Number) -> Number:
    """A long fraction is easier to read as a decimal."""
    return float(number) if isinstance(number, Fraction) and number.denominator > LARGEST_DENOMINATOR else number


def written(payoff: float) -> Number:
    return payoff if round(payoff, 4) == payoff else _plain(exact(payoff))
