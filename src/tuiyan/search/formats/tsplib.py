"""Cities for a tour: a TSPLIB file, a table of places, or a table of distances."""

import re
from typing import Any

import numpy as np

from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import listing, say
from tuiyan.files.numbers import is_number
from tuiyan.files.source import PathOrSource, Source
from tuiyan.files.tables import Table, read_tables
from tuiyan.search.formats.roads import HEADINGS
from tuiyan.search.problems.tours import Tour

METRICS = ("EUC_2D", "CEIL_2D", "ATT", "GEO", "EXPLICIT")
# By rows of the upper triangle or of the lower; going by columns is the same as the other triangle by rows.
TRIANGLES: dict[str, Any] = {
    "UPPER_ROW": np.triu_indices,
    "LOWER_COL": np.triu_indices,
    "LOWER_ROW": np.tril_indices,
    "UPPER_COL": np.tril_indices,
}
KEYWORD = re.compile(r"(?m)^[ \t]*([A-Za-z_]{3,})[ \t]*:?")


def read_tour(path: PathOrSource) -> Tour:
    source = Source.open(path)
    is_tsplib = not source.is_binary and re.search(r"(?i)(NODE_COORD|EDGE_WEIGHT)_SECTION", source.text)
    given = _tsplib(source) if is_tsplib else _tabled(max(read_tables(source), key=lambda table: len(table.rows)))
    try:
        return Tour(*given)
    except InputError as error:
        raise source.error(error.message) from None


def _tsplib(source: Source) -> tuple[Any, ...]:
    _, *pieces = KEYWORD.split(source.text)
    parts = {key.upper(): value.strip() for key, value in zip(pieces[::2], pieces[1::2], strict=True)}
    kind, metric, layout = (
        (parts.get(key, usual).upper().split() or [""])[0]
        for key, usual in (("TYPE", "TSP"), ("EDGE_WEIGHT_TYPE", ""), ("EDGE_WEIGHT_FORMAT", ""))
    )
    if kind != "TSP" or metric not in METRICS or "FIXED_EDGES_SECTION" in parts:
        raise source.error(
            say(
                "Only the TYPE TSP is solved, with no fixed edges, and with the EDGE_WEIGHT_TYPE {types}.",
                types=listing(METRICS),
            )
        )
    if not re.fullmatch("[0-9]{1,7}", parts.get("DIMENSION", "")):
        raise source.error(say("DIMENSION must give the number of cities."))
    count = int(parts["DIMENSION"])

    def numbers(section: str, wanted: int) -> np.ndarray:
        try:
            found = np.array(parts.get(section, "").split(), float)
        except ValueError:
            found = np.zeros(0)
        if len(found) != wanted or not (abs(found) < 1e15).all():
            raise source.error(say("{section} must have {count:,} numbers.", section=section, count=wanted))
        return found

    if metric != "EXPLICIT":
        rows = numbers("NODE_COORD_SECTION", 3 * count).reshape(count, 3)
        if len(set(names := rows[:, 0].astype(int).tolist())) < count:
            raise source.error(say("Two cities have the same number."))
        return rows[:, 1:], metric, names
    drawn = (
        numbers("DISPLAY_DATA_SECTION", 3 * count).reshape(count, 3)[:, 1:] * (1, -1)
        if "DISPLAY_DATA_SECTION" in parts
        else None
    )
    if layout == "FULL_MATRIX":
        return numbers("EDGE_WEIGHT_SECTION", count**2).reshape(count, count), "matrix", range(1, count + 1), drawn
    if not (triangle := TRIANGLES.get(layout.replace("_DIAG", ""))):
        raise source.error(say("The EDGE_WEIGHT_FORMAT {name} is not known.", name=quoted(layout)))
    weights, gap = (
        numbers("EDGE_WEIGHT_SECTION", count * (count + (1 if "DIAG" in layout else -1)) // 2),
        "DIAG" not in layout,
    )
    matrix, (down, across) = np.zeros((count, count)), triangle(count, gap if triangle is np.triu_indices else -gap)
    matrix[down, across] = matrix[across, down] = weights
    return matrix, "matrix", range(1, count + 1), drawn


def _tabled(table: Table) -> tuple[Any, ...]:
    for axes, metric in ((("longitude", "latitude"), "earth"), (("x", "y"), "plane")):
        if header := table.find_header(HEADINGS, axes):
            rows, columns = table.rows[header[0] + 1 :], [header[1][axis][0] for axis in axes]
            others = [place for place in range(len(table.rows[header[0]][1])) if place not in columns]
            named = header[1]["place"] or others[:1]
            return _placed(
                table, [row for row in rows if len(row[1]) > 1], columns, metric, named[-1] if named else None
            )
    rows = [row for row in table.rows if len(row[1]) > 1 or is_number(row[1][0])]
    if len(rows) > 2 and (matrix := _distances(table, rows)):
        return matrix
    rows = rows[1:] if rows and not is_number(rows[0][1][-1]) else rows
    if (widths := {len(cells) for _, cells in rows}) not in ({2}, {3}):
        raise table.error(
            say("Head the columns x and y, or longitude and latitude; or give a square table of distances.")
        )
    return _placed(table, rows, [max(widths) - 2, max(widths) - 1], "plane", 0 if widths == {3} else None)


def _placed(table: Table, rows: list[Any], columns: list[int], metric: str, named: int | None) -> tuple[Any, ...]:
    names: list[Any] = (
        list(range(1, len(rows) + 1)) if named is None else table.column(rows, named, say("A place's name"))
    )
    seen = set[Any]()
    for (line, _), name in zip(rows, names, strict=True):
        if name in seen:
            raise table.error(say("{name} is listed twice.", name=quoted(name)), line)
        seen.add(name)
    return np.transpose([table.numbers(rows, column, say("A coordinate")) for column in columns]), metric, names


def _distances(table: Table, rows: list[Any]) -> tuple[Any, ...] | None:
    """Named along the top and down the side, or not at all. One triangle, and the diagonal, may be left empty."""
    names = [cells[0] for _, cells in rows[1:]]
    is_named = rows[0][1][-len(names) :] == names
    body = [(line, cells[1:]) for line, cells in rows[1:]] if is_named else rows
    if not is_named and not all(
        len(cells) == len(body) and cells[n].strip("0.-") == "" for n, (_, cells) in enumerate(body)
    ):
        return None
    filled = [
        (line, [cell if cell.strip("-—∞/") else "0" for cell in cells] + ["0"] * len(body)) for line, cells in body
    ]
    matrix = np.transpose([table.numbers(filled, column, say("The cost")) for column in range(len(body))])
    is_given = np.array(
        [[n < len(cells) and bool(cells[n].strip("-—∞/")) for n in range(len(body))] for _, cells in body]
    )
    names = names if is_named else list(map(str, range(1, len(body) + 1)))
    if len(gaps := np.argwhere(~(is_given | is_given.T | np.eye(len(body), dtype=bool)))):
        raise table.error(
            say("The distance from {a} to {b} is missing.", a=quoted(names[gaps[0, 0]]), b=quoted(names[gaps[0, 1]]))
        )
    return np.where(is_given, matrix, matrix.T), "matrix", names
