"""Decisions: Markov chains, MDPs and reinforcement learning. `docs/rl.md` is the manual."""

from tuiyan.rl.agents import Agent, load
from tuiyan.rl.bandits import bandit
from tuiyan.rl.chains import MarkovChain
from tuiyan.rl.formats import read_chain, read_mdp
from tuiyan.rl.grid import GridWorld
from tuiyan.rl.mdp import MDP
from tuiyan.rl.solvers import Solution, evaluate, solve
from tuiyan.rl.training import estimate, train

__all__ = [
    "MDP",
    "Agent",
    "GridWorld",
    "MarkovChain",
    "Solution",
    "bandit",
    "estimate",
    "evaluate",
    "load",
    "read_chain",
    "read_mdp",
    "solve",
    "train",
]
