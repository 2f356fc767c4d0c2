"""One source, two ways to run it.

An algorithm is a plain function that talks to objects. Called directly, it is interpreted.
`compiled(function)` is the same function as machine code, for objects whose class is `@native`.
Nothing here imports Numba until something is compiled.
"""

import copy
import functools
import inspect
import operator
from collections import namedtuple
from collections.abc import Callable
from types import FunctionType
from typing import Any, Literal, TypeVar

from tuiyan.core.fingerprint import fingerprint

Engine = Literal["auto", "python", "compiled"]
T = TypeVar("T")

_MARK = "__tuiyan_native__"
_packers: dict[tuple, Callable[[Any], tuple]] = {}


def native(cls: type[T]) -> type[T]:
    """Allow this class's methods to be compiled.

    Compiled methods see the object's public attributes that are numbers, NumPy arrays, other native
    objects or tuples of numbers. They may change an array's contents, but may not assign an attribute
    or allocate (no lists, dicts or new arrays). Methods that compiled code never calls may do anything.
    """
    setattr(cls, _MARK, True)
    return cls


def is_native(value: object) -> bool:
    # Not inherited: a subclass may well override a method with ordinary Python.
    return _MARK in type(value).__dict__


@functools.cache
def compiled(function: Callable[..., T]) -> Callable[..., T]:
    """`function` as machine code, cached on disk. Native arguments are passed through `pack`."""
    from tuiyan.core.compiler import compile_kernel

    return compile_kernel(function)


def pack(value: Any) -> Any:
    """A native object as the named tuple that compiled code takes. Arrays are shared, not copied."""
    cls = type(value)
    if _MARK not in cls.__dict__:
        return value
    key = (cls, *value.__dict__, *map(type, value.__dict__.values()))
    if not cls.__module__.startswith("tuiyan."):
        key += (fingerprint(_methods(cls).values()),)  # A notebook may have changed a constant since.
    packer = _packers.get(key) or _packers.setdefault(key, _packer(value))
    return packer(value)


def with_memoryviews(value: T) -> T:
    """A copy for interpreted use, whose arrays give Python's numbers: faster than NumPy's, and never
    overflowing. Only for classes whose methods do nothing with an array but index it.
    """
    twin = copy.copy(value)
    for name, field in vars(value).items():
        if _is_array(field):
            vars(twin)[name] = memoryview(field)
        elif is_native(field):
            vars(twin)[name] = with_memoryviews(field)
    return twin


def _packer(value: Any) -> Callable[[Any], tuple]:
    cls = type(value)
    names = sorted({*vars(value), *dir(cls)})
    fields = [name for name in names if not name.startswith("_") and _can_pack(inspect.getattr_static(value, name))]
    layout = _layout(cls, fields)
    # The class itself is fetched twice, so that attrgetter gives a tuple even with no fields.
    read = operator.attrgetter(*fields, "__class__", "__class__")
    nested = [place for place, name in enumerate(fields) if is_native(getattr(value, name))]

    def packer(instance: Any) -> tuple:
        values = list(read(instance)[:-2]) or [0]
        for place in nested:
            values[place] = pack(values[place])
        return tuple.__new__(layout, values)

    return packer


def _layout(cls: type, fields: list[str]) -> type[tuple]:
    """Numba tells named tuples apart by name, so the name carries a digest of the methods."""
    methods = _methods(cls)
    stem = "".join(filter(str.isalnum, cls.__name__))
    name = f"Native{stem}_{fingerprint(methods.values(), *methods, *fields)}"
    layout = namedtuple(name, fields or ["empty"], module=__name__)  # type: ignore[misc]
    layout.__methods__ = methods  # type: ignore[attr-defined]
    return globals().setdefault(name, layout)  # Where the disk cache will look for the class.


def _methods(cls: type) -> dict[str, FunctionType]:
    members = {name: inspect.getattr_static(cls, name) for name in dir(cls) if not name.startswith("__")}
    return {name: member for name, member in members.items() if isinstance(member, FunctionType)}


def _can_pack(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(_can_pack(item) and not is_native(item) for item in value)
    return isinstance(value, int | float) or is_native(value) or type(value).__module__ == "numpy"


def _is_array(value: Any) -> bool:
    return type(value).__name__ == "ndarray"
