"""The working of a multilayer perceptron's training; in the plane, with what each hidden unit has learned."""

import copy
import itertools
from typing import Any

import numpy as np

from tuiyan.core.language import Text, say
from tuiyan.learn.explain import plane
from tuiyan.neural.mlp import forward
from tuiyan.neural.neurons import activation_name
from tuiyan.working import Working, formula
from tuiyan.working.figures import checkpoints, curves, percent, short, summed
from tuiyan.working.palette import tint
from tuiyan.working.scenes.canvas import Canvas
from tuiyan.working.scenes.gallery import rgba, signed
from tuiyan.working.timeline import Frames, Item

MOST_UNITS, SIDE, ACROSS, DOWN = 8, 56, 170, 66


def _begin(model: Any, title: Text) -> Working:
    working, sizes = Working(title), [len(model.coefs_[0]), *map(len, model.intercepts_)]
    working.conventions = [
        say("Each batch goes forward, its gradients come back, and {solver} takes a step.", solver=model.solver.title())
    ]
    terms = [formula(r"(? + 1) \times ?", *pair) for pair in itertools.pairwise(sizes)]
    total = sum(each.size for each in (*model.coefs_, *model.intercepts_))
    working.add_step(
        say("The layers have {sizes} neurons, and so this many weights:", sizes="–".join(map(str, sizes))),
        formula("? = ?", summed(terms), total),
    )
    return working


def _add_losses(working: Working, model: Any) -> None:
    lines = [
        (say("training"), model.loss_curve_),
        *[(say("held out"), model.validation_losses_)] * bool(model.validation_losses_),
    ]
    working.add_scene(curves(say("Loss"), (say("Epoch"), say("Loss")), range(1, model.n_iter_ + 1), lines, floor=[0]))


def explain(model: Any) -> Working:
    working = _begin(model, say("Multilayer perceptron"))
    _add_losses(working, model)
    for layer, rbm in enumerate(getattr(model, "rbms_", ()), 1):
        sentence = say(
            "Layer {number} first learns without labels. Its error in rebuilding its input falls "
            "from {first} to {last}.",
            number=layer,
            first=short(rbm.errors_[0]),
            last=short(rbm.errors_[-1]),
        )
        working.add_step(sentence)
    for epoch in checkpoints(model.n_iter_, 12):
        working.add_step(
            say("After epoch {number:,}, the loss is {loss}.", number=epoch, loss=short(model.loss_curve_[epoch - 1]))
        )
    working.answer = [working.steps[-1].sentence]
    return working


def explain_playground(model: Any, names: tuple[Any, Any], X: np.ndarray, y: np.ndarray) -> Working:
    working, stage, frames = _begin(model, say("Playground")), copy.copy(model), Frames()
    working.conventions.append(
        say(
            "A small square shows a neuron's output over the whole plane. A green line is where a "
            "neuron of the first layer turns on."
        )
    )
    chart = working.add_scene(plane.axes(say("Plane"), names, X))
    plane.scatter(chart, X, np.searchsorted(model.classes_, y), model.classes_)
    sizes = [min(len(each), MOST_UNITS) for each in (model.coefs_[0], *model.intercepts_)]
    legend = (("series0", say("positive")), ("series1", say("negative")))
    units = working.add_scene(
        Canvas(say("Hidden units"), ACROSS * (len(sizes) - 1) + SIDE + 20, DOWN * max(sizes) + 10, legend)
    )
    _add_losses(working, model)
    fine, coarse = chart.mesh(), chart.mesh(36)
    for epoch, (weights, biases) in model.snapshots_.items():
        stage.coefs_, stage.intercepts_ = weights, biases
        share = percent(np.mean(stage.predict(X) == y))
        loss = [formula("L = ?", short(model.loss_curve_[epoch - 1]))] if epoch else []
        working.add_step(
            say("After epoch {number:,}, it gets {share} of the points right.", number=epoch, share=share), *loss
        )
        codes = stage.predict_proba(fine.reshape(-1, 2)).argmax(axis=1).reshape(fine.shape[:2])
        items = chart.add_regions(codes, map(tint, range(len(model.classes_))))
        slopes = weights[0] / model.scales_[:, None]
        for w, b in list(zip(slopes.T, biases[0] - model.means_ @ slopes, strict=True))[:MOST_UNITS]:
            ends = [(x, -(b + w[0] * x) / (w[1] or 1e-9)) for x in chart.ranges[0]]
            items.append(chart.add(ends, "tint2"))
        inputs = model._vectors(coarse.reshape(-1, 2))
        outputs = [
            inputs,
            *(each.value for each in forward(inputs, weights, biases, activation_name(model.activation))),
        ]
        if outputs[-1].shape[1] == 1:  # So that blue means the first class, as it does in the plane.
            weights, outputs[-1] = [*weights[:-1], -weights[-1]], -outputs[-1]
        frames.show(
            items + _draw_units(units, sizes, weights, [each.reshape(*coarse.shape[:2], -1) for each in outputs])
        )
    working.answer = [working.steps[-1].sentence]
    return working


def _draw_units(canvas: Canvas, sizes: list[int], weights: list[np.ndarray], outputs: list[np.ndarray]) -> list[Item]:
    def place(layer: int, unit: int) -> tuple[float, float]:
        return 10 + ACROSS * layer, canvas.height / 2 + DOWN * (unit - (sizes[layer] - 1) / 2)

    items = []
    for layer, w in enumerate(weights):
        links: dict[str, list[float]] = {}
        for i, j in np.ndindex(sizes[layer], sizes[layer + 1]):
            (left, top), strength = place(layer, i), abs(w[i, j]) / abs(w).max()
            look = f"{'series' if strength > 0.5 else 'tint'}{int(w[i, j] < 0)}" if strength > 0.2 else "dropped"
            links.setdefault(look, []).extend([left + SIDE, top, *place(layer + 1, j)])
        items += [canvas.add("segments", ends, look) for look, ends in links.items()]
    for layer, values in enumerate(outputs):
        for unit in range(sizes[layer]):
            x, y = place(layer, unit)
            box = (x, y - SIDE / 2, SIDE, SIDE)
            square = signed(values[..., unit])[:, np.linspace(0, len(values) - 1, values.shape[1]).round().astype(int)]
            items += [
                canvas.add("box", (*box, 0), "closed", layer=1),
                canvas.add("image", box, text=rgba(square), layer=2),
            ]
    return items
