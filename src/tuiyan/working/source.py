"""Linking a step of the working to the line of the algorithm that took it."""

import functools
import inspect
import linecache
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

RECORDER_CALL = "recorder."


@dataclass(frozen=True)
class Code:
    """An algorithm's real source."""

    file: str  # From the package's root.
    first_line: int
    lines: tuple[str, ...]

    @classmethod
    def of(cls, function: Callable[..., Any]) -> "Code":
        lines, first = inspect.getsourcelines(function)
        return cls(function.__module__.replace(".", "/") + ".py", first, tuple(line.rstrip() for line in lines))

    def line(self, text: str) -> int:
        """The number of the first line that holds this text: for an algorithm that has no recorder."""
        return self.first_line + next(number for number, line in enumerate(self.lines) if text in line)


def reported_line(depth: int) -> int:
    """The line that a recorder call reports: the one above it. `depth` counts the recorder's own frames."""
    frame = sys._getframe(depth + 1)
    return _line_above(frame.f_code.co_filename, frame.f_lineno)


@functools.cache
def _line_above(file: str, line: int) -> int:
    while linecache.getline(file, line).lstrip().startswith(RECORDER_CALL):
        line -= 1
    return line
