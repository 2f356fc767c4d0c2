"""What a column of text holds: numbers, dates or names. Only its distinct cells are looked at."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from tuiyan.core.errors import quoted
from tuiyan.core.language import say
from tuiyan.files.numbers import NumberError, is_number, read_numbers

BLANKS = {"", "?", "na", "n/a", "nan", "null", "-", "--", "—", ".", "<na>", "nat", "缺失"}
ERROR_CELL = re.compile(r"#(n/a|div/0!|value!|ref!|name\?|num!|null!)")
MONEY = re.compile(r"(?:us|nt|hk)?[$¥€£]\s*|\s*(?:[€元]|eur|usd)$")
MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
TIME = r"(?:[ t]\s*\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?\s*(?:[ap]m)?\s*(?:z|[+-]\d\d:?\d\d)?)?"
DAY_OR_MONTH_FIRST = re.compile(rf"(\d\d?)([-/.])(\d\d?)\2(?:\d{{4}}|\d\d){TIME}")
OTHER_DATE = re.compile(rf"(?:\d{{4}}([-/.])\d\d?\1\d\d?|\d\d?[- ]{MONTH}[- ]\d{{2,4}}|{MONTH} \d\d?,? \d{{4}}){TIME}")


def plain(cell: str) -> str:
    return (cell if cell.isascii() else unicodedata.normalize("NFKC", cell)).strip().lower()


def is_blank(cell: str) -> bool:
    return plain(cell) in BLANKS or bool(ERROR_CELL.fullmatch(plain(cell)))


def bare_number(cell: str) -> str | None:
    """Without a currency sign or a per cent sign, and with an accountant's minus in front. None if it is no number."""
    bare = re.sub(r"^\((.+)\)$|^([^-]+)-$", r"-\1\2", MONEY.sub("", plain(cell)).removesuffix("%").strip())
    return bare if is_number(bare) else None


def as_numbers(cells: Sequence[str]) -> np.ndarray:
    """NaN for each cell that is not a number. Raises NumberError if the decimal mark is unclear."""
    try:
        return np.array(cells, float)
    except ValueError:
        numbers, bare = np.full(len(cells), np.nan), list(map(bare_number, cells))
    places = [place for place, text in enumerate(bare) if text]
    try:
        numbers[places] = read_numbers([text for text in bare if text])
    except NumberError as error:
        raise NumberError(places[error.index], error.message) from None
    return numbers / np.where([plain(cell).endswith("%") for cell in cells], 100, 1)


def is_date(cell: str) -> bool:
    return bool(OTHER_DATE.fullmatch(text := _date_text(cell)) or DAY_OR_MONTH_FIRST.fullmatch(text))


def is_day_first(cells: Sequence[str], otherwise: bool | None = None) -> bool | None:
    """Whether 01/02/2024 is in February, as the column shows. None if it has no such dates."""
    found = [(place, match) for place, cell in enumerate(cells) if (match := DAY_OR_MONTH_FIRST.fullmatch(plain(cell)))]
    day_first, month_first = (any(int(match[group]) > 12 for _, match in found) for group in (1, 3))
    if day_first != month_first or (found and found[0][1][2] == "."):
        return not month_first
    unclear = next((place for place, match in found if int(match[1]) != int(match[3])), None)
    if unclear is None or (otherwise is not None and not day_first):
        return otherwise
    message = say("In {cell}, the day could be first or second. Write it as 2024-12-31.", cell=quoted(cells[unclear]))
    raise NumberError(unclear, message)


def as_days(cells: Sequence[str], day_first: bool | None) -> np.ndarray:
    """Since 1970. NaN for each cell that is not a date."""
    import pandas as pd

    texts, days = pd.Series(list(map(_date_text, cells)), dtype=object), np.full(len(cells), np.nan)
    for pattern, swapped in ((OTHER_DATE, False), (DAY_OR_MONTH_FIRST, bool(day_first))):
        fits = np.array([bool(pattern.fullmatch(text)) for text in texts], bool)
        dates = pd.to_datetime(texts[fits].str.upper(), format="mixed", dayfirst=swapped, errors="coerce", utc=True)
        days[fits] = days_since_1970(dates.dt.tz_localize(None).to_numpy())
    return days


def days_since_1970(dates: np.ndarray) -> np.ndarray:
    return (dates - np.datetime64(0, "s")) / np.timedelta64(1, "D")


def _date_text(cell: str) -> str:
    return re.sub(r"^(\d{4})年(\d\d?)月(\d\d?)[日号號]", r"\1-\2-\3", plain(cell))
