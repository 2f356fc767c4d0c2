"""Missionaries and cannibals."""

from collections.abc import Iterator
from typing import final

from tuiyan.core.errors import whole_number
from tuiyan.core.language import Text, say
from tuiyan.core.native import native
from tuiyan.search.problem import Problem, Traits

Bank = tuple[int, int, int]  # (M, C, B): the missionaries, cannibals and boats on the left bank.
Crossing = tuple[int, int, int]  # B before it, and the missionaries and cannibals aboard.
MOST_PEOPLE, MOST_SEATS = 1_000_000, 100


@final
@native
class River(Problem):
    """Take everyone to the right bank. Cannibals may never outnumber missionaries, on a bank or in the boat.

    Operator Pij takes i missionaries and j cannibals to the right, and Qij brings them back.
    """

    def __init__(self, missionaries: int = 3, cannibals: int = 3, boat: int = 2) -> None:
        self.missionaries = whole_number("missionaries", missionaries, 0, MOST_PEOPLE)
        self.cannibals = whole_number("cannibals", cannibals, 0, MOST_PEOPLE)
        self.seats = whole_number("boat", boat, 1, MOST_SEATS)
        self.start = (self.missionaries, self.cannibals, 1)
        self.traits = Traits(finite=True, equal_costs=True, quality="consistent", branching=(self.seats + 1) ** 2)

    def actions(self, state: Bank) -> Iterator[Crossing]:
        for aboard in range(1, self.seats + 1):
            for missionaries in range(aboard + 1):
                crossing = (state[2], missionaries, aboard - missionaries)
                if _is_safe(crossing[1], crossing[2]) and self.is_legal(self.result(state, crossing)):
                    yield crossing

    def result(self, state: Bank, crossing: Crossing) -> Bank:
        sign = -1 if state[2] else 1
        return state[0] + sign * crossing[1], state[1] + sign * crossing[2], 1 - state[2]

    def is_legal(self, state: Bank) -> bool:
        """Whether no missionary is outnumbered on either bank."""
        return _is_safe(state[0], state[1]) and _is_safe(self.missionaries - state[0], self.cannibals - state[1])

    def is_goal(self, state: Bank) -> bool:
        return state[0] + state[1] == 0

    def heuristic(self, state: Bank) -> int:
        """The crossings needed if nobody could be eaten: each round trip gains all seats but one."""
        if self.is_goal(state):
            return 0
        fetch = 1 - state[2]  # Someone must first bring the boat back, and then has to cross too.
        left_over = max(state[0] + state[1] + fetch - self.seats, 0)
        gain = max(self.seats - 1, 1)
        return fetch + 2 * ((left_over + gain - 1) // gain) + 1

    def why_unsolvable(self) -> Text | None:
        return None if self.is_legal(self.start) else say("The missionaries are outnumbered before anyone crosses.")

    def decode_action(self, crossing: Crossing) -> str:
        return ("P" if crossing[0] else "Q") + ("," if self.seats > 9 else "").join(map(str, crossing[1:]))

    def label(self, state: Bank) -> str:
        return "({},{},{})".format(*state)


def _is_safe(missionaries: int, cannibals: int) -> bool:
    return cannibals >= 0 and (missionaries == 0 or missionaries >= cannibals)
