"""Recurrent networks by hand: unrolled through time on our autodiff, whose `backward` is then backpropagation
through time.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, get_args

import numpy as np

from tuiyan.core.errors import InputError, in_range, one_of, whole_number
from tuiyan.core.language import say
from tuiyan.files.matrices import as_array, read_matrices
from tuiyan.neural.autodiff import Tensor

if TYPE_CHECKING:
    from tuiyan.working import Working

Cell = Literal["rnn", "gru", "lstm"]
GATES = {"rnn": "h", "gru": "rzn", "lstm": "ifgo"}  # In the order of their rows in the weights, which is PyTorch's.
MOST_STEPS = 500
State = dict[str, Tensor]


class Weights(NamedTuple):
    W: Tensor  # On the input.
    U: Tensor  # On the state before.
    b: Tensor


def rnn(w: Weights, x: Tensor, before: State) -> State:
    return {"h": (w.W @ x + w.U @ before["h"] + w.b).through("tanh")}


def gru(w: Weights, x: Tensor, before: State) -> State:
    new, old = _parts(w.W @ x + w.b, 3), _parts(w.U @ before["h"], 3)
    r, z = (new[0] + old[0]).through("sigmoid"), (new[1] + old[1]).through("sigmoid")
    n = (new[2] + r * old[2]).through("tanh")
    return {"r": r, "z": z, "n": n, "h": (1 - z) * n + z * before["h"]}


def lstm(w: Weights, x: Tensor, before: State) -> State:
    nets = _parts(w.W @ x + w.U @ before["h"] + w.b, 4)
    i, f, g, o = map(Tensor.through, nets, ("sigmoid", "sigmoid", "tanh", "sigmoid"))
    c = f * before["c"] + i * g
    return {"i": i, "f": f, "g": g, "o": o, "c": c, "h": o * c.through("tanh")}


def _parts(nets: Tensor, count: int) -> list[Tensor]:
    return [nets.reshape(count, -1)[part] for part in range(count)]


def read_through(cell: Cell, weights: Weights, inputs: Sequence[Tensor]) -> list[State]:
    """The same weights at every step, from a state of zeros."""
    states = [{name: Tensor(np.zeros(weights.U.value.shape[1])) for name in "hc"}]
    for x in inputs:
        states.append({"rnn": rnn, "gru": gru, "lstm": lstm}[cell](weights, x, states[-1]))
    return states[1:]


def clipped(gradients: Sequence[np.ndarray], limit: float) -> list[np.ndarray]:
    """Shortened to the limit, keeping their direction."""
    return [each * min(1, limit / (length_of(gradients) or 1)) for each in gradients]


def length_of(gradients: Sequence[np.ndarray]) -> float:
    return float(np.hypot.reduce(np.concatenate([[0], *map(np.ravel, gradients)])))


class Pass(NamedTuple):
    """One direction of one layer. Inputs and states are in the order of reading."""

    layer: int
    is_backward: bool
    weights: Weights
    inputs: list[Tensor]
    states: list[State]


@dataclass(frozen=True)
class Unrolled:
    outputs: np.ndarray  # Of the top layer, at each time.
    loss: float
    gradients: list[np.ndarray]  # Of W, U and b, for each layer and direction.
    clipped: list[np.ndarray]
    working: "Working | None" = field(default=None, repr=False, compare=False)


def unroll(
    inputs: Any,
    cell: Cell = "rnn",
    weights: Any = None,
    *,
    target: Any = 1,
    hidden: int = 1,
    layers: int = 1,
    bidirectional: bool = False,
    clip: float = np.inf,
    seed: int = 0,
    record: bool = False,
) -> Unrolled:
    """An "rnn", "gru" or "lstm" forward, and backward through time. `inputs` has a row for each time.

    `weights` are W, U and b for each layer and direction; by default, round numbers from the seed. The result has
    the `outputs` at each time, the `loss` (half the squared error of the last), the `gradients` in the order of
    `weights`, and those `clipped` to the length `clip`.
    """
    rows, ways = as_array(inputs, "inputs", 2), 1 + bool(bidirectional)
    rows = rows.T if len(rows) == 1 and (isinstance(inputs, str) or np.ndim(inputs) == 1) else rows
    (
        whole_number("inputs", len(rows), 1, MOST_STEPS),
        whole_number("layers", layers, 1, 4),
        in_range("clip", clip, 1e-12),
    )
    sets = iter(_weights(weights, one_of("cell", cell, get_args(Cell)), rows.shape[1], hidden, layers, ways, seed))
    xs, passes = list(map(Tensor, rows)), list[Pass]()
    for layer in range(layers):
        for way in (1, -1)[:ways]:
            passes.append(Pass(layer, way < 0, used := next(sets), xs[::way], read_through(cell, used, xs[::way])))
        xs = [state["h"] for state in passes[-ways].states]
        xs = (
            [_joined(x, state["h"]) for x, state in zip(xs, passes[-1].states[::-1], strict=True)]
            if bidirectional
            else xs
        )
    wanted = as_array(target, "target", 1)
    if len(wanted) not in (1, len(xs[-1].value)):
        raise InputError(say("The target needs one number, or {count}.", count=len(xs[-1].value)), "target")
    errors = xs[-1] - wanted
    (loss := (errors * errors).sum() / 2).backward()
    gradients = [part.grad for each in passes for part in each.weights]
    found = Unrolled(np.array([x.value for x in xs]), float(loss.value), gradients, clipped(gradients, clip))
    if not record:
        return found
    from tuiyan.neural.explain.recurrence import explain_unrolling

    return replace(found, working=explain_unrolling(cell, passes, wanted, clip, found))


def _joined(a: Tensor, b: Tensor) -> Tensor:
    places = np.eye(2 * len(a.value))
    return a @ places[: len(a.value)] + b @ places[len(a.value) :]


def _weights(given: Any, cell: Cell, inputs: int, hidden: int, layers: int, ways: int, seed: int) -> list[Weights]:
    parts = read_matrices(given, "weights") if isinstance(given, str) else given
    arrays = None if parts is None else [as_array(each, "weights", 2) for each in parts]
    gates = len(GATES[cell])
    hidden = whole_number(
        "hidden", max(round((arrays[1].size / gates) ** 0.5), 1) if arrays and len(arrays) > 1 else hidden, 1, 64
    )
    shapes = [
        shape
        for layer in range(layers)
        for _ in range(ways)
        for shape in ((gates * hidden, ways * hidden if layer else inputs), (gates * hidden, hidden), (gates * hidden,))
    ]
    if arrays is None:
        random = np.random.default_rng(whole_number("seed", seed))
        arrays = [
            random.integers(1, 10, shape) * random.choice([-1, 1, 1, 1], shape) / 10 * (len(shape) > 1)
            for shape in shapes
        ]
    arrays = arrays + [np.zeros(shapes[-1])] * (len(arrays) == 2)
    if [np.squeeze(each).shape for each in arrays] != [np.squeeze(np.empty(shape)).shape for shape in shapes]:
        needed = " | ".join("×".join(map(str, shape)) for shape in shapes)
        raise InputError(
            say("The weights must be W | U | b for each layer and direction, of sizes {sizes}.", sizes=needed),
            "weights",
        )
    tensors = [Tensor(each.reshape(shape) + 0.0) for each, shape in zip(arrays, shapes, strict=True)]
    return [Weights(*tensors[first : first + 3]) for first in range(0, len(tensors), 3)]


def reach(
    cell: Cell, steps: int, scale: float, memory: float, seed: int, hidden: int = 32
) -> tuple[np.ndarray, list[np.ndarray]]:
    """In a random network: the length of the last output's gradient at each input, the last first; and at the weights.

    `scale` is about the largest factor by which U stretches. `memory` is the bias of the gate that keeps the state.
    """
    random, rows = np.random.default_rng(whole_number("seed", seed)), len(GATES[cell]) * hidden
    bias = np.repeat([in_range("memory", memory, -20, 20) * float(gate in "zf") for gate in GATES[cell]], hidden)
    W, U = (random.normal(0, size / hidden**0.5, (rows, hidden)) for size in (1, in_range("scale", scale, 0, 20)))
    xs = list(map(Tensor, random.normal(0, 0.1, (whole_number("length", steps, 2, MOST_STEPS), hidden))))
    weights = Weights(Tensor(W), Tensor(U), Tensor(bias))
    read_through(cell, weights, xs)[-1]["h"].sum().backward()
    return np.array([length_of([x.grad]) for x in reversed(xs)]), [each.grad for each in weights]
