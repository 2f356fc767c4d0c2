import json
import re
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from tuiyan import InputError, rl
from tuiyan.lessons import rl as lessons
from tuiyan.rl import training


@pytest.mark.parametrize("name", ["FrozenLake", "CliffWalking", "Taxi"])
def test_q_learning_reaches_the_planners_optimum(name):
    mdp = rl.MDP.from_gymnasium(name)
    learned = rl.evaluate(mdp, rl.train(name).policy).values @ mdp.start
    assert learned == pytest.approx(rl.solve(mdp).values @ mdp.start, abs=1e-4)


@pytest.mark.parametrize("method", ["q-learning", "sarsa"])
def test_interpreted_and_compiled_learn_the_same(method):
    first, second = (rl.train(rl.GridWorld(), method, 100, engine=engine) for engine in ("python", "compiled"))
    np.testing.assert_allclose(first.q, second.q)


def test_truncation_is_not_termination(command):
    for ending, target in (("cut", 10), ("", 1)):
        found = command("rl", "episode", f"A go 1 B {ending}", "--q", "B go=10", "--learning-rate", 1, "--json")[1]
        assert json.loads(found)["q"][0] == [target]
    forever = rl.MDP([[[1]]], [1], 0.9).as_env(longest=3)
    assert rl.train(forever, episodes=300, learning_rate=0.5, discount=0.9).q[0, 0] == pytest.approx(10)
    network = rl.train(
        forever,
        "dqn",
        discount=0.5,
        steps=2000,
        warm_up=10,
        train_every=100,
        updates=30,
        hidden=[8],
        learning_rate=0.02,
        trial_every=None,
    )
    assert network.scores(0, forever.observation_space)[0] == pytest.approx(2, abs=0.05)


def test_the_cliff(command):
    found = json.loads(command("rl", "cliff", "--json")[1])
    assert len(found["q-learning"]["path"]) == 13 < len(found["sarsa"]["path"]) < 20
    assert found["sarsa"]["earned"] > found["q-learning"]["earned"]


@pytest.mark.parametrize("method", ["td", "monte-carlo"])
def test_estimates_approach_the_truth(method):
    world = rl.GridWorld("G . S . +1", step=0, slip=0)
    assert rl.estimate(world, "random", method, 30_000) == pytest.approx([0, 0.25, 0.5, 0.75, 1], abs=0.04)


def test_ucbs_regret_flattens_and_greedys_does_not():
    greedy, ucb = (rl.bandit([0.3, 0.6], strategy, 2000).regret for strategy in ("greedy", "ucb"))
    assert ucb[-1] - ucb[1000] < 10 < 50 < greedy[-1] - greedy[1000]


@pytest.mark.filterwarnings("ignore")
def test_our_worlds_are_gymnasium_environments():
    check_env(rl.GridWorld().as_env())
    assert rl.train(gymnasium.make("Blackjack-v1"), episodes=3000).score(episodes=500) > -0.25
    with pytest.raises(InputError, match="no environment"):
        rl.train("os:CartPole-v1")


def test_reinforce_learns_and_agents_are_saved(tmp_path, command):
    agent = rl.train("CartPole", "reinforce", steps=8000, trial_every=4000)
    agent.save(tmp_path / "agent")
    assert rl.load(tmp_path / "agent").score(episodes=5) == agent.score(episodes=5) > 60
    assert command("rl", "watch", tmp_path / "agent", "--steps")[0] == 0


def test_agents_of_format_1_still_open():
    folder = Path(__file__).parent / "saved"
    assert rl.load(folder / "1-table.safetensors").score(episodes=1) == -13
    assert rl.load(folder / "1-network.safetensors").score(episodes=3) > 400


@pytest.mark.parametrize(
    "story", ["A → go → 1 → B → go → 2 → C", "(A, go, 1, B), (B, go, 2, C)", "（A，go，1，B）；（B，go，2，C）"]
)
def test_an_episode_as_exams_write_it(story):
    found = lessons.episode(story, q="b GO=10", learning_rate=1).result
    assert (found["states"], found["q"].tolist()) == (["A", "B", "C"], [[10], [2], [0]])


def test_a_sample_does_not_end_its_episode():
    assert lessons.episode("(B, go, 2, C); (A, go, 1, B)", learning_rate=1, discount=1).result["q"][2, 0] == 3


def test_endless_episodes_are_not_left_to_the_interpreter(monkeypatch):
    asked = []
    monkeypatch.setattr(training, "should_compile", lambda engine, kind, work: asked.append(work))
    monkeypatch.setattr(training, "Loop", lambda *parts: lambda *more: 0)
    for policy in ("right", "up"):
        world = rl.GridWorld("S G", slip=0, discount=0.9)
        rl.estimate(world, dict.fromkeys(world.states, policy), episodes=1)
    assert asked[1] / asked[0] == pytest.approx(10_000)


def test_a_learning_rate_of_0_is_refused():
    for learn in (rl.train, rl.estimate):
        with pytest.raises(InputError, match="learning_rate"):
            learn(rl.GridWorld(), learning_rate=0)


@pytest.mark.parametrize(
    ("name", "first"), [("FrozenLake", r"At \(1,1\).* takes ←"), ("CliffWalking", r"At \(4,1\).* takes ↑")]
)
def test_gymnasium_s_grids_are_drawn_with_our_arrows(name, first):
    assert re.search(r" 1\. " + first, str(lessons.train(name, record=True).working))


@pytest.mark.parametrize("reward", ["0,5", "-1,500"])
def test_a_reward_with_a_comma_is_not_taken_for_a_reward_and_a_state(reward):
    with pytest.raises(InputError, match=f'"{reward}" is unclear'):
        lessons.episode(f"A go {reward} B")
