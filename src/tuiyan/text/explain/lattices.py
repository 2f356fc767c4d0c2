"""The workings of segmentation and of pinyin to characters: both are paths through a lattice."""

from itertools import pairwise
from typing import Any

from tuiyan.core.language import listing, say
from tuiyan.text.explain.ngrams import chance
from tuiyan.text.ngrams import NGram
from tuiyan.text.pinyin import Column, Spelling
from tuiyan.text.segmentation import METHODS, RUN, Dictionary, best_onward
from tuiyan.working import Working, formula
from tuiyan.working.figures import short, term
from tuiyan.working.scenes import Canvas

LONGEST, PITCH, ROW, SHOWN_ROWS, SHOWN_COLUMNS = 24, 58, 42, 5, 12
TITLES = {
    "best-path": say("The likeliest path"),
    "forward": say("Maximum matching, forward"),
    "backward": say("Maximum matching, backward"),
}
LEGEND = [("current", say("tried")), ("path", say("chosen"))]


def explain_segmentation(text: str, dictionary: Dictionary, method: str, words: list[str]) -> Working:
    working = Working(TITLES[method], answer=[listing(words, " / ")])
    working.conventions = [
        say(
            "Punctuation parts the text, and the longest piece is shown. A character that begins no "
            "word counts as a word seen once."
        )
    ]
    run = max(RUN.findall(text), key=len, default="")[:1000]
    cuts = METHODS[method](run, dictionary)
    run = run[: max((cut for cut in cuts if cut <= LONGEST), default=0)]
    cuts, spans = (
        METHODS[method](run, dictionary),
        {(start, end) for start in range(len(run)) for end in dictionary.ends(run, start)},
    )
    rows, reached = dict[tuple[int, int], int](), [0]  # How far each row is taken.
    for start, end in sorted(spans | set(pairwise(cuts)), key=lambda span: (span[1] - span[0] > 1, span)):
        row = (
            0 if end - start == 1 else next((n for n, free in enumerate(reached) if n and free <= start), len(reached))
        )
        rows[start, end], reached[row : row + 1] = row, [end]
    canvas = working.add_scene(
        Canvas(say("The lattice of words"), PITCH * max(len(run), 6) + 8, ROW * (len(reached) + 1.6), LEGEND)
    )
    for place, character in enumerate(run):
        canvas.add("text", (PITCH * (place + 0.5) + 4, 18, 22), text=character)
    items = {
        (a, b): (
            canvas.add("box", (PITCH * a + 7, ROW * (row + 1.5), PITCH * (b - a) - 6, ROW - 8, 8)),
            canvas.add("text", (PITCH * (a + b) / 2 + 4, ROW * (row + 2) - 4, 16), text=run[a:b]),
        )
        for (a, b), row in rows.items()
    }
    working.add_step(
        say(
            "The dictionary has {count:,} words, whose counts add up to {total:,}. These are the ones that fit.",
            count=len(dictionary.counts),
            total=dictionary.total,
        )
    )
    lit, chosen = list[tuple[int, int]](), set[tuple[int, int]]()

    def light(tried: list[tuple[int, int]]) -> None:
        for span in [*lit, *tried, *chosen]:
            items[span][0].set("path" if span in chosen else "current" if span in tried else "plain")
        lit[:] = tried

    if method == "best-path":
        best = best_onward(run, dictionary)
        for start in reversed(range(len(run))):
            ends = dictionary.ends(run, start)
            sums = [
                formula(
                    r"?\colon\; \ln \frac{?}{?} + ? = ?",
                    run[start:end],
                    dictionary.counts.get(run[start:end], dictionary.least),
                    dictionary.total,
                    term(best[end][0]),
                    short(dictionary.log(run[start:end]) + best[end][0]),
                )
                for end in ends
            ]
            working.add_step(
                say(
                    "From {character}: each word's ln P, plus the best from where it ends. {word} wins.",
                    character=run[start],
                    word=run[start : best[start][1]],
                ),
                *sums,
            )
            canvas.add("text", (PITCH * (start + 0.5) + 4, 46, 13), "label", short(best[start][0], 2)).appear()
            light([(start, end) for end in ends])
        working.add_step(say("Follow the winners from the left."))
        chosen.update(pairwise(cuts))
    else:
        side = int(method == "backward")
        for span in list(pairwise(cuts))[:: 1 - 2 * side]:
            fitting = sorted((each for each in rows if each[side] == span[side]), key=lambda each: each[0] - each[1])
            working.add_step(
                say(
                    "The words that fit here are {words}. Take the longest.",
                    words=listing(run[a:b] for a, b in fitting),
                )
            )
            chosen.add(span)
            light(fitting)
    light([])
    return working


def explain_pinyin(
    model: NGram, columns: dict[int, Column], path: list[tuple[int, int]], syllables: list[str], written: str
) -> Working:
    ending = (
        say("The model knows single words. Where a new one begins, P is that of </s> times that of beginning so.")
        if isinstance(model, Spelling)
        else say("The text may stop anywhere, so </s> is not counted.")
    )
    conventions: list[Any] = [say("Each node shows ln P of the best way to it. Only the best few are drawn."), ending]
    working = Working(say("Viterbi's algorithm"), conventions, answer=[listing([written])])
    path, across, down = path[:SHOWN_COLUMNS], 104, 58
    canvas = working.add_scene(
        Canvas(say("The trellis"), across * max(len(path), 3), down * SHOWN_ROWS + 44, [("path", say("best"))])
    )
    working.add_step(
        say(
            "The characters are hidden. Each depends on the {count} before it, and gives its syllable.",
            count=model.order - 1,
        )
    )
    spots, parts = dict[tuple[int, int], tuple[float, float]](), dict[tuple[int, int], list[Any]]()
    for number, ((end, best), syllable) in enumerate(zip(path, syllables, strict=False)):
        column, x = columns[end], across * (number + 0.5)
        rows = [row for row in range(len(column.logs)) if column.starts[row] == column.starts[best] and row != best][
            : SHOWN_ROWS - 1
        ]
        rows, names = (
            sorted([*rows, best]),
            ["".join(model.vocabulary.decode(each[each > 0])) for each in column.contexts],
        )
        sums = [
            formula(
                r"?\colon\; ? + \ln ? + \ln ? = ?",
                names[row],
                short(columns[column.starts[row]].logs[column.rows[row]]),
                chance(column.moves[row]),
                chance(column.readings[row]),
                short(column.logs[row]),
            )
            for row in rows
        ]
        working.add_step(
            say(
                "{syllable}: the best way so far, plus ln P(character | context), plus ln P(syllable | character).",
                syllable=syllable,
            ),
            *sums,
        )
        canvas.add("text", (x, 16, 16), "label", syllable)
        for place, row in enumerate(rows):
            spots[end, row] = x, (y := 62 + down * place)
            back = spots.get((int(column.starts[row]), int(column.rows[row])))
            parts[end, row] = [
                canvas.add("box", (x - 34, y - 24, 68, 48, 8), layer=1),
                *[canvas.add("line", (back[0] + 34, back[1], x - 34, y)) for _ in [0] if back],
            ]
            texts = (
                canvas.add("text", (x, y - 8, 17), text=names[row][-3:], layer=2),
                canvas.add("text", (x, y + 13, 12), text=short(column.logs[row], 2), layer=2),
            )
            for item in (*parts[end, row], *texts):
                item.appear()
    working.add_step(say("Take the best at the end, and follow its links back."))
    for item in (item for spot in path for item in parts[spot]):
        item.set("path")
    return working
