"""`tuiyan games play`."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, Unpack

from tuiyan import games
from tuiyan.core.errors import InputError, in_range, one_of
from tuiyan.core.language import Language, Text, listing, number, say
from tuiyan.core.progress import report, speaking_for
from tuiyan.games.explain.names import Names
from tuiyan.games.explain.positions import picture_for, side_name
from tuiyan.games.game import Move, State
from tuiyan.games.matches import BuiltIn, Player
from tuiyan.games.rules.othello import PASS
from tuiyan.lessons.common import SEED
from tuiyan.lessons.fields import About
from tuiyan.lessons.games.choosing import GAME, MOVES, TITLES, Name, Variant, make_game, replay, spelled
from tuiyan.lessons.lesson import Edit, Lesson, Report, Typed
from tuiyan.working import Table, Working

Side = Literal["first", "second", "both"]
SIDE = About(
    say("You play"), flag="side", titles={"first": say("First"), "second": say("Second"), "both": say("Both sides")}
)
OPPONENT = About(
    say("Opponent"), say("random, alphabeta:4 (a depth), mcts:1000 (simulations), or seconds a move: mcts:2s.")
)
HINTS = About(say("Show what the engine thinks"), say("Its value for each of your moves."))
THINKING = say("The engine is thinking…")
HINT_SECONDS, HINT_SIMULATIONS, MOST_HINTS = 0.4, 20_000, 16
UNDOING = ("undo", "悔棋")
VALUE = say("Value for you")
Hint = tuple[Move, str]


def play(
    game: Annotated[Name, GAME] = "connect4",
    *,
    moves: Annotated[str, MOVES] = "",
    side: Annotated[Side, SIDE] = "first",
    opponent: Annotated[str, OPPONENT] = "alphabeta:0.5s",
    hints: Annotated[bool, HINTS] = False,
    seed: Annotated[int, SEED] = 0,
    record: bool = False,
    language: Language = "en",
    **variant: Unpack[Variant],
) -> Report:
    """The engine moves if it is its turn. The report's `changes` hold the moves with its own added."""
    rules, player = make_game(game, dict(variant)), BuiltIn.named(opponent, "opponent")
    in_range("opponent", player.seconds, 0, 600)
    hinted = (lambda state: _hints(rules, state, player, seed)) if hints else None
    return played_on(rules, TITLES[game], moves, side, player, hinted, seed)


def played_on(
    rules: games.Game,
    title: Text,
    moves: str,
    side: Side,
    player: Player,
    hints: Callable[[State], list[Hint]] | None,
    seed: int,
    hints_are: Text = VALUE,
) -> Report:
    one_of("side", side, list(SIDE.titles))
    states, played = replay(rules, moves)

    def so_far(opinions: list[Hint]) -> Report:
        return _report(rules, title, states, played, side, opinions, hints_are)

    while not rules.is_over(states[-1]) and (
        (is_forced := _must_pass(rules, states[-1])) or not _is_users_turn(side, played)
    ):
        report(THINKING, None, lambda: so_far([]))
        with speaking_for(THINKING):
            played.append(PASS if is_forced else player(rules, states[-1], seed + len(played)))
        states.append(rules.play(states[-1], played[-1]))
    if not hints or rules.is_over(states[-1]):
        return so_far([])
    report(THINKING, None, lambda: so_far([]))
    with speaking_for(THINKING):
        return so_far(hints(states[-1]))


def _must_pass(game: games.Game, state: State) -> bool:
    return isinstance(game, games.Othello) and PASS in game.moves(state)


def _is_users_turn(side: Side, played: list[Move]) -> bool:
    return side == "both" or len(played) % 2 == (side == "second")


def _hints(game: games.Game, state: State, player: BuiltIn, seed: int) -> list[Hint]:
    """Best first, by the same kind of engine as the opponent."""
    if player.kind == "mcts":
        return [
            (each.move, f"{each.mean:.0%}")
            for each in games.mcts(game, state, HINT_SIMULATIONS, seed=seed).tried[:MOST_HINTS]
        ]
    return [(each.move, _signed(each.value)) for each in games.analyse(game, state, HINT_SECONDS)[:MOST_HINTS]]


def _signed(value: float) -> str:
    rounded = round(value, 2 if abs(value) < 1 else 1)
    return "+" * (rounded > 0) + number(rounded or 0)


def _report(
    game: games.Game,
    title: Text,
    states: list[State],
    played: list[Move],
    side: Side,
    hints: list[Hint],
    hints_are: Text,
) -> Report:
    working, names, last = Working(title), Names(game), states[-1]
    picture = picture_for(working, game, states[0])
    working.add_step(say("The game begins."))
    for ply, (before, move, state) in enumerate(zip(states, played, states[1:], strict=False)):
        working.add_step(
            say(
                "Move {number}: {side} plays {move}.",
                number=ply + 1,
                side=side_name(game, ply % 2),
                move=names.move(before, move),
            )
        )
        picture.show(state, before, move)
    is_over = game.is_over(last)
    if not working.scenes:
        working.answer.append(say("Heaps: {heaps}.", heaps=game.label(last)))
    working.answer += [working.steps[-1].sentence] * bool(played)
    if is_over:
        working.answer += _ending(game, last, len(played) % 2)
    else:
        working.answer.append(say("{side} is to move.", side=side_name(game, len(played) % 2)))
    if not is_over and _is_users_turn(side, played):
        picture.offer(last)
    if hints:
        for move, text in hints:
            picture.write(last, move, text, is_best=text == hints[0][1])
        leading = listing(listing((names.move(last, move), f"({text})"), " ") for move, text in hints[:3])
        working.answer.append(say("The engine prefers {moves}.", moves=leading))
        rows = [(names.move(last, move), text) for move, text in hints]
        working.tables.append(Table(say("What the engine thinks"), [say("Move"), hints_are], rows))
    moves = spelled(game, states, played)
    result = {"moves": moves, "is_over": is_over, "hints": {game.name(last, move): text for move, text in hints}}
    return Report(
        result,
        working,
        changes={"moves": moves},
        shows_scene=bool(working.scenes),
        prompt=None if is_over else say("Your move (or undo):"),
    )


def _ending(game: games.Game, state: State, mover: int) -> list[Text]:
    score = game.score(state)
    ending = [say("{side} wins.", side=side_name(game, mover ^ (score < 0))) if score else say("It is a draw.")]
    if isinstance(game, games.Othello):
        discs = list(game.stones(state).values())
        ending.append(say("Black has {black} discs and White has {white}.", black=discs.count(0), white=discs.count(1)))
    return ending


def make_move(values: dict[str, Any], edit: Edit, language: Language) -> Typed:
    game = make_game(values.get("game", "connect4"), dict(values))
    states, played = replay(game, values.get("moves", ""))
    if not _is_users_turn(side := values.get("side", "first"), played):
        return {}
    if edit.value.strip().lower() in UNDOING:
        chosen = [
            ply
            for ply in range(len(played))
            if _is_users_turn(side, played[:ply]) and not _must_pass(game, states[ply])
        ]
        return {"moves": spelled(game, states, played[: chosen[-1]] if chosen else played)}
    kind, numbers = edit.target(0)
    if kind == "typed" and len(game.split(edit.value)) != 1:
        raise InputError(
            say("Type one move, such as {move}.", move=game.name(states[-1], next(iter(game.moves(states[-1])))))
        )
    mine = edit.value if kind == "typed" else game.name(states[-1], game.read_moves(numbers, states[-1])[0])
    return {"moves": spelled(game, *replay(game, f"{spelled(game, states, played)} {mine}"))}


PLAY = Lesson(
    play,
    title=say("Play against the engine"),
    summary=say("Tic-tac-toe, Nim, Connect Four, Gomoku and Othello."),
    idea=say(
        "Your opponent is the same search as in the other lessons, compiled. The number on a move is its value for "
        "you: above 0 is good, or with MCTS, the share of simulations that you win."
    ),
    to_try=say("Click to move; the browser's Back takes a move back. Can you beat alphabeta:2? And alphabeta:6?"),
    example=lambda language: {"game": "connect4", "moves": "4453", "hints": "true"},
    edit=make_move,
)
