"""The saved quiz, `quiz.json`."""

import json
from collections.abc import Sequence
from typing import Any, get_args

from tuiyan.core.errors import InputError
from tuiyan.core.language import Language, say, translate
from tuiyan.files.source import PathOrSource, Source
from tuiyan.quiz.exercise import Exercise, Form, Part
from tuiyan.quiz.marking import judge
from tuiyan.quiz.papers import LETTERS, Paper, question_paper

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
