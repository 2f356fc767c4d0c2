"""Texts with their classes, and sentences with their translations."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from tuiyan.core.language import say
from tuiyan.core.progress import report
from tuiyan.files.archives import members
from tuiyan.files.folders import sorted_by_folder
from tuiyan.files.mail import Message, read_mail
from tuiyan.files.names import tidied
from tuiyan.files.source import PathOrSource, Source
from tuiyan.files.tables import column_name
from tuiyan.files.texts import LABELS, SIDES, TextTable, is_table, read_text_table

MESSAGES = (".eml", ".txt", ".txt.gz")
SUBJECTS = ["subject", "title", "主题", "主題", "主旨", "标题", "標題"]
TIMES = ["sent", "time", "date", "datetime", "时间", "時間", "发送时间", "日期"]
CLOCK = re.compile(r"(?<![0-9:+])([0-9]{1,2})[:：][0-9]{2}")
HALF = re.compile(r"(?<![a-z])[ap](?=\.?m(?![a-z]))|下午|晚上|上午|凌晨")


@dataclass(frozen=True)
class Labelled:
    """Texts, each with its class or None."""

    names: list[str]  # Of the files, or the rows' line numbers.
    messages: list[Message]
    labels: list[str | None]


def read_labelled(
    path: PathOrSource, text: str | None = None, label: str | None = None, is_training: bool = True
) -> Labelled:
    """The `messages`, `labels` and `names` in a table, whose columns `text` and `label` may name; or in a folder or
    archive with a folder for each class. Unless `is_training`, a .txt file has a text to a line.
    """
    source = Source.open(path, may_be_folder=True)
    if not is_training and source.suffix == ".txt" and text is None:
        lines = {str(number): line for number, line in enumerate(source.text.split("\n"), 1) if line.strip()}
        return Labelled(list(lines), list(map(Message, lines.values())), [None] * len(lines))
    if is_table(source) or not (source.is_folder or source.is_archive or source.suffix == ".eml"):
        return _from_table(read_text_table(source, [text, label]), text, label)
    found = {}
    for member, share in members(source, MESSAGES):
        member = Source.from_bytes(member.name, member.data)
        found[member.name] = read_mail(member) if member.suffix == ".eml" else Message(" ".join(member.text.split()))
        report(say("Reading {file}", file=member.name), share)
    if not found:
        raise source.error(say("It holds no .eml or .txt files."))
    names = sorted(found)
    labels = sorted_by_folder(names)[0] if source.is_folder or source.is_archive else [None]
    return Labelled(names, [found[name] for name in names], list(labels))


def _from_table(table: TextTable, text: str | None, label: str | None) -> Labelled:
    body, subject, time = table.main_text(text), table.named(SUBJECTS), table.named(TIMES)
    others = [place for place in range(len(table.headings)) if place not in (body, subject, time)]
    kind = table.named(LABELS) if label is None else table.place(label)
    if kind == body:
        raise table.source.error(say("It needs a column of texts, besides the column of their classes."))
    if kind is None:
        few = [
            place
            for place in others
            if 1 < len({cell.casefold() for cell in table.cells(place)} - {""}) <= max(len(table.rows) / 2, 2)
        ]
        kind = few[0] if len(few) == 1 else None
    rows = [(line, cells) for line, cells in table.rows if cells[body] or (subject is not None and cells[subject])]
    labels = [""] * len(rows) if kind is None else [cells[kind] for _, cells in rows]
    spellings: dict[str, str] = {}
    return Labelled(
        [str(line) for line, _ in rows],
        [
            Message(
                cells[body],
                "" if subject is None or subject == body else cells[subject],
                None if time is None else _hour(cells[time]),
            )
            for _, cells in rows
        ],
        [spellings.setdefault(tidied(each).casefold(), each) or None for each in labels],
    )


def _hour(cell: str) -> int | None:
    if not (clock := CLOCK.search(cell)):
        return None
    hour, half = int(clock[1]), HALF.search(cell.lower())
    if not half or hour > 12:
        return hour % 24
    return hour % 12 + 12 * (half[0] in ("p", "下午") or (half[0] == "晚上" and 5 < hour < 12))


def read_pairs(path: PathOrSource, columns: Sequence[str] = ()) -> list[tuple[str, str]]:
    """Sentences with their translations, from a table. `columns` names the two, by heading or number; by default they
    are the first two that have words.
    """
    table = read_text_table(Source.open(path), columns)
    named = [place for place, name in enumerate(table.headings) if column_name(name) in SIDES]
    worded = [
        place
        for place in range(len(table.headings))
        if 2 * len({re.sub("[0-9]", "", cell) for cell in table.cells(place)} - {""}) > len(table.rows) / 5 + 2
    ]
    places = (
        list(map(table.place, columns))
        or (named if len(named) > 1 else worded if len(worded) > 1 else [0, 1][: len(table.headings)])[:2]
    )
    if len(set(places)) != 2 or len(places) != 2 or not all(any(table.cells(place)) for place in places):
        raise table.source.error(say("Two columns are needed: a sentence and its translation."))
    return list(zip(*map(table.cells, places), strict=True))
