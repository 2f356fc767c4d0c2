"""Classroom inputs with known answers, and the published data sets."""

import csv
import itertools

import pytest

from tuiyan import InputError, search

CITIES = [("北京", "天津", 1), ("北京", "石家庄", 3), ("天津", "石家庄", 1), ("天津", "济南", 6), ("石家庄", "济南", 3)]
ENGINES = pytest.mark.parametrize("engine", ["python", "compiled"])


@ENGINES
@pytest.mark.parametrize(
    ("tiles", "goal", "moves"), [("283/164/705", "123/804/765", 5), ("867/254/301", None, 31), ("123/456/780", None, 0)]
)
def test_eight_puzzles(tiles, goal, moves, engine):
    found = search.astar(search.SlidingPuzzle(tiles, goal), engine=engine)
    assert (found.status, found.cost, len(found.actions), found.optimal) == ("solved", moves, moves, True)


def test_the_goals_component_has_181440_states():
    report = search.check_heuristic(search.SlidingPuzzle("123/456/780", heuristic="linear-conflict"))
    assert (report.states_checked, report.admissible, report.consistent) == (181_440, True, True)


def test_an_odd_board_is_refused_by_parity_without_a_search():
    found = search.solve(search.SlidingPuzzle("123/456/870"))
    assert (found.status, found.expanded) == ("unsolvable", 0)
    assert "The start has 1 and the goal has 0" in str(found.reason)


def test_the_blank_is_not_a_misplaced_tile():
    puzzle = search.SlidingPuzzle("123/456/708", heuristic="misplaced")
    assert puzzle.heuristic(puzzle.initial()) == 1


def test_a_fifteen_puzzle():
    found = search.solve(search.SlidingPuzzle("14 10 6 0/4 9 1 8/2 3 5 11/12 13 7 15"))
    assert (found.cost, found.optimal, found.compiled) == (49, True, True)


@ENGINES
@pytest.mark.parametrize(("first", "cost"), [(0, 1), (1, 2)])
def test_a_direct_road_does_not_hide_a_cheaper_way(first, cost, engine):
    route = search.Route.from_edges([("S", "A", first), ("A", "G", 1), ("S", "G", 10)], "S", "G", directed=True)
    assert search.astar(route, engine=engine).cost == cost


def test_an_inconsistent_heuristic():
    route = search.Route.from_edges(CITIES, "北京", "济南", directed=True, heuristic={"天津": 4})
    found = search.solve(route, record=True)
    assert (found.cost, found.optimal) == (5, True)
    assert "h is inconsistent on 天津 → 石家庄: 4 > 1 + 0." in str(found.working)
    closed = search.astar(route, reopen=False)
    assert (closed.cost, closed.optimal) == (6, False)
    report = search.check_heuristic(route)
    assert (report.admissible, report.consistent) == (True, False)
    assert (report.inconsistency.state, report.inconsistency.next_state) == ("天津", "石家庄")


def test_the_default_stays_optimal_when_the_heuristic_overestimates():
    route = search.Route.from_edges(CITIES, "北京", "济南", directed=True, heuristic={"天津": 50})
    assert search.solve(route).cost == 5
    assert (search.astar(route).cost, search.astar(route).optimal) == (6, False)
    assert search.check_heuristic(route).overestimate.true_cost == 4


def test_a_mistyped_city_gets_a_suggestion():
    with pytest.raises(InputError, match="Did you mean 济南"):
        search.Route.from_edges(CITIES, "北京", "济男")


def test_start_equal_to_goal():
    found = search.solve(search.Route.from_edges(CITIES, "北京", "北京"))
    assert (found.cost, found.states, found.actions) == (0, ["北京"], [])


@ENGINES
@pytest.mark.parametrize(
    ("numbers", "crossings"), [((3, 3, 2), 11), ((4, 4, 2), None), ((4, 4, 3), 9), ((5, 5, 3), 11), ((6, 6, 3), None)]
)
def test_missionaries_and_cannibals(numbers, crossings, engine):
    found = search.solve(search.River(*numbers), engine=engine)
    assert (found.status, found.cost) == ("solved" if crossings else "unsolvable", crossings)


def test_the_rivers_heuristic_is_consistent():
    for numbers in itertools.product(range(6), range(6), range(1, 5)):
        assert search.check_heuristic(search.River(*numbers)).consistent, numbers


def test_the_default_turns_to_ida_star_when_a_star_runs_out_of_memory():
    found = search.solve(search.SlidingPuzzle("14 10 6 0/4 9 1 8/2 3 5 11/12 13 7 15"), memory_limit=1)
    assert (found.cost, found.algorithm) == (49, "ida-star")


def test_korfs_puzzles(data):
    for row in list(csv.DictReader((data / "puzzles" / "korf100.csv").read_text().splitlines()))[::12]:
        assert search.solve(search.SlidingPuzzle(row["tiles"], range(16))).cost == int(row["optimal_length"])


@pytest.mark.parametrize(
    ("name", "file"), [("rome99", "rome99.gr"), ("bremen_dist", "bremen_dist.gr.gz"), ("TG", "TG.cedge.gz")]
)
def test_road_queries(data, name, file):
    coordinates = data / "roads" / "TG.cnode.gz" if name == "TG" else None
    network = search.read_network(data / "roads" / file, coordinates=coordinates)
    queries = [
        q for q in csv.DictReader((data / "roads" / "queries.csv").read_text().splitlines()) if q["network"] == name
    ]
    costs = [search.solve(search.Route(network, query["source"], query["target"])).cost for query in queries]
    assert len(costs) == 50
    assert [float("inf") if cost is None else cost for cost in costs] == pytest.approx(
        [float(q["distance"]) for q in queries], abs=1e-3
    )


@pytest.mark.parametrize("solver", [search.astar, search.jump_point])
def test_moving_ai_scenarios(data, solver):
    files = sorted((data / "grids").glob("*.map"))
    assert files
    for file in files:
        scenarios = search.read_scenarios(f"{file}.scen")
        maze = search.read_maze(file, scenarios[0].start, scenarios[0].goal)
        for each in scenarios[:: len(scenarios) // 15]:
            assert solver(maze.between(each.start, each.goal)).cost == pytest.approx(each.length, abs=0.01)
