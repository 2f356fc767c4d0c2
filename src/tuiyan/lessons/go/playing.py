"""`tuiyan go play`."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Unpack

from tuiyan import go
from tuiyan.core.errors import InputError, one_of
from tuiyan.core.language import Language, say, sentences
from tuiyan.core.progress import report, speaking_for
from tuiyan.files.source import PathOrSource
from tuiyan.go.board import other
from tuiyan.go.explain.games import CANDIDATE_LEGEND, add_count, candidates_table, outlook, replayed, show_analysis
from tuiyan.go.explain.goban import Goban
from tuiyan.go.position import COLOURS
from tuiyan.lessons.fields import About
from tuiyan.lessons.games.playing import THINKING, UNDOING
from tuiyan.lessons.go.options import (
    HANDICAP,
    KOMI,
    MOVES,
    SAVE,
    SIMULATIONS,
    SIZE,
    START,
    EngineOptions,
    check_saving,
    for_engine,
    spelled,
    starting_from,
)
from tuiyan.lessons.lesson import Edit, Lesson, Report, Typed
from tuiyan.working import Working

Side = Literal["black", "white", "both"]
OWN = {"black": [go.BLACK], "white": [go.WHITE], "both": [go.BLACK, go.WHITE]}
SIDE = About(
    say("You play"), titles={"black": COLOURS[go.BLACK], "white": COLOURS[go.WHITE], "both": say("Both sides")}
)
HINTS = About(say("Show what the engine thinks"), say("Its candidates for your move, and who owns each point."))
SECONDS = About(say("Seconds a move"), say("The most that the engine may think."), advanced=True, lab_most=60)
RESIGNING = r"(?i)(resign|认输|認輸)\s*$"


def play(
    *,
    size: Annotated[int | None, About(SIZE.label, say("From 5 to 19. The default is 9."), resets=SIZE.resets)] = None,
    moves: Annotated[str, MOVES] = "",
    side: Annotated[Side, SIDE] = "black",
    simulations: Annotated[int, SIMULATIONS] = 5000,
    hints: Annotated[bool, HINTS] = True,
    save: Annotated[str | None, SAVE] = None,
    start: Annotated[PathOrSource | None, START] = None,
    komi: Annotated[float | None, KOMI] = None,
    handicap: Annotated[int, HANDICAP] = 0,
    time_limit: Annotated[float, SECONDS] = 10,
    record: bool = False,
    language: Language = "en",
    **options: Unpack[EngineOptions],
) -> Report:
    """The engine moves if it is its turn. The report's `changes` hold the moves with its own added."""
    (game, first), own = _opening(start, size, komi, handicap), OWN[one_of("side", side, list(OWN))]
    engine, (position, has_resigned) = go.Engine(game, simulations, **for_engine(options)), _read(game, first, moves)
    check_saving(save, lambda path: _is_the_same_game(path, position))
    known = len(first.turns)

    def think() -> go.Analysis:
        report(THINKING, None, lambda: _report(game, position, known, False, own, None, True))
        with speaking_for(THINKING):
            return engine.analyse(position, time_limit=time_limit)

    if not has_resigned and not game.is_over(position) and position.mover not in own:
        has_resigned = (found := think()).resigns
        position = position if has_resigned else game.play(position, found.move)
    is_over = has_resigned or game.is_over(position)
    made = _report(game, position, known, has_resigned, own, think() if hints and not is_over else None, record)
    if save:
        names = {key: "" if colour in own else "tuiyan" for key, colour in (("PB", go.BLACK), ("PW", go.WHITE))}
        details = {key: text for key, text in (names | {"RE": made.result["result"]}).items() if text}
        go.record_of(game, position, **details).save(save)
    return made


def _opening(start: Any, size: int | None, komi: float | None, handicap: int) -> tuple[go.Go, go.Position]:
    if not start:
        return (game := go.Go(9 if size is None else size, komi, handicap)), game.start()
    record = starting_from(start, size)
    return record.game if komi is None else record.game.with_komi(komi), record.final


def _is_the_same_game(path: Path, position: go.Position) -> bool:
    """As this lesson saves it, and at most a move and its reply further on."""
    try:
        saved = go.read_record(path)
    except InputError:
        return False
    shared = min(len(saved.final.turns), len(position.turns))
    is_plain = go.record_of(saved.game, saved.final, **saved.details).to_sgf() == path.read_bytes()
    starts = [(each.size, each.black, each.white, each.turns[:shared]) for each in (saved.final, position)]
    return is_plain and starts[0] == starts[1] and len(saved.final.turns) <= shared + 2


def _read(game: go.Go, first: go.Position, moves: str) -> tuple[go.Position, bool]:
    """And whether the side to move has resigned."""
    played, has_resigned = re.subn(RESIGNING, "", moves)
    return game.after(played, first), bool(has_resigned)


def _report(
    game: go.Go,
    position: go.Position,
    known: int,
    has_resigned: bool,
    own: list[int],
    found: go.Analysis | None,
    record: bool,
) -> Report:
    working, result = Working(say("Go")), None
    goban = working.add_scene(Goban(game.size, CANDIDATE_LEGEND if found else ()))
    replayed(working, goban, position, record)
    working.answer += [working.steps[-1].sentence] * bool(position.turns)
    if has_resigned:
        result = "W+R" if position.mover == go.BLACK else "B+R"
        resigns = say("{side} resigns.", side=COLOURS[position.mover])
        working.answer.append(sentences(resigns, say("{side} wins.", side=COLOURS[other(position.mover)])))
    elif game.is_over(position):
        result = (count := go.settle(game, position)).result
        add_count(working, goban, game, position, count)
    else:
        working.answer.append(say("{side} is to move.", side=COLOURS[position.mover]))
        goban.offer(game.moves(position) if position.mover in own else ())
    if found:
        working.conventions = [
            say("A candidate shows its win rate and visits. A square shows who is likely to own a point.")
        ]
        working.answer += [outlook(position, found), candidates_table(position, found)]
        show_analysis(goban, found)
    moves = (spelled(position, known) + " resign" * has_resigned).strip()
    return Report(
        {"moves": moves, "is_over": bool(result), "result": result, "analysis": found},
        working,
        changes={"moves": moves},
        shows_scene=True,
        prompt=None if result else say("Your move (or pass, undo, resign):"),
    )


def _move(values: dict[str, Any], edit: Edit, language: Language) -> Typed:
    game, first = _opening(values.get("start"), values.get("size"), values.get("komi"), values.get("handicap", 0))
    known = len(first.turns)
    (position, has_resigned), own = _read(game, first, values.get("moves", "")), OWN[values.get("side", "black")]
    (kind, numbers), typed = edit.target(0), edit.value.strip()
    if has_resigned or position.mover not in own:
        return {}
    if typed.lower() in UNDOING:
        mine = [ply for ply, (colour, _) in enumerate(position.turns) if colour in own and ply >= known]
        return {"moves": spelled(position.before(mine[-1]) if mine else position, known)}
    if re.match(RESIGNING, typed):
        return {"moves": f"{spelled(position, known)} resign"}
    if kind == "typed" and len(game.split(typed)) != 1:
        raise InputError(say("Type one move, such as {move}.", move="D4"))
    return {"moves": spelled(game.after(typed if kind == "typed" else numbers, position), known)}


PLAY = Lesson(
    play,
    title=say("Play Go"),
    summary=say("Play against the engine, and see what it thinks."),
    idea=say(
        "The engine knows no openings and has no formula for who is ahead. It finishes the game thousands of times, "
        "and prefers the moves that won. Who held a point at the end of those games is its guess at territory."
    ),
    to_try=say("Click to move; the browser's Back takes a move back. Can you beat 100 simulations a move? And 5,000?"),
    example=lambda language: {"size": "9", "moves": "E5 C4", "side": "black", "simulations": "5000", "hints": "true"},
    edit=_move,
)
