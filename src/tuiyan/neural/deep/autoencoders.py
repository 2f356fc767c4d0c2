"""Autoencoders: plain, denoising, and stacked one layer at a time and then fine-tuned."""

import dataclasses
import itertools
import math
from collections.abc import Sequence
from typing import Any, Literal, get_args

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from tuiyan.core.errors import in_range, one_of, whole_number
from tuiyan.neural.deep.checkpoints import checksum
from tuiyan.neural.deep.models import GivenImages, Model, Trained, unlabelled
from tuiyan.neural.deep.training import Learner, Plan, Task, device, fit, floats, noise, to_bytes

Kind = Literal["plain", "denoising", "stacked"]
BUDGET, SHOWN = 1.2e12, 10  # Weights times examples.


class Hourglass(nn.Module):
    """`decoders[n]` undoes `encoders[n]`. The code is linear, and the image comes back as log-odds."""

    def __init__(self, shape: Sequence[int], classes: int, hidden: Sequence[int]) -> None:
        super().__init__()
        whole_number("hidden", len(hidden), 1, 20)
        pairs = list(
            itertools.pairwise([math.prod(shape), *(whole_number("hidden", size, 1, 10**5) for size in hidden)])
        )
        self.encoders = nn.ModuleList(
            nn.Sequential(nn.Linear(wide, narrow), nn.ELU() if n + 1 < len(pairs) else nn.Identity())
            for n, (wide, narrow) in enumerate(pairs)
        )
        self.decoders = nn.ModuleList(
            nn.Sequential(nn.Linear(narrow, wide), nn.ELU() if n else nn.Identity())
            for n, (wide, narrow) in enumerate(pairs)
        )

    def encode(self, x: torch.Tensor, depth: int | None = None) -> torch.Tensor:
        x = x.flatten(1)
        for encoder in list(self.encoders)[:depth]:
            x = encoder(x)
        return x

    def forward(self, x: torch.Tensor, depth: int | None = None) -> torch.Tensor:
        y = self.encode(x, depth)
        for decoder in reversed(list(self.decoders)[:depth]):
            y = decoder(y)
        return y.view(x.shape)


class Autoencoder(Model):
    build = Hourglass

    def encode(self, images: GivenImages) -> np.ndarray:
        return self.applied(self.network.encode, self.read(images)).cpu().numpy()

    def reconstruct(self, images: GivenImages) -> np.ndarray:
        return to_bytes(self.applied(self.network, self.read(images)).sigmoid())


class Reconstructing(Task):
    """A stacked one gives each layer an equal share of the first half of the run, and all of them the second half."""

    def __init__(
        self, model: Autoencoder, pixels: np.ndarray, held: np.ndarray, spread: float, is_stacked: bool
    ) -> None:
        self.network, self.spread, self.is_stacked, self.count = model.network, spread, is_stacked, len(pixels)
        self.pixels, self.held = torch.tensor(pixels, device=device()), floats(held)
        self.spoiled = self.spoil(self.held, torch.Generator().manual_seed(0))
        self.identity = [model.design, spread, is_stacked, checksum(pixels)]
        self.layer: int | None = None
        self.learners = [Learner("loss", model.network, self.loss)]
        self.frames: list[tuple[int | None, np.ndarray]] = []  # For each epoch: the layer in training, and its results.

    def spoil(self, x: torch.Tensor, random: torch.Generator) -> torch.Tensor:
        return (x + self.spread * noise(random, *x.shape)).clamp(0, 1) if self.spread else x

    def batch(self, rows: torch.Tensor, random: torch.Generator, done: float) -> Any:
        self.layer = int(2 * done * len(self.network.encoders)) if self.is_stacked and done < 0.5 else None
        x = floats(self.pixels[rows])
        return self.spoil(x, random), x

    def loss(self, batch: Any) -> torch.Tensor:
        given, wanted = batch
        if not self.layer:
            return functional.binary_cross_entropy_with_logits(
                self.network(given, 1 if self.layer == 0 else None), wanted
            )
        with torch.no_grad():  # The layers below are left as they are.
            below = self.network.encode(given, self.layer)
        return functional.mse_loss(self.network.decoders[self.layer](self.network.encoders[self.layer](below)), below)

    def judge(self) -> float:
        made = self.network(self.spoiled, None if self.layer is None else self.layer + 1).sigmoid()
        self.frames.append((self.layer, to_bytes(made[:SHOWN])))
        return -functional.mse_loss(made, self.held).item()


def train_autoencoder(
    images: GivenImages,
    kind: Kind = "plain",
    hidden: Sequence[int] = (256, 64, 16),
    *,
    noise: float = 0.4,
    size: Any = None,
    record: bool = False,
    **settings: Any,
) -> Trained:
    """The result's `model` can `encode` and `reconstruct` images. The `settings` are those of `train`.

    The last of `hidden` is the code. A denoising one adds Gaussian `noise` to pixels that run from 0 to 1.
    """
    found, plan = unlabelled(images, size), Plan(**settings)
    spread = in_range("noise", noise, 0, 10) * (one_of("kind", kind, get_args(Kind)) == "denoising")
    model = Autoencoder(found.shape, (), {"hidden": list(hidden)}, plan.seed)
    order, count = np.random.default_rng(plan.seed).permutation(len(found)), min(len(found) // 10 + 1, 1000)
    taught, held = found[order[count:]], found[order[:count]]
    weights = sum(each.numel() for each in model.network.parameters())
    plan = plan.filled(len(taught), BUDGET / (weights + 2e5), 30, 128 if len(taught) > 5000 else 32, 3e-3)
    task = Reconstructing(model, taught.pixels, held.pixels, spread, kind == "stacked")
    history = fit(task, dataclasses.replace(plan, patience=None) if kind == "stacked" else plan)
    with torch.no_grad():
        scores = {"squared_error": functional.mse_loss(model.network(task.spoiled).sigmoid(), task.held).item()}
    if not record:
        return Trained(model, history, scores)
    from tuiyan.neural.explain.generating import explain_autoencoder

    spoiled = to_bytes(task.spoiled[:SHOWN]) if spread else None
    return Trained(model, history, scores, explain_autoencoder(model, history, scores, held, spoiled, task.frames))
