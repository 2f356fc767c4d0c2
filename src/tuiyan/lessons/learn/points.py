"""`tuiyan learn plane` and `curve`: points that can be placed by hand, and the model that follows them."""

import csv
import dataclasses
import io
from collections.abc import Callable
from typing import Annotated, Any, Unpack

import numpy as np
import pandas as pd

from tuiyan.core.errors import InputError
from tuiyan.core.language import Language, say, translate
from tuiyan.files.source import PathOrSource, Source
from tuiyan.learn import catalogue, examples
from tuiyan.learn.explain import plane as picture
from tuiyan.learn.explain.linear import equations
from tuiyan.learn.tables import ID_NAME, Dataset, Task, as_frame
from tuiyan.lessons.common import BRUSH, Brush
from tuiyan.lessons.fields import About
from tuiyan.lessons.learn import options as o
from tuiyan.lessons.lesson import Edit, Lesson, Report, Typed
from tuiyan.working.figures import some

ERASE = About(say("A click erases"), say("For the lab."))
DEGREE = About(
    say("Degree"), say("For linear models: add the powers and products of the columns."), per_side=True, lab_most=30
)
POINTS = About(
    say("Points"),
    say("A table whose last column is predicted from the first ones."),
    positional=True,
    resets=("target",),
)
TARGET = dataclasses.replace(o.TARGET, advanced=True)


def plane(
    table: Annotated[PathOrSource | None, POINTS] = None,
    *,
    target: Annotated[str | None, TARGET] = None,
    model: Annotated[catalogue.Name, o.MODEL] = "tree",
    brush: Annotated[Brush, BRUSH] = "1",
    depth: Annotated[int | None, o.DEPTH] = None,
    degree: Annotated[int | None, DEGREE] = None,
    record: bool = False,
    language: Language = "en",
    **options: Unpack[o.Tuning],
) -> Report:
    return _fit(
        Points(table or examples.two_arcs(language), 2, "classification", target),
        model,
        o.parameters(dict(options), depth=depth, degree=degree),
    )


def curve(
    table: Annotated[PathOrSource | None, POINTS] = None,
    *,
    target: Annotated[str | None, TARGET] = None,
    model: Annotated[catalogue.Name, o.MODEL] = "tree",
    erase: Annotated[bool, ERASE] = False,
    depth: Annotated[int | None, o.DEPTH] = None,
    degree: Annotated[int | None, DEGREE] = None,
    record: bool = False,
    language: Language = "en",
    **options: Unpack[o.Tuning],
) -> Report:
    return _fit(
        Points(table or examples.wave(language), 1, "regression", target),
        model,
        o.parameters(dict(options), depth=depth, degree=degree),
    )


class Points:
    """The first `width` columns of numbers, and the last column. With no `task`, there is no target. With
    `least`, so many columns will do.
    """

    def __init__(
        self, table: PathOrSource, width: int, task: Task | None, target: str | None = None, least: int = 0
    ) -> None:
        self.source, self.task = Source.open(table), task
        names = list(as_frame(self.source, None, ())[0].columns)
        is_exact = len(names) == width + bool(task) and not target
        is_numbered = least and not names[0].isdigit() and ID_NAME.fullmatch(names[0])
        use = names[:width] if is_exact and not is_numbered else ()
        self.data = Dataset.read(self.source, target if task else False, task=task, use=use)
        numbers = self.data.X.select_dtypes("number").iloc[:, :width].dropna()
        if numbers.shape[1] < (least or width) or len(numbers) < 2:
            raise InputError(
                say("This needs {count} {count:column|columns} of numbers to learn from.", count=least or width),
                "table",
            )
        self.y: Any
        self.X, self.y = numbers.to_numpy(float), self.data.y[numbers.index].to_numpy() if task else None
        self.names = (*numbers.columns, *([self.data.y.name] if task else []))
        self.frame, unused = numbers, [name for name in names if name not in self.names]
        gaps = len(self.data.X) + len(self.data.unlabelled) - len(numbers)
        used = say("{target} is fitted to {columns} alone.", target=self.names[-1], columns=some(self.names[:-1]))
        self.notes = [used] * bool(unused) + [
            say("{count:,} {count:row has a gap and is|rows have gaps and are} left out.", count=gaps)
        ] * bool(gaps)
        self.places = np.column_stack([self.X, self.y]) if task == "regression" else self.X

    def clicked(self, edit: Edit, is_even: bool) -> tuple[float, float]:
        return picture.axes(say("Plane"), ("", ""), self.places, is_even).point_at(*edit.points[-1])

    def edited(self, edit: Edit, label: Any, erases: bool, is_even: bool = False) -> Typed:
        labels = [[each] for each in self.y] if self.task == "classification" else [[]] * len(self.X)
        rows = [[*place, *own] for place, own in zip(self.places.tolist(), labels, strict=True)]
        kind, numbers = edit.target(0)
        point = self.clicked(edit, is_even)
        if kind == "point" and erases:
            del rows[numbers[0]]
        elif kind == "point" and len(edit.points) > 1:
            rows[numbers[0]][:2] = point
        elif kind == "plane" and not erases:
            rows.append([*point, *[label] * (self.task == "classification")])
        text = io.StringIO()
        cells = [[repr(cell).removesuffix(".0") if isinstance(cell, float) else cell for cell in row] for row in rows]
        csv.writer(text, lineterminator="\n").writerows([self.names, *cells])
        return {"table": Source.from_text(text.getvalue(), "points.csv")}

    def label(self, brush: str, language: Language) -> Any:
        """The class that a brush places. A new one sorts last, or the brush would then mean another."""
        known = sorted(set(self.y.tolist()))
        if not brush.isdigit() or int(brush) <= len(known):
            return known[int(brush) - 1] if brush.isdigit() else ""
        if isinstance(last := known[-1], int):
            return last + 1
        return next(each for each in (*"ABC", translate(say("third"), language), f"{last}+") if each > last)


def _fit(points: Points, name: str, settings: dict[str, Any]) -> Report:
    model = catalogue.make(name, points.task, settings).fit(points.frame, pd.Series(points.y, name=points.names[-1]))
    working = picture.explain(model, points.names[:2], points.X, points.y)
    working.answer += [*(equations(model) if hasattr(model, "coef_") else ()), *points.notes]
    return Report({"score": model.score(points.X, points.y), "predictions": model.predict(points.X)}, working)


def editor(
    example: Callable[[Language], Source], width: int, task: Task | None, is_even: bool = False
) -> Callable[..., Typed]:
    def edit(values: dict[str, Any], edit: Edit, language: Language) -> Typed:
        points, brush = (
            Points(values.get("table") or example(language), width, task, values.get("target")),
            values.get("brush", "1"),
        )
        label = points.label(brush, language) if task == "classification" else None
        return points.edited(edit, label, brush == "erase" or values.get("erase", False), is_even)

    return edit


PLANE = Lesson(
    plane,
    title=say("Dividing the plane"),
    summary=say("Place points, and watch a classifier's boundary follow."),
    idea=say(
        "A classifier gives every point of the plane a class. Each kind of model can draw only its "
        "own kind of boundary."
    ),
    to_try=say(
        "Click to add a point, or drag one. Put a single point deep among the other class: which "
        "models go out of their way for it?"
    ),
    example=lambda language: {"table": examples.two_arcs(language)},
    edit=editor(examples.two_arcs, 2, "classification"),
    rival={"model": "forest"},
)
CURVE = Lesson(
    curve,
    title=say("Fitting a curve"),
    summary=say("Place points, and watch a regression follow."),
    idea=say(
        "A tree predicts one number in each leaf, so its curve is a staircase. The more freedom a "
        "model has, the more noise it follows."
    ),
    to_try=say("Drag a point far away from the others. Then limit the depth."),
    example=lambda language: {"table": examples.wave(language), "depth": "3"},
    edit=editor(examples.wave, 1, "regression"),
    rival={"model": "boosting"},
)
