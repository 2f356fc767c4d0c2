import csv
import itertools
import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tuiyan import InputError, native, search
from tuiyan.core.dice import Dice
from tuiyan.search.local.genetic import Population

seeds = st.integers(0, 10**6)
SOLVERS = {
    "steepest": lambda problem, **more: search.hill_climbing(problem, sideways=3, restarts=3, **more),
    "first": lambda problem, **more: search.hill_climbing(problem, "first", restarts=3, **more),
    "annealing": lambda problem, **more: search.simulated_annealing(problem, 600, restarts=1, **more),
    "beam": lambda problem, **more: search.local_beam(problem, 3, restarts=1, **more),
    "roulette": lambda problem, **more: search.genetic(problem, 11, 15, selection="roulette", elite=2, **more),
}


def scattered(count, seed=0):
    return search.Tour(np.random.default_rng(seed).integers(100, size=(count, 2)), "EUC_2D")


def attacks(rows):
    return sum(a == b or abs(a - b) == j - i for (i, a), (j, b) in itertools.combinations(enumerate(rows), 2))


@given(st.sampled_from([search.Queens, search.SwappedQueens, scattered]), st.integers(2, 12), seeds)
def test_a_move_changes_the_cost_by_its_delta(make, size, seed):
    problem, dice = make(size).interpreted(), Dice(False, seed)
    problem.randomise(state := [0] * problem.size, dice)
    problem.settle(state)
    for _ in range(20):
        before, move = problem.cost(state), problem.random_move(state, dice)
        delta = problem.delta(state, move)
        problem.apply(state, move)
        assert problem.cost(state) == before + (0 if delta == math.inf else delta)
        assert make is scattered or problem.cost(state) == attacks(state[:size])
        assert make is search.Queens or sorted(state[:size]) == list(range(size))


@pytest.mark.parametrize(
    ("name", "problem"),
    list(
        zip(
            SOLVERS,
            [search.Queens(10), search.SwappedQueens(12), scattered(15), search.Queens(9), scattered(9)],
            strict=True,
        )
    ),
)
def test_compiled_is_the_same_search(name, problem):
    assert SOLVERS[name](problem, engine="python", seed=3) == SOLVERS[name](
        problem, engine="compiled", seed=3, record=True
    )


class Ones(search.Bits):
    goal = 0

    def cost(self, state):
        return self.genes - sum(state)


@native
class NativeOnes(Ones):
    def cost(self, state):
        return self.genes - state.sum()


class Word(search.Neighbourhood):
    def random_state(self, random):
        return "".join(random.choices("ab", k=5))

    def neighbours(self, word):
        return [word[:n] + letter + word[n + 1 :] for n in range(5) for letter in "ab"]

    def score(self, word):
        return sum(a != b for a, b in zip(word, "abbab", strict=True))

    def crossover(self, mother, father, random):
        return "".join(map(random.choice, zip(mother, father, strict=True)))


@pytest.mark.parametrize("name", SOLVERS)
def test_users_own_problems(name):
    assert (SOLVERS[name](Ones(8), record=True).state, SOLVERS[name](Word(), record=True).state) == ([1] * 8, "abbab")
    assert SOLVERS[name](Word(), record=True).working.render("html")


def test_a_native_problem():
    found = search.genetic(NativeOnes(200), 100, 2000)
    assert (found.status, found.compiled) == ("solved", True)


def test_a_wrong_delta_is_noticed():
    class Wrong(Ones):
        def delta(self, state, move):
            return -1

    with pytest.raises(InputError, match="delta"):
        search.hill_climbing(Wrong(30))


def test_the_textbook_s_rates_of_success():
    plain, drifting = (
        np.mean(
            [
                search.hill_climbing(search.Queens(8), sideways=most, seed=n, engine="compiled").cost == 0
                for n in range(1000)
            ]
        )
        for most in (0, 100)
    )
    assert (plain, drifting) == pytest.approx((0.14, 0.94), abs=0.03)


def test_roulette_follows_fitness():
    people, dice = Population(False, 4, 1, 1, 0, 0, 1, 0), Dice(False, 0)
    people.costs[:4] = [attacks(list(map(int, each))) for each in ("24748552", "32752411", "24415124", "32543213")]
    people.assess(search.Queens(8), 0)
    assert np.bincount([people.select(0, dice) for _ in range(9000)]) / 9000 == pytest.approx(
        [0.31, 0.29, 0.26, 0.14], abs=0.015
    )


def test_order_crossover():
    search.Permutation(9).cross(
        [0, 1, 2, 3, 4, 5, 6, 7, 8], [3, 4, 1, 0, 7, 6, 5, 8, 2], 3, 7, child := [0] * 9, [0] * 9
    )
    assert child == [1, 0, 7, 3, 4, 5, 6, 8, 2]


def test_many_queens(command):
    rows = np.array(json.loads(command("search", "queens", 20_000, "--json")[1])["rows"])
    assert [len(set(rows + way * np.arange(20_000))) for way in (-1, 0, 1)] == [20_000] * 3


@given(st.integers(2, 8), seeds)
def test_small_tours_are_the_shortest(count, seed):
    tour = scattered(count, seed)
    assert search.simulated_annealing(tour, engine="compiled").cost == min(
        tour.length([0, *rest]) for rest in itertools.permutations(range(1, count))
    )


def test_tsplib(data):
    for row in csv.DictReader((data / "tsp/optimal.csv").read_text().splitlines()):
        tour, best = search.read_tour(data / f"tsp/{row['name']}.tsp"), int(row["optimal_length"])
        if (path := data / f"tsp/{row['name']}.opt.tour").exists():
            assert tour.length(path.read_text().split("TOUR_SECTION")[1].split()[: tour.genes]) == best
        if tour.genes < 60:
            assert search.simulated_annealing(tour).cost == best
    assert search.read_tour(data / "tsp/att532.tsp").length(range(1, 533)) == 309636


@pytest.mark.parametrize(
    "content",
    [
        "name,x,y\n甲,0,0\n乙,3,4\n丙,3,0\n丁,0,4",
        "我的城市\n\n城市;Y;X\n甲;0;0\n乙;4;3\n丙;0;3\n丁;4;0",
        "甲 0 0\n乙 3 4\n丙 3 0\n丁 0 4",
        ",甲,乙,丙,丁\n甲,-\n乙,5,-\n丙,3,4\n丁,4,3,5",
    ],
)
def test_tables_of_places(command, write, content):
    found = json.loads(command("search", "tour", write(content), "--json", "--steps")[1])
    assert (found["tour"], found["cost"]) == (["甲", "丙", "乙", "丁"], 14)


@pytest.mark.parametrize(
    ("arguments", "value"),
    [
        ([], 3.8502738),
        (["(1-x)^2+(y-x^2)^2", "--minimise", "--bounds", "x=-2..2, y=[-1, 3]"], 0),
        (["sqrt(x)*ln(x)", "--minimise"], -2 / math.e),
        (["sin(t)", "--bounds", "0..2π", "--population", 20], 1),
        (["x*sin(10*pi*x)+2", "--start", "0.02", "--algorithm", "steepest"], 2.05792),
    ],
)
def test_typed_functions(command, arguments, value):
    assert json.loads(command("search", "optimise", *arguments, "--json", "--steps")[1])["value"] == pytest.approx(
        value, abs=1e-4
    )


@pytest.mark.parametrize("text", ["__import__('os').getcwd()", "x.real", "2+2", "ln(-1-x^2)", "x if x else 1"])
def test_what_is_no_function(command, text):
    assert command("search", "optimise", text)[0] == 2


@pytest.mark.parametrize("seed", range(3))
def test_clusters_are_put_in_order(seed):
    random, angles = np.random.default_rng(seed), np.arange(10).repeat(10) * math.tau / 10
    places = 1000 * np.column_stack([np.cos(angles), np.sin(angles)]) + random.normal(0, 3, (100, 2))
    assert search.simulated_annealing(search.Tour(random.permutation(places)), 10**6).cost < search.Tour(places).length(
        range(100)
    )


@pytest.mark.parametrize(
    "content",
    [
        "name,x,y\nA,0,0\nB,,\nC,1,1\nD,1,0",
        "A,0,1O\nB,0,1\nC,1,1\nD,1,0",
        "from,to,distance\n1,2,10\n2,3,12\n3,4,5\n4,1,7",
        "x,y,z\n0,0,1\n1,1,2\n2,0,3",
    ],
)
def test_doubtful_tables_are_refused(write, content):
    with pytest.raises(InputError):
        search.read_tour(write(content))


def test_more_tables(write):
    assert search.read_tour(write("A,B,C\n0,3,4\n3,0,6\n4,6,0")).length("ABC") == 13
    assert search.read_tour(write("省,市,东经,北纬\n粤,甲,0,0\n粤,乙,0,1")).length("甲乙") == pytest.approx(
        222.39, abs=0.01
    )


@pytest.mark.parametrize("text", ["x^2+y^2-2xy", "sinx", "x^2 <= 3*x", "x+y, x+2y=1-x"])
def test_doubtful_formulas_are_refused(command, text):
    assert command("search", "optimise", text)[0] == 2


@pytest.mark.parametrize(
    ("text", "bounds"),
    [("(x-3)²", "-1e9..1e9"), ("f(x, y) = 100(y-x^2)^2+(1-x)^2", "-5..5"), ("x(x-2)+1+sin(PI)", "(-pi/2)..(pi/2)")],
)
def test_the_least_is_refined(command, text, bounds):
    assert (
        abs(json.loads(command("search", "optimise", text, "--minimise", f"--bounds={bounds}", "--json")[1])["value"])
        < 1e-4
    )


@pytest.mark.parametrize(
    "content",
    [
        "city,x,y\nA,0,0\nB,3,0\nC,3,4\nD,0,4\nTotal,6,8\n",
        ",d,b,a,c\nA,4,3,0,5\nB,5,0,3,4\nC,3,4,5,0\nD,0,5,4,3\n",
    ],
)
def test_a_total_is_no_city_and_columns_go_by_their_names(write, content):
    found = search.hill_climbing(search.read_tour(write(content)), engine="python")
    assert (found.cost, sorted(found.state)) == (14, list("ABCD"))


@pytest.mark.parametrize(
    ("content", "told"),
    [
        ("city,x,y\nA,0,0\nB,NaN,0\nC,3,4\n", 'line 3: "NaN"'),
        (",A,B,C\nA,0,-1,3\nB,-1,0,1\nC,3,1,0\n", '"A" to "B" is negative'),
        (f",{','.join(map(str, range(999)))}\n" + "".join(f"{n},0\n" for n in range(999)), "square table"),
    ],
    ids=["NaN", "negative", "nearly empty"],
)
def test_a_bad_table_of_cities_is_told_why(write, content, told):
    with pytest.raises(InputError, match=told):
        search.read_tour(write(content))


def test_the_chart_of_progress_ends_at_the_goal():
    assert 0 in search.hill_climbing(search.Queens(8), restarts=99, record=True).working.scenes[-1].labels[1]
