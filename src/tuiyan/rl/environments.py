"""To and from Gymnasium."""

import math
import re
import warnings
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from tuiyan.core.dice import Dice
from tuiyan.core.errors import InputError, quoted, suggestion
from tuiyan.core.language import say, sentences
from tuiyan.rl.mdp import MDP
from tuiyan.rl.simulator import Simulator

MOST_TABLE_CELLS = 10**8


def opened(env: Any, **options: Any) -> Any:
    """An environment, from itself, an MDP or a registered name. With no version, the name means the latest."""
    if isinstance(env, MDP):
        return env.as_env()
    if isinstance(env, gymnasium.Env):
        return env
    # Only what is registered: Gymnasium would import any module that a name begins with.
    known = {
        spelling.lower(): name
        for name in sorted(gymnasium.registry)
        for spelling in (name, re.sub(r"-v\d+$", "", name))
    }
    if (name := known.get(str(env).strip().lower())) is None:
        raise InputError(
            sentences(say("There is no environment {name}.", name=quoted(env)), suggestion(env, gymnasium.registry)),
            "env",
        )
    try:
        with warnings.catch_warnings(action="ignore"):
            env = gymnasium.make(name, **options)
            if options:
                env.reset()  # A window fails only now, if pygame is missing.
            return env
    except (gymnasium.error.Error, ImportError) as error:
        raise InputError(say("{field}: {message}", field=name, message=str(error)), "env") from None


def action_count(env: Any) -> int:
    if not isinstance(env.action_space, spaces.Discrete):
        raise InputError(say("These methods need an environment with a few separate actions."), "env")
    return int(env.action_space.n)


def table_shape(space: Any) -> tuple[int, ...] | None:
    """None if the observations cannot be counted."""
    parts = space.spaces if isinstance(space, spaces.Tuple) else [space]
    if all(isinstance(part, spaces.Discrete) for part in parts):
        return tuple(int(part.n) for part in parts)
    return tuple(space.nvec.ravel().tolist()) if isinstance(space, spaces.MultiDiscrete) else None


def state_number(space: Any, observation: Any) -> int:
    if isinstance(space, spaces.Discrete):
        return int(observation - space.start)
    starts = [part.start for part in space.spaces] if isinstance(space, spaces.Tuple) else space.start.ravel()
    return int(np.ravel_multi_index(tuple(np.ravel(observation) - starts), table_shape(space) or ()))


class Numbered:
    """A Gymnasium environment as the tabular methods want one."""

    def __init__(self, env: Any) -> None:
        shape, self.env, self.is_seeded = table_shape(env.observation_space), env, False
        if shape is None or math.prod(shape) * action_count(env) > MOST_TABLE_CELLS:
            raise InputError(say("This environment has too many states for a table. Use dqn or reinforce."), "method")
        self.allowed = np.ones((math.prod(shape), action_count(env)), bool)

    def reset(self, dice: Dice) -> int:
        seed, self.is_seeded = None if self.is_seeded else dice.below(2**30), True
        return state_number(self.env.observation_space, self.env.reset(seed=seed)[0])

    def step(self, state: int, action: int, dice: Dice) -> tuple[int, float, bool, bool]:
        observation, reward, terminated, truncated, _ = self.env.step(int(action + self.env.action_space.start))
        return state_number(self.env.observation_space, observation), float(reward), terminated, truncated


class World(gymnasium.Env):
    """An MDP as an environment. `info["action_mask"]` has the allowed actions; any other does nothing."""

    def __init__(self, mdp: MDP, longest: int) -> None:
        self.mdp, self.longest, self._simulator = mdp, longest, Simulator(mdp)
        self.observation_space, self.action_space = spaces.Discrete(len(mdp.states)), spaces.Discrete(len(mdp.actions))

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[int, dict]:
        super().reset(seed=seed)
        self._dice, self._steps = Dice(False, int(self.np_random.integers(2**62))), 0
        self._state = self._simulator.reset(self._dice)
        return self._state, self._info()

    def step(self, action: int) -> tuple[int, float, bool, bool, dict]:
        reward, terminated, self._steps = 0.0, False, self._steps + 1
        if self._simulator.allowed[self._state, action]:
            self._state, reward, terminated, _ = self._simulator.step(self._state, int(action), self._dice)
        return self._state, reward, terminated, self._steps >= self.longest and not terminated, self._info()

    def _info(self) -> dict:
        return {"action_mask": self._simulator.allowed[self._state].astype(np.int8)}
