"""Text as tokens, and tokens as numbers."""

import collections
import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np

from tuiyan.core.errors import InputError, one_of, quoted, suggestion
from tuiyan.core.language import say, sentences
from tuiyan.files.source import PathOrSource
from tuiyan.files.texts import read_lines

Unit = Literal["character", "word", "spaces"]
Sentences = Iterable[Sequence[str]]
MARKS = ("<s>", "</s>", "<unk>")
BEGIN, END, UNKNOWN, FIRST_WORD = range(4)
SPACE = "▁"  # As a token. A real one could be neither seen nor saved.
HAN = "\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
CHINESE = re.compile(f"[{HAN}]+")
LETTERS = f"(?:[^\\W_{HAN}]|[\u0300-\u036f])+"
WORD = re.compile(rf"<unk>|[{HAN}]+|{LETTERS}(?:(?:'|(?<=\d)[.,](?=\d)){LETTERS})*|\S")
ASCII_WORD = re.compile(r"[A-Za-z0-9]+(?:(?:'|(?<=\d)[.,](?=\d))[A-Za-z0-9]+)*|<unk>|\S")  # The same, but quicker.
UNSPACED = re.compile(rf" (?=[,.;:!?)%{HAN}，。；：！？、”》）])|(?<=[({HAN}，。；：！？、“《（]) ")
ENDS, BETWEEN_CHINESE = re.compile("</?s>"), re.compile(f"[{HAN}] +(?=[{HAN}])")
SENTENCES_AT_ONCE, MOST_TOKENS = 20_000, 2**31 - 1
EMPTY = say("The corpus is empty: there is no text to learn from.")


@dataclass(frozen=True)
class Tokenizer:
    """A way to cut text into tokens. By "character", a space is ▁. By "word", punctuation stands alone and Chinese is
    cut by rjieba. By "spaces", the text is taken as cut already, and its case is kept.
    """

    by: Unit = "word"
    keep_case: bool = False

    def __post_init__(self) -> None:
        one_of("by", self.by, get_args(Unit))

    @classmethod
    def suited_to(
        cls, lines: Sequence[str], by: Unit | None = None, keep_case: bool = False, chinese: Unit = "character"
    ) -> "Tokenizer":
        """Unless told: text that has been cut already is left so, Chinese goes by character, and the rest by word."""
        sample = "\n".join(lines)[:50_000]
        runs = CHINESE.findall(sample)
        is_chinese = 4 * sum(map(len, runs)) > len(sample)
        is_cut = " <unk> " in sample or (is_chinese and sum(map(len, runs)) < 4 * len(BETWEEN_CHINESE.findall(sample)))
        return cls(by or ("spaces" if is_cut else chinese if is_chinese else "word"), keep_case)

    def split(self, line: str) -> list[str]:
        """The tokens of one line."""
        if not isinstance(line, str):
            raise InputError(say("Expected a text, not {value}.", value=quoted(line)), "text")
        if self.by == "spaces":
            return line.split()
        line = ENDS.sub(" ", line) if "s>" in line else line
        line = unicodedata.normalize("NFC", line if self.keep_case else line.lower())  # é may be one code or two.
        if self.by == "character":
            return list(SPACE.join(line.split()))
        if line.isascii():
            return ASCII_WORD.findall(line)
        tokens = WORD.findall(line.replace("’", "'"))
        if not CHINESE.search(line):
            return tokens
        import rjieba

        return [word for token in tokens for word in (rjieba.cut(token) if CHINESE.match(token) else (token,))]

    def join(self, tokens: Iterable[str]) -> str:
        """Text from tokens, with spaces only where they belong."""
        if self.by == "character":
            return "".join(tokens).replace(SPACE, " ")
        return " ".join(tokens) if self.by == "spaces" else UNSPACED.sub("", " ".join(tokens))


def tokenize(text: str, by: Unit | None = None, keep_case: bool = False) -> list[str]:
    """The tokens of a text, by "character", "word" or "spaces". By default, characters for Chinese and words for the
    rest.
    """
    return Tokenizer.suited_to([str(text)], by, keep_case).split(text)


class Corpus:
    """The lines of a file, a folder or a table's column, as lists of tokens. They are read afresh each time. `by` is as
    in `tokenize`, and `chinese` is its default for Chinese.
    """

    def __init__(
        self,
        path: PathOrSource,
        by: Unit | None = None,
        *,
        column: str | None = None,
        keep_case: bool = False,
        chinese: Unit = "character",
    ) -> None:
        self.path, self.column = path, column
        first = [] if by else list(itertools.islice(self.lines(), 2000))
        self.tokenizer = Tokenizer.suited_to(first, by, keep_case, chinese)

    def lines(self) -> Iterator[str]:
        """Not yet cut into tokens."""
        return read_lines(self.path, self.column)

    def __iter__(self) -> Iterator[list[str]]:
        return map(self.tokenizer.split, self.lines())


class _Numbers(dict[str, int]):
    def __missing__(self, word: str) -> int:
        _check_token(word)
        return UNKNOWN


class Vocabulary:
    """The marks come first."""

    def __init__(self, words: Iterable[str]) -> None:
        self.words = list(words)
        self.numbers = _Numbers(zip(self.words, itertools.count()))

    def __len__(self) -> int:
        return len(self.words)

    @classmethod
    def learn(cls, given: Sentences, min_count: int = 1, most: int | None = None) -> tuple["Vocabulary", np.ndarray]:
        """And the sentences encoded. The rarest words become <unk>."""
        numbers = collections.defaultdict(itertools.count(FIRST_WORD).__next__, zip(MARKS, itertools.count()))
        ids = _encoded(given, numbers)
        words = list(numbers)
        if len(ids) == 2 * np.count_nonzero(ids == BEGIN):
            raise InputError(EMPTY, "corpus")
        for word in words:
            _check_token(word)
        if len(ids) <= 3 * np.count_nonzero(ids == BEGIN):
            _check_cut(words[FIRST_WORD:])
        if min_count <= 1 and (most is None or len(words) <= most + FIRST_WORD):
            return cls(words), ids
        counts = np.bincount(ids, minlength=len(words))[FIRST_WORD:]
        common = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= min_count)][:most]
        kept = np.append(np.arange(FIRST_WORD), np.sort(common) + FIRST_WORD)
        renumbered = np.full(len(words), UNKNOWN, np.int32)
        renumbered[kept] = np.arange(len(kept))
        return cls(words[number] for number in kept.tolist()), renumbered[ids]

    def encode(self, given: Sentences) -> np.ndarray:
        """One sentence after another, each between <s> and </s>."""
        ids = _encoded(given, self.numbers)
        if isinstance(given, list | tuple) and len(ids) <= 3 * len(given):
            _check_cut([word for each in given for word in each if word not in self.numbers])
        return ids

    def by_frequency(self, ids: np.ndarray, min_count: int) -> np.ndarray:
        """The words' numbers, commonest first."""
        if len(self) < FIRST_WORD + 2:
            raise InputError(
                say("Fewer than two words occur {count} times. Give more text, or lower min_count.", count=min_count),
                "min_count",
            )
        return np.argsort(-np.bincount(ids)[FIRST_WORD:], kind="stable") + FIRST_WORD

    def decode(self, ids: Iterable[Any]) -> list[str]:
        return [self.words[number] for number in ids]


def sentences_in(ids: np.ndarray) -> list[np.ndarray]:
    return np.split(ids, np.flatnonzero(ids == BEGIN))[1:]


def unknown_word(word: str, known: Sequence[str], field: str = "word") -> InputError:
    return InputError(
        sentences(say("{word} is not in the vocabulary.", word=quoted(word)), suggestion(word, known[:30_000])), field
    )


def _encoded(given: Sentences, numbers: dict[str, int]) -> np.ndarray:
    if isinstance(given, str | bytes) or not isinstance(given, Iterable):
        raise _untokenised(given)
    rest, parts, total = iter(given), [np.zeros(0, np.int32)], 0
    while batch := list(itertools.islice(rest, SENTENCES_AT_ONCE)):
        if {str, bytes} & set(map(type, batch)):
            raise _untokenised(next(each for each in batch if isinstance(each, str | bytes)))
        try:
            lengths = np.fromiter(map(len, batch), np.int64, len(batch))
            tokens = np.fromiter(
                map(numbers.__getitem__, itertools.chain.from_iterable(batch)), np.int32, lengths.sum()
            )
        except TypeError:
            raise _untokenised(batch[0]) from None
        if tokens.min(initial=UNKNOWN) < UNKNOWN:  # The text has its own marks, which would be doubled.
            parts.append(
                _encoded([[token for token in each if token not in MARKS[:UNKNOWN]] for each in batch], numbers)
            )
            continue
        ends = np.cumsum(lengths + 2) - 1
        if (total := total + ends[-1] + 1) > MOST_TOKENS:
            raise InputError(say("A corpus may have at most {most:,} tokens.", most=MOST_TOKENS), "corpus")
        ids = np.full(ends[-1] + 1, UNKNOWN, np.int32)
        ids[ends], ids[ends - lengths - 1] = END, BEGIN
        ids[ids == UNKNOWN] = tokens
        parts.append(ids)
    return np.concatenate(parts)


def check_spaceless(words: Iterable[str]) -> None:
    """For formats in which a space ends a word."""
    if (word := next((word for word in words if word.split() != [word]), None)) is not None:
        raise InputError(
            say("The token {word} is empty or has a space, which this kind of file cannot hold.", word=quoted(word))
        )


def _check_token(word: Any) -> None:
    if not isinstance(word, str):
        raise InputError(say("A token must be a string, not {value}.", value=quoted(repr(word))), "sentences")


def _check_cut(words: Sequence[str]) -> None:
    """For sentences of one token each."""
    if whole := next(
        (word for word in words if len(word.split()) > 1 or len("".join(CHINESE.findall(word))) > 2), None
    ):
        raise _untokenised(whole)


def _untokenised(value: Any) -> InputError:
    message = say(
        'Expected lists of tokens, such as [["我", "爱", "猫"]], but {value} is not cut into tokens. '
        "See text.tokenize.",
        value=quoted(value),
    )
    return InputError(message, "sentences")
