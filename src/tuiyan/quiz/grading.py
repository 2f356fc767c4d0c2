"""From a sheet of answers to the grades."""

import itertools
import re
from collections.abc import Sequence
from typing import Any

from tuiyan.core.errors import quoted
from tuiyan.core.language import listing, say
from tuiyan.files.source import PathOrSource, Source
from tuiyan.quiz.classes import cell_at, header, only_list, same
from tuiyan.quiz.marking import mark, plain
from tuiyan.quiz.papers import Paper
from tuiyan.quiz.records import labels
from tuiyan.working.figures import some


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
