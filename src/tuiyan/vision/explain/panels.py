"""Pictures on a canvas, each under its heading."""

from typing import Any

import numpy as np
from PIL import Image

from tuiyan.vision.pictures import as_pixels, shrunk
from tuiyan.working.scenes import Canvas
from tuiyan.working.timeline import Item

HEADING, MOST_SIDE = 26, 640
Place = tuple[float, float, float, float]


def preview(values: np.ndarray, white: float | None = None, is_signed: bool = False) -> np.ndarray:
    """Bytes, and no larger than a page needs."""
    return np.asarray(shrunk(Image.fromarray(as_pixels(values, white, is_signed)), MOST_SIDE, Image.Resampling.BOX))


def fitted(shape: tuple[int, ...], box: Place) -> Place:
    """The largest place of an image's proportions, in the middle of a box and below its heading."""
    scale = min(box[2] / shape[1], (box[3] - HEADING) / shape[0])
    return box[0] + (box[2] - scale * shape[1]) / 2, box[1] + HEADING, scale * shape[1], scale * shape[0]


def add_panel(canvas: Canvas, heading: Any, pixels: np.ndarray, box: Place) -> list[Item]:
    return [
        canvas.add("text", (box[0] + box[2] / 2, box[1] + HEADING / 2 - 1, 15), "label", heading),
        canvas.add("image", fitted(pixels.shape, box), text=pixels, layer=-1),
    ]


def add_frame(canvas: Canvas, place: Any, look: str = "current") -> Item:
    left, top, width, height = place
    corners = (left, top, left + width, top, left + width, top + height, left, top + height, left, top)
    return canvas.add("line", corners, look, layer=1)


def add_grid(
    canvas: Canvas, values: np.ndarray, left: float, top: float, side: float, looks: Any = None
) -> dict[Any, tuple[Item, Item]]:
    """Each number in its cell."""
    found = {}
    for (row, column), value in np.ndenumerate(values):
        x, y, text = left + side * column, top + side * row, f"{value:.3g}" if abs(value) < 1000 else f"{value:.0f}"
        look = "plain" if looks is None else looks(value)
        found[row, column] = (
            canvas.add("cell", (x, y, side, side), look),
            canvas.add("text", (x + side / 2, y + side / 2, min(15, side / 0.62 / max(len(text), 2))), look, text),
        )
    return found
