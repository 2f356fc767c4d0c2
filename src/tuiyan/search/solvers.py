"""The search algorithms as functions: a problem in, a Result out."""

import dataclasses
from typing import Literal, Unpack

from tuiyan.core.errors import InputError
from tuiyan.core.language import Listing, Text, say
from tuiyan.search.adapters import adapted
from tuiyan.search.engine import Outcome, execute, interpret
from tuiyan.search.guarantees import optimality
from tuiyan.search.heuristics import heuristic_quality
from tuiyan.search.plan import Algorithm, Options, Plan, make_plan
from tuiyan.search.problem import Problem, has_heuristic
from tuiyan.search.problems.jump_points import JumpPoints
from tuiyan.search.problems.maze import Maze
from tuiyan.search.recorder import Recorder
from tuiyan.search.result import Result

RECORDED_EXPANSIONS = 5000


def solve(
    problem: Problem,
    algorithm: Algorithm | Literal["auto"] = "auto",
    *,
    weight: float | None = None,
    depth_limit: int | None = None,
    **options: Unpack[Options],
) -> Result:
    """Search with the named algorithm. By default, with the quickest that is sure of the cheapest path.

    All the searches take the same `options`: `record=True` for the working; a `heuristic`, as a function or a dict,
    in place of the problem's own; `time_limit` in seconds, `memory_limit` in megabytes and `node_limit`; `engine`;
    and the conventions `mode`, `ties`, `goal_test`, `reopen` and `requeue`.
    """
    problem = adapted(problem, options.get("heuristic"))
    is_chosen = algorithm == "auto"
    if algorithm == "auto":
        algorithm = best_algorithm(problem, weight, depth_limit, options)
    plan = make_plan(algorithm, problem.traits, weight, depth_limit, options)
    if algorithm == "jump-point":
        problem = _jump_points(problem)
    recorder = Recorder() if options.get("record") else None

    if argument := problem.why_unsolvable():
        result = Result("unsolvable", None, [], [], False, algorithm, 0, 0, 0, 0.0, False, argument)
    else:
        result = _result(problem, plan, _recorded(problem, plan, recorder) if recorder else execute(problem, plan))
    if is_chosen and algorithm == "astar" and problem.traits.hard and result.reason == _no_memory(plan):
        left = max(plan.time_limit - result.seconds, 0)
        return solve(problem, "ida-star", **(options | {"time_limit": round(left, 1)}))
    if recorder is None:
        return result
    from tuiyan.search.explain import explain

    return dataclasses.replace(result, working=explain(problem, plan, recorder, result, is_chosen))


def best_algorithm(problem: Problem, weight: float | None, depth_limit: int | None, options: Options) -> Algorithm:
    if weight is not None:
        return "weighted-astar"
    if depth_limit is not None:
        return "iterative-deepening"
    if not has_heuristic(problem) or heuristic_quality(problem) == "inadmissible":
        return "breadth-first" if problem.traits.equal_costs else "uniform-cost"
    if isinstance(problem, Maze) and problem.suits_jump_points():
        return "jump-point"
    return "astar"


def _recorded(problem: Problem, plan: Plan, recorder: Recorder) -> Outcome:
    """Record the start of the search. If there is more, search again at full speed for the answer."""
    outcome = interpret(problem, plan, min(RECORDED_EXPANSIONS, plan.node_limit), recorder)
    is_cut_short = outcome.ending == "nodes" and outcome.expanded < plan.node_limit
    return execute(problem, plan) if is_cut_short or plan.engine == "compiled" else outcome


def _jump_points(problem: Problem) -> JumpPoints:
    if not isinstance(problem, Maze) or not problem.allows_jump_points():
        raise InputError(say("Jump-point search needs a maze with one goal and no cell costs."), "algorithm")
    return JumpPoints(problem)


def _result(problem: Problem, plan: Plan, outcome: Outcome) -> Result:
    work = outcome.expanded, outcome.generated, outcome.peak_frontier, outcome.seconds, outcome.compiled
    if outcome.ending != "found":
        status: Literal["unsolvable", "limit"] = "unsolvable" if outcome.ending == "exhausted" else "limit"
        return Result(status, None, [], [], False, plan.algorithm, *work, _why_no_path(plan, outcome))
    states, actions = problem.describe(outcome.path)
    quality = heuristic_quality(problem) if plan.weight else "consistent"
    optimal, reason = optimality(plan, problem.traits, quality)
    cost = outcome.g
    # Elsewhere g may count steps, or a node on the path may have been reached more cheaply since.
    if plan.family != "best-first" or (plan.reopen and plan.weight and not (optimal and quality == "consistent")):
        cost = problem.path_cost(outcome.path)
    return Result("solved", problem.traits.unscaled(cost), states, actions, optimal, plan.algorithm, *work, reason)


def _why_no_path(plan: Plan, outcome: Outcome) -> Text | Listing:
    return {
        "exhausted": say("Every state that can be reached was searched, and none is a goal."),
        "depth": say("No goal lies within the depth limit of {limit}.", limit=plan.depth_limit),
        "nodes": say("The search stopped at the limit of {limit} expanded nodes.", limit=plan.node_limit),
        "time": say("The search stopped at the time limit of {limit} s.", limit=plan.time_limit),
        "memory": _no_memory(plan),
    }[outcome.ending]


def _no_memory(plan: Plan) -> Text:
    return say("The search stopped at the memory limit of {limit} MB.", limit=plan.memory_limit)


def breadth_first(problem: Problem, **options: Unpack[Options]) -> Result:
    """Expand the shallowest node first. Finds a path with the fewest steps."""
    return solve(problem, "breadth-first", **options)


def depth_first(problem: Problem, **options: Unpack[Options]) -> Result:
    """Expand the deepest node first."""
    return solve(problem, "depth-first", **options)


def depth_limited(problem: Problem, depth_limit: int, **options: Unpack[Options]) -> Result:
    """Depth-first search that expands no node at `depth_limit`. The start has depth 0."""
    return solve(problem, "depth-limited", depth_limit=depth_limit, **options)


def iterative_deepening(problem: Problem, depth_limit: int | None = None, **options: Unpack[Options]) -> Result:
    """Depth-limited search with limits 0, 1, 2, …: the fewest steps, in little memory."""
    return solve(problem, "iterative-deepening", depth_limit=depth_limit, **options)


def uniform_cost(problem: Problem, **options: Unpack[Options]) -> Result:
    """Expand the node of least g first (Dijkstra's algorithm). Finds a cheapest path."""
    return solve(problem, "uniform-cost", **options)


def greedy(problem: Problem, **options: Unpack[Options]) -> Result:
    """Expand the node of least h first."""
    return solve(problem, "greedy", **options)


def astar(problem: Problem, **options: Unpack[Options]) -> Result:
    """Expand the node of least g + h first. Finds a cheapest path if h never overestimates."""
    return solve(problem, "astar", **options)


def weighted_astar(problem: Problem, weight: float | None = None, **options: Unpack[Options]) -> Result:
    """Expand the node of least g + weight × h first (2 by default). Costs at most `weight` times the least."""
    return solve(problem, "weighted-astar", weight=weight, **options)


def ida_star(problem: Problem, **options: Unpack[Options]) -> Result:
    """Depth-first search within a rising bound on g + h: A*'s answer, in little memory."""
    return solve(problem, "ida-star", **options)


def jump_point(maze: Maze, **options: Unpack[Options]) -> Result:
    """A* on a maze without cell costs, queueing only the cells at which a cheapest path may turn."""
    return solve(maze, "jump-point", **options)
