"""Reverse-mode differentiation on arrays. Each operation stands beside its derivative.

An operation gives `result` its name, its value and, for each input, a function from the gradient of the value to
that of the input. `backward` calls those functions from the last operation to the first.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from tuiyan.core.errors import InputError
from tuiyan.core.language import say
from tuiyan.neural.neurons import ACTIVATIONS, activation_name, sigmoid

Link = tuple["Tensor", Callable[[Any], Any]]


class Tensor:
    """After `backward`, `grad` holds the gradient. Plain numbers and arrays may be mixed in, as constants."""

    __slots__ = ("grad", "is_constant", "links", "name", "value")
    __array_ufunc__ = None  # So that `array @ tensor` comes here.

    def __init__(self, value: Any, name: str = "", is_constant: bool = False) -> None:
        is_ready = hasattr(value, "dtype") and value.dtype.kind == "f"
        self.value: Any = value if is_ready else np.asarray(value, float)
        self.name, self.is_constant = name, is_constant
        self.links: tuple[Link, ...] = ()
        self.grad: Any = None

    def __repr__(self) -> str:
        return f"Tensor({self.value!r})"

    def history(self) -> list["Tensor"]:
        """All that this was worked out from, inputs first, and itself."""
        order, seen, waiting = [], set(), [(self, False)]
        while waiting:
            tensor, is_due = waiting.pop()
            if is_due:
                order.append(tensor)
            elif tensor not in seen:
                seen.add(tensor)
                waiting.append((tensor, True))
                waiting += [(each, False) for each, _ in reversed(tensor.links)]
        return order

    def backward(self, grad: Any = None) -> None:
        """Of the sum of this tensor's items, unless `grad` weighs them. Earlier gradients are forgotten."""
        order = self.history()
        for tensor in order:
            tensor.grad = None
        self.grad = np.ones_like(self.value) if grad is None else grad
        for tensor in reversed(order):
            for source, pull in tensor.links:
                if not source.is_constant:
                    share = _summed_to(pull(tensor.grad), source.value.shape)
                    source.grad = share if source.grad is None else source.grad + share

    def __add__(self, other: Any) -> "Tensor":
        other = as_tensor(other)
        return result("+", self.value + other.value, (self, lambda g: g), (other, lambda g: g))

    def __sub__(self, other: Any) -> "Tensor":
        other = as_tensor(other)
        return result("−", self.value - other.value, (self, lambda g: g), (other, lambda g: -g))

    def __mul__(self, other: Any) -> "Tensor":
        a, b = self.value, (other := as_tensor(other)).value
        return result("×", a * b, (self, lambda g: g * b), (other, lambda g: g * a))

    def __truediv__(self, other: Any) -> "Tensor":
        a, b = self.value, (other := as_tensor(other)).value
        return result("÷", a / b, (self, lambda g: g / b), (other, lambda g: -g * a / b**2))

    def __pow__(self, other: Any) -> "Tensor":
        a, b = self.value, (other := as_tensor(other)).value
        return result("^", a**b, (self, lambda g: g * b * a ** (b - (b != 0))), (other, lambda g: g * a**b * np.log(a)))

    def __matmul__(self, other: Any) -> "Tensor":
        a, b = self.value, (other := as_tensor(other)).value
        if not (1 <= a.ndim <= 2 and 1 <= b.ndim <= 2 and a.shape[-1] == b.shape[0]):
            raise InputError(
                say("Shapes {left} and {right} cannot be multiplied.", left=str(a.shape), right=str(b.shape))
            )
        to_a = (lambda g: g @ b.T) if b.ndim == 2 else (lambda g: np.multiply.outer(g, b))
        to_b = (lambda g: a.T @ g) if a.ndim == 2 else (lambda g: np.multiply.outer(a, g))
        return result("@", a @ b, (self, to_a), (other, to_b))

    def __neg__(self) -> "Tensor":
        return result("−", -self.value, (self, lambda g: -g))

    def __radd__(self, other: Any) -> "Tensor":
        return as_tensor(other) + self

    def __rsub__(self, other: Any) -> "Tensor":
        return as_tensor(other) - self

    def __rmul__(self, other: Any) -> "Tensor":
        return as_tensor(other) * self

    def __rtruediv__(self, other: Any) -> "Tensor":
        return as_tensor(other) / self

    def __rpow__(self, other: Any) -> "Tensor":
        return as_tensor(other) ** self

    def __rmatmul__(self, other: Any) -> "Tensor":
        return as_tensor(other) @ self

    def __getitem__(self, places: Any) -> "Tensor":
        def scattered(g: Any) -> Any:
            np.add.at(total := np.zeros_like(self.value), places, g)
            return total

        return result("[]", self.value[places], (self, scattered))

    def reshape(self, *shape: int) -> "Tensor":
        return result("reshape", self.value.reshape(shape), (self, lambda g: g.reshape(self.value.shape)))

    def padded(self, width: int) -> "Tensor":
        """With zeros all round."""
        inner = tuple(slice(width, width + length) for length in self.value.shape)
        return result("pad", np.pad(self.value, width), (self, lambda g: g[inner]))

    def sum(self, axis: int | None = None) -> "Tensor":
        kept = self.value.sum(axis, keepdims=True)
        return result("sum", kept.squeeze(axis), (self, lambda g: g.reshape(kept.shape) * np.ones_like(self.value)))

    def mean(self, axis: int | None = None) -> "Tensor":
        return self.sum(axis) / (self.value.size if axis is None else self.value.shape[axis])

    def max(self, axis: int = -1) -> "Tensor":
        """Of equals, the first gets the gradient."""
        is_first = np.zeros_like(self.value)
        np.put_along_axis(is_first, self.value.argmax(axis, keepdims=True), 1, axis)
        return result("max", self.value.max(axis), (self, lambda g: np.expand_dims(g, axis) * is_first))

    def maximum(self, other: Any) -> "Tensor":
        a, b = self.value, (other := as_tensor(other)).value
        return result("max", np.maximum(a, b), (self, lambda g: g * (a >= b)), (other, lambda g: g * (a < b)))

    def exp(self) -> "Tensor":
        value = np.exp(self.value)
        return result("exp", value, (self, lambda g: g * value))

    def log(self) -> "Tensor":
        return result("ln", np.log(self.value), (self, lambda g: g / self.value))

    def sin(self) -> "Tensor":
        return result("sin", np.sin(self.value), (self, lambda g: g * np.cos(self.value)))

    def cos(self) -> "Tensor":
        return result("cos", np.cos(self.value), (self, lambda g: -g * np.sin(self.value)))

    def tan(self) -> "Tensor":
        value = np.where(abs(np.cos(self.value)) < 1e-14, np.nan, np.tan(self.value))  # A pole, but for rounding.
        return result("tan", value, (self, lambda g: g * (1 + value**2)))

    def __abs__(self) -> "Tensor":
        """At 0, the slope is taken as 0."""
        return result("abs", abs(self.value), (self, lambda g: g * np.sign(self.value)))

    def through(self, activation: str) -> "Tensor":
        """One of `neurons.ACTIVATIONS`."""
        function, slope, *_ = ACTIVATIONS.get(activation) or ACTIVATIONS[activation_name(activation)]
        z, a = self.value, function(self.value)
        return result(activation, a, (self, lambda g: g * slope(z, a)))

    def squared_error(self, targets: Any) -> "Tensor":
        """Half its sum over a row, averaged over the rows."""
        errors = self.value - targets
        return result("loss", np.vdot(errors, errors) / (2 * len(errors)), (self, lambda g: errors * (g / len(errors))))

    def cross_entropy(self, targets: Any) -> "Tensor":
        """Of rows of net inputs, through `chances`, against rows of wanted chances; averaged over the rows."""
        z, count = self.value, len(self.value)
        p, totals = _chances(z)
        return result(
            "loss", (totals.sum() - np.vdot(targets, z)) / count, (self, lambda g: (p - targets) * (g / count))
        )


def chances(nets: np.ndarray) -> np.ndarray:
    """The softmax of each row, or the sigmoid of a lone column."""
    return _chances(nets)[0]


def _chances(z: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """And the logarithm of what each row was divided by."""
    if z.shape[1] == 1:
        return sigmoid(z), np.logaddexp(z, 0)
    columns = np.ascontiguousarray(z.T)  # NumPy is slow to reduce short rows.
    highest = columns.max(axis=0)
    totals = (powers := np.exp(columns - highest)).sum(axis=0)
    return (powers / totals).T, highest + np.log(totals)


def as_tensor(value: Any) -> Tensor:
    return value if isinstance(value, Tensor) else Tensor(value, is_constant=True)


def result(name: str, value: Any, *links: Link) -> Tensor:
    tensor = Tensor(value, name, links[0][0].is_constant and links[-1][0].is_constant)
    tensor.links = links
    return tensor


def _summed_to(grad: Any, shape: tuple[int, ...]) -> Any:
    """An input that was broadcast was used many times, and gets the sum of their gradients."""
    if grad.shape == shape:
        return grad
    if grad.ndim == 2 and grad.shape[1:] == shape:
        return np.ones(len(grad), grad.dtype) @ grad  # A bias. This is quicker than `sum`.
    extra = grad.ndim - len(shape)
    return grad.sum((*range(extra), *(extra + n for n, length in enumerate(shape) if length == 1))).reshape(shape)
