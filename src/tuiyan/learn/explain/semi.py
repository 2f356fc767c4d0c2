"""Labels as they spread to the rows that have none."""

import copy
from typing import Any

import numpy as np
from scipy import sparse

from tuiyan.core.language import say
from tuiyan.learn import catalogue
from tuiyan.learn.base import Data
from tuiyan.learn.explain import plane
from tuiyan.learn.explain.components import flattened
from tuiyan.working import Working
from tuiyan.working.figures import checkpoints, sample
from tuiyan.working.palette import tint


def explain(model: Any, data: Data) -> Working:
    working, (names, flatten, _) = Working(catalogue.title_of(model)), flattened(model, data.X)
    places, drawn = flatten(data.X), sample(len(data))
    chart = working.add_scene(plane.axes(say("Plane"), names, places))
    if hasattr(model, "graph") and len(data) <= 300:
        chart.add_segments(
            np.column_stack([places[ends] for ends in sparse.triu(model.graph(data.X), 1).nonzero()]), "plain"
        )
    dots = plane.scatter(chart, places, data.y, model.classes_, is_editable=False)
    known = say("{count:,} of the {rows:,} rows have labels.", count=int((data.y >= 0).sum()), rows=len(data))
    working.add_step(known)
    rounds = [(labels[drawn], int((labels >= 0).sum())) for labels in copy.copy(model)._rounds(data)]
    for number in checkpoints(len(rounds), 24):
        labels, count = rounds[number - 1]
        working.add_step(say("After round {number}, {count:,} rows have a label.", number=number, count=count))
        for dot, label, given in zip(dots, labels, data.y[drawn], strict=True):
            if given < 0 <= label:
                dot.set(tint(label))
    working.add_step(say("The rows that are left take the model's prediction."))
    for dot, label, given in zip(
        dots, model.classes_.searchsorted(model.transduction_[drawn]), data.y[drawn], strict=True
    ):
        dot.set(tint(label) if given < 0 else None)
    working.answer = [known]
    return working
