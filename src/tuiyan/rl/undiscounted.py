"""With γ = 1, sums may be infinite and a small change proves nothing. So the values are found exactly, by policy
iteration among the policies that surely end.
"""

import itertools
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from tuiyan.core.language import say
from tuiyan.core.progress import report
from tuiyan.rl.chains import DIRECT, communicating_classes
from tuiyan.rl.mdp import MDP
from tuiyan.rl.names import SLACK
from tuiyan.rl.planning import fastest, improved, policy_iteration, recast

REST = -1  # In place of an action: go round for ever, at no cost.


class Exact(NamedTuple):
    values: np.ndarray  # Infinite where the sum diverges.
    policy: np.ndarray
    loop: np.ndarray  # States that are gone round for ever, gaining or losing.


def solve_exactly(mdp: MDP, is_compiled: bool) -> Exact:
    count, rests = len(mdp.states), _restful_actions(mdp)
    is_allowed, policy = _surely_ending(mdp, mdp.rewards > -np.inf, rests.any(axis=1))
    is_doomed = ~is_allowed.any(axis=1)
    if is_doomed.any():  # Whatever they do, they may never end. They may still do so at a profit.
        hopeful = _improve(mdp, np.full(count, REST), mdp.rewards > -np.inf, np.ones(count, bool))
        if len(hopeful.loop):
            return hopeful
        policy[is_doomed] = REST
    elif count > DIRECT and mdp.can_end:
        policy = _guided(mdp, policy, is_compiled)
    found = _improve(mdp, policy, is_allowed, rests.any(axis=1) | is_doomed)
    if len(found.loop):
        return found
    fallback = np.where(is_doomed, mdp.rewards.argmax(axis=1), rests.argmax(axis=1))
    policy = np.where(found.policy == REST, fallback, found.policy)
    if not is_doomed.any():  # Of equal actions the first, unless that could go round for ever.
        first = improved(mdp, found.values)[0]
        policy = policy if len(endless(mdp.following(first)[0])) else first
    loop = endless(mdp.following(policy)[0], is_doomed) if is_doomed.any() else found.loop
    return Exact(np.where(is_doomed, -np.inf, found.values), policy, loop)


def endless(matrix: Any, among: Any = None) -> np.ndarray:
    """The states of one class that is never left, if there is one."""
    labels, is_closed = communicating_classes(matrix)
    is_closed[labels[matrix.sum(axis=1) < 1 - SLACK]] = False
    inside = np.flatnonzero(is_closed[labels] & (True if among is None else among))
    return inside[labels[inside] == labels[inside[0]]] if len(inside) else inside


def _improve(mdp: MDP, policy: np.ndarray, is_allowed: np.ndarray, may_rest: Any) -> Exact:
    """Policy iteration, with REST as one more action. An improvement on a policy that ends can fail to end only by
    going round a loop that pays.
    """
    count, width = mdp.rewards.shape
    rewards = np.column_stack([np.where(is_allowed, mdp.rewards, -np.inf), np.where(may_rest, 0, -np.inf)])
    restful = recast(mdp, sparse.vstack([mdp.matrix, sparse.csr_array((count, count))], "csr"), rewards)
    policy = np.where(policy == REST, width, policy)
    stages = policy_iteration(restful, policy, 0, False)
    for number in itertools.count(1):
        if len(loop := endless(restful.following(policy)[0])):
            may_gain = _toward(_any_action(mdp, mdp.rewards > -np.inf), np.isin(np.arange(count), loop)) >= 0
            return Exact(np.where(may_gain, np.inf, _last_rewards(mdp)), policy % width, loop)
        _, stage = next(stages), next(stages)  # Evaluate, and improve.
        if np.array_equal(stage.policy, policy):
            break
        policy = stage.policy
        report(say("Round {number:,}", number=number))
    return Exact(stage.values, np.where(policy == width, REST, policy), loop)


def _last_rewards(mdp: MDP) -> np.ndarray:
    """The values of states that end at once. The others' are not worked out."""
    return np.where(_chance_of(mdp, np.ones(len(mdp.states), bool)).any(axis=1), np.nan, mdp.rewards.max(axis=1))


def _restful_actions(mdp: MDP) -> np.ndarray:
    """Those that pay nothing, and lead only to states that have such an action."""
    rests = mdp.rewards == 0
    while (leaves := rests & (_chance_of(mdp, ~rests.any(axis=1)) > 0)).any():
        rests &= ~leaves
    return rests


def _chance_of(mdp: MDP, states: np.ndarray) -> np.ndarray:
    return (mdp.matrix @ states.astype(float)).reshape(-1, len(states)).T


def _any_action(mdp: MDP, is_allowed: np.ndarray) -> Any:
    return mdp.following(is_allowed.astype(float))[0]


def _toward(links: Any, is_goal: np.ndarray) -> np.ndarray:
    """Each state's next on a shortest way to a goal; S for a goal, and less than 0 if there is no way."""
    count = len(is_goal)
    graph = sparse.vstack([links.T, sparse.csr_array(is_goal[None].astype(float))], "csr")
    graph.resize(count + 1, count + 1)
    return csgraph.breadth_first_order(graph, count)[1][:count]


def _surely_ending(mdp: MDP, is_allowed: np.ndarray, may_rest: Any) -> tuple[np.ndarray, np.ndarray]:
    """The actions after which the end can still be made sure, and one policy that makes it so."""
    may_end = _chance_of(mdp, np.ones(len(may_rest), bool)) < 1 - SLACK
    while True:
        onward = _toward(_any_action(mdp, is_allowed), (may_end & is_allowed).any(axis=1) | may_rest)
        safe = is_allowed & (_chance_of(mdp, onward < 0) == 0) & (onward >= 0)[:, None]
        if (safe == is_allowed).all():
            break
        is_allowed = safe
    entries = mdp.matrix.tocoo()
    progress = np.bincount(
        entries.row, entries.data * (entries.col == onward[entries.row % len(onward)]), entries.shape[0]
    )
    policy = ((progress.reshape(-1, len(onward)).T + may_end) * is_allowed).argmax(axis=1)
    return is_allowed, np.where(may_rest, REST, policy)


def _guided(mdp: MDP, policy: np.ndarray, is_compiled: bool) -> np.ndarray:
    """Sweeps are far cheaper than solving. Take their advice wherever it leads to an end."""
    for before, stage in itertools.pairwise(itertools.islice(fastest(mdp, 0, is_compiled), 500)):
        report(say("Sweeping"))
        if abs(stage.values - before.values).max() <= 1e-12 * abs(stage.values).max():
            break
    matrix = mdp.following(stage.policy)[0]
    return np.where(_toward(matrix, matrix.sum(axis=1) < 1 - SLACK) >= 0, stage.policy, policy)
