"""Classroom inputs with known answers, and the published data sets."""

import csv
import re
from fractions import Fraction

import numpy as np
import pytest

from tuiyan import InputError, games


def cut_off(tree, **options):
    return str(games.alphabeta(games.GameTree(tree), record=True, **options).working.answer[-1])


def test_pruning_at_equality_and_strictly():
    tree = [[3, 5], [3, 9], [[1, 2], 7]]
    assert games.alphabeta(games.GameTree(tree)).value == 3
    assert cut_off(tree) == "Cut off: 9, 7."
    assert cut_off(tree, pruning="strict") == "Cut off: 7."


@pytest.mark.parametrize("pruning", ["equal", "strict", "none"])
def test_a_bound_does_not_pass_for_a_tie(pruning):
    found = games.alphabeta(games.GameTree("[[4,6],[4,1]]"), pruning=pruning)
    assert (found.value, found.move) == (4, 0)


@pytest.mark.parametrize(
    "typed",
    [
        "[A,[B,(E,3),(F,12)],[C,(G,2),(H,4)]]",
        "【A，【B，（E，3），（F，12）】，【C，（G，2），（H，4）】】",
        "[A [B E:3 F:12] [C G=2 H=4]]",
        ["A", ["B", ("E", 3), ("F", 12)], ["C", ("G", 2), ("H", 4)]],
    ],
)
def test_named_nodes(typed):
    tree = games.GameTree(typed)
    found = games.alphabeta(tree)
    assert (found.value, tree.name(0, found.move), cut_off(typed)) == (3, "B", "Cut off: H.")
    assert tree.spelled() == "[A,[B,(E,3),(F,12)],[C,(G,2),(H,4)]]"


@pytest.mark.parametrize("proofs", [True, False])
def test_mcts_is_not_fooled_by_an_average(proofs):
    tree = games.GameTree([[1, 1, 1, -1], [0, 0]])
    assert {games.mcts(tree, seed=seed, proofs=proofs).move for seed in range(5)} == {1}


class Shuttle(games.Game):
    def start(self):
        return "A"

    def moves(self, state):
        return ["go"]

    def play(self, state, move):
        return "B" if state == "A" else "A"

    def is_over(self, state):
        return False

    def score(self, state):
        raise AssertionError


def test_repetition_is_a_draw():
    for found in (games.minimax(Shuttle()), games.alphabeta(Shuttle(), record=True)):
        assert (found.status, found.value) == ("solved", 0)
    assert (games.mcts(Shuttle()).status, games.mcts(Shuttle()).value) == ("solved", 0.5)
    assert games.match(Shuttle(), "random", "random", 2).draws == 2


@pytest.mark.parametrize("engine", ["python", "compiled"])
def test_a_prior_that_is_all_on_an_illegal_move(engine):
    game = games.TicTacToe()
    state = game.after([0, 3, 4, 8, 5, 6, 7])

    def evaluator(states):
        return [[1] + [0] * 8] * len(states), [0] * len(states)

    found = games.mcts(game, state, 1, evaluator=evaluator, engine=engine)
    assert {tried.move: tried.prior for tried in found.tried} == {1: 0.5, 2: 0.5}


def test_tic_tac_toe():
    game = games.TicTacToe()
    counts = {}

    def count_games(state):
        if state not in counts:
            counts[state] = (
                1 if game.is_over(state) else sum(count_games(game.play(state, m)) for m in game.moves(state))
            )
        return counts[state]

    assert (count_games(game.start()), len(counts)) == (255_168, 5478)
    found = games.minimax(game)
    assert (found.value, found.nodes, len(found.line)) == (0, 549_946, 9)


def test_the_textbooks_two_ply_opening():
    found = games.minimax(games.SymmetricTicTacToe(), depth=2)
    assert (found.value, found.move, found.nodes) == (1, 4, 1 + 3 + 12)


def test_an_exams_rollouts_are_replayed():
    """Worked by hand, with c = √2: after B 1/1 and C 0/1, UCT gives B 2.177 and C 1.177."""
    tree = games.GameTree("[A,[B,D,E],[C,F,G]]")
    found = games.mcts(tree, rollouts=[1, 0, 0, 1], rule=games.UCT(2**0.5), record=True)
    assert [(tree.name(0, each.move), each.wins, each.visits) for each in found.tried] == [("B", 2, 3), ("C", 0, 1)]
    text = found.working.render("text", "en")
    assert "B: 1/1 + 1.4142 × √((ln 2)/1) = 2.177" in text
    assert "Back up: D 1/1, B 1/2, A 2/3." in text


def test_the_robot_reaches_its_goal_by_a_shortest_way():
    robot = games.Robot()
    for seed in range(5):
        cells = [robot.cell(state) for state in games.plan(robot, seed=seed).states]
        assert (cells[0], cells[-1], len(cells)) == ((1, 1), (3, 4), 6)
        assert not set(cells) & {(1, 3), (1, 4), (4, 1)}
    assert games.plan(games.Robot("S#G")).status == games.plan(games.Robot("SXG")).status == "failed"


def test_matrix_games():
    third = [Fraction(1, 3)] * 3
    assert games.equilibrium([[0, -1, 1], [1, 0, -1], [-1, 1, 0]]) == games.Equilibrium(0, third, third, [])
    assert games.equilibrium([[4, 2, 3], [1, 0, 9]]).saddle_points == [(0, 1)]
    matrix = np.random.default_rng(0).normal(size=(30, 40))
    found = games.equilibrium(matrix)
    assert min(found.row_strategy @ matrix) == pytest.approx(max(matrix @ found.column_strategy), abs=1e-8)


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: games.GameTree("[[3,5],[2,9]"), "character 1: this bracket is never closed"),
        (lambda: games.GameTree("[[3,5]],[2]]"), "character 9: the tree has already ended"),
        (lambda: games.GameTree("[[3,5),2]"), "character 6: this bracket matches no"),
        (lambda: games.GameTree([[1, 2], []]), "this list is empty"),
        (lambda: games.GameTree("[1,nan]"), "character 4"),
        (lambda: games.GameTree("[" * 10_000), "200 levels"),
        (lambda: games.alphabeta(games.GameTree("[[3,x],[2]]")), 'Leaf "x" has no value'),
        (lambda: games.ConnectFour().after("4444444"), 'Move 7, "4", is not legal'),
        (lambda: games.ConnectFour().after("12121212"), "Move 8.*after the game has ended"),
        (lambda: games.Othello().after("f5 f5"), 'Move 2, "f5"'),
        (lambda: games.alphabeta(games.Gomoku(9), games.Gomoku().start()), "not a position"),
        (lambda: games.mcts(games.Robot(), (999, 0)), "not a position"),
        (
            lambda: games.mcts(games.ConnectFour(), evaluator=lambda _: ([[1, 1]], [0]), engine="compiled"),
            "a prior for every move",
        ),
        (lambda: games.mcts(games.TicTacToe(), evaluator=lambda states: ([[1] * 9], [np.nan])), "from -1 to 1"),
        (lambda: games.alphabeta(type("Stuck", (Shuttle,), {"moves": lambda self, state: []})()), "no moves"),
        (lambda: games.match(games.Nim(), lambda game, state, seed: "cheat", "random", opening=0), "not legal"),
        (lambda: games.equilibrium([[1, 2], [3]]), "rectangle"),
    ],
)
def test_bad_input_is_refused_with_its_place(attempt, words):
    with pytest.raises(InputError, match=words):
        attempt()


@pytest.mark.parametrize(("name", "stride"), [("L3_R1", 1), ("L2_R1", 1), ("L2_R2", 2), ("L1_R1", 2), ("L1_R2", 25)])
def test_connect_four_scores(data, name, stride):
    game = games.ConnectFour()
    for line in (data / "connect4" / f"Test_{name}").read_text().splitlines()[::stride]:
        moves, score = line.split()
        found = games.alphabeta(game, game.after(moves), engine="compiled")
        end = game.after(found.line, game.after(moves))
        assert (found.value, game.is_over(end)) == (int(score), True)
        assert game.score(end) * (-1) ** len(found.line) == found.value


def test_othello_perft(data):
    game = games.Othello()

    def leaves(state, depth):
        if depth == 0 or game.is_over(state):
            return 1
        return sum(leaves(game.play(state, move), depth - 1) for move in game.moves(state))

    published = [
        int(row["leaves"]) for row in csv.DictReader((data / "othello" / "perft.csv").read_text().splitlines())
    ]
    assert [leaves(game.start(), depth) for depth in range(1, 6)] == published[:5]
    # No game ends before ply 9, so minimax visits the sum of the counts.
    assert games.minimax(game, depth=9, engine="compiled").nodes == 1 + sum(published[:9])


def test_ffo_endgames(data):
    game, lines = games.Othello(), (data / "othello" / "fforum-1-19.obf").read_text().split("\n")[:19]
    for line in lines:
        scores = {move.lower(): int(score) for move, score in re.findall(r"(\w\d):([-+]\d+)", line)}
        found = games.alphabeta(game, state := game.position(line), engine="compiled")
        assert found.value == scores[game.name(state, found.move)] == max(scores.values())
