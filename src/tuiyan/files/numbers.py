"""Numbers as people write them: 1234.5, 1,234.5, 1 234,5 or １２３４．５."""

import contextlib
import re
import unicodedata
from collections.abc import Sequence

from tuiyan.core.errors import quoted
from tuiyan.core.language import Text, say


def _style(group: str, point: str) -> re.Pattern[str]:
    return re.compile(
        rf"[+-]?((\d+|[1-9]\d{{0,2}}([{group} ']\d{{3}})+)({point}\d*)?|{point}\d+)(e[+-]?\d+)?|[+-]?(inf|nan)"
    )


DECIMAL_POINT, DECIMAL_COMMA = _style(",", r"\."), _style(".", ",")


class NumberError(ValueError):
    def __init__(self, index: int, message: Text) -> None:
        super().__init__(message)
        self.index, self.message = index, message


def is_number(cell: str) -> bool:
    return bool(DECIMAL_POINT.fullmatch(_plain(cell)) or DECIMAL_COMMA.fullmatch(_plain(cell)))


def read_numbers(cells: Sequence[str]) -> list[float]:
    """A column of numbers. Whether a comma is a decimal mark is decided by the column as a whole."""
    try:
        return list(map(float, cells))
    except ValueError:
        plain = list(map(_plain, cells))
    fits_point = [bool(DECIMAL_POINT.fullmatch(cell)) for cell in plain]
    fits_comma = [bool(DECIMAL_COMMA.fullmatch(cell)) for cell in plain]
    if all(fits_point) and all(fits_comma):
        for index, cell in enumerate(plain):
            if "," in cell:
                message = say(
                    "{cell} could mean {large} or {small}. Write it in one of those ways.",
                    cell=quoted(cells[index]),
                    large=cell.replace(",", ""),
                    small=cell.replace(",", "."),
                )
                raise NumberError(index, message)
    if all(fits_point):
        return [float(re.sub("[, ']", "", cell)) for cell in plain]
    if all(fits_comma):
        return [float(re.sub("[. ']", "", cell).replace(",", ".")) for cell in plain]
    for index, fits in enumerate(zip(fits_point, fits_comma, strict=True)):
        if not any(fits):
            raise NumberError(index, say("{cell} is not a number.", cell=quoted(cells[index])))
    index = max(fits_point.index(False), fits_comma.index(False))
    raise NumberError(
        index, say("{cell} has another decimal mark than the numbers above it.", cell=quoted(cells[index]))
    )


def _plain(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).lower().replace("−", "-").replace("’", "'").replace("∞", "inf")


def read_ratios(cells: Sequence[str]) -> list[float]:
    """Probabilities and rewards, which may also be written as 1/3 or 25%."""
    with contextlib.suppress(ValueError):
        numbers = list(map(float, cells))
        if "_" not in "".join(cells) and all(abs(number) < 1e100 for number in numbers):
            return numbers
    parts = [_plain(cell).replace("%", "/100").partition("/") for cell in cells]
    for index, (above, _, below) in enumerate(parts):
        if not (is_number(above.strip()) and is_number(below.strip() or "1")):
            raise NumberError(index, say("{cell} is not a number.", cell=quoted(cells[index])))
    tops, bottoms = (read_numbers([part[side].strip() or "1" * (side > 0) for part in parts]) for side in (0, 2))
    for index, (top, bottom) in enumerate(zip(tops, bottoms, strict=True)):
        if not bottom or not abs(top / bottom) < 1e100:
            raise NumberError(index, say("{cell} is not a number.", cell=quoted(cells[index])))
    return [top / bottom for top, bottom in zip(tops, bottoms, strict=True)]
