"""`tuiyan rl bandit`, `estimate` and `episode`."""

from dataclasses import replace
from typing import Annotated, Literal, Unpack

import numpy as np

from tuiyan import rl
from tuiyan.core.errors import InputError, in_range, one_of, whole_number
from tuiyan.core.language import Language, say, translate
from tuiyan.files.matrices import as_array
from tuiyan.files.source import PathOrSource, Source
from tuiyan.lessons.common import SEED
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Lesson, Report
from tuiyan.lessons.rl import worlds
from tuiyan.lessons.rl.planning import POLICY, read_policy
from tuiyan.rl.bandits import STRATEGIES, Strategy
from tuiyan.rl.episodes import read_story
from tuiyan.rl.explain import learning
from tuiyan.rl.tabular import QTable

ARMS = About(say("Arms"), say("Each one's chance of paying 1."), positional=True)
STRATEGY = About(say("Strategy"), titles=learning.STRATEGIES)
PULLS = About(say("Pulls"), lab_most=20_000)
EPSILON = About(say("Exploration ε"), say("The chance of a random action."))
EXPLORATION = About(say("Exploration constant"), advanced=True)
ESTIMATORS = {"td": say("TD(0)"), "monte-carlo": say("Monte Carlo")}
ESTIMATOR = About(say("Method"), titles=ESTIMATORS, per_side=True)
EPISODES = About(say("Episodes"), lab_most=10**6)
RATE = About(say("Learning rate"), say("By default it falls as visits mount up."))
SEEDS = About(say("Seeds"), say("How many times to run it."), advanced=True, lab_most=20)
STORY = About(
    say("Episode"),
    say("State, action, reward, state, … with ; between episodes. End in the word cut if it was only cut short."),
    positional=True,
)
LEARNER = About(say("Method"), titles=learning.METHODS, per_side=True)
FIRST = About(say("Q at the start"), say("Such as B right=10; A left=-1. The rest are 0."))
WALK = Source.from_text("G . . S . . +1\n", "walk.txt")
WALK_WORLD = replace(worlds.WORLD, resets=("step", "slip"))


def _story(language: Language) -> str:
    left, right, goal = (translate(each, language) for each in (say("left"), say("right"), say("goal")))
    straight = f"A {right} 0 B {right} 0 C {right} 10 {goal}"
    return f"{straight}; A {right} 0 B {left} 0 {straight}"


def bandit(
    arms: Annotated[str, ARMS] = "0.3, 0.5, 0.6",
    *,
    strategy: Annotated[Strategy, STRATEGY] = "ucb",
    pulls: Annotated[int, PULLS] = 1000,
    epsilon: Annotated[float, EPSILON] = 0.1,
    exploration: Annotated[float, EXPLORATION] = 0.5,
    seed: Annotated[int, SEED] = 0,
    record: bool = False,
    language: Language = "en",
) -> Report:
    chances = as_array(arms, "arms", 1).tolist()
    found = {
        each: rl.bandit(chances, each, pulls, epsilon=epsilon, exploration=exploration, seed=seed)
        for each in STRATEGIES
    }
    working = learning.explain_bandit(chances, found, one_of("strategy", strategy, STRATEGIES), exploration)  # type: ignore[arg-type]
    return Report({name: {"regret": each.regret[-1], "pulls": each.counts} for name, each in found.items()}, working)


def estimate(
    world: Annotated[PathOrSource | None, WALK_WORLD] = None,
    *,
    method: Annotated[Literal["td", "monte-carlo"], ESTIMATOR] = "td",
    episodes: Annotated[int, EPISODES] = 100,
    learning_rate: Annotated[float | None, RATE] = None,
    policy: Annotated[str | None, POLICY] = None,
    seeds: Annotated[int, SEEDS] = 5,
    seed: Annotated[int, SEED] = 0,
    record: bool = False,
    language: Language = "en",
    **rules: Unpack[worlds.Rules],
) -> Report:
    mdp = worlds.read_world(world or WALK, rules, **{} if world else {"step": 0, "slip": 0})
    acting = read_policy(policy, mdp) or "random"
    if (truth := rl.evaluate(mdp, acting)).reason:
        raise InputError(truth.reason, "discount")
    histories = {}
    for name in dict.fromkeys([one_of("method", method, list(ESTIMATORS)), *ESTIMATORS]):
        runs: list[list[np.ndarray]] = [[] for _ in range(whole_number("seeds", seeds, 1, 100))]
        for number, history in enumerate(runs):
            rl.estimate(mdp, acting, name, episodes, learning_rate=learning_rate, seed=seed + number, history=history)  # type: ignore[arg-type]
        histories[name] = np.array(runs)
    titled = [(ESTIMATORS[name], each) for name, each in histories.items()]
    return Report(
        {"states": list(mdp.states), "values": histories[method][0, -1], "truth": truth.values},
        learning.explain_estimates(mdp, truth.values, titled, episodes),
    )


def episode(
    story: Annotated[str | None, STORY] = None,
    *,
    method: Annotated[Literal["q-learning", "sarsa"], LEARNER] = "q-learning",
    learning_rate: Annotated[float, About(say("Learning rate"))] = 0.5,
    discount: Annotated[float, About(say("Discount"))] = 0.9,
    q: Annotated[str, FIRST] = "",
    record: bool = False,
    language: Language = "en",
) -> Report:
    states, actions, transitions, first = read_story(story or _story(language), q)
    is_sarsa = one_of("method", method, ("q-learning", "sarsa")) == "sarsa"
    table = QTable(
        np.ones((len(states), len(actions)), bool),
        in_range("discount", discount, 0, 1),
        in_range("learning_rate", learning_rate, 1e-9, 1),
        0,
        0,
        is_sarsa,
    )
    for cell, value in first.items():
        table.q[cell] = value
    working = learning.replay(table, transitions, states, actions)
    return Report({"states": states, "actions": actions, "q": table.q}, working)


BANDIT = Lesson(
    bandit,
    title=say("Bandits"),
    summary=say("Explore or exploit: greedy, ε-greedy and UCB, with their regret."),
    idea=say(
        "To find the best arm you must try the others, and every such try costs. Regret is what you "
        "lose against knowing the best arm from the start."
    ),
    to_try=say("Give it 10,000 pulls. Which curves go on rising in a straight line, and why?"),
)
ESTIMATE = Lesson(
    estimate,
    title=say("Monte Carlo and TD"),
    summary=say("Estimate a policy's values from episodes alone."),
    idea=say(
        "Without a model, a state's value can be learned from the returns that followed it, or from "
        "the reward and the estimate one step on."
    ),
    to_try=say("Fix the learning rate at 0.5, and then at 0.02. Which method suffers more from a large one?"),
    example=lambda language: {"world": WALK, "step": "0", "slip": "0"},
    edit=worlds.editor(WALK),
    rival={"method": "monte-carlo"},
)
EPISODE = Lesson(
    episode,
    title=say("Updating a Q table"),
    summary=say("Work Q-learning or SARSA along an episode that you give."),
    idea=say(
        "Each step moves one entry towards the reward plus the discounted value of what comes next: "
        "the best action for Q-learning, and the one really taken for SARSA."
    ),
    to_try=say("Repeat the first episode. How many times does it take for the reward to reach A?"),
    example=lambda language: {"story": _story(language)},
    rival={"method": "sarsa"},
)
