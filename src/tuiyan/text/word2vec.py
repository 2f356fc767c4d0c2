"""word2vec with negative sampling: a word's vector learns to tell its real neighbours from words drawn at random."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Self, get_args

import numpy as np

from tuiyan.core.alignment import aligned_zeros
from tuiyan.core.dice import Dice
from tuiyan.core.errors import InputError, in_range, one_of, whole_number
from tuiyan.core.language import say
from tuiyan.core.loops import Loop, should_compile
from tuiyan.core.native import native
from tuiyan.core.primitives import LANES, add_row, dot_rows, prefetch, scale_row, unsigned
from tuiyan.core.progress import progress_bar, report
from tuiyan.core.threads import in_parallel, pieces
from tuiyan.text.tokens import END, FIRST_WORD, UNKNOWN, Sentences, Vocabulary, sentences_in
from tuiyan.text.vectors import Vectors

if TYPE_CHECKING:
    from tuiyan.working import Working

Method = Literal["skip-gram", "cbow"]
LONGEST_SENTENCE, TOKENS_AT_ONCE, NOISE_POWER, LAST_RATE, MOST_NUMBERS = 10_000, 100_000, 0.75, 0.004, 10**9
MARKS_A_UNIT, REACH = 64, 8  # The table of σ has so many entries for each unit, from −REACH to REACH.
MEAN, ERROR = range(2)  # Rows of scratch.
SNAPSHOT_WORDS = 200


@native
class Learner:
    """One thread's. All write to the same vectors without locks: they seldom meet, and little is lost if they do."""

    def __init__(
        self,
        model: "Word2Vec",
        inputs: np.ndarray,
        outputs: np.ndarray,
        keeping: np.ndarray,
        noise: np.ndarray,
        dice: Dice,
    ) -> None:
        self.inputs, self.outputs, self.keeping, self.noise, self.dice = inputs, outputs, keeping, noise, dice
        self.window, self.is_cbow, self.scratch = (
            int(model.window),
            model.method == "cbow",
            aligned_zeros(2, inputs.shape[1], np.float32),
        )
        self.sentence = np.zeros(LONGEST_SENTENCE, np.int64)
        self.targets, self.upcoming = (np.full(model.negatives + 1, noise[0], np.int64) for _ in range(2))
        self.steps, self.tally = np.zeros(model.negatives + 1, np.float32), np.zeros(2)  # The loss, and the examples.
        sigmoids = 1 / (1 + np.exp(-(np.arange(2 * REACH * MARKS_A_UNIT + 1) + 0.5) / MARKS_A_UNIT + REACH))
        self.misses, self.losses = (1 - sigmoids).astype(np.float32), -np.log(sigmoids).astype(np.float32)

    def skip_gram(self, centre: int, first: int, last: int, rate: float) -> None:
        """Each word of the window predicts the centre. All are set against the same noise, which stays in the cache."""
        for place in range(first, last):
            if place != centre:
                self.learn(self.inputs, self.sentence[unsigned(place)], rate)
                add_row(self.inputs, self.sentence[unsigned(place)], 1, self.scratch, ERROR)

    def cbow(self, centre: int, first: int, last: int, rate: float) -> None:
        """The mean of the window predicts the centre."""
        scale_row(self.scratch, MEAN, 0, self.scratch, MEAN)
        for place in range(first, last):
            if place != centre:
                add_row(self.scratch, MEAN, 1 / (last - first - 1), self.inputs, self.sentence[unsigned(place)])
        self.learn(self.scratch, MEAN, rate)
        for place in range(first, last):
            if place != centre:
                add_row(self.inputs, self.sentence[unsigned(place)], 1, self.scratch, ERROR)

    def learn(self, vectors: np.ndarray, row: int, rate: float) -> None:
        """One step up ln σ(u · v) for the first target and ln σ(−u · v) for the rest. v's own step is left in ERROR."""
        loss = 0.0
        for n in range(len(self.targets)):
            sign = 1 if n == 0 else 0 if self.targets[n] == self.targets[0] else -1
            net = sign * dot_rows(vectors, row, self.outputs, self.targets[n])
            mark = unsigned(int(((-REACH if not net > -REACH else min(net, REACH)) + REACH) * MARKS_A_UNIT))
            self.steps[n], loss = sign * rate * self.misses[mark], loss + self.losses[mark]
        scale_row(self.scratch, ERROR, self.steps[0], self.outputs, self.targets[0])
        for n in range(1, len(self.targets)):
            add_row(self.scratch, ERROR, self.steps[n], self.outputs, self.targets[n])
        for n in range(len(self.targets)):
            add_row(self.outputs, self.targets[n], self.steps[n], vectors, row)
        self.tally[0], self.tally[1] = self.tally[0] + loss, self.tally[1] + 1

    def aim_at(self, centre: int, length: int) -> None:
        """Noise is drawn one turn early, so that its vectors are on their way from memory."""
        for n in range(1, len(self.targets)):
            self.targets[n], self.upcoming[n] = self.upcoming[n], self.noise[unsigned(self.dice.below(len(self.noise)))]
            fetch(self.outputs, self.upcoming[n])
        self.targets[0] = self.sentence[centre]
        fetch(self.outputs, self.sentence[min(centre + 1, length - 1)])
        fetch(self.inputs, self.sentence[min(centre + self.window + 1, length - 1)])


def fetch(vectors: np.ndarray, row: int) -> None:
    for column in range(0, vectors.shape[1], LANES):
        prefetch(vectors, row * vectors.shape[1] + column)


def read(learner: Learner, ids: np.ndarray, rate: float, fall: float) -> None:
    """Common words are dropped at random, and each window has a random width, so that nearer words count for more."""
    length = 0
    for place in range(len(ids)):
        learner.sentence[unsigned(length)] = ids[place]
        length += learner.dice.uniform() < learner.keeping[unsigned(ids[place])]
        if ids[place] == END or length == LONGEST_SENTENCE or place == len(ids) - 1:
            for centre in range(length if length > 1 else 0):
                learner.aim_at(centre, length)
                reach = 1 + learner.dice.below(learner.window)
                first, last = max(centre - reach, 0), min(centre + reach + 1, length)
                if learner.is_cbow:
                    learner.cbow(centre, first, last, rate - fall * place)
                else:
                    learner.skip_gram(centre, first, last, rate - fall * place)
            length = 0


@dataclass(eq=False)
class Word2Vec:
    """Learns word vectors by skip-gram or CBOW, with negative sampling.

    - `window`: the most words on each side.
    - `negatives`: noise words for each real one.
    - `sample`: the frequency above which words are thinned out; 0 keeps all.
    - `learning_rate`: falls evenly to nearly 0.
    - `threads`: with more than one, two runs are not quite alike.
    """

    dimensions: int = 100
    method: Method = "skip-gram"
    window: int = 5
    negatives: int = 5
    epochs: int = 5
    min_count: int = 5
    sample: float = 1e-3
    learning_rate: float = 0.025
    seed: int = 0
    threads: int = 1

    def fit(self, sentences: Sentences) -> Self:
        """Learn from lists of tokens, or a `Corpus`. This sets `vectors`, and `losses` for each epoch."""
        for name, most in (
            ("dimensions", 2000),
            ("window", 100),
            ("negatives", 100),
            ("epochs", 10**5),
            ("min_count", 10**9),
            ("threads", 256),
        ):
            whole_number(name, getattr(self, name), 1, most)
        one_of("method", self.method, get_args(Method)), in_range("learning_rate", self.learning_rate, 1e-9, 1)
        with progress_bar():
            vocabulary, ids = Vocabulary.learn(sentences, self.min_count)
            order = vocabulary.by_frequency(ids, self.min_count)
            whole_number("dimensions", self.dimensions, 1, MOST_NUMBERS // len(order))
            ranks = np.minimum(np.arange(len(vocabulary), dtype=np.int32), UNKNOWN)  # Common words' rows stay together.
            ranks[order] = np.arange(len(order)) + FIRST_WORD
            ids, words = ranks.take(ids), vocabulary.decode(order)
            self.opening = [
                words[n - FIRST_WORD]
                for n in next((each for each in sentences_in(ids[:5000]) if (each > UNKNOWN).sum() > 2), ids)[:200]
                if n > UNKNOWN
            ]
            inputs, outputs = self._train(ids, np.bincount(ids)[FIRST_WORD:])
        if not np.isfinite(inputs).all():
            raise InputError(say("The vectors grew without bound. Lower the learning rate."), "learning_rate")
        self.vectors, self.outputs = (
            Vectors(words, np.array(each[FIRST_WORD:, : self.dimensions])) for each in (inputs, outputs)
        )
        return self

    def _train(self, ids: np.ndarray, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        width = -(-self.dimensions // LANES) * LANES  # Whole cache lines.
        inputs, outputs = (aligned_zeros(FIRST_WORD + len(counts), width, np.float32) for _ in range(2))
        random = np.random.default_rng(whole_number("seed", self.seed))
        inputs[:, : self.dimensions] = (
            2 * random.random((len(inputs), self.dimensions), np.float32) - 1
        ) / self.dimensions
        rarity = (in_range("sample", self.sample, 0, 1) or 1) * counts.sum() / counts
        keeping, shares = np.append(np.zeros(FIRST_WORD), np.sqrt(rarity) + rarity), np.cumsum(counts**NOISE_POWER)
        noise = (
            shares.searchsorted(np.linspace(0, shares[-1], 16 * len(counts) + 4096, endpoint=False)) + FIRST_WORD
        ).astype(np.int32)
        is_compiled = should_compile("auto", "word2vec", len(ids) * self.epochs * 500)
        learners = [
            Learner(self, inputs, outputs, keeping, noise, Dice(is_compiled, self.seed, n)) for n in range(self.threads)
        ]
        loops, parts = (
            [Loop(read, is_compiled, each) for each in learners],
            pieces(len(ids), TOKENS_AT_ONCE, self.threads),
        )
        fall = self.learning_rate * (1 - LAST_RATE) / (self.epochs * len(ids))
        self.losses, self.snapshots = list[float](), {0: inputs[FIRST_WORD:][:SNAPSHOT_WORDS, : self.dimensions].copy()}
        for epoch in range(self.epochs):
            for first in range(0, len(parts), self.threads):
                report(
                    say("Epoch {number:,} of {count:,}", number=epoch + 1, count=self.epochs),
                    (epoch + first / len(parts)) / self.epochs,
                )
                jobs = [
                    (loop, ids[part], self.learning_rate - fall * (epoch * len(ids) + part.start))
                    for loop, part in zip(loops, parts[first:], strict=False)
                ]
                in_parallel(lambda job: job[0](*job[1:], fall), jobs, len(jobs))
            loss, examples = np.sum([each.tally for each in learners], axis=0)
            self.losses.append(float(loss / max(examples, 1)))
            for each in learners:
                each.tally[:] = 0
            if epoch & (epoch + 1) == 0 or epoch + 1 == self.epochs:
                self.snapshots[epoch + 1] = inputs[FIRST_WORD:][:SNAPSHOT_WORDS, : self.dimensions].copy()
        return inputs, outputs

    def explain(self) -> "Working":
        """The map of words, epoch by epoch, and one step with its numbers."""
        from tuiyan.text.explain.vectors import explain_word2vec

        return explain_word2vec(self)
