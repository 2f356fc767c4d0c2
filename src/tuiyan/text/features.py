"""Messages as rows of numbers: n-grams weighted by TF-IDF, and features made by hand."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from tuiyan.core.errors import InputError
from tuiyan.core.language import Text, say
from tuiyan.files.mail import Message
from tuiyan.text.counting import unit_rows
from tuiyan.text.names import Kinds
from tuiyan.text.tokens import CHINESE, EMPTY, Tokenizer

LONGEST, MOST_GRAMS, MORNING = 20_000, 300_000, 6  # Characters of a message that are read.
BY_HAND: list[tuple[Text, Callable[[Message], float]]] = [
    (say("Share of letters"), lambda m: sum(map(str.isalpha, m.text)) / max(len(m.text), 1)),
    (say("Share of digits"), lambda m: sum(map(str.isdigit, m.text)) / max(len(m.text), 1)),
    (say("Share of capitals"), lambda m: sum(map(str.isupper, m.text)) / max(len(m.text), 1)),
    (say("Length"), lambda m: len(m.text)),
    (say("Subject length"), lambda m: len(m.subject)),
    (say("Sent from midnight to 6"), lambda m: m.hour is not None and m.hour < MORNING),
]
IS_LENGTH = np.array([0, 0, 0, 1, 1, 0], bool)


def wording(message: Message) -> str:
    return " ".join(unicodedata.normalize("NFKC", f"{message.subject} {message.text}"[:LONGEST]).lower().split())


def grams(text: str, by: str, longest: int) -> list[str]:
    if by == "word":
        words = Tokenizer("word").split(text)
        return words + list(map(" ".join, itertools.pairwise(words)))
    text = f" {re.sub('[0-9]', '0', text)} "  # That a number is long tells more than which it is.
    return [text[start : start + size] for size in range(1, longest + 1) for start in range(len(text) - size + 1)]


class Features:
    """`learned` is plain data: the settings, the n-grams and their idf."""

    def __init__(self, learned: dict[str, Any]) -> None:
        self.learned = learned

    @classmethod
    def fit(cls, messages: Sequence[Message], kinds: Kinds, contains: Sequence[str]) -> tuple["Features", Any]:
        """And the messages' rows."""
        texts = list(map(wording, messages))
        is_chinese = 2 * sum(bool(CHINESE.search(each)) for each in texts) > len(texts)
        units = {"all": ["character"], "characters": ["character"], "words": ["word"], "hand-made": []}[kinds]
        self, parts = (
            cls(
                {
                    "has_hand_made": kinds in ("all", "hand-made"),
                    "contains": list(contains),
                    "longest": 3 if is_chinese else 4,
                    "grams": {},
                }
            ),
            [],
        )
        if not any(texts):
            raise InputError(EMPTY, "texts")
        for by in units:
            counter = CountVectorizer(
                analyzer=functools.partial(grams, by=by, longest=self.learned["longest"]),
                max_features=MOST_GRAMS,
                min_df=1 + (len(texts) > 500),
            )
            parts.append(counts := sparse.csr_array(counter.fit_transform(texts)))
            rarity = 1 + np.log((len(texts) + 1) / (np.bincount(counts.indices) + 1))
            self.learned["grams"][by] = {"names": counter.get_feature_names_out().tolist(), "idf": rarity}
        return self, self._rows(messages, parts)

    @functools.cached_property
    def _counters(self) -> list[Any]:
        return [
            CountVectorizer(
                analyzer=functools.partial(grams, by=by, longest=self.learned["longest"]), vocabulary=each["names"]
            )
            for by, each in self.learned["grams"].items()
        ]

    def rows(self, messages: Sequence[Message]) -> Any:
        return self._rows(
            messages, [sparse.csr_array(counter.transform(map(wording, messages))) for counter in self._counters]
        )

    def _rows(self, messages: Sequence[Message], counts: list[Any]) -> Any:
        parts = [
            unit_rows(sparse.csr_array(each.log1p() * gram["idf"]))
            for each, gram in zip(counts, self.learned["grams"].values(), strict=True)
        ]
        made = np.array([self.by_hand(each) for each in messages], float)
        if self.learned["has_hand_made"]:
            made[:, : len(BY_HAND)][:, IS_LENGTH] = (
                np.log1p(made[:, : len(BY_HAND)][:, IS_LENGTH]) / 10
            )  # About 0 to 1, as the rest.
        return sparse.hstack([*parts, sparse.csr_array(made)], "csr")

    def by_hand(self, message: Message) -> list[float]:
        measured = [float(measure(message)) for _, measure in BY_HAND if self.learned["has_hand_made"]]
        return measured + [float(bool(_finder(word).search(wording(message)))) for word in self.learned["contains"]]

    @property
    def hand_made_names(self) -> list[Text]:
        names = [name for name, _ in BY_HAND if self.learned["has_hand_made"]]
        return names + [say('Contains "{word}"', word=word) for word in self.learned["contains"]]

    @property
    def names(self) -> list[Any]:
        return [name for each in self.learned["grams"].values() for name in each["names"]] + self.hand_made_names


@functools.lru_cache(1000)
def _finder(word: str) -> re.Pattern[str]:
    return re.compile(
        rf"(?<![a-z]){re.escape(wording(Message(word)))}(?![a-z])"
        if word.isascii()
        else re.escape(wording(Message(word)))
    )
