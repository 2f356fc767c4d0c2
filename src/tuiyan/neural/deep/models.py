"""Trained networks, and their files."""

import math
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import torch

from tuiyan.core.errors import InputError, quoted, whole_number
from tuiyan.core.language import say
from tuiyan.core.progress import report
from tuiyan.core.threads import pieces
from tuiyan.files.images import LARGEST_SIDE, Images, read_images, sides_of
from tuiyan.files.models import DAMAGED, read_model, write_model
from tuiyan.files.source import PathOrSource, Source
from tuiyan.neural.deep.checkpoints import weights_of
from tuiyan.neural.deep.training import History, floats, placed, seeded

if TYPE_CHECKING:
    from tuiyan.working import Working

HOMES = {"ImageClassifier": "classifiers", "Autoencoder": "autoencoders", "GAN": "adversarial", "CycleGAN": "cycles"}
MOST_WEIGHTS = 200_000_000
GivenImages = Images | PathOrSource | np.ndarray


def built(make: Callable[[], torch.nn.Module], seed: int) -> Any:
    """It is sized up before any memory is taken."""
    with torch.device("meta"):
        if sum(each.numel() for each in make().parameters()) > MOST_WEIGHTS:
            raise InputError(say("The network would have more than {most:,} weights.", most=MOST_WEIGHTS))
    with seeded(seed):
        return placed(make()).eval()


class Model:
    """`design` is plain data, from which `build` makes the network. `shape` is that of an image, channels first."""

    build: ClassVar[Callable[..., torch.nn.Module]]
    chapter = "neural"

    def __init__(self, shape: Any, classes: Any, design: dict[str, Any], seed: int = 0, about: Any = None) -> None:
        self.shape = tuple(whole_number("size", side, 1, LARGEST_SIDE) for side in shape)
        self.classes, self.design, self.about = tuple(map(str, classes)), design, dict(about or {})
        self.network = built(lambda: type(self).build(self.shape, len(self.classes), **design), seed)

    def save(self, path: str | os.PathLike[str]) -> None:
        parts = {"shape": self.shape, "classes": self.classes, "design": self.design, "about": self.about}
        write_model(path, f"{self.chapter}.{type(self).__name__}", parts | {"weights": weights_of(self.network)})

    def read(self, images: GivenImages) -> Images:
        """In the network's own size and colours."""
        return as_images(images, (self.shape[1], self.shape[2])).reshaped(self.shape)

    def applied(self, function: Callable[[torch.Tensor], torch.Tensor], images: Images) -> torch.Tensor:
        found = []
        with torch.no_grad():
            for part in pieces(len(images), 2**17 // math.prod(self.shape[1:]) + 1):
                found.append(function(floats(images.pixels[part])).float())
                report(say("{count:,} images read", count=part.stop), part.stop / len(images))
        return torch.cat(found)


@dataclass(frozen=True)
class Trained:
    model: Any
    history: History
    scores: dict[str, float] = field(default_factory=dict)
    working: "Working | None" = field(default=None, repr=False, compare=False)


def as_images(images: GivenImages, size: Any = None) -> Images:
    if not isinstance(images, Images | np.ndarray):
        return read_images(images, size)
    found = images if isinstance(images, Images) else Images.of(images)
    return found.reshaped((found.shape[0], *sides_of(size))) if size else found


def unlabelled(images: GivenImages, size: Any) -> Images:
    if len(found := as_images(images, size)) < 4:
        raise InputError(say("Training needs at least four images."), "images")
    return found


def load(path: PathOrSource) -> Any:
    """A network that was saved with its `save`; or "digits", the LeNet-5 that comes trained on MNIST."""
    if path == "digits":
        path = Source.bundled("neural/deep/digits.safetensors")
    kind, stored = read_model(source := Source.open(path))
    name = kind.removeprefix("neural.")
    if name not in HOMES:
        raise source.error(say("This file holds a {kind}, which is not a network for images.", kind=quoted(kind)))
    return restored(getattr(import_module(f".{HOMES[name]}", __package__), name), stored, source)


def restored(kind: type[Model], stored: dict[str, Any], source: Source) -> Any:
    try:
        model = kind(stored["shape"], stored["classes"], stored["design"], about=stored["about"])
        model.network.load_state_dict({key: torch.tensor(each) for key, each in stored["weights"].items()})
    except (ValueError, LookupError, TypeError, RuntimeError, AttributeError):
        raise source.error(DAMAGED) from None
    return model
