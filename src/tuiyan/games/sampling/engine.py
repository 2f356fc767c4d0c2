"""One tree, and driving its simulations in slices, within the limits."""

import time
from dataclasses import dataclass
from typing import Any

from tuiyan.core.columns import record
from tuiyan.core.dice import Dice
from tuiyan.core.errors import InputError
from tuiyan.core.limits import Pacer
from tuiyan.core.loops import Loop
from tuiyan.games.game import Game, State
from tuiyan.games.running import DONE, PAUSE_AT, Meter, Stop
from tuiyan.games.sampling.algorithm import mcts
from tuiyan.games.sampling.evaluators import (
    BAD_ANSWER,
    COUNT,
    Batch,
    Evaluator,
    Playouts,
    Replay,
    ShortPriorError,
    deliver,
)
from tuiyan.games.sampling.recorder import Recorder, Silent
from tuiyan.games.sampling.tree import DEEPEST, ENDED, PROVEN, ROOT, USED, Tree, transplant

BYTES_PER_INTERPRETED_NODE = 200
MOST_NODES = MOST_VISITS = 2**31 - 1
_SILENT = Silent()


@dataclass(frozen=True)
class Plan:
    rule: Any
    evaluator: Evaluator | None
    batch_size: int
    rollouts: list[float] | None
    in_order: bool
    proves: bool
    seed: int


class Grower:
    """Several of these, each on a thread and with its own `stream` of random numbers, share nothing."""

    def __init__(
        self,
        game: Game,
        state: State,
        plan: Plan,
        is_compiled: bool,
        room: int,
        stream: int,
        recorder: Recorder | None = None,
    ) -> None:
        self.rules, self.plan, self.is_compiled, self.recorder = game, plan, is_compiled, recorder
        self._plant(state, room)
        self.dice, self.meter = Dice(is_compiled, plan.seed, stream), Meter(is_compiled)
        self.evaluator: Any = Playouts(is_compiled, game) if plan.rollouts is None else Replay(plan.rollouts)
        if plan.evaluator:
            self.evaluator = Batch(is_compiled, state, plan.batch_size)
        self.stop: Stop | None = None

    def _plant(self, state: State, room: int) -> None:
        """An evaluator is given real states, so no stand-in will do for it."""
        plan, self.root = self.plan, state
        self.game, first = (self.rules, state) if plan.evaluator else self.rules.stand_in(state, self.is_compiled)
        kind = getattr(plan.rule, "tree", Tree)
        self.tree: Tree = kind(self.is_compiled, self.game, first, room, plan.in_order, plan.proves)

    @property
    def done(self) -> int:
        return int(self.meter.counts[DONE])

    def move_to(self, state: State) -> None:
        """Keep what is known of this state, if it is the root or up to two moves on."""
        old, found = self.tree, [(ROOT, self.root)]
        for _ in range(2):
            if all(known != state for _, known in found):
                found = [
                    (child, self.rules.play(known, move))
                    for above, known in found
                    for child, move in zip(*old.children_with(above, "move"), strict=True)
                    if self.rules.may_lead_to(known, move, state)
                ]
        top = next((number for number, known in found if known == state), None)
        if top == ROOT:
            return
        self._plant(state, old.room)
        node = record(old.nodes, top or ROOT)
        if top and node.status != ENDED and node.child:
            self.tree.path, self.tree.states, self.tree.counts[DEEPEST] = old.path, old.states, old.counts[DEEPEST]
            self.tree.reserve(int(old.counts[USED]))
            Loop(transplant, self.is_compiled, old, top, self.tree)()

    def prepare(self, simulations: int, most_bytes: float) -> None:
        self.simulations = min(simulations, MOST_VISITS - record(self.tree.nodes, ROOT).visits)
        self.most_nodes = int(
            min(
                most_bytes / (self.tree.layout.itemsize if self.is_compiled else BYTES_PER_INTERPRETED_NODE),
                MOST_NODES,
            )
        )
        self.meter.counts[DONE] = self.meter.counts[PAUSE_AT] = 0
        self.stop, self.pacer = (
            None,
            Pacer(first_slice=max((2000 if self.is_compiled else 4) // self.rules.traits.effort**2, 1)),
        )
        if self.recorder:
            self.recorder.tree, self.recorder.rule = self.tree, self.plan.rule
        parts = self.game, self.tree, self.plan.rule, self.evaluator, self.dice, self.meter, self.recorder or _SILENT
        self.loop = Loop(mcts, self.is_compiled, *parts)
        self.loop.load()

    @property
    def is_finished(self) -> bool:
        return bool(self.stop) or self.done >= self.simulations or record(self.tree.nodes, ROOT).status == PROVEN

    def run_slice(self, deadline: float) -> None:
        before = self.done
        self.meter.counts[PAUSE_AT] = min(before + self.pacer.slice, self.simulations)
        while not self.is_finished and not self.meter.is_due() and self._make_room():
            self.loop()
            self.tree.catch_up()
            if self.plan.evaluator and self.evaluator.counts[COUNT]:
                self._evaluate(self.plan.evaluator)
                if time.perf_counter() >= deadline:
                    break
        self.pacer.finished(self.done - before, deadline)
        if not self.is_finished and time.perf_counter() >= deadline:
            self.stop = "time"

    def _make_room(self) -> bool:
        tree, used = self.tree, int(self.tree.counts[USED])
        growth = tree.room if self.plan.evaluator else tree.growth
        needed = used + growth * (self.plan.batch_size if self.plan.evaluator else 1)
        if needed > len(tree.nodes) or tree.counts[DEEPEST] + 2 >= len(tree.path):
            # Untouched pages of a compiled tree cost nothing, and reserving them spares copying it later.
            ample = used + (self.simulations - self.done) * growth
            size = min(max(ample if self.is_compiled else min(ample, 2 * used + 64), needed), self.most_nodes)
            if size < needed and used > 1:
                self.stop = "memory"
                return False
            tree.reserve(max(size, needed))
            self.loop.refresh(tree)
        if self.plan.evaluator:
            self.evaluator.prepare(tree)
            self.loop.refresh(self.evaluator)
        return True

    def _evaluate(self, evaluator: Evaluator) -> None:
        priors, values = self.evaluator.ask(self.game, evaluator)
        try:
            Loop(deliver, self.is_compiled, self.game, self.tree, self.evaluator, priors, values)()
        except ShortPriorError:
            raise InputError(BAD_ANSWER, "evaluator") from None
