"""Random problems, against independent solvers and between the two engines."""

import itertools
import math

import networkx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.sparse import csgraph
from strategies import conventions, mazes, routes

from tuiyan import search


def as_networkx(route):
    graph = networkx.empty_graph(route.network.size, networkx.DiGraph)
    graph.add_weighted_edges_from(zip(*(column.tolist() for column in route.network.arcs()), strict=True))
    return graph


def true_costs(route):
    return networkx.multi_source_dijkstra_path_length(as_networkx(route).reverse(), set(route.goals.listed))


@settings(max_examples=400)
@given(routes(), conventions())
def test_both_engines_take_the_same_steps(route, options):
    assert search.solve(route, engine="python", **options) == search.solve(route, engine="compiled", **options)


@settings(max_examples=600)
@given(routes(), conventions(ties=("low-h", "oldest", "newest", "name")))
def test_paths_are_real_and_every_claim_is_true(route, options):
    found, least = search.solve(route, engine="python", **options), true_costs(route).get(0)
    if found.status == "solved":
        assert (found.states[0], found.states[-1] in route.goals.listed) == (0, True)
        assert found.cost == networkx.path_weight(as_networkx(route), found.states, "weight")
        assert found.cost == least or not found.optimal
    else:
        assert least is None or found.status == "limit"


@given(routes(most=30))
def test_the_default_is_always_optimal(route):
    assert search.solve(route, engine="python").cost == true_costs(route).get(0)


@given(routes())
def test_the_heuristic_checker_agrees_with_the_definitions(route):
    h, true = [route.heuristic(place) for place in range(route.network.size)], true_costs(route)
    admissible = all(h[place] <= cost for place, cost in true.items())
    consistent = admissible and all(h[a] <= cost + h[b] for a, b, cost in as_networkx(route).edges(data="weight"))
    report = search.check_heuristic(route)
    assert (report.admissible, report.consistent) == (admissible, consistent)


@given(
    st.integers(0, 10**6),
    st.sampled_from(["ties", "uniform", "wild", "zeros"]),
    st.sampled_from(["uniform-cost", "astar", "greedy"]),
)
def test_the_compiled_queue_keeps_the_exact_order_on_larger_networks(seed, spread, algorithm):
    rng, size, count = np.random.default_rng(seed), 3000, 12_000
    costs = {
        "ties": rng.integers(1, 3, count),
        "uniform": rng.random(count),
        "wild": 10 ** rng.uniform(-30, 30, count),
        "zeros": rng.random(count) * (rng.random(count) > 0.6),
    }[spread]
    matrix = sparse.csr_array((costs.astype(float), rng.integers(0, size, (2, count))), (size, size))
    estimates = dict(enumerate(rng.choice([*costs[:50] * 3, math.inf], size).tolist()))
    route = search.Route.from_sparse(matrix, 0, 1, heuristic=estimates if algorithm != "uniform-cost" else None)
    found = search.solve(route, algorithm, engine="compiled", node_limit=5000)
    assert found == search.solve(route, algorithm, engine="python", node_limit=5000)
    if algorithm == "uniform-cost":
        assert (math.inf if found.cost is None else found.cost) == pytest.approx(csgraph.dijkstra(matrix, indices=0)[1])


def test_a_network_large_enough_to_outgrow_the_queue_agrees_with_scipy():
    rng, size = np.random.default_rng(1), 150_000
    matrix = sparse.csr_array((rng.random(5 * size), rng.integers(0, size, (2, 5 * size))), (size, size))
    distances = csgraph.dijkstra(matrix, indices=0)
    goal = int(np.argmax(np.where(np.isfinite(distances), distances, 0)))
    assert search.solve(search.Route.from_sparse(matrix, 0, goal)).cost == pytest.approx(distances[goal])


def grid_cost(maze):
    grid, graph = maze.grid, networkx.DiGraph()
    is_open = {tuple(cell) for cell in np.argwhere(grid.unbordered(grid.is_open)).tolist()}
    graph.add_nodes_from(is_open)
    for (row, column), down, right in itertools.product(is_open, (-1, 0, 1), (-1, 0, 1)):
        there = (row + down, column + right)
        if {there, (row + down, column), (row, column + right)} <= is_open and (maze.diagonal or not (down and right)):
            price = grid.unbordered(grid.costs)[there] if grid.weighted else 1
            graph.add_edge((row, column), there, weight=math.hypot(down, right) * price)
    return networkx.single_source_dijkstra_path_length(graph, maze.start).get(maze.decode(maze.goals.listed[0]))


@given(mazes() | mazes(weighted=True))
def test_mazes_agree_with_networkx(maze):
    least = grid_cost(maze)
    for solver in [search.astar] + [search.jump_point] * (not maze.grid.weighted):
        found = solver(maze, engine="compiled")
        assert found == solver(maze, engine="python")
        assert found.cost == (None if least is None else pytest.approx(least))
        assert all(max(abs(a - c), abs(b - d)) == 1 for (a, b), (c, d) in itertools.pairwise(found.states))


@settings(max_examples=25)
@given(st.sampled_from([(2, 2), (2, 3), (3, 2), (1, 4), (2, 4)]), st.data())
def test_every_tile_heuristic_agrees_with_blind_search_for_any_goal(shape, data):
    tiles, goal = (data.draw(st.permutations(range(math.prod(shape)))) for _ in range(2))
    puzzle = search.SlidingPuzzle(tiles, goal, shape=shape)

    class Blind(search.Problem):
        start = tuple(tiles)

        def actions(self, state):
            row, column = divmod(state.index(0), shape[1])
            return [c for c in range(len(state)) if abs(c // shape[1] - row) + abs(c % shape[1] - column) == 1]

        def result(self, state, cell):
            return tuple(state[cell] if tile == 0 else 0 if tile == state[cell] else tile for tile in state)

        def is_goal(self, state):
            return state == puzzle.goal

    least = search.breadth_first(Blind()).cost
    for heuristic in ("misplaced", "manhattan", "linear-conflict", "patterns"):
        assert (
            search.astar(search.SlidingPuzzle(tiles, goal, shape=shape, heuristic=heuristic), engine="python").cost
            == least
        )


def test_decimal_costs_add_up_exactly():
    assert search.solve(search.Route.from_edges([("A", "B", 0.1), ("B", "C", 0.2)], "A", "C")).cost == 0.3


def test_networkx_graphs_of_every_kind():
    graph = networkx.MultiDiGraph([((0, 0), "b", {"km": 5}), ((0, 0), "b", {"km": 2}), ("b", 7, {})])
    assert search.solve(search.Route.from_networkx(graph, (0, 0), 7, weight="km")).cost == 3
    assert search.solve(search.Route.from_networkx(graph, 7, "b")).status == "unsolvable"
