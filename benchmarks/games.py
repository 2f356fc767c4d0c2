"""Games beside their peers: `python benchmarks/games.py [section …]`. Every answer is checked."""

import csv
import re
import time
import tracemalloc

import easyAI
import pyspiel
from bitbully import bitbully_core
from harness import DATA, duration, main, race, show

from tuiyan import games

BOARDS = {"connect_four": games.ConnectFour(), "othello": games.Othello(), "gomoku": games.Gomoku()}
CONNECT_FOUR_SETS = {"L3_R1": 500, "L2_R1": 500, "L2_R2": 500, "L1_R1": 500, "L1_R2": 100, "L1_R3": 12}


def bot(name, simulations, seed):
    """With its solver on, as ours is. Its rewards span 2 and ours 1, so its usual constant, 2, equals our default."""
    evaluator = pyspiel.RandomRolloutEvaluator(1, seed)
    return pyspiel.MCTSBot(pyspiel.load_game(name), evaluator, 2.0, simulations, 4000, True, seed, False)


def sampling():
    """MCTS from the start, on one thread, beside OpenSpiel's C++ MCTSBot; the time is for one simulation"""
    for name, game in BOARDS.items():
        start = pyspiel.load_game(name).new_initial_state()
        for count in (1000, 100_000 if name == "connect_four" else 20_000):
            contenders = {
                "tuiyan": lambda game=game, count=count: games.mcts(game, simulations=count, engine="compiled"),
                "OpenSpiel": lambda name=name, count=count, start=start: bot(name, count, 0).step(start),
            }
            times, found = race(contenders, rounds=3, seconds=2)
            assert found["tuiyan"].simulations == count
            show(f"{name}, {count:,} simulations", times, per=count)
    game = BOARDS["connect_four"]
    tracemalloc.start()
    nodes = games.mcts(game, simulations=10**6).nodes
    print(f"memory: {tracemalloc.get_traced_memory()[1] / nodes:.1f} bytes a node")
    tracemalloc.stop()
    times, _ = race({n: lambda n=n: games.mcts(game, simulations=10**6, threads=n) for n in (1, 2)}, rounds=3)
    print(f"two threads: {times[1] / times[2]:.2f}x one")


def their_state(name, moves):
    state = pyspiel.load_game(name).new_initial_state()
    for move in moves:
        state.apply_action(move)
    return state


class Remembering(games.Game):
    """A game whose states also hold the moves so far, which OpenSpiel needs."""

    def __init__(self, game):
        self.game, self.traits = game, game.traits

    def start(self):
        return self.game.start(), ()

    def moves(self, state):
        return self.game.moves(state[0])

    def play(self, state, move):
        return self.game.play(state[0], move), (*state[1], move)

    def is_over(self, state):
        return self.game.is_over(state[0])

    def score(self, state):
        return self.game.score(state[0])


def told(found):
    low, high = found.interval
    return f"+{found.wins} ={found.draws} -{found.losses}, score {found.score:.0%} ({low:.0%} to {high:.0%})"


def strength():
    """our MCTS against OpenSpiel's at equal simulations"""
    for name, simulations, count in (("connect_four", 1000, 300), ("othello", 100, 500), ("gomoku", 1000, 40)):

        def ours(game, state, seed, simulations=simulations):
            return games.mcts(game.game, state[0], simulations, seed=seed, engine="compiled").move

        def theirs(game, state, seed, name=name, simulations=simulations):
            return bot(name, simulations, seed).step(their_state(name, state[1]))

        print(f"{name}, {simulations} simulations:", told(games.match(Remembering(BOARDS[name]), ours, theirs, count)))


def engines():
    """the alpha-beta engines, at a fiftieth of a second a move, against stand-ins for a casual player"""
    for name in ("gomoku", "othello"):
        games.alphabeta(BOARDS[name], depth=2, engine="compiled")
        for casual in ("alphabeta:2", "mcts:5000"):
            print(f"{name} against {casual}:", told(games.match(BOARDS[name], "alphabeta:0.02s", casual, 20)))


def connect_four():
    """exact scores with no opening book. BitBully keeps its table through a set, and its faster driver counts"""
    game, solver = games.ConnectFour(), bitbully_core.BitBullyCore()
    games.alphabeta(game, game.after("32751571231557"), engine="compiled")
    for name, count in CONNECT_FOUR_SETS.items():
        lines = [line.split() for line in (DATA / "connect4" / f"Test_{name}").read_text().splitlines()[:count]]
        states, boards = [game.after(moves) for moves, _ in lines], [bitbully_core.BoardCore() for _ in lines]
        for board, (moves, _) in zip(boards, lines, strict=True):
            for move in moves:
                board.play(int(move) - 1)
        contenders = {
            "tuiyan": (states, lambda state: games.alphabeta(game, state, time_limit=600).value),
            "BitBully MTD(f)": (boards, lambda board: solver.mtdf(board, 0)),
            "BitBully null-window": (boards, solver.nullWindow),
        }
        times = {}
        for contender, (positions, solve) in contenders.items():
            solver.resetTranspositionTable()
            began = time.perf_counter()
            values = list(map(solve, positions))
            times[contender] = time.perf_counter() - began
            assert values == [int(score) for _, score in lines]
        show(f"{name}, {count} positions", times, per=count)


def othello():
    """perft to depth 11 by minimax, and FFO 1 to 19"""
    game = games.Othello()
    leaves = [int(row["leaves"]) for row in csv.DictReader((DATA / "othello" / "perft.csv").open())]
    nodes = [games.minimax(game, depth=depth, engine="compiled").nodes for depth in (9, 10, 11)]
    # A finished game is a leaf at every later depth too, but a node only once. The first are the 228 at ply 9.
    assert (nodes[0], nodes[1] - nodes[0]) == (1 + sum(leaves[:9]), leaves[9] - 228)
    lines, seconds = (DATA / "othello" / "fforum-1-19.obf").read_text().split("\n")[:19], 0
    for line in lines:
        found = games.alphabeta(game, game.position(line), engine="compiled")
        assert found.value == int(re.search(r":([-+]\d+)", line)[1])
        seconds += found.seconds
    print(f"perft agrees; FFO 1 to 19 all right, in {duration(seconds)}")


WINDOWS = [
    [(row + step * down) * 7 + column + step * right for step in range(4)]
    for down, right in ((0, 1), (1, 0), (1, 1), (-1, 1))
    for row in range(6)
    for column in range(7)
    if 0 <= row + 3 * down < 6 and column + 3 * right < 7
]
THROUGH = [[window for window in WINDOWS if cell in window] for cell in range(42)]


def has_won(cells, cell):
    return cell is not None and any(cells[a] == cells[b] == cells[c] == cells[d] for a, b, c, d in THROUGH[cell])


def estimate(cells, side):
    return side * sum(stone * len(windows) for stone, windows in zip(cells, THROUGH, strict=True))


def landing(cells, column):
    return next(cell for cell in range(column, 42, 7) if not cells[cell])


class PlainConnectFour(games.Game):
    """The same plain rules and evaluation as EasyConnectFour."""

    def start(self):
        return (0,) * 42, 1, False

    def moves(self, state):
        return [column for column in range(7) if not state[0][35 + column]]

    def play(self, state, column):
        cells, side, _ = state
        cell = landing(cells, column)
        cells = (*cells[:cell], side, *cells[cell + 1 :])
        return cells, -side, has_won(cells, cell)

    def is_over(self, state):
        return state[2] or all(state[0][35:])

    def score(self, state):
        return -1000 * state[2]

    def evaluate(self, state):
        return estimate(state[0], state[1])


class EasyConnectFour(easyAI.TwoPlayerGame):
    """With unmake_move and a table entry, which are easyAI's ways to go faster."""

    def __init__(self):
        self.cells, self.played, self.current_player = [0] * 42, [None], 1

    def possible_moves(self):
        return [column for column in range(7) if not self.cells[35 + column]]

    def make_move(self, column):
        self.played.append(landing(self.cells, column))
        self.cells[self.played[-1]] = 3 - 2 * self.current_player

    def unmake_move(self, column):
        self.cells[self.played.pop()] = 0

    def is_over(self):
        return has_won(self.cells, self.played[-1]) or all(self.cells[35:])

    def scoring(self):
        return -1000 if has_won(self.cells, self.played[-1]) else estimate(self.cells, 3 - 2 * self.current_player)

    def ttentry(self):
        return tuple(self.cells)


def plain():
    """Connect Four in plain Python, at equal depth, from three positions"""
    game, openings = PlainConnectFour(), ([], [3, 3, 4, 2], [0, 3, 5, 3, 2, 4])

    def with_easyai(depth, make_table):
        values = []
        for opening in openings:
            easy, searcher = EasyConnectFour(), easyAI.Negamax(depth, tt=make_table())
            for move in opening:
                easy.play_move(move)
            searcher(easy)
            values.append(searcher.alpha)
        return values

    for depth in (4, 6, 8):
        times, values = race(
            {
                "tuiyan": lambda d=depth: [games.alphabeta(game, game.after(each), d).value for each in openings],
                "easyAI": lambda d=depth: with_easyai(d, lambda: None),
                "easyAI with a table": lambda d=depth: with_easyai(d, easyAI.TranspositionTable),
            },
            rounds=3,
        )
        # easyAI scales a win by its depth.
        assert values["tuiyan"] == [max(-1000, min(value, 1000)) for value in values["easyAI"]]
        show(f"depth {depth}", times, per=len(openings))


if __name__ == "__main__":
    main([sampling, strength, engines, connect_four, othello, plain])
