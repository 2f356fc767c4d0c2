"""Local search: `queens` and `tour`."""

import re
import unicodedata
from typing import Annotated, Any, Unpack

from tuiyan import search
from tuiyan.core.errors import whole_number
from tuiyan.core.language import Language, say
from tuiyan.files.source import PathOrSource
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Lesson, Report
from tuiyan.lessons.search.tuning import ALGORITHM, Algorithm, Tuning, chosen_algorithm, reported, solved
from tuiyan.working import Working
from tuiyan.working.figures import some


def queens(
    n: Annotated[int, About(say("Number of queens"), positional=True, lab_most=200_000)] = 8,
    *,
    algorithm: Annotated[Algorithm | None, ALGORITHM] = None,
    start: Annotated[
        str | None, About(say("Starting rows"), say("Of each column's queen, from 1, such as 24748552."))
    ] = None,
    swaps: Annotated[
        bool | None,
        About(say("Move by swapping two rows"), say("By default, only on boards larger than 30."), advanced=True),
    ] = None,
    record: bool = False,
    language: Language = "en",
    **settings: Unpack[Tuning],
) -> Report:
    """Place `n` queens. The result has their `rows`, from 1, and as `cost` the pairs that attack each other."""
    words = re.findall(r"[^\s,;、()\[\]]+", unicodedata.normalize("NFKC", start or ""))
    rows = [
        whole_number("start", int(each) if each.isdecimal() and len(each) < 9 else each, 1, n) - 1
        for each in (words[0] if len(words) == 1 else words)
    ]
    if whole_number("n", n, 1) < 4:
        working = Working(
            say("Queens"),
            answer=[
                say("One queen stands on the only square.")
                if n == 1
                else say(
                    "There is no solution: wherever a queen stands in column 2, a column beside it has no "
                    "safe square, or the queens on its two sides share a row."
                )
            ],
        )
        return Report(
            {"status": "solved" if n == 1 else "unsolvable", "rows": [1] * (n == 1), "cost": 0 if n == 1 else None},
            working,
        )
    is_swapped = n > 30 and len(set(rows)) == len(rows) if swaps is None else swaps
    chosen = chosen_algorithm(algorithm, settings, "first-choice" if is_swapped else "steepest")
    usual: Any = {} if chosen == "genetic" or rows or algorithm else {"restarts": 10**6}
    found, working = solved(
        (search.SwappedQueens if is_swapped else search.Queens)(n), chosen, usual | settings, record, rows or None
    )
    placed = [row + 1 for row in found.state]
    answer = say(
        "The queens' rows are {rows}. Pairs that attack each other: {count:,}.",
        rows=some(placed, 100, " "),
        count=found.cost,
    )
    return reported(found, working, answer, rows=placed, cost=found.cost)


def tour(
    file: Annotated[
        PathOrSource | None,
        About(
            say("Cities"),
            say(
                "TSPLIB; a table with x and y, or longitude and latitude; or a table of distances. "
                "By default, 22 Chinese cities."
            ),
            positional=True,
            resets=("moves",),
        ),
    ] = None,
    *,
    algorithm: Annotated[Algorithm | None, ALGORITHM] = None,
    record: bool = False,
    language: Language = "en",
    **settings: Unpack[Tuning],
) -> Report:
    """A short round trip through the cities in `file`. The result has the `tour`, and its length as `cost`."""
    if file:
        problem = search.read_tour(file)
    else:
        cities: Any = search.city_map(language)
        problem = search.Tour(cities.coordinates.points, "earth", cities.names)
    chosen = chosen_algorithm(algorithm, settings, "annealing")
    usual: Any = {"moves": 20_000} if chosen == "annealing" and not file else {}
    found, working = solved(problem, chosen, usual | settings, record, None)
    answer = say(
        "The tour is {length} long: {cities}.",
        length=round(found.cost, 4),
        cities=some([*found.state, found.state[0]], 150, " → "),
    )
    return reported(found, working, answer, tour=found.state, cost=found.cost)


QUEENS = Lesson(
    queens,
    title=say("Queens"),
    summary=say("Place n queens so that none attacks another, by local search."),
    idea=say(
        "Put all the queens down, however badly, and mend the board a move at a time. No path is "
        "kept, so a huge board is no burden."
    ),
    to_try=say("Set the restarts to 0, and try ten seeds. How often is it stuck? Then allow 100 sideways moves."),
    rival={"algorithm": "annealing"},
)
TOUR = Lesson(
    tour,
    title=say("The travelling salesman"),
    summary=say("Find a short tour of cities, from TSPLIB or a table."),
    idea=say(
        "While it is hot, annealing takes worse moves freely, and so gets out of dips. As it cools, "
        "it settles in a deep one."
    ),
    to_try=say("Play it, and watch the crossings go. Why can the best tour never cross itself?"),
    rival={"algorithm": "first-choice"},
)
