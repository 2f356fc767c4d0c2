"""Meaning from counts: documents by their words (TF-IDF), and words by their neighbours (PPMI)."""

import functools
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
from scipy import sparse

from tuiyan.core.errors import in_range, one_of, whole_number
from tuiyan.core.language import say
from tuiyan.core.progress import report
from tuiyan.core.threads import pieces
from tuiyan.text.tokens import BEGIN, FIRST_WORD, Sentences, Vocabulary
from tuiyan.text.vectors import Vectors

Frequency = Literal["count", "share", "log"]
Rarity = Literal["log10", "ln", "smooth", "none"]


def _counted(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> Any:
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape)


def _bag(ids: np.ndarray, size: int) -> Any:
    documents = np.cumsum(ids == BEGIN) - 1
    return _counted(documents, ids, (documents[-1] + 1, size))[:, FIRST_WORD:]


def unit_rows(matrix: Any) -> Any:
    lengths = np.sqrt((matrix * matrix).sum(axis=1))
    return sparse.diags_array(1 / np.where(lengths > 0, lengths, 1)) @ matrix


@dataclass(frozen=True, eq=False)
class Weighted:
    """What `tf_idf` gives. `counts` and `weights` are sparse, with a row for each document and a column for each of the
    `words`.
    """

    vocabulary: Vocabulary
    counts: Any  # The bag of words.
    tf: Frequency
    rarity: Rarity
    idf: np.ndarray

    @functools.cached_property
    def words(self) -> list[str]:
        return self.vocabulary.words[FIRST_WORD:]

    @functools.cached_property
    def weights(self) -> Any:
        return self.weigh(self.counts)

    def weigh(self, counts: Any) -> Any:
        return sparse.csr_array(self.frequencies(counts) * self.idf)

    def frequencies(self, counts: Any) -> Any:
        if self.tf == "log":
            return sparse.csr_array((1 + np.log10(counts.data), counts.indices, counts.indptr), counts.shape)
        return sparse.csr_array(counts / np.maximum(counts.sum(axis=1), 1)[:, None]) if self.tf == "share" else counts

    def key_words(self, document: int, count: int = 6) -> list[str]:
        """The heaviest words of the document with this number."""
        row = self.weights[[document]]
        return [self.words[row.indices[n]] for n in np.lexsort([row.indices, -row.data])[:count] if row.data[n] > 0]

    def count(self, tokens: list[str]) -> Any:
        return _bag(self.vocabulary.encode([tokens]), len(self.vocabulary))

    def cosines(self, query: list[str]) -> np.ndarray:
        """Of a list of tokens with each document. One with no weight at all has 0."""
        return unit_rows(self.weights) @ unit_rows(self.weigh(self.count(query))).toarray()[0]


def tf_idf(documents: Sentences, tf: Frequency = "count", idf: Rarity = "log10") -> Weighted:
    """Weigh the words of documents, each a list of tokens. tf is the count, its share of the document, or 1 + log₁₀ of
    it. idf is a logarithm of N / df; "smooth" is scikit-learn's, 1 + ln((N + 1) / (df + 1)).
    """
    vocabulary, ids = Vocabulary.learn(documents)
    counts = _bag(ids, len(vocabulary))
    total, spread = counts.shape[0], np.bincount(counts.indices, minlength=counts.shape[1])
    rarities = {
        "log10": np.log10(total / spread),
        "ln": np.log(total / spread),
        "smooth": 1 + np.log((total + 1) / (spread + 1)),
        "none": np.ones(len(spread)),
    }
    return Weighted(
        vocabulary, counts, one_of("tf", tf, get_args(Frequency)), one_of("idf", idf, get_args(Rarity)), rarities[idf]
    )


def cooccurrence(
    sentences: Sentences, window: int = 2, min_count: int = 1, most_words: int = 30_000
) -> tuple[list[str], Any]:
    """The words, commonest first, and how often each pair is at most `window` apart in a sentence."""
    vocabulary, ids = Vocabulary.learn(
        sentences, whole_number("min_count", min_count, 1), whole_number("most_words", most_words, 1)
    )
    size, lines = len(vocabulary), np.cumsum(ids == BEGIN, dtype=np.int32)
    order, counts = vocabulary.by_frequency(ids, min_count), sparse.csr_array((size, size))
    for gap in range(1, min(whole_number("window", window, 1, 100), len(ids) - 1) + 1):
        for part in pieces(len(ids) - gap, 2**23):
            report(say("Counting"), gap / window)
            is_pair = lines[:-gap][part] == lines[gap:][part]
            counts += _counted(ids[:-gap][part][is_pair], ids[gap:][part][is_pair], (size, size))
    return vocabulary.decode(order), (counts + counts.T)[order][:, order]


def ppmi(counts: Any, power: float = 1.0) -> Any:
    """Positive pointwise mutual information, from `cooccurrence`'s counts: max(0, log₂ P(w, c) / (P(w) P(c))). A
    `power` below 1 evens out P(c), so that rare contexts count for less.
    """
    pairs = sparse.coo_array(counts)
    words, contexts = pairs.sum(axis=1), pairs.sum(axis=0) ** in_range("power", power, 0, 1)
    information = np.log2(pairs.data * contexts.sum() / (words[pairs.row] * contexts[pairs.col]))
    found = sparse.csr_array((np.maximum(information, 0), (pairs.row, pairs.col)), pairs.shape)
    found.eliminate_zeros()
    return found


def reduced(words: list[str], matrix: Any, dimensions: int = 100) -> Vectors:
    """Short vectors from a matrix with a row for each word: U √Σ of its truncated singular value decomposition."""
    from sklearn.utils.extmath import randomized_svd

    report(say("Reducing the dimensions"))
    left, values, _ = randomized_svd(
        matrix.astype(np.float32),
        min(whole_number("dimensions", dimensions, 1, 1000), *matrix.shape),
        n_iter=4,
        random_state=0,
    )
    return Vectors(words, left * np.sqrt(values))
