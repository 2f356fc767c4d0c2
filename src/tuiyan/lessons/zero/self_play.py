"""AlphaZero's way: `train` and `play`."""

import math
from typing import Annotated, Any, Literal, Unpack

from tuiyan import games as chapter
from tuiyan.core.errors import InputError, whole_number
from tuiyan.core.language import Language, say
from tuiyan.files.source import PathOrSource
from tuiyan.go import Go
from tuiyan.lessons.common import SEED, THREADS
from tuiyan.lessons.fields import About
from tuiyan.lessons.games import choosing, playing
from tuiyan.lessons.games.choosing import MOVES, Variant, make_game
from tuiyan.lessons.lesson import Lesson, Report
from tuiyan.lessons.neural.options import WIDTH
from tuiyan.lessons.zero.records import BLOCKS

Name = Literal["tictactoe", "nim", "connect4", "gomoku", "othello", "go"]
GAME = About(say("Game"), positional=True, titles=choosing.TITLES | {"go": say("Go")}, resets=("generations", "size"))
ROOT = About(
    say("Search at the root"),
    titles={"gumbel": say("Gumbel, with sequential halving"), "puct": say("PUCT, with noise")},
    per_side=True,
)
FOLDER = About(
    say("Keep the run in this folder"), say("The same command goes on from what is there."), command_only=True
)
CLUSTER = About(say("Dask scheduler"), command_only=True, advanced=True)
NETWORK = About(
    say("Network"),
    say("A file from zero train. By default the last run of this game, a bundled network, or a new short run."),
    advanced=True,
)
SMALL = {
    "generations": 10,
    "games": 128,
    "at_once": 64,
    "blocks": 1,
    "width": 32,
    "opponents": ("random", "alphabeta:9"),
}
PRESETS: dict[str, dict[str, Any]] = {
    "tictactoe": SMALL,
    "nim": SMALL | {"width": 64, "opponents": ("random", "mcts:200")},
    "connect4": {"generations": 15},
    "gomoku": {"generations": 5, "games": 32, "at_once": 16},
    "othello": {"generations": 8, "games": 128, "at_once": 64},
    "go": {"generations": 5, "games": 32, "at_once": 16},
}
_latest: dict[str, Any] = {}  # The lab keeps no files, so its runs are kept here, one for each game.


def _game(name: Name, variant: Any) -> chapter.Game:
    if name != "go":
        return make_game(name, dict(variant))
    if any(value for key, value in variant.items() if key != "size"):
        raise InputError(say("Go takes only a size, such as 9x9."), "size")
    return Go(choosing.square_size(variant.get("size") or 7))


def train(
    game: Annotated[Name, GAME] = "tictactoe",
    *,
    generations: Annotated[
        int | None, About(say("Generations"), say("By default 5 to 15, as suits the game."), lab_most=200)
    ] = None,
    simulations: Annotated[int, About(say("Simulations a move"), per_side=True, lab_most=800)] = 16,
    root: Annotated[Literal["gumbel", "puct"], ROOT] = "gumbel",
    folder: Annotated[str | None, FOLDER] = None,
    games: Annotated[int | None, About(say("Games a generation"), advanced=True, lab_most=4096)] = None,
    blocks: Annotated[int | None, BLOCKS] = None,
    width: Annotated[int | None, WIDTH] = None,
    start: Annotated[PathOrSource | None, About(say("Start from this model"), flag="from", advanced=True)] = None,
    time_limit: Annotated[float | None, About(say("Time limit (s)"), advanced=True, lab_most=3600)] = None,
    seed: Annotated[int, SEED] = 0,
    threads: Annotated[int | None, THREADS] = None,
    cluster: Annotated[str | None, CLUSTER] = None,
    record: bool = False,
    language: Language = "en",
    **variant: Unpack[Variant],
) -> Report:
    from tuiyan import zero
    from tuiyan.zero.explain import explain_run

    rules, given = _game(game, variant), {"generations": generations, "games": games, "blocks": blocks, "width": width}
    run = zero.train(
        rules,
        folder=folder,
        start=start,
        time_limit=math.inf if time_limit is None else time_limit,
        threads=threads,
        cluster=cluster,
        watch=lambda so_far: explain_run(rules, zero.Run("trained", so_far.generations)),
        simulations=simulations,
        root=root,
        seed=seed,
        **PRESETS[game] | {name: value for name, value in given.items() if value is not None},
    )
    _latest[game] = variant, run
    rows = [{name: value for name, value in each._asdict().items() if name != "network"} for each in run.generations]
    return Report({"status": run.status, "generations": rows}, explain_run(rules, run), run.status == "limit")


def play(
    game: Annotated[choosing.Name, choosing.GAME] = "tictactoe",
    *,
    moves: Annotated[str, MOVES] = "",
    side: Annotated[playing.Side, playing.SIDE] = "first",
    generation: Annotated[int | None, About(say("Generation"), say("By default, the last."))] = None,
    simulations: Annotated[
        int, About(say("Simulations a move"), say("With 1, it plays the policy's first choice."), lab_most=5000)
    ] = 100,
    hints: Annotated[bool, About(playing.HINTS.label, say("Its policy for your move."))] = True,
    network: Annotated[PathOrSource | None, NETWORK] = None,
    record: bool = False,
    language: Language = "en",
    **variant: Unpack[Variant],
) -> Report:
    from tuiyan import zero
    from tuiyan.zero.explain import opinion

    rules = make_game(game, dict(variant))
    player = zero.Player(_network(game, variant, network, generation), simulations)

    def hinted(state: Any) -> list[playing.Hint]:
        policy = list(opinion(player.network, rules, state)[0].items())
        return [(move, f"{share:.0%}") for move, share in policy[: playing.MOST_HINTS]]

    title = choosing.TITLES[game]
    return playing.played_on(rules, title, moves, side, player, hinted if hints else None, 0, say("Probability"))


def _network(game: choosing.Name, variant: Variant, file: PathOrSource | None, generation: int | None) -> Any:
    if file and generation is not None:
        raise InputError(say("A network's file holds one generation. Choose that generation's file."), "generation")
    if file:
        return file
    if game not in _latest or _latest[game][0] != variant:
        if game == "connect4" and not variant and generation is None:
            return "connect4"
        train(game, **variant)
    made = _latest[game][1].generations
    return made[-1 if generation is None else whole_number("generation", generation, 0, len(made) - 1)].network


TRAIN = Lesson(
    train,
    title=say("Learning by self-play"),
    summary=say("Learn a game from nothing but its rules, as AlphaZero did."),
    idea=say(
        "A search that a network guides plays better than the network alone. So teach the network "
        "what the search found, and the search gets better in turn."
    ),
    to_try=say(
        "In which generation does it stop losing to perfect play? Then try PUCT at the root, with 4 simulations."
    ),
    rival={"root": "puct"},
)
PLAY = Lesson(
    play,
    title=say("Play what it has learned"),
    summary=say("Play against any generation of a self-play run."),
    idea=say(
        "With one simulation you face the network's instinct. Each further simulation lets it check that instinct."
    ),
    to_try=say("Beat generation 0 at one simulation. Which is the first generation that you cannot beat?"),
    example=lambda language: {"game": "tictactoe", "moves": "b2 a1"},
    edit=lambda values, edit, language: playing.make_move({"game": "tictactoe"} | values, edit, language),
)
