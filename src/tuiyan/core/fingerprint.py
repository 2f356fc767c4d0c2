"""A digest of everything that decides a function's machine code.

Numba's own cache looks only at the file that holds the function. This follows the helpers it calls
and the constants it reads, wherever they live, so that an edit to any of them is seen.
"""

import hashlib
import sys
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any


def fingerprint(functions: Iterable[FunctionType], *extras: str) -> str:
    digest = hashlib.sha256(repr(extras).encode())
    pending, seen = list(functions), set()
    while pending:
        function = pending.pop()
        if function in seen:
            continue
        seen.add(function)
        for code in _codes(function.__code__):
            digest.update(code.co_code + repr(code.co_names).encode() + _constant(code.co_consts))
        digest.update(_constant(function.__defaults__))
        for value in _values_read(function):
            value = getattr(value, "py_func", value) if callable(value) else value  # A user's own @njit.
            if is_helper(value):
                pending.append(value)
            digest.update(_constant(value))
    return digest.hexdigest()[:16]


def is_helper(value: Any) -> bool:
    """Whether this is a Python function that Numba does not already know."""
    return isinstance(value, FunctionType) and not _is_library(value.__module__ or "")


def names_used(function: FunctionType) -> list[str]:
    return [name for code in _codes(function.__code__) for name in code.co_names]


def _is_library(module: str) -> bool:
    package = module.partition(".")[0]
    return package in ("numpy", "numba", "scipy") or package in sys.stdlib_module_names


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _values_read(function: FunctionType) -> Iterator[Any]:
    names = names_used(function)
    values = [function.__globals__[name] for name in names if name in function.__globals__]
    values += [cell.cell_contents for cell in function.__closure__ or ()]
    for value in values:
        yield value
        if isinstance(value, ModuleType) and not _is_library(value.__name__):
            yield from (vars(value)[name] for name in names if name in vars(value))


def _constant(value: Any) -> bytes:
    if isinstance(value, tuple):
        return b"(" + b",".join(map(_constant, value)) + b")"
    if isinstance(value, frozenset):
        return b",".join(sorted(map(_constant, value)))
    if isinstance(value, int | float | complex | str | bytes):
        return repr(value).encode()
    if hasattr(value, "dtype") and not isinstance(value, type | ModuleType):
        # The bytes of an array of objects are addresses, which differ from one process to the next.
        contents = _constant(tuple(value.flat)) if value.dtype == object else value.tobytes()
        return f"{value.dtype}{value.shape}".encode() + contents
    return str(getattr(value, "__name__", type(value).__name__)).encode()
