"""The lessons that start from game records: `why`, `lookup`, `score` and `review`."""

import dataclasses
from typing import Annotated, Any, Unpack

from tuiyan import go
from tuiyan.core.errors import whole_number
from tuiyan.core.language import Language, say
from tuiyan.core.storage import write_for_user
from tuiyan.files.source import PathOrSource, Source
from tuiyan.go.explain import hardness, lookups
from tuiyan.go.explain.games import about, add_count, explain_review, replayed
from tuiyan.go.explain.goban import Goban
from tuiyan.go.reviewing import MISTAKES, commented
from tuiyan.lessons.common import SEED
from tuiyan.lessons.fields import About
from tuiyan.lessons.go.options import (
    COLLECTION,
    EXAMPLES,
    HANDICAP,
    KOMI,
    MOVES,
    NUMBER,
    RECORD,
    SAVE,
    SIMULATIONS,
    START,
    EngineOptions,
    check_saving,
    for_engine,
    spelled,
    starting_from,
)
from tuiyan.lessons.lesson import Edit, Lesson, Report, Typed
from tuiyan.working import Working

AFTER = About(say("After move"), say("By default, a third of the way through."))
INDEXED_SIZE = About(say("Board size"), say("By default, the commonest among the games."), advanced=True)
OWN_KOMI = dataclasses.replace(KOMI, help=say("In place of the record's."))
TIME = About(say("Time limit (s)"), advanced=True, lab_most=600)


def _opened(file: PathOrSource | None, number: int, komi: float | None = None) -> go.Record:
    record = go.read_record(file or EXAMPLES, number)
    return record if komi is None else dataclasses.replace(record, game=record.game.with_komi(komi))


def why(
    file: Annotated[PathOrSource | None, RECORD] = None,
    *,
    after: Annotated[int | None, AFTER] = None,
    simulations: Annotated[int, About(say("Number of simulations"))] = 30,
    number: Annotated[int, NUMBER] = 1,
    seed: Annotated[int, SEED] = 0,
    record: bool = False,
    language: Language = "en",
) -> Report:
    opened = _opened(file, number)
    game, length = opened.game, len(opened.final.turns)
    position = opened.final.before(length // 3 if after is None else whole_number("after", after, 0, length))
    working = hardness.explain(game, position, whole_number("simulations", simulations, 1, 300), seed)
    result = {
        "boards": str(3**game.pass_move),
        "legal_moves": len(list(game.moves(position))),
        "planes": go.planes(position, hardness.HISTORY),
    }
    return Report(result, working)


def lookup(
    games: Annotated[PathOrSource | None, COLLECTION] = None,
    *,
    moves: Annotated[str, MOVES] = "",
    size: Annotated[int | None, INDEXED_SIZE] = None,
    handicap: Annotated[int, HANDICAP] = 0,
    start: Annotated[PathOrSource | None, START] = None,
    record: bool = False,
    language: Language = "en",
) -> Report:
    index, game, first = _collection(games, size, handicap, start)
    position = game.after(moves, first)
    found = index.lookup(position)
    result = dataclasses.asdict(found) | {
        "moves": {game.name(position, move): each for move, each in found.moves.items()}
    }
    return Report(result, lookups.explain(position, found, index.unreadable, record), shows_scene=True)


def _collection(games: Any, size: int | None, handicap: int, start: Any) -> tuple[go.Index, go.Go, go.Position]:
    opened, index = start and starting_from(start, size), go.Index.of(games or EXAMPLES)
    game = (
        opened.game
        if opened
        else go.Go(index.usual_size if size is None else size, handicap=handicap, superko="simple")
    )
    return index, game, opened.final if opened else game.start()


def _follow(values: dict[str, Any], edit: Edit, language: Language) -> Typed:
    _, game, first = _collection(
        values.get("games"), values.get("size"), values.get("handicap", 0), values.get("start")
    )
    position = game.after(edit.target(0)[1], game.after(values.get("moves", ""), first))
    return {"moves": spelled(position, len(first.turns))}


def score(
    file: Annotated[PathOrSource | None, RECORD] = None,
    *,
    komi: Annotated[float | None, OWN_KOMI] = None,
    number: Annotated[int, NUMBER] = 1,
    seed: Annotated[int, SEED] = 0,
    record: bool = False,
    language: Language = "en",
) -> Report:
    opened = _opened(file, number, komi)
    working, count = Working(say("The count"), answer=list(about(opened))), go.settle(opened.game, opened.final, seed)
    working.conventions = [say("Area scoring, as in Chinese rules. White gets a point for each handicap stone.")]
    goban = working.add_scene(Goban(opened.game.size))
    replayed(working, goban, opened.final, record)
    add_count(working, goban, opened.game, opened.final, count)
    if opened.winner and (opened.winner == go.BLACK) != (count.lead > 0):
        working.answer.append(
            say("The record names another winner. It may have been counted by Japanese rules, or not played out.")
        )
    if count.is_clear and not count.is_finished:
        working.answer.append(say("Some points are still open, or belong to neither side."))
    return Report(_facts(opened) | vars(count) | {"result": count.result}, working, shows_scene=True)


def _facts(opened: go.Record) -> dict[str, Any]:
    return {"details": dict(opened.details), "moves": spelled(opened.final), "fault": opened.fault}


def review(
    file: Annotated[PathOrSource | None, RECORD] = None,
    *,
    simulations: Annotated[int, SIMULATIONS] = 1000,
    mistakes: Annotated[int, About(say("Mistakes to list"))] = MISTAKES,
    save: Annotated[str | None, SAVE] = None,
    komi: Annotated[float | None, OWN_KOMI] = None,
    number: Annotated[int, NUMBER] = 1,
    time_limit: Annotated[float, TIME] = 600,
    record: bool = False,
    language: Language = "en",
    **options: Unpack[EngineOptions],
) -> Report:
    source = Source.open(file or EXAMPLES)
    check_saving(save)
    opened = _opened(source, number, komi)
    found = go.review(opened, simulations, mistakes, time_limit, **for_engine(options))
    text = commented(opened, found, language)
    if save:
        write_for_user(save, text)
    result = _facts(opened) | vars(found) | {"sgf": text.decode()}
    return Report(result, explain_review(opened, found, simulations, record), found.at_limit)


WHY = Lesson(
    why,
    title=say("Why Go is hard"),
    summary=say("The number of boards, the planes that a network reads, and the four phases of the search."),
    idea=say(
        "Go has too many moves to search them all, and no easy way to tell who is ahead. But a finished game is easy "
        "to count. So play to the end quickly, many times, and look deeper only where the results are good."
    ),
    to_try=say("Step to a playout and find moves that no player would make. Does another seed choose the same move?"),
    example=lambda language: {"simulations": "30"},
)
LOOKUP = Lesson(
    lookup,
    title=say("Look a position up"),
    summary=say("Find the games that reached a position, and count the wins of each next move."),
    idea=say(
        "The simplest way to judge a position is to ask how it went for others: k wins in m games. It works in the "
        "opening. A few moves later m is 0, and the games must be made up by playouts."
    ),
    to_try=say("Keep clicking the commonest move. How soon is only one game left? Then drop a large archive here."),
    edit=_follow,
)
SCORE = Lesson(
    score,
    title=say("Count a game"),
    summary=say("Replay a record, find its dead stones, and count it."),
    idea=say(
        "Players stop before capturing the stones that cannot live. To find those, let quick playouts finish the job: "
        "a dead chain is captured in nearly all of them."
    ),
    to_try=say("Step back from the count to see the dead stones. What komi would have changed the winner?"),
)
REVIEW = Lesson(
    review,
    title=say("Review a game"),
    summary=say("The win rate move by move, the biggest mistakes, and better moves."),
    idea=say("A good move keeps the win rate where the best move would. So each sharp fall marks a mistake."),
    to_try=say("Step to a red dot and look at the board. Is it still a mistake with ten times the simulations?"),
    example=lambda language: {"simulations": "500"},
)
