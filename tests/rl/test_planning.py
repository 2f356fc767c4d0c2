"""The classroom cases, and agreement with linear algebra and brute force."""

import itertools
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from tuiyan import InputError, rl

METHODS = ["auto", "value-iteration", "policy-iteration", "modified-policy-iteration"]
every_solver = pytest.mark.parametrize(("method", "record"), list(itertools.product(METHODS, [False, True])))
STAY_OR_SWITCH = [np.eye(2), np.eye(2)[::-1]]


@every_solver
def test_the_classroom_cases(method, record):
    def solve(mdp):
        found = rl.solve(mdp, method, record=record)
        assert not record or str(found.working)
        return found

    expected = [0.812, 0.868, 0.918, 1, 0.762, 0.660, -1, 0.705, 0.655, 0.611, 0.388]
    assert solve(rl.GridWorld()).values.round(3).tolist() == expected
    free = solve(world := rl.GridWorld(step=0))
    assert free.values == pytest.approx([1] * 6 + [-1] + [1] * 4)
    assert rl.evaluate(world, free.policy).values == pytest.approx(free.values)
    assert solve(rl.MDP(STAY_OR_SWITCH, [[0, 0], [1, 0]], 0.9)).values == pytest.approx([9, 10], abs=1e-6)
    assert solve(rl.MDP([[[0, 1], [0, 1]]], [-1, 0], 1)).values.tolist() == [-1, 0]
    assert solve(rl.MDP(STAY_OR_SWITCH, [[2, 3], [1, 0]], 0)).values.tolist() == [3, 1]
    looping = solve(rl.MDP(STAY_OR_SWITCH, [[0, 0], [1, 0]], 1, states=["poor", "rich"]))
    assert (looping.status, "through rich pays" in str(looping.reason)) == ("diverges", True)


def random_mdp(seed, discount):
    """Without a discount, state 0 is the end, and rewards of 0 make loops that cost nothing."""
    random = np.random.default_rng(seed)
    P = random.random((2, 5, 5)) * (random.random((2, 5, 5)) < 0.15) + np.eye(5)[random.integers(5, size=(2, 5))]
    R = random.normal(size=(5, 2)) if discount < 1 else random.choice([-2.0, -1, 0, 0], (5, 2))
    if discount == 1:
        P[:, 0], R[0] = np.eye(5)[0], 0
    return P / P.sum(axis=2, keepdims=True), R


@given(
    st.integers(0, 10**6),
    st.sampled_from([0.3, 0.95, 1]),
    st.sampled_from(METHODS),
    st.booleans(),
    st.sampled_from(["python", "compiled"]),
)
def test_values_are_those_of_the_best_of_all_policies(seed, discount, method, in_place, engine):
    (P, R), states, near = random_mdp(seed, discount), np.arange(5), min(discount, 1 - 1e-9)
    best = np.max(
        [np.linalg.solve(np.eye(5) - near * P[p, states], R[states, p]) for p in itertools.product(range(2), repeat=5)],
        axis=0,
    )
    found = rl.solve(rl.MDP(P, R, discount), method, tolerance=1e-3, in_place=in_place, engine=engine)
    np.testing.assert_allclose(found.values, np.where(best < -1e5, -np.inf, best), atol=1e-3)


@pytest.mark.parametrize("discount", [0.99, 1])
@pytest.mark.parametrize("method", ["auto", "policy-iteration"])
def test_a_large_grid_satisfies_bellmans_equation(discount, method):
    world = rl.GridWorld(
        (60, 60), discount=discount, exits={(1, 60): 1, (30, 30): -1}, walls=[(20, c) for c in range(1, 50)]
    )
    found = rl.solve(world, method, tolerance=1e-6)
    assert abs(world.q_values(found.values).max(axis=1) - found.values).max() < 2e-6
    np.testing.assert_allclose(rl.evaluate(world, found.policy).values, found.values, atol=1e-4)


def test_a_finite_horizon():
    found = rl.solve(rl.MDP(list(map(sparse.csr_array, STAY_OR_SWITCH)), [[0.4, 0], [1, 0]]), horizon=3)
    assert (found.values.tolist(), found.policy[:, 0].tolist()) == ([2, 3], [1, 1, 0])


def test_the_random_walk_on_sutton_and_bartos_grid():
    world = rl.GridWorld("G...\n....\n....\n...G", step=-1, slip=0)
    assert rl.evaluate(world, record=True).values[:4] == pytest.approx([0, -14, -20, -22])


TABLE = """state,action,next state,probability,reward
cool,slow,cool,1,1
cool,fast,cool,1/2,2
cool,fast,warm,50%,2
warm,slow,cool,.5,1
warm,slow,warm,.5,1
warm,fast,broken,1,-10
"""


def test_a_table_of_transitions(command, write):
    found = json.loads(command("rl", "solve", write(TABLE), "--horizon", 2, "--json")[1])
    assert (found["values"], found["policy"][:2]) == ([3.5, 2.5, 0], ["fast", "slow"])
    for old, new, words in [
        ("50%", "0.4", '"fast" in "cool" sum to 0.9'),
        ("slow,warm", "slow,wram", 'line 6: There is no state "wram"'),
    ]:
        assert words in command("rl", "solve", write(TABLE.replace(old, new)))[2]
    assert "(5, 1) is off the grid" in command("rl", "solve", "--exits", "5,1=1")[2]
    with pytest.raises(InputError, match="row for each of the 2 states"):
        rl.MDP(STAY_OR_SWITCH, [1, 2, 3])


def test_a_gamblers_ruin():
    chain = rl.MarkovChain([[1, 0, 0, 0], [0.5, 0, 0.5, 0], [0, 0.5, 0, 0.5], [0, 0, 0, 1]])
    assert chain.classes == [([0], True, 1), ([1, 2], False, 2), ([3], True, 1)]
    assert chain.absorption().probabilities == pytest.approx(np.array([[2, 1], [1, 2]]) / 3)
    assert chain.absorption().steps == pytest.approx([2, 2])
    assert chain.distribution(1, 10**12) == pytest.approx([2 / 3, 0, 0, 1 / 3])


@pytest.mark.parametrize("count", [4, 4000])
def test_the_stationary_distribution_is_stationary(count):
    random = np.random.default_rng(0)
    chain = rl.MarkovChain.from_sequences([[*random.integers(count, size=20 * count).tolist(), 0, 1]])
    (found,) = chain.stationary()
    np.testing.assert_allclose(found @ chain.matrix, found, atol=1e-12)
    assert count > 4 or np.bincount(chain.simulate(0, 20_000))[chain.states] / 20_000 == pytest.approx(found, abs=0.02)


@pytest.mark.parametrize(
    "text",
    [
        "0.5 0.5\n1 0\n",
        ",雨,晴\n晴,1/2,1/2\n雨,0,1\n",
        "from;to;p\nA;A;0,5\nA;B;0,5\nB;A;1\n",
        "A A B A\n",
        ",A,B\nA,5,5\nB,3,\n",
        "from,to,count\nA,A,3\nA,B,3\nB,A,2\n",
        "0,0,0.5\n0,1,0.5\n1,0,1\n",
        "day,weather\n1,sunny\n2,sunny\n3,rainy\n4,sunny\n",
        "weather\nsunny\nsunny\nrainy\nsunny\n",
        "晴晴雨晴\n",
    ],
)
def test_spellings_of_a_chain(write, text):
    assert rl.read_chain(write(text)).stationary()[0] == pytest.approx([2 / 3, 1 / 3])


@pytest.mark.parametrize(
    ("task", "text", "words"),
    [
        ("solve", "state,action,next state,chance,reward\nA,go,B,0.5,1\nB,go,A,1,0\n", "sum to 0.5"),
        ("solve", "状态,动作,下一状态,概率,奖励\n教室,走,宿舍,1,1\n宿舍,走,教师,1,1\n", "Did you mean 教室"),
        ("chain", "sunny,rainy,0.3\nsunny,sunny,0.7\nrainy,suny,0.5\nrainy,rainy,0.5\n", "Did you mean sunny"),
        ("chain", ",A,B\nA,0.5,0.5\nB,1.2,0\n", 'from "B" sum to 1.2'),
    ],
)
def test_slips_are_named(command, write, task, text, words):
    assert words in command("rl", task, write(text))[2]


@pytest.mark.parametrize(
    ("text", "states"),
    [("My world\n. . +1\nS # -1\n", 5), ("..1\nS#G\n", 5), ("1,1,2,1,5\n2,1,1,1,0\n", 2), ("s1,a,s2,1,5\n", 2)],
)
def test_grids_are_told_from_tables(command, write, text, states):
    assert len(json.loads(command("rl", "solve", write(text), "--discount", 0.9, "--json")[1])["values"]) == states


def test_a_start_may_be_rounded_and_a_bad_cell_is_named(command, tmp_path):
    assert command("rl", "chain", "--start", "0.33 0.33 0.33")[0] == 0
    assert command("rl", "chain", "--start", "1/0, 1, 0")[0] == 2
    (tmp_path / "chain.csv").write_text(",dry,wet\ndry,0.5,0.5\nwet,#DIV/0!,1\n")
    with pytest.raises(InputError, match=r"line 3.*DIV"):
        rl.read_chain(tmp_path / "chain.csv")


def test_a_table_with_an_action_for_each_state_is_refused_before_it_fills_the_memory(tmp_path):
    (tmp_path / "mdp.csv").write_text("".join(f"s{n},a{n},s{n + 1},1,1\n" for n in range(8000)))
    with pytest.raises(InputError, match="states times the actions"):
        rl.read_mdp(tmp_path / "mdp.csv")
