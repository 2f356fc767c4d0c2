"""The workings of the edge detectors, stage by stage."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tuiyan.core.language import say
from tuiyan.neural.explain.convolution import matrix_table, products
from tuiyan.neural.filtering import sources
from tuiyan.vision.edges import JOINED, STRONG, WEAK, Stages
from tuiyan.vision.explain.panels import add_panel, preview
from tuiyan.vision.filters import KERNELS, gaussian, padded
from tuiyan.vision.pictures import white_of
from tuiyan.vision.slopes import Operator, crossings, gradient, largest_in
from tuiyan.working import Formula, Working, formula
from tuiyan.working.figures import short, term
from tuiyan.working.scenes import Canvas
from tuiyan.working.scenes.sliders import add_sliders
from tuiyan.working.timeline import Frames

EDGES = say("Edges")
COLOURS = np.zeros((JOINED + 1, 3), np.uint8)
COLOURS[[STRONG, WEAK, JOINED]] = (255, 255, 255), (255, 138, 76), (86, 180, 233)


class Staging:
    """The stage before on the left, and the new one on the right."""

    def __init__(self, title: Any, image: np.ndarray, sliders: Sequence[Any], is_matrix: bool) -> None:
        self.working, self.frames, self.is_matrix = Working(title), Frames(), is_matrix
        self.canvas = self.working.add_scene(Canvas(say("Stages"), 800, 300))
        self.last = self.first = say("Input"), preview(image)
        add_sliders(self.canvas, *sliders)

    def add(
        self, name: Any, pixels: np.ndarray, sentence: Any, *formulas: Formula, values: np.ndarray | None = None
    ) -> None:
        self.working.add_step(sentence, *formulas)
        self.frames.show(
            [
                *add_panel(self.canvas, *self.last, (0, 0, 396, 300)),
                *add_panel(self.canvas, name, pixels, (404, 0, 396, 300)),
            ]
        )
        self.last = name, pixels
        if self.is_matrix and values is not None:
            self.working.answer.append(matrix_table(name, values))

    def add_gradient(
        self, image: np.ndarray, kernel: np.ndarray, gx: np.ndarray, gy: np.ndarray, spot: tuple[int, int]
    ) -> np.ndarray:
        for name, used, values in (("x", kernel, gx), ("y", kernel.T, gy)):
            rows, columns = (
                sources(length, (size // 2,) * 2, "nearest")[at : at + size]
                for length, size, at in zip(image.shape, used.shape, spot, strict=True)
            )
            window = padded(image, rows, columns)
            sentence = say(
                "The slope along {axis}. At row {row}, column {column}:", axis=name, row=spot[0] + 1, column=spot[1] + 1
            )
            self.add(
                f"G{name}",
                preview(values, is_signed=True),
                sentence,
                formula(f"G_{name} = ? = ?", products(window[used != 0], used[used != 0]), short(values[spot])),
                values=values,
            )
        sizes, parts = np.hypot(gx, gy), (term(gx[spot]), term(gy[spot]))
        angle = formula(
            r"\theta = \mathrm{atan2}(?, ?) = ?", *parts[::-1], f"{round(np.degrees(np.arctan2(gy[spot], gx[spot])))}°"
        )
        self.add(
            "|G|",
            glowing(sizes),
            say("The gradient's length, and its direction."),
            formula(r"|G| = \sqrt{?^2 + ?^2} = ?", *parts, short(sizes[spot])),
            angle,
            values=sizes,
        )
        return sizes

    def finish(self, edges: np.ndarray, sentence: Any) -> Working:
        self.last = self.first
        self.add(EDGES, preview(edges), sentence, values=edges.view(np.uint8))
        self.working.answer.append(count_of(edges))
        return self.working


def count_of(edges: np.ndarray) -> Any:
    count = np.count_nonzero(edges)
    return say("{count:,} pixels are edges: {share:.1%} of the image.", count=count, share=count / edges.size)


def glowing(sizes: np.ndarray) -> np.ndarray:
    return preview(np.sqrt(sizes / (sizes.max() or 1)) * 255, 255)


def _steepest(sizes: np.ndarray) -> tuple[int, int]:
    row, column = divmod(int(sizes.argmax()), sizes.shape[1])
    return row, column


def _reach(sizes: np.ndarray) -> float:
    return float(f"{sizes.max() or 1:.1g}")


def explain_canny(image: np.ndarray, stages: Stages, sigma: float, is_matrix: bool) -> Working:
    most, spot = _reach(sizes := np.hypot(stages.gx, stages.gy)), _steepest(sizes * stages.ridges)
    sliders = (
        ("sigma", "σ", sigma, 0.0, 6.0),
        ("low", say("Low threshold"), stages.low, 0.0, most),
        ("high", say("High threshold"), stages.high, 0.0, most),
    )
    staging = Staging(say("Canny's edge detector"), image, sliders, is_matrix)
    staging.working.conventions = [
        say("y runs downward. Directions are rounded to 45°. Of two equal neighbours, the upper or left one stays.")
    ]
    staging.add(
        say("Smoothed"),
        preview(stages.smoothed, white_of(image)),
        say("Smooth with a Gaussian of σ = {sigma}, since a derivative magnifies noise.", sigma=sigma),
        values=stages.smoothed if sigma else None,
    )
    staging.add_gradient(stages.smoothed, KERNELS["sobel"], stages.gx, stages.gy, spot)
    turn = np.pi / 4 * round(np.arctan2(stages.gy[spot], stages.gx[spot]) / (np.pi / 4))
    places = [(spot[0] + way * round(np.sin(turn)), spot[1] + way * round(np.cos(turn))) for way in (-1, 1)]
    beside = [
        short(sizes[place]) if 0 <= place[0] < len(sizes) and 0 <= place[1] < sizes.shape[1] else 0 for place in places
    ]
    sentence = say("Non-maximum suppression: a pixel stays only if it beats both its neighbours along the gradient.")
    staging.add(
        say("Ridges"),
        glowing(sizes * stages.ridges),
        sentence,
        formula(r"? \geq \max(?, ?)", short(sizes[spot]), *beside),
        values=sizes * stages.ridges,
    )
    strong, weak, joined = (int(np.count_nonzero(stages.marks == kind)) for kind in (STRONG, WEAK, JOINED))
    sentence = say(
        "{strong:,} pixels are above {high}, and strong (white). {weak:,} more are above {low}, and weak (orange).",
        strong=strong,
        weak=weak + joined,
        high=stages.high,
        low=stages.low,
    )
    staging.add(say("Thresholds"), preview(COLOURS[np.where(stages.marks == JOINED, WEAK, stages.marks)]), sentence)
    staging.add(
        say("Hysteresis"),
        preview(COLOURS[stages.marks]),
        say("{count:,} weak pixels are linked to a strong one, through others, and stay (blue).", count=joined),
    )
    return staging.finish(stages.edges, say("The other weak pixels are dropped."))


def explain_gradient(image: np.ndarray, operator: Operator, sigma: float, threshold: float, is_matrix: bool) -> Working:
    slopes = gradient(smoothed := gaussian(image, sigma, border="nearest"), operator, border="nearest")
    sizes = np.hypot(*slopes)
    staging = Staging(
        say("Edges by the gradient"),
        image,
        [("sigma", "σ", sigma, 0.0, 6.0), ("high", say("Threshold"), threshold, 0.0, _reach(sizes))],
        is_matrix,
    )
    staging.working.conventions = [
        say("y runs downward. The kernel is not flipped, and the border's pixels are repeated.")
    ]
    if sigma:
        staging.add(
            say("Smoothed"),
            preview(smoothed, white_of(image)),
            say("Smooth with a Gaussian of σ = {sigma}, since a derivative magnifies noise.", sigma=sigma),
            values=smoothed,
        )
    staging.add_gradient(smoothed, KERNELS[operator], *slopes, _steepest(sizes))
    return staging.finish(
        sizes > threshold, say("An edge is where the length is above {threshold}.", threshold=threshold)
    )


def explain_crossings(image: np.ndarray, sigma: float, threshold: float, is_matrix: bool) -> Working:
    curvature, changes = crossings(image, sigma, largest_in(image))
    staging = Staging(
        say("Laplacian of Gaussian"),
        image,
        [("sigma", "σ", sigma, 0.0, 6.0), ("high", say("Threshold"), threshold, 0.0, _reach(changes))],
        is_matrix,
    )
    rule = formula(r"\nabla^2 I = I_{x-1,y} + I_{x+1,y} + I_{x,y-1} + I_{x,y+1} - 4 I_{x,y}")
    staging.add(
        "∇²",
        preview(curvature, is_signed=True),
        say(
            "Smooth with σ = {sigma}, and take the Laplacian. It is positive on an edge's dark "
            "side, and negative on its light side.",
            sigma=sigma,
        ),
        rule,
        values=curvature,
    )
    staging.add(
        say("Zero crossings"),
        preview(changes > 0),
        say("Mark where its sign changes. Even the faintest ripple has such crossings."),
    )
    return staging.finish(
        changes > threshold, say("Keep those where it changes by more than {threshold}.", threshold=threshold)
    )
