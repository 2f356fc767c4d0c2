"""Photographs as arrays: rows × columns, with a third axis for red, green and blue."""

import importlib.util
import io
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from tuiyan.core.errors import InputError, one_of, whole_number
from tuiyan.core.language import say
from tuiyan.core.progress import report
from tuiyan.core.storage import write_for_user
from tuiyan.core.threads import pieces
from tuiyan.files.archives import members
from tuiyan.files.images import MOST_PIXELS, PICTURES, UNSUPPORTED, plain_picture, read_picture
from tuiyan.files.matrices import as_array
from tuiyan.files.source import PathOrSource, Source

LUMA = np.array([0.299, 0.587, 0.114], np.float32)
KEPT_TYPES = tuple(map(np.dtype, ("u1", "u2", "f4", "f8")))
WRITTEN = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp", ".npy")


def read_image(path: PathOrSource, size: int | None = None) -> np.ndarray:
    """A file as rows × columns, with a third axis if it has colour: upright, and on white. Grey of 16 bits stays so;
    all else is 8. With a `size`, no side is longer than that.
    """
    enough = size and (whole_number("size", size, 8, 20_000),) * 2
    picture = read_picture(Source.open(path), enough or None, keeps_depth=True)
    if not enough:
        return _array_of(picture)
    is_deep = picture.mode == "I;16"
    found = np.asarray(shrunk(picture.convert("F") if is_deep else picture, enough[0], Image.Resampling.LANCZOS))
    return found.clip(0, 65535).round().astype(np.uint16) if is_deep else found


def _array_of(picture: Image.Image) -> np.ndarray:
    """By bands: all at once, Pillow would hold the pixels twice more."""
    corner = np.asarray(picture.crop((0, 0, 1, 1)))
    found = np.empty((picture.height, picture.width, *corner.shape[2:]), corner.dtype)
    for band in pieces(picture.height, 2**18 // picture.width + 1):
        found[band] = picture.crop((0, band.start, picture.width, band.stop))
    return found


def shrunk(picture: Image.Image, longest: int, way: Image.Resampling) -> Image.Image:
    scale = min(longest / max(picture.size), 1)
    return picture.resize(
        (max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)), way, reducing_gap=3
    )


def pictures_in(source: Source) -> Iterator[Source]:
    count = 0
    for count, (member, share) in enumerate(members(source, PICTURES + UNSUPPORTED), 1):
        report(say("{count:,} images read", count=count), share)
        yield member
    if not count:
        raise source.error(say("It holds no images."))


def example() -> Source:
    """The Summer Palace, by danielbuechele (CC BY 2.0), which comes with scikit-learn."""
    spec: Any = importlib.util.find_spec("sklearn")
    return Source("palace.jpg", Path(spec.origin).with_name("datasets").joinpath("images", "china.jpg").read_bytes())


def as_image(image: Any) -> np.ndarray:
    """From an array, a Pillow image, a file, or a matrix typed as "1 2; 3 4"."""
    if type(image) is np.ndarray and image.ndim == 2 and image.dtype in KEPT_TYPES and 0 < image.size <= MOST_PIXELS:
        return image
    if isinstance(image, Source | os.PathLike) or (isinstance(image, str) and not is_typed(image)):
        return read_image(image)
    if isinstance(image, str):
        return as_array(image, "image", 2)
    try:
        array = np.asarray(plain_picture(image, True) if isinstance(image, Image.Image) else image)
    except ValueError:
        array = np.zeros(0)
    array = array.astype(array.dtype.newbyteorder("="), copy=False)
    if array.ndim not in (2, 3) or not array.size or array.dtype.kind not in "buif" or array.shape[2:] > (4,):
        raise InputError(
            say("An image must be an array of numbers: rows × columns, with up to four channels last."), "image"
        )
    if array.shape[0] * array.shape[1] > MOST_PIXELS:
        raise InputError(say("The image has more than {most:,} pixels.", most=MOST_PIXELS), "image")
    return array if array.dtype in KEPT_TYPES else array.astype(np.float32 if array.itemsize < 4 else np.float64)


def is_typed(text: str) -> bool:
    return not re.search(r"[^\W\d_eE]", text)


def grey(image: np.ndarray) -> np.ndarray:
    """Of the same type. Alpha is passed over."""
    if image.ndim == 2 or image.shape[2] < 3:
        return image if image.ndim == 2 else image[:, :, 0]
    found = np.empty(image.shape[:2], image.dtype)
    for band in pieces(len(image), 2**18 // image.shape[1] + 1):
        part = image[band, :, :3]
        found[band] = (
            Image.fromarray(part).convert("L")
            if image.dtype == np.uint8
            else part @ LUMA + 0.5 * (image.dtype.kind == "u")
        )
    return found


def white_of(image: np.ndarray) -> float:
    """Floats are taken to go up to 1, 255 or 65,535: whichever fits, allowing for a filter's overshoot."""
    if image.dtype.kind != "f":
        return 65535 if image.dtype == np.uint16 else 255
    return next(
        (white for white in (1, 255) if image.max() <= white * 2 or image.mean() <= white / 2 * (white > 1)), 65535
    )


def as_pixels(
    values: np.ndarray, white: float | None = None, is_signed: bool = False, is_deep: bool = False
) -> np.ndarray:
    """Bytes or, if `is_deep` and white is above 255, 16 bits. Signed values are stretched, with 0 as mid-grey."""
    white = white or white_of(values)
    kind = np.uint16 if is_deep and white > 255 else np.uint8
    top = np.iinfo(kind).max
    if values.dtype in (bool, kind):
        return values * kind(top) if values.dtype == bool else values
    reach = is_signed and (
        np.quantile(abs(values.ravel()[:: values.size // 100_003 + 1]), 0.995) or abs(values).max() or 1
    )
    found, scale = np.empty(values.shape, kind), np.float32(top / 2 / reach if is_signed else top / white)
    for band in pieces(len(values), 2**18 // values[0].size + 1):
        found[band] = (values[band] * scale + (top / 2 * is_signed + 0.5)).clip(0, top)
    return found


def write_image(
    path: str | os.PathLike[str], values: np.ndarray, white: float | None = None, is_signed: bool = False
) -> None:
    """Write in the format of the suffix. `white` is the value that is shown as white, and `is_signed` stretches the
    values, with 0 as mid-grey. A .npy file keeps them as they are, and PNG and TIFF keep 16-bit grey.
    """
    suffix, file = one_of("suffix", Path(path).suffix.lower(), WRITTEN), io.BytesIO()
    if suffix == ".npy":
        np.save(file, values)
    else:
        pixels = as_pixels(values, white, is_signed, is_deep=values.ndim == 2 and suffix in (".png", ".tif", ".tiff"))
        try:
            Image.fromarray(pixels).save(
                file,
                Image.registered_extensions()[suffix],
                **{"compress_level": 1}
                if suffix == ".png"
                else {"quality": 95}
                if suffix in (".jpg", ".jpeg", ".webp")
                else {},
            )
        except (OSError, ValueError, TypeError) as error:
            raise InputError(say("{file} cannot be written: {cause}.", file=str(path), cause=str(error))) from None
    write_for_user(path, file.getvalue())
