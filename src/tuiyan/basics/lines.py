"""A stack, a queue and a priority queue, given the same orders. They are the three frontiers of search."""

import re
import unicodedata
from typing import Any

from tuiyan.core.errors import InputError
from tuiyan.core.language import listing, say
from tuiyan.search.frontiers import END, MARK, Heap, Queue, Stack
from tuiyan.working import Working
from tuiyan.working.scenes import Matrix

NAMES = {"stack": say("Stack"), "queue": say("Queue"), "priority": say("Priority queue")}
MOST_ORDERS = 30


def replay(orders: str) -> tuple[dict[str, list[int]], Working]:
    """A number is put in, and "pop" takes one out. Gives what came out of each."""
    words = re.findall(
        r"[^\s,;、()]+", re.sub("push|入[栈棧队隊]?", " ", unicodedata.normalize("NFKC", orders).lower())
    )
    given = [
        None
        if word in ("pop", "-") or word.startswith("出")
        else int(word)
        if re.fullmatch("-?[0-9]{1,6}", word)
        else word
        for word in words
    ]
    if not 0 < len(given) <= MOST_ORDERS or any(isinstance(each, str) for each in given):
        raise InputError(
            say("Give up to {most} orders: a whole number to put it in, or pop.", most=MOST_ORDERS), "orders"
        )
    numbers: list[Any] = given
    working = Working(
        say("Stacks and queues"),
        [say("The priority queue gives its least number. What is held is shown oldest first.")],
    )
    matrix = working.add_scene(
        Matrix(say("What each holds"), list(NAMES.values()), [""] * sum(each is not None for each in given))
    )
    table = working.add_table(say("What comes out"), list(NAMES.values()))
    lines: list[Any] = [Stack(False, MOST_ORDERS), Queue(False, MOST_ORDERS), Heap()]
    held, out = [list[int]() for _ in lines], [list[int]() for _ in lines]
    for turn, number in enumerate(numbers):
        if number is None and not held[0]:
            raise InputError(say("Order {number} pops when nothing is there.", number=turn + 1), "orders")
        for line, own, taken in zip(lines, held, out, strict=True):
            if number is None:
                own.remove(gone := line.pop())
                taken.append(numbers[gone])
            else:
                line.push(turn, (number, 0))
                own.append(turn)
                if isinstance(line, Stack):  # It keeps what is pushed together in order, so each is settled alone.
                    line.places[MARK] = line.places[END]
        popped = number is None and say(
            "Pop. The stack gives its newest, {a}; the queue its oldest, {b}; and the priority queue {c}.",
            a=out[0][-1],
            b=out[1][-1],
            c=out[2][-1],
        )
        working.add_step(popped or say("Put in {number}.", number=number))
        for (row, column), cell in matrix.cells.items():
            inner = held[row][column : column + 1]
            cell.set("current" if inner == [turn] else "open" if inner else "plain", numbers[inner[0]] if inner else "")
        if popped:
            table.add_row([each[-1] for each in out])
    working.answer += [
        listing([name, listing(each)], say(": ")) for name, each in zip(NAMES.values(), out, strict=True)
    ]
    return dict(zip(NAMES, out, strict=True)), working
