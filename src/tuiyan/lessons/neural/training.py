"""Convolutional classifiers: `train`, `degrade` and `transfer`."""

import functools
from typing import Annotated, Any, Literal, Unpack

import numpy as np

from tuiyan import neural
from tuiyan.core.errors import InputError, one_of
from tuiyan.core.language import Language, Text, say
from tuiyan.files.source import PathOrSource
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Lesson, Report
from tuiyan.lessons.neural.options import IMAGES, SAVE, SIZE, WIDTH, Training, opened, trained
from tuiyan.neural import examples

Network = Literal["lenet", "inception", "resnet", "plain"]
Reuse = Literal["fine-tuned", "frozen"]
NETWORK = About(
    say("Network"),
    titles={
        "lenet": say("LeNet-5"),
        "inception": say("Inception modules"),
        "resnet": say("ResNet"),
        "plain": say("ResNet without its skips"),
    },
    per_side=True,
)
TEST = About(
    say("Test images"), say("By default, those that the set keeps apart, if any."), advanced=True, may_be_folder=True
)
DEPTH = About(say("Depth"), say("Of a ResNet: 8, 14, 20, and so on."))
MIRROR = About(say("Mirror the images too"), say("For photographs, but not for writing."), advanced=True)
PRETRAINED = About(
    say("Pretrained network"), say("digits, which comes with tuiyan, or a name such as timm/resnet18.a1_in1k.")
)
START = About(
    say("Start from this model"),
    say("A file from neural train, in place of the pretrained network."),
    flag="from",
    advanced=True,
    suffixes=(".safetensors",),
)
REUSES: dict[Any, Text] = {"nothing": say("From nothing"), "frozen": say("Frozen"), "fine-tuned": say("Fine-tuned")}
REASONS = {
    "nothing": say("The same network, with random weights, must learn everything from these images."),
    "frozen": say("The pretrained layers are kept as they are, and only a new last layer learns."),
    "fine-tuned": say("All the layers learn, gently, from their pretrained weights."),
}


def train(
    images: Annotated[PathOrSource | None, IMAGES] = None,
    *,
    network: Annotated[Network, NETWORK] = "lenet",
    save: Annotated[str | None, SAVE] = None,
    pretrained: Annotated[str | None, About(PRETRAINED.label, PRETRAINED.help, advanced=True)] = None,
    start: Annotated[PathOrSource | None, START] = None,
    reuse: Annotated[Reuse, About(say("Its layers are"), titles=REUSES, advanced=True)] = "fine-tuned",
    test: Annotated[PathOrSource | None, TEST] = None,
    depth: Annotated[int, About(DEPTH.label, DEPTH.help, advanced=True)] = 8,
    width: Annotated[int, WIDTH] = 16,
    mirror: Annotated[bool, MIRROR] = False,
    size: Annotated[int | None, SIZE] = None,
    record: bool = False,
    language: Language = "en",
    **settings: Unpack[Training],
) -> Report:
    given = images or examples.digits(20 if network == "lenet" else 8)
    run = functools.partial(
        neural.train,
        given,
        network,
        test=test,
        size=size,
        width=width,
        depth=depth,
        mirror=mirror,
        start=start or _named(pretrained),
        reuse=reuse,
    )
    return trained(run, settings if images else {"epochs": 5, **settings}, save, images, test, start).report


def _named(pretrained: str | None) -> str | None:
    """Never a path: the lab takes this field."""
    if pretrained and pretrained != "digits" and not pretrained.startswith("timm/"):
        raise InputError(PRETRAINED.help or PRETRAINED.label, "pretrained")
    return pretrained


def degrade(
    images: Annotated[PathOrSource | None, IMAGES] = None,
    *,
    depth: Annotated[int, DEPTH] = 44,
    size: Annotated[int | None, SIZE] = None,
    record: bool = False,
    language: Language = "en",
    **settings: Unpack[Training],
) -> Report:
    from tuiyan.neural.explain.classifiers import explain_race

    found, one = opened(images, size, lambda: examples.digits()[:800]), one_of("depth", depth, range(14, 111, 6))
    some = found[np.random.default_rng(0).permutation(len(found))[:10_000]]
    designs: dict[object, tuple[Network, int]] = {
        say("Plain, {depth} layers", depth=8): ("plain", 8),
        say("Plain, {depth} layers", depth=one): ("plain", one),
        say("ResNet, {depth} layers", depth=one): ("resnet", one),
    }
    reasons = (
        say("A shallow network learns well."),
        say("A deeper one could copy it, but does worse even on its training images. That is not overfitting."),
        say("With skips, a block that learns nothing does no harm."),
    )
    usual: dict[str, Any] = {"epochs": 4, "batch_size": 128 if len(some) > 2000 else 48}
    runs = {
        name: neural.train(some, kind, depth=layers, width=8, **(usual | dict[str, Any](settings)))
        for name, (kind, layers) in designs.items()
    }
    working = explain_race(
        say("Deeper is not better, without skips"), runs, dict(zip(runs, reasons, strict=True)), loss_first=True
    )
    result = {
        f"{kind}-{layers}": {**run.scores, "losses": run.history.losses["loss"]}
        for (kind, layers), run in zip(designs.values(), runs.values(), strict=True)
    }
    return Report(result, working, any(run.history.status == "limit" for run in runs.values()))


def transfer(
    images: Annotated[PathOrSource | None, IMAGES] = None,
    *,
    pretrained: Annotated[str, PRETRAINED] = "digits",
    start: Annotated[PathOrSource | None, START] = None,
    size: Annotated[int | None, SIZE] = None,
    record: bool = False,
    language: Language = "en",
    **settings: Unpack[Training],
) -> Report:
    from tuiyan.neural.deep.transfer import donor_of
    from tuiyan.neural.explain.classifiers import explain_race

    donor = donor_of(start or _named(pretrained), size)
    found, test = (donor.read(images), None) if images else (examples.digits()[:100], examples.digits()[1200:])
    usual: dict[str, Any] = {"epochs": 5 if len(found) < 5000 else 1}
    runs = {
        reuse: neural.train(found, start=donor, reuse=reuse, test=test, **(usual | dict[str, Any](settings)))
        for reuse in REUSES
    }
    named = {REUSES[reuse]: run for reuse, run in runs.items()}
    reasons = {REUSES[reuse]: reason for reuse, reason in REASONS.items()}
    working = explain_race(say("Transfer learning"), named, reasons, loss_first=False)
    return Report(
        {reuse: run.scores for reuse, run in runs.items()},
        working,
        any(run.history.status == "limit" for run in runs.values()),
    )


TRAIN = Lesson(
    train,
    title=say("Training a convolutional network"),
    summary=say("Train LeNet-5, an Inception network or a ResNet on images."),
    idea=say(
        "Nobody designs the filters. They start as noise, and become edge and stroke detectors "
        "because that lowers the loss."
    ),
    to_try=say(
        "Look at the mistakes: would you have made them? Then drop in a zip of your own, with a folder for each class."
    ),
    rival={"network": "resnet"},
)
DEGRADE = Lesson(
    degrade,
    title=say("Deeper is not better, without skips"),
    summary=say("A plain deep network degrades, and a ResNet of the same depth does not."),
    idea=say("A residual block learns only a change to its input. Changing nothing is easy, so adding blocks is safe."),
    to_try=say("At what depth does the plain network start to fall behind?"),
)
TRANSFER = Lesson(
    transfer,
    title=say("Transfer learning"),
    summary=say("Reuse a trained network, frozen or fine-tuned, beside training from nothing."),
    idea=say(
        "Early layers learn edges and strokes, which other tasks need too. Borrowing them saves "
        "most of the images and the time."
    ),
    to_try=say(
        "The example has just 100 digits, from other writers than MNIST's. With 40 epochs, does "
        "training from nothing catch up?"
    ),
)
