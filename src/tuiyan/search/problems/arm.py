"""A planar arm among obstacles. A state is a cell of a grid over its joints' angles: its configuration space."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tuiyan.core.errors import InputError, in_range
from tuiyan.core.language import Text, say
from tuiyan.core.native import native, with_memoryviews
from tuiyan.core.primitives import unsigned
from tuiyan.core.progress import report
from tuiyan.files.matrices import as_array
from tuiyan.search.problem import Problem, Successor, Traits

SHARES = (0.02, 0.15, 1)
MOST_CELLS, MOST_OBSTACLES = 2_000_000, 100


def gap_to_point(starts: np.ndarray, ends: np.ndarray, point: Any) -> np.ndarray:
    """Points are complex numbers."""
    share = ((point - starts) / (ends - starts)).real.clip(0, 1)
    return abs(starts + share * (ends - starts) - point)


def clearance(starts: np.ndarray, ends: np.ndarray, obstacle: Sequence[float]) -> np.ndarray:
    """From each link to a circle (x, y, radius) or a box (two opposite corners). 0 or less if they touch."""
    if len(obstacle) == 3:
        return gap_to_point(starts, ends, complex(*obstacle[:2])) - obstacle[2]
    (left, right), (low, high) = sorted(obstacle[::2]), sorted(obstacle[1::2])
    corners = [complex(x, y) for x in (left, right) for y in (low, high)]
    gaps = [gap_to_point(starts, ends, corner) for corner in corners]
    gaps += [abs(end - (end.real.clip(left, right) + 1j * end.imag.clip(low, high))) for end in (starts, ends)]
    sides = [((corner - starts) * np.conj(ends - starts)).imag for corner in corners]
    is_apart = (np.minimum.reduce(sides) > 0) | (np.maximum.reduce(sides) < 0)
    for a, b, least, most in ((starts.real, ends.real, left, right), (starts.imag, ends.imag, low, high)):
        is_apart |= (np.maximum(a, b) < least) | (np.minimum(a, b) > most)
    return np.minimum.reduce(np.broadcast_arrays(*gaps)) * is_apart


@native
class Arm(Problem):
    """A planar arm with `links` of these lengths, at the angles `start`, whose tip must come within `radius` of
    `target`.

    An obstacle is a circle (x, y, radius) or a box (x, y, x, y). The shoulder is at (0, 0). Each angle is in degrees,
    anticlockwise from the link before, and moves by `step`; joints turn freely, and links pass over each other. The
    cost is the distance in angles.
    """

    def __init__(
        self,
        links: Any,
        start: Any,
        target: Any,
        obstacles: Sequence[Sequence[float]] = (),
        *,
        step: float | None = None,
        radius: float | None = None,
    ) -> None:
        self._links, self._start, place = (
            as_array(each, name, 1) for each, name in ((links, "links"), (start, "start"), (target, "target"))
        )
        if (
            len(self._links) not in (2, 3)
            or len(self._start) != len(self._links)
            or self._links.min() < 1e-9
            or len(place) != 2
        ):
            raise InputError(
                say("An arm needs two or three lengths above 0, an angle for each, and a target with x and y."), "links"
            )
        self._obstacles, self._target = [as_array(each, "obstacles", 1).tolist() for each in obstacles], complex(*place)
        if len(obstacles) > MOST_OBSTACLES or not all(
            len(each) == 4 or (len(each) == 3 and each[2] > 0) for each in self._obstacles
        ):
            raise InputError(
                say(
                    "An obstacle is a circle (x y radius) or a box (x y x y). There may be {most}.", most=MOST_OBSTACLES
                ),
                "obstacles",
            )
        self.joints = len(self._links)
        self.side = round(
            360
            / in_range(
                "step",
                (3, 5)[self.joints - 2] if step is None else step,
                round(360 / MOST_CELLS ** (1 / self.joints), 2),
                90,
            )
        )
        self.step, self._radius = (
            360 / self.side,
            in_range("radius", self._links.sum() / 25 if radius is None else radius, 0, 1e100),
        )
        shape, grids = (self.side,) * self.joints, np.ix_(*[np.arange(self.side) * self.step] * self.joints)
        self._points = self.joints_at([first + grid for first, grid in zip(self._start, grids, strict=True)])
        # The first link is cut into pieces, since it hardly moves near the shoulder, where a floor may be close.
        shoulder, elbow = self._points[:2]
        pieces = list(itertools.pairwise([shoulder, *(elbow * share for share in SHARES), *self._points[2:]]))
        self.room = np.empty((self.side**self.joints, len(pieces)), np.float32)
        for piece, ends in enumerate(pieces):
            least = np.full(ends[1].shape, np.inf)
            for each in self._obstacles:
                report(say("Mapping the obstacles"))
                np.minimum(least, clearance(ends[0], ends[1], each), out=least)
            self.room[:, piece] = np.broadcast_to(least, shape).ravel()
        self.turns = np.array([each for each in itertools.product((0, 1, -1), repeat=self.joints) if any(each)])
        self.costs = self.step * np.linalg.norm(self.turns, axis=1)
        # No point of a link goes farther than this in a move, as each link adds its length times the turn of its
        # heading.
        self.sweeps = np.cumsum(abs(np.cumsum(self.turns, axis=1)) * self._links, axis=1) * math.radians(self.step)
        self.sweeps = np.hstack([self.sweeps[:, :1] * SHARES, self.sweeps[:, 1:]])
        self.pieces = len(pieces)
        speed = np.linalg.norm(np.cumsum(self._links[::-1])) * math.pi / 180  # The tip's greatest, for a degree.
        self.left = np.maximum(abs(self._points[-1].ravel() - self._target) - self._radius, 0) / speed
        self.start, self.traits = (
            0,
            Traits(size=len(self.left), finite=True, quality="consistent", branching=len(self.turns)),
        )
        if self.room[0].min() <= 0:
            raise InputError(say("At the start, the arm touches an obstacle."), "start")

    def joints_at(self, angles: Any) -> list[Any]:
        """The shoulder, the elbows and the tip."""
        headings = itertools.accumulate(angles)
        return list(
            itertools.accumulate(
                (link * np.exp(1j * np.radians(each)) for link, each in zip(self._links, headings, strict=True)),
                initial=np.zeros((), complex),
            )
        )

    def successors(self, state: int) -> Iterator[Successor]:
        """A link that hit something on the way would have had to cover its clearance at both ends."""
        for move in range(len(self.costs)):
            child, rest, unit, is_safe = 0, state, 1, True
            for joint in range(self.joints - 1, -1, -1):
                child += (rest + self.turns[move, joint]) % self.side * unit
                rest, unit = rest // self.side, unit * self.side
            for link in range(self.pieces):
                there = self.room[unsigned(child), link]
                is_safe &= there > 0 and self.room[unsigned(state), link] + there > self.sweeps[move, link]
            if is_safe:
                yield move, child, self.costs[move]

    def is_goal(self, state: int) -> bool:
        return self.left[unsigned(state)] == 0

    def heuristic(self, state: int) -> float:
        return self.left[unsigned(state)]

    def why_unsolvable(self) -> Text | None:
        if (
            not max(2 * self._links.max() - self._links.sum(), 0) - self._radius
            <= abs(self._target)
            <= self._links.sum() + self._radius
        ):
            return say("The target is out of the arm's reach.")
        if self.left.min() > 0:
            return say("No step of the grid brings the tip so near. Use a smaller step, or a larger radius.")
        return (
            None
            if (self.room[self.left == 0].min(axis=1) > 0).any()
            else say("Every way of touching the target hits an obstacle.")
        )

    def interpreted(self) -> "Arm":
        return with_memoryviews(self)

    def decode(self, state: int) -> tuple[float, ...]:
        angles = self._start + self.step * np.array(np.unravel_index(state, (self.side,) * self.joints))
        return tuple(((angles + 180) % 360 - 180).round(9).tolist())

    def decode_action(self, action: int) -> tuple[float, ...]:
        return tuple((self.step * np.asarray(self.turns)[action]).tolist())
