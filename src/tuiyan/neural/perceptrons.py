"""Rosenblatt's perceptron rule, and the test of whether it can ever stop."""

import re
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_args

import numpy as np

from tuiyan.core.errors import InputError, in_range, one_of, whole_number
from tuiyan.core.language import say
from tuiyan.core.loops import Loop, should_compile
from tuiyan.core.native import Engine, native
from tuiyan.core.primitives import in_any_order
from tuiyan.core.progress import report
from tuiyan.files.matrices import as_array
from tuiyan.working.source import reported_line

if TYPE_CHECKING:
    from tuiyan.working import Working

AtZero = Literal["wrong", "positive", "negative"]
ZERO = 1e-9  # Of the sum's largest term: 0.1 + 0.2 − 0.3 is 0 on paper.
POSITIVE = re.compile(r"(?i)[+＋正是好真有]|(pos|positive|y|yes|t|true|good)$")
RECORDED, MOST_CHECKED = 120, 200_000


def epoch(X: Any, signs: Any, order: Any, w: Any, rate: float, at_zero: int, recorder: Any) -> int:
    """Show each row once. The last of `w` is the bias. Returns the number of mistakes."""
    mistakes = 0
    for row in order:
        net = _net(X[row], w)
        answer = 1 if net > 0 else -1 if net < 0 else at_zero
        recorder.tried(row, net, answer)
        if answer != signs[row]:
            for column in range(len(w) - 1):
                w[column] += rate * signs[row] * X[row, column]
            w[len(w) - 1] += rate * signs[row]
            recorder.updated(w)
            mistakes += 1
    return mistakes


def _net(x: Any, w: Any) -> float:
    total = w[len(x)]
    size = abs(total)
    for column in range(len(x)):
        total, size = in_any_order(total, w[column] * x[column]), in_any_order(size, abs(w[column] * x[column]))
    return total if abs(total) > ZERO * size else 0.0


class Trial(NamedTuple):
    row: int
    net: float
    answer: int
    line: int
    after: np.ndarray | None = None  # The weights, if they changed.


@native
class Silent:
    def tried(self, row: int, net: float, answer: int) -> None:
        pass

    def updated(self, w: Any) -> None:
        pass


class Recorder:
    def __init__(self) -> None:
        self.trials: list[Trial] = []

    def tried(self, row: int, net: float, answer: int) -> None:
        self.trials.append(Trial(int(row), float(net), answer, reported_line(1)))

    def updated(self, w: Any) -> None:
        self.trials[-1] = self.trials[-1]._replace(after=w.copy(), line=reported_line(1))


@dataclass(frozen=True)
class Separation:
    status: Literal["separated", "inseparable", "limit"]
    weights: np.ndarray
    bias: float
    mistakes: list[int]  # In each epoch.
    working: "Working | None" = field(default=None, repr=False, compare=False)


def train_perceptron(
    X: Any,
    y: Any,
    *,
    weights: Any = None,
    bias: float = 0,
    rate: float = 1,
    epochs: int = 1000,
    at_zero: AtZero = "wrong",
    names: Any = None,
    record: bool = False,
    engine: Engine = "auto",
) -> Separation:
    """The perceptron's rule, with the rows in order. Of the two classes in `y`, +1 is one such as "yes" or "正", or
    else the later.

    `at_zero` says what a net input of 0 is: "wrong", "positive" or "negative". `names` are the columns'. The result
    has `weights`, `bias`, each epoch's `mistakes`, and a `status`: "separated", "inseparable" or "limit".
    """
    X, classes = as_array(X, "X", 2), sorted(np.unique(y), key=lambda label: bool(POSITIVE.match(str(label))))
    if np.shape(y) != (len(X),) or len(classes) > 2:
        raise InputError(say("A perceptron needs one of two classes for each row."), "y")
    signs = (
        np.where(np.asarray(y) == classes[-1], 1, -1)
        if len(classes) == 2 or classes[0] not in (0, -1)
        else -np.ones(len(X), int)
    )
    start = np.append(
        np.zeros(X.shape[1]) if weights is None else as_array(weights, "weights", 1),
        in_range("bias", bias, -1e100, 1e100),
    )
    if len(start) != X.shape[1] + 1:
        raise InputError(
            say("There are {inputs} inputs but {weights} weights.", inputs=X.shape[1], weights=len(start) - 1),
            "weights",
        )
    w, order, recorder, mistakes = start.copy(), np.arange(len(X)), Recorder(), list[int]()
    rule = (
        float(in_range("rate", rate, 1e-12, 1e12)),
        (0, 1, -1)[get_args(AtZero).index(one_of("at_zero", at_zero, get_args(AtZero)))],
    )
    seen = {w.tobytes()}
    while len(mistakes) < whole_number("epochs", epochs, 1, 10**6) and mistakes[-1:] != [0]:
        if record and len(recorder.trials) + len(X) <= max(RECORDED, min(len(X), 10 * RECORDED)):
            mistakes.append(epoch(X, signs, order, w, *rule, recorder))
        else:
            is_compiled = should_compile(engine, "perceptron", X.size + 3 * len(X))
            mistakes.append(Loop(epoch, is_compiled, X, signs, order, w, *rule, Silent())())
        report(say("Epoch {number:,}", number=len(mistakes)), len(mistakes) / epochs)
        if mistakes[-1] and w.tobytes() in seen:  # It will go round in this circle for ever.
            break
        seen.add(w.tobytes())
    is_hopeless = bool(mistakes[-1]) and X.size <= MOST_CHECKED and conflict(X, signs) is not None
    found = Separation(
        "inseparable" if is_hopeless else "limit" if mistakes[-1] else "separated", w[:-1], float(w[-1]), mistakes
    )
    if not record:
        return found
    from tuiyan.neural.explain.perceptrons import explain

    return replace(found, working=explain(X, signs, classes, names, start, rate, at_zero, recorder.trials, found))


def conflict(X: np.ndarray, signs: np.ndarray) -> np.ndarray | None:
    """If no line parts the classes: a weight for each row, such that the two classes have the same weighted mean."""
    from scipy.optimize import linprog

    scaled = (X - X.mean(axis=0)) / np.maximum(np.ptp(X, axis=0), 1e-300)
    equations = np.vstack([scaled.T * signs, signs > 0, signs < 0])
    found = linprog(np.zeros(len(X)), A_eq=equations, b_eq=[0] * X.shape[1] + [1, 1], method="highs-ds")
    return found.x if found.status == 0 else None
