"""Apriori's candidates level by level, and the rules."""

from typing import Any

import numpy as np

from tuiyan.core.language import listing, say, sentences
from tuiyan.learn.associations import Itemsets, levels
from tuiyan.working import Code, Table, Working, formula
from tuiyan.working.figures import clipped, percent, short, some
from tuiyan.working.scenes import Bars

MOST_LISTED, MOST_RULES, WORKED_RULES = 40, 30, 8


def braces(items: Any) -> Any:
    return listing(["{", listing(clipped(str(item), 24) for item in items), "}"], "")


def summary(found: Itemsets) -> list[Any]:
    said = say(
        "In {baskets:,} baskets, {itemsets:,} itemsets occur at least {least:,} times, and "
        "{rules:,} rules have a confidence of {confidence} or more.",
        baskets=found.baskets,
        itemsets=len(found),
        least=found.least_count,
        rules=len(found.rules),
        confidence=percent(found.min_confidence),
    )
    rows = [
        (braces(r.antecedent), braces(r.consequent), percent(r.support), percent(r.confidence), short(r.lift))
        for r in found.rules[:MOST_RULES]
    ]
    headings = [say("If"), say("Then"), say("Support"), say("Confidence"), say("Lift")]
    return [said, *[Table(say("Rules of greatest lift"), headings, rows)] * bool(rows)]


def explain(found: Itemsets) -> Working:
    code, names = Code.of(levels), np.fromiter(found.items, object)
    working = Working(
        say("Apriori"),
        [say("An itemset is frequent if at least {least:,} baskets hold it.", least=found.least_count)],
        code=code,
    )
    bars = working.add_scene(Bars(say("Frequent itemsets")))
    filled = max(1, sum(len(level.frequent) > 0 for level in found.levels))
    for size, level in enumerate(found.levels, 1):
        table = working.add_table(listing([f"C{size}", f"L{size}"], " → "), [say("Candidate"), say("Count"), ""])
        if size > 1:
            joined = say(
                "Join the frequent itemsets of {size} that differ only in their last item: "
                "{count:,} {count:candidate|candidates}.",
                size=size - 1,
                count=len(level.candidates) + len(level.pruned),
            )
            pruned = say(
                "Prune {itemsets}: each has a subset that is not frequent.",
                itemsets=some([braces(names[each]) for each in level.pruned[:7]]),
            )
            working.add_step(sentences(joined, len(level.pruned) and pruned), line=code.line("baskets.join"))
            for itemset in level.pruned[:MOST_LISTED]:
                table.add_row([braces(names[itemset]), "", say("pruned")])
        if len(level.candidates):
            working.add_step(
                say(
                    "Count the candidates of {size}: {kept:,} of {count:,} are frequent.",
                    size=size,
                    kept=len(level.frequent),
                    count=len(level.candidates),
                ),
                line=code.line("baskets.count"),
            )
            for place in np.sort(np.argsort(-level.counts, kind="stable")[:MOST_LISTED]):
                table.add_row(
                    [
                        braces(names[level.candidates[place]]),
                        level.counts[place],
                        "✓" if level.counts[place] >= found.least_count else "×",
                    ]
                )
            for place in np.argsort(-level.frequent_counts, kind="stable")[: max(2, 18 // filled)]:
                count = int(level.frequent_counts[place])
                bars.add(braces(names[level.frequent[place]]), count, count, f"tint{(size - 1) % 6}").appear()
    for rule in found.rules[:WORKED_RULES]:
        both, left, right = (
            round(rule.support * found.baskets),
            found.counts[rule.antecedent],
            found.counts[rule.consequent],
        )
        working.add_step(
            say("The rule {left} → {right}:", left=braces(rule.antecedent), right=braces(rule.consequent)),
            formula(r"? = \frac{?}{?} = ?", say("Support"), both, found.baskets, short(rule.support)),
            formula(r"? = \frac{?}{?} = ?", say("Confidence"), both, left, short(rule.confidence)),
            formula(
                r"? = \frac{?}{? / ?} = ?", say("Lift"), short(rule.confidence), right, found.baskets, short(rule.lift)
            ),
            line=code.line("yield"),
        )
    working.answer = summary(found)
    return working
