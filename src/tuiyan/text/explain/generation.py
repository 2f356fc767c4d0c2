"""The working of writing: token by token, or with a beam."""

import math
from collections.abc import Sequence
from typing import Any

from tuiyan.core.errors import quoted
from tuiyan.core.language import say
from tuiyan.text.beams import Beams
from tuiyan.text.explain.ngrams import chance
from tuiyan.text.generation import Draw, LanguageModel
from tuiyan.text.tokens import BEGIN, END, Vocabulary
from tuiyan.working import Working, formula
from tuiyan.working.figures import clipped, short
from tuiyan.working.scenes import Canvas, Tree
from tuiyan.working.timeline import Frames

MOST_DRAWS, MOST_ROUNDS, MOST_DRAWN = 40, 14, 5
NEXT = say("The next token")


def add_draws(working: Working, model: LanguageModel, start: Sequence[str], draws: Sequence[Draw]) -> None:
    canvas, frames, tokens = (
        working.add_scene(Canvas(NEXT, 600, 290, [("current", say("drawn"))]), 0),
        Frames(),
        list(start),
    )
    for draw in draws[:MOST_DRAWS]:
        so_far = model.tokenizer.join(tokens[-14:])
        working.add_step(
            say(
                "Draw the next token: {token}, which has probability {chance}.",
                token=quoted(draw.token),
                chance=chance(draw.chance),
            )
        )
        options = list(dict([*draw.likeliest, (draw.token, draw.chance)]).items())
        items = [canvas.add("text", (300, 22, 18), text=("…" * (len(tokens) > 14) + so_far)[-44:] + " ＿")]
        for row, (token, share) in enumerate(options):
            y, length = 70 + 38 * row, max(340 * share / options[0][1], 1)
            items += [
                canvas.add("text", (80, y, 16), text=clipped(token, 14)),
                canvas.add("box", (160, y - 13, length, 26, 2), "current" if token == draw.token else "tint0"),
                canvas.add("text", (205 + length, y, 14), "label", chance(share)),
            ]
        frames.show(items)
        tokens.append(draw.token)


def add_beam(working: Working, beams: Beams, vocabulary: Vocabulary, root: Any) -> None:
    tree = working.add_scene(
        Tree(say("The beam"), [("open", say("kept")), ("dropped", say("dropped")), ("path", say("best"))]), 0
    )
    working.conventions += [
        say("Each node shows ln P of its whole path. A path that ends leaves the beam narrower by one.")
    ]
    working.conventions += [
        say("Finished paths are compared by ln P / length^{penalty}.", penalty=beams.penalty)
    ] * bool(beams.penalty)
    nodes: dict[tuple[int, ...], Any] = {(BEGIN,): tree.add(None, root)}
    logs: dict[tuple[int, ...], float] = {(BEGIN,): 0.0}
    nodes[BEGIN,].set("plain")
    best, living = beams.ranked[0].ids, list[Any]()
    for kept, dropped in beams.rounds[:MOST_ROUNDS]:
        shown = [each for n, each in enumerate(kept) if n < MOST_DRAWN or each.ids == best[: len(each.ids)]] + dropped[
            :1
        ]
        shown = [each for each in shown if each.ids[:-1] in nodes]
        sums = [
            formula(
                r"?\colon\; ? + \ln ? = ?",
                _ending(vocabulary, each.ids),
                short(logs[each.ids[:-1]]),
                chance(math.exp(each.log - logs[each.ids[:-1]])),
                short(each.log),
            )
            for each in shown
        ]
        working.add_step(say("Extend each path by every token, and keep the best {count}.", count=len(kept)), *sums)
        for node in living:
            node.set("plain")
        for each in shown:
            nodes[each.ids], logs[each.ids] = (
                tree.add(nodes[each.ids[:-1]], clipped(vocabulary.words[each.ids[-1]], 12)),
                each.log,
            )
            nodes[each.ids].set(
                "dropped" if each in dropped else "closed" if each.ids[-1] == END else "open", note=short(each.log, 2)
            )
        living = [nodes[each.ids] for each in shown if each not in dropped and each.ids[-1] != END]
    working.add_step(say("The best path is the answer."))
    for length in range(1, len(best) + 1):
        if best[:length] in nodes:
            nodes[best[:length]].set("path")


def _ending(vocabulary: Vocabulary, ids: tuple[int, ...]) -> str:
    return "… " * (len(ids) > 5) + " ".join(map(clipped, vocabulary.decode(ids[1:][-4:])))
