"""The files of the 9th DIMACS Implementation Challenge: `.gr` arcs and `.co` coordinates."""

import io
import itertools
import re

import numpy as np

from tuiyan.core.errors import quoted
from tuiyan.core.language import say
from tuiyan.files import Source
from tuiyan.search.problems.network import Network, bad_cost

RECORD = np.dtype([("kind", "U2"), ("id", "i8"), ("x", "f8"), ("y", "f8")])
NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?"


def is_dimacs(source: Source, kind: str) -> bool:
    """`kind` is the letter that begins a record: "a" for arcs, "v" for coordinates."""
    if source.data.startswith(b"PK") or source.suffix in (".csv", ".tsv", ".xls"):
        return False
    shape = rf"(?im)^[ \t]*(p[ \t]+(sp|aux)[ \t]|{kind}([ \t]+{NUMBER}){{3}}[ \t]*$)"
    return source.suffix in (".gr", ".co") or bool(re.search(shape, source.text[:65536]))


def read_arcs(source: Source) -> Network:
    records = _records(source, "a")
    tails, heads, costs = records["id"], records["x"].astype(np.int64), records["y"]
    if len(bad := np.flatnonzero(~((costs >= 0) & (costs < np.inf)))):
        raise source.error(bad_cost(tails[bad[0]], heads[bad[0]], costs[bad[0]]).message, _line_of(source, bad[0]))
    low, high = int(min(tails.min(), heads.min())), int(max(tails.max(), heads.max()))
    if declared := re.search(r"(?im)^[ \t]*p[ \t]+sp[ \t]+(\d{1,18})[ \t]+(\d{1,18})", source.text[:65536]):
        if int(declared[2]) > len(costs):
            message = say(
                "The file declares {declared} arcs but holds {count}. Is it cut short?",
                declared=declared[2],
                count=len(costs),
            )
            raise source.error(message)
        low = min(low, 1)
        high = max(high, low + int(declared[1]) - 1)
    if high - low > 4 * len(costs) + 1_000_000:  # Scattered numbers, such as OpenStreetMap's.
        names, numbers = np.unique(np.append(tails, heads), return_inverse=True)
        tails, heads = np.split(numbers, 2)
        return Network.from_arcs(tails, heads, costs, names.tolist(), directed=True).with_exact_decimals()
    return Network.from_arcs(tails - low, heads - low, costs, range(low, high + 1), directed=True).with_exact_decimals()


def read_points(source: Source) -> dict[int, list[float]]:
    records = _records(source, "v")
    return dict(zip(records["id"].tolist(), np.stack([records["x"], records["y"]], 1).tolist(), strict=True))


def _records(source: Source, kind: str) -> np.ndarray:
    body = re.sub(r"\n[ \t]*[cpCP#].*", "\n", "\n" + source.text)
    if not body.strip():
        raise source.error(say("The file is empty."))
    try:
        records = np.loadtxt(io.StringIO(body), RECORD, comments=None, ndmin=1)
        is_whole = kind != "a" or bool(((records["x"] == np.floor(records["x"])) & (abs(records["x"]) < 2**53)).all())
        if is_whole and ((records["kind"] == kind) | (records["kind"] == kind.upper())).all():
            return records
    except ValueError:
        pass
    second = r"\d{1,15}" if kind == "a" else NUMBER
    shape = re.compile(rf"\s*({kind}\s+\d{{1,15}}\s+{second}\s+{NUMBER}\s*)?", re.IGNORECASE | re.ASCII)
    line, text = next(((n, text) for n, text in enumerate(body.split("\n")) if not shape.fullmatch(text)), (None, ""))
    raise source.error(
        say("Expected {kind} and three numbers, not {text}.", kind=quoted(kind), text=quoted(text)), line
    )


def _line_of(source: Source, record: int) -> int:
    lines = (number for number, text in enumerate(source.text.split("\n"), 1) if text.lstrip()[:1] in ("a", "A"))
    return next(itertools.islice(lines, record, None))
