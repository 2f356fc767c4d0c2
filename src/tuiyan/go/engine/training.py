"""Learning the priors' weights from game records: softmax regression on the moves played, by AdaGrad."""

import math
import random
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tuiyan.core.errors import InputError, whole_number
from tuiyan.core.language import say
from tuiyan.core.loops import Loop
from tuiyan.core.progress import progress_bar, report
from tuiyan.go.board import EMPTIES, MOVER, PASS, Board
from tuiyan.go.engine.priors import FEATURES, WEIGHTS, Priors, Weights
from tuiyan.go.records import Record

RATE, HELD_OUT = 0.15, 10  # One game in so many is kept for the test.
MOVES, HITS, LOSS = range(3)


@dataclass(frozen=True)
class Learned:
    weights: Weights = field(repr=False)
    games: int
    accuracies: list[float]  # After each epoch: the share of moves in unseen games that had the highest prior.
    losses: list[float]  # The mean of −ln prior for those moves.


def learn_weights(records: Iterable[Record], epochs: int = 1, seed: int = 0) -> Learned:
    """Fit the engine's priors to the moves of some games, keeping one game in ten for a test.

    The result has the `weights`, the number of `games`, and the test's `accuracies` and `losses` after each epoch.
    """
    games = [(each.final.before(0), np.array(each.final.turns, np.int16)) for each in records if each.final.turns]
    if len(games) < 2:
        raise InputError(say("Learning needs at least two games with moves."), "games")
    shuffler = random.Random(whole_number("seed", seed))
    shuffler.shuffle(games)
    tested, taught = games[: -(-len(games) // HELD_OUT)], games[-(-len(games) // HELD_OUT) :]
    weights, squares, slopes = np.zeros(WEIGHTS, np.float32), np.ones(WEIGHTS), np.zeros(WEIGHTS)
    priors = {size: Priors(size, weights) for size in {start.size for start, _ in games}}
    strengths, accuracies, losses = np.zeros(19 * 19), [], []
    with progress_bar():
        for epoch in range(whole_number("epochs", epochs, 1, 1000)):
            for number, (start, turns) in enumerate(taught + tested):
                if number in (0, len(taught)):
                    totals = np.zeros(3)
                if number % 20 == 0:
                    report(say("Learning patterns"), (epoch + number / len(games)) / epochs)
                parts = start.set_up(len(turns)), priors[start.size], turns, strengths, slopes, squares, totals
                Loop(study, True, *parts)(RATE if number < len(taught) else 0.0)
            accuracies.append(float(totals[HITS] / max(totals[MOVES], 1)))
            losses.append(float(totals[LOSS] / max(totals[MOVES], 1)))
            shuffler.shuffle(taught)
    return Learned(Weights(weights), len(games), accuracies, losses)


def study(
    board: Board, priors: Priors, turns: Any, strengths: Any, slopes: Any, squares: Any, totals: Any, rate: float
) -> None:
    """One game, and one step of the weights."""
    for ply in range(len(turns)):
        colour, chosen = int(turns[ply, 0]), int(board.point_of[turns[ply, 1]])
        board.counts[MOVER], total, best = colour, 0.0, 0.0
        for place in range(board.counts[EMPTIES] if chosen != PASS else 0):
            point = int(board.empties[place])
            strengths[place] = priors.strength(board, point) if board.is_legal(point, colour) else 0.0
            total, best = total + strengths[place], max(best, strengths[place])
        if chosen != PASS:
            own = strengths[board.places[chosen]]
            totals[MOVES] += 1
            totals[HITS] += own == best and _count(strengths, board.counts[EMPTIES], best) == 1
            totals[LOSS] -= math.log(own / total)
            for place in range(board.counts[EMPTIES]):
                error = (board.empties[place] == chosen) - strengths[place] / total
                for feature in range(FEATURES):
                    slopes[priors.features[board.move_of[board.empties[place]], feature]] += error
        board.play(chosen, colour)
    for weight in range(WEIGHTS):
        squares[weight] += rate and slopes[weight] ** 2
        priors.weights[weight] += rate * slopes[weight] / math.sqrt(squares[weight])
        slopes[weight] = 0


def _count(values: Any, count: int, wanted: float) -> int:
    found = 0
    for place in range(count):
        found += values[place] == wanted
    return found
