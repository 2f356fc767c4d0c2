"""The working of one neuron, and of the activation functions."""

from typing import Any

import numpy as np

from tuiyan.core.language import listing, say
from tuiyan.neural.explain.picture import Neurons, figure, indexed, weighted_sum
from tuiyan.neural.neurons import ACTIVATIONS, Firing, sigmoid
from tuiyan.working import Table, Working, formula
from tuiyan.working.figures import curves
from tuiyan.working.palette import series
from tuiyan.working.scenes import Chart
from tuiyan.working.timeline import Frames

TITLES = {
    "sigmoid": say("Sigmoid"),
    "tanh": say("Tanh"),
    "relu": say("ReLU"),
    "leaky-relu": say("Leaky ReLU"),
    "softplus": say("Softplus"),
    "identity": say("Identity"),
}


def explain_neuron(
    x: Any, w: Any, bias: float, kind: str, activation: str, temperature: float, found: Firing
) -> Working:
    working, z, y = Working(say("One neuron")), figure(found.net), figure(found.output)
    picture = Neurons(working, [indexed("x", len(x)), ["y"]])
    picture.weights(1, w[None], [bias])
    picture.let_edit()
    for place, value in enumerate(x):
        picture.value(0, place, value)
    working.add_step(
        say("The net input is the weighted sum of the inputs, plus the bias."),
        formula("z = ? = ?", weighted_sum(w, x, bias), z),
    )
    picture.light(1)
    zs = np.linspace(-1, 1, 401) * max(5, 1.2 * abs(found.net))
    if kind == "binary":
        working.add_step(say("A binary neuron gives 1 if that is 0 or more, and otherwise 0."), formula("y = ?", y))
        lines = [("y", zs >= 0)]
    elif kind == "stochastic":
        chance = formula(r"P(y = 1) = \frac{1}{1 + e^{-z / T}} = \frac{1}{1 + e^{? / ?}} = ?", -z, temperature, y)
        working.add_step(
            say("A stochastic neuron fires by chance. The higher the temperature T, the more it is like a coin."),
            chance,
        )
        lines = [("P(y = 1)", sigmoid(zs / temperature))]
    else:
        function, slope, written, slope_written = ACTIVATIONS[activation]
        working.add_step(
            say("An analogue neuron puts it through its activation function, whose slope is what learning needs."),
            formula(f"a = {written} = ?", y),
            formula(f"f'(z) = {slope_written} = ?", figure(slope(found.net, found.output))),
        )
        lines = [("f(z)", function(zs)), ("f′(z)", slope(zs, function(zs)))]
    picture.value(1, 0, y)
    chart = working.add_scene(curves(say("Activation"), ("z", ""), zs, [(name, ys * 1.0) for name, ys in lines]))
    chart.add_dot((found.net, found.output), "current", 7)
    working.answer = [say("The net input is {net}, and the output {output}.", net=z, output=y)]
    if found.draws:
        working.add_step(
            say(
                "It fires in {count} of {total} trials: {draws}.",
                count=sum(found.draws),
                total=len(found.draws),
                draws=listing(found.draws, " "),
            )
        )
        working.answer = [
            say("The net input is {net}, and the chance of firing {output}.", net=z, output=y),
            working.steps[-1].sentence,
        ]
    return working


def explain_activations(z: float) -> tuple[Working, dict[str, tuple[float, float]]]:
    working, zs, values = Working(say("Activation functions")), np.linspace(-4, 4, 401), {}
    frames, legend = Frames(), [(series(0), "f(z)"), (series(1), "f′(z)")]
    current = working.add_scene(Chart(say("Step by step"), ("z", ""), (-4, 4), (-1.5, 3), legend))
    for name, (function, slope, written, slope_written) in ACTIVATIONS.items():
        values[name] = float(function(z)), float(slope(z, function(z)))
        a, da = map(figure, values[name])
        working.add_step(
            say("{name}, at z = {z}:", name=TITLES[name], z=z),
            formula(f"a = {written} = ?", a),
            formula("f'(z) = 1") if name == "identity" else formula(f"f'(z) = {slope_written} = ?", da),
        )
        lines = [("f(z)", function(zs)), ("f′(z)", slope(zs, function(zs)) * 1.0)]
        frames.show([current.add(np.column_stack([zs, ys]), series(n)) for n, (_, ys) in enumerate(lines)])
        chart = working.add_scene(curves(TITLES[name], ("z", ""), zs, lines))
        for value in values[name] if abs(z) <= 4 else ():
            chart.add_dot((z, value), "current", 6)
    rows = [[TITLES[name], *map(figure, pair)] for name, pair in values.items()]
    working.answer = [Table(say("Values and slopes at z = {z}", z=z), [say("Activation"), "f(z)", "f′(z)"], rows)]
    return working, values
