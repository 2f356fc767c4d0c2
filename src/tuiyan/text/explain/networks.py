"""The workings of the recurrent language model and the translator."""

import math
from typing import Any

from tuiyan.core.language import listing, say
from tuiyan.neural.deep.models import Trained
from tuiyan.neural.explain.classifiers import add_curves, notes_on
from tuiyan.text.deep.translation import Translator
from tuiyan.text.explain.generation import add_beam
from tuiyan.text.explain.vectors import add_matrix
from tuiyan.working import Table, Working
from tuiyan.working.figures import checkpoints, short, some

MOST_TOKENS = 24


def _add_epochs(working: Working, found: Trained) -> None:
    perplexities = [math.exp(min(-score, 50)) for score in found.history.scores]
    add_curves(working, say("Perplexity on held-out text"), say("Perplexity"), {None: perplexities}, [1])
    for epoch in checkpoints(len(perplexities), 8):
        working.add_step(
            say(
                "After epoch {number:,}, the loss is {loss}, and the perplexity on held-out text is {perplexity}.",
                number=epoch,
                loss=short(found.history.losses["loss"][epoch - 1]),
                perplexity=short(perplexities[epoch - 1]),
            )
        )
    working.answer += notes_on(found.history)


def _parameters(model: Any) -> int:
    return sum(each.numel() for each in model.network.parameters())


def explain_writer(found: Trained, tokens: int) -> Working:
    working = Working(say("A recurrent language model"))
    working.add_step(
        say(
            "The network has {count:,} parameters, and {tokens:,} tokens of {kinds:,} kinds to "
            "learn from. At each step it predicts the next.",
            count=_parameters(found.model),
            tokens=tokens,
            kinds=len(found.model.vocabulary),
        )
    )
    _add_epochs(working, found)
    working.answer.append(
        say("The perplexity on held-out text is {perplexity}.", perplexity=short(found.scores["perplexity"]))
    )
    return working


def explain_translator(found: Trained, beam: int) -> Working:
    working, scores = Working(say("Translation")), found.scores
    working.add_step(
        say(
            "The network has {count:,} parameters, and {taught:,} pairs to learn from. {tested:,} "
            "are kept for the test, and share no source with them.",
            count=_parameters(found.model),
            taught=scores["taught"],
            tested=scores["tested"],
        )
    )
    _add_epochs(working, found)
    rows = [
        [name, short(scores[f"{kind}bleu"], 1), short(scores[f"{kind}chrf"], 1)]
        for name, kind in ((say("Greedy"), "greedy_"), (say("Beam of {width}", width=beam), ""))
    ]
    working.answer += [
        say("{count:,} pairs were left out, being empty on one side or too long.", count=scores["skipped"])
    ] * bool(scores["skipped"])
    working.answer.append(Table(say("On sentences that it has not seen"), [say("Search"), "BLEU", "chrF"], rows))
    return working


def add_translation(working: Working, model: Translator, text: str, beam: int) -> str:
    beams, tokens = model.search([text], beam)[0], model.sides[0].tokenizer.split(text)
    working.add_step(
        say("The encoder reads {tokens}. The decoder then writes, one token at a time.", tokens=some(tokens, 20, " "))
    )
    add_beam(working, beams, model.vocabulary, "<s>")
    best = beams.ranked[0]
    if (weights := model.attention(text, best)) is not None:
        rows, columns = model.vocabulary.decode(best.ids[1:])[:MOST_TOKENS], ["<s>", *tokens, "</s>"][:MOST_TOKENS]
        add_matrix(working, say("Attention: what each token looked at"), rows, columns, weights)
        working.scenes.insert(1, working.scenes.pop())
    unknown = [token for token in tokens if token not in model.sides[0].vocabulary.numbers]
    working.answer += [
        listing([text, model.written(best)], " → "),
        *[say("It does not know {words}.", words=some(unknown))] * bool(unknown),
    ]
    return model.written(best)
