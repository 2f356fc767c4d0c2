"""Why Go is hard: how many boards there are, what a network sees, and the four phases of the search that copes."""

import copy
import math
from typing import Any

import numpy as np

from tuiyan.core.language import Text, listing, say, sentences
from tuiyan.core.limits import MEGABYTE, MEMORY_LIMIT
from tuiyan.core.progress import report
from tuiyan.games.sampling.algorithm import mcts
from tuiyan.games.sampling.engine import Grower
from tuiyan.games.sampling.recorder import Event, Recorder
from tuiyan.go.board import BLACK, PLY, SIGNS, WHITE
from tuiyan.go.engine.player import Engine
from tuiyan.go.engine.rave import EQUIVALENCE, PATIENCE
from tuiyan.go.explain.goban import BEST, OTHERS, Goban, named
from tuiyan.go.features import LIBERTY_PLANES, planes
from tuiyan.go.game import Go
from tuiyan.go.position import COLOURS, Position
from tuiyan.working import Code, Formula, Working, formula
from tuiyan.working.scenes import Tree
from tuiyan.working.scenes.canvas import Canvas
from tuiyan.working.scenes.tree import Node

HISTORY, PLANE_SIDE, SHOWN = 2, 190, 4
LEGAL_SHARE = 0.012  # Of 19×19 boards: Tromp and Farnebäck.


class Watcher(Recorder):
    """It also keeps RAVE's counts at each selection, and the board at the end of each playout."""

    def __init__(self) -> None:
        super().__init__()
        self.more: dict[int, Any] = {}  # By event.

    def selected(self, node: int) -> None:
        children = sorted(self._children(), key=lambda child: (-child.score, child.number))[:SHOWN]
        self.more[len(self.events)] = [copy.copy(self.tree.nodes[child.number]) for child in children]
        self._keep("selected", chosen=node, children=children)

    def expanded(self, node: int) -> None:
        self._keep("expanded", chosen=node, children=sorted(self._children(), key=lambda child: -child.prior))

    def simulated(self, reward: float) -> None:
        board = self.tree.walk.board
        self.more[len(self.events)] = board.grid(board.stones), board.grid(board.owners), board.counts[PLY]
        self._keep("simulated", reward=reward)


def explain(game: Go, position: Position, simulations: int, seed: int) -> Working:
    search, watcher = Engine(game, seed=seed).search, Watcher()
    grower = Grower(search.game, position, search.plan, False, game.traits.branching, 0, watcher)
    grower.prepare(simulations, MEMORY_LIMIT * MEGABYTE)
    while not grower.is_finished:
        grower.run_slice(math.inf)
        report(say("{count:,} simulations", count=grower.done), grower.done / simulations)
    working = Working(say("Why Go is hard"), code=Code.of(mcts))
    working.conventions = [
        say("A node shows wins/visits for the player who moved into it. A draw is half a win."),
        say("A move has won w of its n visits, and u of the m playouts in which it came at any time. p is its prior."),
        say("u and m start from the prior. A leaf is expanded after {count} visits.", count=PATIENCE),
    ]
    narrator = Narrator(working, game, position, watcher, search.plan.rule)
    narrator.count_boards()
    narrator.show_planes()
    narrator.search()
    return working


class Narrator:
    def __init__(self, working: Working, game: Go, position: Position, watcher: Watcher, rule: Any) -> None:
        self.working, self.game, self.position, self.watcher, self.rule = working, game, position, watcher, rule
        self.goban = working.add_scene(Goban(game.size, ((BEST, say("chosen")), (OTHERS, say("other candidates")))))
        self.tree = working.add_scene(Tree(say("Search tree"), (("open", say("selected")),)))
        self.nodes: dict[int, Node] = {0: self.tree.add(None, say("root"))}
        self.nodes[0].set("plain", note="0/0")
        self.line = Code.of(mcts).line("while not")

    def _step(self, sentence: Any, *formulas: Formula, event: Event | None = None) -> None:
        self.working.add_step(sentence, *formulas, line=event.line if event else self.line)

    def count_boards(self) -> None:
        size, legal = self.game.size, sum(1 for _ in self.game.moves(self.position))
        boards = say(
            "Each point is black, white or empty. On the full board {share:.1%} of the ways are "
            "legal: still far too many to list.",
            share=LEGAL_SHARE,
        )
        self._step(boards, *(_power(3, side * side) for side in sorted({size, 19})))
        self.goban.show(self.position)
        games = say(
            "Here there are {count} legal moves. A full game has about 250 choices at each of 150 "
            "turns, and chess 35 at each of 80. "
            "Nor does any simple count tell who is ahead, so alpha-beta has nothing to go on.",
            count=legal,
        )
        self._step(games, _power(250, 150), _power(35, 80))
        self.working.answer.append(
            say("The full board can be filled in 3³⁶¹ ways, a number of {digits} digits.", digits=len(str(3**361)))
        )

    def show_planes(self) -> None:
        found, size = planes(self.position, HISTORY), self.game.size
        names: list[Text] = [
            say("Black now"),
            say("Black a move ago"),
            say("White now"),
            say("White a move ago"),
            say("Black to move"),
        ]
        names += [
            say("Liberties: {count}", count=f"{n}{'+' * (n == LIBERTY_PLANES)}") for n in range(1, LIBERTY_PLANES + 1)
        ]
        pitch, across = PLANE_SIDE + 14, 5
        canvas = Canvas(say("Planes"), across * pitch, 2 * (pitch + 30), (("start", "1"), ("plain", "0")))
        self.working.add_scene(canvas)
        for number, (name, plane) in enumerate(zip(names, found, strict=True)):
            left, top, side = 7 + number % across * pitch, 32 + number // across * (pitch + 30), PLANE_SIDE / size
            canvas.add("text", (left + PLANE_SIDE / 2, top - 16, 20), "label", name)
            canvas.add("box", (left, top, PLANE_SIDE, PLANE_SIDE, 0))
            ones = [
                (left + column * side + 0.5, top + row * side + 0.5, side - 1, side - 1)
                for row, column in np.argwhere(plane)
            ]
            if ones:
                canvas.add("patches", np.ravel(ones).tolist(), "start")
        sentence = say(
            "A network reads the position as planes of 0 and 1. Turning and mirroring them gives "
            "eight examples for one."
        )
        self._step(sentence, formula(r"? \times ? \times ? = ?", len(found), size, size, found.size))

    def search(self) -> None:
        """In full: the first simulation, and the last two that have all four phases."""
        events = self.watcher.events
        ends = [place + 1 for place, event in enumerate(events) if event.kind == "backed_up"]
        runs = [range(first, end) for first, end in zip([0, *ends], ends, strict=False)]
        whole = [n for n, run in enumerate(runs) if {"selected", "expanded"} <= {events[place].kind for place in run}]
        shown = {0, *(whole[-2:] or [len(runs) - 1])}
        for number, run in enumerate(runs):
            if number in shown:
                self.heading = say("Simulation {number}.", number=number + 1)
                for place in run:
                    getattr(self, events[place].kind)(events[place], self.watcher.more.get(place))
                continue
            if number - 1 in shown:
                last = min(each for each in (*shown, len(runs)) if each > number)
                self._step(say("The same again, up to simulation {number}.", number=last))
                self.goban.show(self.position)
            self._tally(events[run[-1]], "plain")
        self._conclude()

    def _reached(self, event: Event) -> Position:
        position = self.position
        for node in event.path[1:]:
            position = position.after(node.move)
        return position

    def _name(self, move: int) -> Any:
        return named(move, self.game.size)

    def _show(self, event: Event) -> None:
        self.goban.show(self._reached(event), len(event.path) - 1)

    def _tally(self, event: Event, look: str) -> None:
        for above, node in zip([event.path[0], *event.path], event.path, strict=False):
            self._node(above.number, node.number, node.move).set(look, note=f"{node.wins:g}/{node.visits}")

    def _node(self, parent: int, number: int, move: int) -> Node:
        if number not in self.nodes:
            self.nodes[number] = self.tree.add(self.nodes[parent], self._name(move))
        return self.nodes[number]

    def selected(self, event: Event, nodes: list[Any]) -> None:
        assert event.children
        weight, sums = self.rule.prepare(event.path[-1].visits - 1), []
        for child, node in zip(event.children, nodes, strict=True):
            later, n = node.later_visits, node.visits
            beta = round(later / (later + n + later * n / EQUIVALENCE), 2)
            own = formula(r"? \cdot \frac{?}{?} + ", round(1 - beta, 2), node.wins, n) if n else formula("")
            rest = beta, round(node.later_wins, 1), later, round(weight, 2), round(node.prior, 3), round(child.score, 3)
            sums.append(formula(r"?: \ ? ? \cdot \frac{?}{?} + ? \sqrt{?} = ?", self._name(child.move), own, *rest))
        move = event.children[0].move
        sentence = say("Select by (1 − β) w/n + β u/m + c√p: {move} scores highest.", move=self._name(move))
        self._step(sentences(self.heading, sentence), *sums, event=event)
        self._show(event)
        for child in event.children:
            self.goban.note(child.move, f"{child.score:.2f}", BEST if child.number == event.chosen else OTHERS)
        self._node(event.path[-1].number, event.chosen, move).set("open")

    def expanded(self, event: Event, _: None) -> None:
        assert event.children
        move = next(child.move for child in event.children if child.number == event.chosen)
        sentence = say(
            "Expand: {count} moves are added, each with its prior. The likeliest is {move}.",
            count=len(event.children),
            move=self._name(move),
        )
        self._step(sentences(self.heading, sentence), event=event)
        self._show(event)
        for child in event.children[: 2 * SHOWN]:
            self.goban.note(child.move, f"{child.prior:.0%}", BEST if child.move == move else OTHERS)
        self._node(event.path[-1].number, event.chosen, move).set("open", note="0/0")

    def simulated(self, event: Event, ending: tuple[np.ndarray, np.ndarray, int]) -> None:
        stones, owners, ply = ending
        black, white = (int((owners == colour).sum()) for colour in (BLACK, WHITE))
        lead = black - white - self.game.compensation
        outcome = say("{side} wins.", side=COLOURS[BLACK if lead > 0 else WHITE]) if lead else say("It is a draw.")
        sentence = say(
            "Simulate: {count} quick moves finish the game, which is then easy to count.",
            count=ply - len(self._reached(event).turns),
        )
        self._step(
            sentences(self.heading, sentence, outcome),
            formula("? - ? - ? = ?", black, white, self.game.compensation, lead),
            event=event,
        )
        self.goban.show_stones(stones.ravel())
        self.goban.shade(SIGNS[owners])

    def backed_up(self, event: Event, _: None) -> None:
        changes = [
            listing([self._name(node.move), f"{node.wins:g}/{node.visits}"], " ") for node in reversed(event.path[1:])
        ]
        self._step(sentences(self.heading, say("Back up: {changes}.", changes=listing(changes))), event=event)
        self._show(event)
        self._tally(event, "plain")

    def _conclude(self) -> None:
        tree = self.watcher.tree
        tried = sorted((n for n in tree.children(0) if tree.nodes[n].visits), key=lambda n: -tree.nodes[n].visits)
        best = tree.nodes[tried[0]]
        sentence = say(
            "After {count} simulations, {move} has the most visits. A real search runs thousands.",
            count=tree.nodes[0].visits,
            move=self._name(best.move),
        )
        self._step(sentence)
        self.working.answer.append(sentence)
        self.nodes[tried[0]].set("path")
        self.goban.show(self.position)
        for node in (tree.nodes[number] for number in tried[: 2 * SHOWN]):
            self.goban.note(node.move, f"{node.wins:g}/{node.visits}", BEST if node is best else OTHERS)


def _power(base: int, exponent: int) -> Formula:
    digits, fraction = divmod(exponent * math.log10(base), 1)
    return formula(r"?^{?} \approx ? \times 10^{?}", base, exponent, round(10**fraction, 2), int(digits))
