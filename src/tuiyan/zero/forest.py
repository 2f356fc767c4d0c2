"""Many searches in one tree, so that a network gets a leaf from each at once.

The loop, the nodes and the batch are those of `games.sampling`. Only the roots differ: there are many, which take
turns, and they may choose by Gumbel's sequential halving (Danihelka and others, 2022), which gets a better policy out
of even a few simulations.
"""

import math
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy.special import softmax

from tuiyan.core.columns import counters, record, state_rows
from tuiyan.core.dice import Dice
from tuiyan.core.errors import InputError, whole_number
from tuiyan.core.language import say
from tuiyan.core.loops import Loop
from tuiyan.core.native import is_native, native
from tuiyan.core.primitives import read_row, unsigned, write_row
from tuiyan.core.progress import report
from tuiyan.games.game import State
from tuiyan.games.running import DONE, PAUSE_AT, Meter, faults_explained
from tuiyan.games.sampling.algorithm import mcts
from tuiyan.games.sampling.evaluators import COUNT, Batch, deliver
from tuiyan.games.sampling.recorder import Silent
from tuiyan.games.sampling.rules import PUCT
from tuiyan.games.sampling.tree import DEEPEST, DEPTH, NONE, UNLISTED, USED, Tree
from tuiyan.zero.network import Network
from tuiyan.zero.senses import Senses

Root = Literal["gumbel", "puct"]
CONSIDERED = 16  # The moves that halving starts with.
TRUST, SCALE = 50, 0.25  # σ(q) = (TRUST + the most visits) × SCALE × q.
NOISE_SHARE, MOST_NODES, MOST_SIMULATIONS = 0.25, 50_000_000, 100_000


@native
class Forest(Tree):
    """Nodes 1 to `size` are the roots. `noise` is by root and move; `due` is the halving's schedule, by the number of
    moves considered and the simulation.
    """

    def __init__(self, is_compiled: bool, senses: Senses, size: int, simulations: int, is_gumbel: bool) -> None:
        if (nodes := 2 + size * (1 + (simulations + 1) * senses.moves)) > MOST_NODES:
            message = say("{count:,} searches at once have no room for so many simulations. Use fewer.", count=size)
            raise InputError(message, "simulations")
        super().__init__(is_compiled, senses.game, senses.game.start(), senses.moves, False, False)
        self.roots, self.is_gumbel = state_rows(is_compiled, size, self.root), is_gumbel
        self.turn = counters(is_compiled, 2)  # The root that is next, and how many are planted.
        self.noise = np.zeros((size, senses.moves))
        self.due = np.array([halving(max(count, 1), simulations) for count in range(CONSIDERED + 1)])
        self.counts[DEEPEST] = simulations + 1
        while self.counts[DEEPEST] + 2 >= len(self.path):
            self.reserve(0)
        self.reserve(nodes)

    def plant(self, states: list[State]) -> None:
        for number, state in enumerate(states):
            self.roots[number] = state
            root = record(self.nodes, number + 1)
            root.wins = root.visits = root.child = root.status = 0
            root.untried = UNLISTED
        self.turn[0], self.turn[1], self.counts[USED] = 0, len(states), len(states) + 1

    def begin(self) -> tuple[int, State]:
        number = self.turn[0]
        self.turn[0], self.counts[DEPTH], self.path[0] = (number + 1) % self.turn[1], 0, number + 1
        self.nodes[number + 1].visits += 1
        state = read_row(self.roots, number, self.root)
        write_row(self.states, 0, state, self.root)
        return number + 1, state

    def best_child(self, parent: int, rule: Any) -> int:
        return self._halve(parent) if self.is_gumbel and parent == self.path[0] else self.highest_child(parent, rule)

    def score(self, child: int, rule: Any, shared: float) -> float:
        node = self.nodes[unsigned(child)]
        noise = self.noise[self.path[0] - 1, node.move] * (self.counts[DEPTH] == 0)
        prior = (1 - NOISE_SHARE) * node.prior + NOISE_SHARE * noise if noise else float(node.prior)
        return rule.score(shared, node.wins, node.visits, prior)

    def _halve(self, root: int) -> int:
        """Of the moves that have had just the visits that are due, the one with the highest g + ln prior + σ(q)."""
        child, count = int(self.nodes[root].child), 0
        while child != NONE:
            child, count = int(self.nodes[child].sibling), count + 1
        due = self.due[min(count, CONSIDERED), self.nodes[root].visits - 2]
        child, best, highest = int(self.nodes[root].child), NONE, -math.inf
        while child != NONE:
            node = self.nodes[child]
            score = (
                self.noise[root - 1, node.move]
                + math.log(node.prior + 1e-30)
                + (TRUST + due) * SCALE * node.wins / max(due, 1)
            )
            if node.visits == due and score > highest:
                best, highest = child, score
            child = int(node.sibling)
        return best


def halving(count: int, simulations: int) -> list[int]:
    """For each simulation, the visits that its move has had. Each round shares out as many, and drops the worse
    half.
    """
    rounds, due, visits = max(math.ceil(math.log2(count)), 1), list[int](), 0
    while len(due) < simulations:
        for _ in range(max(simulations // (rounds * count), 1)):
            due, visits = due + [visits] * count, visits + 1
        count = max(count // 2, min(count, 2))
    return due[:simulations]


def harvest(tree: Forest, found: Any) -> None:
    for root in range(tree.turn[1]):
        child = int(tree.nodes[root + 1].child)
        while child != NONE:
            node = tree.nodes[child]
            found[0, root, node.move], found[1, root, node.move], found[2, root, node.move] = (
                node.prior + 1e-30,
                node.visits,
                node.wins,
            )
            child = int(node.sibling)


class Searched(NamedTuple):
    """A row for each root."""

    moves: np.ndarray
    policies: np.ndarray  # Better than the priors: what the network should learn.
    values: np.ndarray  # From 0 to 1.
    priors: np.ndarray
    visits: np.ndarray


class Searcher:
    def __init__(self, network: Network, senses: Senses, size: int, simulations: int, root: Root = "gumbel") -> None:
        self.network, self.senses = network, senses
        self.simulations = whole_number("simulations", simulations, 1, MOST_SIMULATIONS)
        game, is_compiled = senses.game, is_native(senses.game) and np.ndim(senses.game.start()) == 1
        self.tree, self.meter = Forest(is_compiled, senses, size, simulations, root == "gumbel"), Meter(is_compiled)
        self.batch = Batch(is_compiled, game.start(), size)
        self.batch.prepare(self.tree)
        self._walk = Loop(
            mcts, is_compiled, game, self.tree, PUCT(), self.batch, Dice(is_compiled, 0), self.meter, Silent()
        )
        self._deliver = Loop(deliver, is_compiled, game, self.tree, self.batch)
        self._harvest = Loop(harvest, is_compiled, self.tree)

    def search(self, states: list[State], random: np.random.Generator | None = None) -> Searched:
        """With `random`, it explores. With one simulation, it plays the policy's first choice."""
        tree, count = self.tree, len(states)
        tree.plant(states)
        first_values = (self._simulate(count) + 1) / 2
        noise, is_legal = tree.noise[:count], self._counts(count)[0] > 0
        if random is None:
            noise[:] = 0
        else:
            noise[:] = random.gumbel(size=noise.shape) if tree.is_gumbel else _dirichlet(is_legal, random)
        for _ in range(self.simulations):
            self._simulate(count)
        priors, visits, wins = self._counts(count)
        if tree.is_gumbel:
            return _by_completed_values(priors, visits, wins, first_values, noise)
        return _by_visits(priors, visits, wins, random)

    def _counts(self, count: int) -> np.ndarray:
        """Priors, visits and wins, each by root and move. Only an illegal move has a prior of 0."""
        self._harvest(found := np.zeros((3, count, self.senses.moves)))
        return found

    def _simulate(self, count: int) -> np.ndarray:
        """One for each root. Returns the values of the leaves that needed one."""
        self.batch.prepare(self.tree)
        self.meter.counts[PAUSE_AT] = self.meter.counts[DONE] + count
        report(say("The engine is thinking…"))
        with faults_explained():
            self._walk()
            if not (waiting := int(self.batch.counts[COUNT])):
                return np.zeros(0)
            priors, values = self.network.evaluate(self.senses.planes(self.batch.states[:waiting]))
            if not np.isfinite(priors.sum() + values.sum()):
                raise InputError(say("The network's outputs are not numbers."), "network")
            self._deliver(priors, values)
        return values


def _dirichlet(is_legal: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """AlphaZero's noise: the more moves there are, the fewer of them it favours."""
    alpha = np.minimum(10 / is_legal.sum(1, keepdims=True), 1)
    noise = is_legal * (random.gamma(alpha, size=is_legal.shape) + 1e-30)
    return noise / noise.sum(1, keepdims=True)


def _by_visits(
    priors: np.ndarray, visits: np.ndarray, wins: np.ndarray, random: np.random.Generator | None
) -> Searched:
    """AlphaZero's policy is the share of the visits. When exploring, the move is drawn from it."""
    simulations = visits.sum(1)
    scores = visits + priors if random is None else np.log(visits + 1e-30) + random.gumbel(size=visits.shape)
    return Searched(scores.argmax(1), visits / simulations[:, None], wins.sum(1) / simulations, priors, visits)


def _by_completed_values(
    priors: np.ndarray, visits: np.ndarray, wins: np.ndarray, first_values: np.ndarray, noise: np.ndarray
) -> Searched:
    """Gumbel's policy is softmax(ln prior + σ(q)). For a move that was not tried, q is the root's value: the
    network's own, mixed with the means of the tried moves. The move is the best of those that the halving kept.
    """
    means, tried = wins / np.maximum(visits, 1), priors * (visits > 0)
    simulations, most = visits.sum(1), visits.max(1, keepdims=True)
    values = (first_values + simulations * (tried * means).sum(1) / tried.sum(1)) / (1 + simulations)
    completed = np.where(visits > 0, means, values[:, None])
    logits = np.where(priors > 0, np.log(priors + 1e-300) + (TRUST + most) * SCALE * completed, -np.inf)
    moves = np.where(visits == most, noise + logits, -np.inf).argmax(1)
    return Searched(moves, softmax(logits, 1), means[np.arange(len(moves)), moves], priors, visits)
