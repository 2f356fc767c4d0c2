"""What boosting minimises: each loss's best constant, its derivatives and its value.

The derivatives are kept as whole numbers of a small unit. Their sums are then exact in any order, so the number
of threads cannot change a model.
"""

import math
from typing import Any

import numpy as np
from scipy import special

from tuiyan.core.maths import exp
from tuiyan.core.native import native
from tuiyan.core.primitives import nearest

SQUARED, ABSOLUTE, LOGISTIC, SOFTMAX = range(4)
BITS, WEIGHT_BITS = 26, 4  # A derivative is rounded and then weighted, so that a weight of 3 is just like three rows.
MOST_ROWS = 2**26
BLOCK = 512


@native
class Loss:
    """`scores` has a row for each class if there are more than two, and otherwise one. In `derivatives`, each
    gradient is followed by its hessian.
    """

    def __init__(self, kind: int, y: np.ndarray, weights: np.ndarray | None, outputs: int, threads: int) -> None:
        self.kind, self.y, self.is_weighted = kind, np.array(y, float), weights is not None
        self.start = _best_constant(kind, y, weights, outputs)
        self.scores = np.repeat(self.start[:, None], len(y), axis=1)
        self.derivatives = np.empty((outputs, 2 * len(y)), np.int32)
        self.count_bits = len(y).bit_length()  # A histogram counts rows in the low bits of its hessians.
        heaviest = 1.0 if weights is None else _power_of_two(weights.max())
        self.weights = np.full(BLOCK, 2.0**WEIGHT_BITS) if weights is None else weights * (2**WEIGHT_BITS / heaviest)
        steepest = _power_of_two(4 * abs(y - self.start).max()) if kind == SQUARED else 1.0
        spare_bits = min(0, 62 - 2 * self.count_bits - BITS - WEIGHT_BITS)
        self.scale, self.hessian_scale = 2**BITS / steepest, 2.0**spare_bits
        self.units = heaviest / self.scale / 2**WEIGHT_BITS, heaviest / 2.0 ** (BITS + WEIGHT_BITS + spare_bits)
        self.room = np.empty((4 * threads, outputs + 1, BLOCK if kind == SOFTMAX else 0))

    def differentiate(self, first: int, last: int, task: int) -> None:
        for top in range(first, last, BLOCK):
            end = min(top + BLOCK, last)
            y, scores, out = self.y[top:end], self.scores[0, top:end], self.derivatives[0, 2 * top : 2 * end]
            weights = self.weights[top:end] if self.is_weighted else self.weights[:]
            if self.kind == SQUARED:
                for i in range(len(y)):
                    self._keep(out, i, weights[i], scores[i] - y[i], 1.0)
            elif self.kind == ABSOLUTE:
                for i in range(len(y)):
                    self._keep(out, i, weights[i], int(scores[i] > y[i]) - int(scores[i] < y[i]), 1.0)
            elif self.kind == LOGISTIC:
                for i in range(len(y)):
                    p = 1 / (1 + exp(-scores[i]))
                    self._keep(out, i, weights[i], p - y[i], p * (1 - p))
            else:
                self._softmax(top, end, y, weights, self.room[task])

    def _softmax(self, top: int, end: int, y: Any, weights: Any, room: Any) -> None:
        classes = len(self.scores)
        total = room[classes]
        for i in range(len(y)):
            total[i] = 0
        for k in range(classes):
            scores, powers = self.scores[k, top:end], room[k]
            for i in range(len(y)):
                powers[i] = exp(scores[i])
                total[i] += powers[i]
        for k in range(classes):
            out, powers = self.derivatives[k, 2 * top : 2 * end], room[k]
            for i in range(len(y)):
                p = powers[i] / total[i]
                self._keep(out, i, weights[i], p - (y[i] == k), p * (1 - p) * (classes / (classes - 1)))  # Friedman's.

    def _keep(self, out: Any, i: int, weight: float, gradient: float, hessian: float) -> None:
        units = max(-(2**BITS), min(nearest(gradient * self.scale), 2**BITS))
        out[2 * i] = nearest(units * weight)
        out[2 * i + 1] = nearest(nearest(hessian * 2.0**BITS) * weight * self.hessian_scale)


def mean_loss(kind: int, y: np.ndarray, scores: np.ndarray, weights: np.ndarray | None = None) -> float:
    """Here `scores` has a column for each output."""
    if kind == SOFTMAX:
        each = special.logsumexp(scores, axis=1) - scores[np.arange(len(y)), y.astype(np.intp)]
    elif kind == LOGISTIC:
        each = np.logaddexp(0, scores[:, 0] * (1 - 2 * y))
    else:
        each = abs(y - scores[:, 0]) ** (2 if kind == SQUARED else 1)
    return float(np.average(each, weights=weights))


def median(values: np.ndarray, weights: np.ndarray | None) -> float:
    if weights is None:
        return float(np.median(values))
    order = np.argsort(values)
    totals = np.cumsum(weights[order])
    below, above = np.searchsorted(totals, totals[-1] / 2), np.searchsorted(totals, totals[-1] / 2, "right")
    return float(values[order[below]] / 2 + values[order[min(above, len(order) - 1)]] / 2)


def _best_constant(kind: int, y: np.ndarray, weights: np.ndarray | None, outputs: int) -> np.ndarray:
    if kind in (SQUARED, ABSOLUTE):
        return np.array([np.average(y, weights=weights) if kind == SQUARED else median(y, weights)], float)
    counts = np.bincount(y, weights, max(outputs, 2))
    logs = np.log(np.maximum(counts / counts.sum(), 1e-15))
    return logs if kind == SOFTMAX else logs[1:] - logs[:1]


def _power_of_two(at_least: float) -> float:
    return 2.0 ** math.ceil(math.log2(max(at_least, 1e-250)))
