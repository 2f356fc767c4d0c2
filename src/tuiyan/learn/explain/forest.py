"""A forest's working: each tree's sample, and its vote on one row."""

import math
from typing import Any

import numpy as np

from tuiyan.core.language import listing, say, sentences
from tuiyan.learn.base import Data
from tuiyan.learn.explain.words import Words, describe_row
from tuiyan.learn.trees.forest import Bags
from tuiyan.learn.trees.predictor import leaves
from tuiyan.working import Working, formula
from tuiyan.working.figures import clipped, curves, percent, short, some
from tuiyan.working.palette import tint
from tuiyan.working.scenes import Matrix, Tree

MOST_TOLD, DRAWN = 100, 3


def explain(model: Any, data: Data, row: np.ndarray | None = None) -> Working:
    row, count = data.X[0] if row is None else row, len(model.trees_)
    tried, classes = model._features_tried(data.X.shape[1]), getattr(model, "classes_", None)
    conventions = [
        say("Each node chooses among {count} columns drawn at random.", count=tried),
        say("The forest takes the mean of its trees' predictions; for classes, of the shares in their leaves."),
    ]
    working = Working(say("Random forest"), list(conventions))
    across = math.ceil(math.sqrt(told := min(count, MOST_TOLD)))
    ballot = working.add_scene(Matrix(say("Votes"), [1 + n for n in range(0, told, across)], [""] * across))
    table = working.add_table(
        say("Votes"), [say("Tree"), say("Rows in its sample"), say("The row's leaf"), say("Vote")]
    )
    working.add_step(describe_row(row, model))
    reached = [int(leaves(model.trees_[number], row[None])[0]) for number in range(count)]
    votes = model.trees_.value(model.trees_.roots[:-1] + reached)
    bags, scenes = Bags(data, model.bootstrap, model.max_samples), []
    for number, seed in enumerate(model._seeds()[:told]):
        words, leaf, drawn = Words(model, model.trees_[number], data.X[:1000]), reached[number], bags.draw(seed)
        seen = say(
            "Tree {number} drew {distinct:,} of the {count:,} rows.",
            number=number + 1,
            distinct=int((drawn > 0).sum()),
            count=len(data),
        )
        working.add_step(sentences(seen, words.path(row, leaf)))
        rows = (
            some(np.repeat(np.arange(1, 42)[: len(drawn)], drawn[:41].astype(int)).tolist(), 20)
            if len(data) <= 40
            else int((drawn > 0).sum())
        )
        table.add_row([number + 1, rows, words.conditions(leaf), words.prediction(leaf)])
        ballot.cells[divmod(number, across)].set(
            "closed" if classes is None else tint(votes[number].argmax()), clipped(words.prediction(leaf), 8)
        )
        if number < DRAWN:
            scenes.append(Tree(say("Tree {number}", number=number + 1), words.legend()))
            words.show(scenes[-1], leaf)
    sums, best = votes.sum(axis=0), votes.sum(axis=0).argmax()
    verdict = say(
        "So {target} = {value}.",
        target=model._target_name,
        value=short(sums[0] / count) if classes is None else str(classes[best]),
    )
    counted = None if classes is None else say("Votes: {tally}.", tally=words.tally(sums))
    working.add_step(
        sentences(counted, verdict), formula(r"\frac{?}{?} = ?", short(sums[best]), count, short(sums[best] / count))
    )
    means = np.cumsum(votes[:, best]) / np.arange(1, count + 1)
    name = model._target_name if classes is None else say("Share of {label}", label=str(classes[best]))
    working.scenes += [
        *scenes,
        curves(
            say("As trees are added"),
            (say("Trees"), name),
            range(1, count + 1),
            [(None, means)],
            () if classes is None else (0, 1),
        ),
    ]
    working.answer = [sentences(counted, verdict)]
    if hasattr(model, "oob_score_"):
        score = listing(["R²", short(model.oob_score_)], " = ") if classes is None else percent(model.oob_score_)
        working.answer.append(
            say(
                "Out of bag, where each row is predicted by the trees that did not draw it, the score is {score}.",
                score=score,
            )
        )
    return working
