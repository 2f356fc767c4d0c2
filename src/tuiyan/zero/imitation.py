"""Learning from records, as AlphaGo first did: predict the move that was played, and who won."""

from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn import functional

from tuiyan.core.errors import InputError, whole_number
from tuiyan.core.language import say
from tuiyan.core.loops import Loop
from tuiyan.core.threads import pieces
from tuiyan.go.board import MOVER
from tuiyan.go.features import turned_moves
from tuiyan.go.game import Go
from tuiyan.go.position import Position
from tuiyan.go.records import Record, play_while_legal
from tuiyan.neural.deep.checkpoints import checksum
from tuiyan.neural.deep.models import Trained
from tuiyan.neural.deep.training import Learner, Plan, Task, device, fit, floats
from tuiyan.zero.go_senses import LEGAL, GoSenses
from tuiyan.zero.network import Network

HELD_OUT, TESTED, EPOCHS = 20, 4000, 20  # One game in so many is kept for the test, which has so many positions.
VALUE_WEIGHT = 0.3  # A game has one outcome for all its positions, which is quickly learned by heart.


class Played(NamedTuple):
    start: Position
    turns: np.ndarray
    winner: int  # 0 if there is none.
    compensation: float


class Positions:
    """Any position of any of the games, replayed when it is wanted."""

    def __init__(self, games: list[Played], senses: GoSenses) -> None:
        self.games, self.senses, self.firsts = games, senses, np.cumsum([0, *(len(each.turns) for each in games)])

    def __len__(self) -> int:
        return int(self.firsts[-1])

    def examples(self, places: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Planes, the moves played, and 1 if the mover won, 0 if it lost, or NaN."""
        boards, moves, outcomes, numbers = [], [], [], self.firsts.searchsorted(places, "right") - 1
        for number, ply in zip(numbers.tolist(), (places - self.firsts[numbers]).tolist(), strict=True):
            game = self.games[number]
            boards.append(board := game.start.set_up(ply))
            Loop(play_while_legal, True, board, game.turns[:ply].astype(np.int64))()
            board.counts[MOVER], move = game.turns[ply]
            moves.append(move)
            outcomes.append(board.counts[MOVER] == game.winner if game.winner else np.nan)
        planes = self.senses.of_boards(boards, [self.games[number].compensation for number in numbers])
        return planes, np.array(moves, np.int64), np.array(outcomes, np.float32)


class Imitating(Task):
    def __init__(self, network: Network, taught: Positions, held: Positions, count: int) -> None:
        self.network, self.taught, self.count, self.is_large = (
            network,
            taught,
            count,
            network.is_large(taught.senses.shape),
        )
        self.tests = held.examples(
            np.random.default_rng(0).permutation(len(held))[: min(TESTED, max(count // 10, 200))]
        )
        self.identity = [network.design, count, checksum(*(each.turns for each in taught.games))]
        self.learners, self.scores = [Learner("loss", network.module, self.loss, decay=0.02)], dict[str, float]()

    def batch(self, rows: torch.Tensor, random: torch.Generator, done: float) -> Any:
        planes, moves, outcomes = self.taught.examples(
            torch.randint(len(self.taught), rows.shape, generator=random).numpy()
        )
        symmetries = torch.randint(8, rows.shape, generator=random).numpy()
        planes = np.stack([self.taught.senses.turned(*pair) for pair in zip(planes, symmetries.tolist(), strict=True)])
        moves = turned_moves(planes.shape[-1])[symmetries, moves]
        return floats(planes), torch.tensor(moves, device=device()), torch.tensor(outcomes, device=device())

    def loss(self, batch: Any) -> torch.Tensor:
        verdict, is_known = self.network.module(batch[0]), ~batch[2].isnan()
        errors = functional.binary_cross_entropy_with_logits(verdict.value, batch[2].nan_to_num(), is_known.float())
        return functional.cross_entropy(verdict.policy, batch[1]) + VALUE_WEIGHT * errors

    def judge(self) -> float:
        planes, moves, outcomes = self.tests
        priors, values = map(
            np.concatenate,
            zip(*(self.network.evaluate(planes[part]) for part in pieces(len(planes), 128)), strict=True),
        )
        priors[:, :-1] *= planes[:, LEGAL].reshape(len(planes), -1) > 0
        decided = ~np.isnan(outcomes)
        self.scores = {"moves": float(np.mean(priors.argmax(1) == moves))}
        self.scores |= {"winners": float(np.mean((values > 0)[decided] == outcomes[decided]))} if decided.any() else {}
        return self.scores["moves"]


def imitate(
    records: Iterable[Record], positions: int = 60_000, *, blocks: int = 6, width: int = 64, **settings: Any
) -> Trained:
    """Train a Go network to predict the next move and the winner, from the games of the commonest size.

    `positions` is how many it is shown in all. It has `blocks` residual blocks of `width` channels. The `settings` are
    those of `neural`'s training. The result's `model` is the `Network`, and its `scores` hold the share of "moves" and
    of "winners" that it gets right in unseen games.
    """
    plan = Plan(**settings)
    games = [
        Played(each.final.before(0), np.array(each.final.turns, np.int16), each.winner or 0, each.game.compensation)
        for each in records
        if each.final.turns
    ]
    size = Counter(each.start.size for each in games).most_common(1)[0][0] if games else 0
    games = [each for each in games if each.start.size == size]
    if len(games) < 2:
        raise InputError(say("Learning needs at least two games with moves."), "games")
    senses, order = GoSenses(Go(size)), np.random.default_rng(0).permutation(len(games))
    held, taught = (
        Positions([games[n] for n in part], senses) for part in np.split(order, [-(-len(games) // HELD_OUT)])
    )
    usual = min(EPOCHS, max(whole_number("positions", positions, 100, 10**10) // 2000, 2))
    epochs = usual if plan.epochs is None else whole_number("epochs", plan.epochs, 1, positions // 2)
    task = Imitating(network := Network.new(senses, blocks, width, plan.seed), taught, held, positions // epochs)
    history = fit(task, plan.filled(1, epochs, epochs, 128 if positions > 10**6 else 32, 4e-3))
    task.judge()
    return Trained(network, history, task.scores | {"games": len(games), "size": size})
