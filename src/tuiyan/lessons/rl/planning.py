"""`tuiyan rl chain`, `solve` and `iterate`."""

from typing import Annotated, Any, Literal, Unpack

import numpy as np

from tuiyan import rl
from tuiyan.core.errors import InputError, one_of, whole_number
from tuiyan.core.language import Language, say, translate
from tuiyan.core.limits import TIME_LIMIT
from tuiyan.files.matrices import as_array
from tuiyan.files.source import PathOrSource, Source
from tuiyan.lessons.common import AUTOMATIC, SEED, TIME
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Edit, Lesson, Report, Typed
from tuiyan.lessons.rl import worlds
from tuiyan.rl import planning
from tuiyan.rl.explain import chains
from tuiyan.rl.explain import planning as story
from tuiyan.rl.explain.views import View
from tuiyan.rl.formats import evened, is_ratio
from tuiyan.working import Working

Method = Literal["auto", "value-iteration", "policy-iteration", "modified-policy-iteration", "evaluation"]
FILE = About(
    say("Chain"),
    say("A matrix; rows of from, to and probability; or sequences of states."),
    positional=True,
    resets=("start",),
)
START = About(say("Start"), say("A state, or a probability for each. By default, the first state."))
AFTER = About(say("Number of steps"))
SIMULATE = About(say("Steps to simulate"), advanced=True, lab_most=10**5)
SEQUENCES = About(say("The file holds sequences"), say("Where they could be taken for a matrix."), advanced=True)
METHOD = About(say("Method"), titles=AUTOMATIC | story.TITLES, per_side=True)
ENV = About(say("Gymnasium environment"), say("Its name, in place of a world."), advanced=True)
HORIZON = About(say("Horizon"), say("The number of steps left. By default, no limit."), advanced=True, lab_most=10**5)
IN_PLACE = About(say("Sweep in place"), advanced=True, per_side=True)
TOLERANCE = About(say("Tolerance"), say("The most that a value may be wrong."), advanced=True)
SWEEPS = About(say("Sweeps for each evaluation"), say("For modified policy iteration."), advanced=True)
POLICY = About(
    say("Policy"), say("To evaluate, or to begin with: random, one action, or state=action; …"), advanced=True
)
MOVES = About(say("Evaluations and improvements"), say("E for a sweep of evaluation, and I for an improvement."))


def _weather(language: Language) -> Source:
    names = [translate(name, language) for name in (say("sunny"), say("cloudy"), say("rainy"))]
    rows = zip(["", *names], [",".join(names), "0.7,0.2,0.1", "0.3,0.4,0.3", "0.2,0.3,0.5"], strict=True)
    return Source.from_text("".join(f"{name},{row}\n" for name, row in rows), "weather.csv")


def chain(
    file: Annotated[PathOrSource | None, FILE] = None,
    *,
    start: Annotated[str | None, START] = None,
    after: Annotated[int, AFTER] = 5,
    simulate: Annotated[int, SIMULATE] = 0,
    sequences: Annotated[bool, SEQUENCES] = False,
    seed: Annotated[int, SEED] = 0,
    record: bool = False,
    language: Language = "en",
) -> Report:
    found = rl.read_chain(file or _weather(language), sequences)
    cells, first = (start or "").replace("，", ",").replace(",", " ").split(), start or found.states[0]
    if len(cells) > 1 and all(map(is_ratio, cells)):
        first = evened(as_array(start, "start", 1), np.zeros(len(cells), int))
    now, path = (
        found.distribution(first, whole_number("after", after)),
        found.simulate(first, whole_number("simulate", simulate, 0, 10**7), seed) if simulate else [],
    )
    working = chains.explain(found, first, after) if record else Working(say("Markov chain"))
    working.answer = chains.summary(found, now, after, path)
    result = {
        "states": list(found.states),
        "distribution": now,
        "stationary": found.stationary(),
        "classes": found.classes,
    }
    return Report(result | {"absorption": found.absorption(), "path": path}, working)


def read_policy(typed: str | None, mdp: rl.MDP) -> Any:
    if typed is None or typed.strip().lower() == "random":
        return typed and "random"
    pairs = [part.rpartition("=") for part in typed.replace("；", ";").split(";") if part.strip()]
    arrows = dict(zip(rl.grid.ARROWS, rl.grid.ACTIONS, strict=True))
    return {
        state: arrows.get(action.strip(), action.strip())
        for given, _, action in pairs
        for state in ([given.strip()] if given else mdp.states)
    }


def solve(
    world: Annotated[PathOrSource | None, worlds.WORLD] = None,
    *,
    method: Annotated[Method, METHOD] = "auto",
    env: Annotated[str | None, ENV] = None,
    horizon: Annotated[int | None, HORIZON] = None,
    in_place: Annotated[bool, IN_PLACE] = False,
    policy: Annotated[str | None, POLICY] = None,
    tolerance: Annotated[float, TOLERANCE] = 1e-6,
    evaluation_sweeps: Annotated[int, SWEEPS] = 5,
    time_limit: Annotated[float, TIME] = TIME_LIMIT,
    record: bool = False,
    language: Language = "en",
    **rules: Unpack[worlds.Rules],
) -> Report:
    if env:
        worlds.refuse_with_env(world, rules)
    if horizon is not None and method not in ("auto", "value-iteration"):
        raise InputError(say("A horizon goes with value iteration."), "horizon")
    mdp = (
        rl.MDP.from_gymnasium(env, rules.get("discount", 0.99))
        if env
        else worlds.read_world(world or worlds.FOUR_BY_THREE, rules)
    )
    shared: dict[str, Any] = {"tolerance": tolerance, "in_place": in_place, "time_limit": time_limit, "record": record}
    if method == "evaluation":
        found = rl.evaluate(mdp, read_policy(policy, mdp) or "random", **shared)
    else:
        found = rl.solve(
            mdp,
            method,
            horizon=horizon,
            evaluation_sweeps=evaluation_sweeps,
            start_policy=read_policy(policy, mdp),
            **shared,
        )
    working, now = (
        found.working or Working(story.TITLES["value-iteration"]),
        found.policy[0] if horizon and method != "evaluation" else found.policy,
    )
    if not record:
        (view := View(working, mdp, 1)).show(found.values, now)
        working.answer = story.summary(mdp, found, view.grid is not None)
    actions = [mdp.actions[action] for action in now.tolist()] if now.ndim == 1 else now
    result = {
        "status": found.status,
        "states": list(mdp.states),
        "values": found.values,
        "policy": actions,
        "error": found.error,
        "reason": found.reason,
    }
    return Report(result, working, found.status == "limit", shows_scene=hasattr(working.scenes[0], "world"))


def iterate(
    world: Annotated[PathOrSource | None, worlds.WORLD] = None,
    *,
    moves: Annotated[str, MOVES] = "EEEI",
    policy: Annotated[str | None, POLICY] = None,
    in_place: Annotated[bool, IN_PLACE] = False,
    record: bool = False,
    language: Language = "en",
    **rules: Unpack[worlds.Rules],
) -> Report:
    mdp, letters = (
        worlds.read_world(world or worlds.FOUR_BY_THREE, rules),
        "".join(moves.upper().replace("-", "").split()),
    )
    whole_number("moves", len(letters), 0, 300)
    stage, stages = (
        planning.Stage("evaluation", np.zeros(len(mdp.states)), mdp.read_policy(read_policy(policy, mdp) or "random")),
        [],
    )
    for letter in letters:
        if one_of("moves", letter, ("E", "I")) == "E":
            stage = next(
                planning.policy_evaluation(
                    mdp, stage.policy, stage.values, "forward" if in_place else "batch", mdp.matrix.nnz > 10_000
                )
            )
        else:
            stage = planning.Stage("improvement", stage.values, planning.improved(mdp, stage.values, stage.policy)[0])
        stages.append(stage)
    buttons = [("evaluate", say("Evaluate once")), ("improve", say("Improve"))]
    working = story.explain(
        mdp,
        stages,
        rl.Solution("limit", stage.values, stage.policy, np.inf, len(stages)),
        "modified-policy-iteration",
        in_place,
        buttons,
    )
    return Report(
        {"states": list(mdp.states), "values": stage.values, "policy": stage.policy},
        working,
        shows_scene=hasattr(working.scenes[0], "world"),
    )


def _edit_iterate(values: dict[str, Any], edit: Edit, language: Language) -> Typed:
    if (letter := {"evaluate": "E", "improve": "I"}.get(edit.target(0)[0])) is None:
        return worlds.editor(worlds.FOUR_BY_THREE)(values, edit, language)
    return {"moves": values.get("moves", "EEEI").replace("-", "") + letter}


CHAIN = Lesson(
    chain,
    title=say("Markov chains"),
    summary=say("Follow a distribution step by step, to where it settles."),
    idea=say(
        "The next state depends only on this one. One step multiplies the distribution by the "
        "matrix, and most chains soon forget where they began."
    ),
    to_try=say("Start from another state: does the end change? Then make one state lead only to itself."),
    example=lambda language: {"file": _weather(language)},
)
SOLVE = Lesson(
    solve,
    title=say("Solving an MDP"),
    summary=say("Find the best values and policy, by value iteration or policy iteration."),
    idea=say(
        "A state is worth the best, over its actions, of the reward now plus the discounted value "
        "of where that leads. Apply that rule again and again, and the values settle."
    ),
    to_try=say(
        "Click a cell to make a wall or an exit. Set the reward for a step to -2, and then to "
        "-0.01: how does the policy change?"
    ),
    example=lambda language: {"world": worlds.FOUR_BY_THREE},
    edit=worlds.editor(worlds.FOUR_BY_THREE),
    rival={"method": "policy-iteration"},
)
ITERATE = Lesson(
    iterate,
    title=say("Evaluate and improve"),
    summary=say("Take the two halves of policy iteration by hand."),
    idea=say(
        "Evaluation makes the values fit the policy. Improvement makes the policy fit the values. "
        "When neither changes anything, both are the best."
    ),
    to_try=say("Press the buttons under the grid. How few evaluations do you need before the arrows are right?"),
    example=lambda language: {"world": worlds.FOUR_BY_THREE, "moves": "EEEI"},
    edit=_edit_iterate,
)
