"""Networks that read one sentence and write another. Each has `encode`, and a `decode` that also gives its
attention.
"""

import math
from typing import Any, NamedTuple

import torch
from torch import nn
from torch.nn import functional

from tuiyan.core.errors import one_of, whole_number
from tuiyan.neural.deep.recurrent import Recurrent
from tuiyan.neural.recurrence import Cell
from tuiyan.text.deep.models import embedding

HEADS = 4


class Memory(NamedTuple):
    states: torch.Tensor  # Sentence, place, feature.
    is_real: torch.Tensor  # Sentence, 1, place: false for padding.
    summary: torch.Tensor

    def of(self, rows: Any) -> "Memory":
        return Memory(*(part[rows] for part in self))


def attend(
    queries: torch.Tensor, keys: torch.Tensor, values: torch.Tensor, is_seen: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    """For each query, a mean of the values, weighted by how well it matches their keys. And those weights."""
    scores = queries @ keys.transpose(-1, -2) / math.sqrt(keys.shape[-1])
    weights = scores.masked_fill(~is_seen, -math.inf).softmax(-1)
    return weights @ values, weights


def _is_real(ids: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
    return torch.arange(ids.shape[1], device=ids.device) < lengths[:, None, None]


class Translating(nn.Module):
    def __init__(self, sources: int, targets: int, width: int, dropout: float) -> None:
        super().__init__()
        self.width, self.dropout = whole_number("hidden", width, 8, 2048), nn.Dropout(dropout)
        self.sources, self.targets = embedding(sources, width), embedding(targets, width)
        self.bias = nn.Parameter(torch.zeros(targets))

    def scores(self, features: torch.Tensor) -> torch.Tensor:
        return functional.linear(self.dropout(features), self.targets.weight, self.bias)


class EncoderDecoder(Translating):
    """The decoder is given the encoder's summary at every step. With attention, it also looks back at each word."""

    def __init__(
        self, sources: int, targets: int, has_attention: bool, cell: Cell, width: int, layers: int, dropout: float
    ) -> None:
        super().__init__(sources, targets, width, dropout)
        self.encoder = Recurrent(cell, width, width // 2, layers, True, dropout)
        self.decoder = Recurrent(cell, 2 * width, width, layers, False, dropout)
        self.query = nn.Linear(width, width) if has_attention else None
        self.combine = nn.Linear(2 * width, width)

    def encode(self, ids: torch.Tensor, lengths: torch.Tensor) -> Memory:
        states, _ = self.encoder(read := self.dropout(self.sources(ids) * self.width**0.5 / 2), lengths)
        return Memory(states + read, _is_real(ids, lengths), self.encoder.summary(states, lengths))

    def decode(self, memory: Memory, ids: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor | None]:
        context, weights = memory.summary[:, None].expand(-1, ids.shape[1], -1), None
        states, _ = self.decoder(self.dropout(torch.cat([self.targets(ids) * self.width**0.5 / 2, context], 2)))
        if self.query:
            context, weights = attend(self.query(states), memory.states, memory.states, memory.is_real)
        return self.combine(self.dropout(torch.cat([states, context], 2))).tanh(), weights


class Attention(nn.Module):
    """Several heads, each attending in a subspace of its own."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.query, self.key, self.value, self.out = (nn.Linear(width, width) for _ in range(4))

    def forward(
        self, x: torch.Tensor, is_seen: torch.Tensor, other: torch.Tensor | None = None
    ) -> tuple[torch.Tensor, torch.Tensor]:
        x = self.norm(x)
        other = x if other is None else other
        parts = (
            each.unflatten(2, (HEADS, -1)).transpose(1, 2)
            for each in (self.query(x), self.key(other), self.value(other))
        )
        mixed, weights = attend(*parts, is_seen[:, None])  # type: ignore[call-arg]
        return self.out(mixed.transpose(1, 2).flatten(2)), weights.mean(1)


class Layer(nn.Module):
    def __init__(self, width: int, dropout: float, is_decoder: bool) -> None:
        super().__init__()
        self.own, self.across, self.dropout = (
            Attention(width),
            Attention(width) if is_decoder else None,
            nn.Dropout(dropout),
        )
        self.think = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )

    def forward(
        self, x: torch.Tensor, is_seen: torch.Tensor, memory: Memory | None = None
    ) -> tuple[torch.Tensor, torch.Tensor]:
        found, weights = self.own(x, is_seen)
        x = x + self.dropout(found)
        if self.across and memory:
            found, weights = self.across(x, memory.is_real, memory.states)
            x = x + self.dropout(found)
        return x + self.dropout(self.think(x)), weights


class Transformer(Translating):
    """Attention alone, with no recurrence. So each word's place has to be added to it, as waves of many lengths."""

    def __init__(self, sources: int, targets: int, width: int, layers: int, dropout: float) -> None:
        super().__init__(sources, targets, width, dropout)
        count = whole_number("layers", layers, 1, 8)
        self.encoder, self.decoder = (
            nn.ModuleList(Layer(width, dropout, side) for _ in range(count)) for side in (False, True)
        )
        self.encoded, self.decoded = nn.LayerNorm(width), nn.LayerNorm(width)

    def placed(self, x: torch.Tensor) -> torch.Tensor:
        places, waves = (torch.arange(count, device=x.device) for count in (x.shape[1], self.width // 2))
        angles = places[:, None] / 10_000 ** (2 * waves / self.width)
        return self.dropout(x * self.width**0.5 + torch.cat([angles.sin(), angles.cos()], 1))

    def encode(self, ids: torch.Tensor, lengths: torch.Tensor) -> Memory:
        x, is_real = self.placed(self.sources(ids)), _is_real(ids, lengths)
        for layer in self.encoder:
            x, _ = layer(x, is_real)
        return Memory(self.encoded(x), is_real, lengths)

    def decode(self, memory: Memory, ids: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor | None]:
        x, is_earlier = (
            self.placed(self.targets(ids)),
            torch.ones(1, ids.shape[1], ids.shape[1], dtype=torch.bool, device=ids.device).tril(),
        )
        for layer in self.decoder:
            x, weights = layer(x, is_earlier, memory)
        return self.decoded(x), weights


def translating(
    sources: int, targets: int, network: str, cell: Cell, hidden: int, layers: int, dropout: float
) -> nn.Module:
    width = -(-whole_number("hidden", hidden, 1) // (2 * HEADS)) * 2 * HEADS
    if one_of("network", network, ["plain", "attention", "transformer"]) == "transformer":
        return Transformer(sources, targets, width, layers, dropout)
    return EncoderDecoder(sources, targets, network == "attention", cell, width, layers, dropout)
