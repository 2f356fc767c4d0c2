"""Words as points: neighbours, analogies, scores on published lists, and word2vec's files."""

import functools
import gzip
import os
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tuiyan.core.errors import InputError, whole_number
from tuiyan.core.language import say
from tuiyan.core.progress import report
from tuiyan.core.storage import write_for_user
from tuiyan.core.threads import pieces
from tuiyan.files.numbers import is_number, read_numbers
from tuiyan.files.source import PathOrSource, Source
from tuiyan.files.tables import read_tables
from tuiyan.text.tokens import check_spaceless, unknown_word


class Scored(NamedTuple):
    kind: str  # "pairs", for Spearman's ρ; or "analogies", for the share that are right.
    score: float
    used: int
    skipped: int  # For a word that is not known.


class Vectors:
    """Word vectors: `vectors[word]` gives one. `matrix` has a row for each word. A word that is not found is looked for
    again in any case.
    """

    def __init__(self, words: Sequence[str], matrix: Any) -> None:
        self.words, self.matrix = list(words), np.asarray(matrix, np.float32)
        if self.matrix.ndim != 2 or len(self.matrix) != len(self.words) or not np.isfinite(self.matrix).all():
            raise InputError(say("Each word needs one row of finite numbers."), "vectors")
        backward = list(enumerate(self.words))[::-1]
        self.rows = {word.casefold(): row for row, word in backward} | {word: row for row, word in backward}

    def __len__(self) -> int:
        return len(self.words)

    def __contains__(self, word: str) -> bool:
        return word in self.rows or word.casefold() in self.rows

    def __getitem__(self, word: str) -> np.ndarray:
        return self.matrix[self.row(word)]

    def row(self, word: str) -> int:
        """The word's number in `matrix`."""
        if word not in self:
            raise unknown_word(word, self.words)
        return self.rows[word if word in self.rows else word.casefold()]

    @functools.cached_property
    def units(self) -> np.ndarray:
        """`matrix`, with each row scaled to length 1."""
        return self.matrix / np.maximum(np.linalg.norm(self.matrix, axis=1, keepdims=True), 1e-30)

    def similarity(self, first: str, second: str) -> float:
        """The cosine of the angle between them."""
        return float(self.units[self.row(first)] @ self.units[self.row(second)])

    def neighbours(self, word: str, count: int = 10) -> list[tuple[str, float]]:
        """The nearest other words, each with its cosine."""
        return self._nearest([self.row(word)], [1], count)

    def analogy(self, a: str, b: str, c: str, count: int = 5) -> list[tuple[str, float]]:
        """a is to b as c is to what? The words nearest to b − a + c, other than these three."""
        return self._nearest(list(map(self.row, (a, b, c))), [-1, 1, 1], count)

    def _cosines(self, rows: np.ndarray, signs: list[int]) -> np.ndarray:
        sums = np.array(signs, np.float32) @ self.units[rows]
        cosines = sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-30) @ self.units.T
        np.put_along_axis(cosines, rows, -np.inf, 1)
        return cosines

    def _nearest(self, rows: list[int], signs: list[int], count: int) -> list[tuple[str, float]]:
        cosines = self._cosines(np.array([rows]), signs)[0]
        best = np.argsort(-cosines, kind="stable")[: whole_number("count", count, 1)]
        return [(self.words[row], float(cosines[row])) for row in best if cosines[row] > -np.inf]

    def plane(self, words: Sequence[str]) -> np.ndarray:
        """Two axes along which these words are most spread out, as columns."""
        points = self.units[list(map(self.row, words))]
        axes = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[2][:2]
        return np.pad(axes, ((0, 2 - len(axes)), (0, 0))).T

    def score(self, path: PathOrSource) -> Scored:
        """Test on a file of word pairs with people's ratings, or of analogies with four words to a line. The `score` is
        Spearman's ρ, or the share that are right. Lines with an unknown word are `skipped`.
        """
        source = Source.open(path)
        rows = [cells for _, cells in read_tables(source)[0].rows if not cells[0].startswith(("#", ":"))]
        pairs = [pair for cells in rows if (pair := _rated(cells))]
        questions: Sequence[Sequence[str]] = pairs or [cells for cells in rows if len(cells) == 4]
        known = [each for each in questions if all(word in self for word in each[: 2 if pairs else 4])]
        if len(known) < 2:
            raise source.error(
                say(
                    "The vocabulary covers fewer than two of its lines. Each needs two words and a "
                    "rating, or four words."
                )
            )
        if pairs:
            from scipy.stats import rankdata

            ranks = rankdata(
                [[self.similarity(a, b) for a, b, _ in known], read_numbers([each[2] for each in known])], axis=1
            )
            score = np.corrcoef(ranks)[0, 1] if np.ptp(ranks, axis=1).all() else 0
        else:
            numbers, score = np.array([list(map(self.row, each)) for each in known]), 0
            for part in pieces(len(numbers), 2**24 // len(self) + 1):
                report(say("Testing"), part.stop / len(numbers))
                score += np.sum(self._cosines(numbers[part, :3], [-1, 1, 1]).argmax(axis=1) == numbers[part, 3]) / len(
                    numbers
                )
        return Scored("pairs" if pairs else "analogies", float(score), len(known), len(questions) - len(known))

    def save(self, path: str | os.PathLike[str]) -> None:
        """In word2vec's text format, or its binary one if the name ends in .bin; and packed if it ends in .gz."""
        check_spaceless(self.words)
        name, row = str(path).lower(), " ".join(["%.9g"] * self.matrix.shape[1])
        is_binary = name.removesuffix(".gz").endswith(".bin")
        numbers = (
            each.astype("<f4").tobytes() if is_binary else (row % tuple(each.tolist())).encode() for each in self.matrix
        )
        lines = (
            word.encode(errors="replace") + b" " + each + b"\n" for word, each in zip(self.words, numbers, strict=True)
        )
        content = b"".join([b"%d %d\n" % self.matrix.shape, *lines])
        write_for_user(path, gzip.compress(content, 3) if name.endswith(".gz") else content)

    @classmethod
    def load(cls, path: PathOrSource) -> "Vectors":
        """What `save` writes; or text with no first line of sizes, as GloVe's is."""
        source = Source.open(path)
        try:
            return cls(*(_binary if source.suffix == ".bin" else _textual)(source))
        except (ValueError, IndexError, OverflowError):
            raise source.error(
                say("This is not a whole file of word vectors. One in binary needs a name that ends in .bin.")
            ) from None


def _rated(cells: list[str]) -> tuple[str, str, str] | None:
    """Two words and the first number after them; or else before, where it may also be the row's number."""
    first = int(len(cells) > 2 and is_number(cells[0]) and not is_number(cells[2]))
    ratings = (cell for cell in cells[first + 2 :] + cells[:first] if is_number(cell) and re.search(r"\d", cell))
    return (cells[first], cells[first + 1], rating) if (rating := next(ratings, None)) else None


def _binary(source: Source) -> tuple[list[str], np.ndarray]:
    data, words, rows = source.data, [], []
    count, width = map(int, data[: (place := data.index(b"\n"))].split())
    for _ in range(count if width > 0 else 0):
        space = data.index(b" ", place)
        words.append(data[place:space].strip(b"\n").decode(errors="replace"))
        rows.append(np.frombuffer(data, "<f4", width, space + 1))
        place = space + 1 + 4 * width
    return words, np.array(rows)


def _textual(source: Source) -> tuple[list[str], np.ndarray]:
    lines = [line for line in source.text.split("\n") if line.strip()]
    sizes = re.fullmatch(r"\s*([0-9]+)\s+([0-9]+)\s*", lines[0])
    words, numbers = zip(
        *(re.split("[ \t]+", line.strip(" \t"), maxsplit=1) for line in lines[bool(sizes) :]), strict=True
    )
    matrix = np.loadtxt(numbers, np.float32, ndmin=2, comments=None)
    if sizes and matrix.shape != (int(sizes[1]), int(sizes[2])):
        raise ValueError
    return list(words), matrix
