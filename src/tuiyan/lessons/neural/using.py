"""Using a trained network: `predict` and `draw`."""

import io
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from PIL import Image

from tuiyan import neural
from tuiyan.core.errors import InputError, one_of
from tuiyan.core.language import Language, listing, say
from tuiyan.core.storage import check_destination, write_for_user
from tuiyan.files.images import Images, read_images
from tuiyan.files.matrices import read_matrices, typed
from tuiyan.files.models import read_model
from tuiyan.files.source import PathOrSource, Source
from tuiyan.lessons.common import SEED
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Edit, Lesson, Report, Typed
from tuiyan.neural import examples, ink
from tuiyan.working import Handle, Working
from tuiyan.working.figures import clipped, percent
from tuiyan.working.scenes.canvas import Canvas
from tuiyan.working.scenes.gallery import Gallery, rgba

MODEL = About(
    say("Model file"),
    say("By default, the LeNet-5 that comes trained on MNIST."),
    positional=True,
    may_be_folder=True,
    suffixes=(".safetensors",),
)
IMAGES = About(
    say("Images"),
    say("An image, a folder or zip of them, or an IDX file."),
    positional=True,
    may_be_folder=True,
    suffixes=(".png", ".jpg", ".jpeg", ".zip"),
)
LABEL = About(say("Class or style to make"), say("For a conditional GAN, or style transfer."), advanced=True)
OUTPUT = About(
    say("Write the results to this file"), say("CSV for a classifier; otherwise one PNG."), command_only=True
)
STROKES = About(
    say("Strokes"),
    say("x y for each point, from 0 to 280, with ; between points and | between strokes."),
    advanced=True,
)
TWO, SHOWN = "85 95; 105 60; 150 50; 185 75; 180 120; 135 170; 85 220; 140 215; 205 222", 30


def predict(
    model: Annotated[PathOrSource | None, MODEL] = None,
    images: Annotated[PathOrSource | None, IMAGES] = None,
    *,
    output: Annotated[str | None, OUTPUT] = None,
    label: Annotated[str | None, LABEL] = None,
    seed: Annotated[int, SEED] = 0,
    record: bool = False,
    language: Language = "en",
) -> Report:
    sources = [Source.open(each, may_be_folder=True) for each in (model, images) if each]
    if model and not images and not sources[0].is_model:  # Images alone.
        model, images = None, sources[0]
    is_belief = bool(model) and read_model(sources[0])[0] == "DBNClassifier"
    loaded = _Belief(sources[0]) if is_belief else neural.load(model or "digits")
    is_classifier = hasattr(loaded, "chances")
    if output is not None:
        check_destination(
            Path(output), (".csv",) if is_classifier else (".png",), [each.name for each in sources], "--output"
        )
    if model and not images and not hasattr(loaded, "generate"):
        raise InputError(say("Give the images to apply it to."), "images")
    found = None if hasattr(loaded, "generate") else loaded.read(images or examples.digits()[:20])
    found = found and (found.test or found if found.names is None else found.joined())
    return (
        _classify(loaded, found, output, record)
        if is_classifier and found
        else _make(loaded, found, output, label, seed)
    )


class _Belief:
    """A deep belief network is a model for tables, with a column for each pixel."""

    def __init__(self, source: Source) -> None:
        from tuiyan import learn

        self.model = learn.load(source)
        self.classes = tuple(map(str, self.model.classes_))
        if not hasattr(self.model, "image_shape_"):
            raise source.error(
                say("This file holds a {kind}, which is not a network for images.", kind="DBNClassifier")
            )

    def read(self, images: Any) -> Images:
        return read_images(images, tuple(self.model.image_shape_[1:])).reshaped(self.model.image_shape_)

    def chances(self, images: Images) -> np.ndarray:
        return self.model.predict_proba(images.as_rows())


def _classify(model: Any, images: Images, output: str | None, record: bool) -> Report:
    from tuiyan.neural.explain.classifiers import explain_predictions

    chances = model.chances(images)
    working, guesses = (
        explain_predictions(model, images, chances, record),
        np.array(model.classes)[chances.argmax(axis=1)],
    )
    names = np.arange(1, len(images) + 1) if images.names is None else images.names
    result = {"images": names, "predictions": guesses, "probabilities": chances.max(axis=1)}
    if output:
        import pandas as pd

        from tuiyan.files.frames import write_csv

        write_csv(output, pd.DataFrame(result))
    if images.labels is not None and set(images.classes) <= set(model.classes):
        result["accuracy"] = share = np.mean(guesses == np.array(images.classes)[images.labels])
        working.answer.insert(0, say("It gets {share:.2%} of these images right.", share=float(share)))
    return Report(result, working)


def _make(model: Any, images: Images | None, output: str | None, label: str | None, seed: int) -> Report:
    if images is None:
        made = model.generate(100, label, seed)
    elif hasattr(model, "translate"):
        if not label:
            raise InputError(
                say("Name the style to make with --label: {styles}.", styles=listing(model.classes)), "label"
            )
        made = model.translate(images, one_of("label", label, model.classes))
    else:
        made = model.reconstruct(images)
    working = Working(
        say("Generated images"),
        answer=[say("{count:,} images were made. --output or --html shows them.", count=len(made))],
    )
    given = [] if images is None else [(say("What the network is given"), images.pixels[:SHOWN])]
    gallery = working.add_scene(Gallery(say("Images")))
    working.add_step(say("Generated images"))
    gallery.show(*given, (say("Generated images"), made[:SHOWN]))
    if output:
        across = int(np.ceil(len(made) ** 0.5))
        tiles = np.pad([rgba(each)[..., :3] for each in made], ((0, -len(made) % across), (0, 0), (0, 0), (0, 0)))
        Image.fromarray(np.vstack([np.hstack(list(row)) for row in np.split(tiles, len(tiles) // across)])).save(
            file := io.BytesIO(), "png"
        )
        write_for_user(output, file.getvalue())
    return Report({"count": len(made), "shape": made.shape[1:]}, working)


def _strokes(text: str) -> list[np.ndarray]:
    strokes = read_matrices(text, "strokes")
    if any(stroke.shape[1] != 2 for stroke in strokes):
        raise InputError(STROKES.help or STROKES.label, "strokes")
    return [stroke.clip(0, ink.PAD) for stroke in strokes]


def draw(
    *,
    strokes: Annotated[str, STROKES] = TWO,
    model: Annotated[PathOrSource | None, About(MODEL.label, MODEL.help, advanced=True)] = None,
    record: bool = False,
    language: Language = "en",
) -> Report:
    from tuiyan.neural.deep.transfer import donor_of
    from tuiyan.neural.explain.classifiers import add_verdict

    loaded, lines = donor_of(model or "digits"), _strokes(strokes)
    image = loaded.read(ink.as_in_mnist(ink.drawn(lines)))
    working, chances = Working(say("Draw a digit")), loaded.chances(image)[0]
    pad = working.add_scene(Canvas(say("Pad"), 2 * ink.PAD, ink.PAD + 46))
    pad.add("box", (1, 1, ink.PAD - 2, ink.PAD - 2, 6), "closed").handle = Handle("draw", "pad")
    for line in lines:
        pad.add("line", np.concatenate([line, line[-1:] + 0.1]).ravel().tolist(), "pen")
    pad.add("box", (ink.PAD / 2 - 50, ink.PAD + 8, 100, 34, 8), "closed").handle = Handle("click", "clear")
    pad.add("text", (ink.PAD / 2, ink.PAD + 25, 16), "closed", say("Clear"))
    for row, code in enumerate(np.sort(np.argsort(-chances)[:10]) if lines else ()):
        pad.add("text", (ink.PAD + 34, 14 + 28 * row, 16), text=clipped(loaded.classes[code], 5))
        pad.add(
            "box",
            (ink.PAD + 60, 4 + 28 * row, 1 + 150 * chances[code], 20, 2),
            "series0" if code == chances.argmax() else "tint0",
        )
        pad.add("text", (2 * ink.PAD - 32, 14 + 28 * row, 15), "label", percent(chances[code]))
    if lines:
        add_verdict(working, loaded, image, chances)
        working.scenes.pop()  # The pad has the bars already.
    else:
        working.add_step(say("Draw a digit"))
    working.answer = [working.steps[-1].sentence]
    return Report({"probabilities": dict(zip(loaded.classes, chances, strict=True)) if lines else {}}, working)


def _scribble(values: dict[str, Any], edit: Edit, language: Language) -> Typed:
    """The first stroke takes the example's place."""
    if edit.target(0)[0] == "clear":
        return {"strokes": "|"}
    before = values.get("strokes", TWO)
    return {"strokes": typed(*_strokes("" if before == TWO else before), np.rint(np.reshape(edit.points, (-1, 2))))}


PREDICT = Lesson(
    predict,
    title=say("Use a trained network"),
    summary=say("Apply a saved classifier, autoencoder or GAN."),
    idea=say(
        "Each layer turns the image into maps of where its patterns are. The maps get smaller and "
        "more abstract, until only the class is left."
    ),
    to_try=say("Photograph a digit that you have written, and drop it here."),
)
DRAW = Lesson(
    draw,
    title=say("Draw a digit"),
    summary=say("LeNet-5 reads it as you draw."),
    idea=say("The network has seen 60,000 digits and nothing else. Whatever you draw, it must call it one of the ten."),
    to_try=say("Draw a 3, and slowly close it into an 8. Then draw a face: how sure is it?"),
    edit=_scribble,
)
