"""`tuiyan learn neighbours`, `bayes`, `semi` and `rules`."""

from typing import Annotated, Any, Literal, Unpack

import numpy as np
import pandas as pd

from tuiyan import learn
from tuiyan.core.errors import one_of, whole_number
from tuiyan.core.language import Language, say, sentences
from tuiyan.files.source import PathOrSource
from tuiyan.learn import catalogue, examples
from tuiyan.learn.base import Data
from tuiyan.learn.baskets import read_baskets
from tuiyan.learn.evaluation import with_unlabelled
from tuiyan.learn.explain import associations
from tuiyan.learn.explain import bayes as products
from tuiyan.learn.explain import neighbours as votes
from tuiyan.learn.explain.report import how_read
from tuiyan.learn.explain.words import describe_row
from tuiyan.learn.neighbours import Metric
from tuiyan.lessons.common import BRUSH, SEED, Brush
from tuiyan.lessons.fields import About
from tuiyan.lessons.learn import options as o
from tuiyan.lessons.learn.points import Points, editor
from tuiyan.lessons.lesson import Edit, Lesson, Report, Typed
from tuiyan.working import Table, Working
from tuiyan.working.figures import percent

K = About(say("Number of neighbours"), flag="k", per_side=True)
METRIC = About(
    say("Distance"), titles={"euclidean": say("Straight line"), "manhattan": say("Manhattan")}, per_side=True
)
WEIGHTS = About(say("Weights"), titles={"uniform": say("Equal"), "distance": say("1 over the distance")}, advanced=True)
KINDS = {
    "gaussian": say("Normal distributions"),
    "categorical": say("Categories"),
    "multinomial": say("Counts of events"),
}
KIND = About(say("Treat numbers as"), titles=KINDS)
ALPHA = About(say("Smoothing"), say("Added to every count: 1 is Laplace's, and 0 is none."), per_side=True)
SMOOTH_PRIOR = About(say("Smooth the priors too"), advanced=True)
SAMPLE_VARIANCE = About(say("Divide variances by n − 1"), advanced=True)
METHOD = About(
    say("Method"), titles={name: catalogue.TITLES[name] for name in ("propagation", "self-training")}, per_side=True
)
LABELS = About(
    say("Labels to keep"), say("If every row has a label, all but this many are hidden. The default is 3 a class.")
)
BASKETS = About(
    say("Baskets"),
    say("A basket a line; or a basket's number and an item on each; or a column of 1 and 0 for each item."),
    positional=True,
)
SUPPORT = About(
    say("Least support"), say("A share of the baskets or, above 1, a number. By default 1%, and at least 2 baskets.")
)
CONFIDENCE = About(say("Least confidence"))
LENGTH = About(say("Most items in a set"), advanced=True)


def neighbours(
    table: Annotated[PathOrSource | None, o.TABLE] = None,
    *,
    target: Annotated[str | None, o.TARGET] = None,
    row: Annotated[str | None, o.ROW] = None,
    k: Annotated[int, K] = 5,
    metric: Annotated[Metric, METRIC] = "euclidean",
    brush: Annotated[Brush, BRUSH] = "1",
    weights: Annotated[Literal["uniform", "distance"], WEIGHTS] = "uniform",
    standardize: Annotated[bool, o.STANDARDIZE] = False,
    record: bool = False,
    language: Language = "en",
    **options: Unpack[o.Reading],
) -> Report:
    data = o.read(table or examples.two_arcs(language), target, dict(options))
    settings = {
        "n_neighbors": whole_number("k", k, 1),
        "metric": metric,
        "weights": weights,
        "standardize": standardize,
    }
    model = catalogue.make("knn", data.task, settings).fit(data.raw, data.y)
    X = model._encode(data.X)
    is_flat = X.shape[1] == 2 and not model.schema_.categories.any() and not np.isnan(X).any()
    asked, notes = o.typed_row(row, model)
    if asked is None:
        asked = X.mean(axis=0).round(1) if is_flat else X[0]
    numbers = np.sort([*data.X.index, *data.unlabelled.index]).searchsorted(data.X.index) + 1
    working = votes.explain(
        model, asked, model.schema_.names, X if is_flat and not np.isnan(asked).any() else None, numbers
    )
    working.answer[:0] = [sentences(describe_row(asked, model), *notes), working.steps[0].sentence][: 1 + (k > len(X))]
    working.answer += [*how_read(data), *working.tables * (not record)]
    distances, rows = model._nearest(model._expanded(asked[None], True))
    return Report(
        {"rows": numbers[rows[0]], "distances": distances[0], "prediction": model.predict(o.as_row(asked, model))[0]},
        working,
    )


def _edit_neighbours(values: dict[str, Any], edit: Edit, language: Language) -> Typed:
    if edit.target(0)[0] != "query":
        return editor(examples.two_arcs, 2, "classification", is_even=True)(values, edit, language)
    points = Points(values.get("table") or examples.two_arcs(language), 2, "classification")
    return {"row": "{:g}, {:g}".format(*points.clicked(edit, is_even=True))}


def bayes(
    table: Annotated[PathOrSource | None, o.TABLE] = None,
    *,
    target: Annotated[str | None, o.TARGET] = None,
    row: Annotated[str | None, o.ROW] = None,
    alpha: Annotated[float, ALPHA] = 1.0,
    numbers: Annotated[Literal["gaussian", "categorical", "multinomial"], KIND] = "gaussian",
    smooth_prior: Annotated[bool, SMOOTH_PRIOR] = False,
    sample_variance: Annotated[bool, SAMPLE_VARIANCE] = False,
    record: bool = False,
    language: Language = "en",
    **options: Unpack[o.Reading],
) -> Report:
    data = o.read(table or examples.spam(language), target, {**options, "task": "classification"})
    kind = {"gaussian": learn.GaussianNB, "categorical": learn.CategoricalNB, "multinomial": learn.MultinomialNB}[
        one_of("numbers", numbers, list(KINDS))
    ]
    more: dict[str, Any] = {"ddof": 1} if sample_variance and numbers == "gaussian" else {}
    model = kind(alpha=alpha, smooth_prior=smooth_prior, **more).fit(data.raw, data.y)
    asked, notes = o.typed_row(row, model)
    if asked is None:
        asked = model._encode(data.X.head(1))[0]
    working = products.explain(model, asked[None])
    working.answer.insert(0, sentences(describe_row(asked, model), *notes))
    working.answer += [*how_read(data), *working.tables * (not record)]
    return Report({"classes": model.classes_, "probabilities": model.predict_proba(o.as_row(asked, model))[0]}, working)


def semi(
    table: Annotated[PathOrSource | None, o.TABLE] = None,
    *,
    target: Annotated[str | None, o.TARGET] = None,
    method: Annotated[Literal["propagation", "self-training"], METHOD] = "propagation",
    labels: Annotated[int | None, LABELS] = None,
    seed: Annotated[int, SEED] = 0,
    record: bool = False,
    language: Language = "en",
    **options: Unpack[o.Reading],
) -> Report:
    """Labels are hidden, to give a score, only if every row has one or the user asks."""
    data = o.read(table or examples.many_arcs(language), target, {**options, "task": "classification"})
    codes, count = pd.factorize(data.y)[0], len(data.y)
    usual = count if len(data.unlabelled) else min(3 * (codes.max() + 1), count)
    kept = whole_number("labels", labels or usual, codes.max() + 1, count)
    order = np.random.default_rng(whole_number("seed", seed)).permutation(count)
    turns = pd.Series(codes[order]).groupby(codes[order]).cumcount().to_numpy()  # The classes take turns to keep one.
    is_hidden = np.isin(np.arange(count), order[np.argsort(turns, kind="stable")[kept:]])
    X, y = with_unlabelled(data, data.X, data.y.astype(object).mask(is_hidden, None))
    model = catalogue.make(one_of("method", method, list(METHOD.titles)), data.task, {}).fit(X, y)
    alone = (
        learn.KNeighborsClassifier(1, standardize=True)
        if method == "propagation"
        else learn.LogisticRegression(standardize=True)
    )
    guesses = alone.fit(data.X[~is_hidden], data.y[~is_hidden]).predict(X)
    working = model._explain(Data(model._encode(X), pd.Index(model.classes_).get_indexer(y), None))
    result = {"lines": X.index.to_numpy(), "labels": model.transduction_, "labels_alone": guesses}
    if is_hidden.any():
        own, other = (np.mean(each[:count][is_hidden] == data.y[is_hidden]) for each in (model.transduction_, guesses))
        facts = {
            "count": int(is_hidden.sum()),
            "score": percent(own),
            "model": catalogue.title_of(alone),
            "alone": percent(other),
        }
        working.answer.append(
            say(
                "Of {count:,} hidden labels, it gets {score} right. {model}, from the labelled rows "
                "alone, gets {alone}.",
                **facts,
            )
        )
        result |= {"accuracy": own, "labelled_alone": other}
    if rows := list(zip(X.index, model.transduction_, guesses, strict=True))[count:]:
        working.answer.append(
            Table(say("Predictions"), [say("Line"), catalogue.title_of(model), catalogue.title_of(alone)], rows[:1000])
        )
    return Report(result, working)


def rules(
    baskets: Annotated[PathOrSource | None, BASKETS] = None,
    *,
    support: Annotated[float | None, SUPPORT] = None,
    confidence: Annotated[float, CONFIDENCE] = 0.5,
    length: Annotated[int | None, LENGTH] = None,
    record: bool = False,
    language: Language = "en",
) -> Report:
    read = read_baskets(baskets or examples.baskets(language))
    found = learn.apriori(
        read, max(2, len(read) / 100) if support is None else support, confidence, max_len=length, record=record
    )
    itemsets = [{"items": items, "count": count} for items, count in found.counts.items()]
    return Report(
        {"baskets": found.baskets, "itemsets": itemsets, "rules": found.rules},
        found.working or Working(say("Apriori"), answer=associations.summary(found)),
    )


NEIGHBOURS = Lesson(
    neighbours,
    title=say("Nearest neighbours"),
    summary=say("Predict a row from the rows that are most like it."),
    idea=say(
        "There is no training: the table is the model. Everything depends on what counts as near, "
        "and on how many neighbours vote."
    ),
    to_try=say("Drag the large point to where the classes meet. Does its class change with the number of neighbours?"),
    example=lambda language: {"table": examples.two_arcs(language), "row": "5.4, 5"},
    edit=_edit_neighbours,
    rival={"k": "1"},
)
BAYES = Lesson(
    bayes,
    title=say("Naive Bayes"),
    summary=say("Count, smooth and multiply to find each class's probability."),
    idea=say(
        "Bayes' rule turns how likely a row is in each class into how likely each class is. The "
        "naive part is to treat the columns as independent."
    ),
    to_try=say("Ask about a friend's mail with no smoothing. Can any other evidence outweigh a count of 0?"),
    example=lambda language: {"table": examples.spam(language), "row": examples.spam_row(language)},
    rival={"alpha": "0"},
)
SEMI = Lesson(
    semi,
    title=say("Learning from few labels"),
    summary=say("Let rows without labels help, by propagation or self-training."),
    idea=say(
        "Rows without labels still show the shape of the data. If near rows share a class, a few "
        "labels can spread along that shape. If not, mistakes spread too."
    ),
    to_try=say("Keep only 2 labels. Then try self-training: why does it do worse than the labelled rows alone?"),
    example=lambda language: {"table": examples.many_arcs(language)},
    rival={"method": "self-training"},
)
RULES = Lesson(
    rules,
    title=say("Association rules"),
    summary=say("Find what is bought together, by Apriori."),
    idea=say(
        "A set of items can be frequent only if all its subsets are. So Apriori builds each level "
        "from the last, and counts very few of the possible sets."
    ),
    to_try=say(
        "Raise the support to 3. Then find a rule of high confidence whose lift is below 1: what does that mean?"
    ),
    example=lambda language: {"baskets": examples.baskets(language)},
)
