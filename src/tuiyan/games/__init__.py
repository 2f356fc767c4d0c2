"""Games: minimax, alpha-beta and Monte Carlo tree search. `docs/games.md` is the manual."""

from tuiyan.games.analysis import Opinion, analyse
from tuiyan.games.game import Game, Traits
from tuiyan.games.lookahead.solvers import Decision, alphabeta, minimax
from tuiyan.games.matches import Match, match
from tuiyan.games.matrix import Equilibrium, equilibrium
from tuiyan.games.planning import Journey, plan
from tuiyan.games.rules.connect_four import ConnectFour
from tuiyan.games.rules.in_a_row import Gomoku
from tuiyan.games.rules.nim import Nim
from tuiyan.games.rules.othello import Othello
from tuiyan.games.rules.robot import Robot
from tuiyan.games.rules.tic_tac_toe import SymmetricTicTacToe, TicTacToe
from tuiyan.games.rules.tree import GameTree
from tuiyan.games.sampling.rules import PUCT, UCT
from tuiyan.games.sampling.solvers import MCTS, Estimate, mcts

__all__ = [
    "MCTS",
    "PUCT",
    "UCT",
    "ConnectFour",
    "Decision",
    "Equilibrium",
    "Estimate",
    "Game",
    "GameTree",
    "Gomoku",
    "Journey",
    "Match",
    "Nim",
    "Opinion",
    "Othello",
    "Robot",
    "SymmetricTicTacToe",
    "TicTacToe",
    "Traits",
    "alphabeta",
    "analyse",
    "equilibrium",
    "match",
    "mcts",
    "minimax",
    "plan",
]
