"""AlphaZero's loop: play, learn from the games, measure, and again."""

import dataclasses
import json
import math
import os
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
import torch
from torch.nn import functional

from tuiyan.core.errors import InputError, in_range, one_of, whole_number
from tuiyan.core.language import Text, say
from tuiyan.core.progress import progress_bar, report, speaking_for
from tuiyan.games.game import Game
from tuiyan.games.matches import BuiltIn, Match
from tuiyan.games.running import checked
from tuiyan.neural.deep.training import Learner, Plan, Task, device, fit, floats
from tuiyan.zero.archive import Archive, foreign
from tuiyan.zero.forest import Root
from tuiyan.zero.network import Network, load
from tuiyan.zero.players import Experience, challenge, self_play
from tuiyan.zero.senses import Senses, senses_for
from tuiyan.zero.workers import Workers, hired

TEST_GAMES, BATCH = 20, 256
REUSE = 4  # Times that a position is learned from, on average.


@dataclass(frozen=True)
class Settings:
    games: int = 256  # A generation.
    at_once: int = 128  # Games in one job.
    simulations: int = 16
    root: Root = "gumbel"
    blocks: int = 3
    width: int = 48
    window: int = 8  # The replay buffer, in generations.
    learning_rate: float = 3e-3
    opponents: Sequence[str] = ("random", "mcts:200")
    seed: int = 0

    def __post_init__(self) -> None:
        for name, most in (("games", 10**7), ("at_once", 4096), ("simulations", 10_000), ("window", 1000)):
            whole_number(name, getattr(self, name), 1, most)
        one_of("root", self.root, ["gumbel", "puct"]), whole_number("seed", self.seed, 0, 2**31)
        for opponent in self.opponents:
            BuiltIn.named(opponent, "opponents")


class Generation(NamedTuple):
    """The network after one round of playing and learning."""

    network: Network
    games: int
    """Played against itself so far."""
    positions: int
    """In those games."""
    loss: float | None
    """The mean over this round's training. None for generation 0."""
    results: dict[str, list[float]]
    """Against each opponent: 1, 0.5 or 0 for each game."""

    def match(self, opponent: str) -> Match:
        """Its score, interval and Elo difference against one of the opponents."""
        return Match.of(self.results[opponent])


@dataclass(frozen=True)
class Run:
    """What `train` made."""

    status: Literal["trained", "limit"]
    """"limit" if time ran out first."""
    generations: list[Generation] = field(repr=False)
    """From 0, which has learned nothing."""

    @property
    def network(self) -> Network:
        """The last generation's."""
        return self.generations[-1].network


def train(
    game: Game,
    generations: int = 20,
    *,
    folder: str | os.PathLike[str] | None = None,
    start: Any = None,
    time_limit: float = math.inf,
    threads: int | None = None,
    cluster: str | None = None,
    watch: Callable[[Run], Any] | None = None,
    **options: Any,
) -> Run:
    """Learn a game from its rules alone, by self-play.

    Each job's games and each generation's network go into `folder` as they are made, and a later call goes on from
    them. `start` is a network to begin with. `time_limit` is looked at between generations. `cluster` is the address of
    a Dask scheduler. `watch` draws the run so far, for the lab. The `options`, with their defaults:

    - `games` (256) a generation, `at_once` (128) of them in each job;
    - `simulations` (16) a move, with "gumbel" or "puct" at the `root`;
    - the network's residual `blocks` (3) and `width` (48);
    - the `window` (8) of generations whose games it learns from, and the `learning_rate` (0.003);
    - the `opponents` ("random", "mcts:200") that measure each generation, and the `seed` (0).
    """
    settings, deadline = Settings(**options), time.monotonic() + in_range("time_limit", time_limit)
    whole_number("generations", generations, 1, 10**5)
    if game.is_over(checked(game, None)):
        raise InputError(say("The game is over."), "game")
    first = (
        load(start).copy() if start else Network.new(senses_for(game), settings.blocks, settings.width, settings.seed)
    )
    senses, archive = first.senses(game), Archive(folder, _identity(game, first, settings), settings.window)

    def heading() -> tuple[Text, float]:
        message = say("Generation {number:,} of {count:,}", number=len(done), count=generations)
        return message, len(done) / (generations + 1)

    def tell() -> None:
        report(*heading(), (lambda: watch(Run("limit", list(done)))) if watch and done else None)

    def finish(network: Network, games: int, positions: int, loss: float | None) -> None:
        done.append(Generation(network, games, positions, loss, _measure(workers, game, network, settings, tell)))
        archive.keep_generation(len(done) - 1, network, done[-1][1:])

    with archive.claimed(), progress_bar(), hired(threads, cluster) as workers:
        done = [Generation(network, *figures) for network, figures in archive.generations()]
        if not done:
            finish(first, 0, 0, None)
        elif start and not first.is_same(done[0].network):
            raise foreign(folder)
        buffer: dict[int, list[Experience]] = {}
        while (number := len(done)) <= generations and time.monotonic() < deadline:
            buffer = {
                n: buffer.get(n) or _play(workers, archive, game, done[n - 1].network, n, settings, tell)
                for n in _remembered(number, settings.window)
            }
            last, fresh = done[-1], sum(len(each.planes) for each in buffer[number])
            with speaking_for(*heading()):
                network, loss = _learn(last.network, senses, buffer, fresh, number, settings)
            finish(network, last.games + settings.games, last.positions + fresh, loss)
    return Run("trained" if len(done) > generations else "limit", done)


def _identity(game: Game, first: Network, settings: Settings) -> str:
    fields = getattr(game, "__dict__", {}).items()
    rules = {name: value for name, value in fields if isinstance(value, int | float | str)}
    return json.dumps([first.about, first.design, rules, dataclasses.asdict(settings)], sort_keys=True)


def _remembered(number: int, window: int) -> range:
    """The generations whose games this one learns from. The first, poor games are soon dropped."""
    return range(max(number - min(window, (number + 3) // 2), 0) + 1, number + 1)


def _play(
    workers: Workers, archive: Archive, game: Game, network: Network, number: int, settings: Settings, tell: Any
) -> list[Experience]:
    """A job is known by its generation and number, so its games can be neither lost nor counted twice."""
    counts = [min(settings.at_once, settings.games - first) for first in range(0, settings.games, settings.at_once)]
    found, described = {job: archive.games(number, job) for job in range(len(counts))}, network.described()
    jobs = {
        job: (self_play, game, described, count, settings.simulations, settings.root, [settings.seed, number, job])
        for job, count in enumerate(counts)
        if found[job] is None
    }
    for job, experience in workers.run(jobs, tell):
        archive.keep_games(number, job, experience)
        found[job] = experience
    return [each for each in found.values() if each]


def _measure(workers: Workers, game: Game, network: Network, settings: Settings, tell: Any) -> dict[str, list[float]]:
    rivals, described = settings.opponents if game.traits.players == 2 else (), network.described()
    jobs = {
        name: (challenge, game, described, TEST_GAMES, settings.simulations, name, settings.seed) for name in rivals
    }
    results = dict(workers.run(jobs, tell))
    return {name: results[name] for name in rivals}


class Replaying(Task):
    def __init__(self, network: Network, senses: Senses, buffer: list[Experience], count: int) -> None:
        self.module, self.senses, self.count, self.is_large = (
            network.module,
            senses,
            count,
            network.is_large(senses.shape),
        )
        self.buffer = Experience(*map(np.concatenate, zip(*buffer, strict=True)))
        self.learners = [Learner("loss", network.module, self.loss, decay=0.02)]

    def batch(self, rows: torch.Tensor, random: torch.Generator, done: float) -> Any:
        buffer, senses = self.buffer, self.senses
        drawn = torch.randint(len(buffer.planes), rows.shape, generator=random).numpy()
        symmetry = senses.symmetries[int(torch.randint(len(senses.symmetries), (), generator=random))]
        # The outcome alone is noisy, and the search alone biased.
        values = (buffer.outcomes[drawn] + buffer.values[drawn]) / 2
        policies = senses.turned_policies(buffer.policies[drawn], symmetry).copy()
        targets = policies, values, (senses.turned(buffer.ownerships[drawn], symmetry) + 1) / np.float32(2)
        return floats(senses.turned(buffer.planes[drawn], symmetry)), *(
            torch.tensor(each, device=device()) for each in targets
        )

    def loss(self, batch: Any) -> torch.Tensor:
        planes, policies, values, ownerships = batch
        verdict = self.module(planes)
        total = functional.cross_entropy(verdict.policy[:, : policies.shape[1]], policies)
        total = total + functional.binary_cross_entropy_with_logits(verdict.value, values)
        return (
            total + 1.5 * functional.binary_cross_entropy_with_logits(verdict.ownership, ownerships)
            if ownerships.numel()
            else total
        )


def _learn(
    earlier: Network, senses: Senses, buffer: dict[int, list[Experience]], fresh: int, number: int, settings: Settings
) -> tuple[Network, float]:
    """The next network, and its loss."""
    network, count = earlier.copy(), max(REUSE * fresh, 2000)
    size, rate = min(BATCH, count // 100), settings.learning_rate / math.sqrt(1 + number / 20)
    plan = Plan(seed=settings.seed * 10**6 + number).filled(count, count, 1, size, rate)
    task = Replaying(network, senses, [each for part in buffer.values() for each in part], count)
    return network, fit(task, plan).losses["loss"][-1]
