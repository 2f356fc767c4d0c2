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


def count_bits(bits: int) -> int:
    """The set bits of a 64-bit word."""
    return (bits & (2**64 - 1)).bit_count()


def shifted(bits: int, places: int) -> int:
    """A 64-bit word moved left, or right if `places` is negative. Zeros come in, and bit 63 is the sign."""
    bits = bits << places if places >= 0 else (bits & (2**64 - 1)) >> -places
    return (bits + 2**63) % 2**64 - 2**63


def item(numbers: tuple[int, ...], index: int) -> int:
    """`numbers[index]`, without the branches that Numba would make for it."""
    return numbers[index]


def replaced(numbers: tuple[int, ...], index: int, value: int) -> tuple[int, ...]:
    return (*numbers[:index], value, *numbers[index + 1 :])
