"""The planning algorithms. Each yields after every sweep, with a bound on how far its values are from the true ones."""

import copy
import itertools
import math
from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np

from tuiyan.rl.chains import DIRECT, totals
from tuiyan.rl.mdp import MDP
from tuiyan.rl.sweeps import Order, Sweeper

TIE = 1e-11  # As a share of the largest value. With γ = 1, whose equations are ill conditioned, ten times this.
SLOW_MIXING = 0.9  # If a sweep leaves more than this share of the spread, sweeping in place is faster.


class Stage(NamedTuple):
    kind: Literal["backup", "evaluation", "solution", "improvement"]
    values: np.ndarray
    policy: np.ndarray
    error: float = math.inf


def value_iteration(mdp: MDP, values: np.ndarray, order: Order, is_compiled: bool) -> Iterator[Stage]:
    sweep = Sweeper(mdp.matrix, mdp.rewards, mdp.discount, is_compiled)
    while True:
        values = sweep(values, order)
        yield Stage("backup", values, sweep.policy, float(sweep.change) * horizon(mdp))


def policy_evaluation(
    mdp: MDP, policy: np.ndarray, values: np.ndarray, order: Order, is_compiled: bool
) -> Iterator[Stage]:
    sweep = Sweeper(*mdp.following(policy), mdp.discount, is_compiled)
    while True:
        values = sweep(values, order)
        yield Stage("evaluation", values, policy, float(sweep.change) * horizon(mdp))


def policy_iteration(mdp: MDP, policy: np.ndarray, tolerance: float, is_compiled: bool) -> Iterator[Stage]:
    while True:
        values = values_under(mdp, policy, tolerance, is_compiled)  # Evaluate.
        yield Stage("solution", values, policy)
        before, (policy, residual) = policy, improved(mdp, values, policy)  # Improve.
        error = residual * (1 + horizon(mdp))
        yield Stage("improvement", values, policy, min(error, tolerance) if np.array_equal(policy, before) else error)


def modified_policy_iteration(
    mdp: MDP, policy: np.ndarray, sweeps: int, order: Order, is_compiled: bool
) -> Iterator[Stage]:
    values = np.zeros(len(policy))
    while True:
        for stage in itertools.islice(policy_evaluation(mdp, policy, values, order, is_compiled), sweeps):  # Evaluate.
            values = stage.values
            yield stage._replace(error=math.inf)
        policy, residual = improved(mdp, values, policy)  # Improve.
        yield Stage("improvement", values, policy, residual * (1 + horizon(mdp)) if residual else 0)


def improved(mdp: MDP, values: np.ndarray, policy: np.ndarray | None = None) -> tuple[np.ndarray, float]:
    """A state keeps its action unless another is better. Also how far the values are from their own backup."""
    q, slack = mdp.q_values(values), TIE * (10 if mdp.discount == 1 else 1) * abs(values).max()
    best = q.max(axis=1)
    first_best = (q >= best[:, None] - slack).argmax(axis=1)
    if policy is not None and policy.ndim == 1:
        first_best = np.where(q[np.arange(len(q)), policy] >= best - slack, policy, first_best)
    return first_best, float(abs(best - values).max())


def values_under(mdp: MDP, policy: np.ndarray, tolerance: float, is_compiled: bool) -> np.ndarray:
    matrix, rewards = mdp.following(policy)
    if len(rewards) <= DIRECT or mdp.discount > 0.9999:
        return totals(mdp.discount * matrix, rewards)
    stages = fastest(recast(mdp, matrix, rewards), tolerance * (1 - mdp.discount) / 4, is_compiled)
    return next(s.values for s in stages if s.error <= max(tolerance * (1 - mdp.discount) / 4, noise(mdp, s.values)))


def recast(mdp: MDP, matrix: object, rewards: np.ndarray) -> MDP:
    """The same states with other actions; or with one each, if `rewards` is a vector."""
    other, rewards = copy.copy(mdp), rewards.reshape(len(rewards), -1)
    vars(other).update(matrix=matrix, rewards=rewards, actions=range(rewards.shape[1]))
    return other


def horizon(mdp: MDP) -> float:
    """γ / (1 − γ): values that a backup changes by δ are within this times δ of the truth."""
    return mdp.discount / (1 - mdp.discount) if mdp.discount < 1 else 1e300


def noise(mdp: MDP, values: np.ndarray) -> float:
    """The least error that rounding lets a backup show."""
    return 4e-16 * horizon(mdp) * max(values.max(), -values.min())


def fastest(mdp: MDP, tolerance: float, is_compiled: bool) -> Iterator[Stage]:
    """Where the states mix quickly, all the values soon change by nearly the same amount, and the rest of that sum is
    known (MacQueen). Where they do not, as on a grid, sweep in place, to and fro, from the worth of never arriving.
    """
    sweep, values = Sweeper(mdp.matrix, mdp.rewards, mdp.discount, is_compiled), np.zeros(len(mdp.states))
    mixes, reach, before, follow = not mdp.can_end, horizon(mdp), np.full(len(values), -1), None
    while mixes:
        values, spread = sweep(values), sweep.most - sweep.least
        yield Stage("backup", values + (sweep.most + sweep.least) / 2 * reach, sweep.policy, spread / 2 * reach)
        # The more the policy has settled, the more it is worth evaluating.
        unsettled, before = np.count_nonzero(sweep.policy != before) / len(values), sweep.policy.copy()
        enough = max(spread * min(unsettled, 0.2), tolerance / (reach + 1))
        follow = sweep.follower(follow)
        for done in range(1, 200):
            values, left = follow(values), follow.most - follow.least
            if left <= enough or not (mixes := done < 4 or left < spread * SLOW_MIXING**done):
                break
    sweep.unroll_loops()
    usual = np.median(mdp.rewards[:: 1 + len(values) // 1000].max(axis=1))
    values = np.full(len(values), min(usual, 0.0) * min(1 + reach, len(values)))
    for is_backward in itertools.cycle((False, True)):
        values = sweep(values, "backward" if is_backward else "forward")
        yield Stage("backup", values, sweep.policy, sweep.change * reach)
