"""k-means round by round, the choice of k, and the dendrogram."""

from typing import Any

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.metrics import silhouette_score

from tuiyan.core.language import listing, say, sentences
from tuiyan.learn.explain import plane
from tuiyan.learn.explain.components import flattened
from tuiyan.learn.explain.words import point
from tuiyan.learn.kmeans import Assigner, lloyd
from tuiyan.working import Code, Table, Working, formula
from tuiyan.working.figures import checkpoints, clipped, curves, sample, short, some
from tuiyan.working.palette import series, tint
from tuiyan.working.scenes import Chart
from tuiyan.working.scenes.chart import around
from tuiyan.working.timeline import Frames

LISTED, MOST_LEAVES, MOST_K, SCORED = 20, 30, 10, 2000
LINKAGES = {
    "single": say("The distance between two clusters is that of their nearest rows."),
    "complete": say("The distance between two clusters is that of their farthest rows."),
    "average": say("The distance between two clusters is the mean over all pairs of their rows."),
    "ward": say("Ward's distance is the square root of twice the rise in the sum of squares that a merge causes."),
}


def _plane(working: Working, model: Any, X: np.ndarray) -> tuple[Chart, list[Any], Any]:
    names, flatten, is_editable = flattened(model, X)
    chart = working.add_scene(plane.axes(say("Plane"), names, flatten(X), is_even=True))
    return chart, plane.scatter(chart, flatten(X), np.full(len(X), -1), is_editable=is_editable), flatten


def explain_kmeans(model: Any, X: np.ndarray) -> Working:
    code, k, frames = Code.of(lloyd), model.n_clusters, Frames()
    working = Working(say("k-means"), [say("A row that is as near to two centres joins the first.")], code=code)
    working.conventions += [say("Here each column is standardized.")] * model.standardize
    chart, dots, flatten = _plane(working, model, X)
    table, drawn = (
        working.add_table(say("Clusters"), [say("Round"), say("Cluster"), say("Centre"), say("Rows")]),
        sample(len(X)),
    )
    points, rounds = Assigner(X, k, model.n_iter_, model.engine, 1), []
    for centres in lloyd(points, model.start_, model._tolerance(X), model.max_iter):
        labels = points.points.labels
        members = [
            some((np.flatnonzero(labels == c) + 1).tolist(), LISTED) if len(X) <= LISTED else int((labels == c).sum())
            for c in range(min(k, 12))
        ]
        rounds.append((centres, labels[drawn], members, points.points.sums.sum(axis=0)))
    headings = [say("Round"), say("Row"), "", *(f"d{c + 1}" for c in range(k)), say("Cluster")]
    gaps: Any = len(X) <= LISTED and k <= 6 and working.add_table(say("Distances"), headings)
    is_plus = isinstance(model.init, str) and model.init == "k-means++"
    how = (
        say("k-means++ draws each first centre from the rows, favouring those far from the centres so far.")
        if is_plus
        else None
    )
    working.add_step(
        sentences(how, say("The first centres are {centres}.", centres=some(list(map(point, model.start_))))),
        line=code.line("begin"),
    )

    def show(centres: np.ndarray) -> None:
        frames.show([chart.add_dot(place, tint(c), 9, is_square=True) for c, place in enumerate(flatten(centres))])

    show(model.start_)
    for number in checkpoints(len(rounds), 16):
        centres, labels, members, sums = rounds[number - 1]
        distances = [formula("d_{?} = ?", c + 1, short(d)) for c, d in enumerate(cdist(X[:1], centres[:6])[0])]
        working.add_step(
            say("Round {number}: each row joins its nearest centre. For the first row:", number=number),
            *distances,
            line=code.line("changes ="),
        )
        for dot, label in zip(dots, labels, strict=True):
            dot.set(series(label))
        for row, own in enumerate(cdist(X, centres) if gaps else ()):
            gaps.add_row([number, row + 1, point(X[row]), *map(short, own), labels[row] + 1])
        for c, own in enumerate(members):
            table.add_row([number, c + 1, point(centres[c]), own])
        if number < len(rounds):
            means = [
                formula(
                    r"\mu_{?} = \frac{?}{?} = ?", c + 1, point(sums[c, :-1]), sums[c, -1], point(rounds[number][0][c])
                )
                for c in range(min(k, 4))
                if sums[c, -1]
            ]
            working.add_step(say("Each centre moves to the mean of its rows."), *means, line=code.line("points.means"))
            for ends in zip(flatten(centres), flatten(rounds[number][0]), strict=True):
                chart.add(ends, "closed").appear()
            show(rounds[number][0])
    working.answer = summary(model, X)
    working.add_step(working.answer[0], line=code.line("if not changes"))  # type: ignore[arg-type]
    return working


def summary(model: Any, X: np.ndarray) -> list[Any]:
    """The centres are in the columns' own units."""
    labels, counts = model.labels_, np.bincount(model.labels_)
    means = np.array([X[labels == c].mean(axis=0) for c in np.flatnonzero(counts)[:50]])
    squares = getattr(model, "inertia_", None) or sum(
        ((X[labels == c] - X[labels == c].mean(axis=0)) ** 2).sum() for c in np.flatnonzero(counts)
    )
    if model.standardize:
        scales, centres = model._standard_units()
        means = means * scales + centres
    rows = [[c + 1, counts[c], *map(short, mean[:10])] for c, mean in zip(np.flatnonzero(counts), means, strict=False)]
    said = say(
        "{count} {count:cluster|clusters}, with a sum of squared distances of {squares}.",
        count=int((counts > 0).sum()),
        squares=short(squares),
    )
    return [said, Table(say("Centres"), [say("Cluster"), say("Rows"), *map(clipped, model.vector_names()[:10])], rows)]


def choose_k(model: Any, table: Any) -> tuple[int, Table, list[Chart]]:
    """The k of the best silhouette, on a sample of the rows; and the evidence."""
    table, found = table.iloc[sample(len(table), SCORED)], []
    X = (whole := clone(model).set_params(n_clusters=1).fit(table))._vectors(table)
    distances = cdist(X, X)
    for k in range(1, max(min(MOST_K, len(np.unique(X, axis=0)), len(X) - 1), 1) + 1):
        labels = whole.cut(k) if hasattr(whole, "cut") else clone(model).set_params(n_clusters=k).fit(table).labels_
        squares = sum(((X[labels == c] - X[labels == c].mean(axis=0)) ** 2).sum() for c in set(labels))
        found.append(
            (k, squares, silhouette_score(distances, labels, metric="precomputed") if labels.any() else np.nan)
        )
    ks, sums, scores = zip(*found, strict=True)
    headings: list[Any] = ["k", say("Sum of squares"), say("Silhouette")]
    charts = [
        curves(title, ("k", title), ks, [(None, values)], 0)
        for title, values in zip(headings[1:], (sums, scores), strict=True)
    ]
    rows = [(k, short(total), "" if np.isnan(score) else short(score)) for k, total, score in found]
    return ks[int(np.nan_to_num(scores, nan=-2).argmax())], Table(say("Choosing k"), headings, rows), charts


def explain_hierarchy(model: Any) -> Working:
    """Of many rows, only the last merges are shown."""
    X, count = model.points_, len(model.points_)
    working, first = Working(say("Hierarchical clustering"), [LINKAGES[model.linkage]]), max(count - MOST_LEAVES, 0)
    working.conventions += [say("Here each column is standardized.")] * model.standardize
    members: dict[int, list[int]] = {row: [row + 1] for row in range(count)}
    order, pending, sizes = [], [2 * count - 2], [1] * count
    while pending:
        node = pending.pop()
        order += [node] * (node < count + first)
        pending += model.children_[node - count].tolist()[::-1] if node >= count + first else []
    for number, (a, b) in enumerate(model.children_.tolist(), count):
        members[number] = sorted(members[a] + members[b])[:9]
        sizes.append(sizes[a] + sizes[b])
    names = (say("Rows in each cluster") if first else say("Row"), say("Distance"))
    chart = working.add_scene(Chart(say("Dendrogram"), names, (-0.7, len(order) - 0.3), around(model.distances_, 0)))
    chart.labels[0] = {place: sizes[node] if first else node + 1 for place, node in enumerate(order)}
    _, dots, _ = _plane(working, model, X)
    table, tips = (
        working.add_table(say("Merges"), ["#", say("Cluster"), say("Cluster"), say("Distance")]),
        {node: (float(place), 0.0) for place, node in enumerate(order)},
    )
    working.add_step(say("Begin with {count} clusters.", count=len(order)))
    for merge in range(first, count - 1):
        (a, b), height = model.children_[merge].tolist(), model.distances_[merge]
        one, other = (listing(["{", some(members[each], 8), "}"], "") for each in (a, b))
        working.add_step(
            say(
                "The nearest are {one} and {other}, at {distance}. Merge them.",
                one=one,
                other=other,
                distance=short(height),
            )
        )
        table.add_row([merge + 1, one, other, short(height)])
        chart.add([tips[a], (tips[a][0], height), (tips[b][0], height), tips[b]], "series0").appear()
        tips[count + merge] = (tips[a][0] + tips[b][0]) / 2, height
    working.answer = summary(model, X)
    working.add_step(working.answer[0])  # type: ignore[arg-type]
    if 1 < (k := model.n_clusters_) < count:
        chart.add([(x, model.distances_[-k:][:2].mean()) for x in chart.ranges[0]], "fault").appear()
    for dot, label in zip(dots, model.labels_[sample(count)], strict=True):
        dot.set(series(label))
    return working
