"""Operations that compiled code does in an instruction or two.

These are their meanings, used by interpreted code. `intrinsics.py` has the machine's version of each.
"""

from typing import Any


def unsigned(index: int) -> int:
    """Promise that an index is not negative, which spares the test for counting from the end."""
    return index


def trailing_zeros(bits: int) -> int:
    """The place of the lowest set bit."""
    return (bits & -bits).bit_length() - 1


def prefetch(array: Any, index: int) -> None:
    """Ask for `array[index]` to be brought into the cache. Any index is safe."""


def read_row(rows: Any, index: int, like: Any) -> Any:
    """The state kept at `index`. Compiled, it is a row of integers, returned in the type of `like`."""
    return rows[index]


def write_row(rows: Any, index: int, state: Any, like: Any) -> None:
    rows[index] = state


def scramble(state: Any) -> int:
    """A well-mixed, non-negative hash of an integer or a tuple of integers."""
    return hash((state,)) & (2**62 - 1)


def divide(number: int, divisor: int) -> tuple[int, int]:
    """`divmod` for numbers from 0 to 2³² − 1, which needs no correction for signs."""
    return divmod(number, divisor)
