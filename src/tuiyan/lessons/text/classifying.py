"""A spam filter from end to end: `classify` and `predict`."""

import re
from typing import Annotated, Any

import numpy as np

from tuiyan import text
from tuiyan.core.errors import InputError
from tuiyan.core.language import Language, say
from tuiyan.files.mail import Message
from tuiyan.files.models import check_saving
from tuiyan.files.source import PathOrSource, Source
from tuiyan.lessons.common import SEED, check_output
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Lesson, Report
from tuiyan.lessons.text.options import COLUMN
from tuiyan.text import examples
from tuiyan.text.labelled import Labelled
from tuiyan.text.names import Kinds, Name
from tuiyan.working import Table, Working
from tuiyan.working.figures import clipped, percent

MESSAGE = About(say("A text to classify"))
MODELS = {
    "logistic": say("Logistic regression"),
    "bayes": say("Naive Bayes"),
    "tree": say("Decision tree"),
    "forest": say("Random forest"),
    "boosting": say("Gradient boosting"),
    "knn": say("Nearest neighbours"),
    "mlp": say("Multilayer perceptron"),
    "lstm": "LSTM",
    "gru": "GRU",
    "rnn": say("Plain RNN"),
}
KINDS = {
    "all": say("Character n-grams and hand-made"),
    "characters": say("Character n-grams"),
    "words": say("Word n-grams"),
    "hand-made": say("Hand-made"),
}
SHOWN = 20


def classify(
    texts: Annotated[
        PathOrSource | None,
        About(
            say("Labelled texts"),
            say("A table, or a folder or zip with a folder of .eml or .txt files for each class."),
            positional=True,
            may_be_folder=True,
            resets=("message", "column", "label"),
        ),
    ] = None,
    *,
    message: Annotated[str | None, MESSAGE] = None,
    model: Annotated[Name, About(say("Model"), titles=MODELS, per_side=True)] = "logistic",
    features: Annotated[Kinds, About(say("Features"), titles=KINDS, per_side=True)] = "all",
    contains: Annotated[str, About(say("Words to look for"), say("Each becomes a feature. Put commas between."))] = "",
    column: Annotated[str | None, COLUMN] = None,
    label: Annotated[str | None, About(say("Column of the classes"), advanced=True)] = None,
    folds: Annotated[int, About(say("Folds"), say("0 skips the test."), advanced=True, lab_most=20)] = 5,
    save: Annotated[str | None, About(say("Save the model to this file"), command_only=True)] = None,
    seed: Annotated[int, SEED] = 0,
    record: bool = False,
    language: Language = "en",
) -> Report:
    from tuiyan.text.explain.classifier import add_training, add_verdict

    check_saving(save, [Source.open(texts, may_be_folder=True)] if save and texts else [])
    data = text.read_labelled(texts or examples.messages(language), column, label)
    rows = [row for row, each in enumerate(data.labels) if each is not None]
    if not rows:
        raise InputError(
            say("The texts have no classes. Name their column with --label, or put each class in a folder of its own."),
            "label",
        )
    messages, labels = [data.messages[row] for row in rows], np.array([data.labels[row] for row in rows], object)
    found, working = (
        text.TextClassifier(model, features, re.findall(r"[^\s,，、][^,，、]*", contains), seed),
        Working(say("Classifying texts")),
    )
    guesses = found.cross_validate(messages, labels, folds) if folds else None
    found.fit(messages, labels)
    if save:
        found.save(save)
    working.answer += [say("{count:,} texts have no class, and were left out.", count=len(data.labels) - len(rows))] * (
        len(rows) < len(data.labels)
    )
    add_training(working, found, messages, labels, guesses, folds)
    result: dict[str, Any] = {
        "texts": len(rows),
        "classes": found.classes_.tolist(),
        "accuracy": None if guesses is None else np.mean(guesses == labels),
    }
    asked = Message(message) if message else messages[0] if texts else Message(examples.MESSAGE[language])
    reasons = add_verdict(working, found, asked)
    return Report(result | ({"class": found.predict([asked])[0], "reasons": dict(reasons)} if message else {}), working)


def predict(
    model: Annotated[
        PathOrSource | None,
        About(say("Model file"), say("From text classify. By default, a small spam filter."), positional=True),
    ] = None,
    texts: Annotated[
        PathOrSource | None,
        About(
            say("Texts"),
            say("A table, a text to a line, an .eml file, or a folder of them."),
            positional=True,
            may_be_folder=True,
        ),
    ] = None,
    *,
    message: Annotated[str | None, MESSAGE] = None,
    column: Annotated[str | None, COLUMN] = None,
    save: Annotated[str | None, About(say("Save the predictions to this CSV file"), command_only=True)] = None,
    record: bool = False,
    language: Language = "en",
) -> Report:
    import pandas as pd

    from tuiyan.files.frames import write_csv
    from tuiyan.text.explain.classifier import add_verdict

    check_output(save, (".csv",), model, texts)
    if model:
        found = text.load(model, "TextClassifier")
    else:
        taught = text.read_labelled(examples.messages(language))
        found = text.TextClassifier().fit(taught.messages, taught.labels)
    data = (
        text.read_labelled(texts, column, is_training=False)
        if texts
        else Labelled([""], [Message(message or examples.MESSAGE[language])], [None])
    )
    chances, working = found.predict_proba(data.messages), Working(say("Classifying texts"))
    guesses, shown = (
        found.classes_[chances.argmax(axis=1)],
        [f"{each.subject} {each.text}".strip() for each in data.messages],
    )
    frame = pd.DataFrame({"name": data.names, "text": shown, "class": guesses, "probability": chances.max(axis=1)})
    if len(shown) > 1:
        rows = [
            [name, clipped(words, 40), guess, percent(chance)]
            for name, words, guess, chance in frame.to_numpy()[:SHOWN]
        ]
        working.answer.append(Table(None, ["", say("Text"), say("Class"), "P"], rows))
        working.answer += [say("There are {count:,} lines in all. --save writes them to a file.", count=len(shown))] * (
            len(shown) > SHOWN and not save
        )
    reasons = add_verdict(working, found, Message(message) if message else data.messages[0])
    if save:
        write_csv(save, frame)
    return Report({"predictions": frame.drop(columns="text").to_dict("records"), "reasons": dict(reasons)}, working)


CLASSIFY = Lesson(
    classify,
    title=say("A spam filter"),
    summary=say("Learn to sort texts or mail into classes, and test it."),
    idea=say(
        "Turn each text into numbers, and any classifier will do. Features made by hand are easy to "
        "read, but n-grams usually know more."
    ),
    to_try=say("Use the hand-made features alone, and add words to look for. How near can they get to the n-grams?"),
    example=lambda language: {"texts": examples.messages(language), "message": examples.MESSAGE[language]},
    rival={"features": "hand-made"},
)
PREDICT = Lesson(
    predict,
    title=say("Using a filter"),
    summary=say("Classify new texts with a saved model, and see which words decided."),
    idea=say("A word matters as much as the verdict changes without it."),
    to_try=say("Reword the message so that it says the same, but gets past the filter."),
    example=lambda language: {"message": examples.MESSAGE[language]},
)
