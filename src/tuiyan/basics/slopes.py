"""The derivative as a slope: chords close in on the tangent, whose slope autodiff gives exactly."""

import contextlib
from typing import Any

import numpy as np

from tuiyan.core.errors import InputError, in_range
from tuiyan.core.language import say
from tuiyan.neural.expressions import differentiate
from tuiyan.working import Working, formula
from tuiyan.working.figures import curves, short
from tuiyan.working.timeline import Frames

REACH, GAPS = 2, (1, 0.5, 0.1, 0.01, 0.001)


def height(expression: str, x: float) -> float:
    with contextlib.suppress(InputError):
        return float(differentiate(expression, {"x": x}).value)
    return np.nan


def slope(expression: str, x: float) -> tuple[dict[str, float], Working]:
    """Of a formula in x."""
    found, working, frames = (
        differentiate(expression, {"x": in_range("at", x, -1e9, 1e9)}),
        Working(say("Slopes")),
        Frames(),
    )
    y, exact = (
        float(found.value),
        sum(float(each.grad) for each in found.history() if each.name == "x" and not each.links),
    )
    xs = np.linspace(x - REACH, x + REACH, 161)
    chart = working.add_scene(
        curves(say("The curve"), ("x", "f(x)"), xs, [(None, [height(expression, each) for each in xs])], [y])
    )
    chart.add_dot((x, y), "current", 6)

    def line(rise: float, look: str) -> Any:
        return chart.add([(x - REACH, y - REACH * rise), (x + REACH, y + REACH * rise)], look)

    for gap in GAPS:
        if np.isfinite(other := height(expression, x + gap)):
            sum_ = formula(
                r"\frac{f(x + h) - f(x)}{h} = \frac{? - ?}{?} = ?",
                f"{other:.7g}",
                f"({y:.7g})" if y < 0 else f"{y:.7g}",
                gap,
                short((other - y) / gap, 4),
            )
            working.add_step(say("The chord to the point h = {gap} further on.", gap=gap), sum_)
            frames.show([line((other - y) / gap, "series1"), chart.add_dot((x + gap, other), "series1")])
    working.add_step(
        say("As h shrinks, the chords close in on the tangent. Its slope is the derivative."),
        formula("f'(?) = ?", x, short(exact, 4)),
    )
    frames.show([line(exact, "series2")])
    working.answer.append(
        say("At x = {x}, the value is {value} and the slope is {slope}.", x=x, value=short(y, 4), slope=short(exact, 4))
    )
    return {"value": y, "slope": exact}, working
