"""A classifier of texts, such as a spam filter: features, and any model of `learn` or a recurrent network."""

import dataclasses
import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self, get_args

import numpy as np
import pandas as pd

from tuiyan.core.errors import InputError, one_of, quoted, whole_number
from tuiyan.core.language import say
from tuiyan.core.progress import report, speaking_for
from tuiyan.files.mail import Message
from tuiyan.files.models import write_model
from tuiyan.learn import base, catalogue
from tuiyan.learn.bayes import MultinomialNB
from tuiyan.learn.splitting import deal_groups
from tuiyan.text.features import LONGEST, Features, wording
from tuiyan.text.names import Kinds, Name
from tuiyan.text.tokens import Tokenizer

RECURRENT, SPARSE = ("lstm", "gru", "rnn"), ("logistic", "bayes")
USUAL: dict[str, dict[str, Any]] = {
    "logistic": {"C": 10.0, "standardize": False},
    "bayes": {"alpha": 0.1},
    "knn": {"standardize": False},
}
MOST_COLUMNS, MOST_TRIED = 500, 200  # For a model that needs dense rows; words that are taken out in turn.
Texts = Sequence[str | Message]


def as_messages(texts: Texts) -> list[Message]:
    if isinstance(texts, str | Message) or not len(texts):
        raise InputError(say("Expected a list of texts."), "texts")
    if (odd := next((n for n, each in enumerate(texts) if not isinstance(each, str | Message)), None)) is not None:
        raise InputError(say("Expected a text, not {value}.", value=quoted(list(texts)[odd])), "texts")
    return [Message(each) if isinstance(each, str) else each for each in texts]


@dataclass(eq=False)
class TextClassifier:
    """Sorts texts into classes. A text is a string, or a `Message` with a subject and an hour.

    - `model`: one of `learn`'s, or a recurrent network, which reads the tokens themselves and has no features.
    - `features`: "characters" are 1- to 4-grams (3 in Chinese), and "words" 1- and 2-grams. "all" is "characters" and
      "hand-made".
    - `contains`: words whose presence is a feature of its own.
    - `settings`: of the model.
    """

    model: Name = "logistic"
    features: Kinds = "all"
    contains: Sequence[str] = ()
    seed: int = 0
    settings: dict[str, Any] = field(default_factory=dict)

    def fit(self, texts: Texts, labels: Iterable[Any]) -> Self:
        """Learn from a label for each text."""
        messages, (codes, self.classes_) = as_messages(texts), self._coded(texts, labels)
        one_of("features", self.features, get_args(Kinds)), whole_number("seed", self.seed, 0, 2**31 - 1)
        if one_of("model", self.model, get_args(Name)) in RECURRENT:
            from tuiyan.text.deep.readers import train_reader

            self.model_: Any = train_reader(list(map(wording, messages)), codes, self.model, self.seed, **self.settings)
            return self
        self.features_, rows = Features.fit(
            messages, self.features, [self.contains] if isinstance(self.contains, str) else self.contains
        )
        self.columns_ = None if self.model in SPARSE else _most_telling(rows, codes)
        settings = USUAL.get(self.model, {}) | self.settings
        self.model_ = (
            MultinomialNB(**settings)
            if self.model == "bayes"
            else catalogue.make(self.model, "classification", {"random_state": self.seed} | settings)
        )
        self.model_.fit(self._narrowed(rows), codes)
        return self

    def _coded(self, texts: Texts, labels: Iterable[Any]) -> tuple[np.ndarray, np.ndarray]:
        codes, classes = pd.factorize(np.array(list(labels), object), sort=True)
        if len(codes) != len(texts) or codes.min() < 0 or not 2 <= len(classes) <= base.MOST_CLASSES:
            raise InputError(
                say("Each text needs a label, and there must be from 2 to {most:,} classes.", most=base.MOST_CLASSES),
                "labels",
            )
        return codes, classes

    def _narrowed(self, rows: Any) -> Any:
        return rows if self.columns_ is None else rows[:, self.columns_].toarray()

    def predict_proba(self, texts: Texts) -> np.ndarray:
        """A row for each text, and a column for each of `classes_`."""
        if not hasattr(self, "model_"):
            raise InputError(say("This model has learned nothing yet. Call fit first."))
        messages = as_messages(texts)
        return self.model_.predict_proba(
            list(map(wording, messages)) if self.model in RECURRENT else self._narrowed(self.features_.rows(messages))
        )

    def predict(self, texts: Texts) -> np.ndarray:
        """The likeliest class of each text."""
        best = self.predict_proba(texts).argmax(axis=1)
        return self.classes_[best]

    def cross_validate(self, texts: Texts, labels: Iterable[Any], folds: int = 5) -> np.ndarray:
        """Each text's class, by a model that saw neither it nor a copy of it."""
        messages, (codes, classes) = as_messages(texts), self._coded(texts, labels)
        groups = pd.factorize(np.array(list(map(wording, messages)), object))[0]
        parts, guesses = (
            deal_groups(groups, codes, [1] * whole_number("folds", folds, 2, 100), whole_number("seed", self.seed)),
            np.zeros(len(codes), int),
        )
        for fold in np.unique(parts).tolist():
            taught, tested = np.flatnonzero(parts != fold), np.flatnonzero(parts == fold)
            if len(set(codes[taught])) < 2:
                raise InputError(say("There are too few different texts in a class to hold some out."), "labels")
            with speaking_for(say("Fold {number} of {count}", number=fold + 1, count=folds), fold / folds):
                report(say("Testing"))
                guesses[tested] = (
                    dataclasses.replace(self)
                    .fit([messages[n] for n in taught], codes[taught])
                    .predict([messages[n] for n in tested])
                )
        return classes[guesses]

    def reasons(self, text: str | Message) -> list[tuple[str, float]]:
        """How far the log-odds of the verdict fall when each word is taken out. The most decisive comes first."""
        message = as_messages([text])[0]
        words = list(dict.fromkeys(word for word in Tokenizer("word").split(wording(message)) if word[0].isalnum()))[
            :MOST_TRIED
        ]
        finders = [
            re.compile(
                rf"(?<![a-z0-9]){re.escape(word)}(?![a-z0-9])" if word.isascii() else re.escape(word), re.IGNORECASE
            )
            for word in words
        ]
        subject, body = (
            unicodedata.normalize("NFKC", each[:LONGEST]).replace("’", "'") for each in (message.subject, message.text)
        )
        chances = self.predict_proba(
            [
                Message(body, subject, message.hour),
                *(Message(each.sub("", body), each.sub("", subject), message.hour) for each in finders),
            ]
        )
        verdict = chances[0].argmax()
        odds = np.log(np.maximum(chances[:, verdict], 1e-300)) - np.log(
            np.maximum(np.delete(chances, verdict, 1).sum(axis=1), 1e-300)
        )
        return sorted(zip(words, (odds[0] - odds[1:]).tolist(), strict=True), key=lambda pair: -pair[1])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file for `tuiyan.text.load`."""
        self.predict([""])
        about = {"model": self.model, "features": self.features, "contains": list(self.contains), "seed": self.seed}
        if self.model in RECURRENT:
            parts = {"network": self.model_.described()}
        else:
            parts = {
                "kind": type(self.model_).__name__,
                "estimator": self.model_._described(),
                "learned": self.features_.learned,
                "columns": self.columns_,
            }
        write_model(path, "text.TextClassifier", {"about": about, "classes": self.classes_.tolist(), **parts})

    @classmethod
    def rebuilt(cls, stored: dict[str, Any]) -> Self:
        """From what `save` stored."""
        self = cls(**stored["about"])
        self.classes_ = np.array(stored["classes"], object)
        if self.model in RECURRENT:
            from tuiyan.text.deep.readers import Reader

            self.model_ = Reader.rebuilt(stored["network"])
        else:
            base.model_class(stored["kind"])
            self.features_, self.columns_, self.model_ = (
                Features(stored["learned"]),
                stored["columns"],
                base.rebuilt(stored["kind"], stored["estimator"]),
            )
        self.predict([""])
        return self


def _most_telling(rows: Any, codes: np.ndarray) -> np.ndarray:
    from sklearn.feature_selection import chi2

    with np.errstate(invalid="ignore"):
        return np.sort(np.argsort(-np.nan_to_num(chi2(rows, codes)[0]), kind="stable")[:MOST_COLUMNS])
