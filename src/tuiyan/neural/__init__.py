"""Neural networks. The manual is `docs/neural.md` and `docs/deep.md`.

Names are imported when first used, so that a homework problem waits for neither scikit-learn nor PyTorch.
"""

from typing import TYPE_CHECKING

from tuiyan.core.lazy import lazily

if TYPE_CHECKING:
    from tuiyan.files.images import Images as Images
    from tuiyan.files.images import read_images as read_images
    from tuiyan.neural.autodiff import Tensor as Tensor
    from tuiyan.neural.backpropagation import backpropagate as backpropagate
    from tuiyan.neural.belief import DBNClassifier as DBNClassifier
    from tuiyan.neural.boltzmann import BernoulliRBM as BernoulliRBM
    from tuiyan.neural.boltzmann import DeepBoltzmannMachine as DeepBoltzmannMachine
    from tuiyan.neural.convolution import convolve as convolve
    from tuiyan.neural.convolution import pool as pool
    from tuiyan.neural.counting import count as count
    from tuiyan.neural.deep.adversarial import train_gan as train_gan
    from tuiyan.neural.deep.adversarial import train_point_gan as train_point_gan
    from tuiyan.neural.deep.autoencoders import train_autoencoder as train_autoencoder
    from tuiyan.neural.deep.classifiers import train as train
    from tuiyan.neural.deep.cycles import train_cycle_gan as train_cycle_gan
    from tuiyan.neural.deep.models import load as load
    from tuiyan.neural.deep.recurrent import Recurrent as Recurrent
    from tuiyan.neural.logic import boolean as boolean
    from tuiyan.neural.mlp import MLPClassifier as MLPClassifier
    from tuiyan.neural.mlp import MLPRegressor as MLPRegressor
    from tuiyan.neural.neurons import neuron as neuron
    from tuiyan.neural.perceptrons import train_perceptron as train_perceptron
    from tuiyan.neural.recurrence import unroll as unroll
    from tuiyan.neural.separator import Perceptron as Perceptron

_HOMES = {
    "tuiyan.files.images": "Images read_images",
    ".autodiff": "Tensor",
    ".backpropagation": "backpropagate",
    ".belief": "DBNClassifier",
    ".boltzmann": "BernoulliRBM DeepBoltzmannMachine",
    ".convolution": "convolve pool",
    ".counting": "count",
    ".deep.adversarial": "train_gan train_point_gan",
    ".deep.autoencoders": "train_autoencoder",
    ".deep.classifiers": "train",
    ".deep.cycles": "train_cycle_gan",
    ".deep.models": "load",
    ".deep.recurrent": "Recurrent",
    ".logic": "boolean",
    ".mlp": "MLPClassifier MLPRegressor",
    ".neurons": "neuron",
    ".perceptrons": "train_perceptron",
    ".recurrence": "unroll",
    ".separator": "Perceptron",
}
__getattr__, __dir__ = lazily(__name__, _HOMES)
