"""Fields that this chapter's lessons share, and what those that train do before and after."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypedDict

from tuiyan.core.errors import InputError
from tuiyan.core.language import say
from tuiyan.files.images import Images, read_images
from tuiyan.files.matrices import as_array, read_matrices, typed
from tuiyan.files.models import check_saving
from tuiyan.files.source import PathOrSource, Source
from tuiyan.lessons.common import SEED, THREADS
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Edit, Report
from tuiyan.neural.explain.neurons import TITLES

ACTIVATION = About(say("Activation"), titles=TITLES, per_side=True)
INPUTS = About(say("Inputs"), say("Numbers, with commas between."))
RATE = About(say("Learning rate"))
EPOCHS = About(say("Epochs"), lab_most=5000)
HIDDEN = About(say("Hidden layers"), say("The neurons in each, with commas between."), per_side=True)
IMAGES = About(
    say("Images"),
    say("A folder or zip with a folder for each class, or IDX files. By default, a small built-in set."),
    positional=True,
    may_be_folder=True,
    resets=("epochs", "size"),
)
SIZE = About(say("Image size"), say("Pixels a side. By default the images' own, up to about 64."), advanced=True)
SAVE = About(
    say("Save the model to this file"),
    say("If training is stopped, the same command goes on from where it was."),
    command_only=True,
)
WIDTH = About(say("Width"), say("Of the network."), advanced=True)


class Training(TypedDict, total=False):
    epochs: Annotated[
        int, About(say("Epochs"), say("By default, as many as take about three minutes at most."), lab_most=5000)
    ]
    batch_size: Annotated[int, About(say("Batch size"), advanced=True)]
    learning_rate: Annotated[float, About(say("Learning rate"), advanced=True)]
    patience: Annotated[int, About(say("Patience"), say("Stop after so many epochs with no gain."), advanced=True)]
    time_limit: Annotated[float, About(say("Time limit (s)"), advanced=True, lab_most=3600)]
    seed: Annotated[int, SEED]
    threads: Annotated[int, THREADS]


def opened(images: PathOrSource | None, size: int | None, example: Callable[[], Images]) -> Images:
    if images:
        return read_images(images, size)
    found = example()
    return found.reshaped((found.shape[0], size, size)) if size and 4 <= size <= 512 else found


class Trained(NamedTuple):
    model: Any
    report: Report


def trained(run: Callable[..., Any], settings: Any, save: str | None, *inputs: PathOrSource | None) -> Trained:
    """The checkpoint lies beside the model's file until training is over."""
    check_saving(save, [each if isinstance(each, Source) else Source(str(each), b"") for each in inputs if each])
    checkpoint = save and Path(f"{save}.checkpoint")
    found = run(record=True, checkpoint=checkpoint, **settings)
    at_limit = found.history.status == "limit"
    if save and checkpoint and not (at_limit and Path(save).exists()):  # Half a model must not replace a whole one.
        found.model.save(save)
    if checkpoint and at_limit:
        found.working.answer.append(say("Run the same command again to go on."))
    elif checkpoint:
        with contextlib.suppress(OSError):
            checkpoint.unlink()
    history = found.history
    report = Report(
        {"status": history.status, **found.scores, "losses": history.losses, "scores": history.scores},
        found.working,
        at_limit,
    )
    return Trained(found.model, report)


def with_cell(text: str, field: str, place: list[int], edit: Edit) -> dict[str, str]:
    """`place` is a matrix's number, a row and a column."""
    matrices, value = read_matrices(text, field), as_array(edit.value, field, 1)
    if len(value) != 1:
        raise InputError(say("Type one number."))
    matrices[place[0]][place[1], place[2]] = value[0]
    return {field: typed(*matrices)}
