"""Local search and planning: `python benchmarks/local.py [section …]`."""

# ruff: noqa: B023 (each closure is used up within its own turn of the loop)
import csv
import os
import random
import time

import numpy as np
from harness import DATA, duration, main, race, show

from tuiyan import native, search
from tuiyan.search.cubes import stickers


def shuffled(name):
    tour = search.read_tour(DATA / f"tsp/{name}.tsp")
    lines = (DATA / f"tsp/{name}.tsp").read_text().splitlines()
    order = np.random.default_rng(0).permutation(tour.genes)
    if tour.points.shape[1] > 3:
        return search.Tour(tour.points[order][:, order], "matrix")
    metric = next(line.split(":")[1].strip() for line in lines if line.startswith("EDGE_WEIGHT_TYPE"))
    first = next(n for n, line in enumerate(lines) if "NODE_COORD_SECTION" in line) + 1
    return search.Tour(np.loadtxt(lines[first : first + tour.genes])[order, 1:], metric)


def guided(tour, seconds):
    from ortools.constraint_solver import pywrapcp, routing_enums_pb2

    measure, cities = tour.interpreted().distance, range(tour.genes)
    routing = pywrapcp.RoutingModel(pywrapcp.RoutingIndexManager(tour.genes, 1, 0))
    routing.SetArcCostEvaluatorOfAllVehicles(
        routing.RegisterTransitMatrix([[int(measure(a, b)) * (a != b) for b in cities] for a in cities])
    )
    settings = pywrapcp.DefaultRoutingSearchParameters()
    settings.first_solution_strategy = routing_enums_pb2.FirstSolutionStrategy.PATH_CHEAPEST_ARC
    settings.local_search_metaheuristic = routing_enums_pb2.LocalSearchMetaheuristic.GUIDED_LOCAL_SEARCH
    settings.time_limit.FromMilliseconds(int(1000 * seconds))
    return routing.SolveWithParameters(settings).ObjectiveValue()


def tours():
    """default annealing on shuffled cities; OR-Tools' guided local search gets twice the time, unless TUIYAN_ALONE"""
    for row in csv.DictReader((DATA / "tsp/optimal.csv").read_text().splitlines()):
        tour, best = shuffled(row["name"]), int(row["optimal_length"])
        found = search.simulated_annealing(tour, seed=int(os.environ.get("TUIYAN_SEED", 0)))
        theirs = (
            "" if os.environ.get("TUIYAN_ALONE") else f"; OR-Tools {guided(tour, 2 * found.seconds) / best - 1:.2%}"
        )
        print(
            f"{row['name']}: {found.cost / best - 1:.2%} over the optimum in {duration(found.seconds)}{theirs}",
            flush=True,
        )


class Knapsack(search.Bits):
    def __init__(self, weights, values):
        super().__init__(len(weights))
        self.weights, self.worths, self.capacity = weights, values, sum(weights) / 2

    def cost(self, state):
        weight = value = 0
        for n in range(self.genes):
            weight, value = weight + state[n] * self.weights[n], value + state[n] * self.worths[n]
        return 10 * max(weight - self.capacity, 0) - value


@native
class NativeKnapsack(Knapsack):
    pass


def rates():
    """the time for one evaluation, on a knapsack of 30 items and of 200, with the same cost function"""
    from deap import algorithms, base, creator, tools
    from simanneal import Annealer

    creator.create("Least", base.Fitness, weights=(-1,))
    creator.create("Individual", list, fitness=creator.Least)
    for size in (30, 200):
        items = np.random.default_rng(size).integers(1, 100, (2, size))
        plain, compiled = Knapsack(*items.tolist()), NativeKnapsack(*items)

        class Theirs(Annealer):
            steps, updates, copy_strategy, Tmax, Tmin = 20_000, 0, "slice", 100, 0.1

            def move(self):
                self.state[random.randrange(size)] ^= 1

            def energy(self):
                return plain.cost(self.state)

        def flip(individual):
            individual[random.randrange(size)] ^= 1
            return (individual,)

        def evolve():
            box = base.Toolbox()
            box.evaluate, box.mate, box.mutate = lambda each: (plain.cost(each),), tools.cxOnePoint, flip
            box.register("select", tools.selTournament, tournsize=3)
            people = [creator.Individual(random.choices((0, 1), k=size)) for _ in range(100)]
            return sum(algorithms.eaSimple(people, box, 0.8, 0.5, 50, verbose=False)[1].select("nevals"))

        contests = {
            "annealing": (
                lambda problem, times: search.simulated_annealing(problem, 20_000 * times).evaluations,
                {"simanneal": lambda: Theirs([0] * size).anneal() and 20_000},
            ),
            "genetic": (
                lambda problem, times: search.genetic(problem, 100, 50 * times, elite=0).evaluations,
                {"DEAP": evolve},
            ),
        }
        for name, (ours, theirs) in contests.items():
            for kind, problem, times in (("plain", plain, 1), ("@native", compiled, 20)):
                seconds, counts = race({"tuiyan": lambda: ours(problem, times)} | theirs)
                show(f"{name}, {size} items, {kind}", {who: each / counts[who] for who, each in seconds.items()})


def queens():
    """first-choice climbing with swaps"""
    for count in (1000, 100_000, 1_000_000):
        began, found = (
            time.perf_counter(),
            search.hill_climbing(search.SwappedQueens(count), "first", restarts=100, engine="compiled"),
        )
        print(f"{count:,}: {found.status} in {duration(time.perf_counter() - began)}")


def cubes():
    """the 100 cubes of cube3-optimal.csv, from their stickers, at 22 moves or fewer"""
    import kociemba

    rows = csv.DictReader((DATA / "puzzles/cube3-optimal.csv").read_text().splitlines())
    cubes = [
        "".join(stickers.FACES[n] for n in stickers.after(stickers.SOLVED, stickers.read_moves(row["scramble"])))
        for row in rows
    ]
    times, answers = race(
        {
            "tuiyan": lambda: [search.solve_cube(faces=each).moves for each in cubes],
            "kociemba": lambda: [kociemba.solve(each, max_depth=22).split() for each in cubes],
        }
    )
    show("a cube", times, 100)
    print("mean moves:", {who: np.mean(list(map(len, each))).item() for who, each in answers.items()})


if __name__ == "__main__":
    main([tours, rates, queens, cubes])
