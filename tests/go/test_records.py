import io
import itertools
import tarfile
import zipfile
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sgfmill import sgf, sgf_moves

from tuiyan import InputError, go
from tuiyan.files import Source
from tuiyan.files.archives import members
from tuiyan.go import lookup

GAME = "(;SZ[9]KM[7.5]PB[{}]PW[{}]RE[B+R]{};B[ee];W[cf];B[gc])"


def read(text):
    return go.read_record(Source.from_text(text, "game.sgf"))


def sgfmill_stones(data):
    board, plays = sgf_moves.get_setup_and_moves(sgf.Sgf_game.from_bytes(data))
    for colour, point in plays:
        if point:
            board.play(*point, colour)
    return [[" bw".index(stone or " ") for stone in row] for row in reversed(board.board)]


@pytest.mark.parametrize(
    ("name", "length", "black"),
    [
        ("ca-gb2312", 2, "古力"),
        ("ca-shift-jis", 2, "井山 裕太"),
        ("ff1-long-names-9x9", 60, "hi"),
        ("ff4-example-collection", 13, None),
        ("fox", 151, "柯?"),
        ("gbk-undeclared-variations", 7, None),
        ("igs-handicap", 204, "player2"),
        ("kgs-handicap-passes", 299, "applefishB"),
        ("ogs-nested", 113, "bbb"),
        ("triple-ko", 172, "Sugiyama Chiyosaburo"),
        ("tygem-master", 277, "Chen Yaoye"),
        ("utf8-bom", 164, "Kitani Minoru"),
    ],
)
def test_real_files_open_and_are_written_back_whole(data, name, length, black):
    record = go.read_record(data / f"go/loose/{name}.sgf")
    assert (len(record.final.turns), record.details.get("PB"), record.fault) == (length, black, None)
    again = go.read_record(Source("", record.to_sgf()))
    assert (again.final, again.details) == (record.final, record.details)
    assert sgfmill_stones(record.to_sgf()) == record.final.stones.tolist()


def test_what_is_wrong_with_a_real_file_is_said(data):
    illegal, fox = (go.read_record(data / f"go/loose/{name}.sgf") for name in ("illegal-ko", "fox"))
    assert (len(illegal.final.turns), str(illegal.fault)[:8], "ko" in str(illegal.fault)) == (212, "Move 213", True)
    assert (fox.game.komi, fox.details["PW"], "not valid" in str(fox.remark)) == (7.5, "邬光亚", True)
    with pytest.raises(InputError, match="not standard SGF"):
        go.read_record(data / "go/loose/nihon-kiin-sjis-undeclared.sgf")
    assert "黑先" in go.read_record(data / "go/loose/gbk-undeclared-variations.sgf").to_sgf().decode()


@pytest.mark.parametrize("name", ["pro9", "pro19"])
def test_professional_games_replay_as_in_sgfmill(data, name):
    """The benchmark does all of them."""
    for member, _ in itertools.islice(members(Source.open(data / f"go/{name}.tar.xz"), (".sgf",)), 200):
        assert go.read_record(member).final.stones.tolist() == sgfmill_stones(member.data), member.name


@pytest.mark.parametrize(
    ("encoding", "declared", "names"),
    [
        ("gbk", "", ("聂卫平", "马晓春")),
        ("gbk", "CA[UTF-8]", ("聂卫平", "马晓春")),
        ("utf-8", "CA[gb2312]", ("聂卫平", "马晓春")),
        ("big5", "CA[Big5]", ("許功蓋", "周俊勳")),  # Each of the first three ends in a backslash.
        ("cp932", "CA[Shift_JIS]", ("十段表", "江戸")),
        ("utf-16", "", ("古力", "柯洁")),
    ],
)
def test_names_are_legible_however_the_file_was_saved(encoding, declared, names):
    record = go.read_record(Source("", GAME.format(*names, declared).encode(encoding)))
    assert (record.details["PB"], record.details["PW"], len(record.final.turns)) == (*names, 3)


@pytest.mark.parametrize(
    ("text", "komi"),
    [
        ("375", 7.5),
        ("3.75", 7.5),
        ("650", 6.5),
        ("6,5", 6.5),
        ("6目半", 6.5),
        ("黑贴3又3/4子", 7.5),
        ("2.5子", 5),
        ("-650", -6.5),
        ("．５", 0.5),
        ("", 0),
    ],
)
def test_komi_as_servers_write_it(text, komi):
    assert read(f"(;KM[{text}])").game.komi == komi


@pytest.mark.parametrize(
    ("text", "winner"),
    [
        ("W+0.5", 2),
        ("b+r", 1),
        ("Black resigns", 2),
        ("White wins by 2", 2),
        ("黑棋认输", 2),
        ("B played badly", None),
        ("黑中盘胜", 1),
        ("白胜3目", 2),
        ("Both lose", None),
        ("0", None),
    ],
)
def test_winners(text, winner):
    assert read(f"(;RE[{text}])").winner == winner


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not standard SGF"),
        ("(;B[aa];W[b", "cut short"),
        ("(;SZ[21])", "from 5 to 19"),
        ("(;SZ[9:13])", "square"),
        ("(;sz[9];b[cc])", "capitals"),
        ("(;GM[2])", "not a game of Go"),
        ("(;KM[lots])", "komi"),
        ("(;SZ[9]AB[zz])", "AB has a point"),
        ("(;AB[aa]AW[ab][ba])", "no liberty"),
    ],
)
def test_bad_files_are_named_with_the_cause(text, cause):
    with pytest.raises(InputError, match=f"game.sgf.*{cause}"):
        read(text)


@pytest.mark.parametrize(("rest", "cause"), [(";W[zz]", "Move 2"), (";W[aa]", "taken"), (";AW[cc];B[dd]", "by hand")])
def test_a_record_opens_up_to_its_fault(rest, cause):
    record = read(f"(;SZ[9];B[aa]{rest})")
    assert (record.final.turns, cause in str(record.fault)) == (((go.BLACK, 0),), True)


@given(st.text("(;)[]\\:BWASZKM9aet ", max_size=40))
def test_no_text_gives_anything_but_a_record_or_an_input_error(text):
    try:
        record = read(f"(;{text})")
    except InputError:
        return
    assert go.read_record(Source("", record.to_sgf())).final == record.final


def test_a_played_game_is_saved_with_awkward_names(tmp_path):
    game = go.Go(9, handicap=3)
    position = game.after("E5 pass D4")
    go.record_of(game, position, PB="a]b\\ 古", RE="W+R").save(tmp_path / "game.sgf")
    theirs = sgf.Sgf_game.from_bytes((tmp_path / "game.sgf").read_bytes())
    assert (theirs.get_player_name("b"), theirs.get_handicap(), theirs.get_winner()) == ("a]b\\ 古", 3, "w")
    assert go.read_record(tmp_path / "game.sgf").final.turns == position.turns


@pytest.mark.parametrize("kind", ["folder", "zip", "gz", "bz2", "xz", ""])
def test_collections(tmp_path, kind):
    files = {"a/1.sgf": GAME * 2, "棋/2.SGF": GAME, "bad.sgf": "(;", "notes.txt": "", "__MACOSX/._1.sgf": "x"}
    path = tmp_path / "games"
    if kind == "folder":
        for name, text in files.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_text(text.replace("{}", ""))
    elif kind == "zip":
        with zipfile.ZipFile(path, "w") as archive:
            for name, text in files.items():
                archive.writestr(name, text.replace("{}", ""))
    else:
        with tarfile.open(path, f"w:{kind}") as archive:
            for name, text in files.items():
                (entry := tarfile.TarInfo(name)).size = len(content := text.replace("{}", "").encode())
                archive.addfile(entry, io.BytesIO(content))
    skipped = []
    assert [record.name for record in go.read_records(path, skipped)] == ["a/1.sgf", "a/1.sgf", "棋/2.SGF"]
    assert ["bad.sgf" in str(error) for error in skipped] == [True]
    if kind in ("zip", "xz"):
        path.write_bytes(path.read_bytes()[:150])
        with pytest.raises(InputError, match="damaged"):
            list(go.read_records(path, []))


def test_lookup_agrees_with_comparing_every_board(data):
    records, index = list(go.read_records(data / "go/pro9.tar.xz")), go.Index.of(data / "go/pro9.tar.xz")
    for asked in (
        records[0].final.before(0),
        records[5].final.before(1),
        records[9].final.before(3),
        records[7].final.before(30),
    ):
        expected = Counter()
        for record in records:
            for ply in (
                ply for ply in range(len(asked.turns) - 2, len(asked.turns) + 3) if 0 <= ply <= len(record.final.turns)
            ):
                other = record.final.before(ply)
                if other.mover == asked.mover and any(
                    (go.turned(other.stones, n) == asked.stones).all() for n in range(8)
                ):
                    expected.update(games=1, wins=record.winner == asked.mover, decided=record.winner is not None)
                    break
        assert index.lookup(asked).total._asdict() == dict(expected)
    lookup._latest.clear()
    assert go.Index.of(data / "go/pro9.tar.xz").lookup(asked) == index.lookup(asked)


def test_next_moves_are_turned_to_fit_and_alike_ones_are_joined(tmp_path):
    (tmp_path / "a.sgf").write_text("(;SZ[9]RE[W+1];B[cd];W[gg])(;SZ[9]RE[B+1];B[fc];W[cg])(;SZ[13];B[cd];W[aa])")
    game, index = go.Go(9), go.Index.of(tmp_path)
    assert {game.name(None, move): tuple(each) for move, each in index.lookup(game.after("C6")).moves.items()} == {
        "G3": (1, 2, 2)
    }
    assert [game.name(None, move) for move in index.lookup(game.start()).moves] == ["G6"]
    (tmp_path / "b.sgf").write_text("(;SZ[9];B[cd])")
    assert go.Index.of(tmp_path).lookup(game.after("C6")).total == (1, 2, 3)


def test_a_game_that_is_cut_off_does_not_cost_the_others():
    skipped = []
    assert len(list(go.read_records(Source.from_text("(;B[aa])(;B[bb])(;B[cc];W[d"), skipped))) == 2
    assert ["Game 3" in str(error) for error in skipped] == [True]


@pytest.mark.parametrize(
    "data", [b"(;SZ[9];B[aa];W[bb]B[cc];W[dd])", b"(;CA[utf-7]SZ[9]PB[\xff+2AA-];B[aa];W[bb];B[cc];W[dd])"]
)
def test_a_malformed_game_that_opens_is_saved_with_the_same_moves(write, data):
    record = go.read_record(write(data, "odd.sgf"))
    assert [move for _, move in record.final.turns] == [0, 10, 20, 30]
    assert go.read_record(write(record.to_sgf(), "saved.sgf")).final == record.final
