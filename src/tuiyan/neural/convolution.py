"""Convolution and pooling on one matrix, forward and backward."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np

from tuiyan.core.errors import InputError, in_range, one_of, whole_number
from tuiyan.core.language import say
from tuiyan.files.matrices import as_array
from tuiyan.neural.autodiff import Tensor, result
from tuiyan.neural.filtering import output_length, slide

if TYPE_CHECKING:
    from tuiyan.working import Working

Pooling = Literal["max", "average"]
MOST_TERMS = 20_000_000


@dataclass(frozen=True)
class Convolved:
    """The gradients are of a loss whose gradient at the output is `upstream`: by default, all ones."""

    output: np.ndarray
    input_gradient: np.ndarray
    kernel_gradient: np.ndarray | None = None
    bias_gradient: float | None = None
    working: "Working | None" = field(default=None, repr=False, compare=False)


def correlated(x: Tensor, k: Tensor, stride: int) -> Tensor:
    """Both its derivatives are correlations too, with the output's gradient spread out by the stride."""

    def spread(g: np.ndarray) -> np.ndarray:
        wide = np.zeros(np.subtract(x.value.shape, k.value.shape) + 1)
        wide[::stride, ::stride] = g
        return wide

    to_x, to_k = lambda g: slide(spread(g), k.value, "full", flip=True), lambda g: slide(x.value, spread(g), "valid")
    return result("correlate", slide(x.value, k.value, "valid", stride), (x, to_x), (k, to_k))


def windows(x: Tensor, shape: tuple[int, ...], stride: int) -> Tensor:
    """By the output's row and column: the items that the window covers there."""
    whole_number("stride", stride, 1, 1000)
    down, across = (output_length(*sides, stride, 0) for sides in zip(x.value.shape, shape, strict=True))
    if min(down, across) < 1:
        raise InputError(
            say("The window, {window}, is larger than the input.", window="×".join(map(str, shape))), "kernel"
        )
    if down * across * shape[0] * shape[1] > MOST_TERMS:
        raise InputError(say("This is too large to work by hand."), "matrix")
    row, column, i, j = np.ix_(range(down), range(across), range(shape[0]), range(shape[1]))
    return x[stride * row + i, stride * column + j].reshape(down, across, -1)


def convolve(
    matrix: Any,
    kernel: Any,
    bias: float = 0,
    *,
    stride: int = 1,
    padding: int = 0,
    flip: bool = False,
    upstream: Any = None,
    record: bool = False,
) -> Convolved:
    """Slide a kernel over a matrix. As in networks, the kernel is not flipped; with `flip`, as in signal processing,
    it is.

    The result has the `output`, and the `input_gradient`, `kernel_gradient` and `bias_gradient` of a loss whose
    gradient at the output is `upstream`: by default, all ones.
    """
    x, k = Tensor(as_array(matrix, "matrix", 2)), Tensor(as_array(kernel, "kernel", 2))
    b, used = Tensor(in_range("bias", bias, -1e100, 1e100)), k[::-1, ::-1] if flip else k
    y = (
        correlated(x.padded(whole_number("padding", padding, 0, 100)), used, whole_number("stride", stride, 1, 1000))
        + b
    )
    _go_back(y, upstream)
    found = Convolved(y.value, x.grad, k.grad, float(b.grad))
    if not record:
        return found
    from tuiyan.neural.explain.convolution import Sliding

    return replace(
        found,
        working=Sliding(x.value, k.value.shape, stride, padding, y.grad, found).convolution(used.value, bias, flip),
    )


def pool(
    matrix: Any,
    size: int = 2,
    kind: Pooling = "max",
    *,
    stride: int | None = None,
    upstream: Any = None,
    record: bool = False,
) -> Convolved:
    """The "max" or "average" of each window. `stride` is by default `size`. Rows and columns that no whole window
    covers are left out.

    The result has the `output` and, for `upstream` as in `convolve`, the `input_gradient`.
    """
    x, shape = Tensor(as_array(matrix, "matrix", 2)), (whole_number("size", size, 1), size)
    covered = windows(x, shape, stride := size if stride is None else stride)
    y = covered.max(-1) if one_of("kind", kind, get_args(Pooling)) == "max" else covered.mean(-1)
    _go_back(y, upstream)
    found = Convolved(y.value, x.grad)
    if not record:
        return found
    from tuiyan.neural.explain.convolution import Sliding

    return replace(found, working=Sliding(x.value, shape, stride, 0, y.grad, found).pooling(kind))


def _go_back(y: Tensor, upstream: Any) -> None:
    grad = None if upstream is None else as_array(upstream, "upstream", 2)
    if grad is not None and grad.shape != y.value.shape:
        shape = "×".join(map(str, y.value.shape))
        raise InputError(say("The output is {shape}, and its gradient must be too.", shape=shape), "upstream")
    y.backward(grad)
