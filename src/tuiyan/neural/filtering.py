"""Sliding a kernel over a matrix or an image. A row of the output is a weighted sum of shifted rows of the input.

The few rows in use are kept, as floats and with their margins, in a ring that stays in the cache.
"""

import functools
import math
from collections.abc import Callable
from typing import Any, Literal, get_args

import numpy as np

from tuiyan.core.alignment import aligned
from tuiyan.core.errors import InputError, in_range, one_of, whole_number
from tuiyan.core.language import say
from tuiyan.core.loops import runner, should_compile
from tuiyan.core.native import native, pack
from tuiyan.core.primitives import BLOCK, LANES, unsigned, weighted_sum
from tuiyan.core.progress import report
from tuiyan.core.threads import in_parallel, pieces, thread_count
from tuiyan.files.matrices import as_array

Border = Literal["reflect", "mirror", "nearest", "wrap", "constant"]  # As SciPy names them.
Padding = Literal["same", "valid", "full"] | int
PADS: dict[str, Any] = {"reflect": "symmetric", "mirror": "reflect", "nearest": "edge", "wrap": "wrap"}
OUTSIDE, LEAST_SHARED, WORK_AT_ONCE, MOST_WORK = -1, 2**25, 2**31, 10**13  # The last three are in multiplications.
Margins = tuple[tuple[int, int], tuple[int, int]]  # Above and below; left and right.


def output_length(length: int, kernel: int, stride: int, padding: int) -> int:
    return (length + 2 * padding - kernel) // stride + 1


def margins_for(padding: Padding, shape: tuple[int, ...], is_flipped: bool = False) -> Margins:
    """Under "same", an even kernel's centre is where SciPy puts it."""
    if not isinstance(padding, str):
        return ((whole_number("padding", padding, 0, 1000),) * 2,) * 2
    one_of("padding", padding, ["same", "valid", "full"])
    down, across = (
        {"same": (n // 2, (n - 1) // 2)[:: 1 - 2 * is_flipped], "valid": (0, 0), "full": (n - 1, n - 1)}[padding]
        for n in shape
    )
    return (down[0], down[1]), (across[0], across[1])


def sources(length: int, margins: tuple[int, int], border: str) -> np.ndarray:
    """For each place along a padded side, the place that it copies, or OUTSIDE."""
    places = np.arange(length)
    return (
        np.pad(places, margins, constant_values=OUTSIDE)
        if one_of("border", border, get_args(Border)) == "constant"
        else np.pad(places, margins, PADS[border])
    )


def separated(kernel: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
    """A column and a row whose product is the kernel, if there are such."""
    row, column = np.unravel_index(abs(kernel).argmax(), kernel.shape)
    if not kernel[row, column]:
        return None
    down, across = kernel[:, column], kernel[row] / kernel[row, column]
    return (down, across) if abs(np.outer(down, across) - kernel).max() <= 1e-14 * abs(kernel[row, column]) else None


@native
class Sweep:
    """A kernel made ready for images of one size. Channels lie side by side, so a row has width × channels numbers.

    A separable kernel's row is applied as each line is read, and its column afterwards.
    """

    def __init__(
        self,
        shape: tuple[int, ...],
        kernel: np.ndarray,
        margins: Margins,
        border: str,
        kind: Any,
        may_separate: bool = True,
    ) -> None:
        self.channels = channels = shape[2] if len(shape) > 2 else 1
        self.rows, columns = (sources(length, each, border) for length, each in zip(shape, margins, strict=False))
        self.columns = np.where(
            columns[:, None] < 0, OUTSIDE, columns[:, None] * channels + np.arange(channels)
        ).ravel()
        self.left, self.height, self.count = (
            margins[1][0] * channels,
            len(kernel),
            (len(columns) - kernel.shape[1] + 1) * channels,
        )
        self.pitch = (len(self.columns) // BLOCK + 2) * BLOCK + LANES  # Not a power of 2: rows would evict each other.
        parts = separated(kernel) if may_separate and np.count_nonzero(kernel) > sum(kernel.shape) + 4 else None
        first, second = (parts[1], parts[0][:, None]) if parts else (np.zeros(0), kernel)
        self.first_shifts, self.first_weights = np.arange(len(first)) * channels, first.astype(kind)
        down, across = np.nonzero(second)
        self.weights = second[down, across].astype(kind)
        self.downs, self.acrosses = down.copy(), across * channels

    def row(
        self, image: np.ndarray, y: int, ring: np.ndarray, notes: np.ndarray, fill: float, target: np.ndarray
    ) -> None:
        """`notes` says which line, from 1, is in each slot of the ring, and then has room for the weights' places."""
        first = y % self.height
        for line in range(y, y + self.height):
            slot = unsigned(first + line - y - self.height * (first + line - y >= self.height))
            if notes[slot] != line + 1:
                notes[slot], kept = line + 1, ring[slot * self.pitch :]
                if len(self.first_weights):
                    self.read(image, line, fill, ring[self.height * self.pitch :])
                    weighted_sum(
                        kept, self.count, ring[self.height * self.pitch :], self.first_shifts, self.first_weights
                    )
                else:
                    self.read(image, line, fill, kept)
        places = notes[self.height :]
        for n in range(len(self.weights)):
            slot = first + self.downs[n]
            places[n] = (slot - self.height * (slot >= self.height)) * self.pitch + self.acrosses[n]
        weighted_sum(target, self.count, ring, places, self.weights)

    def read(self, image: np.ndarray, line: int, fill: float, target: np.ndarray) -> None:
        if self.rows[line] == OUTSIDE:
            target[: len(self.columns)] = fill
            return
        source, middle = image[unsigned(self.rows[line])], target[self.left :]
        for x in range(len(source)):
            middle[x] = source[x]
        for n in range(len(self.columns) - len(source)):
            x = n if n < self.left else n + len(source)
            target[x] = fill if self.columns[x] == OUTSIDE else source[self.columns[x]]

    def scratch(self, more_rows: int) -> tuple[np.ndarray, np.ndarray]:
        """A ring, with a line to read into and so many more rows after it; and its notes."""
        ring = np.zeros((self.height + 1 + more_rows) * self.pitch + LANES, self.weights.dtype)
        return ring, np.zeros(self.height + len(self.weights), np.int64)


def filter_rows(
    sweep: Sweep,
    image: np.ndarray,
    output: np.ndarray,
    direct: np.ndarray,
    first: int,
    last: int,
    stride: int,
    fill: float,
    top: Any,
    ring: np.ndarray,
    notes: np.ndarray,
) -> None:
    """With a `top`, the output is of whole numbers, from 0 to that. `direct` is the output again, flat, if the
    sums can go straight there: they run on into the next row, so the last rows of a band cannot.
    """
    ring = aligned(ring)
    sums = ring[(sweep.height + 1) * sweep.pitch :]
    for y in range(first, last):
        is_direct = len(direct) > 0 and (last - y - 1) * sweep.count >= BLOCK
        sweep.row(image, y * stride, ring, notes, fill, direct[y * sweep.count :] if is_direct else sums)
        if is_direct:
            continue
        target = output[unsigned(y)]
        for x in range(len(target) if stride > 1 else 0):
            sums[x] = sums[x // sweep.channels * stride * sweep.channels + x % sweep.channels]
        if top:
            for x in range(len(target)):
                target[x] = np.int32(min(max(sums[x], np.float32(0)), top) + np.float32(0.5))
        else:
            for x in range(len(target)):
                target[x] = sums[x]


def in_bands(function: Callable[[int, int], Any], rows: int, work: float, threads: int | None) -> None:
    """Calls `function` on bands of rows. By default, a job that is large enough gets every core."""
    if work > MOST_WORK:
        raise InputError(say("This would take hours. Use a smaller kernel or a smaller image."), "kernel")
    if work < LEAST_SHARED:
        function(0, rows)
        return
    count = thread_count(-1 if threads is None else whole_number("threads", threads, 1, 256))
    bands = pieces(rows, max(min(int(WORK_AT_ONCE / work * rows), -(-rows // count)), 1), count)
    for start in range(0, len(bands), count):
        report(say("Filtering"), start / len(bands))
        in_parallel(lambda band: function(band.start, band.stop), bands[start : start + count], count)


class Plan:
    """All that can be settled before the pixels are seen. On a small image, that would take as long as the sums."""

    def __init__(
        self,
        shape: tuple[int, ...],
        dtype: np.dtype,
        kernel: bytes,
        height: int,
        padding: Padding,
        stride: int,
        border: str,
        flip: bool,
        keep_type: bool,
    ) -> None:
        weights = as_array(np.frombuffer(kernel).reshape(height, -1), "kernel", 2)[:: 1 - 2 * flip, :: 1 - 2 * flip]
        margins, kind = margins_for(padding, weights.shape, flip), np.float64 if dtype == np.float64 else np.float32
        in_range("kernel", float(abs(weights).max()), 0, 1e25 if kind is np.float32 else math.inf)
        self.stride = whole_number("stride", stride, 1, 1000)
        rows, columns = (output_length(shape[n] + sum(margins[n]), weights.shape[n], stride, 0) for n in (0, 1))
        if min(rows, columns) < 1:
            raise InputError(
                say("The window, {window}, is larger than the input.", window="×".join(map(str, weights.shape))),
                "kernel",
            )
        # Separating would cost a small matrix its exact sums.
        self.sweep = sweep = Sweep(shape, weights, margins, border, kind, shape[0] * shape[1] > 1000)
        self.packed, self.shape, self.dtype = (
            pack(sweep),
            (rows, columns, *shape[2:]),
            dtype if keep_type else np.dtype(kind),
        )
        self.top = kind(2 ** (8 * dtype.itemsize) - 1 if self.dtype.kind == "u" else 0)
        self.work, self.steps = (
            rows * sweep.count * (len(sweep.weights) + len(sweep.first_weights) + 8),
            2 * math.prod(shape) + rows * weights.size,
        )


planned = functools.lru_cache(32, typed=True)(Plan)


def slide(
    image: np.ndarray,
    kernel: np.ndarray,
    padding: Padding,
    stride: int = 1,
    border: Border = "constant",
    fill: float = 0.0,
    flip: bool = False,
    keep_type: bool = False,
    threads: int | None = None,
) -> np.ndarray:
    """Correlation. The sums are 64-bit for a 64-bit image, and otherwise 32-bit."""
    plan = planned(image.shape, image.dtype, kernel.tobytes(), len(kernel), padding, stride, border, flip, keep_type)
    output, is_compiled = np.empty(plan.shape, plan.dtype), should_compile("auto", "filters", plan.steps)
    direct = plan.sweep.weights[:0] if plan.top or stride > 1 else output.ravel()
    given = plan.packed if is_compiled else plan.sweep, read_only(image), output.reshape(len(output), -1), direct
    sweep_over = runner(filter_rows, is_compiled)
    in_bands(
        lambda first, last: sweep_over(*given, first, last, plan.stride, fill, plan.top, *plan.sweep.scratch(1)),
        len(output),
        plan.work,
        threads,
    )
    return output


def read_only(image: np.ndarray) -> np.ndarray:
    """As rows of numbers. An array that could be written to would be compiled for a second time."""
    lines = np.ascontiguousarray(image).reshape(len(image), -1)
    lines.setflags(write=False)
    return lines
