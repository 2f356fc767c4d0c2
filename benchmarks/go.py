"""Go beside its peers: `python benchmarks/go.py [section …]`."""

import dataclasses
import itertools
import os
import re
import sys
import tempfile
import time

import pyspiel
from harness import COMMAND, DATA, duration, main, race, run_command, show
from sgfmill import sgf, sgf_moves

from tuiyan import games, go
from tuiyan.files import Source
from tuiyan.files.archives import members
from tuiyan.go.matches import play_match
from tuiyan.go.opponents import Ours, Program, gnu_go

PRO19, PRO9 = DATA / "go/pro19.tar.xz", DATA / "go/pro9.tar.xz"


def plain():
    """UCT with random playouts, on one thread, beside OpenSpiel's C++ MCTSBot; the time is for one simulation"""
    middles = {9: go.read_record(PRO9).final.before(20), 19: go.read_record(PRO19).final.before(100)}
    for size, count, is_empty in itertools.product((9, 13, 19), (1000, 10_000), (True, False)):
        if not is_empty and (size == 13 or count > 1000):
            continue
        game, theirs = go.Go(size), pyspiel.load_game("go", {"board_size": size, "komi": 7.5})
        position, state = (
            game.after([] if is_empty else [m for _, m in middles[size].turns]),
            theirs.new_initial_state(),
        )
        for _, move in position.turns:
            state.apply_action(move)

        def peer(theirs=theirs, count=count, state=state):
            return pyspiel.MCTSBot(theirs, pyspiel.RandomRolloutEvaluator(1, 0), 2.0, count, 4000, True, 0, False).step(
                state
            )

        def ours(game=game, position=position, count=count):
            return games.mcts(game, position, count, engine="compiled")

        times, found = race({"tuiyan": ours, "OpenSpiel": peer}, rounds=3 if count * size < 100_000 else 1)
        assert found["tuiyan"].simulations == count
        show(f"{size}x{size} after {len(position.turns)} moves, {count:,}", times, per=count)


def engine():
    """simulations a second with RAVE, priors and informed playouts"""
    for size, threads in itertools.product((9, 19), (1, 2)):
        game = go.Go(size)
        times, _ = race({"": lambda g=game, t=threads: go.Engine(g, 10_000, threads=t).analyse(g.start())}, rounds=3)
        print(f"{size}x{size}, {threads} threads: {10_000 / times['']:,.0f}")


def _against_gnu_go(size, count):
    played = []
    players = (
        lambda game, seed: Ours(game, seed, simulations=19_000),
        lambda game, seed: Program(game, [*gnu_go(), "--seed", str(seed)]),
    )
    for each in play_match(go.Go(size), *players, count, seed=1, threads=os.cpu_count()):
        print(each.number, each.result, each.record.details["RE"], each.disputed or "", file=sys.stderr, flush=True)
        played.append(each)
        with open(os.environ.get("TUIYAN_GAMES", os.devnull), "ab") as file:  # noqa: PTH123
            file.write(each.record.to_sgf())
    found = games.Match.of([0 if each.disputed else each.result for each in played])
    print(f"+{found.wins} -{found.losses}, {found.score:.1%} ({found.interval[0]:.1%} to {found.interval[1]:.1%})")
    print(f"disputed, and counted as lost: {sum(bool(each.disputed) for each in played)}")


def nine():
    """19,000 simulations a move against GNU Go level 10, komi 7.5, colours alternating"""
    _against_gnu_go(9, 60)


def thirteen():
    """the same on 13x13"""
    _against_gnu_go(13, 6)


def nineteen():
    """the same on 19x19"""
    _against_gnu_go(19, 2)


def records():
    """every game of pro19, read and replayed beside sgfmill; the final boards must agree"""
    spent, count, faults = {"tuiyan": 0.0, "sgfmill": 0.0}, 0, []
    for member, _ in members(Source.open(PRO19), (".sgf",)):
        began = time.perf_counter()
        record = go.read_record(member)
        middle = time.perf_counter()
        board, plays = sgf_moves.get_setup_and_moves(sgf.Sgf_game.from_bytes(member.data))
        ko = None
        for colour, point in plays[: len(record.final.turns)]:
            ko = board.play(*point, colour) if point else None
        spent["tuiyan"] += middle - began
        spent["sgfmill"] += time.perf_counter() - middle
        ours = go.records.replay(record.final)[0]
        assert ours.grid(ours.stones).tolist() == [[" bw".index(s or " ") for s in row] for row in board.board[::-1]]
        if len(plays) > len(record.final.turns):  # sgfmill must see the fault too, though it does not mind it.
            colour, point = plays[len(record.final.turns)]
            is_illegal = point == ko or board.get(*point) or (board.play(*point, colour), not board.get(*point))[1]
            assert is_illegal, member.name
        count, faults = count + 1, faults + [f"{member.name}: {record.fault}"] * bool(record.fault)
    show(f"{count:,} games", spent, per=count)
    print(*faults, sep="\n")


def counts():
    """`settle` beside the published margins, which are by Japanese rules, with the neutral points left open"""
    counted = (each for each in go.read_records(PRO19) if re.fullmatch(r"[BW]\+[\d.]+", each.details.get("RE", "")))
    errors = []
    for record in itertools.islice((each for each in counted if len(each.final.turns) > 230), 200, 400):
        margin = float(record.details["RE"][2:]) * (1 if record.winner == go.BLACK else -1)
        errors.append(abs(go.settle(record.game, record.final).lead - margin))
    print({f"within {limit}": sum(error <= limit for error in errors) / len(errors) for limit in (3, 12)})


def lookup():
    """the index of pro19"""
    with tempfile.TemporaryDirectory() as cache:
        for label in ("indexing", "command", "command"):
            began = time.perf_counter()
            run_command([*COMMAND, "go", "lookup", PRO19, "--moves", "Q16 D4"], TUIYAN_CACHE=cache)
            print(label, duration(time.perf_counter() - began))
        os.environ["TUIYAN_CACHE"] = cache
        index = go.Index.of(PRO19)
        del os.environ["TUIYAN_CACHE"]
    final = go.read_record(PRO19).final
    for ply in (0, 2, 10, 100):
        times, found = race({"": lambda ply=ply: index.lookup(final.before(ply))})
        print(f"after {ply} moves: {found[''].total.games:,} games in {duration(times[''])}")


def weights():
    """how the bundled weights are made: every eighth game of pro19, and pro9 three times over"""
    large = [dataclasses.replace(each, tree=None) for each in itertools.islice(go.read_records(PRO19), 0, None, 8)]
    learned = go.learn_weights(large + 3 * list(go.read_records(PRO9)))
    print("the same as the bundled ones:", abs(learned.weights.values - go.Weights.bundled().values).max() < 1e-3)
    learned.weights.save("weights.safetensors")


if __name__ == "__main__":
    main([plain, engine, records, counts, lookup, nine, thirteen, nineteen, weights])
