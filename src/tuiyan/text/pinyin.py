"""Pinyin to characters. The characters are hidden, the syllables are seen, and Viterbi's algorithm finds the
likeliest.
"""

import collections
import functools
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
from tuiyan.text.tokens import BEGIN, UNKNOWN

if TYPE_CHECKING:
    from tuiyan.working import Working

MOST_STATES, LONGEST_SYLLABLE, MOST_LETTERS = 400, 6, 2000  # No syllable has more characters, so bigrams are exact.
FIRST_READING, OTHER_READING = 5.0, 0.01  # Added to the times that pypinyin's phrases have it.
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
    for code, listed in PINYIN_DICT.items():
        sounds = dict.fromkeys(map(plain, listed.split(",")))
        counts = [seen[chr(code), sound] + (OTHER_READING if n else FIRST_READING) for n, sound in enumerate(sounds)]
        for sound, count in zip(sounds, counts, strict=True):
            found[sound][chr(code)] = count / sum(counts)
    return {sound: characters for sound, characters in found.items() if re.search("[aeiouv]", sound)}


@functools.cache
def usual_model(order: int = 3, is_traditional: bool = False) -> NGram:
    """Of common words drawn at random: it knows how words are spelled, but nothing of how they follow each other."""
    counts = common_words(-is_traditional).counts
    words, shares = np.array(list(counts), object), np.array(list(counts.values()), float)
    drawn = np.random.default_rng(0).choice(words, (40_000, 10), p=shares / shares.sum())
    return NGram(order, "interpolation").fit(list("".join(row)) for row in [*drawn, *words[:, None]])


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


def _extended(column: Column, start: int, model: NGram, options: dict[int, float]) -> Column:
    rows, chosen = np.divmod(np.arange(len(column.logs) * len(options)), len(options))
    grams = np.column_stack([column.contexts[rows], np.array(list(options), np.int32)[chosen]])
    moves, sounds = (
        model.chances(grams.ravel()).reshape(grams.shape)[:, -1].astype(float),
        np.array(list(options.values()))[chosen],
    )
    return Column(
        grams[:, 1:],
        column.logs[rows] + np.log(np.maximum(moves * sounds, 1e-30)),
        np.full(len(rows), start),
        rows,
        moves,
        sounds,
    )


def from_pinyin(pinyin: str, model: NGram | None = None, *, record: bool = False) -> Converted:
    """`model` must be of characters. Tones are passed over, and ü may be typed as v."""
    model, letters = model or usual_model(), " ".join(re.sub("(?<=[a-z])[0-5]|['’]", " ", toneless(pinyin)).split())
    if not 0 < len(letters) <= MOST_LETTERS:
        raise InputError(say("Give from 1 to {most:,} letters of pinyin.", most=MOST_LETTERS), "pinyin")
    columns, path = viterbi(letters, model), list[tuple[int, int]]()
    if (end := len(letters)) not in columns:
        stuck = letters[letters.rfind(" ", 0, max(columns) + 1) + 1 :].split()[0]
        raise InputError(
            say("{value} is not pinyin for any characters that the corpus has.", value=quoted(stuck)), "pinyin"
        )
    row, log = 0, float(columns[end].logs[0])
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
