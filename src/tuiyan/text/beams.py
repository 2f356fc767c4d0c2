"""Beam search: extend the best few beginnings by every token, and keep the best few of those."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tuiyan.core.errors import in_range, whole_number
from tuiyan.text.tokens import BEGIN, END, UNKNOWN

MOST_WIDTH = 50


class Guess(NamedTuple):
    ids: tuple[int, ...]  # From <s>.
    log: float  # ln P.

    def score(self, penalty: float) -> float:
        """Each token lowers P, so without a penalty short guesses win."""
        return self.log / max(len(self.ids) - 1, 1) ** penalty


@dataclass
class Beams:
    width: int
    penalty: float
    living: list[Guess] = field(default_factory=lambda: [Guess((BEGIN,), 0.0)])
    finished: list[Guess] = field(default_factory=list)
    rounds: list[tuple[list[Guess], list[Guess]]] = field(default_factory=list)  # Those kept, and the next best.

    def advance(self, logs: np.ndarray) -> None:
        """`logs` has a row for each living guess. One that ends takes its place in the beam with it."""
        room, totals = (
            self.width - len(self.finished),
            logs + np.array([[each.log] for each in self.living], logs.dtype),
        )
        totals[:, [BEGIN, UNKNOWN]] = -np.inf
        flat, wanted = totals.ravel(), min(room + 2, totals.size)
        near = np.flatnonzero((flat >= np.partition(flat, -wanted)[-wanted]) & (flat > -np.inf))
        best = near[np.argsort(-flat[near], kind="stable")[:wanted]].tolist()
        ranked = [Guess((*self.living[n // logs.shape[1]].ids, n % logs.shape[1]), float(flat[n])) for n in best]
        self.rounds.append((ranked[:room], ranked[room:]))
        self.finished += [each for each in ranked[:room] if each.ids[-1] == END] if ranked else self.living
        self.living = [each for each in ranked[:room] if each.ids[-1] != END]

    @property
    def ranked(self) -> list[Guess]:
        """The best first. Those cut short by the limit on length come last."""
        return [
            each
            for group in (self.finished, self.living)
            for each in sorted(group, key=lambda guess: -guess.score(self.penalty))
        ]


def beam_search(
    next_logs: Callable[[np.ndarray, np.ndarray], np.ndarray], count: int, width: int, length: int, penalty: float
) -> list[Beams]:
    """`count` searches at once. `next_logs` gets each guess's search and its tokens. A width of 1 is greedy search."""
    searches = [
        Beams(whole_number("width", width, 1, MOST_WIDTH), in_range("penalty", penalty, 0, 5)) for _ in range(count)
    ]
    for _ in range(length):
        owners = np.repeat(np.arange(count), [len(each.living) for each in searches])
        if not len(owners):
            break
        logs = next_logs(owners, np.array([guess.ids for each in searches for guess in each.living]))
        for number in np.unique(owners):
            searches[number].advance(logs[owners == number])
    return searches
