"""Steps of descent, each in one compiled pass over the weights. Arithmetic stays in float32, to be done 16 at a
time.
"""

import math
from typing import Any

import numpy as np

from tuiyan.core.native import compiled

TINY = np.float32(1e-18)  # Below this a number is taken as 0, before it decays to where processors are slow.
ZERO, ONE = np.float32(0), np.float32(1)


def adam(w: Any, slopes: Any, means: Any, squares: Any, settings: Any) -> None:
    rate, decay, beta_1, beta_2, epsilon = settings[0], settings[1], settings[2], settings[3], settings[4]
    for i in range(len(w)):
        slope = _flushed(slopes[i] + decay * w[i])
        mean = means[i] = _flushed(beta_1 * means[i] + (ONE - beta_1) * slope)
        square = squares[i] = beta_2 * squares[i] + (ONE - beta_2) * slope * slope + TINY * TINY
        w[i] = _flushed(w[i] - rate * mean / (math.sqrt(square) + epsilon))


def momentum(w: Any, slopes: Any, velocities: Any, _: Any, settings: Any) -> None:
    rate, decay, share, is_nesterovs = settings[0], settings[1], settings[2], settings[3]
    for i in range(len(w)):
        push = rate * (slopes[i] + decay * w[i])
        velocity = velocities[i] = _flushed(share * velocities[i] - push)
        w[i] = _flushed(w[i] + (share * velocity - push if is_nesterovs else velocity))


def _flushed(number: Any) -> Any:
    return ZERO if abs(number) < TINY else number


class Optimiser:
    """`settings` are β₁, β₂ and ε for Adam; otherwise the momentum, and whether it is Nesterov's."""

    def __init__(self, arrays: list[np.ndarray], is_adam: bool, *settings: float) -> None:
        self.parts = [(each.reshape(-1), *np.zeros((2, each.size), np.float32)) for each in arrays]
        self.is_adam, self.kernel, self.steps = is_adam, compiled(adam if is_adam else momentum), 0
        self.given, self.settings = settings, np.array([0, 0, *settings], np.float32)

    def step(self, gradients: list[np.ndarray], rate: float, decay: float) -> None:
        """Only matrices decay, not biases."""
        self.steps += 1
        if self.is_adam:  # The averages start from 0, and are corrected for it.
            rate *= math.sqrt(1 - self.given[1] ** self.steps) / (1 - self.given[0] ** self.steps)
        self.settings[0] = rate
        for (w, first, second), gradient in zip(self.parts, gradients, strict=True):
            self.settings[1] = decay * (gradient.ndim == 2)
            self.kernel(w, gradient.ravel(), first, second, self.settings)
