"""`tuiyan search route`."""

import re
from typing import Annotated, Any, Unpack

from tuiyan import search
from tuiyan.core.errors import InputError, one_of, quoted
from tuiyan.core.language import LANGUAGES, Language, say
from tuiyan.files import Source
from tuiyan.files.numbers import NumberError, read_numbers
from tuiyan.files.source import PathOrSource
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Edit, Lesson, Report, Typed
from tuiyan.lessons.search.running import Settings, run
from tuiyan.search.formats.roads import spell_coordinates, spell_heuristic, spell_roads
from tuiyan.search.problems.network import Order

FILE = About(
    say("Roads"),
    say("Rows of from, to and cost in CSV or Excel, or a DIMACS file. By default, a map of 22 Chinese cities."),
    positional=True,
    resets=("heuristic", "coordinates", "cost_column", "sheet"),
)
START = About(say("From"), flag="from")
GOAL = About(say("To"), say("One place, or several with commas between."), flag="to")
HEURISTIC = About(say("Heuristic table"), say("Rows of place and h. Places left out get 0."), advanced=True)
COORDINATES = About(
    say("Coordinates"),
    say("Rows of place, x and y (or longitude and latitude), for straight-line h."),
    advanced=True,
    suffixes=(".co", ".cnode"),
)
DIRECTED = About(say("One-way roads"), say("By default, each row is a road in both directions."), advanced=True)
ORDER = About(
    say("Order of neighbours"),
    say("As the file lists them (the default), or by name."),
    advanced=True,
    titles={"listed": say("As listed"), "name": say("By name")},
)
COST_COLUMN = About(say("Cost column"), say("Its heading, when several columns could be the cost."), advanced=True)
SHEET = About(say("Sheet"), say("Its name, when several sheets could hold the roads."), advanced=True)
EDITED_HEURISTIC = "edited-h.csv"
EXAMPLE_ENDS = ("Urumqi", "Taipei")


def route(
    file: Annotated[PathOrSource | None, FILE] = None,
    start: Annotated[str | None, START] = None,
    goal: Annotated[str | list[str] | None, GOAL] = None,
    *,
    heuristic: Annotated[PathOrSource | None, HEURISTIC] = None,
    coordinates: Annotated[PathOrSource | None, COORDINATES] = None,
    directed: Annotated[bool, DIRECTED] = False,
    order: Annotated[Order, ORDER] = "listed",
    cost_column: Annotated[str | None, COST_COLUMN] = None,
    sheet: Annotated[str | None, SHEET] = None,
    record: bool = False,
    language: Language = "en",
    **settings: Unpack[Settings],
) -> Report:
    """The cheapest route from `start` to `goal` on the roads in `file`. The result is a `search.Result`."""
    reading = {"coordinates": coordinates, "directed": directed, "cost_column": cost_column, "sheet": sheet}
    return run(_problem(language, file, start, goal, heuristic, order, **reading), record, settings)


def _problem(
    language: Language,
    file: PathOrSource | None = None,
    start: str | None = None,
    goal: str | list[str] | None = None,
    heuristic: PathOrSource | None = None,
    order: Order = "listed",
    **reading: Any,
) -> search.Route:
    if file is None:
        if given := next((name for name, value in reading.items() if value), None):
            raise InputError(say("This applies only to a file of roads, not to the bundled map."), given)
        network = _bundled(start, language)
        start, goal = start or EXAMPLE_ENDS[0], goal or EXAMPLE_ENDS[1]
    else:
        network = search.read_network(file, **reading)
    if not start or not goal:
        raise InputError(
            say("Say where the route starts and ends, with --from and --to."), "goal" if start else "start"
        )
    if one_of("order", order, ("listed", "name")) == "name":
        network = network.in_name_order()
    goals = [name for typed in ([goal] if isinstance(goal, str) else goal) for name in _places(typed, network)]
    return search.Route(network, start, goals, None if heuristic is None else search.read_heuristic(heuristic, network))


def _bundled(start: str | None, language: Language) -> search.Network:
    """With its names in the user's language, unless the start was typed in Chinese."""
    maps = (search.city_map(each) for each in (language, *LANGUAGES[1:]))
    return next((each for each in maps if start in each.names), search.city_map(language))


def _places(typed: str, network: search.Network) -> list[str]:
    is_one = network.number(typed) is not None
    return [typed] if is_one else [name.strip() for name in re.split("[,，、]", typed) if name.strip()] or [typed]


def _edit(values: dict[str, Any], edit: Edit, language: Language) -> Typed:
    own = {name: value for name, value in values.items() if name not in Settings.__annotations__}
    problem = _problem(language, **own)
    network, (kind, numbers) = problem.network, edit.target(0)
    names = [str(name) for name in network.names]
    if kind in ("start", "goal", "place"):
        places = (edit.target(index) for index in reversed(range(len(edit.targets))))
        there = next(found[0] for name, found in places if name != "road")
        goals = [there if goal == numbers[0] else goal for goal in problem.goals.listed] if kind == "goal" else [there]
        if kind == "start":
            return {"start": names[there]}
        is_outdated = goals != problem.goals.listed and getattr(values.get("heuristic"), "name", "") == EDITED_HEURISTIC
        return {"goal": ", ".join(names[goal] for goal in goals)} | ({"heuristic": ""} if is_outdated else {})
    value = _typed_number(edit.value)
    if kind == "h":
        estimates = {name: problem.traits.unscaled(problem.heuristic(place)) for place, name in enumerate(names)}
        table = Source.from_text(spell_heuristic(estimates | {names[numbers[0]]: value}), EDITED_HEURISTIC)
        # Left to choose, the solver would set aside an h that overestimates, and with it the experiment.
        return {"heuristic": table, "algorithm": values.get("algorithm", "auto").replace("auto", "astar")}
    changes: dict[str, str | Source] = {
        "file": Source.from_text(spell_roads(network, {(numbers[0], numbers[1]): value}), "roads.csv"),
        "start": names[problem.source],
        "goal": ", ".join(names[goal] for goal in problem.goals.listed),
        "directed": "true" * network.directed,
        "cost_column": "",
        "sheet": "",
    }
    if network.coordinates and "file" not in values:
        changes["coordinates"] = Source.from_text(spell_coordinates(network), "coordinates.csv")
    return changes


def _typed_number(text: str) -> float:
    try:
        [value] = read_numbers([text.strip()])
    except NumberError as error:
        raise InputError(error.message) from None
    if not 0 <= value < float("inf"):
        raise InputError(say("{value} is negative or not finite.", value=quoted(text)))
    return value


def _example(language: Language) -> Typed:
    cities = search.city_map(language)
    start, goal = (str(cities.names[cities.require(name)]) for name in EXAMPLE_ENDS)
    return {"start": start, "goal": goal}


ROUTE = Lesson(
    route,
    title=say("Route finding"),
    summary=say("Find the cheapest route through a network of roads."),
    idea=say(
        "A search keeps the places that it has reached but not explored in a list called OPEN. The algorithms "
        "differ only in which of them they take next. A* takes the least f = g + h: the cost so far plus an "
        "estimate of the cost to go."
    ),
    to_try=say(
        "Drag S or G to another city. Click a road's cost or a city's h to change it: can you make A* miss "
        "the cheapest route?"
    ),
    example=_example,
    edit=_edit,
    rival={"algorithm": "uniform-cost"},
)
