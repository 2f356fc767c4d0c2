"""The working of a Boolean function's network."""

from fractions import Fraction
from typing import Any

import numpy as np

from tuiyan.core.language import listing, number, say
from tuiyan.neural.explain.perceptrons import boundary, plane
from tuiyan.neural.explain.picture import Neurons, indexed, vector, weighted_sum
from tuiyan.neural.logic import Circuit
from tuiyan.working import Formula, Table, Working, formula
from tuiyan.working.figures import clipped, some, summed

MOST_ROWS = 16


def explain(circuit: Circuit, proof: np.ndarray | None) -> Working:
    working, names = Working(say("A Boolean function")), [clipped(name, 8) for name in circuit.variables]
    working.conventions = [say("A neuron gives 1 if its net input is above 0, and otherwise 0.")]
    layers = [names, *[indexed("h", len(circuit.layers[0][0]))] * (proof is not None), ["y"]]
    picture = Neurons(working, layers)
    chart = working.add_scene(plane(circuit.inputs, circuit.outputs, names, "01")) if len(names) == 2 else None
    if proof is None:
        w, b = circuit.layers[0][0][0], circuit.layers[0][1][0]
        working.answer = [
            say("It is linearly separable. One neuron does it, with weights {w} and bias {b}.", w=vector(w), b=b)
        ]
        working.add_step(
            say("The perceptron rule finds weights. Half is taken off the bias, so that no net input is 0.")
        )
    else:
        _show_conflict(working, circuit, proof)
        terms = [
            listing([f"{'¬' * int(sign < 0)}{name}" for sign, name in zip(row, names, strict=True) if sign], " ∧ ")
            for row in circuit.layers[0][0]
        ]
        defined = [listing([name, each], " = ") for name, each in zip(layers[1], terms, strict=True)]
        working.add_step(
            say(
                "So let hidden neurons each spot some of the true rows: {terms}. The output is their OR.",
                terms=some(defined, 8),
            )
        )
        rows = [
            [name, vector(w), b]
            for layer, pair in zip(layers[1:], circuit.layers, strict=True)
            for name, w, b in zip(layer, *pair, strict=True)
        ]
        working.answer = [
            say("It is not linearly separable: no single neuron can do it. Two layers can."),
            Table(say("Weights"), [say("Neuron"), say("Weights"), say("Bias")], rows),
        ]
    working.answer.insert(1, say("The inputs are {columns}.", columns=listing(map(clipped, circuit.variables))))
    for layer, (weights, biases) in enumerate(circuit.layers, 1):
        picture.weights(layer, weights, biases)
    for w, b in zip(*circuit.layers[0], strict=True):
        for line in boundary(chart, w, b) if chart else ():
            line.appear()
    table = working.add_table(say("Truth table"), [name for layer in layers for name in layer[:10]])
    for row in circuit.inputs[:MOST_ROWS]:
        values, sums = [row], list[Formula]()
        for own, (weights, biases) in zip(layers[1:], circuit.layers, strict=True):
            nets = weights @ values[-1] + biases
            sums += [
                formula(
                    r"?: \ ? = ? \to ?",
                    own[j],
                    weighted_sum(weights[j], values[-1], biases[j]),
                    nets[j],
                    int(nets[j] > 0),
                )
                for j in range(min(len(own), 6))
            ]
            values.append((nets > 0) * 1)
        working.add_step(say("Check the inputs {inputs}.", inputs=vector(row)), *sums)
        table.add_row([int(value) for layer in values for value in layer[:10]])
        for n, layer_values in enumerate(values):
            for k, value in enumerate(layer_values):
                picture.value(n, k, value)
    return working


def _show_conflict(working: Working, circuit: Circuit, proof: np.ndarray) -> None:
    def mean(output: int) -> Any:
        rows = np.flatnonzero((proof > 1e-9) & (circuit.outputs == output))
        parts = [
            formula(r"? \times ?", str(Fraction(proof[row]).limit_denominator(10**4)), vector(circuit.inputs[row]))
            for row in rows
        ]
        return formula(r"y = ?: \ ? = ?", number(output), summed(parts, 12), vector(proof[rows] @ circuit.inputs[rows]))

    sentence = say(
        "A mean of true rows equals a mean of false rows. A neuron's net input there would have to be both above 0 "
        "and not, so no weights exist."
    )
    working.add_step(sentence, mean(1), mean(0))
