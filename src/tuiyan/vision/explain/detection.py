"""The workings of non-maximum suppression and of the sliding window."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from tuiyan.core.language import listing, say
from tuiyan.vision.boxes import iou, overlap
from tuiyan.vision.explain.panels import add_frame, add_panel, fitted, preview
from tuiyan.working import Formula, Working, formula
from tuiyan.working.figures import percent, short
from tuiyan.working.scenes import Canvas
from tuiyan.working.timeline import Frames

if TYPE_CHECKING:
    from tuiyan.vision.detection import Detector, Level

MOST_BOXES, MOST_KEPT, SCENE = 150, 12, (0, 0, 720, 420)
LEGEND = [("open", say("waiting")), ("path", say("kept"))]


def add_suppression(
    working: Working,
    canvas: Canvas,
    boxes: np.ndarray,
    kept: Sequence[int],
    most_iou: float,
    places: np.ndarray,
    leaves_trace: bool,
) -> None:
    """`places` has each box as it is drawn."""
    waiting = set(range(len(boxes)))
    frames = {
        n: add_frame(canvas, places[n], "open").appear()
        for n in {*range(min(len(boxes), MOST_BOXES)), *kept[:MOST_BOXES]}
    }
    for turn, best in enumerate(kept[:MOST_BOXES]):
        others = np.array(sorted(waiting - {best}), int)
        shares = iou(boxes[best], boxes[others])
        beaten = others[shares > most_iou].tolist()
        if turn < MOST_KEPT:
            sums = [
                _iou(boxes, best, other)
                for other in others[np.argsort(-shares, kind="stable")][: min(4, np.count_nonzero(shares))].tolist()
            ]
            facts = {"number": best + 1, "score": short(boxes[best, 4]), "most": most_iou}
            working.add_step(
                say(
                    "Keep box {number}, the best left, with {score}. Drop the {count:,} whose IoU "
                    "with it is above {most}.",
                    count=len(beaten),
                    **facts,
                )
                if beaten
                else say(
                    "Keep box {number}, the best left, with {score}. No other has an IoU with it above {most}.", **facts
                ),
                *sums,
            )
        frames[best].set("path")
        for each in set(beaten) & set(frames):
            frames[each].set("dropped" if leaves_trace else "hidden")
        waiting -= {best, *beaten}


def _iou(boxes: np.ndarray, a: int, b: int) -> Formula:
    shared, areas = short(overlap(boxes[a], boxes[[b]])[0]), [short(boxes[n, 2] * boxes[n, 3]) for n in (a, b)]
    return formula(
        r"\mathrm{IoU}(?, ?) = \frac{?}{? + ? - ?} = ?",
        a + 1,
        b + 1,
        shared,
        *areas,
        shared,
        short(iou(boxes[a], boxes[[b]])[0]),
    )


def explain_boxes(boxes: np.ndarray, kept: Sequence[int], most_iou: float) -> Working:
    working, corner = Working(say("Non-maximum suppression")), boxes[:, :2].min(axis=0)
    scale = min((560, 360) / ((boxes[:, :2] + boxes[:, 2:4]).max(axis=0) - corner))
    places = np.column_stack([(boxes[:, :2] - corner) * scale + 20, boxes[:, 2:4] * scale])
    width, height = (places[:, :2] + places[:, 2:]).max(axis=0) + 20
    canvas = working.add_scene(Canvas(say("Boxes"), width, height, [*LEGEND, ("dropped", say("dropped"))]))
    for number, (left, top, _, _) in enumerate(places[:MOST_BOXES]):
        canvas.add("caption", (left + 34, top + 13, 14), text=f"{number + 1}: {boxes[number, 4]:g}", layer=2)
    working.add_step(say("IoU is the area that two boxes share, over the area that they cover."))
    add_suppression(working, canvas, boxes, kept, most_iou, places, True)
    working.answer.append(say("The boxes that stay: {numbers}.", numbers=listing(n + 1 for n in kept)))
    return working


def explain_training(found: Any, things: int, others: int) -> Working:
    from tuiyan.neural.explain.classifiers import add_curves, notes_on

    working, (_, height, width) = Working(say("A sliding-window detector")), found.model.shape
    add_curves(working, say("Loss"), say("Loss"), {None: found.history.losses["loss"]}, [0])
    working.add_step(
        say(
            "The window is {width} × {height}. It learns from {things:,} patches of {name} and "
            "{others:,} of background. Patches that are shifted or zoomed count as background.",
            width=width,
            height=height,
            things=things,
            others=others,
            name=found.model.classes[1],
        )
    )
    working.answer += [
        *notes_on(found.history),
        say("It gets {share:.2%} of the held-out images right.", share=found.scores["held_out"]),
    ]
    return working


def add_search(
    working: Working,
    model: "Detector",
    image: np.ndarray,
    levels: Sequence["Level"],
    boxes: np.ndarray,
    kept: Sequence[int],
    threshold: float,
    most_iou: float,
) -> dict[str, float]:
    canvas, frames = working.add_scene(Canvas(say("The scene"), SCENE[2], SCENE[3], LEGEND), 0), Frames()
    add_panel(canvas, None, preview(image), SCENE)
    left, top, across, _ = fitted(image.shape, SCENE)
    scale, costs = across / image.shape[1], dict[str, float]()
    for number, level in enumerate(levels):
        if number in (0, len(levels) // 2, len(levels) - 1):
            working.add_step(
                say(
                    "Level {number} of {count} of the pyramid: at {share} of the size, one pass "
                    "scores {windows:,} windows. The best is marked.",
                    number=number + 1,
                    count=len(levels),
                    share=percent(level.scales[0]),
                    windows=level.logits.size,
                )
            )
            best = (
                model.box_at(level, np.array([np.unravel_index(level.logits.argmax(), level.logits.shape)]))[0] * scale
            )
            frames.show([add_frame(canvas, np.add(best[:4], (left, top, 0, 0)))])
    if levels:
        places = np.argwhere(np.ones(levels[0].logits.shape))[:: levels[0].logits.size // 200 + 1]
        gap = float(abs(model.window_by_window(levels[0], places) - levels[0].logits[tuple(places.T)]).max())
        working.add_step(
            say(
                "Cut out {count} of the windows and score each alone: the scores differ from the "
                "pass's by {gap} at most.",
                count=len(places),
                gap=float(f"{gap:.1g}"),
            )
        )
        windows, each, together = (
            sum(level.logits.size for level in levels),
            model.multiplications(model.shape),
            sum(model.multiplications(level.pixels.shape) for level in levels),
        )
        working.add_step(
            say("Windows that overlap share their convolutions, so the pass needs far fewer multiplications."),
            formula(r"\frac{? \times ?}{?} = ?", windows, each, together, short(windows * each / together, 1)),
        )
        costs = {"windows": windows, "largest_difference": gap, "saving": windows * each / together}
    working.add_step(
        say("{count:,} windows have a probability of {threshold} or more.", count=len(boxes), threshold=threshold)
    )
    frames.show([])
    add_suppression(working, canvas, boxes, kept, most_iou, boxes[:, :4] * scale + (left, top, 0, 0), False)
    return costs
