"""Files of chains and MDPs."""

import re
from difflib import get_close_matches

import numpy as np
from scipy import sparse

from tuiyan.core.errors import InputError, quoted, suggestion
from tuiyan.core.language import say, sentences
from tuiyan.files import Row, Source, Table, read_tables
from tuiyan.files.names import number_names
from tuiyan.files.numbers import is_number, read_ratios
from tuiyan.files.source import PathOrSource
from tuiyan.rl.chains import MarkovChain
from tuiyan.rl.mdp import MDP, Outcomes
from tuiyan.rl.names import number_of

HEADINGS = {
    "state": {
        "state",
        "s",
        "from",
        "source",
        "currentstate",
        "状态",
        "狀態",
        "当前状态",
        "目前狀態",
        "从",
        "從",
        "起点",
        "起點",
    },
    "action": {"action", "a", "动作", "動作", "行动", "行動"},
    "onward": {
        "nextstate",
        "next",
        "to",
        "target",
        "s2",
        "sprime",
        "下一状态",
        "下一狀態",
        "后继状态",
        "到",
        "终点",
        "終點",
    },
    "probability": {"probability", "prob", "p", "概率", "機率", "转移概率", "轉移機率"},
    "reward": {"reward", "r", "奖励", "獎勵", "回报", "回報", "报酬", "報酬"},
}
WHAT = {
    "state": say("The state"),
    "action": say("The action"),
    "onward": say("The next state"),
    "probability": say("The probability"),
    "reward": say("The reward"),
}
ROUNDING = 0.0101  # 0.33 three times is 1 on paper.


def is_ratio(cell: str) -> bool:
    return all(map(is_number, cell.removesuffix("%").split("/")))


def is_transition_table(source: Source) -> bool:
    """A grid has only dots, numbers and a few letters."""
    return source.is_binary or bool(re.search(r"[^\W\dSsGgCc]\w|\w[^\W\dSsGgCc]|[ABab]", source.text[:4000]))


def _columns(table: Table, roles: list[str], required: list[str]) -> tuple[list[Row], dict[str, int]] | None:
    """The rows below the header, or all of them if they have the columns in the usual order."""
    primed = [(line, [re.sub(r"^[sS]\s*['’′]$", "next", cell) for cell in cells]) for line, cells in table.rows[:30]]
    for index, (_, cells) in enumerate(primed):
        if found := Table(table.source, [(0, cells)]).find_header(HEADINGS, required):
            body = [row for row in table.rows[index + 1 :] if row[1] != table.rows[index][1] and len(row[1]) > 1]
            return (body, {role: columns[0] for role, columns in found[1].items() if columns}) if body else None
    if all(len(cells) == len(roles) and is_ratio(cells[-1]) for _, cells in table.rows):
        return table.rows, {role: place for place, role in enumerate(roles)}
    return None


def _transitions(
    table: Table, rows: list[Row], columns: dict[str, int]
) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray]:
    tails, heads = (table.column(rows, columns[role], WHAT[role]) for role in ("state", "onward"))
    names, numbers = number_names(tails + heads)
    chances = np.array(
        table.numbers(rows, columns["probability"], WHAT["probability"], read_ratios)
        if "probability" in columns
        else [1.0] * len(rows)
    )
    if (is_wrong := (chances < 0) | (chances > 1)).any():
        raise table.error(say("{value} is not a probability.", value=chances[is_wrong][0]), rows[is_wrong.argmax()][0])
    return names, numbers[: len(rows)], numbers[len(rows) :], chances


def _evened(chances: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Equal shares that were rounded, such as thirds. Any other wrong sum is left to be refused."""
    sums, counts = np.bincount(groups, chances)[groups], np.bincount(groups, chances > 0)[groups]
    is_even = np.bincount(groups, (chances > 0) & (abs(chances * counts - 1) > ROUNDING))[groups] == 0
    return np.where((is_even | (abs(sums - 1) < 0.0011)) & (sums > 0), chances / np.where(sums > 0, sums, 1), chances)


def read_mdp(path: PathOrSource, discount: float = 1.0, terminal: list[str] | None = None) -> MDP:
    """Rows of state, action, next state, probability and reward. A state with no rows of its own is terminal; if
    `terminal` is given, it must be one of those.
    """
    table = read_tables(Source.open(path))[0]
    if not (found := _columns(table, list(HEADINGS), ["state", "action", "onward", "reward"])):
        raise table.error(say("Expected columns of state, action, next state, probability and reward."))
    rows, columns = found
    states, tails, heads, chances = _transitions(table, rows, columns)
    actions, moves = number_names(table.column(rows, columns["action"], WHAT["action"]))
    known = states[: tails.max() + 1]
    for state in range(len(known), len(states)):
        name, uses = states[state], np.flatnonzero(heads == state)
        is_slip = (
            len(uses) == 1
            and len(name) > 3
            and not re.search(r"\d", name)
            and get_close_matches(name, known[:1000], cutoff=0.75)
        )
        if name not in terminal if terminal is not None else is_slip:
            message = say("There is no state {name}.", name=quoted(name))
            raise table.error(
                sentences(message, suggestion(name, known), say("If it ends the episode, name it in --terminal.")),
                rows[uses[0]][0],
            )
    rewards = np.array(table.numbers(rows, columns["reward"], WHAT["reward"], read_ratios))
    is_kept = ~np.isin(tails, [number_of(name, states, "terminal") for name in terminal or ()])
    outcomes = tails, moves, heads, _evened(chances, tails * len(actions) + moves), rewards, np.zeros(len(rows), bool)
    try:
        return MDP.from_outcomes(Outcomes(*(each[is_kept] for each in outcomes)), states, actions, discount)
    except InputError as error:
        raise error if error.field == "discount" else table.error(error.message) from None


def read_chain(path: PathOrSource, are_sequences: bool = False) -> MarkovChain:
    """A square matrix, with names or without; rows of from, to and probability; or a sequence of states on each
    line.
    """
    source = Source.open(path)
    table = read_tables(source)[0]
    try:
        if not are_sequences and (matrix := _matrix(table)):
            return matrix
        if not are_sequences and (
            found := _columns(table, ["state", "onward", "probability"], ["state", "onward", "probability"])
        ):
            names, tails, heads, chances = _transitions(table, *found)
            edges = sparse.csr_array((_evened(chances, tails), (tails, heads)), (len(names), len(names)))
            return MarkovChain(edges + sparse.diags_array((np.arange(len(names)) > tails.max()).astype(float)), names)
    except InputError as error:
        raise source.error(error.message) if error.field else error from None
    runs = [
        [word for cell in cells for word in re.split(r"\s*(?:->|→|、)\s*|\s+", cell) if word] for _, cells in table.rows
    ]
    if not are_sequences and any(is_ratio(word) and not word.isdigit() for run in runs for word in run):
        raise source.error(say("Expected a square matrix, or columns of from, to and probability."))
    if all(len(run) == 1 for run in runs):  # One state a line, or one letter a state.
        words = [run[0] for run in runs]
        runs = [words] if len(set(words)) < len(words) * 0.7 else list(map(list, words))
    names, numbers = number_names([word for run in runs for word in run])
    spelled = (names[number] for number in numbers)
    return MarkovChain.from_sequences([[next(spelled) for _ in run] for run in runs])


def _matrix(table: Table) -> MarkovChain | None:
    rows = [row for row in table.rows if len(row[1]) > 1]
    for top in (0, 1):
        body = rows[top:]
        left = len(body[0][1]) - len(body) if body else -1
        if left in (0, 1) and all(
            len(cells) == left + len(body) and all(map(is_ratio, cells[left:])) for _, cells in body
        ):
            values = np.array(
                [
                    table.numbers(body, column, WHAT["probability"], read_ratios)
                    for column in range(left, left + len(body))
                ]
            ).T
            names = (
                [cells[0] for _, cells in body]
                if left
                else rows[0][1][-len(body) :]
                if top
                else [str(n + 1) for n in range(len(body))]
            )
            if top and left:  # The columns may be in another order than the rows.
                values = values[:, [number_of(name, rows[0][1][-len(body) :], "matrix") for name in names]]
            if values.max() <= 1:
                return MarkovChain(
                    _evened(values.ravel(), np.arange(values.size) // len(body)).reshape(values.shape), names
                )
    return None
