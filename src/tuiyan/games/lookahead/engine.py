"""Driving alpha-beta in slices, within its limits."""

import math
import time
from dataclasses import dataclass
from typing import Any, NamedTuple

from tuiyan.core.columns import bytes_held, record
from tuiyan.core.language import say
from tuiyan.core.limits import MEGABYTE, Pacer
from tuiyan.core.loops import Loop
from tuiyan.core.progress import progress_bar, report
from tuiyan.games.game import Game, Move, State, overrides
from tuiyan.games.lookahead.inquiry import FINISHED, READY, TRACING, Inquiry, answer
from tuiyan.games.lookahead.path import AT_HORIZON, PLY, TO_END, ArrayPath, ListPath
from tuiyan.games.lookahead.recorder import Recorder, Silent
from tuiyan.games.lookahead.rules import Pruning, Rules
from tuiyan.games.lookahead.tables import SMALL, CompactTable, DictTable, FullTable
from tuiyan.games.running import DONE, PAUSE_AT, Meter, Stop

BYTES_PER_INTERPRETED_PLY = 1000
_SILENT = Silent()


@dataclass(frozen=True, slots=True)
class Plan:
    pruning: Pruning
    ordering: bool
    table: bool
    memory_limit: float


class Finding(NamedTuple):
    """If the search was stopped, `value` is None and `line` holds at most the best move so far."""

    value: float | None
    line: list[Move]
    is_estimate: bool
    stop: Stop | None


class Searcher:
    """Searches of one position, which share a table."""

    def __init__(
        self,
        game: Game,
        state: State,
        plan: Plan,
        to_end: bool,
        is_compiled: bool,
        room: int,
        recorder: Recorder | None = None,
    ) -> None:
        self.game, self.plan, self.is_compiled = game, plan, is_compiled
        uses_history = plan.ordering and not overrides(game, "ranked_moves")
        self.path: Any = ArrayPath(state, uses_history, room) if is_compiled else ListPath(state, uses_history)
        is_small = to_end and game.traits.largest_score is not None and game.traits.largest_score <= SMALL
        hashed = CompactTable if is_small else FullTable
        self.table: Any = hashed(game.key(state), plan.table) if is_compiled else DictTable()
        by_halves = game.traits.largest_score is not None and plan.table and plan.ordering and plan.pruning == "equal"
        self.inquiry, self.meter = (
            Inquiry(is_compiled, by_halves and not recorder, game.traits.largest_score or 0),
            Meter(is_compiled),
        )
        rules = Rules(game.traits, plan.pruning, plan.ordering, plan.table)
        parts = (game, self.inquiry, rules, self.path, self.table, self.meter, recorder or _SILENT)
        if recorder:
            recorder.path = self.path
        self.loop = Loop(answer, is_compiled, *parts)
        self.loop.load()
        self.nodes = 0  # Visited in finding values; tracing the line afterwards is not counted.

    def search(self, depth: int, deadline: float, most_nodes: float = math.inf) -> Finding:
        progress, counts = record(self.inquiry.progress, 0), self.meter.counts
        progress.stage, progress.depth = READY, depth
        began, pacer, stop = int(counts[DONE]), Pacer(first_slice=5000 if self.is_compiled else 16), None
        if not self._slice(pacer, deadline, most_nodes):
            with progress_bar():
                while not (stop := self._between_slices(depth, deadline, most_nodes)):
                    if self._slice(pacer, deadline, most_nodes):
                        break
        is_valued = progress.stage == FINISHED or (progress.stage == TRACING and (progress.length or progress.has_best))
        self.nodes += (progress.nodes if progress.stage >= TRACING else int(counts[DONE])) - began
        nodes, length = self.path.nodes, progress.length
        line = nodes["best"][:length].tolist() if self.is_compiled else [node.best for node in nodes[:length]]
        line = line or [progress.best] * bool(progress.has_best)
        if is_valued:
            return Finding(
                _plain(progress.lower), line, bool(progress.doubt & AT_HORIZON), stop if stop == "work" else None
            )
        root = record(nodes, 0)
        return Finding(None, line or [root.best] * bool(root.listed), True, stop)

    def _slice(self, pacer: Pacer, deadline: float, most_nodes: float) -> bool:
        counts = self.meter.counts
        before = int(counts[DONE])
        counts[PAUSE_AT] = min(before + pacer.slice, most_nodes)
        is_finished = self.loop()
        pacer.finished(int(counts[DONE]) - before, deadline)
        return is_finished

    def _between_slices(self, depth: int, deadline: float, most_nodes: float) -> Stop | None:
        done, most_bytes = self.meter.counts[DONE], self.plan.memory_limit * MEGABYTE
        if done >= most_nodes:
            return "work"
        if time.perf_counter() >= deadline:
            return "time"
        if self.path.is_full(self.path.places[PLY]):
            held = bytes_held(self.path) if self.is_compiled else len(self.path.nodes) * BYTES_PER_INTERPRETED_PLY
            if 3 * held > most_bytes / 4:
                return "memory"
            self.path.grow()
            self.loop.refresh(self.path)
        if self.table.is_full():
            self.table.make_room(most_bytes * 3 / 4)
            self.loop.refresh(self.table)
        if depth == TO_END:
            report(say("Searching to the end: {count:,} positions", count=done))
        else:
            report(say("Searching to depth {depth}: {count:,} positions", depth=depth, count=done))
        return None


def _plain(value: Any) -> Any:
    """Whole numbers are ints, whichever way they were worked out."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
