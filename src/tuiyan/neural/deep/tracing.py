"""Watching an example go through a PyTorch module: to count its layers, or to see its feature maps."""

import contextlib
import math
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import nn

from tuiyan.core.errors import InputError, quoted, whole_number
from tuiyan.core.language import say
from tuiyan.neural import counting
from tuiyan.neural.counting import Layer, Shape


@contextlib.contextmanager
def _watched(network: nn.Module, see: Callable[[str, Any, Any, Any], None]) -> Iterator[list[str]]:
    """Yields the names of the modules that have begun but not ended. The network is left as it was."""
    inside: list[str] = []
    modes = {module: module.training for module in network.modules()}

    def after(module: nn.Module, inputs: Any, output: Any) -> None:
        see(inside.pop(), module, inputs[0] if inputs else None, output[0] if isinstance(output, tuple) else output)

    with contextlib.ExitStack() as hooks, torch.no_grad():
        for name, module in network.eval().named_modules():
            label = name.removeprefix("body.") or type(module).__name__
            hooks.enter_context(module.register_forward_pre_hook(lambda *_, label=label: inside.append(label)))
            hooks.enter_context(module.register_forward_hook(after))
            hooks.callback(setattr, module, "training", modes[module])
        yield inside


def traced(network: Any, input_shape: Shape | None) -> list[Layer]:
    if not isinstance(network, nn.Module) or not input_shape:
        raise InputError(say("Give a list of layers, or a PyTorch module and the shape of one input."), "network")
    shape = tuple(whole_number("input_shape", side, 1, 10**6) for side in input_shape)
    layers, seen = [Layer("input", shape, math.prod(shape), 0, 0)], set[int]()

    def see(name: str, module: nn.Module, x: Any, y: Any) -> None:
        fresh = [each for each in module.parameters(recurse=True) if id(each) not in seen]
        seen.update(map(id, fresh))
        own = sum(each.numel() for each in fresh)
        after = tuple(y.shape[1:]) if isinstance(y, torch.Tensor) and y.ndim > 1 else (1,)
        layer = _known(name, module, tuple(x.shape[1:])) if isinstance(x, torch.Tensor) else None
        if layer and layer.shape == after and layer.parameters == own:
            layers.append(layer)
        elif layer or own:  # Shared weights, or a kind with no formula here.
            uses = (
                own * math.prod(after[1:])
                if isinstance(module, nn.modules.conv._ConvNd)
                else layer.connections
                if layer
                else 0
            )
            layers.append(Layer(name, after, math.prod(after), own, uses))

    like = next(network.parameters(), torch.zeros(1))
    with _watched(network, see) as inside:
        try:
            network(torch.zeros(1, *shape, dtype=like.dtype, device=like.device))
        except (RuntimeError, ValueError, IndexError) as error:
            message = say(
                "Layer {layer} does not fit what it is given: {cause}",
                layer=quoted(inside[-1] if inside else ""),
                cause=str(error)[:300],
            )
            raise InputError(message, "network") from None
    return layers


def _known(name: str, module: Any, before: Shape) -> Layer | None:
    def pair(value: Any) -> Shape:
        return (value, value) if isinstance(value, int) else tuple(value)

    if isinstance(module, nn.Conv2d):
        maps, kernel, padding = module.out_channels, module.kernel_size, module.padding
        padding = [side // 2 * (padding == "same") for side in kernel] if isinstance(padding, str) else padding
        table = [(maps, module.in_channels // module.groups)]
        return counting.convolution(
            name, before, maps, kernel, module.stride, pair(padding), module.bias is not None, table
        )
    if isinstance(module, nn.MaxPool2d | nn.AvgPool2d):
        return counting.pooling(
            name, before, pair(module.kernel_size), pair(module.stride), pair(module.padding), False
        )
    if isinstance(module, nn.AdaptiveAvgPool2d) and pair(module.output_size) == (1, 1):
        return counting.pooling(name, before, before[1:], (1, 1), (0, 0), False)
    if isinstance(module, nn.Linear):
        return counting.dense(name, module.in_features, module.out_features, module.bias is not None)
    return counting.normalisation(name, before) if isinstance(module, nn.BatchNorm1d | nn.BatchNorm2d) else None


def feature_maps(network: Any, image: torch.Tensor) -> dict[str, Any]:
    """What each part of a ConvNet's body gives, where that is still maps."""
    found = {}

    def see(name: str, module: nn.Module, x: Any, y: Any) -> None:
        if (
            module in network.body.children()
            and y.ndim == 4
            and y.shape[2] > 1
            and not isinstance(module, nn.ReLU | nn.BatchNorm2d)
        ):
            found[name] = y[0].float().cpu().numpy().copy()

    with _watched(network, see):
        network(image)
    return found
