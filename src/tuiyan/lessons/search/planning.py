"""Planning: `cube` and `arm`."""

import re
from typing import Annotated, Any

from tuiyan import search
from tuiyan.core.language import Language, say
from tuiyan.core.limits import TIME_LIMIT
from tuiyan.files.matrices import as_array
from tuiyan.lessons.common import TIME
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Edit, Lesson, Report, Typed
from tuiyan.working import Working

SCRAMBLE = "R U2 F' R2 U F U' R' F2 U R'"
LINKS, OBSTACLES = "3, 2.5", "2.6 3.4 0.8; -4.5 2.5 -3 3.5; 0 -4.3 0.9"


def cube(
    scramble: Annotated[str | None, About(say("Scramble"), say("Moves such as R U2 F'."), positional=True)] = None,
    *,
    faces: Annotated[
        str | None,
        About(
            say("Or the stickers"),
            say("Any six symbols. The faces go up, right, front, down, left, back; each row by row, as in the net."),
        ),
    ] = None,
    size: Annotated[
        int | None, About(say("Size of the cube"), say("2 or 3. By default 3, but 2 for the example."), per_side=True)
    ] = None,
    most: Annotated[
        int, About(say("Most moves"), say("For the 3×3×3. Fewer take longer to find."), advanced=True)
    ] = 22,
    quarter_turns: Annotated[
        bool, About(say("Count a half turn as two"), say("For the 2×2×2."), advanced=True)
    ] = False,
    time_limit: Annotated[float, TIME] = TIME_LIMIT,
    record: bool = False,
    language: Language = "en",
) -> Report:
    """Solve a cube, from its `scramble` or its `faces`. The result is that of `search.solve_cube`."""
    from tuiyan.search.explain.cubes import outcome

    if scramble is None and not faces:
        scramble, size = SCRAMBLE, 2 if size is None else size
    words = re.findall(r"[^\s,;/|]+", scramble or "")
    if (
        not faces
        and sum(map(len, words)) in (24, 54)
        and "".join(words).isalpha()
        and ((len(set("".join(words))) == 6 and len(words) < 12) or re.search("[^URFDLBI]", "".join(words).upper()))
    ):
        scramble, faces = "", scramble
    found = search.solve_cube(
        scramble or "",
        faces=faces,
        size=size,
        most=most,
        quarter_turns=quarter_turns,
        time_limit=time_limit,
        record=record,
    )
    return Report(found, found.working or Working(say("Rubik's cube"), answer=outcome(found)), found.status == "limit")


def _turn(values: dict[str, Any], edit: Edit, language: Language) -> Typed:
    is_example = "scramble" not in values and "faces" not in values
    moves = f"{SCRAMBLE if is_example else values.get('scramble', '')} {'URFDLB'[edit.target(0)[1][0]]}".strip()
    return {"scramble": moves} | ({"size": str(values.get("size", 2))} if is_example else {})


def _obstacles(text: str) -> list[list[float]]:
    return [
        as_array(each, "obstacles", 1).tolist()
        for each in re.split(r"[;；\n|]", text[:20_000])
        if each.strip() and each.strip().lower() != "none"
    ]


def arm(
    *,
    links: Annotated[str, About(say("Lengths of the links"), say("Two or three."))] = LINKS,
    start: Annotated[
        str | None, About(say("Starting angles"), say("In degrees, each from the link before. By default, all 0."))
    ] = None,
    target: Annotated[str, About(say("Point to reach"), say("Its x and y. The shoulder is at 0, 0."))] = "-4.2, 0.5",
    obstacles: Annotated[
        str | None, About(say("Obstacles"), say("Circles (x y radius) and boxes (x y x y), with ; between; or none."))
    ] = None,
    step: Annotated[
        float | None, About(say("Step (°)"), say("By default 3, or 5 for three links."), advanced=True, per_side=True)
    ] = None,
    radius: Annotated[float | None, About(say("Radius of the target"), advanced=True)] = None,
    time_limit: Annotated[float, TIME] = TIME_LIMIT,
    record: bool = False,
    language: Language = "en",
) -> Report:
    """Bring an arm's tip to `target`. The result has its `angles` after each move, and the `cost` in degrees."""
    from tuiyan.search.explain.arms import explain, outcome

    lengths = as_array(links, "links", 1)
    things = _obstacles(obstacles or (OBSTACLES if lengths.tolist() == [3, 2.5] else ""))
    found = search.astar(
        problem := search.Arm(lengths, start or 0 * lengths, target, things, step=step, radius=radius),
        time_limit=time_limit,
    )
    working = explain(problem, found) if record else Working(say("A robot arm"), answer=outcome(problem, found))
    return Report(
        {"status": found.status, "cost": found.cost, "angles": found.states, "expanded": found.expanded},
        working,
        found.status == "limit",
    )


def _drag(values: dict[str, Any], edit: Edit, language: Language) -> Typed:
    from tuiyan.search.explain.arms import point_at

    (kind, numbers), links = edit.target(0), as_array(values.get("links", LINKS), "links", 1)
    (x0, y0), (x, y) = (point_at(links, *edit.points[end]) for end in (0, -1))
    if kind == "target":
        return {"target": f"{x:.3g}, {y:.3g}"}
    things = _obstacles(values.get("obstacles", OBSTACLES))
    moved = things[numbers[0]]
    for place in range(len(moved) // 2 * 2):
        moved[place] += y - y0 if place % 2 else x - x0
    return {"obstacles": "; ".join(" ".join(f"{value:.3g}" for value in each) for each in things)}


CUBE = Lesson(
    cube,
    title=say("Rubik's cube"),
    summary=say("Solve a 2×2×2 in the fewest moves, or a 3×3×3 in two phases."),
    idea=say(
        "Solve a part of the cube exactly, for every case, and store the answers. The whole can be "
        "no easier, so they make a heuristic."
    ),
    to_try=say("Turn some faces: can you get it more than 11 moves from solved? Then set the size to 3."),
    example=lambda language: {"scramble": SCRAMBLE, "size": "2"},
    edit=_turn,
    rival={"size": "3"},
)
ARM = Lesson(
    arm,
    title=say("A robot arm"),
    summary=say("Reach an object among obstacles, by A* over the joints' angles."),
    idea=say(
        "In the space of its angles, the whole arm is one point. Moving it is then just finding a way through a maze."
    ),
    to_try=say("Drag an obstacle close to the shoulder. Why does it become a wall right across the other space?"),
    example=lambda language: {"links": LINKS, "obstacles": OBSTACLES},
    edit=_drag,
    rival={"step": "6"},
)
