"""The working of an n-gram model: its counts, the chain rule, and the comparison of characters with words."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tuiyan.core.errors import quoted
from tuiyan.core.language import Text, listing, say, sentences
from tuiyan.text.comparison import Cost
from tuiyan.text.ngrams import NGram
from tuiyan.text.tokens import UNKNOWN
from tuiyan.working import Formula, Table, Working, formula
from tuiyan.working.figures import clipped, short, some
from tuiyan.working.formulas import joined
from tuiyan.working.palette import heat
from tuiyan.working.scenes import Bars, Matrix

MOST_STEPS, MOST_SHOWN = 40, 12
SMOOTHINGS = {
    "kneser-ney": say("Kneser-Ney"),
    "interpolation": say("Interpolation"),
    "add-k": say("Add k"),
    "none": say("None (maximum likelihood)"),
}
UNITS = {"character": say("Characters"), "word": say("Words"), "spaces": say("Between spaces")}


def chance(value: float) -> float:
    return float(f"{value:.4g}")


def given(word: Any, context: Sequence[Any]) -> Formula:
    return formula(r"P(? \mid ?)", word, listing(context, " ")) if context else formula("P(?)", word)


def conventions(model: NGram) -> list[Any]:
    found = [say("Each sentence stands between <s> and </s>. </s> is predicted, and <s> is not.")]
    if not model.rules:
        return [
            *found,
            say(
                "An ARPA file has no counts. An n-gram that it lacks gets the shorter one's "
                "probability, times the context's back-off weight γ."
            ),
        ]
    found.append(
        say("V = {size:,}, counting </s> and <unk>.", size=model.size)
        if model.size == len(model.vocabulary) - 1
        else say("V = {size:,}, counting </s>.", size=model.size)
    )
    if model.smoothing == "kneser-ney":
        found.append(
            say(
                "Below the longest n-grams, a count is of the different words that come before. γ "
                "is what the discounts leave over."
            )
        )
    return found + [say("A context that was never seen is shortened.")] * (model.smoothing != "add-k")


def explain_sentence(model: NGram, sentence: Sequence[str]) -> Working:
    working, ids = Working(say("An n-gram model"), conventions(model)), model.vocabulary.encode([sentence])
    words, chances = list(map(clipped, model.vocabulary.decode(ids))), model.chances(ids).astype(float)
    matrix = _pairs(working, model, ids)
    table = working.add_table(say("Factors"), [say("Context"), say("Token"), "P", "log₁₀ P"])
    contexts = [words[max(place - model.order + 1, 0) : place] for place in range(min(len(ids), MOST_STEPS + 1))]
    factors = [given(word, context) for word, context in zip(words[1:9], contexts[1:], strict=False)]
    working.add_step(
        say("By the chain rule, with each token depending only on the {count} before it:", count=model.order - 1),
        formula("P = ?", joined(r"\,", [*factors, *["…"] * (len(ids) > 9)])),
    )
    lit: Any = None
    for place in range(1, len(contexts)):
        gram = ids[place - len(contexts[place]) : place + 1].tolist()
        told = (
            say(
                "{word} is not in the vocabulary, and counts as <unk>.",
                word=clipped([each for each in sentence if each not in ("<s>", "</s>")][place - 1]),
            )
            if ids[place] == UNKNOWN
            else say("The factor for {word}.", word=words[place])
        )
        working.add_step(
            sentences(told, chances[place] == 0 and _zero(words[place], contexts[place])), *_derivation(model, gram)
        )
        table.add_row(
            [
                listing(contexts[place], " "),
                words[place],
                chance(chances[place]),
                short(math.log10(chances[place]), 4) if chances[place] else -math.inf,
            ]
        )
        if lit:
            lit[0].set(lit[1])
        cell = matrix.get((ids[place - 1], ids[place]))
        lit = cell and (cell, cell.look.at())
        if cell:
            cell.set("current" if chances[place] else "fault")
    with np.errstate(divide="ignore"):
        log = float(np.log10(chances[1:]).sum())
    total, count = chance(10**log) if log > -300 or log == -math.inf else formula("10^{?}", short(log)), len(ids) - 1
    product = joined(r"\times", [*map(chance, chances[1:9]), *["…"] * (count > 8)])
    working.add_step(
        say("Multiply the factors. The perplexity is 1 over their geometric mean."),
        formula("P = ? = ?", product, total),
        formula("P^{-1/?} = ?", count, perplexity := short(10 ** (-log / count))),
    )
    working.answer.append(
        say(
            "The sentence has probability {chance} (log₁₀ {log}), and perplexity {perplexity}.",
            chance=total if isinstance(total, float) else f"10^{log:.1f}",
            log=short(log, 4),
            perplexity=perplexity,
        )
    )
    unknown = [quoted(word) for word in sentence if word not in model.vocabulary.numbers]
    working.answer += [say("It does not know {words}.", words=some(unknown))] * bool(unknown)
    if len(zeros := np.flatnonzero(chances[1:] == 0) + 1):
        working.answer.append(_zero(words[zeros[0]], words[max(zeros[0] - model.order + 1, 0) : zeros[0]]))
    return working


def _zero(word: str, context: Sequence[str]) -> Text:
    return say(
        "The corpus never has {words}, so this factor is 0, and with it the whole product.",
        words=quoted(" ".join([*context, word])),
    )


def _pairs(working: Working, model: NGram, ids: np.ndarray) -> dict[tuple[int, int], Any]:
    """The textbook's table: how often each of the sentence's tokens follows each other one."""
    rows, columns = (list(dict.fromkeys(each.tolist()))[:MOST_SHOWN] for each in (ids[:-1], ids[1:]))
    has_counts = bool(model.rules) and (model.smoothing != "kneser-ney" or model.order <= 2)
    level, names = (
        model.levels[min(model.order, 2) - 1],
        [list(map(clipped, model.vocabulary.decode(each))) for each in (rows, columns)],
    )
    title = (
        say("Times that the column follows the row")
        if has_counts and model.order > 1
        else say("Counts")
        if has_counts
        else say("P(column | row)")
    )
    matrix, values = working.add_scene(Matrix(title, names[0] if model.order > 1 else [""], names[1])), {}
    for row, column in matrix.cells:
        node = model.number_of([rows[row], columns[column]][-len(model.levels[:2]) :])
        values[row, column] = (
            (int(level.counts[node]) if node >= 0 else 0)
            if has_counts
            else model.distribution([rows[row]])[columns[column]]
        )
    for place, value in values.items():
        matrix.cells[place].set(
            heat(value / (max(values.values()) or 1)), value if has_counts else float(f"{value:.2g}")
        )
    return {
        (before, after): matrix.cells[row * (model.order > 1), column]
        for row, before in enumerate(rows)
        for column, after in enumerate(columns)
    }


def _derivation(model: NGram, gram: list[int]) -> list[Formula]:
    """From the shortest context up, leaving out those that the answer does not use."""
    words, lines = list(map(clipped, model.vocabulary.decode(gram))), list[Formula]()
    lower: Any = (
        formula(
            r"\frac{1}{?}", model.size if gram[-1] != UNKNOWN or model.size == len(model.vocabulary) - 1 else math.inf
        )
        if model.rules
        else 0
    )
    for n in range(1, len(gram) + 1):
        level, context, node = model.levels[n - 1], model.number_of(gram[-n:-1]), model.number_of(gram[-n:])
        name, value = given(words[-1], words[-n:-1]), chance(model.distribution(gram[-n:-1])[gram[-1]])
        backoff = chance(level.backoffs[context]) if context >= 0 else 1
        if not model.rules:
            lines = (
                [formula("? = ?", name, value)]
                if node >= 0
                else [*lines, formula(r"? = ? \times ? = ?", name, backoff, lower, value)]
            )
        else:
            seen, total = (
                int(level.counts[node]) if node >= 0 else 0,
                int(level.counts[level.children(context)].sum()) if context >= 0 else 0,
            )
            rule = model.rules[n - 1]
            if model.smoothing == "add-k" and lower.values[0] < math.inf:
                lines = [
                    formula(
                        r"? = \frac{? + ?}{? + ? \times ?} = ?", name, seen, model.k, total, model.k, model.size, value
                    )
                ]
                continue
            if not total or model.smoothing == "add-k":
                lines = [*lines, formula("? = ?", name, value)]
            elif model.smoothing == "none":
                lines = [formula(r"? = \frac{?}{?} = ?", name, seen, total, value)]
            else:
                kept = (
                    formula("? - ?", seen, short(rule.discounts[min(seen, 3) - 1]))
                    if seen and any(rule.discounts)
                    else seen
                )
                own = formula(r"\frac{?}{?}", kept, total)
                own = formula(r"? \times ?", short(rule.weight, 4), own) if model.smoothing == "interpolation" else own
                lines.append(formula(r"? = ? + ? \times ? = ?", name, own, backoff, lower, value))
        lower = lower if model.rules and model.smoothing == "add-k" else value
    return lines


def sizes(model: NGram) -> Text:
    return say(
        "The model is of order {order}. Its n-grams, by length: {counts}.",
        order=model.order,
        counts=listing([f"{len(level.words):,}" for level in model.levels], " / "),
    )


def explain_bits(costs: Sequence[Cost]) -> Working:
    working = Working(
        say("Characters or words?"),
        [
            say(
                "Both use Kneser-Ney smoothing, and must give back the same characters. A word that "
                "is not known is spelled out, by a model of characters."
            )
        ],
    )
    bars = working.add_scene(Bars(say("Bits a character"), [("tint0", UNITS["character"]), ("tint1", UNITS["word"])]))
    table = Table(None, [say("Tokens"), "n", say("Perplexity"), say("Bits a character")])
    for cost in costs:
        sentence = say(
            "{kind}, n = {order}: the bits for the tokens and for spelling the unknown ones, over the characters.",
            kind=UNITS[cost.by],
            order=cost.order,
        )
        working.add_step(
            sentence,
            formula(
                r"\frac{? \times \log_2 ? + ?}{?} = ?",
                cost.tokens,
                short(cost.perplexity),
                round(cost.spelling),
                cost.characters,
                short(cost.bits_a_character),
            ),
        )
        bars.add(
            listing([UNITS[cost.by], cost.order], " "),
            cost.bits_a_character,
            short(cost.bits_a_character),
            f"tint{int(cost.by == 'word')}",
        ).appear()
        table.add_row([UNITS[cost.by], cost.order, short(cost.perplexity), short(cost.bits_a_character)])
    best = min(costs, key=lambda cost: cost.bits_a_character)
    working.answer += [
        table,
        say(
            "The best is: {kind}, n = {order}, at {bits} bits a character.",
            kind=UNITS[best.by],
            order=best.order,
            bits=short(best.bits_a_character),
        ),
    ]
    return working
