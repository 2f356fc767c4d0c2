"""The board, against sgfmill, OpenSpiel and plain flood fills."""

import pickle
import random

import numpy as np
import pyspiel
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sgfmill import boards

from tuiyan import InputError, games, go
from tuiyan.go.game import handicap_stones
from tuiyan.go.position import name_of

SEEDS = st.integers(0, 10**6)
KO = "C3 D3 B2 E2 C1 D1 A5 C2 D2"  # Black has just taken White's C2.


def random_game(game, seed, length):
    chooser, positions = random.Random(seed), [game.start()]
    for _ in range(length):
        moves = list(game.moves(positions[-1]))
        positions.append(game.play(positions[-1], chooser.choice(moves[:-1] or moves)))
        if game.is_over(positions[-1]):
            break
    return positions


def grid_of(board):
    side = range(board.side)
    return [[{None: 0, "b": 1, "w": 2}[board.get(row, column)] for column in side] for row in side]


def liberties_by_flood(stones, start):
    chain, liberties = [start], set()
    for row, column in chain:
        for near in ((row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)):
            if min(near) >= 0 and max(near) < len(stones):
                if not stones[near]:
                    liberties.add(near)
                elif stones[near] == stones[start] and near not in chain:
                    chain.append(near)
    return len(liberties)


@settings(max_examples=25)
@given(SEEDS, st.sampled_from([5, 6, 9]), st.booleans(), st.sampled_from(["simple", "positional", "situational"]))
def test_legal_moves_and_counts_are_those_of_trying_each_move_in_sgfmill(seed, size, suicide, superko):
    game = go.Go(size, 0, superko=superko, suicide=suicide)
    theirs, seen = boards.Board(size), []
    for position in random_game(game, seed, 160 if size < 9 else 110):
        if position.turns and (last := position.turns[-1])[1] != game.pass_move:
            theirs.play(*divmod(last[1], size), " bw"[last[0]])
        assert position.stones.tolist() == grid_of(theirs)
        assert game.score(position) == theirs.area_score() * (1 if position.mover == go.BLACK else -1)
        seen.append((grid_of(theirs), position.mover))
        if size == 9 and len(seen) % 10:
            continue
        legal = []
        for move in np.flatnonzero(position.stones == 0).tolist():
            (tried := theirs.copy()).play(*divmod(move, size), " bw"[position.mover])
            after = grid_of(tried)
            is_suicide = tried.get(*divmod(move, size)) is None and (not suicide or after == seen[-1][0])
            earlier = (
                seen[-2:-1] if superko == "simple" and tried.get(*divmod(move, size)) else seen * (superko != "simple")
            )
            repeats = any(
                after == grid and (superko != "situational" or mover != position.mover) for grid, mover in earlier
            )
            legal += [move] * (not is_suicide and not repeats)
        assert list(game.moves(position)) == [*legal, game.pass_move]


@settings(max_examples=8)
@given(SEEDS, st.sampled_from([9, 13, 19]))
def test_planes_hold_the_earlier_boards_and_the_true_liberties(seed, size):
    positions = random_game(go.Go(size), seed, size * size + 20)
    for ply in (0, 2, len(positions) - 1):
        planes, stones = go.planes(positions[ply], 4), positions[ply].stones
        for age in range(4):
            earlier = positions[max(ply - age, 0)].stones
            assert (planes[age] == (earlier == go.BLACK)).all()
            assert (planes[4 + age] == (earlier == go.WHITE)).all()
        assert (planes[8] == (ply % 2 == 0)).all()
        expected = np.zeros((4, size, size), int)
        for point in map(tuple, np.argwhere(stones)):
            expected[min(liberties_by_flood(stones, point), 4) - 1][point] = 1
        assert (planes[9:] == expected).all()


def test_legal_moves_are_open_spiels():
    game, theirs = go.Go(19, superko="simple"), pyspiel.load_game("go", {"board_size": 19}).new_initial_state()
    for position in random_game(game, 1, 450)[1:]:
        theirs.apply_action(position.turns[-1][1])
        assert theirs.is_terminal() or list(game.moves(position)) == theirs.legal_actions()


@pytest.mark.parametrize("symmetry", range(8))
def test_a_turned_game_gives_turned_planes(symmetry):
    game = go.Go(7)
    position = random_game(game, 3, 60)[-1]
    twin = game.after(go.turned_moves(7)[symmetry][[move for _, move in position.turns]].tolist())
    assert (go.planes(twin) == go.turned(go.planes(position), symmetry)).all()
    assert len({row.tobytes() for row in go.turned_moves(7)}) == 8


@pytest.mark.parametrize(
    ("moves", "cause"),
    [
        ("C3 c3", "Move 2, White at C3, is not legal: the point is taken"),
        (f"{KO} C2", "retakes a ko"),
        ("A2 E5 B1 A1", "suicide"),
        (f"{KO} pass pass C2", "after the game has ended"),
        ("I3", "no letter I"),
        ("A6", "from A1 to E5"),
        ([26], "from 0 to 25"),
        ([1.5], "from 0 to 25"),
    ],
)
def test_an_illegal_move_is_named_with_its_cause(moves, cause):
    with pytest.raises(InputError, match=cause):
        go.Go(5).after(moves)


def test_handicap_stones_go_where_the_gtp_specification_puts_them():
    placed = {count: " ".join(name_of(move, 19) for move in handicap_stones(19, count)) for count in (3, 5, 6, 8)}
    assert placed == {
        3: "D4 Q16 D16",
        5: "D4 Q16 D16 Q4 K10",
        6: "D4 Q16 D16 Q4 D10 Q10",
        8: "D4 Q16 D16 Q4 D10 Q10 K4 K16",
    }
    game = go.Go(9, handicap=2)
    assert (game.start().mover, game.score(game.start())) == (go.WHITE, -(81 - 2.5))


def test_it_is_a_game_like_any_other():
    game = go.Go(5, 0.5)
    position = game.after("C3 B3")
    found = [games.mcts(game, position, 150, engine=engine) for engine in ("python", "compiled")]
    assert found[0] == found[1]
    assert found[1].compiled
    assert game.name(position, games.alphabeta(game, game.after("A2 A1 E5 pass"), 1).move) == "B1"
    assert "C3" in str(games.mcts(game, simulations=30, record=True).working)
    assert games.match(game, "mcts:300", "random", 6).score > 0.8
    assert pickle.loads(pickle.dumps(position)).stones.tolist() == position.stones.tolist()
