"""Several algorithms on one problem."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Unpack

from tuiyan.core.language import say
from tuiyan.core.progress import report
from tuiyan.search.adapters import adapted
from tuiyan.search.guarantees import completeness, optimality
from tuiyan.search.heuristics import heuristic_quality
from tuiyan.search.plan import KINDS, Algorithm, Options, make_plan
from tuiyan.search.problem import Problem, has_heuristic
from tuiyan.search.problems.maze import Maze
from tuiyan.search.result import Result
from tuiyan.search.solvers import solve
from tuiyan.working import Working

SECONDS_EACH = 5.0  # Some algorithms are hopeless on any given problem; that is what the table is to show.


@dataclass(frozen=True)
class Comparison:
    """One row of the table. `complete` and `optimal` are guarantees on this problem; None means "it depends"."""

    result: Result
    complete: bool | None
    optimal: bool | None


def compare(
    problem: Problem,
    algorithms: Sequence[Algorithm] | None = None,
    *,
    weight: float | None = None,
    depth_limit: int | None = None,
    **options: Unpack[Options],
) -> list[Comparison]:
    """Run each algorithm (by default, all that apply). `time_limit` is for each, and defaults to 5 seconds."""
    problem = adapted(problem, options.pop("heuristic", None))
    options.setdefault("time_limit", SECONDS_EACH)

    def row(algorithm: Algorithm, options: Options) -> Comparison:
        its_weight = weight if algorithm == "weighted-astar" else None
        its_limit = depth_limit if algorithm == "depth-limited" else None
        plan = make_plan(algorithm, problem.traits, its_weight, its_limit, options)
        result = solve(problem, algorithm, weight=its_weight, depth_limit=its_limit, **options)
        optimal = optimality(plan, problem.traits, heuristic_quality(problem)).holds
        return Comparison(result, completeness(plan, problem.traits), optimal)

    rows: list[Comparison] = []
    algorithms = algorithms or _applicable(problem, depth_limit)
    for algorithm in algorithms:
        report(say("Comparing the algorithms"), len(rows) / len(algorithms), lambda: explain_comparison(rows))
        rows.append(row(algorithm, options))
    if any(each.result.compiled for each in rows) and options.get("ties") != "name":
        # Times can only be compared if all are compiled.
        rows = [r if r.result.compiled else row(r.result.algorithm, {**options, "engine": "compiled"}) for r in rows]
    return rows


def explain_comparison(rows: Sequence[Comparison]) -> Working:
    from tuiyan.search.explain.answers import comparison_table

    return Working(say("Compare all algorithms"), answer=[comparison_table(rows)])


def _applicable(problem: Problem, depth_limit: int | None) -> list[Algorithm]:
    algorithms = [name for name, kind in KINDS.items() if has_heuristic(problem) or not kind.uses_h]
    left_out = ["depth-limited"] * (depth_limit is None)
    left_out += ["jump-point"] * (not (isinstance(problem, Maze) and problem.allows_jump_points()))
    return [name for name in algorithms if name not in left_out]
