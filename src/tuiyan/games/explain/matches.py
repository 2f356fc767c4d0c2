"""The working of a match: the score and its interval, game by game."""

import itertools
import math

from tuiyan.core.language import say
from tuiyan.games.matches import Z_95, Match, wilson
from tuiyan.working import Working, formula
from tuiyan.working.palette import HIDDEN
from tuiyan.working.scenes import Chart

MOST_STEPS = 200
OUTCOMES = {1: say("a win"), 0.5: say("a draw"), 0: say("a loss")}


def explain(match: Match, record: bool) -> Working:
    count, (low, high) = len(match.results), match.interval
    working = Working(say("Match"))
    working.answer = [
        say(
            "The first player won {wins}, drew {draws} and lost {losses}.",
            wins=match.wins,
            draws=match.draws,
            losses=match.losses,
        ),
        say("Score {score:.1%} (95% interval {low:.1%} to {high:.1%}).", score=match.score, low=low, high=high),
        say(
            "Elo difference {elo} ({low} to {high}).",
            elo=_signed(match.elo),
            low=_signed(match.elo_interval[0]),
            high=_signed(match.elo_interval[1]),
        ),
    ]
    if not record:
        return working
    working.conventions = [
        say("A win scores 1 and a draw ½. Each random opening is played twice, with the sides swapped."),
        say("The interval is Wilson's. While it includes 0.5, the match has not shown who is stronger."),
    ]
    legend = (("path", say("score")), ("open", say("95% interval")))
    chart = working.add_scene(
        Chart(say("Score so far"), (say("Games played"), say("score")), (0, count), (0, 1), legend)
    )
    chart.add([(0, 0.5), (count, 0.5)], "fault")
    totals, stride = list(itertools.accumulate(match.results)), math.ceil(count / MOST_STEPS)
    before: list[tuple[float, float]] = [(0, 0), (0, 1), (0, match.results[0])]
    for played in sorted({*range(stride, count, stride), count}):
        score = totals[played - 1] / played
        sentence = say(
            "Game {number} is {outcome} for the first player.",
            number=played,
            outcome=OUTCOMES[match.results[played - 1]],
        )
        working.add_step(sentence, formula(r"s = \frac{?}{?} = ?", totals[played - 1], played, round(score, 3)))
        now = [(float(played), value) for value in (*wilson(score, played), score)]
        for start, end, look in zip(before, now, ("open", "open", "path"), strict=True):
            chart.add([start, end], HIDDEN).set(look)
        before = now
    score = round(match.score, 3)
    interval = r"\frac{s + z^2 / 2n \pm z \sqrt{s (1 - s) / n + z^2 / 4 n^2}}{1 + z^2 / n} = ?, \ ?"
    working.add_step(
        say("The interval, with z = {z} and n = {count}:", z=round(Z_95, 2), count=count),
        formula(interval, round(low, 3), round(high, 3)),
    )
    working.add_step(
        say("The Elo difference at which that score would be expected:"),
        formula(r"400 \log_{10} \frac{?}{1 - ?} = ?", score, score, _signed(match.elo)),
    )
    return working


def _signed(elo: float) -> str:
    return f"{round(elo):+}" if math.isfinite(elo) else "+∞" if elo > 0 else "-∞"
