"""One residual network with two heads: the policy, which says where to look, and the value, which says who is ahead."""

import os
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn

from tuiyan.core.errors import InputError, whole_number
from tuiyan.core.language import say
from tuiyan.files.models import DAMAGED, read_model, write_model
from tuiyan.files.source import PathOrSource, Source
from tuiyan.games.game import Game
from tuiyan.go.engine.priors import are_weights
from tuiyan.go.game import Go
from tuiyan.neural.deep.checkpoints import weights_of
from tuiyan.neural.deep.networks import Block, unit
from tuiyan.neural.deep.training import floats, placed, precision, seeded
from tuiyan.zero.go_senses import GoSenses
from tuiyan.zero.senses import Senses, senses_for

KIND = "zero.Network"
LARGE = 1e6  # Multiplications for one position.


class Verdict(NamedTuple):
    policy: torch.Tensor  # Log-odds, by move.
    value: torch.Tensor  # The log-odds of a win for the side to move.
    ownership: torch.Tensor  # The same for each cell.


def pooled(x: torch.Tensor) -> torch.Tensor:
    return torch.cat([x.mean((2, 3)), x.amax((2, 3))], 1)


class GlobalPooling(nn.Module):
    """Tells every point about the whole board, which convolutions alone would take many layers to do."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.news = nn.Linear(2 * width, width)
        nn.init.zeros_(self.news.weight)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return x + self.news(pooled(x))[:, :, None, None]


class PolicyValue(nn.Module):
    """`cells` is 0 for a network that takes any size of board; it then has `moves` outputs besides one a cell."""

    def __init__(self, planes: int, cells: int, moves: int, blocks: int, width: int) -> None:
        super().__init__()
        whole_number("blocks", blocks, 0, 40), whole_number("width", width, 1, 512)
        whole_number("size", planes * width + 4 * cells * moves, 1, 10**8)
        self.is_flat, self.is_by_cell = cells == 1, cells == 0
        if self.is_flat:
            layers = [nn.Conv2d(width if n else planes, width, 1) for n in range(blocks + 1)]
            self.trunk = nn.Sequential(*(part for layer in layers for part in (layer, nn.ReLU())))
        else:
            tower: list[nn.Module] = [Block(width, width) for _ in range(blocks)]
            self.trunk = nn.Sequential(
                unit(planes, width, 3), *tower[: blocks // 2], GlobalPooling(width), *tower[blocks // 2 :]
            )
        self.by_cell = nn.Conv2d(width, 2 if self.is_by_cell else 4, 1)
        inputs = 2 * width + 4 * cells
        self.others = nn.Linear(inputs, moves)
        self.value = nn.Sequential(nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, 1))

    def forward(self, x: torch.Tensor) -> Verdict:
        features = self.trunk(x)
        cells, whole = self.by_cell(features), pooled(features)
        whole = whole if self.is_by_cell else torch.cat([whole, cells.flatten(1)], 1)
        policy = torch.cat([cells[:, 0].flatten(1), self.others(whole)], 1) if self.is_by_cell else self.others(whole)
        return Verdict(policy.float(), self.value(whole)[:, 0].float(), cells[:, 1].float())


class Network:
    """A policy and a value for one game. Get one from `train`, `imitate` or `load`; `module` is the PyTorch model."""

    def __init__(
        self, about: dict[str, Any], design: dict[str, int], patterns: np.ndarray | None = None, seed: int = 0
    ) -> None:
        self.about, self.design, self.patterns = about, design, patterns
        with seeded(seed):
            self.module = placed(PolicyValue(**design)).eval()

    @classmethod
    def new(cls, senses: Senses, blocks: int, width: int, seed: int = 0) -> "Network":
        """With random weights."""
        cells = 0 if senses.is_by_cell else senses.shape[1] * senses.shape[2]
        moves = max(senses.moves - senses.is_by_cell * senses.shape[1] * senses.shape[2], 1)
        design = {"planes": senses.shape[0], "cells": cells, "moves": moves, "blocks": blocks, "width": width}
        return cls(senses.about, design, getattr(senses, "patterns", None), seed)

    def senses(self, game: Game) -> Senses:
        """How it sees `game`. Raises `InputError` if it was made for another."""
        return (
            GoSenses(game, self.patterns)
            if isinstance(game, Go) and self.patterns is not None
            else senses_for(game, self.about)
        )

    def is_large(self, shape: Sequence[int]) -> bool:
        return 18 * self.design["blocks"] * self.design["width"] ** 2 * shape[-1] * shape[-2] > LARGE

    def evaluate(self, planes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For a batch from `senses(game).planes(states)`: priors by move, and values from −1 to 1 for the mover."""
        with torch.inference_mode(), precision(self.is_large(planes.shape)):
            verdict = self.module(floats(planes))
            return verdict.policy.softmax(1).double().cpu().numpy(), (verdict.value / 2).tanh().double().cpu().numpy()

    def described(self) -> dict[str, Any]:
        """As plain data, which can be saved or sent to another machine."""
        return {
            "about": self.about,
            "design": self.design,
            "patterns": self.patterns,
            "weights": weights_of(self.module),
        }

    @classmethod
    def rebuilt(cls, described: dict[str, Any]) -> "Network":
        """The inverse of `described`."""
        patterns = described["patterns"]
        if patterns is not None and not are_weights(patterns):
            raise ValueError
        network = cls(
            dict(described["about"]),
            described["design"],
            patterns if patterns is None else np.array(patterns, np.float32),
        )
        network.module.load_state_dict({name: torch.tensor(each) for name, each in described["weights"].items()})
        return network

    def is_same(self, other: "Network") -> bool:
        """Whether their weights are equal."""
        mine, theirs = weights_of(self.module), weights_of(other.module)
        return all(np.array_equal(each, theirs.get(name, ())) for name, each in mine.items())

    def copy(self) -> "Network":
        return self.rebuilt(self.described())

    def save(self, path: str | os.PathLike[str], **more: Any) -> None:
        """Write it as a safetensors file, for `load`."""
        write_model(path, KIND, self.described() | more)


def load(path: "PathOrSource | Network") -> Network:
    """From a file; or "connect4" or "go", which come trained."""
    if path in ("connect4", "go"):
        path = Source.bundled(f"zero/{path}.safetensors")
    return path if isinstance(path, Network) else read(path)[0]


def read(path: PathOrSource) -> tuple[Network, dict[str, Any]]:
    """And all else that the file holds."""
    kind, stored = read_model(source := Source.open(path))
    if kind != KIND:
        raise source.error(say("This is not a network from zero train or zero imitate."))
    try:
        return Network.rebuilt(stored), stored
    except (InputError, ValueError, LookupError, TypeError, RuntimeError, AttributeError):
        raise source.error(DAMAGED) from None
