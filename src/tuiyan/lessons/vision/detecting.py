"""`boxes` and `detect`."""

import functools
from typing import Annotated, Any, Unpack

from tuiyan import vision
from tuiyan.core.errors import InputError
from tuiyan.core.language import Language, say, translate
from tuiyan.files.source import PathOrSource, Source
from tuiyan.lessons.common import check_output, refuse_settings
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Lesson, Report
from tuiyan.lessons.neural.options import SAVE, WIDTH, Training, trained
from tuiyan.vision import examples
from tuiyan.vision.boxes import as_boxes, suppress
from tuiyan.vision.explain.detection import add_search, explain_boxes
from tuiyan.vision.pictures import pictures_in, read_image
from tuiyan.working import Table, Working
from tuiyan.working.figures import clipped, percent

IOU = About(say("Most IoU"), say("A box that overlaps a better one by more is dropped."), per_side=True)
EXAMPLE, COLUMNS, SHOWN = (
    "10 10 60 40 0.9; 20 16 60 40 0.8; 40 24 60 40 0.7; 100 5 40 30 0.6",
    ("left", "top", "width", "height", "probability"),
    30,
)


class Design(Training, total=False):
    positive: Annotated[
        str,
        About(say("Class to look for"), say("Needed unless the others have names such as negative."), advanced=True),
    ]
    size: Annotated[
        int, About(say("Window"), say("Pixels a side. By default the images' own, up to about 64."), advanced=True)
    ]
    width: Annotated[int, WIDTH]
    mirror: Annotated[bool, About(say("Learn mirror images too"), say("On by default."), advanced=True)]


def boxes(
    boxes: Annotated[
        str, About(say("Boxes"), say("Left, top, width, height and score for each, with ; between."), positional=True)
    ] = EXAMPLE,
    *,
    iou: Annotated[float, IOU] = 0.3,
    record: bool = False,
    language: Language = "en",
) -> Report:
    kept = suppress(found := as_boxes(boxes or "0", 5), iou)
    return Report({"kept": [number + 1 for number in kept]}, explain_boxes(found, kept, iou))


def detect(
    patches: Annotated[
        PathOrSource | None,
        About(
            say("Patches"),
            say("A folder or zip with a folder for each class, or a saved detector. By default, cartoon faces."),
            positional=True,
            may_be_folder=True,
        ),
    ] = None,
    scenes: Annotated[
        PathOrSource | None,
        About(
            say("Scenes"), say("An image to search, or a folder or zip of them."), positional=True, may_be_folder=True
        ),
    ] = None,
    *,
    threshold: Annotated[float, About(say("Least probability"), per_side=True)] = 0.9,
    iou: Annotated[float, IOU] = 0.2,
    smallest: Annotated[
        int | None,
        About(
            say("Least height"),
            say("In pixels. By default the window's, once the scene is no more than 1,280 a side."),
            advanced=True,
        ),
    ] = None,
    largest: Annotated[int | None, About(say("Greatest height"), advanced=True)] = None,
    save: Annotated[str | None, SAVE] = None,
    found: Annotated[str | None, About(say("Save the boxes to this CSV file"), command_only=True)] = None,
    record: bool = False,
    language: Language = "en",
    **settings: Unpack[Design],
) -> Report:
    source, searched = (each and Source.open(each, may_be_folder=True) for each in (patches, scenes))
    check_output(found, (".csv",), patches, scenes, flag="--found")
    if source and source.is_model:
        refuse_settings(settings, save)
        model, report = vision.load(source), Report({}, Working(say("A sliding-window detector")))
        if not searched:
            raise InputError(say("Give a scene to search."), "scenes")
    else:
        run = functools.partial(vision.train_detector, source or examples.patches(translate(say("face"), language)))
        plan = settings if source else {"epochs": 4, "width": 12, **settings}
        model, report = trained(run, plan, save, patches, scenes)
    images = (
        ((each.name, read_image(each)) for each in pictures_in(searched))
        if searched
        else [("", examples.scene())] * (not source)
    )
    rows: list[dict[str, Any]] = []
    for number, (name, image) in enumerate(images):
        levels = list(model.pyramid(image, smallest, largest))
        kept = suppress(candidates := model.candidates(levels, threshold), iou)
        if not number:
            report.result.update(add_search(report.working, model, image, levels, candidates, kept, threshold, iou))
        rows += [
            {"scene": name, **dict(zip(COLUMNS, [*map(round, box[:4]), box[4]], strict=True))}
            for box in candidates[kept].tolist()
        ]
    if searched or not source:
        report.result["boxes"] = rows
        table = Table(
            say("Boxes"),
            [*[say("The scene")] * bool(searched), say("Left"), say("Top"), say("Width"), say("Height"), "P"],
            (
                [
                    *[clipped(row["scene"], 40)] * bool(searched),
                    *(row[key] for key in COLUMNS[:4]),
                    percent(row["probability"]),
                ]
                for row in rows[:SHOWN]
            ),
        )
        report.working.answer += [
            say("{name}: {count:,} found.", name=model.classes[1], count=len(rows)),
            *[table] * bool(rows),
        ]
    if found:
        import pandas as pd

        from tuiyan.files.frames import write_csv

        write_csv(found, pd.DataFrame(rows, columns=["scene", *COLUMNS]))
    return report


BOXES = Lesson(
    boxes,
    title=say("Non-maximum suppression"),
    summary=say("Work out the IoU of boxes, and keep one for each thing."),
    idea=say(
        "A detector fires on many windows round one thing. Keep the best, drop those that overlap it much, and repeat."
    ),
    to_try=say("Box 3 overlaps box 2 more than it does box 1. Why does that not matter? What IoU would drop it?"),
    example=lambda language: {"boxes": EXAMPLE},
    rival={"iou": "0.6"},
)
DETECT = Lesson(
    detect,
    title=say("A sliding-window detector"),
    summary=say("Train a network on patches, and find such things in whole scenes."),
    idea=say(
        "Ask a classifier about every window, at every size. If it is convolutional, all the "
        "windows of one size are a single pass."
    ),
    to_try=say("Lower the least probability to 0.01. What does it take for a face? Then set the IoU to 1."),
    rival={"iou": "1"},
)
