"""How likely a strong player is to choose each move: a softmax of sums of weights, one for each feature of the move."""

import functools
import math
import os
from dataclasses import dataclass
from typing import Any

import numpy as np

from tuiyan.core.language import say
from tuiyan.core.native import native
from tuiyan.core.primitives import unsigned
from tuiyan.files.models import DAMAGED, read_model, write_model
from tuiyan.files.source import PathOrSource, Source
from tuiyan.go.board import AROUND, BLACK, EDGE, EMPTY, MOVER, PASS, WHITE, Board, other

KIND = "go.Weights"
SHAPES = 1107  # 3×3 patterns that differ under symmetry.
FARTHEST, LINES, SMALL_BOARD = 17, 6, 11
# Where each feature's weights begin. A shape has one weight next to the last move, and another elsewhere.
FAR_SHAPE, NEAR_SHAPE, FROM_LAST, FROM_OWN, PLACE, LIBERTIES, STAKE, WEIGHTS = np.cumsum(
    [0, SHAPES, SHAPES, FARTHEST + 1, FARTHEST + 1, 2 * LINES * LINES, 256, 48]
).tolist()
FEATURES = 6


@functools.cache
def _patterns() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For every pattern: its eight points, its least form under symmetry, and whether a board can have it."""
    around = (np.arange(2**16)[:, None] >> 2 * np.arange(8) & 3).astype(np.int32)
    orders = [
        [AROUND.index((down * flip, across * flop)[::swap]) for down, across in AROUND]
        for flip in (1, -1)
        for flop in (1, -1)
        for swap in (1, -1)
    ]
    least = functools.reduce(np.minimum, (around @ 4 ** np.array(order, np.int32) for order in orders))
    edges = (around == EDGE) @ 2 ** np.arange(8)
    is_real = np.isin(edges, [0, 0b00110001, 0b01110011])  # In the open, at the top, and at the top left.
    return around, least, is_real


def shape_patterns() -> np.ndarray:
    """A pattern of each shape, with Black to move."""
    _, least, is_real = _patterns()
    return np.unique(least[is_real])


@functools.cache
def shape_numbers() -> np.ndarray:
    """At `(colour to move − 1) × 2¹⁶ + pattern`. Patterns that are alike under symmetry share a number."""
    around, least, _ = _patterns()
    numbers = np.searchsorted(shape_patterns(), least).clip(max=SHAPES - 1).astype(np.uint16)
    return np.concatenate([numbers, numbers[np.array([EMPTY, WHITE, BLACK, EDGE])[around] @ 4 ** np.arange(8)]])


def are_weights(values: Any) -> bool:
    """Of what a file holds: compiled code would not notice a fault."""
    return isinstance(values, np.ndarray) and values.shape == (WEIGHTS,) and bool((abs(values) < 30).all())


@dataclass(frozen=True, eq=False)
class Weights:
    """The weight of each feature of a move, from which the engine gets its priors. `learn_weights` makes them."""

    values: np.ndarray

    @classmethod
    def load(cls, path: PathOrSource) -> "Weights":
        """From a file that `save` or `go learn` wrote."""
        source = Source.open(path)
        kind, model = read_model(source)
        if kind != KIND:
            raise source.error(say("This is not a file of pattern weights for Go."))
        values: Any = model.get("values")
        if not are_weights(values):
            raise source.error(DAMAGED)
        return cls(values.astype(np.float32))

    @classmethod
    @functools.cache
    def bundled(cls) -> "Weights":
        """Those that the engine uses by default."""
        return cls.load(Source.bundled("go/engine/weights.safetensors"))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write them as a safetensors file."""
        write_model(path, KIND, {"values": self.values})


@native
class Priors:
    def __init__(self, size: int, weights: np.ndarray) -> None:
        self.weights, self.shapes = weights, shape_numbers()
        self.features = np.zeros((size * size, FEATURES), np.uint16)
        self.rows, self.columns = np.divmod(np.arange((size + 2) * (size + 1)), size + 1)
        lines = [np.minimum(each - 1, size - each).clip(0, LINES - 1) for each in (self.rows, self.columns)]
        self.places = PLACE + LINES * (LINES * (size <= SMALL_BOARD) + np.minimum(*lines)) + np.maximum(*lines)

    def shape(self, board: Board, point: int, colour: int) -> int:
        return int(self.shapes[unsigned(((colour - 1) << 16) + board.patterns[point])])

    def distance(self, point: int, earlier: int) -> int:
        """Coulom's: 2 for a neighbour, 3 for a diagonal, 4 for a jump. 0 from a pass."""
        down, across = abs(self.rows[point] - self.rows[earlier]), abs(self.columns[point] - self.columns[earlier])
        return 0 if earlier == PASS else min(down + across + max(down, across), FARTHEST)

    def strength(self, board: Board, point: int) -> float:
        """A move's prior is its strength over that of all the moves. It leaves the move's features in `features`."""
        colour, last, move = board.counts[MOVER], board.earlier(1), board.move_of[point]
        friend = enemy = 4  # The fewest liberties of a neighbour of each colour.
        is_reply, saved, captured, joined = False, 0, 0, 0
        for near in board.neighbours(point):
            liberties = min(board.liberties_at(near), 3)
            if board.stones[near] == colour:
                friend, joined = min(friend, liberties), max(joined, board.size_at(near))
                saved = max(saved, board.size_at(near) * (liberties == 1))
            elif board.stones[near] == other(colour):
                enemy, captured = min(enemy, liberties), max(captured, board.size_at(near) * (liberties == 1))
            is_reply |= liberties < 3 and _touches(board, last, near)
        after = max(min(board.liberties_after(point, colour), 4), 1)
        is_urgent = _has_atari(board, last, colour)
        kind, stake = (0, captured) if captured else (1, joined + 1) if after == 1 else (2, saved)
        distance, features = self.distance(point, last), self.features
        features[move, 0] = (NEAR_SHAPE if 0 < distance <= 3 else FAR_SHAPE) + self.shape(board, point, colour)
        features[move, 1] = FROM_LAST + distance
        features[move, 2] = FROM_OWN + self.distance(point, board.earlier(2))
        features[move, 3] = self.places[point]
        features[move, 4] = (
            LIBERTIES + 128 * is_urgent + 64 * is_reply + 16 * (friend - 1) + 4 * (enemy - 1) + after - 1
        )
        features[move, 5] = STAKE + 16 * kind + 8 * is_urgent + min(stake, 7)
        total = 0.0
        for feature in range(FEATURES):
            total += self.weights[features[move, feature]]
        return math.exp(total)


def _touches(board: Board, last: int, stone: int) -> bool:
    """Whether the chain at `stone` holds the last move or is next to it."""
    touches = board.chains[last] == board.chains[stone]
    if last != PASS:
        for near in board.neighbours(last):
            touches |= board.chains[near] == board.chains[stone]
    return touches


def _has_atari(board: Board, last: int, colour: int) -> bool:
    found = False
    if last != PASS:
        for near in board.neighbours(last):
            found |= (board.stones[near] == colour) & (board.liberties_at(near) == 1)
    return found
