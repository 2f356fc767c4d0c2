"""The workings of TF-IDF, PPMI and word2vec, and the map of words."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from rich.cells import cell_len

from tuiyan.core.language import Text, listing, say
from tuiyan.text.counting import Weighted, unit_rows
from tuiyan.text.vectors import Scored, Vectors
from tuiyan.text.word2vec import Word2Vec
from tuiyan.working import Table, Working, formula
from tuiyan.working.figures import clipped, curves, short, some, summed, term
from tuiyan.working.palette import heat
from tuiyan.working.scenes import Canvas, Matrix
from tuiyan.working.scenes.drawing import arrow
from tuiyan.working.timeline import Frames, Item

MOST_SHOWN, MAPPED, WIDTH, HEIGHT = 12, 40, 680, 440
MAP = say("Map of words")


def add_matrix(
    working: Working, title: Any, rows: Sequence[Any], columns: Sequence[Any], values: Any = None, digits: int = 2
) -> Matrix:
    matrix = working.add_scene(
        Matrix(title, [clipped(each, 24) for each in rows], [clipped(each, 10) for each in columns])
    )
    for place, cell in matrix.cells.items() if values is not None else ():
        cell.set(heat(values[place] / (values.max() or 1)), round(float(values[place]), digits))
    return matrix


def explain_tf_idf(found: Weighted, names: Sequence[str], query: list[str], top: int) -> Working:
    tf = {
        "count": say("tf is the count."),
        "share": say("tf is the count over the document's length."),
        "log": say("tf is 1 + log₁₀ of the count, or 0."),
    }
    working, weights = Working(say("TF-IDF"), [tf[found.tf]]), found.weights
    cosines, asked = found.cosines(query), found.weigh(found.count(query)).toarray()[0]
    ranked = np.argsort(-cosines, kind="stable") if query else np.arange(len(names))
    rows = np.sort(ranked[:8])
    some_weights = weights[rows].toarray()
    columns = np.sort(np.lexsort([-some_weights.sum(axis=0), found.count(query).toarray()[0] == 0])[:MOST_SHOWN])
    words, shown = [found.words[column] for column in columns], [names[row] for row in rows]
    matrix, values = add_matrix(working, say("TF-IDF"), shown, words), some_weights[:, columns]
    add_matrix(working, say("Bag of words"), shown, words, found.counts[rows][:, columns].toarray())
    working.add_step(
        say(
            "There are {documents:,} documents and {words:,} different words. Each document becomes "
            "a vector of counts.",
            documents=len(names),
            words=len(found.words),
        )
    )
    frequencies = found.frequencies(found.counts[rows])[:, columns].toarray()
    for place, (column, spread) in enumerate(
        zip(columns, (found.counts[:, columns] > 0).sum(axis=0).tolist(), strict=True)
    ):
        rarity = {
            "log10": r"\log_{10} \frac{?}{?}",
            "ln": r"\ln \frac{?}{?}",
            "smooth": r"1 + \ln \frac{? + 1}{? + 1}",
            "none": "1",
        }[found.rarity]
        products = [
            formula(r"?\colon\; ? \times ? = ?", clipped(name), short(each), short(found.idf[column]), short(value))
            for name, each, value in zip(shown, frequencies[:, place], values[:, place], strict=True)
            if each
        ]
        working.add_step(
            say("{word} is in {count:,} of them. Its weight is tf × idf.", word=clipped(words[place]), count=spread),
            formula(
                r"\mathrm{idf} = ? = ?",
                formula(rarity, *(len(names), spread)[: rarity.count("?")]),
                short(found.idf[column]),
            ),
            *products[:3],
        )
        for row, value in enumerate(values[:, place]):
            matrix.cells[row, place].set(heat(value / (values.max() or 1)), round(float(value), 2))
    for row in ranked[:5] if asked.any() else ():
        own = weights[[row]].toarray()[0]
        products = [formula(r"? \times ?", short(asked[n]), short(own[n])) for n in np.flatnonzero(asked * own)]
        sum_ = (
            formula(
                r"\frac{?}{? \times ?} = ",
                summed(products or [formula("0")], 5),
                short(np.linalg.norm(asked)),
                short(np.linalg.norm(own)),
            )
            if own.any()
            else formula("")
        )
        working.add_step(
            say("The cosine of the query with {name}.", name=clipped(names[row], 30)),
            formula(r"\cos = ? ?", sum_, short(cosines[row])),
        )
    table = Table(None, [say("Document"), *[say("Cosine")] * bool(query), say("Key words")])
    for row in ranked[:top]:
        table.add_row([clipped(names[row], 40), *[short(cosines[row], 4)] * bool(query), listing(found.key_words(row))])
    working.answer += [say("None of the query's words has any weight.")] * bool(query and not asked.any()) + [table]
    return working


def explain_ppmi(words: list[str], counts: Any, information: Any, power: float, focus: str | None) -> Working:
    working, first = (
        Working(say("Words by their neighbours")),
        next((words.index(each) for each in (focus, focus and focus.lower()) if each in words), 0),
    )
    cosines = unit_rows(information) @ information[[first]].toarray()[0]
    rows = (
        list(dict.fromkeys([first, *np.argsort(-cosines, kind="stable").tolist()]))[:6]
        if len(words) > MOST_SHOWN
        else list(range(len(words)))
    )
    columns = np.sort(
        np.argsort(-(information[rows] * counts[rows].sqrt()).sum(axis=0), kind="stable")[
            : MOST_SHOWN if len(words) <= MOST_SHOWN else 9
        ]
    )
    values, seen, names = (
        information[rows][:, columns].toarray(),
        counts[rows][:, columns].toarray(),
        ([words[n] for n in rows], [words[n] for n in columns]),
    )
    matrix = add_matrix(working, "PPMI", *names)
    add_matrix(working, say("Times near each other"), *names, seen)
    totals = counts.sum(axis=1)
    working.add_step(
        say(
            "Count how often each word is near each other one: {count:,} pairs in all. PMI compares "
            "that with chance, and PPMI keeps only what is above 0.",
            count=int(totals.sum()),
        )
    )
    for row, number in enumerate(rows):
        sums = [
            formula(
                r"?\colon\; \max(0, \log_2 \frac{? \times ?}{? \times ?}) = ?",
                clipped(names[1][n]),
                seen[row, n],
                short((totals**power).sum()),
                totals[number],
                short(totals[columns[n]] ** power),
                short(values[row, n]),
            )
            for n in np.flatnonzero(seen[row])[:4]
        ]
        working.add_step(say("The row of {word}.", word=clipped(words[number])), *sums)
        for column, value in enumerate(values[row]):
            matrix.cells[row, column].set(heat(value / (values.max() or 1)), round(float(value), 2))
    return working


def mapped_words(vectors: Vectors, focus: Sequence[str], known: int | None = None) -> list[str]:
    near = [[word for word, _ in vectors.neighbours(each, MAPPED // 2)] for each in focus]
    usual = [word for word in vectors.words[:known] if word[:1].isalnum()] or vectors.words[:known]
    wanted = [*(vectors.words[vectors.row(each)] for each in focus), *itertools.chain(*zip(*near, strict=False))]
    if not wanted and len(usual) <= 3 * MAPPED // 2:
        return usual
    # In a large vocabulary the commonest words are "the" and its like, which say little.
    return list(dict.fromkeys(wanted or usual[min(len(usual) - MAPPED, 100) :]))[:MAPPED]


def draw_map(
    canvas: Canvas, words: Sequence[str], points: np.ndarray, marked: int = 0, arrows: Sequence[tuple[int, int]] = ()
) -> list[Item]:
    """A label that would lie on another moves up or down, and is tied to its dot."""
    places = 60 + (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9) * (WIDTH - 120, HEIGHT - 120)
    items, taken = (
        [canvas.add("line", arrow(tuple(places[a]), tuple(places[b])), "series1") for a, b in arrows],
        list[tuple[float, float, float]](),
    )
    for number, (word, (x, y)) in enumerate(zip(words, places.tolist(), strict=True)):
        half = 4.4 * cell_len(word := clipped(word, 14)) + 2
        spots = [(x + side * (half + 7), y + step) for step in (0, -16, 16, -32, 32, -48, 48) for side in (1, -1)]
        free = (
            spot
            for spot in spots
            if half < spot[0] < WIDTH - half
            and all(abs(spot[0] - a) > half + c or abs(spot[1] - b) > 15 for a, b, c in taken)
        )
        items.append(canvas.add("box", (x - 3, y - 3, 6, 6, 3), f"series{int(number < marked)}"))
        if spot := next(free, None):
            taken.append((*spot, half))
            items += [
                canvas.add("line", (x, y, x + (spot[0] - x) / (half + 7) * 7, spot[1]), layer=-1),
                canvas.add("caption", (*spot, 15), text=word),
            ]
    return items


def add_answers(working: Working, vectors: Vectors, asked: Sequence[str], count: int) -> dict[str, Any]:
    """One word gets its neighbours, two their cosine, and three their analogy. Returns the same as plain data."""
    near = (
        vectors.analogy(asked[0], asked[1], asked[2], count)
        if len(asked) == 3
        else vectors.neighbours(asked[0], count)
        if len(asked) == 1
        else []
    )
    focus = list(
        dict.fromkeys(
            [*(vectors.words[vectors.row(each)] for each in asked), *(word for word, _ in near[:1] if len(asked) == 3)]
        )
    )
    if not any(scene.title == MAP for scene in working.scenes) or asked:
        words, canvas = (
            mapped_words(vectors, focus),
            working.add_scene(
                Canvas(
                    MAP if not any(scene.title == MAP for scene in working.scenes) else say("Neighbours"), WIDTH, HEIGHT
                )
            ),
        )
        plane = vectors.plane(focus if len(focus) == 4 else words)
        draw_map(
            canvas,
            words,
            vectors.units[list(map(vectors.row, words))] @ plane,
            len(focus),
            [(0, 1), (2, 3)] * (len(focus) == 4),
        )
    working.add_step(
        say(
            "{count:,} words have vectors of {size} numbers. The map shows the two directions in "
            "which its words differ most.",
            count=len(vectors),
            size=vectors.matrix.shape[1],
        )
    )
    if len(asked) == 3:
        working.add_step(
            say(
                "Go from {c} as one goes from {a} to {b}, with vectors of length 1, and look around.",
                a=asked[0],
                b=asked[1],
                c=asked[2],
            ),
            *(
                formula(r"\cos(? - ? + ?, ?) = ?", asked[1], asked[0], asked[2], word, short(cosine))
                for word, cosine in near[:3]
            ),
        )
    elif pair := asked if len(asked) == 2 else [*asked, near[0][0]] if near else None:
        a, b = (vectors[word] for word in pair)
        products = summed([formula(r"? \times ?", term(x), term(y)) for x, y in zip(a[:4], b, strict=False)], 3)
        working.add_step(
            say("Words are as alike as the cosine of their vectors."),
            formula(
                r"\cos(?, ?) = \frac{?}{? \times ?} = ?",
                *pair,
                products,
                short(np.linalg.norm(a)),
                short(np.linalg.norm(b)),
                short(vectors.similarity(*pair)),
            ),
        )
    if len(asked) == 2:
        working.answer.append(
            say(
                "The cosine of {a} and {b} is {value}.",
                a=asked[0],
                b=asked[1],
                value=short(vectors.similarity(*asked), 4),
            )
        )
        return {"cosine": vectors.similarity(*asked)}
    if near:
        title = (
            say("{a} is to {b} as {c} is to", a=asked[0], b=asked[1], c=asked[2])
            if len(asked) == 3
            else say("Nearest to {word}", word=asked[0])
        )
        working.answer.append(
            Table(title, [say("Word"), say("Cosine")], [(word, short(cosine, 4)) for word, cosine in near])
        )
    return {"nearest": [{"word": word, "cosine": cosine} for word, cosine in near]}


def verdict_on(found: Scored) -> Text:
    if found.kind == "pairs":
        return say(
            "Spearman's ρ is {score} on {used:,} pairs; {skipped:,} with an unknown word were left out.",
            score=short(found.score),
            used=found.used,
            skipped=found.skipped,
        )
    return say(
        "{score:.1%} of {used:,} analogies are right; {skipped:,} with an unknown word were left out.",
        score=found.score,
        used=found.used,
        skipped=found.skipped,
    )


def explain_word2vec(model: Word2Vec) -> Working:
    working, vectors, opening = Working(say("word2vec")), model.vectors, model.opening or model.vectors.words
    working.conventions = [
        say(
            "Noise words are drawn in proportion to count^0.75. A window is from 1 to {window} "
            "words a side, at random.",
            window=model.window,
        )
    ]
    canvas, frames = working.add_scene(Canvas(MAP, WIDTH, HEIGHT)), Frames()
    working.add_scene(
        curves(say("Loss"), (say("Epoch"), say("Loss")), range(1, model.epochs + 1), [(None, model.losses)])
    )
    words = mapped_words(vectors, (), len(model.snapshots[0]))
    plane, rows, middle = vectors.plane(words), list(map(vectors.row, words)), min(2, len(opening) - 1)
    centre, context = (
        opening[middle],
        [*opening[max(middle - model.window, 0) : middle], *opening[middle + 1 :][: model.window]],
    )
    for epoch, snapshot in model.snapshots.items():
        if epoch:
            working.add_step(
                say("After epoch {number:,}, the loss is {loss}.", number=epoch, loss=short(model.losses[epoch - 1]))
            )
        elif model.method == "cbow":
            working.add_step(
                say(
                    "The vectors start at random. In the first sentence, the mean of {context} is to predict {centre}.",
                    context=some(context),
                    centre=centre,
                )
            )
        else:
            working.add_step(
                say(
                    "The vectors start at random. In the first sentence, {centre} is paired with each of {context}.",
                    context=some(context),
                    centre=centre,
                )
            )
        frames.show(draw_map(canvas, words, Vectors(words, snapshot[rows]).units @ plane))
    v = np.mean([vectors[word] for word in (context if model.method == "cbow" else context[:1])], axis=0)
    noise = [word for word in vectors.words[:: max(len(vectors) // 3, 1)] if word not in (centre, *context)][:2]
    sums = []
    for word, label in [(centre, 1), *((word, 0) for word in noise)]:
        net = float(np.clip(v @ model.outputs[word], -50, 50))
        sums.append(
            formula(
                r"?\colon\; \sigma(u \cdot v) = \sigma(?) = ?, \quad g = ? - ? = ?",
                word,
                short(net),
                short(sure := 1 / (1 + np.exp(-net))),
                label,
                short(sure),
                short(label - sure),
            )
        )
    working.add_step(
        say(
            "One more step on that example would go so. The real word has label 1, and noise has 0. "
            "Each target's u moves by rate × g × v, and v by rate × g × u."
        ),
        *sums,
    )
    return working
