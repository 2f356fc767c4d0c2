"""Local search: `queens`, `tour` and `optimise`."""

import dataclasses
import re
import unicodedata
from typing import Annotated, Any, Literal, TypedDict, Unpack

import numpy as np

from tuiyan import search
from tuiyan.core.errors import InputError, quoted, whole_number
from tuiyan.core.language import Language, listing, say
from tuiyan.core.native import Engine
from tuiyan.files.matrices import as_array
from tuiyan.files.source import PathOrSource
from tuiyan.lessons.common import ENGINE, SEED, TIME
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Edit, Lesson, Report, Typed
from tuiyan.working import Working
from tuiyan.working.figures import some
from tuiyan.working.scenes import Chart

Algorithm = Literal["steepest", "first-choice", "annealing", "beam", "genetic"]
ALGORITHM = About(
    say("Algorithm"),
    titles={
        "steepest": say("Steepest climbing"),
        "first-choice": say("First-choice climbing"),
        "annealing": say("Simulated annealing"),
        "beam": say("Local beam search"),
        "genetic": say("A genetic algorithm"),
    },
    per_side=True,
)
REFINEMENTS = 10
OWN = {
    "steepest": "sideways restarts",
    "first-choice": "sideways restarts",
    "annealing": "moves temperature cooling restarts",
    "beam": "width restarts",
    "genetic": "population generations selection tournament elite crossover mutation",
}


class Tuning(TypedDict, total=False):
    restarts: Annotated[int, About(say("Restarts"), per_side=True)]
    seed: Annotated[int, About(SEED.label, SEED.help)]
    sideways: Annotated[
        int, About(say("Sideways moves"), say("For climbing: how many in a row."), advanced=True, per_side=True)
    ]
    moves: Annotated[int, About(say("Moves to try"), say("For annealing, in each run."), advanced=True)]
    temperature: Annotated[
        float,
        About(say("First temperature"), say("By default the schedule sets itself."), advanced=True, per_side=True),
    ]
    cooling: Annotated[float, About(say("Cooling factor"), advanced=True)]
    width: Annotated[int, About(say("Width of the beam"), advanced=True)]
    population: Annotated[int, About(say("Population"), advanced=True, lab_most=10_000)]
    generations: Annotated[int, About(say("Generations"), advanced=True)]
    selection: Annotated[
        Literal["tournament", "roulette"],
        About(
            say("Selection"),
            titles={"tournament": say("Tournament"), "roulette": say("Roulette")},
            advanced=True,
            per_side=True,
        ),
    ]
    tournament: Annotated[int, About(say("Size of a tournament"), advanced=True)]
    elite: Annotated[int, About(say("Best that live on"), advanced=True)]
    crossover: Annotated[float, About(say("Chance of crossover"), advanced=True)]
    mutation: Annotated[float, About(say("Chance that a child mutates"), advanced=True)]
    time_limit: Annotated[float, TIME]
    engine: Annotated[Engine, ENGINE]


def _chosen(algorithm: str | None, settings: Any, usual: str) -> str:
    """A setting that only one algorithm has is enough to choose it."""
    tuned = set(settings) - {"seed", "time_limit", "engine"}
    fitting = [name for name in ([algorithm] if algorithm else [usual, *OWN]) if tuned <= set(OWN[name].split())]
    if not fitting:
        raise InputError(
            say(
                "{algorithm} has no setting {names}.",
                algorithm=ALGORITHM.titles[algorithm or usual],
                names=listing(sorted(tuned - set(OWN[algorithm or usual].split()))),
            ),
            "algorithm",
        )
    return fitting[0]


def _solve(problem: Any, algorithm: str, settings: Any, record: bool, start: Any) -> tuple[Any, Working]:
    from tuiyan.search.explain.local import outcome

    settings = {"steps" if name == "moves" else name: value for name, value in settings.items()} | {
        "record": record,
        "start": start,
    }
    solvers: dict[str, Any] = {
        "annealing": search.simulated_annealing,
        "beam": search.local_beam,
        "genetic": search.genetic,
    }
    found = (
        solvers[algorithm](problem, **settings)
        if algorithm in solvers
        else search.hill_climbing(problem, "steepest" if algorithm == "steepest" else "first", **settings)
    )
    working = found.working or Working(ALGORITHM.titles[algorithm])
    working.answer = outcome(problem, found)
    return found, working


def _report(found: Any, working: Working, answer: Any, **fields: Any) -> Report:
    working.answer.insert(0, answer)
    work = {name: getattr(found, name) for name in ("evaluations", "moves", "restarts", "seconds")}
    return Report({"status": found.status, **fields, **work}, working, found.status == "limit")


def queens(
    n: Annotated[int, About(say("Number of queens"), positional=True, lab_most=200_000)] = 8,
    *,
    algorithm: Annotated[Algorithm | None, ALGORITHM] = None,
    start: Annotated[
        str | None, About(say("Starting rows"), say("Of each column's queen, from 1, such as 24748552."))
    ] = None,
    swaps: Annotated[
        bool | None,
        About(say("Move by swapping two rows"), say("By default, only on boards larger than 30."), advanced=True),
    ] = None,
    record: bool = False,
    language: Language = "en",
    **settings: Unpack[Tuning],
) -> Report:
    words = re.findall(r"[^\s,;、()\[\]]+", unicodedata.normalize("NFKC", start or ""))
    rows = [
        whole_number("start", int(each) if each.isdecimal() and len(each) < 9 else each, 1, n) - 1
        for each in (words[0] if len(words) == 1 else words)
    ]
    if whole_number("n", n, 1) < 4:
        working = Working(
            say("Queens"),
            answer=[
                say("One queen stands on the only square.")
                if n == 1
                else say(
                    "There is no solution: wherever a queen stands in column 2, a column beside it has no "
                    "safe square, or the queens on its two sides share a row."
                )
            ],
        )
        return Report(
            {"status": "solved" if n == 1 else "unsolvable", "rows": [1] * (n == 1), "cost": 0 if n == 1 else None},
            working,
        )
    is_swapped = n > 30 and len(set(rows)) == len(rows) if swaps is None else swaps
    chosen = _chosen(algorithm, settings, "first-choice" if is_swapped else "steepest")
    usual: Any = {} if chosen == "genetic" or rows or algorithm else {"restarts": 10**6}
    found, working = _solve(
        (search.SwappedQueens if is_swapped else search.Queens)(n), chosen, usual | settings, record, rows or None
    )
    placed = [row + 1 for row in found.state]
    answer = say(
        "The queens' rows are {rows}. Pairs that attack each other: {count:,}.",
        rows=some(placed, 100, " "),
        count=found.cost,
    )
    return _report(found, working, answer, rows=placed, cost=found.cost)


def tour(
    file: Annotated[
        PathOrSource | None,
        About(
            say("Cities"),
            say(
                "TSPLIB; a table with x and y, or longitude and latitude; or a table of distances. "
                "By default, 22 Chinese cities."
            ),
            positional=True,
            resets=("moves",),
        ),
    ] = None,
    *,
    algorithm: Annotated[Algorithm | None, ALGORITHM] = None,
    record: bool = False,
    language: Language = "en",
    **settings: Unpack[Tuning],
) -> Report:
    if file:
        problem = search.read_tour(file)
    else:
        cities: Any = search.city_map(language)
        problem = search.Tour(cities.coordinates.points, "earth", cities.names)
    chosen = _chosen(algorithm, settings, "annealing")
    usual: Any = {"moves": 20_000} if chosen == "annealing" and not file else {}
    found, working = _solve(problem, chosen, usual | settings, record, None)
    answer = say(
        "The tour is {length} long: {cities}.",
        length=round(found.cost, 4),
        cities=some([*found.state, found.state[0]], 150, " → "),
    )
    return _report(found, working, answer, tour=found.state, cost=found.cost)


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
    chosen = _chosen(algorithm, settings, "annealing")
    problem = _function(expression, bounds, minimise, 0.5 if chosen == "annealing" else 0.005, bits)
    found, working = _solve(problem, chosen, settings, record, as_array(start, "start", 1) if start else None)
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
    return _report(found, working, answer, point=found.state, value=found.cost)


def _start_here(values: dict[str, Any], edit: Edit, language: Language) -> Typed:
    problem = _function(values.get("expression", "x"), values.get("bounds", "-1..2"), False, 1, 24)
    ranges = [*zip(problem.lows, problem.highs, strict=True), (0, 1)]
    point = Chart(say("The landscape"), ("", ""), ranges[0], ranges[1]).point_at(*edit.points[-1])[: problem.genes]
    return {"start": ", ".join(f"{value:.12g}" for value in np.clip(point, problem.lows, problem.highs))}


QUEENS = Lesson(
    queens,
    title=say("Queens"),
    summary=say("Place n queens so that none attacks another, by local search."),
    idea=say(
        "Put all the queens down, however badly, and mend the board a move at a time. No path is "
        "kept, so a huge board is no burden."
    ),
    to_try=say("Set the restarts to 0, and try ten seeds. How often is it stuck? Then allow 100 sideways moves."),
    rival={"algorithm": "annealing"},
)
TOUR = Lesson(
    tour,
    title=say("The travelling salesman"),
    summary=say("Find a short tour of cities, from TSPLIB or a table."),
    idea=say(
        "While it is hot, annealing takes worse moves freely, and so gets out of dips. As it cools, "
        "it settles in a deep one."
    ),
    to_try=say("Play it, and watch the crossings go. Why can the best tour never cross itself?"),
    rival={"algorithm": "first-choice"},
)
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
