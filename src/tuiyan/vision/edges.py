"""Canny's edge detector: smooth, take the gradient, keep only its ridges, and follow strong edges along weak ones.

The first three stages go down the image together, a row at a time, so that nothing between them leaves the cache.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from tuiyan.core.alignment import aligned
from tuiyan.core.errors import InputError, in_range
from tuiyan.core.language import say
from tuiyan.core.loops import runner, should_compile
from tuiyan.core.primitives import trailing_zeros, unsigned
from tuiyan.neural.filtering import Sweep, in_bands, planned, read_only
from tuiyan.vision.filters import LARGEST_SIGMA, correlate, gaussian_kernel
from tuiyan.vision.pictures import as_image, grey
from tuiyan.vision.slopes import gradient

NONE, STRONG, WEAK, JOINED = np.uint8(0), np.uint8(1), np.uint8(2), np.uint8(5)  # An edge has the lowest bit set.
TAN_22, TAN_67, TWO = np.float32(math.tan(math.pi / 8)), np.float32(math.tan(3 * math.pi / 8)), np.float32(2)
SMOOTHED, SQUARES, ACROSS, DOWN, ROWS = 0, 3, 6, 8, 10  # Where each stage's last few rows are kept.
LOW_SHARE, HIGH_QUANTILE, SAMPLED_PIXELS = 0.4, 0.9, 2**16


def find_ridges(
    sweep: Sweep,
    image: np.ndarray,
    marks: np.ndarray,
    first: int,
    last: int,
    low: float,
    high: float,
    ring: np.ndarray,
    notes: np.ndarray,
) -> None:
    """Rows have one number of margin on each side. `marks` has a row of margin too."""
    height, width, ready, ring = len(image), sweep.count, -1, aligned(ring)
    rows = ring[(sweep.height + 1) * sweep.pitch :][: ROWS * sweep.pitch].reshape(ROWS, sweep.pitch)
    for y in range(max(first - 1, 0), last + 1):
        squares = rows[SQUARES + y % 3]
        if y < height:
            above, below = max(y - 1, 0), min(y + 1, height - 1)
            for line in range(max(ready + 1, above), below + 1):
                smoothed, ready = rows[SMOOTHED + line % 3], line
                sweep.row(image, line, ring, notes, 0.0, smoothed[1:])
                smoothed[0], smoothed[width + 1] = smoothed[1], smoothed[width]
            sobel(
                rows[SMOOTHED + above % 3],
                rows[SMOOTHED + y % 3],
                rows[SMOOTHED + below % 3],
                rows[ACROSS + y % 2][:width],
                rows[DOWN + y % 2],
                squares,
            )
        else:
            squares[:] = 0
        if y > first:
            suppress(
                rows[SQUARES + (y + 1) % 3],
                rows[SQUARES + (y + 2) % 3],
                squares,
                rows[ACROSS + (y + 1) % 2],
                rows[DOWN + (y + 1) % 2],
                low,
                high,
                marks[y][:width],
            )


def sobel(
    above: np.ndarray, here: np.ndarray, below: np.ndarray, across: np.ndarray, down: np.ndarray, squares: np.ndarray
) -> None:
    for x in range(len(across)):
        gx = above[x + 2] - above[x] + TWO * (here[x + 2] - here[x]) + below[x + 2] - below[x]
        gy = below[x] - above[x] + TWO * (below[x + 1] - above[x + 1]) + below[x + 2] - above[x + 2]
        across[x], down[x], squares[x + 1] = gx, gy, gx * gx + gy * gy


def suppress(
    above: np.ndarray,
    here: np.ndarray,
    below: np.ndarray,
    across: np.ndarray,
    down: np.ndarray,
    low: float,
    high: float,
    marks: np.ndarray,
) -> None:
    """A pixel must beat its two neighbours along the gradient. Of equals, the upper or left one wins.

    All four directions are tried, with & and | and no branch, so that many pixels are done at once.
    """
    for x in range(len(marks)):
        own, gx, gy = here[x + 1], across[x], down[x]
        is_level, is_upright = abs(gy) < TAN_22 * abs(gx), abs(gy) > TAN_67 * abs(gx)
        is_slanted, is_falling = ~(is_level | is_upright), gx * gy > 0
        is_peak = (
            is_level & (own > here[x]) & (own >= here[x + 2])
            | is_upright & (own > above[x + 1]) & (own >= below[x + 1])
            | is_slanted & is_falling & (own > above[x]) & (own > below[x + 2])
            | is_slanted & ~is_falling & (own > above[x + 2]) & (own > below[x])
        )
        marks[x] = (STRONG if own > high else WEAK) if is_peak & (own > low) else NONE


def follow(marks: np.ndarray, seeds: np.ndarray, stack: np.ndarray) -> bool:
    """Hysteresis. Only weak pixels are ever visited. Returns false if the stack was too small to finish in one go."""
    pitch, flat, words, is_whole = marks.shape[1], marks.reshape(-1), seeds.view(np.int64), True
    for y in range(1, len(marks) - 2):
        above, here, below = flat[(y - 1) * pitch :], flat[y * pitch :], flat[(y + 1) * pitch :]
        for x in range(pitch):
            beside = (
                above[x] | above[x + 1] | above[x + 2] | here[x] | here[x + 2] | below[x] | below[x + 1] | below[x + 2]
            )
            seeds[x] = (here[x + 1] == WEAK) & (beside & STRONG != 0)
        top = 0
        for n in range(len(words)):
            word = int(words[n])
            while word:
                stack[unsigned(top)] = place = y * pitch + 8 * n + trailing_zeros(word) // 8 + 1
                flat[unsigned(place)], top, word = JOINED, top + 1, word & (word - 1)
        while top:
            top -= 1
            place = int(stack[unsigned(top)])
            if top + 9 > len(stack):
                is_whole = False
                continue
            for step in (-pitch - 1, -pitch, -pitch + 1, -1, 1, pitch - 1, pitch, pitch + 1):
                if flat[unsigned(place + step)] == WEAK:
                    stack[unsigned(top)], flat[unsigned(place + step)], top = place + step, JOINED, top + 1
    return is_whole


def smoothing(sigma: float) -> np.ndarray:
    """Out to 3σ, as in OpenCV."""
    return gaussian_kernel(in_range("sigma", sigma, 0, LARGEST_SIGMA), (round(6 * sigma + 1) | 1) // 2)


def thresholds(image: np.ndarray, sigma: float, low: float | None, high: float | None) -> tuple[float, float]:
    """An edge should be steeper than nine tenths of the image, stand well clear of its noise, and be no faint step."""
    if high is None and low is None:
        kernel, strips = smoothing(sigma), max(SAMPLED_PIXELS // image.shape[1] // 4, 1)
        reach, tops = len(kernel) // 2 + 1, np.linspace(0, len(image) - 4, min(strips, 16)).astype(int)
        parts = (
            [(image, 0)]
            if image.size < 8 * SAMPLED_PIXELS or len(image) < 4
            else [(image[max(top - reach, 0) : top + 4 + reach], min(top, reach)) for top in tops]
        )
        sizes = [
            np.hypot(*gradient(correlate(part, kernel, border="mirror")))[
                start : start + 4 if len(parts) > 1 else None
            ].ravel()
            for part, start in parts
        ]
        middle, steep = np.quantile(
            np.concatenate(sizes)[:: 1 + 2 * (image.size > SAMPLED_PIXELS)], [0.5, HIGH_QUANTILE]
        )
        levels = image.ravel()[:: image.size // SAMPLED_PIXELS + 1 | 1]
        spread = np.ptp(np.quantile(levels, [0.01, 0.99])) or np.ptp(image)  # A lamp or a dead pixel must not set it.
        step = float(spread) * min(3 / max(sigma, 1e-9), 4)  # About what a step from darkest to lightest gives.
        high = float(f"{min(max(steep, 3 * middle, 0.1 * step), 0.7 * step * np.ptp(image) / (spread or 1)) or 1:.3g}")
    high = in_range("low", low, 0, 1e15) / LOW_SHARE if high is None else in_range("high", high, 0, 1e15)
    low = float(f"{LOW_SHARE * high:.3g}") if low is None else in_range("low", low, 0, 1e15)
    if low > high:
        raise InputError(say("The low threshold, {low}, is above the high one, {high}.", low=low, high=high), "low")
    return low, high


def _marks(image: np.ndarray, sigma: float, low: float, high: float, threads: int | None) -> np.ndarray:
    """With a margin, so that every pixel has eight neighbours."""
    kernel, (height, width) = smoothing(sigma), image.shape
    plan = planned(image.shape, np.dtype(np.float32), kernel.tobytes(), len(kernel), "same", 1, "mirror", False, False)
    is_compiled, lines = should_compile("auto", "filters", 30 * image.size), read_only(image)
    marks, limits = np.zeros((height + 3, (width + 9) // 8 * 8), np.uint8), np.square([low, high], dtype=np.float32)
    inner, ridges = marks.ravel()[1 : -marks.shape[1] + 1].reshape(height + 2, -1), runner(find_ridges, is_compiled)
    in_bands(
        lambda first, last: ridges(
            plan.packed if is_compiled else plan.sweep, lines, inner, first, last, *limits, *plan.sweep.scratch(ROWS)
        ),
        height,
        image.size * (2 * len(kernel) + 40),
        threads,
    )
    seeds, stack = np.empty(marks.shape[1], np.uint8), np.empty(marks.shape[1] + 16 + image.size // 64, np.int32)
    while not runner(follow, is_compiled)(marks, seeds, stack):
        pass
    return marks


def _grey(image: Any) -> np.ndarray:
    image = grey(as_image(image))
    if image.dtype.kind == "f" and not -1e15 < image.min() <= image.max() < 1e15:
        raise InputError(say("The image has a value that is not a number, or is beyond ±1e15."), "image")
    return image


def canny(
    image: Any, sigma: float = 1.4, low: float | None = None, high: float | None = None, *, threads: int | None = None
) -> np.ndarray:
    """Canny's edges, as an array of booleans. `sigma` smooths the image first, and colour is made grey. The thresholds
    are on the length of the Sobel gradient, as in OpenCV; by default they are chosen from the image.
    """
    image = _grey(image)
    marks = _marks(image, sigma, *thresholds(image, sigma, low, high), threads)
    marks &= STRONG
    return marks.view(bool)[1 : len(image) + 1, 1 : image.shape[1] + 1]


@dataclass(frozen=True, eq=False)
class Stages:
    low: float
    high: float
    smoothed: np.ndarray
    gx: np.ndarray
    gy: np.ndarray
    ridges: np.ndarray  # What non-maximum suppression leaves, at any strength.
    marks: np.ndarray  # NONE, STRONG, WEAK, or JOINED: weak, but linked to a strong pixel.

    @property
    def edges(self) -> np.ndarray:
        return self.marks & STRONG > 0


def canny_stages(image: Any, sigma: float = 1.4, low: float | None = None, high: float | None = None) -> Stages:
    """Like `canny`, with every stage: `smoothed`, the slopes `gx` and `gy`, the `ridges` that non-maximum suppression
    leaves, the thresholds `low` and `high`, and the `edges`.
    """
    image = _grey(image)
    limits, smoothed = thresholds(image, sigma, low, high), correlate(image, smoothing(sigma), border="mirror")
    marks = _marks(image, sigma, *limits, None)[1 : len(image) + 1, 1 : image.shape[1] + 1]
    return Stages(*limits, smoothed, *gradient(smoothed, border="nearest"), canny(image, sigma, 0, 0), marks)
