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


def _read(orders: str) -> list[Any]:
    """A number for each push, and None for each pop."""
    text = re.sub("push|enqueue|[放压壓]?入[栈棧队隊]?", " ", unicodedata.normalize("NFKC", orders).lower())
    words = re.findall(r"[^\s,;、()]+", re.sub("pop|dequeue|[取弹彈]?出[栈棧队隊]?", " - ", text))
    if not 0 < len(words) <= MOST_ORDERS or not all(re.fullmatch("-|-?[0-9]{1,6}", word) for word in words):
        raise InputError(
            say("Give up to {most} orders: a whole number to put it in, or pop.", most=MOST_ORDERS), "orders"
        )
    return [None if word == "-" else int(word) for word in words]


def replay(orders: str) -> tuple[dict[str, list[int]], Working]:
    """A number is put in, and "pop" takes one out. Gives what came out of the `stack`, `queue` and `priority` queue."""
    numbers = _read(orders)
    working = Working(
        say("Stacks and queues"),
        [say("The priority queue gives its least number. What is held is shown oldest first.")],
    )
    matrix = working.add_scene(
        Matrix(say("What each holds"), list(NAMES.values()), [""] * sum(each is not None for each in numbers))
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
    working.answer.append(
        say(
            "The stack gave {a}; the queue {b}; and the priority queue {c}.",
            a=listing(out[0]),
            b=listing(out[1]),
            c=listing(out[2]),
        )
        if out[0]
        else say("Nothing came out. Add a pop.")
    )
    return dict(zip(NAMES, out, strict=True)), working
