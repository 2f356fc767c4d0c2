"""Fields that this chapter's lessons share."""

import re
from typing import Annotated, Any, TypedDict

from tuiyan.core.language import say
from tuiyan.files.source import PathOrSource, Source
from tuiyan.files.texts import is_table
from tuiyan.lessons.fields import About
from tuiyan.text.explain.ngrams import UNITS
from tuiyan.text.tokens import Corpus, Unit

CORPUS = About(
    say("Corpus"),
    say(
        "Text with a sentence or paragraph to a line: a file, a folder, a zip or a table. By default, a small example."
    ),
    positional=True,
    may_be_folder=True,
    resets=("sentence", "start", "words", "query"),
)
BY = About(
    say("Tokens"), say("By default, characters for Chinese and words for the rest."), titles=UNITS, per_side=True
)
COLUMN = About(say("Column"), say("Of a table. By default, the one with the text."), advanced=True)
TEST = About(say("Test text"), say("A file or folder to score the model on."), may_be_folder=True)
START = About(say("Beginning"), say("Of the sentence."))
TEMPERATURE = About(
    say("Temperature"),
    say("Below 1 it plays safe, and above 1 it takes chances. 0 always takes the likeliest."),
    per_side=True,
)
LENGTH = About(say("Most tokens"), advanced=True)


class Reading(TypedDict, total=False):
    by: Annotated[Unit, BY]
    column: Annotated[str, COLUMN]
    keep_case: Annotated[bool, About(say("Keep capitals"), advanced=True)]


def read_corpus(path: PathOrSource, options: Any, **usual: Any) -> Corpus:
    """Takes its own out of the options."""
    return Corpus(path, **usual | {name: options.pop(name) for name in Reading.__annotations__ if name in options})


def same_way(path: PathOrSource, model: Any, column: str | None = None) -> Corpus:
    source = Source.open(path, may_be_folder=True)
    column = column if source.is_folder or is_table(source) else None
    return Corpus(source, model.tokenizer.by, keep_case=model.tokenizer.keep_case, column=column)


def listed(words: str) -> list[str]:
    return re.findall(r"[^\s,，、]+", words)
