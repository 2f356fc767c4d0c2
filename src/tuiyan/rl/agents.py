"""A trained agent: acting, being watched, and its file."""

import os
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

from tuiyan.core.errors import InputError, quoted, whole_number
from tuiyan.core.language import say
from tuiyan.files.models import DAMAGED, read_model, write_model
from tuiyan.files.source import PathOrSource, Source

LONGEST = 1000  # Steps of an episode, unless the environment has a limit of its own.


class Moment(NamedTuple):
    observation: Any
    action: int
    reward: float


class Episode(NamedTuple):
    moments: list[Moment]
    last: Any
    terminated: bool

    @property
    def total(self) -> float:
        return sum(moment.reward for moment in self.moments)


@dataclass(frozen=True, eq=False)
class Agent:
    """What `train` learned. Acting needs no PyTorch.

    - `q`: a table of states × actions; or None, and `layers` has a network's weights and biases in turn.
    - `returns`: of each training episode. `steps` counts the steps of them all.
    - `env_name`: Gymnasium's name for its environment, which `play` and `score` use by default.
    - `status`: "limit" if training ran out of time.
    """

    method: str
    env_name: str | None
    returns: np.ndarray = field(repr=False)
    steps: int
    q: np.ndarray | None = field(default=None, repr=False)
    layers: list[np.ndarray] = field(default_factory=list, repr=False)
    status: Literal["trained", "limit"] = "trained"

    @property
    def policy(self) -> np.ndarray:
        """The number of the best action in each state, for a table."""
        assert self.q is not None, "Only a table has a policy for every state."
        return self.q.argmax(axis=1)

    def scores(self, observation: Any, space: Any) -> np.ndarray:
        """Each action's value or, for REINFORCE, its logit."""
        from gymnasium import spaces

        from tuiyan.rl.environments import state_number

        return (
            forward(self.layers, spaces.flatten(space, observation))
            if self.q is None
            else self.q[state_number(space, observation)]
        )

    def play(self, env: Any = None, seed: int = 0) -> Episode:
        """One episode of its best actions, with `moments` (observation, action, reward), `total` and `terminated`. An
        environment with a `render_mode` of "human" shows it.
        """
        env = self._fitting(env)
        observation, moments = env.reset(seed=whole_number("seed", seed))[0], []
        for _ in range(longest_in(env)):
            action = int(self.scores(observation, env.observation_space).argmax())
            onward, reward, terminated, truncated, _ = env.step(action + int(env.action_space.start))
            moments.append(Moment(observation, action, float(reward)))
            observation = onward
            if terminated or truncated:
                break
        return Episode(moments, observation, bool(terminated))

    def score(self, env: Any = None, episodes: int = 100, seed: int = 0) -> float:
        """The mean return of so many episodes of its best actions."""
        env = self._fitting(env)
        return float(
            np.mean([self.play(env, seed + number).total for number in range(whole_number("episodes", episodes, 1))])
        )

    def _fitting(self, env: Any) -> Any:
        from gymnasium import spaces

        from tuiyan.rl.environments import action_count, opened, table_shape

        if env is None and self.env_name is None:
            raise InputError(say("This agent learned in a world of your own. Give that world too."), "env")
        env = opened(self.env_name if env is None else env)
        own = self.q.shape if self.q is not None else (len(self.layers[0].T), len(self.layers[-1]))
        states = (
            spaces.flatdim(env.observation_space)
            if self.q is None
            else np.prod(table_shape(env.observation_space) or 0)
        )
        if own != (states, action_count(env)):
            raise InputError(say("This agent learned in a world with other states or actions."), "env")
        return env

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a model file for `rl.load`."""
        learned = {"q": self.q, "layers": {str(number): layer for number, layer in enumerate(self.layers)}}
        write_model(
            path,
            "Agent",
            {"method": self.method, "env_name": self.env_name, "returns": self.returns, "steps": self.steps} | learned,
        )


def forward(layers: list[np.ndarray], x: np.ndarray) -> np.ndarray:
    x = np.asarray(x, np.float32)
    for weights, biases in zip(layers[:-2:2], layers[1:-2:2], strict=True):
        x = np.maximum(weights @ x + biases, 0)
    return layers[-2] @ x + layers[-1]


def longest_in(env: Any) -> int:
    return getattr(getattr(env, "spec", None), "max_episode_steps", None) or getattr(env, "longest", LONGEST)


def load(path: PathOrSource) -> Agent:
    """The agent that `Agent.save` wrote."""
    source = Source.open(path)
    kind, stored = read_model(source)
    if kind != "Agent":
        raise source.error(say("This file holds a {kind}, which is not an agent.", kind=quoted(kind)))
    try:
        stored["layers"] = [stored["layers"][str(number)] for number in range(len(stored["layers"]))]
        agent = Agent(**stored)
        forward(agent.layers, np.zeros(agent.layers[0].shape[1])) if agent.q is None else agent.q.argmax(axis=1)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise source.error(DAMAGED) from None
    return agent
