"""Going through a search's events, and writing each as a step, a change to the table and changes to the views."""

from typing import Any

from tuiyan.core.language import Listing, Text, say, sentences
from tuiyan.search.explain import phrases
from tuiyan.search.explain.ledger import Ledger, Visit
from tuiyan.search.explain.view import View
from tuiyan.search.heuristics import TOLERANCE
from tuiyan.search.plan import Plan
from tuiyan.search.problem import Problem
from tuiyan.search.recorder import Event, Recorder
from tuiyan.search.result import Result
from tuiyan.working import Formula, Working

HOMEWORK_EVENTS = 250  # Up to here, the lists are given whole and every dropped child is a step.
LISTED_IN_FULL, LISTED_IN_BRIEF = 100, 4


class Narrator:
    def __init__(self, working: Working, problem: Problem, plan: Plan, recorder: Recorder, views: list[View]) -> None:
        self.working, self.problem, self.plan, self.views = working, problem, plan, views
        self.events = recorder.events
        self.is_brief = len(self.events) > HOMEWORK_EVENTS
        self.ledger = Ledger(problem, plan, recorder.rules, LISTED_IN_BRIEF if self.is_brief else LISTED_IN_FULL)
        self.current: Visit | None = None
        self.goal: Visit | None = None
        self.g = 0.0  # Of the current node, in the search's own units.
        self.bound: float | None = None
        self.selections = self.expansions = 0
        self.inconsistency: Text | None = None
        measure = phrases.measures(plan)
        self.columns = {"d": ["depth"], "f": ["g", "h", "f"]}.get(measure, [measure])
        headings = [say("Bound")] * plan.family.endswith("bound") + ["#", say("Node")]
        headings += [say("Depth") if name == "depth" else name for name in self.columns]
        self.open_column = len(headings)
        headings += [
            "OPEN" + {"d": "", "f": " [g+h=f]" if plan.weight == 1 else " [g+w×h=f]"}.get(measure, f" [{measure}]")
        ]
        self.table = working.add_table(say("OPEN and CLOSED"), headings + ["CLOSED"] * (plan.mode == "graph"))

    def tell(self, result: Result) -> None:
        for event in self.events:
            getattr(self, f"_{event.kind}")(event)
        if self.inconsistency:
            self.working.answer.append(self.inconsistency)
        if self.goal is None and (untold := result.expanded - self.expansions) > 0:
            self._step(say("The search goes on in the same way for {count:,} more expansions.", count=untold))
        self._step(say("Follow the parents back from the goal to get the path.") if result.states else result.reason)
        self._leave_current()
        if self.goal and self.plan.family == "best-first" and result.cost != self.goal.g:
            note = say("A node on the path was reached more cheaply later, so the path costs less than g at the goal.")
            self.working.answer.append(note)
        for view in self.views if result.states else ():
            view.solved(self._visits_on_path(), result)

    def _visits_on_path(self) -> list[Visit]:
        path, visit = [], self.goal
        while visit:
            path.append(visit)
            visit = visit.parent and self.ledger.by_state.get(visit.parent.state, visit.parent)
        return path[::-1]

    def _started(self, event: Event) -> None:
        self.ledger.clear()
        self.current, self.bound = None, event.bound
        if event.bound is not None and self.plan.family == "cost-bound":
            self.bound = self.problem.traits.unscaled(event.bound)
        visit = self.ledger.visit(event.state, None, None, 0)
        self._step(phrases.started(self.plan, visit, self.bound), *phrases.sums(self.plan, visit), event=event)
        for view in self.views:
            view.restart()
        self._open(event, visit)
        self._add_row("", [""] * (1 + len(self.columns)))

    def _selected(self, event: Event) -> None:
        visit = self.ledger.close(event.node)
        self._step(phrases.selected(self.plan, visit), event=event)
        self._leave_current()
        self.current, self.g = visit, event.g
        self.selections, self.expansions = self.selections + 1, self.expansions + 1
        for view in self.views:
            view.mark(visit, "current")
        self._add_row(self.selections, [visit.label, *[getattr(visit, name) for name in self.columns]])

    def _found(self, event: Event) -> None:
        self.goal = self.ledger.visits[event.node]
        self._step(say("{node} is a goal.", node=self.goal.label), event=event)

    def _stopped(self, event: Event) -> None:
        self.expansions -= 1
        label = self.ledger.visits[event.node].label
        self._step(say("{node} is at the depth limit, so it is not expanded.", node=label), event=event)

    def _queued(self, event: Event) -> None:
        visit, earlier = self._child(event), self.ledger.by_state.get(event.state)
        self._child_step(phrases.queued(self.plan, visit, earlier), visit, event)
        if earlier:
            for view in self.views:
                view.replace(earlier)
        self._open(event, visit)
        self.table.set(-1, self.open_column, self.ledger.open_list())
        if earlier and earlier.is_closed:
            self.table.set(-1, self.open_column + 1, self.ledger.closed_list())

    def _skipped(self, event: Event) -> None:
        if self.is_brief and (self.inconsistency or self.problem.traits.quality == "consistent"):
            return
        visit = self._child(event)
        if not self.is_brief or self._is_inconsistent(visit, event):
            self._child_step(phrases.skipped(self.plan, visit, self.ledger.by_state[event.state]), visit, event)

    def _looped(self, event: Event) -> None:
        if not self.is_brief:
            visit = self._child(event)
            self._child_step(say("{node} is already on this path.", node=visit.label), visit, event)

    def _cut(self, event: Event) -> None:
        visit = self._child(event)
        sentence = say(
            "{node} is cut off: f = {f} is beyond the bound {bound}.", node=visit.label, f=visit.f, bound=self.bound
        )
        self._child_step(sentence, visit, event)
        for view in self.views:
            view.cut(visit)

    def _child(self, event: Event) -> Visit:
        return self.ledger.visit(event.state, self.current, event.action, self.g + event.step)

    def _is_inconsistent(self, visit: Visit, event: Event) -> bool:
        assert visit.parent
        step = self.problem.traits.unscaled(event.step)
        return self.plan.algorithm == "astar" and visit.parent.h > (step + visit.h) * TOLERANCE

    def _child_step(self, sentence: Text | Listing, visit: Visit, event: Event) -> None:
        assert visit.parent
        step, is_fault = self.problem.traits.unscaled(event.step), self._is_inconsistent(visit, event)
        if is_fault:
            sentence = sentences(sentence, fault := phrases.inconsistent(visit.parent, visit, step))
            self.inconsistency = self.inconsistency or fault
        self._step(sentence, *phrases.sums(self.plan, visit, step), event=event)
        for view in self.views:
            view.consider(visit, is_fault)

    def _open(self, event: Event, visit: Visit) -> None:
        value = phrases.value(self.plan, visit)
        visit.entry = f"{visit.label}[{value}]" if value else visit.label
        self.ledger.open(event.node, visit, event.g)
        for view in self.views:
            view.mark(visit, "open")

    def _leave_current(self) -> None:
        if self.current:
            for view in self.views:
                view.mark(self.current, "closed")

    def _step(self, sentence: Any, *formulas: Formula, event: Event | None = None) -> None:
        self.working.add_step(sentence, *formulas, line=event.line if event else None)
        for view in self.views:
            view.next_step()

    def _add_row(self, number: int | str, cells: list[Any]) -> None:
        bound = [self.bound] * (self.bound is not None)
        closed = [self.ledger.closed_list()] if self.plan.mode == "graph" else []
        self.table.add_row([*bound, number, *cells, self.ledger.open_list(), *closed])
