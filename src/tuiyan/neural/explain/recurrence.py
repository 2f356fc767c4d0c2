"""The working of a recurrent network: unrolled forward, and then back through time."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tuiyan.core.language import listing, number, say, sentences
from tuiyan.neural.explain.picture import figure, vector
from tuiyan.neural.recurrence import GATES, Cell, Pass, Unrolled, length_of
from tuiyan.working import Formula, Table, Working, formula
from tuiyan.working.figures import curves, short, summed, term
from tuiyan.working.scenes import Canvas
from tuiyan.working.scenes.drawing import arrow

MOST_TIMES, ACROSS, LINE = 8, 170, 19
NAMES: dict[str, Any] = {"rnn": say("Plain RNN"), "gru": "GRU", "lstm": "LSTM"}
RULES = {
    "rnn": say("h = tanh(W x + U h + b)."),
    "gru": say(
        "The rows of W, U and b are for r (reset), z (update) and n (new). n = tanh(W x + r (U h) + "
        "b), and h = (1 − z) n + z h."
    ),
    "lstm": say(
        "The rows of W, U and b are for i (input), f (forget), g (new) and o (output). c = f c + i "
        "g, and h = o tanh(c)."
    ),
}


def _shown(values: Any, most: int = 4) -> Any:
    return figure(np.ravel(values)[0]) if np.size(values) == 1 else vector(values, most)


def _matrix(values: np.ndarray) -> Any:
    return listing([" ".join(number(figure(each)) for each in row[:12]) for row in np.atleast_2d(values)[:16]], "; ")


def _forward(cell: Cell, run: Pass, time: int) -> list[Formula]:
    """With one unit the products are written out, and with more, their sums."""
    now, (W, U, b) = (
        {name: each.value for name, each in run.states[time].items()},
        (np.split(each.value, len(GATES[cell])) for each in run.weights),
    )
    x, old = run.inputs[time].value, {name: run.states[time - 1][name].value * (time > 0) for name in now}
    times, lines = r"\times" if len(now["h"]) == 1 else r"\odot", []

    def part(values: Any) -> Any:
        return term(np.ravel(values)[0], 4) if np.size(values) == 1 else vector(values, 4)

    def product(weights: np.ndarray, values: np.ndarray) -> Any:
        return (
            summed([formula(r"? \times ?", term(w, 4), term(v, 4)) for w, v in zip(weights[0], values, strict=True)], 4)
            if len(weights) == 1
            else part(weights @ values)
        )

    for n, gate in enumerate(GATES[cell]):
        kept = (
            formula(f"? {times} ?", part(now["r"]), product(U[n], old["h"])) if gate == "n" else product(U[n], old["h"])
        )
        squash = r"\tanh" if gate in "hgn" else r"\sigma"
        lines.append(
            formula(f"{gate} = {squash}(? + ? + ?) = ?", product(W[n], x), kept, part(b[n]), _shown(now[gate]))
        )
    if cell == "gru":
        lines.append(
            formula(
                f"h = ? {times} ? + ? {times} ? = ?",
                *map(part, (1 - now["z"], now["n"], now["z"], old["h"])),
                _shown(now["h"]),
            )
        )
    if cell == "lstm":
        lines.append(
            formula(
                f"c = ? {times} ? + ? {times} ? = ?",
                *map(part, (now["f"], old["c"], now["i"], now["g"])),
                _shown(now["c"]),
            )
        )
        lines.append(formula(rf"h = ? {times} \tanh(?) = ?", part(now["o"]), _shown(now["c"]), _shown(now["h"])))
    return lines


def _backward(cell: Cell, run: Pass, time: int, is_alone: bool) -> list[Formula]:
    state, after = run.states[time], run.states[min(time + 1, len(run.states) - 1)]
    if cell == "rnn" and is_alone and after is not state and state["h"].value.size == 1:
        parts = term(after["h"].grad[0], 4), term(after["h"].value[0], 4), term(run.weights.U.value[0, 0], 4)
        return [formula(r"\partial L / \partial h = ? \times (1 - ?^2) \times ? = ?", *parts, _shown(state["h"].grad))]
    return [
        formula(
            rf"\frac{{\partial L}}{{\partial {name}}} = ?", _shown(0 if state[name].grad is None else state[name].grad)
        )
        for name in reversed(state)
    ]


def explain_unrolling(cell: Cell, passes: Sequence[Pass], target: np.ndarray, clip: float, found: Unrolled) -> Working:
    working = Working(
        say("A recurrent network, unrolled"),
        [RULES[cell], say("The state starts at 0. The loss is half the squared error of the last output.")],
    )
    count, names = len(found.outputs), list(passes[0].states[0])
    shown, tall = min(count, MOST_TIMES), LINE * len(names) + 16
    canvas = working.add_scene(
        Canvas(say("Through time"), ACROSS * shown, (tall + 56) * len(passes) + 56, [("current", say("worked out"))])
    )
    titles = [
        say("Layer {number}, backward", number=run.layer + 1)
        if run.is_backward
        else say("Layer {number}, forward", number=run.layer + 1)
        for run in passes
    ]
    for title, run in zip(titles, passes, strict=True):
        working.conventions.append(
            listing(
                [
                    title,
                    listing(
                        [
                            listing([name, _matrix(each.value)], " = ")
                            for name, each in zip("WUb", run.weights, strict=True)
                        ],
                        "  |  ",
                    ),
                ],
                ": ",
            )
        )
    table, boxes, lit = working.add_table(say("States"), ["", "t", *names]), dict[tuple[int, int], Any](), list[Any]()
    for time in range(shown):
        canvas.add(
            "text",
            (ACROSS * (time + 0.5), canvas.height - 14, 15),
            text=listing([f"x{time + 1}", _shown(passes[0].inputs[time].value, 2)], " = "),
        )
        for row, run in enumerate(passes):
            x, top = ACROSS * (time + 0.5), canvas.height - (tall + 56) * (row + 1) - 14
            boxes[row, time] = canvas.add("box", (x - 68, top, 136, tall, 10), "dropped"), x, top
            canvas.add("line", arrow((x, top + tall + 28), (x, top + tall + 2)))
            if time:
                canvas.add(
                    "line",
                    arrow(*[(x - ACROSS + 70, top + tall / 2), (x - 70, top + tall / 2)][:: 1 - 2 * run.is_backward]),
                )

    def visit(row: int, place: int, sentence: Any, formulas: list[Formula]) -> tuple[float, float]:
        working.add_step(sentence, *formulas)
        for box in lit:
            box.set("plain")
        lit[:] = [boxes[row, place][0]]
        lit[0].set("current")
        return boxes[row, place][1:]

    visits = [
        (row, run, time, place)
        for row, run in enumerate(passes)
        for time, place in enumerate(range(count)[:: 1 - 2 * run.is_backward])
        if place < shown
    ]
    for row, run, time, place in visits:
        x, top = visit(
            row,
            place,
            say(
                "{layer}, t = {time}: the input and the state before give the new state.",
                layer=titles[row],
                time=place + 1,
            ),
            _forward(cell, run, time),
        )
        table.add_row([titles[row], place + 1, *(_shown(each.value) for each in run.states[time].values())])
        for n, (name, each) in enumerate(run.states[time].items()):
            canvas.add(
                "text",
                (x, top + 18 + LINE * n, 14),
                text=listing([name, _shown(each.value.round(2 if each.value.size > 1 else 4), 2)], " = "),
                layer=1,
            ).appear()
    errors = [formula("(? - ?)^2", figure(y), term(wanted, 4)) for y, wanted in np.broadcast(found.outputs[-1], target)]
    working.add_step(say("The loss."), formula(r"L = \frac{1}{2} (?) = ?", summed(errors, 4), figure(found.loss)))
    for row, run, time, place in reversed(visits):
        x, top = visit(
            row,
            place,
            say("{layer}, t = {time}: the gradient comes back.", layer=titles[row], time=place + 1),
            _backward(cell, run, time, len(passes) == 1),
        )
        grad = run.states[time]["h"].grad
        canvas.add(
            "text",
            (x, top - 14, 13),
            "label",
            listing(["∂L/∂h", _shown(0 if grad is None else grad.round(3 if grad.size > 1 else 12), 2)], " = "),
        ).appear()
    rows = [[title, *map(_matrix, found.gradients[3 * n : 3 * n + 3])] for n, title in enumerate(titles)]
    working.add_step(
        say("The same weights were used at every step, so their gradients add up over the steps."),
        *(
            formula(rf"\frac{{\partial L}}{{\partial {name}}} = ?", value)
            for name, value in zip("WUb", rows[0][1:], strict=True)
        ),
    )
    working.answer += [
        say(
            "The last output is {output}, and the loss is {loss}.",
            output=_shown(found.outputs[-1], 12),
            loss=figure(found.loss),
        ),
        Table(say("Gradients"), ["", "W", "U", "b"], rows),
    ]
    if (length := length_of(found.gradients)) > clip:
        working.add_step(*_clipping(length, clip))
        working.answer.append(
            Table(
                say("Clipped gradients"),
                ["", "W", "U", "b"],
                [[title, *map(_matrix, found.clipped[3 * n : 3 * n + 3])] for n, title in enumerate(titles)],
            )
        )
    return working


def _clipping(length: float, clip: float) -> tuple[Any, Formula]:
    return say("The gradient is longer than {clip}, so it is shortened, and keeps its direction.", clip=clip), formula(
        r"g \leftarrow \frac{?}{?} \, g", clip, float(f"{length:.4g}")
    )


def explain_reach(found: Mapping[str, tuple[np.ndarray, list[np.ndarray]]], clip: float) -> Working:
    working = Working(
        say("How far back does the gradient reach?"), [say("The networks are random and untrained, with 32 units.")]
    )
    logs = {cell: np.log10(np.maximum(lengths, 1e-300)) for cell, (lengths, _) in found.items()}
    steps = len(next(iter(logs.values())))
    working.add_scene(
        curves(
            say("Gradient"),
            (say("Steps back"), say("log₁₀ of the gradient's length")),
            range(steps),
            [(NAMES[cell], each) for cell, each in logs.items()],
            [0],
        )
    )
    table = Table(None, ["", say("Factor a step"), say("At the first input"), say("At the weights")])
    for cell, (lengths, gradients) in found.items():
        factor, ends = (
            short(10 ** ((logs[cell][-1] - logs[cell][0]) / (steps - 1))),
            [float(f"{each:.3g}") for each in (lengths[-1], lengths[0])],
        )
        fate = (
            say("It vanishes.")
            if ends[0] < 1e-3 * ends[1]
            else say("It explodes.")
            if ends[0] > 100 * ends[1]
            else say("It gets through.")
        )
        working.add_step(
            sentences(
                say(
                    "{name}: each step back multiplies the gradient by about {factor}.", name=NAMES[cell], factor=factor
                ),
                fate,
            ),
            formula(r"(? / ?)^{1/?} = ?", *ends, steps - 1, factor),
        )
        table.add_row([NAMES[cell], factor, ends[0], float(f"{(length := length_of(gradients)):.3g}")])
        if length > clip:
            working.add_step(*_clipping(length, clip))
    working.answer.append(table)
    return working
