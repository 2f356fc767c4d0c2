"""The derivative as a slope: chords close in on the tangent, whose slope autodiff gives exactly."""

import contextlib
import re
from typing import Any

import numpy as np

from tuiyan.core.errors import InputError, in_range
from tuiyan.core.language import say
from tuiyan.neural.expressions import differentiate
from tuiyan.working import Formula, Working, formula
from tuiyan.working.figures import curves, short
from tuiyan.working.timeline import Frames

REACH, GAPS = 2, (1, 0.5, 0.1, 0.01, 0.001)


def _at(expression: str, x: float) -> tuple[float, float]:
    """The value and the slope."""
    found = differentiate(expression, {"x": x})
    return float(found.value), sum(float(each.grad) for each in found.history() if each.name == "x" and not each.links)


def _nearby(expression: str, x: float) -> tuple[float, float]:
    with contextlib.suppress(InputError):
        return _at(expression, x)
    return np.nan, np.nan


def _sides(expression: str, x: float, exact: float) -> tuple[float, float]:
    """The slopes on the left and the right. At a kink, autodiff picks a side for each term, and may give neither."""
    if not re.search("(?i)max|relu|abs", expression):
        return exact, exact
    left, right = (_nearby(expression, x + way * 1e-12 * (abs(x) or 1))[1] for way in (-1, 1))
    if _differ(left, right):
        return left, right
    return (left, left) if _differ(left, exact) else (exact, exact)


def _differ(a: float, b: float) -> bool:
    return abs(a - b) > 1e-6 * max(abs(a), abs(b), 1)


def _chord(y: float, other: float, gap: float) -> Formula:
    """With figures enough for the difference to show."""
    figures = int(np.clip(5 + np.log10(abs(y) / abs(other - y)), 7, 15)) if y and other != y else 7
    return formula(
        r"\frac{f(x + h) - f(x)}{h} = \frac{? - ?}{?} = ?",
        f"{other:.{figures}g}",
        f"({y:.{figures}g})" if y < 0 else f"{y:.{figures}g}",
        gap,
        short((other - y) / gap, 4),
    )


def slope(expression: str, x: float) -> tuple[dict[str, float | None], Working]:
    """The `value` and the `slope` at `x` of a typed formula in x. At a corner, the slope is None."""
    y, exact = _at(expression, in_range("at", x, -1e9, 1e9))
    left, right = _sides(expression, x, exact)
    working, frames, xs = Working(say("Slopes")), Frames(), np.linspace(x - REACH, x + REACH, 161)
    heights = [_nearby(expression, each)[0] for each in xs]
    chart = working.add_scene(curves(say("The curve"), ("x", "f(x)"), xs, [(None, heights)], [y]))
    chart.add_dot((x, y), "current", 6)

    def line(rise: float, look: str) -> Any:
        return chart.add([(x - REACH, y - REACH * rise), (x + REACH, y + REACH * rise)], look)

    for gap in GAPS:
        if np.isfinite(other := _nearby(expression, x + gap)[0]):
            working.add_step(say("The chord to the point h = {gap} further on.", gap=gap), _chord(y, other, gap))
            frames.show([line((other - y) / gap, "series1"), chart.add_dot((x + gap, other), "series1")])
    if left != right:
        working.add_step(
            say(
                "The slope is {left} on the left and {right} on the right. No one line is the tangent.",
                left=short(left, 4),
                right=short(right, 4),
            )
        )
        answer = say("At x = {x}, the value is {value}. It is a corner, with no derivative.", x=x, value=short(y, 4))
    else:
        working.add_step(
            say("As h shrinks, the chords close in on the tangent. Its slope is the derivative."),
            formula(r"\frac{df}{dx} = ?", short(left, 4)),
        )
        answer = say(
            "At x = {x}, the value is {value} and the slope is {slope}.", x=x, value=short(y, 4), slope=short(left, 4)
        )
    frames.show([line(each, "series2") for each in dict.fromkeys([left, right])])
    working.answer.append(answer)
    return {"value": y, "slope": left if left == right else None}, working
