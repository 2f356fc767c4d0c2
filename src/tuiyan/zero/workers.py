"""Where jobs run: on threads here, or on a Dask cluster. A job whose worker dies is run again by the scheduler."""

import contextlib
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, ThreadPoolExecutor, wait
from typing import Any

import torch

from tuiyan.core.cluster import on_cluster
from tuiyan.core.progress import listening
from tuiyan.core.threads import thread_count
from tuiyan.neural.deep.training import using_threads

Job = tuple[Any, ...]  # A function and its arguments.


class Workers:
    def __init__(self, executor: Executor, stopping: threading.Event | None) -> None:
        self.executor, self.stopping = executor, stopping

    def run(self, jobs: Mapping[Any, Job], meanwhile: Callable[[], None]) -> Iterator[tuple[Any, Any]]:
        """Each job's name and result, once, as they come."""
        with using_threads(None):
            waiting = {self.executor.submit(_alone, self.stopping, *job): name for name, job in jobs.items()}
            try:
                while waiting:
                    meanwhile()
                    for future in wait(waiting, 0.1, FIRST_COMPLETED).done:
                        yield waiting.pop(future), future.result()
            finally:
                for future in waiting:
                    future.cancel()


def _alone(stopping: threading.Event | None, function: Callable[..., Any], *arguments: Any) -> Any:
    def check(_: object) -> None:
        if stopping and stopping.is_set():
            raise CancelledError

    torch.set_num_threads(1)  # The other cores have jobs of their own.
    with listening(check):
        return function(*arguments)


@contextlib.contextmanager
def hired(threads: int | None, cluster: str | None) -> Iterator[Workers]:
    if cluster is not None:
        with on_cluster(cluster) as client:
            yield Workers(client.get_executor(pure=False), None)
        return
    with ThreadPoolExecutor(thread_count(-1 if threads is None else threads)) as pool:
        try:
            yield Workers(pool, stopping := threading.Event())
        finally:
            stopping.set()
