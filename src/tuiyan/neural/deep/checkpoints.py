"""All that a run needs in order to go on, in a model file that is replaced whole or not at all."""

import json
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import torch

from tuiyan.core.language import say
from tuiyan.core.storage import check_destination
from tuiyan.files.models import DAMAGED, read_model, write_model
from tuiyan.files.source import Source

KIND = "neural.Checkpoint"


def weights_of(network: torch.nn.Module) -> dict[str, np.ndarray]:
    return _arrays(network.state_dict())


def is_finite(weights: dict[str, np.ndarray]) -> bool:
    return all(np.isfinite(each).all() for each in weights.values())


def _arrays(tensors: dict[str, torch.Tensor]) -> dict[str, np.ndarray]:
    return {name: np.array(each.detach().cpu().numpy(), order="C") for name, each in tensors.items()}


def checksum(*arrays: Any) -> int:
    total = 0
    for array in (each for each in arrays if each is not None):
        total = zlib.crc32(np.ascontiguousarray(array).data, total)
    return total


class Checkpoint:
    def __init__(
        self, plan: Any, identity: Any, networks: Any, optimisers: list[Any], history: Any, best: dict
    ) -> None:
        self.rate, self.epochs = plan.learning_rate, plan.epochs
        self.path, self.step = plan.checkpoint and Path(plan.checkpoint), 0
        self.networks, self.optimisers, self.history, self.best = networks, optimisers, history, best
        self.identity = json.dumps([identity, plan.epochs, plan.batch_size, plan.seed, plan.patience], default=float)

    def save(self) -> None:
        """Not if a weight has gone bad: the last good one must stay."""
        if not self.path or not is_finite(weights := weights_of(self.networks)):
            return
        states = {
            str(n): {str(key): _arrays(state) for key, state in optimiser.state_dict()["state"].items()}
            for n, optimiser in enumerate(self.optimisers)
        }
        parts = {"weights": weights, "optimisers": states, "best": self.best, "history": vars(self.history)}
        write_model(self.path, KIND, {"identity": self.identity, "rate": self.rate, **parts})
        self.step = self.history.step

    def resume(self) -> int:
        """The step to go on from."""
        if not self.path:
            return 0
        if not self.path.is_file():
            check_destination(self.path, (), (), "checkpoint")
            return 0
        kind, stored = read_model(source := Source.open(self.path))
        if kind != KIND or stored.get("identity") != self.identity or not self._allows_rate(stored):
            raise source.error(
                say("This is not a checkpoint of the same data and settings. Delete it, or use another name.")
            )
        try:
            self.networks.load_state_dict({name: torch.tensor(each) for name, each in stored["weights"].items()})
            for n, optimiser in enumerate(self.optimisers):
                parameters = optimiser.param_groups[0]["params"]
                state = {
                    int(key): _like(parameters[int(key)], each) for key, each in stored["optimisers"][str(n)].items()
                }
                optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
            vars(self.history).update(stored["history"])
            self.best |= {name: np.array(each) for name, each in stored["best"].items()}
        except (RuntimeError, LookupError, TypeError, ValueError):
            raise source.error(DAMAGED) from None
        self.step = self.history.step
        return self.step

    def _allows_rate(self, stored: dict[str, Any]) -> bool:
        """An unfinished run may go on more gently, as after a loss that was not a number."""
        is_finished = all(len(each) == self.epochs for each in stored["history"]["losses"].values())
        return self.rate == stored["rate"] or (self.rate < stored["rate"] and not is_finished)


def _like(parameter: torch.Tensor, state: dict[str, np.ndarray]) -> dict[str, torch.Tensor]:
    """The fused optimiser takes its averages to be laid out in memory as the weights are."""
    return {
        name: torch.tensor(each.item()) if name == "step" else torch.empty_like(parameter).copy_(torch.tensor(each))
        for name, each in state.items()
    }
