"""Papers and keys, in print and for Moodle."""

import re
from collections.abc import Iterator, Sequence
from html import escape
from typing import Any, Literal, NamedTuple
from xml.etree import ElementTree

from tuiyan.core.language import Language, listing, natural_order, say
from tuiyan.quiz.exercise import Exercise, Part
from tuiyan.quiz.marking import slack_for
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


def _given(document: Document, exercise: Exercise) -> Iterator[str]:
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
    blocks = [document.heading(printable(title), 1), document.paragraph(printable(paper.heading))]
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
        blocks += [document.heading(f"{number}. {document.words(exercise.title)}", 2), *_given(document, exercise)]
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


def _gap(document: Document, part: Part) -> str:
    """Cloze fields. Moodle cannot judge a walk or a perceptron's weights, so they are left out."""

    def inert(value: Any) -> str:
        return re.sub(r'[}#~/"\\]', r"\\\g<0>", escape(document.words(value), quote=False))

    if part.form == "numbers":
        return " ".join(f"{{1:NUMERICAL:={each:.10g}:{slack_for(each):.6f}}}" for each in part.answer)
    if part.form == "choice":
        return (
            "{1:MULTICHOICE:"
            + "~".join("=" * (n == part.answer) + inert(each) for n, each in enumerate(part.detail))
            + "}"
        )
    items = sorted(part.answer, key=natural_order) if part.form == "set" else part.answer
    hint = say("(in rising order, with commas between)") if part.form == "set" else say("(with commas between)")
    spellings = dict.fromkeys(gap.join(items) for gap in (", ", ",", " ", "，", "→", " → ", "->", "-", ""))
    return (
        "{1:SHORTANSWER:"
        + "~".join(f"={inert(each)}" for each in spellings)
        + "} "
        + escape(document.words(hint)) * (len(items) > 1)
    )


def moodle(title: str, papers: Sequence[Paper], language: Language) -> bytes:
    """A category for each question, holding every paper's version of it: draw one at random from each."""
    root, document = ElementTree.Element("quiz"), sheet.Sheet(language)

    def add(kind: str, **texts: str) -> None:
        question = ElementTree.SubElement(root, "question", type=kind)
        for tag, text in texts.items():
            holder = ElementTree.SubElement(
                question, tag, {"format": "html"} if tag in ("questiontext", "generalfeedback") else {}
            )
            ElementTree.SubElement(holder, "text").text = text

    for number, versions in enumerate(zip(*(paper.exercises for paper in papers), strict=True), 1):
        name = f"{number}. {document.words(versions[0].title)}"
        add("category", category=f"$course$/{printable(title).replace('/', '//')}/{name.replace('/', '//')}")
        for version, exercise in enumerate(versions, 1):
            drawn = [
                f"<pre>{escape(chr(10).join(each.lines(language)))}</pre>" if isinstance(each, Scene) else block
                for each, block in zip(exercise.given, _given(document, exercise), strict=True)
            ]
            gaps = [
                f"<p>{escape(document.words(part.prompt))} {_gap(document, part)}</p>"
                for part in exercise.parts
                if part.form not in ("walk", "weights")
            ]
            told = (
                " ".join([document.words(step.sentence), *(each.plain(language) for each in step.formulas)])
                for working in exercise.workings
                for step in working.steps[:60]
            )
            add(
                "cloze",
                name=f"{name} ({version})",
                questiontext="".join(drawn + gaps),
                generalfeedback=document.bullets(list(told)),
            )
    ElementTree.indent(root)
    return ElementTree.tostring(root, "utf-8", xml_declaration=True)
