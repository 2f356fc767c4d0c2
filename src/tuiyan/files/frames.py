"""A table of data as a pandas frame, without what stands around it: titles, notes, totals and repeated headers."""

import collections
import csv
import io
import itertools
import re
import unicodedata
import warnings
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from tuiyan.core.language import say
from tuiyan.core.storage import write_for_user
from tuiyan.files.cells import bare_number, is_blank, is_date, plain
from tuiyan.files.numbers import DECIMAL_COMMA, DECIMAL_POINT, is_number
from tuiyan.files.source import Source
from tuiyan.files.tables import HEAD, HEADER_WITHIN_ROWS, TOTALS, Row, column_name, head_of, read_tables

MOST_COLUMNS = 20_000
FOOTER_WITHIN_ROWS, SPARE_COLUMNS = 30, 20
NOTE = re.compile(r"[:：。]|^[*`(（注註]|.{25}|(\S+ ){2}")
UNIT = re.compile(r"[(\[].*[)\]]|:?-{3,}:?")  # Or the rule under a Markdown header.
BARE_UNITS = set("-$¥€£%元")
MEANS = {"average", "mean", "avg", "平均", "平均值", "均值"}
SUBTOTALS = ["Subtotal", "subtotal", "SUBTOTAL", "Sub-total", "小计", "小計"]


@dataclass(frozen=True)
class Sheet:
    frame: Any  # Its index is the line in the file.
    source: Source
    name: str | None  # In a workbook of several.
    skipped: list[int]  # Lines of titles, notes and totals.


def name_key(name: object) -> str:
    """Headings that differ only in case, spacing or width are one."""
    return re.sub(r"[\s_]+", "", unicodedata.normalize("NFKC", str(name)).casefold())


def read_frame(
    source: Source,
    sheet: str | None = None,
    wanted: Collection[str] = (),
    as_text: bool = False,
    decimal: str | None = None,
) -> Sheet:
    """`wanted` are headings that help to find the sheet and the header. With `as_text`, cells stay as they are.
    `decimal` is the mark to assume if the file does not show its own, which is kept in the frame's `attrs`.
    """
    keys, separator, name = set(map(name_key, wanted)), None, None
    if source.is_binary:
        tables = read_tables(source, sheet)
        table = max(tables, key=lambda each: (_best_match(each.rows, keys)[0], len(each.rows) > 2))
        rows, name = table.rows, table.sheet if len(tables) > 1 else None
    else:
        separator, rows = head_of(source)
    top, has_header = _find_top(rows, keys)
    width = max(len(cells) for _, cells in rows[top : top + 200])
    if width > MOST_COLUMNS:
        raise source.error(say("A table may have at most {most:,} columns.", most=MOST_COLUMNS))
    header, body = rows[top][1] if has_header else [], rows[top + has_header :]
    if not body:
        raise source.error(say("The table has a header but no rows."))
    mark = None if separator is None else _decimal_mark(body, separator, decimal)
    if separator is None:
        width = max(len(header), *(len(cells) for _, cells in body))
        padded = [[cell or None for cell in cells] + [None] * (width - len(cells)) for _, cells in body]
        frame = pd.DataFrame(padded, [line for line, _ in body], dtype=object)
    else:
        numeric = {place for _, cells in body[:50] for place, cell in enumerate(cells) if is_number(cell)}
        frame = _parsed(source, separator, body[0][0], width, as_text or mark == ",", numeric)
    frame, skipped = _without_notes(frame, header)
    if frame.empty:
        raise source.error(say("The table has a header but no rows."))
    if mark and not as_text:
        frame = pd.DataFrame({column: _with_points(frame[column], mark) for column in frame})
    named = [column for column in frame if (column < len(header) and header[column]) or frame[column].notna().any()]
    frame = frame[named].set_axis(_distinct([*header, *[""] * frame.shape[1]], named), axis=1)
    frame.attrs["decimal"] = mark
    return Sheet(frame, source, name, [line for line, _ in rows[:top]] + skipped)


def _best_match(rows: list[Row], keys: set[str]) -> tuple[int, int]:
    """How many of the wanted headings one of the first rows has, and which row. A title may hold one too."""
    top = [cells for _, cells in rows[:HEADER_WITHIN_ROWS]]
    least = max(map(len, top)) / 2
    counts = [len(keys.intersection(map(name_key, cells))) * (len(cells) > least) for cells in top]
    return max(counts), counts.index(max(counts))


def _find_top(rows: list[Row], keys: set[str]) -> tuple[int, bool]:
    """The table's first row, and whether it is a header."""
    matches, top = _best_match(rows, keys)
    if matches and not all(key.isdigit() for key in keys):
        return top, True
    widths = collections.Counter(len(cells) for _, cells in rows[:200])
    width = max(widths, key=lambda each: (widths[each] * min(each, 3), each))
    top = next(
        (
            n
            for n, (_, cells) in enumerate(rows)
            if len(cells) >= width and 2 * sum(map(bool, cells)) >= width + (width > 2)
        ),
        0,
    )
    first, rest = rows[top][1], [cells for _, cells in rows[top + 1 : top + 200] if cells != rows[top][1]]

    def is_data(column: int, cell: str) -> bool:
        return (
            is_number(cell) or is_date(cell) or is_blank(cell) or any(cell in row[column : column + 1] for row in rest)
        )

    is_numbered = len(first) > 2 and first == list(map(str, range(len(first))))  # As pandas heads unnamed columns.
    return top, is_numbered or not all(is_data(*each) for each in enumerate(first))


def _decimal_mark(rows: list[Row], separator: str, otherwise: str | None) -> str | None:
    """Where there are commas in numbers: the mark that the file as a whole shows, if it does."""
    cells = {
        bare for _, row in rows[:500] for cell in row[:200] if {",", "."} & set(cell) and (bare := bare_number(cell))
    }
    if not any("," in cell for cell in cells):
        return "," if otherwise == "," != separator and all(map(DECIMAL_COMMA.fullmatch, cells)) else None
    has_comma = not all(map(DECIMAL_POINT.fullmatch, cells))
    has_point = not all(map(DECIMAL_COMMA.fullmatch, cells))
    return (
        None if has_comma and has_point else "," if has_comma else "." if has_point or separator == "," else otherwise
    )


def _with_points(column: Any, mark: str) -> Any:
    if pd.api.types.is_numeric_dtype(column):
        return column
    style, group = (DECIMAL_COMMA, ".") if mark == "," else (DECIMAL_POINT, ",")
    marked = [cell for cell in column.dropna().unique() if isinstance(cell, str) and {",", "."} & set(cell)]
    numbers = [cell for cell in marked if style.fullmatch(bare_number(cell) or "?")]
    rewritten = {cell: cell.replace(group, "").replace(mark, ".") for cell in numbers}
    return column.map(lambda cell: rewritten.get(cell, cell)) if rewritten else column


def _parsed(source: Source, separator: str, first_line: int, width: int, as_text: bool, numeric: set[int]) -> Any:
    """Separators at the ends of rows are allowed for by columns to spare."""
    text = source.text.split("\n", first_line - 1)[-1]
    if separator == " ":
        text = re.sub(r"(?m)^ +| +$", "", text.replace("\t", " ").replace("\u3000", " "))
    elif not separator.isascii():
        text, separator = text.replace(separator, "\x1f"), "\x1f"
    if separator != " ":
        if _widest(text, separator) > width + SPARE_COLUMNS:  # As when a whole row of a sheet was once formatted.
            text = "\n".join(line.rstrip(separator + " \t") for line in text.split("\n"))
        width = max(width, _widest(text, separator))
    if width * text.count("\n") > max(10**7, 20 * len(text)):
        raise source.error(say("One of the first rows has {count:,} cells, and most have far fewer.", count=width))
    options = {"sep": separator, "skipinitialspace": separator != "\t", "skip_blank_lines": False, "index_col": False}
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame = pd.read_csv(
                io.BytesIO(text.encode()),
                names=range(min(width, MOST_COLUMNS)),
                dtype=object if as_text else None,
                keep_default_na=False,
                na_values={c: ["", "NA", "NaN"] if c in numeric and not as_text else [""] for c in range(width)},
                **options,
            )
    except pd.errors.ParserError as error:
        if place := re.search(r"in line (\d+), saw", str(error)):
            raise source.error(
                say("This row has more cells than the header."), int(place[1]) + first_line - 1
            ) from None
        raise source.error(say("A quotation mark is never closed, or a cell is far too long.")) from None
    return frame.set_axis(range(first_line, first_line + len(frame)))


def _widest(text: str, separator: str) -> int:
    """Of the first rows, with their empty cells."""
    head = csv.reader(io.StringIO(text[:HEAD]), delimiter=separator, skipinitialspace=separator != "\t")
    try:
        return max(map(len, itertools.islice(head, 50)), default=0)
    except csv.Error:  # pandas will say where.
        return 0


def _without_notes(frame: Any, header: list[str]) -> tuple[Any, list[int]]:
    is_filled = frame.notna().to_numpy()
    filled, width = is_filled.sum(axis=1), max(len(header), int(is_filled.any(axis=0).sum()))
    is_extra = np.zeros(len(frame), bool)
    if places := [place for place, name in enumerate(header) if name and not is_number(name)][:3]:
        is_extra = (frame[places] == [header[place] for place in places]).all(axis=1).to_numpy().copy()
    is_extra |= frame[0].isin(SUBTOTALS).to_numpy()
    rows = np.flatnonzero(filled)
    for row in rows[::-1][:FOOTER_WITHIN_ROWS]:
        label = str(frame.iat[row, is_filled[row].argmax()])
        is_repeated = (frame.iloc[:, is_filled[row].argmax()].head(5000) == label).sum() > 1
        is_prose = bool(NOTE.search(label)) or not filled[row - 1]
        is_note = filled[row] == 1 and width > 1 and is_prose and not bare_number(label) and not is_date(label)
        if is_repeated or not (is_note or column_name(label) in TOTALS | MEANS or plain(label).startswith("#")):
            break
        is_extra[row] = True
    if len(rows) > 3:
        is_extra[rows[0]] |= _are_units(frame.iloc[rows[0]].dropna(), frame.iloc[rows[1]])
    is_kept = (filled > 0) & ~is_extra
    return frame if is_kept.all() else frame[is_kept], frame.index[is_extra].tolist()


def _are_units(row: Any, below: Any) -> bool:
    """A sign alone counts as a unit only above a number."""
    return all(
        (UNIT.fullmatch(cell) and not bare_number(cell)) or (cell in BARE_UNITS and bare_number(str(below[column])))
        for column, cell in row.map(str).map(plain).items()
    )


def _distinct(header: list[str], columns: list[int]) -> list[str]:
    """A column with no heading is named by its number, and so is the second of two with the same."""
    names: dict[str, str] = {}
    for column in columns:
        name = " ".join(header[column].split()) or str(column + 1)
        while name_key(name) in names:
            name = f"{name} ({column + 1})"
        names[name_key(name)] = name
    return list(names.values())


def write_csv(path: Any, frame: Any) -> None:
    """With the mark that makes Excel read UTF-8. Text that a spreadsheet would run as a formula gets an apostrophe."""

    def inert(cell: Any) -> Any:
        is_live = isinstance(cell, str) and cell.lstrip()[:1] in ("=", "+", "-", "@") and not is_number(cell.strip())
        return f"'{cell}" if is_live and not is_blank(cell) else cell

    frame = frame.set_axis(_distinct(list(frame.columns), list(range(frame.shape[1]))), axis=1)
    columns = [
        column
        if pd.api.types.is_numeric_dtype(column)
        else pd.Series(map(inert, column), column.index, object, column.name)
        for _, column in frame.items()
    ]
    text = pd.concat(columns, axis=1).to_csv(index=False, header=list(map(inert, frame)))
    write_for_user(path, text.encode("utf-8-sig", "replace"))
