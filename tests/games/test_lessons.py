import io
import json

import pytest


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


@pytest.mark.parametrize("typed", ["3 -1; -2 4", "[[3,-1],[-2,4]]", "3,-1/-2,4", "6/2 -1; -2 4.0"])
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


@pytest.mark.parametrize("text", ["策略,左,右\n1,3,-1\n2,-2,4\n", "Payoffs,,\n,L,R\n1,3,-1\n2,-2,4\n"])
def test_numbered_strategies_are_not_payoffs(command, write, text):
    assert "column player (1/2, 1/2)" in command("games", "matrix", "--file", write(text))[1]


def test_the_robot_finds_a_way_that_random_walks_do_not(command, write):
    grid = write("S......./XXXXXXX./......../.XXXXXXX/.......G")
    assert "in 25 steps" in command("games", "robot", grid, "--simulations", 20)[1]


def test_the_best_order_cuts_the_most(command):
    assert "Cut off: 9" in command("games", "tree", "[[2,9],[3,5]]", "--ordering", "--steps")[1]
