"""A decision tree's working: each node's impurity, every candidate's gain, and the choice."""

import dataclasses
import itertools
from typing import Any, NamedTuple

import numpy as np

from tuiyan.core.language import Text, listing, say, sentences
from tuiyan.learn.base import Data
from tuiyan.learn.explain.words import Words
from tuiyan.learn.trees.criteria import SUMS
from tuiyan.learn.trees.exact import Grower
from tuiyan.learn.trees.growth import grow, has_bit
from tuiyan.learn.trees.predictor import leaves
from tuiyan.learn.trees.structure import MISSING_CODE
from tuiyan.working import Code, Formula, Table, Working, formula
from tuiyan.working.figures import short, some, summed
from tuiyan.working.scenes import Tree

WORKED_NODES, WORKED_FEATURES, MOST_TERMS, MOST_RULES = 15, 10, 8, 64
TITLES = {
    "entropy": say("Decision tree by information gain (ID3)"),
    "gain_ratio": say("Decision tree by gain ratio (C4.5)"),
    "gini": say("Decision tree by the Gini index (CART)"),
    "squared_error": say("Regression tree (CART)"),
}
SYMBOLS = {"entropy": "H", "gain_ratio": "H", "gini": r"\mathrm{Gini}", "squared_error": r"\mathrm{MSE}"}


class Candidate(NamedTuple):
    feature: int
    gain: float
    information: float
    names: list[Any]  # Of its branches.
    branches: np.ndarray  # Each row's.


def summary(model: Any, words: Words) -> list[Any]:
    rules = list(itertools.islice(words.rules(), MOST_RULES))
    count = model.get_n_leaves()
    size = say("The tree has {leaves:,} {leaves:leaf|leaves} and depth {depth}.", leaves=count, depth=model.get_depth())
    return [size, Table(say("Rules"), ["#", say("Rule")], [*enumerate(rules, 1), *[("", "…")] * (count > MOST_RULES)])]


def explain(model: Any, data: Data, row: np.ndarray | None = None) -> Working:
    """With `row`, it ends by following that row down the tree."""
    return _Narrator(model, data).tell(row)


class _Narrator:
    def __init__(self, model: Any, data: Data) -> None:
        self.model, self.data, self.words = model, data, Words(model, model.trees_, data.X)
        self.rules = model._rules(data)
        self.kind = "entropy" if self.rules.criterion == "log_loss" else self.rules.criterion
        every = dataclasses.replace(self.rules, max_features=data.X.shape[1])
        self.ranked = model._ranked(data)
        self.grower = Grower(self.ranked, every, model._should_compile(data, every), data.all_weights.sum())
        self.code = Code.of(grow)
        self.working = Working(TITLES[self.kind], self._conventions(), code=self.code)
        headings = [
            say("Node"),
            say("Column"),
            say("Branches"),
            say("Gain"),
            *[say("Gain ratio")] * (self.kind == "gain_ratio"),
            "",
        ]
        self.table = self.working.add_table(say("Candidates"), headings)

    def _conventions(self) -> list[Any]:
        said = [
            say("A threshold lies halfway between two neighbouring values, and x ≤ t takes the first branch."),
            say("A category gets a branch for each value.")
            if self.rules.by_value
            else say("A category is split into two subsets."),
            say(
                "Of equal splits, the first column and the lowest threshold win. Of equal classes, "
                "the first in sorted order."
            ),
        ]
        if SYMBOLS[self.kind] == "H":
            said.append(say("Logarithms are to base 2."))
        if self.kind == "gain_ratio" and self.rules.gain_filter:
            said.append(say("Only columns of at least average gain compete by gain ratio."))
        if self.rules.ccp_alpha or getattr(self.model, "is_pruned_", False):
            said.append(
                say(
                    "The tree was grown on these {count:,} rows and then pruned. Only what is left is shown.",
                    count=len(self.data),
                )
            )
        if self.words.has_gaps.any():
            said.append(say("Missing values all take one branch: the better of two, or the largest of many."))
        if self.rules.max_features < self.data.X.shape[1]:
            said.append(say("Each node chooses among {count} columns drawn at random.", count=self.rules.max_features))
        return said

    def tell(self, row: np.ndarray | None) -> Working:
        words, working, tree = self.words, self.working, self.model.trees_
        leaf = 0 if row is None else int(leaves(tree, row[None])[0])
        drawn = words.draw(working.add_scene(Tree(say("Tree"), words.legend())), leaf)
        texts = {node: each.item.text.at() for node, each in drawn.items()}
        for each in drawn.values():  # What a node will become is not known until its turn.
            each.item.set(text="")
        worked = [node for node in drawn if tree.nodes["child"][node]][
            : WORKED_NODES if self.data.X.size < 10**6 else 3
        ]
        rows, reached, pending = {0: np.arange(len(self.data))}, leaves(tree, self.data.X), [0]
        while pending:
            node = pending.pop()
            children = [child for child in tree.children(node) if child in drawn]
            if node in worked:
                self._work(node, rows[node], drawn[node])
                rows |= self._shared_out(node, rows[node], reached)
            if tree.nodes["child"][node]:
                column = words.column(node).name
                working.add_step(
                    say("Split {place} by {column}.", place=self._place(node), column=column),
                    line=self.code.line("divide"),
                )
            else:
                working.add_step(self._why_leaf(node), line=self.code.line("has_split"))
            drawn[node].item.set(words.look(node), texts[node])
            for child in children:
                drawn[child].set("open", "plain")
            pending += reversed(children)
        working.answer = summary(self.model, words)
        if row is not None:
            for node in words.lineage(leaf):
                working.add_step(words.turn(row, node), line=self.code.line("return True"))
                for end in {int(words.parents[node]), int(node)} & set(drawn):
                    drawn[end].set("current")
            working.answer.insert(1, words.path(row, leaf))
        return working

    def _shared_out(self, node: int, rows: np.ndarray, reached: np.ndarray) -> dict[int, np.ndarray]:
        at, parents = reached[rows], self.words.parents
        while (is_lower := parents[at] != node).any():
            at = np.where(is_lower, parents[at], at)
        return {child: rows[at == child] for child in self.model.trees_.children(node)}

    def _place(self, node: int) -> Any:
        return (
            say("the rows with {conditions}", conditions=self.words.conditions(node)) if node else say("all the rows")
        )

    def _why_leaf(self, node: int) -> Text:
        values, facts = {"place": self._place(node), "value": self.words.prediction(node)}, self.words.nodes[node]
        if not facts["weight"]:
            return say("None of {place} are in the data, so this leaf follows its parent: {value}.", **values)
        if not facts["impurity"]:
            return say("A leaf, since {place} agree: {value}.", **values)
        return say("A leaf, since {place} may not or cannot be split further: {value}.", **values)

    def _work(self, node: int, rows: np.ndarray, shape: Any) -> None:
        working, line, symbol = self.working, self.code.line("examine"), SYMBOLS[self.kind]
        impurity, calculation = self._impurity(rows)
        sentence = say("Take {place}: {contents}.", place=self._place(node), contents=self._contents(rows))
        working.add_step(sentence, formula(f"{symbol} = ? = ?", calculation, short(impurity)), line=line)
        shape.set("current", "plain")
        chosen = self.words.nodes["feature"][node]
        candidates = sorted(self._candidates(rows, impurity), key=lambda each: (each.feature != chosen, -each.gain))
        for each in sorted(candidates[:WORKED_FEATURES], key=lambda each: each.feature):
            name = self.model.schema_.columns[each.feature].name
            parts = [
                (label, rows[each.branches == b]) for b, label in enumerate(each.names) if (each.branches == b).any()
            ]
            told = [
                say("[{branch}] has {contents}", branch=label, contents=self._contents(own)) for label, own in parts
            ]
            formulas = self._gain(each, impurity, [own for _, own in parts], self._weight(rows))
            working.add_step(
                sentences(say("By {column}: {parts}.", column=name, parts=some(told, MOST_TERMS, say("; ")))),
                *formulas,
                line=line,
            )
            ratio = [short(each.gain / each.information)] * (self.kind == "gain_ratio")
            where = self.words.conditions(node) if node else say("root")
            self.table.add_row(
                [
                    where,
                    name,
                    some([label for label, _ in parts], MOST_TERMS, " | "),
                    short(each.gain),
                    *ratio,
                    "✓" * (each.feature == int(chosen)),
                ]
            )

    def _gain(self, candidate: Candidate, impurity: float, parts: list[np.ndarray], whole: float) -> list[Formula]:
        shares = [formula(r"\frac{?}{?}", short(self._weight(own)), short(whole)) for own in parts]
        terms = [
            formula(r"? \times ?", share, short(self._impurity(own)[0]))
            for share, own in zip(shares, parts, strict=True)
        ]
        gain, after = short(candidate.gain), short(impurity - candidate.gain)
        if SYMBOLS[self.kind] != "H":
            return [
                formula(f"{SYMBOLS[self.kind]} = ? = ?", summed(terms), after),
                formula(r"\mathrm{Gain} = ? - ? = ?", short(impurity), after, gain),
            ]
        formulas = [formula(r"\mathrm{Gain} = ? - (?) = ?", short(impurity), summed(terms), gain)]
        if self.kind == "gain_ratio":
            information = short(candidate.information)
            formulas.append(
                formula(r"\mathrm{IV} = -(?) = ?", summed([formula(r"? \log_2 ?", s, s) for s in shares]), information)
            )
            formulas.append(
                formula(r"\frac{?}{?} = ?", gain, information, short(candidate.gain / candidate.information))
            )
        return formulas

    def _candidates(self, rows: np.ndarray, impurity: float) -> list[Candidate]:
        """What the splitter itself finds for each column."""
        weights, cutter, found = np.zeros(len(self.data)), self.grower.splitter.cutter, []
        weights[rows] = self.data.all_weights[rows]
        self.grower.grow(weights, 0, root_only=True)
        weight = weights.sum()
        purity = {"gini": 1 - impurity, "squared_error": 0}.get(self.kind, -impurity)
        for feature in np.flatnonzero(cutter.cuts["purity"] > -np.inf).tolist():
            cut, column = cutter.cuts[feature], self.model.schema_.columns[feature]
            ranks, missing = self.ranked.ranks[feature, rows], self.ranked.missing_rank(feature)
            names: list[Any] = column.categories
            if not names:
                threshold = self.ranked.between(feature, cut["low"], cut["high"])
                names = (
                    [listing([sign, column.spelled(threshold)], " ") for sign in "≤>"]
                    if threshold < np.inf
                    else [say("present"), say("missing")]
                )
                branches = np.where(ranks == missing, cut["missing"], ranks > cut["low"])
            elif cutter.is_multiway(feature):
                branches = np.where(ranks == missing, cut["missing"], ranks)
            else:
                branches = np.array(
                    [has_bit(cutter.subsets[feature], code) for code in [*range(missing), MISSING_CODE]]
                )[ranks]
                labels = [*names, say("missing")]
                names = [some([labels[code] for code in np.unique(ranks[branches == b])], 4) for b in (0, 1)]
            found.append(
                Candidate(feature, cut["purity"] / weight - purity, cut["information"] / weight, names, branches)
            )
        return found

    def _weight(self, rows: np.ndarray) -> float:
        return self.data.all_weights[rows].sum()

    def _counts(self, rows: np.ndarray) -> np.ndarray:
        return np.bincount(self.data.y[rows], self.data.all_weights[rows], len(self.model.classes_))

    def _contents(self, rows: np.ndarray) -> Any:
        if self.kind != "squared_error":
            return self.words.tally(self._counts(rows))
        mean = np.average(self.data.y[rows], weights=self.data.all_weights[rows])
        return say("{count:,} {count:row|rows} of mean {mean}", count=len(rows), mean=short(mean))

    def _impurity(self, rows: np.ndarray) -> tuple[float, Formula]:
        weight = self._weight(rows)
        if self.kind == "squared_error":
            y, weights = self.data.y[rows], self.data.all_weights[rows]
            mean = np.average(y, weights=weights)
            terms = [
                formula(r"(? - ?)^2" if w == 1 else rf"{short(w)}(? - ?)^2", short(v), short(mean))
                for v, w in zip(y[:5], weights, strict=False)
            ]
            return np.average((y - mean) ** 2, weights=weights), formula(
                r"\frac{1}{?}(?)", short(weight), summed(terms, 4)
            )
        counts = self._counts(rows)
        tally = np.concatenate([[len(rows), weight], counts])
        purity = self.grower.splitter.cutter.criterion.purity(tally) / weight
        shares = [formula(r"\frac{?}{?}", short(count), short(weight)) for count in tally[SUMS:] if count]
        if self.kind == "gini":
            return 1 - purity, formula("1 - (?)", summed([formula("(?)^2", share) for share in shares]))
        return -purity, formula("-(?)", summed([formula(r"? \log_2 ?", share, share) for share in shares]))
