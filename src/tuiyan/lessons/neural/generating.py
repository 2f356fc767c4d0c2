"""Networks that make images: `autoencoder`, `ring`, `gan` and `cycle`."""

import functools
from typing import Annotated, Literal, Unpack

import numpy as np

from tuiyan import neural
from tuiyan.core.errors import whole_number
from tuiyan.core.language import Language, say
from tuiyan.files.matrices import as_array
from tuiyan.files.source import PathOrSource
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Lesson, Report
from tuiyan.lessons.neural.options import HIDDEN, IMAGES, SAVE, SIZE, WIDTH, Training, opened, trained
from tuiyan.neural import examples

Kind = Literal["plain", "denoising", "stacked"]
KIND = About(
    say("Kind"), titles={"plain": say("Plain"), "denoising": say("Denoising"), "stacked": say("Stacked")}, per_side=True
)
POINTS = About(
    say("Points"), say("In place of the ring: a table with two columns of numbers."), positional=True, advanced=True
)
STYLES = About(
    say("Images"),
    say("A folder or zip with two folders, one for each style."),
    positional=True,
    may_be_folder=True,
    resets=IMAGES.resets,
)


def autoencoder(
    images: Annotated[PathOrSource | None, IMAGES] = None,
    *,
    kind: Annotated[Kind, KIND] = "plain",
    hidden: Annotated[str | None, HIDDEN] = None,
    noise: Annotated[float, About(say("Noise"), say("For denoising: its standard deviation."), advanced=True)] = 0.4,
    save: Annotated[str | None, SAVE] = None,
    size: Annotated[int | None, SIZE] = None,
    record: bool = False,
    language: Language = "en",
    **settings: Unpack[Training],
) -> Report:
    found = opened(images, size, examples.digits)
    usual = [64, 8] if found.pixels[0].size <= 100 else [256, 64, 16]
    sizes = [int(each) if each.is_integer() else each for each in as_array(hidden, "hidden", 1)] if hidden else usual
    run = functools.partial(neural.train_autoencoder, found, kind, sizes, noise=noise)
    return trained(run, settings if images else {"epochs": 12, "learning_rate": 0.02, **settings}, save, images).report


def ring(
    table: Annotated[PathOrSource | None, POINTS] = None,
    *,
    modes: Annotated[int, About(say("Clusters on the ring"))] = 8,
    width: Annotated[int, WIDTH] = 64,
    record: bool = False,
    language: Language = "en",
    **settings: Unpack[Training],
) -> Report:
    points, centres = examples.ring(modes=whole_number("modes", modes, 1, 50))
    if table:
        from tuiyan.lessons.learn.points import Points

        points = Points(table, 2, None).X
    found = neural.train_point_gan(points, width=width, record=True, **settings)
    assert found.working
    result: dict[str, object] = {"losses": found.history.losses}
    if not table:
        result["shares"] = shares = (np.linalg.norm(found.model.sample(5000)[:, None] - centres, axis=2) < 0.3).mean(
            axis=0
        )
        result["covered"] = covered = int((shares > 0.25 / modes).sum())
        found.working.answer.append(
            say(
                "It covers {covered} of the {modes} clusters, and {share:.0%} of its points lie in one.",
                covered=covered,
                modes=modes,
                share=min(shares.sum(), 1),
            )
        )
    return Report(result, found.working, found.history.status == "limit")


def gan(
    images: Annotated[PathOrSource | None, IMAGES] = None,
    *,
    conditional: Annotated[bool, About(say("Conditional"), say("Tell both players the class."), per_side=True)] = False,
    save: Annotated[str | None, SAVE] = None,
    width: Annotated[int | None, WIDTH] = None,
    size: Annotated[int | None, SIZE] = None,
    record: bool = False,
    language: Language = "en",
    **settings: Unpack[Training],
) -> Report:
    run = functools.partial(
        neural.train_gan,
        opened(images, size, examples.digits),
        conditional,
        width=(512 if images else 128) if width is None else width,
    )
    return trained(run, settings if images else {"epochs": 35, "learning_rate": 0.008, **settings}, save, images).report


def cycle(
    images: Annotated[PathOrSource | None, STYLES] = None,
    *,
    save: Annotated[str | None, SAVE] = None,
    width: Annotated[int | None, WIDTH] = None,
    size: Annotated[int | None, SIZE] = None,
    record: bool = False,
    language: Language = "en",
    **settings: Unpack[Training],
) -> Report:
    run = functools.partial(
        neural.train_cycle_gan,
        opened(images, size, lambda: examples.two_styles(language)),
        width=(16 if images else 8) if width is None else width,
    )
    return trained(run, settings if images else {"epochs": 6, "learning_rate": 0.01, **settings}, save, images).report


AUTOENCODER = Lesson(
    autoencoder,
    title=say("Autoencoder"),
    summary=say("Squeeze images through a short code: plain, denoising or stacked."),
    idea=say("To get an image through a narrow layer, the network must find what matters in it. It needs no labels."),
    to_try=say("Make the layers 64, 2 and look at the codes. Which digits does it keep apart?"),
    rival={"kind": "denoising"},
)
RING = Lesson(
    ring,
    title=say("A GAN in the plane"),
    summary=say("Watch both players, on a ring of clusters."),
    idea=say(
        "The discriminator colours the plane by what looks real. The generator moves its points "
        "towards the blue, until there is no telling them apart."
    ),
    to_try=say("With 10 epochs, or a width of 8, which clusters does the generator miss?"),
    example=lambda language: {"modes": "8"},
)
GAN = Lesson(
    gan,
    title=say("Generative adversarial network"),
    summary=say("Learn to make new images, plainly or of a class that is asked for."),
    idea=say("The generator never sees the data. All it learns comes from the discriminator's gradient."),
    to_try=say("Make it conditional: each column is then asked for one digit. Why do the losses not fall to 0?"),
    rival={"conditional": "true"},
)
CYCLE = Lesson(
    cycle,
    title=say("Style transfer by cycles"),
    summary=say("Learn to repaint one style as another, with no matched pairs."),
    idea=say(
        "Fooling the discriminator only needs some image of the other style. Having to get the "
        "original back is what keeps its content."
    ),
    to_try=say("Step through the epochs. Which comes right first, the colours or the shapes?"),
)
