"""Fields that the Go lessons share, and the games that they use when given none."""

from collections.abc import Iterable
from importlib import resources
from pathlib import Path
from typing import Annotated, Any, TypedDict

from tuiyan import go
from tuiyan.core.language import say
from tuiyan.core.storage import check_destination
from tuiyan.files.source import PathOrSource, Source
from tuiyan.go.records import SUFFIXES
from tuiyan.lessons.common import MEMORY, SEED, THREADS
from tuiyan.lessons.fields import About

EXAMPLES = Source("examples.sgf", resources.files(go).joinpath("examples.sgf").read_bytes())
RECORD = About(
    say("Game record"),
    say("An SGF file. By default, a 9×9 game between the engine and GNU Go."),
    positional=True,
    resets=("number", "after"),
)
COLLECTION = About(
    say("Game records"),
    say(
        "An SGF file, or a folder, zip or tar archive of them. By default, some 9×9 games between "
        "the engine and GNU Go."
    ),
    positional=True,
    may_be_folder=True,
    resets=("moves", "size"),
)
NUMBER = About(say("Which game"), say("In a file that holds several."), flag="game", advanced=True)
SIZE = About(say("Board size"), say("From 5 to 19."), resets=("moves",))
KOMI = About(say("Komi"), say("The default is 7.5, or 0.5 with a handicap."), advanced=True)
HANDICAP = About(say("Handicap"), advanced=True)
MOVES = About(say("Moves so far"), say("Points such as D4, with no letter I, or pass."))
SIMULATIONS = About(say("Simulations a move"), lab_most=200_000)
SAVE = About(say("Write the SGF to this file"), command_only=True)
WEIGHTS = About(say("Pattern weights"), say("A file from go learn."), advanced=True, suffixes=(".safetensors",))


class EngineOptions(TypedDict, total=False):
    weights: Annotated[PathOrSource, WEIGHTS]
    threads: Annotated[int, THREADS]
    seed: Annotated[int, SEED]
    memory_limit: Annotated[float, MEMORY]


def for_engine(options: Any) -> dict[str, Any]:
    return dict(options) | ({"weights": go.Weights.load(options["weights"])} if options.get("weights") else {})


def check_saving(path: str | None, inputs: Iterable[Source] = ()) -> None:
    if path is not None:
        check_destination(Path(path), SUFFIXES, [each.name for each in inputs], "--save")


def spelled(position: go.Position) -> str:
    return " ".join(go.Go(position.size).name(position, move) for _, move in position.turns)
