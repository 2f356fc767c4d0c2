"""The lessons of the chapter on neural networks."""

from tuiyan.lessons.neural.by_hand import BACKPROP, CONV, COUNT, GRAPH, POOL, backprop, conv, count, graph, pool
from tuiyan.lessons.neural.depth import COLLAPSE, PLAYGROUND, VANISH, collapse, playground, vanish
from tuiyan.lessons.neural.energy import DBM, DBN, RBM, dbm, dbn, rbm
from tuiyan.lessons.neural.generating import AUTOENCODER, CYCLE, GAN, RING, autoencoder, cycle, gan, ring
from tuiyan.lessons.neural.neurons import (
    ACTIVATIONS,
    BOOLEAN,
    NEURON,
    PERCEPTRON,
    activations,
    boolean,
    neuron,
    perceptron,
)
from tuiyan.lessons.neural.sequences import REACH, RNN, reach, rnn
from tuiyan.lessons.neural.training import DEGRADE, TRAIN, TRANSFER, degrade, train, transfer
from tuiyan.lessons.neural.using import DRAW, PREDICT, draw, predict

LESSONS = [
    *(NEURON, ACTIVATIONS, PERCEPTRON, BOOLEAN, GRAPH, BACKPROP, PLAYGROUND, COLLAPSE, VANISH, CONV, POOL, COUNT),
    *(RNN, REACH),
    *(DRAW, TRAIN, PREDICT, DEGRADE, TRANSFER, AUTOENCODER, RBM, DBN, DBM, RING, GAN, CYCLE),
]
__all__ = [
    "LESSONS",
    "activations",
    "autoencoder",
    "backprop",
    "boolean",
    "collapse",
    "conv",
    "count",
    "cycle",
    "dbm",
    "dbn",
    "degrade",
    "draw",
    "gan",
    "graph",
    "neuron",
    "perceptron",
    "playground",
    "pool",
    "predict",
    "rbm",
    "reach",
    "ring",
    "rnn",
    "train",
    "transfer",
    "vanish",
]
