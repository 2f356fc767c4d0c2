"""Solving a cube."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

import numpy as np

from tuiyan.core.errors import InputError, in_range, one_of, whole_number
from tuiyan.core.language import Listing, Text, say, sentences
from tuiyan.core.limits import TIME_LIMIT, Pacer
from tuiyan.core.loops import Loop
from tuiyan.core.progress import progress_bar, report
from tuiyan.search.algorithms import FAILED
from tuiyan.search.cubes import stickers, tables
from tuiyan.search.cubes.phases import First, Second, SmallCube, two_phases
from tuiyan.search.meter import EXPANDED, PAUSE_AT, Meter
from tuiyan.search.recorder import Silent
from tuiyan.search.rules import CURRENT
from tuiyan.search.solvers import ida_star

if TYPE_CHECKING:
    from tuiyan.working import Working

QUICK_DEPTH = 7  # Up to here phase 1 costs little, so it goes on looking for a shorter answer.


@dataclass(frozen=True)
class Solution:
    """The `moves` that solve a cube, such as "R" and "U2", and their number as `cost`.

    `optimal` says whether no answer is shorter. `reason` says why there is none.
    """

    status: Literal["solved", "unsolvable", "limit"]
    moves: list[str]
    cost: int | None
    optimal: bool
    expanded: int
    reason: Text | Listing | None = None
    working: "Working | None" = field(default=None, repr=False, compare=False)


def solve_cube(
    scramble: str = "",
    *,
    faces: str | None = None,
    size: int | None = None,
    most: int = 22,
    quarter_turns: bool = False,
    time_limit: float = TIME_LIMIT,
    record: bool = False,
) -> Solution:
    """From the moves that mixed it, or from the colours of its `faces`. A 3×3×3 takes at most `most` face turns.
    A 2×2×2 takes the fewest; with `quarter_turns`, a half turn counts as two.
    """
    start, own = (
        stickers.read_faces(faces) if faces else (stickers.SOLVED, one_of("size", 3 if size is None else size, [2, 3]))
    )
    if size not in (None, own) or (quarter_turns and own == 3):
        raise InputError(say("The size must fit the stickers, and only a 2×2×2 is solved in quarter turns."), "size")
    start = stickers.after(start, stickers.read_moves(scramble))
    cube = stickers.pieces_of(stickers.held_still(start) if own == 2 else start)
    with progress_bar():
        if faults := stickers.faults(cube, own):
            found = Solution("unsolvable", [], None, False, 0, sentences(*faults))
        elif own == 2:
            result = ida_star(SmallCube(cube, tables.QUARTERS if quarter_turns else tables.URF), engine="python")
            found = Solution(
                "solved", [stickers.MOVES[move] for move in result.actions], len(result.actions), True, result.expanded
            )
        else:
            found = _two_phases(cube, whole_number("most", most, 0, 30), in_range("time_limit", time_limit))
    if not record:
        return found
    from tuiyan.search.explain.cubes import explain

    return replace(found, working=explain(start, own, quarter_turns, found))


def _two_phases(cube: stickers.Pieces, most: int, time_limit: float) -> Solution:
    first, path, meter, unpaused, best = First(cube), np.zeros(40, np.int64), Meter(True), Meter(True), None
    unpaused.counts[PAUSE_AT], first.bound.limit[0] = 2**62, most
    loop, pacer = Loop(two_phases, True, first, Second(cube), path, meter, unpaused, Silent()), None
    while True:
        before = int(meter.counts[EXPANDED])
        meter.counts[PAUSE_AT] = before + 100_000
        length = loop(most)
        if length >= 0:
            best, most = path[:length].tolist(), length - 1
            first.bound.limit[0] = min(most, QUICK_DEPTH)
        pacer = pacer or Pacer(1)  # Compiling does not count.
        if (
            length == FAILED
            or (best is not None and first.bound.values[CURRENT] > first.bound.limit[0])
            or pacer.seconds > time_limit
        ):
            break
        report(say("Phase 1 is {depth} moves deep", depth=int(first.bound.values[CURRENT])))
    expanded = int(meter.counts[EXPANDED] + unpaused.counts[EXPANDED])
    if best is None:
        return Solution(
            "limit",
            [],
            None,
            False,
            expanded,
            say("No answer of {most} moves or fewer was found. Allow more moves, or more time.", most=most),
        )
    return Solution(
        "solved",
        [stickers.MOVES[move] for move in best],
        len(best),
        len(best) <= QUICK_DEPTH + 1 and pacer.seconds <= time_limit,
        expanded,
    )
