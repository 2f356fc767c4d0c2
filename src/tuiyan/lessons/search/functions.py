"""`tuiyan search optimise`."""

import dataclasses
import re
import unicodedata
from typing import Annotated, Any, Unpack

import numpy as np

from tuiyan import search
from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import Language, listing, say
from tuiyan.files.matrices import as_array
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Edit, Lesson, Report, Typed
from tuiyan.lessons.search.tuning import ALGORITHM, Algorithm, Tuning, chosen_algorithm, reported, solved
from tuiyan.working.scenes import Chart

REFINEMENTS = 10


def _number(text: str) -> float:
    """Such as -5 or 2*pi."""
    function = search.Function(f"({text}) + 0*_", (0, 1), maximise=False)
    if function.genes > 1:
        raise InputError(say("Expected a number, not {value}.", value=quoted(text)), "bounds")
    with np.errstate(all="ignore"):
        return float(function.cost([0]))


def _bounds(text: str) -> Any:
    text, found = unicodedata.normalize("NFKC", text[:4000]), {}
    _, *named = re.split(r"([^\W\d]\w*)\s*(?:[=:∈]|\bin\b)", text)
    for name, ends in zip(named[::2], named[1::2], strict=True) if named else [("", text)]:
        ends = ends.strip(" ,;")
        ends = ends[1:-1] if re.fullmatch(r"\[.*\]|\([^()]*\)", ends) else ends
        parts = re.split(r"\.\.+|[,;~]|\bto\b", ends) if re.search(r"\.\.|[,;~]|\bto\b", ends) else ends.split()
        if len(parts) != 2:
            raise InputError(say("Write bounds as -1..2, or as x=0..1, y=-5..5."), "bounds")
        found[name] = tuple(map(_number, parts))
    return found.get("", found)


def _function(expression: str, bounds: str, minimise: bool, reach: float, bits: int) -> Any:
    return search.Function(expression, _bounds(bounds), not minimise, reach=reach, bits=bits)


def _refined(expression: str, problem: Any, found: Any, minimise: bool, settings: Any) -> Any:
    """A grid over wide bounds is coarse, and a narrow valley needs small steps. The box shrinks if the best stays
    put.
    """
    share, spent = 0.1, found.evaluations
    for _ in range(REFINEMENTS):
        point = np.array(list(found.state.values()))
        reach = np.maximum(share * (problem.highs - problem.lows), 1e-9 * abs(point))
        box = dict(
            zip(
                found.state,
                zip(np.maximum(point - reach, problem.lows), np.minimum(point + reach, problem.highs), strict=True),
                strict=True,
            )
        )
        closer = search.simulated_annealing(
            search.Function(expression, box, not minimise), 1000 * problem.genes**2, start=point, **settings
        )
        spent, is_better = (
            spent + closer.evaluations,
            closer.cost < found.cost if minimise else closer.cost > found.cost,
        )
        found = dataclasses.replace(found, state=closer.state, cost=closer.cost) if is_better else found
        share /= 1 if is_better and (abs(np.array(list(closer.state.values())) - point) > reach / 10).any() else 10
    return dataclasses.replace(found, evaluations=spent)


def optimise(
    expression: Annotated[str, About(say("Function"), positional=True)] = "x*sin(10*pi*x)+2",
    *,
    bounds: Annotated[str, About(say("Bounds"), say("Such as -1..2, or x=0..1, y=-5..5."))] = "-1..2",
    minimise: Annotated[bool, About(say("Find the least"), say("And not the greatest."))] = False,
    algorithm: Annotated[Algorithm | None, ALGORITHM] = None,
    start: Annotated[
        str | None, About(say("Starting point"), say("A value for each variable, in the order of their names."))
    ] = None,
    bits: Annotated[int, About(say("Bits for each variable"), advanced=True)] = 24,
    record: bool = False,
    language: Language = "en",
    **settings: Unpack[Tuning],
) -> Report:
    """The greatest or least value of `expression` within `bounds`. The result has the `point` and its `value`."""
    chosen = chosen_algorithm(algorithm, settings, "annealing")
    problem = _function(expression, bounds, minimise, 0.5 if chosen == "annealing" else 0.005, bits)
    found, working = solved(problem, chosen, settings, record, as_array(start, "start", 1) if start else None)
    if chosen == "annealing" and not (settings.keys() - {"seed", "engine"} or start or bits != 24):
        found = _refined(expression, problem, found, minimise, settings)
        working.conventions.append(say("At the end it searches again, in ever smaller boxes round the best point."))
    told = {
        "bounds": bounds,
        "value": f"{found.cost:.8g}",
        "place": listing(f"{name} = {value:.7g}" for name, value in found.state.items()),
    }
    answer = (
        say("Within {bounds}, the least value found is {value}, at {place}.", **told)
        if minimise
        else say("Within {bounds}, the greatest value found is {value}, at {place}.", **told)
    )
    return reported(found, working, answer, point=found.state, value=found.cost)


def _start_here(values: dict[str, Any], edit: Edit, language: Language) -> Typed:
    problem = _function(values.get("expression", "x"), values.get("bounds", "-1..2"), False, 1, 24)
    ranges = [*zip(problem.lows, problem.highs, strict=True), (0, 1)]
    point = Chart(say("The landscape"), ("", ""), ranges[0], ranges[1]).point_at(*edit.points[-1])[: problem.genes]
    return {"start": ", ".join(f"{value:.12g}" for value in np.clip(point, problem.lows, problem.highs))}


OPTIMISE = Lesson(
    optimise,
    title=say("Hills and peaks"),
    summary=say("Find the greatest or least value of a typed function."),
    idea=say("A climber sees only the ground at its feet, so it stops on the first peak that it meets."),
    to_try=say(
        "Click to choose the start. From how much of the range is the highest peak reached? Then try annealing."
    ),
    example=lambda language: {"expression": "x*sin(10*pi*x)+2", "algorithm": "steepest"},
    edit=_start_here,
    rival={"algorithm": "genetic"},
)
