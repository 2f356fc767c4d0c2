"""Recurrent layers for batches of sequences of unequal length."""

from typing import Any, get_args

import torch
from torch import nn

from tuiyan.core.errors import one_of, whole_number
from tuiyan.neural.recurrence import Cell

LAYERS: dict[str, Any] = {"rnn": nn.RNN, "gru": nn.GRU, "lstm": nn.LSTM}


class Recurrent(nn.Module):
    """Takes batch × time × inputs, padded at the end. Two directions' outputs go side by side.

    To go backward, each sequence is reversed within its own length. PyTorch's packed sequences would do as well, but on
    a CPU they lose the fused LSTM.
    """

    def __init__(
        self, cell: Cell, inputs: int, hidden: int, layers: int = 1, bidirectional: bool = False, dropout: float = 0
    ) -> None:
        super().__init__()
        make, ways = LAYERS[one_of("cell", cell, get_args(Cell))], 1 + bidirectional
        self.outputs, self.dropout = ways * whole_number("hidden", hidden, 1, 4096), nn.Dropout(dropout)
        self.layers = nn.ModuleList(
            nn.ModuleList(make(self.outputs if n else inputs, hidden, batch_first=True) for _ in range(ways))
            for n in range(whole_number("layers", layers, 1, 8))
        )

    def forward(
        self, x: torch.Tensor, lengths: torch.Tensor | None = None, states: Any = None
    ) -> tuple[torch.Tensor, list[Any]]:
        """And each layer's last state going forward, from which a later call can go on."""
        ends = []
        for number, (onward, *backward) in enumerate(self.layers):
            x = self.dropout(x) if number else x
            y, end = onward(x, states and states[number])
            x = torch.cat([y, _reversed(backward[0](_reversed(x, lengths))[0], lengths)], 2) if backward else y
            ends.append(end)
        return x, ends

    def summary(self, outputs: torch.Tensor, lengths: torch.Tensor) -> torch.Tensor:
        """Each direction's output once it has read the whole sequence."""
        last, hidden = outputs[torch.arange(len(outputs)), lengths - 1], self.layers[0][0].hidden_size
        return torch.cat([last[:, :hidden], outputs[:, 0, hidden:]], 1)


def _reversed(x: torch.Tensor, lengths: torch.Tensor | None) -> torch.Tensor:
    if lengths is None:
        return x.flip(1)
    times = (lengths[:, None] - 1 - torch.arange(x.shape[1], device=x.device)) % x.shape[1]
    return x.gather(1, times[:, :, None].expand_as(x))
