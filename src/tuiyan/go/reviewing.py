"""Going over a game: the win rate after each move, the biggest mistakes, and a commented record."""

import math
import time
from dataclasses import dataclass
from typing import Any, NamedTuple

from sgfmill import sgf_grammar

from tuiyan.core.errors import in_range, whole_number
from tuiyan.core.language import Language, Text, listing, say, sentences, translate
from tuiyan.core.progress import progress_bar, report, speaking_for
from tuiyan.go.board import BLACK, other
from tuiyan.go.engine.player import Analysis, Engine
from tuiyan.go.position import COLOURS, name_of
from tuiyan.go.records import Record, add_node, escaped, node_of, serialised

SIMULATIONS, MISTAKES = 2000, 5
SECOND_LOOK = 5  # Suspects get so many times the simulations, since noise makes many moves look bad.
LEAST_LOSS = 0.05
SIGNATURE = "tuiyan: "  # So that a later review can replace this one's comments.


class Mistake(NamedTuple):
    number: int
    colour: int
    move: int
    before: float  # The player's win rate with the best move.
    after: float
    better: list[int]  # The better move, and the line expected after it.


@dataclass(frozen=True)
class Review:
    """What `review` found."""

    win_rates: list[float]
    """Black's: at the start, and after each move that there was time for."""
    leads: list[float]
    """Black's expected lead in points, for the same positions."""
    mistakes: list[Mistake]
    """Worst first. Each has its `number`, `colour` and `move`, the win rates `before` and `after`, and a `better` line.
    """
    at_limit: bool
    """Time ran out."""


def review(
    record: Record,
    simulations: int = SIMULATIONS,
    mistakes: int = MISTAKES,
    time_limit: float = math.inf,
    **options: Any,
) -> Review:
    """Search each position of a game with so many `simulations`, and list up to so many `mistakes`: moves that cost at
    least 5 points of win rate. The `options` are those of `Engine`.
    """
    engine, turns = Engine(record.game, simulations, **options), record.final.turns
    wanted, deadline = (
        whole_number("mistakes", mistakes, 0, 1000),
        time.monotonic() + in_range("time_limit", time_limit),
    )
    rates: dict[int, float] = {}
    seen: dict[int, Analysis] = {}

    def look(ply: int, count: int, message: Text, share: float) -> None:
        position = record.final.before(ply)
        report(message, share)
        with speaking_for(message, share):
            seen[ply] = engine.analyse(position, count, math.inf)
        rates[ply] = seen[ply].win_rate if position.mover == BLACK else 1 - seen[ply].win_rate

    def mistake(ply: int) -> Mistake:
        colour, move = turns[ply]
        before, after = (rates[each] if colour == BLACK else 1 - rates[each] for each in (ply, ply + 1))
        return Mistake(ply + 1, colour, move, before, after, seen[ply].candidates[0].line)

    def worst(plies: Any, count: int) -> list[Mistake]:
        found = [each for each in map(mistake, plies) if each.better[0] != each.move]
        found = [each for each in found if each.before - each.after >= LEAST_LOSS]
        return sorted(found, key=lambda each: each.after - each.before)[:count]

    with progress_bar():
        while len(rates) <= len(turns) and (not rates or time.monotonic() < deadline):
            message = say("Move {number:,} of {count:,}", number=len(rates), count=len(turns))
            look(len(rates), simulations, message, 0.7 * len(rates) / (len(turns) + 1))
        suspects, checked = [each.number - 1 for each in worst(range(len(rates) - 1), 2 * wanted)], 0
        while checked < len(suspects) and time.monotonic() < deadline:
            for ply in (suspects[checked], suspects[checked] + 1):
                look(ply, SECOND_LOOK * simulations, say("A second look"), 0.7 + 0.3 * checked / len(suspects))
            checked += 1
    at_limit = len(rates) <= len(turns) or checked < len(suspects)
    return Review(list(rates.values()), [each.lead for each in seen.values()], worst(suspects, wanted), at_limit)


def comment_on(mistake: Mistake, size: int) -> Text:
    return say(
        "{colour}'s win rate falls from {before:.0%} to {after:.0%}. Better is {line}.",
        colour=COLOURS[mistake.colour],
        before=mistake.before,
        after=mistake.after,
        line=listing((name_of(move, size) for move in mistake.better[:6]), " → "),
    )


def commented(record: Record, found: Review, language: Language = "en") -> bytes:
    """The SGF as it was, with the win rate added to each move's comment and a variation for each mistake."""
    root = above = tree = record.whole_tree()
    size, number, mistakes = record.game.size, 0, {each.number: each for each in found.mistakes}
    while tree and number < len(found.win_rates) - 1:
        node = tree.sequence[0]
        if played := len(node.get("B", ())) + len(node.get("W", ())):
            number = min(number + played, len(found.win_rates) - 1)
            mistake = mistakes.get(number)
            rate = say("Black's win rate: {rate:.0%}.", rate=found.win_rates[number])
            old = [sgf_grammar.text_value(text).decode() for text in node.get("C", ())]
            new = translate(sentences(rate, mistake and comment_on(mistake, size)), language)
            kept = [part for text in old for part in text.split("\n\n") if not part.startswith(SIGNATURE)]
            node["C"] = [escaped("\n\n".join([*kept, SIGNATURE + new]))]
            firsts = [child.sequence[0] for child in above.children]
            if mistake and tree is not root and node_of((mistake.colour, mistake.better[0]), size) not in firsts:
                branch, colour = above, mistake.colour
                for move in mistake.better:
                    branch, colour = add_node(branch, node_of((colour, move), size)), other(colour)
        above, tree = tree, next(iter(tree.children), None)
    return serialised(root)
