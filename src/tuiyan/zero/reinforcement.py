"""AlphaGo's second stage: the policy plays its earlier self, and its winning moves are made likelier (REINFORCE)."""

from typing import Any

import numpy as np
import torch
from torch.nn import functional

from tuiyan.core.errors import whole_number
from tuiyan.core.language import say
from tuiyan.core.native import with_memoryviews
from tuiyan.core.progress import report
from tuiyan.go.board import MOVER, PASSES, eye_owners
from tuiyan.go.game import Go
from tuiyan.go.walk import LONGEST
from tuiyan.neural.deep.checkpoints import checksum, weights_of
from tuiyan.neural.deep.models import Trained
from tuiyan.neural.deep.training import Learner, Plan, Task, device, fit, floats
from tuiyan.zero.go_senses import LEGAL, GoSenses
from tuiyan.zero.network import Network, load

LEARNED_FROM = 512  # Positions, from each batch of games.


class Sparring(Task):
    def __init__(self, network: Network, game: Go, games: int) -> None:
        self.network, self.earlier, self.game, self.count = network, network.copy(), game, games
        senses = network.senses(game)
        assert isinstance(senses, GoSenses)
        self.senses, self.is_large, self.share = senses, network.is_large(senses.shape), 0.0
        self.identity = [game.size, game.komi, games, checksum(*weights_of(network.module).values())]
        self.learners = [Learner("loss", network.module, self.loss)]

    def batch(self, rows: torch.Tensor, random: torch.Generator, done: float) -> Any:
        self.network.module.eval()  # The statistics that it has are those of far more positions than these.
        game, dice = self.game, np.random.default_rng(random.initial_seed())
        boards = [game.start().set_up(LONGEST * game.pass_move) for _ in rows]
        quick, seen = list(map(with_memoryviews, boards)), []
        for ply in range(LONGEST * game.pass_move):
            report(say("The engine is thinking…"))
            for side, player in enumerate((self.network, self.earlier)):
                if going := [n for n, board in enumerate(quick) if board.counts[PASSES] < 2 and (n + ply) % 2 == side]:
                    planes = self.senses.of_boards([boards[n] for n in going], [game.compensation] * len(going))
                    allowed = np.array([self._sensible(boards[n], each) for n, each in zip(going, planes, strict=True)])
                    scores = np.log(player.evaluate(planes)[0] + 1e-30) + dice.gumbel(size=allowed.shape)
                    moves = np.where(allowed, scores, -np.inf).argmax(1)
                    seen += [] if side else list(zip(going, planes, allowed, moves, strict=True))
                    for n, move in zip(going, moves.tolist(), strict=True):
                        quick[n].play(quick[n].point_of[move], quick[n].counts[MOVER])
        leads = np.array([board.area_lead() - game.compensation for board in quick])
        outcomes = (np.sign(leads * (1 - 2 * (np.arange(len(leads)) % 2))) + 1) / 2
        self.share = float(outcomes.mean())
        numbers, planes, allowed, moves = map(
            np.array, zip(*(seen[n] for n in dice.permutation(len(seen))[:LEARNED_FROM]), strict=True)
        )
        return floats(planes), *(
            torch.tensor(each, device=device()) for each in (allowed, moves, outcomes[numbers].astype(np.float32))
        )

    def _sensible(self, board: Any, planes: np.ndarray) -> np.ndarray:
        """It plays on until only its own eyes are left, so that the end needs no judging."""
        allowed = (planes[LEGAL] > 0) & (eye_owners()[board.grid(board.patterns)] != board.counts[MOVER])
        return np.append(allowed, not allowed.any())

    def loss(self, batch: Any) -> torch.Tensor:
        planes, allowed, moves, outcomes = batch
        verdict = self.network.module(planes)
        surprises = functional.cross_entropy(verdict.policy.masked_fill(~allowed, -1e4), moves, reduction="none")
        advantages = outcomes - verdict.value.sigmoid().detach()
        return (advantages * surprises).mean() + 0.1 * functional.binary_cross_entropy_with_logits(
            verdict.value, outcomes
        )

    def judge(self) -> float:
        return self.share


def improve(network: Any, size: int = 9, updates: int = 30, games: int = 32, **settings: Any) -> Trained:
    """Improve a copy of a Go `network` (or its file) by policy gradient, with so many `games` on a board of `size` for
    each of the `updates`.

    The result's `model` is the new `Network`. Its `history.scores` hold the share of each batch of games that it won
    from the network that it began as.
    """
    game, own = Go(size, superko="simple"), load(network).copy()
    task = Sparring(own, game, whole_number("games", games, 2, 1024))
    rate = 0.03 / (own.design["width"] * (own.design["blocks"] + 1))
    history = fit(task, Plan(**settings).filled(1, whole_number("updates", updates, 1, 10**6), updates, games, rate))
    return Trained(own, history, {"share": float(np.mean(history.scores[-5:]))})
