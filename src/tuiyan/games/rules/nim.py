"""Nim."""

from collections.abc import Iterator, Sequence

from tuiyan.core.errors import InputError, whole_number
from tuiyan.core.language import say
from tuiyan.core.native import native
from tuiyan.core.primitives import item, replaced
from tuiyan.games.game import Game, Traits, not_a_state, require_integers

Heaps = tuple[int, ...]
MOST_HEAPS, LARGEST = 12, 999


@native
class Nim(Game):
    """Take up to `most` from one heap. Whoever takes the last wins, or with `misere` loses.

    Move 2003 takes 3 from heap 2, counting from 0. Its name is "c3".
    """

    def __init__(self, heaps: Sequence[int] = (3, 4, 5), most: int = LARGEST, misere: bool = False) -> None:
        if not 0 < len(heaps) <= MOST_HEAPS:
            raise InputError(say("Nim has from 1 to {most} heaps.", most=MOST_HEAPS), "heaps")
        self.heaps = tuple(whole_number("heaps", size, 0, LARGEST) for size in heaps)
        self.most, self.misere = whole_number("most", most, 1, LARGEST), bool(misere)
        self.traits = Traits(can_repeat=False, largest_score=1, decisive=1, branching=sum(self.heaps) + 1)

    def start(self) -> Heaps:
        return self.heaps

    def moves(self, heaps: Heaps) -> Iterator[int]:
        for heap in range(len(heaps)):
            for taken in range(1, min(item(heaps, heap), self.most) + 1):
                yield 1000 * heap + taken

    def play(self, heaps: Heaps, move: int) -> Heaps:
        return replaced(heaps, move // 1000, item(heaps, move // 1000) - move % 1000)

    def is_over(self, heaps: Heaps) -> bool:
        return max(heaps) == 0

    def score(self, heaps: Heaps) -> int:
        return 1 if self.misere else -1

    def ranked_moves(self, heaps: Heaps, to_end: bool) -> Iterator[tuple[int, float]]:
        for move in self.moves(heaps):
            yield move, move % 1000  # Taking more leaves a smaller tree.

    def name(self, heaps: Heaps, move: int) -> str:
        return f"{'abcdefghijkl'[move // 1000]}{move % 1000}"

    def label(self, heaps: Heaps) -> str:
        return ",".join(map(str, heaps))

    def check(self, heaps: Heaps) -> None:
        require_integers(heaps, len(self.heaps))
        if not 0 <= min(heaps) <= max(heaps) <= LARGEST:
            raise not_a_state(heaps)
