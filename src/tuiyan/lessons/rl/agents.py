"""`tuiyan rl train`, `watch` and `cliff`."""

from typing import Annotated, Any, Unpack

import numpy as np

from tuiyan import rl
from tuiyan.core.errors import InputError, whole_number
from tuiyan.core.language import Language, say
from tuiyan.files.models import check_saving
from tuiyan.files.source import PathOrSource, Source
from tuiyan.files.texts import TABLES
from tuiyan.lessons.common import AUTOMATIC, SEED
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Lesson, Report
from tuiyan.lessons.rl import worlds
from tuiyan.lessons.rl.experience import EPISODES, EPSILON, RATE, SEEDS
from tuiyan.rl import grid, training
from tuiyan.rl.environments import opened
from tuiyan.rl.explain import learning, playing
from tuiyan.rl.explain.views import View
from tuiyan.working import Working
from tuiyan.working.figures import short
from tuiyan.working.palette import series

ENV = About(
    say("Gymnasium environment"),
    say("Such as FrozenLake, Taxi or CartPole. By default, the world below."),
    positional=True,
)
WORLD = About(say("World"), worlds.WORLD.help)
METHOD = About(say("Method"), titles=AUTOMATIC | learning.METHODS, per_side=True)
SAVE = About(say("Save the agent to this file"), command_only=True)
STEPS = About(say("Steps of training"), say("For a network."), advanced=True)
TIME = About(say("Time limit (s)"), say("For each seed."), advanced=True, lab_most=training.TIME_LIMIT)
AGENT = About(say("Agent file"), say("From rl train --save."), positional=True, suffixes=(".safetensors",))
WINDOW = About(say("Show it in a window"), say("Gymnasium's own, which needs pygame."), command_only=True)
CLIFF_WORLD = Source.from_text(grid.CLIFF, "cliff.txt")
SCORED_EPISODES = 100


def train(
    env: Annotated[str | None, ENV] = None,
    *,
    world: Annotated[PathOrSource | None, WORLD] = None,
    method: Annotated[training.Method, METHOD] = "auto",
    episodes: Annotated[int | None, EPISODES] = None,
    learning_rate: Annotated[float | None, RATE] = None,
    epsilon: Annotated[float | None, EPSILON] = None,
    save: Annotated[str | None, SAVE] = None,
    seeds: Annotated[int, SEEDS] = 1,
    training_steps: Annotated[int | None, STEPS] = None,
    seed: Annotated[int, SEED] = 0,
    time_limit: Annotated[float, TIME] = training.TIME_LIMIT,
    record: bool = False,
    language: Language = "en",
    **rules: Unpack[worlds.Rules],
) -> Report:
    source = Source.open(world) if world else None
    check_saving(save, [source])
    if env and env.lower().endswith((".txt", *TABLES)):
        raise InputError(say("To train in a world of your own, give its file with --world."), "env")
    if env:
        worlds.refuse_with_env(world, rules)
    place = env or worlds.read_world(source or worlds.FOUR_BY_THREE, rules)
    settings: dict[str, Any] = {
        "learning_rate": learning_rate,
        "epsilon": epsilon,
        "discount": rules.get("discount"),
        "time_limit": time_limit,
    }
    settings |= {"steps": training_steps} if training_steps else {}
    agents = [
        rl.train(place, method, episodes, seed=seed + number, **settings)
        for number in range(whole_number("seeds", seeds, 1, 100))
    ]
    stage = opened(place)
    scores = [agent.score(stage, SCORED_EPISODES) for agent in agents]
    best = agents[int(np.argmax(scores))]
    working = Working(learning.METHODS[best.method])
    if record:
        playing.watch(working, best, best.play(stage, seed), stage)
        working.add_scene(learning.learning_curves([agents]))
    said = say(
        "After {steps:,} steps of training, its mean return over {count} episodes is {score}.",
        steps=best.steps,
        count=SCORED_EPISODES,
        score=short(max(scores)),
    )
    working.answer = [
        said,
        *[say("That is the best of {count} seeds, whose mean is {score}.", count=seeds, score=short(np.mean(scores)))]
        * (seeds > 1),
    ]
    is_late = any(agent.status == "limit" for agent in agents)
    working.answer += [say("Training stopped at the time limit.")] * is_late
    if save is not None:
        best.save(save)
        working.answer.append(say("The agent is in {file}.", file=save))
    return Report(
        {"method": best.method, "scores": scores, "steps": [agent.steps for agent in agents]}, working, is_late
    )


def watch(
    agent: Annotated[PathOrSource | None, AGENT] = None,
    *,
    world: Annotated[PathOrSource | None, WORLD] = None,
    seed: Annotated[int, SEED] = 0,
    window: Annotated[bool, WINDOW] = False,
    record: bool = False,
    language: Language = "en",
    **rules: Unpack[worlds.Rules],
) -> Report:
    mdp = worlds.read_world(world or worlds.FOUR_BY_THREE, rules)
    player = rl.load(agent) if agent else rl.train(mdp, episodes=600)
    if agent and not (world or player.env_name):
        raise InputError(say("This agent learned in a world of your own. Give that world too."), "world")
    is_named = player.env_name and not world
    if window and not is_named:
        raise InputError(say("Only a Gymnasium environment has a window. Use --html to see this one."), "window")
    stage = opened(player.env_name if is_named else mdp, **{"render_mode": "human"} if window else {})
    with stage:
        played = player.play(stage, seed)
    working = Working(learning.METHODS.get(player.method, say("Episode")))
    playing.watch(working, player, played, stage)
    working.answer = [working.steps[-1].sentence]
    return Report(
        {
            "return": played.total,
            "actions": [moment.action for moment in played.moments],
            "terminated": played.terminated,
        },
        working,
    )


def cliff(
    world: Annotated[PathOrSource | None, worlds.WORLD] = None,
    *,
    epsilon: Annotated[float, EPSILON] = 0.1,
    episodes: Annotated[int, EPISODES] = 1500,
    learning_rate: Annotated[float, About(say("Learning rate"))] = 0.1,
    seeds: Annotated[int, SEEDS] = 5,
    seed: Annotated[int, SEED] = 0,
    record: bool = False,
    language: Language = "en",
) -> Report:
    mdp, result = rl.GridWorld(Source.open(world or CLIFF_WORLD), step=-1, slip=0), {}
    working, numbers = Working(say("The cliff")), range(seed, seed + whole_number("seeds", seeds, 1, 100))
    groups = [
        [rl.train(mdp, method, episodes, learning_rate=learning_rate, epsilon=epsilon, seed=n) for n in numbers]
        for method in ("q-learning", "sarsa")
    ]
    view = View(working, mdp, 1)
    working.scenes[0].legend = [(series(n), learning.METHODS[agents[0].method]) for n, agents in enumerate(groups)]
    working.add_step(say("A step costs 1. The cliff costs 100, and leads back to the start."))
    for number, agents in enumerate(groups):
        played, earned = agents[0].play(mdp), np.mean([agent.returns[-1 - episodes // 5 :].mean() for agent in agents])
        facts = {"method": learning.METHODS[agents[0].method], "earned": short(earned, 1)}
        if played.terminated:
            working.add_step(
                say(
                    "{method} learns a path of {count} steps. While still exploring, it earns {earned} an episode.",
                    count=len(played.moments),
                    **facts,
                )
            )
        else:
            working.add_step(
                say("{method} has not found a path yet. While still exploring, it earns {earned} an episode.", **facts)
            )
        view.trace(
            [*(moment.observation for moment in played.moments[:200]), played.last], series(number), 8 * number - 4
        )
        working.answer.append(working.steps[-1].sentence)
        result[agents[0].method] = {
            "path": [mdp.states[moment.observation] for moment in played.moments[:200]],
            "earned": earned,
        }
    working.add_scene(learning.learning_curves(groups, floor=-150))
    return Report(result, working)


TRAIN = Lesson(
    train,
    title=say("Training an agent"),
    summary=say("Q-learning, SARSA, DQN or REINFORCE, on a grid or a Gymnasium environment."),
    idea=say(
        "The agent is told nothing about its world. It acts, partly at random, and learns from the "
        "rewards which actions are worth most."
    ),
    to_try=say(
        "Compare the arrows with those of value iteration. Then try FrozenLake as the environment; or CartPole, "
        "which takes a minute for each seed."
    ),
    example=lambda language: {"episodes": "3000", "seeds": "3"},
    edit=worlds.editor(worlds.FOUR_BY_THREE),
    rival={"method": "sarsa"},
)
WATCH = Lesson(
    watch,
    title=say("Watching an agent"),
    summary=say("Play one episode of a saved agent."),
    idea=say(
        "A trained agent takes the action that it scores highest. In a slippery world, the same "
        "policy gives a different episode each time."
    ),
    to_try=say(
        "With no agent file, one is trained on the spot. Change the seed, under More settings, until it is unlucky."
    ),
    edit=worlds.editor(worlds.FOUR_BY_THREE),
)
CLIFF = Lesson(
    cliff,
    title=say("The cliff"),
    summary=say("See SARSA and Q-learning choose different paths."),
    idea=say(
        "Q-learning learns the best path for an agent that never slips. SARSA learns the best for "
        "the agent that it is, which sometimes acts at random."
    ),
    to_try=say("Lower ε to 0.001. Does SARSA move closer to the edge?"),
    example=lambda language: {"world": CLIFF_WORLD},
    edit=worlds.editor(CLIFF_WORLD),
)
