"""What is said of each event, and the formulas with their numbers put in."""

from tuiyan.core.language import Text, number, say
from tuiyan.search.explain.ledger import Visit
from tuiyan.search.plan import Plan
from tuiyan.working import Formula, formula


def measures(plan: Plan) -> str:
    """Which of depth, g, h and f this algorithm goes by, one letter each."""
    if plan.family in ("queue", "stack", "depth-bound"):
        return "d"
    return {"uniform-cost": "g", "greedy": "h"}.get(plan.algorithm, "f")


def value(plan: Plan, visit: Visit) -> str:
    """The number by which a node is ordered or cut off, as it is written beside the node."""
    if (measure := measures(plan)) == "f":
        weight = "" if plan.weight == 1 else f"{number(plan.weight)}×"
        return f"{number(visit.g)}+{weight}{number(visit.h)}={number(visit.f)}"
    return "" if measure == "d" else number(visit.f)


def sums(plan: Plan, visit: Visit, step: float = 0) -> list[Formula]:
    parent, measure = visit.parent, measures(plan)
    name = visit.label[1:-1] if visit.label[:1] + visit.label[-1:] == "()" else visit.label
    if measure == "d":
        return [formula("d(?) = ? + 1 = ?", name, parent.depth, visit.depth) if parent else formula("d(?) = 0", name)]
    if measure == "h":
        return [formula("h(?) = ?", name, visit.h)]
    g = formula("g(?) = ? + ? = ?", name, parent.g, step, visit.g) if parent else formula("g(?) = 0", name)
    if measure == "g":
        return [g]
    if plan.weight == 1:
        return [g, formula("f = g + h = ? + ? = ?", visit.g, visit.h, visit.f)]
    return [g, formula(r"f = g + w \times h = ? + ? \times ? = ?", visit.g, plan.weight, visit.h, visit.f)]


def started(plan: Plan, visit: Visit, bound: float | None) -> Text:
    if bound is None:
        return say("Put the start, {node}, in OPEN.", node=visit.label)
    if plan.family == "depth-bound":
        return say("With depth limit {bound}, put the start, {node}, in OPEN.", node=visit.label, bound=bound)
    return say("With the bound f ≤ {bound}, put the start, {node}, in OPEN.", node=visit.label, bound=bound)


def selected(plan: Plan, visit: Visit) -> Text:
    if plan.family != "best-first":
        return say("Take {node} from the front of OPEN.", node=visit.label)
    return say(
        "Take {node} from OPEN: its {measure} = {value} is the least.",
        node=visit.label,
        measure=measures(plan),
        value=visit.f,
    )


def queued(plan: Plan, visit: Visit, earlier: Visit | None) -> Text:
    if earlier is None:
        return say("{node} joins OPEN.", node=visit.label)
    if plan.family == "stack":
        return say("{node} is already in OPEN, and moves to the front.", node=visit.label)
    values = {"node": visit.label, "new": visit.g, "old": earlier.g}
    if plan.family == "depth-bound":
        values |= {"new": visit.depth, "old": earlier.depth}
    if earlier.is_closed:
        return say("{node} is in CLOSED, but this path is better ({new} < {old}), so it is reopened.", **values)
    return say("{node} is in OPEN, but this path is better ({new} < {old}), so it is updated.", **values)


def skipped(plan: Plan, visit: Visit, earlier: Visit) -> Text:
    values = {"node": visit.label, "list": "CLOSED" if earlier.is_closed else "OPEN", "new": visit.g, "old": earlier.g}
    if measures(plan) == "d":
        return say("{node} is already in {list}.", **values)
    if visit.g < earlier.g:
        return say("This path to {node} is better ({new} < {old}), but closed nodes are not reopened.", **values)
    return say("{node} is already in {list}, and this path is no better ({new} ≥ {old}).", **values)


def inconsistent(parent: Visit, child: Visit, step: float) -> Text:
    return say(
        "h is inconsistent on {tail} → {head}: {h} > {cost} + {next_h}.",
        tail=parent.label,
        head=child.label,
        h=parent.h,
        cost=step,
        next_h=child.h,
    )
