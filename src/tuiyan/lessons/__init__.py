"""One typed function for each task. Its signature makes the command, and the lab's form.

Each module listed in CHAPTERS has a `LESSONS` list. It is imported only when it is wanted.
"""

import importlib

from tuiyan.core.errors import InputError, quoted, suggestion
from tuiyan.core.language import listing, say, sentences
from tuiyan.core.limits import collector_paused
from tuiyan.lessons.lesson import Lesson

CHAPTERS = {
    "basics": say("Before we begin"),
    "search": say("Search"),
    "games": say("Games"),
    "go": say("Go"),
    "learn": say("Learning from tables"),
    "neural": say("Neural networks"),
    "vision": say("Vision"),
    "text": say("Language"),
    "zero": say("AlphaGo and AlphaZero"),
    "rl": say("Decisions"),
}


def lessons_in(chapter: str) -> dict[str, Lesson]:
    if chapter not in CHAPTERS:
        raise _unknown(chapter, list(CHAPTERS))
    with collector_paused():
        return {each.name: each for each in importlib.import_module(f"{__name__}.{chapter}").LESSONS}


def find(chapter: str, name: str) -> Lesson:
    lessons = lessons_in(chapter)
    if name not in lessons:
        raise _unknown(name, list(lessons))
    return lessons[name]


def _unknown(name: str, known: list[str]) -> InputError:
    hint = suggestion(name, known) or say("The choices are {choices}.", choices=listing(known))
    return InputError(sentences(say("There is no command {name}.", name=quoted(name)), hint))
