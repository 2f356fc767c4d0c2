"""The travelling salesman. A move joins a city to one of its nearest few, by reversing a stretch of the tour (2-opt) or
by carrying up to three cities there (Or-opt).
"""

import math
from collections.abc import Sequence
from typing import Any, Literal, get_args

import numpy as np

from tuiyan.core.dice import Dice
from tuiyan.core.errors import InputError, one_of, quoted, suggestion, whole_number
from tuiyan.core.language import say, sentences
from tuiyan.core.native import native, with_memoryviews
from tuiyan.core.primitives import divide, unsigned
from tuiyan.core.threads import pieces
from tuiyan.files.matrices import as_array
from tuiyan.search.local.landscapes import Permutation, State
from tuiyan.search.problems.geometry import EARTH_RADIUS_KM, Coordinates

Metric = Literal["plane", "earth", "EUC_2D", "CEIL_2D", "ATT", "GEO", "matrix"]  # Those in capitals are TSPLIB's.
PLANE, EARTH, ROUNDED, CEILING, ATT, GEO, MATRIX = range(7)
NEAREST, FAR, DETOUR = 9, 3, 1.1
KINDS, LARGEST_SHUFFLED, MOST_CITIES = 8, 3000, 1_000_000
TSPLIB_PI, TSPLIB_RADIUS = 3.141592, 6378.388


@native
class Tour(Permutation):
    """The travelling salesman. A state is found as the cities' `names` in order, and its cost is the round trip's
    length.

    `places` has a row for each city: x and y; longitude and latitude, for the metric "earth"; or its distances, for
    "matrix". `drawn` gives points for the picture. Inside a search, the order of the cities is followed by each one's
    place in it.
    """

    def __init__(
        self, places: Any, metric: Metric = "plane", names: Sequence[Any] | None = None, drawn: Any = None
    ) -> None:
        table, self.metric = (
            as_array(places, "places", 2),
            get_args(Metric).index(one_of("metric", metric, get_args(Metric))),
        )
        super().__init__(count := whole_number("cities", len(table), 2, MOST_CITIES))
        self._names = list(range(count) if names is None else names)
        if len(self._names) != count or table.shape[1] != (count if metric == "matrix" else 2):
            raise InputError(say("Each city needs a name and two coordinates, or a distance to every city."), "places")
        if metric == "matrix" and not np.array_equal(table, table.T):
            a, b = (quoted(self._names[n]) for n in np.argwhere(table != table.T)[0])
            raise InputError(
                say(
                    "The way from {a} to {b} is not as long as the way back. Only symmetric tours are solved.", a=a, b=b
                ),
                "places",
            )
        if metric == "matrix" and len(below := np.argwhere((table < 0) & ~np.eye(count, dtype=bool))):
            a, b = (quoted(self._names[n]) for n in below[0])
            raise InputError(say("The distance from {a} to {b} is negative.", a=a, b=b), "places")
        if metric == "earth" and abs(table[:, 1]).max() > 90:
            raise InputError(say("A latitude is beyond 90°. Are the columns the wrong way round?"), "places")
        self.points = np.ascontiguousarray(table if metric == "matrix" else _in_space(table, metric))
        self._drawn = (
            drawn
            if metric == "matrix" or drawn is not None
            else Coordinates(table[:, ::-1] if metric == "GEO" else table, metric in ("earth", "GEO")).flattened()
        )
        self.nearest, self.size = self._nearest(min(NEAREST, count - 1)), 2 * count
        self.curve = _curve(self.points) if count > LARGEST_SHUFFLED and metric != "matrix" else np.zeros(0, np.int32)
        self.few, self.moves = self.nearest.shape[1], self.nearest.size * KINDS

    def _nearest(self, few: int) -> np.ndarray:
        if self.metric == MATRIX or self.genes <= LARGEST_SHUFFLED:
            return np.vstack([self._near_and_far(np.arange(self.genes)[part], few) for part in pieces(self.genes, 64)])
        from scipy.spatial import KDTree

        found = KDTree(self.points).query(self.points, few + 1)[1]
        others = np.argsort(found == np.arange(self.genes)[:, None], axis=1, kind="stable")[:, :few]
        return np.take_along_axis(found, others, 1).astype(np.int32)

    def _gaps(self, cities: np.ndarray) -> np.ndarray:
        if self.metric == MATRIX:
            return self.points[cities]
        return np.sqrt(sum(np.square(axis[cities, None] - axis) for axis in self.points.T))

    def _near_and_far(self, cities: np.ndarray, few: int) -> np.ndarray:
        """The last FAR are the nearest that none of the others is clearly on the way to: they lead out of a cluster."""
        gaps, rows, found = self._gaps(cities), np.arange(len(cities)), []
        left, is_behind = gaps.copy(), np.zeros(gaps.shape, bool)
        left[rows, cities] = np.inf
        for turn in range(few):
            fresh = left if turn < NEAREST - FAR else np.where(is_behind, np.inf, left)
            found.append(chosen := np.where(fresh.min(axis=1) < np.inf, fresh.argmin(axis=1), left.argmin(axis=1)))
            left[rows, chosen] = np.inf
            is_behind |= DETOUR * self._gaps(chosen) < gaps
        return np.array(found, np.int32).T.copy()

    def distance(self, a: int, b: int) -> float:
        """Between two cities, by their numbers from 0."""
        points, a, b = self.points, unsigned(a), unsigned(b)
        if self.metric == MATRIX:
            return points[a, b]
        square = (
            (points[a, 0] - points[b, 0]) ** 2 + (points[a, 1] - points[b, 1]) ** 2 + (points[a, 2] - points[b, 2]) ** 2
        )
        if self.metric == ROUNDED:
            return float(math.floor(math.sqrt(square) + 0.5))
        if self.metric == PLANE:
            return math.sqrt(square)
        if CEILING <= self.metric <= ATT:
            return float(math.ceil(math.sqrt(square / 10 if self.metric == ATT else square)))
        angle = 2 * math.asin(min(math.sqrt(square) / 2, 1.0))
        return EARTH_RADIUS_KM * angle if self.metric == EARTH else float(math.floor(TSPLIB_RADIUS * angle + 1))

    def cost(self, state: State) -> float:
        total = self.distance(state[self.genes - 1], state[0])
        for place in range(1, self.genes):
            total += self.distance(state[place - 1], state[place])
        return total

    def settle(self, state: State) -> None:
        for place in range(self.genes):
            state[unsigned(self.genes + state[place])] = place

    def wrapped(self, place: int) -> int:
        return unsigned(place + self.genes * (place < 0) - self.genes * (place >= self.genes))

    def after(self, state: State, city: int, steps: int) -> int:
        return state[self.wrapped(state[unsigned(self.genes + city)] + steps)]

    def parts(self, move: int) -> tuple[int, int, int, int]:
        """A city, its new neighbour, the way along the tour (±1), and how many are carried: none for 2-opt."""
        city, rank = divide(move >> 3, self.few)
        return city, self.nearest[unsigned(city), unsigned(rank)], 1 - 2 * (move & 1), move >> 1 & 3

    def is_idle(self, state: State, a: int, c: int, way: int, carried: int) -> bool:
        """Whether c is among those carried, or just behind them; or the tour is too short."""
        ahead = self.wrapped(way * (state[unsigned(self.genes + c)] - state[unsigned(self.genes + a)]))
        return ahead <= max(carried - 1, 1 - carried) or ahead == self.genes - 1 or self.genes < carried + 3

    def delta(self, state: State, move: int) -> float:
        a, c, way, carried = self.parts(move)
        if self.is_idle(state, a, c, way, carried):
            return math.inf
        d = self.after(state, c, way)
        change = self.distance(a, c) - self.distance(c, d)
        if not carried:  # a b … c d becomes a c … b d.
            b = self.after(state, a, way)
            return settled(change + self.distance(b, d), self.distance(a, b))
        before, last, beyond = (
            self.after(state, a, -way),
            self.after(state, a, way * (carried - 1)),
            self.after(state, a, way * carried),
        )
        return settled(
            change + self.distance(last, d) + self.distance(before, beyond),
            self.distance(before, a) + self.distance(last, beyond),
        )

    def apply(self, state: State, move: int) -> None:
        a, c, way, carried = self.parts(move)
        if self.is_idle(state, a, c, way, carried):
            return
        if not carried:
            self.reverse(state, a, self.after(state, a, way), c)
            return
        before, last, beyond = (
            self.after(state, a, -way),
            self.after(state, a, way * (carried - 1)),
            self.after(state, a, way * carried),
        )
        self.reverse(state, before, a, c)
        self.reverse(state, before, c, beyond)
        self.reverse(state, c, last, a)

    def reverse(self, state: State, outside: int, first: int, last: int) -> None:
        """The stretch that runs from `first` away from `outside`; or all the rest, if that is shorter."""
        low, high = state[unsigned(self.genes + first)], state[unsigned(self.genes + last)]
        if self.after(state, outside, 1) != first:
            low, high = high, low
        length = self.wrapped(high - low) + 1
        if 2 * length > self.genes:
            low, high, length = self.wrapped(high + 1), self.wrapped(low - 1), self.genes - length
        for _ in range(length // 2):
            a, b = state[unsigned(low)], state[unsigned(high)]
            (
                state[unsigned(low)],
                state[unsigned(high)],
                state[unsigned(self.genes + b)],
                state[unsigned(self.genes + a)],
            ) = b, a, low, high
            low, high = low + 1 if low + 1 < self.genes else 0, high - 1 if high else self.genes - 1

    def randomise(self, state: State, dice: Dice) -> None:
        """A large tour starts along a space-filling curve: untangling a random one would take all the time."""
        for place in range(self.genes):
            other = place if len(self.curve) else dice.below(place + 1)
            state[place] = state[other]
            state[other] = self.curve[place] if len(self.curve) else place

    def usual_steps(self) -> tuple[int, int]:
        steps = min(
            100 * self.genes**2 + 100 * self.genes * min(self.genes, 100),
            200_000_000 if self.metric != GEO and self.metric != EARTH else 80_000_000,
        )
        return steps, min(self.genes // 3, 60_000_000 // steps)

    def interpreted(self) -> "Tour":
        return with_memoryviews(self)

    def encode(self, given: Any) -> list[Any]:
        numbers = {str(name): number for number, name in enumerate(self._names)}
        if (stray := next((each for each in map(str, given) if each not in numbers), None)) is not None:
            raise InputError(
                sentences(say("There is no city {name}.", name=quoted(stray)), suggestion(stray, list(numbers)[:5000])),
                "start",
            )
        return super().encode([numbers[str(each)] for each in given])

    def decode(self, state: State) -> list[Any]:
        """From the first city, and towards the earlier of its two neighbours."""
        order = list(state[: self.genes])
        order = order[order.index(0) :] + order[: order.index(0)]
        return [self._names[city] for city in (order if order[1] <= order[-1] else [0, *order[:0:-1]])]

    def label(self, state: State) -> Any:
        return " ".join(str(self._names[city])[:12] for city in state[: min(self.genes, 12)]) + " …" * (self.genes > 12)

    def length(self, tour: Sequence[Any]) -> float:
        return self.interpreted().cost(self.encode(tour))


def settled(gained: float, lost: float) -> float:
    """Their difference, or 0 if that is only rounding, which a climber would follow for ever."""
    return gained - lost if abs(gained - lost) > 1e-12 * lost else 0.0


def _in_space(table: np.ndarray, metric: str) -> np.ndarray:
    """On a sphere of radius 1, for the Earth. TSPLIB gives latitude first, in degrees and minutes as DDD.MM."""
    if metric not in ("earth", "GEO"):
        return np.pad(table, ((0, 0), (0, 1)))
    north, east = (
        (TSPLIB_PI * (np.trunc(table) + 5 * (table - np.trunc(table)) / 3) / 180).T
        if metric == "GEO"
        else np.radians(table).T[::-1]
    )
    return np.column_stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])


def _curve(points: np.ndarray) -> np.ndarray:
    """Halve the cities along their widest axis, again and again. Each half begins near where the last one ended."""
    order, waiting = list[int](), [np.arange(len(points))]
    while waiting:
        cities = waiting.pop()
        if len(cities) <= 8:
            order += cities.tolist()
            continue
        along = points[cities, axis := np.ptp(points[cities], axis=0).argmax()]
        is_backward = bool(order) and points[order[-1], axis] > along.mean()
        waiting += np.array_split(cities[along.argsort()], 2)[:: 1 if is_backward else -1]
    return np.array(order, np.int32)
