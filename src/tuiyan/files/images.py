"""Images, singly or as a set: a folder or archive with a folder for each class, or IDX files."""

import io
import math
import re
import struct
import warnings
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any

import numpy as np
from PIL import ExifTags, Image, ImageOps

from tuiyan.core.errors import InputError, quoted, whole_number
from tuiyan.core.language import say
from tuiyan.core.progress import report
from tuiyan.files.archives import members
from tuiyan.files.folders import sorted_by_folder
from tuiyan.files.source import PathOrSource, Source

FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM")
PICTURES = (".png", ".jpg", ".jpeg", ".jfif", ".bmp", ".gif", ".tif", ".tiff", ".webp", ".pgm", ".ppm", ".pbm")
UNSUPPORTED = (".heic", ".heif", ".avif", ".svg")  # Taken up so as to be refused by name, not passed over.
IDX = ("ubyte", "ubyte.gz", ".idx", ".idx.gz")
MOST_PIXELS, MOST_BYTES, LARGEST_SIDE, USUAL_SIDE = 100_000_000, 2**32, 512, 64
PHOTOMETRIC = 262  # The TIFF tag that says whether 0 is white.
HELD_OUT, MOST_HELD_OUT = 0.15, 2000
TWO_CLASSES = say("Training needs at least two classes, each in a folder of its own, and a few images of each.")
Size = tuple[int, int]  # Height and width.


@dataclass(frozen=True, eq=False)
class Images:
    pixels: np.ndarray  # Bytes: image, channel (1 or 3), row, column.
    labels: np.ndarray | None = None  # Places in `classes`.
    classes: tuple[str, ...] = ()
    names: np.ndarray | None = None
    test: "Images | None" = None  # Those that the set itself keeps apart.

    def __len__(self) -> int:
        return len(self.pixels)

    def __getitem__(self, rows: Any) -> "Images":
        labels, names = (None if each is None else each[rows] for each in (self.labels, self.names))
        return Images(self.pixels[rows], labels, self.classes, names)

    @property
    def shape(self) -> tuple[int, ...]:
        return self.pixels.shape[1:]

    @classmethod
    def of(cls, pixels: Any, labels: Any = None) -> "Images":
        """From bytes, or floats from 0 to 1, as (count, rows, columns), with any channels last or second."""
        array = np.asarray(pixels)
        array = array[:, None] if array.ndim == 3 else array
        if array.ndim == 4 and array.shape[1] not in (1, 3):
            array = array.transpose(0, 3, 1, 2)
        is_sound = array.ndim == 4 and array.size and array.shape[1] in (1, 3) and array.dtype.kind in "buif"
        if not is_sound or not 0 <= array.min() <= array.max() <= 255:
            raise InputError(say("Images must be an array of count × rows × columns, from 0 to 1 or to 255."), "images")
        if array.dtype != np.uint8:
            array = np.rint(array * (255.0 if array.max() <= 1 else 1)).astype(np.uint8)
        if labels is None:
            return cls(array)
        if np.shape(labels) != (len(array),):
            raise InputError(
                say("There are {images:,} images but {labels:,} labels.", images=len(array), labels=np.size(labels))
            )
        classes, codes = np.unique(labels, return_inverse=True)
        return cls(array, codes, tuple(map(str, classes)))

    def as_rows(self) -> np.ndarray:
        """With a column for each pixel, from 0 to 1."""
        return self.pixels.reshape(len(self), -1) / np.float32(255)

    def joined(self) -> "Images":
        """With those that it keeps apart. Only for images that came from files of their own."""
        parts = [self, *filter(None, [self.test])]
        pixels, labels, names = (
            None
            if any(getattr(part, name) is None for part in parts)
            else np.concatenate([getattr(part, name) for part in parts])
            for name in ("pixels", "labels", "names")
        )
        return Images(np.asarray(pixels), labels, self.classes, names)

    def reshaped(self, shape: tuple[int, ...]) -> "Images":
        """To so many channels, rows and columns."""
        if tuple(shape) == self.shape:
            return self
        _check_size(len(self), shape)
        pixels = np.stack([_array(picture_of(each), (shape[1], shape[2]), shape[0]) for each in self.pixels])
        return replace(self, pixels=pixels, test=self.test and self.test.reshaped(shape))


def labels_of(images: Images) -> np.ndarray:
    if images.labels is None:
        stray = next((name for name in ([] if images.names is None else images.names) if "/" not in name), "")
        message = say("{name} has no class. Put each class's images in a folder of its own.", name=quoted(stray))
        raise InputError(message if stray else TWO_CLASSES, "images")
    return images.labels


def split(images: Images, seed: int) -> tuple[Images, Images]:
    """The same share of each class is held out, but never its only image."""
    labels, order = labels_of(images), np.random.default_rng(seed).permutation(len(images))
    share = min(HELD_OUT, MOST_HELD_OUT / len(images))
    groups = [order[labels[order] == code] for code in np.unique(labels)]
    held = np.concatenate([rows[: min(math.ceil(share * len(rows)), len(rows) - 1)] for rows in groups])
    if len(groups) < 2 or not len(held):
        raise InputError(TWO_CLASSES, "images")
    if images.test and images.test.labels is not None and len(unseen := np.setdiff1d(images.test.labels, labels)):
        raise InputError(
            say("The class {name} has test images, but none to learn from.", name=quoted(images.classes[unseen[0]])),
            "images",
        )
    return images[np.setdiff1d(order, held)], images[np.random.default_rng(seed).permutation(held)]


def picture_of(pixels: np.ndarray) -> Image.Image:
    return Image.fromarray(pixels[0] if len(pixels) == 1 else pixels.transpose(1, 2, 0))


def read_picture(source: Source, enough: Size | None = None, keeps_depth: bool = False) -> Image.Image:
    """Upright, on white, in grey or RGB. A JPEG is decoded no larger than is `enough`."""
    try:
        with warnings.catch_warnings(action="ignore"):
            picture: Any = Image.open(io.BytesIO(source.data), formats=FORMATS)
            if picture.width * picture.height > MOST_PIXELS:
                raise Image.DecompressionBombError
            picture.draft(None, enough and (max(enough),) * 2)
            return plain_picture(picture, keeps_depth)
    except Image.DecompressionBombError:
        raise source.error(say("The image has more than {most:,} pixels.", most=MOST_PIXELS)) from None
    except (OSError, ValueError, SyntaxError, EOFError, LookupError, TypeError, struct.error):
        raise source.error(say("This image is damaged, or is not PNG, JPEG, BMP, GIF, TIFF, WebP or PGM.")) from None


def plain_picture(picture: Any, keeps_depth: bool) -> Image.Image:
    """Grey of more than 8 bits is moved up to start at 0 if it has negatives, and scaled down if it has to be."""
    is_inverted = getattr(picture, "tag_v2", {}).get(PHOTOMETRIC) == 0  # Pillow undoes this only for 8 bits or fewer.
    picture.load()
    if picture.getexif().get(ExifTags.Base.Orientation, 1) != 1:  # Or it would be copied for nothing.
        picture = ImageOps.exif_transpose(picture)
    if picture.mode.startswith(("I", "F")):
        values = np.nan_to_num(np.asarray(picture, np.float32))
        values = values.max() - values if is_inverted else values - min(values.min(), 0)
        most, is_deep = values.max(), picture.mode.startswith("I;16") or values.max() > 255
        white = max(most, 65535) if is_deep and (keeps_depth or most > 255) else 255 if most > 1 else 1
        kind = np.uint16 if is_deep and keeps_depth else np.uint8
        return Image.fromarray(np.rint(values * (np.iinfo(kind).max / white)).astype(kind))
    mode = "L" if picture.mode in ("1", "L", "LA") else "RGB"
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    return picture if picture.mode == mode else picture.convert(mode)


def _array(picture: Image.Image, size: Size, channels: int) -> np.ndarray:
    picture = picture.convert("L" if channels == 1 else "RGB").resize(size[::-1], Image.Resampling.BILINEAR)
    return np.atleast_3d(np.asarray(picture)).transpose(2, 0, 1)


def _check_size(count: int, shape: tuple[int, ...]) -> None:
    if count * math.prod(shape) > MOST_BYTES:
        raise InputError(
            say("The images would take more than {most} GB. Choose a smaller size.", most=MOST_BYTES >> 30), "size"
        )


def sides_of(size: int | Size, least: int = 4) -> Size:
    """One number is a square's side."""
    height, width = (whole_number("size", side, least, LARGEST_SIDE) for side in np.broadcast_to(size, 2).tolist())
    return height, width


def read_images(path: PathOrSource, size: int | Size | None = None) -> Images:
    """An image's class is the name of its folder. What lies under a folder such as "test", or in IDX files named
    "t10k" or "test", is kept apart. By default images get their commonest size, shrunk to about 64 × 64.
    """
    source = Source.open(path, may_be_folder=True)
    wanted = sides_of(size) if size else None
    files: dict[str, Source] = {}
    pictures: dict[str, Image.Image] = {}
    for member, share in members(source, PICTURES + UNSUPPORTED + IDX):
        member = Source.from_bytes(member.name, member.data)
        if member.data.startswith(b"\0\0\x08"):
            files[member.name] = member
            continue
        picture = read_picture(member, wanted or (USUAL_SIDE, USUAL_SIDE))
        pictures[member.name] = picture.resize(
            (wanted or _shrunk(picture.height, picture.width))[::-1], Image.Resampling.BILINEAR
        )
        _check_size(len(pictures), (3, *pictures[member.name].size))
        report(say("{count:,} images read", count=len(pictures)), share)
    if files:
        images = _from_idx(source, files)
        return images.reshaped((1, *wanted)) if wanted else images
    if not pictures:
        raise source.error(say("It holds no images."))
    return _from_pictures(pictures, has_folders=source.is_folder or source.is_archive)


def _shrunk(height: int, width: int) -> Size:
    scale = min(1, USUAL_SIDE / math.sqrt(height * width), LARGEST_SIDE / max(height, width))
    return max(round(height * scale), 4), max(round(width * scale), 4)


def _from_pictures(pictures: dict[str, Image.Image], has_folders: bool) -> Images:
    names = sorted(pictures)
    size = Counter(pictures[name].size[::-1] for name in names).most_common(1)[0][0]
    is_grey = all(each.mode == "L" or not np.ptp(np.asarray(each), axis=2).any() for each in pictures.values())
    pixels = np.stack([_array(pictures[name], size, 1 if is_grey else 3) for name in names])
    labels, is_test = sorted_by_folder(names) if has_folders else ([None] * len(names), np.zeros(len(names), bool))
    classes = tuple(sorted({label for label in labels if label is not None}))

    def part(rows: np.ndarray) -> Images:
        own = [labels[row] for row in rows]
        codes = None if None in own else np.searchsorted(classes, np.array(own, str))
        return Images(pixels[rows], codes, () if codes is None else classes, np.array(names)[rows])

    if not 0 < is_test.sum() < len(names):
        return part(np.arange(len(names)))
    return replace(part(np.flatnonzero(~is_test)), test=part(np.flatnonzero(is_test)))


def _idx(source: Source) -> np.ndarray:
    dimensions = source.data[3] if len(source.data) > 3 else 0
    shape = [int.from_bytes(source.data[4 + 4 * n : 8 + 4 * n]) for n in range(dimensions)]
    if dimensions not in (1, 3) or not 0 < math.prod(shape) == len(source.data) - 4 - 4 * dimensions:
        raise InputError(say("{file} is damaged or cut short.", file=source.name))
    return np.frombuffer(source.data, np.uint8, offset=4 + 4 * dimensions).reshape(shape)


def _set_name(path: str) -> str:
    """What an IDX file of images has in common with the file of its labels."""
    return re.sub(r"images|labels|idx\d?|ubyte|\.gz$|[\W_]", "", path.lower())


def _from_idx(source: Source, files: dict[str, Source]) -> Images:
    """Labels are in the file whose name has "labels" for "images"; for a lone file, that is looked for beside it."""
    arrays = {name: _idx(file) for name, file in files.items()}
    if source.folder and not source.is_folder and not source.is_archive:
        for path in source.folder.glob("*"):
            is_partner = "labels" in path.name.lower() and _set_name(str(path)) == _set_name(source.name)
            if is_partner and path.is_file():
                arrays[str(path)] = _idx(Source.open(path))
    labels = {_set_name(name): array for name, array in arrays.items() if array.ndim == 1}
    sets: dict[bool, tuple[np.ndarray, Any]] = {}
    for name, pixels in ((name, array) for name, array in arrays.items() if array.ndim == 3):
        is_test = bool(re.search("t10k|test", PurePosixPath(name).name.lower()))
        earlier, known = sets.get(is_test, (pixels, None))
        if earlier is not pixels and not np.array_equal(earlier, pixels):  # A download may hold the same set twice.
            raise source.error(say("It holds several sets of IDX images. Name the one to use."))
        sets[is_test] = pixels, labels.get(_set_name(name), known)
    if not sets:
        raise source.error(say("It holds no images."))
    parts = [Images.of(*sets[is_test]) for is_test in sorted(sets)]
    return replace(parts[0], test=parts[1].reshaped(parts[0].shape)) if len(parts) > 1 else parts[0]
