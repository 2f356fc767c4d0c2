"""The working of Monte Carlo tree search, phase by phase."""

from collections.abc import Iterator, Sequence
from typing import Any

from tuiyan.core.language import Listing, Text, listing, number, say, sentences
from tuiyan.games.explain.names import Names
from tuiyan.games.explain.positions import picture_for
from tuiyan.games.game import Game, Move, State
from tuiyan.games.rules.tree import GameTree
from tuiyan.games.sampling.algorithm import mcts
from tuiyan.games.sampling.engine import Plan
from tuiyan.games.sampling.recorder import Event, Recorder, Snapshot
from tuiyan.games.sampling.rules import PUCT, UCT
from tuiyan.games.sampling.solvers import Estimate, Tried
from tuiyan.working import Code, Formula, Table, Working, formula
from tuiyan.working.scenes import Tree
from tuiyan.working.scenes.tree import Node

TITLE = say("Monte Carlo tree search")
LEGEND = (("open", say("selected")), ("current", say("current")), ("closed", say("proven")), ("path", say("best move")))
MOST_SUMS, MOST_MOVES = 7, 12


def explain(
    game: Game, state: State, plan: Plan, recorder: Recorder, estimate: Estimate, made: Sequence[Move] = ()
) -> Working:
    """`made`: the moves that were then really made, each after a search of its own."""
    working = Working(
        TITLE, list(_conventions(game, plan)), code=Code.of(mcts), answer=list(answer(game, state, estimate))
    )
    narrator = Narrator(working, game, state, plan)
    for event in recorder.events:
        getattr(narrator, event.kind)(event)
    narrator.conclude(estimate, made)
    working.tables.append(moves_table(game, state, estimate, working))
    for number_made, move in enumerate(made, 1):
        before, state = state, game.play(state, move)
        name = narrator.names.move(before, move)
        working.add_step(
            say(
                "Search {number} chooses {move}, which leads to {node}.",
                number=number_made,
                move=name,
                node=narrator.names.node(state, [name]),
            )
        )
        narrator.picture.walk(before, move, state)
    return working


def answer(game: Game, state: State, estimate: Estimate) -> Iterator[Text | Listing]:
    if estimate.move is None:
        yield say("The game is over.")
        return
    best, name = estimate.tried[0], Names(game).move(state, estimate.move)
    yield say("Best move: {move}.", move=name)
    proven = say("Its reward is proven to be {value}.", value=estimate.value) if best.proven is not None else None
    counts = say("It won {wins} of {visits:,} simulations.", wins=round(best.wins, 2), visits=best.visits)
    total = say(
        "In all: {simulations:,} simulations and {nodes:,} nodes.",
        simulations=estimate.simulations,
        nodes=estimate.nodes,
    )
    yield sentences(proven or counts, total, estimate.reason)


def moves_table(game: Game, state: State, estimate: Estimate, working: Working) -> Table:
    names = Names(game)
    rows = [[names.move(state, t.move), round(t.wins, 2), t.visits, _mean(t)] for t in estimate.tried[:MOST_MOVES]]
    total = say("Wins") if game.traits.players == 2 else say("Sum of rewards")
    return Table(say("The root's moves"), [say("Move"), total, say("Visits"), say("Mean")], rows, working.steps)


def _mean(tried: Tried) -> Any:
    mean = round(tried.mean, 3)
    return mean if tried.proven is None else listing([mean, " (", say("proven"), ")"], "")


def _conventions(game: Game, plan: Plan) -> Iterator[Text]:
    if game.traits.players == 2:
        yield say("A node shows wins/visits for the player who moved into it. A draw is half a win.")
    else:
        yield say("A node shows its total reward/visits.")
    if isinstance(game, GameTree) and plan.rollouts is None and game.reward_range != (0, 1):
        yield say(
            "A leaf of {low} counts as 0 for MAX, and one of {high} as 1.",
            low=game.reward_range[0],
            high=game.reward_range[1],
        )
    if isinstance(plan.rule, UCT):
        yield say(
            "Selection is by UCT: w/n + c√(ln N / n), with c = {c}. Ties go to the older child.",
            c=plan.rule.exploration,
        )
    if plan.evaluator:
        yield say("An evaluator gives each leaf its value and its children's priors.")
    else:
        listed = say("Each simulation adds one child, from left to right.")
        yield listed if plan.in_order else say("Each simulation adds one child, chosen at random.")
        random = say("A playout makes random moves to the end. The seed is {seed}.", seed=plan.seed)
        yield (
            random
            if plan.rollouts is None
            else say("The playouts' results were given, for the side to move at the root.")
        )
    if plan.proves:
        yield say("A node whose result is certain is proven, and is not explored again.")


class Narrator:
    def __init__(self, working: Working, game: Game, state: State, plan: Plan) -> None:
        self.working, self.game, self.plan, self.names = working, game, plan, Names(game, names_leaves=True)
        self.tree = working.add_scene(Tree(say("Search tree"), LEGEND))
        self.picture = picture_for(working, game, state)
        headings = ["#", say("Selected"), say("Expanded node"), say("Result"), say("Backed up")]
        self.table = working.add_table(say("Simulations"), headings)
        self.nodes: dict[int, Node] = {0: self.tree.add(None, self._label(state))}
        self.nodes[0].set("plain", note="0/0")
        self.states, self.ways = {0: state}, {0: list[Any]()}
        self.looks = {0: "plain"}
        self.lit: list[int] = []
        self.new: int | None = None
        self.count, self.result = 0, 0.0

    def _label(self, state: State) -> Any:
        value = self.game.nodes[state].value if isinstance(self.game, GameTree) and self.plan.rollouts is None else None
        return self.names.label(state) + ("" if value is None else f"={number(value)}")

    def _name(self, node: int) -> Any:
        return self.names.node(self.states[node], self.ways[node])

    def _step(self, event: Event, sentence: Text, here: int, *formulas: Formula) -> None:
        heading = say("Simulation {number}.", number=self.count + 1)
        self.working.add_step(sentences(heading, sentence), *formulas, line=event.line)
        self._light([each.number for each in event.path], here)
        self.picture.show(self.states[here])

    def _light(self, path: list[int], here: int | None) -> None:
        for node in self.lit:
            self.nodes[node].set(self.looks[node])
        self.lit = path if here is None else [*path, here]
        for node in self.lit:
            self.nodes[node].set("current" if node == here else "open")

    def selected(self, event: Event) -> None:
        assert event.children
        parent = event.path[-1]
        leading = sorted(event.children, key=lambda child: -child.score)[:MOST_SUMS]
        sums = [self._sum(child, parent.visits - 1) for child in event.children if child in leading]
        sentence = say(
            "Select: of the children of {parent}, {child} scores highest.",
            parent=self._name(parent.number),
            child=self._name(event.chosen),
        )
        self._step(event, sentence, event.chosen, *sums)

    def _sum(self, child: Snapshot, total: int) -> Formula:
        name, rule, score, wins = self._name(child.number), self.plan.rule, round(child.score, 3), round(child.wins, 2)
        if child.is_proven:
            return formula(r"?: \ ? \ (?)", name, round(child.prior, 3), say("proven"))
        if isinstance(rule, UCT):
            return formula(
                r"?: \ \frac{?}{?} + ? \times \sqrt{\frac{\ln ?}{?}} = ?",
                name,
                wins,
                child.visits,
                rule.exploration,
                total,
                child.visits,
                score,
            )
        if isinstance(rule, PUCT):
            template = r"?: \ \frac{?}{?} + ? \times ? \times \frac{\sqrt{?}}{1 + ?} = ?"
            return formula(
                template, name, wins, child.visits, rule.exploration, round(child.prior, 3), total, child.visits, score
            )
        return formula(r"?: \ ?", name, score)

    def expanded(self, event: Event) -> None:
        assert event.children
        parent, move, self.new = event.path[-1].number, event.children[0].move, event.chosen
        state, name = self.game.play(self.states[parent], move), self.names.move(self.states[parent], move)
        self.states[self.new], self.ways[self.new], self.looks[self.new] = state, [*self.ways[parent], name], "plain"
        is_round = self.game.traits.players == 2 and len(event.path) % 2 == 1
        edge = None if isinstance(self.game, GameTree) else name
        self.nodes[self.new] = self.tree.add(self.nodes[parent], self._label(state), edge, is_round)
        self._step(
            event,
            say(
                "Expand: {parent} has an untried move, which adds {child}.",
                parent=self._name(parent),
                child=self._name(self.new),
            ),
            self.new,
        )
        self.nodes[self.new].item.set(note="0/0")

    def _result(self, event: Event) -> float:
        """For the side to move at the root."""
        self.result = round(
            1 - event.reward if self.game.traits.players == 2 and len(event.path) % 2 == 0 else event.reward, 3
        )
        return self.result

    def simulated(self, event: Event) -> None:
        leaf = event.path[-1].number
        self._step(
            event,
            say(
                "Simulate: a playout from {node} gives the root's side {result}.",
                node=self._name(leaf),
                result=self._result(event),
            ),
            leaf,
        )

    def knew(self, event: Event) -> None:
        leaf = event.path[-1].number
        self._step(
            event,
            say(
                "Simulate: the result at {node} is certain, and gives the root's side {result}.",
                node=self._name(leaf),
                result=self._result(event),
            ),
            leaf,
        )

    def backed_up(self, event: Event) -> None:
        tallies = {each.number: f"{number(round(each.wins, 2))}/{each.visits}" for each in event.path}
        self.looks |= {each.number: "closed" for each in event.path if each.is_proven}
        changes = listing(listing((self._name(node), tally), " ") for node, tally in reversed(tallies.items()))
        self._step(event, say("Back up: {changes}.", changes=changes), 0)
        for node, tally in tallies.items():
            self.nodes[node].item.set(note=tally)
        self.count += 1
        selected = listing((self._name(node) for node in tallies if node != self.new), " → ")
        self.table.add_row(
            [self.count, selected, "–" if self.new is None else self._name(self.new), self.result, changes]
        )
        self.new = None

    def conclude(self, estimate: Estimate, made: Sequence[Move]) -> None:
        root = self.states[0]
        if estimate.move is None:
            self.working.add_step(say("The game is over."))
            return
        more = estimate.simulations - self.count
        going_on = say("{count:,} more simulations follow, which the tree does not show.", count=more) if more else None
        move = made[0] if made else estimate.move
        name = self.names.move(root, move)
        if made:
            choice = say("The plan takes the move with the best mean that is no dead end: {move}.", move=name)
        elif estimate.status == "solved":
            choice = say("{move} is proven best.", move=name)
        else:
            choice = say("{move} has the most visits of the moves that may be best.", move=name)
        self.working.add_step(sentences(going_on, choice))
        self._light([], None)
        self.picture.show(root)
        self.picture.offer(root)
        for tried in estimate.tried[:MOST_MOVES]:
            self.picture.write(root, tried.move, f"{tried.mean:.0%}", tried.move == move)
        best = self.game.play(root, move)
        for node in (node for node, way in self.ways.items() if len(way) == 1 and self.states[node] == best):
            self.nodes[node].set("path")
