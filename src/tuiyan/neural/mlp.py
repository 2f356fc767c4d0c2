"""Multilayer perceptrons for tables, on our own autodiff."""

import itertools
import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import sparse

from tuiyan.core.errors import InputError, in_range, one_of, whole_number
from tuiyan.core.language import say
from tuiyan.core.progress import report
from tuiyan.core.threads import blas_on_one_thread, pieces
from tuiyan.learn.base import Classifier, Data, Regressor, Unweighted
from tuiyan.learn.vectors import VectorModel
from tuiyan.neural.autodiff import Tensor, as_tensor, chances
from tuiyan.neural.neurons import activation_name
from tuiyan.neural.optimisers import Optimiser
from tuiyan.working import Working
from tuiyan.working.figures import checkpoints

MOST_WEIGHTS, MOST_LAYERS, SNAPSHOTS = 200_000_000, 200, 24
WORTH_THREADS = 4_000_000  # Multiplications in a layer's batch.
DIVERGED = say("Training diverged: the loss is no longer a number. Lower the learning rate, or standardize.")


def forward(x: Any, weights: list[Any], biases: list[Any], activation: str) -> list[Tensor]:
    """The outputs of each hidden layer, and the net inputs of the last."""
    layers = [as_tensor(x)]
    for w, b in zip(weights, biases, strict=True):
        z = layers[-1] @ w + b
        layers.append(z.through(activation) if len(layers) < len(weights) else z)
    return layers[1:]


def layer_sizes(given: Any, field: str = "hidden_layer_sizes") -> list[int]:
    """From a number, several, or text such as "64-32"."""
    if isinstance(given, str):
        given = [
            int(word) if word.isdecimal() and len(word) < 10 else word
            for word in given.translate(dict.fromkeys(map(ord, "-x,，()[]"), " ")).split()
        ]
    sizes = [whole_number(field, size, 1, 10**6) for size in (given if np.iterable(given) else [given])]
    whole_number(field, len(sizes), 0, MOST_LAYERS)
    return sizes


def check_weights(sizes: list[int], field: str) -> None:
    if sum(map(math.prod, itertools.pairwise(sizes))) > MOST_WEIGHTS:
        raise InputError(say("The network would have more than {most:,} weights.", most=MOST_WEIGHTS), field)


@dataclass(kw_only=True, eq=False, repr=False)
class MLP(Unweighted, VectorModel):
    """What the classifier and the regressor share. `MLPClassifier` explains the parameters."""

    hidden_layer_sizes: Any = (100,)
    activation: str = "relu"
    solver: Literal["adam", "sgd"] = "adam"
    alpha: float = 1e-4
    batch_size: int | Literal["auto"] = "auto"
    learning_rate: Literal["constant", "linear"] = "constant"
    learning_rate_init: float = 1e-3
    max_iter: int = 200
    shuffle: bool = True
    random_state: Any = 0
    tol: float = 1e-4
    n_iter_no_change: int = 10
    early_stopping: bool = False
    validation_fraction: float = 0.1
    momentum: float = 0.9
    nesterovs_momentum: bool = True
    beta_1: float = 0.9
    beta_2: float = 0.999
    epsilon: float = 1e-8
    _allows_sparse = _keeps_float32 = True

    def _targets(self, y: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _loss(self, nets: Tensor, targets: np.ndarray) -> Tensor:
        raise NotImplementedError

    def _usual_batch(self, rows: int) -> int:
        return 200

    def _initialise(self, X: Any, outputs: int, random: np.random.Generator) -> None:
        """Glorot's, as in scikit-learn."""
        sizes = [X.shape[1], *layer_sizes(self.hidden_layer_sizes), outputs]
        check_weights(sizes, "hidden_layer_sizes")
        self.coefs_, self.intercepts_ = [], []
        for shape in itertools.pairwise(sizes):
            bound = math.sqrt((2 if activation_name(self.activation) == "sigmoid" else 6) / sum(shape))
            self.coefs_.append(random.uniform(-bound, bound, shape).astype(np.float32))
            self.intercepts_.append(random.uniform(-bound, bound, shape[1]).astype(np.float32))

    def _optimiser(self) -> Optimiser:
        arrays = [*self.coefs_, *self.intercepts_]
        if one_of("solver", self.solver, ("adam", "sgd")) == "sgd":
            return Optimiser(arrays, False, in_range("momentum", self.momentum, 0, 1), self.nesterovs_momentum)
        betas = (in_range(name, getattr(self, name), 0, 0.999999) for name in ("beta_1", "beta_2"))
        return Optimiser(arrays, True, *betas, in_range("epsilon", self.epsilon, 1e-30, 1))

    def _fit_vectors(self, data: Data) -> None:
        with np.errstate(all="ignore"):  # Divergence is caught by its loss.
            X = (
                sparse.csr_array(data.X, dtype=np.float32)
                if sparse.issparse(data.X)
                else np.ascontiguousarray(data.X, np.float32)
            )
            targets, random = self._targets(data.y).astype(np.float32), self._random()
            self._initialise(X, targets.shape[1], random)
            size = min(
                len(data),
                self._usual_batch(len(data))
                if self.batch_size == "auto"
                else whole_number("batch_size", self.batch_size, 1),
            )
            with blas_on_one_thread(size * max(each.size for each in self.coefs_) < WORTH_THREADS):
                self._descend(X, targets, size, random)

    def _descend(self, X: Any, targets: np.ndarray, size: int, random: np.random.Generator) -> None:
        tensors, depth = [Tensor(each) for each in (*self.coefs_, *self.intercepts_)], len(self.coefs_)
        rows, held = self._split(len(targets), random)
        optimiser, activation, watch = self._optimiser(), activation_name(self.activation), _Watch(self)
        alpha, rate = (
            in_range("alpha", self.alpha),
            in_range("learning_rate_init", self.learning_rate_init, 1e-30, 1e30),
        )
        is_falling = one_of("learning_rate", self.learning_rate, ("constant", "linear")) == "linear"
        for epoch in range(whole_number("max_iter", self.max_iter, 1)):
            order, total = random.permutation(rows) if self.shuffle else rows, 0.0
            for first in range(0, len(order), size):
                batch = order[first : first + size]
                nets = forward(_rows(X, batch), tensors[:depth], tensors[depth:], activation)[-1]
                loss = self._loss(nets, targets.take(batch, 0))
                loss.backward()
                done = (epoch + first / len(order)) / self.max_iter
                optimiser.step([each.grad for each in tensors], rate * (1 - done * is_falling), alpha / len(batch))
                total += float(loss.value) * len(batch)
                if optimiser.steps % 64 == 0:
                    report(say("Epoch {number:,}", number=epoch + 1), done)
            penalty = alpha / 2 * math.ceil(len(rows) / size) * sum(float(np.vdot(w, w)) for w in self.coefs_)
            checked = float(self._loss(as_tensor(self._nets(X[held])), targets[held]).value) if len(held) else None
            if watch.should_stop((total + penalty) / len(rows), checked):
                break
        watch.finish()

    def _split(self, count: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        if not self.early_stopping or count < 2:
            return np.arange(count), np.arange(0)
        order, held = (
            random.permutation(count),
            math.ceil(count * in_range("validation_fraction", self.validation_fraction, 1e-9, 0.5)),
        )
        return np.sort(order[held:]), order[:held]

    def _nets(self, X: Any) -> np.ndarray:
        """In X's own precision."""
        weights, biases = (
            [each.astype(X.dtype, copy=False) for each in part] for part in (self.coefs_, self.intercepts_)
        )
        parts = pieces(X.shape[0], 2**20 // max(map(len, biases)) + 1)
        return np.concatenate(
            [forward(X[part], weights, biases, activation_name(self.activation))[-1].value for part in parts]
        )

    def _stored(self) -> dict[str, Any]:
        layers = {
            str(n): {"weights": w, "biases": b}
            for n, (w, b) in enumerate(zip(self.coefs_, self.intercepts_, strict=True))
        }
        return super()._stored() | {"layers": layers, "loss_curve_": self.loss_curve_}

    def _restore(self, learned: dict[str, Any]) -> None:
        super()._restore(learned)
        layers = [learned["layers"][str(n)] for n in range(len(learned["layers"]))]
        self.coefs_, self.intercepts_ = ([layer[part] for layer in layers] for part in ("weights", "biases"))
        self.loss_curve_: list[float] = learned["loss_curve_"]
        self.n_iter_, self.loss_ = len(self.loss_curve_), self.loss_curve_[-1]
        if isinstance(self.hidden_layer_sizes, list):
            self.hidden_layer_sizes = tuple(self.hidden_layer_sizes)

    def _explain(self, data: Data) -> Working:
        from tuiyan.neural.explain.mlp import explain

        return explain(self)


def _rows(X: Any, batch: np.ndarray) -> Any:
    return X.take(batch, 0) if isinstance(X, np.ndarray) else X[batch]


class _Watch:
    """Keeps the losses, and says when they have stopped falling."""

    def __init__(self, model: MLP) -> None:
        self.model, self.best, self.since, self.kept = model, math.inf, 0, None
        model.loss_curve_, model.validation_losses_ = [], []
        self.wanted = set(checkpoints(whole_number("max_iter", model.max_iter, 1), SNAPSHOTS))
        model.snapshots_ = {0: self._copy()} if model.record and sum(each.size for each in model.coefs_) < 10**5 else {}

    def _copy(self) -> Any:
        return [each.copy() for each in self.model.coefs_], [each.copy() for each in self.model.intercepts_]

    def should_stop(self, loss: float, held_out: float | None) -> bool:
        model, watched = self.model, loss if held_out is None else held_out
        if not math.isfinite(loss + watched):
            raise InputError(DIVERGED, "learning_rate_init")
        model.loss_curve_.append(loss)
        model.validation_losses_ += [] if held_out is None else [held_out]
        if model.snapshots_ and len(model.loss_curve_) in self.wanted:
            model.snapshots_[len(model.loss_curve_)] = self._copy()
        self.since = 0 if watched < self.best - in_range("tol", model.tol) else self.since + 1
        if held_out is not None and watched < self.best:
            self.kept = self._copy()
        self.best = min(self.best, watched)
        return self.since > whole_number("n_iter_no_change", model.n_iter_no_change, 1)

    def finish(self) -> None:
        model = self.model
        model.coefs_, model.intercepts_ = self.kept or (model.coefs_, model.intercepts_)
        model.n_iter_, model.loss_ = len(model.loss_curve_), model.loss_curve_[-1]
        if model.snapshots_:
            model.snapshots_[model.n_iter_] = self._copy()


@dataclass(kw_only=True, eq=False, repr=False)
class MLPClassifier(Classifier, MLP):
    """A multilayer perceptron on the cross-entropy, trained by "adam" or "sgd". `coefs_` and `intercepts_` have each
    layer's weights, and `loss_curve_` each epoch's loss.

    Unlike scikit-learn's, it trains in float32; `learning_rate` is "constant", or "linear" to fall to 0 by
    `max_iter`; and `early_stopping` watches the held-out loss, not the score.
    """

    def _targets(self, y: np.ndarray) -> np.ndarray:
        return y[:, None] == (np.arange(len(self.classes_)) if len(self.classes_) > 2 else 1)

    def _loss(self, nets: Tensor, targets: np.ndarray) -> Tensor:
        return nets.cross_entropy(targets)

    def predict_proba(self, X: Any) -> np.ndarray:
        vectors = self._vectors(X)
        p = chances(self._nets(vectors).astype(float))
        return np.ones_like(p) if len(self.classes_) == 1 else np.hstack([1 - p, p]) if p.shape[1] == 1 else p


@dataclass(kw_only=True, eq=False, repr=False)
class MLPRegressor(Regressor, MLP):
    """As `MLPClassifier`, on half the squared error of one target. With `standardize`, the target is standardized
    too, and the losses are in its units.
    """

    _learned = ("target_mean_", "target_scale_")

    def _targets(self, y: np.ndarray) -> np.ndarray:
        self.target_mean_, self.target_scale_ = (
            (float(y.mean()), float(y.std()) or 1.0) if self.standardize else (0.0, 1.0)
        )
        return (y[:, None] - self.target_mean_) / self.target_scale_

    def _loss(self, nets: Tensor, targets: np.ndarray) -> Tensor:
        return nets.squared_error(targets)

    def predict(self, X: Any) -> np.ndarray:
        vectors = self._vectors(X)
        return self._nets(vectors)[:, 0].astype(float) * self.target_scale_ + self.target_mean_
