"""Recorded events become a Working: the OPEN/CLOSED table, the steps in words, the tree and the picture."""

from tuiyan.search.explain.answers import answer
from tuiyan.search.explain.conventions import conventions
from tuiyan.search.explain.narrator import Narrator
from tuiyan.search.explain.views import views_for
from tuiyan.search.plan import Plan
from tuiyan.search.problem import Problem
from tuiyan.search.recorder import Recorder
from tuiyan.search.result import Result
from tuiyan.working import Code, Working


def explain(problem: Problem, plan: Plan, recorder: Recorder, result: Result, is_chosen: bool) -> Working:
    problem = problem.interpreted()
    working = Working(plan.title, answer=list(answer(problem, result)))
    views = views_for(working, problem, plan, result, recorder.events)
    if recorder.events:
        working.conventions = conventions(problem, plan, is_chosen)
        working.code = Code.of(recorder.loop)
        Narrator(working, problem, plan, recorder, views).tell(result)
    return working
