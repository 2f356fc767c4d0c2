"""Random games and positions, against brute force, OpenSpiel and the other engine."""

import functools
import math
import operator
import random
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest

from tuiyan import games
from tuiyan.core.dice import Dice
from tuiyan.games.sampling.tree import NODE

LEAVES = st.integers(-3, 3) | st.sampled_from([0.1, math.inf, -math.inf])
TREES = st.lists(
    st.recursive(LEAVES, lambda trees: st.lists(trees, min_size=1, max_size=4), max_leaves=25), min_size=1, max_size=4
)
OPTIONS = st.fixed_dictionaries(
    {
        "pruning": st.sampled_from(["equal", "strict", "none"]),
        "ordering": st.booleans(),
        "table": st.booleans(),
        "iterative": st.booleans(),
    }
)
SEEDS = st.integers(0, 10**6)
BOARDS = [
    games.TicTacToe(),
    games.Nim(),
    games.ConnectFour(),
    games.Othello(),
    games.Gomoku(7),
    games.ConnectFour(7, 9),
]


def plain_minimax(tree, choose=max):
    return (
        choose(plain_minimax(child, min if choose is max else max) for child in tree)
        if isinstance(tree, list)
        else tree
    )


def negamax(game, state, depth):
    @functools.cache
    def value(state, depth):
        if game.is_over(state):
            return game.score(state)
        return (
            max(-value(game.play(state, move), depth - 1) for move in game.moves(state))
            if depth
            else game.evaluate(state)
        )

    return value(state, depth)


def random_position(game, seed, before_the_end=None):
    rng, states = random.Random(seed), [game.start()]
    while not game.is_over(states[-1]):
        states.append(game.play(states[-1], rng.choice(list(game.moves(states[-1])))))
    return rng.choice(states) if before_the_end is None else states[-before_the_end - 1 :][0]


@settings(max_examples=300)
@given(TREES, st.sampled_from(["equal", "strict", "none"]), st.sampled_from([max, min]))
def test_alphabeta_equals_minimax_on_random_trees(tree, pruning, root):
    found = games.alphabeta(games.GameTree(tree, root.__name__), pruning=pruning, record=True)
    values = [plain_minimax(child, min if root is max else max) for child in tree]
    assert (found.value * (1 if root is max else -1), found.move) == (root(values), values.index(root(values)))
    assert functools.reduce(operator.getitem, found.line, tree) == root(values)
    assert all(found.working.render(format) for format in ("text", "html", "latex"))


@settings(max_examples=150)
@given(st.sampled_from(BOARDS), SEEDS, st.integers(1, 3), OPTIONS)
def test_no_option_changes_a_depth_limited_value_and_both_engines_agree(game, seed, depth, options):
    state, depth = random_position(game, seed), min(depth, 2 if game.traits.selective else 3)
    found = games.alphabeta(game, state, depth, engine="compiled", **options)
    assert found == games.alphabeta(game, state, depth, engine="python", **options)
    if not (game.traits.selective and options["ordering"]):
        assert found.value == negamax(game, state, depth)


@settings(max_examples=150)
@given(st.sampled_from([(4, 4), (4, 5), (5, 4), (5, 5), (6, 4)]), SEEDS)
def test_connect_fours_shortcuts_keep_the_exact_value_on_any_board(shape, seed):
    game = games.ConnectFour(*shape)
    state = random_position(game, seed)
    plain = games.alphabeta(game, state, ordering=False, engine="compiled")
    lower, upper = (plain.value,) * 2 if game.is_over(state) else game.bounds(state)
    assert lower <= games.alphabeta(game, state, engine="compiled").value == plain.value <= upper


@given(st.sampled_from([games.Othello(), games.TicTacToe(), games.Nim((2, 3, 4), 2, True)]), SEEDS)
def test_endgames_equal_brute_force(game, seed):
    state = random_position(game, seed, before_the_end=5)
    found = games.alphabeta(game, state, engine="compiled")
    assert found == games.alphabeta(game, state, engine="python")
    assert found.value == negamax(game, state, 99)


@given(st.lists(st.integers(0, 6), min_size=3, max_size=3))
def test_nim_is_won_unless_the_heaps_xor_to_zero(heaps):
    assert games.alphabeta(games.Nim(heaps)).value == (1 if functools.reduce(operator.xor, heaps) else -1)


class Graph(games.Game):
    """Positions that lead to each other in circles. One with no way on is lost."""

    def __init__(self, onward):
        self.onward = onward

    def start(self):
        return 0

    def moves(self, state):
        return self.onward[state]

    def play(self, state, move):
        return move

    def is_over(self, state):
        return not self.onward[state]

    def score(self, state):
        return -1


@settings(max_examples=300)
@given(st.lists(st.lists(st.integers(0, 5), max_size=3, unique=True), min_size=6, max_size=6))
def test_games_with_cycles_agree_with_retrograde_analysis(onward):
    values = [0] * 6
    for _ in range(8):
        values = [max((-values[there] for there in moves), default=-1) for moves in onward]
    assert games.alphabeta(Graph(onward)).value == values[0]
    found = games.mcts(Graph(onward), simulations=300)
    assert found.status != "solved" or found.value == (values[0] + 1) / 2


@pytest.mark.parametrize(
    ("game", "name"),
    [
        (games.TicTacToe(), "tic_tac_toe"),
        (games.ConnectFour(), "connect_four"),
        (games.ConnectFour(6, 8), "connect_four(rows=6,columns=8)"),
        (games.ConnectFour(7, 10), "connect_four(rows=7,columns=10)"),
        (games.Othello(), "othello"),
        (games.Gomoku(), "gomoku"),
        (games.Gomoku(6), "gomoku(size=6)"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_random_play_agrees_with_openspiel(game, name):
    pyspiel, rng = pytest.importorskip("pyspiel"), random.Random(0)
    for _ in range(60):
        theirs, ours, sign = pyspiel.load_game(name).new_initial_state(), game.start(), 1
        while not theirs.is_terminal():
            assert (game.is_over(ours), list(game.moves(ours))) == (False, theirs.legal_actions())
            theirs.apply_action(move := rng.choice(theirs.legal_actions()))
            ours, sign = game.play(ours, move), -sign
        assert (game.is_over(ours), sign * np.sign(game.score(ours))) == (True, theirs.returns()[0])


@pytest.mark.parametrize(
    "game", [games.ConnectFour(), games.Gomoku(6), games.Othello()], ids=lambda game: type(game).__name__
)
def test_a_games_own_playout_has_the_odds_of_plain_random_play(game):
    state, count = random_position(game, 1, before_the_end=9), 1500
    dice, rng, scratch = Dice(False, 0), random.Random(0), [0] * game.traits.scratch

    def plain(state, played=0):
        return (
            (game.reward(state), played)
            if game.is_over(state)
            else plain(game.play(state, rng.choice(list(game.moves(state)))), played + 1)
        )

    means = [
        np.mean([(1 - reward if played % 2 else reward, played) for reward, played in runs], axis=0)
        for runs in ([game.playout(state, dice, scratch) for _ in range(count)], [plain(state) for _ in range(count)])
    ]
    assert means[0] == pytest.approx(means[1], rel=0.06, abs=0.05)


@settings(max_examples=40)
@given(st.sampled_from([*BOARDS, games.Robot()]), SEEDS, st.booleans(), st.sampled_from([1, 3]))
def test_mcts_is_the_same_in_both_engines_and_reuses_its_tree(game, seed, proofs, threads):
    state = random_position(game, seed)
    searchers = [
        games.MCTS(game, seed=seed, proofs=proofs, threads=threads, engine=engine) for engine in ("python", "compiled")
    ]
    first, other = (searcher.search(state, 60) for searcher in searchers)
    assert first == other
    assert sum(tried.visits for tried in first.tried) == first.simulations
    if first.status != "solved" and not game.is_over(state := game.play(state, first.move)):
        second, other = (searcher.search(state, 30) for searcher in searchers)
        assert second == other
        assert sum(tried.visits for tried in second.tried) >= second.simulations + first.tried[0].visits - threads


@given(SEEDS)
def test_what_mcts_proves_is_true(seed):
    game = games.TicTacToe()
    state = random_position(game, seed, before_the_end=4)
    found, value = games.mcts(game, state, 100_000, rule=games.UCT(10)), np.sign(negamax(game, state, 9))
    assert (found.status, found.value) == ("solved", (value + 1) / 2)
    assert np.sign(-negamax(game, game.play(state, found.move), 9)) == value


@pytest.mark.parametrize("batch_size", [1, 16])
def test_an_evaluator_steers_the_search_in_batches(batch_size):
    game, sizes = games.ConnectFour(), []

    def evaluator(states):
        sizes.append(len(states))
        return np.ones((len(states), 7)), [game.evaluate(state) for state in states]

    found = [
        games.mcts(game, game.after("44556"), 400, evaluator=evaluator, batch_size=batch_size, engine=e)
        for e in ("python", "compiled")
    ]
    assert found[0] == found[1]
    assert max(sizes) == batch_size
    assert sum(tried.visits for tried in found[0].tried) == found[0].simulations - 1
    assert games.mcts(game, game.after("11223"), 400, evaluator=evaluator, batch_size=batch_size).move == 3


def test_limits_return_the_best_move_so_far():
    game = games.ConnectFour()
    state = game.after("12121")
    for found in (games.alphabeta(game, state, time_limit=0.1), games.mcts(game, state, 10**9, time_limit=0.1)):
        assert (found.status, found.move) == ("limit", 0)
        assert "time limit" in str(found.reason)
    assert games.alphabeta(game, state, time_limit=0).move == 0
    found = games.mcts(game, simulations=10**9, memory_limit=1)
    assert (found.status, found.nodes, NODE.itemsize) == ("limit", 2**20 // 32, 32)
    assert games.alphabeta(game, game.after("32751571231557"), memory_limit=1, engine="compiled").value == -3


def test_an_endless_game_stops_at_the_limits():
    endless = type("Endless", (Graph,), {"moves": lambda s, n: [n + 1], "is_over": lambda s, n: False})([])
    assert games.alphabeta(endless, time_limit=0.3, memory_limit=2).status == "limit"


def test_a_match_is_the_same_on_any_executor():
    arguments = games.TicTacToe(), "alphabeta:9", "random", 20
    found = games.match(*arguments, opening=1)
    for executor in (ThreadPoolExecutor(2), ProcessPoolExecutor(2, get_context("spawn"))):
        with executor:
            assert games.match(*arguments, opening=1, executor=executor) == found
    assert found.losses == 0 < found.elo_interval[0]


def test_a_match_hands_out_no_more_games_than_it_may_need():
    class Counting(ThreadPoolExecutor):
        count = 0

        def submit(self, *job):
            self.count += 1
            return super().submit(*job)

    with Counting(1) as executor:
        found = games.match(games.TicTacToe(), "random", "random", 10**6, time_limit=0, executor=executor)
    assert len(found.results) == 2
    assert executor.count < 2000


@given(st.integers(0, 30), st.integers(1, 30))
def test_the_interval_is_wilsons(wins, losses):
    found = games.Match.of([1] * wins + [0] * losses)
    assert found.interval == pytest.approx(binomtest(wins, wins + losses).proportion_ci(method="wilson"), abs=1e-6)
    assert wins == 0 or 1 / (1 + 10 ** (-found.elo / 400)) == pytest.approx(found.score)


@pytest.mark.parametrize(
    ("moves", "answers"),
    [("h8 a1 i8 a2 j8 a3 k8", "g8 l8"), ("h8 a1 i8 a15 j8", "g8 k8"), ("h8 a1 i8 a2 j8 a3 k8 a4", "g8 l8")],
)
def test_the_gomoku_engine_blocks_and_wins(moves, answers):
    game = games.Gomoku()
    assert game.name(None, games.alphabeta(game, game.after(moves), 4, engine="python").move) in answers.split()
