"""Activation functions, each beside its derivative, and the single neuron."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_args

import numpy as np

from tuiyan.core.errors import InputError, in_range, one_of, whole_number
from tuiyan.core.language import say
from tuiyan.files.matrices import as_array

if TYPE_CHECKING:
    from tuiyan.working import Working

Name = Literal["sigmoid", "tanh", "relu", "leaky-relu", "softplus", "identity"]
Kind = Literal["binary", "analogue", "stochastic"]
LEAK, DRAWS = 0.01, 20


class Activation(NamedTuple):
    function: Callable[[Any], Any]
    slope: Callable[[Any, Any], Any]  # From the net input z and the output a.
    written: str  # Both in LaTeX.
    slope_written: str


def sigmoid(z: Any) -> Any:
    return 0.5 + 0.5 * np.tanh(0.5 * z)  # Unlike exp, tanh cannot overflow.


ACTIVATIONS = {
    "sigmoid": Activation(sigmoid, lambda z, a: a * (1 - a), r"\frac{1}{1 + e^{-z}}", "a (1 - a)"),
    "tanh": Activation(np.tanh, lambda z, a: 1 - a * a, r"\tanh(z)", "1 - a^2"),
    "relu": Activation(lambda z: np.maximum(z, 0), lambda z, a: z > 0, r"\max(0, z)", "[z > 0]"),
    "leaky-relu": Activation(
        lambda z: np.maximum(z, LEAK * z),
        lambda z, a: np.where(z > 0, 1, LEAK),
        r"\max(0.01 z, z)",
        r"0.01 + 0.99 [z > 0]",
    ),
    "softplus": Activation(
        lambda z: np.logaddexp(z, 0), lambda z, a: sigmoid(z), r"\ln(1 + e^z)", r"\frac{1}{1 + e^{-z}}"
    ),
    "identity": Activation(lambda z: z, lambda z, a: np.ones_like(z), "z", "1"),
}


def activation_name(name: Any, field: str = "activation") -> str:
    """scikit-learn calls the sigmoid "logistic"."""
    return "sigmoid" if name == "logistic" else one_of(field, name, list(ACTIVATIONS))


@dataclass(frozen=True)
class Firing:
    net: float
    output: float  # Of a stochastic neuron, its chance of firing.
    draws: list[int]  # What a stochastic neuron did.
    working: "Working | None" = field(default=None, repr=False, compare=False)


def neuron(
    inputs: Any,
    weights: Any,
    bias: float = 0,
    kind: Kind = "analogue",
    activation: Name = "sigmoid",
    *,
    temperature: float = 1,
    seed: int = 0,
    record: bool = False,
) -> Firing:
    """One neuron's `net` input and `output`.

    A "binary" one gives 1 if its net input is 0 or more, and an "analogue" one applies `activation`. A "stochastic"
    one fires with the chance σ(net / temperature): that is its `output`, and `draws` are some trials.
    """
    x, w = as_array(inputs, "inputs", 1), as_array(weights, "weights", 1)
    if len(x) != len(w):
        raise InputError(
            say("There are {inputs} inputs but {weights} weights.", inputs=len(x), weights=len(w)), "weights"
        )
    net, draws = round(float(w @ x + in_range("bias", bias, -1e100, 1e100)), 12), []
    if one_of("kind", kind, get_args(Kind)) == "binary":
        output = float(net >= 0)
    elif kind == "analogue":
        output = float(ACTIVATIONS[activation_name(activation)].function(net))
    else:
        output = float(sigmoid(net / in_range("temperature", temperature, 1e-9, 1e9)))
        draws = (np.random.default_rng(whole_number("seed", seed)).random(DRAWS) < output).astype(int).tolist()
    if not record:
        return Firing(net, output, draws)
    from tuiyan.neural.explain.neurons import explain_neuron

    working = explain_neuron(x, w, bias, kind, activation_name(activation), temperature, Firing(net, output, draws))
    return Firing(net, output, draws, working)
