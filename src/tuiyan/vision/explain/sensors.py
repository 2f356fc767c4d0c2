"""The workings of sampling, quantisation and the Bayer mosaic."""

from typing import Any

import numpy as np

from tuiyan.core.language import say
from tuiyan.vision import sensors
from tuiyan.vision.explain.panels import add_panel, preview
from tuiyan.vision.pictures import LUMA, white_of
from tuiyan.working import Working, formula
from tuiyan.working.figures import curves, short, summed, term
from tuiyan.working.scenes import Canvas
from tuiyan.working.scenes.sliders import add_sliders
from tuiyan.working.timeline import Frames

CLOSE_UP = 24


def _boxes(count: int, top: float = 0) -> list[Any]:
    return [(810 / count * n, top, 810 / count - 8, 290) for n in range(count)]


def explain_sampling(image: np.ndarray, step: int, plain: np.ndarray, smoothed: np.ndarray, period: float) -> Working:
    working = Working(say("Sampling and aliasing"))
    canvas, boxes = working.add_scene(Canvas(say("Images"), 802, 290)), _boxes(3)
    add_sliders(canvas, ("step", say("Sampling step"), step, 1, 16))
    add_panel(canvas, say("Input"), preview(image), boxes[0])
    slow, xs = sensors.alias(1 / period, 1 / step), np.linspace(0, 12 * step, 600)
    chart = working.add_scene(
        curves(
            say("One wave"),
            (say("Pixels"), ""),
            xs,
            [
                (say("The wave"), np.cos(2 * np.pi * xs / period)),
                (say("What the samples suggest"), np.cos(2 * np.pi * xs * slow)),
            ],
        )
    )
    for x in range(0, 12 * step + 1, step):
        chart.add_dot((x, np.cos(2 * np.pi * x / period)), "current", 5)
    limit = say(
        "With one pixel in {step} kept, the finest wave that can be told has a period of {period} pixels.",
        step=step,
        period=2 * step,
    )
    working.add_step(limit)
    sum_ = formula(r"|\frac{1}{?} - \frac{?}{?}| = ?", period, round(step / period), step, short(abs(slow), 4))
    working.add_step(
        say(
            "A wave of period {period} has the same samples as one of period {other}.",
            period=period,
            other=short(1 / abs(slow)) if abs(slow) > 1e-12 else np.inf,
        ),
        sum_,
    )
    for item in add_panel(canvas, say("Sampled"), preview(plain), boxes[1]):
        item.appear()
    working.add_step(
        say(
            "Smoothing first, with σ = {sigma}, takes away what is too fine, so that it cannot pass "
            "for something else.",
            sigma=step / 2 * (step > 1),
        )
    )
    for item in add_panel(canvas, say("Smoothed, then sampled"), preview(smoothed), boxes[2]):
        item.appear()
    working.answer.append(limit)
    return working


def explain_quantising(image: np.ndarray, bits: int, ratio: float) -> Working:
    working, frames = Working(say("Quantisation")), Frames()
    canvas, boxes, white = working.add_scene(Canvas(say("Images"), 802, 290)), _boxes(2), white_of(image)
    add_sliders(canvas, ("bits", say("Bits"), bits, 1, 8))
    add_panel(canvas, say("Input"), small := preview(image), boxes[0])
    value = float(np.ravel(image[len(image) // 2, image.shape[1] // 2])[0])
    for count in sorted(
        {bits, *(each for each in (6, 5, 4, 3, 2) if each > bits), max(8, bits + 1) - (bits > 15)}, reverse=True
    ):
        gap = white / (2**count - 1)
        working.add_step(
            say(
                "{bits} bits give {levels:,} levels, {gap} apart. The middle pixel goes to the nearest:",
                bits=count,
                levels=2**count,
                gap=short(gap),
            ),
            formula(
                r"\mathrm{round}(? / ?) \times ? = ?", value, short(gap), short(gap), short(round(value / gap) * gap)
            ),
        )
        frames.show(add_panel(canvas, say("{bits} bits", bits=count), sensors.quantise(small, count), boxes[1]))
    working.answer.append(
        say(
            "At {bits} bits it takes {size:,} bytes, and the peak signal is {ratio} dB above the error.",
            bits=bits,
            size=-(-image.size * bits // 8),
            ratio=short(ratio, 1),
        )
    )
    return working


def explain_colour(image: np.ndarray, raw: np.ndarray, restored: np.ndarray, ratio: float) -> Working:
    working, frames, small = Working(say("Colour and the Bayer mosaic")), Frames(), preview(image)
    canvas, pure = working.add_scene(Canvas(say("Images"), 802, 290)), np.eye(3, dtype=np.uint8)
    row, column = (max(side // 2 - CLOSE_UP // 2, 0) // 2 * 2 for side in raw.shape)
    near, own = np.s_[row : row + CLOSE_UP, column : column + CLOSE_UP], image[row, column, :3].tolist()
    working.add_step(
        say("A colour image is three grey ones. The eye weighs them unequally, for brightness."),
        formula(
            r"? \times ? + ? \times ? + ? \times ? = ?",
            *(x for pair in zip(map(short, LUMA), own, strict=True) for x in pair),
            short(LUMA @ own, 1),
        ),
    )
    frames.show(
        item
        for n, name in enumerate((say("Red"), say("Green"), say("Blue")))
        for item in add_panel(canvas, name, small[:, :, :3] * pure[n], _boxes(3)[n])
    )
    close = [
        (say("Close up"), preview(image[near])),
        (say("The mosaic"), preview(raw[near])[:, :, None] * pure[sensors.filters_of(raw[near].shape)]),
        (say("Filled in"), preview(restored[near])),
    ]
    working.add_step(say("A sensor measures only one colour at each pixel. Half are green."))
    frames.show(
        item for panel, box in zip(close[:2], _boxes(3), strict=False) for item in add_panel(canvas, *panel, box)
    )
    corners = raw[row : row + 3 : 2, column : column + 3 : 2].ravel().tolist()
    working.add_step(
        say("Each missing colour is the mean of its nearest neighbours. For the red of a blue pixel:"),
        formula(r"\frac{?}{?} = ?", summed(list(map(term, corners))), len(corners), short(np.mean(corners))),
    )
    frames.show(item for panel, box in zip(close, _boxes(3), strict=True) for item in add_panel(canvas, *panel, box))
    working.answer.append(
        say(
            "From a third of the numbers, the image comes back with its peak signal {ratio} dB above the error.",
            ratio=short(ratio, 1),
        )
    )
    return working
