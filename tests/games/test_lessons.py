import io
import json

import pytest

from tuiyan.lessons.games import MATRIX
from tuiyan.lessons.lesson import Edit


def test_playing_in_a_terminal(command, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("a1\nb2\nb1\nc2\nb3\n"))
    status, output, errors = command("games", "play", "tictactoe", "--opponent", "alphabeta:9")
    assert (status, errors.count("is not legal")) == (0, 1)
    assert "1 X X O" in output
    assert output.endswith("O wins.\n")


def test_solving_gives_the_moves_name(command):
    found = json.loads(command("games", "solve", "connect4", "--moves", "445566", "--json")[1])
    assert (found["value"], found["move_name"] in "37") == (18, True)


def test_a_min_roots_value_is_maxs(command):
    assert json.loads(command("games", "tree", "[[3,5],[2,9]]", "--root", "min", "--json")[1])["value"] == 5


@pytest.mark.parametrize(
    "typed", ["3 -1; -2 4", "[[3,-1],[-2,4]]", "3,-1/-2,4", "6/2 −1; -2 4.", "3 -1\n\n-2 4", "3 -1 | -2 4"]
)
def test_spellings_of_a_matrix(command, typed):
    assert "mixes (3/5, 2/5)" in command("games", "matrix", typed)[1]


@pytest.mark.parametrize("text", ["3,-1\n-2,4\n", "收益表\n,左,右\n上,3,-1\n下,-2,4\n", ",1,2\n1,3,-1\n2,-2,4\n"])
def test_a_matrix_in_a_file(command, write, text):
    assert "mixes (3/5, 2/5)" in command("games", "matrix", "--file", write(text))[1]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("solve chess", "must be one of"),
        ("solve nim --size 3x3", "does not apply to Nim"),
        ("solve nim --heaps 3,x", "whole numbers"),
        ("tree --simulations 5", "does not apply"),
        ("tree --algorithm mcts --rollouts 1,2", "at most 1"),
        ("match --first strong", "is not a player"),
        ("match --first mcts:-5", "is not a player"),
        ("solve gomoku --size 9x11", "is square"),
        ("tree A(B(3,5),C(2,9))", '"A" must go inside'),
        ("tree [B[3,5],C[2,9]]", '"C" must go inside'),
        ("tree {A:[3,5]}", '"A" must go inside'),
        ("matrix payoffs.csv", "--file"),
        ("matrix (1,-1);(0,0)", "only the row player's"),
    ],
)
def test_bad_settings(command, arguments, words):
    status, _, errors = command("games", *arguments.split())
    assert status == 2
    assert words in errors


@pytest.mark.parametrize(("tree", "value"), [("[[–3,5],[2,9]]", 2), ("[[1/2,5],[0,9]]", 0.5), ("[[3,5],[2,9x]]", None)])
def test_a_mistyped_leaf_is_never_taken_for_a_name(command, tree, value):
    status, output, _ = command("games", "tree", tree, "--json")
    assert (None if status else json.loads(output)["value"]) == value


@pytest.mark.parametrize(
    "text",
    [
        "策略,左,右\n1,3,-1\n2,-2,4\n",
        "Payoffs,,\n,L,R\n1,3,-1\n2,-2,4\n",
        "甲\\乙,1,2\n上,3,-1\n下,-2,4\n",
        "Strategy,1,2\n1,3,-1\n2,-2,4\n",
        ",L,R,Total\nU,3,-1,2\nD,-2,4,2\n",
    ],
)
def test_numbered_strategies_and_totals_are_not_payoffs(command, write, text):
    assert "column player (1/2, 1/2)" in command("games", "matrix", "--file", write(text))[1]


def test_the_robot_finds_a_way_that_random_walks_do_not(command, write):
    grid = write("S......./XXXXXXX./......../.XXXXXXX/.......G")
    assert "in 25 steps" in command("games", "robot", grid, "--simulations", 20)[1]


def test_the_best_order_cuts_the_most(command):
    assert "Cut off: 9" in command("games", "tree", "[[2,9],[3,5]]", "--ordering", "--steps")[1]


def test_a_matrix_that_could_be_read_in_two_ways_is_refused(command, write):
    assert "Are the commas" in command("games", "matrix", "1,5 2,5; 3,5 0,5")[2]
    assert "Is the first row" in command("games", "matrix", "--file", write("Ann,1,2\nU,3,-1\nD,-2,4\n"))[2]
    assert "row 2, column 1" in command("games", "matrix", "--file", write(",L,R\nU,1,2\nD,3,4\n"))[1]


def test_long_fractions_are_shown_as_decimals(command):
    assert "is -0.06087." in command("games", "matrix", "0.37 -1.21 0.55; -0.93 0.88 0.1; 0.2 0.31 -0.77")[1]


@pytest.mark.parametrize(
    "text", ["S.X;#.G", "S.X #.G", '"S",".","X"\n"#",".","G"', "机器人\nS . X\n# . G", "My grid\nS.X\n#.G"]
)
def test_spellings_of_a_grid(command, write, text):
    assert "(1,1) → (1,2) → (2,2) → (2,3)." in command("games", "robot", write(text))[1]


@pytest.mark.parametrize(("text", "words"), [("S,,\n,X,\n,,G", "line 2: A cell is empty"), ("OO.\nS.G", "line 1")])
def test_no_cell_or_row_of_a_grid_is_dropped(command, write, text, words):
    assert words in command("games", "robot", write(text))[2]


def test_the_robots_working_names_the_move_that_it_makes(command, write):
    output = command("games", "robot", write("S..#./.X.../...XG"), "--simulations", 3, "--steps")[1]
    assert "no dead end: down." in output
    assert "Search 1 chooses down" in output


def test_undo_takes_back_a_move_and_its_reply(command, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("a1\nb1\nundo\nc3\n"))
    output = command("games", "play", "tictactoe", "--opponent", "alphabeta:9")[1]
    assert "1 X O .\n2 . O .\n3 . . X\nMove 4:" in output


def test_one_number_is_the_size_of_a_square(command):
    assert "Best move: d4" in command("games", "solve", "gomoku", "--size", 7, "--depth", 1)[1]


def test_changing_a_payoff_keeps_the_others_exact():
    changed = MATRIX.edit({"payoffs": "1/3 0.37; 2 4"}, Edit(["payoff 1 0"], value="-2/7"), "en")
    assert changed["payoffs"] == "1/3 0.37; -2/7 4"
    assert "1/3 × 15/26 = 19/13" in str(MATRIX.run(payoffs="3 1/3; -2 4", record=True).working)
