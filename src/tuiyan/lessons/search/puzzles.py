"""`tuiyan search puzzle` and `tuiyan search river`."""

from typing import Annotated, Any, Unpack

from tuiyan import search
from tuiyan.core.language import Language, say
from tuiyan.lessons.common import AUTOMATIC
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Edit, Lesson, Report, Typed
from tuiyan.lessons.search.running import Settings, run
from tuiyan.search.formats.boards import spell_board
from tuiyan.search.problems.puzzle import TileHeuristic

TILES = About(
    say("Start"), say('Row by row, with 0 for the blank: "283/164/705" or "2 8 3 1 6 4 7 0 5".'), positional=True
)
GOAL = About(say("Goal"), say("By default 1, 2, 3, … with the blank last."))
HEURISTIC = About(
    say("Heuristic"),
    say("By default Manhattan distance, or a stronger one on a large board."),
    per_side=True,
    titles=AUTOMATIC
    | {
        "misplaced": say("Misplaced tiles"),
        "manhattan": say("Manhattan distance"),
        "linear-conflict": say("Linear conflict"),
        "patterns": say("Pattern databases"),
    },
)
SHAPE = About(say("Shape"), say("Rows and columns, such as 2x3, for a board typed as one row."), advanced=True)
EXAMPLE = {"tiles": "283/164/705", "goal": "123/804/765"}


def puzzle(
    tiles: Annotated[str | None, TILES] = None,
    goal: Annotated[str | None, GOAL] = None,
    *,
    heuristic: Annotated[TileHeuristic, HEURISTIC] = "auto",
    shape: Annotated[tuple[int, int] | None, SHAPE] = None,
    record: bool = False,
    language: Language = "en",
    **settings: Unpack[Settings],
) -> Report:
    """Slide `tiles` into `goal`. The result is a `search.Result`, whose actions are the blank's moves."""
    return run(_puzzle(tiles, goal, shape, heuristic), record, settings)


def _puzzle(tiles: str | None, goal: str | None, shape: Any, heuristic: TileHeuristic) -> search.SlidingPuzzle:
    if tiles is None:
        tiles, goal = EXAMPLE["tiles"], goal or EXAMPLE["goal"]
    return search.SlidingPuzzle(tiles, goal, shape=shape, heuristic=heuristic)


def _slide(values: dict[str, Any], edit: Edit, language: Language) -> Typed:
    """Slide the clicked tile, and any between it and the blank."""
    problem = _puzzle(values.get("tiles"), values.get("goal"), values.get("shape"), "manhattan")
    boards, (name, [cell]) = {"start": list(problem.start), "goal": list(problem.goal)}, edit.target(0)
    tiles, columns = boards[name], problem.columns
    blank = tiles.index(0)
    stride = 1 if cell // columns == blank // columns else columns if cell % columns == blank % columns else 0
    while stride and blank != cell:
        onward = blank + (stride if cell > blank else -stride)
        tiles[blank], tiles[onward], blank = tiles[onward], 0, onward
    return {"tiles": spell_board(boards["start"], columns), "goal": spell_board(boards["goal"], columns)}


def river(
    missionaries: Annotated[int, About(say("Missionaries"))] = 3,
    cannibals: Annotated[int, About(say("Cannibals"))] = 3,
    boat: Annotated[int, About(say("Seats in the boat"))] = 2,
    *,
    record: bool = False,
    language: Language = "en",
    **settings: Unpack[Settings],
) -> Report:
    """Take everyone across in a `boat` of so many seats. The result is a `search.Result`."""
    return run(search.River(missionaries, cannibals, boat), record, settings)


PUZZLE = Lesson(
    puzzle,
    title=say("Sliding puzzles"),
    summary=say("Solve the 8-puzzle, or any board up to 5 × 5, in the fewest moves."),
    idea=say(
        "The states are far too many to list, so the search builds only the part of the tree that it needs. "
        "The closer h comes to the true distance without exceeding it, the smaller that part is."
    ),
    to_try=say(
        "Click tiles on the start board to slide them. From 216/408/753, how many more nodes are "
        "expanded with misplaced tiles as the heuristic?"
    ),
    example=lambda language: EXAMPLE,
    edit=_slide,
    rival={"algorithm": "breadth-first"},
)
RIVER = Lesson(
    river,
    title=say("Missionaries and cannibals"),
    summary=say("Take everyone across the river with nobody outnumbered."),
    idea=say(
        "A story becomes a search problem once you choose what a state is. Here three numbers are enough: the "
        "missionaries, cannibals and boats on the left bank. An operator is legal if no missionary ends up outnumbered."
    ),
    to_try=say("Four of each cannot cross in a boat for two. How many seats do they need? And six of each?"),
    rival={"algorithm": "breadth-first"},
)
