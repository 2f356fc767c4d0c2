"""Each Bellman backup with its numbers, then the sweeps as they go by."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tuiyan.core.language import say
from tuiyan.rl import planning
from tuiyan.rl.explain.views import View, action_name, choices, values_table
from tuiyan.rl.grid import GridWorld
from tuiyan.rl.mdp import MDP
from tuiyan.rl.planning import Stage
from tuiyan.working import Code, Formula, Working, formula
from tuiyan.working.figures import clipped, short, summed, term
from tuiyan.working.formulas import joined

TITLES = {
    "value-iteration": say("Value iteration"),
    "policy-iteration": say("Policy iteration"),
    "modified-policy-iteration": say("Modified policy iteration"),
    "evaluation": say("Policy evaluation"),
    "horizon": say("A finite horizon"),
}
LINES = {"backup": "values = sweep", "evaluation": "Evaluate", "solution": "Evaluate", "improvement": "Improve"}
WORKED_BACKUPS, WORKED_STATES, LISTED = 50, 16, 16


def summary(mdp: MDP, solution: Any, has_picture: bool) -> list[Any]:
    policy = solution.policy[0] if solution.policy.ndim == 2 and solution.policy.dtype.kind == "u" else solution.policy
    first = int(mdp.start.argmax())
    said = solution.reason or say(
        "The value of {state} is {value}.", state=mdp.states[first], value=short(solution.values[first], 4)
    )
    return [said, *[values_table(mdp, solution.values, policy)] * (not has_picture)]


def explain(
    mdp: MDP, stages: list[Stage], solution: Any, method: str, in_place: bool, buttons: Sequence[Any] = ()
) -> Working:
    algorithm = {"horizon": "value_iteration", "evaluation": "policy_evaluation"}.get(method, method.replace("-", "_"))
    code, finite = Code.of(getattr(planning, algorithm)), solution.values[np.isfinite(solution.values)]
    order = (
        say("A sweep works in place, row by row: each new value is used at once.")
        if in_place
        else say("A sweep uses only the values of the sweep before.")
    )
    working = Working(
        TITLES[method],
        [say("γ = {discount}. Of equal actions, the first is taken.", discount=mdp.discount), order],
        code=code,
    )
    working.conventions += [say("An improvement keeps an action unless another is better.")] * ("policy" in method)
    working.conventions += [say("Cells are (row, column), from 1 at the top left.")] * isinstance(mdp, GridWorld)
    view, before, budget = (
        View(working, mdp, abs(finite).max(initial=0), buttons),
        np.zeros(len(mdp.states)),
        WORKED_BACKUPS,
    )
    table = working.add_table(say("Values"), ["#", *(clipped(str(state)) for state in mdp.states[:LISTED])])
    working.add_step(say("Every value begins at 0."), line=code.first_line)
    policy, sweeps = stages[0].policy if stages and stages[0].kind != "backup" else None, 0
    view.show(before, policy)
    for stage in stages:
        line = code.line(LINES["backup" if method == "evaluation" else stage.kind])
        is_changed = (
            stage.policy != policy
            if stage.kind == "improvement" and policy is not None and policy.ndim == 1
            else np.ones(len(before), bool)
        )
        if stage.kind == "improvement" and isinstance(mdp, GridWorld):
            is_changed = is_changed & ~mdp.is_exit
        states = np.flatnonzero(is_changed)[:WORKED_STATES].tolist()
        for state in states if len(states) <= budget and stage.kind != "solution" else ():
            known = np.where(np.arange(len(before)) < state, stage.values, before) if in_place else before
            sentence = (
                say("Improve {state}.", state=mdp.states[state])
                if stage.kind == "improvement"
                else say("Back up {state}.", state=mdp.states[state])
            )
            working.add_step(sentence, *_backup(mdp, stage, state, known), line=line)
            view.show(stage.values, stage.policy, [state])
            view.point_at(state)
            budget -= 1
        if stage.kind == "improvement":
            working.add_step(
                say("Improvement changes the action in {count:,} {count:state|states}.", count=int(is_changed.sum())),
                line=line,
            )
            table.add_row(["π", *(choices(mdp, stage.policy, state) for state in range(len(before[:LISTED])))])
        else:
            sweeps += 1
            if stage.kind == "solution":
                working.add_step(
                    say("Evaluate the policy exactly, by solving an equation for each state."),
                    formula(r"V(s) = R(s, \pi) + \gamma \sum P(t \mid s, \pi) V(t)"),
                    line=line,
                )
            else:
                working.add_step(
                    say(
                        "After sweep {number}, the largest change is {change}.",
                        number=sweeps,
                        change=short(abs(stage.values - before).max()),
                    ),
                    line=line,
                )
            table.add_row([sweeps, *map(short, stage.values[:LISTED])])
        view.show(stage.values, stage.policy)
        view.point_at(None)
        before, policy = stage.values, stage.policy
    working.answer = summary(mdp, solution, has_picture=view.grid is not None)
    if not buttons:
        working.add_step(solution.reason or say("These are the final values and policy."), line=code.first_line)
        view.show(solution.values, solution.policy[0] if method == "horizon" else solution.policy)
    return working


def _backup(mdp: MDP, stage: Stage, state: int, values: np.ndarray) -> list[Formula]:
    allowed, shares = np.flatnonzero(mdp.rewards[state] > -np.inf), None
    if stage.kind == "evaluation":
        shares = stage.policy[state] if stage.policy.ndim == 2 else np.arange(len(mdp.actions)) == stage.policy[state]
        allowed = np.flatnonzero(shares)
    formulas, qs, is_idle = [], [], choices(mdp, stage.policy, state) == ""
    if is_idle:
        return [formula("V = ?", short(stage.values[state]))]
    for action in allowed[:6]:
        row, reward = mdp.matrix[[action * len(values) + state]], mdp.rewards[state, action]
        pairs = sorted(zip(row.data, values[row.indices], strict=True), key=lambda pair: -pair[0])
        future = summed([formula(r"? \times ?", short(p), term(v)) for p, v in pairs[:5]] or [formula("0")], 4)
        qs.append(reward + mdp.discount * (row @ values)[0])
        formulas.append(
            formula(
                "Q(?) = ? + ? (?) = ?",
                action_name(mdp, action),
                short(reward),
                mdp.discount if mdp.discount < 1 else formula(""),
                future,
                short(qs[-1]),
            )
        )
    if stage.kind == "improvement":
        return [*formulas, formula(r"\pi = ?", choices(mdp, stage.policy, state))]
    if shares is None:
        return [*formulas, formula(r"V = \max(?) = ?", joined(",", map(short, qs)), short(stage.values[state]))]
    mixed = summed(
        [formula(r"? \times ?", short(shares[action]), term(q)) for action, q in zip(allowed, qs, strict=False)]
    )
    return [*formulas, formula("V = ? = ?", mixed, short(stage.values[state]))] if len(qs) > 1 else formulas
