"""Minimax and alpha-beta as functions: a game and a position in, a result out."""

import dataclasses
import math
import time
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, get_args

from tuiyan.core.errors import InputError, in_range, one_of, whole_number
from tuiyan.core.language import Text, say
from tuiyan.core.limits import MEMORY_LIMIT, TIME_LIMIT
from tuiyan.core.loops import Allowance
from tuiyan.core.native import Engine
from tuiyan.games.game import Game, Move, State
from tuiyan.games.lookahead.engine import Finding, Plan, Searcher
from tuiyan.games.lookahead.path import TO_END
from tuiyan.games.lookahead.recorder import Recorder
from tuiyan.games.lookahead.rules import Pruning
from tuiyan.games.rules.tree import GameTree
from tuiyan.games.running import checked, engine_for, why_stopped, with_enough_room

if TYPE_CHECKING:
    from tuiyan.working import Working

RECORDED_NODES = 2000
INTERPRETED_WORK = 120_000  # Nodes times the game's branching.
DEEPEST = 60_000
SHARE_FOR_SOLVING = 0.75  # Of the time limit. The rest is kept for finding a good move if that fails.
GRACE_SECONDS = 0.05  # Even when time is up, two plies get this long, so that a loss in one move is seen.
_PRUNINGS = get_args(Pruning)


@dataclass(frozen=True)
class Decision:
    """What `alphabeta` or `minimax` found."""

    status: Literal["solved", "estimated", "limit"]
    """Exact; to the depth asked for; or the best so far."""
    value: float | None
    """For the side to move. None if not even depth 1 was finished."""
    move: Move | None
    """None if the game is over."""
    line: list[Move]
    """The principal line: best play by both sides."""
    depth: int | None
    """None: to the end of the game."""
    nodes: int
    """The positions visited."""
    seconds: float = field(compare=False)
    compiled: bool = field(compare=False)
    """Whether it ran through Numba."""
    reason: Text | None = None
    """The limit that stopped it."""
    working: "Working | None" = field(default=None, repr=False, compare=False)
    """The steps, if `record` was true."""


@dataclass(frozen=True, slots=True)
class Goal:
    depth: int | None
    iterative: bool
    time_limit: float


def alphabeta(
    game: Game,
    state: State = None,
    depth: int | None = None,
    *,
    pruning: Pruning = "equal",
    ordering: bool | None = None,
    table: bool | None = None,
    iterative: bool | None = None,
    time_limit: float = TIME_LIMIT,
    memory_limit: float = MEMORY_LIMIT,
    engine: Engine = "auto",
    record: bool = False,
) -> Decision:
    """The value and best move of a position (by default, the start), to the end of the game or to `depth` plies.

    - `pruning`: cut when α ≥ β ("equal"), only when α > β ("strict"), or never ("none").
    - `ordering` and `table` (of transpositions) never change the value. They are on, except for a GameTree and in a
      working, which go from left to right as an exam does.
    - `iterative`: deepen one ply at a time.
    - `time_limit` (seconds) and `memory_limit` (MB): at either, it returns its best move so far.
    - `engine`: "python" or "compiled" overrules the choice of how to run.
    """
    state, engine = checked(game, state), engine_for(game, engine)
    if game.traits.players != 2:
        raise InputError(say("Minimax and alpha-beta need two players."), "game")
    depth = None if depth is None else whole_number("depth", depth, 1, DEEPEST)
    one_of("pruning", pruning, _PRUNINGS), in_range("time_limit", time_limit), in_range("memory_limit", memory_limit, 1)

    def plan(is_quick: bool) -> Plan:
        return Plan(
            pruning, is_quick if ordering is None else ordering, is_quick if table is None else table, memory_limit
        )

    quick = plan(pruning != "none" and not isinstance(game, GameTree))
    deepens = quick.table and quick.ordering and (depth is not None or not game.is_within_reach(state))
    goal = Goal(depth, deepens if iterative is None else iterative, time_limit)
    if not record:
        return _decide(game, state, quick, goal, engine)
    from tuiyan.games.explain.lookahead import explain

    recorder, plain, began = Recorder(), Goal(depth, False, time_limit / 2), time.perf_counter()
    decision = _attempt(game, state, plan(False), plain, False, RECORDED_NODES, recorder)
    if decision is None or decision.status == "limit" or engine == "compiled":
        left = dataclasses.replace(goal, time_limit=max(time_limit - (time.perf_counter() - began), 0))
        decision = _decide(game, state, quick, left, engine)
        if decision.reason and decision.reason == why_stopped("time", left.time_limit, memory_limit):
            decision = dataclasses.replace(decision, reason=why_stopped("time", time_limit, memory_limit))
    return dataclasses.replace(decision, working=explain(game, state, plan(False), depth, recorder, decision))


def minimax(
    game: Game,
    state: State = None,
    depth: int | None = None,
    *,
    time_limit: float = TIME_LIMIT,
    memory_limit: float = MEMORY_LIMIT,
    engine: Engine = "auto",
    record: bool = False,
) -> Decision:
    """Visit every position, to the end of the game or to `depth`. The arguments are as for `alphabeta`."""
    return alphabeta(
        game,
        state,
        depth,
        pruning="none",
        time_limit=time_limit,
        memory_limit=memory_limit,
        engine=engine,
        record=record,
    )


def _decide(game: Game, state: State, plan: Plan, goal: Goal, engine: Engine) -> Decision:
    allowance = Allowance((type(game), "alphabeta"), INTERPRETED_WORK // game.traits.branching)
    if engine == "auto" and allowance.left and (decision := _attempt(game, state, plan, goal, False, allowance.left)):
        allowance.spend(decision.nodes)
        if decision.status != "limit":  # Compiled, the same time would go much further.
            return decision
    if engine != "python":
        allowance.spend()
    decision = _attempt(game, state, plan, goal, engine != "python", math.inf)
    assert decision
    return decision


def _attempt(
    game: Game,
    state: State,
    plan: Plan,
    goal: Goal,
    is_compiled: bool,
    most_nodes: float,
    recorder: Recorder | None = None,
) -> Decision | None:
    """None if it needs more nodes than that."""

    def attempt(room: int) -> Decision | None:
        searcher = Searcher(game, state, plan, goal.depth is None and not goal.iterative, is_compiled, room, recorder)
        began, depth, finding, nodes = time.perf_counter(), goal.depth, None, 0
        if not goal.iterative:
            finding = searcher.search(depth or TO_END, began + goal.time_limit * SHARE_FOR_SOLVING, most_nodes)
            if finding.stop in ("time", "memory") and not recorder:
                nodes, finding = searcher.nodes, None
                del searcher  # Its table, before the next one grows.
                paused = time.perf_counter()
                searcher = Searcher(game, state, plan, False, is_compiled, room)
                began += time.perf_counter() - paused  # Compiling is not counted.
        if finding is None:
            finding, depth = _deepen(searcher, goal.depth, began + goal.time_limit, most_nodes)
        if finding.stop == "work":
            return None
        is_forced = (
            finding.value is not None and abs(finding.value) >= game.traits.decisive and not game.traits.selective
        )
        is_exact = is_forced or not finding.is_estimate
        return Decision(
            "limit" if finding.stop else "solved" if is_exact else "estimated",
            finding.value,
            finding.line[0] if finding.line else None,
            finding.line,
            depth,
            nodes + searcher.nodes,
            time.perf_counter() - began,
            is_compiled,
            finding.stop and why_stopped(finding.stop, goal.time_limit, plan.memory_limit),
        )

    return with_enough_room(game, attempt)


def _deepen(searcher: Searcher, deepest: int | None, deadline: float, most_nodes: float) -> tuple[Finding, int]:
    """Iterative deepening: the last depth that was finished, and what it found."""
    decisive, best = searcher.game.traits.decisive, None
    grace = max(deadline, time.perf_counter() + GRACE_SECONDS)
    for depth in range(1, (deepest or DEEPEST) + 1):
        finding = searcher.search(depth, grace if depth <= 2 else deadline, most_nodes)
        if finding.value is None or finding.stop:
            return (best or finding)._replace(stop=finding.stop), depth - 1
        is_decided = abs(finding.value) >= decisive
        if best and finding.value <= -decisive and searcher.game.traits.selective:
            finding = finding._replace(line=best.line[:1])  # All moves lose alike, but this one loses last.
        best = finding
        if not finding.is_estimate or is_decided or depth == deepest:
            break
        if time.perf_counter() >= (grace if depth == 1 else deadline):
            return finding._replace(stop="time"), depth
    return finding, depth
