"""Exercises on learning from tables."""

import random
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from tuiyan.core.language import listing, say, sentences
from tuiyan.files.source import Source
from tuiyan.quiz.exercise import Exercise, Part, are_apart, numbers
from tuiyan.working import Table, Working
from tuiyan.working.figures import short

CLASSES = "NY"
Columns = dict[str, list[str]]


def _points(random: random.Random, count: int) -> tuple[list[int], list[int], Table]:
    xs = sorted(random.sample(range(7), count))
    ys = [random.randint(1, 4) + x * random.randint(1, 2) for x in xs]
    return (xs, ys, Table(None, ["x", *xs], [["y", *ys]])) if len(set(ys)) > 1 else _points(random, count)


def _line(xs: list[int], ys: list[int], **settings: Any) -> Any:
    from tuiyan.lessons.learn import line

    return line(
        Source.from_text("x,y\n" + "".join(f"{x},{y}\n" for x, y in zip(xs, ys, strict=True)), "points.csv"),
        record=True,
        **settings,
    )


def least_squares(random: random.Random, level: int) -> Exercise | None:
    xs, ys, table = _points(random, level + 2)
    if sum(xs) % len(xs) or sum(ys) % len(ys) or (found := _line(xs, ys)).result["loss"] < 0.01:
        return None
    w, b = found.result["w"], found.result["b"]
    parts = [
        numbers(say("The means of x and y"), [np.mean(xs), np.mean(ys)]),
        numbers("w", w),
        numbers("b", b),
        numbers(say("The prediction at x = 8"), 8 * w + b),
    ]
    return (
        Exercise([say("Fit y = w x + b by least squares."), table], parts, lambda: [found.working])
        if abs(20 * w - round(20 * w)) < 1e-6
        else None
    )


def descent(random: random.Random, level: int) -> Exercise | None:
    xs, ys, table = _points(random, (2, 4, 4)[level - 1])
    start, rate = np.array([random.randint(0, 2), random.randint(0, 2)]), random.choice((0.01, 0.02, 0.04))
    runs = [
        _line(xs, ys, method="batch", learning_rate=rate, iterations=count, start=f"{start[0]}, {start[1]}")
        for count in range(1, 2 + (level == 3))
    ]
    after = [np.array([each.result["w"], each.result["b"]]) for each in runs]
    gradient, factors = (
        (start - after[0]) / rate,
        ((say("the loss has no ½"), 2), (say("the loss is a sum and not a mean"), len(xs))),
    )
    parts = [
        numbers("∂L/∂w, ∂L/∂b", gradient, *((name, factor * gradient) for name, factor in factors)),
        numbers(
            say("w and b after one step"),
            after[0],
            *((name, start - rate * factor * gradient) for name, factor in factors),
        ),
    ]
    parts += [numbers(say("w and b after two steps"), after[-1])] * (level == 3)
    given = say(
        "The model is y = w x + b, and L is half the mean squared error. Start from w = {w}, b = "
        "{b}, with the learning rate {rate}. Each step uses all the points.",
        w=int(start[0]),
        b=int(start[1]),
        rate=rate,
    )
    return Exercise([given, table], parts, lambda: [runs[-1].working]) if abs(gradient).min() > 0.1 else None


def _cases(random: random.Random, level: int) -> tuple[Columns, list[str], Table] | None:
    count = 4 + 2 * level
    columns = {
        name: random.choices(values, k=count)
        for name, values in list({"a": "pq", "b": "rst" if level > 1 else "rs", "c": "uv"}.items())[: 2 + (level == 3)]
    }
    labels = random.choices(CLASSES, k=count)
    if min(map(labels.count, CLASSES)) < 2 + (level > 1) or any(
        len(set(each)) < 2 + (name == "b" and level > 1) for name, each in columns.items()
    ):
        return None
    table = Table(None, ["", *range(1, count + 1)], [[name, *each] for name, each in (columns | {"y": labels}).items()])
    return columns, labels, table


def _frames(columns: Columns, labels: list[str]) -> tuple[Any, Any]:
    import pandas as pd

    return pd.DataFrame(columns), pd.Series(labels, name="y")


def entropy(labels: Sequence[str]) -> float:
    from tuiyan.learn.trees.criteria import Criterion

    return -Criterion("entropy", 1, 0).purity([len(labels), len(labels), *Counter(labels).values()]) / len(labels)


def gain_of(values: Sequence[str], labels: Sequence[str]) -> float:
    branches = [
        [label for own, label in zip(values, labels, strict=True) if own == each] for each in sorted(set(values))
    ]
    return max(entropy(labels) - sum(len(each) * entropy(each) for each in branches) / len(labels), 0.0)


def first_split(columns: Columns, labels: list[str]) -> Working:
    from tuiyan.learn import DecisionTreeClassifier

    stump = DecisionTreeClassifier(criterion="entropy", max_depth=1, engine="python", record=True)
    return stump.fit(*_frames(columns, labels)).working_


def gain(random: random.Random, level: int) -> Exercise | None:
    if not (cases := _cases(random, level)):
        return None
    columns, labels, table = cases
    found = {name: gain_of(values, labels) for name, values in columns.items()}
    if min(shown := list(map(short, found.values()))) < 0.02 or not are_apart(shown, 0.03):
        return None
    parts = [
        numbers(name, value, (say("the logarithm is natural"), value * np.log(2)))
        for name, value in [("H(y)", entropy(labels)), *((f"Gain({name})", found[name]) for name in columns)]
    ]
    parts.append(Part(say("The attribute at the root"), "set", [max(found, key=found.__getitem__)]))
    return Exercise(
        [say("Each column is an example, and y is its class. Use ID3, with logarithms to base 2."), table],
        parts,
        lambda: [first_split(columns, labels)],
    )


def naive_bayes(random: random.Random, level: int) -> Exercise | None:
    from tuiyan.learn import CategoricalNB
    from tuiyan.learn.explain.bayes import explain

    if not (cases := _cases(random, level)):
        return None
    (X, y), table, alpha = _frames(*cases[:2]), cases[2], int(level > 1)
    asked = X.head(1).assign(**{name: random.choice(sorted(set(X[name]))) for name in X})
    models = [
        CategoricalNB(alpha=each, smooth_prior=on_prior, engine="python").fit(X, y)
        for each, on_prior in ((alpha, False), (1 - alpha, False), (alpha, True))
    ]
    joints = [np.exp(each.predict_joint_log_proba(asked))[0] for each in models]
    if joints[0].min() < 0.01 or not are_apart(joints[0], 0.01) or not joints[1].any():
        return None
    names = (
        say("there is no smoothing") if alpha else say("1 is added to each count"),
        say("the priors are smoothed too"),
    )
    parts = [
        numbers(say("P(y) P(x | y), for N and then Y"), joints[0], *zip(names, joints[1:], strict=True)),
        numbers(
            "P(Y | x)",
            joints[0][1] / joints[0].sum(),
            *((name, each[1] / each.sum()) for name, each in zip(names, joints[1:], strict=True)),
        ),
        Part(say("The class"), "set", [CLASSES[joints[0].argmax()]]),
    ]
    rule = say("Add 1 to each count of a value, but not to the priors.") if alpha else say("Use no smoothing.")
    given = sentences(
        say(
            "Each column is an example, and y is its class. Classify x, with {values}, by naive Bayes.",
            values=listing(f"{name} = {asked[name][0]}" for name in X),
        ),
        rule,
    )
    return Exercise([given, table], parts, lambda: [explain(models[0], models[0]._encode(asked))])


def k_means(random: random.Random, level: int) -> Exercise | None:
    from tuiyan.learn import KMeans

    k, names = 2 + (level == 3), "ABCDEFGH"[: (5, 7, 8)[level - 1]]
    points = np.array([divmod(each, 10) for each in random.sample(range(100), len(names))], float)
    squares = np.square(points[:, None] - points[:k]).sum(axis=2)
    if np.diff(np.sort(squares)[:, :2]).min() == 0 or np.bincount(squares.argmin(axis=1)).min() < 2:
        return None
    model = KMeans(k, init=points[:k], n_init=1, max_iter=1, engine="python", n_jobs=1)
    centres = model.fit(points).cluster_centers_
    if (model.predict(points) == squares.argmin(axis=1)).all():  # Some point has to change sides.
        return None
    parts = [
        Part(
            say("The points that go to centre {number}", number=n + 1),
            "set",
            [name for name, own in zip(names, squares.argmin(axis=1), strict=True) if own == n],
        )
        for n in range(k)
    ]
    parts += [
        numbers(say("Centre {number} afterwards: x, y", number=n + 1), centre) for n, centre in enumerate(centres)
    ]
    given = say(
        "Do one round of k-means, by Euclidean distance. The centres start at {names}.", names=listing(names[:k])
    )
    return Exercise(
        [given, Table(None, ["", *names], [[axis, *row] for axis, row in zip("xy", points.T.tolist(), strict=True)])],
        parts,
        lambda: [model.set_params(record=True).fit(points).working_],
    )
