"""Files of chains and MDPs."""

import re
import unicodedata
from difflib import get_close_matches

import numpy as np
from scipy import sparse

from tuiyan.core.errors import InputError, quoted, suggestion
from tuiyan.core.language import Text, say, sentences
from tuiyan.core.limits import collector_paused
from tuiyan.files import Row, Source, Table, read_tables
from tuiyan.files.names import number_names, spelled_alike
from tuiyan.files.numbers import is_number, read_ratios
from tuiyan.files.source import PathOrSource
from tuiyan.files.tables import TOTALS, column_name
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
ENDS = {"终点", "終點", "结束", "結束", "终止", "終止", "目标", "目標", "成功", "失败", "失敗"}
STATE_HEADINGS = {"state", "states", "status", "weather", "value", "sequence", "状态", "狀態", "天气", "天氣"}
MOST_PAIRS = 50_000_000  # Each has its reward, even if it is forbidden.
ROUNDING = 0.0101  # 0.33 three times is 1 on paper.


def is_ratio(cell: str) -> bool:
    return all(map(is_number, cell.removesuffix("%").split("/")))


def is_transition_table(source: Source) -> bool:
    """Only a grid has a wall or a bare dot, or is written with no more than its own letters."""
    if source.is_binary:
        return True
    text = unicodedata.normalize("NFKC", source.text[:20_000]).upper()
    has_marks = any(
        re.search(r"(?<![\w)])[.#](?!\w)|\.\.", line) and not re.search(r"[^\W\d]{3}", line)
        for line in text.split("\n")
    )
    return not has_marks and bool(re.search(r"[^\W\dSGC]|[SGC]\d", text) or "S" not in text)


def _columns(table: Table, roles: list[str], required: list[str]) -> tuple[list[Row], dict[str, int]] | None:
    """The rows below the header, or all of them if they have the columns in the usual order."""
    primed = [(line, [re.sub(r"^[sS]\s*['’′]$", "next", cell) for cell in cells]) for line, cells in table.rows[:30]]
    for index, (_, cells) in enumerate(primed):
        if found := Table(table.source, [(0, cells)]).find_header(HEADINGS, required):
            body = [row for row in table.rows[index + 1 :] if row[1] != table.rows[index][1] and len(row[1]) > 1]
            body = body[:-1] if body and column_name(body[-1][1][0]) in TOTALS and not body[-1][1][1] else body
            if not body:
                raise table.error(say("The table has a header but no rows."))
            places = {role: columns[0] for role, columns in found[1].items() if columns}
            spare = [
                c
                for c in range(len(cells))
                if c not in places.values() and all(is_ratio("".join(row[c : c + 1])) for _, row in body)
            ]
            if spare and "probability" not in places:  # Under whatever heading, it is the last of the numbers left.
                places["probability"] = spare[-1]
            return body, places
    if all(len(cells) == len(roles) and is_ratio(cells[-1]) for _, cells in table.rows):
        return table.rows, {role: place for place, role in enumerate(roles)}
    return None


def _transitions(
    table: Table, rows: list[Row], columns: dict[str, int], most: float = 1
) -> tuple[list[str], np.ndarray, np.ndarray, np.ndarray]:
    tails, heads = (table.column(rows, columns[role], WHAT[role]) for role in ("state", "onward"))
    names, numbers = number_names(tails + heads)
    chances = np.array(
        table.numbers(rows, columns["probability"], WHAT["probability"], read_ratios)
        if "probability" in columns
        else [1.0] * len(rows)
    )
    if (is_wrong := (chances < 0) | (chances > most)).any():
        raise table.error(say("{value} is not a probability.", value=chances[is_wrong][0]), rows[is_wrong.argmax()][0])
    return names, numbers[: len(rows)], numbers[len(rows) :], chances


def evened(chances: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Equal shares that were rounded, such as thirds. Any other wrong sum is left to be refused."""
    sums, counts = np.bincount(groups, chances)[groups], np.bincount(groups, chances > 0)[groups]
    is_even = np.bincount(groups, (chances > 0) & (abs(chances * counts - 1) > ROUNDING))[groups] == 0
    return np.where((is_even | (abs(sums - 1) < 0.0011)) & (sums > 0), chances / np.where(sums > 0, sums, 1), chances)


@collector_paused()
def read_mdp(path: PathOrSource, discount: float = 1.0, terminal: list[str] | None = None) -> MDP:
    """An MDP from a table of state, action, next state, probability and reward. A state with no rows of its own is
    terminal; if `terminal` is given, it must be one of those.
    """
    table = read_tables(Source.open(path))[0]
    if not (found := _columns(table, list(HEADINGS), ["state", "action", "onward", "reward"])):
        raise table.error(say("Expected columns of state, action, next state, probability and reward."))
    rows, columns = found
    states, tails, heads, chances = _transitions(table, rows, columns)
    actions, moves = number_names(table.column(rows, columns["action"], WHAT["action"]))
    if len(states) * len(actions) > MOST_PAIRS:
        raise table.error(say("The states times the actions may be {most:,} at most.", most=MOST_PAIRS))
    _refuse_slips(table, rows, states, tails, heads, terminal, say("If it ends the episode, name it in --terminal."))
    rewards = np.array(table.numbers(rows, columns["reward"], WHAT["reward"], read_ratios))
    is_kept = ~np.isin(tails, [number_of(name, states, "terminal") for name in terminal or ()])
    outcomes = tails, moves, heads, evened(chances, tails * len(actions) + moves), rewards, np.zeros(len(rows), bool)
    try:
        return MDP.from_outcomes(Outcomes(*(each[is_kept] for each in outcomes)), states, actions, discount)
    except InputError as error:
        raise error if error.field == "discount" else table.error(error.message) from None


def _refuse_slips(
    table: Table,
    rows: list[Row],
    states: list[str],
    tails: np.ndarray,
    heads: np.ndarray,
    terminal: list[str] | None,
    remedy: Text,
) -> None:
    """A state with no rows of its own is a slip if it occurs once and is nearly another's name."""
    known = states[: tails.max() + 1]
    for state in range(len(known), min(len(states), len(known) + 1000)):
        name, uses = states[state], np.flatnonzero(heads == state)
        is_word = len(name) > 3 * name.isascii() and not re.search(r"\d", name) and name not in ENDS
        is_slip = (
            len(uses) == 1 and is_word and get_close_matches(name, known[:1000], cutoff=0.75 if name.isascii() else 0.5)
        )
        if name not in terminal if terminal is not None else is_slip:
            message = say("There is no state {name}.", name=quoted(name))
            raise table.error(sentences(message, suggestion(name, known), remedy), rows[uses[0]][0])


@collector_paused()
def read_chain(path: PathOrSource, are_sequences: bool = False) -> MarkovChain:
    """A chain from a file: a square matrix, with names or without; rows of from, to and probability; or a sequence of
    states on each line, which `are_sequences` insists on. Whole counts may stand for the probabilities, if the states
    have names.
    """
    table, faults = read_tables(Source.open(path))[0], []
    for read in () if are_sequences else (_matrix, _edges):  # Three rows of three numbers could be either.
        try:
            if chain := read(table):
                return chain
        except InputError as error:
            faults.append(table.error(error.message) if error.field else error)
    if faults:
        raise faults[0]
    return _sequences(table, are_sequences)


def _as_chances(values: np.ndarray, groups: np.ndarray, may_count: bool) -> np.ndarray:
    sums = np.bincount(groups, values)[groups]
    are_counts = may_count and values.max() > 1 and (values == values.round()).all() and sums.all()
    return values / sums if are_counts else evened(values, groups)


def _edges(table: Table) -> MarkovChain | None:
    if (
        not (found := _columns(table, ["state", "onward", "probability"], ["state", "onward"]))
        or "probability" not in found[1]
    ):
        return None
    names, tails, heads, chances = _transitions(table, *found, most=np.inf)
    _refuse_slips(table, found[0], names, tails, heads, None, say("If it is never left, give it a row to itself."))
    chances = _as_chances(chances, tails, len(found[0]) < len(table.rows))
    edges = sparse.csr_array((chances, (tails, heads)), (len(names), len(names)))
    return MarkovChain(edges + sparse.diags_array((np.arange(len(names)) > tails.max()).astype(float)), names)


def _matrix(table: Table) -> MarkovChain | None:
    rows = [row for row in table.rows if len(row[1]) > 1]
    for top in (0, 1):
        body = rows[top:]
        width = max((len(cells) for _, cells in rows), default=0)
        left = width - len(body)
        is_headed = top and left and sorted(rows[0][1][-len(body) :]) == sorted(cells[0] for _, cells in body)
        if is_headed:  # Then an empty cell can only mean 0.
            body = [(line, [cell or "0" for cell in cells] + ["0"] * (width - len(cells))) for line, cells in body]
        is_full = all(len(cells) == width and (is_headed or all(map(is_ratio, cells[left:]))) for _, cells in body)
        if body and left in (0, 1) and is_full:
            if top and left and not is_headed and _columns(table, [], ["state", "onward"]):
                continue
            values = np.array(
                [table.numbers(body, column, WHAT["probability"], read_ratios) for column in range(left, width)]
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
            chances = _as_chances(values.ravel(), np.arange(values.size) // len(body), bool(is_headed))
            return MarkovChain(chances.reshape(values.shape), names)
    return None


def _sequences(table: Table, is_sure: bool) -> MarkovChain:
    runs = [re.sub("->|→|、", " ", " ".join(cells)).split() for _, cells in table.rows]
    if (
        len(runs) > 2
        and all(len(run) == 2 and re.search(r"\d", run[0]) for run in runs[1:])
        and len({run[0] for run in runs}) == len(runs)
    ):
        runs = [run[-1:] for run in runs]  # A day or a number, and then the state.
    every = [word for run in runs for word in run]
    if not is_sure and any(map(is_ratio, set(every))) and not all(word.isdigit() for word in every[1:]):
        raise table.error(say("Expected a square matrix, or columns of from, to and probability."))
    if all(len(run) == 1 for run in runs):
        letters = "".join(every)
        are_letters = len(every) == 1 or (len(set(every)) == len(every) and 3 * len(set(letters)) <= len(letters))
        has_heading = column_name(every[0]) in STATE_HEADINGS and every.count(every[0]) == 1
        runs = list(map(list, every)) if are_letters else [every[has_heading:]]
    return MarkovChain.from_sequences(spelled_alike(runs))
