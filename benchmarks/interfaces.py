"""Every lesson through Python, the command and the lab: its example, and inputs that nothing was tuned to.

Words after a section's name choose lessons: `python benchmarks/interfaces.py large search "text ngram"`.
"""

import contextlib
import json
import os
import sys
import tempfile
import time
from pathlib import Path

import httpx
from harness import COMMAND, duration, main, run_command, running_lab
from workloads import WORKLOADS

from tuiyan import lessons
from tuiyan.files import Source
from tuiyan.lab.uploads import MOST_UPLOAD_BYTES

# A child's peak memory starts from its parent's, so a small process stands between.
STOPWATCH = """
import resource, subprocess, sys, time
began = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""
WANTED = [word for word in sys.argv[1:] if word not in ("examples", "large")]
COLUMNS = ["Python", "command", "first run", "lab", "peak MB"]


def settled(run, seconds=1.5):
    """The best time. A slow first call may have been importing or compiling, so there is always a second."""
    times = []
    while len(times) < 2 or (len(times) < 6 and sum(times) < seconds):
        began = time.perf_counter()
        run()
        times.append(time.perf_counter() - began)
    return min(times)


def in_python(lesson, settings):
    def run():
        values = {
            name: Source.open(each) if isinstance(each, Path) else lesson.fields[name].read(str(each))
            for name, each in settings.items()
        }
        assert not lesson.run(**values).at_limit

    return settled(run)


def as_command(lesson, settings):
    """Seconds on an empty cache, then seconds and megabytes on a warm one."""
    words = [
        str(each) if lesson.fields[name].about.positional else f"{lesson.fields[name].flag}={each}"
        for name, each in settings.items()
    ]
    arguments = [sys.executable, "-c", STOPWATCH, *COMMAND, lesson.chapter, lesson.name, *words]
    arguments += ["--steps"] * bool(lesson.serve and not settings)
    with tempfile.TemporaryDirectory() as cache:
        first, kept = map(float, run_command(arguments, TUIYAN_CACHE=cache).split()), set(Path(cache).iterdir())
        again = map(float, run_command(arguments, TUIYAN_CACHE=cache).split())
        if more := set(Path(cache).iterdir()) - kept:
            print("Compiled again on the second run:", *more)
        for file in Path(cache).iterdir():  # So that Python and the lab need not compile it again.
            file.replace(Path(os.environ["TUIYAN_CACHE"], file.name))
    return next(first), *again


def in_lab(client, lesson, settings):
    """From the upload to the last byte of the working. None where the lab's limits refuse the size."""
    if any(each.stat().st_size > MOST_UPLOAD_BYTES for each in settings.values() if isinstance(each, Path)):
        return None
    for name, each in settings.items():
        if (most := lesson.fields[name].about.lab_most) and each > most:
            return None

    def run():
        sent = {name: str(each) for name, each in settings.items() if not isinstance(each, Path)}
        for name in settings.keys() - sent.keys():
            kept = client.post("/api/upload", params={"name": settings[name].name}, content=settings[name].read_bytes())
            sent |= {name if key == "text" else f"{name}.{key}": value for key, value in kept.json().items()}
        reply = client.post("/api/run", json={"lesson": f"{lesson.chapter}/{lesson.name}", "settings": sent})
        assert "working" in (last := json.loads(reply.content.splitlines()[-1])), last

    return settled(run)


@contextlib.contextmanager
def bench():
    """A folder for inputs, and a client of the lab. The user's own cache is left alone."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["TUIYAN_CACHE"] = tempfile.mkdtemp(dir=folder)
        with running_lab() as address:
            origin = address.partition("/?")[0]
            with httpx.Client(base_url=origin, headers={"Origin": origin}, timeout=None, trust_env=False) as client:
                client.get(address)
                yield Path(folder), client


def measure(client, lesson, settings):
    first, command, peak = as_command(lesson, settings)
    times = [in_python(lesson, settings), command, first, in_lab(client, lesson, settings)]
    return dict(zip(COLUMNS, [*times, peak], strict=True))


def is_wanted(name):
    return not WANTED or any(name.startswith(word) for word in WANTED)


def print_row(name, row):
    spellings = {"peak MB": "{:.0f}".format, "growth": "{:.1f}".format}
    cells = ["" if value is None else spellings.get(column, duration)(value) for column, value in row.items()]
    print(f"{name:<50}", *(f"{cell:>10}" for cell in cells), flush=True)


def rank(title, figures):
    worst = sorted(figures, key=figures.get, reverse=True)[:5]
    print(f"{title}:", "; ".join(f"{name} {figures[name]:.3g}" for name in worst))


def rank_gaps(rows):
    for column in ("command", "lab"):
        gaps = {name: row[column] - row["Python"] for name, row in rows.items() if row[column]}
        rank(f"Seconds that the {column} adds", gaps)
    rank("Seconds that the first run adds", {name: row["first run"] - row["command"] for name, row in rows.items()})


def examples():
    """each lesson with no input; the lab also records and draws the working"""
    rows = {}
    print(" " * 50, *(f"{column:>10}" for column in COLUMNS))
    with bench() as (_, client):
        for chapter in lessons.CHAPTERS:
            for lesson in lessons.lessons_in(chapter).values():
                if is_wanted(name := f"{chapter} {lesson.name}"):
                    rows[name] = measure(client, lesson, {})
                    print_row(name, rows[name])
    rank_gaps(rows)


def large():
    """generated inputs; growth is Python's time over its time on a tenth of the input"""
    rows = {}
    print(" " * 50, *(f"{column:>10}" for column in [*COLUMNS, "growth"]))
    with bench() as (folder, client):
        for task, what, size, make in WORKLOADS:
            if is_wanted(task):
                lesson, name = lessons.find(*task.split()), f"{task}: {size:,} {what}"
                row = rows[name] = measure(client, lesson, written(make(size), folder))
                row["growth"] = row["Python"] / in_python(lesson, written(make(size // 10), folder))
                print_row(name, row)
    rank_gaps(rows)
    rank("Growth", {name: row["growth"] for name, row in rows.items()})


def written(settings, folder):
    """With each Source as a file in `folder`."""
    files = {name: each for name, each in settings.items() if isinstance(each, Source)}
    for each in files.values():
        (folder / each.name).write_bytes(each.data)
    return settings | {name: folder / each.name for name, each in files.items()}


if __name__ == "__main__":
    sys.argv[1:] = [word for word in sys.argv[1:] if word not in WANTED]
    main([examples, large])
