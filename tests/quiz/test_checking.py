"""Students' own functions: right ones, and the usual mistakes."""

import functools
import heapq
import math

import numpy as np
import pytest
from scipy.signal import correlate2d
from scipy.stats import entropy

from tuiyan import quiz


def astar(graph, h, start, goal, fault=None):
    waiting, closed = [(0, 0, [start])], set()
    while waiting:
        _, g, path = heapq.heappop(waiting)
        if path[-1] == goal:
            return path
        if path[-1] in closed and fault != "no closed":
            continue
        closed.add(path[-1])
        for child, cost in graph[path[-1]].items():
            if fault == "early" and child == goal:
                return [*path, child]
            heapq.heappush(waiting, ((g + cost) * (fault != "greedy") + h[child], g + cost, [*path[-20:], child]))
    return None


def alphabeta(tree, fault=None):
    seen = []

    def value(node, alpha, beta, sign):
        if isinstance(node, int):
            seen.append(node)
            return sign * node
        best = -math.inf
        for child in node:
            best = max(best, -value(child, -beta, -(best if fault == "shallow" else max(alpha, best)), -sign))
            if best > beta or (best == beta and fault != "strict"):
                break
        return best

    return value(tree, -math.inf, math.inf, 1), seen


def gain(values, labels, fault=None):
    def bits(some):
        return entropy(np.unique(some, return_counts=True)[1], base=None if fault == "nats" else 2)

    groups = [np.array(labels)[np.array(values) == each] for each in set(values)]
    return bits(labels) - np.average(
        list(map(bits, groups)), weights=None if fault == "unweighted" else list(map(len, groups))
    )


def gradient(X, y, w, fault=None):
    return X.T @ (1 / (1 + np.exp(-X @ w)) - y) / {"sum": 1, "sign": -len(y), None: len(y)}[fault]


def convolution(image, kernel, stride, padding, fault=None):
    padded = np.pad(image, padding, "edge" if fault == "edge" else "constant")
    return correlate2d(padded, np.flip(kernel) if fault == "flip" else kernel, "valid")[::stride, ::stride]


def value_iteration(P, R, discount, fault=None):
    values = np.zeros(len(R))
    for _ in range(10 if fault == "hasty" else 150):
        values = (np.mean if fault == "mean" else np.max)(R + discount * (P @ values).T, axis=1)
    return values


FAULTS = {
    astar: ["early", "greedy", "no closed"],
    alphabeta: ["strict", "shallow"],
    gain: ["nats", "unweighted"],
    gradient: ["sum", "sign"],
    convolution: ["flip", "edge"],
    value_iteration: ["mean", "hasty"],
}


@pytest.mark.parametrize("function", FAULTS)
def test_a_right_function_passes(function):
    assert quiz.check(function, function.__name__.replace("_", "-"), cases=100)


@pytest.mark.parametrize(("function", "fault"), [(each, fault) for each in FAULTS for fault in FAULTS[each]])
def test_a_usual_mistake_is_caught_on_a_small_case(function, fault):
    found = quiz.check(functools.partial(function, fault=fault), function.__name__.replace("_", "-"))
    print(found.arguments)
    assert not found
    assert sum(np.size(each) if isinstance(each, np.ndarray) else len(str(each)) // 8 for each in found.arguments) < 20
    assert "Ours gives" in str(found)


def test_a_crash_is_reported():
    assert "ZeroDivisionError" in str(quiz.check(lambda values, labels: 1 / 0, "gain"))
