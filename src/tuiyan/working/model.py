"""What a working is made of, and the forms in which it can be had."""

import html
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar

from tuiyan.core.errors import one_of
from tuiyan.core.language import LANGUAGES, Language, Listing, Text, default_language
from tuiyan.core.storage import write_atomically
from tuiyan.working.formulas import Formula
from tuiyan.working.source import Code
from tuiyan.working.tables import Table

if TYPE_CHECKING:
    from tuiyan.working.scenes.drawing import Scene

Sentence = Text | Listing
Format = Literal["text", "markdown", "latex", "html"]
FORMAT_BY_SUFFIX: dict[str, Format] = {".txt": "text", ".md": "markdown", ".tex": "latex", ".html": "html"}
SceneT = TypeVar("SceneT", bound="Scene")


class Step(NamedTuple):
    sentence: Sentence
    formulas: tuple[Formula, ...] = ()
    line: int | None = None  # Of the algorithm's source.


@dataclass(repr=False, eq=False)
class Working:
    """An explainer adds a step, then makes that step's changes to the tables and scenes."""

    title: Text
    conventions: list[Sentence] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)
    scenes: list["Scene"] = field(default_factory=list)
    answer: list[Sentence | Table] = field(default_factory=list)
    code: Code | None = None

    def add_step(self, sentence: Sentence, *formulas: Formula, line: int | None = None) -> None:
        self.steps.append(Step(sentence, formulas, line))

    def add_table(self, title: Sentence, headings: list[Any]) -> Table:
        self.tables.append(Table(title, headings, steps=self.steps))
        return self.tables[-1]

    def add_scene(self, scene: SceneT, place: int | None = None) -> SceneT:
        scene.steps = self.steps
        self.scenes.insert(len(self.scenes) if place is None else place, scene)
        return scene

    def render(self, format: Format = "text", language: Language | None = None) -> str:
        """As aligned text, Markdown, a LaTeX document, or an offline page that plays the steps."""
        from tuiyan.working.render import render

        format = one_of("format", format, list(FORMAT_BY_SUFFIX.values()))
        return render(self, format, one_of("language", language or default_language(), LANGUAGES))

    def save(self, path: str | os.PathLike[str], language: Language | None = None) -> None:
        """Write a .txt, .md, .tex or .html file."""
        format = FORMAT_BY_SUFFIX[one_of("suffix", Path(path).suffix.lower(), list(FORMAT_BY_SUFFIX))]
        write_atomically(Path(path), self.render(format, language).encode(errors="replace"))

    def __str__(self) -> str:
        return self.render()

    def __repr__(self) -> str:
        return f"<Working: {self.title}, {len(self.steps)} steps>"

    def _repr_html_(self) -> str:
        # In a frame of its own, the page's script and styles cannot touch the notebook's.
        page = html.escape(self.render("html"))
        style = "width:100%;height:860px;border:0"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'
