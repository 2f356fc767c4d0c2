"""Principal components, and how any table is laid flat for a picture."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tuiyan.core.language import say
from tuiyan.learn.explain import plane
from tuiyan.learn.pca import PCA
from tuiyan.working import Table, Working, formula
from tuiyan.working.figures import clipped, percent, sample, short, some, summed, term
from tuiyan.working.palette import heat
from tuiyan.working.scenes import Bars, Matrix

MOST_SHOWN = 10


def flattened(model: Any, X: np.ndarray) -> tuple[Any, Callable[[np.ndarray], np.ndarray], bool]:
    """The axes' names; a map from vectors to the plane; and whether that shows the table's own numbers."""
    names = model.vector_names()
    if X.shape[1] == 2 and not model.schema_.categories.any():
        return names, (lambda V: V * model.scales_ + model.means_) if model.standardize else (lambda V: V), True
    if X.shape[1] == 1 or len(X) < 2:
        return (names[0], ""), lambda V: np.column_stack([V[:, 0], np.zeros(len(V))]), False
    return ("PC1", "PC2"), PCA(2).fit(X[sample(len(X), 2000)]).transform, False


def explain(model: Any, X: np.ndarray) -> Working:
    working, names = (
        Working(say("Principal components"), [say("The covariance divides by n − 1.")]),
        list(map(clipped, model.vector_names()[:MOST_SHOWN])),
    )
    working.conventions += [say("Here each column is standardized.")] * model.standardize
    axes, flatten, is_own = flattened(model, X)
    chart = working.add_scene(plane.axes(say("Plane"), axes, flatten(X), is_even=True))
    plane.scatter(chart, flatten(X), None, is_editable=is_own)
    working.add_step(say("Subtract the means, ({means}).", means=some(list(map(short, model.mean_)), 8, ", ")))
    covariance = np.atleast_2d(np.cov(X[:, :MOST_SHOWN].T))
    matrix, bars = (
        working.add_scene(Matrix(say("Covariance"), names, names)),
        working.add_scene(Bars(say("Share of the variance"))),
    )
    a, b, c = map(term, covariance.ravel()[[0, 1, -1]]) if X.shape[1] == 2 else (None,) * 3
    equation = [formula(r"(? - \lambda)(? - \lambda) - ?^2 = 0", a, c, b)] * (X.shape[1] == 2)
    working.add_step(say("Work out the covariance matrix, and find its eigenvalues."), *equation)
    table = working.add_table(say("Covariance"), ["", *names])
    for name, row in zip(names, covariance, strict=True):
        table.add_row([name, *map(short, row)])
    for cell, item in matrix.cells.items():
        item.set(heat(covariance[cell] / (abs(covariance).max() or 1)), short(covariance[cell]))
    rows, shown = (
        [],
        zip(model.components_[:MOST_SHOWN], model.explained_variance_, model.explained_variance_ratio_, strict=False),
    )
    for number, (vector, value, share) in enumerate(shown, 1):
        gaps = X[0] - model.mean_
        first = formula(
            "z_{?} = ? = ?",
            number,
            summed([formula(r"? \times ?", term(v), term(g)) for v, g in zip(vector[:5], gaps, strict=False)], 4),
            short(vector @ gaps),
        )
        said = say(
            "Component {number} lies along ({vector}), with {share} of the variance. "
            "λ is that variance, and z the first row's place on it.",
            number=number,
            vector=some(list(map(short, vector)), 6, ", "),
            share=percent(share),
        )
        working.add_step(said, formula(r"\lambda_{?} = ?", number, short(value)), first)
        bars.add(f"PC{number}", share, percent(share)).appear()
        rows.append([f"PC{number}", short(value), percent(share), *map(short, vector[:MOST_SHOWN])])
        if number <= 2:
            chart.add(
                flatten(model.mean_ + np.outer((-2, 2), vector) * value**0.5), "path" if number == 1 else "current"
            ).appear()
        if number == 1 and is_own:
            own = X[sample(len(X), 80)]
            feet = model.mean_ + np.outer((own - model.mean_) @ vector, vector)
            chart.add_segments(np.column_stack([flatten(own), flatten(feet)]), "dropped").appear()
    kept = say(
        "{count} {count:component keeps|components keep} {share} of the variance.",
        count=model.n_components_,
        share=percent(model.explained_variance_ratio_.sum()),
    )
    working.answer = [kept, Table(say("Components"), ["", "λ", say("Share of the variance"), *names], rows)]
    return working
