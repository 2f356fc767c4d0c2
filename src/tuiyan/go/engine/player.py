"""The engine as its users see it: it analyses a position, and chooses to play, pass or resign."""

import math
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from tuiyan.core.columns import record
from tuiyan.core.errors import in_range, whole_number
from tuiyan.core.language import Text
from tuiyan.core.limits import MEMORY_LIMIT, TIME_LIMIT
from tuiyan.core.native import Engine as Way
from tuiyan.games.game import Game
from tuiyan.games.sampling.solvers import MCTS, Tried
from tuiyan.games.sampling.tree import ROOT, Tree
from tuiyan.go.board import BLACK
from tuiyan.go.engine.playouts import InformedWalk
from tuiyan.go.engine.priors import Weights
from tuiyan.go.engine.rave import RAVE
from tuiyan.go.game import Go
from tuiyan.go.position import Position
from tuiyan.go.scoring import Count, count_with, settle

SIMULATIONS = 20_000
HOPELESS, SURE_PLAYOUTS = 0.04, 200  # It resigns below this win rate, but not on fewer playouts.
FEW_PLAYOUTS = 20  # Fewer say nothing of who owns what.
CANDIDATES, LEAST_VISITS = 12, 5


class Candidate(NamedTuple):
    move: int
    wins: float
    visits: int
    prior: float
    line: list[int]  # The expected moves, from this one on.

    @property
    def win_rate(self) -> float:
        return self.wins / self.visits if self.visits else 0.5


@dataclass(frozen=True)
class Analysis:
    """What `Engine.analyse` makes of a position."""

    move: int
    """What the engine would play. It may be a pass."""
    resigns: bool
    """Or whether it would give up instead."""
    win_rate: float
    """For the side to move."""
    lead: float
    """Black's, on average over the playouts."""
    candidates: list[Candidate]
    """Most visited first. Each has its `move`, `wins`, `visits`, `win_rate`, `prior` and expected `line`."""
    ownership: np.ndarray = field(compare=False)
    """Rows, from 1 for a point that is always Black's to −1."""
    simulations: int
    nodes: int
    seconds: float = field(compare=False)
    reason: Text | None = None
    """The limit that stopped it."""


class InformedGo(Go):
    """The same game, searched with informed playouts. Play may go on after two passes, to settle a dispute."""

    def __init__(self, game: Go, weights: Weights) -> None:
        vars(self).update(vars(game))
        self.weights = weights

    def stand_in(self, state: Position, is_compiled: bool) -> tuple[Game, int]:
        return InformedWalk(state, self.compensation, self.weights).prepared(is_compiled), 0

    def is_over(self, state: Position) -> bool:
        return False


class Engine:
    """A Go player: MCTS with RAVE, learned priors and informed playouts. It keeps its tree from move to move.

    `simulations` is the effort a move. Each thread grows a tree of its own, within a share of `memory_limit` MB.
    `weights` replace the built-in pattern weights. `rule` may be a `zero.Guided`, which brings in a network.
    """

    def __init__(
        self,
        game: Go,
        simulations: int = SIMULATIONS,
        *,
        threads: int = 1,
        seed: int = 0,
        memory_limit: float = MEMORY_LIMIT,
        weights: Weights | None = None,
        rule: RAVE | None = None,
        engine: Way = "auto",
    ) -> None:
        self.game, self.memory_limit = game, in_range("memory_limit", memory_limit, 1)
        self.simulations = whole_number("simulations", simulations, 1)
        informed = InformedGo(game, weights or Weights.bundled())
        self.search = MCTS(
            informed,
            rule=rule or RAVE(),
            proofs=False,
            threads=threads,
            seed=seed,
            engine="compiled" if rule else engine,
        )

    def analyse(self, position: Position, simulations: int | None = None, time_limit: float = TIME_LIMIT) -> Analysis:
        """Search until the `simulations` (by default, the engine's) are done, or for `time_limit` seconds."""
        game, simulations = self.game, self.simulations if simulations is None else simulations
        game.check(position)
        if position.superko == "simple":  # It should not start a long cycle, whatever the rules allow.
            position = replace(position, superko="positional")
        found = self.search.search(position, simulations, time_limit=time_limit, memory_limit=self.memory_limit)
        walks: list[Any] = [grower.game for grower in self.search.growers]
        playouts = sum(int(walk.playouts[0]) for walk in walks)
        ownership = np.sum([walk.board.grid(walk.ownership) for walk in walks], axis=0) / max(playouts, 1)
        tried = [each for each in found.tried if each.visits] or found.tried[:1]
        ranked = found.tried if simulations > 1 else sorted(found.tried, key=lambda each: -(each.prior or 0))
        best = self._choice(position, ranked, ownership, playouts)
        lead = float(ownership.sum()) - game.compensation
        is_late = int(np.count_nonzero(position.stones)) > game.pass_move / 4
        is_lost = best.mean < HOPELESS and tried[0].mean < HOPELESS and playouts >= SURE_PLAYOUTS and is_late
        return Analysis(
            best.move,
            is_lost,
            tried[0].mean,
            lead,
            [Candidate(t.move, t.wins, t.visits, t.prior or 0, self._line(t.move)) for t in tried[:CANDIDATES]],
            ownership,
            found.simulations,
            found.nodes,
            found.seconds,
            found.reason,
        )

    def _choice(self, position: Position, tried: list[Tried], ownership: np.ndarray, playouts: int) -> Tried:
        """It passes when nothing is left to gain, or to accept a win that the opponent offers by passing."""
        passing = next(each for each in tried if each.move == self.game.pass_move)
        best = next((each for each in tried if each is not passing), passing)

        def may_end(count: Count) -> bool:
            is_winning = count.lead * (1 if position.mover == BLACK else -1) > 0
            return (count.is_finished and (is_winning or best.mean < 0.3)) or (
                position.passes > 0 and count.is_clear and count.is_closed and is_winning
            )

        # The search's own picture takes its best move as played, so the count must bear it out.
        seems_over = tried[0] is passing or may_end(count_with(self.game, position, ownership))
        if playouts >= FEW_PLAYOUTS and seems_over and may_end(settle(self.game, position)):
            return passing._replace(wins=tried[0].wins, visits=tried[0].visits)
        is_harmful = tried[0] is passing and passing.mean > best.mean + 0.1  # As in a seki.
        return passing if is_harmful else best

    def _line(self, move: int) -> list[int]:
        """From the tree that knows the move best."""
        starts = [(grower.tree, self._child(grower.tree, move)) for grower in self.search.growers]
        tree, node = max(starts, key=lambda start: record(start[0].nodes, start[1]).visits * bool(start[1]))
        line: list[int] = []
        while node != ROOT and (not line or record(tree.nodes, node).visits >= LEAST_VISITS):
            line.append(record(tree.nodes, node).move)
            children, visits = tree.children_with(node, "visits")
            node = children[int(np.argmax(visits))] if len(children) else ROOT
        return line

    def _child(self, tree: Tree, move: int) -> int:
        children, moves = tree.children_with(ROOT, "move")
        return children[moves.index(move)] if move in moves else ROOT

    def warm_up(self) -> None:
        """Compile now, before a clock is running."""
        engine = Engine(Go(5), 40, rule=self.search.plan.rule)
        start = engine.game.start()
        settle(engine.game, start)
        engine.analyse(start.after(engine.analyse(start, time_limit=math.inf).move))
