"""The opening lessons, against counting and NumPy."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tuiyan.lessons import basics


@given(st.floats(-3, 3))
def test_the_slope_is_the_derivative(x):
    assert basics.slope("x^2 * sin(x)", at=x).result["slope"] == pytest.approx(
        2 * x * math.sin(x) + x * x * math.cos(x), abs=1e-9
    )


@pytest.mark.parametrize("total", [0, 3, 11, 18, 19])
def test_dice_are_counted_and_thrown(total):
    found = basics.dice(dice=3, total=total, throws=20_000).result
    assert found["exact"] == pytest.approx(
        np.mean([sum(each) >= total for each in itertools.product(range(1, 7), repeat=3)])
    )
    assert found["simulated"] == pytest.approx(found["exact"], abs=0.02)


def test_bayes_agrees_with_counting_a_crowd():
    assert basics.bayes(prior=0.01, hit=0.9, false_alarm=0.08).result["posterior"] == pytest.approx(90 / (90 + 792))


@given(st.lists(st.integers(-4, 4), min_size=4, max_size=4))
def test_a_matrix_moves_a_vector(entries):
    a, b, c, d = entries
    found = basics.matrix(f"{a} {b}; {c} {d}", vector="1, 2").result
    assert (*found["image"], found["determinant"]) == pytest.approx((a + 2 * b, c + 2 * d, a * d - b * c))


def test_what_comes_out_of_each_container():
    assert list(basics.queues("5 2 8 pop 1 pop").result.values()) == [[8, 1], [5, 2], [2, 1]]
    assert basics.queues("enqueue 5 入栈2 取出 dequeue").result["queue"] == [5, 2]


@pytest.mark.parametrize(
    ("expression", "slope"),
    [
        ("relu(x)", None),
        ("abs(x)", None),
        ("relu(x) - relu(-x)", 1),
        ("abs(x) - 2relu(x) + x", 0),
        ("max(x, -x) + 7", None),
        ("relu(x)^2", 0),
        ("max(x, -1)", 1),
    ],
)
def test_a_corner_has_no_slope(expression, slope):
    assert basics.slope(expression, at=0).result["slope"] == slope


def test_a_tiny_chance_is_not_called_0():
    assert "1e-40" in str(basics.dice(dice=20, sides=100, total=2000).working.answer[0])
