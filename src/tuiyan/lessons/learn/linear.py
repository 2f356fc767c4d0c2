"""`tuiyan learn frame`, `line`, `logistic` and `penalty`."""

from typing import Annotated, Literal, Unpack

import numpy as np

from tuiyan import learn
from tuiyan.core.errors import InputError, in_range, one_of, whole_number
from tuiyan.core.language import Language, say, sentences
from tuiyan.files.source import PathOrSource
from tuiyan.learn import examples
from tuiyan.learn import frame as framework
from tuiyan.learn.base import Data
from tuiyan.learn.explain import frame as frame_story
from tuiyan.learn.explain import logistic as logistic_story
from tuiyan.learn.explain.line import LineStory
from tuiyan.learn.explain.report import how_read
from tuiyan.learn.linear.logistic import descent_path
from tuiyan.lessons.common import BRUSH, SEED, Brush
from tuiyan.lessons.fields import About
from tuiyan.lessons.learn import options as o
from tuiyan.lessons.learn.points import DEGREE, ERASE, POINTS, TARGET, Points, editor
from tuiyan.lessons.learn.trees import training_data
from tuiyan.lessons.lesson import Lesson, Report

Method = Literal["grid", "least-squares", "batch", "stochastic", "mini-batch", "momentum"]
METHODS = {
    "grid": say("Trying a grid"),
    "least-squares": say("Least squares"),
    "batch": say("Batch gradient descent"),
    "stochastic": say("Stochastic gradient descent"),
    "mini-batch": say("Mini-batch gradient descent"),
    "momentum": say("Gradient descent with momentum"),
}
METHOD = About(
    say("Method"),
    say("By default, least squares; or batch descent, if you give a learning rate."),
    titles=METHODS,
    per_side=True,
)
SPACE = About(
    say("Hypothesis space"),
    titles={
        "threshold": say("A threshold on the first column"),
        "line": say("Straight lines"),
        "quadratic": say("Quadratic curves"),
    },
    per_side=True,
)
LOSS = About(
    say("Loss"),
    titles={
        "squared": say("Squared"),
        "zero-one": say("0-1"),
        "logistic": say("Logistic"),
        "cross-entropy": say("Cross-entropy"),
    },
    per_side=True,
)
OPTIMISER = About(
    say("Optimiser"),
    titles={"descent": say("Gradient descent"), "grid": METHODS["grid"], "random": say("Trying at random")},
    per_side=True,
)
STEPS = About(say("Number of steps"), lab_most=20_000)
RATE = About(say("Learning rate"), say("By default, one that is safe."), per_side=True)
BY_HAND = About(
    say("Learning rate"), say("Give one for plain gradient descent, with each step worked out."), per_side=True
)
BY_HAND_STEPS = About(say("Number of steps"), say("Of plain gradient descent."), advanced=True)
BATCH = About(say("Rows in a mini-batch"), advanced=True)
MOMENTUM = About(say("Momentum"), advanced=True)
START = About(say("First w and b"), advanced=True)
GRID = About(say("Grid"), say("From, to and step for w; then for b: 0,4,0.1; -2,2,0.5."), advanced=True)
HALF = About(say("Halve the loss"), say("L is half the mean squared error. On by default."), advanced=True)
SHUFFLE = About(say("Shuffle the rows"), say("In each epoch. Otherwise they are taken in order."), advanced=True)
CLASSES = About(
    say("Several classes by"), titles={"multinomial": say("Softmax"), "ovr": say("One against the rest")}, per_side=True
)
STRENGTH = About(say("C"), say("The larger, the weaker the penalty; inf for none."), flag="c", per_side=True)
KIND = About(say("Penalty"), titles={"lasso": say("Lasso"), "ridge": say("Ridge regression")}, per_side=True)


def frame(
    table: Annotated[PathOrSource | None, POINTS] = None,
    *,
    target: Annotated[str | None, TARGET] = None,
    space: Annotated[framework.Space, SPACE] = "line",
    loss: Annotated[framework.Loss, LOSS] = "logistic",
    optimiser: Annotated[framework.Optimiser, OPTIMISER] = "descent",
    brush: Annotated[Brush, BRUSH] = "1",
    iterations: Annotated[int, STEPS] = 200,
    learning_rate: Annotated[float, o.RATE] = 0.1,
    seed: Annotated[int, SEED] = 0,
    record: bool = False,
    language: Language = "en",
) -> Report:
    points = Points(table or examples.patients(language), 2, "classification", target)
    for name, value, about in (("space", space, SPACE), ("loss", loss, LOSS), ("optimiser", optimiser, OPTIMISER)):
        one_of(name, value, list(about.titles))
    settings = (
        whole_number("iterations", iterations, 1, 10**6),
        in_range("learning_rate", learning_rate, 0, 1e6),
        whole_number("seed", seed),
    )
    result, working = frame_story.explain(points.names[:2], points.X, points.y, space, loss, optimiser, *settings)
    working.answer += points.notes
    return Report(result, working)


def line(
    table: Annotated[PathOrSource | None, POINTS] = None,
    *,
    target: Annotated[str | None, TARGET] = None,
    method: Annotated[Method | None, METHOD] = None,
    learning_rate: Annotated[float | None, RATE] = None,
    iterations: Annotated[int, STEPS] = 300,
    erase: Annotated[bool, ERASE] = False,
    batch_size: Annotated[int, BATCH] = 4,
    momentum: Annotated[float, MOMENTUM] = 0.9,
    start: Annotated[str, START] = "0, 0",
    grid: Annotated[str | None, GRID] = None,
    half: Annotated[bool, HALF] = True,
    shuffle: Annotated[bool, SHUFFLE] = False,
    seed: Annotated[int, SEED] = 0,
    record: bool = False,
    language: Language = "en",
) -> Report:
    method = method or ("least-squares" if learning_rate is None else "batch")
    points, factor = Points(table or examples.study(language), 1, "regression", target), 0.5 if half else 1.0
    story = LineStory(
        METHODS[one_of("method", method, list(METHODS))], points.names[:2], points.X[:, 0], points.y, factor
    )
    if method == "grid":
        story.by_grid(*_grid(grid, story.best))
    elif method == "least-squares":
        story.by_least_squares()
    else:
        model = learn.SGDRegressor(
            alpha=0,
            batch_size={"stochastic": 1, "mini-batch": batch_size}.get(method),
            momentum=momentum * (method == "momentum"),
            eta0="auto"
            if learning_rate is None
            else 2 * factor * in_range("learning_rate", learning_rate, 1e-300, 1e6),
            learning_rate="constant",
            max_iter=whole_number("iterations", iterations, 1, 10**6),
            shuffle=shuffle,
            random_state=seed,
        )
        w, b = o.numbers(start, 2, "start")
        story.by_descent(model, iterations, (w, b))
    story.conclude()
    story.working.answer += points.notes
    w, b = story.line
    return Report(
        {"status": "diverged" if story.has_diverged else "fitted", "w": w, "b": b, "loss": float(story.loss(w, b))},
        story.working,
    )


def _grid(typed: str | None, best: tuple[float, float]) -> list[np.ndarray]:
    """By default, round numbers on both sides of 0 and of the answer."""
    if typed is None:
        units = [10 ** np.floor(np.log10(abs(value) or 1)) for value in best]
        return [
            np.arange(-1, 1 + 2 * np.ceil(abs(v) / unit), 0.25) * unit * (np.sign(v) or 1)
            for v, unit in zip(best, units, strict=True)
        ]
    sides = np.reshape(o.numbers(typed, 6, "grid"), (2, 3))
    if not all(step > 0 and 0 <= high - low <= 2000 * step for low, high, step in sides):
        raise InputError(say("Each side of the grid needs from 1 to 2,000 steps."), "grid")
    return [np.arange(low, high + step / 2, step) for low, high, step in sides]


def logistic(
    table: Annotated[PathOrSource | None, POINTS] = None,
    *,
    target: Annotated[str | None, TARGET] = None,
    multi_class: Annotated[Literal["multinomial", "ovr"], CLASSES] = "multinomial",
    strength: Annotated[float, STRENGTH] = 1.0,
    degree: Annotated[int, DEGREE] = 1,
    brush: Annotated[Brush, BRUSH] = "1",
    learning_rate: Annotated[float | None, BY_HAND] = None,
    iterations: Annotated[int, BY_HAND_STEPS] = 100,
    record: bool = False,
    language: Language = "en",
) -> Report:
    points = Points(table or examples.patients(language), 2, "classification", target, least=1)
    model = learn.LogisticRegression(C=strength, multi_class=multi_class, degree=degree, standardize=degree > 1)
    model.fit(points.frame, points.y)
    data = model._as_vectors(Data(points.X, model.classes_.searchsorted(points.y), None))
    if learning_rate is None:
        path = model._path(data)
    else:
        rate, steps = (
            in_range("learning_rate", learning_rate, 1e-300, 1e6),
            whole_number("iterations", iterations, 1, 20_000),
        )
        path = descent_path(model, data, rate, steps)
    model = model._at(*path[-1])
    working = logistic_story.explain(model, points.X, points.y, path, learning_rate)
    working.answer += points.notes
    return Report({"classes": model.classes_, "weights": model.coef_, "intercepts": model.intercept_}, working)


def penalty(
    table: Annotated[PathOrSource | None, o.TABLE] = None,
    *,
    target: Annotated[str | None, o.TARGET] = None,
    kind: Annotated[Literal["lasso", "ridge"], KIND] = "lasso",
    degree: Annotated[int, DEGREE] = 1,
    record: bool = False,
    language: Language = "en",
    **options: Unpack[o.Reading],
) -> Report:
    data = o.read(table or examples.phones(language, 40), target, {**options, "task": "regression"})
    model = (learn.LassoCV if one_of("kind", kind, list(KIND.titles)) == "lasso" else learn.RidgeCV)(
        standardize=True, degree=degree
    )
    working = model.fit(data.raw, data.y)._explain(training_data(model, data))
    working.answer[0] = sentences(working.answer[0], *how_read(data))
    return Report(
        {
            "alpha": model.alpha_,
            "alphas": model.alphas_,
            "errors": model.errors_,
            "columns": model.vector_names(),
            "path": model.path_,
        },
        working,
    )


FRAME = Lesson(
    frame,
    title=say("What learning is"),
    summary=say("Choose the hypotheses, the loss and the optimiser, and see the error fall."),
    idea=say(
        "To learn is to pick, from a set of functions, the one whose mean loss on the examples is "
        "least. Those are three separate choices: the set, the loss, and the way of searching."
    ),
    to_try=say("Use the 0-1 loss with gradient descent. Why does nothing happen? Which optimiser can use that loss?"),
    example=lambda language: {"table": examples.patients(language)},
    edit=editor(examples.patients, 2, "classification"),
    rival={"space": "quadratic"},
)
LINE = Lesson(
    line,
    title=say("Linear regression"),
    summary=say("Fit a line by a grid, by least squares or by gradient descent."),
    idea=say(
        "Each pair of w and b is a line, and has a loss. You can try many pairs, solve for the "
        "lowest point, or walk downhill to it."
    ),
    to_try=say(
        "Open the loss surface. Raise the learning rate until the descent diverges. Then compare "
        "momentum with plain descent."
    ),
    example=lambda language: {"table": examples.study(language), "method": "batch"},
    edit=editor(examples.study, 1, "regression"),
    rival={"method": "momentum"},
)
LOGISTIC = Lesson(
    logistic,
    title=say("Logistic regression"),
    summary=say("Turn a weighted sum into a probability, for two classes or more."),
    idea=say(
        "The sigmoid squeezes a score into a probability, and softmax does so for several scores. "
        "Training makes the true classes as probable as it can."
    ),
    to_try=say("Place points of a third class, and compare softmax with one against the rest. Then raise the degree."),
    example=lambda language: {"table": examples.patients(language)},
    edit=editor(examples.patients, 2, "classification"),
    rival={"multi_class": "ovr"},
)
PENALTY = Lesson(
    penalty,
    title=say("Ridge and Lasso"),
    summary=say("See the weights shrink as the penalty grows, and choose it by cross-validation."),
    idea=say(
        "A penalty on the weights gives up some fit to gain steadiness. Ridge shrinks them all; the "
        "Lasso sets the least useful to exactly 0."
    ),
    to_try=say(
        "Which column does the Lasso keep longest? Set the degree to 2, and see how few of the products it needs."
    ),
    example=lambda language: {"table": examples.phones(language, 40)},
    rival={"kind": "ridge"},
)
