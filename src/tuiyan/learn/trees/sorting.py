"""Sorting without comparisons that the processor would have to guess."""

from typing import Any

from tuiyan.core.primitives import unsigned

FEW = 48
MOST_DIGIT_BITS = 11


def sort_few(keys: Any, ordered: Any) -> None:
    """Each key's place is the number of smaller ones, so they must all differ."""
    for each in range(len(keys)):
        key, place = keys[each], 0
        for other in range(len(keys)):
            place += keys[other] < key
        ordered[unsigned(place)] = key


def sort_keys(keys: Any, spare: Any, least: int, most: int, counts: Any) -> Any:
    """By their high 32 bits, which run from `least` to `most`. Returns whichever array ends up in order."""
    if len(keys) <= FEW:
        sort_few(keys, spare)
        return spare
    bits = _bit_length(most - least)
    passes = max(-(-bits // min(_bit_length(len(keys)), MOST_DIGIT_BITS)), 1)
    digit_bits = -(-bits // passes)
    base, mask = least << 32, (1 << digit_bits) - 1
    for done in range(passes):
        shift, total = 32 + done * digit_bits, 0
        for digit in range(mask + 1):
            counts[digit] = 0
        for place in range(len(keys)):
            counts[unsigned((keys[place] - base) >> shift & mask)] += 1
        for digit in range(mask + 1):
            counts[digit], total = total, total + counts[digit]
        for place in range(len(keys)):
            key = keys[place]
            digit = unsigned((key - base) >> shift & mask)
            to = unsigned(counts[digit])
            spare[to], counts[digit] = key, to + 1
        keys, spare = spare, keys
    return keys


def _bit_length(number: int) -> int:
    bits = 0
    while number >> bits:
        bits += 1
    return bits
