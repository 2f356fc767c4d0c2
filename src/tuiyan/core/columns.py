"""Columns of numbers that a container can keep either way: lists when interpreted, arrays when compiled."""

import dataclasses
import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

Column = Any


def column(compiled: bool, size: int, dtype: Any = np.int64) -> Column:
    """A column whose items are written before they are read."""
    return np.empty(size, dtype) if compiled else [0] * size


def counters(compiled: bool, size: int, dtype: Any = np.int64) -> Column:
    """A column of zeros. Compiled code cannot assign an attribute, so what changes lives in one of these."""
    return np.zeros(size, dtype) if compiled else [0] * size


def extended(old: Column, size: int) -> Column:
    if isinstance(old, list):
        return old + [0] * (size - len(old))
    new = np.zeros((size, *old.shape[1:]), old.dtype)
    new[: len(old)] = old
    return new


def bytes_held(container: Any) -> int:
    columns = vars(container).values()
    return sum(8 * len(each) if isinstance(each, list) else getattr(each, "nbytes", 0) for each in columns)


def records(compiled: bool, size: int, layout: np.dtype) -> Column:
    """A column of things with named fields, all 0. `column[i].field` reads and writes in either form."""
    if compiled:
        return np.zeros(size, layout)
    make = _record_class(layout.names)
    return [make() for _ in range(size)]


def record(column: Column, index: int) -> Any:
    """One record, for use from Python."""
    return column[index] if isinstance(column, list) else _Fields(column[index])


class _Fields:
    """A NumPy record's fields as attributes, in Python's own numbers."""

    def __init__(self, record: Any) -> None:
        vars(self)["_record"] = record

    def __getattr__(self, name: str) -> Any:
        return self._record[name].item()

    def __setattr__(self, name: str, value: Any) -> None:
        self._record[name] = value


def more_records(old: Column, size: int, layout: np.dtype) -> Column:
    return old + records(False, size - len(old), layout) if isinstance(old, list) else extended(old, size)


@functools.cache
def _record_class(names: tuple[str, ...]) -> type:
    return dataclasses.make_dataclass("Record", [(name, Any, 0) for name in names], slots=True, eq=False)


def state_width(state: Any) -> int:
    return sum(map(state_width, state)) if isinstance(state, tuple) else 1


def state_rows(compiled: bool, size: int, like: Any) -> Column:
    """A column of states, for `read_row` and `write_row`."""
    return np.empty((size, state_width(like)), np.int64) if compiled else [None] * size


def state_from(like: Any, numbers: Iterator[int]) -> Any:
    """A state rebuilt in Python from a compiled row."""
    if not isinstance(like, tuple):
        return type(like)(next(numbers))
    return getattr(type(like), "_make", tuple)([state_from(item, numbers) for item in like])
