import dataclasses
import functools
import json
import os
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tuiyan import lessons
from tuiyan.core.language import LANGUAGES

ROADS = "起点,终点,距离\n北京,天津,1\n北京,石家庄,3\n天津,石家庄,1\n天津,济南,6\n石家庄,济南,3\n"
TASKS = [(chapter, name) for chapter in lessons.CHAPTERS for name in lessons.lessons_in(chapter)]


@pytest.mark.parametrize("task", TASKS, ids=" ".join)
def test_every_task_runs_its_example_in_every_language(command, task, monkeypatch):
    if task[0] in ("go", "neural", "zero") or task[1] in (
        "write",
        "translate",
        "detect",
    ):  # Their examples take seconds, and are the same in every language.
        lesson = lessons.find(*task)
        report = lesson.run(record=True)
        again = functools.wraps(lesson.run)(lambda **values: report)
        monkeypatch.setattr(lessons, "find", lambda *names: dataclasses.replace(lesson, run=again))
    outputs = [command(*task, "--steps", "--lang", language) for language in LANGUAGES]
    assert [(status, errors) for status, _, errors in outputs] == [(0, "")] * 3
    assert len({output for _, output, _ in outputs}) == 3
    assert isinstance(json.loads(command(*task, "--json")[1]), dict)
    with pytest.raises(SystemExit, match="0"):
        command(*task, "--help", "--lang", "zh-Hans")


def test_json_holds_the_results_fields_and_nothing_else(command, write):
    status, output, _ = command(
        "search", "route", write(ROADS, encoding="gbk"), "--from", "北京", "--to", "济南", "--json"
    )
    found = json.loads(output)
    assert (status, found["status"], found["cost"], found["states"]) == (
        0,
        "solved",
        5,
        ["北京", "天津", "石家庄", "济南"],
    )


def test_the_nearest_of_several_goals(command):
    found = json.loads(
        command("search", "route", "--from", "北京", "--to", "台北，哈尔滨", "--to", "拉萨", "--json")[1]
    )
    assert found["states"] == ["北京", "沈阳", "哈尔滨"]


def test_values_may_begin_with_a_minus_or_be_fractions(command):
    assert json.loads(command("basics", "slope", "-x^2", "--at", "-3/2", "--json")[1])["slope"] == 3
    assert command("basics", "matrix", "--vector", "-1,2") == command("basics", "matrix", "--vector=-1,2")
    assert command("learn", "neighbours", "-k", 3) == command("learn", "neighbours", "--k", 3)


def test_exit_statuses(command):
    assert command("search", "puzzle", "123/456/870")[0] == 0
    assert command("search", "puzzle", "867/254/301", "--node-limit", "5")[0] == 3


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("serch route", "Did you mean search?"),
        ("search route --from 北京 --to 济男", "济南"),
        ("search route missing.csv", "missing.csv: there is no such file"),
        ("search route --algoritm astar", "--algorithm"),
        ("search route -steps", "--steps"),
        ("basics bayes --prior 1/0", "must be a number"),
        ("search route --algorithm best", "must be one of"),
        ("search route --time-limit soon", "must be a number"),
        ("search route --from", "expected one argument"),
        ("learn rules --length 99999999999999999999", "max_len"),
        ("search maze --from 1", "two whole numbers"),
        ("search puzzle 2 8 3", "Put quotes"),
        ("search river --boat -1", "at least 1"),
        ("search river --lang fr", "must be one of"),
        ("search river --html no/such/folder.html", "cannot be written"),
    ],
)
def test_bad_input_gets_one_line(command, arguments, words):
    status, output, errors = command(*arguments.split())
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert words in errors


def test_the_page_never_replaces_a_file_of_another_kind(command, write):
    roads = write(ROADS)
    assert command("search", "route", "--html", roads)[0] == 2
    assert roads.read_text("utf-8") == ROADS


def test_a_scenario_file_finds_its_map(command, write):
    write("type octile\nheight 2\nwidth 3\nmap\n.@.\n...\n", "tiny.map")
    scenarios = write(
        "version 1\n0\tmaps/tiny.map\t3\t2\t0\t0\t2\t0\t4\n0\ttiny.map\t3\t2\t0\t0\t0\t1\t7\n", "tiny.scen"
    )
    assert "Solved 2 of 2 scenarios; 1 have the published length" in command("search", "maze", scenarios)[1]
    assert "Cost 4," in command("search", "maze", scenarios, "--scenario", "1")[1]


def test_homework_imports_nothing_heavy(write):
    program = "import sys, tuiyan.cli; tuiyan.cli.main(sys.argv[1:]); print(*sys.modules, file=sys.stderr)"
    arguments = ["search", "route", write(ROADS), "--from", "北京", "--to", "济南", "--steps"]
    done = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, check=True)
    modules = set(done.stderr.decode().split())
    assert "tuiyan.search" in modules
    assert not modules & {"numba", "scipy", "pandas", "sklearn", "matplotlib", "torch", "starlette"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_stops_compiled_work():
    program = """
import os, signal, sys, tuiyan.cli
from tuiyan.core.progress import listening
signal.signal(signal.SIGINT, signal.default_int_handler)
with listening(lambda progress: "expanded" in str(progress.message) and print(flush=True)):
    sys.exit(tuiyan.cli.main(sys.argv[1:]))
"""
    board = "14 10 6 0/4 9 1 8/2 3 5 11/12 13 7 15"
    arguments = ["search", "puzzle", board, "--heuristic", "misplaced", "--time-limit", "inf"]
    with subprocess.Popen(
        [sys.executable, "-c", program, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == (b"Stopped.\n", 130)


def test_the_wheel_works_outside_the_checkout(tmp_path, write):
    build = [
        sys.executable,
        "-m",
        "build",
        "--wheel",
        "--no-isolation",
        "--outdir",
        tmp_path,
        Path(__file__).parents[2],
    ]
    subprocess.run(build, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    assert (tmp_path / "site" / "tuiyan" / "py.typed").exists()

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        return subprocess.check_output([sys.executable, *arguments], cwd=tmp_path, env=environment).decode()

    assert str(tmp_path) in run("-c", "import tuiyan; print(tuiyan.__file__)")
    route = ["-m", "tuiyan", "search", "route", "--from", "北京", "--to", "济南", "--lang", "zh-Hans"]
    output = run(*route, write(ROADS, encoding="gbk"), "--steps", "--html", "page.html")
    assert "路径：北京 → 天津 → 石家庄 → 济南。" in output
    assert "OPEN 表与 CLOSED 表" in output
    assert "石家庄" in (tmp_path / "page.html").read_text("utf-8")
    assert "路径：北京 → 济南。" in run(*route)
