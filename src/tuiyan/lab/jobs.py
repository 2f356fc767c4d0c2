"""Work that runs on a thread of its own, sends messages as it goes, and stops when nobody is listening."""

import asyncio
import contextlib
import json
import threading
import time
import traceback
from collections.abc import AsyncIterator, Callable, Iterable
from typing import Any

from tuiyan.core.errors import InputError
from tuiyan.core.language import Language, Text, say, translate
from tuiyan.core.progress import Progress, listening

Message = dict[str, Any]
Work = Callable[[], Iterable[Message]]
Describe = Callable[[Any], Message]
MOST_RUNNING, MOST_WAITING, MOST_SECONDS = 4, 32, 1800
QUIET_SECONDS = 0.25  # Before the first news of progress, and between one and the next.


class CancelledError(BaseException):
    """Not an Exception, so that no handler on the way can swallow it."""


class Jobs:
    def __init__(self) -> None:
        self._turns = threading.Semaphore(MOST_RUNNING)
        self._places = threading.Semaphore(MOST_RUNNING + MOST_WAITING)

    async def stream(self, work: Work, describe: Describe, language: Language) -> AsyncIterator[bytes]:
        """One line of JSON for each message. `describe` tells of a partial result. Closing the stream cancels."""
        if not self._places.acquire(blocking=False):
            yield _line(_failure(say("The lab is busy. Try again in a moment."), language))
            return
        loop, lines = asyncio.get_running_loop(), asyncio.Queue[bytes]()

        def send(line: bytes) -> None:
            with contextlib.suppress(RuntimeError):  # The server has stopped.
                loop.call_soon_threadsafe(lines.put_nowait, line)

        job = _Job(work, describe, send, language)
        threading.Thread(target=self._run, args=(job,), daemon=True).start()
        try:
            while line := await lines.get():
                yield line
        finally:
            job.is_cancelled = True

    def _run(self, job: "_Job") -> None:
        try:
            with self._turns:
                job.run()
        finally:
            self._places.release()
            job.send(b"")


class _Job:
    def __init__(self, work: Work, describe: Describe, send: Callable[[bytes], None], language: Language) -> None:
        self.work, self.describe, self.send, self.language = work, describe, send, language
        self.is_cancelled = False
        self._began = self._last_news = time.perf_counter()
        self._partial: Callable[[], Any] | None = None

    def run(self) -> None:
        try:
            with listening(self._hear):
                for message in () if self.is_cancelled else self.work():
                    self.send(_line(message))
        except CancelledError:
            pass
        except MemoryError:
            self.send(_line(_failure(say("The machine ran out of memory."), self.language)))
        except Exception:
            traceback.print_exc()
            self.send(_line(_failure(say("This is a fault in tuiyan. The terminal has the details."), self.language)))

    def _hear(self, progress: Progress) -> None:
        now = time.perf_counter()
        if self.is_cancelled:
            raise CancelledError
        if now - self._began > MOST_SECONDS:
            raise InputError(
                say("The lab stops work after {minutes} minutes. Use the command.", minutes=MOST_SECONDS // 60)
            )
        self._partial = progress.partial or self._partial
        if now - self._last_news < QUIET_SECONDS and not (progress.partial and progress.fraction is None):
            return
        news: Message = {"progress": translate(progress.message, self.language), "fraction": progress.fraction}
        if self._partial:
            news, self._partial = news | self.describe(self._partial()), None
        self.send(_line(news))
        self._last_news = time.perf_counter()


def _failure(message: Text, language: Language) -> Message:
    return {"error": translate(message, language)}


def _line(message: Message) -> bytes:
    return json.dumps(message, ensure_ascii=False, separators=(",", ":")).encode(errors="replace") + b"\n"
