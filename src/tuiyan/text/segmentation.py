"""Cutting Chinese into words: by maximum matching, or by the likeliest path through the lattice of dictionary words."""

import collections
import functools
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, groupby, pairwise
from typing import TYPE_CHECKING, Literal, get_args

from tuiyan.core.errors import InputError, one_of, quoted
from tuiyan.core.language import say
from tuiyan.files.source import PathOrSource, Source
from tuiyan.files.tables import read_tables
from tuiyan.files.texts import TABLES, read_lines
from tuiyan.text.tokens import CHINESE, HAN

if TYPE_CHECKING:
    from tuiyan.working import Working

Method = Literal["best-path", "forward", "backward"]
RUN = re.compile(rf"([{HAN}a-zA-Z0-9+#&._%\-]+)")  # What a word may be made of, as in jieba.
COUNT, LONGEST_WORD = re.compile(r"\d{0,15}\.?\d{1,15}([eE][-+]?\d{1,2})?|\d{1,3}(\.\d{3}){2,4}"), 100
SEPARATOR = re.compile(r"[,，;、]|(?<=\S)/[a-zA-Z]+")  # The last is a part of speech, as in 研究/v.
THOUSANDS = re.compile(r"(?<=\d)[,\s](?=\d{3}(?!\d))")
WITH_COMMAS, WITH_POINTS = (re.compile(rf"(?<!\S)(0|[1-9]\d{{0,2}}([{mark}]\d{{3}})*)(?!\S)") for mark in ",.")
SPELLED = re.compile(r"(?:[a-zA-Z0-9]|(?<=\d)\.(?=\d))+|.", re.ASCII)


class Dictionary:
    """Words and how often each occurs. A word with no count gets 1; probabilities will do as counts."""

    def __init__(self, words: Mapping[str, float] | Iterable[str]) -> None:
        self.counts: dict[str, float] = dict(words if isinstance(words, Mapping) else collections.Counter(words))
        if isinstance(words, str) or not self.counts or not all(0 < count < math.inf for count in self.counts.values()):
            raise InputError(say("A dictionary needs a list of words, and any counts must be above 0."), "dictionary")
        self.total, self.least = sum(self.counts.values()), min(1, *self.counts.values())
        self.longest: dict[str, int] = {}  # By first character.
        for word in self.counts:
            self.longest[word[:1]] = min(max(self.longest.get(word[:1], 1), len(word)), LONGEST_WORD)

    @classmethod
    def load(cls, path: PathOrSource) -> "Dictionary":
        """A word to a line, with its count after it or not, as in jieba's lists; or text with spaces between its
        words.
        """
        source, counts = Source.open(path), collections.defaultdict[str, float](int)
        rows = _rows_of(source)
        entries = _entries(rows)
        is_list, is_begun = 2 * entries.count(None) <= len(rows), False
        for cells, entry in zip(rows, entries, strict=True):
            if not is_list:
                for word in cells:
                    counts[word] += 1
            elif entry and entry[0].lower() != "total":
                counts[entry[0]], is_begun = counts[entry[0]] + entry[1], True
            elif not entry and (is_begun or (CHINESE.match(cells[0]) and "".join(cells[1:]).isascii())):  # No heading.
                counts[cells[0]] += 1
        if not any(counts.values()):
            raise source.error(say("The file is empty."))
        return cls({word: count for word, count in counts.items() if count})

    def ends(self, run: str, start: int) -> list[int]:
        """Of the words that begin here, shortest first. A character that begins none stands for itself."""
        reach = min(start + self.longest.get(run[start], 1), len(run))
        return [end for end in range(start + 1, reach + 1) if run[start:end] in self.counts] or [start + 1]

    def log(self, word: str) -> float:
        """ln P of a word. One that is not listed counts as seen once."""
        return math.log(self.counts.get(word, self.least)) - math.log(self.total)


def _rows_of(source: Source) -> list[list[str]]:
    if source.suffix in TABLES:
        lines = [" ".join(THOUSANDS.sub("", cell) for cell in cells) for _, cells in read_tables(source)[0].rows]
    else:
        lines = [WITH_COMMAS.sub(lambda count: count[0].replace(",", ""), line) for line in read_lines(source)]
    return [cells for line in lines if (cells := SEPARATOR.sub(" ", line).split())]


def _entries(rows: list[list[str]]) -> list[tuple[str, float] | None]:
    """Each row's word and count. Points mark thousands, as in 5.000, if every count can be read so."""
    written = list(map(_word_and_count, rows))
    are_thousands = all(WITH_POINTS.fullmatch(entry[1]) for entry in written if entry)

    def value(cell: str) -> float:
        count = float(cell.replace(".", "") if are_thousands or cell.count(".") > 1 else cell)
        return int(count) if count.is_integer() else count

    return [(entry[0], value(entry[1])) if entry else None for entry in written]


def _word_and_count(cells: list[str]) -> tuple[str, str] | None:
    """A row of a list may also have a rank and a part of speech."""
    numbers = [cell for cell in cells if COUNT.fullmatch(cell)]
    if not numbers or len(cells) not in (2, 3, 4):
        return None
    return next((cell for cell in cells if cell not in numbers), cells[0]), numbers[-1]


def _listed() -> Iterator[list[str]]:
    """A word, its traditional spelling if that differs, and its count."""
    return map(str.split, Source.from_bytes("", Source.bundled("text/words.txt.gz").data).data.decode().splitlines())


@functools.cache
def _traditional() -> dict[str, str]:
    return {row[0]: row[-2] for row in _listed()}


def in_traditional(text: str) -> str:
    """Word by word, by the list of common words. That is good enough for the examples, but not for users' text."""
    spellings = _traditional()

    def respelled(run: re.Match[str]) -> str:
        words = segment(run[0], common_words(0)).words
        return "".join(spellings.get(word, word) for word in words)

    return CHINESE.sub(respelled, text)


@functools.cache
def common_words(script: int | None = None) -> Dictionary:
    """The `script` is 0 for simplified characters and −1 for traditional; by default, both."""
    return Dictionary(
        {
            word: int(count)
            for *spellings, count in _listed()
            for word in (spellings if script is None else [spellings[script]])
        }
    )


def forward(run: str, dictionary: Dictionary) -> list[int]:
    """From the left, always the longest word. Each of these gives the places of the cuts."""
    cuts = [0]
    while cuts[-1] < len(run):
        cuts.append(dictionary.ends(run, cuts[-1])[-1])
    return cuts


def backward(run: str, dictionary: Dictionary) -> list[int]:
    starts = {end: start for start in reversed(range(len(run))) for end in dictionary.ends(run, start)}
    cuts = [len(run)]
    while cuts[-1]:
        cuts.append(starts.get(cuts[-1], cuts[-1] - 1))
    return cuts[::-1]


def best_onward(run: str, dictionary: Dictionary) -> list[tuple[float, int]]:
    """From each place: ln P of the best way to the end, and where its first word ends. Of equals, the longer word."""
    best = [(0.0, len(run))] * (len(run) + 1)
    for start in reversed(range(len(run))):
        best[start] = max((dictionary.log(run[start:end]) + best[end][0], end) for end in dictionary.ends(run, start))
    return best


def best_path(run: str, dictionary: Dictionary) -> list[int]:
    best, cuts = best_onward(run, dictionary), [0]
    while cuts[-1] < len(run):
        cuts.append(best[cuts[-1]][1])
    return cuts


METHODS = {"best-path": best_path, "forward": forward, "backward": backward}


@dataclass(frozen=True)
class Segmented:
    """The `words`, with each punctuation mark as one; and the `working`, if it was recorded."""

    words: list[str]
    working: "Working | None" = field(default=None, repr=False, compare=False)


def segment(
    text: str, dictionary: Dictionary | None = None, method: Method = "best-path", *, record: bool = False
) -> Segmented:
    """Cut Chinese into words, by the likeliest path or by maximum matching ("forward" or "backward"). The default
    dictionary is of common words. Spaces part words, and are dropped.
    """
    dictionary, cut, words = (
        dictionary or common_words(),
        METHODS[one_of("method", method, get_args(Method))],
        list[str](),
    )
    if not isinstance(text, str):
        raise InputError(say("Expected a text, not {value}.", value=quoted(text)), "text")
    for number, part in enumerate(RUN.split(text)):
        words += (
            _spelled_out([part[a:b] for a, b in pairwise(cut(part, dictionary))])
            if number % 2
            else "".join(part.split())
        )
    if not record:
        return Segmented(words)
    from tuiyan.text.explain.lattices import explain_segmentation

    return Segmented(words, explain_segmentation(text, dictionary, method, words))


def _spelled_out(words: list[str]) -> Iterator[str]:
    """Letters and digits that were left single are put together again, with any point between digits."""
    for is_single, group in groupby(words, lambda word: len(word) == 1 and word.isascii()):
        together = list(group)
        yield from SPELLED.findall("".join(together)) if is_single else together


def agreement(found: Iterable[Sequence[str]], right: Iterable[Sequence[str]]) -> dict[str, float]:
    """A word is right if it begins and ends where one of the right words does."""
    made, wanted = (
        {(n, span) for n, words in enumerate(side) for span in pairwise([0, *accumulate(map(len, words))])}
        for side in (found, right)
    )
    if not wanted:
        raise InputError(say("There is no text to test on."), "test")
    hits = len(made & wanted)
    return {"precision": hits / len(made), "recall": hits / len(wanted), "f1": 2 * hits / (len(made) + len(wanted))}
