"""States and actions, by name or by number."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from tuiyan.core.errors import InputError, quoted, suggestion
from tuiyan.core.language import say, sentences
from tuiyan.files.names import tidied

SLACK = 1e-6  # How far a sum of probabilities may be from 1.


def number_of(name: Any, names: Sequence[Any], field: str) -> int:
    if name in names:
        return names.index(name)
    spellings = [tidied(str(each)).casefold().replace(" ", "") for each in names]
    if spellings.count(typed := tidied(str(name)).casefold().replace(" ", "")) == 1:
        return spellings.index(typed)
    message = (
        say("There is no action {name}.", name=quoted(name))
        if field == "action"
        else say("There is no state {name}.", name=quoted(name))
    )
    raise InputError(sentences(message, suggestion(name, names[:10_000])), field)


def checked_names(names: Sequence[Any] | None, count: int, field: str) -> Sequence[Any]:
    if names is not None and not (
        len(names) == count and (not isinstance(names, list | tuple) or len(set(names)) == count)
    ):
        raise InputError(say("{field} must be {count:,} different names.", field=field, count=count), field)
    return range(count) if names is None else names


def square_matrix(given: Any, field: str) -> Any:
    """In rows, with no negative entry."""
    try:
        matrix = sparse.csr_array(given if sparse.issparse(given) else np.asarray(given, float), dtype=float)
    except (ValueError, TypeError):
        matrix = None
    if matrix is None or matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.shape[0]:
        raise InputError(say("{field} must be made of square matrices of one size.", field=field), field)
    if not (least := matrix.data.min(initial=1)) >= 0:
        raise InputError(say("{value} is not a probability.", value=least), field)
    if not least:
        matrix = matrix.copy()
        matrix.eliminate_zeros()
    return matrix
