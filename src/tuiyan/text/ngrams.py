"""The n-gram language model: each word depends only on the few before it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Self, get_args

import numpy as np

from tuiyan.core.errors import InputError, in_range, one_of, whole_number
from tuiyan.core.language import say
from tuiyan.core.loops import runner, should_compile
from tuiyan.core.progress import report
from tuiyan.core.threads import pieces
from tuiyan.files.source import PathOrSource
from tuiyan.text import trie
from tuiyan.text.generation import LanguageModel
from tuiyan.text.smoothing import Rule, back_off, modified_discounts, smooth
from tuiyan.text.tokens import BEGIN, UNKNOWN, Sentences, Tokenizer, Vocabulary

if TYPE_CHECKING:
    from tuiyan.working import Working

Smoothing = Literal["kneser-ney", "interpolation", "add-k", "none"]
MOST_ORDER, TOKENS_AT_ONCE = 12, 2**18
USUAL_WEIGHT, UNIGRAM_WEIGHT = 0.5, 0.9


@dataclass(eq=False)
class NGram(LanguageModel):
    """A language model in which each token depends on the `order` − 1 before it. It scores and writes as any
    `LanguageModel` does.

    - `k`: is added to each count by "add-k".
    - `weights`: of "interpolation", from the longest n-grams down. What they leave of 1 goes to the uniform
      distribution.
    - `discount`: of "kneser-ney". By default, three for each order are estimated (modified Kneser-Ney).
    - `min_count`: words seen less often become `<unk>`.
    - `closed`: leave `<unk>` out of the vocabulary, as exams often do.
    """

    order: int = 3
    smoothing: Smoothing = "kneser-ney"
    k: float = 1.0
    weights: Sequence[float] | None = None
    discount: float | None = None
    min_count: int = 1
    closed: bool = False

    def fit(self, sentences: Sentences) -> Self:
        """Count the n-grams of lists of tokens, or of a `Corpus`."""
        whole_number("order", self.order, 1, MOST_ORDER), one_of("smoothing", self.smoothing, get_args(Smoothing))
        self.vocabulary, ids = Vocabulary.learn(sentences, whole_number("min_count", self.min_count, 1))
        self.tokenizer = getattr(sentences, "tokenizer", None) or Tokenizer("spaces")
        self.levels: list[trie.Level] = []
        self.rules: list[Rule] = []
        links: list[np.ndarray] = []
        for level, suffixes in trie.count(ids, len(self.vocabulary), self.order):
            report(say("Counting {order}-grams", order=len(links) + 1), len(links) / self.order)
            self.levels.append(level)
            links.append(suffixes)
        self.tokens = len(ids) - int(self.levels[0].counts[BEGIN])
        self.levels[0].counts[BEGIN] = 0  # It is never predicted.
        is_possible = np.ones(len(self.vocabulary), np.float32)
        is_possible[[BEGIN, UNKNOWN]] = 0, not self.closed or self.levels[0].counts[UNKNOWN] > 0
        self.size = int(is_possible.sum())
        self._estimate(links, is_possible / self.size)
        return self

    def _estimate(self, links: list[np.ndarray], uniform: np.ndarray) -> None:
        """An n-gram that begins with <s> is as long as it can be, so it is treated as one of the highest order."""
        kernel, opening = (
            runner(smooth, should_compile("auto", "n-grams", 3 * sum(map(len, links)))),
            0,
        )  # Such contexts come first.
        for n, level in enumerate(self.levels, 1):
            if self.smoothing == "kneser-ney" and n < self.order:  # Count the different words before, not the times.
                whole = level.firsts[opening]
                level.counts[whole:] = np.bincount(links[n], minlength=len(level.counts))[whole:]
                level.counts[:1] *= n > 1
            self.rules.append(rule := self._rule(n, level.counts))
            lower = self.levels[n - 2].chances.take(links[n - 1]) if n > 1 else uniform
            inner = Rule(weight=0.0) if self.smoothing == "add-k" and n < self.order else rule
            for first, last, used in ((0, opening, rule), (opening, len(level.backoffs), inner)):
                settings = used.weight, used.extra, np.array([0, *used.discounts])
                kernel(first, last, *settings, level.firsts, level.counts, lower, level.chances, level.backoffs)
            opening = int(level.firsts[opening]) if n > 1 else 1

    def _rule(self, n: int, counts: np.ndarray) -> Rule:
        if self.smoothing == "kneser-ney":
            given = self.discount is not None and (float(in_range("discount", self.discount, 0, 1)),) * 3
            return Rule(discounts=given or modified_discounts(counts))
        if self.smoothing == "add-k":
            return Rule(extra=float(in_range("k", self.k, 1e-12, 1e12) * self.size))
        if self.smoothing == "none":
            return Rule()
        if self.weights is None:
            return Rule(weight=USUAL_WEIGHT if n > 1 else UNIGRAM_WEIGHT)
        weights = [in_range("weights", each, 0, 1) for each in self.weights]
        if len(weights) != self.order or sum(weights) > 1 + 1e-9:
            raise InputError(
                say("Give {count} weights, for the longest n-grams first, that add up to 1 at most.", count=self.order),
                "weights",
            )
        left = 1 - sum(weights[: self.order - n])
        return Rule(weight=min(round(weights[self.order - n] / left, 9), 1.0) if left > 1e-9 else 1.0)

    def chances(self, ids: np.ndarray) -> np.ndarray:
        """Of each token, given those before it."""
        found, kernel = [], runner(back_off, should_compile("auto", "n-grams", len(ids) * self.order))
        for part in pieces(len(ids), TOKENS_AT_ONCE):
            overlap = min(part.start, self.order - 1)
            words = nodes = ids[part.start - overlap : part.stop]
            chances = self.levels[0].chances.take(words)
            for level in self.levels[1:]:
                if not len(level.words):
                    break
                contexts, nodes = nodes[:-1], np.append(np.int32(-1), level.find(nodes[:-1], words[1:]))
                kernel(contexts, nodes[1:], level.chances, level.backoffs, chances[1:])
            found.append(chances[overlap:])
        return np.concatenate(found)

    def distribution(self, before: Sequence[int]) -> np.ndarray:
        """Of the next token. Each longer context scales down what the shorter gave, and puts in what it has seen."""
        chances = self.levels[0].chances.astype(float)
        for length, level in enumerate(self.levels[1 : len(before) + 1], 1):
            if (context := self.number_of(before[-length:])) >= 0:
                chances *= level.backoffs[context]
                chances[level.words[level.children(context)]] = level.chances[level.children(context)]
        chances[BEGIN] = 0
        return chances

    def number_of(self, ids: Sequence[int]) -> int:
        """An n-gram's, in its level; or −1."""
        node = 0
        for level, word in zip(self.levels, ids, strict=False):
            children = level.children(node)
            node = int(children.start + level.words[children].searchsorted(word))
            if node == children.stop or level.words[node] != word:
                return -1
        return node

    @property
    def nbytes(self) -> int:
        """Of the n-grams, without the words' spellings."""
        return sum(array.nbytes for level in self.levels for array in vars(level).values())

    def explain(self, sentence: Sequence[str]) -> "Working":
        """The counts, and each factor of the chain rule."""
        from tuiyan.text.explain.ngrams import explain_sentence

        return explain_sentence(self, sentence)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an ARPA file, packed if its name ends in .gz."""
        from tuiyan.text.arpa import write_arpa

        write_arpa(path, self.vocabulary, self.tokenizer, self.levels)

    @classmethod
    def load(cls, path: PathOrSource) -> "NGram":
        """From an ARPA file, which has the probabilities but not the counts."""
        from tuiyan.text.arpa import read_arpa

        vocabulary, tokenizer, levels = read_arpa(path)
        model = cls(len(levels))
        model.vocabulary, model.tokenizer, model.levels, model.rules = vocabulary, tokenizer, levels, []
        return model
