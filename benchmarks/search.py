"""Search beside its peers: `python benchmarks/search.py [section …]`. Every answer is checked."""

import csv
import gzip
import math
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pyastar2d
import rustworkx
import simpleai.search
import tcod.path
from harness import COMMAND, DATA, duration, main, race, run_command, show
from scipy import sparse, spatial
from scipy.sparse import csgraph

from tuiyan import search
from tuiyan.files import Source
from tuiyan.search.formats.grids import read_layout

ROADS = {"rome99": "rome99.gr", "bremen_dist": "bremen_dist.gr.gz", "TG": "TG.cedge.gz"}
GAME_MAPS = ("arena", "brc202d", "Aftershock")


def race_routes(case, matrix, pairs, expected=None):
    """Each side starts from its own graph type and returns the cost and the path. Ours also checks the matrix."""
    graph = rustworkx.PyDiGraph()
    graph.add_nodes_from(range(matrix.shape[0]))
    arcs = matrix.tocoo()
    graph.add_edges_from(list(zip(arcs.row.tolist(), arcs.col.tolist(), arcs.data.tolist(), strict=True)))

    def ours():
        found = [search.uniform_cost(search.Route.from_sparse(matrix, start, goal)) for start, goal in pairs]
        return [math.inf if each.cost is None else each.cost for each in found]

    def with_scipy():
        return [csgraph.dijkstra(matrix, indices=start, return_predecessors=True)[0][goal] for start, goal in pairs]

    def with_rustworkx():  # Its quickest call, which gives no path.
        found = [rustworkx.dijkstra_shortest_path_lengths(graph, start, float, goal) for start, goal in pairs]
        return [dict(each).get(goal, math.inf) for each, (_, goal) in zip(found, pairs, strict=True)]

    times, costs = race({"tuiyan": ours, "SciPy": with_scipy, "rustworkx": with_rustworkx})
    for answer in (costs["SciPy"], costs["rustworkx"], expected or costs["SciPy"]):
        np.testing.assert_allclose(costs["tuiyan"], answer, atol=1e-3)
    show(case, times, per=len(pairs))


def farthest(matrix, start):
    distances = csgraph.dijkstra(matrix, indices=start)
    return start, int(np.argmax(np.where(np.isfinite(distances), distances, -1)))


def roads():
    """the 150 queries, then from each start to its farthest node (SciPy cannot stop at a goal)"""
    queries = list(csv.DictReader((DATA / "roads" / "queries.csv").open()))
    for name, file in ROADS.items():
        network = search.read_network(DATA / "roads" / file)
        matrix = sparse.csr_array((network.length / network.scale, network.head, network.first), (network.size,) * 2)
        own = [query for query in queries if query["network"] == name]
        pairs = [(network.require(query["source"]), network.require(query["target"])) for query in own]
        race_routes(name, matrix, pairs, [float(query["distance"]) for query in own])
        race_routes(f"{name}, farthest", matrix, [farthest(matrix, start) for start, _ in pairs])


def million():
    """a million nodes: three random pairs, then the farthest node"""
    rng, size = np.random.default_rng(7), 1_000_000
    half = sparse.diags_array([1 + rng.random(size - 1), 1 + rng.random(size - 1000)], offsets=[1, 1000])
    points = rng.random((size, 2))
    lengths, near = spatial.KDTree(points).query(points, 4)
    nearest = sparse.csr_array((lengths[:, 1:].ravel(), (np.arange(size).repeat(3), near[:, 1:].ravel())), (size,) * 2)
    random = sparse.csr_array((rng.integers(1, 1000, 5 * size).astype(float), rng.integers(0, size, (2, 5 * size))))
    for name, matrix in {
        "lattice": half + half.T,
        "nearest neighbours": nearest.maximum(nearest.T),
        "random": random,
    }.items():
        matrix = sparse.csr_array(matrix)
        matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
        race_routes(name, matrix, rng.integers(0, size, (3, 2)).tolist())
        race_routes(f"{name}, farthest", matrix, [farthest(matrix, 0)])


def maps():
    for file in sorted((DATA / "grids").glob("*.map")):
        yield file.stem, read_layout(Source.open(file)).open_cells, search.read_scenarios(f"{file}.scen")


def race_mazes(case, cells, pairs):
    weights, costs = np.where(cells, 1, np.inf).astype(np.float32), cells.astype(np.int8)
    finder = tcod.path.AStar(costs, diagonal=0)
    graph = tcod.path.SimpleGraph(cost=costs, cardinal=1, diagonal=0)

    def pathfinder(start, goal):
        walker = tcod.path.Pathfinder(graph)
        walker.add_root(start)
        return len(walker.path_to(goal)) - 1

    times, lengths = race(
        {
            "tuiyan": lambda: [search.astar(search.Maze(cells, *pair)).cost for pair in pairs],
            "pyastar2d": lambda: [len(pyastar2d.astar_path(weights, *pair)) - 1 for pair in pairs],
            "tcod AStar": lambda: [len(finder.get_path(*start, *goal)) for start, goal in pairs],
            "tcod Pathfinder": lambda: [pathfinder(*pair) for pair in pairs],
        },
        seconds=1,
    )
    assert lengths["tuiyan"] == lengths["pyastar2d"] == lengths["tcod Pathfinder"]
    show(case, times, per=len(pairs))


def mazes():
    """4-neighbour A*, 60 scenarios spread over each map, and a large random grid"""
    for name, cells, scenarios in maps():
        race_mazes(name, cells, [(each.start, each.goal) for each in scenarios[:: len(scenarios) // 60]])
    cells = np.random.default_rng(3).random((2000, 2000)) > 0.3
    cells[:9, :9] = cells[-9:, -9:] = True
    race_mazes("2000 x 2000, 30% walls", cells, [((0, 0), (1999, 1999))])


def jumps():
    """every scenario, by jump-point search and by our 8-neighbour A*, on a grid prepared once"""
    for name, cells, scenarios in maps():

        def every_scenario(solver, cells=cells, scenarios=scenarios):
            maze = search.Maze(cells, scenarios[0].start, scenarios[0].goal, diagonal=True)
            return [solver(maze.between(each.start, each.goal)).cost for each in scenarios]

        contenders = {
            "jump-point": lambda: every_scenario(search.jump_point),
            "A*": lambda: every_scenario(search.astar),
        }
        times, costs = race(contenders, rounds=3 if len(scenarios) < 6000 else 1)
        for answer in costs.values():
            np.testing.assert_allclose(answer, [each.length for each in scenarios], atol=0.01)
        show(name + " (game)" * (name in GAME_MAPS), times, per=len(scenarios), ours="jump-point")


class EightPuzzle:
    """The same plain Python for both libraries."""

    start = (8, 6, 7, 2, 5, 4, 3, 0, 1)

    def actions(self, state):
        blank = state.index(0)
        return [cell for cell in range(9) if abs(cell // 3 - blank // 3) + abs(cell % 3 - blank % 3) == 1]

    def result(self, state, cell):
        tiles = list(state)
        tiles[state.index(0)], tiles[cell] = tiles[cell], 0
        return tuple(tiles)

    def is_goal(self, state):
        return state == (1, 2, 3, 4, 5, 6, 7, 8, 0)

    def heuristic(self, state):
        return sum(abs(c // 3 - (t - 1) // 3) + abs(c % 3 - (t - 1) % 3) for c, t in enumerate(state) if t)


def plain():
    """the 31-move 8-puzzle, written in plain Python"""
    ours = type("Ours", (EightPuzzle, search.Problem), {})()
    theirs = type("Theirs", (EightPuzzle, simpleai.search.SearchProblem), {})(EightPuzzle.start)
    contenders = {
        "tuiyan": lambda: search.astar(ours).cost,
        "simpleai": lambda: simpleai.search.astar(theirs, graph_search=True).cost,
    }
    times, costs = race(contenders, rounds=2)
    assert costs == {"tuiyan": 31, "simpleai": 31}
    show("8-puzzle", times)


def korf():
    """Korf's 100 fifteen-puzzles, with the default algorithm and heuristic"""
    rows = list(csv.DictReader((DATA / "puzzles" / "korf100.csv").open()))
    with tempfile.TemporaryDirectory() as cache:
        arguments = [*COMMAND, "search", "puzzle", rows[0]["tiles"], "--goal", " ".join(map(str, range(16)))]
        for run in ("first command, building the tables", "second command"):
            began = time.perf_counter()
            run_command(arguments, TUIYAN_CACHE=cache)
            print(f"{run}: {duration(time.perf_counter() - began)}")
        print(f"tables: {sum(file.stat().st_size for file in Path(cache).glob('*.tables')) / 2**20:.0f} MB")
    for solver in (search.solve, search.ida_star):
        found = [solver(search.SlidingPuzzle(row["tiles"], range(16))) for row in rows]
        assert [each.cost for each in found] == [int(row["optimal_length"]) for row in rows]
        generated, seconds = np.mean([each.generated for each in found]), sum(each.seconds for each in found)
        print(f"{found[0].algorithm}: all optimal; mean {generated:,.0f} nodes generated; {duration(seconds)} in all")


def commands():
    """whole commands on an empty cache beside `import numba` (the ratio is its time over ours), then large ones"""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "roads.csv"
        file.write_bytes(
            "起点,终点,距离\n北京,天津,120\n天津,济南,320\n北京,石家庄,280\n石家庄,济南,300\n".encode("gbk")
        )
        route = ["route", str(file), "--from", "北京", "--to", "济南", "--steps"]
        for name, arguments in {
            "route, GBK file, --steps": route,
            "route, GBK file, --steps --html": [*route, "--html", f"{folder}/page.html"],
            "puzzle, 31 moves": ["puzzle", "867254301"],
            "maze --steps": ["maze", "--steps"],
            "river --compare": ["river", "--compare"],
        }.items():
            times, _ = race(
                {
                    "tuiyan": lambda a=arguments: run_command([*COMMAND, "search", *a], TUIYAN_CACHE=f"{folder}/cache"),
                    "import numba": lambda: run_command([sys.executable, "-c", "import numba"]),
                }
            )
            assert not Path(folder, "cache").exists()
            show(name, times)
        large = Path(folder) / "million.csv.gz"
        rows = (f"n{node},n{node + step},{1 + node * step % 97}\n" for node in range(10**6) for step in (1, 1000))
        large.write_bytes(gzip.compress(("from,to,cost\n" + "".join(rows)).encode(), 1))
        for name, arguments in {
            "Bremen": [DATA / "roads" / ROADS["bremen_dist"], "--from", "0", "--to", "20000"],
            "CSV of two million roads": [large, "--from", "n0", "--to", "n999999"],
        }.items():
            for run in ("first", "second"):
                began = time.perf_counter()
                run_command([*COMMAND, "search", "route", *arguments], TUIYAN_CACHE=f"{folder}/cache")
                print(f"{name}, {run} command: {duration(time.perf_counter() - began)}")


def memory():
    """peak memory of a search beyond the problem itself"""
    size = 1_000_000
    half = sparse.diags_array([np.ones(size - 1), np.ones(size - 1000)], offsets=[1, 1000])
    route = search.Route.from_sparse((half + half.T).tocsr(), 0, size - 1)
    search.uniform_cost(route)
    tracemalloc.start()
    search.uniform_cost(route)
    print(f"route over a million nodes: {tracemalloc.get_traced_memory()[1] / size:.1f} bytes a node")
    tracemalloc.stop()


if __name__ == "__main__":
    main([roads, million, mazes, jumps, plain, korf, commands, memory])
