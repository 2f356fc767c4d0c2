"""`slope`, `dice`, `bayes`, `matrix` and `queues`."""

from typing import Annotated, Any

from tuiyan.basics import chance, lines, maps, slopes
from tuiyan.core.language import Language, say
from tuiyan.files.matrices import as_array, typed
from tuiyan.lessons.common import SEED
from tuiyan.lessons.fields import About
from tuiyan.lessons.lesson import Edit, Lesson, Report, Typed

SHEAR, ORDERS = "2 1; 0.5 1.5", "5 2 8 pop 1 pop 9 pop"


def slope(
    expression: Annotated[
        str, About(say("Function"), say("Of x, such as 3*x^2 or sin(x)."), positional=True)
    ] = "x^3 - 2*x",
    *,
    at: Annotated[float, About(say("At x"), per_side=True)] = 1,
    record: bool = False,
    language: Language = "en",
) -> Report:
    """The `value` and the `slope` of a formula in x. At a corner, the slope is None."""
    return Report(*slopes.slope(expression, at))


def dice(
    *,
    dice: Annotated[int, About(say("Dice"))] = 2,
    sides: Annotated[int, About(say("Sides"))] = 6,
    total: Annotated[int, About(say("Total, at least"))] = 10,
    throws: Annotated[int, About(say("Throws"), per_side=True)] = 1000,
    seed: Annotated[int, SEED] = 0,
    record: bool = False,
    language: Language = "en",
) -> Report:
    """The chance that the dice add up to at least `total`: `exact`, and `simulated`."""
    return Report(*chance.throw(dice, sides, total, throws, seed))


def bayes(
    *,
    prior: Annotated[float, About(say("P(A), the prior"), per_side=True)] = 0.01,
    hit: Annotated[float, About(say("P(B | A)"))] = 0.9,
    false_alarm: Annotated[float, About(say("P(B | not A)"))] = 0.08,
    record: bool = False,
    language: Language = "en",
) -> Report:
    """Bayes' rule. The result has the `joint` P(A, B), the `evidence` P(B) and the `posterior` P(A | B)."""
    return Report(*chance.bayes(prior, hit, false_alarm, is_drawn=record))


def matrix(
    matrix: Annotated[str, About(say("Matrix"), say("With ; between rows."), positional=True)] = SHEAR,
    *,
    vector: Annotated[str, About(say("Vector"))] = "1, 2",
    record: bool = False,
    language: Language = "en",
) -> Report:
    """The `image` of a vector under a 2 × 2 matrix, with its `determinant` and real `eigenvalues`."""
    return Report(*maps.transform(matrix, vector))


def _drag_column(values: dict[str, Any], edit: Edit, language: Language) -> Typed:
    (numbers := as_array(values.get("matrix", SHEAR), "matrix", 2))[:, edit.target(0)[1][0]] = maps.point_at(
        *edit.points[-1]
    )
    return {"matrix": typed(numbers)}


def queues(
    orders: Annotated[
        str, About(say("Orders"), say("A number puts it in, and pop takes one out."), positional=True)
    ] = ORDERS,
    *,
    record: bool = False,
    language: Language = "en",
) -> Report:
    """What comes out of a `stack`, a `queue` and a `priority` queue that are given the same orders."""
    return Report(*lines.replay(orders))


SLOPE = Lesson(
    slope,
    title=say("Slopes"),
    summary=say("See a derivative as the slope that chords close in on."),
    idea=say("A derivative says which way is uphill, and how steeply. Most learning is walking the other way."),
    to_try=say("Find an x where the slope is 0. Is that a peak or a dip?"),
    example=lambda language: {"expression": "x^3 - 2*x"},
    rival={"at": "0"},
)
DICE = Lesson(
    dice,
    title=say("Chance by simulation"),
    summary=say("Throw dice many times, and compare with counting."),
    idea=say("A probability is the frequency in the long run. When counting is too hard, one can simply try."),
    to_try=say("How many more throws does it take to make the error ten times smaller?"),
    rival={"throws": "100000"},
)
BAYES = Lesson(
    bayes,
    title=say("Bayes' rule"),
    summary=say("Turn the chance of a sign, given its cause, the other way round."),
    idea=say("Even a good test mostly raises false alarms, if what it looks for is rare."),
    to_try=say("Test again after a positive: use the answer as the new prior."),
    rival={"prior": "0.2"},
)
MATRIX = Lesson(
    matrix,
    title=say("A matrix moves the plane"),
    summary=say("See a matrix's columns, determinant and eigenvalues."),
    idea=say("A matrix keeps lines straight and evenly spaced. So two arrows tell all that it does."),
    to_try=say("Drag the two arrows. Make a rotation, a mirror, and a determinant of 0."),
    example=lambda language: {"matrix": SHEAR},
    edit=_drag_column,
)
QUEUES = Lesson(
    queues,
    title=say("Stacks and queues"),
    summary=say("Give a stack, a queue and a priority queue the same orders."),
    idea=say(
        "They differ only in what comes out next. That alone makes a search depth-first, "
        "breadth-first or cheapest-first."
    ),
    to_try=say("Find orders for which the priority queue acts just like the stack."),
    example=lambda language: {"orders": ORDERS},
)
