"""`tuiyan games match`."""

import contextlib
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Unpack

from tuiyan import games as chapter
from tuiyan.core.errors import whole_number
from tuiyan.core.language import Language, say
from tuiyan.games.explain.matches import explain
from tuiyan.lessons.common import SEED, THREADS
from tuiyan.lessons.fields import About
from tuiyan.lessons.games.choosing import GAME, Name, Variant, make_game
from tuiyan.lessons.games.playing import OPPONENT
from tuiyan.lessons.lesson import Lesson, Report

OPENING = About(say("Random opening moves"), say("So that the games differ."), advanced=True)
TIME = About(say("Time limit (s)"), say("No pair of games begins after it."), advanced=True, lab_most=1800)


def match(
    game: Annotated[Name, GAME] = "tictactoe",
    *,
    first: Annotated[str, About(say("First contender"), OPPONENT.help)] = "mcts:12",
    second: Annotated[str, About(say("Second contender"))] = "random",
    games: Annotated[int, About(say("Number of games"))] = 60,
    opening: Annotated[int, OPENING] = 2,
    seed: Annotated[int, SEED] = 0,
    threads: Annotated[int, THREADS] = 1,
    time_limit: Annotated[float, TIME] = 600,
    record: bool = False,
    language: Language = "en",
    **variant: Unpack[Variant],
) -> Report:
    rules = make_game(game, dict(variant))
    with (
        ThreadPoolExecutor(threads)
        if whole_number("threads", threads, 1, 256) > 1
        else contextlib.nullcontext() as pool
    ):
        found = chapter.match(
            rules, first, second, games, opening=opening, seed=seed, time_limit=time_limit, executor=pool
        )
    working, at_limit = explain(found, record), len(found.results) < games
    working.answer += [say("A limit was reached.")] * at_limit
    return Report(found, working, at_limit)


MATCH = Lesson(
    match,
    title=say("Which player is stronger?"),
    summary=say("Play a match, and see how sure its result is."),
    idea=say(
        "A few games prove little. The interval shows the scores that could well have given these results, and it "
        "narrows only as the square root of the number of games."
    ),
    to_try=say("In Connect Four, how many games does it take to show that mcts:2000 is stronger than mcts:1000?"),
    example=lambda language: {"first": "mcts:12", "second": "random", "games": "60"},
)
