"""One column of a table, and how it becomes numbers."""

import dataclasses
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import Text, say
from tuiyan.files import cells
from tuiyan.files.names import number_names, tidied
from tuiyan.files.numbers import NumberError

MOST_CATEGORIES = 255
SHORT_WORDS = ("no", "ok", "y", "n", "m", "f", "t")
SAMPLED = 2000  # Distinct cells that are enough to show that a column is not numbers.


@dataclass(frozen=True)
class Column:
    """A date becomes days since 1970, and a category its place in `categories`. What is missing becomes NaN."""

    name: str
    kind: Literal["number", "date", "category"] = "number"
    categories: list[str] = field(default_factory=list)  # In the order in which they first appear.
    strays: list[str] = field(default_factory=list)  # Words among numbers, such as NR, which count as missing.
    day_first: bool | None = None

    @classmethod
    def fit(cls, name: str, values: Any, most: float = MOST_CATEGORIES) -> tuple["Column", np.ndarray]:
        """Beyond the `most` commonest, categories count as missing."""
        if (numbers := _plain_numbers(values)) is not None:
            return cls(name, "date" if values.dtype.kind == "M" else "number"), numbers
        codes, texts = _distinct(values)
        counts = np.bincount(codes[codes >= 0], minlength=len(texts))
        counts[_blanks(texts)] = 0
        try:
            found = None if isinstance(values.dtype, pd.CategoricalDtype) else _as_quantity(name, texts, counts)
        except NumberError as error:
            raise _in_column(name, error.message) from None
        column, numbers = found or _as_categories(name, texts, counts, most)
        return column, np.append(numbers, np.nan)[codes]

    def encode(self, values: Any) -> np.ndarray:
        """A category that was not seen in fitting counts as missing."""
        if self.kind == "number" and values.dtype == bool:
            return np.asarray(values, float)
        if self.kind != "category" and (numbers := _plain_numbers(values)) is not None:
            return numbers
        codes, texts = _distinct(values)
        try:
            numbers = self._codes(texts) if self.kind == "category" else self._quantities(texts)
        except NumberError as error:
            raise _in_column(self.name, error.message) from None
        return np.append(numbers, np.nan)[codes]

    def _codes(self, texts: list[str]) -> np.ndarray:
        exact = {category: code for code, category in enumerate(self.categories)}
        loose = {_loosely(category): code for category, code in reversed(exact.items())}
        return np.array([exact[text] if text in exact else loose.get(_loosely(text), np.nan) for text in texts], float)

    def _quantities(self, texts: list[str]) -> np.ndarray:
        is_date = self.kind == "date"
        numbers = (
            cells.as_days(texts, cells.is_day_first(texts, self.day_first)) if is_date else cells.as_numbers(texts)
        )
        for text in (texts[place] for place in np.flatnonzero(np.isnan(numbers))):
            if not cells.is_blank(text) and text not in self.strays:
                cell = quoted(text)
                raise NumberError(
                    0, say("{cell} is not a date.", cell=cell) if is_date else say("{cell} is not a number.", cell=cell)
                )
        return numbers

    def spelled(self, value: float) -> Any:
        """A value as its owner would write it."""
        if np.isnan(value):
            return say("missing")
        if self.kind == "date" and abs(value) < 2e6:
            return str(np.datetime64(round(value * 1440), "m")).removesuffix("T00:00").replace("T", " ")
        return self.categories[int(value)] if self.kind == "category" else float(value)

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in dataclasses.asdict(self).items() if value not in (None, [])}


def _plain_numbers(values: Any) -> np.ndarray | None:
    if values.dtype.kind in "Mm":
        values = pd.Series(values)
        if values.dtype.kind == "m":
            return (values / pd.Timedelta(days=1)).to_numpy(float)
        return cells.days_since_1970((values.dt.tz_convert(None) if values.dt.tz else values).to_numpy())
    if values.dtype.kind not in "iuf":
        return None
    return np.asarray(values) if isinstance(values.dtype, np.dtype) else values.to_numpy(float, na_value=np.nan)


def _distinct(values: Any) -> tuple[np.ndarray, list[str]]:
    try:
        codes, distinct = pd.factorize(values)
    except TypeError:  # Lists and dicts.
        codes, distinct = pd.factorize(np.array(list(map(str, values)), object))
    texts = (
        str(int(each)) if isinstance(each, float) and each.is_integer() else str(each) for each in distinct.tolist()
    )
    return codes, list(map(str.strip, texts))


def _blanks(texts: list[str]) -> list[int]:
    """But − beside + is a sign, and NA among codes such as EU is one of them."""
    codes = [text for text in texts[:SAMPLED] if len(text) == 2 and text.isalpha() and text.isupper()]
    meant = ["-"] * ("+" in texts) + ["NA"] * (len(codes) > max(2, len(texts) / 2))
    return [place for place, text in enumerate(texts) if len(text) < 12 and cells.is_blank(text) and text not in meant]


def _as_quantity(name: str, texts: list[str], counts: np.ndarray) -> tuple[Column, np.ndarray] | None:
    sample = np.flatnonzero(counts)[:SAMPLED]
    for kind, fits in (("number", cells.bare_number), ("date", cells.is_date)):
        if _is_mostly(np.array([bool(fits(texts[place])) for place in sample], bool), counts[sample]):
            day_first = cells.is_day_first(texts) if kind == "date" else None
            numbers = cells.as_days(texts, day_first) if kind == "date" else cells.as_numbers(texts)
            strays = [texts[place] for place in np.flatnonzero(np.isnan(numbers) & (counts > 0))]
            return Column(name, "date" if kind == "date" else "number", [], strays, day_first), numbers
    return None


def _is_mostly(fits: np.ndarray, counts: np.ndarray) -> bool:
    """A few odd words among many values are marks or slips. 1, 2 and 3+ are categories."""
    return bool(5 * (~fits).sum() <= fits.sum() or 100 * counts[~fits].sum() <= counts.sum())


def _as_categories(name: str, texts: list[str], counts: np.ndarray, most: float) -> tuple[Column, np.ndarray]:
    present = np.flatnonzero(counts)
    names, merged = number_names([texts[place] for place in present], SHORT_WORDS)
    kept = np.sort(np.argsort(-np.bincount(merged, counts[present]), kind="stable")[: int(min(most, len(names)))])
    codes, numbers = np.full(len(names), np.nan), np.full(len(texts), np.nan)
    codes[kept] = np.arange(len(kept))
    numbers[present] = codes[merged]
    return Column(name, "category" if names else "number", [names[place] for place in kept]), numbers


def _loosely(text: str) -> str | float:
    """One file's 01 is another's 1.0, or True."""
    text = {"true": "1", "false": "0"}.get(text.lower(), text)
    return float(text) if text.replace(".", "", 1).isdecimal() else tidied(text).casefold()


def _in_column(name: str, message: Text) -> InputError:
    return InputError(say("Column {name}: {message}", name=quoted(name), message=message))
