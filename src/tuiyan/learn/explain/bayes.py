"""Naive Bayes: its tables of probabilities, and one row's product for each class."""

from typing import Any

import numpy as np
from scipy import sparse, stats

from tuiyan.core.errors import InputError
from tuiyan.core.language import listing, say, sentences
from tuiyan.learn.bayes import NEVER, MultinomialNB
from tuiyan.working import Formula, Working, formula
from tuiyan.working.figures import clipped, percent, short
from tuiyan.working.formulas import joined
from tuiyan.working.palette import tint
from tuiyan.working.scenes import Bars

MOST_CLASSES, MOST_COLUMNS, MOST_VALUES = 6, 12, 8


def explain(model: Any, X: Any) -> Working:
    """`X` is one encoded row."""
    logs = (model._log_likelihood(X) + np.log(np.maximum(model.class_prior_, 1e-300)))[0]
    if np.isneginf(logs).all():
        raise InputError(
            say("Every class gives this row a probability of 0. Smoothing is the cure: raise alpha."), "alpha"
        )
    row, shown = (
        X.toarray()[0] if sparse.issparse(X) else X[0],
        np.sort(np.argsort(-logs, kind="stable")[:MOST_CLASSES]),
    )
    names, chances = (
        [clipped(str(name)) for name in model.classes_],
        np.exp(logs - logs.max()) / np.exp(logs - logs.max()).sum(),
    )
    smoothing = (
        say("{alpha} is added to every count of a value (Laplace smoothing).", alpha=model.alpha)
        if model.alpha
        else say("There is no smoothing.")
    )
    working = Working(say("Naive Bayes"), [smoothing, say("A missing or new value is left out of the product.")])
    table = working.add_table(say("Probabilities"), ["", *(names[k] for k in shown)])
    extra = model.alpha * model.smooth_prior
    priors = [_fraction(model.class_count_[k], model.class_count_.sum(), extra, len(names)) for k in shown]
    working.add_step(
        say("The prior of each class is its share of the rows."),
        *(formula("P(?) = ?", names[k], p[0]) for k, p in zip(shown, priors, strict=True)),
    )
    table.add_row([say("prior"), *(p[2] for p in priors)])
    factors = [[p[1]] for p in priors]
    is_counts = isinstance(model, MultinomialNB)
    features = np.flatnonzero(np.nan_to_num(row)) if is_counts else np.arange(len(row))
    for feature in features[:MOST_COLUMNS].tolist():
        column, value = model.schema_.columns[feature], row[feature]
        event = column.name if is_counts else listing([column.name, column.spelled(value)], " = ")
        if is_counts:
            counts = model.feature_count_
            own = [_fraction(counts[k, feature], counts[k].sum(), model.alpha, len(row)) for k in shown]
            rows, own = (
                [[column.name, *(p[2] for p in own)]],
                [(a, formula("(?)^{?}", b, short(value)), c) for a, b, c in own],
            )
        elif model._counted()[feature]:
            values, counts = model.tables()[model._counted()[:feature].sum()]
            every = [
                [_fraction(counts[k, v], counts[k].sum(), model.alpha, len(values)) for k in shown]
                for v in range(len(values))
            ]
            rows = [
                [listing([column.name, column.spelled(v)], " = "), *(p[2] for p in each)]
                for v, each in zip(values[:MOST_VALUES], every, strict=False)
            ]
            own = every[values.tolist().index(value)] if value in values else []
        else:
            place = (~model._counted()[:feature]).sum()
            normals = list(zip(model.theta_[shown, place], np.sqrt(model.var_[shown, place]), strict=True))
            rows = [[column.name, *(f"μ = {short(mean):g}, σ = {short(spread):g}" for mean, spread in normals)]]
            own = [] if np.isnan(value) else [_density(value, *each) for each in normals]
        formulas = [formula(r"P(? \mid ?) = ?", event, names[k], p[0]) for k, p in zip(shown, own, strict=False)]
        working.add_step(
            say("In each class, how likely is {event}?", event=event)
            if own
            else say("{column} is missing", column=column.name),
            *formulas,
        )
        for cells in rows:
            table.add_row(cells)
        for product, p in zip(factors, own, strict=False):
            product.append(p[1])
    bars = working.add_scene(Bars(say("Posterior")))
    for k, product in zip(shown, factors, strict=True):
        terms = [*product, *[formula(r"\cdots")] * (len(features) > MOST_COLUMNS)]
        result = (
            formula("e^{?}", short(logs[k]))
            if NEVER < logs[k] < -600
            else formula("?", float(f"{np.exp(min(logs[k], 700)):.3g}"))
        )
        working.add_step(
            say("Multiply for {label}.", label=names[k]), formula("? = ?", joined(r"\times", terms), result)
        )
    verdict = say("So {target} = {value}.", target=model._target_name, value=str(model.classes_[logs.argmax()]))
    odds = say(
        "Divided by their sum: {shares}.", shares=listing(listing([names[k], percent(chances[k])], " ") for k in shown)
    )
    working.add_step(sentences(odds, verdict))
    for k in shown:
        bars.add(names[k], chances[k], percent(chances[k]), tint(k)).appear()
    working.answer = [sentences(verdict, say("Its probability is {share}.", share=percent(chances.max())))]
    if logs.max() < NEVER and not model.alpha:
        working.answer = [say("Every class has a factor of 0, so the row has no probability. Smooth the counts.")]
    return working


def _fraction(count: float, total: float, alpha: float, values: int) -> tuple[Formula, Formula, Any]:
    """Worked out; as a factor; and for a table."""
    top, bottom = short(count + alpha), short(total + alpha * values)
    plain = formula(r"\frac{?}{?}", top, bottom)
    worked = (
        formula(r"\frac{? + ?}{? + ?} = ?", short(count), alpha, short(total), short(alpha * values), plain)
        if alpha
        else plain
    )
    return worked, plain, listing([top, bottom], "/")


def _density(x: float, mean: float, spread: float) -> tuple[Formula, Formula, Any]:
    height, numbers = (
        float(f"{stats.norm.pdf(x, mean, spread):.4g}"),
        (short(spread), short(x), short(mean), short(spread)),
    )
    return (
        formula(r"\frac{1}{\sqrt{2\pi} \times ?} e^{-(? - ?)^2 / (2 \times ?^2)} = ?", *numbers, height),
        formula("?", height),
        height,
    )
