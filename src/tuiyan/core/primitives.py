"""Operations that compiled code does in an instruction or two.

These are their meanings, used by interpreted code. `intrinsics.py` has the machine's version of each.
"""

import struct
from typing import Any

LANES = 16  # 32-bit floats in a cache line, and in the widest register.
BLOCK = 8 * LANES  # Enough sums at once to keep the multipliers busy.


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


def add_pair(array: Any, index: int, first: Any, second: Any) -> None:
    """Add to two neighbouring items with one load and one store."""
    array[index] += first
    array[index + 1] += second


def float_bits(number: float) -> int:
    """A float's bits. For numbers of 0 or more, they are in the same order as the numbers."""
    return struct.unpack("q", struct.pack("d", number))[0]


def from_bits(bits: int) -> float:
    return struct.unpack("d", struct.pack("q", bits))[0]


def nearest(number: float) -> int:
    """`round`, in a form that can be done to several numbers at once."""
    return round(number)


def atomic_add(array: Any, index: int, amount: int) -> int:
    """Returns the value before. Another thread that sees the new value also sees all that was written earlier."""
    array[index] += amount
    return array[index] - amount


def atomic_read(array: Any, index: int) -> int:
    return array[index]


def atomic_write(array: Any, index: int, value: int) -> None:
    array[index] = value


def in_any_order(total: float, term: float) -> float:
    """total + term, in a sum whose terms may be added in any order, and so several at once."""
    return total + term


def multiply_add(number: int, factor: int, term: int) -> int:
    """Modulo 2⁶³. Written with * and +, the compiler would assume that nothing overflows."""
    return (number * factor + term) & (2**63 - 1)


def dot_rows(left: Any, row: int, right: Any, other: int) -> float:
    """This and the next two are for matrices of 32-bit floats whose width is a multiple of LANES. The compiler's own
    loops over short rows spend most of their time on getting started and on leftovers.
    """
    return left[row] @ right[other]


def add_row(target: Any, row: int, factor: float, source: Any, other: int) -> None:
    target[row] += factor * source[other]


def scale_row(target: Any, row: int, factor: float, source: Any, other: int) -> None:
    target[row] = factor * source[other]


def weighted_sum(target: Any, count: int, source: Any, places: Any, weights: Any) -> None:
    """Of the runs of `count` numbers that begin at `places`. Compiled, the sums stay in registers, and both arrays must
    have room for the count made up to a multiple of BLOCK.
    """
    target[:count] = sum(weight * source[place : place + count] for place, weight in zip(places, weights, strict=True))


def copy_into(target: Any, source: Any) -> None:
    """Two rows of one length and type, which do not overlap."""
    target[:] = source
