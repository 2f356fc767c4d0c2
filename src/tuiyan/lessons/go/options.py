"""Fields that the Go lessons share, and the games that they use when given none."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypedDict

from tuiyan import go
from tuiyan.core.errors import InputError, one_of
from tuiyan.core.language import say
from tuiyan.core.storage import check_destination
from tuiyan.files.source import PathOrSource, Source
from tuiyan.go.records import SUFFIXES
from tuiyan.lessons.common import MEMORY, SEED, THREADS
from tuiyan.lessons.fields import About

EXAMPLES = Source.bundled("go/examples.sgf")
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
START = About(
    say("Start from this game"),
    say("An SGF file. The moves are played after its last."),
    flag="from",
    advanced=True,
    resets=("moves", "size"),
)
SAVE = About(say("Write the SGF to this file"), command_only=True)
WEIGHTS = About(say("Pattern weights"), say("A file from go learn."), advanced=True, suffixes=(".safetensors",))


class EngineOptions(TypedDict, total=False):
    guided: Annotated[
        bool, About(say("Use the built-in network"), say("It is stronger on 19×19, and needs PyTorch."), advanced=True)
    ]
    network: Annotated[
        PathOrSource, About(say("Network"), say("A file from zero imitate or zero train."), advanced=True)
    ]
    mix: Annotated[
        float,
        About(
            say("Share of the network's value"),
            say("Against the playouts', from 0 to 1. The default is 0."),
            advanced=True,
        ),
    ]
    weights: Annotated[PathOrSource, WEIGHTS]
    threads: Annotated[int, THREADS]
    seed: Annotated[int, SEED]
    memory_limit: Annotated[float, MEMORY]


def for_engine(options: Any) -> dict[str, Any]:
    given = dict(options)
    network, mix = given.pop("network", None), [given.pop("mix")] if "mix" in given else []
    if given.pop("guided", False) or network:
        from tuiyan import zero

        given["rule"] = zero.Guided(network or "go", *mix)
    elif mix:
        raise InputError(say("mix needs a network."), "mix")
    return given | ({"weights": go.Weights.load(given["weights"])} if given.get("weights") else {})


def check_saving(path: str | None, may_replace: Callable[[Path], bool] = lambda path: False) -> None:
    """A game record cannot be made again, so one that is there is left alone."""
    if path is not None:
        if Path(path).is_file() and Path(path).stat().st_size and not may_replace(Path(path)):
            raise InputError(
                say("{file} is already there, and would be overwritten. Choose another name.", file=path), "save"
            )
        check_destination(Path(path), SUFFIXES, [], "--save")


def starting_from(path: PathOrSource, size: int | None) -> go.Record:
    record = go.read_record(path)
    if record.fault:
        raise InputError(record.fault, "start")
    one_of("size", size or record.game.size, [record.game.size])
    return record


def spelled(position: go.Position, after: int = 0) -> str:
    return " ".join(go.Go(position.size).name(position, move) for _, move in position.turns[after:])
