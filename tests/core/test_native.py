import os
import subprocess
import sys

import pytest

from tuiyan import InputError, native, search
from tuiyan.core.storage import cache_folder, load_cached, save_cached, write_atomically

PROGRAM = """
import helper
from tuiyan import native, search

@native
class Count(search.Problem):
    start = 0
    def actions(self, state): return range(1, 3)
    def result(self, state, action): return state + action
    def is_goal(self, state): return reached(state)

from helper import reached
print(search.breadth_first(Count(), engine="compiled").cost)
"""


def test_a_second_process_reuses_the_code_until_a_helper_in_another_file_changes(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)

    def run(goal):
        (tmp_path / "helper.py").write_text(f"def reached(state): return state == {goal}\n")
        environment = os.environ | {"TUIYAN_CACHE": str(tmp_path / "cache")}
        done = subprocess.run([sys.executable, "-B", "program.py"], cwd=tmp_path, env=environment, capture_output=True)
        assert not done.stderr
        return int(done.stdout), {file.name: file.stat().st_mtime_ns for file in (tmp_path / "cache").iterdir()}

    first = run(10)
    assert first[0] == 5
    assert run(10) == first
    assert run(40)[0] == 20


def test_a_native_class_that_cannot_be_compiled_is_named_as_the_cause():
    @native
    class Wordy(search.Problem):
        start = 0

        def actions(self, state):
            return range(2)

        def result(self, state, action):
            return int(os.environ["STEP"])

        def is_goal(self, state):
            return False

    with pytest.raises(InputError, match="cannot be compiled"):
        search.breadth_first(Wordy(), engine="compiled")


def test_a_damaged_cache_file_counts_as_missing(tmp_path, monkeypatch):
    monkeypatch.setenv("TUIYAN_CACHE", str(tmp_path))
    save_cached("entry", b"content")
    assert load_cached("entry") == b"content"
    (cache_folder() / "entry").write_bytes((cache_folder() / "entry").read_bytes().replace(b"c", b"k"))
    assert load_cached("entry") is None


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path):
    file = tmp_path / "page.html"
    file.write_text("old")
    with pytest.raises(TypeError):
        write_atomically(file, b"new", None)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_the_optimiser_keeps_the_dices_overflow():
    """Bounds checks hide what it would do, so this runs without them."""
    script = (
        "from tuiyan import rl\n"
        "a, b = (rl.train('Taxi', episodes=30, epsilon=0.5, engine=e) for e in ('python', 'compiled'))\n"
        "assert (a.q == b.q).all()"
    )
    subprocess.run([sys.executable, "-c", script], env=os.environ | {"NUMBA_BOUNDSCHECK": "0"}, check=True)


FINGERPRINTS = """
import importlib, inspect, pathlib, re, tuiyan
from tuiyan.core.fingerprint import fingerprint

root = pathlib.Path(tuiyan.__file__).parent
for file in root.rglob("*.py"):
    if re.search(r"@native|compiled\\(|runner\\(", text := file.read_text("utf-8")) and "torch" not in text:
        module = importlib.import_module(".".join(file.relative_to(root.parent).with_suffix("").parts))
        for value in vars(module).values():
            for each in vars(value).values() if inspect.isclass(value) else [value]:
                if inspect.isfunction(each) and each.__module__.startswith("tuiyan."):
                    print(each.__qualname__, fingerprint([each]))
"""


def test_no_name_in_the_cache_depends_on_the_process():
    """Or that kernel would be compiled on every run, and leave another file each time."""
    first, second = (
        subprocess.check_output([sys.executable, "-c", FINGERPRINTS], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "12"
    )
    assert b"Maze.describe" in first
    assert not set(first.splitlines()) ^ set(second.splitlines())
