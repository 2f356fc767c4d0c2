"""Rows of text from a CSV file or a workbook, each with its line number.

This uses `csv` and calamine directly. Importing pandas would double the time of a small command,
and it does not keep the line numbers that errors need.
"""

import collections
import csv
import io
import itertools
import re
import unicodedata
import zipfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import Listing, Text, listing, say
from tuiyan.core.limits import collector_paused
from tuiyan.files.numbers import NumberError, is_number, read_numbers
from tuiyan.files.source import MOST_BYTES, Source

Row = tuple[int, list[str]]  # The line, counted from 1, and the cells without trailing empty ones.
SEPARATORS = ("\t", ";", ",", "，", "；", "|", " ")
EXCEL_HINT = re.compile(r'(?i)"?sep=([\t;,|])"?\1*\n')  # A first line that names the separator.
HEADER_WITHIN_ROWS, HEAD = 30, 2**21
TOTALS = {"total", "totals", "grandtotal", "sum", "合计", "总计", "合計", "總計", "總和", "总和"}


@dataclass(frozen=True)
class Table:
    source: Source
    rows: list[Row]  # None is empty.
    sheet: str | None = None

    def error(self, message: Text | Listing, line: int | None = None) -> InputError:
        return self.source.error(message, line)

    def find_header(
        self, spellings: Mapping[str, Collection[str]], required: Collection[str]
    ) -> tuple[int, dict[str, list[int]]] | None:
        """The index of the first row that names every required role, and the columns that each role has there."""
        for index, (_, cells) in enumerate(self.rows[:HEADER_WITHIN_ROWS]):
            names = [column_name(cell) for cell in cells]
            found = {role: [c for c, name in enumerate(names) if name in known] for role, known in spellings.items()}
            if all(found[role] for role in required) and not self._is_data(index):
                return index, found
        return None

    def _is_data(self, index: int) -> bool:
        """Nodes may be called U, V or H, as columns are. Such a row has a number, or names that other rows have."""
        cells = self.rows[index][1]
        others = [row for _, row in self.rows[:index] + self.rows[index + 1 : index + 200] if row != cells]
        return any(map(is_number, cells)) or any(
            cell and cell in row for row in others if len(row) > 1 for cell in cells
        )

    def column(self, rows: list[Row], column: int, what: Text) -> list[str]:
        """A column in which no cell may be empty."""
        cells = [row[column] if column < len(row) else "" for _, row in rows]
        if not all(cells):
            raise self.error(say("{what} is missing.", what=what), rows[cells.index("")][0])
        return cells

    def numbers(self, rows: list[Row], column: int, what: Text, read: Any = read_numbers) -> list[float]:
        try:
            return read(self.column(rows, column, what))
        except NumberError as error:
            raise self.error(error.message, rows[error.index][0]) from None


def column_name(cell: str) -> str:
    """A heading without its case, spacing and unit: "Distance (km)" gives "distance"."""
    return re.sub(r"[(\[/].*|[\W_]", "", unicodedata.normalize("NFKC", cell).casefold())


@collector_paused()
def read_tables(source: Source, sheet: str | None = None) -> list[Table]:
    """The file's table, or a workbook's sheets, leaving out any that are empty."""
    if source.is_binary:
        tables = [Table(source, _tidy(rows), name) for name, rows in _sheets(source, sheet)]
    else:
        tables = [Table(source, _tidy(_text_rows(source)))]
    if not (tables := [table for table in tables if table.rows]):
        raise source.error(say("The file is empty."))
    return tables


def head_of(source: Source) -> tuple[str, list[Row]]:
    """A text file's separator and its first few hundred rows, with their columns where they are."""
    separator, rows = _separator(source), trimmed(itertools.islice(_text_rows(source, HEAD), 600))
    if not rows:
        raise source.error(say("The file is empty."))
    return separator, rows


def trimmed(numbered: Iterable[Row]) -> list[Row]:
    rows = []
    for line, cells in numbered:
        cells = list(map(str.strip, cells))
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append((line, cells))
    return rows


def _tidy(numbered: Iterable[Row]) -> list[Row]:
    rows = trimmed(numbered)
    if any(cells[0] for _, cells in rows if len(cells) > 1):
        return rows
    # Empty columns to the left of a table, not counting those in which only a title stands.
    margin = min((next(c for c, cell in enumerate(cells) if cell) for _, cells in rows if len(cells) > 1), default=0)
    return [(line, cells[margin:] or cells) for line, cells in rows] if margin else rows


def _separator(source: Source) -> str:
    if hint := EXCEL_HINT.match(source.text):
        return hint[1]
    return max(SEPARATORS, key=lambda candidate: _fit(source.text[:65536], candidate))


def _text_rows(source: Source, most_characters: int | None = None) -> Iterator[Row]:
    reader, line = _reader(source.text[:most_characters], _separator(source)), 1
    try:
        for cells in reader:
            if line > 1 or not EXCEL_HINT.match(source.text):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise source.error(
            say("A quotation mark is never closed, or a cell is far too long."), reader.line_num
        ) from None


def _reader(text: str, separator: str) -> Any:
    if separator == " ":
        text = text.replace("\t", " ").replace("\u3000", " ")
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=separator != "\t")


def _fit(sample: str, separator: str) -> tuple[int, float]:
    """How well a separator cuts the rows: into how many of one width, and how wide."""
    rows = itertools.islice(_reader(sample, separator), 200)
    widths = collections.Counter(width for row in rows if (width := sum(map(bool, row))) > 1)
    width, count = widths.most_common(1)[0] if widths else (0, 0)
    # Names hold spaces far more often than spaces separate columns.
    return (count + 1) // 2 if separator == " " else count, 0 if separator == " " else width


def _sheets(source: Source, wanted: str | None) -> list[tuple[str, list[Row]]]:
    import python_calamine as calamine

    try:
        if source.data.startswith(b"PK"):
            members = zipfile.ZipFile(io.BytesIO(source.data)).infolist()
            if sum(member.file_size for member in members) > MOST_BYTES:
                raise source.error(say("The workbook unpacks to more than {most} MB.", most=MOST_BYTES >> 20))
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(source.data))
        if wanted is not None and wanted not in book.sheet_names:
            message = say(
                "There is no sheet {sheet}. The sheets are {sheets}.",
                sheet=quoted(wanted),
                sheets=listing(book.sheet_names),
            )
            raise source.error(message)
        shown = [each.name for each in book.sheets_metadata if each.visible == calamine.SheetVisibleEnum.Visible]
        sheets = {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            for name in ([wanted] if wanted else shown)
        }
    except (calamine.CalamineError, zipfile.BadZipFile):
        raise source.error(
            say("This is not a workbook that can be read: it may be damaged or have a password.")
        ) from None
    return [
        (name, [(line, list(map(_as_text, row))) for line, row in enumerate(rows, 1)]) for name, rows in sheets.items()
    ]


def _as_text(value: object) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
