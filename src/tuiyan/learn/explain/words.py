"""A row or a tree in the table's own words: conditions, rules, paths and the picture."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from tuiyan.core.language import Listing, Text, listing, say, sentences
from tuiyan.learn.trees.structure import BY_THRESHOLD, BY_VALUE, Trees
from tuiyan.working.figures import clipped, short, some
from tuiyan.working.palette import tint
from tuiyan.working.scenes import Tree
from tuiyan.working.scenes.tree import Node

MOST_DRAWN = 63


def point(values: np.ndarray, digits: int = 3) -> Listing:
    return listing(["(", some([short(value, digits) for value in values[:7]], 6, ", "), ")"], "")


def describe_row(row: np.ndarray, model: Any) -> Text:
    """A value that the model has never seen shows as missing."""
    cells = [listing([c.name, c.spelled(x)], " = ") for c, x in zip(model.schema_.columns, row[:13], strict=False)]
    return say("The row to predict: {cells}.", cells=some(cells, 12))


class Words:
    """`X` is the training data, if it is at hand: branches then say where its missing values went."""

    def __init__(self, model: Any, tree: Trees, X: np.ndarray | None = None, holds_steps: bool = False) -> None:
        self.model, self.tree, self.nodes, self.parents = model, tree, tree.nodes, tree.parents()
        self.classes = None if holds_steps else getattr(model, "classes_", None)
        self.has_gaps = np.zeros(len(model.schema_.columns), bool) if X is None else np.isnan(X).any(axis=0)

    def column(self, node: int) -> Any:
        return self.model.schema_.columns[self.nodes["feature"][node]]

    def prediction(self, node: int) -> Any:
        values = self.tree.value(node)
        return short(values[0]) if self.classes is None else str(self.classes[values.argmax()])

    def tally(self, counts: np.ndarray) -> Listing:
        """Such as "yes 8, no 9"."""
        assert self.classes is not None
        present = np.flatnonzero(counts > 1e-9)
        present = np.sort(present[np.argsort(-counts[present], kind="stable")[:5]]) if len(present) > 5 else present
        parts = [listing([clipped(str(self.classes[k])), short(counts[k])], " ") for k in present]
        return listing([*parts, *["…"] * int(len(present) < (counts > 1e-9).sum())])

    def members(self, node: int) -> list[int]:
        """The categories that lead to a node from its parent."""
        parent = self.parents[node]
        branch, count = node - self.nodes["child"][parent], len(self.column(parent).categories)
        is_multiway = self.nodes["subset"][parent] == BY_VALUE
        return [branch] if is_multiway else np.flatnonzero(self.tree.members(parent, count) == branch).tolist()

    def edge(self, node: int) -> Any:
        parent = self.parents[node]
        split, column = self.nodes[parent], self.column(parent)
        branch = node - split["child"]
        if split["subset"] != BY_THRESHOLD:
            parts = [clipped(column.categories[code], 14) for code in self.members(node)]
        elif split["threshold"] == np.inf:
            return say("missing") if branch else say("present")
        else:
            parts = [listing([">" if branch else "≤", column.spelled(split["threshold"])], " ")]
        takes_gaps = self.has_gaps[split["feature"]] and split["missing"] == branch
        return listing([*[some(parts, 3)] * bool(parts), *[say("missing")] * int(takes_gaps or not parts)])

    def lineage(self, node: int) -> list[int]:
        """From a child of the root down to the node."""
        line = [node]
        while line[-1]:
            line.append(self.parents[line[-1]])
        return line[-2::-1]

    def conditions(self, node: int) -> Listing:
        """Several tests of one column are merged."""
        by_feature: dict[int, list[int]] = {}
        for each in self.lineage(node):
            by_feature.setdefault(self.nodes["feature"][self.parents[each]], []).append(each)
        return listing((self._condition(feature, steps) for feature, steps in by_feature.items()), say(" and "))

    def _condition(self, feature: int, steps: list[int]) -> Any:
        splits, column = self.nodes[self.parents[steps]], self.model.schema_.columns[feature]
        branches = steps - splits["child"]
        if column.categories:
            names = [
                column.categories[code] for code in sorted(set.intersection(*(set(self.members(s)) for s in steps)))
            ]
            text = names and listing(
                [column.name, " = ", names[0]] if len(names) == 1 else [column.name, " ∈ {", some(names, 12), "}"], ""
            )
        else:
            low, high = (
                splits["threshold"][branches == 1].max(initial=-np.inf),
                splits["threshold"][branches == 0].min(initial=np.inf),
            )
            if high == np.inf:
                text = low < np.inf and listing([column.name, ">", column.spelled(low)], " ")
            else:
                text = listing(
                    [*[column.spelled(low), "<"] * int(low > -np.inf), column.name, "≤", column.spelled(high)], " "
                )
            if (low, high) == (-np.inf, np.inf):
                return say("{column} is present", column=column.name)
        if not text:
            return say("{column} is missing", column=column.name)
        return (
            say("({condition}, or is missing)", condition=text)
            if self.has_gaps[feature] and (splits["missing"] == branches).all()
            else text
        )

    def preorder(self) -> Iterator[int]:
        pending = [0]
        while pending:
            yield (node := pending.pop())
            pending += reversed(self.tree.children(node))

    def rules(self) -> Iterator[Text]:
        for leaf in (node for node in self.preorder() if not self.nodes["child"][node]):
            then = listing([self.model._target_name, self.prediction(leaf)], " = ")
            yield (
                say("If {conditions}, then {result}.", conditions=self.conditions(leaf), result=then)
                if leaf
                else say("Always {result}.", result=then)
            )

    def turn(self, row: np.ndarray, node: int) -> Text:
        column, value = self.column(self.parents[node]), row[self.nodes["feature"][self.parents[node]]]
        if np.isnan(value):
            return say(
                "{column} is missing or new, and such rows take the branch [{branch}].",
                column=column.name,
                branch=self.edge(node),
            )
        return say(
            "{column} is {value}: take the branch [{branch}].",
            column=column.name,
            value=column.spelled(value),
            branch=self.edge(node),
        )

    def path(self, row: np.ndarray, leaf: int) -> Listing:
        result = say("So {target} = {value}.", target=self.model._target_name, value=self.prediction(leaf))
        return sentences(*(self.turn(row, node) for node in self.lineage(leaf)), result)

    def look(self, node: int) -> str:
        if self.nodes["child"][node]:
            return "plain"
        return "closed" if self.classes is None else tint(self.tree.value(node).argmax())

    def draw(self, scene: Tree, wanted: int = 0) -> dict[int, Node]:
        """Whole levels while they fit, and the way to `wanted`. The nodes are hidden until they are given looks."""
        opened, level, count = set(self.parents[self.lineage(wanted)[:12]].tolist()), [0], 1
        while (
            level
            and (count := count + len(below := [c for node in level for c in self.tree.children(node)])) <= MOST_DRAWN
        ):
            opened, level = opened | set(level), below
        drawn: dict[int, Node] = {}
        pending = [0]
        for node in pending:
            is_inner = self.nodes["child"][node] > 0
            text = (
                listing([clipped(self.column(node).name), "?" if node in opened else "? …"], "")
                if is_inner
                else clipped(self.prediction(node))
            )
            drawn[node] = scene.add(
                drawn[self.parents[node]] if node else None, text, self.edge(node) if node else None, not is_inner
            )
            weight = self.nodes["weight"][node]
            is_brief = self.classes is not None and len(self.classes) <= 3
            note = (
                listing(map(short, self.tree.value(node) * weight), " : ")
                if is_brief
                else listing(["n =", short(weight)], " ")
            )
            drawn[node].item.note.values[0] = note
            pending += self.tree.children(node) if node in opened else ()
        return drawn

    def legend(self) -> list[tuple[str, Any]]:
        return (
            []
            if self.classes is None or len(self.classes) > 6
            else [(tint(k), clipped(str(name))) for k, name in enumerate(self.classes)]
        )

    def show(self, scene: Tree, leaf: int | None = None) -> None:
        """The finished tree, with the way to a leaf lit."""
        lit = [] if leaf is None else [0, *self.lineage(leaf)]
        for node, drawn in self.draw(scene, leaf or 0).items():
            drawn.item.look.values[0] = "current" if node in lit else self.look(node)
            drawn.edge.look.values[0] = "current" if node in lit else "plain"
