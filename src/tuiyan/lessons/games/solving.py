"""`tuiyan games tree` and `tuiyan games solve`."""

import dataclasses
import re
from typing import Annotated, Any, Literal, TypedDict, Unpack

from tuiyan import games
from tuiyan.core.errors import InputError, one_of, quoted
from tuiyan.core.language import Language, say
from tuiyan.core.native import Engine
from tuiyan.files.numbers import NumberError, read_numbers
from tuiyan.games.explain import lookahead, sampling
from tuiyan.games.game import State
from tuiyan.games.sampling.solvers import Order
from tuiyan.lessons.common import ENGINE, MEMORY, SEED, THREADS, TIME
from tuiyan.lessons.fields import About
from tuiyan.lessons.games.choosing import GAME, MOVES, Name, Variant, make_game, replay, spelled
from tuiyan.lessons.lesson import Edit, Lesson, Report, Typed
from tuiyan.working import Working

Algorithm = Literal["alphabeta", "minimax", "mcts"]
FOR_MCTS = ("simulations", "exploration", "rollouts", "order", "proofs", "threads")
FOR_ALPHABETA = ("pruning", "ordering", "table", "iterative")
ALGORITHM = About(
    say("Algorithm"),
    titles={"alphabeta": lookahead.title(True), "minimax": lookahead.title(False), "mcts": sampling.TITLE},
    per_side=True,
    resets=(*FOR_MCTS, *FOR_ALPHABETA),
)
PRUNING = About(
    say("Prune"),
    say("When α ≥ β (equal, the default), or only when α > β (strict)."),
    titles={"equal": say("When α ≥ β"), "strict": say("Only when α > β")},
    advanced=True,
    per_side=True,
)
ORDERING = About(say("Order the moves"), say("On, except in a working or a typed tree."), advanced=True, per_side=True)
TABLE = About(say("Transposition table"), say("On, except in a working or a typed tree."), advanced=True, per_side=True)
ITERATIVE = About(
    say("Deepen iteratively"), say("One ply at a time, until the time limit."), advanced=True, per_side=True
)
SIMULATIONS = About(say("Number of simulations"), say("For MCTS. The default is 1000."), advanced=True, per_side=True)
EXPLORATION = About(
    say("Exploration constant"), say("c in w/n + c√(ln N / n). The default is 1."), advanced=True, per_side=True
)
ROLLOUTS = About(
    say("Given playout results"),
    say("For MCTS, one a simulation, for the side at the root: 1,0,0.5."),
    advanced=True,
    per_side=True,
)
ORDER = About(
    say("Order of expansion"),
    say("Random, except in a typed tree or with given results."),
    titles={"random": say("At random"), "listed": say("From left to right")},
    advanced=True,
    per_side=True,
)
PROOFS = About(
    say("Prove wins and losses"), say("For MCTS. On, except with given results."), advanced=True, per_side=True
)
TREE_TEXT = About(
    say("Tree"),
    say("Nested lists: [[3,5],[2,9]], or with names: [A,[B,(E,3),(F,12)],[C,(G,2),(H,4)]]."),
    positional=True,
)
ROOT = About(say("At the root"), titles={"max": say("MAX moves"), "min": say("MIN moves")})
DEPTH = About(say("Depth"), say("In plies. By default, to the end of the game."), per_side=True)
SYMMETRY = About(say("Leave out symmetric moves"), say("For tic-tac-toe."), advanced=True)
POSITION = About(say("Position"), say("For Othello: 64 squares (X, O or -), and X or O to move."), advanced=True)
EXAMPLE_TREE = "[[[3,5],[6,9]],[[1,2],[0,-1]],[[7,4],[2,8]]]"
RESULTS = dict.fromkeys("W胜勝", "1") | dict.fromkeys("L负負", "0") | dict.fromkeys(("D", "和", "1/2"), "0.5")


class Sampling(TypedDict, total=False):
    simulations: Annotated[int, SIMULATIONS]
    exploration: Annotated[float, EXPLORATION]
    rollouts: Annotated[str, ROLLOUTS]
    order: Annotated[Order, ORDER]
    proofs: Annotated[bool | None, PROOFS]
    seed: Annotated[int, SEED]
    threads: Annotated[int, THREADS]
    time_limit: Annotated[float, TIME]
    memory_limit: Annotated[float, MEMORY]
    engine: Annotated[Engine, ENGINE]


class Pruning(TypedDict, total=False):
    pruning: Annotated[Literal["equal", "strict"], PRUNING]
    ordering: Annotated[bool | None, ORDERING]
    table: Annotated[bool | None, TABLE]


class Searching(Pruning, Sampling, total=False):
    pass


class Solving(Variant, Searching, total=False):
    iterative: Annotated[bool | None, ITERATIVE]
    symmetry: Annotated[bool, SYMMETRY]
    position: Annotated[str, POSITION]


def tree(
    tree: Annotated[str, TREE_TEXT] = EXAMPLE_TREE,
    *,
    algorithm: Annotated[Algorithm, ALGORITHM] = "alphabeta",
    root: Annotated[Literal["max", "min"], ROOT] = "max",
    record: bool = False,
    language: Language = "en",
    **settings: Unpack[Searching],
) -> Report:
    """The JSON's value is MAX's, whoever is at the root."""
    game = games.GameTree(tree, root)
    report = _search(game, 0, algorithm, record or algorithm != "mcts", dict(settings))
    if root == "min" and algorithm != "mcts" and report.result["value"] is not None:
        report.result["value"] *= -1
    return report


def solve(
    game: Annotated[Name, GAME] = "tictactoe",
    *,
    moves: Annotated[str, MOVES] = "",
    algorithm: Annotated[Algorithm, ALGORITHM] = "alphabeta",
    depth: Annotated[int | None, DEPTH] = None,
    record: bool = False,
    language: Language = "en",
    **settings: Unpack[Solving],
) -> Report:
    options: dict[str, Any] = {**settings, "depth": depth}
    rules = make_game(game, options)
    return _search(rules, replay(rules, moves, options.pop("position", None))[0][-1], algorithm, record, options)


def sampling_options(options: dict[str, Any]) -> dict[str, Any]:
    """The form's settings as `games.mcts` takes them."""
    options = {name: value for name, value in options.items() if value is not None}
    if "exploration" in options:
        options["rule"] = games.UCT(options.pop("exploration"))
    if "rollouts" in options:
        words = re.findall(r"[^\s,，、;\[\]]+", options["rollouts"].upper())
        options["rollouts"] = _numbers([RESULTS.get(word, word) for word in words or [""]], "rollouts")
    return options


def _numbers(words: list[str], field: str | None) -> list[float]:
    try:
        return read_numbers(words)
    except NumberError as error:
        raise InputError(error.message, field) from None


def _search(game: games.Game, state: State, algorithm: Algorithm, record: bool, options: dict[str, Any]) -> Report:
    options = {name: value for name, value in options.items() if value is not None}
    foreign = {"alphabeta": FOR_MCTS, "minimax": FOR_MCTS + FOR_ALPHABETA, "mcts": (*FOR_ALPHABETA, "depth")}
    if name := next((name for name in foreign[one_of("algorithm", algorithm, list(foreign))] if name in options), None):
        raise InputError(say("{field} does not apply to {game}.", field=name, game=ALGORITHM.titles[algorithm]), name)
    found: games.Estimate | games.Decision
    if algorithm == "mcts":
        found = games.mcts(game, state, record=record, **sampling_options(options))
        working = found.working or Working(sampling.TITLE, answer=list(sampling.answer(game, state, found)))
    else:
        options.pop("seed", None)
        found = (games.alphabeta if algorithm == "alphabeta" else games.minimax)(game, state, record=record, **options)
        working = found.working or Working(
            ALGORITHM.titles[algorithm], answer=list(lookahead.answer(game, state, found))
        )
    result = {field.name: getattr(found, field.name) for field in dataclasses.fields(found) if field.name != "working"}
    return Report(
        result | {"move_name": None if found.move is None else game.name(state, found.move)},
        working,
        found.status == "limit",
    )


def _edit_leaf(values: dict[str, Any], edit: Edit, language: Language) -> Typed:
    game, (_, [leaf]) = games.GameTree(values.get("tree", EXAMPLE_TREE)), edit.target(0)
    [value] = _numbers([edit.value.strip()], None)
    if value != value:
        raise InputError(say("{cell} is not a number.", cell=quoted(edit.value)))
    game.nodes[leaf].value = int(value) if value.is_integer() else value
    return {"tree": game.spelled()}


def _add_move(values: dict[str, Any], edit: Edit, language: Language) -> Typed:
    game = make_game(values.get("game", "tictactoe"), dict(values))
    states, moves = replay(game, values.get("moves", ""), values.get("position"))
    return {"moves": spelled(game, states, moves + game.read_moves(edit.target(0)[1], states[-1]))}


TREE = Lesson(
    tree,
    title=say("Game trees"),
    summary=say("Work through minimax, alpha-beta or MCTS on a tree that you type."),
    idea=say(
        "MAX takes the greatest of its children's values and MIN the least. Alpha-beta gets the same answer with "
        "less work: once a move is known to be worse than one already found, it does not ask how much worse."
    ),
    to_try=say(
        "Click a leaf to change it. Which values give the most cuts? "
        "Does changing a leaf that was cut off ever change the root?"
    ),
    example=lambda language: {"tree": EXAMPLE_TREE},
    edit=_edit_leaf,
    rival={"algorithm": "minimax"},
)
SOLVE = Lesson(
    solve,
    title=say("Searching a real game"),
    summary=say("Find the value and best move of a position."),
    idea=say(
        "A real game's tree is too large to finish, so the search stops at some depth and estimates the positions "
        "there with an evaluation function. In tic-tac-toe, "
        "a classic one counts the lines that each side could still complete."
    ),
    to_try=say("Open the board and click to make moves. Then clear the depth: what is the game really worth?"),
    example=lambda language: {"game": "tictactoe", "depth": "2", "symmetry": "true"},
    edit=_add_move,
    rival={"algorithm": "mcts", "simulations": "30"},
)
