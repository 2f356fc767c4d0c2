"""The working of a cube: its net, move by move, and what the tables say of it."""

from typing import Any

import numpy as np

from tuiyan.core.language import say, sentences
from tuiyan.search.cubes import stickers, tables
from tuiyan.search.cubes.solver import Solution
from tuiyan.search.cubes.stickers import AT_CORNERS, FACES, MOVES
from tuiyan.working import Formula, Handle, Working, formula
from tuiyan.working.scenes import Canvas

NET = [(1, 0), (2, 1), (1, 1), (1, 2), (0, 1), (3, 1)]  # Each face's column and row.
FACE, PITCH = 108, 116
WAYS = [say("a quarter turn clockwise"), say("a half turn"), say("a quarter turn anticlockwise")]
NAMES = [say("top"), say("right-hand"), say("front"), say("bottom"), say("left-hand"), say("back")]


def outcome(found: Solution) -> list[Any]:
    if found.status != "solved":
        return [*[say("This cube cannot be solved.")] * (found.status == "unsolvable"), found.reason]
    count = (
        say("{count} {count:move|moves}: {moves}.", count=found.cost, moves=" ".join(found.moves))
        if found.moves
        else say("It is solved already.")
    )
    verdict = (
        say("No answer is shorter.") if found.optimal else say("Two phases are quick, but may miss a shorter answer.")
    )
    return [count, verdict] if found.moves else [count]


def _estimate(colours: np.ndarray, size: int, quarter_turns: bool) -> tuple[int, Formula]:
    """And its phase: 0 for a 2×2×2."""
    cube = stickers.pieces_of(stickers.held_still(colours) if size == 2 else colours)

    def look(moves: tuple[int, ...], *pairs: tuple[tables.Coordinate, tables.Coordinate]) -> list[int]:
        return [int(tables.distances(a, b, moves)[tables.number(a, cube), tables.number(b, cube)]) for a, b in pairs]

    if size == 2:
        return 0, formula(
            "h = ?", *look(tables.QUARTERS if quarter_turns else tables.URF, (tables.SMALL_ORDER, tables.SMALL_TWIST))
        )
    first = look(tables.EVERY, (tables.TWIST, tables.SLICE), (tables.FLIP, tables.SLICE), (tables.TWIST, tables.FLIP))
    if any(first):
        return 1, formula(r"h_1 = \max(?, ?, ?) = ?", *first, max(first))
    second = look(tables.KEEPING, (tables.CORNERS, tables.MIDDLE), (tables.LAYERS, tables.MIDDLE))
    return 2, formula(r"h_2 = \max(?, ?) = ?", *second, max(second))


def explain(colours: np.ndarray, size: int, quarter_turns: bool, found: Solution) -> Working:
    working = Working(
        say("Rubik's cube"),
        [say("Clockwise is as seen when facing that side. A sticker's letter is the face that it belongs to.")],
        answer=outcome(found),
    )
    canvas, cells = working.add_scene(Canvas(say("The net"), 4 * PITCH, 3 * PITCH)), {}
    for number in range(54) if size == 3 else AT_CORNERS.tolist():
        (face, place), side = divmod(number, 9), FACE / size
        x, y = (
            start * PITCH + 4 + at * (size - 1) / 2 * side
            for start, at in zip(NET[face], (place % 3, place // 3), strict=True)
        )
        cells[number] = canvas.add("box", (x, y, side, side, 4)), canvas.add("text", (x + side / 2, y + side / 2, 15))
    for face, name in enumerate(FACES):
        x, y = 2 * PITCH + 40 + face % 3 * 60, 2 * PITCH + 22 + face // 3 * 44
        canvas.add("box", (x, y, 50, 34, 8), "closed").handle = Handle("click", f"turn {face}")
        canvas.add("text", (x + 25, y + 17, 16), text=f"{name} ↻")

    def show() -> None:
        for number, (box, letter) in cells.items():
            box.set(f"sticker{colours[number]}")
            letter.set(f"sticker{colours[number]}", FACES[colours[number]])

    if found.status != "solved":
        show()
        working.add_step(say("Read each piece's place and turn from its stickers."))
        working.add_step(found.reason or say("This cube cannot be solved."))
        return working
    phase, estimate = _estimate(colours, size, quarter_turns)
    aims = [
        say("A table holds the distance of all 3,674,160 positions, so IDA* never takes a wrong turn."),
        say(
            "Phase 1: IDA* undoes every twist and flip, and brings the middle edges to the middle. "
            "h is the most that any of three tables says."
        ),
        say("Phase 2: IDA* finishes with U, D and half turns, which keep all that."),
    ]
    working.add_step(aims[phase], estimate)
    show()
    for name in found.moves:
        colours, (face, way), before = stickers.after(colours, [MOVES.index(name)]), divmod(MOVES.index(name), 3), phase
        phase, estimate = _estimate(colours, size, quarter_turns)
        working.add_step(
            sentences(
                say("{move}: the {face} face, {way}.", move=name, face=NAMES[face], way=WAYS[way]),
                phase > before and aims[2],
            ),
            estimate,
        )
        show()
    return working
