"""Papers as Moodle XML."""

import re
from collections.abc import Sequence
from html import escape
from typing import Any
from xml.etree import ElementTree

from tuiyan.core.language import Language, natural_order, say
from tuiyan.quiz.exercise import Part
from tuiyan.quiz.marking import slack_for
from tuiyan.quiz.papers import Paper, blocks_given
from tuiyan.working.render import sheet
from tuiyan.working.render.document import Document, printable
from tuiyan.working.scenes import Scene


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


def exported(title: str, papers: Sequence[Paper], language: Language) -> bytes:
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
                for each, block in zip(exercise.given, blocks_given(document, exercise), strict=True)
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
