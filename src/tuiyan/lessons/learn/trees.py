"""`tuiyan learn tree`, `forest` and `boost`: one model on a whole table, worked through."""

import itertools
from typing import Annotated, Any, Unpack

import pandas as pd

from tuiyan.core.language import Language, say, sentences
from tuiyan.files.source import PathOrSource
from tuiyan.learn import catalogue, examples
from tuiyan.learn.base import Data
from tuiyan.learn.evaluation import fit_pruned, pruning_rows, with_unlabelled
from tuiyan.learn.explain import boosting, decision
from tuiyan.learn.explain import forest as votes
from tuiyan.learn.explain.report import how_read
from tuiyan.learn.explain.words import Words
from tuiyan.learn.tables import Dataset
from tuiyan.learn.trees.predictor import leaves
from tuiyan.lessons.learn import options as o
from tuiyan.lessons.lesson import Lesson, Report
from tuiyan.working import Working
from tuiyan.working.scenes import Tree


def tree(
    table: Annotated[PathOrSource | None, o.TABLE] = None,
    *,
    target: Annotated[str | None, o.TARGET] = None,
    criterion: Annotated[o.Criterion | None, o.CRITERION] = None,
    depth: Annotated[int | None, o.DEPTH] = None,
    row: Annotated[str | None, o.ROW] = None,
    prune: Annotated[bool, o.PRUNE] = False,
    record: bool = False,
    language: Language = "en",
    **options: Unpack[o.Options],
) -> Report:
    given = dict(options)
    data = o.read(table or examples.spam(language), target, given)
    criterion = criterion or ("entropy" if data.task == "classification" else None)
    model = catalogue.make("tree", data.task, o.parameters(given, criterion=criterion, depth=depth))
    seed = options.get("seed", 0)
    model = fit_pruned(model, data.raw, data.y, seed) if prune else model.fit(data.raw, data.y)
    seen = training_data(model, data, ~pruning_rows(model, data.raw, data.y, seed) if prune else slice(None))
    words, (asked, notes) = Words(model, model.trees_, seen.X), o.typed_row(row, model)
    leaf = None if asked is None else int(leaves(model.trees_, asked[None])[0])
    if record:
        working = decision.explain(model, seen, asked)
    else:
        working = Working(catalogue.TITLES["tree"], answer=decision.summary(model, words))
        words.show(working.add_scene(Tree(say("Tree"))), leaf)
        working.answer[1:1] = [] if asked is None or leaf is None else [words.path(asked, leaf)]
    working.answer[0] = sentences(working.answer[0], *how_read(data), *notes)
    result = {
        "leaves": model.get_n_leaves(),
        "depth": model.get_depth(),
        "rules": list(itertools.islice(words.rules(), 10_000)),
    }
    return Report(result | ({} if leaf is None else {"prediction": words.prediction(leaf)}), working, shows_scene=True)


def forest(
    table: Annotated[PathOrSource | None, o.TABLE] = None,
    *,
    target: Annotated[str | None, o.TARGET] = None,
    trees: Annotated[int, o.TREES] = 25,
    depth: Annotated[int | None, o.DEPTH] = None,
    row: Annotated[str | None, o.ROW] = None,
    record: bool = False,
    language: Language = "en",
    **options: Unpack[o.Options],
) -> Report:
    given = dict(options)
    data = o.read(table or examples.spam(language), target, given)
    settings = o.parameters(given, trees=trees, depth=depth)
    model = catalogue.make("forest", data.task, {"oob_score": settings.get("bootstrap", True)} | settings).fit(
        data.raw, data.y
    )
    asked, notes = o.typed_row(row, model)
    working = votes.explain(model, training_data(model, data), asked)
    working.answer[:0] = [sentences(working.steps[0].sentence, *notes)]
    working.answer += how_read(data)
    return Report({"oob_score": getattr(model, "oob_score_", None), "importances": _importances(model)}, working)


def boost(
    table: Annotated[PathOrSource | None, o.TABLE] = None,
    *,
    target: Annotated[str | None, o.TARGET] = None,
    trees: Annotated[int, o.TREES] = 10,
    depth: Annotated[int, o.DEPTH] = 1,
    learning_rate: Annotated[float, o.RATE] = 0.5,
    record: bool = False,
    language: Language = "en",
    **options: Unpack[o.Options],
) -> Report:
    given = dict(options)
    data = o.read(table or examples.one_phone(language), target, given)
    settings = o.parameters(given, trees=trees, depth=depth, learning_rate=learning_rate)
    model = catalogue.make("boosting", data.task, settings).fit(data.raw, data.y)
    working = boosting.explain(model, training_data(model, data))
    working.answer += how_read(data)
    return Report({"predictions": model.predict(data.X.head(1000)), "importances": _importances(model)}, working)


def training_data(model: Any, data: Dataset, rows: Any = slice(None)) -> Data:
    X, y = with_unlabelled(data, data.X, data.y) if hasattr(model, "transduction_") else (data.X[rows], data.y[rows])
    return Data(
        model._encode(X), pd.Index(model.classes_).get_indexer(y) if hasattr(model, "classes_") else y.to_numpy(), None
    )


def _importances(model: Any) -> dict[str, float]:
    return dict(zip(model.schema_.names, model.feature_importances_.tolist(), strict=True))


TREE = Lesson(
    tree,
    title=say("Decision trees"),
    summary=say("Grow a tree by ID3, C4.5 or CART, with every gain worked out."),
    idea=say(
        "A tree asks one question at a time. At each node it tries every column, and keeps the question whose answers "
        "leave the rows least mixed."
    ),
    to_try=say(
        "Change a row of the table, or the criterion. Does the root change? Add a column in which "
        "nearly every value differs."
    ),
    example=lambda language: {"table": examples.spam(language), "row": examples.spam_row(language)},
)
FOREST = Lesson(
    forest,
    title=say("Random forests"),
    summary=say("See each tree's sample, and its vote on one row."),
    idea=say(
        "One tree changes a lot when the data change a little. A forest makes its trees differ on purpose, with random "
        "rows and random columns, so that their mistakes cancel in the vote."
    ),
    to_try=say("Find a row on which the trees disagree. How many trees does it take for the vote to settle?"),
    example=lambda language: {"table": examples.spam(language), "row": examples.spam_row(language)},
)
BOOST = Lesson(
    boost,
    title=say("Gradient boosting"),
    summary=say("Watch small trees correct the residuals, round by round."),
    idea=say(
        "Begin with a constant. Fit a small tree to what is still wrong, add part of it, and repeat. The residual is "
        "the direction in which the loss falls fastest, so this is gradient descent."
    ),
    to_try=say("Set the learning rate to 1, and then to 0.1. How many rounds does each need?"),
    example=lambda language: {"table": examples.one_phone(language)},
)
