"""Linear filters, the usual kernels, and the median."""

import functools
from typing import Any

import numpy as np

from tuiyan.core.errors import InputError, in_range, whole_number
from tuiyan.core.language import say
from tuiyan.files.matrices import as_array
from tuiyan.neural.filtering import OUTSIDE, Border, Padding, in_bands, margins_for, slide, sources
from tuiyan.vision.pictures import as_image

LARGEST_SIGMA, LARGEST_KERNEL, LARGEST_MEDIAN = 100, 1001, 51
FIXED = {
    "sharpen": [[0, -1, 0], [-1, 5, -1], [0, -1, 0]],
    "laplacian": [[0, 1, 0], [1, -4, 1], [0, 1, 0]],
    "difference": [[-0.5, 0, 0.5]],
    "prewitt": [[-1, 0, 1], [-1, 0, 1], [-1, 0, 1]],
    "sobel": [[-1, 0, 1], [-2, 0, 2], [-1, 0, 1]],
}
KERNELS = {name: np.array(rows, float) for name, rows in FIXED.items()}  # Those that find slopes find them along x.


def box_kernel(size: int) -> np.ndarray:
    return np.full((whole_number("size", size, 1, LARGEST_KERNEL),) * 2, 1 / size**2)


@functools.lru_cache(16)
def _bell(sigma: float, radius: int) -> np.ndarray:
    curve = np.exp(-0.5 * (np.arange(-radius, radius + 1) / max(sigma, 1e-3)) ** 2)
    kernel = np.outer(curve, curve) / curve.sum() ** 2
    kernel.flags.writeable = False
    return kernel


def gaussian_kernel(sigma: float, radius: int | None = None) -> np.ndarray:
    """By default it reaches out to 4σ, as in SciPy."""
    in_range("sigma", sigma, 0, LARGEST_SIGMA)
    return _bell(
        sigma, int(4 * sigma + 0.5) if radius is None else whole_number("radius", radius, 0, LARGEST_KERNEL // 2)
    )


def correlate(
    image: Any,
    kernel: Any,
    *,
    padding: Padding = "same",
    stride: int = 1,
    border: Border = "reflect",
    fill: float = 0,
    flip: bool = False,
    keep_type: bool = False,
    threads: int | None = None,
) -> np.ndarray:
    """Slide a kernel over each channel, and sum its products with each window. An image is an array, a Pillow image or
    a file's name; it and the kernel may also be typed, as "1 2; 3 4".

    - `padding`: a number, "same", "valid" or "full".
    - `border`: what lies beyond the image, by SciPy's names. "constant" uses `fill`.
    - `flip`: convolve.
    - `keep_type`: round and clip to the image's own type. Otherwise the result is of floats.
    """
    is_ready = isinstance(kernel, np.ndarray) and kernel.dtype == float and kernel.ndim == 2 and kernel.size
    fill = float(fill and in_range("fill", fill, -1e30, 1e30))
    return slide(
        as_image(image),
        kernel if is_ready else as_array(kernel, "kernel", 2),
        padding,
        stride,
        border,
        fill,
        flip,
        keep_type,
        threads,
    )


def convolve(image: Any, kernel: Any, **settings: Any) -> np.ndarray:
    """Correlation with the kernel turned half a turn. The `settings` are those of `correlate`."""
    return correlate(image, kernel, flip=True, **settings)


def box(image: Any, size: int = 3, **settings: Any) -> np.ndarray:
    """The mean of each `size` × `size` window. The `settings` are those of `correlate`."""
    return correlate(image, box_kernel(size), **settings)


def gaussian(image: Any, sigma: float = 1, radius: int | None = None, **settings: Any) -> np.ndarray:
    """Gaussian blur. The kernel reaches out `radius` pixels, by default 4σ. The `settings` are those of `correlate`."""
    return correlate(image, gaussian_kernel(sigma, radius), **settings)


def sharpen(image: Any, **settings: Any) -> np.ndarray:
    """The image less its five-point Laplacian. The `settings` are those of `correlate`."""
    return correlate(image, KERNELS["sharpen"], **settings)


def padded(image: np.ndarray, rows: np.ndarray, columns: np.ndarray, fill: float = 0) -> np.ndarray:
    """The part at these `sources`."""
    part = image[rows][:, columns]
    part[rows == OUTSIDE], part[:, columns == OUTSIDE] = fill, fill
    return part


def median(
    image: Any,
    size: int = 3,
    *,
    padding: Padding = "same",
    stride: int = 1,
    border: Border = "reflect",
    threads: int | None = None,
) -> np.ndarray:
    """The median of each window. Of an even number of values, the upper of the middle two, as in SciPy."""
    image, shape = as_image(image), (whole_number("size", size, 1, LARGEST_MEDIAN),) * 2
    rows, columns = (
        sources(length, each, border) for length, each in zip(image.shape, margins_for(padding, shape), strict=False)
    )
    if min(len(rows), len(columns)) < size:
        raise InputError(say("The window, {window}, is larger than the input.", window=f"{size}×{size}"), "size")
    output = np.empty(
        (
            *((len(side) - size) // whole_number("stride", stride, 1, 1000) + 1 for side in (rows, columns)),
            *image.shape[2:],
        ),
        image.dtype,
    )

    def band(first: int, last: int) -> None:
        for y in range(first, last):
            strip = padded(image, rows[y * stride :][:size], columns).astype(np.promote_types(image.dtype, np.uint16))
            windows = np.lib.stride_tricks.sliding_window_view(strip, shape, (0, 1))[0, ::stride]
            output[y] = np.sort(windows.reshape(*output.shape[1:], -1))[..., size**2 // 2]

    in_bands(band, len(output), 200 * output.size * size**2, threads)
    return output
