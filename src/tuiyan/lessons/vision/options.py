"""What this chapter's lessons share: their images, in and out, and their sliders."""

import re
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from tuiyan.core.errors import InputError, one_of
from tuiyan.core.language import Language, say
from tuiyan.core.storage import check_destination
from tuiyan.files.matrices import as_array
from tuiyan.files.source import PathOrSource, Source
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Edit, Typed
from tuiyan.vision.pictures import WRITTEN, example, pictures_in, read_image, write_image
from tuiyan.working.scenes.sliders import slid

IMAGE = About(
    say("Image"),
    say("A photograph, or a folder or zip of them. By default, an example."),
    positional=True,
    may_be_folder=True,
    resets=("pixel", "matrix"),
)
MATRIX = About(say("Or a matrix"), say("With ; between rows."))
SIZE = About(say("Shrink to"), say("The most pixels a side. By default, the image's own size."), advanced=True)
SAVE = About(
    say("Save the result here"),
    say("An image's name, or .npy for the exact values. For a folder, another folder."),
    command_only=True,
)
LAB_SIZE = {"size": "400"}
Outcome = tuple[np.ndarray, dict[str, Any]]  # The values, and how `write_image` is to take them.


def run_over(
    image: PathOrSource | None,
    matrix: str | None,
    size: int | None,
    save: str | None,
    work: Callable[[np.ndarray], Outcome],
    usual: np.ndarray | None = None,
) -> tuple[np.ndarray, np.ndarray, list[Any]]:
    """Works on each image and saves the results. Gives the first image, its result, and what to say of the rest."""
    if matrix and image:
        raise InputError(say("Give an image or a matrix, but not both."), "matrix")
    source = Source.open(image or example(), may_be_folder=True)
    is_many, first, count = source.is_folder or source.is_archive, None, 0
    destinations = _destinations(source, save, is_many)
    skipped = []
    for member in pictures_in(source):
        try:
            given = (
                as_array(matrix, "matrix", 2)
                if matrix
                else usual
                if usual is not None and not image
                else read_image(member, size)
            )
            values, how = work(given)
        except InputError as error:
            if not is_many or error.field not in (None, "image"):
                raise
            skipped.append(member.error(error.message).message if error.field else error.message)
            continue
        first, count = first or (given, values), count + 1
        if not save:
            break
        write_image(destinations(member.name), values, **how)
    if not first:
        raise InputError(skipped[0])
    told = (
        say("{count:,} images were written to {folder}.", count=count, folder=save)
        if save
        else say("This is the first image. --save works on them all.")
    )
    return *first, [
        *[told] * is_many,
        *[say("{count:,} were passed over:", count=len(skipped))] * bool(skipped),
        *skipped[:10],
    ]


def _destinations(source: Source, save: str | None, is_many: bool) -> Callable[[str], Path]:
    """Checked before any work is done. No input is ever overwritten."""
    path, used = Path(save or ""), set[str]()
    if save and not is_many:
        one_of("--save", path.suffix.lower(), WRITTEN)
        check_destination(path, WRITTEN, [source.name], "--save")
    elif save and (
        path.is_file()
        or path.suffix.lower() in WRITTEN
        or (path.is_dir() and any(path.iterdir()))
        or path.resolve().is_relative_to(Path(source.name).resolve())
    ):
        raise InputError(
            say("For several images, --save needs a new or empty folder, outside the one they are in."), "save"
        )

    def destination(name: str) -> Path:
        if not is_many:
            return path
        inside = PurePosixPath(
            *(re.sub(r"[:\\]", "_", part) for part in PurePosixPath(name).parts if part.strip("/. "))
        )
        named = str(inside.with_suffix(".png"))
        while named.casefold() in used:
            named = named.removesuffix(".png") + f"-{inside.suffix[1:]}.png"
        used.add(named.casefold())
        try:
            (path / named).parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(say("{file} cannot be written: {cause}.", file=save, cause=error.strerror)) from None
        return path / named

    return destination


def drag_slider(values: dict[str, Any], edit: Edit, language: Language) -> Typed:
    return slid(edit.targets[0], edit.points[-1])
