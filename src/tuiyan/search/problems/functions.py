"""A typed function of a few variables, within bounds. Each variable is a whole number of BITS bits across its range."""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from tuiyan.core.dice import Dice
from tuiyan.core.errors import InputError, in_range, quoted, whole_number
from tuiyan.core.language import listing, natural_order, say
from tuiyan.core.native import native
from tuiyan.files.expressions import read_expression
from tuiyan.search.local.landscapes import Landscape, State

FUNCTIONS = {
    **dict.fromkeys(["sin", "cos", "tan", "exp", "ln", "log", "sqrt", "abs", "tanh", "floor"], 1),
    "min": 2,
    "max": 2,
}
CODES = ["number", "name", "+", "-", "*", "/", "^", "min", "max", "negate", *list(FUNCTIONS)[:-2]]
(
    NUMBER,
    NAME,
    ADD,
    SUBTRACT,
    MULTIPLY,
    DIVIDE,
    POWER,
    MIN,
    MAX,
    NEGATE,
    SIN,
    COS,
    TAN,
    EXP,
    LN,
    LOG,
    SQRT,
    ABS,
    TANH,
    FLOOR,
) = range(20)
PLAIN = re.compile(r"\w_?[0-9]*")
CONSTANTS = {"pi": math.pi, "e": math.e}
Bounds = tuple[float, float]


def combine(code: int, a: float, b: float) -> float:
    if code <= MULTIPLY:
        return a + b if code == ADD else a - b if code == SUBTRACT else a * b
    return (
        a / b
        if code == DIVIDE
        else np.power(a, b)
        if code == POWER
        else np.minimum(a, b)
        if code == MIN
        else np.maximum(a, b)
    )


def transform(code: int, a: float) -> float:
    if code <= EXP:
        return (
            -a
            if code == NEGATE
            else np.sin(a)
            if code == SIN
            else np.cos(a)
            if code == COS
            else np.tan(a)
            if code == TAN
            else np.exp(a)
        )
    return (
        np.log(a)
        if code <= LOG
        else np.sqrt(a)
        if code == SQRT
        else abs(a)
        if code == ABS
        else np.tanh(a)
        if code == TANH
        else np.floor(a)
    )


@native
class Function(Landscape):
    """A typed formula, such as "x*sin(x)", to maximise or minimise. A state is found as a dict of its variables.

    `bounds` is one pair for all the variables, or a pair for each by name. Each variable has so many `bits` across
    its range, and a move changes it by a power of two, up to the share `reach` of that range. Where the function has
    no finite value, it is never chosen.
    """

    def __init__(
        self,
        expression: str,
        bounds: Bounds | Mapping[str, Bounds],
        maximise: bool = True,
        *,
        reach: float = 0.5,
        bits: int = 24,
    ) -> None:
        steps = [
            ("number", CONSTANTS[each]) if kind == "name" and each in CONSTANTS else (kind, each)
            for kind, each in read_expression(expression, FUNCTIONS)
        ]
        self._names: list[Any] = sorted({each for kind, each in steps if kind == "name"}, key=natural_order)
        if not self._names:
            raise InputError(say("The function has no variable."), "expression")
        if not isinstance(bounds, Mapping) and (
            odd := next((name for name in self._names if not PLAIN.fullmatch(name)), None)
        ):
            raise InputError(
                say(
                    "Is {name} one variable? Write products with * and functions with brackets, or "
                    "name it in the bounds.",
                    name=quoted(odd),
                ),
                "expression",
            )
        limits = bounds if isinstance(bounds, Mapping) else dict.fromkeys(self._names, bounds)
        if set(limits) != set(self._names):
            raise InputError(say("Give bounds for just these: {names}.", names=listing(self._names)), "bounds")
        self.lows: Any
        self.highs: Any
        self.lows, self.highs = (
            np.array([in_range("bounds", limits[name][side], -1e100, 1e100) for name in self._names], float)
            for side in (0, 1)
        )
        if (self.lows >= self.highs).any():
            raise InputError(say("Each lower bound must be below its upper one."), "bounds")
        self.codes = np.array([CODES.index(kind) for kind, _ in steps])
        self.numbers = np.array([self._names.index(each) if kind == "name" else each for kind, each in steps], float)
        self.stack, self.before, self.sign = np.zeros(len(steps)), np.zeros(1, np.int64), -1.0 if maximise else 1.0
        self.bits, self.top = whole_number("bits", bits, 1, 30), 2**bits - 1
        self.sizes = max(int(bits + math.log2(in_range("reach", reach, 1e-12, 1))) + 1, 1)
        self.genes = self.size = len(self._names)
        self.moves = 2 * self.sizes * self.genes

    def at(self, state: State, variable: int) -> float:
        return self.lows[variable] + (self.highs[variable] - self.lows[variable]) * (state[variable] / self.top)

    def cost(self, state: State) -> float:
        stack, top = self.stack, -1
        for n in range(len(self.codes)):
            code = self.codes[n]
            if code <= NAME:
                top += 1
                stack[top] = self.numbers[n] if code == NUMBER else self.at(state, int(self.numbers[n]))
            elif code <= MAX:
                top -= 1
                stack[top] = combine(code, stack[top], stack[top + 1])
            else:
                stack[top] = transform(code, stack[top])
        return self.sign * stack[0] if abs(stack[0]) < math.inf else math.inf

    def randomise(self, state: State, dice: Dice) -> None:
        for variable in range(self.genes):
            state[variable] = dice.below(self.top + 1)

    def apply(self, state: State, move: int) -> None:
        variable, size = divmod(move >> 1, self.sizes)
        self.before[0] = state[variable]
        state[variable] = min(max(state[variable] + (1 - 2 * (move & 1)) * (1 << size), 0), self.top)

    def undo(self, state: State, move: int) -> None:
        state[(move >> 1) // self.sizes] = int(self.before[0])

    def random_move(self, state: State, dice: Dice) -> int:
        """Long steps come up more often than short ones."""
        size = max(dice.below(self.sizes), dice.below(self.sizes))
        return 2 * (dice.below(self.genes) * self.sizes + size) + dice.below(2)

    def cuts(self, dice: Dice) -> tuple[int, int]:
        return 0, 1 + dice.below(max(self.genes * self.bits - 1, 1))

    def cross(self, mother: State, father: State, first: int, last: int, child: State, spare: State) -> None:
        """The variables' bits are one string, the highest first."""
        for variable in range(self.genes):
            low = (1 << min(max((variable + 1) * self.bits - last, 0), self.bits)) - 1
            child[variable] = mother[variable] & ~low | father[variable] & low

    def mutate(self, state: State, dice: Dice) -> None:
        state[dice.below(self.genes)] ^= 1 << dice.below(self.bits)

    def fitness(self, cost: float, best: float, worst: float) -> float:
        """As in the textbook, f itself, if it is to be large and none is negative."""
        return -cost if self.sign < 0 and worst <= 0 else worst - cost + (worst - best) / 10

    def usual_steps(self) -> tuple[int, int]:
        return 3000 * self.genes**2, 4

    def encode(self, given: Any) -> list[Any]:
        values = np.ravel(
            [given.get(name, math.nan) for name in self._names] if isinstance(given, Mapping) else given
        ).astype(float)
        if len(values) != self.genes or not ((self.lows <= values) & (values <= self.highs)).all():
            raise InputError(
                say("The start needs a value within the bounds for each of {names}.", names=listing(self._names)),
                "start",
            )
        return np.rint((values - self.lows) / (self.highs - self.lows) * self.top).astype(int).tolist()

    def decode(self, state: State) -> dict[str, float]:
        return {name: float(self.at(state, n)) for n, name in enumerate(self._names)}

    def label(self, state: State) -> Any:
        return listing([listing([name, float(f"{value:.6g}")], " = ") for name, value in self.decode(state).items()])

    def value(self, cost: float) -> float:
        return self.sign * cost + 0
