"""A network of named places and the roads between them, in compressed sparse rows."""

import dataclasses
import functools
import math
import unicodedata
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from tuiyan.core.errors import InputError, quoted, suggestion
from tuiyan.core.language import Text, listing, natural_order, say, sentences
from tuiyan.search.problems.geometry import Coordinates

Name = Hashable
Order = Literal["listed", "name"]
MOST_DECIMALS = 6


@dataclass(frozen=True, eq=False)
class Network:
    """Places and the roads between them, which many a `Route` may share. Make one with `read_network` or a `from_`
    method.

    Places are numbered in the order of `names`. The roads from place i lead to `head[first[i]:first[i + 1]]`, with
    costs `length[…] / scale`.
    """

    first: np.ndarray
    head: np.ndarray
    length: np.ndarray
    names: Sequence[Name]
    directed: bool
    scale: int = 1
    coordinates: Coordinates | None = None
    aliases: Mapping[str, int] = field(default_factory=dict)  # Other spellings of the names.

    @property
    def size(self) -> int:
        """The number of places."""
        return len(self.names)

    @classmethod
    def from_arcs(
        cls, tails: np.ndarray, heads: np.ndarray, costs: np.ndarray, names: Sequence[Name], directed: bool
    ) -> "Network":
        """From arrays of place numbers. Of parallel roads the cheapest is kept, in the place of the first."""
        if len(bad := np.flatnonzero(~((costs >= 0) & (costs < math.inf)))):
            raise bad_cost(names[tails[bad[0]]], names[heads[bad[0]]], costs[bad[0]])
        if not directed:
            tails, heads = np.stack([tails, heads], 1).ravel(), np.stack([heads, tails], 1).ravel()
            costs = costs.repeat(2)
        pairs = tails.astype(np.int64) * len(names) + heads
        by_pair = np.argsort(pairs, kind="stable")
        starts = np.flatnonzero(np.diff(pairs[by_pair], prepend=-1))
        kept, cheapest = by_pair[starts], np.minimum.reduceat(costs[by_pair], starts)
        order = np.argsort(tails[kept].astype(np.int64) * len(pairs) + kept, kind="stable")
        first = np.append(0, np.bincount(tails[kept], minlength=len(names)).cumsum()).astype(np.int32)
        return cls(first, heads[kept[order]].astype(np.int32), cheapest[order].astype(float), names, directed)

    @classmethod
    def from_edges(
        cls, edges: Iterable[Sequence[Any]], directed: bool = False, places: Iterable[Name] = ()
    ) -> "Network":
        """From (from, to, cost) or (from, to) tuples. `places` adds any that have no road."""
        number_of = {name: number for number, name in enumerate(places)}
        ends, costs = [], []
        for edge in edges:
            if isinstance(edge, str) or len(edge) not in (2, 3):
                raise InputError(say("An edge is (from, to) or (from, to, cost), not {edge}.", edge=quoted(edge)))
            ends += [number_of.setdefault(edge[0], len(number_of)), number_of.setdefault(edge[1], len(number_of))]
            try:
                costs.append(float(edge[2]) if len(edge) == 3 else 1.0)
            except (TypeError, ValueError):
                raise bad_cost(*edge) from None
        numbers = np.array(ends, np.int64)
        network = cls.from_arcs(numbers[::2], numbers[1::2], np.array(costs), list(number_of), directed)
        return network.with_exact_decimals()

    @classmethod
    def from_sparse(cls, matrix: Any) -> "Network":
        """From a SciPy sparse matrix, sharing its arrays where it can. A stored zero is a road of no cost."""
        if not hasattr(matrix, "tocsr") or len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
            raise InputError(say("Expected a square SciPy sparse matrix."), "matrix")
        matrix = matrix.tocsr()
        size, count = matrix.shape[0], int(matrix.indptr[-1])
        if max(size, count) >= 2**31 or matrix.data.dtype.kind not in "biuf":
            raise InputError(say("The matrix must be real, with fewer than 2³¹ rows and entries."), "matrix")
        first = np.ascontiguousarray(matrix.indptr, np.int32)
        head = np.ascontiguousarray(matrix.indices[:count], np.int32)
        length = np.ascontiguousarray(matrix.data[:count], np.float64)
        # SciPy does not check its indices, and compiled code would not either.
        is_ordered = len(first) == size + 1 and first[0] == 0 and not (first[1:] < first[:-1]).any()
        if (
            not is_ordered
            or not count == len(head) == len(length)
            or head.view(np.uint32).max(initial=0) >= max(size, 1)
        ):
            raise InputError(say("The matrix's index arrays are damaged."), "matrix")
        network = cls(first, head, length, range(size), directed=True)
        # Read as unsigned integers, negative numbers and NaN are above infinity: one pass finds all three.
        if length.view(np.uint64).max(initial=0) >= 0x7FF0_0000_0000_0000:
            cls.from_arcs(*network.arcs(), network.names, directed=True)  # Names the road, unless it costs -0.
        return network

    def with_exact_decimals(self) -> "Network":
        """Costs typed as short decimals become whole numbers, so that 0.1 + 0.2 ties with 0.3."""
        for decimals in range(MOST_DECIMALS + 1):
            whole = np.round(self.length * 10**decimals)
            if whole.sum() < 2**53 and (whole / 10**decimals == self.length).all():
                return dataclasses.replace(self, length=whole, scale=10**decimals)
        return self

    def in_name_order(self) -> "Network":
        """With each place's roads sorted by the name at their other end."""
        rank = np.argsort(sorted(range(self.size), key=lambda number: natural_order(self.names[number])))
        order = np.lexsort((rank[self.head], self.arcs()[0]))
        return dataclasses.replace(self, head=self.head[order], length=self.length[order])

    def arcs(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each road, one way at a time: the numbers of its two ends, and its cost times `scale`."""
        return np.arange(self.size).repeat(np.diff(self.first)), self.head, self.length

    def number(self, name: Any) -> int | None:
        """A place's number. A name typed as text matches a number, another letter case or an alias."""
        if isinstance(self.names, range):
            is_number = isinstance(name, int | np.integer) or (isinstance(name, str) and name.strip().isdecimal())
            return self.names.index(int(name)) if is_number and int(name) in self.names else None
        if not isinstance(name, Hashable):
            return None
        return self._numbers[name] if name in self._numbers else self._spellings.get(fold(name))

    def require(self, name: Any, field: str | None = None) -> int:
        """A place's number, or an InputError that suggests a spelling."""
        if (number := self.number(name)) is not None:
            return number
        hint: Text | None
        if isinstance(self.names, range) and self.size:
            hint = say("The nodes are numbered {first} to {last}.", first=self.names[0], last=self.names[-1])
        else:
            hint = suggestion(name, [*self.names[:100_000], *self.aliases])
            hint = hint or say("The places include {names}.", names=listing(map(quoted, self.names[:5])))
        raise InputError(sentences(say("There is no place called {name}.", name=quoted(name)), hint), field)

    @functools.cached_property
    def _numbers(self) -> dict[Name, int]:
        return {name: number for number, name in enumerate(self.names)}

    @functools.cached_property
    def _spellings(self) -> dict[str, int | None]:
        spellings: dict[str, int | None] = {fold(alias): number for alias, number in self.aliases.items()}
        for number, name in enumerate(self.names):
            spellings[fold(name)] = number if spellings.get(fold(name), number) == number else None
        return spellings

    @functools.cached_property
    def has_whole_costs(self) -> bool:
        return bool((self.length == np.floor(self.length)).all())

    @functools.cached_property
    def straight_line_factor(self) -> float:
        """What to multiply straight-line distances by, so that they never exceed a road's cost."""
        assert self.coordinates is not None
        tails, heads, costs = self.arcs()
        straight = self.coordinates.distances(tails, heads) * self.scale
        least = float((costs[straight > 0] / straight[straight > 0]).min(initial=math.inf))
        if 1 <= least < 10:
            return 1.0  # The costs are in the coordinates' own unit: keep the familiar figures.
        return least if least < math.inf else 0.0


def fold(name: object) -> str:
    return unicodedata.normalize("NFKC", str(name)).strip().casefold()


def bad_cost(tail: Name, head: Name, cost: Any) -> InputError:
    message = say(
        "The road from {tail} to {head} costs {cost}. A cost must be finite and not negative.",
        tail=quoted(tail),
        head=quoted(head),
        cost=quoted(cost),
    )
    return InputError(message)
