"""The shape, neurons, parameters and connections of each layer. A bias counts as a connection, as LeCun counts it."""

import math
import re
import unicodedata
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from tuiyan.core.errors import InputError, quoted, suggestion
from tuiyan.core.language import Text, say, sentences
from tuiyan.neural.filtering import output_length
from tuiyan.working.formulas import Formula, formula, joined

if TYPE_CHECKING:
    from tuiyan.working import Working

Shape = tuple[int, ...]  # Channels, rows and columns; or just a length.
PRESETS = {
    "lenet5": "input 32x32; C1: conv 6 5x5; S2: subsample 2; C3: conv 16 5x5 from 6*3+9*4+1*6; S4: subsample 2; "
    "C5: conv 120 5x5; F6: dense 84",
    "lenet5-modern": "input 32x32; conv 6 5x5; pool 2; conv 16 5x5; pool 2; dense 120; dense 84; dense 10",
    "alexnet": "input 227x227x3; conv 96 11x11 stride 4; pool 3 stride 2; conv 256 5x5 pad 2; pool 3 stride 2; "
    "conv 384 3x3 pad 1; conv 384 3x3 pad 1; conv 256 3x3 pad 1; pool 3 stride 2; dense 4096; dense 4096; dense 1000",
    "vgg16": "input 224x224x3; "
    + "".join(
        f"conv {maps} 3x3 same; " * count + "pool 2; "
        for maps, count in ((64, 2), (128, 2), (256, 3), (512, 3), (512, 3))
    )
    + "dense 4096; dense 4096; dense 1000",
}
KINDS = {
    spelling: spellings.split()[0]
    for spellings in (
        "input 输入 輸入",
        "conv convolution 卷积 卷積",
        "pool maxpool avgpool 池化",
        "subsample 下采样 下採樣",
        "dense fc linear 全连接 全連接",
        "batchnorm bn",
        "globalpool gap",
        "flatten",
        "relu sigmoid tanh softmax dropout",
    )
    for spelling in spellings.split()
}
OPTIONS = r"\b(stride|s|padding|pad|p|groups)\s*=?\s*(\d{1,6})\b|\b(same|valid|nobias)\b|\bfrom ([\d*+ ]{1,200})"
MOST_LAYERS = 2000


class Layer(NamedTuple):
    name: str
    shape: Shape
    neurons: int
    parameters: int
    connections: int
    formulas: tuple[Formula, ...] = ()


@dataclass(frozen=True)
class Counted:
    layers: list[Layer]
    neurons: int
    parameters: int
    connections: int
    working: "Working | None" = field(default=None, repr=False, compare=False)


def count(network: Any, input_shape: Shape | None = None, *, record: bool = False) -> Counted:
    """The `neurons`, `parameters` and `connections` of a network, in all and for each of its `layers`.

    Give a preset, a list such as "input 28x28; conv 6 5x5; pool 2; dense 10", or a PyTorch module with the
    `input_shape` of one example. Typed inputs are rows × columns × channels; shapes in Python have channels first.
    """
    if isinstance(network, str):
        layers = _typed(PRESETS.get(network.strip().lower().replace("lenet-5", "lenet5"), network))
    else:
        from tuiyan.neural.deep.tracing import traced

        layers = traced(network, input_shape)
    neurons, parameters, connections = (
        sum(getattr(layer, name) for layer in layers[1:]) for name in Layer._fields[2:5]
    )
    found = Counted(layers, neurons, parameters, connections)
    if not record:
        return found
    from tuiyan.neural.explain.counting import explain

    return replace(found, working=explain(found))


def convolution(
    name: str,
    before: Shape,
    maps: int,
    kernel: Shape,
    stride: Shape,
    padding: Shape,
    has_bias: bool,
    table: list[tuple[int, int]],
) -> Layer:
    """`table` has pairs: so many maps each read so many of the maps before."""
    shape, sizes = _slid(before, maps, kernel, stride, padding)
    parameters = sum(count * (math.prod(kernel) * inputs + has_bias) for count, inputs in table)
    each = r"? \times (? \times ? \times ? + 1)" if has_bias else r"? \times ? \times ? \times ?"
    terms = joined("+", (formula(each, count, *kernel, inputs) for count, inputs in table))
    connections = parameters * shape[1] * shape[2]
    links = formula(r"c = ? \times ? \times ? = ?", parameters, *shape[1:], connections)
    return Layer(
        name, shape, math.prod(shape), parameters, connections, (*sizes, formula("p = ? = ?", terms, parameters), links)
    )


def pooling(name: str, before: Shape, kernel: Shape, stride: Shape, padding: Shape, is_trained: bool) -> Layer:
    """The original LeNet's has a weight and a bias for each map."""
    shape, sizes = _slid(before, before[0], kernel, stride, padding)
    neurons, parameters = math.prod(shape), 2 * before[0] * is_trained
    connections = neurons * (math.prod(kernel) + is_trained)
    links = formula(
        r"c = (? \times ? + 1) \times ? = ?" if is_trained else r"c = ? \times ? \times ? = ?",
        *kernel,
        neurons,
        connections,
    )
    own = formula(r"p = 2 \times ? = ?", before[0], parameters) if is_trained else formula("p = 0")
    return Layer(name, shape, neurons, parameters, connections, (*sizes, own, links))


def dense(name: str, inputs: int, units: int, has_bias: bool) -> Layer:
    total = (inputs + has_bias) * units
    sum_ = formula(r"p = c = (? + 1) \times ? = ?" if has_bias else r"p = c = ? \times ? = ?", inputs, units, total)
    return Layer(name, (units,), units, total, total, (sum_,))


def normalisation(name: str, shape: Shape) -> Layer:
    return Layer(name, shape, 0, 2 * shape[0], 0, (formula(r"p = 2 \times ? = ?", shape[0], 2 * shape[0]),))


def _slid(before: Shape, maps: int, kernel: Shape, stride: Shape, padding: Shape) -> tuple[Shape, list[Formula]]:
    if len(before) != 3:
        raise InputError(say("its input is flat, but it needs rows and columns"))
    sides = list(zip(before[1:], kernel, stride, padding, strict=True))
    shape = (maps, *(output_length(*side) for side in sides))
    if min(shape) < 1:
        raise InputError(say("its window is larger than its input, {shape}", shape=written(before)))
    sizes = [
        formula(r"\lfloor (? + 2 \times ? - ?) / ? \rfloor + 1 = ?", n, p, k, s, output_length(n, k, s, p))
        for n, k, s, p in dict.fromkeys(sides)
    ]
    return shape, [*sizes, formula(r"n = ? \times ? \times ? = ?", *shape[1:], maps, math.prod(shape))]


def written(shape: Shape) -> str:
    return "×".join(map(str, (*shape[1:], shape[0])))


def _typed(text: str) -> list[Layer]:
    text = unicodedata.normalize("NFKC", text).replace("×", "x")
    if re.fullmatch(r"\s*\d+(\s*[-,; ]\s*\d+)+\s*", text[:2000]):  # Such as 784-100-10.
        text = "input " + "; dense ".join(re.findall(r"\d+", text))
    lines = [
        line.strip()
        for line in re.split(r"[;\n]|->|→|,(?=\s*[^\W\d])(?!\s*(?:stride|pad|same|valid|groups|nobias|[sp]\b))", text)
        if line.strip()
    ]
    if not 0 < len(lines) <= MOST_LAYERS:
        raise InputError(say("Give from 1 to {most:,} layers.", most=MOST_LAYERS), "layers")
    layers: list[Layer] = []
    for number, line in enumerate(lines, 1):
        try:
            layers += _layer(line[:400], layers[-1].shape if layers else None)
        except InputError as error:
            raise InputError(
                say("Layer {number}, {layer}: {cause}.", number=number, layer=quoted(line), cause=error.message),
                "layers",
            ) from None
    return layers


def _layer(line: str, before: Shape | None) -> list[Layer]:
    label, _, rest = line.rpartition(":")
    word, rest = re.findall(r"([^\W\d]*)(?:2d\b)?(.*)", rest.strip().lower(), re.DOTALL)[0]
    name, kind = (label.strip() or line)[:40], KINDS.get(word)
    if kind is None or (kind == "input") != (before is None):
        hint: Text | None = suggestion(word, [*KINDS, *PRESETS]) if kind is None else None
        raise InputError(
            sentences(hint, say("begin with input, then use conv, pool, subsample, batchnorm, globalpool or dense"))
        )
    found = re.findall(OPTIONS, rest)
    options = {key[0]: int(value) for key, value, _, _ in found if key} | {flag: 1 for _, _, flag, _ in found if flag}
    rest = re.sub(OPTIONS, " ", rest)
    numbers = [int(each) for each in re.findall(r"\d{1,9}", rest)]
    wanted = {"input": (1, 2, 3), "conv": (2, 3), "pool": (1, 2), "subsample": (1, 2), "dense": (1,)}.get(kind)
    if wanted and (
        len(numbers) not in wanted
        or re.search(r"[^\d\sx*@,()]|\d{10}", rest)
        or 0 in (*numbers, options.get("s"), options.get("g"))
    ):
        raise InputError(say("write it like input 32x32x3, conv 16 5x5 stride 1 pad 2, pool 2 or dense 10"))
    if before is None:
        shape = (numbers[0],) if len(numbers) == 1 else (numbers[2] if len(numbers) == 3 else 1, *numbers[:2])
        if len(numbers) == 3 and numbers[0] in (1, 3) and numbers[1] == numbers[2] > 3:  # PyTorch's order.
            shape = tuple(numbers)
        return [Layer(name, shape, math.prod(shape), 0, 0)]
    if kind in ("conv", "pool", "subsample"):
        kernel = (numbers[kind == "conv"], numbers[-1])
        stride = (options["s"],) * 2 if "s" in options else (1, 1) if kind == "conv" else kernel
        if "same" in options and not (kernel[0] % 2 and kernel[1] % 2):
            raise InputError(say("same needs a window of odd size"))
        padding = (kernel[0] // 2, kernel[1] // 2) if "same" in options else (options.get("p", 0),) * 2
        if kind != "conv":
            return [pooling(name, before, kernel, stride, padding, kind == "subsample")]
        table = _table("".join(each[3] for each in found), numbers[0], before[0], options.get("g", 1))
        return [convolution(name, before, numbers[0], kernel, stride, padding, "nobias" not in options, table)]
    if kind == "dense":
        return [dense(name, math.prod(before), numbers[0], "nobias" not in options)]
    if kind == "globalpool":
        return [pooling(name, before, before[1:], (1, 1), (0, 0), False)]
    if kind == "flatten":
        return [Layer(name, (math.prod(before),), 0, 0, 0)]
    return [normalisation(name, before)] * (kind == "batchnorm")


def _table(text: str, maps: int, channels: int, groups: int) -> list[tuple[int, int]]:
    table = (
        [(int(count), int(inputs)) for count, inputs in re.findall(r"(\d+) *\* *(\d+)", text)]
        if text
        else [(maps, channels // groups)]
    )
    if (
        sum(count for count, _ in table) != maps
        or any(not 0 < n <= channels for _, n in table)
        or channels % groups
        or maps % groups
    ):
        raise InputError(
            say("its {maps} maps cannot be joined to {channels} channels in that way", maps=maps, channels=channels)
        )
    return table
