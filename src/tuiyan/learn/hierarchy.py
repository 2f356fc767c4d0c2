"""Hierarchical clustering: merge the two nearest clusters until one is left."""

from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial.distance import cdist
from sklearn.base import ClusterMixin

from tuiyan.core.errors import InputError, in_range, one_of, whole_number
from tuiyan.core.language import say
from tuiyan.core.progress import report
from tuiyan.learn.base import Data, Unweighted
from tuiyan.learn.neighbours import nearest
from tuiyan.learn.vectors import VectorModel

if TYPE_CHECKING:
    from tuiyan.working import Working

Linkage = Literal["ward", "single", "complete", "average"]
Merge = tuple[float, int, int]  # The distance, and a row from each cluster.
MOST_ROWS, MOST_ROWS_IN_A_MATRIX = 100_000, 15_000


def chain_of_neighbours(clusters: Any, count: int) -> list[Merge]:
    """Follow nearest neighbours until two are each other's. Those would be merged sooner or later, so merge them
    now.
    """
    merges: list[Merge] = []
    chain, is_gone = [0], np.zeros(count, bool)
    while len(merges) < count - 1:
        chain = chain or [int(is_gone.argmin())]
        distances = np.where(is_gone, np.inf, clusters.distances(chain[-1]))
        distances[chain[-1]] = np.inf
        if len(chain) > 1 and distances[chain[-2]] <= distances.min():
            merges.append((distances[chain[-2]], *sorted(chain[-2:])))  # type: ignore[arg-type]
            clusters.merge(*merges[-1][1:])
            is_gone[merges[-1][2]], chain = True, chain[:-2]
            report(say("Merging clusters"), len(merges) / count)
        else:
            chain.append(int(distances.argmin()))
    return merges


def spanning_tree(X: np.ndarray) -> list[Merge]:
    """Single linkage merges along the edges of the minimum spanning tree (Prim)."""
    merges: list[Merge] = []
    newest, distances, sources, is_in = 0, np.full(len(X), np.inf), np.zeros(len(X), int), np.zeros(len(X), bool)
    for _ in range(len(X) - 1):
        is_in[newest], distances[newest], own = True, np.inf, cdist(X[[newest]], X)[0]
        is_closer = (own < distances) & ~is_in
        distances[is_closer], sources[is_closer] = own[is_closer], newest
        newest = int(distances.argmin())
        merges.append((distances[newest], int(sources[newest]), newest))
        report(say("Merging clusters"), len(merges) / len(X))
    return merges


class _Centroids:
    """Ward's distance needs only each cluster's mean and size."""

    def __init__(self, X: np.ndarray) -> None:
        self.means, self.sizes = np.array(X, order="C"), np.ones(len(X))

    def distances(self, one: int) -> np.ndarray:
        return cdist(self.means[[one]], self.means)[0] * np.sqrt(
            2 * (self.sizes[one] * self.sizes) / (self.sizes[one] + self.sizes)
        )

    def merge(self, kept: int, gone: int) -> None:
        self.means[kept] = np.average(self.means[[kept, gone]], axis=0, weights=self.sizes[[kept, gone]])
        self.sizes[kept] += self.sizes[gone]


class _Matrix:
    def __init__(self, X: np.ndarray, linkage: Linkage) -> None:
        self.table, self.sizes, self.linkage = cdist(X, X), np.ones(len(X)), linkage

    def distances(self, one: int) -> np.ndarray:
        return self.table[one]

    def merge(self, kept: int, gone: int) -> None:
        rows, sizes = self.table[[kept, gone]], self.sizes[[kept, gone]]
        self.table[kept] = self.table[:, kept] = (
            rows.max(axis=0) if self.linkage == "complete" else sizes @ rows / sizes.sum()
        )
        self.sizes[kept] = sizes.sum()


@dataclass(eq=False, repr=False)
class AgglomerativeClustering(ClusterMixin, Unweighted, VectorModel):
    """Merges the nearest two clusters until one is left, by "ward", "single", "complete" or "average" `linkage`.

    Merge i joins `children_[i]` at `distances_[i]`, and makes cluster n + i. `distance_threshold` overrides
    `n_clusters`. Unlike scikit-learn's, it has `cut` and `predict`: a new row joins the cluster of its nearest
    training row, so a saved model holds those.
    """

    n_clusters: int | None = 2
    _: KW_ONLY
    linkage: Linkage = "ward"
    distance_threshold: float | None = None
    _learned = ("points_", "labels_", "children_", "distances_", "n_clusters_")

    def _fit_vectors(self, data: Data) -> None:
        X, count, linkage = data.X, len(data), one_of("linkage", self.linkage, get_args(Linkage))
        if count > (most := MOST_ROWS if linkage in ("ward", "single") else MOST_ROWS_IN_A_MATRIX):
            raise InputError(say("This linkage takes at most {most:,} rows. k-means takes more.", most=most), "linkage")
        if self.distance_threshold is None and whole_number("n_clusters", self.n_clusters, 1) > count:
            raise InputError(
                say("{k} clusters cannot be made of {count} {count:sample|samples}.", k=self.n_clusters, count=count),
                "n_clusters",
            )
        if linkage == "single":
            merges = spanning_tree(X)
        else:
            merges = chain_of_neighbours(_Centroids(X) if linkage == "ward" else _Matrix(X, linkage), count)
        merges.sort(key=lambda merge: merge[0])
        groups, numbers, children = DisjointSet(range(count)), list(range(count)), []
        for number, (_, one, other) in enumerate(merges, count):
            children.append(sorted([numbers[groups[one]], numbers[groups[other]]]))
            groups.merge(one, other)
            numbers[groups[one]] = number
        self.children_, self.distances_ = (
            np.array(children, int).reshape(-1, 2),
            np.array([merge[0] for merge in merges]),
        )
        self.points_, self.n_clusters_ = np.array(X), self.n_clusters or 0
        if self.distance_threshold is not None:
            self.n_clusters_ = 1 + int(
                (self.distances_ >= in_range("distance_threshold", self.distance_threshold)).sum()
            )
        self.labels_ = self.cut(self.n_clusters_)

    def cut(self, clusters: int) -> np.ndarray:
        """Each row's cluster when there are this many, numbered as they first appear."""
        count = len(self.points_)
        tops = np.arange(2 * count - 1)
        for merge in range(count - clusters - 1, -1, -1):
            tops[self.children_[merge]] = tops[count + merge]
        _, firsts, labels = np.unique(tops[:count], return_index=True, return_inverse=True)
        return np.argsort(np.argsort(firsts))[labels]

    def predict(self, X: Any) -> np.ndarray:
        X = self._vectors(X)
        return self.labels_[nearest(self.points_, X, 1)[1][:, 0]]

    def _explain(self, data: Data) -> "Working":
        from tuiyan.learn.explain.clusters import explain_hierarchy

        return explain_hierarchy(self)
