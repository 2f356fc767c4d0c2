"""The working of a Boltzmann machine: one step by hand, the training, and what it dreams."""

import itertools
import math
from typing import Any

import numpy as np

from tuiyan.core.language import say
from tuiyan.neural.boltzmann import Machine, drawn
from tuiyan.neural.explain.picture import vector
from tuiyan.working import Working, formula
from tuiyan.working.figures import checkpoints, curves, sample, short, summed, term
from tuiyan.working.scenes.gallery import Gallery, signed

SHOWN, SWEEPS = 10, (1, 2, 5, 20, 100, 300)


def as_pictures(rows: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    return np.rint(255 * rows.reshape(-1, *shape)).astype(np.uint8)


def filters(weights: np.ndarray, shape: tuple[int, ...], count: int = 2 * SHOWN) -> list[np.ndarray]:
    return [signed(column.reshape(shape).mean(axis=0)) for column in weights.T[:count]]


def explain(model: Any, X: np.ndarray, shape: tuple[int, ...] | None = None) -> Working:
    """A row is drawn in `shape`; by default as a square if it can be, or else as a strip."""
    machine, side, random = model.machine_, math.isqrt(X.shape[1]), np.random.default_rng(0)
    shape, is_deep = (
        shape or ((1, side, side) if side * side == X.shape[1] else (1, 1, X.shape[1])),
        len(machine.weights) > 1,
    )
    working = Working(say("Deep Boltzmann machine") if is_deep else say("Restricted Boltzmann machine"))
    working.conventions = [
        say(
            "A state's probability is e^(−E) / Z. Learning lowers the energy E of the data, and "
            "raises that of the machine's dreams."
        )
    ]
    gallery, rows = working.add_scene(Gallery(say("Images"))), X[sample(len(X), SHOWN)]
    epochs = range(len(model.errors_))
    if model.likelihoods_:
        working.add_scene(
            curves(say("Exact log-likelihood"), (say("Epoch"), "ln P(v)"), epochs, [(None, model.likelihoods_)])
        )
    working.add_scene(
        curves(say("Error in rebuilding"), (say("Epoch"), ""), epochs, [(None, model.errors_)], floor=[0])
    )
    data, learned = (
        (say("Data"), as_pictures(rows, shape)),
        (say("What each hidden unit looks for"), filters(machine.weights[0], shape)),
    )
    for epoch in [0, *checkpoints(len(epochs) - 1, 4)]:
        likelihood = [formula(r"\ln P(v) = ?", short(model.likelihoods_[epoch]))] if model.likelihoods_ else []
        working.add_step(
            say(
                "After epoch {number:,}, the squared error in rebuilding the data is {error}.",
                number=epoch,
                error=short(model.errors_[epoch]),
            ),
            *likelihood,
        )
        if not epoch:
            gallery.show(data)
    gallery.show(data, learned)
    working.answer = [working.steps[-1].sentence]
    if model.likelihoods_:
        working.answer.append(
            say(
                "The exact log-likelihood went from {first} to {last}.",
                first=short(model.likelihoods_[0]),
                last=short(model.likelihoods_[-1]),
            )
        )
    states = _mean_field(working, machine, rows) if is_deep else machine.mean_field(rows, 1)
    _one_step(working, machine, [each[len(rows) // 2 :][:1] for each in states], model.learning_rate, random)
    gallery.show(data, (say("Rebuilt"), as_pictures(machine.chances(0, states), shape)), learned)
    chain, done = machine.chain(drawn(np.broadcast_to(X.mean(axis=0), (SHOWN, X.shape[1])), random), random), 0
    for sweep in SWEEPS:
        states, done = next(itertools.islice(chain, sweep - done - 1, None)), sweep
        energies = machine.energy(states)
        working.add_step(
            say(
                "Gibbs sampling from noise: after {count} sweeps, the mean energy is {energy}.",
                count=sweep,
                energy=short(energies.mean()),
            )
        )
        gallery.show(
            data,
            (
                say("Dreams, and their energies"),
                as_pictures(machine.chances(0, states), shape),
                [f"{each:.1f}" for each in energies],
            ),
            learned,
        )
    return working


def _mean_field(working: Working, machine: Machine, rows: np.ndarray) -> list[np.ndarray]:
    rounds = [machine.mean_field(rows, count) for count in (1, 2, 3, 10)]
    sums = [
        formula(r"?: \ \mu = ?", count, vector(states[1][len(rows) // 2].round(2), 6))
        for count, states in zip((1, 2, 3, 10), rounds, strict=True)
    ]
    sentence = say(
        "Mean field: a hidden layer hears from both sides, so its chances are worked out in rounds until they settle."
    )
    working.add_step(sentence, formula(r"\mu = \sigma(v W_1 + W_2 \mu_2 + b)"), *sums)
    return rounds[-1]


def _one_step(working: Working, machine: Machine, data: list[np.ndarray], rate: float, random: Any) -> None:
    v, p, w = data[0][0], data[1][0], machine.weights[0]
    i, j = int(v.argmax()), int(p.argmax())
    if len(data) == 2:
        on = [formula(r"? \times ?", short(v[k]), term(w[k, j])) for k in np.flatnonzero(v)[:6]]
        net = formula("? + ?", summed(on or [formula("0")], 5), term(machine.biases[1][j]))
        working.add_step(
            say("One more step, by hand. Up: each hidden unit's chance, given a row of data."),
            formula(r"P(h_{?} = 1) = \sigma(?) = ?", j + 1, net, short(p[j])),
        )
    states = [drawn(each, random) for each in data]
    own = [float((each @ bias)[0]) for each, bias in zip(states, machine.biases, strict=True)]
    energy = float(machine.energy(states)[0])
    working.add_step(
        say("Draw the hidden units: h = {h}. This state's energy:", h=vector(states[1])),
        formula(
            r"E = -\sum b_i s_i - \sum s_i w_{ij} s_j = -? - ? = ?",
            term(sum(own)),
            term(-energy - sum(own)),
            short(energy),
        ),
    )
    machine.gibbs(states, random)
    dream, again = states[0][0], machine.chances(1, states)[0]
    change = rate * (v[i] * p[j] - dream[i] * again[j])
    working.add_step(
        say("Down and up again gives a dream. A weight gains what the data had, and loses what the dream had."),
        formula(
            r"\Delta w_{?,?} = \eta (v h - v' h') = ? (? \times ? - ? \times ?) = ?",
            i + 1,
            j + 1,
            rate,
            short(v[i]),
            short(p[j]),
            short(dream[i]),
            short(again[j]),
            short(change),
        ),
    )
