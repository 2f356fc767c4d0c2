"""Pictures of under- and over-fitting."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tuiyan.core.language import listing, say, sentences
from tuiyan.learn.explain import plane
from tuiyan.learn.generalisation import Decomposition, Tuning
from tuiyan.learn.inspection import Inspection
from tuiyan.working import Table, Working, formula
from tuiyan.working.figures import clipped, curves, percent, sample, short, some
from tuiyan.working.palette import series, tint
from tuiyan.working.scenes import Bars, Chart
from tuiyan.working.timeline import Frames

SETS = [say("training"), say("validation"), say("test")]


def explain_tuning(found: Tuning, what: Any, names: Any, points: np.ndarray | None, is_classes: bool) -> Working:
    """`points` are x and y, if there is one column to draw the curves against."""
    working, frames = Working(say("Choosing how much freedom")), Frames()
    measure, spelled = (say("Share wrong"), percent) if is_classes else (say("Mean squared error"), short)
    if points is not None:
        chart = working.add_scene(plane.axes(say("Fit"), names, points))
        plane.scatter(chart, points, found.parts, SETS)
    best = found.values.index(found.best)
    ceiling = 1.5 * max(found.training_errors[0], *found.validation_errors[: min(best + 2, 3)], found.test_error)
    lines = [
        (name, np.array(each))
        for name, each in zip(SETS, (found.training_errors, found.validation_errors), strict=False)
    ]
    errors = working.add_scene(curves(say("Validation curve"), (what, measure), found.values, lines, 0, ceiling))
    lines = list(zip(SETS, np.transpose(found.learning_curve), strict=False))
    working.add_scene(curves(say("Learning curve"), (say("Training rows"), measure), found.sizes, lines, 0, ceiling))
    table = working.add_table(measure, [what, *SETS])
    sizes = listing(
        listing([name, count], " ") for name, count in zip(SETS, np.bincount(found.parts).tolist(), strict=True)
    )
    working.add_step(say("Rows: {sizes}.", sizes=sizes))

    def show(place: int) -> None:
        marks = [errors.add([(found.values[place], y) for y in errors.ranges[1]], "fault")]
        if points is not None:
            xs = np.linspace(*chart.ranges[0], 300)
            marks.append(chart.add(np.column_stack([xs, found.models[place].predict(xs[:, None])]), "current"))
        frames.show(marks)

    for place, (value, seen, unseen) in enumerate(
        zip(found.values, found.training_errors, found.validation_errors, strict=True)
    ):
        facts = {"what": what, "value": value, "seen": spelled(seen), "unseen": spelled(unseen)}
        said = say("{what} {value}: the training error is {seen}, and the validation error {unseen}.", **facts)
        is_poor = unseen > 1.2 * found.validation_errors[best]
        working.add_step(sentences(said, is_poor and (say("It underfits.") if place < best else say("It overfits."))))
        table.add_row([value, spelled(seen), spelled(unseen), ""])
        show(place)
    verdict = say(
        "{what} {value} does best on the validation set. On the test set, used this once, its error is {error}.",
        what=what,
        value=found.best,
        error=spelled(found.test_error),
    )
    working.add_step(verdict)
    table.set(best, 3, spelled(found.test_error))
    show(best)
    working.answer = [verdict]
    return working


def explain_bias(
    found: dict[int, Decomposition], chosen: int, what: Any, truth: Callable[[Any], Any], xs: np.ndarray
) -> Working:
    working, frames, own = Working(say("Bias and variance")), Frames(), found[chosen]
    legend = [("series0", say("truth")), ("closed", say("one sample's model")), ("current", say("their mean"))]
    chart = working.add_scene(Chart(say("Models"), ("x", "y"), (xs[0], xs[-1]), (0, 10), legend))
    for number in sample(len(own.curves), 20).tolist():
        working.add_step(say("Sample {number} has the same x and new noise. Fit the model to it.", number=number + 1))
        chart.add(np.column_stack([xs, own.curves[number]]), "closed").appear()
        frames.show(
            [chart.add_dot(point, series(1), 3) for point in own.samples[number][sample(len(own.samples[number]), 60)]]
        )
    chart.add(np.column_stack([xs, truth(xs)]), "series0")
    parts = short(own.bias_squared), short(own.variance), short(own.noise)
    working.add_step(
        say("Bias is how far the mean model is from the truth, and variance how far the models are from their mean."),
        formula(r"\mathrm{bias}^2 + \mathrm{var} + \sigma^2 = ? + ? + ? = ?", *parts, short(sum(parts))),
    )
    frames.show([chart.add(np.column_stack([xs, own.curves.mean(axis=0)]), "current")])
    headings = [say("bias²"), say("variance"), say("expected error")]
    rows = np.array(
        [(each.bias_squared, each.variance, each.bias_squared + each.variance + each.noise) for each in found.values()]
    )
    working.add_scene(
        curves(say("Trade-off"), (what, ""), list(found), list(zip(headings, rows.T, strict=True)), 0, 1.3 * rows[0, 2])
    )
    working.answer = [
        say(
            "{what} {value}: bias² {bias}, variance {variance}, noise {noise}.",
            what=what,
            value=chosen,
            bias=parts[0],
            variance=parts[1],
            noise=parts[2],
        ),
        Table(
            say("Trade-off"),
            [what, *headings],
            [[value, *map(short, row)] for value, row in zip(found, rows, strict=True)],
        ),
    ]
    return working


def explain_inspection(found: Inspection, has_test: bool) -> Working:
    said: list[Any] = [say("There are {count:,} rows.", count=found.rows)]
    if found.classes:
        (common, most), (rare, least) = list(found.classes.items())[:: max(len(found.classes) - 1, 1)]
        said.append(
            say(
                "The commonest class, {common}, has {share}; the rarest, {rare}, has {count:,} {count:row|rows}.",
                common=common,
                share=percent(most / found.rows),
                rare=rare,
                count=least,
            )
        )
        said += [say("The classes are unbalanced, so accuracy alone will mislead.")] * (most > 4 * least)
    gaps = [
        listing([name, percent(count / found.rows)], " ")
        for name, count in sorted(found.missing.items(), key=lambda pair: -pair[1])
    ]
    said.append(say("Missing: {columns}.", columns=some(gaps)) if gaps else say("No value is missing."))
    said.append(
        say(
            "Rows that repeat another: {count:,}, of which {conflicts:,} disagree about the target.",
            count=found.duplicates,
            conflicts=found.conflicts,
        )
    )
    overlap = {"count": found.seen_in_training, "rows": found.test_rows}
    if has_test:
        said.append(say("{count:,} of the {rows:,} test rows are also in the training table.", **overlap))
    elif found.duplicates:
        said.append(
            say("In a plain random split, {count:,} of {rows:,} test rows would also be in training.", **overlap)
        )
    leaks = say(
        "The target can be told almost exactly from {columns} alone. Will that be known when you predict?",
        columns=some(found.leaks),
    )
    said.append(leaks if found.leaks else say("No column gives the target away alone."))
    working, skills = Working(say("Inspection")), list(found.skills.items())[:20]
    for sentence in said:
        working.add_step(sentence)
    bars = working.add_scene(Bars(say("Error removed by each column alone")))
    for name, skill in skills:
        bars.add(clipped(name, 24), skill, percent(skill), "fault" if name in found.leaks else "tint0")
    working.answer = [
        sentences(*said),
        Table(bars.title, [say("Column"), say("Error removed")], [(name, percent(skill)) for name, skill in skills]),
    ]
    if found.classes:
        balance = working.add_scene(Bars(say("Classes")))
        for place, (name, count) in enumerate(list(found.classes.items())[:30]):
            balance.add(clipped(name), count, count, tint(place))
        working.answer.append(Table(say("Classes"), ["", say("Rows")], list(found.classes.items())[:30]))
    return working
