"""Exercises on games."""

import math
import random
import string
from typing import Any

import numpy as np

from tuiyan import games, go
from tuiyan.core.language import listing, say, sentences
from tuiyan.core.native import with_memoryviews
from tuiyan.go.board import BLACK, EMPTY, WHITE, Board
from tuiyan.quiz.exercise import Exercise, Part, are_apart, numbers
from tuiyan.working import Table, Working, formula
from tuiyan.working.figures import short
from tuiyan.working.formulas import joined
from tuiyan.working.scenes import Tree

SHAPES = [(3, 2), (2, 2, 2), (3, 2, 2)]


class Watched(games.GameTree):
    def __init__(self, tree: Any) -> None:
        self.seen: dict[int, float] = {}  # By node, since the best line is scored again at the end.
        super().__init__(tree)

    def score(self, node: int) -> float:
        self.seen[node] = (value := super().score(node)) * (1 if self.is_max(node) else -1)
        return value


def leaves_seen(tree: Any) -> tuple[Any, list[float]]:
    """The value, and the leaves that alpha-beta looks at."""
    found = games.alphabeta(game := Watched(tree), ordering=False, table=False, iterative=False, engine="python")
    return found.value, list(game.seen.values())


def _backed_up(tree: Any, is_max: bool) -> Any:
    if isinstance(tree, int):
        return tree
    return formula(r"\max(?)" if is_max else r"\min(?)", joined(",", [_backed_up(each, not is_max) for each in tree]))


def alphabeta(random: random.Random, level: int) -> Exercise | None:
    leaves = random.sample(range(1, 21), math.prod(shape := SHAPES[level - 1]))
    tree = np.reshape(leaves, shape).tolist()
    value, seen = leaves_seen(tree)
    if len(leaves) - len(seen) != (1, 3, 4)[level - 1]:
        return None
    picture, letters = Tree(say("The tree")), iter(string.ascii_uppercase)  # As the key names the nodes.
    waiting: list[tuple[Any, Any]] = [(None, tree)]
    for parent, item in waiting:
        is_max = parent is None or parent.depth % 2 == 1
        label = item if isinstance(item, int) else f"{next(letters)}: {'MAX' if is_max else 'MIN'}"
        node = picture.add(parent, label, is_round=False)
        node.set("plain")
        waiting += [] if isinstance(item, int) else [(node, each) for each in item]
    backward = leaves_seen(np.flip(tree).tolist())[1]
    cut = Part(
        say("The leaves that are never looked at"),
        "set",
        [str(each) for each in leaves if each not in seen],
        others=[(say("children are tried from right to left"), [str(each) for each in leaves if each not in backward])],
    )
    values = [-(games.minimax(games.GameTree(each, "min"), engine="python").value or 0) for each in tree]
    exact = Working(
        asked := say("The minimax value of each of the root's children")
    )  # After a cut, α-β has only a bound.
    for name, child, own in zip("BCD", tree, values, strict=False):
        exact.add_step(listing([name, ""], say(": ")), formula("? = ?", _backed_up(child, False), own))
    parts = [
        numbers(asked, values),
        numbers(say("The value of the root"), value),
        cut,
    ]
    given = say("MAX moves first. Alpha-beta goes from left to right, and cuts when α ≥ β.")
    return Exercise(
        [given, picture], parts, lambda: [exact, games.alphabeta(games.GameTree(tree), record=True).working]
    )


def selection(has_priors: bool, random: random.Random, level: int) -> Exercise | None:
    names, weight = "ABCD"[: level + 1], random.choice((1, 1.5, 2) if has_priors else (1, 1.4))
    visits = [random.randint(1, 12) for _ in names]
    wins, shares = (
        [random.randint(0, each) for each in visits],
        np.diff([0, *sorted(random.sample(range(1, 10), level)), 10]) / 10,
    )
    rule, total, result = (games.PUCT if has_priors else games.UCT)(weight), sum(visits), random.randint(0, 1)
    scores = [rule.score(rule.prepare(total), *each) for each in zip(wins, visits, shares.tolist(), strict=True)]
    best, means = int(np.argmax(scores)), np.divide(wins, visits)
    if not are_apart(scores, 0.03) or means[best] == means.max():  # Exploration has to matter.
        return None
    working = Working(say("Selection"))
    for name, w, n, prior, score in zip(names, wins, visits, shares.tolist(), scores, strict=True):
        bonus = (
            formula(r"? \times ? \times \frac{\sqrt{?}}{1 + ?}", weight, prior, total, n)
            if has_priors
            else formula(r"? \times \sqrt{\frac{\ln ?}{?}}", weight, total, n)
        )
        working.add_step(
            say("The score of {name}.", name=name), formula(r"\frac{?}{?} + ? = ?", w, n, bonus, short(score))
        )
    working.add_step(
        say("{name} is chosen. Its visits go up by 1, and its wins by {result}.", name=names[best], result=result)
    )
    stated = (
        say("A child's score is w/n + {weight} × P × √N / (1 + n).", weight=weight)
        if has_priors
        else say("A child's score is w/n + {weight} × √(ln N / n).", weight=weight)
    )
    given = sentences(
        say("The root has N = {total} visits. w counts wins for the side that moves at the root.", total=total),
        stated,
        say("The next simulation is a win for that side.")
        if result
        else say("The next simulation is a loss for that side."),
    )
    table = Table(None, ["", *names], [["w", *wins], ["n", *visits], *[["P", *shares.tolist()]] * has_priors])
    others = (
        []
        if has_priors
        else [
            (say("the root is of 2 ln N / n"), means + weight * np.sqrt(2 * math.log(total) / np.array(visits))),
            (say("the logarithm is to base 10"), means + weight * np.sqrt(math.log10(total) / np.array(visits))),
        ]
    )
    parts = [
        numbers(say("Each child's score"), scores, *others),
        Part(say("The child that is chosen"), "set", [names[best]]),
        numbers(say("Its w and n afterwards"), [wins[best] + result, visits[best] + 1]),
    ]
    return Exercise([given, table], parts, lambda: [working])


def _scattered(random: random.Random, game: go.Go, plies: int) -> Board:
    """After so many legal moves at random."""
    board = with_memoryviews(game.start().set_up(plies))
    points = list(board.point_of[: game.pass_move])
    for ply in range(plies):
        colour = (BLACK, WHITE)[ply % 2]
        board.play(random.choice([point for point in points if board.is_legal(point, colour)]), colour)
    return board


def capture(random: random.Random, level: int) -> Exercise | None:
    """Black has just one move that captures, and nothing has been captured yet."""
    board = _scattered(random, game := go.Go(5), plies := 10 + 2 * level)
    stones = [point for point in board.point_of[: game.pass_move] if board.stones[point] != EMPTY]
    taken = [point for point in stones if board.stones[point] == WHITE and board.liberties_at(point) == 1]
    if len(stones) < plies or len(taken) != level or len(moves := {board.liberty(point, 0) for point in taken}) != 1:
        return None
    move, *names = (game.name(game.start(), board.move_of[point]) for point in (*moves, *taken))
    working, (rows, columns) = Working(say("Capturing stones")), game.coordinates()
    working.add_step(say("{move} fills the last liberty of {stones}.", move=move, stones=listing(names)))
    lines = zip(rows, board.grid(board.stones).tolist(), strict=True)
    table = Table(None, ["", *columns], [[row, *(".XO"[each] for each in line)] for row, line in lines])
    parts = [
        Part(say("The point where Black can capture"), "set", [move]),
        Part(say("The stones that are taken"), "set", names),
    ]
    return Exercise([say("X is Black and O is White. It is Black's move."), table], parts, lambda: [working])
