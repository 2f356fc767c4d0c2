"""A number that the lab lets a user drag."""

import math
from collections.abc import Sequence
from typing import Any

from tuiyan.core.language import listing
from tuiyan.working.scenes.canvas import Canvas
from tuiyan.working.timeline import Handle

HEIGHT, ROOM = 52, 24


def add_sliders(canvas: Canvas, *sliders: tuple[str, Any, float, float, float]) -> None:
    """In a new row at the bottom. Each is its field, its label, its value, and the least and the most."""
    pitch, y = canvas.width / len(sliders), canvas.height + HEIGHT - 16
    canvas.height += HEIGHT
    for number, (field, label, value, least, most) in enumerate(sliders):
        left, length = number * pitch + ROOM, pitch - 2 * ROOM
        x = left + length * min(max((value - least) / (most - least), 0), 1)
        canvas.add("text", (left + length / 2, y - 22, 15), text=listing([label, value], " "))
        ends = " ".join(str(each if isinstance(each, int) else float(f"{each:.4g}")) for each in (least, most))
        target = f"slider {field} {ends} {left:.0f} {length:.0f}"  # Short, since the lab limits its length.
        for shape, look in (((left, y - 5, length, 10, 5), "closed"), ((x - 10, y - 10, 20, 20, 10), "start")):
            canvas.add("box", shape, look).handle = Handle("draw", target)


def slid(target: str, point: Sequence[float]) -> dict[str, str]:
    """The setting, for a pointer at this place."""
    _, field, *numbers = target.split()
    least, most, left, length = map(float, numbers)
    if not (1e-9 < most - least < 1e18 and length > 0):
        raise ValueError
    value = least + (most - least) * min(max((point[0] - left) / length, 0), 1)
    is_whole = all(each.lstrip("-").isdigit() for each in numbers[:2])
    return {field: f"{round(value, 0 if is_whole else 2 - math.ceil(math.log10(most - least) - 0.5)):.12g}"}
