"""One request to run a lesson: checking it, applying its edit, and the messages that answer it."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tuiyan import lessons
from tuiyan.core.errors import InputError, one_of
from tuiyan.core.language import LANGUAGES, Language, say
from tuiyan.lab import snippets
from tuiyan.lab.jobs import Message
from tuiyan.lab.settings import Settings, as_settings, blame, read_settings
from tuiyan.lab.uploads import Uploads
from tuiyan.lessons.lesson import Edit, Lesson, Report
from tuiyan.working import Working
from tuiyan.working.model import Format
from tuiyan.working.render.script import script

TARGET = re.compile(r"[a-z]{1,20}( [0-9]{1,7}){0,4}|slider [a-z_]{1,20}( [-+.e0-9]{1,12}){4}")
MOST_IN_A_GESTURE = 5000
DOWNLOADS: tuple[Format, ...] = ("html", "markdown", "latex")


@dataclass(frozen=True)
class Run:
    lesson: Lesson
    language: Language
    settings: Settings
    rival: Settings | None  # The fields that the right side has of its own.
    edit: Edit | None
    download: Format | None

    @classmethod
    def read(cls, body: bytes) -> "Run":
        try:
            sent = json.loads(body)
            return cls(
                lessons.find(*sent["lesson"].split("/")),
                one_of("language", sent.get("language", "en"), LANGUAGES),
                _strings(sent.get("settings", {})),
                None if sent.get("rival") is None else _strings(sent["rival"]),
                _edit(**sent["edit"]) if sent.get("edit") else None,
                one_of("download", sent["download"], DOWNLOADS) if sent.get("download") else None,
            )
        except InputError:
            raise
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError, OverflowError):
            raise InputError(say("The request is not one that the lab's page makes.")) from None

    def messages(self, uploads: Uploads) -> Iterator[Message]:
        lesson, language, settings = self.lesson, self.language, dict(self.settings)
        values: dict[str, Any] = {}
        side = 0
        try:
            values = read_settings(lesson, settings, uploads)
            if self.edit:
                settings |= self._changes(values, self.edit)
                yield {"settings": settings}
                values = read_settings(lesson, settings, uploads)
            report = lesson.run(**values, record=True, language=language)
            working = report.working
            if report.changes and not self.download:
                yield {"changes": as_settings(lesson, report.changes)}
                values = read_settings(lesson, settings | as_settings(lesson, report.changes), uploads)
            if self.download:
                yield {"document": working.render(self.download, language)}
                return
            same = {
                "command": snippets.command(lesson, values, language),
                "python": snippets.python(lesson, values, language),
            }
            yield {"side": side, "working": script(working, language), **same}
            if self.rival is not None:
                side = 1
                shared = {name: value for name, value in values.items() if not lesson.fields[name].about.per_side}
                values = shared | read_settings(lesson, self.rival, uploads)
                yield {
                    "side": side,
                    "working": script(lesson.run(**values, record=True, language=language).working, language),
                }
        except InputError as error:
            yield {"side": side, **blame(error, lesson, values, language)}

    def describe(self, partial: Report | Working) -> Message:
        if isinstance(partial, Working):
            return {"partial": script(partial, self.language)}
        return {"partial": script(partial.working, self.language), "changes": as_settings(self.lesson, partial.changes)}

    def _changes(self, values: dict[str, Any], edit: Edit) -> dict[str, str]:
        try:
            return as_settings(self.lesson, self.lesson.edit(values, edit, self.language) if self.lesson.edit else {})
        except InputError:
            raise
        except (ValueError, LookupError, StopIteration):
            raise InputError(say("That edit does not fit the problem as it now stands.")) from None


def _strings(settings: dict[str, Any]) -> Settings:
    if not all(isinstance(value, str) for value in settings.values()):
        raise TypeError
    return settings


def _edit(targets: list[str], points: list[list[float]] | None = None, value: str = "") -> Edit:
    path = [(float(x), float(y)) for x, y in points or ()]
    is_sound = 0 < len(targets) <= MOST_IN_A_GESTURE and all(map(TARGET.fullmatch, targets)) and isinstance(value, str)
    if not is_sound or len(path) > MOST_IN_A_GESTURE or not all(abs(x) + abs(y) < 1e6 for x, y in path):
        raise ValueError
    return Edit(targets, path, value)
