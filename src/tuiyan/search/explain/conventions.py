"""The conventions in force, in words."""

from tuiyan.core.language import Listing, Text, say
from tuiyan.search.heuristics import heuristic_quality
from tuiyan.search.plan import Plan
from tuiyan.search.problem import Problem, has_heuristic
from tuiyan.search.problems.jump_points import JumpPoints
from tuiyan.search.problems.maze import Maze
from tuiyan.search.problems.puzzle import SlidingPuzzle
from tuiyan.search.problems.river import River
from tuiyan.search.problems.route import Route

MODES = {
    "graph": say("Graph search: a state that was reached before is recognised."),
    "path": say("Tree search that avoids loops: a child is dropped only if it lies on its own path."),
    "tree": say("Tree search: repeated states are not looked for."),
}
GOAL_TESTS = {
    "expansion": say("The goal is tested when a node is taken from OPEN."),
    "generation": say("The goal is tested as soon as a node is generated."),
}
TIES = {
    "low-h": say("Ties go to the lower h, and then to the older node."),
    "oldest": say("Ties go to the older node."),
    "newest": say("Ties go to the newer node."),
    "name": say("Ties go to the name that sorts first."),
}
TILE_HEURISTICS = {
    "misplaced": say("h counts the misplaced tiles; the blank does not count."),
    "manhattan": say("h is the sum of the tiles' Manhattan distances from home; the blank does not count."),
    "linear-conflict": say("h is the Manhattan distance, plus 2 for each tile that must step aside for another."),
    "patterns": say("h adds up the entries of pattern databases for disjoint groups of tiles."),
}


def conventions(problem: Problem, plan: Plan, is_chosen: bool) -> list[Text | Listing]:
    notes = [_order(plan), MODES[plan.mode], GOAL_TESTS[plan.goal_test]]
    if is_chosen and not plan.weight and heuristic_quality(problem) == "inadmissible":
        notes.insert(0, say("The heuristic overestimates, so it is not used: A* could miss the cheapest path."))
    if plan.family == "best-first":
        notes.append(
            TIES["oldest" if plan.ties == "low-h" and plan.algorithm in ("uniform-cost", "greedy") else plan.ties]
        )
        if plan.mode == "graph" and plan.weight:
            reopened = say("A closed node goes back to OPEN if a cheaper path to it is found.")
            notes.append(reopened if plan.reopen else say("A closed node is never reopened."))
    if plan.family == "stack" and plan.mode == "graph":
        moved = say("A child that is already in OPEN moves to the front.")
        notes.append(moved if plan.requeue else say("A child that is already in OPEN stays where it is."))
    notes += _moves(getattr(problem, "inner", problem))
    return [*notes, *_heuristic(problem)] if plan.weight else list(notes)


def _order(plan: Plan) -> Text:
    if plan.algorithm == "weighted-astar":
        return say("OPEN is ordered by f = g + {weight} × h, least first.", weight=plan.weight)
    if plan.algorithm == "depth-limited":
        return say("OPEN is a stack. The start has depth 0, and depth {limit} is not expanded.", limit=plan.depth_limit)
    return {
        "breadth-first": say("OPEN is a queue: children join at the back."),
        "depth-first": say("OPEN is a stack: children go to the front, in their own order."),
        "iterative-deepening": say("OPEN is a stack. The depth limit starts at 0 and rises by 1 each round."),
        "ida-star": say("OPEN is a stack. Each round's bound on f = g + h is the least f that the last round cut off."),
        "uniform-cost": say("OPEN is ordered by g, the cost so far, least first."),
        "greedy": say("OPEN is ordered by h, the estimated cost to go, least first."),
    }.get(plan.algorithm, say("OPEN is ordered by f = g + h, least first: the cost so far plus the estimate to go."))


def _moves(problem: Problem) -> list[Text]:
    if isinstance(problem, JumpPoints):
        return [say("A child is the next jump point in some direction: a cell where a cheapest path may turn.")]
    if isinstance(problem, Maze):
        cells = say("Cells are (row, column), from 0. Moves are tried in the order up, down, left, right.")
        return [cells] + [say("Diagonal moves come last, cost √2 times as much, and cut no corner.")] * problem.diagonal
    if isinstance(problem, SlidingPuzzle):
        return [say("An action moves the blank. They are tried in the order up, down, left, right.")]
    if isinstance(problem, River):
        return [
            say("A state (M,C,B) counts the missionaries, cannibals and boats on the left bank."),
            say("Pij takes i missionaries and j cannibals to the right bank; Qij brings them back."),
        ]
    return []


def _heuristic(problem: Problem) -> list[Text]:
    if not has_heuristic(problem):
        return [say("No heuristic was given, so h = 0.")]
    if isinstance(problem, SlidingPuzzle):
        return [TILE_HEURISTICS[problem.heuristic_name]]
    if isinstance(problem, Maze | JumpPoints):
        return [say("h is the least cost to a goal if there were no walls.")]
    if isinstance(problem, River):
        return [say("h counts the crossings that would be needed if nobody could be eaten.")]
    if isinstance(problem, Route) and problem.traits.quality == "consistent":
        if (factor := problem.network.straight_line_factor) == 1:
            return [say("h is the straight-line distance to the goal.")]
        return [say("h is the straight-line distance times {factor}, so that it never overestimates.", factor=factor)]
    return []
