import os
from pathlib import Path

import numpy as np
import pytest

from tuiyan import go, zero
from tuiyan.lessons import zero as lessons
from tuiyan.lessons.go.options import EXAMPLES
from tuiyan.zero import go_senses
from tuiyan.zero.explain import opinion
from tuiyan.zero.imitation import Played, Positions


def test_a_replayed_example_is_the_position_before_its_move():
    record, senses = go.read_record(EXAMPLES), go_senses.GoSenses(go.Go(9))
    played = Played(record.final.before(0), np.array(record.final.turns, np.int16), record.winner, 7.5)
    planes, moves, outcomes = Positions([played, played], senses).examples(np.array([21, len(played.turns) + 20]))
    for ply, own, move, outcome in zip((21, 20), planes, moves, outcomes, strict=True):
        position = record.final.before(ply)
        assert (own == senses.planes([position])[0]).all()
        assert (move, outcome) == (record.final.turns[ply][1], record.winner == position.mover)
        assert ((own[0] > 0) == (position.stones == position.mover)).all()
        assert np.flatnonzero(own[go_senses.LEGAL]).tolist() == list(record.game.moves(position))[:-1]
        assert own[go_senses.CHANGES].ravel()[record.final.turns[ply - 1][1]]


def test_it_learns_professionals_moves(data):
    found = zero.imitate(go.read_records(data / "go/pro9.tar.xz"), 20_000, blocks=2, width=24)
    assert found.scores["moves"] > 0.3


def test_at_one_simulation_the_engine_plays_the_policys_first_choice(command, write, tmp_path):
    network, record = lessons.records._tiny(), go.read_record(EXAMPLES)
    game, engine = record.game, go.Engine(record.game, 1, rule=zero.Guided(network))
    positions = [record.final.before(ply) for ply in range(0, 30, 3)]
    choices = [next(iter(opinion(network, game, position)[0])) for position in positions]
    assert [engine.analyse(position).move for position in positions] == choices
    assert [go.Engine(game, 1).analyse(position).move for position in positions] != choices
    network.save(path := tmp_path / "network.safetensors")
    output = command("go", "gtp", write("boardsize 9\ngenmove b"), "--network", path, "--simulations", 1)[1]
    assert f"= {game.name(None, choices[0])}" in output


class Biased(zero.Network):
    """Even priors, and sure that whoever has the top left corner wins."""

    def evaluate(self, planes):
        return np.ones((len(planes), 26)), (planes[:, 0, 0, 0] / 255 - planes[:, 1, 0, 0] / 255)


@pytest.mark.parametrize(("mix", "takes_it"), [(1, True), (0, False)])
def test_the_mix_says_how_far_the_value_is_trusted(mix, takes_it):
    game = go.Go(5)
    rule = zero.Guided(Biased.new(go_senses.GoSenses(game), 0, 2), mix)
    assert (go.Engine(game, 6000, rule=rule).analyse(game.start()).move == 0) == takes_it


def test_policy_gradient_beats_the_network_that_it_began_as():
    assert lessons.improve(updates=40).result["share"] > 0.6


def test_a_network_of_format_1_opens():
    path, game = Path(__file__).parent / "saved/network-1.safetensors", go.Go(9)

    def answers(network):
        policy, value = opinion(network, game, game.after("E5 C4 D3 C3 pass"))
        return [value, *(policy[move] for move in sorted(policy))]

    if os.environ.get("TUIYAN_ADD_SAMPLES") and not path.exists():
        (network := zero.imitate(go.read_records(EXAMPLES), 4000, blocks=1, width=6).model).save(path)
        np.savetxt(path.with_suffix(".txt"), answers(network), "%.4f")
    np.testing.assert_allclose(answers(zero.load(path)), np.loadtxt(path.with_suffix(".txt")), atol=1e-3)


def test_the_bundled_go_network_knows_its_openings(command):
    game = go.Go(19)
    policy = opinion(zero.load("go"), game, game.start())[0]
    assert all(min(at, 18 - at) in (2, 3) for at in divmod(max(policy, key=policy.get), 19))
    assert command("go", "play", "--size", 19, "--guided", "--simulations", 8, "--moves", "Q16", "--json")[0] == 0
