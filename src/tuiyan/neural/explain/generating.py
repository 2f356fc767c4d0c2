"""The working of autoencoders and GANs: what they make, epoch by epoch."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from tuiyan.core.language import Text, say, sentences
from tuiyan.files.images import Images
from tuiyan.neural.deep.training import History
from tuiyan.neural.explain.classifiers import add_curves, notes_on
from tuiyan.working import Working, formula
from tuiyan.working.figures import checkpoints, clipped, sample, short
from tuiyan.working.palette import heat, series
from tuiyan.working.scenes import Chart
from tuiyan.working.scenes.chart import framing
from tuiyan.working.scenes.gallery import Gallery
from tuiyan.working.timeline import Frames

SHOWN, STAGES = 10, 12
PLAYERS = {"discriminator": say("discriminator"), "generator": say("generator")}
TURNS = (
    (
        say("The discriminator's turn: it learns to call the data real, and the generator's work fake."),
        formula(r"L_D = -\ln D(x) - \ln(1 - D(G(z)))"),
    ),
    (
        say("The generator's turn: it moves its work towards what the discriminator calls real."),
        formula(r"L_G = -\ln D(G(z))"),
    ),
)


def _stages(history: History, frames: Sequence[Any]) -> Iterator[tuple[int, Any]]:
    """Epochs from before a checkpoint have no frame."""
    missing = len(next(iter(history.losses.values()))) - len(frames)
    return ((missing + place, frames[place - 1]) for place in checkpoints(len(frames), STAGES) if missing + place > 0)


def _both_losses(history: History, epoch: int) -> Text:
    losses = {name: short(each[epoch - 1]) for name, each in history.losses.items()}
    return say(
        "After epoch {number:,}, the discriminator's loss is {discriminator} and the generator's {generator}.",
        number=epoch,
        **losses,
    )


def _conclude(working: Working, history: History, *answer: Any) -> Working:
    if len(history.losses) == 2:
        add_curves(
            working, say("Loss"), say("Loss"), {PLAYERS[name]: each for name, each in history.losses.items()}, [0]
        )
    working.answer = [*(answer or [working.steps[-1].sentence]), *notes_on(history)]
    return working


def explain_autoencoder(
    model: Any, history: History, scores: Mapping[str, float], held: Images, spoiled: Any, frames: Any
) -> Working:
    working, sizes = Working(say("Autoencoder")), [held.pixels[0].size, *model.design["hidden"]]
    gallery = working.add_scene(Gallery(say("Images")))
    given = [
        (say("Held-out images"), held.pixels[:SHOWN]),
        *([] if spoiled is None else [(say("With noise"), spoiled)]),
    ]
    working.add_step(
        say(
            "Each image must pass through layers of {sizes} numbers, and come out as it was.",
            sizes="–".join(map(str, sizes + sizes[-2::-1])),
        )
    )
    gallery.show(*given)
    lasts = {
        len(history.scores) - len(frames) + n + 1: frame
        for n, frame in enumerate(frames[:-1])
        if frame[0] != frames[n + 1][0]
    }
    for epoch, (layer, made) in sorted((dict(_stages(history, frames)) | lasts).items()):
        alone = (
            None
            if layer is None
            else say("Only layer {number} is learning, to rebuild the layer below it.", number=layer + 1)
        )
        working.add_step(
            sentences(
                say(
                    "After epoch {number:,}, the squared error in rebuilding the data is {error}.",
                    number=epoch,
                    error=short(-history.scores[epoch - 1], 4),
                ),
                alone,
            )
        )
        gallery.show(*given, (say("Rebuilt"), made))
    add_curves(working, say("Error in rebuilding"), "", {None: [-score for score in history.scores]}, [0])
    _add_codes(working, model, held[sample(len(held), 400)])
    return _conclude(
        working,
        history,
        say(
            "On held-out images, the mean squared error of a pixel is {error}.", error=short(scores["squared_error"], 4)
        ),
    )


def _add_codes(working: Working, model: Any, images: Images) -> None:
    """A longer code is shown along the two directions in which it varies most."""
    codes = model.encode(images)
    if min(codes.shape) < 2:
        return
    codes = (
        codes
        if codes.shape[1] == 2
        else codes @ np.linalg.svd(codes - codes.mean(axis=0), full_matrices=False)[2][:2].T
    )
    legend = [(series(n), clipped(name)) for n, name in enumerate(images.classes[:6])]
    chart = working.add_scene(framing(say("Codes"), ("", ""), codes, 0, legend))
    for point, label in zip(codes, np.zeros(len(codes), int) if images.labels is None else images.labels, strict=True):
        chart.add_dot(point, series(label) if label < 6 else "closed", 4)


def explain_gan(model: Any, history: History, images: Images, frames: Any) -> Working:
    working = Working(say("Conditional GAN") if model.classes else say("Generative adversarial network"))
    gallery, data = working.add_scene(Gallery(say("Images"))), (say("Data"), images.pixels[sample(len(images), SHOWN)])
    for sentence, loss in TURNS:
        working.add_step(sentence, loss)
        gallery.show(data)
    for epoch, made in _stages(history, frames):
        working.add_step(_both_losses(history, epoch))
        asked = [[clipped(model.classes[n % len(model.classes)], 8) for n in range(30)]] if model.classes else []
        gallery.show(data, (say("Generated images"), made[:30], *asked))
    return _conclude(working, history)


def plane_of(points: np.ndarray) -> Chart:
    room = np.ptp(points, axis=0) / 6
    legend = (
        ("closed", say("data")),
        ("series2", say("generated")),
        (heat(0.8), say("called real")),
        (heat(-0.8), say("called fake")),
    )
    return framing(say("Plane"), ("x", "y"), points, room, legend)


def explain_points(chart: Chart, points: np.ndarray, history: History, turns: Any, frames: Any) -> Working:
    working, shown = Working(say("Generative adversarial network")), Frames()
    working.conventions = [
        say("Both players see the points through a blur that fades, which helps the generator to find every cluster.")
    ]
    working.add_scene(chart)
    for point in points[sample(len(points), 301)]:
        chart.add_dot(point, "closed", 3)

    def show(made: np.ndarray, verdicts: np.ndarray) -> None:
        codes = np.rint(6 + 6 * np.tanh(6 * (verdicts - 0.5))).astype(int)
        shown.show(
            [
                *chart.add_regions(codes, (heat(code / 6 - 1) for code in range(13))),
                *(chart.add_dot(each, "series2", 2.5) for each in made),
            ]
        )

    for number, picture in enumerate(turns):
        working.add_step(*TURNS[(number - 1) % 2]) if number else working.add_step(
            say("At first, neither player knows anything.")
        )
        show(*picture)
    for epoch, picture in _stages(history, frames):
        working.add_step(_both_losses(history, epoch))
        show(*picture)
    return _conclude(working, history)


def explain_cycles(model: Any, history: History, scores: Mapping[str, float], frames: Any) -> Working:
    working, (first, second) = Working(say("Style transfer by cycles")), map(clipped, model.classes)
    gallery = working.add_scene(Gallery(say("Images"), has_margin=True))
    headings = [
        first,
        f"{first} → {second}",
        f"{first} → {second} → {first}",
        second,
        f"{second} → {first}",
        f"{second} → {first} → {second}",
    ]
    sentence = say("No image comes in both styles. G and F must each fool a discriminator, and each undo the other.")
    working.add_step(sentence, formula("L = (D(G(x)) - 1)^2 + 10 |F(G(x)) - x|"))
    gallery.show(*((headings[n], frames[-1][n]) for n in (0, 3)))
    for epoch, rows in _stages(history, frames):
        working.add_step(_both_losses(history, epoch))
        gallery.show(*zip(headings, rows, strict=True))
    return _conclude(
        working,
        history,
        say(
            "An image that goes there and back is off by {error} a pixel, on a scale of 0 to 1.",
            error=short(scores["cycle_error"]),
        ),
    )
