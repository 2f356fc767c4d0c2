"""Training a convolutional classifier: from nothing, or from a network that has learned something else."""

import dataclasses
import math
from typing import Any, Literal

import numpy as np
import torch
from torch.nn import functional

from tuiyan.core.errors import InputError
from tuiyan.core.language import say
from tuiyan.core.progress import speaking_for
from tuiyan.files.images import Images, labels_of, split
from tuiyan.neural.counting import count
from tuiyan.neural.deep.checkpoints import checksum, weights_of
from tuiyan.neural.deep.models import GivenImages, Model, Trained, as_images
from tuiyan.neural.deep.networks import ConvNet
from tuiyan.neural.deep.training import Learner, Plan, Task, device, fit, floats, precision
from tuiyan.neural.ink import as_in_mnist, background

Network = Literal["lenet", "inception", "resnet", "plain"]
BUDGET, OVERHEAD = 6e12, 3e6  # Connections that there is time for; and what an image costs besides its own.
LARGE = 2e6  # Connections.


class ImageClassifier(Model):
    build = ConvNet

    def read(self, images: GivenImages) -> Images:
        """A network that has only seen light strokes on black is given dark strokes on white in its own way."""
        if self.about.get("is_mnist"):
            return as_in_mnist(as_images(images))
        found = super().read(images)
        is_light = (background(found.pixels) > 128) & bool(self.about.get("is_on_black"))
        return dataclasses.replace(
            found, pixels=np.where(is_light[:, None, None, None], 255 - found.pixels, found.pixels)
        )

    def predict_proba(self, images: GivenImages) -> np.ndarray:
        return self.chances(self.read(images))

    def chances(self, images: Images) -> np.ndarray:
        """For images that have been `read`."""
        return self.applied(self.network, images).softmax(1).cpu().numpy()

    def predict(self, images: GivenImages) -> np.ndarray:
        return np.array(self.classes)[self.predict_proba(images).argmax(axis=1)]

    def score(self, images: GivenImages) -> float:
        found = self.read(images)
        return float(
            np.mean(
                np.array(self.classes)[self.chances(found).argmax(axis=1)] == np.array(found.classes)[labels_of(found)]
            )
        )


class Classifying(Task):
    def __init__(self, model: ImageClassifier, taught: Images, held: Images, mirror: bool, is_large: bool) -> None:
        self.model, self.held, self.mirror, self.is_large = model, held, mirror, is_large
        self.inputs, self.labels = (
            torch.tensor(taught.pixels, device=device()),
            torch.tensor(taught.labels, device=device()),
        )
        self.count, self.shift = len(taught), min(model.shape[1:]) // 14
        self.identity = [
            model.design,
            mirror,
            checksum(taught.pixels, taught.labels, *weights_of(model.network).values()),
        ]
        self.learners = [Learner("loss", model.network, self.loss, decay=0.05)]

    def batch(self, rows: torch.Tensor, random: torch.Generator, done: float) -> Any:
        """Moved a little, so that no image is seen twice alike; but not at the very end."""
        x, shift = floats(self.inputs[rows]), self.shift * (done < 0.9)
        if shift:
            across, down = torch.randint(-shift, shift + 1, (2,), generator=random).tolist()
            x = functional.pad(x, (across, -across, down, -down), "replicate")
        return x.flip(3) if self.mirror and torch.rand(1, generator=random) < 0.5 else x, self.labels[rows]

    def loss(self, batch: Any) -> torch.Tensor:
        return functional.cross_entropy(self.learners[0].network(batch[0]), batch[1], label_smoothing=0.05)

    def judge(self) -> float:
        with speaking_for(say("Testing")), precision(self.is_large):
            return float(np.mean(self.model.chances(self.held).argmax(axis=1) == self.held.labels))


class ClassifyingFeatures(Classifying):
    """The body is frozen, so each image goes through it just once."""

    def __init__(self, model: ImageClassifier, taught: Images, held: Images) -> None:
        super().__init__(model, taught, held, False, False)
        self.inputs, self.held_inputs = (model.applied(model.network.features, each) for each in (taught, held))
        self.identity.append("frozen")
        self.learners = [Learner("loss", model.network.head, self.loss)]

    def batch(self, rows: torch.Tensor, random: torch.Generator, done: float) -> Any:
        return self.inputs[rows], self.labels[rows]

    def judge(self) -> float:
        return float(np.mean(self.model.network.head(self.held_inputs).argmax(1).cpu().numpy() == self.held.labels))


def train(
    images: GivenImages,
    network: Network = "lenet",
    *,
    test: GivenImages | None = None,
    size: Any = None,
    width: int = 16,
    depth: int = 8,
    mirror: bool = False,
    start: Any = None,
    reuse: Literal["frozen", "fine-tuned", "nothing"] = "fine-tuned",
    record: bool = False,
    **settings: Any,
) -> Trained:
    """Train a convolutional classifier. The result has the `model`, its `history`, and its accuracies in `scores`.

    `start` is a classifier, its file, "digits" or a name such as "timm/resnet18.a1_in1k". It takes the place of
    `network`, and gets a new head. The `settings` are `epochs`, `batch_size`, `learning_rate`, `seed`, `patience`,
    `time_limit`, `checkpoint` and `threads`.
    """
    from tuiyan.neural.deep.transfer import donor_of, transplanted

    if start and (network, width, depth) != ("lenet", 16, 8):
        raise InputError(say("A network to start from brings its own design, so none can be chosen."), "network")
    plan, donor = Plan(**settings), start and donor_of(start, size)
    found = donor.read(images) if donor else as_images(images, size)
    taught, held = split(found, plan.seed)
    if donor:
        model = transplanted(donor, found.classes, reuse, plan.seed)
    else:
        model = ImageClassifier(
            found.shape, found.classes, {"network": network, "width": width, "depth": depth}, plan.seed
        )
        _adapt(model, taught)
    tested = model.read(test) if test is not None else found.test
    work, is_frozen = count(model.network, model.shape).connections, bool(donor) and reuse == "frozen"
    task = (
        ClassifyingFeatures(model, taught, held)
        if is_frozen
        else Classifying(model, taught, held, mirror, work > LARGE)
    )
    rate = (
        0.02
        if is_frozen
        else 1e-3
        if donor and reuse != "nothing"
        else 4e-3
        if model.design["network"] == "lenet"
        else 0.01
    )
    batch_size = min(128, 2 ** max(3, round(math.log2(len(taught) / 40))))
    cost = OVERHEAD + work * (
        0 if is_frozen else 2 if model.design["network"] == "inception" else 1
    )  # Its parts are small.
    plan = plan.filled(len(taught), BUDGET / cost, 15, batch_size, rate)
    history = fit(task, plan)
    scores = {"held_out": task.judge()} | (
        {"test": model.score(tested)} if tested and (test is not None or tested.labels is not None) else {}
    )
    if not record:
        return Trained(model, history, scores)
    from tuiyan.neural.explain.classifiers import explain

    return Trained(model, history, scores, explain(model, history, scores, len(taught), held, plan))


def _adapt(model: ImageClassifier, images: Images) -> None:
    some = images.pixels[:: -(-len(images) // 2000)]
    spread, mean = torch.std_mean(floats(some), (0, 2, 3))
    model.network.mean.copy_(mean[:, None, None])
    model.network.spread.copy_(spread.clamp(min=0.01)[:, None, None])
    model.about["is_on_black"] = images.shape[0] == 1 and bool(np.mean(background(images.pixels) < 64) > 0.999)
