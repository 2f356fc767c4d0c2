"""Convolutional classifiers. Each is a `body`, which gives features, and a linear `head`."""

from collections import OrderedDict
from collections.abc import Sequence
from typing import Any

import torch
from torch import nn

from tuiyan.core.errors import one_of, whole_number


def conv(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)


def unit(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(conv(inputs, outputs, size, stride), nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


def lenet(shape: Sequence[int]) -> tuple[nn.Module, int]:
    """Today's LeNet-5, with ReLU and max pooling. A small image is padded out to LeCun's 32 × 32."""
    padding = [max(33 - side, 0) // 2 for side in shape[1:]]
    rows, columns = (((side + 2 * pad - 4) // 2 - 4) // 2 for side, pad in zip(shape[1:], padding, strict=True))
    layers = OrderedDict(
        C1=nn.Conv2d(shape[0], 6, 5, padding=padding),
        S2=nn.MaxPool2d(2),
        relu2=nn.ReLU(),  # After the pooling it gives the same, for a quarter of the work.
        C3=nn.Conv2d(6, 16, 5),
        S4=nn.MaxPool2d(2),
        relu4=nn.ReLU(),
        flat=nn.Flatten(),
        C5=nn.Linear(16 * rows * columns, 120),
        relu5=nn.ReLU(),
        F6=nn.Linear(120, 84),
        relu6=nn.ReLU(),
    )
    return nn.Sequential(layers), 84


class Inception(nn.Module):
    """Four views of the same maps, side by side. The 1 × 1 convolutions keep the larger ones cheap."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        part = outputs // 8
        self.ones = unit(inputs, 2 * part, 1)
        self.threes = nn.Sequential(unit(inputs, 2 * part, 1), unit(2 * part, 4 * part, 3))
        self.fives = nn.Sequential(unit(inputs, part, 1), unit(part, part, 5))
        self.pooled = nn.Sequential(nn.MaxPool2d(3, 1, 1), unit(inputs, part, 1))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.cat([self.ones(x), self.threes(x), self.fives(x), self.pooled(x)], dim=1)


def googlenet(shape: Sequence[int], width: int) -> tuple[nn.Module, int]:
    width = -(-width // 4) * 4
    layers = OrderedDict(
        stem=unit(shape[0], width, 5, _stem_stride(shape)),
        pool1=nn.MaxPool2d(2),
        inception1=Inception(width, 2 * width),
        inception2=Inception(2 * width, 4 * width),
        pool2=nn.MaxPool2d(2),
        inception3=Inception(4 * width, 8 * width),
        inception4=Inception(8 * width, 8 * width),
        average=nn.AdaptiveAvgPool2d(1),
        flat=nn.Flatten(),
    )
    return nn.Sequential(layers), 8 * width


def _stem_stride(shape: Sequence[int]) -> int:
    return max(1, round((shape[1] * shape[2]) ** 0.5 / 32))


class Block(nn.Module):
    """relu(x + F(x)), or without the skip, relu(F(x)). Its parts are named as in timm, so that its weights fit."""

    def __init__(
        self, inputs: int, outputs: int, stride: int = 1, has_skip: bool = True, is_bottleneck: bool = False
    ) -> None:
        super().__init__()
        narrow = outputs // 4
        parts = (
            [conv(inputs, narrow, 1), conv(narrow, narrow, 3, stride), conv(narrow, outputs, 1)]
            if is_bottleneck
            else [conv(inputs, outputs, 3, stride), conv(outputs, outputs, 3)]
        )
        self.has_skip, self.pairs = has_skip, [(part, nn.BatchNorm2d(part.out_channels)) for part in parts]
        for number, (part, norm) in enumerate(self.pairs, 1):
            self.add_module(f"conv{number}", part)
            self.add_module(f"bn{number}", norm)
        is_changed = has_skip and (stride > 1 or inputs != outputs)
        self.downsample = (
            nn.Sequential(conv(inputs, outputs, 1, stride), nn.BatchNorm2d(outputs)) if is_changed else nn.Identity()
        )

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        y = x
        for number, (part, norm) in enumerate(self.pairs):
            y = norm(part(y.relu_() if number else y))
        return (y.add_(self.downsample(x)) if self.has_skip else y).relu_()


def _stages(width: int, blocks: Sequence[int], has_skips: bool, is_bottleneck: bool) -> tuple[dict[str, Any], int]:
    """Each after the first halves the sides and doubles the maps."""
    layers, inputs = {}, width
    for stage, count in enumerate(blocks):
        outputs, first = width * 2**stage * 4**is_bottleneck, 2 if stage else 1
        parts = [
            Block(outputs if n else inputs, outputs, 1 if n else first, has_skips, is_bottleneck) for n in range(count)
        ]
        layers[f"layer{stage + 1}"], inputs = nn.Sequential(*parts), outputs
    return layers | {"average": nn.AdaptiveAvgPool2d(1), "flat": nn.Flatten()}, inputs


def resnet(shape: Sequence[int], width: int, depth: int, has_skips: bool) -> tuple[nn.Module, int]:
    """He and others' network for small images, of depth 6n + 2."""
    stride = _stem_stride(shape)
    layers, features = _stages(width, [(depth - 2) // 6] * 3, has_skips, False)
    return nn.Sequential(OrderedDict(stem=unit(shape[0], width, 2 * stride + 1, stride), **layers)), features


def imagenet_resnet(blocks: Sequence[int], is_bottleneck: bool) -> tuple[nn.Module, int]:
    layers, features = _stages(64, [whole_number("blocks", count, 1, 64) for count in blocks[:4]], True, is_bottleneck)
    stem = OrderedDict(
        conv1=conv(3, 64, 7, 2), bn1=nn.BatchNorm2d(64), relu=nn.ReLU(inplace=True), pool=nn.MaxPool2d(3, 2, 1)
    )
    return nn.Sequential(OrderedDict(**stem, **layers)), features


class ConvNet(nn.Module):
    """`mean` and `spread` standardize each channel first."""

    def __init__(
        self,
        shape: Sequence[int],
        classes: int,
        network: str,
        width: int = 16,
        depth: int = 8,
        blocks: Sequence[int] = (),
        is_bottleneck: bool = False,
    ) -> None:
        super().__init__()
        whole_number("width", width, 1, 256)
        if network == "lenet":
            self.body, features = lenet(shape)
        elif network == "inception":
            self.body, features = googlenet(shape, width)
        elif network == "imagenet":
            self.body, features = imagenet_resnet(blocks, is_bottleneck)
        else:
            has_skips = one_of("network", network, ["lenet", "inception", "resnet", "plain"]) == "resnet"
            depth = depth if depth in range(8, 303, 6) else one_of("depth", depth, [8, 14, 20, 26, 32, 44, 56, 110])
            self.body, features = resnet(shape, width, depth, has_skips)
        self.head = nn.Linear(features, classes)
        self.register_buffer("mean", torch.zeros(shape[0], 1, 1))
        self.register_buffer("spread", torch.ones(shape[0], 1, 1))

    def features(self, x: torch.Tensor) -> torch.Tensor:
        return self.body((x - self.mean) / self.spread)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.head(self.features(x))
