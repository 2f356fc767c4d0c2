"""Othello on bitboards. Bit 0 is a1 and bit 63 is h8."""

from collections.abc import Iterator
from typing import Any

from tuiyan.core.dice import Dice
from tuiyan.core.errors import InputError
from tuiyan.core.language import say
from tuiyan.core.native import native
from tuiyan.core.primitives import count_bits, shifted, trailing_zeros
from tuiyan.games.game import Traits, not_a_state, require_integers
from tuiyan.games.rules.boards import BoardGame, Cell

Position = tuple[int, int, int, int]  # The discs of the side to move and of the other; the legal moves; the side.
PASS = 64
INNER_COLUMNS = 0x7E7E7E7E7E7E7E7E  # A run of discs cannot go on past the edge.
CORNERS = shifted(0x8100000000000081, 0)
BLACK, WHITE, EMPTY = "XB*●", "OW○", "-._"
SOLVABLE_EMPTIES = 24


@native
class Othello(BoardGame):
    """Black moves first. The score is the difference in discs, with empty squares going to the winner."""

    rows = columns = 8
    traits = Traits(can_repeat=False, largest_score=64, branching=40)

    def start(self) -> Position:
        return _position(1 << 28 | 1 << 35, 1 << 27 | 1 << 36, 0)

    def position(self, text: str) -> Position:
        """From 64 squares, row by row (X black, O white, - empty), and then X or O to move, as in .obf files."""
        squares = "".join(text.partition(";")[0].split()).upper()
        if len(squares) != 65 or set(squares) - set(BLACK + WHITE + EMPTY) or squares[64] in EMPTY:
            raise InputError(say("An Othello position is 64 squares (X, O or -), and then X or O to move."), "position")
        discs = [
            shifted(sum(1 << n for n, mark in enumerate(squares[:64]) if mark in marks), 0) for marks in (BLACK, WHITE)
        ]
        side = int(squares[64] in WHITE)
        return _position(discs[side], discs[1 - side], side)

    def moves(self, position: Position) -> Iterator[int]:
        legal = position[2]
        if not legal:
            yield PASS
        while legal:
            move = trailing_zeros(legal)
            legal ^= shifted(1, move)
            yield move

    def play(self, position: Position, move: int) -> Position:
        own, other, _, side = position
        if move == PASS:
            return _position(other, own, 1 - side)
        disc, inner = shifted(1, move), other & INNER_COLUMNS
        flips = (
            _flips(disc, own, inner, 1)
            | _flips(disc, own, other, 8)
            | _flips(disc, own, inner, 7)
            | _flips(disc, own, inner, 9)
        )
        return _position(other ^ flips, own | disc | flips, 1 - side)

    def is_over(self, position: Position) -> bool:
        return not position[2] and not _legal(position[1], position[0])

    def score(self, position: Position) -> int:
        own, other = count_bits(position[0]), count_bits(position[1])
        return 64 - 2 * other if own > other else 2 * own - 64 if own < other else 0

    def evaluate(self, position: Position) -> float:
        """In discs, roughly: from mobility, corners, discs safe along an edge, and discs beside empty squares."""
        own, other, legal, _ = position
        empty = ~(own | other)
        frontier, risky = _beside(empty), _beside(CORNERS & empty)
        diagonal = risky & 0x0042000000004200
        total = 10 * (count_bits(legal) - count_bits(_legal(other, own))) + 60 * _lead(own, other, CORNERS)
        total -= 5 * _lead(own, other, frontier) + 12 * _lead(own, other, risky) + 28 * _lead(own, other, diagonal)
        total += 14 * (count_bits(_anchored(own)) - count_bits(_anchored(other)))
        return max(-504, min(total, 504)) / 8

    def key(self, position: Position) -> tuple[int, int]:
        return position[0], position[1]

    def bounds(self, position: Position) -> tuple[float, float]:
        return 2 * count_bits(_anchored(position[0])) - 64, 64 - 2 * count_bits(_anchored(position[1]))

    def ranked_moves(self, position: Position, to_end: bool) -> Iterator[tuple[int, float]]:
        """Fewest replies first: such moves are good, and their trees are small."""
        for move in self.moves(position):
            child = self.play(position, move)
            replies = count_bits(child[2]) + count_bits(child[2] & CORNERS)
            yield move, count_bits(child[1] & CORNERS) - replies if to_end else -self.evaluate(child)

    def is_within_reach(self, position: Position) -> bool:
        return 64 - count_bits(position[0] | position[1]) <= SOLVABLE_EMPTIES

    def random_move(self, position: Position, dice: Dice) -> int:
        legal = position[2]
        for _ in range(dice.below(count_bits(legal))):
            legal &= legal - 1
        return trailing_zeros(legal) if legal else PASS

    def _implied_before(self, position: Position, word: Any) -> list[int]:
        must_pass = not position[2] and not self.is_over(position)
        return [PASS] if must_pass and str(word).lower() not in ("pass", str(PASS)) else []

    def check(self, position: Position) -> None:
        require_integers(position, 4)
        if position[0] & position[1] or position != _position(position[0], position[1], position[3] & 1):
            raise not_a_state(position)

    def stones(self, position: Position) -> dict[Cell, int]:
        return {divmod(n, 8): position[3] ^ side for side in (0, 1) for n in range(64) if position[side] >> n & 1}

    def mover(self, position: Position) -> int:
        return position[3]


def _position(own: int, other: int, side: int) -> Position:
    return own, other, _legal(own, other), side


def _run(start: int, through: int, step: int) -> int:
    """The discs of `through` that are reached from `start` in one direction."""
    run = shifted(start, step) & through
    run |= shifted(run, step) & through
    pairs = through & shifted(through, step)
    run |= shifted(run, 2 * step) & pairs
    return run | shifted(run, 2 * step) & pairs


def _ends(own: int, other: int, step: int) -> int:
    return shifted(_run(own, other, step), step) | shifted(_run(own, other, -step), -step)


def _legal(own: int, other: int) -> int:
    inner = other & INNER_COLUMNS
    return (_ends(own, inner, 1) | _ends(own, other, 8) | _ends(own, inner, 7) | _ends(own, inner, 9)) & ~(own | other)


def _flips(disc: int, own: int, other: int, step: int) -> int:
    ahead, behind = _run(disc, other, step), _run(disc, other, -step)
    return (ahead if shifted(ahead, step) & own else 0) | (behind if shifted(behind, -step) & own else 0)


def _beside(discs: int) -> int:
    row = discs | shifted(discs & ~shifted(0x0101010101010101, 7), 1) | shifted(discs & ~0x0101010101010101, -1)
    return row | shifted(row, 8) | shifted(row, -8)


def _anchored(discs: int) -> int:
    """Corners, and the discs joined to them along an edge. They can never be turned."""
    corners, across = discs & CORNERS, discs & 0x7E0000000000007E
    return (
        corners
        | _run(corners, across, 1)
        | _run(corners, across, -1)
        | _run(corners, discs, 8)
        | _run(corners, discs, -8)
    )


def _lead(own: int, other: int, squares: int) -> int:
    return count_bits(own & squares) - count_bits(other & squares)
