import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tuiyan.core.threads import in_parallel


@given(st.lists(st.lists(st.integers(), max_size=5), max_size=8), st.integers(1, 5))
def test_nested_work_comes_back_in_order(rows, threads):
    found = in_parallel(lambda row: in_parallel(abs, row, threads), rows, threads)
    assert found == [list(map(abs, row)) for row in rows]


def test_the_threads_run_at_once_and_a_helpers_error_reaches_the_caller():
    together, caller = threading.Barrier(3, timeout=60), threading.current_thread()

    def meet(item):
        together.wait()
        if threading.current_thread() is not caller:
            raise KeyError(item)

    with pytest.raises(KeyError):
        in_parallel(meet, range(3), 3)
