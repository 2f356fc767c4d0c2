"""One row's nearest neighbours, and their vote."""

from typing import Any

import numpy as np

from tuiyan.core.language import listing, say, sentences
from tuiyan.learn.explain import plane
from tuiyan.working import Handle, Working, formula
from tuiyan.working.figures import clipped, short, some, summed, term
from tuiyan.working.palette import tint
from tuiyan.working.scenes import Bars

MOST_TOLD = 25


def explain(
    model: Any, row: np.ndarray, names: Any = None, places: np.ndarray | None = None, numbers: Any = None
) -> Working:
    """`row` is encoded. With `places`, the training rows as they were given, it is drawn on the plane. `numbers` are
    those rows' own.
    """
    query, classes = model._expanded(row[None], True), getattr(model, "classes_", None)
    distances, found = (each[0] for each in model._nearest(query))
    numbers = range(1, len(model.points_) + 1) if numbers is None else numbers
    shares, targets = model._shares(distances[None])[0], model.targets_[found]
    working = Working(
        say("Nearest neighbours"),
        [say("Of equally near rows, the earlier counts. Of classes with equal votes, the first in sorted order.")],
    )
    working.conventions += [say("Here each column is standardized.")] * model.standardize
    if model.schema_.categories.any():
        working.conventions.append(say("A category becomes a column for each of its values, holding 1 or 0."))
    if places is not None:
        chart = working.add_scene(plane.axes(say("Plane"), names, places, is_even=True))
        plane.scatter(chart, places, None if classes is None else model.targets_, () if classes is None else classes)
        chart.add_dot(row, "current", 8).handle = Handle("draw", "query")
    bars, table = (
        working.add_scene(Bars(say("Distances"))),
        working.add_table(say("Neighbours"), [say("Row"), say("Distance"), model._target_name, say("Weight")]),
    )
    working.add_step(
        say(
            "Find the {count} {count:row|rows} nearest to ({row}).",
            count=len(found),
            row=some(list(map(short, query[0])), 8, ", "),
        )
    )
    for distance, number, target, share in zip(distances[:MOST_TOLD], found, targets, shares, strict=False):
        label, pairs = (
            short(target) if classes is None else clipped(str(classes[target])),
            list(zip(query[0][:5], model.points_[number], strict=False)),
        )
        template, whole = (
            ("(? - ?)^2", r"d = \sqrt{?} = ?") if model.metric == "euclidean" else ("|? - ?|", "d = ? = ?")
        )
        calculation = formula(
            whole, summed([formula(template, short(a), term(b)) for a, b in pairs], 4), short(distance)
        )
        working.add_step(say("Next is row {number}, with {value}.", number=numbers[number], value=label), calculation)
        table.add_row([numbers[number], short(distance), label, short(share)])
        bars.add(f"#{numbers[number]}", distance, label, tint(0 if classes is None else target)).appear()
        if places is not None:
            chart.add([row, places[number]], "current").appear()
    if classes is None:
        value: Any = short(shares @ targets)
        told, sums = (
            None,
            [
                formula(
                    "? = ?",
                    summed(
                        [formula(r"? \times ?", short(s), term(t)) for s, t in zip(shares[:7], targets, strict=False)],
                        6,
                    ),
                    value,
                )
            ],
        )
    else:
        votes = np.bincount(targets, shares * (len(found) if model.weights == "uniform" else 1), len(classes))
        tally = [listing([clipped(str(classes[k])), short(votes[k])], " ") for k in np.flatnonzero(votes)]
        value, told, sums = str(classes[votes.round(12).argmax()]), say("Votes: {tally}.", tally=some(tally)), []
    working.answer = [sentences(told, say("So {target} = {value}.", target=model._target_name, value=value))]
    working.add_step(working.answer[0], *sums)  # type: ignore[arg-type]
    return working
