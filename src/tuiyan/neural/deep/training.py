"""The training loop. A task brings its networks, their losses and its batches; all else is here."""

import contextlib
import dataclasses
import functools
import math
import os
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import torch

from tuiyan.core.errors import InputError, in_range, whole_number
from tuiyan.core.language import say, sentences
from tuiyan.core.progress import progress_bar, report
from tuiyan.neural.deep.checkpoints import Checkpoint, is_finite, weights_of

WARM_UP, SAVE_SECONDS = 0.15, 20
# A small job gains little from more threads, and on a busy machine they spend most of the time waiting for each other.
FEW_EXAMPLES = 10_000
_seeding = threading.Lock()


@dataclass(frozen=True)
class Plan:
    """The settings that every `train…` function takes as keywords. None leaves a setting to the task."""

    epochs: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    seed: int = 0
    patience: int | None = None  # Stop after so many epochs with no better score, and keep the best.
    time_limit: float = math.inf
    checkpoint: str | os.PathLike[str] | None = None  # Written as it goes, and resumed from if it is there.
    threads: int | None = None

    def filled(self, count: int, budget: float, most_epochs: int, batch_size: int, learning_rate: float) -> "Plan":
        """`budget` is the examples that there is time to show, in about three minutes on two cores."""
        usual: dict[str, Any] = {
            "epochs": min(max(round(budget / count), 1), most_epochs),
            "batch_size": batch_size,
            "learning_rate": learning_rate,
        }
        plan = dataclasses.replace(
            self, **{name: value for name, value in usual.items() if getattr(self, name) is None}
        )
        whole_number("epochs", plan.epochs, 1, 10**6), whole_number("batch_size", plan.batch_size, 2, 10**6)
        in_range("learning_rate", plan.learning_rate, 1e-12, 1e30), whole_number("seed", plan.seed, 0, 2**63 - 1)
        (
            in_range("time_limit", plan.time_limit),
            whole_number("patience", 1 if plan.patience is None else plan.patience, 1),
        )
        return plan


@dataclass
class Learner:
    """A network, and the loss that it descends. Adversaries are two learners, which take turns."""

    name: str
    network: torch.nn.Module
    loss: Callable[[Any], torch.Tensor]
    rate: float = 1  # Times the plan's.
    betas: tuple[float, float] = (0.9, 0.99)
    decay: float = 0
    clip: float = math.inf  # A longer gradient is shortened to this.


class Task:
    learners: list[Learner]
    count: int  # Examples in an epoch.
    identity: Any = None  # Plain data that tells it from another task, so that the wrong checkpoint is not resumed.
    is_large = False  # Small networks gain nothing from bfloat16.
    has_dropout = False

    def order(self, random: np.random.Generator, size: int) -> np.ndarray:
        """Of the examples in an epoch, which are taken `size` at a time."""
        return random.permutation(self.count)

    def batch(self, rows: torch.Tensor, random: torch.Generator, done: float) -> Any:
        raise NotImplementedError

    def judge(self) -> float | None:
        """After each epoch: a score on data that it has not trained on, higher being better."""
        return None


@dataclass
class History:
    losses: dict[str, list[float]]  # Each learner's mean, epoch by epoch.
    scores: list[float] = field(default_factory=list)
    status: Literal["trained", "stopped early", "limit"] = "trained"
    step: int = 0
    sums: dict[str, float] = field(default_factory=dict)  # Of the epoch in hand.
    resumed_at: int = 0
    seconds: float = 0


def fit(task: Task, plan: Any) -> History:
    """All that is random in a step follows from the seed and the step's number, so a resumed run is the same run."""
    networks = torch.nn.ModuleList(learner.network for learner in task.learners)
    optimisers = [_optimiser(learner) for learner in task.learners]
    history, best = History({learner.name: [] for learner in task.learners}), dict[str, np.ndarray]()
    checkpoint = Checkpoint(plan, task.identity, networks, optimisers, history, best)
    size, began, saved = min(plan.batch_size, task.count), time.monotonic(), time.monotonic()
    per_epoch, random = task.count // size, torch.Generator()
    history.resumed_at, last, order = checkpoint.resume(), plan.epochs * per_epoch, None
    is_small = not task.is_large and task.count <= FEW_EXAMPLES
    with progress_bar(), using_threads(1 if is_small and plan.threads is None else plan.threads):
        networks.train()
        while history.step < last and history.status == "trained":
            (epoch, place), done = divmod(history.step, per_epoch), history.step / last
            if place == 0 or order is None:
                order = torch.from_numpy(task.order(np.random.default_rng([plan.seed, epoch]), size))
            random.manual_seed(seed := hash((plan.seed, history.step)) % 2**63)
            batch = task.batch(order[place * size : (place + 1) * size], random, done)
            rate = plan.learning_rate * min((done + 1 / last) / WARM_UP, (1 - done) / (1 - WARM_UP))
            for learner, optimiser in zip(task.learners, optimisers, strict=True):
                with precision(task.is_large), seeded(seed) if task.has_dropout else contextlib.nullcontext():
                    loss = learner.loss(batch)
                if not math.isfinite(value := loss.item()):
                    raise _diverged(history.step, checkpoint)
                optimiser.param_groups[0]["lr"] = rate * learner.rate
                optimiser.zero_grad()
                loss.backward(inputs=optimiser.param_groups[0]["params"])
                if learner.clip < math.inf:
                    torch.nn.utils.clip_grad_norm_(optimiser.param_groups[0]["params"], learner.clip, foreach=True)
                optimiser.step()
                history.sums[learner.name] = history.sums.get(learner.name, 0) + value / per_epoch
            history.step += 1
            if place + 1 == per_epoch:
                _end_epoch(task, plan, networks, history, best)
            report(say("Epoch {number:,} of {count:,}", number=epoch + 1, count=plan.epochs), history.step / last)
            is_late = history.step < last and time.monotonic() - began > plan.time_limit
            if is_late or time.monotonic() - saved > SAVE_SECONDS or (epoch, place + 1) == (0, per_epoch):
                checkpoint.save()
                history.status, saved = (
                    "limit" if is_late and history.status == "trained" else history.status,
                    time.monotonic(),
                )
    if not is_finite(weights_of(networks)):
        raise _diverged(history.step, checkpoint)
    if history.status != "limit":
        checkpoint.save()
    if best:
        networks.load_state_dict({name: torch.from_numpy(each) for name, each in best.items()})
    networks.eval()
    history.seconds = time.monotonic() - began
    return history


def _optimiser(learner: Learner) -> torch.optim.Optimizer:
    trained = [each for each in learner.network.parameters() if each.requires_grad]
    return torch.optim.AdamW(trained, betas=learner.betas, weight_decay=learner.decay, fused=True)


def _end_epoch(task: Task, plan: Plan, networks: Any, history: History, best: dict[str, np.ndarray]) -> None:
    for name, losses in history.losses.items():
        losses.append(history.sums.pop(name))
    networks.eval()
    with torch.no_grad():
        score = task.judge()
    networks.train()
    history.scores += [] if score is None else [score]
    if plan.patience and history.scores:
        since = len(history.scores) - 1 - int(np.argmax(history.scores))
        best |= {} if since else weights_of(networks)
        history.status = "stopped early" if since >= plan.patience else "trained"


def _diverged(step: int, checkpoint: Checkpoint) -> InputError:
    kept = say(
        "The last good checkpoint, from step {step:,}, is kept in {file}.",
        step=checkpoint.step,
        file=str(checkpoint.path),
    )
    stopped = say(
        "Training stopped at step {step:,}: the loss is no longer a number. Lower the learning rate.", step=step + 1
    )
    return InputError(sentences(stopped, kept if checkpoint.step else None), "learning_rate")


@functools.cache
def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


@functools.cache
def has_bfloat16() -> bool:
    """Where it is only imitated, it is slower than float32."""
    if device().type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()


def precision(is_large: bool) -> Any:
    return torch.autocast(device().type, torch.bfloat16, enabled=is_large and has_bfloat16())


@contextlib.contextmanager
def seeded(seed: int) -> Iterator[None]:
    """For making networks, and for dropout. The caller's own random numbers are left as they were."""
    cards = [torch.cuda.current_device()] if device().type == "cuda" else []
    with _seeding, torch.random.fork_rng(cards):
        for generator in (torch.default_generator, *(torch.cuda.default_generators[card] for card in cards)):
            generator.manual_seed(whole_number("seed", seed, 0, 2**63 - 1))
        yield


@contextlib.contextmanager
def using_threads(count: int | None) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(before if count is None else whole_number("threads", count, 1, 256))
    try:
        yield
    finally:
        torch.set_num_threads(before)


def placed(network: Any) -> Any:
    """With each pixel's channels side by side, which is how processors convolve fastest."""
    return network.to(device(), memory_format=torch.channels_last)


def floats(pixels: np.ndarray | torch.Tensor) -> torch.Tensor:
    """Bytes as numbers from 0 to 1, ready for a `placed` network."""
    pixels = torch.tensor(pixels) if isinstance(pixels, np.ndarray) else pixels
    return pixels.to(device(), torch.float32, memory_format=torch.channels_last) / 255


def to_bytes(images: torch.Tensor) -> np.ndarray:
    return (images.detach().float().clamp(0, 1) * 255).round().byte().cpu().numpy()


def noise(random: torch.Generator, *shape: int) -> torch.Tensor:
    return torch.randn(shape, generator=random).to(device())
