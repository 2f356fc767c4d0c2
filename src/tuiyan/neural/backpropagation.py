"""Backpropagation for one example, from given weights, with every figure that an exam asks for."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_args

import numpy as np

from tuiyan.core.errors import InputError, in_range, one_of
from tuiyan.core.language import say
from tuiyan.files.matrices import as_array, read_matrices
from tuiyan.neural.autodiff import Tensor, as_tensor, chances
from tuiyan.neural.neurons import Name, activation_name

if TYPE_CHECKING:
    from tuiyan.working import Working

Loss = Literal["half-squared", "squared", "cross-entropy"]


class Layer(NamedTuple):
    """A row of weights belongs to one neuron. δ is ∂loss / ∂net input."""

    weights: np.ndarray
    biases: np.ndarray | None
    activation: str
    nets: np.ndarray
    outputs: np.ndarray
    deltas: np.ndarray
    gradients: np.ndarray
    new_weights: np.ndarray
    new_biases: np.ndarray | None


@dataclass(frozen=True)
class Pass:
    layers: list[Layer]
    loss: float
    new_loss: float  # With the new weights.
    working: "Working | None" = field(default=None, repr=False, compare=False)


def backpropagate(
    inputs: Any,
    weights: str | Sequence[Any],
    target: Any,
    biases: str | Sequence[Any] | None = None,
    *,
    activation: Name = "sigmoid",
    output: Name | None = None,
    loss: Loss = "half-squared",
    rate: float = 0.5,
    record: bool = False,
) -> Pass:
    """One example forward and backward, and one update. `weights` has a matrix for each layer, with a row for each
    neuron.

    The last layer's activation is `output`, by default the same as the others; under cross-entropy it is a sigmoid
    for one neuron and a softmax for several. The result has the `loss`, the `new_loss`, and `layers`, each with its
    `nets`, `outputs`, `deltas` (∂loss / ∂net), `gradients`, `new_weights` and `new_biases`.
    """
    x, t = as_array(inputs, "inputs", 1), as_array(target, "target", 1)
    W, b = read_layers(weights, "weights", 2), read_layers(biases, "biases", 1) if biases is not None else None
    check_shapes(len(x), W, b, len(t))
    names = [activation_name(activation)] * (len(W) - 1) + [activation_name(output or activation, "output")]
    if one_of("loss", loss, get_args(Loss)) == "cross-entropy":
        if (
            output not in (None, "sigmoid")
            or t.min() < 0
            or t.max() > 1
            or (len(t) > 1 and (output or abs(t.sum() - 1) > 1e-9))
        ):
            raise InputError(
                say("Cross-entropy needs one sigmoid output, or a softmax with targets that sum to 1."), "loss"
            )
        names[-1] = "softmax" if len(t) > 1 else "sigmoid"
    rate = in_range("rate", rate, 0, 1e12)
    with np.errstate(all="ignore"):
        layers, before = _one_pass(x, W, b, t, names, loss, rate)
        after = _one_pass(
            x,
            [each.new_weights for each in layers],
            [each.new_biases for each in layers] if b else None,
            t,
            names,
            loss,
            0,
        )[1]
    if not np.isfinite([before, after]).all():
        raise InputError(say("The numbers grow too large to work with."), "weights")
    found = Pass(layers, before, after)
    if not record:
        return found
    from tuiyan.neural.explain.backpropagation import explain

    return replace(found, working=explain(x, t, loss, rate, found))


def _one_pass(x: Any, W: Any, b: Any, t: Any, names: list[str], loss: Loss, rate: float) -> tuple[list[Layer], float]:
    a, parts = as_tensor(x), []
    for number, name in enumerate(names):
        w = Tensor(W[number])
        z = w @ a + b[number] if b else w @ a
        a = Tensor(chances(z.value[None])[0]) if name == "softmax" else z.through(name)
        parts.append((w, b[number] if b else None, name, z, a))
    total = z.reshape(1, -1).cross_entropy(t[None]) if loss == "cross-entropy" else a.reshape(1, -1).squared_error(t)
    total = total * 2 if loss == "squared" else total
    total.backward()
    return [
        Layer(
            w.value, bias, name, z.value, a.value, z.grad, w.grad, w.value - rate * w.grad, b and bias - rate * z.grad
        )
        for w, bias, name, z, a in parts
    ], float(total.value)


def read_layers(given: Any, field: str, dimensions: int) -> list[np.ndarray]:
    parts = read_matrices(given, field) if isinstance(given, str) else given if np.iterable(given) else []
    return [as_array(part, field, dimensions) for part in parts] or [as_array([], field, dimensions)]


def check_shapes(width: int, W: list[np.ndarray], b: list[np.ndarray] | None, targets: int) -> None:
    if b and len(b) != len(W):
        raise InputError(
            say("There are weights for {weights} layers, but biases for {biases}.", weights=len(W), biases=len(b)),
            "biases",
        )
    for number, w in enumerate(W, 1):
        if w.shape[1] != width:
            message = say(
                "Layer {layer} gets {inputs} inputs, but each of its neurons has {weights} weights. "
                "Give a row for each neuron.",
                layer=number,
                inputs=width,
                weights=w.shape[1],
            )
            raise InputError(message, "weights")
        width = len(w)
        if b and len(b[number - 1]) != width:
            message = say(
                "Layer {layer} has {neurons} {neurons:neuron|neurons} but {count} {count:bias|biases}.",
                layer=number,
                neurons=width,
                count=len(b[number - 1]),
            )
            raise InputError(message, "biases")
    if targets != width:
        raise InputError(
            say("Layer {layer} has {neurons} neurons but {count} targets.", layer=len(W), neurons=width, count=targets),
            "target",
        )
