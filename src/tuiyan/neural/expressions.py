"""A typed expression as a graph of tensors."""

import math
import operator
from collections.abc import Callable, Mapping

import numpy as np

from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import say
from tuiyan.files.expressions import read_expression
from tuiyan.neural.autodiff import Tensor, as_tensor

OPERATORS: dict[str, Callable[..., Tensor]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
    "negate": operator.neg,
}
FUNCTIONS: dict[str, Callable[..., Tensor]] = {
    "exp": Tensor.exp,
    "ln": Tensor.log,
    "log": Tensor.log,
    "sin": Tensor.sin,
    "cos": Tensor.cos,
    "tan": Tensor.tan,
    "abs": Tensor.__abs__,
    "sqrt": lambda x: x**0.5,
    "max": Tensor.maximum,
    **{name: operator.methodcaller("through", name) for name in ("sigmoid", "tanh", "relu")},
}


def differentiate(expression: str, values: Mapping[str, float]) -> Tensor:
    """The result, after `backward`."""
    variables = {name: Tensor(value, name) for name, value in values.items()}
    stack: list[Tensor] = []
    with np.errstate(all="ignore"):
        for kind, detail in read_expression(expression, {name: 1 + (name == "max") for name in FUNCTIONS}):
            if kind == "name" and detail not in (*variables, "e", "pi"):
                raise InputError(say("{name} has no value.", name=quoted(detail)), "at")
            if kind in ("name", "number"):
                stack.append(
                    as_tensor(detail) if kind == "number" else variables.get(detail) or as_tensor(getattr(math, detail))
                )
            else:
                stack[-detail:] = [(OPERATORS | FUNCTIONS)[kind](*stack[-detail:])]
        (found := stack[0]).backward()
    nodes = found.history()
    faults = [each for each in nodes if not np.isfinite(each.value)]
    faults += [
        each for each in nodes[::-1] if any(s.grad is not None and not np.isfinite(s.grad) for s, _ in each.links)
    ]
    if faults:
        raise InputError(
            say("At these values, {name} has no finite value or derivative.", name=quoted(faults[0].name)), "at"
        )
    return found
