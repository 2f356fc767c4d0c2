import functools
import json
import os
import signal
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tuiyan import InputError, games, go, zero
from tuiyan.core.progress import listening
from tuiyan.lessons import zero as lessons
from tuiyan.neural.deep.checkpoints import weights_of
from tuiyan.zero import runs
from tuiyan.zero.forest import Searcher, halving
from tuiyan.zero.players import self_play
from tuiyan.zero.senses import senses_for

TINY = {"games": 24, "at_once": 4, "simulations": 4, "blocks": 0, "width": 4, "opponents": ("random",)}


class Sticks(games.Game):
    """Take one or two; whoever takes the last wins."""

    def start(self):
        return (10,)

    def moves(self, state):
        return ["one", "two"][: state[0]]

    def play(self, state, move):
        return (state[0] - 1 - (move == "two"),)

    def is_over(self, state):
        return state == (0,)

    def score(self, state):
        return -1


class Oracle:
    """In a network's place: even priors, and no idea of the value."""

    def __init__(self, moves):
        self.moves = moves

    def evaluate(self, planes):
        return np.ones((len(planes), self.moves)), np.zeros(len(planes))


@given(st.integers(1, 16), st.integers(1, 300))
def test_halving_always_has_a_move_with_the_visits_that_are_due(count, simulations):
    visits = [0] * count
    for due in halving(count, simulations):
        visits[visits.index(due)] += 1
    assert sum(visits) == simulations


def test_each_round_of_halving_has_half_the_moves_and_twice_the_visits():
    assert np.bincount(halving(16, 192)).tolist() == [16] * 3 + [8] * 6 + [4] * 12 + [2] * 24


@pytest.mark.parametrize("game", [games.TicTacToe(), games.ConnectFour()], ids=["tictactoe", "connect4"])
def test_each_search_of_a_forest_is_the_one_that_mcts_makes_alone(game):
    senses, states = senses_for(game), [game.start(), game.after([0]), game.after([1, 0, 4])]
    network = zero.Network.new(senses, 0, 4)
    found = Searcher(network, senses, 3, 40, "puct").search(states)
    for state, visits in zip(states, found.visits, strict=True):
        alone = games.mcts(game, state, 41, proofs=False, evaluator=lambda some: network.evaluate(senses.planes(some)))
        assert {each.move: each.visits for each in alone.tried} == {move: visits[move] for move in game.moves(state)}


def test_gumbel_search_finds_a_win_and_a_block_with_no_knowledge():
    game = games.ConnectFour()
    found = Searcher(Oracle(7), senses_for(game), 2, 300).search([game.after("121212"), game.after("12121")])
    assert (found.moves.tolist(), found.policies.argmax(1).tolist()) == ([0, 0], [0, 0])


@settings(max_examples=10)
@given(st.sampled_from([games.TicTacToe(), games.ConnectFour(), games.Othello(), go.Go(5)]), st.integers(0, 10**6))
def test_planes_and_policies_turn_together(game, seed):
    senses = senses_for(game)
    played = self_play(game, zero.Network.new(senses, 0, 2).described(), 1, 2, "gumbel", seed)
    for symmetry in senses.symmetries:
        taken = senses.turned(played.planes, symmetry)[:, :2].any(axis=1)
        taken = taken[:, 0] if game.falls else taken.reshape(len(taken), -1)
        policies = senses.turned_policies(played.policies, symmetry)
        assert not policies[:, : taken.shape[1]][taken].any()
        np.testing.assert_allclose(policies.sum(1), 1, atol=1e-5)
    assert (played.outcomes[1:] == 1 - played.outcomes[:-1]).all()
    if isinstance(game, go.Go):
        assert (played.ownerships[0].sum() > game.komi) == played.outcomes[0]


def test_tic_tac_toe_never_loses_to_any_play():
    game = games.TicTacToe()
    lessons.train()
    player = zero.Player(lessons.self_play._latest["tictactoe"][1].network, 100)
    for is_first in (True, False):
        states, is_ours = {game.start()}, is_first
        while states:
            listed = sorted(states)
            moves = (
                [[move] for move in player.search(game, listed).moves.tolist()] if is_ours else map(game.moves, listed)
            )
            after = {game.play(state, move) for state, own in zip(listed, moves, strict=True) for move in own}
            assert is_ours or not [state for state in after if game.score(state)]
            states, is_ours = {state for state in after if not game.is_over(state)}, not is_ours
    assert lessons.play(moves="a1 b2 a2", generation=10).result["moves"].endswith("a3")


def test_a_users_own_game_is_learned_and_its_network_kept(tmp_path):
    run = zero.train(Sticks(), 6, games=32, at_once=32, blocks=1, width=32, opponents=(), folder=tmp_path)
    player = zero.Player(tmp_path / "generation-0006.safetensors", 1)
    assert [player(Sticks(), (left,)) for left in (4, 5, 7, 8, 10)] == ["one", "two", "one", "two", "one"]
    with pytest.raises(InputError, match="another game"):
        zero.Player(run.network)(games.TicTacToe(), (0, 0))


@functools.cache
def unbroken():
    return zero.train(games.TicTacToe(), 3, threads=1, **TINY)


def assert_same(run):
    assert [each[1:] for each in run.generations] == [each[1:] for each in unbroken().generations]
    np.testing.assert_equal(weights_of(run.network.module), weights_of(unbroken().network.module))
    assert run.generations[-1].games == 72


def test_a_run_that_is_cut_off_plays_no_finished_job_again(tmp_path, monkeypatch):
    def interrupt(progress):
        if list(tmp_path.glob("games-0002-*")):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), listening(interrupt):
        zero.train(games.TicTacToe(), 3, folder=tmp_path, **TINY)
    with pytest.raises(InputError, match="other settings"):
        zero.train(games.TicTacToe(), 3, folder=tmp_path, **TINY | {"seed": 1})
    unbroken()
    kept, calls = len(list(tmp_path.glob("games-*"))), []
    monkeypatch.setattr(runs, "self_play", lambda *job: calls.append(1) or self_play(*job))
    assert_same(zero.train(games.TicTacToe(), 3, folder=tmp_path, **TINY))
    assert kept + len(calls) == 18


def test_a_folder_serves_one_run_at_a_time_and_damaged_games_are_played_again(tmp_path):
    def intrude(progress):
        with pytest.raises(InputError, match="Another run"):
            zero.train(games.TicTacToe(), 3, folder=tmp_path, **TINY)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), listening(intrude):
        zero.train(games.TicTacToe(), 3, folder=tmp_path, **TINY)
    (tmp_path / "games-0001-002.safetensors").write_bytes(bytes(100))
    (tmp_path / "generation-best.safetensors").touch()
    assert_same(zero.train(games.TicTacToe(), 3, folder=tmp_path, **TINY))
    (damaged := tmp_path / "generation-0003.safetensors").write_bytes(bytes(100))
    with pytest.raises(InputError, match=r"generation-0003.*move this one and all later ones"):
        zero.train(games.TicTacToe(), 3, folder=tmp_path, **TINY)
    damaged.unlink()
    assert_same(zero.train(games.TicTacToe(), 3, folder=tmp_path, **TINY))


def test_on_a_cluster_a_killed_worker_loses_no_game_and_none_counts_twice():
    import distributed

    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1"
    ) as cluster:
        victim, killed = cluster.workers[0], []

        def kill_it_at_work():
            address, deadline = victim.worker_address, time.monotonic() + 200
            while not killed and time.monotonic() < deadline:
                if len(cluster.scheduler.tasks) > 3 and cluster.scheduler.workers[address].processing:
                    killed.append(os.kill(victim.pid, signal.SIGKILL))
                time.sleep(0.002)

        threading.Thread(target=kill_it_at_work, daemon=True).start()
        assert_same(zero.train(games.TicTacToe(), 3, cluster=cluster.scheduler_address, **TINY))
    assert killed


def test_a_run_of_format_1_goes_on(tmp_path):
    saved = Path(__file__).parent / "saved"
    options = TINY | {"games": 4}
    if os.environ.get("TUIYAN_ADD_SAMPLES") and not list(saved.glob("generation-*")):
        zero.train(games.TicTacToe(), 1, folder=saved, **options)
    for path in saved.glob("g*.safetensors"):
        (tmp_path / path.name).write_bytes(path.read_bytes())
    assert len(list(tmp_path.iterdir())) == 3
    assert [each.games for each in zero.train(games.TicTacToe(), 2, folder=tmp_path, **options).generations] == [
        0,
        4,
        8,
    ]


def test_the_command_trains_go_and_its_engine_takes_the_network(command, tmp_path, monkeypatch):
    monkeypatch.setitem(lessons.self_play.PRESETS, "go", {"games": 2, "blocks": 0, "width": 4, "opponents": ()})
    assert command("zero", "train", "go", "--size", "5x5", "--generations", 1, "--folder", tmp_path)[0] == 0
    status, output, _ = command("zero", "policy", tmp_path / "generation-0001.safetensors", "--json")
    assert (status, len(json.loads(output)["policy"])) == (0, 82)


def test_the_bundled_connect_four_network_is_strong(command):
    assert games.match(games.ConnectFour(), zero.Player("connect4", 16), "mcts:200", 10).score >= 0.7
    assert json.loads(command("zero", "play", "connect4", "--moves", "12121", "--json")[1])["moves"] == "121211"


def test_a_run_goes_on_only_from_its_own_start(tmp_path):
    game, folder = games.TicTacToe(), tmp_path / "runs/a"
    first, second = (each.network for each in zero.train(game, 1, **TINY).generations)
    for _ in range(2):
        zero.train(game, 1, folder=folder, start=first, **TINY)
    with pytest.raises(InputError, match="other settings"):
        zero.train(game, 1, folder=folder, start=second, **TINY)


def test_bad_settings_are_refused_before_the_first_move(command):
    assert "at most" in command("zero", "play", "connect4", "--simulations", 10**6)[2]
    path = Path(__file__).parent / "saved/generation-0001.safetensors"
    assert "one generation" in command("zero", "play", "--network", path, "--generation", 0)[2]
    assert "TicTacToe 3×3" in command("zero", "play", "connect4", "--network", path)[2]
