"""The two loops behind every search algorithm.

    problem    gives the start, the successors of a state, the goal test and the heuristic
    frontier   the OPEN list: nodes waiting to be expanded
    nodes      each node's state, parent and g, and whether it is in the CLOSED list
    rules      which children are worth queueing, and with what priority
    meter      counts the work and asks for pauses; after one, call the loop again to go on
    recorder   keeps the steps for the working. Each call reports the line above it.

Breadth-first, depth-first, uniform-cost, greedy and A* search differ only in their frontier and
rules. Graph search and tree search differ only in whether `nodes` recognises a state seen before.
"""

from typing import Any

from tuiyan.search.meter import Meter
from tuiyan.search.nodes import NO_NODE, Nodes
from tuiyan.search.problem import Problem
from tuiyan.search.rules import Bound, Rules

FAILED, PAUSED = -1, -2


def frontier_search(problem: Problem, rules: Rules, frontier: Any, nodes: Nodes, meter: Meter, recorder: Any) -> int:
    """Expand the frontier's first node until it is a goal."""
    if nodes.is_empty():
        root = nodes.find(problem.initial())
        nodes.open(root, NO_NODE, 0)
        frontier.push(root, rules.priority(problem, problem.initial(), 0, meter))
        recorder.started(root)
    while not frontier.is_empty():
        if meter.needs_pause(frontier, nodes):
            return PAUSED
        node = frontier.pop()
        recorder.selected(node)
        if nodes.is_closed(node):
            continue  # It was queued twice, and the better entry came first.
        nodes.close(node)
        if problem.is_goal(nodes.state(node)):
            recorder.found(node)
            return node
        meter.count_expanded(node)
        for action, state, step in problem.expand(nodes, node):
            if nodes.is_on_path(state, node):
                recorder.looped(node, action, state, step)
                continue
            meter.count_generated(step)
            child, g = nodes.find(state), nodes.cost(node) + step
            if not rules.admits(nodes, child, g):
                recorder.skipped(node, action, state, step)
                continue
            nodes.open(child, node, g)
            frontier.push(child, rules.priority(problem, state, g, meter))
            recorder.queued(node, action, child, step)
            if rules.tests_children and problem.is_goal(state):
                recorder.found(child)
                return child
    return FAILED


def deepening_search(problem: Problem, bound: Bound, stack: Any, nodes: Nodes, meter: Meter, recorder: Any) -> int:
    """Search depth-first within a bound on the depth or on f; then loosen the bound and start again."""
    while not stack.is_empty() or bound.can_loosen():
        if meter.needs_pause(stack, nodes):
            return PAUSED
        if stack.is_empty():
            bound.loosen()
            nodes.clear()
            root = nodes.find(problem.initial())
            nodes.open(root, NO_NODE, 0)
            stack.push(root, None)
            recorder.started(root)
        node = stack.pop()
        recorder.selected(node)
        if nodes.is_closed(node):
            continue  # It was stacked twice, and the better entry came first.
        nodes.close(node)
        if problem.is_goal(nodes.state(node)):
            recorder.found(node)
            return node
        if bound.is_deepest(nodes.cost(node)):
            recorder.stopped(node)
            continue
        meter.count_expanded(node)
        for action, state, step in problem.expand(nodes, node):
            if nodes.is_on_path(state, node):
                recorder.looped(node, action, state, step)
                continue
            meter.count_generated(step)
            g = nodes.cost(node) + bound.length(step)
            if bound.is_exceeded(problem, state, g):
                recorder.cut(node, action, state, step)
                continue
            child = nodes.find(state)
            if g >= nodes.cost(child):
                recorder.skipped(node, action, state, step)
                continue
            nodes.open(child, node, g)
            stack.push(child, None)
            recorder.queued(node, action, child, step)
            if bound.tests_children and problem.is_goal(state):
                recorder.found(child)
                return child
    return FAILED
