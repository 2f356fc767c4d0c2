"""What the networks for text share: their files, and batches of sentences."""

import dataclasses
import os
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self

import numpy as np
import torch

from tuiyan.files.models import write_model
from tuiyan.neural.deep.checkpoints import weights_of
from tuiyan.neural.deep.models import built
from tuiyan.neural.deep.training import Task, device
from tuiyan.text.tokens import BEGIN, Tokenizer, Vocabulary, sentences_in

PADDING = BEGIN  # It is never a target, so it can stand for none.
POOLED_BATCHES = 50


@dataclasses.dataclass(frozen=True)
class Side:
    """One language, as a network reads or writes it."""

    tokenizer: Tokenizer
    vocabulary: Vocabulary

    def encode(self, texts: Sequence[str]) -> list[np.ndarray]:
        return sentences_in(self.vocabulary.encode(map(self.tokenizer.split, texts)))


class TextNetwork:
    """`design` is plain data, from which `build` makes the network, given the size of each vocabulary."""

    build: ClassVar[Callable[..., torch.nn.Module]]

    def __init__(self, sides: Sequence[Side], design: dict[str, Any], seed: int = 0) -> None:
        self.sides, self.design = sides, design
        self.tokenizer, self.vocabulary = sides[-1].tokenizer, sides[-1].vocabulary
        self.network = built(lambda: type(self).build(*(len(side.vocabulary) for side in sides), **design), seed)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file for `tuiyan.text.load`."""
        write_model(path, f"text.{type(self).__name__}", self.described())

    def described(self) -> dict[str, Any]:
        sides = [{"tokenizer": vars(side.tokenizer), "words": side.vocabulary.words} for side in self.sides]
        return {"sides": sides, "design": self.design, "weights": weights_of(self.network)}

    @classmethod
    def rebuilt(cls, stored: dict[str, Any]) -> Self:
        sides = [Side(Tokenizer(**side["tokenizer"]), Vocabulary(map(str, side["words"]))) for side in stored["sides"]]
        model = cls(sides, stored["design"])
        model.network.load_state_dict({name: torch.tensor(each) for name, each in stored["weights"].items()})
        return model


class SentenceTask(Task):
    """A batch has sentences of about one length, so that little of it is padding."""

    lengths: np.ndarray
    has_dropout = True

    def order(self, random: np.random.Generator, size: int) -> np.ndarray:
        rows = random.permutation(self.count)[: self.count // size * size]
        pools = np.arange(len(rows)) // (POOLED_BATCHES * size)
        return random.permutation(rows[np.lexsort([self.lengths[rows], pools])].reshape(-1, size)).ravel()


def padded(sentences: Sequence[np.ndarray]) -> tuple[torch.Tensor, torch.Tensor]:
    """A row for each, and their lengths."""
    lengths = np.array(list(map(len, sentences)))
    rows = np.full((len(lengths), lengths.max()), PADDING)
    rows[np.arange(lengths.max()) < lengths[:, None]] = np.concatenate(sentences)
    return torch.tensor(rows, device=device()), torch.tensor(lengths, device=device())


def by_length(sentences: Sequence[Any], size: int) -> list[np.ndarray]:
    """Their numbers, in batches."""
    return np.array_split(np.argsort(list(map(len, sentences)), kind="stable"), -(-len(sentences) // size) or 1)[
        : len(sentences)
    ]


def embedding(words: int, width: int) -> torch.nn.Embedding:
    """Small enough to serve as the output layer too."""
    table = torch.nn.Embedding(words, width)
    torch.nn.init.normal_(table.weight, std=width**-0.5)
    return table


def vocabulary_of(tokenizer: Tokenizer, texts: Sequence[str], most: int) -> Side:
    """In a corpus of some size, words seen once stand in for the unknown ones to come."""
    return Side(tokenizer, Vocabulary.learn(map(tokenizer.split, texts), 1 + (len(texts) > 2000), most)[0])
