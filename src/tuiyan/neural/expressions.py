"""A typed expression as a graph of tensors. Python's parser reads it; nothing in it is ever run."""

import ast
import math
import operator
import re
import unicodedata
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import listing, say
from tuiyan.neural.autodiff import Tensor, as_tensor

LONGEST = 400
OPERATORS: dict[type, Callable[..., Tensor]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: lambda x: x,
}
FUNCTIONS: dict[str, Callable[..., Tensor]] = {
    "exp": Tensor.exp,
    "ln": Tensor.log,
    "log": Tensor.log,
    "sin": Tensor.sin,
    "cos": Tensor.cos,
    "sqrt": lambda x: x**0.5,
    "max": Tensor.maximum,
    **{name: operator.methodcaller("through", name) for name in ("sigmoid", "tanh", "relu")},
}


def differentiate(expression: str, values: Mapping[str, float]) -> Tensor:
    """The result, after `backward`."""
    variables = {name: Tensor(value, name) for name, value in values.items()}
    text = re.sub(r"[⁰¹²³⁴-⁹]+", r"^\g<0>", expression).translate(str.maketrans("×·÷−", "**/-"))
    text = unicodedata.normalize("NFKC", text).replace("^", "**").rpartition("=")[2].strip()
    text = re.sub(r"(?<![\w.])(\d+\.?\d*)(?![eE][-+]?\d)(?=[A-Za-z(])", r"\1*", text[: LONGEST + 1])
    if len(text) > LONGEST:
        raise InputError(say("The formula is too long, or too deeply nested."), "expression")

    def build(node: Any) -> Tensor:
        match node:
            case ast.Constant(value=int() | float() as number):
                return as_tensor(float(number))
            case ast.Name(id=name) if name in variables or name in ("e", "pi"):
                return variables.get(name) or as_tensor(getattr(math, name))
            case ast.Name(id=name):
                raise InputError(say("{name} has no value.", name=quoted(name)), "at")
            case ast.BinOp(left, sign, right) if type(sign) in OPERATORS:
                return OPERATORS[type(sign)](build(left), build(right))
            case ast.UnaryOp(sign, operand) if type(sign) in OPERATORS:
                return OPERATORS[type(sign)](build(operand))
            case ast.Call(ast.Name(id=name), given, []) if name in FUNCTIONS and len(given) == 1 + (name == "max"):
                return FUNCTIONS[name](*map(build, given))
        raise SyntaxError

    try:
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            found = build(ast.parse(text, mode="eval").body)
            found.backward()
    except InputError:
        raise
    except (SyntaxError, ValueError, RecursionError, MemoryError, OverflowError):
        message = say("Write numbers, variables, + - * / ^, brackets and {functions}.", functions=listing(FUNCTIONS))
        raise InputError(message, "expression") from None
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
