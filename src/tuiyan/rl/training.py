"""Training an agent, and estimating a policy's values, from experience."""

import time
from typing import Any, Literal, get_args

import numpy as np

from tuiyan.core.dice import Dice
from tuiyan.core.errors import InputError, in_range, missing_extra, one_of, whole_number
from tuiyan.core.language import say
from tuiyan.core.loops import Loop, should_compile
from tuiyan.core.native import Engine
from tuiyan.core.progress import progress_bar, report
from tuiyan.rl.agents import LONGEST, Agent, longest_in
from tuiyan.rl.chains import DENSE, totals
from tuiyan.rl.mdp import MDP
from tuiyan.rl.simulator import Simulator
from tuiyan.rl.tabular import QTable, control, predict

Method = Literal["auto", "q-learning", "sarsa", "dqn", "reinforce"]
TIME_LIMIT, EPISODES, RATE_POWER, STAGES, STEP_WORK = 600.0, 20_000, 0.6, 50, 10


def train(
    env: Any,
    method: Method = "auto",
    episodes: int | None = None,
    *,
    learning_rate: float | None = None,
    epsilon: float | None = None,
    discount: float | None = None,
    seed: int = 0,
    time_limit: float = TIME_LIMIT,
    engine: Engine = "auto",
    **network: Any,
) -> Agent:
    """Learn to act from experience. `env` is an MDP, a Gymnasium environment, or the name of one. "auto" is Q-learning
    if the states can be counted, and otherwise DQN. For a table, by default, the learning rate of an entry's n-th
    update is 1 / n^0.6, and ε falls from 1 to 0.05 over the first half of the episodes. `network` goes to `deep.dqn` or
    `deep.reinforce`.
    """
    one_of("method", method, get_args(Method)), whole_number("seed", seed), in_range("time_limit", time_limit)
    episodes = None if episodes is None else whole_number("episodes", episodes, 1, 10**8)
    discount = in_range("discount", getattr(env, "discount", 0.99) if discount is None else discount, 0, 1)
    rate = _rate(learning_rate)
    epsilon = epsilon and in_range("epsilon", epsilon, 0, 1)
    world, name, longest = env, None, LONGEST
    if not isinstance(env, MDP) or method in ("dqn", "reinforce"):
        from tuiyan.rl import environments

        world = environments.opened(env)
        name, longest = world.spec and world.spec.id, longest_in(world)
        if method in ("dqn", "reinforce") or (
            method == "auto" and not environments.table_shape(world.observation_space)
        ):
            given = {
                "learning_rate": rate,
                "episodes": episodes,
                "last_epsilon": None if method == "reinforce" else epsilon,
            }
            return _train_network(
                world,
                method,
                discount=discount,
                seed=seed,
                time_limit=time_limit,
                **network,
                **{k: v for k, v in given.items() if v is not None},
            )
        # A name has no wrappers or options of the user's, so its model is the whole truth.
        is_known = isinstance(env, str) and hasattr(world.unwrapped, "P")
        world = MDP.from_gymnasium(world) if is_known else environments.Numbered(world)
    if network:
        raise InputError(say("{field} is only for dqn and reinforce.", field=min(network)), "method")
    episodes, is_compiled = episodes or EPISODES, False
    if isinstance(world, MDP):
        is_compiled = should_compile(engine, "control", episodes * _work(world, "random", longest))
        world = Simulator(world)
    table, returns = QTable(world.allowed, discount, rate or 0, RATE_POWER, 1, method == "sarsa"), np.zeros(episodes)
    loop, done, steps, began = Loop(control, is_compiled, world, table, Dice(is_compiled, seed)), 0, 0, None
    stage, size = -(-episodes // STAGES), max(1, (4_000_000 if is_compiled else 50_000) // longest)
    with progress_bar():
        while done < episodes and (began is None or time.perf_counter() - began < time_limit):
            table.epsilon[0] = max(1 - 2 * (done // stage) / STAGES, 0.05) if epsilon is None else epsilon
            end = min(done + size, (done // stage + 1) * stage, episodes)
            steps, done, began = steps + loop(returns[done:end], longest), end, began or time.perf_counter()
            report(say("Episode {number:,} of {count:,}", number=done, count=episodes), done / episodes)
    return Agent(
        "sarsa" if method == "sarsa" else "q-learning",
        name,
        returns[:done],
        int(steps),
        table.q,
        status="trained" if done == episodes else "limit",
    )


def _rate(learning_rate: float | None) -> float | None:
    return None if learning_rate is None else in_range("learning_rate", learning_rate, 1e-12, 1)


def _work(mdp: MDP, policy: Any, longest: int) -> float:
    """About the microseconds that an episode takes if interpreted. One that never ends lasts `longest` steps."""
    if len(mdp.states) > DENSE:
        return STEP_WORK * longest
    onward = mdp.following(mdp.read_policy(policy))[0] * (1 - 1 / longest)
    return STEP_WORK * float(mdp.start @ totals(onward, np.ones(len(mdp.states))))


def _train_network(env: Any, method: str, **settings: Any) -> Agent:
    try:
        from tuiyan.rl import deep
    except ImportError:
        raise missing_extra("deep") from None
    with progress_bar(), deep.one_thread():
        return (deep.reinforce if method == "reinforce" else deep.dqn)(env, **settings)


def estimate(
    mdp: MDP,
    policy: Any = "random",
    method: Literal["td", "monte-carlo"] = "td",
    episodes: int = 1000,
    *,
    learning_rate: float | None = None,
    seed: int = 0,
    engine: Engine = "auto",
    history: list[np.ndarray] | None = None,
) -> np.ndarray:
    """A policy's values, from episodes alone. By default Monte Carlo takes the mean of the returns, and TD(0) has the
    rate 1 / n^0.6. `history` gets the values after each of up to 100 equal runs of episodes.
    """
    by_returns = one_of("method", method, ("td", "monte-carlo")) == "monte-carlo"
    ends, rate = np.cumsum(mdp.read_policy(policy), axis=1), _rate(learning_rate) or 0
    ends[ends >= ends[:, -1:]] = 2
    table = QTable(np.ones((len(ends), 1), bool), mdp.discount, rate, 1 if by_returns else RATE_POWER, 0, True)
    work = whole_number("episodes", episodes, 1, 10**8) * _work(mdp, policy, 10 * LONGEST)
    is_compiled = should_compile(engine, "predict", work)
    loop = Loop(predict, is_compiled, Simulator(mdp), table, ends, Dice(is_compiled, whole_number("seed", seed)))
    room, size = (np.zeros(10 * LONGEST, np.int64), np.zeros(10 * LONGEST)), -(-episodes // 100)
    with progress_bar():
        for done in range(0, episodes, size):
            for first in range(done, min(done + size, episodes), 1000):
                loop(min(1000, min(done + size, episodes) - first), *room, by_returns)
                report(say("Episode {number:,} of {count:,}", number=first, count=episodes), first / episodes)
            if history is not None:
                history.append(table.q[:, 0].copy())
    return table.q[:, 0]
