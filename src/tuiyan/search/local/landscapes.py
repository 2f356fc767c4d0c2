"""What a problem for local search is. A state is a row of integers that moves change in place; less cost is better."""

import math
import random
from collections.abc import Iterable
from typing import Any

from tuiyan.core.dice import Dice
from tuiyan.core.errors import InputError, whole_number
from tuiyan.core.language import say
from tuiyan.core.primitives import copy_into, unsigned

State = Any  # A list; but always an array for a user's @native problem.


class Landscape:
    """Subclass one of those below, and give it `cost`. If it also has `delta`, moves are scored without being made.

    The first `genes` numbers of a state say which it is. Any more, up to `size`, are for its own bookkeeping.
    """

    genes: int
    size: int
    moves: int  # They are numbered from 0.
    goal = -math.inf  # A search stops at this cost.
    has_delta = False

    def __init_subclass__(cls) -> None:
        cls.has_delta = cls.delta is not Landscape.delta

    def cost(self, state: State) -> float:
        """What the search makes as small as it can."""
        raise NotImplementedError

    def delta(self, state: State, move: int) -> float:
        """The change in cost that the move would make."""
        return 0.0

    def randomise(self, state: State, dice: Dice) -> None:
        raise NotImplementedError

    def apply(self, state: State, move: int) -> None:
        raise NotImplementedError

    def undo(self, state: State, move: int) -> None:
        self.apply(state, move)

    def settle(self, state: State) -> None:
        """Bring the bookkeeping up to date, after the genes have been written directly."""

    def count_moves(self, state: State) -> int:
        return self.moves

    def random_move(self, state: State, dice: Dice) -> int:
        return (
            dice.below(self.moves) if self.moves < 2**30 else (dice.below(2**30) << 30 | dice.below(2**30)) % self.moves
        )

    def cost_after(self, state: State, move: int, cost: float) -> float:
        if self.has_delta and abs(cost) < 1e15:  # Beyond that, a sum would lose the small changes.
            return cost + self.delta(state, move)
        self.apply(state, move)
        after = self.cost(state)
        self.undo(state, move)
        return after

    def cuts(self, dice: Dice) -> tuple[int, int]:
        """The child has its mother's genes from the first cut up to the second."""
        return 0, 1 + dice.below(max(self.genes - 1, 1))

    def cross(self, mother: State, father: State, first: int, last: int, child: State, spare: State) -> None:
        copy_into(child, father)
        for place in range(unsigned(first), last):
            child[place] = mother[place]

    def mutate(self, state: State, dice: Dice) -> None:
        self.apply(state, self.random_move(state, dice))

    def fitness(self, cost: float, best: float, worst: float) -> float:
        """For roulette: 0 or more. The best and the worst are of the generation."""
        return worst - cost + (worst - best) / 10

    def interpreted(self) -> Any:
        return self

    def encode(self, given: Any) -> list[Any]:
        """The genes of a state as the user gives it."""
        return list(given)

    def decode(self, state: State) -> Any:
        return list(state[: self.genes])

    def label(self, state: State) -> Any:
        return " ".join(map(str, state[: min(self.genes, 30)])) + " …" * (self.genes > 30)

    def value(self, cost: float) -> float:
        """The cost, as the user counts it."""
        return cost

    def usual_steps(self) -> tuple[int, int]:
        """For annealing: the steps of a run, and the restarts."""
        return min(max(1000 * self.genes, 5000), 10**7), 0


class Choices(Landscape):
    """Each of `length` places holds a number below `values`, and a move changes one. Subclass it, and give it
    `cost(state)`.
    """

    def __init__(self, length: int, values: int) -> None:
        self.genes = self.size = whole_number("length", length, 1, 10**7)
        self.values, self.moves = whole_number("values", values, 2, 10**7), length * (values - 1)

    def changed(self, state: State, move: int) -> tuple[int, int]:
        """The place, and its new number."""
        place, offset = divmod(unsigned(move), self.values - 1)
        value = state[unsigned(place)] + offset + 1
        return unsigned(place), value - self.values * (value >= self.values)

    def randomise(self, state: State, dice: Dice) -> None:
        for place in range(self.genes):
            state[place] = dice.below(self.values)

    def apply(self, state: State, move: int) -> None:
        place, value = self.changed(state, move)
        state[place] = value

    def undo(self, state: State, move: int) -> None:
        self.apply(state, move + self.values - 2 - 2 * (move % (self.values - 1)))

    def encode(self, given: Any) -> list[Any]:
        if len(genes := [whole_number("start", each, 0, self.values - 1) for each in given]) != self.genes:
            raise InputError(say("A state needs {count} numbers.", count=self.genes), "start")
        return genes


class Bits(Choices):
    """A state is `length` bits, and move n flips bit n. Subclass it, and give it `cost(state)`."""

    def __init__(self, length: int) -> None:
        super().__init__(length, 2)

    def apply(self, state: State, move: int) -> None:
        state[unsigned(move)] ^= 1

    def undo(self, state: State, move: int) -> None:
        state[unsigned(move)] ^= 1


class Permutation(Landscape):
    """An order of the numbers below `length`, in which a move swaps two. Subclass it, and give it `cost(state)`."""

    def __init__(self, length: int) -> None:
        self.genes = self.size = whole_number("length", length, 2, 10**7)
        self.moves = length * (length // 2)

    def pair(self, move: int) -> tuple[int, int]:
        """The two places that a move swaps."""
        gap, place = divmod(unsigned(move), self.genes)
        other = place + gap + 1
        return unsigned(place), unsigned(other - self.genes * (other >= self.genes))

    def randomise(self, state: State, dice: Dice) -> None:
        for place in range(self.genes):
            other = dice.below(place + 1)
            state[place] = state[other]
            state[other] = place

    def apply(self, state: State, move: int) -> None:
        a, b = self.pair(move)
        state[a], state[b] = state[b], state[a]

    def cuts(self, dice: Dice) -> tuple[int, int]:
        a, b = dice.below(self.genes), dice.below(self.genes)
        return min(a, b), max(a, b) + 1

    def cross(self, mother: State, father: State, first: int, last: int, child: State, spare: State) -> None:
        """Order crossover: the other places, from the second cut on, get the rest in the father's order."""
        for place in range(self.genes):
            spare[unsigned(mother[place])], child[place] = first <= place < last, mother[place]
        free = last
        for place in range(last, last + self.genes):
            gene = father[unsigned(place - self.genes * (place >= self.genes))]
            if not spare[unsigned(gene)]:
                child[unsigned(free - self.genes * (free >= self.genes))], free = gene, free + 1

    def encode(self, given: Any) -> list[Any]:
        if sorted(genes := [whole_number("start", each) for each in given]) != list(range(self.genes)):
            raise InputError(say("A state needs each of the {count} numbers once.", count=self.genes), "start")
        return genes


class Neighbourhood(Landscape):
    """For states of any kind, in plain Python. Give it `random_state`, `neighbours` and `score`, which is minimised;
    and for a genetic search, `crossover`. States must not be changed in place.
    """

    genes, size, moves = 1, 2, 1  # The state, and then its neighbours once they are known.

    def random_state(self, random: random.Random) -> Any:
        """A state to start from. Draw it from `random`, so that a seed repeats the run."""
        raise NotImplementedError

    def neighbours(self, state: Any) -> Iterable[Any]:
        """The states one move away."""
        raise NotImplementedError

    def score(self, state: Any) -> float:
        """What the search makes as small as it can."""
        raise NotImplementedError

    def crossover(self, mother: Any, father: Any, random: random.Random) -> Any:
        """A child of two states."""
        raise InputError(say("A genetic search needs the problem to have crossover."), "problem")

    def _around(self, state: State) -> list[Any]:
        state[1] = state[1] or list(self.neighbours(state[0])) or [state[0]]
        return state[1]

    def cost(self, state: State) -> float:
        return self.score(state[0])

    def randomise(self, state: State, dice: Any) -> None:
        state[0] = self.random_state(dice)

    def settle(self, state: State) -> None:
        state[1] = None

    def apply(self, state: State, move: int) -> None:
        state[:] = self._around(state)[move], None

    def count_moves(self, state: State) -> int:
        return len(self._around(state))

    def random_move(self, state: State, dice: Dice) -> int:
        return dice.below(len(self._around(state)))

    def cost_after(self, state: State, move: int, cost: float) -> float:
        return self.score(self._around(state)[move])

    def cuts(self, dice: Dice) -> tuple[int, int]:
        return 0, dice.below(2**30)  # A seed.

    def cross(self, mother: State, father: State, first: int, last: int, child: State, spare: State) -> None:
        child[0] = self.crossover(mother[0], father[0], random.Random(last))

    def encode(self, given: Any) -> list[Any]:
        return [given]

    def decode(self, state: State) -> Any:
        return state[0]

    def label(self, state: State) -> Any:
        return str(state[0])[:60]
