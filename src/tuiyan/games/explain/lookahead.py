"""The working of minimax and alpha-beta, in MAX's and MIN's terms."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tuiyan.core.language import Listing, Text, listing, number, say, sentences
from tuiyan.games.explain.names import Names
from tuiyan.games.explain.positions import picture_for
from tuiyan.games.game import Game, Move, State
from tuiyan.games.lookahead.algorithm import alphabeta
from tuiyan.games.lookahead.engine import Plan
from tuiyan.games.lookahead.recorder import Event, Recorder
from tuiyan.games.lookahead.solvers import Decision
from tuiyan.games.rules.tic_tac_toe import WIN, TicTacToe, open_lines
from tuiyan.games.rules.tree import GameTree
from tuiyan.working import Code, Formula, Handle, Working, formula
from tuiyan.working.figures import some
from tuiyan.working.scenes import Tree
from tuiyan.working.scenes.tree import Node

MOST_NODES, MOST_STUBS, MOST_LISTED = 150, 3, 12
LEGEND = (
    ("current", say("current")),
    ("open", say("being searched")),
    ("dropped", say("cut off")),
    ("path", say("best play")),
)


def title(is_pruning: bool) -> Text:
    return say("Alpha-beta pruning") if is_pruning else say("Minimax")


def explain(game: Game, state: State, plan: Plan, depth: int | None, recorder: Recorder, decision: Decision) -> Working:
    working = Working(title(plan.pruning != "none"), list(_conventions(game, plan, depth)), code=Code.of(alphabeta))
    narrator = Narrator(working, game, state, plan)
    for event in recorder.events:
        getattr(narrator, event.kind)(event)
    if not recorder.is_finished:
        working.add_step(
            say("The search is too long to show. It goes on at full speed, in the order that it finds best.")
        )
    narrator.conclude(decision)
    working.answer = list(answer(game, state, decision))
    if narrator.skipped and recorder.is_finished and isinstance(game, GameTree):
        working.answer.append(say("Cut off: {nodes}.", nodes=some(narrator.skipped, 100)))
    return working


def answer(game: Game, state: State, decision: Decision) -> Iterator[Text | Listing]:
    names, value = Names(game), decision.value
    if isinstance(game, GameTree) and value is not None:
        yield say("The root's value is {value}.", value=value if game.is_max(state) else -value)
    elif decision.status == "solved" and value is not None:
        verdict = (
            say("The side to move wins.")
            if value > 0
            else say("The side to move loses.")
            if value
            else say("It is a draw.")
        )
        if game.is_over(state):
            yield sentences(say("The game is over."), say("Its value for the side to move is {value}.", value=value))
        else:
            yield sentences(say("With best play, the value is {value}.", value=value), verdict)
    elif value is not None:
        yield say("At depth {depth}, the value for the side to move is {value}.", depth=decision.depth, value=value)
    if decision.move is not None:
        yield say("Best move: {move}.", move=names.move(state, decision.move))
    if len(decision.line) > 1:
        yield say("Principal line: {line}.", line=names.line(state, decision.line[:100]))
    yield sentences(
        say("{count:,} {count:position was|positions were} visited.", count=decision.nodes), decision.reason
    )


def _conventions(game: Game, plan: Plan, depth: int | None) -> Iterator[Text]:
    yield say("Values are MAX's: MAX (square) takes the greatest of its children, and MIN (round) the least.")
    if not isinstance(game, GameTree):
        yield say("MAX is the side to move at the root.")
    yield (
        say("The most promising moves are tried first.")
        if plan.ordering
        else say("Children are tried from left to right.")
    )
    if plan.pruning != "none":
        yield say(
            "α is the most that MAX is sure of so far, and β the least that MIN is. A child starts with its parent's."
        )
        sign = "≥" if plan.pruning == "equal" else ">"
        yield say(
            "When α {sign} β the remaining children are cut off: an α cut at a MIN node, a β cut at a MAX node.",
            sign=sign,
        )
    if plan.table:
        yield say("A position that was searched before is looked up in the transposition table.")
    if depth is not None:
        yield say("Positions at depth {depth} are estimated by the evaluation function e.", depth=depth)
    if isinstance(game, TicTacToe):
        yield say("A win is worth {win}. e is the number of lines still open to MAX, less those open to MIN.", win=WIN)


@dataclass
class Frame:
    """A node on the way down, with its numbers from MAX's side."""

    state: State
    way: list[Any]
    name: Any
    is_max: bool
    node: Node | None
    value: float
    alpha: float
    beta: float


class Narrator:
    def __init__(self, working: Working, game: Game, state: State, plan: Plan) -> None:
        self.working, self.game, self.root, self.plan, self.names = working, game, state, plan, Names(game)
        self.root_is_max = game.is_max(state) if isinstance(game, GameTree) else True
        self.tree = working.add_scene(Tree(say("Game tree"), LEGEND))
        self.picture = picture_for(working, game, state)
        self.prunes = plan.pruning != "none"
        headings = [say("Node"), "", say("Child"), say("Its value"), "v"]
        self.table = working.add_table(say("Backed-up values"), headings + ["α", "β", say("Cut")] * self.prunes)
        self.nodes: dict[tuple[Node | None, Move], Node] = {}
        self.frames: list[Frame] = []
        self.skipped: list[Any] = []
        self.is_drawn_whole = isinstance(game, GameTree) and len(game.nodes) <= MOST_NODES
        if self.is_drawn_whole:
            self._draw_all(None, state, None, None)

    def _draw_all(self, parent: Node | None, state: State, before: State, move: Move) -> None:
        node = self._node(parent, state, before, move)
        assert node
        node.set("plain")
        for each in self.game.moves(state):
            self._draw_all(node, self.game.play(state, each), state, each)

    def _node(self, parent: Node | None, state: State, before: State, move: Move) -> Node | None:
        if (parent, move) not in self.nodes:
            if len(self.nodes) == MOST_NODES:
                self.tree.title = say("Game tree (first {count} nodes)", count=MOST_NODES)
                return None
            is_max = self.root_is_max == (parent is None or parent.depth % 2 == 1)
            text: Any = self.names.label(state)
            is_typed = isinstance(self.game, GameTree)
            edge = None if is_typed or parent is None else self.names.move(before, move)
            node = self.nodes[parent, move] = self.tree.add(parent, text, edge, is_round=not is_max)
            if isinstance(self.game, GameTree) and self.game.is_over(state):
                node.item.text.values[0], node.item.note.values[0] = self.game.nodes[state].value, text
                node.item.handle = Handle("type", f"leaf {state}")
        return self.nodes[parent, move]

    def _arrive(self, event: Event) -> Frame:
        del self.frames[event.ply :]
        parent = self.frames[-1] if self.frames else None
        way = [*parent.way, self.names.move(parent.state, event.move)] if parent else []
        is_max, node = self.root_is_max == (event.ply % 2 == 0), None
        if parent is None:
            node = self._node(None, event.state, None, None)
        elif parent.node:
            node = self._node(parent.node, event.state, parent.state, event.move)
        numbers = (event.value, event.alpha, event.beta) if is_max else (-event.value, -event.beta, -event.alpha)
        self.frames.append(Frame(event.state, way, self.names.node(event.state, way), is_max, node, *numbers))
        return self.frames[-1]

    def _step(self, event: Event, sentence: Text, *formulas: Formula) -> None:
        """Add a step about the last frame, and light it."""
        self.working.add_step(sentence, *formulas, line=event.line)
        frame, parent = self.frames[-1], self.frames[-2] if len(self.frames) > 1 else None
        if parent and parent.node:
            parent.node.set("open")
        if frame.node:
            frame.node.set("current", note=self._note(frame, event))
        self.picture.show(frame.state, *((parent.state, event.move) if parent else ()))

    def _note(self, frame: Frame, event: Event) -> str | None:
        if event.kind not in ("entered", "backed_up", "pruned"):
            return None if isinstance(self.game, GameTree) else number(frame.value)
        lines = [f"v={number(frame.value)}"] * (event.kind != "entered")
        return "\n".join(lines + [f"α={number(frame.alpha)}", f"β={number(frame.beta)}"] * self.prunes)

    def entered(self, event: Event) -> None:
        frame = self._arrive(event)
        sentence = say("Enter {node}, where {player} moves.", node=frame.name, player="MAX" if frame.is_max else "MIN")
        self._step(event, sentence, *[formula(r"\alpha = ?, \beta = ?", frame.alpha, frame.beta)] * self.prunes)

    def scored(self, event: Event) -> None:
        frame = self._arrive(event)
        if isinstance(self.game, GameTree) and not self.game.label(event.state):
            self._step(event, say("This leaf is worth {value}.", value=frame.value))
        else:
            self._step(
                event, say("At {node} the game is over, and is worth {value}.", node=frame.name, value=frame.value)
            )

    def repeated(self, event: Event) -> None:
        self._step(
            event, say("{node} repeats a position on the way here, which is a draw.", node=self._arrive(event).name)
        )

    def estimated(self, event: Event) -> None:
        frame = self._arrive(event)
        sums = formula("e = ?", frame.value)
        if isinstance(self.game, TicTacToe):
            maximiser, minimiser = event.state[:: 1 if frame.is_max else -1]
            sums = formula("e = ? - ? = ?", open_lines(minimiser), open_lines(maximiser), frame.value)
        self._step(event, say("{node} is at the depth limit, so it is estimated.", node=frame.name), sums)

    def recalled(self, event: Event) -> None:
        frame = self._arrive(event)
        self._step(
            event, say("What is already known of {node} is enough: {value}.", node=frame.name, value=frame.value)
        )

    def backed_up(self, event: Event) -> None:
        child, frame = self.frames.pop(), self.frames[-1]
        best, old = r"\max" if frame.is_max else r"\min", frame.value
        frame.value = event.value if frame.is_max else -event.value
        formulas = [formula(f"v = {best}(?, ?) = ?", old, child.value, frame.value)]
        if self.prunes and frame.is_max:
            old, frame.alpha = frame.alpha, max(frame.alpha, frame.value)
            formulas.append(formula(r"\alpha = \max(?, ?) = ?", old, frame.value, frame.alpha))
        elif self.prunes:
            old, frame.beta = frame.beta, min(frame.beta, frame.value)
            formulas.append(formula(r"\beta = \min(?, ?) = ?", old, frame.value, frame.beta))
        player = "MAX" if frame.is_max else "MIN"
        self._step(
            event,
            say("{value} goes up to {node} ({player}).", value=child.value, node=frame.name, player=player),
            *formulas,
        )
        if child.node:
            child.node.set("closed")
        self.table.add_row(
            [frame.name, player, child.name, child.value, frame.value] + [frame.alpha, frame.beta, ""] * self.prunes
        )

    def pruned(self, event: Event) -> None:
        if not event.untried:
            return
        frame = self.frames[-1]
        children = [(move, self.game.play(frame.state, move)) for move in event.untried[:MOST_NODES]]
        names = [self.names.node(child, [*frame.way, self.names.move(frame.state, move)]) for move, child in children]
        kind = say("{letter} cut", letter="β" if frame.is_max else "α")
        test = formula(
            r"\alpha = ? \ge \beta = ?" if self.plan.pruning == "equal" else r"\alpha = ? > \beta = ?",
            frame.alpha,
            frame.beta,
        )
        self._step(
            event,
            say(
                "{cut} at {node}: {skipped} need not be searched.",
                cut=kind,
                node=frame.name,
                skipped=some(names, MOST_LISTED),
            ),
            test,
        )
        self.table.set(-1, -1, listing((kind, some(names, MOST_LISTED)), ": "))
        self.skipped += names
        for place, (move, child) in enumerate(
            children[: None if self.is_drawn_whole else MOST_STUBS] if frame.node else ()
        ):
            if node := self._node(frame.node, child, frame.state, move):
                self._drop(node)
                node.edge.set("fault", kind if place == 0 else None)

    def _drop(self, node: Node) -> None:
        node.set("dropped")
        for child in node.children:
            self._drop(child)

    def conclude(self, decision: Decision) -> None:
        if not decision.line:
            return
        self.working.add_step(say("Best move: {move}.", move=self.names.move(self.root, decision.line[0])))
        self.picture.show(self.root)
        self.picture.offer(self.root)
        if decision.value is not None:
            self.picture.write(
                self.root, decision.move, decision.value if math.isfinite(decision.value) else "", is_best=True
            )
        for frame in self.frames:
            if frame.node:
                frame.node.set("closed")
        node = None
        for move in [None, *decision.line]:
            if not (node := self.nodes.get((node, move))):
                break
            node.set("path")
