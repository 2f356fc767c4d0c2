"""Endless problems and faulty ones."""

import dataclasses
import math
import tracemalloc

import numpy as np
import pytest
from scipy import sparse

from tuiyan import InputError, native, search


class Endless(search.Problem):
    start = 1

    def actions(self, state):
        return range(2)

    def result(self, state, action):
        return 2 * state + action

    def is_goal(self, state):
        return False


@native
class NativeEndless(Endless):
    pass


@dataclasses.dataclass(frozen=True, slots=True)
class Bulky:
    cells: tuple


class BulkyEndless(Endless):
    start = Bulky((1,) * 100)

    def result(self, state, action):
        return Bulky((2 * state.cells[0] + action, *state.cells[1:]))


@pytest.mark.parametrize("problem", [Endless(), NativeEndless(), BulkyEndless()])
def test_an_endless_space_stops_within_its_memory_limit(problem):
    search.breadth_first(problem, node_limit=30_000)  # Compiling takes memory of its own.
    tracemalloc.start()
    found = search.breadth_first(problem, memory_limit=20)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (found.status, found.cost) == ("limit", None)
    assert "memory limit of 20 MB" in str(found.reason)
    assert 4 << 20 < peak < 26 << 20


@pytest.mark.parametrize(
    ("limit", "words"),
    [({"time_limit": 0.05}, "time limit"), ({"node_limit": 9}, "9 expanded"), ({"depth_limit": 3}, "depth")],
)
def test_each_limit_is_named(limit, words):
    found = search.iterative_deepening(Endless(), **limit)
    assert found.status == "limit"
    assert words in str(found.reason)


@pytest.mark.parametrize("cost", [-1, math.nan, math.inf])
def test_a_bad_step_cost_names_its_state(cost):
    problem = type("Priced", (Endless,), {"cost": lambda self, state, action, child: cost if state == 3 else 1})()
    with pytest.raises(InputError, match='in state "3"'):
        search.uniform_cost(problem)


@pytest.mark.parametrize("limit", [{"time_limit": 0.02}, {"memory_limit": 1}])
def test_checking_a_heuristic_obeys_limits(limit):
    report = search.check_heuristic(Endless(), {1: 0}, state_limit=10**9, **limit)
    assert (report.admissible, report.consistent) == (None, None)


def test_overflow_in_a_native_problem_is_named():
    @native
    class Digits(Endless):
        def result(self, state, action):
            return state * 1_000_003 + action

        def is_goal(self, state):
            return state < 0

    with pytest.raises(InputError, match="overflow"):
        search.breadth_first(Digits(), engine="compiled")


def test_a_bad_estimate_names_its_state():
    with pytest.raises(InputError, match='heuristic of "5" is nan'):
        search.astar(Endless(), heuristic=lambda state: math.nan if state == 5 else 0)


def test_a_state_with_more_successors_than_expected():
    star = search.Route.from_edges([(0, leaf, leaf) for leaf in range(1, 50_000)], 0, 49_999)
    assert search.breadth_first(star).cost == search.uniform_cost(star).cost == 49_999


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: search.solve(Endless), "instance of search.Problem"),
        (lambda: search.solve(type("Bare", (search.Problem,), {})()), "Bare does not define is_goal"),
        (lambda: search.solve(type("Listed", (Endless,), {"start": [1]})()), "hashable"),
        (lambda: search.solve(Endless(), "dijkstra"), "algorithm must be one of"),
        (lambda: search.astar(Endless(), engine="compiled"), "@native"),
        (lambda: search.Maze(np.ones((2, 2), bool), (0, 0), (2, 0)), "outside the maze"),
        (lambda: search.Maze(np.eye(2, dtype=bool), (0, 1), (1, 1)), "is a wall"),
        (lambda: search.Maze([[1, 1], [1]], (0, 0), (0, 1)), "rectangle"),
        (lambda: search.Route.from_sparse(sparse.csr_array([[0, -2.0], [0, 0]]), 0, 1), 'from "0" to "1" costs "-2'),
        (lambda: search.River(3, 3, 0), "boat must be at least 1"),
    ],
)
def test_bad_arguments(attempt, words):
    with pytest.raises(InputError, match=words):
        attempt()


def test_a_comparison_gives_the_guarantees_on_this_problem():
    rows = {
        row.result.algorithm: row for row in search.compare(search.Route(search.city_map("en"), "Urumqi", "Taipei"))
    }
    assert {name for name, row in rows.items() if row.optimal} == {"uniform-cost", "astar", "ida-star"}
    assert {row.result.cost for row in rows.values() if row.optimal} == {min(row.result.cost for row in rows.values())}
    assert search.compare(Endless(), ["depth-first"], node_limit=5)[0].complete is None
