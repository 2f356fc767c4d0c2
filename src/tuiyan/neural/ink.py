"""Strokes as MNIST has them: light on black, fitted into 20 × 20, and centred by their mass in 28 × 28."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from tuiyan.files.images import Images, picture_of

SIDE, BOX, PAD = 28, 20, 280


def background(pixels: np.ndarray) -> np.ndarray:
    """For each image: the mean of its corners, the brightest and the darkest left out."""
    return np.median(pixels[:, :, [0, 0, -1, -1], [0, -1, 0, -1]].mean(axis=1), axis=1)


def as_in_mnist(images: Images) -> Images:
    pixels = np.array(
        [[_centred(each, paper)] for each, paper in zip(images.pixels, background(images.pixels), strict=True)]
    )
    return dataclasses.replace(images, pixels=pixels, test=images.test and as_in_mnist(images.test))


def _centred(pixels: np.ndarray, paper: Any) -> np.ndarray:
    if pixels.shape == (1, SIDE, SIDE) and not pixels[0, [0, -1]].any():
        return pixels[0]
    grey = np.asarray(picture_of(pixels).convert("L"), float)
    if (
        grey.min() < 2 * paper - grey.max()
    ):  # Dark ink. Paper is seldom lit evenly, so its shade is found point by point.
        from scipy.ndimage import grey_closing

        reach = max(grey.shape) // 5
        paper = grey_closing(np.pad(grey, reach, "edge"), 2 * reach + 1)[
            reach : reach + len(grey), reach : reach + grey.shape[1]
        ]
    ink = abs(grey - paper)
    ink = (ink * 300 / max(ink.max(), 32) - 45).clip(0, 255)  # The grain of the paper goes.
    strokes = Image.fromarray(ink.astype(np.uint8))
    if not (bounds := Image.fromarray(ink > 64).getbbox()):
        return np.zeros((SIDE, SIDE), np.uint8)
    strokes = strokes.crop(bounds)
    width, height = (max(round(side * BOX / max(strokes.size)), 1) for side in strokes.size)
    small = np.asarray(strokes.resize((width, height), Image.Resampling.LANCZOS), float) + 1e-9
    top, left = (
        int(np.clip(round(SIDE / 2 - (places * small).sum() / small.sum()), 0, SIDE - side))
        for places, side in zip(np.indices(small.shape), small.shape, strict=True)
    )
    found = np.zeros((SIDE, SIDE), np.uint8)
    found[top : top + height, left : left + width] = small * 255 / max(small.max(), 1)
    return found


def drawn(strokes: Sequence[np.ndarray]) -> Images:
    """Each stroke is rows of x and y, on a pad of 280 × 280. The pen is as thick, for the drawing's size, as
    MNIST's.
    """
    pad = Image.new("L", (PAD + 80, PAD + 80))
    pen = ImageDraw.Draw(pad)
    radius = max(4, np.ptp(np.concatenate(strokes), axis=0).max() / 15) if strokes else 0
    for points in ((stroke + 40).tolist() for stroke in strokes):
        pen.line([tuple(point) for point in points * (1 + (len(points) == 1))], 255, round(2 * radius))
        for x, y in points:
            pen.ellipse((x - radius, y - radius, x + radius, y + radius), 255)
    return Images(np.asarray(pad)[None, None])
