"""Pinyin to characters by Viterbi's algorithm: the characters are hidden, and the syllables are seen."""

import collections
import functools
import itertools
import re
import unicodedata
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import say
from tuiyan.core.progress import report
from tuiyan.text.ngrams import NGram
from tuiyan.text.segmentation import common_words
from tuiyan.text.tokens import BEGIN, END, MARKS, UNKNOWN

if TYPE_CHECKING:
    from tuiyan.working import Working

MOST_STATES, LONGEST_SYLLABLE, MOST_LETTERS = 400, 6, 2000  # No syllable has more characters, so bigrams are exact.
FIRST_READING, OTHER_READING = 5.0, 0.01  # Added to the times that pypinyin's phrases have it.
USES_A_COUNT = 100  # The word list's counts are scaled down by this.
PUNCTUATION = dict(zip(",.?!;:", "，。？！；：", strict=True))


class Column(NamedTuple):
    """The best ways to reach a place in the letters, one for each context that they end in. The best is first."""

    contexts: np.ndarray
    logs: np.ndarray
    starts: np.ndarray  # Where the last syllable began,
    rows: np.ndarray  # and the way there that this one goes on from.
    moves: np.ndarray  # P(character | context).
    readings: np.ndarray  # P(syllable | character).


@dataclass(frozen=True)
class Converted:
    """The likeliest `text`, the `syllables` that the letters were parted into, and ln P of the two together."""

    text: str
    syllables: list[str]
    log_probability: float
    working: "Working | None" = field(default=None, repr=False, compare=False)


def toneless(pinyin: str) -> str:
    parts = unicodedata.normalize("NFKD", pinyin.lower()).replace("u\u0308", "v").replace("u:", "v")
    return re.sub("(?<=[ln])ue", "ve", re.sub("(?<=[jqxy])v", "u", re.sub("[\u0300-\u036f]", "", parts)))


@functools.cache
def readings() -> dict[str, dict[str, float]]:
    """P(syllable | character), by syllable."""
    from pypinyin.constants import PHRASES_DICT, PINYIN_DICT

    plain, found = functools.cache(toneless), collections.defaultdict[str, dict[str, float]](dict)
    seen = collections.Counter(
        (character, plain(sounds[0]))
        for phrase, each in PHRASES_DICT.items()
        for character, sounds in zip(phrase, each, strict=False)
    )
    alone = common_words().counts
    for code, listed in PINYIN_DICT.items():
        sounds = dict.fromkeys(map(plain, listed.split(",")))
        counts = [seen[chr(code), sound] + (OTHER_READING if n else FIRST_READING) for n, sound in enumerate(sounds)]
        counts[0] += (
            alone.get(chr(code), 0) / USES_A_COUNT
        )  # The phrases have 的 mostly as in 目的, which is its rare use.
        for sound, count in zip(sounds, counts, strict=True):
            found[sound][chr(code)] = count / sum(counts)
    return {sound: characters for sound, characters in found.items() if re.search("[aeiouv]", sound)}


class Spelling(NGram):
    """Its sentences are single words. So a text is many of them: after </s>, it begins again."""


@functools.cache
def usual_model(order: int = 3, is_traditional: bool = False) -> Spelling:
    """It knows how common each word is, but nothing of how words follow each other."""
    counts = common_words(-is_traditional).counts
    copies = (itertools.repeat(tuple(word), round(count / USES_A_COUNT) or 1) for word, count in counts.items())
    punctuation = [(MARKS[UNKNOWN],)] * len(counts)  # Like anything else unknown, it is a word of its own.
    return Spelling(order, discount=0.01).fit(itertools.chain(*copies, punctuation))


def viterbi(letters: str, model: NGram) -> dict[int, Column]:
    """Syllables may be run together, so each way of parting them is tried."""
    zero, one = np.zeros(1, int), np.ones(1)
    columns = {0: Column(np.full((1, max(model.order - 1, 1)), BEGIN, np.int32), np.zeros(1), zero, zero, one, one)}
    for end in range(1, len(letters) + 1):
        report(say("Step {number:,}", number=end), end / len(letters))
        ways = [
            _extended(columns[start], start, model, options)
            for start in range(max(end - LONGEST_SYLLABLE - 1, 0), end)
            if start in columns and (options := _options(letters[start:end], model))
        ]
        if ways:
            every = Column(*map(np.concatenate, zip(*ways, strict=True)))
            order = np.argsort(-every.logs, kind="stable")[: 50 * MOST_STATES if model.order > 2 else None]
            firsts = np.unique(every.contexts[order], axis=0, return_index=True)[1]
            columns[end] = Column(*(part[order[np.sort(firsts)[:MOST_STATES]]] for part in every))
    return columns


def _options(piece: str, model: NGram) -> dict[int, float]:
    """A space belongs to the syllable after it. What is not a letter stands for itself."""
    numbers, piece = model.vocabulary.numbers, piece.removeprefix(" ")
    if len(piece) == 1 and piece != " " and not "a" <= piece <= "z":
        return {numbers[PUNCTUATION.get(piece, piece)]: 1.0}
    return {
        numbers[character]: chance for character, chance in readings().get(piece, {}).items() if character in numbers
    }


def _chances(model: NGram, contexts: np.ndarray, tokens: np.ndarray) -> np.ndarray:
    grams = np.column_stack([contexts, tokens]).astype(np.int32)
    return model.chances(grams.ravel()).reshape(grams.shape)[:, -1].astype(float)


def _best_ending(column: Column, model: NGram) -> tuple[int, float]:
    """The row after which a word best ends, and the chance that it does. Running text may stop anywhere."""
    if not isinstance(model, Spelling):
        return 0, 1.0
    stops = _chances(model, column.contexts, np.full(len(column.logs), END))
    return (row := int((column.logs + np.log(stops)).argmax())), stops[row]


def _extended(column: Column, start: int, model: NGram, options: dict[int, float]) -> Column:
    contexts, rows, stops = column.contexts, np.arange(len(column.logs)), np.ones(len(column.logs))
    if start and isinstance(model, Spelling):  # One more way on: to begin a new word.
        row, stop = _best_ending(column, model)
        contexts = np.vstack([contexts, np.full_like(contexts[0], BEGIN)])
        rows, stops = np.append(rows, row), np.append(stops, stop)
    ways, chosen = np.divmod(np.arange(len(rows) * len(options)), len(options))
    characters, sounds = np.array(list(options), np.int32)[chosen], np.array(list(options.values()))[chosen]
    moves = stops[ways] * _chances(model, contexts[ways], characters)
    logs = column.logs[rows[ways]] + np.log(np.maximum(moves * sounds, 1e-30))
    onward = np.column_stack([contexts[ways, 1:], characters])
    return Column(onward, logs, np.full(len(ways), start), rows[ways], moves, sounds)


def from_pinyin(pinyin: str, model: NGram | None = None, *, record: bool = False) -> Converted:
    """The likeliest characters. `model` is an n-gram model of characters; by default, one of common words. Tones are
    passed over, spaces are optional, and ü may be typed as v.
    """
    model, letters = model or usual_model(), " ".join(re.sub("(?<=[a-z])[0-5]|['’]", " ", toneless(pinyin)).split())
    if not 0 < len(letters) <= MOST_LETTERS:
        raise InputError(say("Give from 1 to {most:,} letters of pinyin.", most=MOST_LETTERS), "pinyin")
    columns, path = viterbi(letters, model), list[tuple[int, int]]()
    if (end := len(letters)) not in columns:
        stuck = letters[letters.rfind(" ", 0, max(columns) + 1) + 1 :].split()[0]
        raise InputError(
            say("{value} is not pinyin for any characters that the corpus has.", value=quoted(stuck)), "pinyin"
        )
    row, stop = _best_ending(columns[end], model)
    log = float(columns[end].logs[row] + np.log(stop))
    while end:
        path.insert(0, (end, row))
        end, row = int(columns[end].starts[row]), int(columns[end].rows[row])
    syllables = [letters[columns[end].starts[row] : end].strip() for end, row in path]
    ids = [columns[end].contexts[row, -1] for end, row in path]
    written = "".join(
        PUNCTUATION.get(piece, piece) if number == UNKNOWN else model.vocabulary.words[number]
        for number, piece in zip(ids, syllables, strict=True)
    )
    if not record:
        return Converted(written, syllables, log)
    from tuiyan.text.explain.lattices import explain_pinyin

    return Converted(written, syllables, log, explain_pinyin(model, columns, path, syllables, written))
