"""Exercises on neural networks and convolution."""

import functools
import itertools
import random
from typing import Any, get_args

import numpy as np

from tuiyan import neural
from tuiyan.core.language import listing, say
from tuiyan.files.matrices import typed
from tuiyan.neural import recurrence
from tuiyan.neural.autodiff import Tensor
from tuiyan.neural.backpropagation import Loss
from tuiyan.quiz.exercise import Exercise, Part, grid, numbers, tenths, yes_or_no
from tuiyan.quiz.marking import slack_for
from tuiyan.working import Table


def perceptron(random: random.Random, level: int) -> Exercise | None:
    rows = np.array(list(itertools.product((0, 1), repeat=2 + (level > 1))))
    weights = [random.choice((-2, -1, 1, 2) if level == 3 else (-1, 1)) for _ in rows[0]]
    outputs, names = (
        (rows @ weights > random.randint(-3, 3) + 0.5).astype(int),
        [f"x{n + 1}" for n in range(len(weights))],
    )
    cube = outputs.reshape((2,) * len(weights))
    if not all(np.diff(cube, axis=axis).any() for axis in range(cube.ndim)) or (
        level == 3 and outputs.sum() not in (3, 5)
    ):
        return None
    train = functools.partial(neural.train_perceptron, rows, 2 * outputs - 1, names=names, engine="python")
    found, changed = train(), random.randrange(len(rows))
    other = "".join(str(each ^ (n == changed)) for n, each in enumerate(outputs))
    parts = [
        Part(
            say("Weights for {names}, and then the bias", names=listing(names)),
            "weights",
            [*found.weights.tolist(), float(found.bias)],
            outputs.tolist(),
        ),
        yes_or_no(
            say("If y in column {number} were the other way, could one perceptron do it?", number=changed + 1),
            neural.boolean(other).is_separable,
        ),
    ]
    table = Table(
        None,
        ["", *range(1, len(rows) + 1)],
        [[name, *row] for name, row in zip([*names, "y"], [*rows.T.tolist(), outputs.tolist()], strict=True)],
    )
    return Exercise(
        [say("A perceptron gives 1 if w · x + b > 0, and otherwise 0. Make one for this table."), table],
        parts,
        lambda: [train(record=True).working, neural.boolean(other, record=True).working],
    )


def backprop(random: random.Random, level: int) -> Exercise | None:
    x, weights, activation = (
        [random.choice((0.5, 1, 2)), random.choice((-1, 0.5, 1))],
        [tenths(random, 2, 2), tenths(random, 1, 2)][level == 1 :],
        ("sigmoid", "relu", "sigmoid")[level - 1],
    )
    target, settings = random.randint(0, 1), dict[str, Any](activation=activation, rate=0.5)
    found, doubled = (neural.backpropagate(x, weights, target, loss=loss, **settings) for loss in get_args(Loss)[:2])
    if (
        min(abs(each.gradients).min() for each in found.layers) < 0.004
        or min(abs(each.nets).min() for each in found.layers) < 0.01
    ):
        return None
    plain, sign = say("the loss has no ½"), say("δ has the opposite sign, as in t − y")
    parts = [
        numbers(say("The outputs of layer {number}", number=n), each.outputs) for n, each in enumerate(found.layers, 1)
    ]
    for n, (own, other) in reversed(list(enumerate(zip(found.layers, doubled.layers, strict=True), 1))):
        parts.append(
            numbers(say("δ of layer {number}", number=n), own.deltas, (plain, other.deltas), (sign, -own.deltas))
        )
    parts.append(
        numbers(say("The new W1, row by row"), found.layers[0].new_weights, (plain, doubled.layers[0].new_weights))
    )
    given = say(
        "The input is ({x}), and the target is {target}. Every neuron uses {activation}, and has no "
        "bias. A row of W belongs to one neuron. L = ½ (y − t)², δ is ∂L/∂z for a neuron's net "
        "input z, and the learning rate is 0.5.",
        x=listing(x, ", "),
        target=target,
        activation=activation,
    )
    return Exercise(
        [given, *(grid(f"W{n}", each) for n, each in enumerate(weights, 1))],
        parts,
        lambda: [neural.backpropagate(x, weights, target, record=True, **settings).working],
    )


def cnn(random: random.Random, level: int) -> Exercise | None:
    side, channels, classes = random.choice((16, 20, 24, 28, 32)), random.choice((1, 3)), random.choice((2, 5, 10))
    convolutions = [
        (random.choice((4, 6, 8)) * (n + 1), random.choice((3, 5)), random.randint(0, 1) * (level > 1))
        for n in range(1 + (level == 3))
    ]
    layers = [f"conv {maps} {size}x{size} pad {pad}" for maps, size, pad in convolutions]
    layers = [f"input {side}x{side}x{channels}", layers[0], *["pool 2"] * (level > 1), *layers[1:], f"dense {classes}"]
    found, bare = (
        neural.count("; ".join(each + " nobias" * (is_bare and each.startswith(("conv", "dense"))) for each in layers))
        for is_bare in (False, True)
    )
    told = [
        say(
            "a convolution with {maps} kernels of {size} × {size}, stride 1 and padding {pad}",
            maps=maps,
            size=size,
            pad=pad,
        )
        for maps, size, pad in convolutions
    ]
    told = [
        told[0],
        *[say("2 × 2 max pooling with stride 2")] * (level > 1),
        *told[1:],
        say("a dense layer of {count}", count=classes),
    ]
    given = say(
        "The input is {side} × {side}, with {channels} {channels:channel|channels}. Then come: {layers}. Each kernel "
        "and each dense neuron has a bias.",
        side=side,
        channels=channels,
        layers=listing(told, say("; ")),
    )
    own, others = (each.layers[-len(told) :] for each in (found, bare))
    parts = [
        numbers(say("The neurons of each layer after the input"), [each.neurons for each in own]),
        numbers(
            say("The parameters of each of those layers, even if 0"),
            [each.parameters for each in own],
            (say("there are no biases"), [each.parameters for each in others]),
        ),
    ]
    return Exercise([given], parts, lambda: [neural.count("; ".join(layers), record=True).working])


def _is_spoiled_by_rounding(xs: list[float], W: float, U: float, b: float, right: float) -> bool:
    """Whether a student who keeps three places of each h would miss ∂L/∂U."""
    weights, h = recurrence.Weights(*map(Tensor, ([[W]], [[U]], [b]))), Tensor([0.0])
    for x in xs:
        h = recurrence.rnn(weights, Tensor([x]), {"h": h})["h"]
        h.value.round(3, out=h.value)  # In place, so that tanh's slope comes from the rounded value too.
    ((h - 1) * (h - 1) / 2).sum().backward()
    return abs(weights.U.grad.item() - right) > slack_for(right) / 3


def rnn(random: random.Random, level: int) -> Exercise | None:
    xs, (W, U, b) = [random.choice((-1, 0.5, 1, 2)) for _ in range(2 + (level > 1))], tenths(random, 3).tolist()
    found = neural.unroll(xs, "rnn", [W, U, b])
    if abs(found.outputs).min() < 0.1 or abs(found.outputs).max() > 0.95 or abs(found.gradients[1]) < 0.05:
        return None
    if level == 3 and _is_spoiled_by_rounding(xs, W, U, b, found.gradients[1].item()):
        return None
    parts = [numbers(f"h{n}", value) for n, value in enumerate(found.outputs, 1)] + [
        numbers(say("∂L/∂U, where L = ½ (h3 − 1)²"), found.gradients[1])
    ] * (level == 3)
    return Exercise(
        [
            say(
                "h = tanh(W x + U h + b), where W = {W}, U = {U} and b = {b}. At first h = 0. The inputs are {inputs}.",
                W=W,
                U=U,
                b=b,
                inputs=listing(xs),
            )
        ],
        parts,
        lambda: [neural.unroll(xs, "rnn", [W, U, b], record=True).working],
    )


def convolution(random: random.Random, level: int) -> Exercise | None:
    from tuiyan.lessons.vision import filter as filtered

    side, size, stride, padding = [(3, 2, 1, 0), (4, 3, 1, 0), (5, 3, 2, 1)][level - 1]
    image, kernel = (
        np.reshape([random.randint(low, high) for _ in range(n * n)], (n, n))
        for n, low, high in ((side, 0, 4), (size, -1, 2))
    )
    found, flipped = (
        neural.convolve(image, kernel, stride=stride, padding=padding, flip=flip).output for flip in (False, True)
    )
    parts = [
        numbers(say("The output's side"), len(found), detail="side"),
        numbers(say("The output, row by row"), found, (say("the kernel is flipped"), flipped)),
    ]
    given = say(
        "Slide K over X without flipping it, with stride {stride} and {padding} of zero padding.",
        stride=stride,
        padding=padding,
    )
    return (
        None
        if (found == flipped).all()
        else Exercise(
            [given, grid("X", image), grid("K", kernel)],
            parts,
            lambda: [filtered(matrix=typed(image), kernel=typed(kernel), stride=stride, padding=str(padding)).working],
        )
    )
