"""How good a split is.

A tally of some rows is their count, their weight, and then each class's weight or, for regression, the weighted sum
of their distances from the node's mean. Its purity is, apart from a constant, minus its weight times its impurity:

    Gini, squared error   Σ s² / w
    entropy               Σ s log₂ s − w log₂ w

A split's gain is the purity of its parts less that of the whole.
"""

import math
from typing import Any

import numpy as np

from tuiyan.core.native import native
from tuiyan.core.primitives import unsigned

COUNT, WEIGHT, SUMS = 0, 1, 2
SQUARES, GINI, ENTROPY, GAIN_RATIO = range(4)
KINDS = {"squared_error": SQUARES, "gini": GINI, "entropy": ENTROPY, "log_loss": ENTROPY, "gain_ratio": GAIN_RATIO}
TABULATED = 4096


@native
class Criterion:
    def __init__(self, name: str, least_rows: int, least_weight: float) -> None:
        self.kind, self.least_rows, self.least_weight = KINDS[name], least_rows, least_weight
        numbers = np.arange(TABULATED if self.kind >= ENTROPY else 0, dtype=float)
        self.table = numbers * np.log2(np.maximum(numbers, 1))

    def purity(self, tally: Any) -> float:
        total = 0.0
        for place in range(SUMS, len(tally)):
            total += self.x_log_x(tally[place]) if self.kind >= ENTROPY else tally[place] * tally[place]
        return total - self.x_log_x(tally[WEIGHT]) if self.kind >= ENTROPY else total / tally[WEIGHT]

    def purity_of_halves(self, left: Any, whole: Any) -> float:
        """−∞ if either is too small."""
        weight, rest = left[WEIGHT], whole[WEIGHT] - left[WEIGHT]
        if not (self.allows(left[COUNT], weight) and self.allows(whole[COUNT] - left[COUNT], rest)):
            return -math.inf
        first = second = 0.0
        if self.kind >= ENTROPY:
            for place in range(SUMS, len(left)):
                first += self.x_log_x(left[place]) + self.x_log_x(whole[place] - left[place])
            return first - self.x_log_x(weight) - self.x_log_x(rest)
        for place in range(SUMS, len(left)):
            other = whole[place] - left[place]
            first, second = first + left[place] * left[place], second + other * other
        return first / weight + second / rest

    def allows(self, count: float, weight: float) -> bool:
        return count >= self.least_rows and weight > self.least_weight

    def x_log_x(self, x: float) -> float:
        if x <= 0:
            return 0.0
        return self.table[unsigned(int(x))] if x < TABULATED and x == int(x) else x * math.log2(x)
