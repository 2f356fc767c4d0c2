"""What an exercise is. Its parts are the steps of its working, in order."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from tuiyan.core.language import listing, say
from tuiyan.working import Table, Working

Form = Literal["numbers", "order", "set", "choice", "walk", "weights"]
YES, NO = say("yes"), say("no")


@dataclass(frozen=True)
class Part:
    """One step of an exercise: its `prompt`, and the right `answer` in one of these forms.

    - `numbers`, in order. A `detail` of "side" allows 2×2 for 2, and "factors" allows × between them.
    - `order`: names, in order.
    - `set`: names, in any order.
    - `choice`: the index of one of the options in `detail`.
    - `walk`: states in order. `detail` has, for each, those that may come next.
    - `weights` of a perceptron, then its bias. `detail` has the outputs wanted, in binary order.

    `others` are conventions that the exercise does not use, each with the answer that it would give.
    """

    prompt: Any
    form: Form
    answer: Any
    detail: Any = None
    others: Sequence[tuple[Any, Any]] = ()

    @property
    def key(self) -> Any:
        """The answer, as a student would write it."""
        if self.form == "choice":
            return self.detail[self.answer]
        items = (
            [
                f"{each:.6g}" if abs(each) > 100 else float(f"{each:.3g}") if abs(each) < 0.1 else round(each, 3)
                for each in self.answer
            ]
            if self.form in ("numbers", "weights")
            else self.answer
        )
        return listing(items, " → " if self.form in ("order", "walk") else ", ")


@dataclass(frozen=True)
class Exercise:
    """What is `given` (sentences, tables and scenes, none of which holds an answer) and the `parts` to answer."""

    given: list[Any]
    parts: list[Part]
    solve: Callable[[], Sequence[Working | None]] = field(compare=False, repr=False)
    title: Any = None

    @property
    def workings(self) -> list[Working]:
        """The solvers' workings, for the key."""
        return [each for each in self.solve() if each]


# From a level of 1 to 3. None: these numbers make a poor exercise.
Maker = Callable[[random.Random, int], Exercise | None]


def numbers(prompt: Any, values: Any, *others: tuple[Any, Any], detail: str | None = None) -> Part:
    def plain(given: Any) -> list[float]:
        return [round(float(each), 10) + 0 for each in np.ravel(given)]

    return Part(prompt, "numbers", plain(values), detail, [(name, plain(each)) for name, each in others])


def yes_or_no(prompt: Any, is_so: Any) -> Part:
    return Part(prompt, "choice", int(not is_so), [YES, NO])


def grid(title: Any, matrix: Any) -> Table:
    return Table(
        None,
        [title, *range(1, len(matrix[0]) + 1)],
        [[n, *row] for n, row in enumerate(np.asarray(matrix).tolist(), 1)],
    )


def are_apart(values: Any, gap: float) -> bool:
    """Whether the largest clearly beats the rest, however a student rounds."""
    ranked = np.sort(values)
    return bool(ranked[-1] - ranked[-2] > gap)


def tenths(random: random.Random, *shape: int) -> np.ndarray:
    return np.reshape(
        [random.choice((-1, 1, 1)) * random.randint(1, 9) / 10 for _ in range(int(np.prod(shape)))], shape
    )
