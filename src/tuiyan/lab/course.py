"""What the page needs in order to show the course and build its forms."""

import functools
from pathlib import Path
from typing import Any

from tuiyan import lessons
from tuiyan.core.language import Language, say, translate
from tuiyan.core.storage import load_cached, save_cached
from tuiyan.lab.settings import as_settings, read_settings
from tuiyan.lab.uploads import MOST_EDITABLE_BYTES, MOST_UPLOAD_BYTES, Uploads
from tuiyan.lessons.fields import Field
from tuiyan.lessons.lesson import Lesson
from tuiyan.working.render.svg import svg

WORDS = {
    "tagline": say("A first course in AI, worked through step by step."),
    "course": say("All lessons"),
    "language": say("Language"),
    "theme": say("Light or dark"),
    "settings": say("Settings"),
    "more": say("More settings"),
    "try": say("Try this"),
    "reset": say("Back to the example"),
    "sideBySide": say("Side by side"),
    "rightSide": say("On the right"),
    "download": say("Download"),
    "html": say("Offline page"),
    "svg": say("This picture (SVG)"),
    "markdown": say("Working (Markdown)"),
    "latex": say("Working (LaTeX)"),
    "same": say("The same from a terminal or from Python"),
    "needs": say("They read these files:"),
    "copy": say("Copy"),
    "copied": say("Copied"),
    "choose": say("Choose a file"),
    "clear": say("Clear"),
    "paste": say("Type, paste or drop a file"),
    "default": say("Default"),
    "on": say("On"),
    "off": say("Off"),
    "cancel": say("Cancel"),
    "working": say("Working…"),
    "cancelled": say("Cancelled."),
    "again": say("Run again"),
    "newValue": say("New value"),
    "offline": say("The lab is not answering. Start it again, and open the address that it prints."),
    "tooLarge": say(
        "The lab takes files of up to {most} MB. Use the command for larger ones.", most=MOST_UPLOAD_BYTES >> 20
    ),
}


def course(language: Language) -> dict[str, Any]:
    return {
        "language": language,
        "words": {name: translate(text, language) for name, text in WORDS.items()},
        "limits": {"upload": MOST_UPLOAD_BYTES, "editable": MOST_EDITABLE_BYTES},
        "chapters": [
            {
                "title": translate(title, language),
                "lessons": [_lesson(lesson, language) for lesson in lessons.lessons_in(chapter).values()],
            }
            for chapter, title in lessons.CHAPTERS.items()
        ],
    }


@functools.cache
def picture(chapter: str, name: str, language: Language) -> str:
    """The first scene of the lesson's example, solved. It is kept on disk, since some examples train a network."""
    lesson, file = lessons.find(chapter, name), f"{chapter}-{name}-{language}.svg"
    if (stored := bytes(load_cached(file) or b"")).startswith(_edition()):
        return stored.removeprefix(_edition()).decode()
    values = read_settings(lesson, as_settings(lesson, lesson.example(language)), Uploads())
    drawn = svg(lesson.run(**values, record=True, language=language).working.scenes[0].draw(language), language)
    save_cached(file, _edition() + drawn.encode())
    return drawn


@functools.cache
def _edition() -> bytes:
    """It changes whenever the product does."""
    files = (path for path in Path(__file__).parents[1].rglob("*.*") if path.suffix != ".pyc")
    return b"%d\n" % max(path.stat().st_mtime_ns for path in files)


def _lesson(lesson: Lesson, language: Language) -> dict[str, Any]:
    texts = {"title": lesson.title, "summary": lesson.summary, "idea": lesson.idea, "toTry": lesson.to_try}
    return {name: translate(text, language) for name, text in texts.items()} | {
        "id": f"{lesson.chapter}/{lesson.name}",
        "fields": [_field(field, language) for field in lesson.fields.values() if not field.about.command_only],
        "example": as_settings(lesson, lesson.example(language)),
        "rival": as_settings(lesson, lesson.rival),
    }


def _field(field: Field, language: Language) -> dict[str, Any]:
    about = field.about
    return {
        "name": field.name,
        "kind": field.kind,
        "label": translate(about.label, language),
        "help": translate(about.help, language),
        "choices": [[choice, translate(about.titles.get(choice, choice), language)] for choice in field.choices],
        "default": "auto" if field.default is None and "auto" in field.choices else field.default,
        "optional": field.optional,
        "advanced": about.advanced,
        "resets": about.resets,
        "suffixes": about.suffixes,
        "perSide": about.per_side,
    }
