"""The working of the two lessons on depth."""

from collections.abc import Mapping

import numpy as np

from tuiyan.core.language import say
from tuiyan.neural.depth import collapsed
from tuiyan.neural.explain import neurons
from tuiyan.neural.explain.picture import figure, vector, weighted_sum
from tuiyan.neural.neurons import ACTIVATIONS
from tuiyan.working import Table, Working, formula
from tuiyan.working.figures import curves, short
from tuiyan.working.palette import series
from tuiyan.working.scenes.chart import framing
from tuiyan.working.timeline import Frames

TITLES = neurons.TITLES | {"skip": say("Sigmoid with skips")}
REASONS = {
    "sigmoid": say(
        "A sigmoid's slope is at most ¼, so each layer passes back at most about a quarter of its gradient."
    ),
    "tanh": say("The slope of tanh is 1 at 0, but falls away on both sides."),
    "relu": say("A ReLU that is on has the slope 1, and passes its gradient back whole."),
    "skip": say("A skip adds a layer's input to its output, so the gradient also goes round the sigmoid."),
}


def explain_collapse(weights: list[np.ndarray], x: np.ndarray, activation: str) -> Working:
    working, products, function = (
        Working(say("A deep linear network")),
        collapsed(weights),
        ACTIVATIONS[activation].function,
    )
    working.conventions = [say("A row of a matrix holds one neuron's weights. There are no biases.")]
    lines = np.array([[(a, b) for b in np.linspace(-1, 1, 21)] for a in np.linspace(-1, 1, 9)])
    grids = [np.concatenate([lines, lines[..., ::-1]]) @ np.eye(2, len(x))]
    outputs = [x]
    for w in weights:
        grids.append(function(grids[-1] @ w.T))
        outputs.append(function(w @ outputs[-1]))
    flat = [grid @ np.eye(grid.shape[-1], 2) for grid in grids]
    chart = working.add_scene(framing(say("What happens to a grid"), ("", ""), np.reshape(flat, (-1, 2))))
    frames = Frames()
    for layer, grid in enumerate(flat):
        if not layer:
            working.add_step(
                say(
                    "The input is {x}. The picture follows a grid of inputs, by the first two neurons of each layer.",
                    x=vector(x),
                )
            )
        else:
            w, own = weights[layer - 1], formula("a = ?", vector(outputs[layer]))
            cells = [(i, j) for i, j in np.ndindex(products[layer - 1].shape)][:6] if layer > 1 else []
            sums = [
                formula(
                    "M_{?,?} = ? = ?",
                    i + 1,
                    j + 1,
                    weighted_sum(w[i], products[layer - 2][:, j]),
                    figure(products[layer - 1][i, j]),
                )
                for i, j in cells
            ]
            working.add_step(
                say("Through layer {number}. M is the product of the matrices so far.", number=layer), own, *sums
            )
        frames.show([chart.add(line, series(n >= len(grid) / 2)) for n, line in enumerate(grid)])
    direct = products[-1] @ x
    same = say(
        "The one matrix M gives the same output, {y}: without activations, depth adds nothing.", y=vector(direct)
    )
    other = say(
        "The network gives {y}, but M gives {direct}: the activation has bent the grid.",
        y=vector(outputs[-1]),
        direct=vector(direct),
    )
    working.add_step(
        same
        if activation == "identity"
        else other
        if not np.allclose(direct, outputs[-1])
        else say("For this input, the activation happens to change nothing.")
    )
    rows = [[n, *map(figure, row)] for n, row in enumerate(products[-1], 1)]
    working.answer = [working.steps[-1].sentence, Table(say("The matrix M"), ["", *range(1, len(x) + 1)], rows)]
    return working


def _share(value: float) -> float:
    """However small: `short` would take it for a rounding error."""
    return float(f"{value:.3g}")


def explain_vanishing(sizes: Mapping[str, list[float]]) -> Working:
    working, layers = Working(say("Vanishing gradients")), range(1, len(sizes["relu"]) + 1)
    working.conventions = [
        say("The networks are new, with random weights. A layer's gradient is the root mean square of its δ.")
    ]
    logs = [(TITLES[name], np.log10(each)) for name, each in sizes.items()]
    chart = working.add_scene(curves(say("Gradient, as a share of the last layer's"), (say("Layer"), ""), layers, logs))
    chart.labels[1] = {
        tick: f"{10**tick:g}" if abs(tick) < 3 else f"1e{tick:.0f}"
        for tick in chart.labels[1]
        if float(tick).is_integer()
    }
    for name, each in sizes.items():
        factor = each[0] ** (1 / (len(each) - 1))
        working.add_step(REASONS[name], formula(r"?^{?} \approx ?", short(factor), len(each) - 1, _share(each[0])))
    rows = [[layer, *(_share(each[layer - 1]) for each in sizes.values())] for layer in layers]
    working.answer = [
        say(
            "The first layer gets {sigmoid} of the last one's gradient under sigmoids, {relu} under "
            "ReLU and {skip} with skips.",
            **{name: _share(each[0]) for name, each in sizes.items() if name != "tanh"},
        ),
        Table(say("Gradient, as a share of the last layer's"), [say("Layer"), *(TITLES[name] for name in sizes)], rows),
    ]
    return working
