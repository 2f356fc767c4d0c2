"""Playing with a network: one move at a time, many games against itself, or many against an opponent."""

import random as plain_random
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from tuiyan.core.errors import whole_number
from tuiyan.games.game import LONGEST_PLAYOUT, Game, Move, State
from tuiyan.games.matches import BuiltIn
from tuiyan.games.running import checked
from tuiyan.zero.forest import MOST_SIMULATIONS, Root, Searched, Searcher
from tuiyan.zero.network import Network, load
from tuiyan.zero.senses import Senses

SIMULATIONS = 200


class Player:
    """Plays by a search of so many `simulations` that a `network` guides: a `Network`, its file, or "connect4" or "go".
    Give it to `games.match`, or call `player(game, state)` for a move.
    """

    def __init__(self, network: Any, simulations: int = SIMULATIONS) -> None:
        self.network, self.simulations = load(network), whole_number("simulations", simulations, 1, MOST_SIMULATIONS)
        self._known: tuple[Game, Senses] | None = None

    def search(self, game: Game, states: list[State]) -> Searched:
        """Of many positions at once, none of them over. Moves are by the network's numbers."""
        if self._known is None or self._known[0] is not game:
            self._known = game, self.network.senses(game)
        return Searcher(self.network, self._known[1], len(states), self.simulations).search(
            [checked(game, each) for each in states]
        )

    def __call__(self, game: Game, state: State, seed: int = 0) -> Move:
        number = int(self.search(game, [state]).moves[0])
        return self._known and self._known[1].own_move(number)


class Experience(NamedTuple):
    """A row for each position."""

    planes: np.ndarray
    policies: np.ndarray
    outcomes: np.ndarray  # For the side to move, from 0 to 1.
    values: np.ndarray  # What the search expected.
    ownerships: np.ndarray  # Empty, in a game that has none.
    lengths: np.ndarray  # Of the games.


class Table:
    """A game in progress."""

    def __init__(self, game: Game) -> None:
        self.game, self.states, self.seen = game, [game.start()], set[Any]()
        self.longest = min(LONGEST_PLAYOUT, 3 * getattr(game, "pass_move", LONGEST_PLAYOUT))

    @property
    def is_over(self) -> bool:
        return self.game.is_over(self.states[-1]) or len(self.states) > self.longest or self._key() in self.seen

    def _key(self) -> Any:
        return (
            (self.states[-1], len(self.states) % 2)
            if self.game.traits.can_repeat and self.game.traits.players == 2
            else len(self.states)
        )

    def play(self, move: int) -> None:
        self.seen.add(self._key())
        self.states.append(self.game.play(self.states[-1], move))

    def signs(self) -> np.ndarray:
        """For each position before the last: 1 if its mover is the side that would move at the end."""
        plies = np.arange(len(self.states) - 1, 0, -1)
        return 1 - 2 * (plies % 2) * (self.game.traits.players == 2)

    def outcomes(self) -> np.ndarray:
        return 0.5 + self.signs() * (
            self.game.reward(self.states[-1]) - 0.5 if self.game.is_over(self.states[-1]) else 0
        )


def _rounds(tables: list[Table]) -> Iterator[list[int]]:
    while going := [number for number, table in enumerate(tables) if not table.is_over]:
        yield going


def self_play(game: Game, described: dict[str, Any], count: int, simulations: int, root: Root, seed: Any) -> Experience:
    """One job. It depends on nothing but its arguments, so it can be run anywhere, and run again."""
    network, random = Network.rebuilt(described), np.random.default_rng(seed)
    senses = network.senses(game)
    tables, searcher = [Table(senses.game) for _ in range(count)], Searcher(network, senses, count, simulations, root)
    notes: list[list[tuple[np.ndarray, float]]] = [[] for _ in tables]
    for going in _rounds(tables):
        found = searcher.search([tables[number].states[-1] for number in going], random)
        # Its best play alone would never show it the positions that a mistake leads to.
        is_slip = random.random(len(going)) < 0.3 / len(tables[going[0]].states)
        moves = np.where(is_slip, (random.random(found.priors.shape) * (found.priors > 0)).argmax(1), found.moves)
        for number, move, policy, value in zip(going, moves.tolist(), found.policies, found.values, strict=True):
            notes[number].append((policy, value))
            tables[number].play(move)
    owned = [(table.signs(), senses.ownership(table.states[-1])) for table in tables]
    return Experience(
        np.concatenate([senses.planes(table.states[:-1]) for table in tables]),
        np.array([policy for each in notes for policy, _ in each], np.float32),
        np.concatenate([table.outcomes() for table in tables]).astype(np.float32),
        np.array([value for each in notes for _, value in each], np.float32),
        np.concatenate(
            [np.zeros((len(signs), 0, 0)) if own is None else signs[:, None, None] * own for signs, own in owned]
        ).astype(np.int8),
        np.array([len(table.states) - 1 for table in tables]),
    )


def challenge(
    game: Game, described: dict[str, Any], count: int, simulations: int, opponent: str, seed: int
) -> list[float]:
    """One job: the network's results. It moves first in every other game, and each game's first move is random."""
    network, rival, chooser = (
        Network.rebuilt(described),
        BuiltIn.named(opponent, "opponents"),
        plain_random.Random(seed),
    )
    senses = network.senses(game)
    tables, searcher = [Table(senses.game) for _ in range(count)], Searcher(network, senses, count, simulations)
    for ply, going in enumerate(_rounds(tables)):
        ours = [number for number in going if ply and (number + ply) % 2 == 0]
        moves = (
            dict(zip(ours, searcher.search([tables[n].states[-1] for n in ours]).moves.tolist(), strict=True))
            if ours
            else {}
        )
        for number in going:
            player = rival if ply else BuiltIn("random")
            tables[number].play(
                moves[number]
                if number in moves
                else player(senses.game, tables[number].states[-1], chooser.getrandbits(31))
            )
    results = [float(abs(number % 2 - table.outcomes()[0])) for number, table in enumerate(tables)]
    return [0.5 if result == 0.5 else float(result > 0.5) for result in results]
