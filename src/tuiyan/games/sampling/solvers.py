"""Monte Carlo tree search as a function, and as an object that keeps its tree from move to move."""

import dataclasses
import math
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_args

from tuiyan.core.columns import record
from tuiyan.core.errors import InputError, in_range, one_of, whole_number
from tuiyan.core.language import Text, say
from tuiyan.core.limits import MEGABYTE, MEMORY_LIMIT, TIME_LIMIT
from tuiyan.core.loops import Allowance
from tuiyan.core.native import Engine, is_native
from tuiyan.core.progress import progress_bar, report
from tuiyan.games.game import Game, Move, State, overrides
from tuiyan.games.rules.tree import GameTree
from tuiyan.games.running import checked, engine_for, why_stopped, with_enough_room
from tuiyan.games.sampling.engine import MOST_VISITS, Grower, Plan
from tuiyan.games.sampling.evaluators import Evaluator
from tuiyan.games.sampling.recorder import Recorder
from tuiyan.games.sampling.rules import PUCT, UCT
from tuiyan.games.sampling.tree import MOST_MOVES, PROVEN, ROOT, USED

if TYPE_CHECKING:
    from tuiyan.working import Working

SIMULATIONS, RECORDED_SIMULATIONS = 1000, 60
INTERPRETED_WORK = 40_000  # Simulations times the game's branching.
PATIENT_SECONDS = 1.0  # After this much searching, an interpreted tree is given up for a compiled one.
REPLAY_SECONDS = 0.5
Order = Literal["random", "listed"]


class Tried(NamedTuple):
    """What MCTS knows of one of the root's moves."""

    move: Move
    wins: float
    visits: int
    prior: float | None  # None once it is proven.
    proven: float | None  # The sure reward of this move, if that is known.

    @property
    def mean(self) -> float:
        return self.proven if self.proven is not None else self.wins / self.visits if self.visits else 0.5


@dataclass(frozen=True)
class Estimate:
    """What `mcts` found."""

    status: Literal["solved", "estimated", "limit"]
    """"solved" if the value is proven; "limit" if time or memory ran out."""
    move: Move | None
    """None if the game is over."""
    value: float
    """The move's mean reward for the side to move: 1 is a win, 0.5 a draw and 0 a loss."""
    tried: list[Tried]
    """The root's moves, best first, each with its `move`, `wins`, `visits`, `mean`, `prior` and `proven` reward."""
    simulations: int
    nodes: int
    seconds: float = field(compare=False)
    compiled: bool = field(compare=False)
    """Whether it ran through Numba."""
    reason: Text | None = None
    """The limit that stopped it."""
    working: "Working | None" = field(default=None, repr=False, compare=False)
    """The steps, if `record` was true."""


class MCTS:
    """Monte Carlo tree search that keeps its tree: each `search` starts from what earlier ones learned.

    - `rule` scores children: `UCT()`, or `PUCT()` if there is an evaluator.
    - `evaluator` gives priors and values for up to `batch_size` states at once, in place of random playouts.
    - `rollouts` are results to use in place of playouts, one a simulation: 1, 0.5 or 0 for the root's side.
    - `order` of expansion is "random", or "listed" (the default for a GameTree and with `rollouts`).
    - `proofs`: pass sure wins and losses up the tree (the default, except with `rollouts`).
    - `threads` each grow a tree of their own, and their roots' counts are added.
    """

    def __init__(
        self,
        game: Game,
        *,
        rule: Any = None,
        evaluator: Evaluator | None = None,
        batch_size: int = 1,
        rollouts: Sequence[float] | None = None,
        order: Order | None = None,
        proofs: bool | None = None,
        threads: int = 1,
        seed: int = 0,
        engine: Engine = "auto",
    ) -> None:
        self.game, self.threads = game, whole_number("threads", threads, 1, 256)
        is_replay = rollouts is not None
        if sum([is_replay, evaluator is not None, threads > 1]) > 1:
            raise InputError(say("Given rollouts, an evaluator and threads cannot be used together."), "threads")
        order = order or ("listed" if is_replay or isinstance(game, GameTree) else "random")
        self.plan = Plan(
            rule or (PUCT() if evaluator else UCT()),
            evaluator,
            whole_number("batch_size", batch_size, 1, 65536),
            None if rollouts is None else [in_range("rollouts", result, 0, 1) for result in rollouts],
            one_of("order", order, ("random", "listed")) == "listed",
            not is_replay if proofs is None else proofs,
            whole_number("seed", seed),
        )
        has_stand_in = isinstance(game, Game) and overrides(game, "stand_in") and not evaluator
        engine = one_of("engine", engine, get_args(Engine)) if has_stand_in else engine_for(game, engine)
        self.engine = engine if is_native(self.plan.rule) and not is_replay else "python"
        self.growers: list[Grower] = []
        self._seconds = 0.0

    def search(
        self,
        state: State = None,
        simulations: int | None = None,
        *,
        time_limit: float = TIME_LIMIT,
        memory_limit: float = MEMORY_LIMIT,
        record: bool = False,
    ) -> Estimate:
        """Run `simulations` more (1,000 by default), or as many as the limits allow."""
        game, state, given = self.game, checked(self.game, state), self.plan.rollouts
        simulations = (SIMULATIONS if given is None else len(given)) if simulations is None else simulations
        count = whole_number("simulations", simulations, 1, MOST_VISITS if given is None else len(given))
        limits = in_range("time_limit", time_limit), in_range("memory_limit", memory_limit, 1)
        if game.is_over(state):
            estimate = Estimate("solved", None, game.reward(state), [], 0, 1, 0.0, False)
        else:
            self.growers = [] if record or given else self.growers
            estimate = with_enough_room(game, lambda room: self._search(state, count, room, *limits))
        return dataclasses.replace(estimate, working=self.explain(state, estimate)) if record else estimate

    def explain(self, state: State, estimate: Estimate, made: Sequence[Move] = ()) -> "Working":
        """Of a search that began with an empty tree. Its first simulations are run again, from the same seed."""
        from tuiyan.games.explain.sampling import explain

        def recorded(room: int) -> Recorder:
            grower = Grower(self.game, state, self.plan, False, room, 0, recorder := Recorder())
            grower.prepare(min(estimate.simulations // self.threads, RECORDED_SIMULATIONS), MEMORY_LIMIT * MEGABYTE)
            deadline = time.perf_counter() + REPLAY_SECONDS if estimate.status == "limit" else math.inf
            while not grower.is_finished and not self.plan.evaluator:
                grower.run_slice(deadline)
            return recorder

        return explain(self.game, state, self.plan, with_enough_room(self.game, recorded), estimate, made)

    def _search(self, state: State, simulations: int, room: int, time_limit: float, memory_limit: float) -> Estimate:
        growers, self.growers = self.growers, []  # A tree that was interrupted is not fit to go on with.
        if room > MOST_MOVES:
            raise InputError(say("One position has too many moves. Does moves() ever end?"))
        allowance, work = (
            Allowance((type(self.game), "mcts"), INTERPRETED_WORK),
            simulations * self.game.traits.branching * self.game.traits.effort,
        )
        is_compiled = self.engine == "compiled" or (self.engine == "auto" and work > allowance.left)
        keeps_tree = simulations <= SIMULATIONS and self._seconds < PATIENT_SECONDS and self.game.traits.effort == 1
        if growers and (growers[0].is_compiled or not is_compiled or keeps_tree):
            is_compiled = growers[0].is_compiled
        else:
            growers = [Grower(self.game, state, self.plan, is_compiled, room, stream) for stream in range(self.threads)]
        allowance.spend(None if is_compiled else work)
        for number, grower in enumerate(growers):
            grower.move_to(state)
            grower.prepare(
                (simulations + self.threads - 1 - number) // self.threads, memory_limit * MEGABYTE / self.threads
            )
        began = time.perf_counter()
        with progress_bar(), ThreadPoolExecutor(self.threads) as pool:
            each = pool.map if self.threads > 1 else map
            while busy := [grower for grower in growers if not grower.is_finished]:
                list(each(lambda grower: grower.run_slice(began + time_limit), busy))
                done = sum(grower.done for grower in growers)
                report(
                    say("{count:,} simulations", count=done),
                    max(done / simulations, min((time.perf_counter() - began) / (time_limit or 1), 1)),
                )
        self.growers, self._seconds = growers, self._seconds + time.perf_counter() - began
        return _estimate(growers, time.perf_counter() - began, time_limit, memory_limit)


def mcts(
    game: Game,
    state: State = None,
    simulations: int | None = None,
    *,
    time_limit: float = TIME_LIMIT,
    memory_limit: float = MEMORY_LIMIT,
    record: bool = False,
    **options: Any,
) -> Estimate:
    """The best move of a position (by default, the start). The `options` are those of `MCTS`."""
    return MCTS(game, **options).search(
        state, simulations, time_limit=time_limit, memory_limit=memory_limit, record=record
    )


def _estimate(growers: list[Grower], seconds: float, time_limit: float, memory_limit: float) -> Estimate:
    by_move: dict[Move, Tried] = {}
    for tree in (grower.tree for grower in growers):
        for node in (record(tree.nodes, child) for child in reversed(list(tree.children(ROOT)))):
            prior, proven = (None, node.prior) if node.status == PROVEN else (node.prior, None)
            old = by_move.get(node.move, Tried(node.move, 0, 0, prior, proven))
            proven = proven if old.proven is None else old.proven
            by_move[node.move] = Tried(
                node.move, old.wins + node.wins, old.visits + node.visits, prior if proven is None else None, proven
            )
    is_solved = any(record(grower.tree.nodes, ROOT).status == PROVEN for grower in growers)

    def merit(tried: Tried) -> tuple:
        """Most visits, unless the move is sure to win or to lose, or all is known."""
        if tried.proven is not None and (is_solved or tried.proven in (0, 1)):
            sure = tried.proven
        else:
            sure = -1 if is_solved else 0.5
        return sure, tried.visits, tried.mean, tried.prior or 0

    tried = sorted(by_move.values(), key=merit, reverse=True)
    stop = None if is_solved else next((grower.stop for grower in growers if grower.stop), None)
    return Estimate(
        "solved" if is_solved else "limit" if stop else "estimated",
        tried[0].move,
        tried[0].mean,
        tried,
        sum(grower.done for grower in growers),
        sum(int(grower.tree.counts[USED]) for grower in growers),
        seconds,
        growers[0].is_compiled,
        stop and why_stopped(stop, time_limit, memory_limit),
    )
