"""The working of learning to play: the Elo curve, the policy as a heat map, and what the search adds to it."""

import math
from collections.abc import Sequence
from typing import Any

from tuiyan.core.language import Text, say, sentences
from tuiyan.games.explain.names import Names
from tuiyan.games.explain.positions import picture_for
from tuiyan.games.game import Game, State
from tuiyan.games.matches import elo
from tuiyan.go.explain.games import replayed
from tuiyan.go.explain.goban import Goban, named
from tuiyan.go.game import Go
from tuiyan.go.position import COLOURS, Position
from tuiyan.neural.deep.models import Trained
from tuiyan.neural.explain.classifiers import add_curves, notes_on
from tuiyan.working import Table, Working, formula
from tuiyan.working.figures import checkpoints, curves, percent, short
from tuiyan.working.palette import heat
from tuiyan.zero.network import Network
from tuiyan.zero.runs import Run

SHOWN, FAINT = 8, 0.005
HEAT_LEGEND = ((heat(1), say("likely")), (heat(0.2), say("unlikely")))


def opinion(network: Network, game: Game, state: State) -> tuple[dict[Any, float], float]:
    """The policy over the legal moves, likeliest first, and the mover's chance of winning."""
    senses = network.senses(game)
    priors, values = network.evaluate(senses.planes([state]))
    legal = sorted(senses.game.moves(state), key=lambda move: -priors[0, move])
    total = max(priors[0, legal].sum(), 1e-300)
    return {senses.own_move(move): float(priors[0, move] / total) for move in legal}, float(values[0] + 1) / 2


def show_heat(goban: Goban, policy: dict[int, float]) -> None:
    highest = max(policy.values()) or 1
    for move, share in policy.items():
        if share > FAINT:
            goban.note(move, f"{100 * share:.0f}", heat(0.15 + 0.85 * math.sqrt(share / highest)))


def explain_policy(network: Network, game: Go, position: Position, record: bool) -> tuple[Working, dict[str, Any]]:
    working, (policy, value) = Working(say("The policy")), opinion(network, game, position)
    goban = working.add_scene(Goban(game.size, HEAT_LEGEND))
    replayed(working, goban, position, record)
    best = next(iter(policy))
    sentence = sentences(
        say(
            "The policy's first choice is {move}, at {share}.", move=named(best, game.size), share=percent(policy[best])
        ),
        say(
            "With no search at all, the network gives {side} a {share} chance of winning.",
            side=COLOURS[position.mover],
            share=percent(value),
        ),
    )
    working.add_step(sentence)
    goban.show(position)
    goban.offer(() if game.is_over(position) else policy)
    show_heat(goban, policy)
    rows = [[named(move, game.size), percent(share)] for move, share in list(policy.items())[:SHOWN]]
    working.answer = [sentence, Table(say("The policy"), [say("Move"), say("Probability")], rows)]
    return working, {"value": value, "policy": {game.name(position, move): share for move, share in policy.items()}}


def explain_imitation(found: Trained, example: Position) -> Working:
    working, history, scores = Working(say("Learning from records")), found.history, found.scores
    working.conventions = [say("One game in 20 is kept for the test. Each position is turned or mirrored at random.")]
    add_curves(working, say("Moves predicted"), "%", {None: [100 * score for score in history.scores]})
    goban = working.add_scene(Goban(example.size, HEAT_LEGEND))
    goban.show(example)
    show_heat(goban, opinion(found.model, Go(example.size), example)[0])
    sentence = say(
        "From {count:,} games, the policy learns the move that was played, and the value learns who won.",
        count=scores["games"],
    )
    working.add_step(sentence, formula(r"L = -\ln p(a) - 0.3 [z \ln v + (1 - z) \ln(1 - v)]"))
    for epoch in checkpoints(len(history.scores), 20):
        working.add_step(
            say(
                "Epoch {number}: in unseen games, the likeliest move is the one played {share:.1%} of the time.",
                number=epoch,
                share=history.scores[epoch - 1],
            )
        )
    working.answer = [
        say("In unseen games it predicts {share:.1%} of the moves.", share=scores["moves"]),
        *notes_on(history),
    ]
    working.answer += (
        [say("It names the winner in {share:.1%} of their positions.", share=scores["winners"])]
        if "winners" in scores
        else []
    )
    return working


def explain_improvement(found: Trained) -> Working:
    working, shares = Working(say("Policy gradient")), found.history.scores
    if shares:
        axes, line = (say("Number of updates"), "%"), (None, [100 * share for share in shares])
        working.add_scene(curves(say("Games won from its earlier self"), axes, range(len(shares)), [line], [0, 100]))
    sentence = say("Each move is made likelier by how much better its game went than the value expected.")
    working.add_step(sentence, formula(r"\Delta \theta = \eta (z - v) \nabla \ln p(a)"))
    for update in checkpoints(len(shares), 20):
        working.add_step(
            say(
                "Before update {number}, it wins {share} of its games.",
                number=update,
                share=percent(shares[update - 1]),
            )
        )
    working.answer = [
        say(
            "In the last games it won {share} from the network that it began as.", share=percent(found.scores["share"])
        ),
        *notes_on(found.history),
    ]
    return working


def _rating(results: Sequence[float]) -> float:
    """With one draw added, so that a clean sweep is still a number."""
    return elo((sum(results) + 0.5) / (len(results) + 1))


def explain_run(game: Game, run: Run) -> Working:
    working, generations, state = Working(say("Learning by self-play")), run.generations, game.start()
    opponents, numbers = list(generations[0].results), range(len(generations))
    working.conventions = [
        say("The policy learns what the search made of it, and the value learns how the games ended."),
        say("Each generation plays 20 games against each opponent, so its Elo is good to about ±150."),
    ]
    if opponents:
        lines = [(name, [_rating(each.results[name]) for each in generations]) for name in opponents]
        working.add_scene(curves(say("Elo over each opponent"), (say("Generation"), "Elo"), numbers, lines, floor=[0]))
    picture, names = picture_for(working, game, state), Names(game)
    table = working.add_table(say("Generations"), ["#", say("Games played"), say("Loss"), *opponents])
    for number in [0, *checkpoints(len(generations) - 1)]:
        each = generations[number]
        policy, value = opinion(each.network, game, state)
        best = next(iter(policy))
        sentence = say(
            "Generation {number}, after {games:,} games, opens with {move} and expects to score {share}.",
            number=number,
            games=each.games,
            move=names.move(state, best),
            share=percent(value),
        )
        working.add_step(sentence)
        for move, share in policy.items():
            picture.write(state, move, f"{share:.0%}", move == best)
        tallies = (f"+{found.wins} ={found.draws} −{found.losses}" for found in map(each.match, opponents))
        table.add_row([number, each.games, "–" if each.loss is None else short(each.loss), *tallies])
    working.answer = [working.steps[-1].sentence, *(_against(name, generations[-1].match(name)) for name in opponents)]
    working.answer += [say("Training stopped at the time limit.")] * (run.status == "limit")
    return working


def _against(name: str, found: Any) -> Text:
    return say(
        "Against {name} it won {wins}, drew {draws} and lost {losses}.",
        name=name,
        wins=found.wins,
        draws=found.draws,
        losses=found.losses,
    )
