"""One neuron: `neuron`, `activations`, `perceptron` and `boolean`."""

import math
import re
import unicodedata
from collections.abc import Callable
from typing import Annotated, Any

import numpy as np

from tuiyan import neural
from tuiyan.core.errors import InputError, in_range, quoted
from tuiyan.core.language import Language, Text, say
from tuiyan.files.numbers import NumberError, read_ratios
from tuiyan.files.source import PathOrSource, Source
from tuiyan.lessons.common import SEED
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Edit, Lesson, Report, Typed
from tuiyan.lessons.neural.options import ACTIVATION, EPOCHS, INPUTS, RATE, with_cell
from tuiyan.neural.explain.neurons import explain_activations
from tuiyan.neural.neurons import Kind, Name
from tuiyan.neural.perceptrons import AtZero
from tuiyan.working.figures import some

KIND = About(
    say("Kind"),
    titles={"binary": say("Binary"), "analogue": say("Analogue"), "stochastic": say("Stochastic")},
    per_side=True,
)
TABLE = About(
    say("Table"),
    say("Columns of numbers, and last the class: one of two."),
    positional=True,
    resets=("weights", "bias"),
)
AT_ZERO = About(
    say("A net input of 0"),
    titles={"wrong": say("is a mistake"), "positive": say("gives +1"), "negative": say("gives −1")},
    per_side=True,
)
FUNCTION = About(
    say("Formula"), say("Such as A xor (B and not C); or the outputs in binary order, such as 0110."), positional=True
)
TRUTH = About(
    say("Truth table"), say("In place of a formula: a file with the output in its last column."), advanced=True
)
AND = Source.from_text("x1,x2,y\n0,0,0\n0,1,0\n1,0,0\n1,1,1\n", "and.csv")
WEIGHTS, TRUTHS = "0.8, -0.4, 0.3", {"0": 0, "1": 1, "f": 0, "t": 1, "false": 0, "true": 1, "假": 0, "真": 1}


def neuron(
    *,
    inputs: Annotated[str, INPUTS] = "1, 0.5, -1",
    weights: Annotated[str, About(say("Weights"))] = WEIGHTS,
    bias: Annotated[float, About(say("Bias"))] = 0.2,
    kind: Annotated[Kind, KIND] = "analogue",
    activation: Annotated[Name, ACTIVATION] = "sigmoid",
    temperature: Annotated[float, About(say("Temperature"), advanced=True)] = 1,
    seed: Annotated[int, SEED] = 0,
    record: bool = False,
    language: Language = "en",
) -> Report:
    found = neural.neuron(inputs, weights, bias, kind, activation, temperature=temperature, seed=seed, record=True)
    assert found.working
    return Report(found, found.working)


def _set_weight(values: dict[str, Any], edit: Edit, language: Language) -> Typed:
    return with_cell(values.get("weights", WEIGHTS).replace(";", ","), "weights", [0, 0, edit.target(0)[1][2]], edit)


def activations(
    *, at: Annotated[float, About(say("Net input"))] = 1, record: bool = False, language: Language = "en"
) -> Report:
    working, values = explain_activations(in_range("at", at, -1e100, 1e100))
    return Report(values, working)


def _cells(
    table: PathOrSource, read: Callable[[str], float], wanted: Text, has_class: bool
) -> tuple[list[str], Any, Any]:
    """The headings, the numbers and the last column as it is. Only a first column that numbers the rows is left out."""
    from tuiyan.files.frames import read_frame

    source = Source.open(table)
    frame = read_frame(source).frame
    if len(frame.columns) > 2 and re.fullmatch(r"(?i)id|no\.?|#|编号|編號|序号|序號", str(frame.columns[0])):
        frame = frame.iloc[:, 1:]
    names, rows = list(map(str, frame.columns)), []
    if len(names) < 2 or frame.empty:
        raise source.error(say("This needs at least one row, with inputs and an output."))
    for line, *cells in frame.itertuples():
        texts = [unicodedata.normalize("NFKC", str(cell)).strip().lower().removesuffix(".0") for cell in cells]
        rows.append(
            [
                *map(read, texts[:-1]),
                math.nan if texts[-1] in ("nan", "none", "") else 0 if has_class else read(texts[-1]),
            ]
        )
        for name, cell, value in zip(names, cells, rows[-1], strict=True):
            if not abs(value) < 1e100:
                found = "" if str(cell) == "nan" else str(cell).removesuffix(".0")
                raise source.error(
                    say(
                        "Column {name} has {cell}, where {wanted} should be.",
                        name=quoted(name),
                        cell=quoted(found),
                        wanted=say("a class") if has_class and name == names[-1] else wanted,
                    ),
                    line,
                )
    return names, np.array(rows), frame.iloc[:, -1].to_numpy()


def _number(text: str) -> float:
    try:
        return TRUTHS[text] if text in TRUTHS else read_ratios([text])[0]
    except NumberError:
        return math.nan


def perceptron(
    table: Annotated[PathOrSource | None, TABLE] = None,
    *,
    weights: Annotated[str | None, About(say("First weights"), say("By default, all 0."))] = None,
    bias: Annotated[float, About(say("First bias"))] = 0,
    rate: Annotated[float, RATE] = 1,
    at_zero: Annotated[AtZero, AT_ZERO] = "wrong",
    epochs: Annotated[int, EPOCHS] = 1000,
    record: bool = False,
    language: Language = "en",
) -> Report:
    names, rows, classes = _cells(table or AND, _number, say("a number"), has_class=True)
    names = names[:-1]
    found = neural.train_perceptron(
        rows[:, :-1],
        classes,
        weights=weights or None,
        at_zero=at_zero,
        names=names,
        bias=bias,
        rate=rate,
        epochs=epochs,
        record=True,
    )
    assert found.working
    found.working.answer.append(say("The inputs are {columns}.", columns=some(names, 12)))
    return Report(found, found.working, found.status == "limit")


def boolean(
    function: Annotated[str, FUNCTION] = "A xor B",
    *,
    table: Annotated[PathOrSource | None, TRUTH] = None,
    record: bool = False,
    language: Language = "en",
) -> Report:
    if table is None and function.lower().endswith((".csv", ".tsv", ".txt", ".xlsx", ".xls")):
        raise InputError(say("Give a file with --table."), "function")
    if table is None:
        found = neural.boolean(function, record=True)
    else:
        names, rows, _ = _cells(table, lambda text: TRUTHS.get(text, math.nan), say("0 or 1"), has_class=False)
        found = neural.boolean(rows, names[:-1], record=True)
    assert found.working
    return Report(found, found.working)


NEURON = Lesson(
    neuron,
    title=say("One neuron"),
    summary=say("Binary, analogue and stochastic neurons."),
    idea=say(
        "A neuron weighs its inputs, adds them up, and turns the sum into an output. Everything in "
        "this chapter is made of these."
    ),
    to_try=say("Click a weight to change it. How large must the bias be for the output to pass 0.9?"),
    example=lambda language: {"inputs": "1, 0.5, -1", "weights": WEIGHTS, "bias": "0.2"},
    edit=_set_weight,
    rival={"kind": "binary"},
)
ACTIVATIONS = Lesson(
    activations,
    title=say("Activation functions"),
    summary=say("Each function, plotted with its derivative."),
    idea=say("Learning follows slopes. Where an activation is flat, the weights behind it stop learning."),
    to_try=say("Set the net input to 4, and then to −4. Which functions still have a slope?"),
    example=lambda language: {"at": "1"},
)
PERCEPTRON = Lesson(
    perceptron,
    title=say("The perceptron"),
    summary=say("Learn a dividing line, update by update."),
    idea=say(
        "After each mistake, the line tips towards getting that row right. If any line parts the "
        "classes, this finds one."
    ),
    to_try=say("Change the classes to 0, 1, 1, 0. What do the weights do?"),
    example=lambda language: {"table": AND},
    rival={"at_zero": "negative"},
)
BOOLEAN = Lesson(
    boolean,
    title=say("A Boolean function"),
    summary=say("Find its weights, or show that none exist and build two layers."),
    idea=say(
        "One neuron draws one line, which is enough for AND and OR but not for XOR. With a hidden "
        "layer, any truth table can be met."
    ),
    to_try=say("Try (A and B) or (B and C) or (A and C). Then A xor B xor C."),
    example=lambda language: {"function": "A xor B"},
)
