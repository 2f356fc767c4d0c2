"""Arrays that begin on a cache line, so that no vector load spans two."""

from typing import Any

import numpy as np

LINE = 64


def aligned(spare: np.ndarray) -> np.ndarray:
    return spare[-np.int64(spare.ctypes.data) % LINE // spare.itemsize :]


def aligned_zeros(rows: int, width: int, kind: Any) -> np.ndarray:
    return aligned(np.zeros(rows * width + LINE, kind))[: rows * width].reshape(rows, width)
