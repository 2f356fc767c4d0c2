"""The working of the arm: the world on the left, and its configuration space on the right."""

from typing import Any

import numpy as np

from tuiyan.core.language import listing, say
from tuiyan.search.problems.arm import Arm
from tuiyan.search.result import Result
from tuiyan.working import Handle, Working, formula
from tuiyan.working.figures import sample, short, summed
from tuiyan.working.scenes import Canvas
from tuiyan.working.timeline import Frames

SIDE, LEFT, TOP = 380, 430, 30
COLOURS = np.array([(244, 246, 249), (72, 82, 95), (0, 158, 115)], np.uint8)  # Free, blocked, goal.


def scale_of(links: np.ndarray) -> float:
    return SIDE / 2.1 / links.sum()


def point_at(links: np.ndarray, x: float, y: float) -> tuple[float, float]:
    return (x - SIDE / 2) / scale_of(links), (TOP + SIDE / 2 - y) / scale_of(links)


def outcome(arm: Arm, found: Result) -> list[Any]:
    if found.status == "solved":
        return [
            say(
                "The arm gets there in {count:,} moves, at the angles {angles}. The cost is {cost}°.",
                count=len(found.actions),
                angles=listing(found.states[-1]),
                cost=short(found.cost, 1),
            )
        ]
    if found.status == "limit" or arm.why_unsolvable():
        return [say("No safe path was found."), found.reason]
    return [say("No safe path was found on this grid. A smaller step may open a narrow gap.")]


def explain(arm: Arm, found: Result) -> Working:
    working, scale, frames = Working(say("A robot arm"), answer=outcome(arm, found)), scale_of(arm._links), Frames()
    working.conventions = [
        say(
            "The grid has steps of {step}°, and wraps round. A move is allowed only if no link "
            "could reach an obstacle during it.",
            step=arm.step,
        ),
        say("The tip must come within {radius} of the target.", radius=short(arm._radius)),
    ]
    working.conventions += [say("The picture of the angles is a slice, at the third joint's present angle.")] * (
        arm.joints == 3
    )
    canvas = working.add_scene(
        Canvas(
            say("The two spaces"), LEFT + SIDE + 4, TOP + SIDE + 30, [("wall", say("obstacle")), ("path", say("goal"))]
        )
    )

    def placed(points: Any) -> list[float]:
        return (
            np.column_stack([SIDE / 2 + scale * np.real(points), TOP + SIDE / 2 - scale * np.imag(points)])
            .ravel()
            .tolist()
        )

    def add_disc(centre: complex, radius: float, look: str) -> Any:
        x, y = placed([centre])
        return canvas.add("box", (x - radius, y - radius, 2 * radius, 2 * radius, radius), look)

    canvas.add("text", (SIDE / 2, 14, 16), "label", say("The world"))
    canvas.add("text", (LEFT + SIDE / 2, 14, 16), "label", say("Configuration space"))
    for x, y, text in (
        (LEFT + SIDE / 2, TOP + SIDE + 16, "θ₁"),
        (LEFT - 18, TOP + SIDE / 2, "θ₂"),
        (LEFT, TOP + SIDE + 16, "−180°"),
        (LEFT + SIDE - 16, TOP + SIDE + 16, "180°"),
        (LEFT - 22, TOP + 6, "180°"),
    ):
        canvas.add("text", (x, y, 14), "label", text)
    add_disc(0, scale * arm._links.sum(), "dropped")
    for number, each in enumerate(arm._obstacles):
        left, top, right, bottom = placed(
            [complex(min(each[::2]), max(each[1::2])), complex(max(each[::2]), min(each[1::2]))]
        )
        shape = (
            add_disc(complex(*each[:2]), scale * each[2], "wall")
            if len(each) == 3
            else canvas.add("box", (left, top, right - left, bottom - top, 0), "wall")
        )
        shape.handle = Handle("draw", f"obstacle {number}")
    add_disc(arm._target, max(scale * arm._radius, 7), "path").handle = Handle("draw", "target")
    kinds = np.where(arm.room.min(axis=1) <= 0, 1, 2 * (arm.left == 0)).reshape((arm.side,) * arm.joints)
    kinds = np.roll(kinds, np.rint((arm._start[:2] + 180) / arm.step).astype(int), (0, 1))
    path = np.array(found.states or [arm.decode(0)])
    spots, tips = (path[:, :2] * (1, -1) / 360 + 0.5) * SIDE + (LEFT, TOP), arm.joints_at(path.T)[-1]
    pairs = np.hstack([spots[:-1], spots[1:]])

    def show(number: int) -> None:
        layer = (
            kinds if arm.joints == 2 else kinds[:, :, round((path[number, 2] - arm._start[2]) / arm.step) % arm.side]
        )
        joints, (x, y) = arm.joints_at(path[number]), spots[number]
        items = [
            canvas.add("image", (LEFT, TOP, SIDE, SIDE), text=COLOURS[layer.T[::-1]], layer=-1),
            canvas.add("line", placed(tips[: number + 1]), "series3"),
            canvas.add("line", placed(joints), "current"),
        ]
        items += [add_disc(joint, 5, "start") for joint in joints]
        items.append(
            canvas.add(
                "segments",
                pairs[:number][abs(np.diff(spots, axis=0))[:number].max(axis=1, initial=0) < SIDE / 2].ravel().tolist(),
                "series3",
            )
        )
        frames.show([*items, canvas.add("box", (x - 6, y - 6, 12, 12, 6), "current")])

    working.add_step(
        say(
            "Each point of the configuration space is a pose. In {share:.0%} of them, the arm hits something.",
            share=np.mean(kinds == 1),
        )
    )
    show(0)
    working.add_step(
        say(
            "A* expands {count:,} poses. h is the tip's distance from the target, over the fastest that it can move.",
            count=found.expanded,
        )
    )
    for number in sample(len(path), 30)[1:].tolist():
        headings = np.cumsum(path[number])
        sums = [
            formula(
                f"{axis} = ? = ?",
                summed(
                    [
                        formula(rf"? \, \{name}(?)", link, f"{heading:g}°")
                        for link, heading in zip(arm._links, headings, strict=True)
                    ]
                ),
                short(value, 2),
            )
            for axis, name, value in (("x", "cos", tips[number].real), ("y", "sin", tips[number].imag))
        ]
        working.add_step(
            say(
                "After move {number}, the angles are {angles}, and the tip is at:",
                number=number,
                angles=listing(path[number].tolist()),
            ),
            *sums,
        )
        show(number)
    return working
