"""Rows of small images, each row under a heading."""

from typing import Any

import numpy as np

from tuiyan.core.language import Text
from tuiyan.working.scenes.canvas import Canvas
from tuiyan.working.timeline import Frames, Item

WIDTH, HEADING, CAPTION, GAP = 640, 30, 20, 6
MARGIN = 240
BLUE, RED = np.array([0, 114, 178]), np.array([199, 83, 0])


def rgba(pixels: np.ndarray) -> np.ndarray:
    """Of bytes, with the channels first."""
    colours = np.broadcast_to(pixels, (3, *pixels.shape[-2:])).transpose(1, 2, 0)
    return np.dstack([colours, np.full(pixels.shape[-2:], 255)]).astype(np.uint8)


def signed(values: np.ndarray, scale: float | None = None) -> np.ndarray:
    """Bytes for a matrix: red below 0, white at 0, blue above."""
    shares = np.clip(np.nan_to_num(values) / (scale or abs(values).max() or 1), -1, 1)
    hues = np.where(shares > 0, BLUE[:, None, None], RED[:, None, None])
    return np.rint(255 + abs(shares) * (hues - 255)).astype(np.uint8)


class Gallery(Canvas):
    """Each `show` replaces the one before. With many rows, headings in a margin keep the picture wide."""

    def __init__(self, title: Text, across: int = 10, has_margin: bool = False) -> None:
        super().__init__(title, WIDTH + MARGIN * has_margin, HEADING)
        self.across, self.has_margin, self._frames = across, has_margin, Frames()

    def show(self, *groups: tuple[Any, ...]) -> None:
        """A group is a heading, its images and, if wanted, their captions."""
        items: list[Item] = []
        top, pitch, left = 0.0, WIDTH / self.across, MARGIN * self.has_margin
        for heading, images, *captions in groups:
            if not len(images):
                continue
            rows, columns = images[0].shape[-2:]
            width, height = ((pitch - GAP) * side / max(rows, columns) for side in (columns, rows))
            down, indent = height + GAP + CAPTION * len(captions), left or max(self.across - len(images), 0) * pitch / 2
            at = (left / 2, top + height / 2) if left else (WIDTH / 2, top + HEADING / 2)
            items.append(self.add("text", (*at, 16), "label", heading))
            top += GAP if left else HEADING
            for number, image in enumerate(images):
                x, y = indent + (number % self.across + 0.5) * pitch, top + number // self.across * down
                items.append(self.add("box", (x - width / 2, y, width, height, 0)))
                items.append(self.add("image", (x - width / 2, y, width, height), text=rgba(image)))
                items += [self.add("text", (x, y + height + CAPTION / 2, 13), text=each[number]) for each in captions]
            top += -(-len(images) // self.across) * down
        self.height = max(self.height, top)
        self._frames.show(items)
