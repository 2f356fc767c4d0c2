"""Whether an algorithm is complete and optimal on a given problem, and if not, why."""

from typing import NamedTuple

from tuiyan.core.language import Text, say
from tuiyan.search.plan import Plan
from tuiyan.search.problem import Quality, Traits


class Verdict(NamedTuple):
    holds: bool | None  # None: it depends on something that the problem does not say.
    reason: Text | None = None


def optimality(plan: Plan, traits: Traits, quality: Quality) -> Verdict:
    if plan.algorithm in ("depth-first", "depth-limited", "greedy"):
        return Verdict(False, say("This algorithm does not look for the cheapest path."))
    if plan.algorithm in ("breadth-first", "iterative-deepening"):
        if traits.equal_costs:
            return Verdict(True)
        return Verdict(
            traits.equal_costs, say("It finds the fewest steps: the cheapest path only if all cost the same.")
        )
    if plan.goal_test == "generation" and plan.family == "best-first":
        return Verdict(False, say("The goal was tested on generation, so a cheaper path may have been missed."))
    if not plan.weight:
        return Verdict(True)
    if quality == "inadmissible":
        return Verdict(False, say("The heuristic overestimates, so a cheaper path may have been missed."))
    if plan.weight > 1:
        reason = say("With an admissible heuristic, the cost is at most {weight} times the least.", weight=plan.weight)
        return Verdict(False, reason)
    needs_consistency = plan.family == "best-first" and plan.mode == "graph" and not plan.reopen
    if quality == "consistent" or (quality == "admissible" and not needs_consistency):
        return Verdict(True)
    if quality == "admissible":
        return Verdict(False, say("The heuristic is inconsistent and closed nodes were not reopened."))
    if needs_consistency:
        return Verdict(None, say("The path is the cheapest if the heuristic is consistent."))
    return Verdict(None, say("The path is the cheapest if the heuristic never overestimates."))


def completeness(plan: Plan, traits: Traits) -> bool | None:
    """Whether it is sure to find a path if there is one, given the time and memory."""
    if plan.algorithm == "depth-limited" or plan.depth_limit is not None:
        return False
    if plan.algorithm in ("depth-first", "greedy"):
        return False if plan.mode == "tree" else traits.finite
    if plan.mode == "tree" and plan.family in ("best-first", "cost-bound") and not traits.equal_costs:
        return None  # A loop that costs nothing would hold it for ever.
    return True
