"""AlphaGo's way: `imitate`, `policy` and `improve`."""

import dataclasses
import functools
from typing import Annotated, Any, Unpack

from tuiyan import go
from tuiyan.core.errors import InputError
from tuiyan.core.language import Language, say
from tuiyan.files.source import PathOrSource
from tuiyan.go.explain.games import unreadable_note
from tuiyan.lessons.common import SEED
from tuiyan.lessons.fields import About
from tuiyan.lessons.go.options import COLLECTION, EXAMPLES, KOMI, MOVES, SIZE, spelled
from tuiyan.lessons.lesson import Edit, Lesson, Report, Typed
from tuiyan.lessons.neural.options import SAVE, WIDTH, Training, trained

NETWORK = About(
    say("Network"),
    say("A file from zero imitate. By default, a tiny one that learns from the built-in games."),
    positional=True,
)
BLOCKS = About(say("Residual blocks"), advanced=True)
POSITIONS = About(
    say("Positions to learn from"),
    say("By default 60,000, which take about three minutes on 19×19; or 8,000 of the built-in games."),
    lab_most=10**6,
)
TINY = {"positions": 8000, "blocks": 2, "width": 24}


@functools.cache
def _tiny() -> Any:
    from tuiyan import zero

    return zero.imitate(go.read_records(EXAMPLES), **TINY).model


def imitate(
    games: Annotated[PathOrSource | None, COLLECTION] = None,
    *,
    positions: Annotated[int | None, POSITIONS] = None,
    save: Annotated[str | None, SAVE] = None,
    blocks: Annotated[int | None, BLOCKS] = None,
    width: Annotated[int | None, WIDTH] = None,
    record: bool = False,
    language: Language = "en",
    **settings: Unpack[Training],
) -> Report:
    from tuiyan import zero
    from tuiyan.zero.explain import explain_imitation

    given = {
        name: value
        for name, value in (("positions", positions), ("blocks", blocks), ("width", width))
        if value is not None
    }
    skipped, examples = list[InputError](), dict[int, go.Position]()

    def noted(each: go.Record) -> go.Record:
        examples.setdefault(each.game.size, each.final.before(len(each.final.turns) // 4))
        return each

    def run(record: bool, **plan: Any) -> Any:
        found = zero.imitate(
            map(noted, go.read_records(games or EXAMPLES, skipped)), **(given if games else TINY | given), **plan
        )
        working = explain_imitation(found, examples[int(found.scores["size"])])
        working.answer += unreadable_note(len(skipped))
        return dataclasses.replace(found, working=working)

    return trained(run, settings, save, games).report


def policy(
    network: Annotated[
        PathOrSource | None,
        dataclasses.replace(NETWORK, help=say("A file from zero imitate. By default, the built-in one.")),
    ] = None,
    *,
    size: Annotated[int, SIZE] = 9,
    moves: Annotated[str, MOVES] = "",
    komi: Annotated[float | None, KOMI] = None,
    record: bool = False,
    language: Language = "en",
) -> Report:
    from tuiyan import zero
    from tuiyan.zero.explain import explain_policy

    game = go.Go(size, komi)
    working, result = explain_policy(zero.load(network or "go"), game, game.after(moves), record)
    return Report(result, working, shows_scene=True)


def _follow(values: dict[str, Any], edit: Edit, language: Language) -> Typed:
    game = go.Go(values.get("size", 9))
    return {"moves": spelled(game.after(edit.target(0)[1], game.after(values.get("moves", ""))))}


def improve(
    network: Annotated[PathOrSource | None, NETWORK] = None,
    *,
    size: Annotated[int | None, About(SIZE.label, say("By default 9, or 5 for the tiny network."))] = None,
    updates: Annotated[int, About(say("Number of updates"), lab_most=1000)] = 20,
    games: Annotated[int, About(say("Games for each update"), advanced=True)] = 32,
    save: Annotated[str | None, SAVE] = None,
    seed: Annotated[int, SEED] = 0,
    record: bool = False,
    language: Language = "en",
) -> Report:
    from tuiyan import zero
    from tuiyan.zero.explain import explain_improvement

    def run(record: bool, **plan: Any) -> Any:
        found = zero.improve(
            network or _tiny(), (9 if network else 5) if size is None else size, updates, games, **plan
        )
        return dataclasses.replace(found, working=explain_improvement(found))

    return trained(run, {"seed": seed}, save, network).report


IMITATE = Lesson(
    imitate,
    title=say("Learning from records"),
    summary=say("Train a policy and value network on a collection of Go games."),
    idea=say("AlphaGo began as an image classifier: the board is the image, and the expert's next move is its class."),
    to_try=say(
        "Give it five times the positions. Does it keep getting better on unseen games, with only 60 to learn from?"
    ),
)
POLICY = Lesson(
    policy,
    title=say("The policy"),
    summary=say("See a Go network's first thoughts, as a heat map."),
    idea=say(
        "The policy looks at the board once and names a few moves. The search then spends its time on those alone."
    ),
    to_try=say("Click to move. Put a stone in atari: does the network see it?"),
    example=lambda language: {"moves": "E5 C4 D3 C3"},
    edit=_follow,
)
IMPROVE = Lesson(
    improve,
    title=say("Policy gradient"),
    summary=say("Improve a Go network by letting it play its earlier self."),
    idea=say("Copying moves is not the same as winning. So play whole games, and make the winner's moves likelier."),
    to_try=say("Why does the curve jump about so? Give each update four times the games."),
)
