"""The working of an image classifier: its training, its filters and feature maps, and its verdicts."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tuiyan.core.language import Text, listing, say
from tuiyan.files.images import Images
from tuiyan.neural.counting import count, written
from tuiyan.neural.deep.checkpoints import weights_of
from tuiyan.neural.deep.tracing import feature_maps
from tuiyan.neural.deep.training import History, floats
from tuiyan.working import Table, Working
from tuiyan.working.figures import checkpoints, clipped, curves, percent, short, some
from tuiyan.working.scenes import Bars
from tuiyan.working.scenes.gallery import Gallery, signed

SHOWN = 10


def notes_on(history: History) -> list[Text]:
    ending = {
        "limit": say("Training stopped at the time limit."),
        "stopped early": say("Training stopped early, and the best epoch was kept."),
    }
    resumed = [say("It went on from a checkpoint at step {step:,}.", step=history.resumed_at)] * bool(
        history.resumed_at
    )
    return [*resumed, *([ending[history.status]] if history.status in ending else [])]


def add_curves(working: Working, title: Text, name: Any, lines: Mapping[Any, list[float]], floor: Any = ()) -> None:
    if length := max(map(len, lines.values())):
        filled = [(label, [*each, *[np.nan] * (length - len(each))]) for label, each in lines.items()]
        working.add_scene(curves(title, (say("Epoch"), name), range(1, length + 1), filled, floor))


def accuracies(scores: Mapping[str, float]) -> list[Text]:
    held = say("It gets {share:.2%} of the held-out images right.", share=scores["held_out"])
    return [
        held,
        *([say("It gets {share:.2%} of the test images right.", share=scores["test"])] if "test" in scores else []),
    ]


def explain(model: Any, history: History, scores: Mapping[str, float], taught: int, held: Images, plan: Any) -> Working:
    working, counted = Working(say("Training a convolutional network")), count(model.network, model.shape)
    working.conventions = [
        say(
            "AdamW on batches of {size}. The learning rate rises to {rate}, and then falls to 0.",
            size=plan.batch_size,
            rate=plan.learning_rate,
        )
    ]
    add_curves(working, say("Accuracy"), "%", {None: [100 * score for score in history.scores]})
    add_curves(working, say("Loss"), say("Loss"), {None: history.losses["loss"]}, [0])
    sentence = say(
        "There are {taught:,} images of {shape} to learn from, and {held:,} are held out. The "
        "classes are {classes}. The network has {count:,} parameters.",
        taught=taught,
        held=len(held),
        shape=written(model.shape),
        classes=some(list(map(clipped, model.classes)), 10),
        count=counted.parameters,
    )
    working.add_step(sentence)
    for epoch in checkpoints(len(history.scores), 15):
        sentence = say(
            "After epoch {number:,}, the loss is {loss}, and {share} of the held-out images are right.",
            number=epoch,
            loss=short(history.losses["loss"][epoch - 1]),
            share=percent(history.scores[epoch - 1]),
        )
        working.add_step(sentence)
    inside, guesses = (
        working.add_scene(Gallery(say("Filters and feature maps"), has_margin=True)),
        model.chances(held).argmax(axis=1),
    )
    groups = views(model, held[:1])
    inside.show(*groups)
    assert held.labels is not None
    wrong = np.flatnonzero(guesses != held.labels)[: 3 * SHOWN]
    if len(wrong):
        captions = [
            f"{clipped(model.classes[held.labels[row]], 4)}→{clipped(model.classes[guesses[row]], 4)}" for row in wrong
        ]
        working.add_scene(Gallery(say("Mistakes"))).show((say("True class → guess"), held.pixels[wrong], captions))
    working.add_step(listing(accuracies(scores), " "))
    working.answer = [working.steps[0].sentence, *accuracies(scores), *notes_on(history)]
    return working


def views(model: Any, image: Images) -> list[tuple[Any, Any]]:
    """The image, the first filters, and the strongest maps of the first and last layers."""
    first = next(each for each in weights_of(model.network).values() if each.ndim == 4)[:SHOWN]
    colours = np.rint(127.5 + 127.5 * first / abs(first).max()).astype(np.uint8)
    groups: list[tuple[Any, Any]] = [
        (say("What the network is given"), image.pixels[:1]),
        (say("The first layer's filters"), colours if first.shape[1] == 3 else [signed(each[0]) for each in first]),
    ]
    found = list(feature_maps(model.network, floats(image.pixels[:1])).items())
    for name, maps in found if len(found) <= 4 else [found[0], found[len(found) // 2], found[-1]]:
        shown = (
            range(len(maps))
            if len(maps) <= SHOWN or name == found[0][0]
            else np.sort(np.argsort(-maps.std(axis=(1, 2)))[:SHOWN])
        )
        groups.append(
            (
                say("{layer} gives {shape}.", layer=name, shape=written(maps.shape)),
                [signed(maps[n]) for n in shown[:SHOWN]],
            )
        )
    return groups


def add_verdict(working: Working, model: Any, image: Images, chances: np.ndarray) -> None:
    """How one image goes through the network."""
    gallery, groups = working.add_scene(Gallery(say("Filters and feature maps"), has_margin=True)), views(model, image)
    for count_shown, (heading, _) in enumerate(groups, 1):
        working.add_step(heading)
        gallery.show(*groups[:count_shown])
    best = np.argsort(-chances, kind="stable")
    working.add_step(
        say(
            "The softmax gives {label} a probability of {share}.",
            label=model.classes[best[0]],
            share=percent(chances[best[0]]),
        )
    )
    bars = working.add_scene(Bars(say("Probability")))
    for code in np.sort(best[:SHOWN]):
        bars.add(
            clipped(model.classes[code]),
            chances[code],
            percent(chances[code]),
            "series0" if code == best[0] else "tint0",
        )


def explain_predictions(model: Any, images: Images, chances: np.ndarray, record: bool) -> Working:
    working, guesses = Working(say("Predictions")), np.array(model.classes)[chances.argmax(axis=1)]
    if record:
        working.add_scene(Gallery(say("Images"))).show(
            (say("Predictions"), images.pixels[: 4 * SHOWN], [clipped(str(each), 8) for each in guesses[: 4 * SHOWN]])
        )
        working.add_step(say("Predictions"))
        if hasattr(model, "network"):
            add_verdict(working, model, images, chances[0])
    names = range(1, len(images) + 1) if images.names is None else map(str, images.names)
    rows = [
        [name, str(guess), percent(chance.max())]
        for name, guess, chance in zip(names, guesses[: 4 * SHOWN], chances, strict=False)
    ]
    working.answer = [Table(say("Predictions"), [say("Image"), say("Class"), say("Probability")], rows)]
    if len(images) > len(rows):
        working.answer.append(
            say(
                "These are the first {shown} of {count:,}. --output writes them all.",
                shown=len(rows),
                count=len(images),
            )
        )
    return working


def explain_race(title: Text, runs: Mapping[Any, Any], reasons: Mapping[Any, Text], loss_first: bool) -> Working:
    """Several ways of training on the same images."""
    working = Working(title)
    add_curves(
        working,
        say("Accuracy"),
        "%",
        {name: [100 * score for score in run.history.scores] for name, run in runs.items()},
    )
    add_curves(
        working,
        say("Training loss"),
        say("Loss"),
        {name: run.history.losses["loss"] for name, run in runs.items()},
        [0],
    )
    working.scenes = working.scenes[::-1] if loss_first else working.scenes
    rows = []
    for name, run in runs.items():
        working.add_step(listing([reasons[name], *accuracies(run.scores)], " "))
        loss = short(run.history.losses["loss"][-1]) if run.history.losses["loss"] else "–"
        rows.append([name, loss, percent(run.scores.get("test", run.scores["held_out"]))])
    working.answer = [
        *dict.fromkeys(note for run in runs.values() for note in notes_on(run.history)),
        Table(say("Results"), ["", say("Training loss"), say("Accuracy")], rows),
    ]
    return working
