"""Random numbers that are the same whether the code is interpreted or compiled."""

import hashlib

from tuiyan.core.columns import counters
from tuiyan.core.native import native
from tuiyan.core.primitives import multiply_add


@native
class Dice:
    """Knuth's MMIX generator, of which only the high bits are used. Each `stream` is another sequence."""

    def __init__(self, is_compiled: bool, seed: int, stream: int = 0) -> None:
        self.state = counters(is_compiled, 1)
        self.state[0] = int.from_bytes(hashlib.sha256(f"{seed} {stream}".encode()).digest()[:7])

    def below(self, count: int) -> int:
        """From 0 to count − 1, for a count below 2³¹."""
        state = self.state[0] = multiply_add(self.state[0], 6364136223846793005, 1442695040888963407)
        return (state >> 31) * count >> 32

    def uniform(self) -> float:
        return self.below(2**30) / 2**30
