"""Game records in SGF. sgfmill does the grammar; here is what the properties mean, as servers really write them."""

import codecs
import contextlib
import os
import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from sgfmill import sgf_grammar, sgf_properties

from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import Text, say
from tuiyan.core.loops import Loop, should_compile
from tuiyan.core.native import with_memoryviews
from tuiyan.core.progress import report
from tuiyan.core.storage import write_for_user
from tuiyan.files.archives import members
from tuiyan.files.source import PathOrSource, Source
from tuiyan.go.board import BLACK, WHITE, Board, other
from tuiyan.go.game import MOST_TURNS, Go
from tuiyan.go.position import LARGEST, SMALLEST, Position, Turn

Node = dict[str, list[bytes]]
SUFFIXES = (".sgf", ".sgfs")
DETAILS = ("PB", "PW", "BR", "WR", "RE", "DT", "EV", "GN", "PC", "RU")
WIDER = {"gb2312": "gb18030", "gbk": "gb18030", "big5": "cp950", "shift_jis": "cp932", "euc_kr": "cp949"}
SIDES = {"B": BLACK, "W": WHITE}
STEPS_A_MOVE = 30


@dataclass(frozen=True)
class Record:
    """A game's main line, as read from SGF or made by `record_of`."""

    game: Go
    """Its size, komi, handicap and rules."""
    final: Position
    """The last position, whose `turns` are the moves."""
    details: Mapping[str, str] = field(default_factory=dict)
    """The text of PB, PW, BR, WR, RE, DT, EV, GN, PC and RU, where given."""
    name: str = ""
    """Of its file."""
    fault: Text | None = None
    """Why the moves stop before the file's do, if they do."""
    remark: Text | None = None
    """Why the details may be illegible."""
    tree: Any = field(default=None, repr=False, compare=False)
    """All that was read, variations and comments too."""

    @property
    def winner(self) -> int | None:
        """BLACK or WHITE, by RE. None for a draw, or if it does not say."""
        result = unicodedata.normalize("NFKC", self.details.get("RE", "")).strip().upper()
        named = re.match(r"(B|W)(?:LACK|HITE)?\b(.*)", result) or re.search(r"([黑黒白])([^黑黒白]*)$", result)
        if not named:
            return None
        colour = BLACK if named[1] in "B黑黒" else WHITE
        if re.search(r"^$|^\s*\+|\bW[IO]NS?\b|[胜勝赢贏]", named[2]):
            return colour
        return other(colour) if re.search(r"RESIGN|LOS[ET]|FORFEIT|[负負输輸]", named[2]) else None

    def whole_tree(self) -> Any:
        """A copy that may be added to, in which each node is a tree of its own."""
        root = sgf_grammar.Coarse_game_tree()
        waiting = [(self.tree or self._new_tree(), root)]
        while waiting:
            tree, above = waiting.pop()
            for node in tree.sequence:
                # sgfmill writes properties in order of name, which would swap a W and a B that share a node.
                later = [key for key in node if key in SIDES][1:]
                above = add_node(above, {key: values for key, values in node.items() if key not in later})
                above = add_node(above, {later[0]: node[later[0]]}) if later else above
            waiting += [(child, above) for child in reversed(tree.children)]
        root.children[0].sequence[0] |= {"FF": [b"4"], "GM": [b"1"], "CA": [b"UTF-8"], "KM": [b"%g" % self.game.komi]}
        return root.children[0]

    def _new_tree(self) -> Any:
        game, final = self.game, self.final
        texts = {"SZ": game.size, "RU": "NZ" if game.suicide else "Chinese", **self.details}
        texts |= {"HA": game.handicap} if game.handicap else {}
        root = {key: [escaped(str(text))] for key, text in texts.items()}
        for key, stones in (("AB", final.black), ("AW", final.white)):
            root |= {key: [spelled(move, game.size) for move in stones]} if stones else {}
        root |= {"PL": [b"W"]} if final.before(0).mover == WHITE else {}
        tree = sgf_grammar.Coarse_game_tree()
        tree.sequence = [root, *(node_of(turn, game.size) for turn in final.turns)]
        return tree

    def to_sgf(self) -> bytes:
        """In UTF-8, with any variations and comments that were read."""
        return serialised(self.whole_tree())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write it as SGF, replacing any file at `path`."""
        write_for_user(path, self.to_sgf())


def escaped(text: str) -> bytes:
    return sgf_grammar.escape_text(text.encode(errors="replace"))


def spelled(move: int, size: int) -> bytes:
    return bytes([97 + move % size, 97 + move // size]) if move < size * size else b""


def node_of(turn: Turn, size: int) -> Node:
    return {"B" if turn[0] == BLACK else "W": [spelled(turn[1], size)]}


def add_node(above: Any, node: Node) -> Any:
    above.children.append(tree := sgf_grammar.Coarse_game_tree())
    tree.sequence = [node]
    return tree


def serialised(tree: Any) -> bytes:
    """Of a `whole_tree`, which it uses up."""
    waiting = [tree]
    while waiting:
        part = waiting.pop()
        while len(part.children) == 1:
            part.sequence += part.children[0].sequence
            part.children = part.children[0].children
        waiting += part.children
    return sgf_grammar.serialise_game_tree(tree)


def read_record(path: PathOrSource, number: int = 1) -> Record:
    """One game of a file or archive: by default, the first."""
    count = 0
    for count, record in enumerate(read_records(Source.open(path)), 1):
        if count == number:
            return record
    raise InputError(say("There is no game {number}: the last is {count}.", number=number, count=count), "number")


def read_records(path: PathOrSource, skipped: list[InputError] | None = None) -> Iterator[Record]:
    """Every game in a file, folder or archive. If `skipped` is given, what cannot be read is added to it."""
    source, count = Source.open(path, may_be_folder=True), 0
    faults = [] if skipped is None else skipped

    @contextlib.contextmanager
    def noting_faults(member: Source) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            faults.append(member.error(error.message))
            if skipped is None:
                raise faults[-1] from None

    for member, share in members(source, SUFFIXES):
        trees, remark = list[Any](), None
        with noting_faults(member):
            trees, remark = _parse(member)
        for tree in trees:
            record = None
            with noting_faults(member):
                record = _record(tree, member.name, remark)
            if record:
                count += 1
                if count % 100 == 0:
                    report(say("{count:,} games read", count=count), share)
                yield record
    if not count:
        raise faults[0] if faults else source.error(say("It holds no SGF files."))


def _text(source: Source) -> tuple[str, Text | None]:
    """CA names the encoding, but editors save in UTF-8 and leave it as it was. Fox writes UTF-8, with bytes lost."""
    with contextlib.suppress(UnicodeDecodeError):
        return source.data.decode("utf-8-sig"), None
    found = re.search(rb"(?<![A-Z])CA\s*\[\s*([\w-]{1,30})\s*\]", source.data)
    declared = "utf-8" if b"AP[foxwq]" in source.data else found and found[1].decode()
    if not declared or (
        found and re.fullmatch("(?i)utf-?8|iso-8859-1", declared)
    ):  # These two are often mere defaults.
        guessed = say(
            "The file does not say how it is encoded. If its names are garbled, add a CA such as CA[Shift_JIS]."
        )
        return Source("", source.data).text, guessed
    try:
        name = codecs.lookup(declared).name
        text = source.data.decode(WIDER.get(name, name), "replace")
    except (LookupError, UnicodeError):
        raise InputError(say("CA names an unknown encoding, {name}.", name=quoted(declared))) from None
    damaged = say("Some bytes of the file are not valid {encoding}, and show as question marks.", encoding=declared)
    return re.sub("\ufffd[?\ufffd]*", "?", text), damaged if "\ufffd" in text else None


def _parse(source: Source) -> tuple[list[Any], Text | None]:
    """Trees, with an error for each that is damaged.

    Decoded first: in GBK, Big5 and Shift-JIS, half of a character may look like a bracket."""
    text, remark = _text(source)
    if not re.search(r"\(\s*;", text):
        raise InputError(say('This is not standard SGF: no game begins with "(;".'))
    data = text.encode(errors="replace")  # Some codecs that CA may name give lone surrogates.
    with contextlib.suppress(ValueError):
        return sgf_grammar.parse_sgf_collection(data), remark
    trees, start = [], 0
    while end := sgf_grammar.tokenise(data, start)[1]:  # One damaged game must not cost the others.
        try:
            trees.append(sgf_grammar.parse_sgf_game(data[start:end]))
        except ValueError as error:
            message = say("Game {number} is damaged or cut short ({cause}).", number=len(trees) + 1, cause=str(error))
            trees.append(InputError(message))
        start = end
    return trees, remark


def _record(tree: Any, name: str, remark: Text | None) -> Record:
    if isinstance(tree, InputError):
        raise tree
    nodes = list(sgf_grammar.main_sequence_iter(tree))
    if any(node.keys() == {""} for node in nodes):
        raise InputError(say("SGF's properties must be written in capitals, as in B[dd]."))
    first = next((place for place, node in enumerate(nodes) if "B" in node or "W" in node), len(nodes))
    root = {key: values for node in reversed(nodes[: first + 1]) for key, values in node.items()}

    def text(key: str, default: str = "") -> str:
        return sgf_grammar.simpletext_value(root[key][0]).decode().strip() or default if key in root else default

    if text("GM", "1") != "1":
        raise InputError(say("GM[{kind}] is not a game of Go.", kind=text("GM")[:20]))
    size = _size(text("SZ", "19"))
    suicide = bool(re.match(r"(?i)nz|new zealand|goe|ing|tromp", text("RU")))
    handicap = int(text("HA")) if re.fullmatch("[0-9]{1,2}", text("HA")) else 0
    game = Go(size, _komi(text("KM", "0")), min(handicap, size * size - 1), superko="simple", suicide=suicide)
    turns, fault = _turns(nodes[first:], size)
    black, white = _set_up(nodes[: first + 1], size)
    mover = SIDES.get(text("PL").upper(), WHITE if handicap > 1 and black else BLACK)
    final = Position(size, black, white, turns, other(turns[-1][0]) if turns else mover, "simple", suicide)
    if (legal := replay(final)[1]) < len(turns):
        final = final.before(legal)
        fault = final.illegal(turns[legal][1], turns[legal][0])
    details = {key: text(key) for key in DETAILS if text(key)}
    return Record(game, final, details, name, fault, remark, tree)


def _size(text: str) -> int:
    found = re.fullmatch(r"([0-9]{1,2})(\s*:\s*\1)?", text)
    if not found or not SMALLEST <= int(found[1]) <= LARGEST:
        raise InputError(say("The board must be square, from 5 to 19 lines, not {size}.", size=quoted(text)))
    return int(found[1])


def _komi(text: str) -> float:
    """Chinese servers give it in stones, each worth two points, and Fox in hundredths: 3.75 and 375 mean 7.5."""
    plain = unicodedata.normalize("NFKC", text[:100]).replace(",", ".")
    found = re.search(r"([-+]?(?:\d{1,3}(?:\.\d*)?|\.\d+))(?!\d)(?:[又 ]+(\d)[/⁄]([1-9]))?", plain, re.ASCII)
    if not found or re.search(r"[0-9]", plain[: found.start()] + plain[found.end() :]):
        raise InputError(say("The komi, {komi}, is not a number.", komi=quoted(text)))
    komi = float(found[1]) + 0.5 * ("半" in plain) + (int(found[2]) / int(found[3]) if found[2] else 0)
    komi = komi / 100 if abs(komi) >= 150 and komi % 25 == 0 else komi
    return 2 * komi if komi % 0.5 == 0.25 or "子" in plain else komi


def _set_up(nodes: list[Node], size: int) -> tuple[tuple[int, ...], ...]:
    stones: dict[int, str] = {}
    for node in nodes:
        for key in (key for key in ("AE", "AB", "AW") if key in node):
            values = list({value.strip().lower() for value in node[key]} - {b""})
            try:
                points = sgf_properties.interpret_point_list(values, sgf_properties.Presenter(size, "UTF-8"))
            except ValueError:
                raise InputError(say("{name} has a point that is not on the board.", name=key)) from None
            stones |= {(size - 1 - row) * size + column: key for row, column in points}
    return tuple(tuple(sorted(move for move in stones if stones[move] == key)) for key in ("AB", "AW"))


_MOVES = {
    size: {spelled(move, size): move for move in range(size * size + 1)} | dict.fromkeys((b"tt", b"pass"), size * size)
    for size in range(SMALLEST, LARGEST + 1)
}


def _turns(nodes: list[Node], size: int) -> tuple[tuple[Turn, ...], Text | None]:
    turns: list[Turn] = []
    for node in nodes:
        if turns and ("AB" in node or "AW" in node or "AE" in node):
            return tuple(turns), say("After move {number}, stones are added or removed by hand.", number=len(turns))
        for key, values in node.items():
            for value in values if key in SIDES else ():
                if (move := _MOVES[size].get(value.strip().lower())) is None:
                    point = quoted(value.decode())
                    return tuple(turns), say(
                        "Move {number}, {move}, is not on the board.", number=len(turns) + 1, move=point
                    )
                if len(turns) == MOST_TURNS:
                    return tuple(turns), say("A game may have at most {most:,} moves.", most=MOST_TURNS)
                turns.append((SIDES[key], move))
    return tuple(turns), None


def replay(position: Position) -> tuple[Board, int]:
    """The board after all of its turns that are legal, and their number."""
    board, turns = position.set_up(len(position.turns)), position.turns
    if should_compile("auto", "go replay", STEPS_A_MOVE * len(turns)):
        flat = np.fromiter((number for turn in turns for number in turn), np.int64, 2 * len(turns))
        return board, Loop(play_while_legal, True, board, flat.reshape(-1, 2))()
    return board, play_while_legal(with_memoryviews(board), turns)


def play_while_legal(board: Board, turns: Any) -> int:
    for ply in range(len(turns)):
        colour, point = turns[ply][0], int(board.point_of[turns[ply][1]])
        if not board.is_legal(point, colour):
            return ply
        board.play(point, colour)
    return len(turns)


def record_of(game: Go, final: Position, **details: str) -> Record:
    """For saving a game that was played: `record_of(game, position, PB="Ann", RE="B+R").save(path)`."""
    game.check(final)
    return Record(game, replace(final), details)
