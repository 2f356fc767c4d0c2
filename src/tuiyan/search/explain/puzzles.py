"""Pictures of the sliding puzzle and of the river. Each shows the node in hand, then plays the solution."""

from tuiyan.core.language import listing, say
from tuiyan.search.explain.answers import DIRECTIONS
from tuiyan.search.explain.ledger import Visit
from tuiyan.search.explain.view import View
from tuiyan.search.problems.board import Tiles
from tuiyan.search.problems.puzzle import SlidingPuzzle
from tuiyan.search.problems.river import Bank, River
from tuiyan.search.result import Result
from tuiyan.working import Handle, Working
from tuiyan.working.palette import HIDDEN
from tuiyan.working.scenes import Board, Boards

MOST_BOARDS, MOST_PLAYED, MOST_PEOPLE = 100, 500, 10


class PuzzleView(View):
    def __init__(self, working: Working, puzzle: SlidingPuzzle, result: Result) -> None:
        self.working, self.puzzle = working, puzzle
        legend = (("open", say("misplaced")), ("path", say("at home")))
        boards = working.add_scene(Boards(say("Board"), legend))
        self._add(boards, puzzle.start, say("Start"), "start")
        self.now = self._add(boards, puzzle.start, say("Now")) if result.expanded else None
        self._add(boards, puzzle.goal, say("Goal"), "goal")

    def _add(self, boards: Boards, tiles: Tiles, caption: object, name: str = "") -> Board:
        board = boards.add(self.puzzle.rows, self.puzzle.columns, caption)
        self._show(board, tiles)
        for number, cell in enumerate(board.cells.values() if name else ()):
            cell.handle = Handle("click", f"{name} {number}")
        return board

    def _show(self, board: Board, tiles: Tiles) -> None:
        for cell, tile, home in zip(board.cells.values(), tiles, self.puzzle.goal, strict=True):
            cell.set("plain" if not tile else "path" if tile == home else "open", tile or "")

    def mark(self, visit: Visit, look: str) -> None:
        if look == "current" and self.now:
            self._show(self.now, self.puzzle.decode(visit.state))

    def solved(self, path: list[Visit], result: Result) -> None:
        if not self.now or len(result.actions) > MOST_PLAYED:
            return
        self._show(self.now, result.states[0])
        for number, (move, tiles) in enumerate(zip(result.actions, result.states[1:], strict=True), 1):
            self.working.add_step(
                say("Move {number}: the blank goes {direction}.", number=number, direction=DIRECTIONS[move])
            )
            self._show(self.now, tiles)
        if len(result.states) <= MOST_BOARDS:
            strip = self.working.add_scene(Boards(say("Solution")))
            moves = [listing((number, DIRECTIONS[move]), ". ") for number, move in enumerate(result.actions, 1)]
            for tiles, caption in zip(result.states, [say("Start"), *moves], strict=True):
                self._add(strip, tiles, caption).settle()


class RiverView(View):
    @staticmethod
    def fits(river: River) -> bool:
        return max(river.missionaries, river.cannibals) <= MOST_PEOPLE

    def __init__(self, working: Working, river: River) -> None:
        self.working, self.river = working, river
        legend = (("start", say("missionary")), ("goal", say("cannibal")), ("current", say("boat")))
        bank = max(river.missionaries, river.cannibals, 1)
        board = self.board = working.add_scene(Boards(say("River"), legend, {"water": "~"})).add(3, 2 * bank + 3, "")
        for (_, column), cell in board.cells.items():
            cell.set("water" if bank <= column < bank + 3 else "rough")
        # For each of M, C and B: the look, then the tokens on the left bank and on the right, nearest the water first.
        self.tokens = [
            (
                look,
                [board.add_token((row, bank - 1 - n + afloat), HIDDEN, text) for n in range(count)],
                [board.add_token((row, bank + 3 + n - afloat), HIDDEN, text) for n in range(count)],
            )
            for look, text, row, count, afloat in (
                ("start", "M", 0, river.missionaries, 0),
                ("goal", "C", 2, river.cannibals, 0),
                ("current", "B", 1, 1, 1),
            )
        ]
        self._show(river.start)

    def _show(self, state: Bank) -> None:
        self.board.caption.set(text=self.river.label(state))
        for (look, left, right), count in zip(self.tokens, state, strict=True):
            for place, (here, there) in enumerate(zip(left, right, strict=True)):
                here.set(look if place < count else HIDDEN)
                there.set(look if place < len(right) - count else HIDDEN)

    def mark(self, visit: Visit, look: str) -> None:
        if look == "current":
            self._show(visit.state)

    def solved(self, path: list[Visit], result: Result) -> None:
        self._show(result.states[0])
        for number, (action, state) in enumerate(zip(result.actions, result.states[1:], strict=True), 1):
            label = self.river.label(state)
            self.working.add_step(
                say("Crossing {number}: {action} gives {state}.", number=number, action=action, state=label)
            )
            self._show(state)
