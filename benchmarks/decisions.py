"""Planning and learning beside their peers: `python benchmarks/decisions.py [section …]`. All on one thread."""

import contextlib
import io
import time

import gymnasium
import mdpsolver
import numpy as np
import quantecon
from harness import main, race, show
from scipy import sparse

from tuiyan import rl

DISCOUNT, TOLERANCE = 0.99, 1e-4


def slippery(count):
    """Walls and traps are scattered, and the exits lead to a last state, as the peers need."""
    side, random = round(count**0.5), np.random.default_rng(count)
    cells = [tuple(cell) for cell in random.integers(1, side + 1, (count // 10, 2)).tolist()]
    exits = dict.fromkeys(cells[: count // 200], -1) | {(1, side): 1, (side // 2, side // 3): 1}
    world = rl.GridWorld((side, side), exits=exits, walls=cells[count // 200 :])
    size, matrices = len(world.states), []
    for action in range(4):
        inner = sparse.vstack([world.matrix[action * size : (action + 1) * size], sparse.csr_array((1, size))])
        matrices.append(sparse.hstack([inner, sparse.csr_array((1 - inner.sum(axis=1)).round(9)[:, None])], "csr"))
    return matrices, np.vstack([world.rewards, np.zeros(4)])


def random_sparse(count, actions=4, branches=5):
    random, starts = np.random.default_rng(count), np.arange(0, count * branches + 1, branches)
    parts = (
        (random.dirichlet(np.ones(branches), count).ravel(), random.integers(count, size=count * branches))
        for _ in range(actions)
    )
    return [sparse.csr_array((*part, starts), (count, count)) for part in parts], random.random((count, actions))


def contest(name, matrices, rewards):
    """Each peer is given its own layout beforehand. Building its model from that is timed, as ours is."""
    count, width = rewards.shape
    pairs = sparse.csr_matrix(
        sparse.vstack(matrices, "csr")[(np.arange(count)[:, None] + count * np.arange(width)).ravel()]
    )
    states, actions = np.divmod(np.arange(count * width), width)

    def with_quantecon(method):
        problem = quantecon.markov.DiscreteDP(rewards.ravel(), pairs, DISCOUNT, states, actions)
        return problem.solve(method, epsilon=2 * TOLERANCE, max_iter=10**5).v

    def with_mdpsolver(update):
        model = mdpsolver.model()
        model.mdp(discount=DISCOUNT, rewards=listed[0], tranMatProbs=listed[1], tranMatColumns=listed[2])
        with contextlib.redirect_stdout(io.StringIO()):
            model.solve("mpi", TOLERANCE, update, parallel=False)
        return np.array(model.getValueVector())

    runs = {
        "tuiyan": lambda: rl.solve(rl.MDP(matrices, rewards, DISCOUNT), tolerance=TOLERANCE, engine="compiled").values
    }
    runs |= {f"QuantEcon {m}": lambda m=m: with_quantecon(m) for m in ["mpi", *["pi", "vi"] * (count < 2000)]}
    if count < 200_000:  # Its nested lists would take minutes to build for more.
        rows = [
            [each[pairs.indptr[r] : pairs.indptr[r + 1]].tolist() for r in range(count * width)]
            for each in (pairs.data, pairs.indices)
        ]
        listed = [rewards.tolist(), *([each[s * width : (s + 1) * width] for s in range(count)] for each in rows)]
        runs |= {f"mdpsolver {u}": lambda u=u: with_mdpsolver(u) for u in ("standard", "gs")}
    times, values = race(runs, rounds=4 if count < 200_000 else 1, seconds=1)
    truth = rl.solve(rl.MDP(matrices, rewards, DISCOUNT), tolerance=1e-8, time_limit=600).values
    assert abs(values["tuiyan"] - truth).max() <= TOLERANCE
    assert abs(values["QuantEcon mpi"] - truth).max() <= 2 * TOLERANCE
    show(f"{name}, {count:,} states", times)


def planning():
    """γ = 0.99, and values within 0.0001"""
    for count in (1000, 30_000):
        contest("slippery grid", *slippery(count))
        contest("random", *random_sparse(count))


def million():
    """the same, timed once"""
    contest("random", *random_sparse(1000))
    contest("slippery grid", *slippery(10**6))
    contest("random", *random_sparse(10**6))


def python_loop(name, steps):
    env, random = gymnasium.make(name), np.random.default_rng(0)
    q, state = np.zeros((env.observation_space.n, env.action_space.n)), env.reset(seed=0)[0]
    for _ in range(steps):
        action = int(random.integers(q.shape[1]) if random.random() < 0.1 else q[state].argmax())
        onward, reward, terminated, truncated, _ = env.step(action)
        q[state, action] += 0.1 * (reward + DISCOUNT * q[onward].max() * (not terminated) - q[state, action])
        state = env.reset()[0] if terminated or truncated else onward


def tabular():
    """Q-learning, a step at a time, beside the usual loop over Gymnasium. Reading the model is counted"""
    for name in ("FrozenLake", "Taxi"):
        agent = rl.train(name, episodes=200_000, learning_rate=0.1, epsilon=0.1)
        runs = {"tuiyan": lambda name=name: rl.train(name, episodes=200_000, learning_rate=0.1, epsilon=0.1)}
        times, _ = race(runs | {"Python": lambda agent=agent: python_loop(agent.env_name, 50_000)}, rounds=3)
        show(
            f"{name}, a thousand steps",
            {"tuiyan": 1000 * times["tuiyan"] / agent.steps, "Python": times["Python"] / 50},
        )


def dqn():
    """CartPole-v1 with the settings of Stable-Baselines3's zoo: the speed over 10,240 steps, then five full runs"""
    import stable_baselines3
    import torch

    torch.set_num_threads(1)
    zoo = {
        "learning_rate": 2.3e-3,
        "batch_size": 64,
        "buffer_size": 100_000,
        "learning_starts": 1000,
        "train_freq": 256,
    }
    zoo |= {
        "gradient_steps": 128,
        "target_update_interval": 10,
        "exploration_final_eps": 0.04,
        "exploration_fraction": 0.78,
    }
    runs = {
        "tuiyan": lambda: rl.train("CartPole-v1", "dqn", steps=10_240, trial_every=None),
        "Stable-Baselines3": lambda: stable_baselines3.DQN(
            "MlpPolicy", "CartPole-v1", policy_kwargs={"net_arch": [256, 256]}, **zoo
        ).learn(10_240),
    }
    show("a step", race(runs, rounds=2)[0], per=10_240)
    for seed in range(5):
        began = time.perf_counter()
        agent = rl.train("CartPole-v1", "dqn", seed=seed)
        print(
            f"seed {seed}: {agent.steps:,} steps, {time.perf_counter() - began:.0f} s, mean return {agent.score():.1f}",
            flush=True,
        )


if __name__ == "__main__":
    main([planning, million, tabular, dqn])
