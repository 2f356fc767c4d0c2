"""Cutting a tree back. A subtree is replaced by a leaf wherever the leaf costs no more."""

import numpy as np

from tuiyan.learn.trees.structure import Trees


def by_complexity(tree: Trees, alpha: float) -> Trees:
    """CART's minimal cost-complexity pruning: a leaf costs its share of the impurity, plus `alpha`."""
    weights = tree.nodes["weight"]
    return pruned(tree, tree.nodes["impurity"] * weights / weights[0] + alpha * (weights > 0))


def by_errors(tree: Trees, leaves: np.ndarray, y: np.ndarray, is_classifier: bool) -> Trees:
    """Reduced-error pruning: a leaf costs its errors on rows that the tree has not seen, which reach `leaves`."""
    predictions = tree.values.argmax(axis=1) if is_classifier else tree.values[:, 0]
    costs, parents, at = np.zeros(len(predictions)), tree.parents(), leaves
    while len(at):
        np.add.at(costs, at, predictions[at] != y if is_classifier else (predictions[at] - y) ** 2)
        y, at = y[at > 0], parents[at[at > 0]]
    return pruned(tree, costs)


def pruned(tree: Trees, leaf_costs: np.ndarray) -> Trees:
    costs, nodes = leaf_costs.tolist(), tree.nodes.copy()
    for node in np.flatnonzero(nodes["child"])[::-1].tolist():
        below = sum(costs[child] for child in tree.children(node))
        if costs[node] <= below * (1 + 1e-12):
            nodes["child"][node] = 0
        else:
            costs[node] = below
    kept = [0]
    for node in kept:
        if nodes["child"][node]:
            nodes["child"][node] = len(kept)
            kept += tree.children(node)
    return Trees.single(nodes[kept], tree.value(kept), tree.subsets)
