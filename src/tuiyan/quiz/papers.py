"""Papers and keys, for printing."""

from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from tuiyan.core.language import Language, listing, say
from tuiyan.quiz.exercise import Exercise, Part
from tuiyan.working import Table
from tuiyan.working.render import latex, sheet
from tuiyan.working.render.document import Document, printable
from tuiyan.working.render.markdown import Markdown
from tuiyan.working.scenes import Scene

Format = Literal["html", "markdown", "latex"]
SUFFIXES = {"html": ".html", "markdown": ".md", "latex": ".tex"}
BREAKS = {"html": "\n<hr>\n", "markdown": "\n\n---\n\n", "latex": "\n\n\\newpage\n\n"}
DOCUMENTS: dict[str, type[Document]] = {"html": sheet.Sheet, "markdown": Markdown, "latex": latex.LaTeX}
LETTERS = "abcdefghijkl"


class Paper(NamedTuple):
    number: str  # The student's.
    name: str
    exercises: list[Any]

    @property
    def heading(self) -> str:
        return f"{self.number} {self.name}".strip()


def blocks_given(document: Document, exercise: Exercise) -> Iterator[str]:
    for each in exercise.given:
        if isinstance(each, Table):
            yield from document.titled_table(each)
        else:
            yield document.scene(each) if isinstance(each, Scene) else document.paragraph(document.words(each))


def _options(part: Part) -> list[Any]:
    return (
        [listing([f"{letter}. ", each], "") for letter, each in zip("ABC", part.detail, strict=False)]
        if part.form == "choice"
        else []
    )


def question_paper(title: str, paper: Paper, format: Format, language: Language) -> str:
    document = DOCUMENTS[format](language)
    blank = "" if paper.name else f"  {document.words(say('Your name:'))} {'_' * 16}"
    blocks = [document.heading(printable(title), 1), document.paragraph(printable(paper.heading) + blank)]
    blocks.append(
        document.paragraph(
            document.words(
                say(
                    "Give fractions, or three places of decimals; below 0.1, three figures. Put "
                    "commas between several answers."
                )
            )
        )
    )
    for number, exercise in enumerate(paper.exercises, 1):
        blocks += [
            document.heading(f"{number}. {document.words(exercise.title)}", 2),
            *blocks_given(document, exercise),
        ]
        for letter, part in zip(LETTERS, exercise.parts, strict=False):
            blocks.append(
                document.paragraph(
                    f"({number}{letter}) {document.words(part.prompt)}  {'_' * (8 if part.form == 'choice' else 26)}"
                )
            )
            blocks += [document.bullets(list(map(document.words, _options(part))))] * (part.form == "choice")
    return "\n\n".join(blocks)


def key(title: str, paper: Paper, format: Format, language: Language) -> str:
    document = DOCUMENTS[format](language)
    blocks = [document.heading(document.words(say("Key: {title}, {student}", title=title, student=paper.heading)), 1)]
    for number, exercise in enumerate(paper.exercises, 1):
        rows = [
            [
                f"{number}{letter}",
                document.words(part.prompt),
                document.words(_options(part)[part.answer] if part.form == "choice" else part.key),
            ]
            for letter, part in zip(LETTERS, exercise.parts, strict=False)
        ]
        blocks += [
            document.heading(f"{number}. {document.words(exercise.title)}", 2),
            document.table(["", document.words(say("Question")), document.words(say("Answer"))], rows),
        ]
        for working in exercise.workings:
            blocks += [
                document.heading(document.words(working.title), 3),
                *(block for table in working.tables for block in document.titled_table(table, 3)),
                document.steps(working),
            ]
    return "\n\n".join(blocks)


def bound(title: str, pages: Sequence[str], format: Format, language: Language) -> str:
    body = BREAKS[format].join(pages)
    return (
        sheet.page(printable(title), body, language)
        if format == "html"
        else latex.document(body)
        if format == "latex"
        else body + "\n"
    )
