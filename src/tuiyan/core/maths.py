"""Functions that the compiler can apply to several numbers at once, as it cannot the C library's."""

from tuiyan.core.primitives import from_bits, nearest

LOG2_E = 1.4426950408889634
LN2_HIGH, LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10  # ln 2 in two parts: k times the first is exact.


def exp(x: float) -> float:
    """eˣ = 2ᵏ × eʳ, with eʳ from its Taylor series. Good to 14 digits; x is held within ±700."""
    x = -700.0 if x < -700.0 else 700.0 if x > 700.0 else x
    k = nearest(x * LOG2_E)
    r = x - k * LN2_HIGH - k * LN2_LOW
    r2 = r * r
    r4 = r2 * r2
    low = 1 + r + r2 * (1 / 2 + r * (1 / 6))
    middle = 1 / 24 + r * (1 / 120) + r2 * (1 / 720 + r * (1 / 5040))
    high = 1 / 40320 + r * (1 / 362880) + r2 * (1 / 3628800 + r * (1 / 39916800))
    return (low + r4 * (middle + r4 * high)) * from_bits((k + 1023) << 52)
