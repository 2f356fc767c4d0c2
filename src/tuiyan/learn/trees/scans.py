"""The best cut of one feature, from its histogram.

A bin is two integers: the sum of the gradients, and that of the hessians with the count of rows in its low bits.
Each bin includes those before it, so every threshold's gain can be worked out at once:

    gain = G_left² / (H_left + λ) + G_right² / (H_right + λ) − G² / (H + λ)
"""

from typing import Any

import numpy as np

from tuiyan.core.native import native
from tuiyan.core.primitives import float_bits, unsigned
from tuiyan.learn.trees.cuts import sortable
from tuiyan.learn.trees.growth import flip_bit
from tuiyan.learn.trees.losses import Loss
from tuiyan.learn.trees.sorting import sort_few
from tuiyan.learn.trees.structure import MISSING_CODE, WORDS

# g and h are the sums on the first branch.
CUT = np.dtype([("gain", "f8"), ("bin", "i8"), ("missing", "i8"), ("g", "i8"), ("h", "i8")])
LEAST_HESSIAN = 1e-3  # Of a leaf, as a share of an average row's weight.
# A split by subset has so many choices that it would fit noise. These are the guards that LightGBM documents.
FEW_CATEGORIES, LARGEST_SUBSET, SMALLEST_CATEGORY, CATEGORY_PENALTY = 4, 32, 10, 10.0


@native
class Scanner:
    """All its sums are in the loss's units."""

    def __init__(self, loss: Loss, least_rows: int, penalty: float, lightest: float) -> None:
        self.bits, self.mask, self.least_rows = loss.count_bits, 2**loss.count_bits - 1, least_rows
        unit = loss.units[1]
        self.penalty, self.category_penalty = penalty / unit, CATEGORY_PENALTY * lightest / unit
        self.least_hessian = max(1, round(LEAST_HESSIAN * lightest / unit))

    def worth(self, g: int, h: int) -> float:
        return float(g) * float(g) / max((h >> self.bits) + self.penalty, 1.0)

    def worth_of_halves(self, g: int, h: int, all_g: int, all_h: int, penalty: float) -> float:
        """0 if either is too small."""
        other = all_h - h
        first, second = max(h >> self.bits, 1) + penalty, max(other >> self.bits, 1) + penalty
        left, right = float(g), float(all_g - g)
        has_rows = min(h & self.mask, other & self.mask) >= self.least_rows
        is_allowed = has_rows & (min(h, other) >> self.bits >= self.least_hessian)
        return (left * left * second + right * right * first) / (first * second) * is_allowed

    def by_threshold(self, bins: Any, cut: Any) -> None:
        last = len(bins) - 2
        all_g, all_h = bins[last], bins[last + 1]
        missing_g, missing_h = all_g - bins[last - 2], all_h - bins[last - 1]
        best = 0
        for first in range(1 + (missing_h > 0)):  # Whether missing values take the first branch.
            more_g, more_h, tag = missing_g * first, missing_h * first, 511 - 256 * first
            for b in range(last >> 1):
                worth = self.worth_of_halves(bins[2 * b] + more_g, bins[2 * b + 1] + more_h, all_g, all_h, self.penalty)
                best = max(best, float_bits(worth) & ~511 | tag - b)
        b, first = 255 - (best & 255), 1 - (best >> 8 & 1)
        g, h = bins[2 * b] + missing_g * first, bins[2 * b + 1] + missing_h * first
        cut["gain"] = self.worth_of_halves(g, h, all_g, all_h, self.penalty) - self.worth(all_g, all_h)
        cut["bin"], cut["g"], cut["h"] = b, g, h
        cut["missing"] = 1 - first if missing_h else 2 * (h >> self.bits) < all_h >> self.bits

    def by_subset(self, bins: Any, cut: Any, subset: Any, keys: Any) -> None:
        """One of a few categories against the rest. Of many, those with the lowest or highest mean gradients."""
        size, all_g, all_h, count = len(bins) >> 1, bins[len(bins) - 2], bins[len(bins) - 1], 0
        is_few = size - 1 <= FEW_CATEGORIES
        for code in range(size):
            g, h = _alone(bins, code)
            keys[0, unsigned(count)] = sortable(g / ((h >> self.bits) + self.category_penalty), code)
            count += h & self.mask >= min(SMALLEST_CATEGORY, self.least_rows)
        ordered, penalty = keys[1], self.penalty + (0 if is_few else self.category_penalty * (self.least_rows > 1))
        sort_few(keys[0, :count], ordered)
        best, chosen = 0.0, (0, 0, 0, 0)
        for run in range(count if is_few else 2):
            g = h = 0
            for length in range(1, 2 if is_few else min(LARGEST_SUBSET, (count + 1) >> 1) + 1):
                place = run if is_few else count - length if run else length - 1
                more_g, more_h = _alone(bins, ordered[place] & 255)
                g, h = g + more_g, h + more_h
                worth = self.worth_of_halves(g, h, all_g, all_h, penalty)
                if worth > best:
                    best, chosen = worth, (place if is_few or run else 0, length, g, h)
        cut["gain"], cut["g"], cut["h"] = best - self.worth(all_g, all_h), all_g - chosen[2], all_h - chosen[3]
        for word in range(WORDS):
            subset[word] = 0
        for key in ordered[chosen[0] : chosen[0] + chosen[1]]:
            flip_bit(subset, MISSING_CODE if key & 255 == size - 1 else key & 255)


def _alone(bins: Any, code: int) -> tuple[int, int]:
    place = unsigned(2 * code)
    if not code:
        return bins[0], bins[1]
    return bins[place] - bins[unsigned(place - 2)], bins[place + 1] - bins[unsigned(place - 1)]
