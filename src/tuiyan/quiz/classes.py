"""Lists of students, as schools keep them."""

import itertools
import re
import unicodedata
from collections.abc import Iterator

from tuiyan.core.errors import quoted
from tuiyan.core.language import say
from tuiyan.files.source import PathOrSource, Source
from tuiyan.files.tables import HEADER_WITHIN_ROWS, TOTALS, Row, Table, column_name, head_of, read_tables

MOST_STUDENTS = 5000
HEADINGS = {
    "id": "(student)?id(number)?|(student|roll|matric)(number|no)|.*(学号|學號)|学籍号|考号",
    "row": "no|number|序号|序號|编号|編號|座号|座號",
    "name": "(student|full)?name|student|.*姓名|学生|學生|名字|中文名",
    "first": "firstname|givenname",
    "last": "lastname|surname|familyname",
}
TITLE, NOTE = re.compile(r"(?i)(名[单單册冊]|list|roster)\s*$"), re.compile(r"共\s*\d|人[数數]|[备備]注|備註")


def same(number: str) -> str:
    """Spreadsheets drop leading zeros, and add points and separators."""
    text = unicodedata.normalize("NFKC", number).strip().casefold().lstrip("'")
    return re.sub(r"(?<=\d)[, ](?=\d{3})|(?<=\d)\.0+$", "", text).lstrip("0")


def header(table: Table) -> tuple[int, list[dict[str, int]]] | None:
    """Its row, and the columns of each block: a list made for printing may have several, side by side."""
    for index, (_, cells) in enumerate(table.rows[:HEADER_WITHIN_ROWS]):
        blocks: list[dict[str, int]] = [{}]
        for place, name in enumerate(map(column_name, cells)):
            if role := next((role for role, known in HEADINGS.items() if re.fullmatch(known, name)), None):
                if role in blocks[-1] and name == column_name(cells[blocks[-1][role]]):
                    blocks.append({})
                blocks[-1].setdefault(role, place)
        if blocks[0].keys() - {"row"}:
            return index, [each for each in blocks if each.keys() == blocks[0].keys()]
    return None


def only_list(source: Source) -> Table:
    if len(headed := list(filter(header, tables := read_tables(source)))) > 1:
        raise source.error(say("Several sheets list students. Put them on one sheet."))
    return (headed or tables)[0]


def cell_at(cells: list[str], place: int | None) -> str:
    return cells[place] if place is not None and place < len(cells) else ""


def _entries(table: Table, top: int) -> list[Row]:
    """The rows below the header, less titles, totals, notes and repeats of the header."""
    rows = [
        (line, cells)
        for line, cells in table.rows[top + 1 :]
        if column_name(cells[0]) not in TOTALS and not NOTE.match("".join(cells))
    ]
    if top >= 0:
        return [row for row in rows if row[1] != table.rows[top][1]]
    return rows[1:] if rows and TITLE.search(" ".join(rows[0][1])) else rows


def _numbered(rows: list[Row]) -> set[int]:
    """The columns with a digit in every cell."""
    return {n for n in range(len(rows[0][1])) if all(re.search(r"\d", cell_at(cells, n)) for _, cells in rows)}


def _rejoined(cells: list[str], first: int) -> list[str]:
    """A name that was cut at its spaces or its comma. A number, or a whole Chinese name, is no part of another name."""
    is_name = len(cells) > first and not re.search(r"\d|[一-鿿]{2}", " ".join(cells[first:]))
    return [*cells[:first], " ".join(cells[first:])] if is_name else cells


def _listed(source: Source) -> Iterator[tuple[int, str | None, str]]:
    """Each entry's line, number and name."""
    top, blocks = header(table := only_list(source)) or (-1, [])
    if not (rows := _entries(table, top)):
        return
    numbered, headings = _numbered(rows), table.rows[top][1] if blocks else []
    blocks = blocks or [{"id": 0, "name": 1} if 0 in numbered else {"name": 0} | ({"id": 1} if 1 in numbered else {})]
    places, last = blocks[0], max(len(headings) - 1, *blocks[0].values())
    is_spaced = not source.is_binary and head_of(source)[0] == " "
    if places.get("name") == last and (is_spaced or len(headings) == 1):
        rows = [(line, _rejoined(cells, last)) for line, cells in rows]
    # A column may be passed over only if it cannot be more students, their names or their ids.
    unused = set(range(max(len(cells) for _, cells in rows))) - {n for each in blocks for n in each.values()}
    is_named = len(headings) > 1 and places.keys() & {"name", "last"}
    if unused and (not is_named or ("id" not in places and unused & numbered)):
        raise source.error(say("Head the columns id and name, and give each student a row."))
    for places, (line, cells) in itertools.product(blocks, rows):
        given, family, whole = (cell_at(cells, places.get(role)) for role in ("first", "last", "name"))
        name, column = whole or f"{given} {family}".strip(), places.get("id", places.get("row"))
        is_note = len(cells) == 1 and len(places) > 1 and not cells[0].isalnum()
        if (name or cell_at(cells, places.get("id"))) and not is_note:
            yield line, None if column is None else cell_at(cells, column), name


def read_class(path: PathOrSource) -> list[tuple[str, str]]:
    """Each student's number and name. With no numbers, they are counted from 1."""
    source, students = Source.open(path), dict[str, tuple[str, str]]()
    for line, given, name in _listed(source):
        number = str(len(students) + 1) if given is None else given
        if re.fullmatch(r"[\d.]+[eE]\+\d+", number):
            raise source.error(
                say("A spreadsheet has shortened the id {number}. Format that column as text.", number=number), line
            )
        if number and same(number) in students:
            raise source.error(say("{name} is listed twice.", name=quoted(number)), line)
        if not number:
            raise source.error(
                say("Each student needs an id of their own, and {name} has none.", name=quoted(name)), line
            )
        students[same(number)] = number, name
    if not 0 < len(students) <= MOST_STUDENTS:
        raise source.error(say("A class has from 1 to {most:,} students.", most=MOST_STUDENTS))
    return list(students.values())
