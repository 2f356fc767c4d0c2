"""The working of a text classifier: how it did, what it learned, and why it gave a verdict."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tuiyan.core.errors import quoted
from tuiyan.core.language import listing, say, sentences
from tuiyan.files.mail import Message
from tuiyan.text.classifier import RECURRENT, TextClassifier
from tuiyan.text.explain.vectors import add_matrix
from tuiyan.text.tokens import SPACE
from tuiyan.working import Table, Working
from tuiyan.working.figures import clipped, percent, short, some
from tuiyan.working.scenes import Bars

MOST_CLASSES, SHOWN = 12, 7


def add_training(
    working: Working,
    model: TextClassifier,
    messages: Sequence[Message],
    labels: np.ndarray,
    guesses: np.ndarray | None,
    folds: int,
) -> None:
    classes = model.classes_.tolist()[:MOST_CLASSES]
    working.add_step(
        say(
            "There are {count:,} texts. The classes are {classes}.",
            count=len(labels),
            classes=some(list(map(clipped, classes)), 10),
        )
    )
    if model.model not in RECURRENT:
        _add_features(working, model, messages, labels, classes)
    if guesses is None:
        return
    confusion = np.array([[np.sum((labels == real) & (guesses == guess)) for guess in classes] for real in classes])
    add_matrix(working, say("Real class (rows) and guess (columns)"), classes, classes, confusion)
    verdict = say(
        "{share:.2%} are right, over {folds} folds. Always guessing the commonest class would get {base:.2%}.",
        share=np.mean(guesses == labels),
        folds=folds,
        base=np.unique(labels, return_counts=True)[1].max() / len(labels),
    )
    working.add_step(sentences(say("Each text is tested by a model that saw neither it nor a copy of it."), verdict))
    rows = [
        [name, int(row.sum()), percent(hits / max(column.sum(), 1)), percent(hits / max(row.sum(), 1))]
        for name, row, column, hits in zip(classes, confusion, confusion.T, confusion.diagonal(), strict=True)
    ]
    working.answer += [verdict, Table(None, [say("Class"), say("Texts"), say("Precision"), say("Recall")], rows)]


def _add_features(
    working: Working, model: TextClassifier, messages: Sequence[Message], labels: np.ndarray, classes: list[Any]
) -> None:
    names, made = model.features_.names, model.features_.hand_made_names
    working.add_step(
        say(
            "Each text becomes {grams:,} n-gram weights (TF-IDF) and {made} hand-made features.",
            grams=len(names) - len(made),
            made=len(made),
        )
    )
    means = [
        np.mean([model.features_.by_hand(messages[n]) for n in np.flatnonzero(labels == name)[:2000]], axis=0)
        for name in classes
    ]
    if made:
        table = working.add_table(say("Hand-made features: the mean in each class"), ["", *classes])
        for name, row in zip(made, np.transpose(means), strict=True):
            table.add_row([name, *map(short, row)])
    if (weights := getattr(model.model_, "coef_", getattr(model.model_, "feature_log_prob_", None))) is not None:
        weights = np.vstack([-weights, weights]) if len(weights) == 1 else weights - weights.mean(axis=0)
        bars = working.add_scene(
            Bars(say("The most telling features"), [(f"tint{n}", name) for n, name in enumerate(classes[:4])])
        )
        for n, row in enumerate(weights[:4]):
            for column in np.argsort(-row, kind="stable")[: min(2 * SHOWN // len(classes[:4]), int((row > 0).sum()))]:
                bars.add(
                    names[column].replace(" ", SPACE) if isinstance(names[column], str) else names[column],
                    row[column],
                    short(row[column], 2),
                    f"tint{n}",
                )


def add_verdict(working: Working, model: TextClassifier, message: Message) -> list[tuple[str, float]]:
    chances, reasons = model.predict_proba([message])[0], model.reasons(message)
    name, telling = (
        model.classes_[chances.argmax()],
        [pair for n, pair in enumerate(reasons) if n < SHOWN or n >= len(reasons) - 3],
    )
    bars = working.add_scene(Bars(say("The words that decided"), [("tint0", say("for")), ("tint1", say("against"))]), 0)
    verdict = say(
        "{text} is {name}, with probability {chance}.",
        text=quoted(f"{message.subject} {message.text}".strip(), 70),
        name=name,
        chance=percent(chances.max()),
    )
    working.add_step(verdict)
    working.add_step(say("Take out each word in turn. Its bar is how far the log-odds of {name} then fall.", name=name))
    for word, fall in telling:
        bars.add(clipped(word), fall, short(fall, 2), f"tint{int(fall < 0)}")
    deciding = [clipped(word) for word, fall in reasons[:5] if fall > 0]
    working.answer += [verdict, *[say("The words that decided: {words}.", words=listing(deciding))] * bool(deciding)]
    return reasons
