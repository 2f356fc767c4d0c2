"""Generative adversarial networks, plain and conditional, for images and for points in the plane."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from tuiyan.core.errors import InputError, one_of, whole_number
from tuiyan.core.language import say
from tuiyan.files.images import labels_of
from tuiyan.files.matrices import as_array
from tuiyan.neural.deep.checkpoints import checksum
from tuiyan.neural.deep.models import GivenImages, Model, Trained, unlabelled
from tuiyan.neural.deep.training import Learner, Plan, Task, device, fit, noise, placed, seeded, to_bytes

BETAS, BUDGET = (0.5, 0.99), 2.5e12  # The budget is in weights times examples.
NOISE, SHOWN = 32, 40


class Generator(nn.Module):
    """From noise, and a class if it is conditional, to a flat example."""

    def __init__(self, shape: Sequence[int], classes: int, width: int) -> None:
        super().__init__()
        self.classes, self.is_image = classes, len(shape) == 3
        hidden = [nn.Linear(NOISE + classes, whole_number("width", width, 2, 4096) // 2), nn.Linear(width // 2, width)]
        parts = [
            part
            for layer in hidden
            for part in (layer, nn.BatchNorm1d(layer.out_features) if self.is_image else nn.Identity(), nn.ReLU())
        ]
        self.layers = nn.Sequential(*parts, nn.Linear(width, math.prod(shape)))

    def forward(self, z: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        made = self.layers(torch.cat([z, 4 * functional.one_hot(labels, self.classes)], 1) if self.classes else z)
        return made.sigmoid() if self.is_image else made


class Discriminator(nn.Module):
    """The log-odds that an example is real. Each class has its own way of reading the features."""

    def __init__(self, inputs: int, classes: int, width: int) -> None:
        super().__init__()
        self.features = nn.Sequential(
            nn.Linear(inputs, width), nn.LeakyReLU(0.2), nn.Linear(width, width // 2), nn.LeakyReLU(0.2)
        )
        self.verdicts = nn.Linear(width // 2, 1 + classes)

    def forward(self, x: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        verdicts = self.verdicts(self.features(x))
        return verdicts[:, 0] + (verdicts.gather(1, 1 + labels[:, None])[:, 0] if verdicts.shape[1] > 1 else 0)


class Contest(Task):
    """Both real and made examples are blurred by noise that fades, so that the generator is drawn to every mode."""

    def __init__(self, generator: Any, data: np.ndarray, labels: Any, width: int, blur: float, seed: int) -> None:
        self.generator, self.blur, self.count = generator, blur, len(data)
        self.data, self.labels = torch.tensor(data, device=device()).flatten(1), torch.tensor(labels, device=device())
        self.scale = 255 if data.dtype == np.uint8 else 1
        with seeded(seed + 1):
            self.discriminator = placed(Discriminator(self.data.shape[1], generator.classes, width))
        self.identity = [generator.classes, width, checksum(data, labels)]
        self.learners = [
            Learner("discriminator", self.discriminator, self.discriminator_loss, betas=BETAS),
            Learner("generator", generator, self.generator_loss, betas=BETAS),
        ]

    def batch(self, rows: torch.Tensor, random: torch.Generator, done: float) -> Any:
        real, labels = self.data[rows] / self.scale, self.labels[rows]
        blur = self.blur * max(1 - done / 0.7, 0) * noise(random, *real.shape)
        return {"real": real + blur, "labels": labels, "z": noise(random, len(rows), NOISE), "blur": blur}

    def discriminator_loss(self, batch: Any) -> torch.Tensor:
        """−ln D(x) − ln(1 − D(G(z)))"""
        batch["made"] = self.generator(batch["z"], batch["labels"]) + batch["blur"]
        real, made = self.discriminator(
            torch.cat([batch["real"], batch["made"].detach()]), batch["labels"].repeat(2)
        ).chunk(2)
        return functional.softplus(-real).mean() + functional.softplus(made).mean()

    def generator_loss(self, batch: Any) -> torch.Tensor:
        """−ln D(G(z)), which unlike ln(1 − D(G(z))) still has a slope while the generator is losing."""
        return functional.softplus(-self.discriminator(batch["made"], batch["labels"])).mean()


class GAN(Model):
    build = Generator

    def generate(self, count: int = SHOWN, label: Any = None, seed: int = 0) -> np.ndarray:
        """A conditional one makes the class asked for, or each in turn."""
        random, classes = torch.Generator().manual_seed(whole_number("seed", seed, 0, 2**63 - 1)), self.classes
        labels = torch.arange(whole_number("count", count, 1, 2**28 // math.prod(self.shape))) % max(len(classes), 1)
        if label is not None:
            if not classes:
                raise InputError(say("Only a conditional GAN can be asked for a class."), "label")
            labels[:] = classes.index(one_of("label", str(label), classes))
        with torch.no_grad():
            return to_bytes(self.network(noise(random, count, NOISE), labels.to(device())).view(count, *self.shape))


class ImageContest(Contest):
    model: GAN
    frames: list[np.ndarray]

    def judge(self) -> None:
        self.frames.append(self.model.generate())


def train_gan(
    images: GivenImages,
    conditional: bool = False,
    *,
    width: int = 512,
    size: Any = None,
    record: bool = False,
    **settings: Any,
) -> Trained:
    """The result's `model.generate(count, label)` makes images. The `settings` are those of `train`.

    A `conditional` one learns the images' classes too. `width` is that of both players' hidden layers.
    """
    found, plan = unlabelled(images, size), Plan(**settings)
    model = GAN(found.shape, found.classes if conditional else (), {"width": width}, plan.seed)
    labels = labels_of(found) if conditional else np.zeros(len(found), int)
    weights, task = (
        sum(each.numel() for each in model.network.parameters()),
        ImageContest(model.network, found.pixels, labels, width, 0.2, plan.seed),
    )
    task.model, task.frames, task.is_large = model, [], weights > 3e5
    history = fit(
        task, plan.filled(len(found), BUDGET / (2 * weights + 2e5), 500, 128 if len(found) > 5000 else 64, 1e-3)
    )
    if not record:
        return Trained(model, history)
    from tuiyan.neural.explain.generating import explain_gan

    return Trained(model, history, {}, explain_gan(model, history, found, task.frames))


class PointContest(Contest):
    """It keeps a picture of both players: before and after each of the first turns, and after each epoch."""

    TURNS = 2

    def __init__(self, points: np.ndarray, mesh: np.ndarray, width: int, seed: int) -> None:
        self.centre, self.spread = points.mean(axis=0), np.maximum(points.std(axis=0), 1e-12)
        with seeded(seed):
            generator = placed(Generator([2], 0, width))
        data = ((points - self.centre) / self.spread).astype(np.float32)
        super().__init__(generator, data, np.zeros(len(points), int), width, 0.4, seed)
        self.mesh = torch.tensor((mesh - self.centre) / self.spread, dtype=torch.float32, device=device())
        self.turns: list[tuple[np.ndarray, np.ndarray]] = []
        self.frames: list[tuple[np.ndarray, np.ndarray]] = []

    def sample(self, count: int, seed: int = 0) -> np.ndarray:
        with torch.no_grad():
            return (
                self.generator(noise(torch.Generator().manual_seed(seed), count, NOISE), None).cpu().numpy()
                * self.spread
                + self.centre
            )

    def _picture(self) -> tuple[np.ndarray, np.ndarray]:
        with torch.no_grad():
            return self.sample(200), self.discriminator(self.mesh.flatten(0, 1), None).sigmoid().view(
                self.mesh.shape[:2]
            ).cpu().numpy()

    def discriminator_loss(self, batch: Any) -> torch.Tensor:
        self.turns += [self._picture()] if len(self.turns) <= 2 * self.TURNS else []
        return super().discriminator_loss(batch)

    def generator_loss(self, batch: Any) -> torch.Tensor:
        self.turns += [self._picture()] if len(self.turns) <= 2 * self.TURNS else []
        return super().generator_loss(batch)

    def judge(self) -> None:
        self.frames.append(self._picture())


def train_point_gan(points: Any, *, width: int = 64, record: bool = False, **settings: Any) -> Trained:
    """A GAN on rows of (x, y). The result's `model.sample(count)` gives new points."""
    from tuiyan.neural.explain.generating import explain_points, plane_of

    points, plan = as_array(points, "points", 2), Plan(**settings)
    if points.shape[1] != 2 or len(points) < 4:
        raise InputError(say("This needs at least four points, each with an x and a y."), "points")
    chart = plane_of(points)
    task = PointContest(np.tile(points, (-(-8000 // len(points)), 1)), chart.mesh(60), width, plan.seed)
    history = fit(task, plan.filled(task.count, 240_000, 30, 128, 4e-3))
    return Trained(
        task, history, {}, explain_points(chart, points, history, task.turns, task.frames) if record else None
    )
