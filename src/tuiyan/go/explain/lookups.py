"""The working of a lookup: k wins in m games."""

from tuiyan.core.language import say, sentences
from tuiyan.games.matches import wilson
from tuiyan.go.explain.games import replayed, unreadable_note
from tuiyan.go.explain.goban import BEST, OTHERS, Goban, named
from tuiyan.go.lookup import Found, Tally
from tuiyan.go.position import COLOURS, Position
from tuiyan.working import Table, Working, formula
from tuiyan.working.figures import clipped

SHOWN = 10


def explain(position: Position, found: Found, unreadable: int, record: bool) -> Working:
    size, total, moves = position.size, found.total, list(found.moves.items())[:SHOWN]
    working = Working(say("Games that reached this position"))
    working.conventions = [
        say("A game counts if it had the same stones and side to move, under any turn or reflection of the board."),
        say("Games with no winner are left out of the win rates."),
    ]
    goban = working.add_scene(Goban(size, ((BEST, say("commonest move")), (OTHERS, say("other moves")))))
    replayed(working, goban, position, record)
    goban.offer(move for move in range(size * size) if not position.objection(move))
    summary = sentences(
        say("{count:,} of {searched:,} games reached this position.", count=total.games, searched=found.searched),
        say(
            "{side}, to move, won {wins:,} of the {decided:,} that had a winner.",
            side=COLOURS[position.mover],
            wins=total.wins,
            decided=total.decided,
        )
        if total.decided
        else None,
    )
    rates = [
        formula(r"?: \ \frac{?}{?} = ?", named(move, size), each.wins, each.decided, _rate(each))
        for move, each in moves[:4]
        if each.decided
    ]
    working.add_step(summary, *rates)
    goban.show(position)
    for place, (move, each) in enumerate(moves):
        goban.note(move, _rate(each, 0), OTHERS if place else BEST, str(each.games))
    working.answer.append(summary)
    working.answer += unreadable_note(unreadable)
    if moves:
        headings = [say("Move"), say("Wins/games"), say("Win rate"), say("95% interval")]
        rows = [
            [named(move, size), f"{each.wins}/{each.decided}", _rate(each), _interval(each)] for move, each in moves
        ]
        working.answer.append(Table(say("Next moves"), headings, rows))
    games = [
        [
            *(clipped(each.details[key], 28) for key in ("PB", "PW", "RE", "DT", "file")),
            "–" if each.move is None else named(each.move, size),
        ]
        for each in found.examples
    ]
    headings = [*COLOURS.values(), say("Result"), say("Date"), say("File"), say("Next move")]
    working.answer += [Table(say("Some of the games"), headings, games)] * bool(games and record)
    return working


def _rate(tally: Tally, places: int = 1) -> str:
    return f"{tally.wins / tally.decided:.{places}%}" if tally.decided else "–"


def _interval(tally: Tally) -> str:
    return "{:.0%}–{:.0%}".format(*wilson(tally.wins / tally.decided, tally.decided)) if tally.decided else "–"
