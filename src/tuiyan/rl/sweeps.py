"""The Bellman backup, over all the states."""

import copy
import math
from typing import Any, Literal

import numpy as np

from tuiyan.core.loops import runner
from tuiyan.core.primitives import prefetch, unsigned

Order = Literal["batch", "forward", "backward"]


def sweep(model: tuple, values: Any, new: Any, policy: Any, is_backward: bool) -> tuple[float, float]:
    """V(s) ← max over a of R(s, a) + γ Σ P(t | s, a) V(t).
    In place, `new` is `values`. Returns the least and the greatest change.
    """
    starts, heads, chances, rewards, discount = model
    count, least, most = len(values), math.inf, -math.inf
    for place in range(count):
        state = unsigned(count - 1 - place if is_backward else place)
        best, action = rewards[state, 0] + discount * _expected(starts, heads, chances, state, values), 0
        for other in range(1, rewards.shape[1]):
            q = rewards[state, other] + discount * _expected(starts, heads, chances, other * count + state, values)
            best, action = q if q > best else best, other if q > best else action
        change = best - values[state]
        least, most = change if change < least else least, change if change > most else most
        new[state], policy[state] = best, action
    return least, most


def _expected(starts: Any, heads: Any, chances: Any, row: int, values: Any) -> float:
    entry, end, total = unsigned(starts[unsigned(row)]), starts[unsigned(row + 1)], 0.0
    while entry + 1 < end:  # Rows are short, so two at a time is as far as unrolling pays.
        first, second = unsigned(heads[unsigned(entry)]), unsigned(heads[unsigned(entry + 1)])
        total += chances[unsigned(entry)] * values[first] + chances[unsigned(entry + 1)] * values[second]
        entry += 2
    return total + chances[unsigned(entry)] * values[unsigned(heads[unsigned(entry)])] if entry < end else total


def _unroll_loops(starts: Any, heads: Any, chances: Any, rewards: Any, discount: float) -> None:
    for action in range(rewards.shape[1]):
        for state in range(len(rewards)):
            row, staying = action * len(rewards) + state, 0.0
            for entry in range(starts[row], starts[row + 1]):
                staying += chances[unsigned(entry)] * (heads[unsigned(entry)] == state)
            if 0 < discount * staying < 1:
                rewards[state, action] /= 1 - discount * staying
                for entry in range(starts[row], starts[row + 1]):
                    chances[entry] *= (heads[entry] != state) / (1 - discount * staying)


def _gather(model: tuple, policy: Any, own: tuple) -> None:
    starts, heads, chances, rewards, _ = model
    count, used = len(policy), 0
    for state in range(count):
        ahead = starts[unsigned(policy[min(state + 16, count - 1)] * count + min(state + 16, count - 1))]
        prefetch(heads, ahead)
        prefetch(chances, ahead)
        row = unsigned(policy[state] * count + state)
        entry, end = unsigned(starts[row]), starts[row + 1]
        while entry < end:
            own[1][unsigned(used)], own[2][unsigned(used)] = heads[unsigned(entry)], chances[unsigned(entry)]
            entry, used = entry + 1, used + 1
        own[0][state + 1], own[3][state, 0] = used, rewards[state, policy[state]]


class Sweeper:
    """With one column of rewards, it evaluates a policy."""

    def __init__(self, matrix: Any, rewards: np.ndarray, discount: float, is_compiled: bool) -> None:
        self.model = matrix.indptr, matrix.indices, matrix.data, rewards.reshape(len(rewards), -1), discount
        self.is_compiled, self.policy = is_compiled, np.zeros(len(rewards), np.int64)
        self.kernel, self.least, self.most = runner(sweep, is_compiled), 0.0, 0.0

    def __call__(self, values: np.ndarray, order: Order = "batch") -> np.ndarray:
        new = np.empty_like(values) if order == "batch" else values.copy()
        self.least, self.most = self.kernel(
            self.model, values if order == "batch" else new, new, self.policy, order == "backward"
        )
        return new

    def follower(self, reused: "Sweeper | None") -> "Sweeper":
        """For the latest policy alone, with its rows side by side."""
        if reused is None:
            (starts, heads, chances, rewards, discount), reused = self.model, copy.copy(self)
            size = np.diff(starts).reshape(rewards.shape[::-1]).max(axis=0).sum()
            rows = np.zeros(len(rewards) + 1, starts.dtype), np.empty(size, heads.dtype), np.empty(size, chances.dtype)
            reused.model, reused.policy = (*rows, np.empty((len(rewards), 1)), discount), self.policy.copy()
        runner(_gather, self.is_compiled)(self.model, self.policy, reused.model)
        return reused

    def unroll_loops(self) -> None:
        """Take an action that may stay put as repeated until it moves. The best values are the same."""
        starts, heads, chances, rewards, discount = self.model
        self.model = starts, heads, chances.copy(), rewards.copy(), discount
        runner(_unroll_loops, self.is_compiled)(*self.model)

    @property
    def change(self) -> float:
        return max(self.most, -self.least)
