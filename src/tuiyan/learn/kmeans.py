"""k-means, with k-means++ to choose where to begin."""

import math
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import ClusterMixin, TransformerMixin

from tuiyan.core.errors import InputError, in_range, one_of, whole_number
from tuiyan.core.language import say
from tuiyan.core.loops import Loop, should_compile
from tuiyan.core.native import Engine, native
from tuiyan.core.primitives import in_any_order, unsigned
from tuiyan.core.progress import report
from tuiyan.core.threads import Team, share_of, thread_count
from tuiyan.learn.base import Data, Unweighted
from tuiyan.learn.schema import as_input_errors
from tuiyan.learn.vectors import VectorModel

if TYPE_CHECKING:
    from tuiyan.working import Working

BLOCK, MOST_PARTS = 128, 16
WIDE = 48  # From this many columns, it pays to tighten `upper` before looking at every centre.
ASSIGN, MEASURE = range(2)


def lloyd(points: "Assigner", centres: np.ndarray, tolerance: float, most_rounds: int) -> Iterator[np.ndarray]:
    """Yields the centres each time that the points have been given to them."""
    points.begin(centres)
    for _ in range(most_rounds):
        changes = points.assign(centres)  # Each point joins its nearest centre.
        yield centres
        if not changes:
            return
        centres, before = points.means(), centres  # Each centre moves to the mean of its points.
        if ((centres - before) ** 2).sum() <= tolerance:
            break
    points.assign(centres)
    yield centres


def plus_plus(X: np.ndarray, k: int, random: np.random.Generator, tries: int) -> list[int]:
    """Each centre is a row drawn in proportion to its squared distance from those before: the best of a few draws."""
    X = X - X.mean(axis=0)
    norms, chosen, nearest = np.einsum("ij,ij->i", X, X), [], np.full(len(X), np.inf)
    drawn = random.integers(len(X), size=1)
    for _ in range(k):
        squares = -2 * X[drawn] @ X.T
        squares += norms
        squares += norms[drawn, None]
        best = np.minimum(squares, nearest, out=squares).sum(axis=1).argmin()
        chosen.append(int(drawn[best]))
        ends = np.cumsum(nearest := np.maximum(squares[best], 0))
        drawn = np.searchsorted(ends[:-1], random.random(tries) * ends[-1], "right")
    return chosen


@native
class Points:
    """Hamerly's bounds: a point's own centre is at most `upper` away and every other at least `lower`. While those
    show that it cannot change, it is passed over. The parts do not depend on the threads, so nor do the sums.
    """

    def __init__(self, X: np.ndarray, k: int, team: Team) -> None:
        (count, width), self.team = X.shape, team
        self.X, self.parts = np.ascontiguousarray(X).view(), min(MOST_PARTS, 1 + count * (width + k) // 30_000)
        self.X.flags.writeable = False
        self.labels, self.upper, self.lower = np.zeros(count, np.int32), np.zeros(count), np.zeros(count)
        padded = -(-width // 4) * 4
        self.centres, self.moves, self.clearances = np.zeros((k, padded)), np.zeros(k), np.zeros(k)
        self.others_moves, self.sums = np.zeros(k), np.zeros((self.parts, k, width + 1))  # The last is the count.
        self.blocks, self.rows = (
            np.zeros((self.parts, padded + 4, BLOCK + 8)),
            np.zeros((self.parts, BLOCK + 8), np.int64),
        )
        self.changes = np.zeros(self.parts, np.int64)

    def assign(self, part: int) -> None:
        first, last = share_of(0, len(self.X), part, self.parts)
        rows, count = self.rows[part], 0
        self.changes[part] = 0
        for row in range(first, last):
            row = unsigned(row)
            own = unsigned(max(self.labels[row], 0))
            self.upper[row] += self.moves[own]
            self.lower[row] -= self.others_moves[own]
            rows[unsigned(count)] = row
            safe = max(self.lower[row], self.clearances[own]) * (1 - 1e-9)
            if self.X.shape[1] >= WIDE and safe <= self.upper[row] < math.inf:
                self.upper[row] = self._distance(row)
            count += self.upper[row] >= safe
            if count == BLOCK or row == last - 1:
                self._settle(part, rows[:count])
                count = 0

    def _settle(self, part: int, rows: Any) -> None:
        block, width, padded, count = self.blocks[part], self.X.shape[1], self.centres.shape[1], len(rows)
        squares, best, second, which = block[padded], block[padded + 1], block[padded + 2], block[padded + 3]
        for place in range(count):
            x = self.X[unsigned(rows[place])]
            for f in range(width):
                block[f, place] = x[f]
            best[place] = second[place] = math.inf
            squares[place] = 0
        for k in range(len(self.centres)):
            for f in range(0, padded, 4):  # Four columns at a time, for all the rows together.
                c0, c1, c2, c3 = (
                    self.centres[k, f],
                    self.centres[k, f + 1],
                    self.centres[k, f + 2],
                    self.centres[k, f + 3],
                )
                x0, x1, x2, x3 = block[f], block[f + 1], block[f + 2], block[f + 3]
                for place in range(count):
                    d0, d1, d2, d3 = x0[place] - c0, x1[place] - c1, x2[place] - c2, x3[place] - c3
                    squares[place] += (d0 * d0 + d1 * d1) + (d2 * d2 + d3 * d3)
            for place in range(count):
                square, least, runner_up, holder = squares[place], best[place], second[place], which[place]
                larger = least if square < least else square
                which[place], best[place] = float(k) if square < least else holder, square if square < least else least
                second[place], squares[place] = larger if larger < runner_up else runner_up, 0
        for place in range(count):
            row, new = unsigned(rows[place]), int(which[place])
            self.upper[row], self.lower[row] = math.sqrt(best[place]), math.sqrt(second[place])
            if new != self.labels[row]:
                if self.labels[row] >= 0:
                    self._add(self.sums[part, self.labels[row]], row, -1.0)
                self._add(self.sums[part, new], row, 1.0)
                self.labels[row] = new
                self.changes[part] += 1

    def _add(self, sums: Any, row: int, sign: float) -> None:
        for f in range(self.X.shape[1]):
            sums[f] += sign * self.X[row, f]
        sums[self.X.shape[1]] += sign

    def measure(self, part: int) -> None:
        """Make `upper` exact."""
        first, last = share_of(0, len(self.X), part, self.parts)
        for row in range(first, last):
            self.upper[unsigned(row)] = self._distance(unsigned(row))

    def _distance(self, row: int) -> float:
        x, centre, total = self.X[row], self.centres[unsigned(self.labels[row])], 0.0
        for f in range(len(x)):
            total = in_any_order(total, (x[f] - centre[f]) * (x[f] - centre[f]))
        return math.sqrt(total)

    def work(self, job: int, part: int) -> None:
        if job == ASSIGN:
            self.assign(part)
        else:
            self.measure(part)


def _lead(points: Points, job: int) -> None:
    for part in points.team.tasks(job, points.parts):
        points.work(job, part)


def _assist(points: Points) -> None:
    for job, part in points.team.offers():
        points.work(job, part)


class Assigner:
    def __init__(self, X: np.ndarray, k: int, rounds: int, engine: Engine, n_jobs: int | None) -> None:
        is_compiled = should_compile(engine, "kmeans", rounds * len(X) * k * (X.shape[1] + 6))
        self.team = Team(thread_count(n_jobs) if is_compiled and X.size * k > 200_000 else 1)
        self.X, self.points = X, Points(X, k, self.team)
        self._lead, self.assist = Loop(_lead, is_compiled, self.points), Loop(_assist, is_compiled, self.points)
        self.centres = self.points.centres[:, : X.shape[1]]

    def begin(self, centres: np.ndarray) -> None:
        self.points.labels[:], self.points.upper[:], self.points.sums[:], self.centres[:] = -1, np.inf, 0, centres

    def assign(self, centres: np.ndarray) -> int:
        points, moves = self.points, np.sqrt(((centres - self.centres) ** 2).sum(axis=1))
        self.centres[:], points.moves[:], points.others_moves[:] = centres, moves, moves.max()
        points.others_moves[moves.argmax()] = np.sort(moves)[-2:][0]
        if len(centres) <= 1000 < len(self.X):
            points.clearances[:] = (cdist(centres, centres) + np.diag(np.full(len(centres), 1e300))).min(axis=1) / 2
        self._lead(ASSIGN)
        return int(points.changes.sum())

    def distances(self) -> np.ndarray:
        self._lead(MEASURE)
        return self.points.upper

    def means(self) -> np.ndarray:
        """A centre with no points moves to the point that is worst served."""
        sums = self.points.sums.sum(axis=0)
        centres, empty = sums[:, :-1] / np.maximum(sums[:, -1:], 1), np.flatnonzero(sums[:, -1] == 0)
        if len(empty):
            centres[empty] = self.X[np.argsort(-self.distances(), kind="stable")[: len(empty)]]
        return centres


@dataclass(eq=False, repr=False)
class KMeans(TransformerMixin, ClusterMixin, Unweighted, VectorModel):
    """Lloyd's algorithm. `init` is "k-means++", "random" or the centres. A tie goes to the first centre.

    Of `n_init` runs, that of least `inertia_` (the sum of squared distances) is kept; "auto" is 10 for "random", and
    otherwise 1. With `standardize`, `init` and `cluster_centers_` are in standard units. Unlike scikit-learn's, it
    takes no sample weights.
    """

    n_clusters: int = 8
    _: KW_ONLY
    init: Any = "k-means++"
    n_init: int | str = "auto"
    max_iter: int = 300
    tol: float = 1e-4
    random_state: Any = 0
    n_jobs: int | None = -1
    engine: Engine = "auto"
    _learned = ("cluster_centers_", "inertia_", "n_iter_")

    def _fit_vectors(self, data: Data) -> None:
        X, k, random = data.X, whole_number("n_clusters", self.n_clusters, 1), self._random()
        if k > len(X):
            raise InputError(
                say("{k} clusters cannot be made of {count} {count:sample|samples}.", k=k, count=len(X)), "n_clusters"
            )
        is_random = isinstance(self.init, str) and self.init == "random"
        runs = (10 if is_random else 1) if self.n_init == "auto" else whole_number("n_init", self.n_init, 1, 10**4)
        rounds, self.inertia_ = whole_number("max_iter", self.max_iter, 1), math.inf
        points = Assigner(X, k, 5 * runs, self.engine, self.n_jobs)
        for _ in range(runs):
            start, done = self._start(X, k, random), 0
            with points.team.helped_by(points.assist):
                for done, centres in enumerate(lloyd(points, start, self._tolerance(X), rounds), 1):  # noqa: B007
                    report(say("Round {number:,}", number=done))
                distances = points.distances()
            if (inertia := float(np.einsum("i,i", distances, distances))) < self.inertia_ * (1 - 1e-12):
                self.start_, self.cluster_centers_, self.labels_ = start, centres, points.points.labels.copy()
                self.inertia_, self.n_iter_ = inertia, min(done, rounds)

    def _tolerance(self, X: np.ndarray) -> float:
        return in_range("tol", self.tol) and self.tol * X[:: 1 + len(X) // 5000].var(axis=0).mean()

    def _start(self, X: np.ndarray, k: int, random: np.random.Generator) -> np.ndarray:
        if not isinstance(self.init, str):
            with as_input_errors("init"):
                return np.asarray_chkfinite(self.init, float).reshape(k, X.shape[1])
        if one_of("init", self.init, ("k-means++", "random")) == "random":
            return X[random.choice(len(X), k, replace=False)]
        return X[plus_plus(X, k, random, 2 + int(math.log(k)))]

    def predict(self, X: Any) -> np.ndarray:
        X = self._vectors(X)
        centres = self.cluster_centers_.reshape(-1, X.shape[1])
        points = Assigner(X, len(centres), 1, self.engine, 1)
        points.begin(centres)
        points.assign(centres)
        return points.points.labels

    def transform(self, X: Any) -> np.ndarray:
        """The distances to the centres."""
        return cdist(self._vectors(X), self.cluster_centers_)

    def score(self, X: Any, y: Any = None) -> float:
        return -float((self.transform(X).min(axis=1) ** 2).sum())

    def _explain(self, data: Data) -> "Working":
        from tuiyan.learn.explain.clusters import explain_kmeans

        return explain_kmeans(self, self._as_vectors(data).X)
