"""Playouts that answer the last move as a player would: by capturing, escaping, or making a good shape."""

from typing import Any

import numpy as np

from tuiyan.core.dice import Dice
from tuiyan.core.native import native
from tuiyan.core.primitives import unsigned
from tuiyan.go.board import BLACK, CHANGES, EMPTY, MOVER, PASS, PASSES, PLY, WHITE, Board, other
from tuiyan.go.engine.priors import FAR_SHAPE, NEAR_SHAPE, SHAPES, Priors, Weights
from tuiyan.go.position import Position
from tuiyan.go.walk import Walk

# How strongly each kind of reply is urged; a shape of average weight has 1. Tuned by self-play on 9×9.
RESCUE, ESCAPE, CAPTURE, VITAL_POINT, PRESS, EXTEND, ELSEWHERE = 500.0, 50.0, 16.0, 55.0, 4.0, 2.0, 0.08
SHARPNESS = 1.8  # The power to which a reply's shape is raised.
FAIR_SHAPE, DRAWS = 0.5, 3  # Elsewhere, a shape that is worse than fair may be drawn again.
LARGEST_NAKADE, MOST_OPTIONS = 6, 64


@native
class InformedWalk(Walk):
    """It adds up who owns each point at the end of each playout, in `ownership`: 1 for Black and −1 for White."""

    def __init__(self, root: Position, compensation: float, weights: Weights) -> None:
        super().__init__(root, compensation)
        self.board.counts[PASSES] = self.root[PASSES] = 0  # Whether to end the game is not the search's to decide.
        self.priors = Priors(root.size, weights.values)
        near, far = (np.exp(weights.values[first : first + SHAPES].astype(float)) for first in (NEAR_SHAPE, FAR_SHAPE))
        self.replies, self.chances = (near / near.mean()) ** SHARPNESS, far / far.mean() / FAIR_SHAPE
        self.options, self.urges = np.zeros(MOST_OPTIONS, np.uint16), np.zeros(MOST_OPTIONS)
        self.ownership, self.playouts = np.zeros(len(self.board.stones), np.int64), np.zeros(1, np.int64)

    def score(self, state: int) -> float:
        board = self.board
        lead = board.area_lead() - self.compensation
        for point in range(len(self.ownership)):
            self.ownership[point] += int(board.owners[point] == BLACK) - int(board.owners[point] == WHITE)
        self.playouts[0] += 1
        return lead if board.counts[MOVER] == BLACK else -lead

    def playout_point(self, dice: Dice) -> int:
        board, colour, last = self.board, self.board.counts[MOVER], self.board.earlier(1)
        point = self._pick(self._list_replies(last, colour), colour, dice) if last != PASS else PASS
        for _ in range(DRAWS if point == PASS else 0):
            point = self.random_point(dice)
            if point == PASS or dice.uniform() < self.chances[self.priors.shape(board, point, colour)]:
                break
        return point

    def _list_replies(self, last: int, colour: int) -> int:
        board, count = self.board, 0
        for near in board.neighbours(last):
            count = self._offer_shape(count, near, colour)
        for near in board.diagonals(last):
            count = self._offer_shape(count, near, colour)
        if board.liberties_at(last) <= 2:
            count = self._offer_liberties(count, last, CAPTURE, PRESS)
        for near in board.neighbours(last):
            if board.stones[near] == colour and board.liberties_at(near) <= 2 and board.is_first_beside(last, near):
                count = self._offer_defences(count, near, colour)
        first = board.firsts[unsigned(board.counts[PLY] - 1)] + 1
        if 3 <= board.counts[CHANGES] - first <= LARGEST_NAKADE:
            count = self._offer(count, _vital_point(board, first), VITAL_POINT)
        return count

    def _offer(self, count: int, point: int, urge: float) -> int:
        self.options[unsigned(count)], self.urges[unsigned(count)] = point, urge
        return count + int((self.board.stones[point] == EMPTY) & (count + 1 < MOST_OPTIONS))

    def _offer_shape(self, count: int, point: int, colour: int) -> int:
        return self._offer(count, point, self.replies[self.priors.shape(self.board, point, colour)])

    def _offer_liberties(self, count: int, stone: int, if_one: float, if_two: float) -> int:
        """Those of a chain with one or two. Of two, only where its owner would gain by playing."""
        board, point = self.board, PASS
        liberties = board.liberties_at(stone)
        for _ in range(liberties):
            point = board.liberty(stone, point)
            if liberties == 1 or board.liberties_after(point, int(board.stones[stone])) > 2:
                count = self._offer(count, point, if_one if liberties == 1 else if_two)
        return count

    def _offer_defences(self, count: int, stone: int, colour: int) -> int:
        """Extend, or attack a neighbour that has no more liberties."""
        board, seen = self.board, 0
        liberties = board.liberties_at(stone)
        count = self._offer_liberties(count, stone, ESCAPE, EXTEND)
        for each in board.stones_of(stone):
            for near in board.neighbours(each):
                is_weak = (board.stones[near] == other(colour)) & (board.liberties_at(near) <= liberties)
                if is_weak and board.chains[near] != seen:
                    seen = board.chains[near]
                    count = self._offer_liberties(count, near, RESCUE if liberties == 1 else CAPTURE, PRESS)
        return count

    def _pick(self, count: int, colour: int, dice: Dice) -> int:
        """In proportion to their urges, among those that are safe. PASS means: play elsewhere."""
        total = ELSEWHERE
        for place in range(count):
            total += self.urges[place]
        while True:
            left, place = dice.uniform() * total, 0
            while place < count and left >= self.urges[unsigned(place)]:
                left -= self.urges[unsigned(place)]
                place += 1
            if place == count:
                return PASS
            point = int(self.options[unsigned(place)])
            if self.is_open(point, colour) and not _is_self_atari(self.board, point, colour):
                return point
            total -= self.urges[unsigned(place)]
            self.urges[unsigned(place)] = 0

    def is_playable(self, point: int, colour: int) -> bool:
        """Stones are thrown away only in shapes that kill. That also leaves a seki as it is."""
        board = self.board
        return self.is_open(point, colour) and (
            not _is_self_atari(board, point, colour) or _is_nakade(board, point, self.eyes)
        )


def _is_self_atari(board: Board, point: int, colour: int) -> bool:
    """And captures nothing."""
    empties, is_safe = 0, False
    for near in board.neighbours(point):
        stone, liberties = board.stones[near], board.liberties_at(near)
        empties += stone == EMPTY
        is_safe |= ((stone == colour) & (liberties > 2)) | ((stone == other(colour)) & (liberties == 1))
    return not (is_safe | (empties > 1)) and board.liberties_after(point, colour) < 2


def _is_nakade(board: Board, point: int, eyes: Any) -> bool:
    """Whether the mover's chain through `point` would leave room for just one eye, once captured. Such shapes are
    the compact ones: their links, plus the most links of any one stone, come to at least twice their size less 2.
    A chain with an eye of its own is no sacrifice.
    """
    colour, size = board.counts[MOVER], 1
    ends = most = _links(board, point, colour, PASS)
    for near in board.neighbours(point):
        if board.stones[near] == colour and board.is_first_beside(point, near):
            size += board.size_at(near)
            if size > LARGEST_NAKADE or eyes[board.patterns[board.liberty(near, point)]] == colour:
                return False
            for stone in board.stones_of(near):
                links = _links(board, stone, colour, point)
                ends, most = ends + links, max(most, links)
    return ends // 2 + most >= 2 * size - 2


def _links(board: Board, point: int, colour: Any, also: int) -> int:
    count = 0
    for near in board.neighbours(point):
        count += (board.stones[near] == colour) | ((near == also) & (also != PASS))
    return count


def _vital_point(board: Board, first: int) -> int:
    """The middle of the stones that have just been taken."""
    best, most = PASS, 0
    for place in range(first, board.counts[CHANGES]):
        point = board.changes[place] >> 2
        links = _links(board, point, EMPTY, PASS)
        best, most = point if links > most else best, max(links, most)
    return best
