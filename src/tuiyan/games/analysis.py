"""What an engine thinks of each move."""

from typing import NamedTuple

from tuiyan.games.game import Game, Move, State
from tuiyan.games.lookahead.solvers import alphabeta
from tuiyan.games.running import checked

MOST_DEPTH = 200


class Opinion(NamedTuple):
    """What `analyse` makes of one move."""

    move: Move
    value: float
    """For the side that plays it."""
    is_exact: bool
    """The search reached the end of the game."""


def analyse(game: Game, state: State = None, time_limit: float = 1.0) -> list[Opinion]:
    """Alpha-beta's value for each move that it would consider, best first: all to the same depth, the
    greatest that fits in the time.
    """
    state = checked(game, state)
    if game.is_over(state):
        return []
    moves = [move for move, _ in sorted(game.ranked_moves(state, False), key=lambda pair: -pair[1])]
    children = [game.play(state, move) for move in moves]
    opinions = [
        Opinion(move, -game.score(child) if game.is_over(child) else -game.evaluate(child), game.is_over(child))
        for move, child in zip(moves, children, strict=True)
    ]
    left, depth = time_limit, 0
    while depth < MOST_DEPTH and not all(_is_settled(game, opinion) for opinion in opinions):
        deeper, depth = [], depth + 1 + depth // 8
        for opinion, child in zip(opinions, children, strict=True):
            if not _is_settled(game, opinion):
                found = alphabeta(game, child, depth, time_limit=max(left, 0))
                left -= found.seconds
                if found.status == "limit" or found.value is None or left < 0:
                    return sorted(opinions, key=lambda each: -each.value)
                opinion = Opinion(opinion.move, -found.value, found.status == "solved")
            deeper.append(opinion)
        opinions = deeper
    return sorted(opinions, key=lambda each: -each.value)


def _is_settled(game: Game, opinion: Opinion) -> bool:
    return opinion.is_exact or abs(opinion.value) >= game.traits.decisive
