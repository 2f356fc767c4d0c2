"""What the working calls moves and nodes."""

import string
from collections.abc import Sequence
from typing import Any

from tuiyan.core.language import Listing, Text, listing, say
from tuiyan.games.game import Game, Move, State
from tuiyan.games.rules.boards import BoardGame
from tuiyan.games.rules.robot import Robot
from tuiyan.games.rules.tree import GameTree

LONGEST_LABEL = 40
WORDS = {"up": say("up"), "down": say("down"), "left": say("left"), "right": say("right"), "pass": say("pass")}


class Names:
    """`names_leaves`: call a tree's unnamed leaves B.1, B.2, …, and not by their values."""

    def __init__(self, game: Game, names_leaves: bool = False) -> None:
        self.game = game
        self.letters: dict[int, str] = {}  # For the inner nodes of a tree that has no names, level by level.
        if isinstance(game, GameTree) and not any(node.name for node in game.nodes):
            inner = sorted((n for n, node in enumerate(game.nodes) if node.children), key=lambda n: game.nodes[n].depth)
            self.letters = {
                n: string.ascii_uppercase[rank % 26] + str(rank // 26 or "") for rank, n in enumerate(inner)
            }
        if isinstance(game, GameTree) and names_leaves:
            for above, node in enumerate(game.nodes):
                unnamed = ((place, n) for place, n in enumerate(node.children, 1) if not self.label(n))
                self.letters |= {n: f"{self.label(above) or 'R'}.{place}" for place, n in unnamed}

    def label(self, state: State) -> str:
        """What stands in a node of the tree. It may be empty."""
        label = self.letters.get(state) if self.letters else None
        return "\n".join(line[:LONGEST_LABEL] for line in (label or self.game.label(state)).split("\n")[:8])

    def move(self, state: State, move: Move) -> Any:
        name = self.game.name(state, move)
        if self.letters and (letter := self.letters.get(self.game.play(state, move))):
            return f"{name} ({letter})"
        return WORDS.get(name, name) if isinstance(self.game, Robot | BoardGame) else name

    def line(self, state: State, moves: Sequence[Move]) -> Listing:
        names = []
        for move in moves:
            names.append(self.move(state, move))
            state = self.game.play(state, move)
        return listing(names, " → ")

    def node(self, state: State, way: Sequence[Any]) -> str | Text | Listing:
        """By its label if that is one line, or a leaf by its value; or else by the moves that lead to it."""
        if (label := self.label(state)) and "\n" not in label:
            return label
        if isinstance(self.game, GameTree) and (value := self.game.nodes[state].value) is not None:
            return listing([value])
        return listing(way[-4:] if len(way) <= 4 else ["…", *way[-3:]], "-") if way else say("the root")
