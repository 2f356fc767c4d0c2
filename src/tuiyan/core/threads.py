"""Threads for compiled code: a pool for coarse work, and a team for tasks of a few microseconds."""

import collections
import contextlib
import functools
import itertools
import os
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np

from tuiyan.core.errors import whole_number
from tuiyan.core.native import native
from tuiyan.core.primitives import atomic_add, atomic_read, atomic_write

T = TypeVar("T")
MOST_THREADS = 1024
UNCLAIMED, JOB, IS_OVER, UNFINISHED = 0, 1, 2, 16  # The last is in a cache line of its own.
PATIENCE = 4_000_000  # Looks at the board, about a millisecond's worth, before a helper takes a rest.


def thread_count(n_jobs: int | None) -> int:
    """As in joblib, −1 is every core and −2 all but one. Inside its workers, that means the worker's share."""
    if n_jobs is not None and whole_number("n_jobs", n_jobs, -MOST_THREADS, MOST_THREADS) > 0:
        return n_jobs
    share = os.environ.get("OMP_NUM_THREADS", "")
    cores = int(share) if share.isdigit() else _cores()
    return max(1, cores + 1 + n_jobs) if n_jobs else 1


@functools.cache
def _cores() -> int:
    import joblib

    return joblib.cpu_count(only_physical_cores=True)


def in_parallel(function: Callable[..., T], items: Iterable[Any], threads: int) -> list[T]:
    """The caller works too, and waits only for helpers that have begun. After an error, no more items are begun."""
    if threads == 1:
        return list(map(function, items))
    waiting, results = collections.deque(enumerate(items)), dict[int, T]()

    def work() -> None:
        try:
            while True:
                try:
                    place, item = waiting.popleft()
                except IndexError:
                    return
                results[place] = function(item)
        finally:
            waiting.clear()

    helpers = [_pool(os.getpid()).submit(work) for _ in range(min(threads, len(waiting)) - 1)]
    try:
        work()
    finally:
        errors = [helper.exception() for helper in helpers if not helper.cancel()]
    if error := next(filter(None, errors), None):
        raise error
    return [results[place] for place in range(len(results))]


@functools.cache
def _pool(process: int) -> ThreadPoolExecutor:
    """Starting a thread costs as much as filtering a small image, so they are kept. A forked child needs its own."""
    return ThreadPoolExecutor(MOST_THREADS, "tuiyan")


@contextlib.contextmanager
def blas_on_one_thread(when: bool = True) -> Iterator[None]:
    """For small matrices, and inside threads of our own, BLAS's threads only get in the way."""
    with _thread_pools().limit(limits=1, user_api="blas") if when else contextlib.nullcontext():
        yield


@functools.cache
def _thread_pools() -> Any:
    import scipy.linalg  # noqa: F401 (it has a BLAS of its own, which must be loaded to be found)
    import threadpoolctl

    return threadpoolctl.ThreadpoolController()


def pieces(count: int, longest: int, threads: int = 1) -> list[slice]:
    """Even parts of a range. If there are several, each thread has as many."""
    parts = -(-count // max(longest, 1))
    parts = -(-parts // threads) * threads if parts > 1 else 1
    return [slice(*ends) for ends in itertools.pairwise(count * part // parts for part in range(parts + 1))]


def share_of(first: int, last: int, part: int, parts: int) -> tuple[int, int]:
    return first + (last - first) * part // parts, first + (last - first) * (part + 1) // parts


@native
class Team:
    """One kernel leads, and posts jobs of numbered tasks. It takes tasks itself, and waits only for those that a
    helper has begun, so a helper that gets no processor holds nobody up.
    """

    def __init__(self, size: int) -> None:
        self.size, self.board = size, np.zeros(32, np.int64)

    def tasks(self, job: int, count: int) -> Iterator[int]:
        """For the leader. When the loop ends, all the tasks are done."""
        if count > 1:
            self.board[JOB], self.board[UNFINISHED] = job, count
            atomic_write(self.board, UNCLAIMED, count)
        task = self._claim() if count > 1 else 0
        while task >= 0:
            yield task
            if count == 1:
                return
            atomic_add(self.board, UNFINISHED, -1)
            task = self._claim()
        while atomic_read(self.board, UNFINISHED) > 0:
            pass

    def offers(self) -> Iterator[tuple[int, int]]:
        """For a helper: jobs and tasks, until there have been none for a while."""
        idle = 0
        while idle < PATIENCE and not atomic_read(self.board, IS_OVER):
            idle += 1
            task = self._claim() if atomic_read(self.board, UNCLAIMED) > 0 else -1
            if task >= 0:
                yield self.board[JOB], task
                atomic_add(self.board, UNFINISHED, -1)
                idle = 0

    def _claim(self) -> int:
        return atomic_add(self.board, UNCLAIMED, -1) - 1

    @contextlib.contextmanager
    def helped_by(self, kernel: Callable[[], Any]) -> Iterator[None]:
        """The other threads run `kernel`, which loops over `offers`."""
        if self.size == 1:
            yield
            return
        self.board[IS_OVER] = 1
        kernel()  # Compiles it.
        self.board[IS_OVER] = 0
        with ThreadPoolExecutor(self.size - 1) as pool:
            helpers = [pool.submit(self._help, kernel) for _ in range(self.size - 1)]
            try:
                yield
            finally:
                self.board[IS_OVER] = 1
            for helper in helpers:
                helper.result()

    def _help(self, kernel: Callable[[], Any]) -> None:
        try:
            while not self.board[IS_OVER]:
                kernel()
                time.sleep(0)
        except BaseException:
            self.board[UNFINISHED] = 0  # Or the leader would wait for ever.
            raise
