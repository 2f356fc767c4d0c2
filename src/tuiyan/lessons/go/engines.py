"""The lessons about the engine itself: `learn`, `match` and `gtp`."""

import functools
import sys
from typing import Annotated, Any, Literal, Unpack

import numpy as np

from tuiyan import go
from tuiyan.core.errors import InputError, one_of, quoted
from tuiyan.core.language import Language, say
from tuiyan.core.storage import write_for_user
from tuiyan.files import models
from tuiyan.files.source import PathOrSource, Source
from tuiyan.games import Match
from tuiyan.games.explain.matches import explain
from tuiyan.go.explain.games import unreadable_note
from tuiyan.go.explain.goban import Goban
from tuiyan.go.explain.shapes import explain_weights
from tuiyan.go.matches import Maker, Played, play_match
from tuiyan.go.opponents import Ours, Plain, Program, gnu_go
from tuiyan.lessons.common import SEED
from tuiyan.lessons.fields import About
from tuiyan.lessons.games.matches import TIME
from tuiyan.lessons.go.options import (
    COLLECTION,
    EXAMPLES,
    HANDICAP,
    KOMI,
    SAVE,
    SIZE,
    EngineOptions,
    check_saving,
    for_engine,
)
from tuiyan.lessons.lesson import Lesson, Report
from tuiyan.working import Table, Working

Rival = Literal["plain", "gnugo"]
AGAINST = About(
    say("Opponent"), titles={"plain": say("Plain MCTS, with as many simulations"), "gnugo": say("GNU Go, level 10")}
)
OPPONENT = About(
    say("Another opponent"), say('The command that starts a GTP engine, such as "gnugo --mode gtp".'), command_only=True
)
COMMANDS = About(
    say("Commands"), say("One a line. Without them, the command talks to a program such as Sabaki."), positional=True
)
EFFORT = About(say("Simulations a move"), say("By default 20,000, or as many as the clock allows."), lab_most=200_000)
SAVE_WEIGHTS = About(say("Write the weights to this file"), command_only=True)
DIALOGUE = "name\nboardsize 9\nkomi 7.5\nplay black E5\ngenmove white\nplay black E5\ngenmove black\n"
MOST_COMMANDS = 2000


def learn(
    games: Annotated[PathOrSource | None, COLLECTION] = None,
    *,
    epochs: Annotated[int, About(say("Epochs"))] = 2,
    save: Annotated[str | None, SAVE_WEIGHTS] = None,
    seed: Annotated[int, SEED] = 0,
    record: bool = False,
    language: Language = "en",
) -> Report:
    source = Source.open(games or EXAMPLES, may_be_folder=True)
    models.check_saving(save, [source])
    learned = go.learn_weights(go.read_records(source, skipped := list[InputError]()), epochs, seed)
    if save:
        learned.weights.save(save)
    working = explain_weights(learned)
    working.answer += unreadable_note(len(skipped))
    return Report({"games": learned.games, "accuracies": learned.accuracies, "losses": learned.losses}, working)


def match(
    *,
    against: Annotated[Rival, AGAINST] = "plain",
    opponent: Annotated[str | None, OPPONENT] = None,
    size: Annotated[int, SIZE] = 9,
    games: Annotated[int, About(say("Number of games"))] = 4,
    simulations: Annotated[
        int | None,
        About(say("Simulations a move"), say("By default 20,000, or 300 against plain MCTS."), lab_most=200_000),
    ] = None,
    save: Annotated[str | None, SAVE] = None,
    komi: Annotated[float | None, KOMI] = None,
    handicap: Annotated[int, HANDICAP] = 0,
    at_once: Annotated[int, About(say("Games at a time"), advanced=True, lab_most=16)] = 1,
    time_limit: Annotated[float | None, TIME] = None,
    record: bool = False,
    language: Language = "en",
    **options: Unpack[EngineOptions],
) -> Report:
    game, settings = go.Go(size, komi, handicap), for_engine(options)
    is_plain = opponent is None and one_of("against", against, list(AGAINST.titles)) == "plain"
    effort, seed = (300 if is_plain else 20_000) if simulations is None else simulations, settings.pop("seed", 0)
    check_saving(save)

    def theirs(game: go.Go, seed: int) -> Any:
        if is_plain:
            return Plain(game, seed, effort)
        return Program(game, [*gnu_go(), "--seed", str(seed % 2**31)] if opponent is None else opponent)

    ours: Maker = functools.partial(Ours, simulations=effort, **settings)
    played: list[Played] = []
    limit = np.inf if time_limit is None else time_limit
    for each in play_match(game, ours, theirs, games, seed=seed, threads=at_once, time_limit=limit):
        played = sorted([*played, each], key=lambda each: each.number)
        if save:  # After each game, so that stopping loses none.
            write_for_user(save, b"".join(each.record.to_sgf() for each in played))
    found = Match.of([each.result for each in played])
    working, disputed = explain(found, record), [each.number for each in played if each.disputed]
    if record:
        working.conventions[0] = say("The first player is our engine. Colours alternate, and our count decides.")
        rows = [[each.number, *(each.record.details[key] for key in ("PB", "PW", "RE"))] for each in played]
        headings = ["#", say("Black"), say("White"), say("Result")]
        if disputed:
            headings.append(say("The opponent's count"))
            rows = [[*row, each.disputed or ""] for row, each in zip(rows, played, strict=True)]
        working.tables.append(Table(say("Games"), headings, rows))
    working.answer[0] = say(
        "Our engine won {wins}, drew {draws} and lost {losses}.",
        wins=found.wins,
        draws=found.draws,
        losses=found.losses,
    )
    working.answer += [
        say("Games in which the opponent's count gives another winner: {count}.", count=len(disputed))
    ] * bool(disputed)
    working.answer += [say("A limit was reached.")] * (len(played) < games)
    return Report(vars(found) | {"disputed": disputed}, working, len(played) < games)


def gtp(
    commands: Annotated[PathOrSource | None, COMMANDS] = None,
    *,
    simulations: Annotated[int | None, EFFORT] = None,
    record: bool = False,
    language: Language = "en",
    **options: Unpack[EngineOptions],
) -> Report:
    """Only commands that came by a path may name files: the lab must never read one."""
    source = Source.open(commands) if commands else Source.from_text(DIALOGUE)
    session = go.Session(simulations, reads_files=source.folder is not None, **for_engine(options))
    lines, exchanges = source.text.splitlines(), []
    if len(lines) > MOST_COMMANDS:
        raise source.error(say("There may be at most {most:,} commands.", most=MOST_COMMANDS))
    for line in lines:
        if not session.has_quit and (reply := session.reply(line)):
            exchanges.append((line.strip(), reply.strip(), session.position))
    if not exchanges:
        raise InputError(say("There are no commands."), "commands")
    working = Working(say("The Go Text Protocol"))
    goban = working.add_scene(Goban(session.game.size))
    for line, reply, position in exchanges:
        working.add_step(
            say("To {command} it replies {reply}.", command=quoted(line, 80), reply=quoted(" ".join(reply.split()), 80))
        )
        goban.show(position if position.size == goban.size else go.Position(goban.size))
    rows = [(line[:80] * (not n), part) for line, reply, _ in exchanges for n, part in enumerate(reply.split("\n"))]
    working.answer.append(Table(say("Dialogue"), [say("Command"), say("Reply")], rows))
    return Report({"replies": [reply for _, reply, _ in exchanges]}, working)


def _serve(commands: None = None, simulations: int | None = None, **options: Any) -> None:
    go.Session(simulations, **for_engine(options)).serve(sys.stdin.buffer, sys.stdout.buffer)


LEARN = Lesson(
    learn,
    title=say("Learn shapes from records"),
    summary=say("Learn the engine's pattern weights from a collection of games."),
    idea=say(
        "Each move has a few features: its 3×3 shape, its distance from the last move, its liberties. Softmax "
        "regression weighs them so that the moves really played become likely. The search tries likely moves first."
    ),
    to_try=say("Which of the best shapes do you know by name: the hane, the cut? Do more epochs keep helping?"),
    example=lambda language: {"epochs": "2"},
)
MATCH = Lesson(
    match,
    title=say("A match between engines"),
    summary=say("Play our engine against GNU Go, plain MCTS or any GTP engine."),
    idea=say(
        "The same search is far stronger once it shares results between moves (RAVE) and its playouts know shapes."
    ),
    to_try=say("If GNU Go is installed, how few simulations does the engine need to beat it on 9×9?"),
    example=lambda language: {"against": "plain", "size": "7", "games": "4"},
)
GTP = Lesson(
    gtp,
    title=say("Talk to the engine"),
    summary=say("Speak GTP version 2, so that Sabaki or GoGui can use the engine."),
    idea=say(
        "Go programs share one plain protocol. A board program sends a line; the engine answers "
        "with = or, if it refuses, with ?."
    ),
    to_try=say("Add list_commands, undo or final_score to the commands."),
    example=lambda language: {"commands": Source.from_text(DIALOGUE, "commands.txt"), "simulations": "2000"},
    serve=_serve,
)
