"""A recurrent language model. It reads its corpus as one stream, with </s> between the sentences."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from tuiyan.core.errors import InputError, in_range, whole_number
from tuiyan.core.language import say
from tuiyan.core.progress import report, speaking_for
from tuiyan.core.threads import pieces
from tuiyan.neural.deep.checkpoints import checksum
from tuiyan.neural.deep.models import Trained
from tuiyan.neural.deep.recurrent import Recurrent
from tuiyan.neural.deep.training import Learner, Plan, Task, device, fit
from tuiyan.neural.recurrence import Cell
from tuiyan.text.deep.models import Side, TextNetwork, embedding
from tuiyan.text.generation import LanguageModel
from tuiyan.text.tokens import BEGIN, END, Sentences, Tokenizer, Vocabulary, sentences_in

SPAN, BUDGET, MOST_HELD_OUT = 48, 8e12, 30_000  # Steps of backpropagation through time; multiplications; tokens.


class NextToken(nn.Module):
    """One table of vectors serves both to read a token and to score it."""

    def __init__(self, words: int, cell: Cell, hidden: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.recurrent, self.dropout = Recurrent(cell, hidden, hidden, layers, dropout=dropout), nn.Dropout(dropout)
        self.table, self.bias = embedding(words, hidden), nn.Parameter(torch.zeros(words))

    def forward(self, ids: torch.Tensor, states: Any = None) -> tuple[torch.Tensor, Any]:
        y, states = self.recurrent(self.dropout(self.table(ids) * self.table.embedding_dim**0.5 / 4), states=states)
        return functional.linear(self.dropout(y), self.table.weight, self.bias), states


class Writer(TextNetwork, LanguageModel):
    build = NextToken
    _read: tuple[list[int], Any] = [], None  # The last tokens asked about, and the states after them.

    def chances(self, ids: np.ndarray) -> np.ndarray:
        """The state is carried from each sentence to the next."""
        stream, found, states = torch.tensor(np.append(END, ids[ids != BEGIN]), device=device()), [], None
        with torch.inference_mode():
            for part in pieces(len(stream) - 1, 1024):
                scores, states = self.network(stream[None, part], states)
                found.append(functional.cross_entropy(scores[0], stream[1:][part], reduction="none"))
                report(say("Testing"), part.stop / len(stream))
        chances = np.ones(len(ids))
        chances[ids != BEGIN] = (-torch.cat(found)).double().exp().cpu().numpy()
        return chances

    def distribution(self, before: Sequence[int]) -> np.ndarray:
        ids, (known, states) = [END, *before[1:]], self._read
        fresh, states = (ids[-1:], states) if ids[:-1] == known else (ids, None)
        with torch.inference_mode():
            scores, states = self.network(torch.tensor([fresh], device=device()), states)
        self._read = ids, states
        return scores[0, -1].double().softmax(0).cpu().numpy()


class Predicting(Task):
    has_dropout = True

    def __init__(self, model: Writer, taught: np.ndarray, held: np.ndarray, clip: float) -> None:
        self.model, self.held, self.stream = model, held, torch.tensor(np.append(END, taught[taught != BEGIN]))
        self.count, self.is_large = -(-len(self.stream) // SPAN), len(taught) > 50_000
        self.identity = [model.design, clip, checksum(taught)]
        self.learners = [Learner("loss", model.network, self.loss, decay=0.1, clip=clip)]

    def batch(self, rows: torch.Tensor, random: torch.Generator, done: float) -> Any:
        starts = SPAN * rows + torch.randint(SPAN // 4, rows.shape, generator=random)
        return self.stream[(starts[:, None] + torch.arange(SPAN + 1)) % (len(self.stream) - 1)].to(device())

    def loss(self, batch: torch.Tensor) -> torch.Tensor:
        return functional.cross_entropy(self.model.network(batch[:, :-1])[0].flatten(0, 1), batch[:, 1:].flatten())

    def judge(self) -> float:
        """The mean of ln P."""
        with speaking_for(say("Testing")):
            return float(np.log(self.model.chances(self.held)[self.held != BEGIN]).mean())


def train_writer(
    sentences: Sentences,
    cell: Cell = "lstm",
    *,
    hidden: int = 256,
    layers: int = 1,
    dropout: float = 0.15,
    clip: float = 1.0,
    most_words: int = 10_000,
    record: bool = False,
    **settings: Any,
) -> Trained:
    """A recurrent language model, as the result's `model`, with the methods of an `NGram`.

    Some sentences are held out, for the perplexity in `scores`. The `settings` are those of `neural.train`.
    """
    plan = Plan(**settings)
    vocabulary, ids = Vocabulary.learn(sentences, most=whole_number("most_words", most_words, 1, 200_000))
    each = sentences_in(ids)
    if len(each) < 2 or len(ids) < 4 * SPAN:
        raise InputError(
            say("A network needs more text than this: two lines and {least} tokens at the least.", least=4 * SPAN),
            "corpus",
        )
    every = min(max(30, len(ids) // MOST_HELD_OUT), len(each))
    held, taught = (
        np.concatenate(each[every - 1 :: every]),
        np.concatenate([row for n, row in enumerate(each, 1) if n % every]),
    )
    design = {"cell": cell, "hidden": hidden, "layers": layers, "dropout": in_range("dropout", dropout, 0, 0.9)}
    model = Writer([Side(getattr(sentences, "tokenizer", None) or Tokenizer("spaces"), vocabulary)], design, plan.seed)
    counts = np.bincount(taught[taught != BEGIN], minlength=len(vocabulary)) + 0.1
    counts[BEGIN] = 1e-20
    model.network.bias.data.copy_(torch.tensor(np.log(counts / counts.sum())))  # It starts out as the unigram model.
    task = Predicting(model, taught, held[:MOST_HELD_OUT], in_range("clip", clip, 1e-12))
    work = SPAN * sum(part.numel() for part in model.network.parameters())
    history = fit(
        task,
        plan := plan.filled(
            task.count, BUDGET / work, max(10, min(40, 4000 // task.count)), 16 if task.count > 200 else 4, 5e-3
        ),
    )
    found = Trained(model, history, {"perplexity": math.exp(-task.judge())})
    if not record:
        return found
    from tuiyan.text.explain.networks import explain_writer

    return dataclasses.replace(found, working=explain_writer(found, len(taught)))
