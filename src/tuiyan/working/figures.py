"""Numbers as a working shows them: rounded, summed, sampled and plotted."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tuiyan.core.language import Text, listing
from tuiyan.working.formulas import Formula, formula, joined
from tuiyan.working.palette import series
from tuiyan.working.scenes import Chart
from tuiyan.working.scenes.chart import around

MOST_DOTS = 600


def short(value: Any, digits: int = 3) -> float:
    """Rounded as on paper: to three places, or to three figures if it is small and to five if it is large."""
    size = abs(float(value))
    if not np.isfinite(size) or size < 1e-12:
        return float(value) if size > 1 or size != size else 0.0
    return (
        float(f"{value:.{digits}g}")
        if size < 0.001
        else round(float(value), max(0, min(digits, digits + 1 - int(np.log10(size)))))
    )


def term(value: Any, digits: int = 3) -> Formula:
    """A number that follows an operator."""
    return formula("(?)" if short(value, digits) < 0 else "?", short(value, digits))


def summed(terms: list[Formula], most: int = 8) -> Formula:
    return joined("+", [*terms[:most], *[formula(r"\cdots")] * (len(terms) > most)])


def percent(share: float) -> str:
    return f"{100 * share:.1f}%"


def clipped(text: Any, longest: int = 18) -> Any:
    return text[: longest - 1] + "…" if isinstance(text, str) and len(text) > longest else text


def some(items: Sequence[Any], most: int = 6, separator: Any = None) -> Any:
    return listing([*items[:most], *["…"] * (len(items) > most)], separator)


def sample(count: int, most: int = MOST_DOTS) -> np.ndarray:
    """All the rows, or an even spread of them."""
    return np.unique(np.linspace(0, count - 1, min(count, most)).astype(int))


def checkpoints(count: int, most: int = 30) -> list[int]:
    """Which of 1 to `count` to show: the first ones, then ever fewer, and the last."""
    first = min(count, most * 2 // 3 if count > most else most)
    return (
        sorted(
            {
                *range(1, first + 1),
                *np.rint(np.geomspace(max(first, 1), max(count, 1), most - first + 1)).astype(int).tolist(),
            }
        )
        if count
        else []
    )


def curves(
    title: Text,
    names: tuple[Any, Any],
    xs: Any,
    lines: Sequence[tuple[Any, Any]],
    floor: Any = (),
    ceiling: float = np.inf,
) -> Chart:
    """Named lines over the same x. The y axis shows `floor`, and stops at about `ceiling`."""
    legend = [(series(n), name) for n, (name, _) in enumerate(lines) if name]
    chart = Chart(
        title, names, (min(xs), max(xs)), around(floor, *(np.minimum(ys, ceiling) for _, ys in lines)), legend
    )
    if all(float(x).is_integer() for x in xs):
        chart.labels[0] = {tick: text for tick, text in chart.labels[0].items() if float(tick).is_integer()}
    for number, (_, ys) in enumerate(lines):
        points = np.column_stack([xs, ys])[np.isfinite(np.asarray(ys, float))]
        if len(points):
            chart.add(points[sample(len(points))], series(number))
    return chart
