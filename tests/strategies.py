"""Random search problems."""

import numpy as np
from hypothesis import strategies as st

from tuiyan import search


@st.composite
def routes(draw, most=9, costs=None):
    size = draw(st.integers(2, most))
    place = st.integers(0, size - 1)
    edges = draw(st.lists(st.tuples(place, place, costs or st.integers(0, 6)), min_size=1, max_size=3 * size))
    network = search.Network.from_edges(edges, directed=draw(st.booleans()), places=range(size))
    heuristic = draw(st.none() | st.dictionaries(place, st.integers(0, 8)))
    return search.Route(network, 0, draw(st.lists(place, min_size=1, max_size=2)), heuristic)


@st.composite
def mazes(draw, weighted=False):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    shape = rng.integers(1, draw(st.sampled_from([6, 20, 80])), 2)
    cells = rng.random(shape) > draw(st.sampled_from([0, 0.1, 0.3]))
    start, goal = (tuple(rng.integers(0, shape).tolist()) for _ in range(2))
    cells[start] = cells[goal] = True
    return search.Maze(cells, start, goal, draw(st.booleans()), rng.integers(1, 5, shape) if weighted else None)


@st.composite
def conventions(draw, ties=("low-h", "oldest", "newest")):
    algorithm = draw(st.sampled_from([name for name in search.plan.KINDS if name != "jump-point"]))
    return {
        "algorithm": algorithm,
        "depth_limit": draw(st.integers(0, 4)) if algorithm == "depth-limited" else None,
        "mode": draw(st.sampled_from(["graph", "path", "tree"])),
        "ties": draw(st.sampled_from(ties)),
        "goal_test": draw(st.sampled_from(["expansion", "generation"])),
        "reopen": draw(st.booleans()),
        "requeue": draw(st.booleans()),
        "node_limit": 150,
    }
