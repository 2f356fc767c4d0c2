"""Markov chains."""

import bisect
import functools
import itertools
import random
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

from tuiyan.core.errors import InputError, quoted, whole_number
from tuiyan.core.language import say
from tuiyan.core.progress import report
from tuiyan.rl.names import SLACK, checked_names, number_of, square_matrix

DENSE, DIRECT = 200, 3000  # States.


class Class(NamedTuple):
    """States that can all reach each other. A closed class is recurrent, and any other transient."""

    states: list[Any]
    is_closed: bool
    period: int  # 0 for a state that can never come back.


class Absorption(NamedTuple):
    transient: list[Any]
    probabilities: np.ndarray  # From each of them, of ending in each closed class.
    steps: np.ndarray  # The expected number until then.


class MarkovChain:
    """A Markov chain, with `states` for their names. `matrix[i, j]` is the probability of going from state i to state
    j.
    """

    def __init__(self, matrix: Any, states: Sequence[Any] | None = None) -> None:
        self.matrix = square_matrix(matrix, "matrix")
        self.states, sums = checked_names(states, self.matrix.shape[0], "states"), self.matrix.sum(axis=1)
        if not (is_sound := abs(sums - 1) <= SLACK).all():
            row = int(is_sound.argmin())
            raise InputError(
                say(
                    "The probabilities from {state} sum to {total}, not 1.",
                    state=quoted(self.states[row]),
                    total=sums[row],
                ),
                "matrix",
            )
        self.matrix = sparse.diags_array(1 / sums) @ self.matrix

    @classmethod
    def from_sequences(cls, sequences: Iterable[Sequence[Any]]) -> "MarkovChain":
        """Counts what follows what. A state that nothing follows stays as it is."""
        numbers: dict[Any, int] = {}
        runs = ([*(numbers.setdefault(state, len(numbers)) for state in sequence), -1] for sequence in sequences)
        seen = np.fromiter(itertools.chain.from_iterable(runs), int)
        if not len(places := np.flatnonzero((seen[:-1] >= 0) & (seen[1:] >= 0))):
            raise InputError(say("A sequence needs at least two states."), "sequences")
        counts = sparse.csr_array((np.ones(len(places)), (seen[places], seen[places + 1])), (len(numbers),) * 2)
        counts += sparse.diags_array((counts.sum(axis=1) == 0).astype(float))
        return cls(sparse.diags_array(1 / counts.sum(axis=1)) @ counts, list(numbers))

    def distributions(self, start: Any) -> Iterator[np.ndarray]:
        """After 0, 1, 2 … steps from a state, or from a probability for each state."""
        if isinstance(start, list | np.ndarray):
            now = np.asarray(start, float)
            if now.shape != (len(self.states),) or not (now.min() >= 0 and abs(now.sum() - 1) <= SLACK):
                raise InputError(
                    say("Give a probability for each of the {count} states, with a sum of 1.", count=len(self.states)),
                    "start",
                )
        else:
            now = (np.arange(len(self.states)) == number_of(start, self.states, "start")).astype(float)
        while True:
            yield now
            now = now @ self.matrix

    def distribution(self, start: Any, steps: int) -> np.ndarray:
        """The probability of each state after so many steps from a state, or from a probability for each state."""
        each, is_dense = self.distributions(start), len(self.states) <= 5 * DENSE
        now, power = next(each), self.matrix.toarray() if is_dense else None
        whole_number("steps", steps, 0, 10**18 if is_dense else 10**6)
        while power is not None and steps:  # By repeated squaring.
            now, power, steps = now @ power if steps & 1 else now, power @ power, steps >> 1
            power /= power.sum(axis=1, keepdims=True)
        for step in range(steps):
            now = next(each)
            report(say("Step {number:,}", number=step), step / steps)
        return now

    @functools.cached_property
    def _labels(self) -> tuple[np.ndarray, np.ndarray]:
        return communicating_classes(self.matrix)

    @functools.cached_property
    def classes(self) -> list[Class]:
        """The groups of `states` that can all reach each other, each with `is_closed` (recurrent) and its `period`."""
        # Along an edge, the distance from a fixed state of the class slips by a multiple of the period.
        (labels, is_closed), (tails, heads) = self._labels, self.matrix.nonzero()
        tails, heads = (ends[labels[tails] == labels[heads]] for ends in (tails, heads))
        inner = sparse.csr_array((np.ones(len(tails)), (tails, heads)), self.matrix.shape)
        depths = csgraph.dijkstra(inner, indices=np.unique(labels, return_index=True)[1], min_only=True).astype(int)
        periods = np.zeros(len(is_closed), int)
        np.gcd.at(periods, labels[tails], depths[tails] + 1 - depths[heads])
        groups = np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])
        return [
            Class([self.states[s] for s in own], bool(is_closed[c]), int(periods[c])) for c, own in enumerate(groups)
        ]

    def stationary(self) -> np.ndarray:
        """The distributions that a step leaves as they are: a row for each closed class. Any mixture of them is
        stationary too.
        """
        labels, closed = self._labels[0], self._closed()
        found = np.zeros((len(closed), len(labels)))
        for row, label in zip(found, closed, strict=True):
            own = np.flatnonzero(labels == label)
            flows = self.matrix[own][:, own].T.tocsr()
            busiest = np.argsort(-flows.sum(axis=1), kind="stable")
            own, flows = own[busiest], flows[busiest][:, busiest]
            # The expected visits to each state between two visits to one of them.
            row[own] = [1, *totals(flows[1:, 1:], flows[1:, [0]].toarray()[:, 0])]
        return found / found.sum(axis=1, keepdims=True)

    def absorption(self) -> Absorption:
        """From each `transient` state: the `probabilities` of ending in each closed class, and the expected `steps`
        until then.
        """
        (labels, is_closed), closed = self._labels, self._closed()
        transient = np.flatnonzero(~is_closed[labels])
        rows = self.matrix[transient]
        sides = np.column_stack([rows @ (labels[:, None] == closed).astype(float), np.ones(len(transient))])
        found = totals(rows[:, transient], sides)
        return Absorption([self.states[s] for s in transient.tolist()], found[:, :-1], found[:, -1])

    def _closed(self) -> np.ndarray:
        closed = np.flatnonzero(self._labels[1])
        if len(closed) * len(self.states) > 10**8:
            raise InputError(say("There are too many closed classes: {count:,}.", count=len(closed)))
        return closed

    def simulate(self, start: Any, steps: int, seed: int = 0) -> list[Any]:
        """The states of one random run, with the start first."""
        dice, starts, ends = (
            random.Random(seed),
            self.matrix.indptr.tolist(),
            [0.0, *np.cumsum(self.matrix.data).tolist()],
        )
        path, heads = (
            dice.choices(range(len(self.states)), next(self.distributions(start)).tolist()),
            self.matrix.indices.tolist(),
        )
        for _ in range(whole_number("steps", steps, 0, 10**7)):
            first, last = starts[path[-1]], starts[path[-1] + 1]
            path.append(heads[bisect.bisect(ends, ends[first] + dice.random(), first + 1, last) - 1])
        return [self.states[state] for state in path]


def communicating_classes(matrix: Any) -> tuple[np.ndarray, np.ndarray]:
    """Each state's class, numbered as they first appear; and whether each class is closed."""
    labels = csgraph.connected_components(matrix, connection="strong")[1]
    labels = np.argsort(np.argsort(np.unique(labels, return_index=True)[1]))[labels]
    (tails, heads), is_closed = matrix.nonzero(), np.ones(labels.max() + 1, bool)
    is_closed[labels[tails[labels[tails] != labels[heads]]]] = False
    return labels, is_closed


def totals(onward: Any, gains: np.ndarray) -> np.ndarray:
    """The x for which x = gains + onward x."""
    count = onward.shape[0]
    if count <= DENSE:
        return np.linalg.solve(np.eye(count) - onward.toarray(), gains)
    system = sparse.eye_array(count) - onward
    if count > DIRECT and gains.ndim > 1 and gains.shape[1] < 20:
        return np.column_stack([totals(onward, column) for column in gains.T])
    if count > DIRECT and gains.ndim == 1:  # A chain that mixes fast would fill its factors in, but converges at once.
        found, failed = linalg.lgmres(system, gains, rtol=1e-13, maxiter=5)
        if not failed:
            return found
    return linalg.splu(sparse.csc_array(system)).solve(gains)
