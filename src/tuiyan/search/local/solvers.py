"""Local search as functions: a landscape in, the best state out."""

import dataclasses
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict, Unpack

import numpy as np

from tuiyan.core.dice import Dice
from tuiyan.core.errors import InputError, in_range, one_of, whole_number
from tuiyan.core.language import say
from tuiyan.core.limits import TIME_LIMIT, Pacer
from tuiyan.core.loops import Loop, should_compile
from tuiyan.core.native import Engine, is_native
from tuiyan.core.progress import progress_bar, report
from tuiyan.search.local import algorithms
from tuiyan.search.local.genetic import Population, evolve
from tuiyan.search.local.landscapes import Landscape
from tuiyan.search.local.walks import (
    BEST,
    COST,
    EVALUATIONS,
    MOVES,
    PAUSE_AT,
    RUNS,
    TEMPERATURE,
    Log,
    PlainDice,
    Schedule,
    Walk,
)

if TYPE_CHECKING:
    from tuiyan.working import Working

MOST_NEIGHBOURS, MOST_NUMBERS, LOGGED, LARGEST_SHOWN, MICROSECONDS = 10**8, 2**28, 40, 20_000, 5


class Options(TypedDict, total=False):
    start: Any  # By default, a state at random.
    seed: int
    time_limit: float
    engine: Engine
    record: bool


class Moment(NamedTuple):
    evaluations: int
    moves: int
    cost: float  # Of the state in hand; of a generation, the mean.
    best: float
    temperature: float
    state: Any


@dataclass(frozen=True)
class Found:
    """The best `state` that a local search met, and its `cost`; for a `Function`, that is its value.

    `status` is "solved" if it reached the problem's `goal`, "limit" if time ran out, and otherwise "finished".
    `moves` counts moves made, or rounds of a beam, or generations.
    """

    status: Literal["solved", "finished", "limit"]
    state: Any
    cost: float
    evaluations: int
    moves: int
    restarts: int
    seconds: float = field(compare=False)
    compiled: bool = field(compare=False)
    working: "Working | None" = field(default=None, repr=False, compare=False)


def hill_climbing(
    problem: Landscape,
    choice: Literal["steepest", "first"] = "steepest",
    *,
    sideways: int = 0,
    restarts: int = 0,
    **options: Unpack[Options],
) -> Found:
    """Move to the best neighbour, or with `choice="first"` to the first better one found, until there is none.

    `sideways` is how many moves in a row may leave the cost as it is, and `restarts` how often to begin again at
    random. Every local search takes the `options` `start`, `seed`, `time_limit`, `engine` and `record`.
    """
    settings = (
        one_of("choice", choice, ["steepest", "first"]) == "steepest",
        whole_number("sideways", sideways, 0, 10**12),
    )
    _check_neighbours(problem.moves * settings[0])
    work = min(problem.moves, 20 if choice == "first" else problem.moves) * problem.genes * min(restarts + 1, 10)
    return _run(algorithms.climb, problem, lambda _: settings, restarts, work, None, options)


def simulated_annealing(
    problem: Landscape,
    steps: int | None = None,
    *,
    temperature: float | None = None,
    cooling: float | None = None,
    restarts: int | None = None,
    **options: Unpack[Options],
) -> Found:
    """Try so many `steps` at random, taking a move that is worse by Δ with the chance exp(−Δ/T).

    By default the schedule sets itself. A `temperature` is multiplied by `cooling` at each step, which by default
    brings it down to a thousandth.
    """
    usual, usual_restarts = problem.usual_steps()
    restarts = usual_restarts * (steps is None) if restarts is None else restarts
    steps = usual if steps is None else whole_number("steps", steps, 1, 10**15)
    first = 0.0 if temperature is None else float(in_range("temperature", temperature, 1e-300, 1e300))
    factor = float(0.001 ** (1 / steps) * bool(first) if cooling is None else in_range("cooling", cooling, 1e-9, 1))
    work = steps * (whole_number("restarts", restarts) + 1)
    return _run(
        algorithms.anneal,
        problem,
        lambda is_compiled: [Schedule(is_compiled, steps, first, factor)],
        restarts,
        work,
        work,
        options,
    )


def local_beam(problem: Landscape, width: int = 4, *, restarts: int = 0, **options: Unpack[Options]) -> Found:
    """Hold `width` states, and replace them with the best of all their neighbours until none is better."""
    _check_neighbours(problem.moves * whole_number("width", width, 1, min(10_000, MOST_NUMBERS // 2 // problem.size)))
    work = problem.moves * width * problem.genes * min(restarts + 1, 10)
    return _run(
        algorithms.beam_search,
        problem,
        lambda is_compiled: [algorithms.Beam(is_compiled, width, problem.size)],
        restarts,
        work,
        None,
        options,
        8 * min(width, 50),
    )


def genetic(
    problem: Landscape,
    population: int = 50,
    generations: int = 200,
    *,
    selection: Literal["tournament", "roulette"] = "tournament",
    tournament: int = 3,
    elite: int = 1,
    crossover: float = 0.8,
    mutation: float = 0.5,
    **options: Unpack[Options],
) -> Found:
    """Breed a `population` for so many `generations`. Each parent is the best of a `tournament` of that many, or is
    drawn by roulette.

    `crossover` is the chance that a pair is crossed, and `mutation` that a child gets one change. The best `elite`
    live on.
    """
    settings = (
        whole_number("population", population, 2, min(10**6, MOST_NUMBERS // 2 // problem.size)),
        problem.size,
        whole_number("generations", generations, 1, 10**12),
        whole_number("tournament", tournament, 1, 1000)
        * (one_of("selection", selection, ["tournament", "roulette"]) == "tournament"),
        whole_number("elite", elite, 0, min(population - 1, 1000)),
        float(in_range("crossover", crossover, 0, 1)),
        float(in_range("mutation", mutation, 0, 1)),
    )
    count = (population - elite) * generations + population
    return _run(
        evolve,
        problem,
        lambda is_compiled: [Population(is_compiled, *settings)],
        0,
        count * (1 + problem.genes / 5),
        count,
        options,
        3 * min(population, 200),
    )


def _check_neighbours(count: int) -> None:
    if count > MOST_NEIGHBOURS:
        raise InputError(
            say("Each step would try {count:,} neighbours. Use first-choice climbing, or annealing.", count=count),
            "algorithm",
        )


def _run(
    function: Callable[..., bool],
    problem: Landscape,
    make: Callable[[bool], Any],
    restarts: int,
    work: float,
    total: int | None,
    options: Options,
    room: int = LOGGED,
) -> Found:
    if unknown := options.keys() - Options.__optional_keys__:
        raise TypeError(f"unexpected option {min(unknown)!r}")
    engine, seed, limit = (
        options.get("engine", "auto"),
        whole_number("seed", options.get("seed", 0)),
        in_range("time_limit", options.get("time_limit", TIME_LIMIT)),
    )
    if engine == "compiled" and not is_native(problem):
        raise InputError(say("Only a @native problem can be compiled."), "engine")
    is_compiled, is_watched = (
        is_native(problem) and should_compile(engine, type(problem).__name__, work * MICROSECONDS),
        bool(options.get("record")),
    )
    has_arrays = is_compiled or (is_native(problem) and not type(problem).__module__.startswith("tuiyan."))
    start = None if options.get("start") is None else problem.encode(options["start"])
    walk, parts = (
        Walk(has_arrays, problem.size, whole_number("restarts", restarts, 0, 10**15), start),
        make(has_arrays),
    )
    log, dice = (
        Log(has_arrays, room * (is_watched and problem.size <= LARGEST_SHOWN), problem.size),
        Dice(is_compiled, seed) if is_native(problem) else PlainDice(seed),
    )
    loop, history = (
        Loop(function, is_compiled, problem if is_compiled else problem.interpreted(), *parts, walk, dice, log),
        list[Moment](),
    )
    loop.load()
    pacer, is_over, counts, due = Pacer(16), False, walk.counts, 0
    with progress_bar(), np.errstate(all="ignore"):
        while not (is_over or walk.costs[BEST] <= problem.goal or (counts[RUNS] and pacer.seconds > limit)):
            before = int(counts[EVALUATIONS])
            counts[PAUSE_AT] = min(before + pacer.slice, max(due, before + 1)) if is_watched else before + pacer.slice
            is_over = loop()
            pacer.finished(int(counts[EVALUATIONS]) - before)
            report(
                say("The best so far is {cost}", cost=problem.value(float(walk.costs[BEST]))),
                total and min(counts[EVALUATIONS] / total, 1),
            )
            if is_watched and (counts[EVALUATIONS] >= due or is_over or walk.costs[BEST] <= problem.goal):
                due = counts[EVALUATIONS] + (total // 200 if total else counts[EVALUATIONS] // 20)
                shown = (
                    (walk.best if function in (evolve, algorithms.beam_search) else walk.state).copy()
                    if problem.size <= LARGEST_SHOWN
                    else None
                )
                history.append(
                    Moment(
                        int(counts[EVALUATIONS]),
                        int(counts[MOVES]),
                        walk.costs[COST],
                        walk.costs[BEST],
                        parts[0].values[TEMPERATURE] if function is algorithms.anneal else 0,
                        shown,
                    )
                )
    walk.save()
    best = walk.best
    with np.errstate(all="ignore"):
        cost = float(problem.interpreted().cost(best))  # Afresh, since sums of changes drift.
    if not cost < math.inf:
        raise InputError(say("No state with a finite cost was found."), "problem")
    if problem.has_delta and not math.isclose(cost, walk.costs[BEST], rel_tol=1e-4, abs_tol=1e-4):
        raise InputError(say("The changes given by delta do not add up to the cost."), "problem")
    status: Any = "solved" if cost <= problem.goal else "finished" if is_over else "limit"
    found = Found(
        status,
        problem.decode(best.tolist() if has_arrays else best),
        problem.value(int(cost) if cost.is_integer() and abs(cost) < 2**53 else cost),
        int(counts[EVALUATIONS]),
        int(counts[MOVES]),
        int(counts[RUNS]) - 1,
        pacer.seconds,
        is_compiled,
    )
    if not is_watched:
        return found
    from tuiyan.search.explain.local import explain

    return dataclasses.replace(found, working=explain(function, problem, parts, log, history, best, found))
