"""The Boltzmann machines: `rbm`, `dbn` and `dbm`."""

from typing import Annotated, Any

import numpy as np

from tuiyan import neural
from tuiyan.core.errors import whole_number
from tuiyan.core.language import Language, say
from tuiyan.files.images import labels_of, split
from tuiyan.files.models import check_saving
from tuiyan.files.source import PathOrSource, Source
from tuiyan.lessons.common import SEED
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Lesson, Report
from tuiyan.lessons.neural.options import EPOCHS, HIDDEN, IMAGES, RATE, SIZE, opened
from tuiyan.neural import examples
from tuiyan.working.scenes.gallery import Gallery

STEPS = About(say("Gibbs steps"), say("For each update."), advanced=True)
PERSISTENT = About(
    say("Persistent chains"), say("Each dream goes on from the last, and not from the data."), per_side=True
)
SAVE = About(say("Save the model to this file"), command_only=True)
SMALL = 100  # Pixels: up to here, the hidden layer is small enough for the exact likelihood.


def _dream(kind: Any, images: Any, size: int | None, save: str | None, hidden: tuple[Any, Any], **given: Any) -> Report:
    """`hidden` is the usual size for small images, and for large ones."""
    from tuiyan.neural.explain.boltzmann import explain

    check_saving(save, [Source.open(images, may_be_folder=True)] if images else [])
    found = opened(images, size, examples.bars_and_stripes)
    X = found.as_rows()
    usual = {
        "n_components": hidden[X.shape[1] > SMALL],
        "n_iter": min(max(600_000 // len(X), 1), 10),
        "batch_size": 50,
        "gibbs_steps": 3,
    }
    if len(X) < 1000:  # An epoch would be a mere handful of updates.
        X, usual = (
            np.tile(X, (1000 // len(X), 1)),
            usual | {"n_iter": 60, "batch_size": 20},
        )
    model = kind(record=True, **usual | {name: value for name, value in given.items() if value is not None}).fit(X)
    if save:
        model.save(save)
    return Report(
        {"errors": model.errors_, "log_likelihoods": model.likelihoods_}, explain(model, X[: len(found)], found.shape)
    )


def rbm(
    images: Annotated[PathOrSource | None, IMAGES] = None,
    *,
    hidden: Annotated[int | None, About(say("Hidden units"), say("Up to 12, the exact likelihood is shown."))] = None,
    epochs: Annotated[int | None, EPOCHS] = None,
    rate: Annotated[float | None, RATE] = None,
    persistent: Annotated[bool, PERSISTENT] = False,
    gibbs_steps: Annotated[int | None, STEPS] = None,
    save: Annotated[str | None, SAVE] = None,
    size: Annotated[int | None, SIZE] = None,
    seed: Annotated[int, SEED] = 0,
    record: bool = False,
    language: Language = "en",
) -> Report:
    given = {"n_components": hidden, "n_iter": epochs, "learning_rate": rate, "gibbs_steps": gibbs_steps}
    return _dream(
        neural.BernoulliRBM,
        images,
        size,
        save,
        (10, 256),
        persistent=persistent,
        random_state=whole_number("seed", seed),
        **given,
    )


def dbm(
    images: Annotated[PathOrSource | None, IMAGES] = None,
    *,
    hidden: Annotated[str | None, HIDDEN] = None,
    epochs: Annotated[int | None, EPOCHS] = None,
    rate: Annotated[float | None, RATE] = None,
    gibbs_steps: Annotated[int | None, STEPS] = None,
    save: Annotated[str | None, SAVE] = None,
    size: Annotated[int | None, SIZE] = None,
    seed: Annotated[int, SEED] = 0,
    record: bool = False,
    language: Language = "en",
) -> Report:
    given = {"n_components": hidden or None, "n_iter": epochs, "learning_rate": rate, "gibbs_steps": gibbs_steps}
    return _dream(
        neural.DeepBoltzmannMachine,
        images,
        size,
        save,
        ((10, 4), (400, 100)),
        random_state=whole_number("seed", seed),
        **given,
    )


def dbn(
    images: Annotated[PathOrSource | None, IMAGES] = None,
    *,
    hidden: Annotated[str | None, HIDDEN] = None,
    epochs: Annotated[int, EPOCHS] = 15,
    rbm_epochs: Annotated[
        int, About(say("Epochs without labels"), say("For each layer."), per_side=True, lab_most=200)
    ] = 5,
    save: Annotated[str | None, SAVE] = None,
    size: Annotated[int | None, SIZE] = None,
    seed: Annotated[int, SEED] = 0,
    record: bool = False,
    language: Language = "en",
) -> Report:
    from tuiyan.neural.explain.boltzmann import filters

    check_saving(save, [Source.open(images, may_be_folder=True)] if images else [])
    found = opened(images, size, examples.digits)
    taught, held = (
        (found, found.test)
        if found.test and found.test.labels is not None
        else split(found, whole_number("seed", seed))
    )
    sizes = hidden or ((500, 500) if found.pixels[0].size > SMALL else (100, 100))
    model = neural.DBNClassifier(
        hidden_layer_sizes=sizes, max_iter=epochs, rbm_iter=rbm_epochs, random_state=seed, record=True
    )
    model.fit(taught.as_rows(), np.array(taught.classes)[labels_of(taught)])
    if save:
        model.image_shape_ = list(found.shape)
        model.save(save)
    working, score = model.working_, model.score(held.as_rows(), np.array(held.classes)[labels_of(held)])
    working.title, gallery = say("Deep belief network"), Gallery(say("What each hidden unit looks for"))
    before = [(say("Learned without labels"), filters(rbm.machine_.weights[0], found.shape)) for rbm in model.rbms_[:1]]
    gallery.show(*before, (say("After fine-tuning"), filters(model.coefs_[0], found.shape)))
    working.scenes.insert(0, gallery)
    working.answer = [say("It gets {share:.2%} of the held-out images right.", share=score)]
    return Report({"accuracy": score, "losses": model.loss_curve_}, working)


RBM = Lesson(
    rbm,
    title=say("Restricted Boltzmann machine"),
    summary=say("Energy, contrastive divergence and Gibbs samples."),
    idea=say(
        "The machine gives every image an energy, and dreams mostly of those with little. It learns "
        "by lowering the energy of what it is shown."
    ),
    to_try=say("Step to the end, and watch bars and stripes come out of noise. Are four hidden units enough?"),
    rival={"persistent": "true"},
)
DBN = Lesson(
    dbn,
    title=say("Deep belief network"),
    summary=say("Stack RBMs without labels, then fine-tune with them."),
    idea=say(
        "Each layer learns to describe the one below, which needs no labels. Backpropagation then "
        "starts from weights that already make sense."
    ),
    to_try=say("With one epoch of fine-tuning, compare 0 epochs without labels with 20."),
    rival={"rbm_epochs": "0"},
)
DBM = Lesson(
    dbm,
    title=say("Deep Boltzmann machine"),
    summary=say("Several hidden layers, trained together by mean field and persistent chains."),
    idea=say("Here every link works both ways, so a layer is shaped by the one above as well as by the one below."),
    to_try=say("Compare its exact likelihood with the restricted machine's. The best possible is ln(1/30) = −3.4."),
)
