"""The working of a game: its moves, what the engine thinks, the count, and a review."""

from collections.abc import Sequence

import numpy as np

from tuiyan.core.language import Listing, Text, listing, say, sentences
from tuiyan.go.board import BLACK, SIGNS, WHITE
from tuiyan.go.engine.player import Analysis
from tuiyan.go.explain.goban import BEST, OTHERS, Goban, named, turn_sentence
from tuiyan.go.game import Go
from tuiyan.go.position import COLOURS, Position
from tuiyan.go.records import Record
from tuiyan.go.reviewing import Review, comment_on
from tuiyan.go.scoring import PLAYOUTS, Count
from tuiyan.working import Table, Working, formula
from tuiyan.working.figures import some
from tuiyan.working.scenes import Chart
from tuiyan.working.timeline import Frames

SHOWN, LONGEST_LINE = 6, 8
CANDIDATE_LEGEND = ((BEST, say("best move")), (OTHERS, say("other candidates")))


def line_of(moves: Sequence[int], size: int) -> Listing:
    return listing((named(move, size) for move in moves[:LONGEST_LINE]), " → ")


def replayed(working: Working, goban: Goban, final: Position, record: bool = True) -> None:
    """A step for each move; or if not `record`, just for the last."""
    first = 0 if record else max(len(final.turns) - 1, 0)
    position = final.before(first)
    working.add_step(say("The game begins."))
    goban.show(position)
    for number, (colour, move) in enumerate(final.turns[first:], first + 1):
        working.add_step(turn_sentence(number, colour, move, final.size))
        goban.show(position := position.after(move, colour))


def show_analysis(goban: Goban, found: Analysis) -> None:
    goban.shade(found.ownership)
    for each in found.candidates[:SHOWN]:
        look = BEST if each is found.candidates[0] else OTHERS
        goban.note(each.move, f"{each.win_rate:.0%}", look, str(each.visits))


def candidates_table(position: Position, found: Analysis) -> Table:
    size = position.size
    headings = [say("Move"), say("Wins/visits"), say("Win rate"), say("Expected line")]
    rows = [
        [named(each.move, size), f"{each.wins:g}/{each.visits}", f"{each.win_rate:.0%}", line_of(each.line, size)]
        for each in found.candidates[:SHOWN]
    ]
    title = say("{side}'s candidates for move {number}", side=COLOURS[position.mover], number=len(position.turns) + 1)
    return Table(title, headings, rows)


def outlook(position: Position, found: Analysis) -> Text:
    return say(
        "{side} wins {rate:.0%} of the playouts after the best move. On average {leader} leads by {lead:.1f}.",
        side=COLOURS[position.mover],
        rate=found.win_rate,
        leader=COLOURS[BLACK if found.lead > 0 else WHITE],
        lead=abs(found.lead),
    )


def add_count(working: Working, goban: Goban, game: Go, final: Position, count: Count) -> None:
    size, owners, stones = game.size, count.owners.ravel(), final.stones.ravel()
    dead = say("Dead stones: {stones}.", stones=some([named(move, size) for move in count.dead], 20))
    seki = say("In seki: {stones}.", stones=some([named(move, size) for move in count.seki], 20))
    found = sentences(dead if count.dead else say("No stones are dead."), seki if count.seki else None)
    method = say("A chain is dead if the other side mostly has its points after {count:,} playouts.", count=PLAYOUTS)
    working.add_step(sentences(method, found))
    goban.show(final)
    for move in count.dead:
        goban.note(move, "×", "fault")
    living = [int(((owners == colour) & (stones == colour)).sum()) for colour in (BLACK, WHITE)]
    extra = game.compensation - game.komi
    working.add_step(
        say("Each side counts its living stones and the points that they surround. White adds the komi."),
        formula("? = ? + ? = ?", COLOURS[BLACK], living[0], count.black - living[0], count.black),
        formula(
            "? = ? + ? + ? = ?",
            COLOURS[WHITE],
            living[1],
            count.white - living[1],
            formula("? + ?", game.komi, extra) if extra else game.komi,
            count.white + game.compensation,
        ),
    )
    goban.show(final)
    goban.shade(SIGNS[owners])
    totals = say(
        "Black has {black} points and White {white}, plus {komi}.",
        black=count.black,
        white=count.white,
        komi=game.compensation,
    )
    winner = say("{side} wins by {lead}.", side=COLOURS[BLACK if count.lead > 0 else WHITE], lead=abs(count.lead))
    doubt = None if count.is_clear else say("The life of some stones is still in doubt, so this count may be wrong.")
    working.answer += [sentences(totals, winner if count.lead else say("It is a draw.")), sentences(found, doubt)]


def about(record: Record) -> list[Text | Listing]:
    """Who played, and anything wrong with the file."""
    details, unknown = record.details, "?"
    black, white = (
        f"{details.get(name, unknown)} {details.get(rank, '')}".strip()[:60]
        for name, rank in (("PB", "BR"), ("PW", "WR"))
    )
    players = say("Black: {black}. White: {white}.", black=black, white=white) if {"PB", "PW"} & set(details) else None
    result = say("Result: {result}.", result=details["RE"][:60]) if "RE" in details else None
    length = say("Moves: {count}. Komi: {komi}.", count=len(record.final.turns), komi=record.game.komi)
    fault = record.fault and sentences(record.fault, say("The game is read up to there."))
    return [each for each in (sentences(players, length, result), record.remark, fault) if each]


def unreadable_note(count: int) -> list[Text]:
    return [say("Files or games that could not be read: {count:,}.", count=count)] if count else []


def explain_review(record: Record, found: Review, simulations: int, shows_steps: bool) -> Working:
    final, size, rates = record.final, record.game.size, found.win_rates
    headings = ["#", say("Played"), say("Win rate"), say("Better")]
    rows = [
        [
            each.number,
            listing([COLOURS[each.colour], named(each.move, size)], " "),
            f"{each.before:.0%} → {each.after:.0%}",
            line_of(each.better[:5], size),
        ]
        for each in found.mistakes
    ]
    working = Working(say("Review"), answer=list(about(record)))
    working.answer += [say("Black's win rate, from first to last: {graph}", graph=_sparkline(rates))] * (
        not shows_steps
    )
    working.answer.append(
        Table(say("The biggest mistakes"), headings, rows) if rows else say("No clear mistake was found.")
    )
    if found.at_limit:
        working.answer.append(say("Time ran out, with {count} moves looked at.", count=len(rates) - 1))
    if not shows_steps:
        return working
    working.conventions = [
        say("Each position gets {count:,} simulations, and the suspects five times as many.", count=simulations),
        say("The engine is an amateur, above all on large boards. What it calls a mistake may be beyond it."),
    ]
    legend = (("series0", say("win rate")), ("goal", say("mistake")))
    chart = working.add_scene(
        Chart(say("Black's win rate"), (say("Moves"), "%"), (0, len(rates) - 1), (0, 100), legend)
    )
    goban = working.add_scene(Goban(size, ((BEST, say("better move")),)))
    chart.add([(ply, 100 * rate) for ply, rate in enumerate(rates)], "series0")
    mistakes, position, cursor = {each.number: each for each in found.mistakes}, final.before(0), Frames()
    for number in mistakes:
        chart.add_dot((number, 100 * rates[number]), "goal", 5)
    working.add_step(say("The game begins."))
    goban.show(position)
    for number, (colour, move) in enumerate(final.turns[: len(rates) - 1], 1):
        mistake, rate = mistakes.get(number), say("Black's win rate: {rate:.0%}.", rate=rates[number])
        working.add_step(
            sentences(turn_sentence(number, colour, move, size), comment_on(mistake, size) if mistake else rate)
        )
        goban.show(position := position.after(move, colour))
        cursor.show([chart.add([(number, 0), (number, 100)], "fault")])
        if mistake:
            goban.note(mistake.better[0], "A", BEST)
    return working


def _sparkline(rates: Sequence[float]) -> str:
    parts = np.array_split(np.array(rates), min(len(rates), 40))
    return "".join("▁▂▃▄▅▆▇█"[min(int(8 * part.mean()), 7)] for part in parts)
