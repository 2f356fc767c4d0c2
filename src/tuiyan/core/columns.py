"""Columns of numbers that a container can keep either way: lists when interpreted, arrays when compiled."""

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
