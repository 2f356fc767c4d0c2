"""Monte Carlo tree search: select, expand, simulate, back up.

    game       gives the moves, the end of the game and the rewards
    tree       the nodes, with their wins and visits, and the path that the simulation in hand has taken
    rule       scores a node's children: UCT, or PUCT
    evaluator  gives a leaf's reward: by a random playout, or later, with a batch of others
    meter      counts the simulations and asks for pauses; after one, call the loop again to go on
    recorder   keeps the steps for the working. Each call reports the line above it.

A reward is from 0 to 1, for the side to move. A node's wins are those of the side that moved into it.
"""

from typing import Any

from tuiyan.core.dice import Dice
from tuiyan.games.game import Game
from tuiyan.games.running import Meter
from tuiyan.games.sampling.evaluators import LATER
from tuiyan.games.sampling.tree import Tree


def mcts(game: Game, tree: Tree, rule: Any, evaluator: Any, dice: Dice, meter: Meter, recorder: Any) -> None:
    """Run simulations until it is time to pause, or the root's value is proven."""
    while not (meter.is_due() or tree.is_full() or tree.is_solved() or evaluator.is_full()):
        node, state = tree.begin()
        while tree.is_fully_expanded(node):
            node = tree.best_child(node, rule)  # 1. Select.
            recorder.selected(node)
            state = tree.descend(game, state, node)
        if evaluator.adds_one_child and tree.has_untried_move(node):
            node = tree.add_child(game, state, node, dice)  # 2. Expand.
            recorder.expanded(node)
            state = tree.descend(game, state, node)
        if tree.is_proven(node):
            reward = tree.proven_reward(node)
            recorder.knew(reward)
        else:
            reward = evaluator.reward(game, state, tree, dice, meter)  # 3. Simulate.
            recorder.simulated(reward)
        if reward != LATER:
            tree.back_up(reward)  # 4. Back up.
            recorder.backed_up()
            meter.count()
