"""Small matrices as people type them: "1 2; 3 4", one row a line, or [[1, 2], [3, 4]]."""

import re
import unicodedata
from typing import Any

import numpy as np

from tuiyan.core.errors import InputError
from tuiyan.core.language import say
from tuiyan.files.numbers import NumberError, read_ratios

MOST_CHARACTERS = 200_000


def read_matrices(text: str, field: str) -> list[np.ndarray]:
    """Several are parted by "|", by an empty line, or by their brackets."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(say("{field} may have at most {most:,} characters.", field=field, most=MOST_CHARACTERS), field)
    text = re.sub(r"[^\S\n]+", " ", unicodedata.normalize("NFKC", text)).translate({ord("("): "[", ord(")"): "]"})
    return [_matrix(part, field) for part in re.split(r"\||\n ?\n|\]\s?\]", text) if re.search(r"[^\s,;\[\]]", part)]


def _matrix(text: str, field: str) -> np.ndarray:
    rows = [cells for line in re.split(r"[;\n\]]", text) if (cells := re.findall(r"[^\s,、\[]+", line))]
    if uneven := next((number for number, row in enumerate(rows, 1) if len(row) != len(rows[0])), None):
        message = say(
            "In {field}, row {row} has {count} numbers, but the first has {first}.",
            field=field,
            row=uneven,
            count=len(rows[uneven - 1]),
            first=len(rows[0]),
        )
        raise InputError(message, field)
    try:
        return np.reshape(read_ratios([cell for row in rows for cell in row]), (len(rows), -1))
    except NumberError as error:
        raise InputError(error.message, field) from None


def as_array(value: Any, field: str, dimensions: int) -> np.ndarray:
    """A vector or a matrix of finite numbers, from text or from anything that NumPy takes."""
    if isinstance(value, str):
        found = read_matrices("\n".join(filter(str.strip, value.splitlines())), field)  # Empty lines part nothing here.
        value = found[0] if len(found) == 1 else []
    try:
        array = np.array(value, float, ndmin=dimensions)
    except (ValueError, TypeError):
        array = np.zeros(0)
    array = array.ravel() if dimensions == 1 and array.ndim == 2 and 1 in array.shape else array
    if array.ndim != dimensions or not array.size or not (abs(array) < 1e100).all():
        vector = say("{field} must be a list of numbers, such as 1, 0.5.", field=field)
        matrix = say("{field} must be a matrix of numbers, such as 1 2; 3 4.", field=field)
        raise InputError(vector if dimensions == 1 else matrix, field)
    return array


def typed(*matrices: np.ndarray) -> str:
    """What `read_matrices` would read back."""
    rows = ([" ".join(f"{cell:.12g}" for cell in row) for row in np.atleast_2d(each)] for each in matrices)
    return " | ".join("; ".join(each) for each in rows)
