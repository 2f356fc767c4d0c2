import io
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sgfmill import sgf

from tuiyan import InputError, go
from tuiyan.go.clock import Clock
from tuiyan.go.explain.goban import Goban
from tuiyan.go.matches import play_match
from tuiyan.go.opponents import Ours, Plain, Program, gnu_go
from tuiyan.lessons.go import gtp, learn
from tuiyan.lessons.go.options import EXAMPLES

# White's stone at B6 is dead. So is Black's at H2.
FINISHED = "...XO.... " * 3 + ".O.XO.... " + "...XO.... " * 3 + "...XO..X. ...XO...."
SEKI = ".OOO.XO XXXXXXO OOOOOOO .O.O.O. OOOOOOO XXXXXXX .X.X.X."


def drawn(picture, mover=go.BLACK):
    marks = picture.replace(" ", "")
    black, white = (tuple(n for n, mark in enumerate(marks) if mark == own) for own in "XO")
    return go.Position(len(picture.split()), black, white, mover=mover)


def names(game, moves):
    return {game.name(None, move) for move in moves}


def test_dead_stones_are_taken_off_and_a_seki_is_left():
    game = go.Go(9)
    count = go.settle(game, drawn(FINISHED))
    assert (names(game, count.dead), count.result) == ({"B6", "H2"}, "W+16.5")
    count = go.settle(go.Go(7, 0), drawn(SEKI))
    assert (count.dead, len(count.seki), count.black, count.white, count.is_finished) == ((), 10, 21, 26, True)


def test_a_real_game_gets_its_published_result(data):
    record = go.read_record(data / "go/loose/kgs-handicap-passes.sgf")
    assert go.settle(record.game, record.final).result == "W+6.5"


def test_interpreted_and_compiled_searches_are_the_same():
    game = go.Go(5)
    found = [go.Engine(game, 120, engine=way).analyse(game.after("C3 B3")) for way in ("python", "compiled")]
    assert found[0] == found[1]
    assert (found[0].ownership == found[1].ownership).all()


def test_it_finds_the_vital_point_for_either_side():
    game, picture = go.Go(7, 0.5), "...OX.. OOOOX.. XXXXX.. XXXXXXX OOOOOOO ....... .O...O."
    for mover in (go.BLACK, go.WHITE):
        found = go.Engine(game, 3000).analyse(drawn(picture, mover))
        assert (game.name(None, found.move), found.win_rate > 0.8) == ("B7", True)


def test_it_passes_when_all_is_settled_and_resigns_when_all_is_lost():
    game, settled = go.Go(7, 0.5), drawn(SEKI, go.WHITE)
    found = go.Engine(game, 1000).analyse(settled)
    assert (found.move, found.resigns) == (game.pass_move, False)
    assert go.Engine(game, 1000).analyse(drawn(SEKI)).move == game.pass_move
    assert go.Engine(go.Go(7, 30), 1000).analyse(drawn(SEKI)).resigns
    early = go.Engine(go.Go(9), 1000).analyse(go.Go(9).after("E5 C3 pass"))
    assert (early.move != 81, early.resigns) == (True, False)


def test_the_tree_is_kept_shared_out_and_capped():
    game = go.Go(9)
    engine = go.Engine(game, 3000)
    line = engine.analyse(game.start()).candidates[0].line
    assert sum(each.visits for each in engine.analyse(game.after(line[:2]), 1).candidates) > 5
    assert go.Engine(game, 501, threads=2).analyse(game.start()).simulations == 501
    capped = go.Engine(game, 10**6, memory_limit=1).analyse(game.start())
    assert (capped.nodes * 48 <= 2**20, "memory" in str(capped.reason)) == (True, True)


def test_it_beats_plain_mcts():
    played = play_match(go.Go(7), lambda g, s: Ours(g, s, simulations=200), lambda g, s: Plain(g, s, 200), 6, threads=2)
    assert sum(each.result for each in played) >= 5


def test_learned_weights_predict_and_are_kept(data, tmp_path):
    learned = go.learn_weights(go.read_records(data / "go/pro9.tar.xz"))
    assert learned.accuracies[0] > 0.2
    learned.weights.save(tmp_path / "weights.safetensors")
    assert (go.Weights.load(tmp_path / "weights.safetensors").values == learned.weights.values).all()


def test_weights_of_format_1_open():
    weights = go.Weights.load(Path(__file__).parent / "saved/weights-1.safetensors")
    game = go.Go(9)
    found = go.Engine(game, 1, weights=weights).analyse(game.after("E5 E4 H8 D5 B2 F5"))
    assert game.name(None, found.move) == "E6"


def dialogue(text, **options):
    replies = io.BytesIO()
    go.Session(200, **options).serve(io.BytesIO(text if isinstance(text, bytes) else text.encode()), replies)
    return replies.getvalue().decode().split("\n\n")[:-1]


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("# nothing\n\n \t\r\n7\tprotocol_version # why\r\n", "=7 2"),
        ("3 frobnicate", "?3 unknown command"),
        ("known_command undo", "= true"),
        ("boardsize 25", "? unacceptable size"),
        ("boardsize nine", "? syntax error"),
        ("komi nan", "? syntax error"),
        ("play b", "? syntax error"),
        ("play red A1", "? syntax error"),
        ("boardsize 9\nplay b T19", "? illegal move"),
        ("play B d4\nplay white D4", "? illegal move"),
        ("play b D4\nplay b D5\nundo\nundo\nundo", "? cannot undo"),
        ("boardsize 9\nfixed_handicap 5", "= C3 G7 C7 G3 E5"),
        ("boardsize 8\nfixed_handicap 5", "? invalid number of stones"),
        ("play b D4\nfixed_handicap 2", "? board not empty"),
        ("set_free_handicap D4 D4", "? bad vertex list"),
        ("loadsgf missing.sgf", "? cannot load file"),
        ("boardsize 5\nkomi 0.5\nplay b C3\nplay b C2\nplay b C4\nplay b B3\nplay w A1\nfinal_score", "= B+24.5"),
        ("boardsize 5\nplay b C3\nplay b C2\nplay b C4\nplay b B3\nplay w A1\nfinal_status_list dead", "= A1"),
        ("quit\nname", "= "),
        (b"x" * 300_000 + b"\n\xff\nname", "= tuiyan"),
    ],
    ids=range(20),
)
def test_gtp_replies(text, last):
    assert dialogue(text)[-1] == last


WORDS = [*go.Session().commands, "b", "W", "5", "0", "2", "24", "-1", "1e999", "A1", "c3", "pass", "dead", "９", "\0"]


@given(st.lists(st.lists(st.sampled_from([w for w in WORDS if w != "quit"]), min_size=1, max_size=4), max_size=12))
def test_every_gtp_command_gets_one_reply(lines):
    commands = ["boardsize 5", *(f"{n} " + " ".join(words) for n, words in enumerate(lines))]
    assert [reply.split()[0][1:] for reply in dialogue("\n".join(commands))[1:]] == list(map(str, range(len(lines))))


def test_gtp_loads_a_record_but_not_in_the_lab(write):
    path = write("(;SZ[9];B[ee];W[cc];B[gg])", "game.sgf")
    assert dialogue(f"loadsgf {path} 2\nplay w C7\nplay b E5") == ["= white", "= ", "? illegal move"]
    assert gtp(type(EXAMPLES).from_text(f"loadsgf {path}")).result["replies"] == ["? unknown command"]


@pytest.mark.parametrize("settings", [(60, 0, 0), (10, 30, 10), (0, 5, 1)])
def test_the_clock_never_runs_out(settings):
    clock, position, spent = Clock(*settings), go.Go(9).start(), 0
    for _ in range(60):
        seconds = clock.allowance(position) + 0.05
        assert seconds < clock.left + (0 if clock.stones_left else clock.period)
        clock.spend(seconds)
        spent += seconds
    assert spent > 30


def test_a_game_against_gnu_go(command, tmp_path):
    if not (shutil.which("gnugo") or Path("/usr/games/gnugo").exists()):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("GNU Go is not installed")
    arguments = "--size", 7, "--games", 1, "--simulations", 2000, "--komi", 0.5, "--save", tmp_path / "games.sgf"
    status, output, _ = command("go", "match", "--opponent", shlex.join(gnu_go()), *arguments, "--json")
    assert (status, json.loads(output)["results"], json.loads(output)["disputed"]) == (0, [1], [])
    assert go.read_record(tmp_path / "games.sgf").details["PW"] == "GNU Go"


def test_the_command_speaks_gtp_on_its_pipes():
    done = subprocess.run(
        [sys.executable, "-m", "tuiyan", "go", "gtp", "--simulations", "3"],
        input=b"boardsize 5\n1 genmove b\n",
        capture_output=True,
    )
    assert (done.returncode, done.stdout[:7], done.stderr) == (0, b"= \n\n=1 ", b"")


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("", "has stopped"),
        ("print('hello')", "not GTP"),
        ("print('? no\\n', flush=True); input()", "refused"),
        ("input(); input()", "no reply"),
    ],
)
def test_a_broken_opponent_is_named(script, cause):
    with pytest.raises(InputError, match=cause):
        Program(go.Go(9), [sys.executable, "-c", script], patience=1 if "no" in cause else 60)


def test_an_illegal_move_forfeits():
    script = "import sys\nfor line in sys.stdin: print('= A1\\n', flush=True)"
    [played] = play_match(
        go.Go(5), lambda g, s: Ours(g, s, simulations=5), lambda g, s: Program(g, [sys.executable, "-c", script]), 1
    )
    assert played.record.details["RE"] == "B+F"


def test_review_finds_the_blunder_and_keeps_what_the_file_had(command, write, tmp_path):
    position = drawn("...OX.. OOOOX.. XXXXX.. XXXXXXX OOOOOOO ....... .O...O.")
    start = go.record_of(go.Go(7, 0.5), position).to_sgf().decode().strip()[:-1]
    path = write(start + "(;B[gb]C[我的想法];W[ba])(;B[aa]))", "game.sgf")
    status, output, _ = command("go", "review", path, "--save", tmp_path / "out.sgf", "--json")
    [mistake] = json.loads(output)["mistakes"]
    assert (status, mistake["number"], mistake["better"][0]) == (0, 1, 1)
    played, old, better = sgf.Sgf_game.from_bytes((tmp_path / "out.sgf").read_bytes()).get_root()
    assert played.get("C").startswith("我的想法\n\ntuiyan: Black's win rate")
    assert (old.get_move(), better.get_move()) == (("b", (6, 0)), ("b", (6, 1)))
    assert "overwritten" in command("go", "review", path, "--save", path)[2]


def test_playing_in_a_terminal(command, monkeypatch, tmp_path):
    monkeypatch.setattr("sys.stdin", io.StringIO("c3\nZ9\nundo\nb2\nresign\n"))
    status, output, errors = command("go", "play", "--size", 5, "--simulations", 50, "--save", tmp_path / "game.sgf")
    assert (status, "Wins/visits" in output, "Black resigns" in output, "not a point" in errors) == (
        0,
        True,
        True,
        True,
    )
    record = go.read_record(tmp_path / "game.sgf")
    assert (len(record.final.turns), record.final.stones[3, 1], record.winner) == (2, go.BLACK, go.WHITE)
    assert np.count_nonzero(record.final.stones) == 2


def test_a_seki_with_an_eye_each(write):
    record = go.read_record(
        write("(;SZ[9]KM[15.5]AB[ba][ab][bb][cb][ga][gb][dc:gc][dd:di]AW[da][fa][db:fb][ac:cc][cd:ci])")
    )
    count = go.settle(record.game, record.final)
    assert (count.result, count.dead, len(count.seki)) == ("B+10.5", (), 9)  # As GNU Go counts it.


def test_a_gap_in_a_border_does_not_forfeit_the_territory():
    count = go.settle(go.Go(7, 0), drawn(".X.XO.O XXXXOOO .X.XO.O XX.XOOO ...XO.. X...O.O .X.XOOO"))
    assert (count.black >= 26, count.is_closed, count.is_finished) == (True, False, False)


def test_a_saved_game_is_never_overwritten_but_can_be_gone_on_with(command, monkeypatch, tmp_path):
    path, quick = tmp_path / "game.sgf", ("--simulations", 5, "--json")
    assert command("go", "play", "--size", 5, "--moves", "C3 B2 D4 B3", "--save", path, *quick)[0] == 0
    before = path.read_bytes()
    for task in (["play", "--size", 5], ["match"], ["review"]):
        assert "already there" in command("go", *task, "--save", path, *quick)[2]
    assert path.read_bytes() == before
    assert command("go", "play", "--from", path, "--moves", "C2", "--save", path, *quick)[0] == 0
    assert len(go.read_record(path).final.turns) == 6


def test_the_shapes_that_are_drawn_can_stand_on_a_board():
    walls = [
        sum(cell.look.at() == "wall" for cell in board.cells.values()) for board in learn().working.scenes[0].boards
    ]
    assert set(walls) <= {0, 3, 5}


def test_a_star_point_can_be_clicked_on_its_dot():
    goban = Goban(9)
    goban.offer([40, 41])
    targets = [shape.handle.target for shape in goban.draw("en").shapes if shape.handle]
    assert sorted(targets) == ["move 40", "move 40", "move 41"]
