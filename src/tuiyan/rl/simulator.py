"""Drawing experience from a known model."""

import numpy as np

from tuiyan.core.dice import Dice
from tuiyan.core.native import native
from tuiyan.core.primitives import unsigned
from tuiyan.rl.mdp import MDP


@native
class Simulator:
    """Like any environment here, it has `allowed` actions, `reset` and `step`."""

    def __init__(self, mdp: MDP) -> None:
        outcomes, (self.count, self.width) = mdp.outcomes, mdp.rewards.shape
        rows = outcomes.state.astype(np.int64) * self.width + outcomes.action
        order = np.argsort(rows, kind="stable")
        order = order[outcomes.probability[order] > 0]
        self.starts = np.searchsorted(rows[order], np.arange(mdp.rewards.size + 1))
        self.onward, self.chances = outcomes.onward[order].astype(np.int64), outcomes.probability[order].astype(float)
        self.rewards, self.ends = outcomes.reward[order].astype(float), outcomes.ends[order]
        self.allowed, self.firsts = mdp.rewards > -np.inf, np.flatnonzero(mdp.start)
        self.first_chances = np.cumsum(mdp.start[self.firsts])

    def reset(self, dice: Dice) -> int:
        low, high, draw = 0, len(self.firsts) - 1, dice.uniform()
        while low < high:
            middle = (low + high) >> 1
            low, high = (middle + 1, high) if self.first_chances[middle] <= draw else (low, middle)
        return int(self.firsts[low])

    def step(self, state: int, action: int, dice: Dice) -> tuple[int, float, bool, bool]:
        """The next state, the reward, and whether the episode has terminated or been truncated."""
        row = unsigned(state * self.width + action)
        entry, last = unsigned(self.starts[row]), self.starts[row + 1] - 1
        if entry > last:
            return state, 0.0, True, False
        draw = dice.uniform() if entry < last else 0.0
        while entry < last and draw >= self.chances[entry]:
            draw, entry = draw - self.chances[entry], unsigned(entry + 1)
        return int(self.onward[entry]), float(self.rewards[entry]), bool(self.ends[entry]), False
