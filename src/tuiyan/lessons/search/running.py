"""The settings that every search lesson has, and running a problem under them."""

from typing import Annotated, Any, Literal, TypedDict

from tuiyan import search
from tuiyan.core.errors import InputError
from tuiyan.core.language import say
from tuiyan.core.limits import TIME_LIMIT
from tuiyan.core.native import Engine
from tuiyan.lessons.common import AUTOMATIC, ENGINE, MEMORY
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Report
from tuiyan.search.comparison import explain_comparison
from tuiyan.search.explain.answers import answer
from tuiyan.search.explain.checks import verdicts
from tuiyan.search.heuristics import STATE_LIMIT
from tuiyan.search.plan import KINDS, Algorithm, GoalTest, Mode
from tuiyan.search.problem import Ties
from tuiyan.working import Working

ALGORITHM = About(
    say("Algorithm"),
    say("By default, the quickest that is sure of the cheapest path."),
    per_side=True,
    resets=("weight", "depth_limit"),
    titles=AUTOMATIC | {name: kind.title for name, kind in KINDS.items()},
)
COMPARE = About(say("Compare all algorithms"), say("Tabulate cost, nodes, time and guarantees."), per_side=True)
CHECK = About(
    say("Check the heuristic"), say("Is it admissible and consistent? If not, give a counter-example."), per_side=True
)
WEIGHT = About(say("Weight"), say("Of h, in weighted A*. The default is 2."), advanced=True, per_side=True)
DEPTH_LIMIT = About(
    say("Depth limit"), say("For depth-limited search. The start has depth 0."), advanced=True, per_side=True
)
MODE = About(
    say("Repeated states"),
    say("Drop all of them (graph), only those on the same path (path), or none (tree)."),
    advanced=True,
    per_side=True,
    titles={"graph": say("Graph search"), "path": say("Tree search without loops"), "tree": say("Tree search")},
)
TIES = About(
    say("Ties"),
    say("Which node goes first when f is equal."),
    advanced=True,
    per_side=True,
    titles={"low-h": say("Lower h"), "oldest": say("Oldest"), "newest": say("Newest"), "name": say("By name")},
)
GOAL_TEST = About(
    say("Goal test"),
    say("When a node is taken from OPEN (the default), or when it is generated."),
    advanced=True,
    per_side=True,
    titles={"expansion": say("On expansion"), "generation": say("On generation")},
)
REOPEN = About(
    say("Reopen closed nodes"),
    say("When a cheaper path is found. On, except in greedy search."),
    advanced=True,
    per_side=True,
)
REQUEUE = About(
    say("Move repeats to the front"), say("In depth-first graph search. On by default."), advanced=True, per_side=True
)
TIME = About(
    say("Time limit (s)"), say("The default is 60, or 5 for each in a comparison."), advanced=True, lab_most=TIME_LIMIT
)
NODES = About(say("Node limit"), say("Stop after this many expansions."), advanced=True)


class Settings(TypedDict, total=False):
    algorithm: Annotated[Literal["auto"] | Algorithm, ALGORITHM]
    compare: Annotated[bool, COMPARE]
    check_heuristic: Annotated[bool, CHECK]
    weight: Annotated[float, WEIGHT]
    depth_limit: Annotated[int, DEPTH_LIMIT]
    mode: Annotated[Mode, MODE]
    ties: Annotated[Ties, TIES]
    goal_test: Annotated[GoalTest, GOAL_TEST]
    reopen: Annotated[bool | None, REOPEN]
    requeue: Annotated[bool | None, REQUEUE]
    time_limit: Annotated[float, TIME]
    memory_limit: Annotated[float, MEMORY]
    node_limit: Annotated[int, NODES]
    engine: Annotated[Engine, ENGINE]


def run(problem: search.Problem, record: bool, settings: Settings) -> Report:
    options: dict[str, Any] = {name: value for name, value in settings.items() if value is not None}
    compare, check = options.pop("compare", False), options.pop("check_heuristic", False)
    if compare and check:
        raise InputError(say("Either compare the algorithms or check the heuristic, not both."), "check_heuristic")
    if check:
        limits = {name: options[name] for name in ("time_limit", "memory_limit") if name in options}
        found = search.check_heuristic(
            problem, state_limit=options.get("node_limit", STATE_LIMIT), record=record, **limits
        )
        working = found.working or Working(CHECK.label, answer=list(verdicts(found)))
        return Report(found, working, at_limit=found.admissible is None)
    if compare:
        options.pop("algorithm", None)
        rows = search.compare(problem, **options)
        return Report({"algorithms": rows}, explain_comparison(rows))
    result = search.solve(problem, record=record, **options)
    working = result.working or Working(KINDS[result.algorithm].title, answer=list(answer(problem, result)))
    return Report(result, working, at_limit=result.status == "limit")
