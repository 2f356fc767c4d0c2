"""A 2 × 2 matrix as a map of the plane."""

from typing import Any

import numpy as np

from tuiyan.core.errors import InputError
from tuiyan.core.language import listing, say, sentences
from tuiyan.files.matrices import as_array
from tuiyan.neural.explain.picture import figure, vector, weighted_sum
from tuiyan.working import Handle, Working, formula
from tuiyan.working.figures import term
from tuiyan.working.scenes import Canvas
from tuiyan.working.scenes.drawing import arrow, inside
from tuiyan.working.timeline import Frames

SIDE, UNIT = 440, 44
LEGEND = [("series1", "(1, 0)"), ("series2", "(0, 1)"), ("current", "v"), ("series3", say("direction kept"))]


def point_at(x: float, y: float) -> tuple[float, float]:
    """To the nearest quarter."""
    return round((x - SIDE / 2) / UNIT * 4) / 4, round((SIDE / 2 - y) / UNIT * 4) / 4


def transform(matrix: Any, point: Any) -> tuple[dict[str, Any], Working]:
    """The `image` of the point, the `determinant`, and the real `eigenvalues`, the larger first."""
    m, v, working, frames = (
        as_array(matrix, "matrix", 2),
        as_array(point, "vector", 1),
        Working(say("A matrix moves the plane")),
        Frames(),
    )
    if m.shape != (2, 2) or len(v) != 2:
        raise InputError(say("Give a 2 × 2 matrix, and a vector of two numbers."), "matrix")
    canvas = working.add_scene(Canvas(say("The plane"), SIDE, SIDE, LEGEND))
    lines = np.array([[(n, -20), (n, 20)] for n in range(-20, 21)] + [[(-20, n), (20, n)] for n in range(-20, 21)])

    def placed(points: np.ndarray) -> np.ndarray:
        return points * (UNIT, -UNIT) + SIDE / 2

    def show(used: np.ndarray, kept: Any = ()) -> None:
        items = [canvas.add("segments", inside(placed(lines @ used.T), [(0, SIDE)] * 2).ravel().tolist(), "tint0")]
        items += [canvas.add("line", each.ravel().tolist(), "series3") for each in kept]
        for number, (tip, look) in enumerate(
            zip(
                placed(np.array([*used.T, used @ v])).clip(-SIDE, 2 * SIDE),
                ("series1", "series2", "current"),
                strict=True,
            )
        ):
            items += [
                canvas.add("line", arrow((SIDE / 2, SIDE / 2), tuple(tip)), look),
                canvas.add("box", (*(tip - 6), 12, 12, 6), look),
            ]
            items[-1].handle = Handle("draw", f"column {number}") if number < 2 else None
        frames.show(items)

    canvas.add("segments", inside(placed(lines), [(0, SIDE)] * 2).ravel().tolist(), "dropped")
    working.add_step(say("Every point is so many steps along each of two arrows."))
    show(np.eye(2))
    moved, area, (values, directions) = m @ v, m[0, 0] * m[1, 1] - m[0, 1] * m[1, 0], np.linalg.eig(m)
    working.add_step(
        say("The columns are where the two arrows land. All else follows them."),
        *(
            formula(f"{axis} = ? = ?", weighted_sum(row, v), figure(each))
            for axis, row, each in zip("xy", m, moved, strict=True)
        ),
    )
    show(m)
    told = (
        say("The plane is squashed flat, so there is no way back.")
        if not figure(area)
        else say("The plane is turned over.")
        if area < 0
        else None
    )
    working.add_step(
        sentences(say("The determinant is the factor on areas."), told),
        formula(r"? \times ? - ? \times ? = ?", *map(term, m.ravel()[[0, 3, 1, 2]]), figure(area)),
    )
    stretches = (
        sorted(values.real.tolist(), reverse=True) if abs(values.imag).max() < 1e-7 * abs(m).max() + 1e-300 else []
    )
    working.add_step(
        say(
            "Some lines keep their direction. They are stretched by the eigenvalues, {values}.",
            values=listing(map(figure, stretches)),
        )
        if stretches
        else say("No line keeps its direction: there is no real eigenvalue."),
        formula(r"\det(M - \lambda I) = \lambda^2 - ? \lambda + ? = 0", term(m.trace(), 4), term(area, 4)),
    )
    if stretches:
        kept = np.array([(-20 * each, 20 * each) for each in directions.real.T])
        show(m, inside(placed(kept), [(0, SIDE)] * 2))
    working.answer.append(
        say(
            "{before} goes to {after}. The determinant is {value}.",
            before=vector(v),
            after=vector(moved),
            value=figure(area),
        )
    )
    return {"image": moved, "determinant": float(area), "eigenvalues": stretches}, working
