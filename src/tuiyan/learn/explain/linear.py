"""A fitted linear model: its equation, and one row put through it."""

from typing import Any

import numpy as np
from numpy.polynomial import Polynomial
from scipy import sparse

from tuiyan.core.language import listing, say
from tuiyan.learn import catalogue
from tuiyan.learn.base import Data
from tuiyan.working import Formula, Table, Working, formula
from tuiyan.working.figures import clipped, curves, sample, short, summed, term
from tuiyan.working.formulas import joined
from tuiyan.working.palette import series
from tuiyan.working.scenes import Bars, Chart
from tuiyan.working.scenes.chart import around
from tuiyan.working.timeline import Frames

MOST_TERMS, STEP_TERMS, MOST_WEIGHTS, MOST_SCORES = 6, 4, 30, 8


def in_own_units(model: Any) -> tuple[np.ndarray, np.ndarray] | None:
    """The weights for the columns as they were given, if they were only standardized."""
    w, b = np.atleast_2d(model.coef_), np.atleast_1d(model.intercept_)
    if not model.standardize:
        return w, b
    scales, means = model._standard_units()
    if model.degree > 1:
        # Far from 0 or of high degree, the terms nearly cancel, and four figures of each would mislead.
        if len(scales) > 1 or model.degree > 4 or abs(means[0]) > 5 * scales[0] or not model.is_centred_:
            return None
        powers = [(Polynomial([-means[0], 1]) / scales[0]) ** n for n in range(1, model.degree + 1)]
        terms = w @ [np.pad(each.coef, (0, model.degree - each.degree())) for each in powers]
        return terms[:, 1:], b + terms[:, 0]
    return w / scales, b - w / scales @ means * model.is_centred_


def equations(model: Any) -> list[Any]:
    own = in_own_units(model)
    (w, b), names, said = own or (np.atleast_2d(model.coef_), np.atleast_1d(model.intercept_)), model.vector_names(), []
    names = [f"[{name}]" if "=" in name else name for name in names]  # 1 if it is so, and otherwise 0.
    for label, weights, intercept in zip(_score_names(model)[:MOST_SCORES], w, b, strict=False):
        used = np.flatnonzero(weights)
        terms = [
            listing(["−" if weights[j] < 0 else "+", figures(abs(weights[j])), "×", names[j]], " ") for j in used[:12]
        ]
        said.append(listing([label, "=", figures(intercept), *terms, *["+ …"] * (len(used) > 12)], " "))
    return said if own else [*said, say("Here each column is standardized.")]


def figures(value: float) -> float:
    return float(f"{value:.4g}") if abs(value) < 1000 else short(value)


def _score_names(model: Any) -> list[Any]:
    if not hasattr(model, "classes_"):
        return [model._target_name]
    return [f"z({clipped(str(name))})" for name in model.classes_[-len(model.coef_) :]]


def row_through(model: Any, x: np.ndarray) -> list[Formula]:
    """Its scores, and for classes their probabilities."""
    w, b = np.atleast_2d(model.coef_), np.atleast_1d(model.intercept_)
    scores, formulas = w @ x + b, []
    for weights, intercept, score in zip(w[:4], b, scores, strict=False):
        terms = [
            formula(r"? \times ?", term(weights[j]), term(x[j])) for j in np.flatnonzero(weights * x)[: MOST_TERMS + 1]
        ]
        formulas.append(
            formula("z = ? = ?", summed([formula("?", short(intercept)), *terms], MOST_TERMS), short(score))
        )
    if hasattr(model, "classes_"):
        chances = model._chances(scores[None])[0]
        if len(scores) == 1:
            return [
                *formulas,
                formula(
                    r"P(?) = \frac{1}{1 + e^{?}} = ?", str(model.classes_[-1]), short(-scores[0]), short(chances[-1])
                ),
            ]
        part = r"\sigma(?)" if getattr(model, "multi_class", None) == "ovr" else "e^{?}"
        parts = [formula(part, short(score)) for score in scores]
        formulas.append(
            formula(
                r"P(?) = \frac{?}{?} = ?",
                str(model.classes_[chances.argmax()]),
                parts[chances.argmax()],
                summed(parts, 5),
                short(chances.max()),
            )
        )
    return formulas


def descent_step(
    name: str,
    errors: np.ndarray,
    inputs: np.ndarray | None,
    old: float,
    new: float,
    rate: float,
    *,
    times: int = 1,
    pull: float = 0,
    push: Formula | None = None,
) -> list[Formula]:
    """A weight's gradient and its update. An intercept has no `inputs`. The gradient is `times` the mean of error ×
    input, plus the penalty's `pull`. `push` is what momentum adds to the step.
    """
    slope = times * np.mean(errors if inputs is None else errors * inputs) + pull
    terms = [
        term(error) if inputs is None else formula(r"? \times ?", term(error), term(inputs[row]))
        for row, error in enumerate(errors[: STEP_TERMS + 1])
    ]
    mean = formula(r"\frac{?}{?}(?)", times, len(errors), summed(terms, STEP_TERMS))
    gradient = joined("+", [mean, *[term(pull, 4)] * bool(pull)])
    move = formula(r"? - ? \times ?", short(old, 4), short(rate, 4), term(slope, 4))
    return [
        formula(rf"\frac{{\partial L}}{{\partial {name}}} = ? = ?", gradient, short(slope, 4)),
        formula(rf"{name} \leftarrow ? = ?", joined("+", [move, push] if push else [move]), short(new, 4)),
    ]


def weights_table(model: Any) -> Table:
    w, names = np.atleast_2d(model.coef_)[:MOST_SCORES], model.vector_names()
    rows = [
        [names[j], *map(figures, w[:, j])]
        for j in np.sort(np.argsort(-abs(w).max(axis=0), kind="stable")[:MOST_WEIGHTS])
    ]
    title = say("Weights of the standardized columns") if model.standardize else say("Weights")
    return Table(title, [say("Column"), *_score_names(model)[:MOST_SCORES]], rows)


def explain(model: Any, data: Data) -> Working:
    working, names, w = Working(catalogue.title_of(model)), model.vector_names(), np.atleast_2d(model.coef_)
    working.conventions = [say("Here each column is standardized.")] * model.standardize
    working.add_step(*objective(model))
    if hasattr(model, "path_"):
        _tell_path(working, model, names)
    elif hasattr(model, "loss_curve_"):
        epochs = range(1, model.n_iter_ + 1)
        working.add_scene(
            curves(
                say("Loss"), (say("Epoch"), say("Loss on the training rows")), epochs, [(None, model.loss_curve_)], 0
            )
        )
    elif (
        not hasattr(model, "classes_")
        and not hasattr(model, "max_iter")
        and w.size <= 4
        and not sparse.issparse(data.X)
    ):
        _tell_normal_equations(working, model, data)
    first = data.X[[0]].toarray()[0] if sparse.issparse(data.X) else data.X[0]
    working.add_step(say("For the first row:"), *row_through(model, first))
    bars = working.add_scene(Bars(say("Weights")))
    for j in np.argsort(-abs(w[-1]), kind="stable")[:15]:
        bars.add(clipped(names[j], 24), w[-1, j], figures(w[-1, j]), "tint0" if w[-1, j] > 0 else "tint1")
    working.answer += [*equations(model), *separation(model, data), weights_table(model)]
    return working


def separation(model: Any, data: Data) -> list[Any]:
    if (
        getattr(model, "C", 0) < 1e6
        or (model._chances(data.X @ model.coef_.T + model.intercept_).argmax(axis=1) != data.y).any()
    ):
        return []
    return [
        say(
            "The classes are separable, so without a penalty the weights could grow for ever. Trust "
            "their direction, not their size."
        )
    ]


def objective(model: Any) -> tuple[Any, Formula]:
    name = type(model).__name__
    if hasattr(model, "classes_"):
        penalty = (
            formula(r"\frac{1}{2Cn} \|w\|^2, \; C = ?", model.C)
            if hasattr(model, "C")
            else formula(r"\frac{?}{2} \|w\|^2", model.alpha)
        )
        is_ovr = getattr(model, "multi_class", None) == "ovr" and len(model.classes_) > 2
        sentence = (
            say("For each class against the rest, minimise:")
            if is_ovr
            else say("Minimise the cross-entropy, with a penalty:")
        )
        return sentence, formula(r"-\frac{1}{n} \sum \ln p(y) + ?", penalty)
    penalties = {
        "Lasso": r" + \alpha \sum |w|",
        "Ridge": r" + \alpha \sum w^2",
        "SGDRe": r" + \frac{\alpha}{2} \sum w^2",
    }
    squares = r"\frac{1}{2n} " * name.startswith(("Lasso", "SGD")) + r"\sum (w \cdot x + b - y)^2"
    return say("Minimise:"), formula(squares + penalties.get(name[:5], ""))


def _tell_normal_equations(working: Working, model: Any, data: Data) -> None:
    A = np.column_stack([data.X, *[np.ones(len(data))] * model.fit_intercept])
    unknowns = [formula(f"w_{j + 1}") for j in range(data.X.shape[1])] + [formula("b")] * model.fit_intercept
    gram = A.T * data.all_weights @ A + getattr(model, "alpha", 0) * np.diag(np.arange(A.shape[1]) < data.X.shape[1])
    rows = zip(gram, data.all_weights * data.y @ A, strict=True)
    lines = [
        formula(
            "? = ?", joined("+", [formula("? ?", term(a), u) for a, u in zip(row, unknowns, strict=True)]), short(right)
        )
        for row, right in rows
    ]
    working.add_step(say("Setting each derivative to 0 gives the normal equations."), *lines)
    solution = [
        formula("? = ?", u, figures(value))
        for u, value in zip(unknowns, [*model.coef_, model.intercept_], strict=False)
    ]
    working.add_step(say("Solve them."), *solution)


def _tell_path(working: Working, model: Any, names: list[str]) -> None:
    xs, shown = (
        np.log10(np.maximum(model.alphas_, 1e-12)),
        np.argsort(-abs(model.path_).max(axis=0), kind="stable")[:12],
    )
    legend = [(series(n), clipped(names[j])) for n, j in enumerate(shown[:6])]
    chart = working.add_scene(
        Chart(say("Path"), ("log₁₀ α", say("Weights")), (xs.min(), xs.max()), around(model.path_, 0), legend)
    )
    errors = working.add_scene(
        curves(say("Cross-validation"), ("log₁₀ α", say("Mean squared error")), xs, [(None, model.errors_)])
    )
    for n, j in enumerate(shown):
        chart.add(np.column_stack([xs, model.path_[:, j]]), series(n) if n < 6 else "closed")
    table = working.add_table(say("Path"), ["α", say("Mean squared error"), *(clipped(names[j]) for j in shown[:8])])
    frames, best = Frames(), int(model.errors_.argmin())
    for place in [*sample(len(xs), 20), best]:
        alpha, count = figures(model.alphas_[place]), int(np.count_nonzero(model.path_[place]))
        working.add_step(
            say(
                "At α = {alpha}, {count} {count:weight is|weights are} not 0, and the error on unseen rows is {error}.",
                alpha=alpha,
                count=count,
                error=short(model.errors_[place]),
            )
        )
        table.add_row([alpha, short(model.errors_[place]), *map(short, model.path_[place, shown[:8]])])
        frames.show([each.add([(xs[place], y) for y in each.ranges[1]], "fault") for each in (chart, errors)])
    working.answer.append(say("Cross-validation chooses α = {alpha}.", alpha=figures(model.alpha_)))
