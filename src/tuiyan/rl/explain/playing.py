"""An agent at work."""

import dataclasses
from typing import Any

import numpy as np

from tuiyan.core.language import listing, say
from tuiyan.rl.agents import Agent, Episode, Moment
from tuiyan.rl.explain.views import View, action_name
from tuiyan.rl.grid import CLIFF, GridWorld
from tuiyan.rl.mdp import MDP
from tuiyan.working import Working
from tuiyan.working.figures import curves, short, some
from tuiyan.working.scenes import Canvas
from tuiyan.working.timeline import Frames


def watch(working: Working, agent: Agent, episode: Episode, env: Any) -> None:
    """Adds a picture of the episode, and a step for each of its moments."""
    mdp: MDP | None = getattr(env, "mdp", None)
    frames, name, shown = Frames(), env.spec.id if env.spec else "", episode.moments[:200]
    last = episode.last
    if agent.q is not None and (toy := _as_grid(name, env.unwrapped)):
        mdp, states, actions = toy
        agent, last = dataclasses.replace(agent, q=agent.q[states][:, actions]), states.index(last)
        shown = [Moment(states.index(state), actions.index(action), reward) for state, action, reward in shown]
    if mdp is not None and agent.q is not None:
        view = View(working, mdp, abs(agent.q.max(axis=1)).max(), is_editable=not name)
        view.show(agent.q.max(axis=1), agent.policy)
    elif name.startswith("CartPole"):
        canvas = working.add_scene(Canvas(say("Episode"), 600, 220))
        canvas.add("line", (0, 190, 600, 190), "closed")
    else:
        sums = np.cumsum([0, *(moment.reward for moment in shown)])
        chart = working.add_scene(
            curves(say("Episode"), (say("Step"), say("Return")), range(len(sums)), [(None, sums)], 0)
        )
    for number, (observation, action, reward) in enumerate(shown):
        place = mdp.states[observation] if mdp else some(list(map(short, np.ravel(observation))))
        values = some(
            [
                listing([action_name(mdp, each), short(score)], " ") if mdp else short(score)
                for each, score in enumerate(agent.scores(observation, env.observation_space))
                if score > -np.inf
            ]
        )
        said = say(
            "At {state}, the actions score {values}. It takes {action}, and gets {reward}.",
            state=place,
            values=values,
            action=action_name(mdp, action) if mdp else action,
            reward=reward,
        )
        working.add_step(said)
        if mdp is not None and agent.q is not None:
            view.point_at(observation)
        elif name.startswith("CartPole"):
            x, angle = 300 + 115 * observation[0], observation[2]
            pole = canvas.add("line", (x, 165, x + 130 * np.sin(angle), 165 - 130 * np.cos(angle)), "current")
            frames.show([canvas.add("box", (x - 30, 162, 60, 26, 4), "open"), pole])
        else:
            frames.show([chart.add_dot((number + 1, sums[number + 1]), "current", 6)])
    facts = {"count": len(episode.moments), "total": short(episode.total)}
    working.add_step(
        say("The episode ends after {count:,} {count:step|steps}, with a return of {total}.", **facts)
        if episode.terminated
        else say("The episode is cut short after {count:,} {count:step|steps}, with a return of {total}.", **facts)
    )
    if mdp is not None and agent.q is not None:
        view.point_at(last)


def _as_grid(name: str, env: Any) -> tuple[GridWorld, list[int], list[int]] | None:
    """A grid to draw the environment on, with Gymnasium's numbers for that grid's states and actions."""
    if name.startswith("FrozenLake"):
        letters, actions = env.desc.astype(str), [3, 2, 1, 0]
        world = GridWorld("\n".join(map(" ".join, letters)).replace("F", ".").replace("H", "G"))
        world.marks[letters == "H"] = "H"
    elif name.startswith("CliffWalking"):
        world, actions = GridWorld(CLIFF), [0, 1, 2, 3]
    else:
        return None
    return world, (world.cells @ (world.marks.shape[1], 1)).tolist(), actions
