"""What a student's function may be tested on. A case is a tuple of plain lists and numbers, so that it can be
shrunk.
"""

import itertools
import random
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tuiyan import games, search
from tuiyan.quiz.kinds.learning import first_split, gain_of
from tuiyan.quiz.kinds.playing import leaves_seen
from tuiyan.working import Working


class Task(NamedTuple):
    draw: Callable[[random.Random, int], tuple]  # Of a size from 1 up.
    arguments: Callable[..., tuple | None]  # For the student's function. None if the case is not a fair one.
    solve: Callable[..., tuple[Any, Working | None]]
    agrees: Callable[[Any, Any, tuple], bool] | None = None  # Theirs, ours and the arguments. By default, as numbers.


def _roads(edges: list[list[int]], estimates: list[int]) -> tuple | None:
    names = "SGABCDEFH"[: len(estimates)]
    if (
        len(estimates) < 2
        or estimates[1]
        or any(
            len(each) != 3
            or max(each[:2]) >= len(names)
            or each[0] == each[1]
            or each[2] < 1
            or estimates[each[0]] > each[2] + estimates[each[1]]
            for each in edges
        )
    ):
        return None
    used = sorted({0, 1, *(node for each in edges for node in each[:2])})
    return (
        {names[a]: {names[b]: cost for start, b, cost in edges if start == a} for a in used},
        {names[a]: estimates[a] for a in used},
        "S",
        "G",
    )


def _draw_roads(random: random.Random, size: int) -> tuple:
    edges = [[*random.sample(range(size + 2), 2), random.randint(1, 9)] for _ in range(random.randint(size, 4 * size))]
    estimates = [random.randint(0, 12) * (node != 1) for node in range(size + 2)]
    for a, b, cost in edges * (size + 2):
        estimates[a] = min(estimates[a], cost + estimates[b])
    return edges, estimates


def _astar(graph: dict, h: dict, start: str, goal: str) -> tuple[Any, Working | None]:
    network = search.Network.from_edges(
        [(a, b, cost) for a in graph for b, cost in graph[a].items()] or [(start, start, 1)], True, graph
    )
    found = search.astar(search.Route(network, start, goal, h), record=True, engine="python")
    return found.states or None, found.working


def _is_as_cheap(theirs: Any, ours: Any, arguments: tuple) -> bool:
    def cost(path: Any) -> float:
        return sum(arguments[0][a][b] for a, b in itertools.pairwise(path))

    return not theirs if ours is None else (theirs[0], theirs[-1], cost(theirs)) == (ours[0], ours[-1], cost(ours))


def _draw_tree(random: random.Random, depth: int) -> Any:
    return [
        _draw_tree(random, depth - 1) if depth > 1 and random.random() < 0.8 else random.randint(-3, 6)
        for _ in range(random.randint(1, 3))
    ]


def _is_tree(tree: Any) -> bool:
    return isinstance(tree, int) or (bool(tree) and all(map(_is_tree, tree)))


def _gradient(X: np.ndarray, y: np.ndarray, w: np.ndarray) -> tuple[Any, Working | None]:
    from tuiyan import neural

    passes = [
        neural.backpropagate(row, [w[None]], label, loss="cross-entropy", record=not n)
        for n, (row, label) in enumerate(zip(X, y, strict=True))
    ]
    return np.mean([each.layers[0].gradients[0] for each in passes], axis=0), passes[0].working


def _is_matrix(rows: list[list[int]]) -> bool:
    return len({len(row) for row in rows}) == 1 and bool(rows[0])


def _matrices(image: list[list[int]], kernel: list[list[int]], stride: int, padding: int) -> tuple | None:
    fits = (
        _is_matrix(image)
        and _is_matrix(kernel)
        and stride > 0
        and (np.add(np.shape(image), 2 * padding) >= np.shape(kernel)).all()
    )
    return (np.array(image, float), np.array(kernel, float), stride, padding) if fits else None


def _convolution(image: np.ndarray, kernel: np.ndarray, stride: int, padding: int) -> tuple[Any, Working | None]:
    from tuiyan.files.matrices import typed
    from tuiyan.lessons.vision import filter as filtered

    found = filtered(matrix=typed(image), kernel=typed(kernel), stride=stride, padding=str(padding))
    return found.result["output"], found.working


def _world(states: list[list[list[int]]], tenths: int) -> tuple | None:
    """For each state and action: its reward, and then some next states, all equally likely."""
    if not _is_matrix(states) or any(len(each) < 2 for state in states for each in state):  # type: ignore[arg-type]
        return None
    moves = [
        [np.bincount(np.remainder(each[1:], len(states)), minlength=len(states)) / len(each[1:]) for each in state]
        for state in states
    ]
    return (
        np.transpose(moves, (1, 0, 2)),
        np.array([[each[0] for each in state] for state in states], float),
        tenths / 10,
    )


def _values(transitions: np.ndarray, rewards: np.ndarray, discount: float) -> tuple[Any, Working | None]:
    from tuiyan import rl

    found = rl.solve(
        rl.MDP(list(transitions), rewards, discount), "value-iteration", tolerance=1e-4, engine="python", record=True
    )
    return found.values, found.working


def _grid(random: random.Random, rows: int, columns: int, least: int = -3) -> list[list[int]]:
    return [[random.randint(least, 4) for _ in range(columns)] for _ in range(rows)]


TASKS = {
    "astar": Task(_draw_roads, _roads, _astar, _is_as_cheap),
    "alphabeta": Task(
        lambda random, size: (_draw_tree(random, min(size, 5)),),
        lambda tree: (tree,) if isinstance(tree, list) and _is_tree(tree) else None,
        lambda tree: (leaves_seen(tree), games.alphabeta(games.GameTree(tree), record=True).working),
        lambda theirs, ours, _: (theirs[0], list(theirs[1])) == ours,
    ),
    "gain": Task(
        lambda random, size: ([[random.randrange(3), random.randrange(2 + (size > 3))] for _ in range(2 * size)],),
        lambda rows: (
            (["pqr"[row[0]] for row in rows], ["NYZ"[row[1]] for row in rows])
            if rows and all(len(row) == 2 for row in rows)
            else None
        ),
        lambda values, labels: (gain_of(values, labels), first_split({"a": values}, labels)),
    ),
    "gradient": Task(
        lambda random, size: (
            _grid(random, size, width := random.randint(1, 3)),
            _grid(random, 1, size, 1)[0],
            _grid(random, 1, width)[0],
        ),
        lambda X, y, w: (
            (np.array(X[: len(y)], float)[:, : len(w)], np.array(y[: len(X)], float) % 2, np.array(w[: len(X[0])]) / 4)
            if y and w and _is_matrix(X)
            else None
        ),
        _gradient,
    ),
    "convolution": Task(
        lambda random, size: (
            _grid(random, random.randint(1, size), random.randint(1, size)),
            _grid(random, random.randint(1, 3), random.randint(1, 3)),
            random.randint(1, 3),
            random.randint(0, 2),
        ),
        _matrices,
        _convolution,
    ),
    "value-iteration": Task(
        lambda random, size: (
            [[[random.randint(-5, 5), *random.choices(range(size), k=2)] for _ in range(2)] for _ in range(size)],
            random.choice((5, 8, 9)),
        ),
        _world,
        _values,
    ),
}
