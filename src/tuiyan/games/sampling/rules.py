"""Selection rules. Any object with these two methods will do; mark its class @native to keep the compiled speed."""

import math

from tuiyan.core.errors import in_range
from tuiyan.core.native import native

EXPLORATION = 1.0


@native
class UCT:
    """Selects the child with the highest wins / n + c × √(ln N / n). The parent has N visits and the child n, and c is
    `exploration`.
    """

    def __init__(self, exploration: float = EXPLORATION) -> None:
        self.exploration = float(in_range("exploration", exploration, 0, 1e6))

    def prepare(self, parent_visits: int) -> float:
        """The part that all the children share."""
        return self.exploration * math.sqrt(math.log(max(parent_visits, 1)))

    def score(self, shared: float, wins: float, visits: int, prior: float) -> float:
        return (wins + shared * math.sqrt(visits)) / visits if visits else math.inf


@native
class PUCT:
    """wins / n + c × prior × √N / (1 + n), as in AlphaZero. An unvisited child counts as even."""

    def __init__(self, exploration: float = EXPLORATION) -> None:
        self.exploration = float(in_range("exploration", exploration, 0, 1e6))

    def prepare(self, parent_visits: int) -> float:
        return self.exploration * math.sqrt(max(parent_visits, 1))

    def score(self, shared: float, wins: float, visits: int, prior: float) -> float:
        return (wins / visits if visits else 0.5) + shared * prior / (1 + visits)
