"""The working of a heuristic check."""

from collections.abc import Iterator

import numpy as np

from tuiyan.core.language import Listing, Text, say, sentences
from tuiyan.search.explain.maps import MapView, fits_graph
from tuiyan.search.heuristics import TOLERANCE, HeuristicReport, Survey
from tuiyan.search.problem import Problem
from tuiyan.search.problems.route import Route
from tuiyan.working import Working

MOST_ROWS = 100
MARKS = {True: "✓", False: "×"}


def explain_check(problem: Problem, survey: Survey, report: HeuristicReport) -> Working:
    """Long tables are cut, with the faults first."""
    working = Working(say("Checking the heuristic"), answer=list(verdicts(report)))
    working.conventions = [
        say("Admissible: h(n) ≤ h*(n), the true cost from n to a goal, for every n."),
        say("Consistent: h(n) ≤ c(n, m) + h(m) for every step from n to m, and h is 0 at a goal."),
    ]
    unscaled = problem.traits.unscaled
    is_admissible = survey.h <= survey.true_costs * TOLERANCE
    is_consistent = survey.h[survey.tails] <= (survey.costs + survey.h[survey.heads]) * TOLERANCE
    states = working.add_table(say("Admissibility"), ["n", "h(n)", "h*(n)", "h ≤ h*"])
    for row in _faults_first(is_admissible):
        numbers = unscaled(survey.h[row]), unscaled(survey.true_costs[row])
        states.add_row([problem.label(survey.states[row]), *numbers, MARKS[is_admissible[row]]])
    steps = working.add_table(say("Consistency"), ["n → m", "h(n)", "c(n, m)", "h(m)", "h(n) ≤ c + h(m)"])
    for row in _faults_first(is_consistent):
        tail, head = survey.tails[row], survey.heads[row]
        step = " → ".join(problem.label(survey.states[end]) for end in (tail, head))
        steps.add_row(
            [step, *map(unscaled, (survey.h[tail], survey.costs[row], survey.h[head])), MARKS[is_consistent[row]]]
        )
    route = getattr(problem, "inner", problem)
    if isinstance(route, Route) and fits_graph(route.network):
        graph = MapView(working, route, problem).graph
        graph.legend = [("fault", say("counter-example"))]
        for place in np.flatnonzero(~is_admissible):
            graph.nodes[place].set("fault")
        for row in np.flatnonzero(~is_consistent).tolist():
            graph.edge(survey.tails[row], survey.heads[row]).set("fault")
    return working


def _faults_first(is_sound: np.ndarray) -> list[int]:
    return np.argsort(is_sound, kind="stable")[:MOST_ROWS].tolist()


def verdicts(report: HeuristicReport) -> Iterator[Text | Listing]:
    if over := report.overestimate:
        yield say(
            "Not admissible: h({state}) = {h}, but the true cost is {cost}.",
            state=str(over.state),
            h=over.h,
            cost=over.true_cost,
        )
    elif report.admissible:
        yield say("Admissible: h never exceeds the true cost.")
    if edge := report.inconsistency:
        yield say(
            "Not consistent: on {tail} → {head}, {h} > {cost} + {next_h}.",
            tail=str(edge.state),
            head=str(edge.next_state),
            h=edge.h,
            cost=edge.cost,
            next_h=edge.next_h,
        )
    elif report.consistent is not None:
        consistent = say("Consistent: h never falls by more than the cost of a step.")
        yield consistent if report.consistent else say("Not consistent, since it is not admissible.")
    checked = say("{count:,} {count:state was|states were} checked.", count=report.states_checked)
    yield sentences(checked, None if report.admissible is not None else say("There are more, so this is no proof."))
