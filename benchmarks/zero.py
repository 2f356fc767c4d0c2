"""Learning to play: `python benchmarks/zero.py [section …]`. The runs are kept in the current folder, and go on."""

import os
import time

import numpy as np
import pyspiel
from harness import DATA, duration, main
from open_spiel.python.algorithms import mcts

from tuiyan import games, go, zero
from tuiyan.go.matches import play_match
from tuiyan.go.opponents import Ours, Program, gnu_go
from tuiyan.neural.deep.training import using_threads
from tuiyan.zero.players import self_play
from tuiyan.zero.senses import senses_for

MINUTES = float(os.environ.get("TUIYAN_MINUTES", 30))


def told(results):
    found = games.Match.of(results)
    low, high = found.interval
    return f"+{found.wins} ={found.draws} -{found.losses}, {found.score:.0%} ({low:.0%} to {high:.0%})"


def speed():
    """Connect Four self-play on one thread, beside OpenSpiel's Python MCTS with the same network, at 16 simulations"""
    game, inside, evaluate = games.ConnectFour(), [0.0], zero.Network.evaluate
    network = zero.Network.new(senses_for(game), 3, 48)

    def timed(network, planes):
        began, found = time.perf_counter(), evaluate(network, planes)
        inside[0] += time.perf_counter() - began
        return found

    class Theirs(mcts.Evaluator):
        last = None, None

        def look(self, state):
            if self.last[0] != state.history():
                sides = np.reshape(state.observation_tensor(), (3, 6, 7))[
                    [state.current_player(), 1 - state.current_player()], ::-1
                ]
                self.last = (
                    state.history(),
                    network.evaluate((255 * np.concatenate([sides, np.ones((1, 6, 7))])[None]).astype(np.uint8)),
                )
            return self.last[1]

        def evaluate(self, state):
            return self.look(state)[1][0] * np.array([1, -1]) * (1 - 2 * state.current_player())

        def prior(self, state):
            return [(move, self.look(state)[0][0, move]) for move in state.legal_actions()]

    with using_threads(1):
        self_play(game, network.described(), 2, 16, "gumbel", 0)
        zero.Network.evaluate, began = timed, time.perf_counter()
        count = len(self_play(game, network.described(), 128, 16, "gumbel", 0).planes)
        seconds, zero.Network.evaluate = time.perf_counter() - began, evaluate
        theirs = pyspiel.load_game("connect_four")
        bot = mcts.MCTSBot(theirs, 2, 17, Theirs(), solve=False, child_selection_fn=mcts.SearchNode.puct_value)
        began, played = time.perf_counter(), 0
        while played < 300:
            state = theirs.new_initial_state()
            while not state.is_terminal():
                state.apply_action(bot.step(state))
                played += 1
        rate = played / (time.perf_counter() - began)
    print(f"{count / seconds:.0f} positions a second against {rate:.0f}: {count / seconds / rate:.1f}x")
    print(f"inside the network: {inside[0] / seconds:.0%}")


def connect_four():
    """trained for TUIYAN_MINUTES (30); then, at 200 simulations, the test sets and a match"""
    game = games.ConnectFour()
    run = zero.train(game, 10**4, folder="connect4-run", time_limit=60 * MINUTES, opponents=())
    print(f"{len(run.generations) - 1} generations, {run.generations[-1].games:,} games")
    player = zero.Player(run.network, 200)
    for path in sorted((DATA / "connect4").glob("*L*_R*")):
        states, results = [], []
        for line in path.read_text().splitlines()[: 20 if "L1_R3" in path.name else 200]:
            state = game.after(line.split()[0])
            own = {move: -np.sign(games.alphabeta(game, game.play(state, move)).value) for move in game.moves(state)}
            if len(set(own.values())) > 1:
                states.append(state), results.append(own)
        kept = [
            own[move] == max(own.values()) for own, move in zip(results, player.search(game, states).moves, strict=True)
        ]
        print(f"{path.name}: keeps the result in {sum(kept)} of {len(kept)}", flush=True)
    print("against mcts:2000:", told(games.match(game, player, "mcts:2000", 60).results))


def imitation():
    """pro19; TUIYAN_POSITIONS (1,200,000) made the bundled network"""
    positions = int(os.environ.get("TUIYAN_POSITIONS", 1_200_000))
    found = zero.imitate(go.read_records(DATA / "go/pro19.tar.xz"), positions, checkpoint="go.checkpoint")
    found.model.save("go.safetensors")
    print(found.scores, duration(found.history.seconds))


class Timed(Ours):
    def choose(self, position):
        found = self.engine.analyse(position, 10**9, time_limit=0.25)
        return -1 if found.resigns else found.move


def engine():
    """with the bundled network, at a quarter of a second a move"""

    def guided(game, seed):
        return Timed(game, seed, rule=zero.Guided())

    def gnu(game, seed):
        return Program(game, [*gnu_go(), "--seed", str(seed)])

    with using_threads(1):
        for size, name, rival, count in ((19, "playouts", Timed, 16), (9, "GNU Go", gnu, 20), (19, "GNU Go", gnu, 4)):
            played = play_match(go.Go(size), guided, rival, count, threads=1)
            print(f"{size}x{size} against {name}:", told([each.result for each in played]), flush=True)


if __name__ == "__main__":
    main([speed, connect_four, imitation, engine])
