"""A Markov decision process."""

import functools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from tuiyan.core.errors import InputError, in_range, quoted
from tuiyan.core.language import say
from tuiyan.rl.names import SLACK, checked_names, number_of, square_matrix


class Outcomes(NamedTuple):
    """What may come of each action in each state: a column for each field."""

    state: np.ndarray
    action: np.ndarray
    onward: np.ndarray
    probability: np.ndarray
    reward: np.ndarray
    ends: np.ndarray  # The episode ends with it.


class MDP:
    """A Markov decision process with S states and A actions.

    - `transitions`: for each action, an S × S matrix, dense or sparse.
    - `rewards`: S × A; or one for each state; or an S × S matrix for each action. −inf forbids an action.
    - `states`, `actions`: their names. By default, numbers from 0.
    - `terminal`: states in which nothing more happens. Their rows and rewards are not used.
    - `start`: the state in which an episode begins, or an array with a probability for each.

    `matrix` has a row for each action and state, number a·S + s. What a row lacks of 1 is the chance that the episode
    ends.
    """

    def __init__(
        self,
        transitions: Any,
        rewards: Any,
        discount: float = 1.0,
        *,
        states: Sequence[Any] | None = None,
        actions: Sequence[Any] | None = None,
        terminal: Iterable[Any] = (),
        start: Any = None,
    ) -> None:
        is_listed = hasattr(transitions, "__iter__") and not sparse.issparse(transitions)
        matrices = [square_matrix(each, "transitions") for each in transitions] if is_listed else []
        if len({each.shape for each in matrices}) != 1:
            raise InputError(
                say("{field} must be made of square matrices of one size.", field="transitions"), "transitions"
            )
        self._name(states, actions, matrices[0].shape[0], len(matrices), discount, start)
        self.matrix, self.rewards = sparse.vstack(matrices, "csr"), _expected(rewards, matrices)
        is_terminal = np.zeros(len(self.states), bool)
        is_terminal[[number_of(state, self.states, "terminal") for state in terminal]] = True
        self.rewards[is_terminal] = 0
        is_used = self.rewards != -np.inf
        is_used[is_terminal] = False
        self._check(self.matrix.sum(axis=1), is_used)
        if not is_used.all():
            self.matrix = (sparse.diags_array(is_used.T.ravel().astype(float)) @ self.matrix).tocsr()
            self.matrix.eliminate_zeros()
        self.can_end = bool(is_terminal.any())

    @classmethod
    def from_outcomes(
        cls, outcomes: Outcomes, states: Sequence[Any], actions: Sequence[Any], discount: float, start: Any = None
    ) -> "MDP":
        """A state with no outcomes is terminal. Elsewhere, an action with none is forbidden."""
        mdp = cls.__new__(cls)
        mdp._take(outcomes, states, actions, discount, start)
        return mdp

    @classmethod
    def from_gymnasium(cls, env: Any, discount: float = 0.99) -> "MDP":
        """The model of a toy-text environment, such as "FrozenLake", given itself or its name."""
        from tuiyan.rl.environments import opened

        inner = opened(env).unwrapped
        if not hasattr(inner, "P"):
            raise InputError(
                say("This environment does not say how it works, so it can be learned but not solved."), "env"
            )
        rows = [
            (s, a, t, p, r, ends) for s, moves in inner.P.items() for a, each in moves.items() for p, t, r, ends in each
        ]
        outcomes = Outcomes(*map(np.array, zip(*rows, strict=True)))
        return cls.from_outcomes(
            outcomes,
            range(inner.observation_space.n),
            range(inner.action_space.n),
            discount,
            getattr(inner, "initial_state_distrib", None),
        )

    def _take(
        self, outcomes: Outcomes, states: Sequence[Any], actions: Sequence[Any], discount: float, start: Any
    ) -> None:
        count, size = len(states), len(states) * len(actions)
        self._name(states, actions, count, len(actions), discount, start)
        rows, is_terminal = outcomes.action * count + outcomes.state, np.bincount(outcomes.state, minlength=count) == 0
        if not outcomes.probability.min(initial=0) >= 0:
            raise InputError(say("{value} is not a probability.", value=outcomes.probability.min()), "transitions")
        is_used = np.bincount(rows, minlength=size).reshape(-1, count).T > 0
        expected = np.bincount(rows, outcomes.probability * outcomes.reward, size).reshape(-1, count).T
        self.rewards = np.ascontiguousarray(np.where(is_used | is_terminal[:, None], expected, -np.inf))
        self._check(np.bincount(rows, outcomes.probability, size), is_used)
        outcomes = outcomes._replace(ends=outcomes.ends | is_terminal[outcomes.onward])
        goes_on = ~outcomes.ends & (outcomes.probability > 0)
        places = rows[goes_on].astype(np.int32), outcomes.onward[goes_on].astype(np.int32)
        self.matrix, self.can_end = (
            sparse.csr_array((outcomes.probability[goes_on], places), (size, count)),
            bool(outcomes.ends.any() or is_terminal.any()),
        )
        self.__dict__["outcomes"] = outcomes

    def _name(self, states: Any, actions: Any, count: int, width: int, discount: float, start: Any) -> None:
        self.states, self.actions = checked_names(states, count, "states"), checked_names(actions, width, "actions")
        self.discount = float(in_range("discount", discount, 0, 1))
        self.start = start if isinstance(start, np.ndarray) else np.zeros(count)  # The chance of beginning in each.
        if not isinstance(start, np.ndarray):
            self.start[0 if start is None else number_of(start, self.states, "start")] = 1

    def _check(self, sums: np.ndarray, is_used: np.ndarray) -> None:
        if not (is_sound := (self.rewards == -np.inf) | (abs(self.rewards) < 1e100)).all():
            raise InputError(
                say("A reward in {state} is not a number.", state=quoted(self.states[is_sound.all(axis=1).argmin()])),
                "rewards",
            )
        if self.rewards.min() == -np.inf and (is_stuck := self.rewards.max(axis=1) == -np.inf).any():
            raise InputError(
                say("Every action is forbidden in {state}.", state=quoted(self.states[is_stuck.argmax()])), "rewards"
            )
        if (is_wrong := ~(abs(sums - 1) <= SLACK) & is_used.T.ravel()).any():
            action, state = divmod(int(is_wrong.argmax()), len(self.states))
            names = {"action": quoted(self.actions[action]), "state": quoted(self.states[state])}
            raise InputError(
                say(
                    "The probabilities for {action} in {state} sum to {total}, not 1.",
                    total=sums[is_wrong.argmax()],
                    **names,
                ),
                "transitions",
            )

    @functools.cached_property
    def outcomes(self) -> Outcomes:
        """Every transition, as columns of state, action, onward, probability, reward and ends."""
        entries = self.matrix.tocoo()
        action, state = np.divmod(entries.row, len(self.states))
        is_terminal = np.bincount(state, minlength=len(self.states)) == 0
        is_terminal |= (
            np.bincount(state, (entries.col != state) | (self.rewards[state, action] != 0), len(self.states)) == 0
        )
        return Outcomes(state, action, entries.col, entries.data, self.rewards[state, action], is_terminal[entries.col])

    def q_values(self, values: np.ndarray) -> np.ndarray:
        """S × A: the reward of each action, plus the discounted `values` of where it leads."""
        return self.rewards + self.discount * (self.matrix @ values).reshape(-1, len(values)).T

    def following(self, policy: np.ndarray) -> tuple[Any, np.ndarray]:
        """The matrix and rewards under an action for each state, or under S × A probabilities."""
        every = np.arange(len(self.states))
        if policy.ndim == 1:
            return self.matrix[policy * len(every) + every], self.rewards[every, policy]
        mixing = sparse.hstack([sparse.diags_array(shares) for shares in policy.T], "csr")
        matrix = (mixing @ self.matrix).tocsr()
        matrix.eliminate_zeros()
        return matrix, (policy * np.where(policy > 0, self.rewards, 0)).sum(axis=1)

    def read_policy(self, policy: Any) -> np.ndarray:
        """S × A probabilities, from "random"; a dict of state to action, in which states that are left out act at
        random; or an array of actions' numbers or of probabilities.
        """
        is_allowed = self.rewards > -np.inf
        shares = is_allowed / is_allowed.sum(axis=1, keepdims=True)
        if isinstance(policy, dict):
            for state, action in policy.items():
                shares[number_of(state, self.states, "policy")] = np.arange(len(self.actions)) == number_of(
                    action, self.actions, "action"
                )
        elif not (isinstance(policy, str) and policy == "random"):
            given = np.asarray(policy)
            shares = (
                given[:, None] == np.arange(len(self.actions))
                if given.ndim == 1 and given.dtype.kind in "iu"
                else given
            )
        is_sound = shares.shape == is_allowed.shape and shares.dtype.kind in "bif" and shares.min() >= 0
        if not is_sound or not (abs((shares * is_allowed).sum(axis=1) - 1) <= SLACK).all():
            raise InputError(say("A policy needs an allowed action for each state, or their probabilities."), "policy")
        return shares * is_allowed.astype(float)

    def as_env(self, longest: int = 1000) -> Any:
        """A Gymnasium environment, whose episodes are truncated after `longest` steps."""
        from tuiyan.rl.environments import World

        return World(self, longest)


def _expected(rewards: Any, matrices: list[Any]) -> np.ndarray:
    shape = matrices[0].shape[0], len(matrices)
    try:
        if len(rewards) == len(matrices) and all(
            getattr(each, "ndim", 0) == 2 or np.ndim(each) == 2 for each in rewards
        ):
            return np.column_stack(
                [p.multiply(square).sum(axis=1) for p, square in zip(matrices, rewards, strict=True)]
            )
        table = np.array(rewards, float, order="C")
        if table.shape in (shape, shape[:1]):
            return table if table.ndim == 2 else np.repeat(table[:, None], shape[1], axis=1)
    except (ValueError, TypeError):
        pass
    raise InputError(
        say(
            "rewards must have a row for each of the {states:,} states, and a column for each of "
            "the {actions} actions.",
            states=shape[0],
            actions=shape[1],
        ),
        "rewards",
    )
