"""`filter`."""

import re
import unicodedata
from typing import Annotated, Any

import numpy as np

from tuiyan.core.errors import InputError, in_range, one_of
from tuiyan.core.language import Language, say
from tuiyan.files.matrices import as_array, typed
from tuiyan.files.source import PathOrSource
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Edit, Lesson, Report, Typed
from tuiyan.lessons.vision.options import IMAGE, LAB_SIZE, MATRIX, SAVE, SIZE, Outcome, run_over
from tuiyan.neural.filtering import Border
from tuiyan.vision import filters
from tuiyan.vision.explain.filters import BORDERS, OUTPUT, Filtering
from tuiyan.vision.explain.panels import fitted
from tuiyan.vision.pictures import white_of

KERNEL = About(
    say("Kernel"),
    say(
        "Numbers, such as 1 2 1; 2 4 2; 1 2 1 / 16. Or box 3, gaussian 1.5, median 3, sharpen, "
        "sobel, prewitt or laplacian."
    ),
    per_side=True,
)


def kernel_of(text: str) -> tuple[np.ndarray, bool]:
    """And whether it stands for the median."""
    text = unicodedata.normalize("NFKC", text[:20_000]).lower().strip()
    if not (named := re.fullmatch(r"([a-z]{3,})[\s:]*(.*)", text, re.DOTALL)):
        return _typed_kernel(text), False
    name = one_of("kernel", named[1], ["box", "gaussian", "median", *filters.KERNELS])
    numbers = as_array(re.sub(r"^(\d+) *[x×*] *\1$", r"\1", named[2]), "kernel", 1).tolist() if named[2] else []
    if len(numbers) > (name not in filters.KERNELS):
        raise InputError(say("Only box and median take a size, and gaussian its σ."), "kernel")
    if name in ("box", "median"):
        return filters.box_kernel(next((int(n) if n.is_integer() else n for n in numbers), 3)), name == "median"
    return filters.gaussian_kernel(*numbers or [1]) if name == "gaussian" else filters.KERNELS[name], False


def _typed_kernel(text: str) -> np.ndarray:
    """A factor may come before it, or a divisor after."""
    if scaled := re.fullmatch(r"\(?([-\d./]+)\)?(?: *[*×·] *| *(?=[\[(]))(.+)", text, re.DOTALL):
        return as_array(scaled[1], "kernel", 1)[0] * as_array(scaled[2], "kernel", 2)
    numbers, _, divisor = text.rpartition("/")
    if numbers and "/" not in numbers and re.fullmatch(r" *[\d.]+", divisor):
        if numbers[-1].isdigit() and re.search(r"[\s,;]", numbers):
            raise InputError(say("To divide the whole kernel, put a space before the /."), "kernel")
        return as_array(numbers, "kernel", 2) / in_range("kernel", as_array(divisor, "kernel", 1)[0], 1e-12)
    return as_array(text, "kernel", 2)


def filter(
    image: Annotated[PathOrSource | None, IMAGE] = None,
    *,
    matrix: Annotated[str | None, MATRIX] = None,
    kernel: Annotated[str, KERNEL] = "sobel",
    brush: Annotated[float, About(say("A click paints"), say("For the lab."))] = 1,
    padding: Annotated[
        str | None,
        About(
            say("Padding"), say("A number, same, valid or full. By default, same for an image and valid for a matrix.")
        ),
    ] = None,
    stride: Annotated[int, About(say("Stride"), advanced=True)] = 1,
    border: Annotated[
        Border | None,
        About(
            say("Beyond the border"),
            say("By default, an image is reflected and a matrix has zeros."),
            titles=BORDERS,
            advanced=True,
        ),
    ] = None,
    flip: Annotated[
        bool, About(say("Flip the kernel"), say("Convolution, and not correlation."), advanced=True)
    ] = False,
    pixel: Annotated[
        tuple[int, int] | None,
        About(say("Pixel to work out"), say("Its row and column in the output, from 1."), advanced=True),
    ] = None,
    size: Annotated[int | None, SIZE] = None,
    save: Annotated[str | None, SAVE] = None,
    record: bool = False,
    language: Language = "en",
) -> Report:
    (weights, is_median), room = kernel_of(kernel), (padding or ("valid" if matrix else "same")).strip().lower()
    settings: dict[str, Any] = {
        "padding": int(room[:9]) if room.isdecimal() else room,
        "stride": stride,
        "border": border or ("constant" if matrix else "reflect"),
    }

    flip = flip and not is_median

    def work(given: np.ndarray) -> Outcome:
        found = (
            filters.median(given, len(weights), **settings)
            if is_median
            else filters.correlate(given, weights, flip=flip, **settings)
        )
        return found, {
            "white": white_of(given),
            "is_signed": Filtering(given, weights, found, is_median, flip=flip, **settings).is_signed,
        }

    given, output, told = run_over(image, matrix, size, save, work)
    done = Filtering(given, weights, output, is_median, flip=flip, **settings)
    spot = pixel and (min(max(pixel[0], 1), output.shape[0]) - 1, min(max(pixel[1], 1), output.shape[1]) - 1)
    working = done.of_matrix() if matrix else done.of_photograph(spot, record)
    working.answer += told
    return Report(
        {"shape": output.shape} | ({"output": output} if matrix else {"least": output.min(), "most": output.max()}),
        working,
    )


def _point_or_paint(values: dict[str, Any], edit: Edit, language: Language) -> Typed:
    kind, shape = edit.target(0)
    if kind == "pixel":
        left, top, width, height = fitted((max(shape[0], 1), max(shape[1], 1)), OUTPUT)
        x, y = edit.points[-1]
        return {"pixel": f"{int((y - top) / height * shape[0]) + 1},{int((x - left) / width * shape[1]) + 1}"}
    weights = kernel_of(values.get("kernel", "sobel"))[0].copy()
    for name, place in map(edit.target, range(len(edit.targets))):
        if name == "weight":
            weights[tuple(place)] = values.get("brush", 1)
    return {"kernel": typed(weights.round(4))}


FILTER = Lesson(
    filter,
    title=say("Filters"),
    summary=say("Slide a kernel over a photograph or a typed matrix: blur, sharpen, or find slopes."),
    idea=say(
        "Each new pixel is a weighted sum of the old ones round it. The weights alone decide what the filter does."
    ),
    to_try=say(
        "Point at the output to see a pixel's sum. Drag across the kernel to paint it: can you find the level edges?"
    ),
    example=lambda language: {"kernel": "sobel", **LAB_SIZE},
    edit=_point_or_paint,
    rival={"kernel": "median 5"},
)
