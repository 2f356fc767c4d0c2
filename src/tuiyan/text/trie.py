"""N-grams as a tree with a level for each length. An n-gram's parent is its context: itself less its last word.

A level is sorted, so an n-gram's children lie side by side. A unigram's number is that of its word.
"""

import functools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tuiyan.core.loops import runner, should_compile
from tuiyan.core.primitives import prefetch, unsigned
from tuiyan.text.tokens import BEGIN

AHEAD, NEAR = 16, 8


@dataclass(eq=False)
class Level:
    words: np.ndarray  # Each n-gram's last.
    firsts: np.ndarray  # For each n-gram of the level above, and one more: where its children begin here.
    counts: np.ndarray  # Empty in a model from a file.
    chances: np.ndarray  # P(word | context).
    backoffs: np.ndarray  # For each n-gram of the level above: its weight on the shorter context, for other words.

    @classmethod
    def of(cls, words: np.ndarray, contexts: np.ndarray, above: int, counts: np.ndarray) -> "Level":
        firsts = np.zeros(above + 1, np.int32)
        np.cumsum(np.bincount(contexts, minlength=above), out=firsts[1:])
        return cls(words, firsts, counts, np.zeros(len(words), np.float32), np.ones(above, np.float32))

    def children(self, context: int) -> slice:
        return slice(self.firsts[context], self.firsts[context + 1])

    def contexts(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.backoffs)), np.diff(self.firsts))

    @functools.cached_property
    def slots(self) -> np.ndarray:
        """A hash table of the n-grams' numbers. It needs no keys: a number tells its n-gram's word and context."""
        slots = np.full(len(self.words) * 3 // 2 + 2, -1, np.int32)
        runner(fill_slots, should_compile("auto", "n-grams", 3 * len(self.words)))(self.firsts, self.words, slots)
        return slots

    def find(self, contexts: np.ndarray, words: np.ndarray) -> np.ndarray:
        """−1 for an n-gram that is not here, as for one whose context is −1."""
        found = np.full(len(words), -1, np.int32)
        runner(find_children, should_compile("auto", "n-grams", 3 * len(words)))(
            self.firsts, self.words, self.slots, contexts, words, found
        )
        return found


def home(context: int, word: int, size: int) -> int:
    """The first slot to try."""
    mixed = (int(context) * 0x5BD1E995 + int(word) * 0x2C1B3C6D) & 0x7FFFFFFF
    return ((mixed ^ mixed >> 15) * 0x297A2D39 & 0x7FFFFFFF) * size >> 31


def fill_slots(firsts: np.ndarray, known: np.ndarray, slots: np.ndarray) -> None:
    for context in range(len(firsts) - 1):
        for child in range(firsts[context], firsts[context + 1]):
            slot = home(context, known[child], len(slots))
            while slots[unsigned(slot)] >= 0:
                slot = slot + 1 if slot + 1 < len(slots) else 0
            slots[unsigned(slot)] = child


def find_children(
    firsts: np.ndarray, known: np.ndarray, slots: np.ndarray, contexts: np.ndarray, words: np.ndarray, found: np.ndarray
) -> None:
    for place in range(len(words)):
        if place + AHEAD < len(words):  # So that the waits for memory overlap.
            prefetch(slots, home(contexts[place + AHEAD], words[place + AHEAD], len(slots)))
            prefetch(firsts, unsigned(max(contexts[place + AHEAD], 0)))
            soon = home(contexts[place + NEAR], words[place + NEAR], len(slots))
            prefetch(known, unsigned(max(slots[unsigned(soon)], 0)))
        context = contexts[place]
        if context >= 0:
            first, last = firsts[unsigned(context)], firsts[unsigned(context + 1)]
            slot = home(context, words[place], len(slots))
            child = slots[unsigned(slot)]
            while child >= 0 and ((child < first) | (child >= last) or known[unsigned(child)] != words[place]):
                slot = slot + 1 if slot + 1 < len(slots) else 0
                child = slots[unsigned(slot)]
            found[place] = child


def count(ids: np.ndarray, size: int, order: int) -> Iterator[tuple[Level, np.ndarray]]:
    """Each level, and for each of its n-grams the one above that is itself less its first word.

    The places of the n-grams are kept sorted. Sorting them again by the word before gives those of the (n + 1)-grams.
    """
    is_compiled = should_compile("auto", "n-grams", 3 * len(ids) * order)
    counts = np.bincount(ids, minlength=size).astype(np.int32)
    starts, words, nothing = np.cumsum(counts) - counts, np.arange(size, dtype=np.int32), np.zeros(size, np.int32)
    yield Level.of(words, nothing, 1, counts), nothing
    places, numbers = np.empty_like(ids), ids
    runner(sort_by_word, is_compiled)(ids, np.arange(len(ids), dtype=np.int32), 0, starts.copy(), places)
    for _ in range(order - 1):
        piles, ends = np.empty_like(ids), starts.copy()
        runner(sort_by_word, is_compiled)(ids, places, 1, ends, piles)
        longer, contexts, suffixes, counts = (np.zeros(len(ids), np.int32) for _ in range(4))
        kept, made = runner(tally, is_compiled)(
            piles, starts, ends, numbers, places, longer, contexts, suffixes, counts
        )
        above, words, places, numbers = len(words), words.take(suffixes[:made]), places[:kept], longer
        yield Level.of(words, contexts[:made], above, counts[:made].copy()), suffixes[:made]


def sort_by_word(ids: np.ndarray, places: np.ndarray, back: int, ends: np.ndarray, piles: np.ndarray) -> None:
    """Move each place so far back, and add it to the pile of the word there. No n-gram reaches back past <s>."""
    for place in places:
        if not back or ids[unsigned(place)] != BEGIN:
            word = unsigned(ids[unsigned(place - back)])
            piles[unsigned(ends[word])] = place - back
            ends[word] += 1


def tally(
    piles: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    numbers: np.ndarray,
    places: np.ndarray,
    longer: np.ndarray,
    contexts: np.ndarray,
    suffixes: np.ndarray,
    counts: np.ndarray,
) -> tuple[int, int]:
    """Equal n-grams are now neighbours. `numbers` and `longer` say which n-gram begins at each place."""
    kept, made, last_context, last_suffix = 0, -1, -1, -1
    for word in range(len(starts)):
        for place in piles[starts[word] : ends[word]]:
            context, suffix = int(numbers[unsigned(place)]), int(numbers[unsigned(place + 1)])
            made = unsigned(made + ((context != last_context) | (suffix != last_suffix)))
            contexts[made], suffixes[made], longer[unsigned(place)] = context, suffix, made
            counts[made] += 1
            places[unsigned(kept)] = place
            kept, last_context, last_suffix = kept + 1, context, suffix
    return kept, made + 1
