"""Style transfer with no pairs: two generators, each of which must undo the other."""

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
from tuiyan.neural.deep.adversarial import BETAS
from tuiyan.neural.deep.checkpoints import checksum
from tuiyan.neural.deep.models import GivenImages, Model, Trained, as_images
from tuiyan.neural.deep.training import Learner, Plan, Task, device, fit, floats, placed, seeded, to_bytes

CYCLE_WEIGHT, BUDGET, SHOWN = 10, 4e7, 10  # The budget is in pixels of each style.


def _unit(inputs: int, outputs: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 2 + stride, stride, 1), nn.LeakyReLU(0.2, inplace=True))


class Painter(nn.Module):
    """It looks at the image at half size, and repaints it at full size."""

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        self.near = _unit(channels, width)
        self.far = nn.Sequential(_unit(width, 2 * width, 2), _unit(2 * width, 2 * width), _unit(2 * width, width))
        self.paint = nn.Sequential(_unit(width, width), nn.Conv2d(width, channels, 1))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        near = self.near(2 * x - 1)
        return 0.5 + self.paint(near + functional.interpolate(self.far(near), x.shape[2:]))


class Painters(nn.ModuleList):
    """The first paints in the first style, and the second in the second."""

    def __init__(self, shape: Sequence[int], classes: int, width: int) -> None:
        super().__init__(Painter(shape[0], whole_number("width", width, 1, 256)) for _ in range(2))


class CycleGAN(Model):
    build = Painters

    def translate(self, images: GivenImages, to: str) -> np.ndarray:
        return to_bytes(
            self.applied(self.network[self.classes.index(one_of("to", to, self.classes))], self.read(images))
        )


class Cycling(Task):
    def __init__(self, model: CycleGAN, styles: list[np.ndarray], seed: int) -> None:
        self.painters, width = model.network, model.design["width"]
        self.styles, self.count = [torch.tensor(each, device=device()) for each in styles], max(map(len, styles))
        with seeded(seed + 1):  # Each judges the patches of one style.
            critics = [
                nn.Sequential(
                    _unit(model.shape[0], width, 2), _unit(width, 2 * width, 2), nn.Conv2d(2 * width, 1, 3, 1, 1)
                )
                for _ in styles
            ]
        self.critics, self.identity = placed(nn.ModuleList(critics)), [model.design, checksum(*styles)]
        self.is_large = math.prod(model.shape[1:]) >= 24 * 24
        self.learners = [
            Learner("generator", self.painters, self.painters_loss, betas=BETAS),
            Learner("discriminator", self.critics, self.critics_loss, betas=BETAS),
        ]
        self.frames: list[list[np.ndarray]] = []  # For each epoch: each style as given, repainted, and painted back.

    def batch(self, rows: torch.Tensor, random: torch.Generator, done: float) -> Any:
        return {"real": [floats(each[torch.randint(len(each), rows.shape, generator=random)]) for each in self.styles]}

    def painters_loss(self, batch: Any) -> torch.Tensor:
        batch["made"], total = [], torch.zeros((), device=device())
        for style in (0, 1):
            source = batch["real"][1 - style]
            batch["made"].append(made := self.painters[style](source))
            total = total + (self.critics[style](made).float() - 1).square().mean()
            total = total + CYCLE_WEIGHT * (self.painters[1 - style](made) - source).abs().mean()
        return total

    def critics_loss(self, batch: Any) -> torch.Tensor:
        total = torch.zeros((), device=device())
        for critic, real, made in zip(self.critics, batch["real"], batch["made"], strict=True):
            on_real, on_made = critic(torch.cat([real, made.detach().float()])).float().chunk(2)
            total = total + (on_real - 1).square().mean() + on_made.square().mean()
        return total

    def judge(self) -> float:
        rows = []
        for style, pixels in enumerate(self.styles):
            given = floats(pixels[:: max(len(pixels) // SHOWN, 1)][:SHOWN])
            rows += [given, made := self.painters[1 - style](given), self.painters[style](made)]
        self.frames.append(list(map(to_bytes, rows)))
        return -((rows[0] - rows[2]).abs().mean() + (rows[3] - rows[5]).abs().mean()).item() / 2


def train_cycle_gan(
    images: GivenImages, *, width: int = 16, size: Any = None, record: bool = False, **settings: Any
) -> Trained:
    """The images' two classes are the two styles. The result's `model.translate(images, to)` repaints in one."""
    found, plan = as_images(images, size), Plan(**settings)
    styles = [found.pixels[labels_of(found) == code] for code in range(len(found.classes))] if found.classes else []
    if len(styles) != 2 or min(map(len, styles)) < 2:
        raise InputError(say("This needs two folders of images, one for each style."), "images")
    model = CycleGAN(found.shape, found.classes, {"width": width}, plan.seed)
    task = Cycling(model, styles, plan.seed)
    history = fit(task, plan.filled(task.count, BUDGET / math.prod(found.shape[1:]), 100, 8, 2e-3))
    with torch.no_grad():
        scores = {"cycle_error": -task.judge()}
    if not record:
        return Trained(model, history, scores)
    from tuiyan.neural.explain.generating import explain_cycles

    return Trained(model, history, scores, explain_cycles(model, history, scores, task.frames[:-1] or task.frames))
