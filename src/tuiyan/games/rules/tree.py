"""A game tree as an exam gives it."""

import functools
import math
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Literal

from tuiyan.core.errors import InputError, one_of, quoted
from tuiyan.core.language import Text, say
from tuiyan.games.game import Game, Traits, not_a_state

DEEPEST, MOST_NODES = 200, 1_000_000
CLOSERS = {"[": "]", "(": ")", "{": "}"}
TOKEN = re.compile(r"""[\[\](){}]|"[^"]*"|'[^']*'|[^\s,;、:=\[\](){}]+[:=]?""")
NUMBER = re.compile(r"[-+]?((\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?|inf(inity)?|∞|nan)", re.IGNORECASE)


@dataclass
class Node:
    depth: int
    name: str = ""
    value: float | None = None  # Of a leaf, for MAX.
    children: list[int] = field(default_factory=list)


class GameTree(Game):
    """Nested lists with MAX's scores at the leaves, or their text: `[[3,5],[2,9]]`. A list may begin with
    a name, and a named leaf is a pair: `[A,[B,(E,3),(F,12)],[C,(G,2),(H,4)]]`.

    A state is a node's number, and a move is a child's place among its siblings, from 0.
    """

    traits = Traits(can_repeat=False)

    def __init__(self, tree: Any, root: Literal["max", "min"] = "max") -> None:
        self.root = one_of("root", root, ("max", "min"))
        self.nodes = _Reader(isinstance(tree, str)).read(
            _text_tokens(tree) if isinstance(tree, str) else _list_tokens(tree)
        )
        values = [node.value for node in self.nodes if node.value is not None and math.isfinite(node.value)]
        low, high = min(values, default=0), max(values, default=0)
        # MCTS wants rewards from 0 to 1: those given, or a loss, a draw and a win, or else the leaves' own range.
        self.reward_range = (0, 1) if 0 <= low <= high <= 1 else (-1, 1) if -1 <= low <= high <= 1 else (low, high)

    def is_max(self, node: int) -> bool:
        return (self.nodes[node].depth % 2 == 0) == (self.root == "max")

    def start(self) -> int:
        return 0

    def moves(self, node: int) -> range:
        return range(len(self.nodes[node].children))

    def play(self, node: int, move: int) -> int:
        return self.nodes[node].children[move]

    def is_over(self, node: int) -> bool:
        return not self.nodes[node].children

    def score(self, node: int) -> float:
        if (value := self.nodes[node].value) is None:
            raise InputError(
                say("Leaf {name} has no value. Write it like (E,3).", name=quoted(self.nodes[node].name)), "tree"
            )
        return value if self.is_max(node) else -value

    def ranked_moves(self, node: int, to_end: bool) -> Iterator[tuple[int, float]]:
        """The perfect order, which shows the most that alpha-beta can cut."""
        for move, child in enumerate(self.nodes[node].children):
            yield move, self._values[child] * (1 if self.is_max(node) else -1)

    @functools.cached_property
    def _values(self) -> list[float]:
        values = [node.value or 0 for node in self.nodes]
        for number, node in reversed(list(enumerate(self.nodes))):
            if node.children:
                values[number] = (max if self.is_max(number) else min)(values[child] for child in node.children)
        return values

    def evaluate(self, node: int) -> float:
        raise InputError(say("A typed tree has values only at its leaves, so it takes no depth limit."), "depth")

    def reward(self, node: int) -> float:
        (low, high), value = self.reward_range, self.score(node) if self.is_max(node) else -self.score(node)
        share = min(max((value - low) / (high - low or 1), 0), 1)
        return share if self.is_max(node) else 1 - share

    def name(self, node: int, move: int) -> str:
        return self.nodes[self.play(node, move)].name or str(move + 1)

    def label(self, node: int) -> str:
        return self.nodes[node].name

    def check(self, node: int) -> None:
        if type(node) is not int or not 0 <= node < len(self.nodes):
            raise not_a_state(node)

    def spelled(self, number: int = 0) -> str:
        """The text that reads back as this tree."""
        node = self.nodes[number]
        name = (
            node.name
            if re.fullmatch(r"[^\W\d]\w*", node.name) and not NUMBER.fullmatch(node.name)
            else f'"{node.name}"'
        )
        if node.children:
            return f"[{','.join([name] * bool(node.name) + [self.spelled(child) for child in node.children])}]"
        return name if node.value is None else f"({name},{node.value})" if node.name else str(node.value)


Kind = Literal["open", "close", "name", "number", "fault", "outside"]  # "outside": a name before its bracket.
Token = tuple[int, Kind, Any]  # Its place, from 1; its kind; its content.


def _text_tokens(text: str) -> Iterator[Token]:
    """`E:3` is read as `(E,3)`."""
    text = unicodedata.normalize("NFKC", text).translate(str.maketrans("【】−–—‐“”‘’", "[]----\"\"''"))
    before = ""
    for match in TOKEN.finditer(text):
        place, word = match.start() + 1, match[0]
        if word in CLOSERS and before.endswith((":", "=")):
            yield place, "outside", before[:-1]
        elif word in CLOSERS or word in CLOSERS.values():
            yield place, "open" if word in CLOSERS else "close", word
        elif word[-1] in ":=":
            yield place, "open", "("
            yield place, "name", word[:-1]
        elif (value := _number(word)) is not None:
            yield place, "number", value
            if before.endswith((":", "=")):
                yield place, "close", ")"
        elif text[match.end() : match.end() + 1] in CLOSERS and before not in CLOSERS:
            yield place, "outside", word
        else:
            yield place, "name" if word[0].isalpha() or word[0] in "_\"'" else "fault", word.strip("\"'")
        before = word


def _number(word: str) -> float | None:
    if NUMBER.fullmatch(word):
        return int(word) if re.fullmatch(r"[-+]?\d{1,30}", word) else float(word.replace("∞", "inf"))
    fraction = re.fullmatch(r"([-+]?\d{1,15})/(\d{1,16})", word)
    return int(fraction[1]) / int(fraction[2]) if fraction and int(fraction[2]) else None


def _list_tokens(tree: Any) -> Iterator[Token]:
    pending, place = [(iter([tree]), "")], 0
    while pending:
        place += 1
        part = next(pending[-1][0], pending)
        part = part.tolist() if hasattr(part, "tolist") else part
        if part is pending:
            if closer := pending.pop()[1]:
                yield place, "close", closer
        elif isinstance(part, list | tuple):
            pending.append((iter(part), "]" if isinstance(part, list) else ")"))
            yield place, "open", "[" if isinstance(part, list) else "("
        elif isinstance(part, str | Real):
            yield place, "name" if isinstance(part, str) else "number", part
        else:
            raise InputError(say("{cell} is not a number.", cell=quoted(part)), "tree")


class _Reader:
    def __init__(self, is_text: bool) -> None:
        self.unit = say("character") if is_text else say("item")
        self.nodes: list[Node] = []
        self.open: list[tuple[int, str, int]] = []  # Each unclosed list's node, bracket and place.

    def read(self, tokens: Iterator[Token]) -> list[Node]:
        for place, kind, content in tokens:
            if kind == "close":
                self._close(place, content)
            elif kind == "outside":
                raise self._fault(
                    place, say("{name} must go inside its brackets, as in [B,3,5].", name=quoted(content))
                )
            elif kind == "name" and self.open and self.open[-1][0] == len(self.nodes) - 1 and not self.nodes[-1].name:
                self.nodes[-1].name = content
            else:
                self._add(place, kind, content)
        if self.open:
            raise self._fault(self.open[-1][2], say("this bracket is never closed."))
        if not self.nodes:
            raise InputError(say("A tree is nested lists of numbers, such as [[3,5],[2,9]]."), "tree")
        return self.nodes

    def _add(self, place: int, kind: str, content: Any) -> None:
        if self.nodes and not self.open:
            raise self._fault(place, say("the tree has already ended. Put brackets around the whole."))
        if len(self.open) >= DEEPEST or len(self.nodes) >= MOST_NODES:
            raise self._fault(
                place, say("a tree may have {levels} levels and {nodes:,} nodes.", levels=DEEPEST, nodes=MOST_NODES)
            )
        if kind == "fault" or content != content:
            raise self._fault(place, say("{cell} is not a number.", cell=quoted(content)))
        if self.open:
            self.nodes[self.open[-1][0]].children.append(len(self.nodes))
        self.nodes.append(
            Node(len(self.open), content if kind == "name" else "", content if kind == "number" else None)
        )
        if kind == "open":
            self.open.append((len(self.nodes) - 1, content, place))

    def _close(self, place: int, bracket: str) -> None:
        if not self.open or CLOSERS[self.open[-1][1]] != bracket:
            raise self._fault(place, say("this bracket matches no opening one."))
        node, last = self.nodes[self.open.pop()[0]], self.nodes[-1]
        if not node.children and not node.name:
            raise self._fault(place, say("this list is empty."))
        if node.name and len(node.children) == 1 and last.depth == node.depth + 1 and not last.name and bracket == ")":
            node.value, node.children = self.nodes.pop().value, []

    def _fault(self, place: int, fault: Text) -> InputError:
        return InputError(
            say("In the tree, at {unit} {place}: {fault}", unit=self.unit, place=place, fault=fault), "tree"
        )
