"""The settings that every lesson of local search has, and running a problem under them."""

from typing import Annotated, Any, Literal, TypedDict

from tuiyan import search
from tuiyan.core.errors import InputError
from tuiyan.core.language import listing, say
from tuiyan.core.native import Engine
from tuiyan.lessons.common import ENGINE, SEED, TIME
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Report
from tuiyan.working import Working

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


def chosen_algorithm(algorithm: str | None, settings: Any, usual: str) -> str:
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


def solved(problem: Any, algorithm: str, settings: Any, record: bool, start: Any) -> tuple[Any, Working]:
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


def reported(found: Any, working: Working, answer: Any, **fields: Any) -> Report:
    working.answer.insert(0, answer)
    work = {name: getattr(found, name) for name in ("evaluations", "moves", "restarts", "seconds")}
    return Report({"status": found.status, **fields, **work}, working, found.status == "limit")
