"""What can be done with any language model: score a text, list the next words, write, and search."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from tuiyan.core.errors import InputError, in_range, whole_number
from tuiyan.core.language import say
from tuiyan.core.progress import report
from tuiyan.text.beams import Beams, beam_search
from tuiyan.text.tokens import BEGIN, CHINESE, END, UNKNOWN, Sentences, Tokenizer, Vocabulary

MOST_LENGTH = 5000


class Draw(NamedTuple):
    token: str
    chance: float
    likeliest: list[tuple[str, float]]


class LanguageModel:
    """What n-gram and recurrent models can all do. A `start` is the beginning of a sentence, as a list of tokens."""

    vocabulary: Vocabulary
    tokenizer: Tokenizer

    def __getattr__(self, name: str) -> Any:
        if name in ("vocabulary", "levels"):
            raise InputError(say("This model has learned nothing yet. Call fit first."))
        raise AttributeError(name)

    def chances(self, ids: np.ndarray) -> np.ndarray:
        """Of each token of encoded sentences, given those before it. A model supplies this and `distribution`."""
        raise NotImplementedError

    def distribution(self, before: Sequence[int]) -> np.ndarray:
        """Of the next token, over the vocabulary, after the tokens with these numbers."""
        raise NotImplementedError

    def log_probabilities(self, sentences: Sentences) -> np.ndarray:
        """log₁₀ P of each sentence, with its `</s>`."""
        ids = self.vocabulary.encode(sentences)
        return np.add.reduceat(self._logs(ids), np.flatnonzero(ids == BEGIN), dtype=float)

    def perplexity(self, sentences: Sentences) -> float:
        """Over all the words and each `</s>`. A word that is not known counts as `<unk>`."""
        ids = self.vocabulary.encode(sentences)
        if not len(ids):
            raise InputError(say("There is no text to test on."), "test")
        return float(10 ** -(self._logs(ids).sum(dtype=float) / np.count_nonzero(ids != BEGIN)))

    def _logs(self, ids: np.ndarray) -> np.ndarray:
        with np.errstate(divide="ignore"):
            return np.log10(np.where(ids == BEGIN, 1, self.chances(ids)))

    def split(self, text: str) -> list[str]:
        """As the corpus was. If that came cut already, Chinese that has not been is cut into the words known."""
        from tuiyan.text.segmentation import Dictionary, segment

        tokens, known = self.tokenizer.split(text), self.vocabulary.numbers
        if self.tokenizer.by != "spaces" or len(tokens) != 1 or tokens[0] in known or not CHINESE.search(text):
            return tokens
        return segment(text, Dictionary(known.keys()), "forward").words

    def opening(self, start: Sequence[str]) -> list[int]:
        return self.vocabulary.encode([start])[:-1].tolist()

    def next_words(self, start: Sequence[str] = (), count: int = 10) -> list[tuple[str, float]]:
        """The likeliest next tokens, each with its probability."""
        return self.likeliest(self.distribution(self.opening(start)), whole_number("count", count, 1))

    def likeliest(self, chances: np.ndarray, count: int) -> list[tuple[str, float]]:
        """Of equals, the first met in the corpus comes first."""
        near = np.flatnonzero(
            chances >= max(np.partition(chances, -min(count, len(chances)))[-min(count, len(chances))], 1e-300)
        )
        best = near[np.argsort(-chances[near], kind="stable")[:count]]
        return list(zip(self.vocabulary.decode(best), chances[best].tolist(), strict=True))

    def generate(
        self, start: Sequence[str] = (), length: int = 50, *, temperature: float = 1.0, seed: int = 0
    ) -> list[str]:
        """The tokens that follow, up to the end of the sentence. At temperature 0, always the likeliest."""
        return [draw.token for draw in self.draws(start, length, temperature, seed) if draw.token != "</s>"]

    def draws(
        self,
        start: Sequence[str],
        length: int,
        temperature: float,
        seed: int,
        allowed: Callable[[list[int]], Any] | None = None,
    ) -> list[Draw]:
        """`allowed` weighs the tokens, given those so far."""
        ids, random, found = self.opening(start), np.random.default_rng(whole_number("seed", seed)), list[Draw]()
        power = 1 / max(in_range("temperature", temperature, 0, 100), 1e-6)
        while len(found) < whole_number("length", length, 1, MOST_LENGTH) and ids[-1] != END:
            report(say("Writing"), len(found) / length)
            chances = self.distribution(ids)
            weights = chances * allowed(ids) if allowed else chances.copy()
            weights[[BEGIN, UNKNOWN]] = 0
            if not weights.any():
                break
            totals = np.cumsum((weights / weights.max()) ** power)
            ids.append(
                int(totals.searchsorted(random.random() * totals[-1], "right") if temperature else weights.argmax())
            )
            found.append(Draw(self.vocabulary.words[ids[-1]], float(chances[ids[-1]]), self.likeliest(chances, 5)))
        return found

    def search(self, start: Sequence[str] = (), width: int = 3, length: int = 20, *, penalty: float = 0) -> Beams:
        """The likeliest ways to go on, by beam search: the result's `ranked` has the `ids` and `log` (ln P) of each.
        Finished paths are compared by ln P / length^`penalty`.
        """
        before = self.opening(start)

        def logs(_: np.ndarray, prefixes: np.ndarray) -> np.ndarray:
            with np.errstate(divide="ignore"):
                return np.log([self.distribution(before + each[1:]) for each in prefixes.tolist()])

        return beam_search(logs, 1, width, whole_number("length", length, 1, 200), penalty)[0]
