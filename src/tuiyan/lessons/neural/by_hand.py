"""What exams ask for by hand: `graph`, `backprop`, `conv`, `pool` and `count`."""

import re
import unicodedata
from typing import Annotated, Any

from tuiyan import neural
from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import Language, say
from tuiyan.files.matrices import as_array
from tuiyan.files.source import PathOrSource
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Edit, Lesson, Report, Typed
from tuiyan.lessons.neural.options import ACTIVATION, INPUTS, RATE, with_cell
from tuiyan.neural.backpropagation import Loss
from tuiyan.neural.convolution import Pooling
from tuiyan.neural.explain.backpropagation import explain_graph
from tuiyan.neural.expressions import differentiate
from tuiyan.neural.neurons import Name

WEIGHTS = About(say("Weights"), say("A row for each neuron, with ; between rows and | between layers."))
BIASES = About(say("Biases"), say("With | between layers. By default there are none."))
LOSS = About(
    say("Loss"),
    titles={
        "half-squared": say("Half the squared error"),
        "squared": say("Squared error"),
        "cross-entropy": say("Cross-entropy"),
    },
    per_side=True,
)
OUTPUT = About(
    say("Activation of the output"), say("By default, the same as the others."), titles=ACTIVATION.titles, advanced=True
)
MATRIX = About(say("Input"), say("With ; between rows."), positional=True)
UPSTREAM = About(say("Gradient at the output"), say("By default, all ones."), advanced=True)
STRIDE = About(say("Stride"), per_side=True)
LAYERS = About(
    say("Layers"),
    say("Such as input 32x32x3; conv 16 5x5 pad 2; pool 2; dense 10. Or lenet5, lenet5-modern, alexnet or vgg16."),
    positional=True,
)
EXAMPLES = {
    "weights": "0.2 -0.4; 0.7 0.1 | 0.6 -0.3",
    "matrix": "1 2 0 1; 0 1 3 1; 2 1 0 0; 1 0 1 2",
    "kernel": "1 0; -1 2",
}


def _report(found: Any) -> Report:
    return Report(found, found.working)


def graph(
    expression: Annotated[str, About(say("Expression"), positional=True)] = "(x + y) * max(x, z)",
    *,
    at: Annotated[str, About(say("Values of the variables"), say("Such as x=1, y=2."))] = "x=2, y=1, z=-3",
    record: bool = False,
    language: Language = "en",
) -> Report:
    values = {}
    for item in (
        re.sub(r"\s*=\s*", "=", unicodedata.normalize("NFKC", at[:2000])).replace(",", " ").replace(";", " ").split()
    ):
        name, _, value = item.partition("=")
        if not name.isidentifier() or not value:
            raise InputError(say("Expected a value such as x=1, not {value}.", value=quoted(item)), "at")
        values[name] = as_array(value, "at", 1)[0]
    result = differentiate(expression, values)
    slopes = {each.name: each.grad for each in result.history() if not each.links and not each.is_constant}
    return Report({"value": result.value, "gradients": slopes}, explain_graph(result))


def backprop(
    *,
    inputs: Annotated[str, INPUTS] = "1, 0.5",
    weights: Annotated[str, WEIGHTS] = EXAMPLES["weights"],
    biases: Annotated[str | None, BIASES] = None,
    target: Annotated[str, About(say("Target"))] = "1",
    activation: Annotated[Name, ACTIVATION] = "sigmoid",
    loss: Annotated[Loss, LOSS] = "half-squared",
    rate: Annotated[float, RATE] = 0.5,
    output: Annotated[Name | None, OUTPUT] = None,
    record: bool = False,
    language: Language = "en",
) -> Report:
    return _report(
        neural.backpropagate(
            inputs,
            weights,
            target,
            biases or None,
            activation=activation,
            output=output,
            loss=loss,
            rate=rate,
            record=True,
        )
    )


def conv(
    matrix: Annotated[str, MATRIX] = EXAMPLES["matrix"],
    *,
    kernel: Annotated[str, About(say("Kernel"))] = EXAMPLES["kernel"],
    bias: Annotated[float, About(say("Bias"))] = 0,
    stride: Annotated[int, STRIDE] = 1,
    padding: Annotated[int, About(say("Padding"), per_side=True)] = 0,
    flip: Annotated[bool, About(say("Flip the kernel"), say("As in signal processing."), advanced=True)] = False,
    upstream: Annotated[str | None, UPSTREAM] = None,
    record: bool = False,
    language: Language = "en",
) -> Report:
    return _report(
        neural.convolve(
            matrix, kernel, bias, stride=stride, padding=padding, flip=flip, upstream=upstream or None, record=True
        )
    )


def pool(
    matrix: Annotated[str, MATRIX] = EXAMPLES["matrix"],
    *,
    size: Annotated[int, About(say("Window"))] = 2,
    kind: Annotated[
        Pooling, About(say("Kind"), titles={"max": say("Largest"), "average": say("Mean")}, per_side=True)
    ] = "max",
    stride: Annotated[int | None, STRIDE] = None,
    upstream: Annotated[str | None, UPSTREAM] = None,
    record: bool = False,
    language: Language = "en",
) -> Report:
    return _report(neural.pool(matrix, size, kind, stride=stride, upstream=upstream or None, record=True))


def _set_number(values: dict[str, Any], edit: Edit, language: Language) -> Typed:
    kind, place = edit.target(0)
    field, place = ("weights", [place[0] - 1, *place[1:]]) if kind == "weight" else (kind, [0, *place])
    return with_cell(values.get(field, EXAMPLES[field]), field, place, edit)


def count(
    layers: Annotated[str, LAYERS] = "lenet5",
    *,
    model: Annotated[
        PathOrSource | None,
        About(say("Model file"), say("A classifier from neural train, in place of the layers."), advanced=True),
    ] = None,
    record: bool = False,
    language: Language = "en",
) -> Report:
    if model:
        from tuiyan.neural.deep.transfer import donor_of

        found = neural.count((loaded := donor_of(model)).network, loaded.shape, record=True)
    else:
        found = neural.count(layers, record=True)
    assert found.working
    rows = [{name: value for name, value in layer._asdict().items() if name != "formulas"} for layer in found.layers]
    return Report(
        {"layers": rows, "neurons": found.neurons, "parameters": found.parameters, "connections": found.connections},
        found.working,
    )


GRAPH = Lesson(
    graph,
    title=say("A computational graph"),
    summary=say("Differentiate an expression by the chain rule, node by node."),
    idea=say(
        "Each operation knows only its own derivative. Multiplying them backwards from the result "
        "gives every gradient in one pass."
    ),
    to_try=say("Why does z get no gradient? Then try sigmoid(x*y + z)."),
    example=lambda language: {"expression": "(x + y) * max(x, z)", "at": "x=2, y=1, z=-3"},
)
BACKPROP = Lesson(
    backprop,
    title=say("Backpropagation"),
    summary=say("Net inputs, activations, δ, gradients and new weights, from given weights."),
    idea=say(
        "The error at the output is handed back along the same weights that made it. Each neuron's "
        "share of the blame is its δ."
    ),
    to_try=say("Click a weight to change it. Set them all to 0.5: can the two hidden neurons ever come to differ?"),
    example=lambda language: {"inputs": "1, 0.5", "weights": EXAMPLES["weights"], "target": "1"},
    edit=_set_number,
    rival={"loss": "cross-entropy"},
)
CONV = Lesson(
    conv,
    title=say("Convolution"),
    summary=say("Slide a kernel over a small matrix, forward and backward."),
    idea=say(
        "The same few weights are used at every place. So they learn from every place, and find "
        "their pattern wherever it is."
    ),
    to_try=say("Click a number to change it. With the kernel 1 0 -1; 1 0 -1; 1 0 -1, which padding keeps the size?"),
    example=lambda language: {"matrix": EXAMPLES["matrix"], "kernel": EXAMPLES["kernel"]},
    edit=_set_number,
    rival={"stride": "2"},
)
POOL = Lesson(
    pool,
    title=say("Pooling"),
    summary=say("Shrink a small matrix, forward and backward."),
    idea=say("Pooling keeps whether a pattern was found, and forgets just where."),
    to_try=say("Move the 3 within its window. What changes in the output, and what in the gradient?"),
    example=lambda language: {"matrix": EXAMPLES["matrix"]},
    edit=_set_number,
    rival={"kind": "average"},
)
COUNT = Lesson(
    count,
    title=say("Counting a network"),
    summary=say("Each layer's shape, neurons, parameters and connections."),
    idea=say(
        "A convolution shares its weights, so it has many connections but few parameters. A dense "
        "layer has one parameter for each connection."
    ),
    to_try=say("Try vgg16. Which layers hold most of the parameters, and which do most of the work?"),
    example=lambda language: {"layers": "lenet5"},
)
