"""Probability as frequency, and Bayes' rule."""

import numpy as np

from tuiyan.core.errors import InputError, in_range, whole_number
from tuiyan.core.language import say
from tuiyan.working import Working, formula
from tuiyan.working.figures import checkpoints, curves, sample, short
from tuiyan.working.scenes import Canvas

PEOPLE, ACROSS, PITCH = 1000, 50, 13


def _chance(value: float, places: int = 4) -> float:
    """Rounded, but never to 0, which would mean impossible."""
    return short(value, places) or float(f"{value:.{places}g}")


def throw(dice: int, sides: int, total: int, throws: int, seed: int) -> tuple[dict[str, float], Working]:
    """The chance that the dice add up to at least `total`: `exact`, by counting, and `simulated`."""
    ways, working = np.ones(1, object), Working(say("Chance by simulation"))
    for _ in range(whole_number("dice", dice, 1, 20)):
        ways = np.convolve(ways, np.ones(whole_number("sides", sides, 2, 100), object))
    good, random = (
        int(ways[max(whole_number("total", total) - dice, 0) :].sum()),
        np.random.default_rng(whole_number("seed", seed)),
    )
    hits = np.cumsum(
        sum(random.integers(1, sides + 1, whole_number("throws", throws, 2, 10**7), np.int16) for _ in range(dice))
        >= min(total, 2001)
    )
    exact, counts = good / sides**dice, sample(throws) + 1
    working.add_scene(
        curves(
            say("Frequency"),
            (say("Throws"), "P"),
            counts,
            [(say("Simulated"), hits[counts - 1] / counts), (say("Exact"), 0 * counts + exact)],
        )
    )
    for count in checkpoints(throws, 9):
        working.add_step(
            say("{hits:,} of {count:,} throws reach {total}.", hits=int(hits[count - 1]), count=count, total=total),
            formula(r"\frac{?}{?} = ?", int(hits[count - 1]), count, short(hits[count - 1] / count, 4)),
        )
    working.add_step(
        say("Counting the equally likely throws gives the exact chance."),
        formula(r"p = \frac{?}{?} = ?", good, sides**dice, _chance(exact)),
    )
    working.add_step(
        say("A simulation of n throws is usually off by about this much."),
        formula(r"\sqrt{p (1 - p) / n} = ?", _chance((exact * (1 - exact) / throws) ** 0.5)),
    )
    working.answer.append(
        say(
            "The chance of {total} or more is {exact}. The simulation gives {share}.",
            total=total,
            share=_chance(hits[-1] / throws),
            exact=_chance(exact),
        )
    )
    return {"simulated": float(hits[-1] / throws), "exact": exact}, working


def bayes(prior: float, hit: float, false_alarm: float, is_drawn: bool = True) -> tuple[dict[str, float], Working]:
    """From P(A), P(B | A) and P(B | not A): the `joint` P(A, B), the `evidence` P(B) and the `posterior` P(A | B)."""
    both, mistaken = (
        in_range("prior", prior, 0, 1) * in_range("hit", hit, 0, 1),
        (1 - prior) * in_range("false_alarm", false_alarm, 0, 1),
    )
    if not both + mistaken:
        raise InputError(say("B never happens, so there is nothing to learn from it."), "hit")
    working, posterior = (
        Working(
            say("Bayes' rule"), [say("A is the cause, such as an illness. B is the sign, such as a positive test.")]
        ),
        both / (both + mistaken),
    )
    legend = [("series1", say("A and B")), ("tint1", say("A alone")), ("series0", say("B alone"))]
    canvas, ill = (
        working.add_scene(Canvas(say("A thousand cases"), ACROSS * PITCH, PEOPLE // ACROSS * PITCH, legend)),
        round(PEOPLE * prior),
    )
    dots = [
        canvas.add(
            "box", (n // 20 * PITCH + 1, n % 20 * PITCH + 1, PITCH - 3, PITCH - 3, 5), "tint1" if n < ill else "plain"
        )
        for n in range(PEOPLE * is_drawn)
    ]
    for sentence, sum_, marked, look in (
        (
            say("The cause and the sign together."),
            formula(r"P(A) \, P(B \mid A) = ? \times ? = ?", prior, hit, _chance(both, 5)),
            dots[: round(ill * hit)],
            "series1",
        ),
        (
            say("The sign without the cause."),
            formula(r"P(\neg A) \, P(B \mid \neg A) = ? \times ? = ?", 1 - prior, false_alarm, _chance(mistaken, 5)),
            dots[ill:][: round(PEOPLE * mistaken)],
            "series0",
        ),
    ):
        working.add_step(sentence, sum_)
        for dot in marked:
            dot.set(look)
    working.add_step(
        say("Of all the cases with the sign, this share has the cause."),
        formula(
            r"P(A \mid B) = \frac{?}{? + ?} = ?",
            _chance(both, 5),
            _chance(both, 5),
            _chance(mistaken, 5),
            _chance(posterior),
        ),
    )
    working.answer.append(
        say(
            "P(B) is {evidence}, and P(A | B) is {posterior}.",
            evidence=_chance(both + mistaken),
            posterior=_chance(posterior),
        )
    )
    return {"joint": both, "evidence": both + mistaken, "posterior": posterior}, working
