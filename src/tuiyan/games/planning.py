"""MCTS for one agent: search, take the best move, and search again from there."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from tuiyan.core.language import Text
from tuiyan.core.limits import MEMORY_LIMIT, TIME_LIMIT
from tuiyan.games.game import Game, Move, State
from tuiyan.games.running import checked, why_stopped
from tuiyan.games.sampling.solvers import MCTS

if TYPE_CHECKING:
    from tuiyan.working import Working


MOST_MOVES = 10_000


@dataclass(frozen=True)
class Journey:
    status: Literal["succeeded", "failed", "limit"]
    reward: float
    moves: list[Move]
    states: list[State]
    reason: Text | None = None
    working: "Working | None" = field(default=None, repr=False, compare=False)  # Of the first search.


def plan(
    game: Game,
    state: State = None,
    simulations: int | None = None,
    *,
    time_limit: float = TIME_LIMIT,
    memory_limit: float = MEMORY_LIMIT,
    record: bool = False,
    **options: Any,
) -> Journey:
    """Play to the end, with `simulations` for each move. Given `rollouts` serve the first search alone."""
    first = searcher = MCTS(game, **options)
    states, reason, left = [checked(game, state)], None, time_limit
    moves: list[Move] = []
    opening = estimate = searcher.search(states[0], simulations, time_limit=left, memory_limit=memory_limit)
    if searcher.plan.rollouts:
        del options["rollouts"]
        searcher, simulations = MCTS(game, **options), None
    while estimate.move is not None and not reason and len(moves) < MOST_MOVES:
        moves.append(estimate.move)
        states.append(game.play(states[-1], estimate.move))
        left = max(left - estimate.seconds, 0)
        reason = estimate.reason and why_stopped("memory" if left else "time", time_limit, memory_limit)
        if not reason:
            estimate = searcher.search(states[-1], simulations, time_limit=left, memory_limit=memory_limit)
    working = first.explain(states[0], opening, moves) if record else None
    if not game.is_over(states[-1]):
        return Journey("limit", 0, moves, states, reason, working)
    reward = game.reward(states[-1])
    return Journey("succeeded" if reward > 0 else "failed", reward, moves, states, None, working)
