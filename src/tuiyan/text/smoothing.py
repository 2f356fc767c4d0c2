"""Counts into probabilities. Every smoothing here is one formula, for a word w after a context h:

    P(w | h) = weight × (c(h w) − discount) / (c(h) + extra)  +  γ(h) × P(w | h less its first word)

γ(h) is all that the first term leaves over. Below the unigrams lies the uniform distribution.
"""

from typing import NamedTuple

import numpy as np

from tuiyan.core.primitives import unsigned

USUAL_DISCOUNTS = (0.5, 1.0, 1.5)  # As in KenLM, for a corpus too small to tell.


class Rule(NamedTuple):
    weight: float = 1.0
    extra: float = 0.0
    discounts: tuple[float, ...] = (0.0, 0.0, 0.0)  # From counts of 1, of 2, and of 3 or more.


def smooth(
    first: int,
    last: int,
    weight: float,
    extra: float,
    discounts: np.ndarray,
    firsts: np.ndarray,
    counts: np.ndarray,
    lower: np.ndarray,
    chances: np.ndarray,
    backoffs: np.ndarray,
) -> None:
    """For the contexts from `first` up to `last`. `lower` has each n-gram's chance in the shorter context."""
    for context in range(unsigned(first), last):
        children, total, taken = range(unsigned(firsts[context]), firsts[context + 1]), 0.0, 0.0
        for child in children:
            total += counts[child]
            taken += discounts[unsigned(min(counts[child], 3))]
        if total:
            share = 1 / (total + extra)
            backoff = backoffs[context] = (total + extra - weight * (total - taken)) * share
            for child in children:
                kept = counts[child] - discounts[unsigned(min(counts[child], 3))]
                chances[child] = weight * kept * share + backoff * lower[child]


def modified_discounts(counts: np.ndarray) -> tuple[float, ...]:
    """Chen and Goodman's, from how many n-grams have each small count."""
    n = [0, *(int(np.count_nonzero(counts == times)) for times in (1, 2, 3, 4))]
    if not all(n[1:]):
        return USUAL_DISCOUNTS
    y = n[1] / (n[1] + 2 * n[2])
    found = tuple(k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3))
    return found if min(found) > 0 else USUAL_DISCOUNTS


def back_off(
    contexts: np.ndarray, nodes: np.ndarray, own: np.ndarray, backoffs: np.ndarray, chances: np.ndarray
) -> None:
    """Lengthen each token's context by one. An n-gram that was seen has its own chance, and any other γ times the
    last.
    """
    for place in range(len(nodes)):
        context, node = contexts[place], nodes[place]
        weight, seen = backoffs[unsigned(max(context, 0))], own[unsigned(max(node, 0))]  # Read first: no branches.
        chances[place] = seen * (node >= 0) + chances[place] * (weight * (context >= 0) + (context < 0)) * (node < 0)
