"""The lessons of the decisions chapter."""

from tuiyan.lessons.rl.agents import CLIFF, TRAIN, WATCH, cliff, train, watch
from tuiyan.lessons.rl.experience import BANDIT, EPISODE, ESTIMATE, bandit, episode, estimate
from tuiyan.lessons.rl.planning import CHAIN, ITERATE, SOLVE, chain, iterate, solve

LESSONS = [CHAIN, SOLVE, ITERATE, BANDIT, ESTIMATE, EPISODE, CLIFF, TRAIN, WATCH]
__all__ = ["LESSONS", "bandit", "chain", "cliff", "episode", "estimate", "iterate", "solve", "train", "watch"]
