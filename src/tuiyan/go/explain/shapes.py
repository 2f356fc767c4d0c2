"""The working of learning pattern weights: how well they predict, and the best and worst shapes."""

import math

import numpy as np

from tuiyan.core.language import say
from tuiyan.go.board import AROUND, EDGE
from tuiyan.go.engine.priors import NEAR_SHAPE, SHAPES, shape_patterns
from tuiyan.go.engine.training import HELD_OUT, Learned
from tuiyan.go.explain.goban import BEST, LOOKS
from tuiyan.working import Working, formula
from tuiyan.working.scenes import Boards

SHOWN = 4


def explain_weights(learned: Learned) -> Working:
    working = Working(say("Learn shapes from records"))
    working.conventions = [
        say("One game in {count} is kept for the test. Each of the others gives one step of AdaGrad.", count=HELD_OUT)
    ]
    legend = (("black", say("the mover's stone")), (BEST, say("the move")), ("wall", say("off the board")))
    scene = working.add_scene(
        Boards(say("Best and worst replies"), legend, {"black": "X", "white": "O", BEST: "*", "wall": "#"})
    )
    weights = learned.weights.values[NEAR_SHAPE : NEAR_SHAPE + SHAPES]
    order, patterns = np.argsort(-weights), shape_patterns()
    for shape in (*order[:SHOWN], *order[-SHOWN:]):
        board = scene.add(3, 3, f"× {math.exp(weights[shape]):.2f}")
        board.cells[1, 1].set(BEST)
        for side, (down, across) in enumerate(AROUND):
            stone, cell = patterns[shape] >> 2 * side & 3, (1 + down, 1 + across)
            board.cells[cell].set("wall" if stone == EDGE else "rough")
            if stone in LOOKS:
                board.add_token(cell, LOOKS[stone])
    working.add_step(
        say(
            "A move's prior comes from the sum s of its features' weights. Each shape multiplies it by its own factor."
        ),
        formula(r"p_i = \frac{e^{s_i}}{\sum_j e^{s_j}}"),
    )
    for epoch, (accuracy, loss) in enumerate(zip(learned.accuracies, learned.losses, strict=True), 1):
        sentence = say(
            "Epoch {number}: in unseen games, the likeliest move is the one played {share:.1%} of the time.",
            number=epoch,
            share=accuracy,
        )
        working.add_step(sentence, formula(r"-\ln p = ?", round(loss, 3)))
    working.answer += [say("Games read: {count:,}.", count=learned.games), working.steps[-1].sentence]
    return working
