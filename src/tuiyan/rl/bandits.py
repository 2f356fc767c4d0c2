"""Bandits: arms that pay 1 with unknown probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from tuiyan.core.errors import InputError, in_range, one_of, whole_number
from tuiyan.core.language import say
from tuiyan.core.progress import report

Strategy = Literal["greedy", "epsilon-greedy", "ucb"]
STRATEGIES: tuple[Strategy, ...] = ("greedy", "epsilon-greedy", "ucb")


@dataclass(frozen=True)
class Pulls:
    regret: np.ndarray = field(
        repr=False
    )  # After each pull: the mean, over the runs, of what the best arm would have added.
    counts: np.ndarray  # Each arm's mean number of pulls.
    first_run: list[tuple[int, float]] = field(repr=False)  # Its first arms and rewards.


def scores(wins: np.ndarray, counts: np.ndarray, exploration: float) -> np.ndarray:
    """Q + c √(ln t / n). An arm that has never been pulled comes first."""
    pulled, time = np.maximum(counts, 1), np.maximum(counts.sum(axis=-1, keepdims=True), 1)
    return np.where(counts, wins / pulled + exploration * np.sqrt(np.log(time) / pulled), np.inf)


def bandit(
    arms: Sequence[float],
    strategy: Strategy = "ucb",
    pulls: int = 1000,
    *,
    epsilon: float = 0.1,
    exploration: float = 1.0,
    runs: int = 100,
    seed: int = 0,
) -> Pulls:
    """Play `runs` times, side by side, on arms that pay 1 with these probabilities. Of equal arms, the first is pulled.

    `epsilon` is for "epsilon-greedy", and `exploration` is UCB's c in Q + c √(ln t / n). The result has the mean
    `regret` after each pull, and each arm's mean `counts` of pulls.
    """
    if not 2 <= len(arms) <= 1000:
        raise InputError(say("A bandit has from 2 to 1,000 arms."), "arms")
    chances, random = (
        np.array([in_range("arms", arm, 0, 1) for arm in arms], float),
        np.random.default_rng(whole_number("seed", seed)),
    )
    epsilon = in_range("epsilon", epsilon, 0, 1) * (one_of("strategy", strategy, STRATEGIES) == "epsilon-greedy")
    bonus, every = (
        in_range("exploration", exploration, 0, 1e6) * (strategy == "ucb"),
        np.arange(whole_number("runs", runs, 1, 10**4)),
    )
    (wins, counts), losses, first_run = (
        np.zeros((2, runs, len(arms))),
        np.zeros(whole_number("pulls", pulls, 1, 10**6)),
        [],
    )
    for pull in range(pulls):
        explores, pays = random.random((2, runs))
        arm = np.where(
            explores < epsilon, random.integers(len(arms), size=runs), scores(wins, counts, bonus).argmax(axis=1)
        )
        rewards = pays < chances[arm]
        wins[every, arm] += rewards
        counts[every, arm] += 1
        losses[pull] = chances.max() - chances[arm].mean()
        first_run += [(int(arm[0]), float(rewards[0]))] * (pull < 30)
        report(say("Step {number:,}", number=pull), pull / pulls)
    return Pulls(np.cumsum(losses), counts.mean(axis=0), first_run)
