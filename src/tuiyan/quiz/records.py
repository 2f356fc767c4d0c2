"""A quiz's files: the saved quiz, and the sheet of answers."""

import itertools
import json
import re
from collections.abc import Sequence
from typing import Any, get_args

from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import Language, listing, say, translate
from tuiyan.files.source import PathOrSource, Source
from tuiyan.quiz.classes import cell_at, header, only_list, same
from tuiyan.quiz.exercise import Exercise, Form, Part
from tuiyan.quiz.marking import judge, mark, plain
from tuiyan.quiz.papers import LETTERS, Paper, question_paper
from tuiyan.working.figures import some

FORMAT, VERSION = "tuiyan-quiz", 1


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
    table, names = only_list(source := Source.open(path)), labels(papers[0].exercises)
    top, (places, *_) = header(table) or (0, [{}])
    headings = [re.sub(r"[\W_]", "", same(cell)) for cell in table.rows[top][1]]
    if lacking := ["id"] * ("id" not in places) + [
        name for name in itertools.chain(*names) if headings.count(name) != 1
    ]:
        raise source.error(say("The sheet needs one column for each of: {names}.", names=some(lacking, 12)))
    known, handed = {same(paper.number): paper.name for paper in papers}, dict[str, list[str]]()
    called = set(known.values()) - {""}
    for line, cells in table.rows[top + 1 :]:
        number = cell_at(cells, places["id"])
        if same(number) not in known or same(number) in handed or not number:
            raise source.error(
                say("The id {number} is not in this quiz, or is here twice.", number=quoted(number)), line
            )
        if (name := cell_at(cells, places.get("name"))) in called and name != known[same(number)]:
            raise source.error(say("The id {number} is not {name}'s.", number=quoted(number), name=quoted(name)), line)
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
        answers = [
            [cell_at(handed.get(same(paper.number), []), headings.index(name)) for name in each] for each in names
        ]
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
