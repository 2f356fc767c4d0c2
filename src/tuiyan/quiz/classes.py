"""Lists of students, as schools keep them."""

import itertools
import re
import unicodedata
from collections.abc import Iterator

from tuiyan.core.errors import quoted
from tuiyan.core.language import say
from tuiyan.files.source import PathOrSource, Source
from tuiyan.files.tables import HEADER_WITHIN_ROWS, TOTALS, Table, column_name, read_tables

MOST_STUDENTS = 5000
HEADINGS = {
    "id": "(student)?id(number)?|(student|roll|matric)(number|no)|.*(学号|學號)|学籍号|考号",
    "row": "no|number|序号|序號|编号|編號|座号|座號",
    "name": "(student|full)?name|student|.*姓名|学生|學生|名字|中文名",
    "first": "firstname|givenname",
    "last": "lastname|surname|familyname",
}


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


def _listed(source: Source) -> Iterator[tuple[int, str | None, str]]:
    """Each entry's line, number and name."""
    top, blocks = header(table := only_list(source)) or (-1, [])
    rows = [
        (line, cells)
        for line, cells in table.rows[top + 1 :]
        if column_name(cells[0]) not in TOTALS
        and not re.match(r"共\s*\d|人[数數]|[备備]注|備註", "".join(cells))
        and (top < 0 or cells != table.rows[top][1])
    ]
    if top < 0 and rows and re.search("名[单單册冊]$|(list|roster)$", " ".join(rows[0][1]).strip().lower()):
        del rows[0]
    width = max((len(cells) for _, cells in rows), default=0)
    counted = [n for n in range(width) if all(re.search(r"\d", cell_at(cells, n)) for _, cells in rows)]
    is_crowded = any(re.search(r"\s|[一-鿿]{2}", cell) for _, cells in rows if len(cells) > 1 for cell in cells)
    if top < 0 and not counted and not is_crowded and width < 4:  # Names alone, which have spaces and commas in them.
        yield from ((line, None, " ".join(cells)) for line, cells in rows)
        return
    first = (blocks := blocks or [{"id": counted[0], "name": 1 - counted[0]} if counted and width < 3 else {}])[0]
    unused = set(range(width)) - set(first.values())
    if (unused and not first.keys() & {"name", "last"}) or (
        "id" not in first and len(blocks) == 1 and unused & set(counted)
    ):
        raise source.error(say("Head the columns id and name."))
    for places, (line, cells) in itertools.product(blocks, rows):
        name = (
            cell_at(cells, places.get("name"))
            or " ".join(cell_at(cells, places.get(each)) for each in ("first", "last")).strip()
        )
        is_note = len(cells) == 1 and len(places) > 1 and not cells[0].isalnum()
        if (name or cell_at(cells, places.get("id"))) and not is_note:
            column = places.get("id", places.get("row"))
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
        if not number or same(number) in students:
            raise source.error(
                say("Each student needs an id of their own, and {name} has none.", name=quoted(name or number)),
                line,
            )
        students[same(number)] = number, name
    if not 0 < len(students) <= MOST_STUDENTS:
        raise source.error(say("A class has from 1 to {most:,} students.", most=MOST_STUDENTS))
    return list(students.values())
