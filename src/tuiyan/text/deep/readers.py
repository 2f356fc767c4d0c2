"""A recurrent classifier of texts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from tuiyan.neural.deep.recurrent import Recurrent
from tuiyan.neural.deep.training import Learner, Plan, device, fit
from tuiyan.neural.recurrence import Cell
from tuiyan.text.deep.models import SentenceTask, TextNetwork, by_length, embedding, padded, vocabulary_of
from tuiyan.text.tokens import Tokenizer

LONGEST, MOST_WORDS = 400, 20_000  # The rest of a text is not read.


class Reading(nn.Module):
    """Each feature's strongest value over the text decides, so that a telling word need not be remembered for long."""

    def __init__(self, words: int, classes: int, cell: Cell, hidden: int, layers: int, bidirectional: bool) -> None:
        super().__init__()
        self.recurrent = Recurrent(cell, hidden, hidden, layers, bidirectional, 0.3)
        self.table, self.dropout = embedding(words, hidden), nn.Dropout(0.3)
        self.head = nn.Linear(self.recurrent.outputs, classes)

    def forward(self, ids: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        outputs, _ = self.recurrent(self.dropout(self.table(ids)), lengths)
        is_padding = torch.arange(ids.shape[1], device=ids.device) >= lengths[:, None]
        return self.head(self.dropout(outputs.masked_fill(is_padding[:, :, None], -1).amax(1)))


class Reader(TextNetwork):
    build = Reading

    def encode(self, texts: Sequence[str]) -> list[np.ndarray]:
        return [each[:LONGEST] for each in self.sides[0].encode(texts)]

    def predict_proba(self, texts: Sequence[str]) -> np.ndarray:
        sentences, found = self.encode(texts), np.zeros((len(texts), self.design["classes"]))
        with torch.inference_mode():
            for rows in by_length(sentences, 256):
                found[rows] = self.network(*padded([sentences[row] for row in rows])).double().softmax(1).cpu().numpy()
        return found


class Sorting(SentenceTask):
    def __init__(self, model: Reader, texts: Sequence[str], labels: np.ndarray) -> None:
        self.network, self.sentences, self.labels = (
            model.network,
            model.encode(texts),
            torch.tensor(labels, device=device()),
        )
        self.count, self.lengths = len(texts), np.array(list(map(len, self.sentences)))
        self.learners = [Learner("loss", self.network, self.loss, decay=0.1, clip=1.0)]

    def batch(self, rows: torch.Tensor, random: torch.Generator, done: float) -> Any:
        return padded([self.sentences[row] for row in rows.tolist()]), self.labels[rows]

    def loss(self, batch: Any) -> torch.Tensor:
        return functional.cross_entropy(self.network(*batch[0]), batch[1])


def train_reader(
    texts: Sequence[str],
    labels: np.ndarray,
    cell: Any,
    seed: int,
    hidden: int = 64,
    layers: int = 1,
    bidirectional: bool = True,
    **settings: Any,
) -> Reader:
    """`labels` count from 0."""
    design = {
        "classes": int(labels.max()) + 1,
        "cell": cell,
        "hidden": hidden,
        "layers": layers,
        "bidirectional": bidirectional,
    }
    model = Reader(
        [vocabulary_of(Tokenizer.suited_to(texts[:: len(texts) // 500 + 1]), texts, MOST_WORDS)], design, seed
    )
    is_small = len(texts) < 1000
    fit(
        Sorting(model, texts, labels),
        Plan(seed=seed, **settings).filled(len(texts), 10**6, 12 if is_small else 4, 8 if is_small else 32, 8e-3),
    )
    return model
