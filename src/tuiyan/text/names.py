"""The choices of a text classifier, apart from it so that a command need not load scikit-learn to list them."""

from typing import Literal

Name = Literal["logistic", "bayes", "tree", "forest", "boosting", "knn", "mlp", "lstm", "gru", "rnn"]
Kinds = Literal["all", "characters", "words", "hand-made"]
