"""A quiz's files: the class list, the saved quiz, and the sheets of answers and grades."""

import itertools
import json
import re
import unicodedata
from collections.abc import Sequence
from typing import Any, get_args

from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import Language, listing, say, translate
from tuiyan.files.source import PathOrSource, Source
from tuiyan.files.tables import HEADER_WITHIN_ROWS, TOTALS, Table, column_name, read_tables
from tuiyan.quiz.exercise import Exercise, Form, Part
from tuiyan.quiz.marking import judge, mark, plain
from tuiyan.quiz.papers import LETTERS, Paper, question_paper
from tuiyan.working.figures import some

FORMAT, VERSION, MOST_STUDENTS = "tuiyan-quiz", 1, 5000
HEADINGS = {
    "id": {"id", "studentid", "idnumber", "studentnumber", "studentno", "学号", "學號", "学籍号", "考号"},
    "row": {"no", "number", "序号", "序號", "编号", "編號", "座号", "座號"},
    "name": {"name", "student", "studentname", "fullname", "姓名", "学生", "學生", "学生姓名", "學生姓名", "名字"},
    "first": {"firstname", "givenname"},
    "last": {"lastname", "surname", "familyname"},
}


def same(number: str) -> str:
    """Spreadsheets drop leading zeros."""
    return unicodedata.normalize("NFKC", number).strip().casefold().lstrip("'").lstrip("0")


def _header(table: Table) -> tuple[int, dict[str, int]] | None:
    for index, (_, cells) in enumerate(table.rows[:HEADER_WITHIN_ROWS]):
        found = {
            role: place
            for place, cell in reversed(list(enumerate(cells)))
            for role, known in HEADINGS.items()
            if column_name(cell) in known
        }
        if found.keys() - {"row"}:
            return index, found
    return None


def _cell(cells: list[str], place: int | None) -> str:
    return cells[place] if place is not None and place < len(cells) else ""


def read_class(path: PathOrSource) -> list[tuple[str, str]]:
    """Each student's number and name. With no numbers, they are counted from 1."""
    tables = read_tables(source := Source.open(path))
    table = next(filter(_header, tables), tables[0])
    if (
        not source.is_binary
        and not re.search("[\t,;，]", source.text)
        and not any(re.match(r"\S*\d", cells[0]) for _, cells in table.rows)
    ):
        table = Table(source, [(line, [" ".join(cells)]) for line, cells in table.rows])  # Names have spaces in them.
    top, places = _header(table) or (-1, {})
    rows = [
        (line, cells)
        for line, cells in table.rows[top + 1 :]
        if column_name(cells[0]) not in TOTALS and (top < 0 or cells != table.rows[top][1])
    ]
    if top < 0:
        if max(len(cells) for _, cells in rows) > 2:
            raise source.error(say("Head the columns id and name."))
        numbered = next((n for n in (0, 1) if all(re.search(r"\d", _cell(cells, n)) for _, cells in rows)), None)
        places = {"name": 0} if numbered is None else {"id": numbered, "name": 1 - numbered}
    students: dict[str, tuple[str, str]] = {}
    for line, cells in rows:
        name = (
            _cell(cells, places.get("name"))
            or f"{_cell(cells, places.get('first'))} {_cell(cells, places.get('last'))}".strip()
        )
        column = places.get("id", places.get("row"))
        number = str(len(students) + 1) if column is None else _cell(cells, column)
        if len(cells) == 1 and len(places) > 1 and not cells[0].isalnum():  # A note under the list.
            continue
        if not number or same(number) in students or re.fullmatch(r"[\d.]+[eE]\+\d+", number):
            raise source.error(
                say(
                    "Each student needs a whole number of their own, and {name} has none.", name=quoted(name or number)
                ),
                line,
            )
        students[same(number)] = number, name
    if not 0 < len(students) <= MOST_STUDENTS:
        raise source.error(say("A class has from 1 to {most:,} students.", most=MOST_STUDENTS))
    return list(students.values())


def labels(exercises: Sequence[Any]) -> list[list[str]]:
    return [[f"{number}{letter}" for letter in LETTERS[: len(each.parts)]] for number, each in enumerate(exercises, 1)]


def saved(title: str, seed: int, papers: Sequence[Paper], language: Language) -> bytes:
    """It holds the questions and their answers, so that marking never depends on how they were made."""

    def stored(part: Part) -> dict[str, Any]:
        detail = [translate(each, language) for each in part.detail] if part.form == "choice" else part.detail
        return {
            "prompt": translate(part.prompt, language),
            "form": part.form,
            "answer": part.answer,
            "detail": detail,
            "others": [[translate(name, language), each] for name, each in part.others],
        }

    listed = [
        {
            "id": each.number,
            "name": each.name,
            "text": question_paper(title, each, "markdown", language),
            "questions": [list(map(stored, exercise.parts)) for exercise in each.exercises],
        }
        for each in papers
    ]
    return json.dumps(
        {"format": FORMAT, "version": VERSION, "title": title, "language": language, "seed": seed, "papers": listed},
        ensure_ascii=False,
    ).encode(errors="replace")


def read_quiz(path: PathOrSource) -> list[Paper]:
    source = Source.open(path)
    try:
        stored = json.loads(source.text)
        if stored["format"] == FORMAT and stored["version"] > VERSION:
            raise source.error(say("This quiz was saved by a later version of tuiyan. Upgrade to open it."))
        papers = [
            Paper(
                str(each["id"]),
                str(each["name"]),
                [Exercise([], [Part(**part) for part in parts], list) for parts in each["questions"]],
            )
            for each in stored["papers"]
        ]
        parts = [part for paper in papers for exercise in paper.exercises for part in exercise.parts]
        shapes = {str(labels(paper.exercises)) for paper in papers}
        if (
            stored["format"] != FORMAT
            or len(shapes) != 1
            or any(part.form not in get_args(Form) or judge(part, part.key) for part in parts)
        ):
            raise ValueError
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError) as error:
        raise (
            error
            if isinstance(error, InputError)
            else source.error(say("This is not a whole quiz.json from quiz make."))
        ) from None
    return papers


def grades(papers: Sequence[Paper], path: PathOrSource) -> list[dict[str, Any]]:
    """A row for each student of the quiz. One who is not in the sheet of answers, or left it empty, has no total."""
    tables, names = read_tables(source := Source.open(path)), labels(papers[0].exercises)
    table = next(filter(_header, tables), tables[0])
    top, places = _header(table) or (0, {})
    headings = [re.sub(r"[\W_]", "", same(cell)) for cell in table.rows[top][1]]
    if lacking := ["id"] * ("id" not in places) + [
        name for name in itertools.chain(*names) if headings.count(name) != 1
    ]:
        raise source.error(say("The sheet needs one column for each of: {names}.", names=some(lacking, 12)))
    known, handed = {same(paper.number) for paper in papers}, dict[str, list[str]]()
    for line, cells in table.rows[top + 1 :]:
        number = _cell(cells, places["id"])
        if same(number) not in known or same(number) in handed or not number:
            raise source.error(
                say("The id {number} is not in this quiz, or is here twice.", number=quoted(number)), line
            )
        if len(cells) > len(headings):
            raise source.error(
                say("This row has more cells than the others. Put a text with commas in quotation marks."), line
            )
        # A few arrows and commas are too little to tell GBK from Big5, and a wrong guess would cost marks.
        typed = plain(" ".join(cell for cell, heading in zip(cells, headings, strict=False) if heading[:1].isdigit()))
        if (odd := re.search("[^\0-~一-鿿≈√×]", typed)) and not source.is_binary and not source.is_unicode:
            raise source.error(
                say("{sign} may be misread. Save the file as CSV UTF-8, or as a workbook.", sign=quoted(odd[0])), line
            )
        handed[same(number)] = cells
    rows = []
    for paper in papers:
        answers = [[_cell(handed.get(same(paper.number), []), headings.index(name)) for name in each] for each in names]
        marks = (
            [mark(exercise, own) for exercise, own in zip(paper.exercises, answers, strict=True)]
            if any(itertools.chain(*answers))
            else []
        )
        remarks = [
            listing([own[found.first_wrong], found.remark], say(": "))
            for own, found in zip(names, marks, strict=False)
            if found.first_wrong is not None
        ]
        rows.append(
            {
                "id": paper.number,
                "name": paper.name,
                "total": sum(each.score for each in marks) if marks else None,
                "scores": [each.score for each in marks],
                "remarks": remarks,
            }
        )
    return rows
