"""Learning in three separate choices: the functions allowed, what a mistake costs, and how to look for the best."""

import itertools
from collections.abc import Iterator
from typing import Literal

import numpy as np
from scipy import special

Space = Literal["threshold", "line", "quadratic"]
Loss = Literal["squared", "zero-one", "logistic", "cross-entropy"]
Optimiser = Literal["descent", "grid", "random"]
GRID_POINTS, REACH = 20_000, 3.0


def features(X: np.ndarray, space: Space) -> np.ndarray:
    """A hypothesis is a weight for each of these. Its score is their weighted sum, and its answer the score's sign."""
    one, a, b = np.ones(len(X)), *X.T
    return np.column_stack(
        {"threshold": [one, a], "line": [one, a, b], "quadratic": [one, a, b, a * a, a * b, b * b]}[space]
    )


def losses(loss: Loss, scores: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each point's loss, and its slope in the score. y is 1 or −1."""
    if loss == "squared":
        return (scores - y) ** 2, 2 * (scores - y)
    if loss == "zero-one":
        return ((scores > 0) != (y > 0)).astype(float), np.zeros_like(scores)
    if loss == "logistic":
        return np.logaddexp(0, -y * scores), -y * special.expit(-y * scores)
    t = (y + 1) / 2
    return -t * special.log_expit(scores) - (1 - t) * special.log_expit(-scores), special.expit(scores) - t


def hypotheses(
    optimiser: Optimiser, phi: np.ndarray, y: np.ndarray, loss: Loss, steps: int, rate: float, seed: int
) -> Iterator[tuple[int, np.ndarray]]:
    """Each hypothesis that the optimiser moves to, with the number that it has tried."""
    w, width = np.zeros(phi.shape[1]), phi.shape[1]
    yield 0, w
    if optimiser == "descent":
        for step in range(1, steps + 1):
            w = w - rate * losses(loss, phi @ w, y)[1] @ phi / len(y)
            yield step, w
        return
    if optimiser == "grid":
        side = np.linspace(-REACH, REACH, min(int(GRID_POINTS ** (1 / width) - 1) | 1, 61))
        tried = np.array(list(itertools.product(side, repeat=width)))
    else:
        tried = np.random.default_rng(seed).uniform(-REACH, REACH, (steps, width))
    best = losses(loss, phi @ w, y)[0].mean()
    for first in range(0, len(tried), 256):
        for number, error in enumerate(losses(loss, tried[first : first + 256] @ phi.T, y)[0].mean(axis=1), first):
            if error < best:
                best = error
                yield number + 1, tried[number]
