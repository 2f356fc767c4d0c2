"""Tables of roads, of heuristic values and of coordinates."""

import csv
import io
import math
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np

from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import Text, listing, say
from tuiyan.core.limits import collector_paused
from tuiyan.files import Row, Source, Table, read_tables
from tuiyan.files.names import number_names
from tuiyan.files.numbers import is_number
from tuiyan.files.source import PathOrSource
from tuiyan.files.tables import column_name
from tuiyan.search.formats import dimacs
from tuiyan.search.problems.network import Network, bad_cost
from tuiyan.search.problems.route import located

HEADINGS = {
    role: set(words.split())
    for role, words in {
        "from": "from source src start origin tail u node1 city1 fromcity fromnode startnode citya "
        "起点 起點 始点 始點 出发 出發 出发地 出發地 出发城市 出發城市 起始 起始城市 "
        "起点城市 起點城市 城市1 城市a 节点1 節點1 从 從",
        "to": "to target dst dest destination end head v node2 city2 tocity tonode endnode cityb "
        "终点 終點 迄點 到达 到達 到达地 目的地 到达城市 到達城市 目标 目標 目标城市 "
        "终点城市 終點城市 城市2 城市b 节点2 節點2 到",
        "cost": "cost weight distance dist length km miles time minutes hours price fare distancekm w "
        "代价 代價 成本 权重 權重 权值 權值 距离 距離 里程 路程 长度 長度 公里 费用 費用 时间 時間 票价 票價",
        "place": "node city name place state vertex id 节点 節點 结点 城市 名称 名稱 地点 地點 状态 狀態",
        "h": "h heuristic estimate 启发值 啟發值 启发 啟發 估计 估計 估计值 估計值 估价 直线距离 直線距離 h值",
        "x": "x 横坐标 橫座標",
        "y": "y 纵坐标 縱座標",
        "longitude": "lon lng long longitude 经度 經度",
        "latitude": "lat latitude 纬度 緯度",
    }.items()
}
PLAIN_COST = {"cost", "weight", "代价", "代價", "成本", "权重", "權重", "权值", "權值"}  # These have no rival.
MOST_NOTES = 30
PLACE, COST = say("A place's name"), say("The cost")


def read_network(
    file: PathOrSource,
    *,
    directed: bool = False,
    coordinates: PathOrSource | None = None,
    cost_column: str | None = None,
    sheet: str | None = None,
) -> Network:
    """Read an edge list (CSV, text or Excel) or a DIMACS file, gzipped or not. DIMACS arcs are always directed.

    `coordinates` is a file of the places' positions, for a straight-line heuristic. `cost_column` and `sheet` name
    the right one, where there could be several.
    """
    source = Source.open(file)
    if dimacs.is_dimacs(source, "a"):
        network = dimacs.read_arcs(source)
    else:
        with collector_paused():
            tails, heads, costs = _edges(_sheet_with(source, ("from", "to"), sheet), cost_column)
            names, numbers = number_names([name for road in zip(tails, heads, strict=True) for name in road])
        network = Network.from_arcs(numbers[::2], numbers[1::2], costs, names, directed).with_exact_decimals()
    return network if coordinates is None else _with_coordinates(network, Source.open(coordinates))


def read_heuristic(file: PathOrSource, network: Network) -> dict[Any, float]:
    """Read a table of the network's places and their estimates, for `Route`."""
    table = _sheet_with(Source.open(file), ("place", "h"))
    rows, (place, value) = _body(table, ("place", "h"), network)
    estimates: dict[Any, float] = {}
    names, values = table.column(rows, place, PLACE), table.numbers(rows, value, say("The heuristic value"))
    for (line, _), typed, h in zip(rows, names, values, strict=True):
        try:
            name = network.names[network.require(typed)]
        except InputError as error:
            raise table.error(error.message, line) from None
        if not h >= 0:
            raise table.error(
                say("The heuristic of {state} is {value}. It must be zero or more.", state=quoted(name), value=h), line
            )
        if estimates.setdefault(name, h) != h:
            raise table.error(say("{name} is listed twice, with different values.", name=quoted(name)), line)
    return estimates


def _edges(table: Table, cost_column: str | None) -> tuple[list[str], list[str], np.ndarray]:
    if header := table.find_header(HEADINGS, ("from", "to")):
        index, found = header
        rows, tail, head = _without_notes(table.rows[index + 1 :]), found["from"][0], found["to"][0]
        cost = _cost_column(table, table.rows[index][1], rows, found, cost_column)
    elif cost_column:
        raise table.error(say("There is no column {column}.", column=quoted(cost_column)))
    else:
        rows = _without_counts(table, _without_heading(_without_notes(table.rows), names=2))
        width = max((len(cells) for _, cells in rows), default=0)
        if width == 4 and _is_numbered(rows):
            tail, head, cost = 1, 2, 3
        else:
            _check_width(
                table, rows, 3, say("Expected from, to and cost. Other columns need a header row that names these.")
            )
            tail, head, cost = 0, 1, 2 if width == 3 else None
    if not rows:
        raise table.error(say("No roads were found. Each row should hold from, to and cost."))
    tails, heads = table.column(rows, tail, PLACE), table.column(rows, head, PLACE)
    costs = np.ones(len(rows)) if cost is None else np.array(table.numbers(rows, cost, COST))
    if len(bad := np.flatnonzero(~((costs >= 0) & (costs < math.inf)))):
        line, cells = rows[bad[0]]
        raise table.error(bad_cost(cells[tail], cells[head], cells[cost or 0]).message, line)
    return tails, heads, costs


def _cost_column(
    table: Table, headings: list[str], rows: list[Row], found: Mapping[str, list[int]], wanted: str | None
) -> int | None:
    _check_width(table, rows, len(headings), say("This row has more cells than the header."))
    if wanted:
        columns = [c for c, name in enumerate(headings) if name == wanted]
        columns = columns or [c for c, name in enumerate(headings) if column_name(name) == column_name(wanted)]
        if not columns:
            raise table.error(say("There is no column {column}.", column=quoted(wanted)))
    else:
        others = [c for c in range(len(headings)) if c not in (found["from"][0], found["to"][0])]
        others = [c for c in others if column_name(headings[c]) not in ("", "id", "no", "序号", "序號", "编号", "編號")]
        filled = {c: [cells[c] for _, cells in rows[:50] if c < len(cells)] for c in others}
        numeric = [c for c in others if any(map(is_number, filled[c]))]
        named = [c for c in found["cost"] if column_name(headings[c]) in PLAIN_COST]
        columns = named or sorted({*found["cost"], *numeric})
        columns = columns or [c for c in others if re.search(r"\d", "".join(filled[c]))]
        if len(columns) == 1 and not found["cost"]:
            raise table.error(
                say("Is {column} the cost? If so, say so with --cost-column.", column=quoted(headings[columns[0]]))
            )
    if len(columns) > 1:
        names = listing(quoted(headings[column]) for column in columns)
        raise table.error(say("Any of {columns} could be the cost. Choose one with --cost-column.", columns=names))
    return columns[0] if columns else None


def _with_coordinates(network: Network, source: Source) -> Network:
    points: Mapping[Any, Any]
    geographic = False
    if dimacs.is_dimacs(source, "v"):
        points = dimacs.read_points(source)
    else:
        tables = read_tables(source)
        geographic = any(table.find_header(HEADINGS, ("longitude", "latitude")) for table in tables)
        roles = ("place", "longitude", "latitude") if geographic else ("place", "x", "y")
        table = _sheet_with(source, roles[1:], tables=tables)
        rows, (place, *axes) = _body(table, roles, network)
        xs, ys = (table.numbers(rows, axis, say("A coordinate")) for axis in axes)
        points = dict(zip(table.column(rows, place, PLACE), zip(xs, ys, strict=True), strict=True))
    try:
        return located(network, points, geographic)
    except InputError as error:
        raise source.error(error.message) from None


def _sheet_with(
    source: Source, roles: Collection[str], sheet: str | None = None, tables: list[Table] | None = None
) -> Table:
    """The one sheet with these headings, or else the one that holds a table at all."""
    tables = tables or read_tables(source, sheet)
    fitting = [table for table in tables if table.find_header(HEADINGS, roles)]
    fitting = fitting or [table for table in tables if len(_without_notes(table.rows)) > 1] or tables[:1]
    if len(fitting) > 1:
        sheets = listing(quoted(table.sheet) for table in fitting)
        raise source.error(say("Any of the sheets {sheets} could be meant. Choose one with --sheet.", sheets=sheets))
    return fitting[0]


def _body(table: Table, roles: tuple[str, ...], network: Network) -> tuple[list[Row], list[int]]:
    """The rows of a table of places, and the column of each role: by its heading, or else by position."""
    if header := table.find_header(HEADINGS, roles[1:]):
        index, found = header
        rows, numeric = _without_notes(table.rows[index + 1 :], network), [found[role][0] for role in roles[1:]]
        _check_width(table, rows, len(table.rows[index][1]), say("This row has more cells than the header."))
        # A name column is a likelier key than an id column beside it.
        names = sorted(found["place"], key=lambda column: column_name(table.rows[index][1][column]) == "id")
        if rows:
            return rows, [names[0] if names else min(set(range(len(roles))) - set(numeric)), *numeric]
    elif rows := _without_heading(_without_notes(table.rows, network), names=1):
        _check_width(
            table, rows, len(roles), say("Expected a name and {count} {count:number|numbers}.", count=len(roles) - 1)
        )
        return rows, list(range(len(roles)))
    raise table.error(say("Expected a name and {count} {count:number|numbers}.", count=len(roles) - 1))


def _without_notes(rows: list[Row], network: Network | None = None) -> list[Row]:
    """Drop comments, and titles and notes above and below. A lone place name stays, to be reported as incomplete."""
    rows = [row for row in rows if not row[1][0].startswith(("# ", "//")) and row[1][0] != "#"]
    start, end = 0, len(rows)

    def is_note(cells: list[str]) -> bool:
        if network and network.number(cells[-1]) is not None:
            return False
        return sum(map(bool, cells)) == 1 and not any(cells[-1] in other for _, other in rows if len(other) > 1)

    while start < min(end, MOST_NOTES) and is_note(rows[start][1]):
        start += 1
    while end > max(start, len(rows) - MOST_NOTES) and is_note(rows[end - 1][1]):
        end -= 1
    return rows[start:end]


def _without_heading(rows: list[Row], names: int) -> list[Row]:
    """Drop a first row of unfamiliar headings: one with no number, and no name that the other rows use."""
    if len(rows) < 2 or len(first := rows[0][1]) <= names or any(map(is_number, first[names:])):
        return rows
    return rows if any(name in cells[:names] for _, cells in rows[1:] for name in first[:names]) else rows[1:]


def _without_counts(table: Table, rows: list[Row]) -> list[Row]:
    """Drop a first row that counts the nodes and the edges, as programming contests write them."""
    first = rows[0][1] if len(rows) > 1 else []
    if len(first) != 2 or not first[0].isdecimal() or first[1] != str(len(rows) - 1):
        return rows
    if len(rows[1][1]) > 2:
        return rows[1:]
    if all(cell.isdecimal() and float(cell) <= float(first[0]) for _, cells in rows[1:] for cell in cells):
        message = say("Is this a road, or the numbers of nodes and edges? Remove it, or put a header from,to above it.")
        raise table.error(message, rows[0][0])
    return rows


def _is_numbered(rows: list[Row]) -> bool:
    first = rows[0][1][0]
    return first in ("0", "1") and all(cells[0] == str(number) for number, (_, cells) in enumerate(rows, int(first)))


def _check_width(table: Table, rows: list[Row], most: int, message: Text) -> None:
    for line, cells in rows:
        if len(cells) > most:
            raise table.error(message, line)


def spell_roads(network: Network, new_costs: Mapping[tuple[int, int], float]) -> str:
    """CSV that reads back as this network, with new costs for some roads, given by their places' numbers."""
    rows = []
    for tail, head, length in zip(*(column.tolist() for column in network.arcs()), strict=True):
        if network.directed or tail <= head:
            cost = length / network.scale if network.directed else new_costs.get((head, tail), length / network.scale)
            rows.append((network.names[tail], network.names[head], new_costs.get((tail, head), cost)))
    return _as_csv(("from", "to", "cost"), rows)


def spell_heuristic(estimates: Mapping[str, float]) -> str:
    return _as_csv(("place", "h"), estimates.items())


def spell_coordinates(network: Network) -> str:
    assert network.coordinates
    axes = ("longitude", "latitude") if network.coordinates.geographic else ("x", "y")
    points = network.coordinates.points.tolist()
    return _as_csv(("place", *axes), [(name, *point) for name, point in zip(network.names, points, strict=True)])


def _as_csv(headings: Iterable[str], rows: Iterable[Iterable[Any]]) -> str:
    text = io.StringIO()
    cells = [[repr(c).removesuffix(".0") if isinstance(c, float) else c for c in row] for row in rows]
    csv.writer(text, lineterminator="\n").writerows([headings, *cells])
    return text.getvalue()
