"""Minimax and alpha-beta: one loop, which differs only in whether it prunes.

    game      gives the moves, the end of the game and the scores
    path      the nodes from the root to the one in hand, each with its value, α, β and untried moves.
              It stands in for the textbook's recursion, so that the search can pause and be compiled.
    rules     when to prune, and what is known about a position without searching it
    table     the transposition table
    meter     counts the nodes and asks for pauses; after one, call the loop again to go on
    recorder  keeps the steps for the working. Each call reports the line above it.

This is the negamax form. Every value is for the side to move, so both players maximise, and a child's
value and window are negated on the way. The working turns them back into MAX's and MIN's.
"""

from typing import Any

from tuiyan.games.game import Game
from tuiyan.games.lookahead.path import AT_HORIZON, REPEATED
from tuiyan.games.lookahead.rules import Rules, back_up
from tuiyan.games.running import Meter


def alphabeta(game: Game, rules: Rules, path: Any, table: Any, meter: Meter, recorder: Any) -> bool:
    """Find the value of the path's root. Returns False for a pause."""
    root, ply = path.resume()
    while True:
        node, state = path.nodes[ply], path.state(ply)
        if node.is_new:
            if meter.is_due() or table.is_full() or path.is_full(ply):
                return path.pause(ply)
            meter.count()
            node.is_new, node.count = False, meter.done()
            if game.is_over(state):
                node.value = game.score(state)
                recorder.scored(ply)
            elif rules.can_repeat and path.is_repeated(ply):
                node.value, node.doubt = 0, REPEATED
                recorder.repeated(ply)
            elif node.depth == 0:
                node.value, node.doubt = game.evaluate(state), AT_HORIZON
                recorder.estimated(ply)
            elif rules.settles(game, table, state, node, ply == root):
                recorder.recalled(ply)
            else:
                rules.list_moves(game, table, path, state, node, ply == root)
                recorder.entered(ply)
        if node.untried:
            child = game.play(state, path.take_move(node))
            ply = path.descend(ply, child, -node.beta, -node.alpha)
            continue
        rules.remember(game, table, state, node, meter.done() - node.count)
        if ply == root:
            return True
        ply, parent = ply - 1, path.nodes[ply - 1]
        back_up(parent, -node.value, node.doubt)
        recorder.backed_up(ply)
        if rules.prunes(parent.value, parent.beta):
            recorder.pruned(ply)
            path.cut(parent)
        elif rules.narrows:
            parent.alpha = max(parent.alpha, parent.value)
