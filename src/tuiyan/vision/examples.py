"""Made-up inputs, for lessons that are given none."""

import numpy as np
from PIL import Image, ImageDraw

from tuiyan.files.images import Images
from tuiyan.vision.pictures import example, grey, read_image

SIDE = 24


def rings(side: int = 384) -> np.ndarray:
    """Ever finer from the middle outward, down to a period of about three pixels."""
    offsets = np.arange(side) - side / 2
    return np.rint(127.5 + 127.5 * np.cos(np.add.outer(offsets**2, offsets**2) * 1.5 / side)).astype(np.uint8)


def _face(side: int, random: np.random.Generator) -> Image.Image:
    pen = ImageDraw.Draw(picture := Image.new("LA", (96, 96)))
    eyes, smile = random.integers((14, 10), (20, 40)).tolist()
    pen.ellipse((6, 6, 90, 90), (int(random.integers(160, 256)), 255), (20, 255), 4)
    for x in (48 - eyes, 48 + eyes):
        pen.ellipse((x - 6, 30, x + 6, 44), (20, 255))
    pen.arc((26, 36, 70, 74), smile, 180 - smile, (20, 255), 5)
    return picture.rotate(random.uniform(-12, 12)).resize((side, side), Image.Resampling.LANCZOS)


def patches(name: str = "face") -> Images:
    """Cartoon faces, and none, on pieces of a photograph."""
    random, photo, found = np.random.default_rng(0), Image.fromarray(grey(read_image(example()))), []
    for number in range(1200):
        side = int(random.integers(SIDE, 6 * SIDE))
        x, y = (int(random.integers(each - side)) for each in photo.size)
        patch = photo.crop((x, y, x + side, y + side)).resize((SIDE, SIDE), Image.Resampling.BILINEAR)
        if number < 300:
            patch.paste(face := _face(SIDE, random), mask=face)
        found.append(np.asarray(patch))
    return Images.of(found, [name] * 300 + ["other"] * 900)


def scene() -> np.ndarray:
    random, photo = np.random.default_rng(1), Image.fromarray(grey(read_image(example(), 480)))
    for x, y, side in ((330, 30, 70), (120, 150, 34), (260, 210, 48)):
        photo.paste(face := _face(side, random), (x, y), face)
    return np.asarray(photo)
