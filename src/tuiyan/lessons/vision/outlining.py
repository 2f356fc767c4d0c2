"""`edges`."""

from typing import Annotated, Any, Literal

import numpy as np

from tuiyan.core.errors import InputError
from tuiyan.core.language import Language, listing, say
from tuiyan.files.source import PathOrSource
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Edit, Lesson, Report, Typed
from tuiyan.lessons.vision.options import IMAGE, LAB_SIZE, MATRIX, SAVE, SIZE, Outcome, drag_slider, run_over
from tuiyan.vision import slopes
from tuiyan.vision.edges import canny, canny_stages, thresholds
from tuiyan.vision.explain.edges import count_of, explain_canny, explain_crossings, explain_gradient
from tuiyan.vision.pictures import grey
from tuiyan.working import Working

METHODS = {
    "canny": "Canny",
    "sobel": "Sobel",
    "prewitt": "Prewitt",
    "difference": say("Finite differences"),
    "log": say("Laplacian of Gaussian"),
}
Method = Literal["canny", "sobel", "prewitt", "difference", "log"]


def edges(
    image: Annotated[PathOrSource | None, IMAGE] = None,
    *,
    matrix: Annotated[str | None, MATRIX] = None,
    method: Annotated[
        Method, About(say("Method"), titles=METHODS, per_side=True, resets=("low", "high", "sigma"))
    ] = "canny",
    sigma: Annotated[
        float | None,
        About(
            say("Smoothing (σ)"),
            say("By default 1.4 for Canny, 2 for the Laplacian, and otherwise none."),
            per_side=True,
        ),
    ] = None,
    low: Annotated[
        float | None, About(say("Low threshold"), say("For Canny. By default, 0.4 of the high one."))
    ] = None,
    high: Annotated[float | None, About(say("High threshold"), say("By default it is chosen from the image."))] = None,
    size: Annotated[int | None, SIZE] = None,
    save: Annotated[str | None, SAVE] = None,
    record: bool = False,
    language: Language = "en",
) -> Report:
    if low is not None and method != "canny":
        raise InputError(say("Only Canny has a low threshold."), "low")
    if sigma is None:
        sigma = 0 if matrix else {"canny": 1.4, "log": 2}.get(method, 0)
    limits: list[dict[str, float]] = []  # Of each image.

    def work(given: np.ndarray) -> Outcome:
        if method == "canny":
            both = thresholds(given := grey(given), sigma, low, high)
            limits.append({"low": both[0], "high": both[1]})
            return canny(given, sigma, *both), {}
        found, limit = slopes.steep_places(grey(given), method, sigma, high)
        limits.append({"high": limit})
        return found, {}

    given, found, told = run_over(image, matrix, size, save, work)
    if not (record or matrix):
        working = Working(say("Edges"), answer=[count_of(found)])
    elif method == "canny":
        working = explain_canny(given := grey(given), canny_stages(given, sigma, **limits[0]), sigma, bool(matrix))
    elif method == "log":
        working = explain_crossings(grey(given), sigma, limits[0]["high"], bool(matrix))
    else:
        working = explain_gradient(grey(given), method, sigma, limits[0]["high"], bool(matrix))
    working.answer += [
        say("Thresholds: {values}.", values=listing(limits[0].values()))
        if method == "canny"
        else say("Threshold: {value}.", value=limits[0]["high"]),
        *told,
    ]
    result = limits[0] | {"count": np.count_nonzero(found)}
    return Report(result | ({"edges": found.astype(int)} if matrix else {}), working)


def _drag_threshold(values: dict[str, Any], edit: Edit, language: Language) -> Typed:
    """The other threshold stays where it is shown, until this one pushes it along."""
    changes = dict(drag_slider(values, edit, language))
    if "low" in changes and values.get("high") is None:
        changes["high"] = str(edges(**values).result["high"])
    low, high = (float(str(changes[name])) if name in changes else values.get(name) for name in ("low", "high"))
    return (
        changes | dict.fromkeys(("low", "high"), next(iter(changes.values())))
        if low is not None and high is not None and low > high
        else changes
    )


EDGES = Lesson(
    edges,
    title=say("Edges"),
    summary=say("Find edges by differences, Sobel, Prewitt, the Laplacian or Canny."),
    idea=say(
        "An edge is where brightness changes fast. Canny thins each one to a line, and keeps a "
        "faint stretch only if it leads to a clear one."
    ),
    to_try=say("Drag the two thresholds together. Can any one value keep the roofs whole and lose the leaves?"),
    example=lambda language: LAB_SIZE,
    edit=_drag_threshold,
    rival={"method": "sobel"},
)
