"""MCTS for one agent: search, take the best move, and search again from there."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from tuiyan.core.language import Text
from tuiyan.core.limits import MEMORY_LIMIT, TIME_LIMIT
from tuiyan.games.game import Game, Move, State
from tuiyan.games.running import checked, why_stopped
from tuiyan.games.sampling.solvers import MCTS, Estimate

if TYPE_CHECKING:
    from tuiyan.working import Working


MOST_MOVES = 10_000


@dataclass(frozen=True)
class Journey:
    """The way that `plan` found."""

    status: Literal["succeeded", "failed", "limit"]
    """"failed" means that no way earns a reward."""
    reward: float
    """At the end, from 0 to 1."""
    moves: list[Move]
    states: list[State]
    """From the first, so one more than the moves."""
    reason: Text | None = None
    """The limit that stopped it."""
    working: "Working | None" = field(default=None, repr=False, compare=False)
    """The steps of the first search, if `record` was true."""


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
    """Plan to the end, with `simulations` for each move. Given `rollouts` serve the first search alone.

    The plan never returns to a state's `key`, and backs out of dead ends, so it finds a way if there is one.
    """
    first = searcher = MCTS(game, **options)
    states, reason, left = [checked(game, state)], None, time_limit
    moves: list[Move] = []
    opening = estimate = searcher.search(states[0], simulations, time_limit=left, memory_limit=memory_limit)
    if searcher.plan.rollouts:
        del options["rollouts"]
        searcher, simulations = MCTS(game, **options), None
    seen, untried = {game.key(states[0])}, [_best_last(game, states[0], estimate)]
    while (untried[-1] or moves) and not reason and len(moves) < MOST_MOVES:
        if not untried[-1]:
            del untried[-1], moves[-1], states[-1]
            continue
        onward = game.play(states[-1], move := untried[-1].pop())
        if game.key(onward) in seen or (game.is_over(onward) and not game.reward(onward)):
            continue
        moves.append(move)
        states.append(onward)
        seen.add(game.key(onward))
        left = max(left - estimate.seconds, 0)
        reason = estimate.reason and why_stopped("memory" if left else "time", time_limit, memory_limit)
        if game.is_over(onward):
            break
        if not reason:
            estimate = searcher.search(onward, simulations, time_limit=left, memory_limit=memory_limit)
            untried.append(_best_last(game, onward, estimate))
    working = first.explain(states[0], opening, moves) if record else None
    if moves and not game.is_over(states[-1]):
        return Journey("limit", 0, moves, states, reason, working)
    reward = game.reward(states[-1]) if game.is_over(states[-1]) else 0
    return Journey("succeeded" if reward > 0 else "failed", reward, moves, states, None, working)


def _best_last(game: Game, state: State, estimate: Estimate) -> list[Move]:
    """By mean reward: far from the goal, rewards are too small to make much difference to the visits."""
    means = {tried.move: tried.mean for tried in estimate.tried}
    return [] if game.is_over(state) else sorted(game.moves(state), key=lambda move: -means.get(move, 0))[::-1]
