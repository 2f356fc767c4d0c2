"""Learning a table from experience. The same loops run on a known model, compiled, and on any environment."""

import math
from typing import Any

import numpy as np

from tuiyan.core.dice import Dice
from tuiyan.core.native import native
from tuiyan.core.primitives import unsigned


def control(env: Any, table: "QTable", dice: Dice, returns: Any, longest: int) -> int:
    """Q-learning or SARSA, for as many episodes as `returns` has room for. Returns the number of steps."""
    steps = 0
    for episode in range(len(returns)):
        state, total = env.reset(dice), 0.0
        action = table.choose(state, dice)
        for _ in range(longest):
            onward, reward, terminated, truncated = env.step(state, action, dice)
            following = table.choose(onward, dice) if table.is_on_policy else -1
            table.update(state, action, table.target(reward, onward, following, terminated))
            total, steps = total + reward, steps + 1
            if terminated or truncated:
                break
            state, action = onward, following if table.is_on_policy else table.choose(onward, dice)
        returns[episode] = total
    return steps


def predict(
    env: Any, table: "QTable", policy: Any, dice: Dice, episodes: int, visited: Any, rewards: Any, by_returns: bool
) -> None:
    """A policy's values, in a table of one column: by TD(0), or by the returns of first visits (Monte Carlo)."""
    for _ in range(episodes):
        state, length, terminated, truncated = env.reset(dice), 0, False, False
        while not (terminated or truncated or length == len(visited)):
            action, draw = 0, dice.uniform()
            while draw >= policy[state, action]:  # Its rows are running totals.
                action += 1
            onward, reward, terminated, truncated = env.step(state, action, dice)
            if not by_returns:
                table.update(state, 0, table.target(reward, onward, 0, terminated))
            table.note_visit(state, length)
            visited[length], rewards[length], state, length = state, reward, onward, length + 1
        total = 0.0 if terminated else table.q[state, 0]  # A run that was only cut short still has a future.
        for step in range(length - 1, -1, -1):
            total = rewards[step] + table.discount * total
            if table.was_first_visit(visited[step], step) and by_returns:
                table.update(visited[step], 0, total)


@native
class QTable:
    """With a `rate` of 0, the n-th update of an entry has the rate 1 / n^`power`."""

    def __init__(
        self, allowed: np.ndarray, discount: float, rate: float, power: float, epsilon: float, is_on_policy: bool
    ) -> None:
        self.q, self.visits = np.where(allowed, 0.0, -np.inf), np.zeros(allowed.shape, np.int64)
        self.discount, self.rate, self.power, self.is_on_policy = (
            float(discount),
            float(rate),
            float(power),
            is_on_policy,
        )
        self.epsilon, self.first_visits = np.array([float(epsilon)]), np.full(len(allowed), -1)
        self.rates = np.arange(1, 4097) ** -self.power

    def target(self, reward: float, onward: int, following: int, terminated: bool) -> float:
        """Only termination cuts off the future. Truncation does not."""
        if terminated:
            return reward
        return reward + self.discount * (self.q[unsigned(onward), following] if following >= 0 else self.best(onward))

    def update(self, state: int, action: int, target: float) -> None:
        state, action = unsigned(state), unsigned(action)
        self.q[state, action] += self.next_rate(state, action) * (target - self.q[state, action])
        self.visits[state, action] += 1

    def next_rate(self, state: int, action: int) -> float:
        done = unsigned(self.visits[state, action])
        return self.rate if self.rate else self.rates[done] if done < len(self.rates) else (done + 1.0) ** -self.power

    def best(self, state: int) -> float:
        best = -math.inf
        for action in range(self.q.shape[1]):
            best = max(best, self.q[unsigned(state), action])
        return best

    def choose(self, state: int, dice: Dice) -> int:
        """ε-greedy. Equally good actions are equally likely."""
        row, count = self.q[unsigned(state)], 0
        least = -1e308 if dice.uniform() < self.epsilon[0] else self.best(state)
        for action in range(len(row)):
            count += row[action] >= least
        skipped, chosen = dice.below(int(count)), 0
        for action in range(len(row)):
            skipped -= row[action] >= least
            chosen += skipped >= 0
        return int(chosen)

    def note_visit(self, state: int, step: int) -> None:
        if self.first_visits[state] < 0:
            self.first_visits[state] = step

    def was_first_visit(self, state: int, step: int) -> bool:
        is_first = self.first_visits[state] == step
        self.first_visits[state] = -1 if is_first else self.first_visits[state]
        return is_first
