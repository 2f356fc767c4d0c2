"""Recurrent networks by hand: `rnn` and `reach`."""

import math
from typing import Annotated, get_args

from tuiyan.core.errors import in_range
from tuiyan.core.language import Language, say
from tuiyan.lessons.common import SEED
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Lesson, Report
from tuiyan.neural import recurrence
from tuiyan.neural.explain.recurrence import NAMES, explain_reach
from tuiyan.neural.recurrence import Cell

CELL = About(say("Cell"), titles=NAMES, per_side=True, resets=("weights",))
CLIP = About(say("Clip the gradient at"), say("A longer gradient is shortened to this length."))
LAYERS = About(say("Number of layers"), advanced=True)


def rnn(
    inputs: Annotated[
        str, About(say("Inputs"), say("One number for each time; or vectors, with ; between."), positional=True)
    ] = "1, 0.5, -1",
    *,
    cell: Annotated[Cell, CELL] = "rnn",
    weights: Annotated[
        str | None, About(say("Weights"), say("W | U | b, with ; between rows. By default, round numbers at random."))
    ] = None,
    target: Annotated[str, About(say("Target"))] = "1",
    clip: Annotated[float | None, CLIP] = None,
    hidden: Annotated[int, About(say("Units"), advanced=True)] = 1,
    layers: Annotated[int, LAYERS] = 1,
    bidirectional: Annotated[bool, About(say("Bidirectional"), advanced=True)] = False,
    seed: Annotated[int, SEED] = 0,
    record: bool = False,
    language: Language = "en",
) -> Report:
    found = recurrence.unroll(
        inputs,
        cell,
        weights or None,
        target=target,
        hidden=hidden,
        layers=layers,
        bidirectional=bidirectional,
        clip=math.inf if clip is None else clip,
        seed=seed,
        record=True,
    )
    assert found.working
    return Report(found, found.working)


def reach(
    *,
    length: Annotated[int, About(say("Number of steps"))] = 50,
    scale: Annotated[float, About(say("Size of the recurrent weights"), per_side=True)] = 0.8,
    memory: Annotated[float, About(say("Bias of the gate that remembers"))] = 3,
    clip: Annotated[float, CLIP] = 1000,
    seed: Annotated[int, SEED] = 0,
    record: bool = False,
    language: Language = "en",
) -> Report:
    found = {cell: recurrence.reach(cell, length, scale, memory, seed) for cell in get_args(Cell)}
    return Report(
        {cell: lengths for cell, (lengths, _) in found.items()}, explain_reach(found, in_range("clip", clip, 1e-12))
    )


RNN = Lesson(
    rnn,
    title=say("Recurrent networks"),
    summary=say("Unroll an RNN, a GRU or an LSTM, and backpropagate through time."),
    idea=say(
        "One small network is used again at every step, and hands its state on. Unrolled, it is a "
        "deep network whose layers share their weights."
    ),
    to_try=say(
        "Give the plain RNN the weights 1 | 0.1 | 0, and then 1 | 2 | 0. How much of the gradient gets back to t = 1?"
    ),
    example=lambda language: {"inputs": "1, 0.5, -1"},
    rival={"cell": "lstm"},
)
REACH = Lesson(
    reach,
    title=say("Gradients through time"),
    summary=say("Watch the gradient vanish or explode along a sequence, and clip it."),
    idea=say(
        "Each step back multiplies the gradient by much the same factor. Gates can hold that factor "
        "near 1. Clipping tames an explosion, but cannot bring back what has vanished."
    ),
    to_try=say("Set the size of the weights to 3. Then set it back, and make the gate's bias 0."),
    rival={"scale": "3"},
)
