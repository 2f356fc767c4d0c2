"""Names in a column, where one thing may have been typed in several ways."""

import collections
import itertools
import unicodedata
from collections.abc import Collection, Sequence

import numpy as np

SHORTEST_WORD = 3


def number_names(cells: Sequence[str], words: Collection[str] = ()) -> tuple[list[str], np.ndarray]:
    """The distinct names, as first spelled, and each cell's place among them.

    Full-width letters, doubled spaces and a final full stop make no difference. Nor does letter case,
    unless the file shows that it does: with short symbols such as S and s, or codes such as aBc and Abc.
    `words` are short, but are no symbols.
    """
    first_cell: dict[str, int] = {}
    firsts = np.fromiter(map(first_cell.setdefault, cells, range(len(cells))), np.int64, len(cells))
    keys = [name if name.isascii() and name.isalnum() else tidied(name) for name in first_cell]
    folded = list(map(str.casefold, keys))
    names, spelled_at = list(first_cell), np.fromiter(first_cell.values(), np.int64, len(first_cell))
    numbers = np.empty(len(cells), np.int64)
    if len(set(folded)) == len(names):
        numbers[spelled_at] = np.arange(len(names))
        return names, numbers[firsts]
    kept: dict[str, tuple[int, str]] = {}
    pairs = zip(keys if _case_matters(keys, folded, words) else folded, names, strict=True)
    numbers[spelled_at] = [kept.setdefault(key, (len(kept), name))[0] for key, name in pairs]
    return [name for _, name in kept.values()], numbers[firsts]


def spelled_alike(rows: Collection[Sequence[str]]) -> list[list[str]]:
    """The same rows, with each name as it was first spelled."""
    names, numbers = number_names([cell for row in rows for cell in row])
    spelled = map(names.__getitem__, numbers.tolist())
    return [list(itertools.islice(spelled, len(row))) for row in rows]


def tidied(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).split()).rstrip(".。") or name


def _case_matters(keys: list[str], folded: list[str], words: Collection[str]) -> bool:
    spellings = collections.defaultdict(set)
    for key, fold in zip(keys, folded, strict=True):
        spellings[fold].add(key)
    return any(
        sum(map(str.isalpha, fold)) < SHORTEST_WORD
        or sum(not (each.islower() or each.isupper() or each.istitle()) for each in group) > 1
        for fold, group in spellings.items()
        if len(group) > 1 and fold not in words
    )
