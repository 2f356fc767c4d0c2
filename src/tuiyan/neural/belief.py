"""The deep belief network: restricted Boltzmann machines, each learning from the one below, then fine-tuned."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from tuiyan.core.errors import one_of
from tuiyan.core.language import say
from tuiyan.core.progress import speaking_for
from tuiyan.learn.base import Data
from tuiyan.neural.boltzmann import BernoulliRBM, in_units, unit_range
from tuiyan.neural.mlp import MLPClassifier
from tuiyan.neural.neurons import activation_name


@dataclass(kw_only=True, eq=False, repr=False)
class DBNClassifier(MLPClassifier):
    """A deep belief network: an `MLPClassifier` whose hidden layers start as RBMs.

    Each is trained by CD-1 with no labels, for `rbm_iter` epochs. They are kept in `rbms_`, but not saved.
    """

    hidden_layer_sizes: Any = (500, 500)
    activation: str = "logistic"
    learning_rate: Literal["constant", "linear"] = "linear"
    learning_rate_init: float = 3e-3
    max_iter: int = 20
    rbm_iter: int = 5
    rbm_learning_rate: float = 0.1
    _learned = ("scaling_", "image_shape_")  # The latter only if `neural dbn` trained it.
    _allows_sparse = False

    if TYPE_CHECKING:
        image_shape_: list[int] = field(init=False)

    def _fit_vectors(self, data: Data) -> None:
        one_of("activation", activation_name(self.activation), ["sigmoid"])
        self.scaling_ = unit_range(data.X)
        super()._fit_vectors(Data(in_units(data.X, self.scaling_), data.y, None, False))

    def _usual_batch(self, rows: int) -> int:
        """Small enough for a few epochs to make many updates."""
        return min(max(rows // 200, 8), 64)

    def _vectors(self, X: Any) -> Any:
        return in_units(super()._vectors(X), self.scaling_)

    def _initialise(self, X: Any, outputs: int, random: np.random.Generator) -> None:
        super()._initialise(X, outputs, random)
        self.rbms_: list[BernoulliRBM] = []
        for layer, biases in enumerate(self.intercepts_[:-1]):
            rbm = BernoulliRBM(
                n_components=len(biases),
                learning_rate=self.rbm_learning_rate,
                batch_size=self._usual_batch(len(X)) // 2,
                n_iter=self.rbm_iter,
                persistent=False,
                random_state=int(random.integers(2**31)),
            )
            with speaking_for(say("Layer {number}, without labels", number=layer + 1)):
                X = rbm.fit_transform(X)
            self.coefs_[layer], self.intercepts_[layer] = rbm.components_.T.copy(), rbm.intercept_hidden_.copy()
            self.rbms_.append(rbm)
