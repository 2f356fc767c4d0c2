"""Running text from files, folders and archives, and tables whose cells are texts."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from tuiyan.core.errors import quoted, suggestion
from tuiyan.core.language import listing, say, sentences
from tuiyan.core.progress import report
from tuiyan.files.archives import members
from tuiyan.files.source import PathOrSource, Source
from tuiyan.files.tables import HEADER_WITHIN_ROWS, Row, column_name, read_tables, trimmed

TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")
PROSE = (".txt", ".text", ".md", ".conllu")
TEXTS = tuple(suffix + packed for suffix in PROSE + TABLES for packed in ("", ".gz"))
LABELS = ["label", "labels", "class", "type", "category", "tag", "sentiment", "target"]
LABELS += ["标签", "標籤", "类别", "類別", "类型", "類型", "分类", "分類", "情感"]
BODIES = ["text", "message", "sms", "review", "body", "content", "comment", "sentence"]
BODIES += ["文本", "内容", "內容", "正文", "评论", "評論", "短信", "簡訊", "句子"]
SIDES = ["source", "src", "tgt", "english", "chinese", "en", "zh", "translation"]
SIDES += ["英文", "中文", "英语", "英語", "汉语", "漢語", "原文", "译文", "譯文"]


@dataclass(frozen=True)
class TextTable:
    source: Source
    headings: list[str]  # With no header, the columns' numbers.
    rows: list[Row]  # Each as wide as the headings.

    def place(self, name: str) -> int:
        """By its heading, or by its number from 1."""
        keys = [_key(heading) for heading in self.headings]
        if _key(name) in keys:
            return keys.index(_key(name))
        if name.strip() in map(str, range(1, len(keys) + 1)):
            return int(name) - 1
        hint = suggestion(name, self.headings) or say("The choices are {choices}.", choices=listing(self.headings[:20]))
        raise self.source.error(sentences(say("There is no column {name}.", name=quoted(name)), hint))

    def cells(self, place: int) -> list[str]:
        return [cells[place] for _, cells in self.rows]

    def named(self, names: Sequence[str]) -> int | None:
        keys = list(map(column_name, self.headings))
        return next((keys.index(name) for name in names if name in keys), None)

    def main_text(self, name: str | None = None) -> int:
        """Unless it is named: the column headed "text" or the like, or else the one with the most words."""
        if name is not None:
            return self.place(name)
        sizes = [sum(map(len, set(self.cells(place)))) for place in range(len(self.headings))]
        return sizes.index(max(sizes)) if (found := self.named(BODIES)) is None else found


def _key(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def read_text_table(source: Source, wanted: Sequence[str | None] = ()) -> TextTable:
    """`wanted` are headings that help to find the sheet and the header."""
    keys = {_key(name) for name in wanted if name and not name.strip().isdigit()}
    tables = [rows] if (rows := _unquoted(source)) else [table.rows for table in read_tables(source)]
    rows = next((each for each in tables if _header_among(each, keys, _key) is not None), max(tables, key=len))
    widths = [len(cells) for _, cells in rows]
    usual = max(set(widths), key=lambda width: (widths.count(width), width))
    first = next(n for n, (_, cells) in enumerate(rows) if len(cells) >= min(usual, 2))
    top = _header_among(rows, keys, _key)
    if top is None and (
        _header_among(rows[first:][:1], {*LABELS, *BODIES, *SIDES}, column_name) == 0 or _stands_out(rows[first:])
    ):
        top = first
    header, body = ([], rows[first:]) if top is None else (rows[top][1], rows[top + 1 :])
    body = [row for row in body if row[1] != header]
    if not body:
        raise source.error(say("The table has a header but no rows."))
    width = max(len(header), *(len(cells) for _, cells in body))
    if (
        not source.is_binary
        and len(header) == usual
        and (line := next((n for n, cells in body if len(cells) > usual), None))
    ):
        raise source.error(
            say("This row has more cells than the header. Put a text with commas in quotation marks."), line
        )
    headings = [name or str(n) for n, name in enumerate(header + [""] * (width - len(header)), 1)]
    return TextTable(source, headings, [(line, cells + [""] * (width - len(cells))) for line, cells in body])


def _header_among(rows: list[Row], keys: set[str], key: Callable[[str], str]) -> int | None:
    return next((n for n, (_, cells) in enumerate(rows[:HEADER_WITHIN_ROWS]) if keys & set(map(key, cells))), None)


def _stands_out(rows: list[Row]) -> bool:
    """Whether the first row has a word of its own in a column of a few classes."""
    others = [cells for _, cells in rows if cells != rows[0][1]]  # A header may be repeated, but not often.
    for place, cell in enumerate(rows[0][1] if len(rows) - len(others) <= 1 + len(rows) / 10 else ()):
        below = [cells[place] for cells in others if place < len(cells)]
        if cell not in below and 0 < len(set(below)) <= len(below) / 3:
            return True
    return False


def _unquoted(source: Source) -> list[Row]:
    """Corpora with tabs seldom quote, so a quotation mark in them is part of the text. Empty for other files."""
    if source.is_binary:
        return []
    lines = source.text.split("\n")
    if 2 * sum("\t" in line for line in lines[:200]) <= sum(map(bool, lines[:200])):
        return []
    try:
        reader = csv.reader(io.StringIO(source.text), delimiter="\t", strict=True)
        rows = [(reader.line_num, cells) for cells in reader]
    except csv.Error:
        rows = [(number, line.split("\t")) for number, line in enumerate(lines, 1)]
    return trimmed(rows)


def is_table(source: Source) -> bool:
    return source.suffix in TABLES


def read_documents(path: PathOrSource, column: str | None = None) -> Iterator[tuple[str, list[str]]]:
    """Each file's name and its lines, a file at a time. A table gives the cells of one column."""
    source = Source.open(path, may_be_folder=True)
    for member, share in [(source, 1)] if is_table(source) else members(source, TEXTS):
        member = Source.from_bytes(member.name, member.data)
        report(say("Reading {file}", file=member.name), share)
        if not member.data.strip():
            continue
        if is_table(member) or (column is not None and member.name == source.name):
            table = read_text_table(member, [column])
            lines = table.cells(table.main_text(column))
        else:
            lines = _conllu(member) if member.suffix == ".conllu" else member.text.split("\n")
        yield member.name, [stripped for line in lines if (stripped := line.strip())]


def read_lines(path: PathOrSource, column: str | None = None) -> Iterator[str]:
    return (line for _, lines in read_documents(path, column) for line in lines)


def _conllu(source: Source) -> list[str]:
    """With spaces between the words. Rows with a range or a point in their number are not words."""
    blocks = re.split(r"\n\s*\n", source.text)
    return [" ".join(re.findall(r"(?m)^[0-9]+\t([^\t\n]*)", block)) for block in blocks]
