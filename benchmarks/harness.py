"""What the benchmarks share: the data folder, timing beside peers, and the printed table."""

import contextlib
import math
import os
import platform
import subprocess
import sys
import time
from pathlib import Path

DATA = Path(os.environ.get("TUIYAN_DATA") or Path(__file__).parents[2] / "shared" / "data")
COMMAND = [sys.executable, "-m", "tuiyan"]
LEAST_TURN = 0.1  # Seconds. A short call is repeated, or it would be timed on the other side's caches and threads.


def race(contenders, rounds=5, seconds=6.0):
    """Each contender's best time and its answer. They take turns, so that drift in the machine hits all alike.

    The first round includes compiling, so it counts only if it is the best.
    """
    best, answers = dict.fromkeys(contenders, math.inf), {}
    spent = dict.fromkeys(contenders, 0.0)
    for turn in range(rounds):
        for name, run in contenders.items():
            if turn >= 2 and spent[name] > seconds:
                continue
            until = time.perf_counter() + LEAST_TURN
            while (began := time.perf_counter()) < until:
                answers[name] = run()
                took = time.perf_counter() - began
                best[name], spent[name] = min(best[name], took), spent[name] + took * (turn > 0)
    return best, answers


def duration(seconds):
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size or unit == "µs":
            return f"{seconds / size:.3g} {unit}" if seconds / size < 999 else f"{seconds / size:.0f} {unit}"
    raise AssertionError


def show(case, times, per=1, ours="tuiyan"):
    """One line: each time, and how many times faster we are than the fastest peer."""
    peer = min(seconds for name, seconds in times.items() if name != ours)
    listed = ", ".join(f"{name} {duration(seconds / per)}" for name, seconds in times.items())
    print(f"{case:<44} {peer / times[ours]:6.2f}x   {listed}", flush=True)


def run_command(arguments, **environment):
    return subprocess.run(arguments, check=True, capture_output=True, env=os.environ | environment).stdout


@contextlib.contextmanager
def running_lab():
    """Gives the address that it prints."""
    with subprocess.Popen(
        [*COMMAND, "lab", "--no-browser", "--port", "0"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            server.stdout.readline()
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


def main(sections):
    """Run the sections named on the command line, or all of them."""
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    by_name = {section.__name__: section for section in sections}
    for name in sys.argv[1:] or by_name:
        print(f"\n== {name}: {by_name[name].__doc__}", flush=True)
        by_name[name]()
