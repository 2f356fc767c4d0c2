"""A cube's stickers, and its pieces. Faces go U R F D L B, each row by row as in the usual net.

Moves go U, U2, U', R, … All follows from where each sticker lies in space.
"""

import collections
import functools
import itertools
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import Text, listing, say

FACES = "URFDLB"
MOVES = [face + turn for face in FACES for turn in ("", "2", "'")]
NORMALS = np.array([(0, 1, 0), (1, 0, 0), (0, 0, 1), (0, -1, 0), (-1, 0, 0), (0, 0, -1)])
DOWNS = np.array([(0, 0, 1), (0, -1, 0), (0, -1, 0), (0, 0, -1), (0, -1, 0), (0, -1, 0)])  # In the net.
HOMES = np.array(
    [
        normal + row * down + column * np.cross(normal, down)
        for normal, down in zip(NORMALS, DOWNS, strict=True)
        for row in (-1, 0, 1)
        for column in (-1, 0, 1)
    ]
)
SOLVED = np.arange(54) // 9
AT_CORNERS = np.flatnonzero(abs(HOMES).sum(axis=1) == 3)  # The stickers that a 2×2×2 has.
MOST_MOVES = 10_000


def _slots(names: str) -> np.ndarray:
    """Each piece's stickers, in the order of its name."""
    faces = [list(map(FACES.index, name)) for name in names.split()]
    return np.array(
        [
            [
                next(n for n in range(9 * face, 9 * face + 9) if (HOMES[n] == NORMALS[each].sum(axis=0)).all())
                for face in each
            ]
            for each in faces
        ]
    )


# A corner's faces go clockwise. The last corner is the one that U, R and F leave alone; the last four edges are the
# middle slice.
CORNERS, EDGES = _slots("URF UFL ULB UBR DFR DLF DRB DBL"), _slots("UR UF UL UB DR DF DL DB FR FL BL BR")


@functools.cache
def turns() -> np.ndarray:
    """For each move, where each sticker comes from."""
    points, found = 2 * HOMES + NORMALS[SOLVED], []
    places = {tuple(point): n for n, point in enumerate(points.tolist())}
    for normal in NORMALS:
        before = np.where(
            (HOMES @ normal == 1)[:, None], np.outer(points @ normal, normal) + np.cross(normal, points), points
        )
        quarter = np.array([places[tuple(point)] for point in before.tolist()])
        found += [quarter, quarter[quarter], quarter[quarter][quarter]]
    return np.array(found)


def after(stickers: np.ndarray, moves: Iterable[int]) -> np.ndarray:
    return functools.reduce(lambda now, move: now[turns()[move]], moves, stickers)


def read_moves(text: str) -> list[int]:
    tidy = unicodedata.normalize("NFKC", re.sub("[’‘′`´]", "'", text))
    tidy = tidy.upper() if tidy.islower() else tidy  # Beside capitals, a small letter would mean two layers.
    if stray := re.search(r"[^\s,;.()、]", re.sub("[URFDLB](?:2'?|'2|['13i])?", " ", tidy)):
        raise InputError(
            say("{value} is not a move. Use U, R, F, D, L and B, with ' or 2 after.", value=quoted(stray[0])),
            "scramble",
        )
    found = [
        3 * FACES.index(face) + (1 if "2" in turn else 2 * (turn in ("'", "3", "i")))
        for face, turn in re.findall("([URFDLB])(2'?|'2|['13i])?", tidy)
    ]
    if len(found) > MOST_MOVES:
        raise InputError(say("A scramble may have at most {most:,} moves.", most=MOST_MOVES), "scramble")
    return found


def read_faces(text: str) -> tuple[np.ndarray, int]:
    """Any six symbols will do. A 2×2×2 is given the edges and centres of a solved cube. Returns its size too."""
    words = re.findall(r"[^\s,;/|、]+", unicodedata.normalize("NFKC", text).casefold().replace("色", ""))
    symbols = words if len(words) in (24, 54) else list("".join(words))
    if len(symbols) not in (24, 54):
        raise InputError(say("A cube has 54 stickers, or 24, but there are {count}.", count=len(symbols)), "faces")
    counts = collections.Counter(symbols)
    if set(counts.values()) != {len(symbols) // 6}:
        raise InputError(
            say(
                "Each of six colours must appear {each} times, but the counts are {counts}.",
                each=len(symbols) // 6,
                counts=listing(f"{name} {count}" for name, count in counts.most_common(12)),
            ),
            "faces",
        )
    colours = np.unique(symbols, return_inverse=True)[1]
    if len(symbols) == 24:
        (stickers := SOLVED.copy())[AT_CORNERS] = colours
        return held_still(stickers), 2
    if len(set(colours[4::9])) < 6:
        raise InputError(say("Two centres have the same colour."), "faces")
    return np.argsort(colours[4::9])[colours], 3


def held_still(stickers: np.ndarray) -> np.ndarray:
    """A 2×2×2 has no centres, so its faces are named after the corner at DBL. Opposite colours share no corner."""
    corners, faces = stickers[CORNERS].tolist(), dict[int, int]()
    for colour, face in zip(corners[-1], SOLVED[CORNERS[-1]].tolist(), strict=True):
        opposite = set(range(6)).difference(*(each for each in corners if colour in each))
        faces |= {colour: face} | dict.fromkeys(opposite, face - 3)
    if sorted(faces.values()) != list(range(6)):
        raise InputError(
            say("These colours do not make the eight corners of a cube. Check the order of the stickers."), "faces"
        )
    (named := SOLVED.copy())[AT_CORNERS] = [faces[colour] for colour in stickers[AT_CORNERS].tolist()]
    return named


class Pieces(NamedTuple):
    """Which piece is in each slot, and how far it is turned."""

    corners: np.ndarray
    twists: np.ndarray
    edges: np.ndarray
    flips: np.ndarray


def pieces_of(stickers: np.ndarray) -> Pieces:
    found: list[np.ndarray] = []
    for slots in (CORNERS, EDGES):
        known = {
            (*colours[-turn:], *colours[:-turn]): (piece, turn)
            for piece, colours in enumerate(SOLVED[slots].tolist())
            for turn in range(slots.shape[1])
        }
        seen = [known.get(tuple(colours)) for colours in stickers[slots].tolist()]
        kinds = [each and each[0] for each in seen]
        if (odd := next((n for n, kind in enumerate(kinds) if kind is None or kind in kinds[:n]), None)) is not None:
            name = "".join(FACES[face] for face in SOLVED[slots[odd]])
            raise InputError(
                say(
                    "The piece at {place} has colours that no piece has, or is there twice. Check its stickers.",
                    place=name,
                ),
                "faces",
            )
        found += list(np.array(seen).T)
    return Pieces(*found)


def _swaps(order: Sequence[int]) -> int:
    return sum(a > b for a, b in itertools.combinations(order, 2))


def faults(pieces: Pieces, size: int) -> list[Text]:
    """Why no moves can solve it. Every move keeps these three sums."""
    twist, flip, swaps = (
        int(pieces.twists.sum()),
        int(pieces.flips.sum()),
        (_swaps(pieces.corners.tolist()), _swaps(pieces.edges.tolist())),
    )
    return [
        *[
            say(
                "A corner is twisted: the twists add up to {total}, and every move keeps that a multiple of 3.",
                total=twist,
            )
        ]
        * bool(twist % 3),
        *[say("An edge is flipped: the flips add up to {total}, and every move keeps that even.", total=flip)]
        * (flip % 2),
        *[
            say(
                "Two pieces are swapped: the corners have {corners} inversions and the edges "
                "{edges}, and every move keeps their sum even.",
                corners=swaps[0],
                edges=swaps[1],
            )
        ]
        * (size == 3 and sum(swaps) % 2),
    ]
