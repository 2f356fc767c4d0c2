"""Cities for a tour: a TSPLIB file, a table of places, or a table of distances."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import Text, listing, say
from tuiyan.files.numbers import is_number
from tuiyan.files.source import PathOrSource, Source
from tuiyan.files.tables import HEADER_WITHIN_ROWS, TOTALS, Table, column_name, read_tables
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
AXES = [
    (
        (
            "(?<![a-z])(lon|lng|long|longitude)(?![a-z])|[经經]度|[东東][经經]",
            "(?<![a-z])(lat|latitude)(?![a-z])|[纬緯]度|北[纬緯]",
        ),
        "earth",
    ),
    (("(?<![a-z])x(?![a-z])|[横橫][坐座][标標]", "(?<![a-z])y(?![a-z])|[纵縱][坐座][标標]"), "plane"),
]
KEYWORD = re.compile(r"(?m)^[ \t]*([A-Za-z_]{3,})[ \t]*:?")


def read_tour(path: PathOrSource) -> Tour:
    """From TSPLIB, a table with x and y or longitude and latitude, or a square table of distances."""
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
    if (count := int(parts["DIMENSION"])) < 2:
        raise source.error(say("A tour needs at least two cities."))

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
    rows = [row for row in table.rows if len(row[1]) > 1 or is_number(row[1][0])]
    for top, (_, cells) in enumerate(table.rows[:HEADER_WITHIN_ROWS]):
        for patterns, metric in AXES:
            columns = [
                next((n for n, cell in enumerate(cells) if re.search(each, cell.casefold())), None) for each in patterns
            ]
            if (
                None not in columns
                and not any(map(is_number, cells))
                and not (len(rows) > 2 and _distances(table, rows))
            ):
                return _headed(table, top, columns, metric)
    if len(rows) > 2 and (matrix := _distances(table, rows)):
        return matrix
    if (widths := {len(cells) for _, cells in rows}) not in ({2}, {3}) or not any(map(is_number, rows[0][1][-2:])):
        raise table.error(
            say("Head the columns x and y, or longitude and latitude; or give a square table of distances.")
        )
    return _placed(table, rows, [max(widths) - 2, max(widths) - 1], "plane", 0 if widths == {3} else None)


def _headed(table: Table, top: int, columns: list[Any], metric: str) -> tuple[Any, ...]:
    """The names are in a column with no repeats: one headed as such, or else of text."""
    header, rows = list(map(column_name, table.rows[top][1])), table.rows[top + 1 :]
    while rows and len(rows[-1][1]) == 1 and re.search("[:：。 ]", rows[-1][1][0]):  # Notes.
        rows = rows[:-1]
    if "z" in header:
        raise table.error(say("Each city needs a name and two coordinates, or a distance to every city."))
    others = {
        n: [cells[n] if n < len(cells) else "" for _, cells in rows] for n in range(len(header)) if n not in columns
    }
    usable = [
        n
        for n, cells in others.items()
        if all(cells)
        and len(set(cells)) == len(cells)
        and (header[n] in HEADINGS["place"] or not all(map(is_number, cells)))
    ]
    named = [n for n in others if header[n] in HEADINGS["place"]]
    return _placed(table, rows, columns, metric, next(reversed(usable or named), None))


def _placed(table: Table, rows: list[Any], columns: list[int], metric: str, named: int | None) -> tuple[Any, ...]:
    if rows and column_name(rows[-1][1][0]) in TOTALS:
        rows = rows[:-1]
    if len(rows) < 2:
        raise table.error(say("A tour needs at least two cities."))
    names: list[Any] = (
        list(range(1, len(rows) + 1)) if named is None else table.column(rows, named, say("A place's name"))
    )
    seen = set[Any]()
    for (line, _), name in zip(rows, names, strict=True):
        if name in seen:
            raise table.error(say("{name} is listed twice.", name=quoted(name)), line)
        seen.add(name)
    return _finite(table, rows, columns, say("A coordinate")), metric, names


def _finite(table: Table, rows: list[Any], columns: Sequence[int], what: Text) -> np.ndarray:
    found = np.transpose([table.numbers(rows, column, what) for column in columns])
    for row, column in np.argwhere(~(abs(found) < 1e100))[:1]:
        line, cells = rows[row]
        raise table.error(say("{value} is too large, or not a number.", value=quoted(cells[columns[column]])), line)
    return found


def _distances(table: Table, rows: list[Any]) -> tuple[Any, ...] | None:
    """Named along the top, down the side, both or neither. With both, a triangle and the diagonal may be left empty."""
    names = [cells[0] for _, cells in rows[1:]]
    if 2 * sum(len(cells) for _, cells in rows) < len(names) ** 2:  # Not even a triangle.
        return None
    top = rows[0][1][-len(names) :]
    across, down = (
        (top, names) if set(top) == set(names) else ([each.casefold() for each in own] for own in (top, names))
    )
    if sorted(across) == sorted(down):
        order = range(len(down)) if across == down else list(map(across.index, down))
        body = [(line, [cells[1 + n] if 1 + n < len(cells) else "" for n in order]) for line, cells in rows[1:]]
    else:
        has_top, has_side = len(rows[0][1]) == len(rows) - 1, len(rows[0][1]) == len(rows) + 1
        body = [(line, cells[has_side:]) for line, cells in rows[has_top:]]
        names = rows[0][1] if has_top else [cells[0] if has_side else str(n) for n, (_, cells) in enumerate(rows, 1)]
        if len(body) < 3 or not all(
            len(cells) == len(body) and not cells[n].strip("0.-") for n, (_, cells) in enumerate(body)
        ):
            return None
    filled = [
        (line, [cell if cell.strip("-—∞/") else "0" for cell in cells] + ["0"] * len(body)) for line, cells in body
    ]
    matrix = _finite(table, filled, range(len(body)), say("The cost"))
    is_given = np.array(
        [[n < len(cells) and bool(cells[n].strip("-—∞/")) for n in range(len(body))] for _, cells in body]
    )
    if len(gaps := np.argwhere(~(is_given | is_given.T | np.eye(len(body), dtype=bool)))):
        raise table.error(
            say("The distance from {a} to {b} is missing.", a=quoted(names[gaps[0, 0]]), b=quoted(names[gaps[0, 1]]))
        )
    return np.where(is_given, matrix, matrix.T), "matrix", names
