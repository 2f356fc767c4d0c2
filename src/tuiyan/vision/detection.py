"""A sliding-window detector. Its network is convolutional all through, so one pass scores every window of a scene."""

import dataclasses
import math
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from PIL import Image
from scipy.special import expit

import tuiyan.neural.deep  # noqa: F401 (it says what to install, if PyTorch is missing)

# isort: split
import torch
from torch import nn
from torch.nn import functional

from tuiyan.core.errors import InputError, in_range, quoted, whole_number
from tuiyan.core.language import listing, say
from tuiyan.core.progress import report
from tuiyan.files.images import Images, split
from tuiyan.files.models import read_model
from tuiyan.files.source import PathOrSource, Source
from tuiyan.neural.deep.checkpoints import checksum
from tuiyan.neural.deep.models import GivenImages, Model, Trained, as_images, restored
from tuiyan.neural.deep.training import Learner, Plan, Task, device, fit, floats
from tuiyan.vision.boxes import suppress
from tuiyan.vision.pictures import as_image, as_pixels

STRIDE, LEAST_SIDE, LEVEL_RATIO, LONGEST_SIDE, MOST_CANDIDATES = 4, 16, 2**0.25, 1280, 20_000
NEGATIVE = r"neg|negatives?|others?|backgrounds?|bg|false|none|no|0|[负負](?:样本|樣本|例)?|其[他它]|背景|否|[无無]"


def window_network(shape: Sequence[int], classes: int, width: int) -> nn.Module:
    """No layer pads, so a window's score depends on its own pixels alone. The dense layer is written as a
    convolution.
    """

    def layer(inputs: int, outputs: int, size: Any, stride: int = 1) -> list[nn.Module]:
        return [nn.Conv2d(inputs, outputs, size, stride, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()]

    whole_number("width", width, 1, 128), whole_number("size", min(shape[1:]), LEAST_SIDE)
    left = [((side - 4) // 2 + 1 - 2) // 2 - 1 for side in shape[1:]]
    return nn.Sequential(
        *layer(shape[0], width, 4, 2),
        *layer(width, 2 * width, 3),
        nn.MaxPool2d(2),
        *layer(2 * width, 2 * width, 2),
        nn.Conv2d(2 * width, width, left),
        nn.ReLU(),
        nn.Conv2d(width, 1, 1),
    )


class Level(NamedTuple):
    """One size of the scene, with a margin so that a thing may stick out of it a little."""

    pixels: np.ndarray  # Channels first.
    scales: np.ndarray  # Along x and y.
    logits: np.ndarray  # Of the window whose corner is at STRIDE times each row and column.


class Detector(Model):
    """What `train_detector` gives as its `model`. `classes` are the background's name and the thing's."""

    build, chapter = window_network, "vision"

    @property
    def margins(self) -> np.ndarray:
        return np.array(self.shape[:0:-1]) // 5

    def logits(self, pixels: np.ndarray) -> np.ndarray:
        """Of every whole window of each image."""
        rows, columns = ((side - own) // STRIDE + 1 for side, own in zip(pixels.shape[2:], self.shape[1:], strict=True))
        with torch.inference_mode():
            return self.network(floats(pixels))[:, 0, :rows, :columns].cpu().numpy()

    def pyramid(self, scene: Any, smallest: int | None = None, largest: int | None = None) -> Iterator[Level]:
        """`smallest` and `largest` are the heights to look for, in the scene's pixels."""
        image = as_image(scene)
        picture = Image.fromarray(as_pixels(image)).convert("L" if self.shape[0] == 1 else "RGB")
        scale = (
            min(1, LONGEST_SIDE / max(picture.size))
            if smallest is None
            else self.shape[1] / whole_number("smallest", smallest, 1)
        )
        if scale**2 * picture.width * picture.height > 3e7:
            raise InputError(say("Things so small would make the scene too large to search."), "smallest")
        if largest is not None and whole_number("largest", largest, 1) + 0.5 < self.shape[1] / scale:
            raise InputError(
                say("The least height looked for is {height}. Lower it too.", height=round(self.shape[1] / scale)),
                "largest",
            )
        across, down = self.margins
        while self.shape[1] / scale <= (largest or math.inf) + 0.5:
            size = np.rint(np.multiply(picture.size, scale)).astype(int)
            if size.min() < 1 or (size + self.margins < self.shape[:0:-1]).any():
                return
            report(say("Searching at {share:.0%} of the size", share=scale))
            pixels = np.atleast_3d(np.asarray(picture.resize(tuple(size), Image.Resampling.BILINEAR))).transpose(
                2, 0, 1
            )
            pixels = np.pad(pixels, ((0, 0), (down, down), (across, across)), "edge")
            yield Level(pixels, size / picture.size, self.logits(pixels[None])[0])
            scale /= LEVEL_RATIO

    def box_at(self, level: Level, places: np.ndarray) -> np.ndarray:
        """In the scene's own pixels, for the windows at these rows and columns."""
        corners, sizes = (STRIDE * places[:, ::-1] - self.margins) / level.scales, self.shape[:0:-1] / level.scales
        return np.column_stack(
            [corners, np.tile(sizes, (len(places), 1)), expit(level.logits[tuple(places.T)].astype(float))]
        )

    def candidates(self, levels: Sequence[Level], threshold: float) -> np.ndarray:
        """Left, top, width, height and probability, best first."""
        least, found = math.log(in_range("threshold", threshold, 1e-9, 1 - 1e-9) / (1 - threshold)), [np.zeros((0, 5))]
        boxes = np.concatenate(found + [self.box_at(level, np.argwhere(level.logits >= least)) for level in levels])
        return boxes[np.argsort(-boxes[:, 4], kind="stable")[:MOST_CANDIDATES]]

    def detect(
        self,
        scene: Any,
        threshold: float = 0.9,
        iou: float = 0.2,
        smallest: int | None = None,
        largest: int | None = None,
    ) -> np.ndarray:
        """A row for each thing found: left, top, width, height and probability. `threshold` is the least probability,
        `iou` the most overlap, and `smallest` and `largest` the heights to look for.
        """
        boxes = self.candidates(list(self.pyramid(scene, smallest, largest)), threshold)
        return boxes[suppress(boxes, iou)]

    def window_by_window(self, level: Level, places: np.ndarray) -> np.ndarray:
        """The slow way to the logits at these rows and columns."""
        return self.logits(
            np.array(
                [level.pixels[:, row:, column:][:, : self.shape[1], : self.shape[2]] for row, column in STRIDE * places]
            )
        )[:, 0, 0]

    def multiplications(self, shape: Sequence[int]) -> int:
        from torch.utils.flop_counter import FlopCounterMode

        with torch.device("meta"), FlopCounterMode(display=False) as counter:
            window_network(self.shape, 2, **self.design).eval()(torch.empty(1, *shape))
        return counter.get_total_flops() // 2


class Spotting(Task):
    """A window that is off its mark must say no as well. So each example is cut from a patch set among background
    patches: squarely for a yes, and shifted or zoomed for a no.
    """

    def __init__(self, model: Detector, taught: Images, held: Images, positive: int, mirror: bool) -> None:
        self.model, self.held, self.positive, self.mirror = model, held, positive, mirror
        self.things, self.others = (
            torch.tensor(taught.pixels[(taught.labels == positive) == side]) for side in (True, False)
        )
        self.count, self.identity = (
            min(max(2 * len(taught), 1024), 20_000),
            [model.design, mirror, positive, checksum(taught.pixels, taught.labels)],
        )
        self.learners = [Learner("loss", model.network, self.loss, decay=0.05)]

    def batch(self, rows: torch.Tensor, random: torch.Generator, done: float) -> Any:
        count, (channels, height, width) = len(rows), self.model.shape

        def between(low: float, high: float, *shape: int) -> torch.Tensor:
            return low + (high - low) * torch.rand((count, *shape), generator=random)

        kinds = torch.arange(count) % 6  # Two each of things and background; then one shifted and one zoomed.
        tiles = self.others[torch.randint(len(self.others), (count, 3, 3), generator=random)]
        tiles[kinds // 2 != 1, 1, 1] = self.things[
            torch.randint(len(self.things), (int((kinds // 2 != 1).sum()),), generator=random)
        ]
        scenes = tiles.permute(0, 3, 1, 4, 2, 5).reshape(count, channels, 3 * height, 3 * width)
        zooms, shifts, angles = (
            between(-0.12, 0.12).exp(),
            between(-1, 1, 2) * STRIDE * 0.75 / torch.tensor([width, height]),
            between(0, 2 * math.pi),
        )
        far = torch.stack([angles.cos(), angles.sin()], 1) * between(0.25, 0.7, 1)
        shifts = torch.where((kinds[:, None] == 4) | (kinds[:, None] == 3), far, shifts)
        zooms = torch.where((kinds == 5) | (kinds == 3), (between(0.45, 0.9) * between(-1, 1).sign()).exp(), zooms)
        shifts += (kinds[:, None] == 5) * between(-0.25, 0.25, 2)
        moves = torch.zeros(count, 2, 3)
        moves[:, 0, 0], moves[:, 1, 1], moves[:, :, 2] = (
            zooms / 3 * (between(-1, 1).sign() if self.mirror else 1),
            zooms / 3,
            shifts * 2 / 3,
        )
        grid = functional.affine_grid(moves, [count, channels, height, width], align_corners=False)
        cut = functional.grid_sample(scenes.float(), grid, padding_mode="reflection", align_corners=False)
        return floats((cut - 128) * between(0.5, 1.3, 1, 1, 1) + between(90, 160, 1, 1, 1)), (kinds < 2).float().to(
            device()
        )

    def loss(self, batch: Any) -> torch.Tensor:
        return functional.binary_cross_entropy_with_logits(self.model.network(batch[0])[:, 0, 0, 0], batch[1])

    def judge(self) -> float:
        return float(np.mean((self.model.logits(self.held.pixels)[:, 0, 0] > 0) == (self.held.labels == self.positive)))


def train_detector(
    patches: GivenImages,
    positive: str | None = None,
    *,
    size: Any = None,
    width: int = 16,
    mirror: bool = True,
    record: bool = False,
    **settings: Any,
) -> Trained:
    """Train a `Detector`, which is the result's `model`. It takes patches in a folder for each class. All but the
    `positive` class are background; it need not be named if the others have names such as "negative" or "other". The
    `settings` are those of `neural`'s training.
    """
    plan, found = Plan(**settings), as_images(patches, size)
    found = found.joined() if found.test and found.names is not None else found
    if min(found.shape[1:]) < LEAST_SIDE:
        found = found.reshaped(
            (found.shape[0], *(-(-side * LEAST_SIDE // min(found.shape[1:])) for side in found.shape[1:]))
        )
    taught, held = split(found, whole_number("seed", plan.seed))
    others = "|".join(re.escape(name.removesuffix("s")) for name in found.classes)
    is_negative = re.compile(rf"{NEGATIVE}|(?:non|not?|[非无無]|不是)[-_ ]?(?:{others})s?", re.IGNORECASE).fullmatch
    named = [
        name
        for name in found.classes
        if (not is_negative(name) if positive is None else name.casefold() == positive.casefold())
    ]
    if len(named) != 1:
        raise InputError(
            say(
                "Say which class to look for, with --positive. The choices are {choices}.",
                choices=listing(found.classes[:20]),
            ),
            "positive",
        )
    model = Detector(found.shape, ["", named[0]], {"width": width}, plan.seed)
    task = Spotting(model, taught, held, found.classes.index(named[0]), mirror)
    history = fit(task, plan.filled(task.count, 60_000, 30, 48, 5e-3))
    result = Trained(model, history, {"held_out": task.judge()})
    if not record:
        return result
    from tuiyan.vision.explain.detection import explain_training

    return dataclasses.replace(result, working=explain_training(result, len(task.things), len(task.others)))


def load(path: PathOrSource) -> Detector:
    """The detector that `Detector.save` wrote."""
    kind, stored = read_model(source := Source.open(path))
    if kind != "vision.Detector":
        raise source.error(say("This file holds a {kind}, which cannot be used here.", kind=quoted(kind)))
    return restored(Detector, stored, source)
