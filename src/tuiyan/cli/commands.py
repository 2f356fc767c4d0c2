"""Finding the command that was asked for, and running it."""

import contextlib
from pathlib import Path
from typing import Annotated, Any, Literal

from tuiyan import __version__, lessons
from tuiyan.cli import output
from tuiyan.cli.parser import Parser
from tuiyan.core.errors import InputError, one_of
from tuiyan.core.language import LANGUAGES, Language, Text, say, translate
from tuiyan.core.progress import progress_bar
from tuiyan.core.storage import check_destination, write_for_user
from tuiyan.files import Source
from tuiyan.lessons.fields import About, fields_of
from tuiyan.lessons.lesson import Edit, Lesson, Report, Typed

HELP: tuple[list[str], ...] = ([], ["-h"], ["--help"], ["help"])
LAB = say("Open every lesson live in the browser.")
QUIZ = say("Set exercises, and mark them.")
LANGUAGE_TAGS = {"zh": "zh-Hans", "zh-cn": "zh-Hans", "zh-tw": "zh-Hant", "zh-hk": "zh-Hant"}
LANGUAGE_TAGS |= {language.lower(): language for language in LANGUAGES}


def take_language(arguments: list[str], language: Language) -> tuple[Language, list[str]]:
    """--lang may stand anywhere, and is needed before anything else can be said."""
    rest, words = [], iter(arguments)
    for word in words:
        flag, equals, tag = word.partition("=")
        if flag == "--lang":
            tag = tag if equals else next(words, "")
            language = one_of("--lang", LANGUAGE_TAGS.get(tag.lower().replace("_", "-"), tag), LANGUAGES)
        else:
            rest.append(word)
    return language, rest


def dispatch(arguments: list[str], language: Language) -> bool:
    """Returns whether a limit was reached."""
    if arguments == ["--version"]:
        print(f"tuiyan {__version__}")
    elif arguments[:1] in HELP:
        _list("tuiyan CHAPTER TASK …", {"lab": LAB, **lessons.CHAPTERS, "quiz": QUIZ}, language)
    elif arguments[0] == "lab":
        parser = Parser("lab", LAB, language)
        parser.add_fields(say("Settings"), fields_of(_lab))
        _lab(language, **parser.read(arguments[1:]))
    elif arguments[0] == "quiz":
        _quiz(arguments[1:], language)
    elif arguments[1:2] in HELP:
        summaries = {name: lesson.summary for name, lesson in lessons.lessons_in(arguments[0]).items()}
        _list(f"tuiyan {arguments[0]} TASK …", summaries, language)
    else:
        return _run(lessons.find(*arguments[:2]), arguments[2:], language)
    return False


def _list(usage: str, commands: dict[str, Text], language: Language) -> None:
    rows = [f"  {name:<10} {translate(text, language)}" for name, text in commands.items()]
    more = say("Add --help to a command for its options. Every task runs on an example if you give it nothing.")
    print(usage, "", *rows, "", translate(more, language), sep="\n")


def _lab(
    language: Language,
    port: Annotated[int | None, About(say("Port"), say("By default 8765, or any free one if that is taken."))] = None,
    browser: Annotated[bool, About(say("Open the browser"), say("On by default."))] = True,
) -> None:
    from tuiyan.lab.server import serve

    with contextlib.suppress(KeyboardInterrupt):  # The way to stop it.
        serve(port, browser, language)


def _quiz(arguments: list[str], language: Language) -> None:
    from tuiyan.quiz.commands import COMMANDS

    if arguments[:1] in HELP:
        _list("tuiyan quiz TASK …", {name: summary for name, (_, summary) in COMMANDS.items()}, language)
        return
    function, summary = COMMANDS[one_of("quiz", arguments[0], list(COMMANDS))]
    parser = Parser(f"quiz {arguments[0]}", summary, language)
    parser.add_fields(
        say("Settings"), [*fields_of(function), *(each for each in fields_of(_outputs) if each.name == "json")]
    )
    values = parser.read(arguments[1:])
    as_json = values.pop("json", False)
    with progress_bar(language):
        report = function(**values, language=language)
    output.show(report, language, None, as_json)


def _outputs(
    steps: Annotated[bool, About(say("Show the working"))] = False,
    format: Annotated[Literal["text", "markdown", "latex"] | None, About(say("Format of the working"))] = None,
    html: Annotated[str | None, About(say("Write one offline page that plays the steps to this file"))] = None,
    json: Annotated[bool, About(say("Print the result as JSON, and nothing else"))] = False,
) -> None:
    """The options that every task has."""


def _run(lesson: Lesson, arguments: list[str], language: Language) -> bool:
    parser, fields = (Parser(f"{lesson.chapter} {lesson.name}", lesson.summary, language), lesson.fields.values())
    parser.add_fields(say("Problem"), (field for field in fields if not field.about.advanced))
    parser.add_fields(say("Output"), fields_of(_outputs))
    parser.add_fields(say("More settings"), (field for field in fields if field.about.advanced))
    values = parser.read(arguments)
    steps, format, page, as_json = (values.pop(name, None) for name in ("steps", "format", "html", "json"))
    steps = bool(steps or format)
    has_input = any(lesson.fields[name].about.positional for name in values)
    if lesson.serve and not (has_input or steps or page is not None or as_json):
        lesson.serve(**values)
        return False
    if page is not None:
        inputs = [value.name for value in values.values() if isinstance(value, Source)]
        written = [value for name, value in values.items() if lesson.fields[name].about.command_only]
        if any(isinstance(each, str) and Path(each).absolute() == Path(page).absolute() for each in written):
            raise InputError(say("{file} is named for two outputs.", file=page))
        check_destination(Path(page), (".html", ".htm"), inputs, "--html")
    while True:
        with progress_bar(language):
            report = lesson.run(**values, record=steps or page is not None, language=language)
        if (
            as_json
            or steps
            or not report.prompt
            or not (reply := _ask(lesson, _changed(lesson, values, report.changes), report, language))
        ):
            break
        values = reply
    if page is not None:
        write_for_user(page, report.working.render("html", language).encode(errors="replace"))
    if as_json or steps or not report.prompt:
        output.show(report, language, format or "text" if steps else None, bool(as_json))
    return report.at_limit


def _ask(lesson: Lesson, values: dict[str, Any], report: Report, language: Language) -> dict[str, Any] | None:
    """The values after the user's reply, or None at the end of the input."""
    assert lesson.edit
    output.show(report, language, None, as_json=False)
    while True:
        try:
            reply = input(translate(report.prompt, language) + " ")
            return _changed(lesson, values, lesson.edit(values, Edit(["typed"], value=reply), language))
        except InputError as error:
            output.complain(error.message, language)
        except (EOFError, OSError):
            print()
            return None


def _changed(lesson: Lesson, values: dict[str, Any], changes: Typed) -> dict[str, Any]:
    read = {
        name: lesson.fields[name].read(typed) if isinstance(typed, str) else typed for name, typed in changes.items()
    }
    return values | read
