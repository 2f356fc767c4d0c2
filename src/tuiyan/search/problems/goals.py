"""A set of goals among numbered states."""

from collections.abc import Sequence

import numpy as np

from tuiyan.core.native import native
from tuiyan.core.primitives import unsigned


@native
class Goals:
    def __init__(self, states: Sequence[int]) -> None:
        self.listed = list(dict.fromkeys(states))
        self.count = len(self.listed)
        self.lowest = min(states, default=0)
        self.flags = np.zeros(max(states, default=-1) + 1 - self.lowest, np.bool_)
        for state in states:
            self.flags[state - self.lowest] = True

    def includes(self, state: int) -> bool:
        place = state - self.lowest
        return (place >= 0) & (place < len(self.flags)) and self.flags[unsigned(place)]
