"""What depth does: nothing without activations, and with sigmoids, it starves the first layers of gradient."""

import functools
import math
from typing import Literal

import numpy as np

from tuiyan.core.errors import whole_number
from tuiyan.neural.autodiff import Tensor

Design = Literal["sigmoid", "tanh", "relu", "skip"]
ROWS = 100


def collapsed(weights: list[np.ndarray]) -> list[np.ndarray]:
    """The one matrix that does the work of the first layer, of the first two, and so on."""
    return functools.reduce(lambda products, w: [*products, w @ products[-1]], weights[1:], weights[:1])


def gradient_sizes(design: Design, depth: int, width: int, seed: int) -> list[float]:
    """The root mean square of δ in each layer of a new network, as a share of that in the last.

    Weights have Glorot's variance, or He's under ReLU. "skip" adds each sigmoid layer's input to its output.
    """
    whole_number("depth", depth, 2, 100), whole_number("width", width, 2, 500)
    random = np.random.default_rng(whole_number("seed", seed))
    a, nets = Tensor(random.standard_normal((ROWS, width))), []
    for _ in range(depth):
        nets.append(a @ (random.standard_normal((width, width)) * math.sqrt((2 if design == "relu" else 1) / width)))
        a = a + nets[-1].through("sigmoid") if design == "skip" else nets[-1].through(design)
    a.backward(random.standard_normal((ROWS, width)))
    sizes = [float(np.sqrt(np.mean(z.grad**2))) + 1e-150 for z in nets]
    return [size / sizes[-1] for size in sizes]
