"""How long work tells its user that it is going on, and how a user stops it.

Work calls `report` about ten times a second. By default that draws a bar on a terminal; the lab
listens instead, and cancels the work by raising from its listener.
"""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from tuiyan.core.language import Language, Text, default_language, translate


@dataclass(frozen=True)
class Progress:
    message: Text
    fraction: float | None = None  # None: the end is not known.
    # Makes a Working or a lesson's Report of the results so far. With no fraction, it is worth showing at once.
    partial: Callable[[], Any] | None = None


Listener = Callable[[Progress], None]
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(message: Text, fraction: float | None = None, partial: Callable[[], Any] | None = None) -> None:
    if listener := _listener.get():
        listener(Progress(message, fraction, partial))


@contextlib.contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextlib.contextmanager
def speaking_for(message: Text, fraction: float | None = None) -> Iterator[None]:
    """Inner work can still be cancelled, but its progress is given as that of the whole."""
    outer = _listener.get()
    with listening(lambda _: outer(Progress(message, fraction)) if outer else None):
        yield


@contextlib.contextmanager
def progress_bar(language: Language | None = None) -> Iterator[None]:
    """Show progress on a terminal or in a notebook, unless something is listening already."""
    if _listener.get() or not (sys.stderr.isatty() or "ipykernel" in sys.modules):
        yield
        return
    bar = _Bar(language or default_language())
    with contextlib.closing(bar), listening(bar):
        yield


class _Bar:
    QUIET_SECONDS = 0.3  # Quick work shows no bar, and does not pay for importing one.

    def __init__(self, language: Language) -> None:
        self._language = language
        self._began = time.perf_counter()
        self._display: Any = None

    def __call__(self, progress: Progress) -> None:
        if self._display is None:
            if time.perf_counter() - self._began < self.QUIET_SECONDS:
                return
            self._open()
        task = self._display.tasks[0]
        task.total, task.completed = (None, 0) if progress.fraction is None else (1, progress.fraction)
        self._display.update(task.id, description=translate(progress.message, self._language))

    def _open(self) -> None:
        from rich import console, progress

        columns = progress.TextColumn("{task.description}", markup=False), progress.BarColumn()
        self._display = progress.Progress(
            *columns, progress.TimeElapsedColumn(), console=console.Console(stderr=True), transient=True
        )
        self._display.add_task("")
        self._display.start()

    def close(self) -> None:
        if self._display:
            self._display.stop()
