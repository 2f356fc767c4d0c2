"""The ways in which people write a sliding puzzle's board."""

import collections
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import Text, say

LONGEST_SIDE = 5
LONGEST_TEXT = 2000
BLANKS = {"_", "x", "X", "*", ".", "-", "#", "b", "B", "空", "□", "None"}


def read_board(board: Any, shape: Sequence[int] | None, field: str) -> tuple[tuple[int, ...], tuple[int, int]]:
    """The tiles, row by row, and (rows, columns)."""
    rows = _split(board[:LONGEST_TEXT]) if isinstance(board, str) else _rows(board)
    if fault := _shape_fault(rows, shape):
        raise InputError(fault, field)
    cells = [cell for row in rows for cell in row]
    height = shape[0] if shape else len(rows) if len(rows) > 1 else math.isqrt(len(cells))
    if max(height, len(cells) // height) > LONGEST_SIDE:
        raise InputError(say("A board may have at most {most} rows and {most} columns.", most=LONGEST_SIDE), field)
    tiles = tuple(_tile(cell, len(cells), field) for cell in cells)
    tile, times = collections.Counter(tiles).most_common(1)[0]
    if times > 1:
        missing = min(set(range(len(tiles))) - set(tiles))
        message = say(
            "Tile {tile} appears {times} times, and {missing} is missing.", tile=tile, times=times, missing=missing
        )
        raise InputError(message, field)
    return tiles, (height, len(cells) // height)


def spell_board(tiles: Sequence[int], columns: int) -> str:
    gap = " " if len(tiles) > 10 else ""
    return "/".join(gap.join(map(str, tiles[first : first + columns])) for first in range(0, len(tiles), columns))


def _split(text: str) -> list[list[str]]:
    text = unicodedata.normalize("NFKC", text)
    rows = [re.findall(r"[^\s,、\[\](){}\"']+", line) for line in re.split(r"[/;|\n\])]", text)]
    rows = [row for row in rows if row]
    words = [word for row in rows for word in row]
    if len("".join(words)) > 10 or all(len(word) == 1 for word in words):
        return rows
    # At most ten cells, so each character is one: "283/164/705", "283 164 705" or "283164705".
    return [list(word) for word in words] if len(rows) == 1 else [list("".join(row)) for row in rows]


def _rows(board: Any) -> list[list[Any]]:
    items = list(board) if isinstance(board, Iterable) else []
    return (
        [list(row) for row in items]
        if all(isinstance(row, Iterable) and len(str(row)) > 2 for row in items)
        else [items]
    )


def _shape_fault(rows: list[list[Any]], shape: Sequence[int] | None) -> Text | None:
    count = sum(map(len, rows))
    if count < 2:
        return say('A board lists its tiles row by row, with 0 for the blank, like "283/164/705".')
    for number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            return say(
                "Row {row} has {count} cells, but row 1 has {first}.", row=number, count=len(row), first=len(rows[0])
            )
    if shape and (min(shape) < 1 or math.prod(shape) != count or len(rows) not in (1, shape[0])):
        return say("This board should have {rows} rows of {columns} cells.", rows=shape[0], columns=shape[-1])
    if not shape and len(rows) == 1 and math.isqrt(count) ** 2 != count:
        return say('{count} cells do not make a square. Separate the rows with "/".', count=count)
    return None


def _tile(cell: Any, count: int, field: str) -> int:
    if str(cell) in BLANKS:
        return 0
    if (isinstance(cell, Integral) or (isinstance(cell, str) and cell.isdecimal())) and 0 <= int(cell) < count:
        return int(cell)
    message = say(
        "{cell} is not a tile: the tiles are 1 to {last}, and the blank is 0.", cell=quoted(cell), last=count - 1
    )
    raise InputError(message, field)
