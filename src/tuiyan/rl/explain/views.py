"""An MDP's picture: values as colour, and the policy as arrows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tuiyan.core.language import Language, listing, say, translate
from tuiyan.rl.grid import ARROWS, GridWorld
from tuiyan.rl.mdp import MDP
from tuiyan.working import Handle, Table, Working
from tuiyan.working.figures import clipped, short
from tuiyan.working.palette import heat
from tuiyan.working.scenes import Canvas, Matrix
from tuiyan.working.timeline import Frames

SIDE, MOST_CELLS, MOST_STATES = 64, 900, 24


def action_name(mdp: MDP, action: int) -> Any:
    return ARROWS[action] if isinstance(mdp, GridWorld) else clipped(str(mdp.actions[action]))


def choices(mdp: MDP, policy: np.ndarray, state: int) -> Any:
    """A state's action, or those that it mixes. Nothing where no choice is left."""
    if (
        mdp.is_exit[state]
        if isinstance(mdp, GridWorld)
        else state not in mdp.outcomes.state[:100_000] and len(mdp.outcomes.state) <= 100_000
    ):
        return ""
    actions = [policy[state]] if policy.ndim == 1 else np.flatnonzero(policy[state])[:4]
    return listing([action_name(mdp, action) for action in actions], "" if isinstance(mdp, GridWorld) else None)


def values_table(mdp: MDP, values: np.ndarray, policy: np.ndarray | None) -> Table:
    rows = [
        [mdp.states[s], short(values[s]), "" if policy is None else choices(mdp, policy, s)]
        for s in range(min(len(values), 150))
    ]
    return Table(say("Values"), [say("State"), "V", say("Action")], [*rows, *[["…"] * 3] * (len(values) > 150)])


class GridScene(Canvas):
    def __init__(self, world: GridWorld, buttons: Sequence[tuple[str, Any]], is_editable: bool) -> None:
        (rows, columns), self.world = world.marks.shape, world
        super().__init__(say("Grid"), max(columns * SIDE, 130 * len(buttons)) + 4, rows * SIDE + 4 + 44 * bool(buttons))
        self.parts = {}
        for (row, column), mark in np.ndenumerate(world.marks):
            (x, y), look = self.centre((row, column)), {"#": "wall", "C": "fault"}.get(mark, "plain")
            box = self.add("cell", (x - SIDE / 2, y - SIDE / 2, SIDE, SIDE), look)
            box.handle = Handle("click", f"cell {row} {column}") if is_editable else None
            corner = self.add("text", (x - 17, y - 22, 11), "label", None if mark in ".#" else mark, 1)
            corner.handle = Handle("type", f"pay {row} {column}") if is_editable and mark not in ".#SC" else None
            self.parts[row, column] = (
                box,
                self.add("text", (x, y - 4, 15), layer=1),
                self.add("text", (x, y + 17, 17), layer=1),
            )
        for place, (target, text) in enumerate(buttons):
            self.add("box", (4 + 130 * place, self.height - 36, 122, 32, 6), "open").handle = Handle("click", target)
            self.add("text", (65 + 130 * place, self.height - 20, 13), "plain", text, 1)

    def centre(self, cell: Any) -> tuple[float, float]:
        return 2 + (cell[1] + 0.5) * SIDE, 2 + (cell[0] + 0.5) * SIDE

    def lines(self, language: Language) -> list[str]:
        texts = np.full(self.world.marks.shape, "", object)
        for cell, (_, value, arrow) in self.parts.items():
            texts[cell] = (
                f"{translate(value.text.at(), language) or self.world.marks[cell]} "
                f"{translate(arrow.text.at(), language) or ' '}"
            )
        width = max(map(len, texts.ravel()))
        return ["  ".join(text.rjust(width) for text in row) for row in texts]


class View:
    """A grid if it is one; otherwise a row for each of the first states. `scale` is the value of the deepest colour."""

    def __init__(
        self,
        working: Working,
        mdp: MDP,
        scale: float,
        buttons: Sequence[tuple[str, Any]] = (),
        is_editable: bool = True,
    ) -> None:
        self.mdp, self.scale, self.frames = mdp, scale if 0 < scale < np.inf else 1, Frames()
        self.grid = self.rows = None
        if isinstance(mdp, GridWorld) and mdp.marks.size <= MOST_CELLS:
            self.grid = working.add_scene(GridScene(mdp, buttons, is_editable))
        else:
            names = [clipped(str(state)) for state in mdp.states[:MOST_STATES]]
            self.rows = working.add_scene(Matrix(say("Values"), names, ["V", say("Action")]))

    def show(self, values: np.ndarray | None, policy: np.ndarray | None = None, states: Any = None) -> None:
        for state in (
            range(len(self.mdp.states) if self.grid else min(len(self.mdp.states), MOST_STATES))
            if states is None
            else states
        ):
            if self.grid:
                box, number, arrow = self.grid.parts[tuple(self.grid.world.cells[state].tolist())]
            elif self.rows and state < MOST_STATES:
                box, number, arrow = self.rows.cells[state, 0], self.rows.cells[state, 0], self.rows.cells[state, 1]
            else:
                continue
            if values is not None:
                box.set(heat(values[state] / self.scale))
                digits = 2 if values[state] <= -10 else 3  # So that it fits its cell.
                number.set(text="?" if np.isnan(values[state]) else short(values[state], digits))
            if policy is not None:
                arrow.set(text=choices(self.mdp, policy, state))

    def point_at(self, state: int | None) -> None:
        if self.grid:
            x, y = self.grid.centre(self.grid.world.cells[state or 0])
            outline = [
                x + a * SIDE / 2 if n % 2 == 0 else y + a * SIDE / 2
                for n, a in enumerate((-1, -1, 1, -1, 1, 1, -1, 1, -1, -1))
            ]
            self.frames.show([] if state is None else [self.grid.add("line", outline, "current", layer=2)])

    def trace(self, states: Sequence[int], look: str, shift: float = 0) -> None:
        if self.grid:
            self.grid.add(
                "line", [n + shift for s in states for n in self.grid.centre(self.grid.world.cells[s])], look, layer=2
            ).appear()
