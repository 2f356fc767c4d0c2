"""Edges from derivatives: the gradient by a small kernel, and the zero crossings of the Laplacian of a Gaussian."""

from typing import Any, Literal, get_args

import numpy as np

from tuiyan.core.errors import in_range, one_of
from tuiyan.vision.filters import KERNELS, correlate, gaussian
from tuiyan.vision.pictures import as_image, grey

Operator = Literal["sobel", "prewitt", "difference"]


def gradient(image: Any, operator: Operator = "sobel", **settings: Any) -> tuple[np.ndarray, np.ndarray]:
    """Along x, to the right, and y, downward. Colour is made grey first."""
    image, kernel = grey(as_image(image)), KERNELS[one_of("operator", operator, get_args(Operator))]
    return correlate(image, kernel, **settings), correlate(image, kernel.T, **settings)


def laplacian_of_gaussian(image: Any, sigma: float = 2, **settings: Any) -> np.ndarray:
    """The Gaussian, and then the five-point Laplacian."""
    return correlate(gaussian(grey(as_image(image)), sigma, **settings), KERNELS["laplacian"], **settings)


def jumps(values: np.ndarray, noise: float = 0) -> np.ndarray:
    """Where the sign changes on the way to the right or downward, the size of the change; elsewhere 0. Values within
    `noise` of 0 have no sign, but one such may lie between the two.
    """
    found, signs = np.zeros_like(values), (values > noise).view(np.int8) - (values < -noise)
    for own, sign, marked in ((values, signs, found), (values.T, signs.T, found.T)):
        np.maximum(marked[:-1], abs(own[1:] - own[:-1]) * (sign[:-1] * sign[1:] < 0), out=marked[:-1])
        np.maximum(
            marked[1:-1],
            abs(own[2:] - own[:-2]) / 2 * ((sign[:-2] * sign[2:] < 0) & (sign[1:-1] == 0)),
            out=marked[1:-1],
        )
    return found


def threshold(strengths: np.ndarray, given: float | None = None) -> float:
    """Unless it is given, twice the root mean square. But the strongest edge always passes."""
    usual = min(2 * np.sqrt(np.mean(np.square(strengths), dtype=float)), 0.7 * strengths.max())
    return float(f"{usual:.3g}") if given is None else in_range("high", given, 0, 1e15)
