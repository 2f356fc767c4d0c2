"""Where a small graph's nodes go.

NetworkX's comparable layout imports SciPy's optimisers, which would double the time of a homework command.
"""

import math

import numpy as np

STRETCH = (1.15, 0.85)  # Screens are wide, and so are names.
EDGE_ROOM = 34  # Between two nodes, for an edge's label.


def stress_layout(size: int, edges: list[tuple[int, int]]) -> np.ndarray:
    """Distances on the page follow the number of links between nodes, so editing a cost moves nothing."""
    hops = np.where(np.eye(size), 0, math.inf)
    for tail, head in edges:
        hops[tail, head] = hops[head, tail] = tail != head
    for via in range(size):
        hops = np.minimum(hops, hops[:, [via]] + hops[via])
    hops[np.isinf(hops)] = hops[np.isfinite(hops)].max() + 1
    weights = np.where(hops > 0, np.maximum(hops, 1) ** -2, 0)
    inverse = np.linalg.pinv(np.diag(weights.sum(axis=1)) - weights)
    tries = np.random.default_rng(0).normal(size=(6, size, 2))
    for _ in range(80):  # Stress majorisation, from several starts at once.
        lengths = np.linalg.norm(tries[:, :, None] - tries[:, None], axis=3)
        pull = weights * hops / np.maximum(lengths, 1e-9)
        tries = inverse @ (pull.sum(axis=2, keepdims=True) * tries - pull @ tries)
    points = tries[np.argmin((weights * (lengths - hops) ** 2).sum(axis=(1, 2)))]
    points = points @ np.linalg.svd(points)[2].T  # Lying along the page, with the first node at the top left.
    return points * np.where(points[0] > 0, -1, 1)


def spread(points: np.ndarray, sizes: np.ndarray, edges: list[tuple[int, int]]) -> np.ndarray:
    """Scale the points to suit their number, then push apart the nodes that crowd each other or hide an edge."""
    points = points - points.min(axis=0)
    points = points * (math.sqrt(len(points)) * (sizes[:, 0].mean() + 80) / (points.max() or 1)) * STRETCH
    points[:, 1] += np.arange(len(points)) * 1e-3  # Nodes in one place need a direction in which to part.
    room = (sizes[:, None] + sizes[None]) / 2 + (EDGE_ROOM + 14, EDGE_ROOM - 4)
    tails, heads = np.array(edges, int).reshape(-1, 2).T
    for turn in range(200):
        apart = points[:, None] - points[None]
        closeness = (abs(apart) / room).max(axis=2) + np.eye(len(points))
        # In a dense graph no place is clear of every edge, so that part gives up early.
        dodge = _dodge(points, sizes, tails, heads) if turn < 25 else np.zeros_like(points)
        if closeness.min() > 0.98 and abs(dodge).max() < 1:
            break
        points += dodge
        points += (apart * (np.maximum(1 - closeness, 0) / closeness)[..., None]).sum(axis=1) * 0.3
    return points


def _dodge(points: np.ndarray, sizes: np.ndarray, tails: np.ndarray, heads: np.ndarray) -> np.ndarray:
    """A move for each node, away from the edges that pass under it."""
    along = points[heads] - points[tails]
    lengths = np.maximum(np.hypot(*along.T), 1e-9)
    normals = along[:, ::-1] * (-1, 1) / lengths[:, None]
    offsets = points[:, None] - points[tails]
    share, aside = (offsets * along).sum(axis=2) / lengths**2, (offsets * normals).sum(axis=2)
    overlap = np.maximum(sizes @ abs(normals).T / 2 + 10 - abs(aside), 0) * (abs(share - 0.5) < 0.45)
    return np.clip(np.copysign(overlap, aside) @ normals * 0.5, -12, 12)
