"""Boltzmann machines in layers: the restricted one, with one hidden layer, and the deep one, with several.

A state's energy is −Σ biases·units − Σ below·weights·above, and its probability is e^(−energy) / Z.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg.blas import sgemm
from scipy.special import logsumexp
from sklearn.base import TransformerMixin

from tuiyan.core.errors import InputError, in_range, whole_number
from tuiyan.core.language import say
from tuiyan.core.progress import report
from tuiyan.core.threads import blas_on_one_thread, pieces
from tuiyan.learn.base import Data, Unweighted
from tuiyan.learn.vectors import VectorModel
from tuiyan.neural.mlp import DIVERGED, WORTH_THREADS, check_weights, layer_sizes
from tuiyan.neural.neurons import sigmoid
from tuiyan.working import Working

MOST_EXACT, MOST_WATCHED, WATCHED_ROWS = 20, 12, 200  # Hidden units that can be summed over; and at every epoch.


class Machine:
    """Layer 0 is visible. `weights[n]` joins layer n, by its rows, to layer n + 1."""

    def __init__(self, weights: list[np.ndarray], biases: list[np.ndarray]) -> None:
        self.weights, self.biases = weights, biases

    @classmethod
    def new(cls, X: np.ndarray, hidden: list[int], random: np.random.Generator) -> "Machine":
        """The visible biases start at the log-odds of each column."""
        sizes, means = [X.shape[1], *hidden], X.mean(axis=0).clip(0.01, 0.99)
        check_weights(sizes, "n_components")
        weights = [random.normal(0, 0.01, shape).astype(np.float32) for shape in itertools.pairwise(sizes)]
        return cls(weights, [np.log(means / (1 - means)), *(np.zeros(size, np.float32) for size in hidden)])

    def chances(self, layer: int, states: list[Any]) -> np.ndarray:
        """That each unit of a layer is on, given the layers beside it."""
        net = self.biases[layer]
        if layer:
            net = net + _product(states[layer - 1], self.weights[layer - 1], False)
        if layer < len(self.weights):
            net = net + _product(states[layer + 1], self.weights[layer], True)
        return sigmoid(net)

    def gibbs(self, states: list[Any], random: np.random.Generator) -> None:
        """Draw the even layers given the odd ones, and then the odd ones."""
        for layer in (*range(0, len(states), 2), *range(1, len(states), 2)):
            states[layer] = drawn(self.chances(layer, states), random)

    def mean_field(self, visible: np.ndarray, rounds: int) -> list[np.ndarray]:
        """Each hidden unit is set to its chance, given the others' chances. With one hidden layer, that is exact."""
        states = [visible, *(np.tile(sigmoid(bias), (len(visible), 1)) for bias in self.biases[1:])]
        for _ in range(rounds if len(states) > 2 else 1):
            for layer in range(1, len(states)):
                states[layer] = self.chances(layer, states)
        return states

    def energy(self, states: list[Any]) -> np.ndarray:
        own = sum(state @ bias for state, bias in zip(states, self.biases, strict=True))
        return -own - np.sum([(states[n] @ w * states[n + 1]).sum(axis=1) for n, w in enumerate(self.weights)], axis=0)

    def log_likelihood(self, visible: np.ndarray) -> np.ndarray:
        """Exactly, by summing over the first hidden layer. Given that, the layers beside it sum out unit by unit."""
        count = len(self.biases[1])
        if count > MOST_EXACT or len(self.weights) > 2:
            raise InputError(
                say(
                    "The exact likelihood needs at most two hidden layers, and {most} units in the first.",
                    most=MOST_EXACT,
                )
            )
        joint, totals = np.full(len(visible), -np.inf), []
        for part in pieces(2**count, 2**22 // max(visible.shape) + 1):
            hidden = (np.arange(part.start, part.stop)[:, None] >> np.arange(count) & 1).astype(float)
            below, rest = hidden @ self.weights[0].T + self.biases[0], hidden @ self.biases[1]
            if len(self.weights) == 2:
                rest += np.logaddexp(0, hidden @ self.weights[1] + self.biases[2]).sum(axis=1)
            joint = np.logaddexp(joint, logsumexp(visible @ below.T + rest, axis=1))
            totals.append(logsumexp(np.logaddexp(0, below).sum(axis=1) + rest))
        return joint - logsumexp(totals)

    def chain(self, visible: np.ndarray, random: np.random.Generator) -> Iterator[list[np.ndarray]]:
        """States without end, from a start."""
        states = [drawn(each, random) for each in self.mean_field(visible, 1)]
        while True:
            self.gibbs(states, random)
            yield states


def drawn(chances: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Each number from the generator is cut into four of 16 bits, since drawing is much of the work."""
    dice = random.bit_generator.random_raw(-(-chances.size // 4)).view(np.uint16)[: chances.size]
    return (dice.reshape(chances.shape) < chances * 65536 - 0.5).astype(np.float32)


def _product(rows: np.ndarray, w: np.ndarray, is_transposed: bool) -> np.ndarray:
    """By SciPy's BLAS, which can also add to the weights in place. NumPy's threads would fight its threads."""
    return (
        sgemm(1, w.T, rows.T, trans_a=is_transposed).T
        if rows.dtype == np.float32
        else rows @ (w.T if is_transposed else w)
    )


def contrastive_divergence(machine: Machine, data: np.ndarray, chain: Any, steps: int, rate: float, random: Any) -> Any:
    """Make the data likelier, and what the machine dreams less likely. `chain` holds hidden states to dream on from;
    if it is None they come from the data. Returns the states reached.
    """
    states = [None, drawn(machine.chances(1, [data]), random) if chain is None else chain]
    for _ in range(steps - 1):
        machine.gibbs(states, random)
    dream = drawn(machine.chances(0, states), random)
    visible = np.concatenate([data, dream])
    hidden = machine.chances(1, [visible])
    shares = np.full(len(visible), rate / len(data), np.float32)
    shares[len(data) :] = -rate / len(dream)
    sgemm(
        1, (hidden * shares[:, None]).T, visible.T, 1, machine.weights[0].T, trans_b=True, overwrite_c=True
    )  # ⟨vh⟩ − ⟨vh⟩
    machine.biases[0] += np.einsum("i,ij", shares, visible)
    machine.biases[1] += np.einsum("i,ij", shares, hidden)
    return drawn(hidden[len(data) :], random)


def centred_step(machine: Machine, data: list[np.ndarray], dreams: list[np.ndarray], rate: float) -> None:
    """The same difference, for several layers. Each unit is measured from its mean (Montavon and Müller's centring),
    without which a deep machine hardly learns unless its layers were first trained one by one.
    """
    means = [each.mean(axis=0) for each in data]
    for n, w in enumerate(machine.weights):
        below, above = (np.concatenate([data[k], dreams[k]]) - means[k] for k in (n, n + 1))
        shares = np.repeat(
            np.array([rate / len(data[0]), -rate / len(dreams[0])], np.float32), [len(data[0]), len(dreams[0])]
        )
        change = sgemm(1, above.T * shares, below.T, trans_b=True).T
        w += change
        machine.biases[n] -= np.einsum("ij,j", change, means[n + 1])
        machine.biases[n + 1] -= np.einsum("ij,i", change, means[n])
    for bias, mean, dream in zip(machine.biases, means, dreams, strict=True):
        bias += rate * (mean - dream.mean(axis=0))


def unit_range(X: np.ndarray) -> np.ndarray:
    """An offset and a scale for each column, that bring it within 0 to 1. Those already there are left alone."""
    some = X[:1] if X.min() >= 0 and X.max() <= 1 else X
    low, high = np.minimum(some.min(axis=0), 0), np.maximum(some.max(axis=0), 1)
    return np.array([low, high - low], float)


def in_units(X: np.ndarray, scaling: np.ndarray) -> np.ndarray:
    is_plain = not scaling[0].any() and (scaling[1] == 1).all()
    return X if is_plain else ((X - scaling[0]) / scaling[1]).clip(0, 1).astype(X.dtype)


@dataclass(kw_only=True, eq=False, repr=False)
class Boltzmann(TransformerMixin, Unweighted, VectorModel):
    """A value is taken as the chance that its unit is on. Columns that stray outside 0 to 1 are scaled to fit."""

    n_components: Any = 256
    learning_rate: float = 0.1
    batch_size: int = 10
    n_iter: int = 10
    gibbs_steps: int = 1
    random_state: Any = 0
    _learned = ("scaling_", "errors_", "likelihoods_")
    _keeps_float32 = True

    def _hidden(self) -> list[int]:
        raise NotImplementedError

    def _learn(self, batch: np.ndarray, chain: Any, rate: float, random: np.random.Generator) -> Any:
        raise NotImplementedError

    def _fit_vectors(self, data: Data) -> None:
        self.scaling_, random = unit_range(data.X), self._random()
        X = np.ascontiguousarray(in_units(data.X, self.scaling_), np.float32)
        self.machine_, chain = Machine.new(X, self._hidden(), random), None
        size, rate = (
            whole_number("batch_size", self.batch_size, 1),
            in_range("learning_rate", self.learning_rate, 0, 1000),
        )
        whole_number("gibbs_steps", self.gibbs_steps, 1, 1000)
        self.errors_, self.likelihoods_ = list[float](), list[float]()
        watched = X[:: -(-len(X) // WATCHED_ROWS)]
        with blas_on_one_thread(size * self.machine_.weights[0].size < WORTH_THREADS):
            self._watch(watched)
            for epoch in range(whole_number("n_iter", self.n_iter, 0)):
                order = random.permutation(len(X))
                for first in range(0, len(X), size):
                    chain = self._learn(X.take(order[first : first + size], 0), chain, rate, random)
                    if first % (64 * size) == 0:
                        report(say("Epoch {number:,}", number=epoch + 1), (epoch + first / len(X)) / self.n_iter)
                self._watch(watched)

    def _watch(self, rows: np.ndarray) -> None:
        machine = self.machine_
        self.errors_.append(float(np.mean((machine.chances(0, machine.mean_field(rows, 3)) - rows) ** 2)))
        if not np.isfinite(self.errors_[-1]):
            raise InputError(DIVERGED, "learning_rate")
        if self.record and len(machine.biases[1]) <= MOST_WATCHED and len(machine.weights) <= 2:
            self.likelihoods_.append(float(machine.log_likelihood(rows).mean()))

    def _units(self, X: Any) -> np.ndarray:
        vectors = self._vectors(X)
        return in_units(vectors, self.scaling_)

    def transform(self, X: Any) -> np.ndarray:
        """The chance that each unit of the top layer is on."""
        units = self._units(X)
        return self.machine_.mean_field(units, getattr(self, "mean_field_steps", 1))[-1]

    def log_likelihood(self, X: Any) -> np.ndarray:
        """Of each row, exactly: for up to 20 units in the first hidden layer."""
        units = self._units(X)
        return self.machine_.log_likelihood(units)

    def sample(self, X: Any, steps: int = 100, seed: int = 0) -> np.ndarray:
        """Where a Gibbs chain from each row has got to: the chance that each visible unit is on."""
        units, skipped = self._units(X), whole_number("steps", steps, 1) - 1
        chain = self.machine_.chain(units, np.random.default_rng(seed))
        return self.machine_.chances(0, next(itertools.islice(chain, skipped, None)))

    def _stored(self) -> dict[str, Any]:
        parts = {name: {str(n): each for n, each in enumerate(arrays)} for name, arrays in vars(self.machine_).items()}
        return super()._stored() | parts

    def _restore(self, learned: dict[str, Any]) -> None:
        super()._restore(learned)
        self.machine_ = Machine(
            *([learned[name][str(n)] for n in range(len(learned[name]))] for name in ("weights", "biases"))
        )

    def _explain(self, data: Data) -> Working:
        from tuiyan.neural.explain.boltzmann import explain

        return explain(self, in_units(self._as_vectors(data).X, self.scaling_))


@dataclass(kw_only=True, eq=False, repr=False)
class BernoulliRBM(Boltzmann):
    """A restricted Boltzmann machine with `n_components` hidden units. It has `transform`, `sample` and the exact
    `log_likelihood`.

    `persistent` chains go on from batch to batch, as in scikit-learn. Otherwise each starts at the data: CD-k, with
    k = `gibbs_steps`. Columns that stray outside 0 to 1 are scaled to fit. `errors_` has the mean squared error in
    rebuilding the data as training goes on.
    """

    persistent: bool = True

    def _hidden(self) -> list[int]:
        return [whole_number("n_components", self.n_components, 1, 10**6)]

    def _learn(self, batch: np.ndarray, chain: Any, rate: float, random: np.random.Generator) -> Any:
        return contrastive_divergence(
            self.machine_, batch, chain if self.persistent else None, self.gibbs_steps, rate, random
        )

    @property
    def components_(self) -> np.ndarray:
        return self.machine_.weights[0].T

    @property
    def intercept_visible_(self) -> np.ndarray:
        return self.machine_.biases[0]

    @property
    def intercept_hidden_(self) -> np.ndarray:
        return self.machine_.biases[1]


@dataclass(kw_only=True, eq=False, repr=False)
class DeepBoltzmannMachine(Boltzmann):
    """As `BernoulliRBM`, with a hidden layer for each of `n_components`.

    The data's side of the gradient comes from `mean_field_steps` of mean field, and the model's from persistent
    chains.
    """

    n_components: Any = (256, 64)
    learning_rate: float = 0.05
    batch_size: int = 50
    gibbs_steps: int = 3
    mean_field_steps: int = 5

    def _hidden(self) -> list[int]:
        sizes = layer_sizes(self.n_components, "n_components")
        whole_number("n_components", len(sizes), 1), whole_number("mean_field_steps", self.mean_field_steps, 1, 1000)
        return sizes

    def _learn(self, batch: np.ndarray, chain: Any, rate: float, random: np.random.Generator) -> Any:
        data = self.machine_.mean_field(batch, self.mean_field_steps)
        chain = chain or [drawn(each, random) for each in data]
        for _ in range(self.gibbs_steps):
            self.machine_.gibbs(chain, random)
        centred_step(self.machine_, data, chain, rate)
        return chain
