"""`tuiyan quiz make`, `mark` and `list`. Their signatures make the commands, as lessons' do."""

import contextlib
import itertools
import re
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from tuiyan.core.errors import InputError, whole_number
from tuiyan.core.language import Language, say, sentences, translate
from tuiyan.core.progress import report
from tuiyan.core.storage import write_for_user
from tuiyan.files.source import PathOrSource
from tuiyan.lessons.common import check_output
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Report
from tuiyan.quiz import classes, records
from tuiyan.quiz import papers as printing
from tuiyan.quiz.grading import grades
from tuiyan.quiz.kinds import KINDS, chosen, exercise
from tuiyan.quiz.moodle import exported
from tuiyan.quiz.papers import SUFFIXES, Format, Paper
from tuiyan.working import Table, Working

USUAL, MOST_QUESTIONS, TRIES = "astar, alphabeta, gain, backprop, bellman", 100, 50
NOT_IN_NAMES = re.compile(r"[^\w-]+")


def set_papers(students: list[tuple[str, str]], kinds: list[str], level: int, seed: int) -> list[Paper]:
    """All have the same kinds at the same level, and no two are alike."""
    papers, seen = list[Paper](), set[str]()
    for place, (number, name) in enumerate(students):
        report(say("Setting papers"), place / len(students))
        for attempt in range(TRIES):
            exercises = [
                exercise(kind, level, f"{seed} {classes.same(number)} {n} {attempt}") for n, kind in enumerate(kinds)
            ]
            if (text := printing.question_paper("", Paper("", "", exercises), "markdown", "en")) not in seen:
                break
        else:
            raise InputError(say("These kinds have too few versions for such a class. Add another."), "kinds")
        seen.add(text)
        papers.append(Paper(number, name, exercises))
    return papers


def _write_sheet(path: Any, headings: list[str], rows: list[list[Any]]) -> None:
    import pandas as pd

    from tuiyan.files.frames import write_csv

    write_csv(path, pd.DataFrame(rows, columns=headings, dtype=object))


def _printed(title: str, papers: list[Paper], format: Format, language: Language) -> dict[str, bytes]:
    """Each student's paper, all of them together, and the key, by the names of their files."""
    files, pages, keys = dict[str, list[str]](), list[str](), list[str]()
    for number, each in enumerate(papers, 1):
        report(say("Working the keys"), number / len(papers))
        pages.append(printing.question_paper(title, each, format, language))
        keys.append(printing.key(title, each, format, language))
        files[f"students/{number:03}-{NOT_IN_NAMES.sub('_', each.heading)[:50]}"] = pages[-1:]
    return {
        name + SUFFIXES[format]: printing.bound(title, own, format, language).encode(errors="replace")
        for name, own in (files | {"papers": pages, "teacher/key": keys}).items()
    }


@contextlib.contextmanager
def _whole_or_nothing(folder: Path) -> Iterator[None]:
    """Papers with no key are worse than none, and would keep the folder from being used again."""
    inner = [folder / "students", folder / "teacher"]
    try:
        for each in inner:
            each.mkdir(parents=True)
    except OSError as error:
        raise InputError(say("{file} cannot be written: {cause}.", file=str(folder), cause=error.strerror)) from None
    try:
        yield
    except BaseException:
        for each in inner:
            shutil.rmtree(each, ignore_errors=True)
        for suffix in SUFFIXES.values():
            (folder / f"papers{suffix}").unlink(missing_ok=True)
        raise


def make(
    students: Annotated[
        PathOrSource | None,
        About(say("Class list"), say("CSV or Excel, with id and name. By default, one paper."), positional=True),
    ] = None,
    *,
    kinds: Annotated[
        str, About(say("Kinds of exercise"), say("Or chapters, with commas between. See quiz list."))
    ] = USUAL,
    level: Annotated[int, About(say("Level"), say("From 1, the easiest, to 3."))] = 2,
    title: Annotated[str | None, About(say("Title"))] = None,
    format: Annotated[Format, About(say("Format of the papers"))] = "html",
    moodle: Annotated[bool, About(say("Write Moodle XML too"))] = False,
    output: Annotated[str, About(say("A new folder to write"))] = "quiz",
    seed: Annotated[
        int | None, About(say("Seed"), say("By default a secret one, since whoever knows it can make the key."))
    ] = None,
    language: Language = "en",
) -> Report:
    folder, names, title = (
        Path(output),
        chosen(re.findall(r"[^\s,，、;]+", kinds)),
        title or translate(say("Quiz"), language),
    )
    if folder.is_file() or (folder.is_dir() and any(folder.iterdir())):
        raise InputError(say("{folder} is in use. Give --output a new or empty folder.", folder=output), "output")
    whole_number("kinds", len(names), 1, MOST_QUESTIONS)
    seed = secrets.randbelow(10**15) if seed is None else seed
    papers = set_papers(classes.read_class(students) if students else [("1", "")], names, level, seed)
    parts = list(itertools.chain(*records.labels(papers[0].exercises)))
    files = _printed(title, papers, format, language) | {
        "teacher/quiz.json": records.saved(title, seed, papers, language)
    }
    if moodle:
        files["teacher/moodle.xml"] = exported(title, papers, language)
    with _whole_or_nothing(folder):
        for name, content in files.items():
            write_for_user(folder / name, content)
        blank = [[each.number, each.name, *[""] * len(parts)] for each in papers]
        _write_sheet(folder / "teacher/answers.csv", ["id", "name", *parts], blank)
    told = say(
        "{count:,} {count:paper|papers} of {points} points, in {folder}. Its folder teacher has the "
        "key, and a sheet for the answers.",
        count=len(papers),
        points=len(parts),
        folder=output,
    )
    return Report(
        {"papers": len(papers), "points": len(parts), "kinds": names, "seed": seed, "folder": output},
        Working(say("Quiz"), answer=[told]),
    )


def mark(
    quiz: Annotated[PathOrSource | None, About(say("The quiz"), say("Its file quiz.json."), positional=True)] = None,
    answers: Annotated[
        PathOrSource | None,
        About(say("The answers"), say("CSV or Excel, with id and a column for each part."), positional=True),
    ] = None,
    *,
    output: Annotated[str | None, About(say("Save the grades to this CSV file"))] = None,
    language: Language = "en",
) -> Report:
    if not quiz or not answers:
        raise InputError(say("Give the quiz's file and the sheet of answers."))
    check_output(output, (".csv",), quiz, answers, flag="--output")
    rows = grades(papers := records.read_quiz(quiz), answers)
    count, most = len(papers[0].exercises), sum(len(each.parts) for each in papers[0].exercises)
    cells = [
        [
            row["id"],
            row["name"],
            row["total"],
            *(row["scores"] or [None] * count),
            translate(sentences(*row["remarks"]), language),
        ]
        for row in rows
    ]
    headings = [
        "id",
        "name",
        f"{translate(say('Total'), language)} ({most})",
        *(f"Q{n + 1}" for n in range(count)),
        translate(say("First wrong steps"), language),
    ]
    if output:
        _write_sheet(output, headings, cells)
    totals = [row["total"] for row in rows if row["total"] is not None]
    told = say(
        "{count:,} of {students:,} handed in. The mean is {mean} out of {most}.",
        count=len(totals),
        students=len(rows),
        mean=round(sum(totals) / max(len(totals), 1), 1),
        most=most,
    )
    return Report(
        {"points": most, "students": rows},
        Working(say("Quiz"), answer=[*[Table(None, headings, cells)] * (not output), told]),
    )


def kinds(language: Language = "en") -> Report:
    table = Table(
        None,
        [say("Kind"), say("Chapter"), say("Title")],
        [[name, each.chapter, each.title] for name, each in KINDS.items()],
    )
    return Report({"kinds": {name: each.chapter for name, each in KINDS.items()}}, Working(say("Quiz"), answer=[table]))


COMMANDS: dict[str, Any] = {
    "make": (make, say("Set a different paper for each student, with a worked key.")),
    "mark": (mark, say("Mark a sheet of answers, and point at each first wrong step.")),
    "list": (kinds, say("List the kinds of exercise.")),
}
