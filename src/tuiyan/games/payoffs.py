"""Payoff matrices, as people type them and as they keep them in spreadsheets."""

import re
import unicodedata

import numpy as np

from tuiyan.core.errors import InputError
from tuiyan.core.language import say
from tuiyan.files import Source, read_tables
from tuiyan.files.matrices import as_array
from tuiyan.files.numbers import is_number
from tuiyan.files.tables import TOTALS, column_name

NAMES_OF_NAMES = {"strategy", "row", "action", "no", "id", "策略", "方案", "序号", "序號", "编号", "編號"}


def typed_payoffs(text: str) -> np.ndarray:
    """Rows may also end at a bar, or at a slash where it cannot be making a fraction."""
    text = unicodedata.normalize("NFKC", text)
    if re.search(r"\.(csv|tsv|txt|xlsx?|ods)$", text, re.IGNORECASE):
        raise InputError(say("To read the payoffs from a file, give it as --file."), "payoffs")
    if "(" in text:  # Most likely a pair of payoffs in each cell.
        raise InputError(say('Give only the row player\'s payoffs, with ; between rows: "3 -1; -2 4".'), "payoffs")
    text = re.sub(r"[|\n]|\s/\s" if re.search(r"[;|\n\]]|\s/\s", text) else "/", ";", text)
    if any(re.search(r"\d,\d", row) and re.search(r"\d\s+[-+\d]", row) for row in text.split(";")):
        raise InputError(say("Are the commas inside numbers or between them? Write 1.5 and 1000."), "payoffs")
    return as_array(text, "payoffs", 2)


def read_payoffs(source: Source) -> list[tuple[float, ...]]:
    """Titles, totals, and names of rows and columns are left out."""
    table = read_tables(source)[0]
    rows = [row for row in table.rows if len(row[1]) > 1] or table.rows
    heading: list[str] = []
    while rows and not any(map(is_number, rows[0][1])):
        heading, rows = rows[0][1], rows[1:]
    if len(rows) > 1 and _is_numbered_heading(source, heading, rows[0][1], rows[1][1]):
        heading, rows = ["", *rows[0][1][1:]], rows[1:]
    if rows and column_name(rows[-1][1][0]) in TOTALS:
        rows = rows[:-1]
    if not rows:
        raise source.error(say("It holds no payoffs."))
    first = int(_has_names(source, heading, [cells for _, cells in rows]))
    width = max(len(cells) for _, cells in rows)
    width -= len(heading) == width and column_name(heading[-1]) in TOTALS
    return list(zip(*(table.numbers(rows, column, say("A payoff")) for column in range(first, width)), strict=True))


def _counts_up(cells: list[str]) -> bool:
    return cells == [str(number + 1) for number in range(len(cells))]


def _is_numbered_heading(source: Source, above: list[str], first: list[str], second: list[str]) -> bool:
    """Whether a first row that has numbers in it names the columns. Its corner tells."""
    corner = first[0]
    if not corner:
        return bool(second[0])
    if is_number(corner) or sum(map(bool, above)) > 1 or len(first) < 3 or not _counts_up(first[1:]):
        return False
    if column_name(corner) in NAMES_OF_NAMES or re.search(r"[\\/]", corner):
        return True
    raise source.error(
        say(
            "Is the first row payoffs or names? If names, leave its first cell empty; "
            "if payoffs, put a row of names above it."
        )
    )


def _has_names(source: Source, heading: list[str], rows: list[list[str]]) -> bool:
    """Whether the first column names the rows."""
    firsts = [cells[0] for cells in rows]
    if heading and heading[0] and _counts_up(firsts):
        if column_name(heading[0]) not in NAMES_OF_NAMES:
            raise source.error(say("Is the first column payoffs or names? If names, leave its heading empty."))
        return True
    return bool(heading and not heading[0] and len(heading) == len(rows[0])) or not any(map(is_number, firsts))
