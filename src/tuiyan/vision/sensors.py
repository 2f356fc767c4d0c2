"""How an image becomes numbers: sampling, quantisation, and the Bayer mosaic."""

from typing import Any

import numpy as np

from tuiyan.core.errors import InputError, whole_number
from tuiyan.core.language import say
from tuiyan.core.threads import pieces
from tuiyan.vision.filters import correlate, gaussian
from tuiyan.vision.pictures import as_image, white_of

BAYER = np.array([[0, 1], [1, 2]])  # Red, green; green, blue.
TENT = np.outer([1, 2, 1], [1, 2, 1]) / 4
CROSS = np.array([[0, 1, 0], [1, 4, 1], [0, 1, 0]]) / 4


def subsample(image: Any, step: int, smooth: bool = True) -> np.ndarray:
    """Every `step`th pixel. Unless it is smoothed first, detail that is too fine comes back as coarse patterns."""
    return gaussian(image, smooth * (whole_number("step", step, 1, 200) > 1) * step / 2, stride=step, keep_type=True)


def alias(frequency: float, rate: float) -> float:
    """The slowest wave that has the same samples. Negative if it runs backward."""
    return frequency - rate * round(frequency / rate)


def quantise(image: Any, bits: int) -> np.ndarray:
    """Round each value to the nearest of 2^bits even levels from black to white."""
    image = as_image(image)
    gap = white_of(image) / (2 ** whole_number("bits", bits, 1, 16) - 1)
    if image.dtype.kind == "u":
        return np.rint(np.rint(np.arange(white_of(image) + 1) / gap) * gap).astype(image.dtype)[image]
    return (np.rint(image / gap) * gap).astype(image.dtype)


def psnr(image: np.ndarray, other: np.ndarray) -> float:
    """The peak signal over the root mean square error, in decibels."""
    error = sum(np.square(np.subtract(image[band], other[band], dtype=float)).sum() for band in pieces(len(image), 32))
    return float(10 * np.log10(white_of(image) ** 2 * image.size / error)) if error else np.inf


def filters_of(shape: tuple[int, ...]) -> np.ndarray:
    """The channel that each pixel measures."""
    return np.tile(BAYER.astype(np.uint8), (shape[0] // 2 + 1, shape[1] // 2 + 1))[: shape[0], : shape[1]]


def mosaic(image: Any) -> np.ndarray:
    """What a sensor measures: one colour at each pixel, in the Bayer pattern RGGB."""
    image = as_image(image)
    if image.shape[2:] < (3,):
        raise InputError(say("This needs a colour image."), "image")
    return np.take_along_axis(image, filters_of(image.shape)[:, :, None], 2)[:, :, 0]


def demosaic(raw: Any) -> np.ndarray:
    """Colour from a `mosaic`. Each missing colour is the mean of the nearest pixels that measured it."""
    raw = as_image(raw)
    if raw.ndim != 2 or min(raw.shape) < 2:
        raise InputError(say("A mosaic has one channel, and at least 2 × 2 pixels."), "image")
    colours = filters_of(raw.shape)
    return np.dstack(
        [
            correlate(raw * (colours == n), kernel, border="mirror", keep_type=True)
            for n, kernel in enumerate((TENT, CROSS, TENT))
        ]
    )
