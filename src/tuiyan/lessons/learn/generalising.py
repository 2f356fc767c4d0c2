"""`tuiyan learn overfit`, `bias` and `inspect`."""

import dataclasses
from typing import Annotated, Any, Literal, Unpack

import numpy as np

from tuiyan.core.errors import in_range, one_of, whole_number
from tuiyan.core.language import Language, say, sentences
from tuiyan.files.source import PathOrSource
from tuiyan.learn import catalogue, examples, generalisation, inspection
from tuiyan.learn.explain import generalisation as story
from tuiyan.learn.explain.report import columns_table, how_read
from tuiyan.learn.tables import Task
from tuiyan.lessons.common import SEED
from tuiyan.lessons.fields import About
from tuiyan.lessons.learn import options as o
from tuiyan.lessons.learn.fitting import TEST
from tuiyan.lessons.learn.points import ERASE, editor
from tuiyan.lessons.lesson import Lesson, Report

Freedom = Literal["degree", "depth"]
FREEDOMS = {"degree": say("Degree"), "depth": say("Depth")}
FREEDOM = About(say("What grows"), say("A polynomial's degree, or a tree's depth."), titles=FREEDOMS, per_side=True)
MOST = About(say("Up to"), say("By default 12, or a lower degree if there are several columns."), advanced=True)
VALUE = About(say("Degree or depth"), per_side=True)
SIZE = About(say("Points in a sample"), lab_most=2000)
NOISE = About(say("Noise"), say("Its standard deviation."))
RESAMPLES = About(say("Samples"), advanced=True, lab_most=200)


def _model(freedom: Freedom, task: Any) -> tuple[Any, str]:
    is_degree = one_of("freedom", freedom, list(FREEDOMS)) == "degree"
    model = catalogue.make("linear" if is_degree else "tree", task, {"C": 1e4} if is_degree else {}, is_strict=False)
    return model, "degree" if is_degree else "max_depth"


def overfit(
    table: Annotated[PathOrSource | None, o.TABLE] = None,
    *,
    target: Annotated[str | None, o.TARGET] = None,
    freedom: Annotated[Freedom, FREEDOM] = "degree",
    erase: Annotated[bool, ERASE] = False,
    most: Annotated[int | None, MOST] = None,
    seed: Annotated[int, SEED] = 0,
    record: bool = False,
    language: Language = "en",
    **options: Unpack[o.Reading],
) -> Report:
    data = o.read(table or examples.noisy_wave(language), target, dict(options))
    is_curve = (
        data.X.shape[1] == 1
        and data.task == "regression"
        and data.X.iloc[:, 0].dtype.kind in "if"
        and data.X.notna().all(axis=None)
    )
    usual = 12 if freedom == "depth" else {1: 12, 2: 8, 3: 5, 4: 4}.get(data.X.shape[1], 2)
    values = list(range(1, whole_number("most", most or usual, 1, 30) + 1))
    found = generalisation.tune(*_model(freedom, data.task), values, data.X, data.y, seed)
    points = np.column_stack([data.X, data.y]).astype(float) if is_curve else None
    working = story.explain_tuning(
        found, FREEDOMS[freedom], (data.X.columns[0], data.y.name), points, data.task == "classification"
    )
    working.answer += [*how_read(data), *working.tables * (not record)]
    return Report({each.name: getattr(found, each.name) for each in dataclasses.fields(found) if each.repr}, working)


def bias(
    *,
    freedom: Annotated[Freedom, FREEDOM] = "degree",
    value: Annotated[int, VALUE] = 2,
    size: Annotated[int, SIZE] = 14,
    noise: Annotated[float, NOISE] = 1.0,
    resamples: Annotated[int, RESAMPLES] = 20,
    seed: Annotated[int, SEED] = 0,
    record: bool = False,
    language: Language = "en",
) -> Report:
    (model, parameter), xs, noise = (
        _model(freedom, "regression"),
        np.linspace(0, 10, 101),
        in_range("noise", noise, 0, 1e6),
    )
    values = sorted({*range(1, 11 if freedom == "degree" else 7), whole_number("value", value, 1, 30)})
    found = {
        v: generalisation.bias_and_variance(
            model.set_params(**{parameter: v}), examples.truth, xs, size, noise, resamples, seed
        )
        for v in values
    }
    result = {name: getattr(found[value], name) for name in ("bias_squared", "variance", "noise")}
    return Report(result, story.explain_bias(found, value, FREEDOMS[freedom], examples.truth, xs))


def inspect(
    table: Annotated[PathOrSource | None, o.TABLE] = None,
    *,
    target: Annotated[str | None, o.TARGET] = None,
    test: Annotated[PathOrSource | None, TEST] = None,
    task: Annotated[Task | None, o.TASK] = None,
    record: bool = False,
    language: Language = "en",
    **options: Unpack[o.Reading],
) -> Report:
    data = o.read(table or examples.flawed(language), target, {**options, "task": task})
    found = inspection.inspect(data, test)
    working = story.explain_inspection(found, test is not None)
    working.answer[0] = sentences(working.answer[0], *how_read(data))
    working.answer.append(columns_table(data))
    return Report(found, working)


OVERFIT = Lesson(
    overfit,
    title=say("Under- and over-fitting"),
    summary=say("Give a model more and more freedom, and choose on a validation set."),
    idea=say(
        "More freedom always fits the training rows better, but past some point it fits their "
        "noise. The validation set finds that point. The test set is used once, at the end."
    ),
    to_try=say("Step to the highest degree. Then add points: does the best degree rise? Look at the learning curve."),
    example=lambda language: {"table": examples.noisy_wave(language)},
    edit=editor(examples.noisy_wave, 1, "regression"),
    rival={"freedom": "depth"},
)
BIAS = Lesson(
    bias,
    title=say("Bias and variance"),
    summary=say("Fit the same model to many samples, and split its error."),
    idea=say(
        "A stiff model is wrong in the same way every time. A supple one is right on average, but different every time."
    ),
    to_try=say("Raise the degree to 10. Then take more points in each sample: which part of the error shrinks?"),
    rival={"value": "10"},
)
INSPECT = Lesson(
    inspect,
    title=say("Checking a data set"),
    summary=say("Find imbalance, gaps, duplicates and columns that leak the target."),
    idea=say(
        "A score that looks too good usually comes from the data: a test row that was also trained "
        "on, or a column that was filled in after the answer was known."
    ),
    to_try=say("One column here would not be known in time. Which? Leave it out, under More settings."),
    example=lambda language: {"table": examples.flawed(language)},
)
