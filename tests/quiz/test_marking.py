"""Exercises, and answers as people type them."""

import dataclasses
import functools
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import mutual_info_score

from tuiyan import quiz
from tuiyan.core.language import LANGUAGES, translate
from tuiyan.quiz.exercise import numbers, yes_or_no
from tuiyan.quiz.marking import judge


def altered(part):
    if part.form == "choice":
        return dataclasses.replace(part, answer=(part.answer + 1) % len(part.detail)).key
    if part.form == "numbers":
        return dataclasses.replace(
            part, answer=[*part.answer[:-1], part.answer[-1] * 1.1 + math.copysign(0.01, part.answer[-1])]
        ).key
    return dataclasses.replace(
        part, answer=[-each for each in part.answer] if part.form == "weights" else part.answer[:-1]
    ).key


def check_marks(exercise, language="en"):
    keys = [translate(part.key, language) for part in exercise.parts]
    assert quiz.mark(exercise, keys).score == len(keys)
    for n, part in enumerate(exercise.parts):
        found = quiz.mark(exercise, [*keys[:n], translate(altered(part), language), *keys[n + 1 :]])
        assert (found.first_wrong, found.score) == (n, len(keys) - 1)


@pytest.mark.parametrize("kind", quiz.KINDS)
def test_the_key_is_right_and_an_altered_key_is_wrong(kind):
    for level, language in enumerate(LANGUAGES, 1):
        for seed in range(5):
            check_marks(exercise := quiz.exercise(kind, level, seed), language)
        assert all(each.steps or each.tables for each in exercise.workings)
        assert quiz.exercise(kind, level, seed).parts == exercise.parts


@pytest.mark.parametrize(
    "typed",
    ["1/3, -2", "0.333，−2", "０．３３、－２。", "w = 1/3; b = -2", "(33.3%, -4/2)", "0.33 -2.0", "约0.33 and -2 bits"],
)
def test_numbers_as_people_type_them(typed):
    assert judge(numbers("", [1 / 3, -2]), typed) is None


@pytest.mark.parametrize("typed", ["0.3, -2", "0.34, -2", "1/3, 2", "1/3", "1/0, -2", "-2, 1/3", "1/3, -2, 5", ""])
def test_wrong_numbers(typed):
    assert judge(numbers("", [1 / 3, -2]), typed)


@pytest.mark.parametrize(
    "typed",
    ["S->A->G", "s → a → g", "Ｓ，Ａ，Ｇ", "SAG", "OPEN = S A G", "1: S, 2: A, 3: G", "S-A-G", "S(0) A(3) G(5)"],
)
def test_paths_as_people_type_them(typed):
    assert judge(quiz.Part("", "order", list("SAG")), typed) is None
    assert "item 2" in str(judge(quiz.Part("", "order", list("SBG")), typed))


@pytest.mark.parametrize("typed", ["Yes", "是", "對", "A", "√", "选A", "A、是", "Yes, it is"])
def test_yes(typed):
    assert judge(yes_or_no("", True), typed) is None
    assert judge(yes_or_no("", False), typed)


@given(
    st.text(max_size=30) | st.text("0123456789/.,-e% ()=→SA", max_size=20),
    st.sampled_from(["river", "perceptron", "heuristic", "convolution"]).map(functools.cache(quiz.exercise)),
)
def test_any_text_is_marked(typed, exercise):
    assert len(quiz.mark(exercise, [typed] * len(exercise.parts)).right) == len(exercise.parts)


def test_another_convention_is_named():
    part = next(part for seed in range(50) if (part := quiz.exercise("alphabeta", 3, seed).parts[2]).others[0][1])
    assert "right to left" in str(judge(part, " ".join(part.others[0][1])))


def test_every_shortest_crossing_is_accepted():
    def walks(part, state):
        return [[state, *rest] for after in part.detail.get(state, ()) for rest in walks(part, after)] or [[state]]

    part = next(
        part for seed in range(50) if len(walks(part := quiz.exercise("river", 2, seed).parts[2], part.answer[0])) > 1
    )
    assert [judge(part, "→".join(each)) for each in walks(part, part.answer[0]) if judge(part, "→".join(each))] == []


def test_any_weights_that_work_are_accepted():
    part = quiz.Part("", "weights", [1, 1, -1.5], [0, 0, 0, 1])
    assert judge(part, "3, 2, -4") is None
    assert "(1, 0)" in str(judge(part, "5, 2, -4"))


@pytest.mark.parametrize("typed", ["A or B", "A B", "A. no", "B. yes"])
def test_a_hedge_scores_nothing(typed):
    assert judge(yes_or_no("", True), typed)
    assert judge(yes_or_no("", False), typed)


@pytest.mark.parametrize(("typed", "right"), [("0,278", 0.278), ("1,414", 2**0.5), ("1,414", 1414)])
def test_a_comma_may_be_a_decimal_point(typed, right):
    assert judge(numbers("", right), typed) is None


def test_a_side_may_be_a_square_and_factors_a_product():
    side, factors = quiz.exercise("convolution", 1).parts[0], quiz.exercise("ngram", 1).parts[0]
    assert judge(side, "2×2") is judge(side, "2 x 2") is None
    assert judge(side, "2×3")
    assert judge(numbers("", 2), "2×2")
    product = str(factors.key).replace(",", " ×")
    assert judge(factors, product) is judge(factors, f"P = {product} = 0.1") is None


def test_gains_are_not_rounded_before_they_are_marked():
    for seed in range(10):
        exercise = quiz.exercise("gain", 2, seed)
        a, b, y = ([cell.at() for cell in row[1:]] for row in exercise.given[1].rows)
        bits = [mutual_info_score(each, y) / math.log(2) for each in (y, a, b)]
        assert [part.answer[0] for part in exercise.parts[:3]] == pytest.approx(bits)
