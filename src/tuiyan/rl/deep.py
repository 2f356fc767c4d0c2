"""DQN and REINFORCE, with PyTorch. The environment is played through NumPy views of the same weights."""

import contextlib
import copy
import itertools
import math
import time
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from gymnasium import spaces

from tuiyan.core.errors import InputError, whole_number
from tuiyan.core.language import say
from tuiyan.core.progress import report
from tuiyan.rl.agents import Agent, forward, longest_in
from tuiyan.rl.environments import action_count

MOST_INPUTS, TRIAL_EPISODES, LONGEST_GRADIENT = 10_000, 20, 10


def dqn(
    env: Any,
    *,
    steps: int = 100_000,
    hidden: Sequence[int] = (256, 256),
    learning_rate: float = 2.3e-3,
    batch_size: int = 64,
    train_every: int = 256,
    updates: int = 128,
    warm_up: int = 1000,
    memory: int = 100_000,
    exploring: int = 8000,
    last_epsilon: float = 0.04,
    discount: float = 0.99,
    **run_options: Any,
) -> Agent:
    """Every `train_every` steps, make `updates` steps of descent towards targets from the network as it then stands."""
    run = _Run(env, "dqn", hidden, learning_rate, steps, **run_options)
    size = min(whole_number("memory", memory, 1), steps, 2**27 // run.inputs)
    before, after = np.zeros((2, size, run.inputs), np.float32)
    actions, rewards, goes_on = np.zeros(size, np.int64), *np.zeros((2, size), np.float32)
    while not run.is_over():
        for _ in range(train_every):
            place, epsilon = run.steps % size, max(1 - (1 - last_epsilon) * run.steps / exploring, last_epsilon)
            explores = run.steps < warm_up or run.random.random() < epsilon
            before[place], actions[place] = (
                run.state,
                run.random.integers(run.width) if explores else run.scores().argmax(),
            )
            after[place], rewards[place], terminated, _ = run.step(actions[place])
            goes_on[place] = not terminated  # A truncated episode still has a future.
        if run.steps > warm_up:
            rows = run.random.integers(min(run.steps, size), size=(updates, batch_size))
            s, a, r, on = (torch.from_numpy(each[rows]) for each in (before, actions, rewards, goes_on))
            drawn, places = np.unique(rows, return_inverse=True)
            with torch.no_grad():  # All at once and beforehand, which is what a target network is for.
                targets = r + discount * on * run.network(torch.from_numpy(after[drawn])).amax(dim=1)[places]
            for batch in zip(s, a[:, :, None], targets[:, :, None], strict=True):
                run.descend(torch.nn.functional.smooth_l1_loss(run.network(batch[0]).gather(1, batch[1]), batch[2]))
    return run.agent()


def reinforce(
    env: Any,
    *,
    steps: int = 400_000,
    hidden: Sequence[int] = (64,),
    learning_rate: float = 0.01,
    batch_episodes: int = 5,
    discount: float = 0.99,
    **run_options: Any,
) -> Agent:
    """Make each action likelier in proportion to how far the return after it was above the mean."""
    run = _Run(env, "reinforce", hidden, learning_rate, steps, **run_options)
    while not run.is_over():
        states, actions, returns = [], [], []
        for _ in range(batch_episodes):
            rewards, terminated, truncated = [], False, False
            while not (terminated or truncated):
                states.append(run.state)
                actions.append((run.scores() + run.random.gumbel(size=run.width)).argmax())  # A draw from the softmax.
                _, reward, terminated, truncated = run.step(actions[-1])
                rewards.append(reward)
            future = (
                0 if terminated else np.mean(rewards) * min(1 / max(1 - discount, 1e-9), len(rewards))
            )  # Were it to go on so.
            returns += list(
                itertools.accumulate(rewards[::-1], lambda total, reward: reward + discount * total, initial=future)
            )[:0:-1]
        advantages = torch.tensor(
            (np.array(returns) - np.mean(returns)) / (np.std(returns) + 1e-3), dtype=torch.float32
        )
        surprises = torch.nn.functional.cross_entropy(
            run.network(torch.from_numpy(np.array(states))), torch.tensor(actions), reduction="none"
        )
        run.descend((advantages * surprises).mean())
    return run.agent()


class _Run:
    """Every `trial_every` steps the greedy policy is tried on a copy of the environment. The best so far is kept, since
    these methods often get worse again, and training stops if it clears the environment's own bar.
    """

    def __init__(
        self,
        env: Any,
        method: str,
        hidden: Sequence[int],
        rate: float,
        steps: int,
        seed: int = 0,
        time_limit: float = math.inf,
        episodes: float = math.inf,
        trial_every: int | None = 2500,
    ) -> None:
        self.env, self.method, self.width, self.inputs = (
            env,
            method,
            action_count(env),
            spaces.flatdim(env.observation_space),
        )
        if self.inputs > MOST_INPUTS:
            raise InputError(say("An observation may have at most {most:,} numbers.", most=MOST_INPUTS), "env")
        with torch.random.fork_rng([]):
            torch.manual_seed(seed)
            layers = [torch.nn.Linear(*sizes) for sizes in itertools.pairwise([self.inputs, *hidden, self.width])]
        self.network = torch.nn.Sequential(
            *[part for layer in layers for part in (layer, torch.nn.ReLU(inplace=True))][:-1]
        )
        self.parameters, self.random = list(self.network.parameters()), np.random.default_rng(seed)
        self.weights = torch.nn.utils.parameters_to_vector(self.parameters).detach()
        torch.nn.utils.vector_to_parameters(self.weights, self.parameters)  # As views: one tensor is quicker to update.
        self.optimiser = torch.optim.Adam([self.weights], rate, fused=True)
        self.layers = [each.detach().numpy() for each in self.parameters]
        self.trial_env, self.trial_every, self.tried_at = trial_every and copy.deepcopy(env), trial_every, 0
        self.most_steps, self.most_episodes, self.deadline = (
            whole_number("steps", steps, 1),
            episodes,
            time.perf_counter() + time_limit,
        )
        self.steps, self.length, self.total, self.returns = 0, 0, 0.0, list[float]()
        self.best, self.best_layers, self.longest = -math.inf, self.layers, longest_in(env)
        self.state = self._flat(env.reset(seed=seed)[0])

    def _flat(self, observation: Any) -> np.ndarray:
        return np.array(spaces.flatten(self.env.observation_space, observation), np.float32)

    def scores(self) -> np.ndarray:
        return forward(self.layers, self.state)

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool]:
        observation, reward, terminated, truncated, _ = self.env.step(int(action + self.env.action_space.start))
        self.steps, self.length, self.total = self.steps + 1, self.length + 1, self.total + float(reward)
        onward = self.state = self._flat(observation)
        if terminated or (truncated := truncated or self.length >= self.longest):
            self.returns.append(self.total)
            self.state, self.length, self.total = self._flat(self.env.reset()[0]), 0, 0.0
        return onward, float(reward), terminated, truncated

    def descend(self, loss: Any) -> None:
        gradient = torch.cat([each.ravel() for each in torch.autograd.grad(loss, self.parameters)])
        length = float(gradient @ gradient) ** 0.5
        self.weights.grad = gradient if length <= LONGEST_GRADIENT else gradient * (LONGEST_GRADIENT / length)
        self.optimiser.step()

    def is_over(self) -> bool:
        recent = np.mean(self.returns[-20:] or [0])
        report(
            say("Step {number:,}: recent returns {mean}", number=self.steps, mean=round(recent, 1)),
            self.steps / self.most_steps,
        )
        is_spent = (
            self.steps >= self.most_steps
            or len(self.returns) >= self.most_episodes
            or time.perf_counter() > self.deadline
        )
        if self.trial_every and (is_spent or self.steps - self.tried_at >= self.trial_every):
            current, self.tried_at = Agent(self.method, None, np.zeros(0), 0, layers=self.layers), self.steps
            if (score := current.score(self.trial_env, TRIAL_EPISODES, 10**6 + self.steps)) > self.best:
                self.best, self.best_layers = score, [layer.copy() for layer in self.layers]
        bar = getattr(self.env.spec, "reward_threshold", None)
        return is_spent or (bar is not None and self.best >= bar + 0.04 * abs(bar))

    def agent(self) -> Agent:
        is_late = time.perf_counter() > self.deadline
        return Agent(
            self.method,
            self.env.spec and self.env.spec.id,
            np.array(self.returns),
            self.steps,
            None,
            self.best_layers,
            "limit" if is_late else "trained",
        )


@contextlib.contextmanager
def one_thread() -> Iterator[None]:
    """These networks are too small to gain from more."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)
