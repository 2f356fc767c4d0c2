"""Exercises: a thousand seeds of each kind, and a class of 200. Run it from the repository's root."""

import sys
import tempfile
import time
from pathlib import Path

from harness import duration, main, run_command

from tuiyan import quiz

sys.path.append(str(Path(__file__).parents[1] / "tests/quiz"))
from test_marking import check_marks


def seeds():
    """the key is marked right, and with any one part altered, wrong at that part"""
    for kind in quiz.KINDS:
        start = time.perf_counter()
        for seed in range(1000):
            check_marks(quiz.exercise(kind, seed % 3 + 1, seed))
        print(f"{kind}: 1,000 passed, {duration((time.perf_counter() - start) / 1000)} each", flush=True)


def papers():
    """the whole command, with keys, for 200 students and the five usual questions"""
    with tempfile.TemporaryDirectory() as folder:
        (students := Path(folder, "class.csv")).write_text("id,name\n" + "".join(f"{n + 1},S{n}\n" for n in range(200)))
        for format in ("html", "markdown", "latex"):
            start = time.perf_counter()
            run_command(
                [
                    sys.executable,
                    "-m",
                    "tuiyan",
                    "quiz",
                    "make",
                    students,
                    "--format",
                    format,
                    "--output",
                    Path(folder, format),
                ]
            )
            print(f"{format}: {duration(time.perf_counter() - start)}")


if __name__ == "__main__":
    main([seeds, papers])
