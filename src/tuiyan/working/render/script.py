"""A working as the data that `static/player.js` plays. Only the SVG and MathML in it are markup."""

from typing import Any

from tuiyan.core.language import Language, Listing, say, translate
from tuiyan.working.formulas import mathml
from tuiyan.working.model import Step, Working
from tuiyan.working.render.svg import svg
from tuiyan.working.scenes.drawing import Scene
from tuiyan.working.tables import Table
from tuiyan.working.timeline import Track

WORDS = {
    "play": say("Play"),
    "pause": say("Pause"),
    "first": say("First step"),
    "back": say("Step back"),
    "forward": say("Step forward"),
    "last": say("Last step"),
    "step": say("Step"),
    "speed": say("Speed"),
    "practice": say("Practise"),
    "ask": say("What goes in the gap?"),
    "guess": say("What comes next? Think, and then press Enter."),
    "right": say("Right."),
    "wrong": say("Not quite. Try again, or press Enter on an empty box to see it."),
    "conventions": say("Conventions"),
    "keys": say("Keys: Space plays and pauses, ← and → step, Home and End jump, + and − change the speed."),
}


def script(working: Working, language: Language) -> dict[str, Any]:
    templates: dict[str, int] = {}
    steps = [
        [
            translate(step.sentence, language),
            step.line,
            [
                [templates.setdefault(each.template, len(templates)), *[translate(v, language) for v in each.values]]
                for each in step.formulas
            ],
            translate(_asked(step), language),
        ]
        for step in working.steps
    ]
    code = working.code
    # Beside a picture, the answer's tables would crowd it off the screen.
    below = [part for part in working.answer if isinstance(part, Table) and part.title and working.scenes]
    answer = [part for part in working.answer if not any(part is table for table in below)]
    return {
        "title": translate(working.title, language),
        "conventions": [translate(each, language) for each in working.conventions],
        "steps": steps,
        "formulas": [mathml(template) for template in templates],
        "tables": [_table(table, language) for table in working.tables],
        "results": [_table(table, language) for table in below],
        "scenes": [_scene(scene, language) for scene in working.scenes],
        "answer": [_table(p, language) if isinstance(p, Table) else translate(p, language) for p in answer],
        "code": code and {"file": code.file, "first": code.first_line, "lines": code.lines},
        "words": {name: translate(text, language) for name, text in WORDS.items()},
    }


def _asked(step: Step) -> Any:
    """What practice asks for: the last result that is worked out, or else what the sentence is about."""
    results = [each.values[-1] for each in step.formulas if each.template.endswith("= ?")]
    sentence: Any = (
        step.sentence.items[0] if isinstance(step.sentence, Listing) and step.sentence.items else step.sentence
    )
    named = [value for name, value in getattr(sentence, "values", {}).items() if f"{{{name}}}" in sentence.template]
    return results[-1] if results else next((each for each in named if isinstance(each, str | int | float)), None)


def _track(track: Track, language: Language) -> list[Any]:
    return [track.steps, [translate(value, language) for value in track.values]]


def _table(table: Table, language: Language) -> dict[str, Any]:
    return {
        "title": translate(table.title, language),
        "headings": [translate(heading, language) for heading in table.headings],
        "appears": table.appears,
        "rows": [
            [_track(cell, language) if len(cell.steps) > 1 else translate(cell.values[0], language) for cell in row]
            for row in table.rows
        ],
    }


def _scene(scene: Scene, language: Language) -> dict[str, Any]:
    drawing = scene.draw(language)
    shapes = list(enumerate(drawing.shapes))
    return {
        "title": translate(scene.title, language),
        "svg": svg(drawing, language),
        "leastScale": scene.least_scale,
        "legend": [[look, translate(text, language)] for look, text in scene.legend],
        "looks": [[n, shape.look.steps, shape.look.values] for n, shape in shapes if len(shape.look.steps) > 1],
        "texts": [
            [n, *_track(shape.text, language)] for n, shape in shapes if shape.text and len(shape.text.steps) > 1
        ],
    }
