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
from tuiyan.files.images import MOST_PIXELS, PICTURES, UNSUPPORTED, read_picture
from tuiyan.files.matrices import as_array
from tuiyan.files.source import PathOrSource, Source

LUMA = np.array([0.299, 0.587, 0.114], np.float32)
KEPT_TYPES = tuple(map(np.dtype, ("u1", "u2", "f4", "f8")))
WRITTEN = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".webp", ".npy")


def read_image(path: PathOrSource, size: int | None = None) -> np.ndarray:
    """Upright, and on white. Grey of 16 bits stays so; all else is 8. With a `size`, no side is longer than that."""
    enough = size and (whole_number("size", size, 8, 20_000),) * 2
    picture = read_picture(Source.open(path), enough or None, keeps_depth=True)
    if enough:
        is_deep = picture.mode == "I;16"
        (picture := picture.convert("F") if is_deep else picture).thumbnail(enough, Image.Resampling.LANCZOS)
        return np.asarray(picture).clip(0, 65535).round().astype(np.uint16) if is_deep else np.asarray(picture)
    return np.asarray(picture)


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
    if isinstance(image, str | list | tuple) and not (not isinstance(image, str) and np.ndim(image[:1]) == 3):
        return as_array(image, "image", 2)
    array = np.asarray(
        image.convert("RGB") if isinstance(image, Image.Image) and image.mode in ("P", "CMYK") else image
    )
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
    return 65535 if image.dtype == np.uint16 else 255


def as_pixels(values: np.ndarray, white: float = 255, is_signed: bool = False) -> np.ndarray:
    """Whole numbers from 0 to `white`. Signed values are stretched, with 0 as mid-grey."""
    kind = np.uint8 if white == 255 else np.uint16
    if values.dtype in (bool, kind):
        return values * kind(white) if values.dtype == bool else values
    if is_signed:
        reach = np.quantile(abs(values.ravel()[:: values.size // 100_003 + 1]), 0.995) or abs(values).max() or 1
        values = values * np.float32(white / 2 / reach) + np.float32(white / 2)
    return (values.clip(0, white) + np.float32(0.5)).astype(kind)


def write_image(
    path: str | os.PathLike[str], values: np.ndarray, white: float | None = None, is_signed: bool = False
) -> None:
    """In the format of its suffix. A .npy file keeps the values as they are, and PNG and TIFF keep 16-bit grey."""
    suffix, file = one_of("suffix", Path(path).suffix.lower(), WRITTEN), io.BytesIO()
    if suffix == ".npy":
        np.save(file, values)
    else:
        pixels = as_pixels(values, white or white_of(values), is_signed)
        is_kept = pixels.dtype == np.uint8 or (pixels.ndim == 2 and suffix in (".png", ".tif", ".tiff"))
        try:
            Image.fromarray(pixels if is_kept else (pixels >> 8).astype(np.uint8)).save(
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
