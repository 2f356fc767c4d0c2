import csv
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tuiyan import InputError, search
from tuiyan.search.cubes import stickers, tables
from tuiyan.search.cubes.stickers import CORNERS, EDGES, MOVES, SOLVED, after, read_moves

scrambles = st.lists(st.sampled_from(MOVES), max_size=30).map(" ".join)


def spelled(colours, symbols="URFDLB"):
    return "".join(symbols[each] for each in colours)


def test_the_moves_are_the_usual_ones():
    assert spelled(after(SOLVED, read_moves("R"))) == "UUFUUFUUFRRRRRRRRRFFDFFDFFDDDBDDBDDBLLLLLLLLLUBBUBBUBB"
    superflip = stickers.pieces_of(after(SOLVED, read_moves("U R2 F B R B2 R U2 L B2 R U' D' R2 F R' L B2 U2 F2")))
    assert (superflip.flips.all(), superflip.twists.any(), superflip.edges.tolist()) == (True, False, list(range(12)))


def test_the_small_cube_s_distances(data):
    rows = list(csv.reader((data / "puzzles/cube2-distances.csv").read_text().splitlines()))[1:]
    for column, moves in enumerate((tables.URF, tables.QUARTERS), 1):
        counts = np.bincount(tables.distances(tables.SMALL_ORDER, tables.SMALL_TWIST, moves).ravel())
        assert counts.tolist() == [int(row[column]) for row in rows if row[column] not in ("", "0")]


@given(scrambles)
def test_a_small_cube_is_solved_from_its_colours(scramble):
    colours = after(SOLVED, read_moves(scramble))
    found = search.solve_cube(faces=spelled(colours[stickers.AT_CORNERS], "白红绿黄橙蓝"), record=True)
    assert not np.ptp(
        after(colours, read_moves(" ".join(found.moves)))[stickers.AT_CORNERS].reshape(6, 4), axis=1
    ).any()
    assert found.cost == search.solve_cube(scramble, size=2).cost <= min(len(scramble.split()), 11)


@given(scrambles)
def test_a_cube_is_solved(scramble):
    found = search.solve_cube(faces=spelled(after(SOLVED, read_moves(scramble)), "wrgyob"), record=True)
    assert (after(SOLVED, read_moves(" ".join([scramble, *found.moves]))) == SOLVED).all()
    assert found.cost <= (len(scramble.split()) if len(scramble.split()) <= 7 else 22)


def test_the_published_cubes(data):
    for row in csv.DictReader((data / "puzzles/cube3-optimal.csv").read_text().splitlines()):
        moves = search.solve_cube(row["scramble"]).moves
        assert (after(SOLVED, read_moves(" ".join([row["scramble"], *moves]))) == SOLVED).all()
        assert len(moves) <= 22
        assert sum(1 + move.endswith("2") for move in moves) >= int(row["optimal_quarter_turns"])


@pytest.mark.parametrize(
    ("slots", "sources", "cause"),
    [
        (CORNERS[0], np.roll(CORNERS[0], 1), "twisted"),
        (EDGES[0], EDGES[0, ::-1], "flipped"),
        (EDGES[:2], EDGES[1::-1], "swapped"),
        (CORNERS[0], CORNERS[0, ::-1], "no piece has"),
    ],
)
def test_an_impossible_cube_is_told_why(command, slots, sources, cause):
    (colours := SOLVED.copy())[slots] = SOLVED[sources]
    assert cause in "".join(command("search", "cube", spelled(colours), "--steps")[1:])


def is_hit(points, obstacle):
    if len(obstacle) == 3:
        return (abs(points - complex(*obstacle[:2])) <= obstacle[2]).any()
    return (
        (obstacle[0] <= points.real)
        & (points.real <= obstacle[2])
        & (obstacle[1] <= points.imag)
        & (points.imag <= obstacle[3])
    ).any()


def test_no_motion_passes_through_an_obstacle():
    solved = 0
    for seed in range(40):
        random, links = np.random.default_rng(seed), [[2, 2], [1.5, 1.5, 1]][seed % 2]
        spots = [random.uniform(2.2, 3.8) * np.exp(1j * random.uniform(0.5, 5.8)) for _ in range(5)]
        things = [[z.real, z.imag, *([0.02] if n % 2 else [z.real + 0.01, z.imag + 0.5])] for n, z in enumerate(spots)]
        found = search.astar(arm := search.Arm(links, [0] * len(links), (-3, 0.5), things, step=6))
        assert found.cost == pytest.approx(search.uniform_cost(arm).cost)
        for pose, turn in zip(found.states, found.actions, strict=False):
            headings = np.radians(np.cumsum(pose + np.linspace(0, 1, 40)[:, None] * turn, axis=1))
            joints = np.cumsum(np.column_stack([np.zeros(40), links * np.exp(1j * headings)]), axis=1)
            assert not any(is_hit(np.linspace(joints[:, :-1], joints[:, 1:], 200), each) for each in things)
        solved += found.status == "solved" and abs(joints[-1, -1] - (-3 + 0.5j)) <= 0.16
    assert solved > 30


def test_an_arm_that_cannot_get_there(command):
    assert "reach" in command("search", "arm", "--target", "9, 9", "--steps")[1]
    assert (
        json.loads(command("search", "arm", "--obstacles", "0 1 0.3; 0 -1 0.3", "--json")[1])["status"] == "unsolvable"
    )
    with pytest.raises(InputError, match="touches"):
        search.Arm([1, 1], [0, 0], (0, 1), [[1.5, -1, 1.6, 1]])


def test_an_arm_just_above_a_floor():
    assert search.astar(search.Arm([1, 1], [90, 0], (1, 0.5), [[-5, -1, 5, -0.02]])).status == "solved"
