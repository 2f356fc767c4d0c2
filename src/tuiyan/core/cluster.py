"""Work on other machines, through Dask."""

import contextlib
from collections.abc import Iterator
from typing import Any

from tuiyan.core.errors import InputError, missing_extra, quoted
from tuiyan.core.language import say


@contextlib.contextmanager
def on_cluster(address: str | None) -> Iterator[Any]:
    """Inside, joblib sends its jobs to the scheduler at `address`. Without one, nothing changes."""
    if address is None:
        yield None
        return
    try:
        import distributed
        import joblib
    except ImportError:
        raise missing_extra("cluster") from None
    try:
        client = distributed.Client(address, timeout=10)
    except (OSError, ValueError):
        raise InputError(say("No Dask scheduler answers at {address}.", address=quoted(address)), "cluster") from None
    with client, joblib.parallel_config(backend="dask"):
        yield client
