"""The equilibrium of a zero-sum game given as a payoff matrix."""

import dataclasses
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from tuiyan.core.errors import InputError
from tuiyan.core.language import say

if TYPE_CHECKING:
    from tuiyan.working import Working

LONGEST_SIDE, LONGEST_EXACT_SIDE = 1000, 12
Number = Fraction | float


@dataclass(frozen=True)
class Equilibrium:
    """The row player receives the payoffs. The numbers are Fractions where those could be verified exactly."""

    value: Number
    """What the row player receives on average."""
    row_strategy: list[Number]
    """The probability of each row."""
    column_strategy: list[Number]
    saddle_points: list[tuple[int, int]]
    """(row, column), from 0."""
    working: "Working | None" = field(default=None, repr=False, compare=False)
    """The steps, if `record` was true."""


def equilibrium(payoffs: Any, *, record: bool = False) -> Equilibrium:
    """Solve a zero-sum game, given the row player's `payoffs` as a list of rows or an array: a saddle point if there is
    one, and otherwise a pair of optimal mixed strategies.
    """
    matrix = _checked(payoffs)
    is_saddle = (matrix == matrix.min(axis=1, keepdims=True)) & (matrix == matrix.max(axis=0))
    if saddles := [(row, column) for row, column in np.argwhere(is_saddle).tolist()]:
        rows, columns = (
            [Fraction(n == chosen) for n in range(size)] for chosen, size in zip(saddles[0], matrix.shape, strict=True)
        )
        found = Equilibrium(exact(matrix[saddles[0]]), list(rows), list(columns), saddles)
    else:
        found = _mixed(matrix)
    if not record:
        return found
    from tuiyan.games.explain.matrix import explain

    return dataclasses.replace(found, working=explain(matrix, found))


def exact(number: float) -> Fraction:
    """The fraction that was probably meant: 1/3 for 0.333…, and 1/10 for 0.1."""
    simple = Fraction(float(number)).limit_denominator(10**6)
    return simple if float(simple) == number else Fraction(repr(float(number)))


def _checked(payoffs: Any) -> np.ndarray:
    try:
        matrix = np.array(payoffs, float)
    except (ValueError, TypeError, OverflowError):
        matrix = np.zeros(0)
    if matrix.ndim != 2 or not matrix.size or not (abs(matrix) < 1e100).all():
        raise InputError(say("{field} must be a rectangle of numbers.", field="payoffs"), "payoffs")
    if max(matrix.shape) > LONGEST_SIDE:
        raise InputError(say("A matrix may have at most {most} rows and {most} columns.", most=LONGEST_SIDE), "payoffs")
    return matrix


def _mixed(matrix: np.ndarray) -> Equilibrium:
    """Von Neumann's linear programme: the greatest v such that the row mix earns v against every column."""
    from scipy.optimize import linprog

    # Centred on the pure strategies' bounds, since it is differences near the value that decide.
    low, high = matrix.min(axis=1).max(), matrix.max(axis=0).min()
    scale = max(high - low, np.ptp(matrix) * 1e-9)
    rows, columns = matrix.shape
    solution = linprog(
        [0] * rows + [-1],
        np.hstack([-(matrix.T - low) / scale, np.ones((columns, 1))]),
        np.zeros(columns),
        [[1] * rows + [0]],
        [1],
        [(0, None)] * rows + [(None, None)],
    )
    if not solution.success:
        raise InputError(say("The payoffs differ too much in size to be solved reliably."), "payoffs")
    p, q = (np.maximum(mix, 0) / np.maximum(mix, 0).sum() for mix in (solution.x[:-1], -solution.ineqlin.marginals))
    if max(matrix.shape) <= LONGEST_EXACT_SIDE:
        table = np.vectorize(exact, otypes=[object])(matrix)
        p_exact, q_exact = (np.array([Fraction(share).limit_denominator(10**6) for share in mix]) for mix in (p, q))
        if sum(p_exact) == sum(q_exact) == 1 and min(p_exact @ table) == max(table @ q_exact):
            return Equilibrium(min(p_exact @ table), p_exact.tolist(), q_exact.tolist(), [])
    return Equilibrium(float(p @ matrix @ q), p.tolist(), q.tolist(), [])
