"""Exercises on language models and on decisions."""

import itertools
import random
from typing import Any

import numpy as np

from tuiyan.core.language import listing, say, sentences
from tuiyan.quiz.exercise import Exercise, Part, are_apart, numbers
from tuiyan.text.beams import beam_search
from tuiyan.text.explain.generation import add_beam
from tuiyan.text.ngrams import NGram
from tuiyan.text.tokens import FIRST_WORD, MARKS, Vocabulary
from tuiyan.working import Table, Working


def ngram(random: random.Random, level: int) -> Exercise | None:
    corpus, asked = (
        [random.choices("abc", k=random.randint(2, 4)) for _ in range(3 + (level > 1))],
        random.choices("abc", k=2 + (level == 3)),
    )
    smoothings: Any = ("none", "add-k") if level == 1 else ("add-k", "none")
    models = [
        NGram(2, name, closed=closed).fit(corpus)
        for name, closed in ((smoothings[0], True), (smoothings[1], True), (smoothings[0], False))
    ]
    own, *others = (each.chances(each.vocabulary.encode([asked]))[1:].astype(float) for each in models)
    if (
        models[0].size != 4 or asked in corpus or own.prod() < 0.002 or (level > 1 and others[0].all())
    ):  # Smoothing has to matter.
        return None
    names = say("1 is added to each count") if level == 1 else say("there is no smoothing"), say("V counts <unk> too")
    parts = [
        numbers(say("Each factor, with the one for </s>"), own, *zip(names, others, strict=True), detail="factors"),
        numbers(
            say("The sentence's probability"),
            own.prod(),
            *zip(names, (each.prod() for each in others), strict=True),
            (say("</s> is not predicted"), own[:-1].prod()),
        ),
    ]
    parts += [numbers(say("Its perplexity, counting </s>"), models[0].perplexity([asked]))] * (level == 3)
    rule = say("Use no smoothing.") if level == 1 else say("Add 1 to each count, with V = 4: a, b, c and </s>.")
    given = sentences(
        say(
            "Train a bigram model on these sentences, and apply it to {sentence}.",
            sentence=" ".join(["<s>", *asked, "</s>"]),
        ),
        rule,
    )
    return Exercise(
        [given, *(listing(["<s>", *each, "</s>"], " ") for each in corpus)], parts, lambda: [models[0].explain(asked)]
    )


def beam(random: random.Random, level: int) -> Exercise | None:
    vocabulary, length = Vocabulary([*MARKS, *"abc"]), level + 1
    words, table = vocabulary.words[FIRST_WORD:], np.zeros((len(vocabulary),) * 2)
    for row in (0, *range(FIRST_WORD, len(table))):
        table[row, FIRST_WORD:] = np.diff([0, *sorted(random.sample(range(1, 10), len(words) - 1)), 10]) / 10
    with np.errstate(divide="ignore"):
        greedy, wide = (
            beam_search(lambda _, prefixes: np.log(table[prefixes[:, -1]]), 1, width, length, 0)[0] for width in (1, 2)
        )
    ranks = (
        [each.log for each in [*kept, *dropped[:1]]] for search in (greedy, wide) for kept, dropped in search.rounds
    )
    if greedy.ranked[0].ids == wide.ranked[0].ids or any(np.diff(each).max() > -0.01 for each in ranks):
        return None
    add_beam(working := Working(say("Beam search")), wide, vocabulary, "<s>")
    first, second = (each.ranked[0] for each in (greedy, wide))
    parts = [
        Part(say("The tokens that greedy search writes"), "order", vocabulary.decode(first.ids[1:])),
        numbers(
            say("The probabilities of the two paths that a beam of 2 ends with, the larger first"),
            [np.exp(each.log) for each in wide.ranked],
        ),
        Part(say("The tokens of its best path"), "order", vocabulary.decode(second.ids[1:])),
    ]
    rows = [[vocabulary.words[row], *table[row, FIRST_WORD:].tolist()] for row in (0, *range(FIRST_WORD, len(table)))]
    return Exercise(
        [
            say("Each row gives the chances of the next token. Write exactly {count} tokens after <s>.", count=length),
            Table(None, ["", *words], rows),
        ],
        parts,
        lambda: [working],
    )


def bellman(random: random.Random, level: int) -> Exercise | None:
    from tuiyan import rl

    names, discount = "ABC"[: 2 + (level > 1)], random.choice((0.5, 0.8, 0.9))
    moves, rewards = (
        np.zeros((2, len(names), len(names))),
        np.array([random.sample(range(-2, 7), 2) for _ in names], float),
    )
    for row in moves.reshape(-1, len(names)):
        share = random.choice((1, 0.5, 0.8) if level > 1 else (1, 0.5))
        row[random.sample(range(len(names)), 2)] = share, round(1 - share, 1)
    problem = rl.MDP(list(moves), rewards, discount, states=list(names), actions=["u", "v"])
    values = [rl.solve(problem, horizon=sweeps, engine="python").values for sweeps in range(1, 3 + (level == 3))]
    options, in_place = rewards + discount * (moves @ values[-2]).T, [np.zeros(len(names))]
    if (
        not all(are_apart(each, 0.05) for each in options) or (options.argmax(axis=1) == rewards.argmax(axis=1)).all()
    ):  # The future has to matter.
        return None
    for _ in values:
        in_place.append(now := in_place[-1].copy())
        for state in range(len(names)):
            now[state] = max(rewards[state] + discount * moves[:, state] @ now)
    parts = [
        numbers(
            say("The values of {states} after sweep {number}", states=listing(names), number=n),
            each,
            (say("a sweep uses its own new values at once"), in_place[n]),
        )
        for n, each in enumerate(values, 1)
    ]
    parts.append(
        Part(
            say("The best action of each state in the last sweep"),
            "order",
            ["uv"[each] for each in options.argmax(axis=1)],
        )
    )
    rows = [
        [
            name,
            action,
            rewards[s, a],
            listing(f"{to} ({chance:g})" for to, chance in zip(names, moves[a, s], strict=True) if chance),
        ]
        for s, name in enumerate(names)
        for a, action in enumerate("uv")
    ]
    given = say(
        "Do value iteration with γ = {discount}, from values of 0. Each sweep uses only the values of the one before.",
        discount=discount,
    )
    return Exercise(
        [
            given,
            Table(None, [say("State"), say("Action"), say("Reward"), say("Next states, with their chances")], rows),
        ],
        parts,
        lambda: [rl.solve(problem, horizon=len(values), engine="python", record=True).working],
    )


def q_learning(random: random.Random, level: int) -> Exercise | None:
    from tuiyan.lessons.rl import episode

    q, rate, discount = (
        np.reshape(random.sample(range(10), 6), (3, 2)),
        random.choice((0.1, 0.2, 0.5)),
        random.choice((0.5, 0.8, 0.9)),
    )
    states, actions = [random.choice("ABC") for _ in range(level + 2)], [random.choice("uv") for _ in range(level + 2)]
    steps = [f"{states[n]} {actions[n]} {random.randint(-2, 6)} " for n in range(level + 1)]
    start = "; ".join(f"{'ABC'[s]} {'uv'[a]}={value}" for (s, a), value in np.ndenumerate(q))

    def learned(count: int, method: Any) -> tuple[float, Working]:
        """The entry of step `count`, just after it. SARSA needs the next action, so the story goes one step further."""
        told = "".join(steps[: count + (method == "sarsa")]) + f"{states[count + (method == 'sarsa')]} cut"
        found = episode(told, method=method, learning_rate=rate, discount=discount, q=start)
        return found.result["q"][
            found.result["states"].index(states[count - 1]), found.result["actions"].index(actions[count - 1])
        ], found.working

    if any(a == b for a, b in itertools.pairwise(states)) or (level > 1 and len(set(states[: level + 1])) > level):
        return None
    runs = [(learned(n, "q-learning"), learned(n, "sarsa")[0]) for n in range(1, level + 1)]
    if abs(runs[0][0][0] - runs[0][1]) < 0.05:  # The max has to matter.
        return None
    parts = [
        numbers(
            say("Q({state}, {action}) after step {number}", state=states[n], action=actions[n], number=n + 1),
            own,
            (say("the update is SARSA's"), other),
        )
        for n, ((own, _), other) in enumerate(runs)
    ]
    story = Table(
        None,
        [say("Step"), say("State"), say("Action"), say("Reward"), say("Next state")],
        [[n + 1, *steps[n].split(), states[n + 1]] for n in range(level + 1)],
    )
    given = say(
        "Apply Q-learning to the first {count} of these steps, with α = {rate} and γ = {discount}. "
        "No state is terminal.",
        count=level,
        rate=rate,
        discount=discount,
    )
    return Exercise(
        [
            given,
            Table(None, ["Q", "u", "v"], [[name, *row] for name, row in zip("ABC", q.tolist(), strict=True)]),
            story,
        ],
        parts,
        lambda: [runs[-1][0][1]],
    )
