"""Running text from files, folders and archives, and tables whose cells are texts."""

import collections
import contextlib
import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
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
        found = self.named(BODIES)
        return sizes.index(max(sizes)) if found is None or 2 * self.cells(found).count("") > len(self.rows) else found


def _key(name: str) -> str:
    return "".join(unicodedata.normalize("NFKC", name).casefold().split())


def read_text_table(source: Source, wanted: Sequence[str | None] = ()) -> TextTable:
    """`wanted` are headings that help to find the sheet and the header."""
    keys = {_key(name) for name in wanted if name and not name.strip().isdigit()}
    tables = [table.rows for table in read_tables(source)] if source.is_binary else [_rows(source, keys)]
    rows = next((each for each in tables if _header_in(each, keys) is not None), max(tables, key=len))
    if not rows:
        raise source.error(say("The file is empty."))
    usual = collections.Counter(len(cells) for _, cells in rows).most_common(1)[0][0]
    first, top = next(n for n, (_, cells) in enumerate(rows) if len(cells) >= min(usual, 2)), _header_in(rows, keys)
    top = first if top is None and _stands_out(rows[first:]) else top
    header, body = ([], rows[first:]) if top is None else (rows[top][1], rows[top + 1 :])
    if not (body := [row for row in body if row[1] != header]):
        raise source.error(say("The table has a header but no rows."))
    width = max(len(header), *(len(cells) for _, cells in body))
    is_split = not source.is_binary and "\t" not in source.text[:10_000]
    allowed = len(header) or max(min(len(cells) for _, cells in body if len(cells) > 1 or width == 1), 1)
    if is_split and width > allowed:
        line = next(number for number, cells in body if len(cells) > allowed)
        raise source.error(
            say("This row has more cells than the others. Put a text with commas in quotation marks."), line
        )
    headings = [name or str(n) for n, name in enumerate(header + [""] * (width - len(header)), 1)]
    return TextTable(source, headings, [(line, cells + [""] * (width - len(cells))) for line, cells in body])


def _is_heading(cell: str, keys: set[str]) -> bool:
    return _key(cell) in keys or (len(cell) < 30 and column_name(cell) in {*LABELS, *BODIES, *SIDES})


def _header_in(rows: list[Row], keys: set[str]) -> int | None:
    """Below the first full row, it takes a wanted heading or two known ones: "Review." may be a sentence."""
    first = next((n for n, (_, cells) in enumerate(rows) if len(cells) > 1), 0)
    for number, (_, cells) in enumerate(rows[: HEADER_WITHIN_ROWS if keys else first + 5]):
        known = sum(_is_heading(cell, keys) for cell in cells)
        if keys & set(map(_key, cells)) or (not keys and known > (number != first)):
            return number
    return None


def _stands_out(rows: list[Row]) -> bool:
    """Whether the first row has only short names, one of them over a column of a few classes to which it is strange."""
    names, others = rows[0][1], [cells for _, cells in rows if cells != rows[0][1]]
    is_repeated = len(rows) - len(others) > 1 + len(rows) / 10
    if is_repeated or any(len(name.split()) > 2 or re.search("[，。！？.!?]|[^ -~]{7}", name) for name in names):
        return False
    columns = ([cells[place] for cells in others if place < len(cells)] for place in range(len(names)))
    return any(
        name not in below and 0 < len(set(below)) <= len(below) / 3 for name, below in zip(names, columns, strict=True)
    )


def _rows(source: Source, keys: set[str]) -> list[Row]:
    """Sentences are full of spaces and punctuation, so only a mark that is in nearly every row parts the columns."""
    start, *rest = [line.strip(' "') for line in source.text[:10_000].split("\n") if line.strip()] or [""]
    is_lone = (
        _is_heading(start, keys)
        and not re.search("[\t,;]", start)
        and not any(_is_heading(cell, keys) for line in rest[:2] for cell in re.split("[\t,;]", line))
    )
    for separator in () if is_lone else "\t,;":
        rows = trimmed(_parsed(source, separator)) if separator in source.text[:100_000] else []
        first = next((n for n, (_, cells) in enumerate(rows[:5]) if len(cells) > 1), len(rows))  # After any title.
        widths = [len(cells) for _, cells in rows[first:][:200]]
        is_headed = bool(widths) and _header_in(rows, keys) is not None
        if is_headed or (len(widths) >= len(rows[:200]) / 2 > 0 and widths.count(1) <= len(widths) / 10):
            return rows
    return trimmed((line, [",".join(cells).rstrip(",")]) for line, cells in _parsed(source, ","))


def _parsed(source: Source, separator: str) -> list[Row]:
    """Corpora seldom quote. Where the quotation marks do not work as CSV's, they are part of the text."""
    with contextlib.suppress(csv.Error):
        reader = csv.reader(io.StringIO(source.text), delimiter=separator, strict=separator == "\t")
        rows = [(reader.line_num, cells) for cells in reader]
        if separator != "\t" or not any("\t" in cell for _, cells in rows for cell in cells):
            return rows
    return [(number, line.split(separator)) for number, line in enumerate(source.text.split("\n"), 1)]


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
