"""k nearest neighbours."""

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from scipy import spatial

from tuiyan.core.errors import one_of, whole_number
from tuiyan.core.language import say
from tuiyan.core.native import compiled
from tuiyan.core.progress import report
from tuiyan.core.threads import blas_on_one_thread, in_parallel, pieces, thread_count
from tuiyan.learn.base import Classifier, Data, Regressor, Unweighted
from tuiyan.learn.vectors import VectorModel

if TYPE_CHECKING:
    from tuiyan.working import Working

Metric = Literal["euclidean", "manhattan"]
TREE_COLUMNS = 6
CLOSE = 1e-3  # A squared distance below this share of ‖q‖² has lost digits, and is measured again.
QUERIES, POINTS, RUN = 256, 256, 32  # A block of distances, and the run of them that is passed over at once.


def nearest(
    points: np.ndarray, queries: np.ndarray, k: int, metric: Metric = "euclidean", threads: int = 1
) -> tuple[np.ndarray, np.ndarray]:
    """For each query: the distances to its k nearest points, and which they are. Of equals in a small table, the
    first.
    """
    steps = len(points) * len(queries) * (points.shape[1] + 100) / 2000
    if steps < 2000 or len(points) <= 64:
        distances = spatial.distance.cdist(queries, points, "cityblock" if metric == "manhattan" else metric)
        farthest = np.partition(distances, k - 1, axis=1)[:, [k - 1]]
        rows, columns = np.nonzero(distances <= farthest)
        order = np.lexsort((distances[rows, columns], rows))
        found = columns[order][np.searchsorted(rows, np.arange(len(queries)))[:, None] + np.arange(k)]
        return np.take_along_axis(distances, found, axis=1), found
    if points.shape[1] <= TREE_COLUMNS and len(queries) > 50:
        return spatial.KDTree(points, balanced_tree=False).query(
            queries, range(1, k + 1), p=1 if metric == "manhattan" else 2, workers=threads
        )
    distances, found = np.full((len(queries), k), np.inf), np.zeros((len(queries), k), np.intp)
    centre, keep = points.mean(axis=0), compiled(_keep_nearest)
    opposite = centre - points  # ‖q − p‖² = ‖q‖² + 2 (‖p‖² / 2 − q·p) is accurate only near the origin.
    norms = _squares(opposite) / 2 * (metric == "euclidean")

    def search(rows: slice) -> None:
        own, best, which = queries[rows], distances[rows], found[rows]
        centred, room = own - centre, np.empty(len(own) * POINTS)
        for first in range(0, len(points), POINTS):
            block = room[: len(own) * len(points[first : first + POINTS])].reshape(len(own), -1)
            if metric == "euclidean":
                np.matmul(centred, opposite[first : first + POINTS].T, out=block)
            else:
                spatial.distance.cdist(own, points[first : first + POINTS], "cityblock", out=block)
            keep(block, norms[first:], first, best, which)
        if metric == "euclidean":
            lengths = _squares(centred)
            squares = lengths[:, None] + 2 * best
            for place in range(k):
                if len(close := np.flatnonzero(squares[:, place] < CLOSE * lengths)):
                    squares[close, place] = _squares(own[close] - points[which[close, place]])
            np.sqrt(squares, out=best)

    parts = pieces(len(queries), QUERIES, threads)
    with blas_on_one_thread(threads > 1):
        for first in range(0, len(parts), 16 * threads):
            in_parallel(search, parts[first : first + 16 * threads], threads)
            report(say("Finding neighbours"), first / len(parts))
    return distances, found


def _squares(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows)


def _keep_nearest(block: Any, norms: Any, offset: int, distances: Any, found: Any) -> None:
    last = distances.shape[1] - 1
    for query in range(len(block)):
        best, which = distances[query], found[query]
        for start in range(0, block.shape[1], RUN):
            run, more, worst, closer = block[query, start : start + RUN], norms[start:], best[last], 0
            for point in range(len(run)):
                closer += run[point] + more[point] < worst
            for point in range(len(run) if closer else 0):
                distance, place = run[point] + more[point], last
                if distance < best[last]:
                    while place and best[place - 1] > distance:
                        best[place], which[place], place = best[place - 1], which[place - 1], place - 1
                    best[place], which[place] = distance, offset + start + point


@dataclass(eq=False, repr=False)
class Neighbours(Unweighted, VectorModel):
    """What the classifier and the regressor share: the search."""

    n_neighbors: int = 5
    _: KW_ONLY
    weights: Literal["uniform", "distance"] = "uniform"
    metric: Metric = "euclidean"
    n_jobs: int | None = -1
    _learned = ("points_", "targets_")

    def _fit_vectors(self, data: Data) -> None:
        whole_number("n_neighbors", self.n_neighbors, 1), one_of("weights", self.weights, ("uniform", "distance"))
        one_of("metric", self.metric, ("euclidean", "manhattan"))
        self.points_, self.targets_ = np.array(data.X, order="C"), data.y

    def kneighbors(self, X: Any) -> tuple[np.ndarray, np.ndarray]:
        return self._nearest(self._vectors(X))

    def _nearest(self, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        k = min(whole_number("n_neighbors", self.n_neighbors, 1), len(self.points_))
        return nearest(self.points_, X, k, self.metric, thread_count(self.n_jobs))

    def _shares(self, distances: np.ndarray) -> np.ndarray:
        """By distance, neighbours at 0 take all the weight."""
        weights = np.ones_like(distances)
        if self.weights == "distance":
            weights = np.where(
                distances.min(axis=1, keepdims=True) > 0, 1 / np.maximum(distances, 1e-150), distances == 0
            )
        return weights / weights.sum(axis=1, keepdims=True)

    def _explain(self, data: Data) -> "Working":
        from tuiyan.learn.explain.neighbours import explain

        return explain(self, data.X[0])


class KNeighborsClassifier(Classifier, Neighbours):
    """The vote of the nearest rows, by the "euclidean" or "manhattan" distance. With `weights="distance"`, a vote
    counts 1 over its distance.

    Unlike in scikit-learn, with fewer rows than `n_neighbors`, all of them vote. A saved model holds its training
    rows.
    """

    def predict_proba(self, X: Any) -> np.ndarray:
        (distances, found), classes = self.kneighbors(X), len(self.classes_)
        cells = np.arange(len(found))[:, None] * classes + self.targets_[found]
        return np.bincount(cells.ravel(), self._shares(distances).ravel(), len(found) * classes).reshape(-1, classes)


class KNeighborsRegressor(Regressor, Neighbours):
    """The mean of the nearest rows' targets. Otherwise as `KNeighborsClassifier`."""

    def predict(self, X: Any) -> np.ndarray:
        distances, found = self.kneighbors(X)
        return (self._shares(distances) * self.targets_[found]).sum(axis=1)
