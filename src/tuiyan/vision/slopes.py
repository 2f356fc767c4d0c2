"""Edges from derivatives: the gradient by a small kernel, and the zero crossings of the Laplacian of a Gaussian."""

from collections.abc import Iterator
from typing import Any, Literal, get_args

import numpy as np

from tuiyan.core.errors import in_range, one_of
from tuiyan.core.threads import pieces
from tuiyan.vision.filters import KERNELS, correlate, gaussian, gaussian_kernel
from tuiyan.vision.pictures import as_image, grey

Operator = Literal["sobel", "prewitt", "difference"]
BAND_PIXELS, ROUNDING = 2**18, 1e-5  # The second is as a share of the largest value.


def gradient(image: Any, operator: Operator = "sobel", **settings: Any) -> tuple[np.ndarray, np.ndarray]:
    """The slopes along x, to the right, and along y, downward. Colour is made grey first. The `settings` are those of
    `correlate`.
    """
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


def crossings(image: np.ndarray, sigma: float, largest: float) -> tuple[np.ndarray, np.ndarray]:
    """The Laplacian of a Gaussian, and its `jumps`. The image may be part of one whose largest value is given."""
    curvature = laplacian_of_gaussian(image, sigma, border="nearest")
    return curvature, jumps(curvature, ROUNDING * largest)


def largest_in(image: np.ndarray) -> float:
    return max(float(image.max()), -float(image.min()))


def _strengths(
    image: np.ndarray, method: Operator | Literal["log"], sigma: float
) -> Iterator[tuple[slice, np.ndarray]]:
    """A band of rows at a time, since the floats of a whole photograph would take twenty times its memory."""
    reach, largest = len(gaussian_kernel(sigma)) // 2 + 2, largest_in(image)
    for band in pieces(len(image), max(BAND_PIXELS // image.shape[1], 4 * reach)):
        part = image[(top := max(band.start - reach, 0)) : band.stop + reach]
        if method == "log":
            sizes = crossings(part, sigma, largest)[1]
        else:
            sizes = np.hypot(*gradient(gaussian(part, sigma, border="nearest"), method, border="nearest"))
        yield band, sizes[band.start - top : band.stop - top]


def steep_places(
    image: np.ndarray, method: Operator | Literal["log"], sigma: float, threshold: float | None = None
) -> tuple[np.ndarray, float]:
    """The edges of a grey image, and the threshold. By default that is twice the root mean square of the strengths,
    but the strongest edge always passes.
    """
    if threshold is None:
        squares, peaks = np.transpose(
            [(np.square(sizes).sum(dtype=float), sizes.max()) for _, sizes in _strengths(image, method, sigma)]
        )
        threshold = float(f"{min(2 * np.sqrt(squares.sum() / image.size), 0.7 * peaks.max()):.3g}")
    else:
        in_range("high", threshold, 0, 1e15)
    found = np.empty(image.shape, bool)
    for band, sizes in _strengths(image, method, sigma):
        found[band] = sizes > threshold
    return found, threshold
