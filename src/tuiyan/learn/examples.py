"""Small made-up tables, in the user's language. None describes real mail, phones or people."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from tuiyan.core.language import Language, say, translate
from tuiyan.files import Source

YES, NO = say("yes"), say("no")
SENDERS = {"f": say("friend"), "c": say("company"), "s": say("stranger")}
# Sender; has the word "free"; sent at midnight; links; spam.
MAIL = "f0000 f1010 f0120 f1100 c0010 c0030 c1020 c1151 c1061 c0140 s1031 s1141 s0121 s0000 s1011 s0151"


def as_source(name: str, rows: Iterable[Sequence[Any]], language: Language) -> Source:
    return Source.from_text("".join(",".join(translate(cell, language) for cell in row) + "\n" for row in rows), name)


def spam(language: Language) -> Source:
    header = [say("sender"), say("says free"), say("at midnight"), say("links"), say("spam")]
    word = {"0": NO, "1": YES}
    rows = [[SENDERS[a], word[b], word[c], links, word[d]] for a, b, c, links, d in map(tuple, MAIL.split())]
    return as_source("spam.csv", [header, *rows], language)


def phones(language: Language, count: int = 120) -> Source:
    random = np.random.default_rng(7)
    header = [
        say("brand"),
        say("memory (GB)"),
        say("storage (GB)"),
        say("screen (inches)"),
        say("age (months)"),
        say("price"),
    ]
    brands, rows = [(say("Pine"), 1.0), (say("Bamboo"), 1.25), (say("Plum"), 1.7)], []
    for _ in range(count):
        (brand, premium), memory, storage = (
            brands[random.integers(3)],
            random.choice([4, 8, 12, 16]),
            2 ** random.integers(6, 10),
        )
        screen, age = round(random.uniform(5.4, 6.9), 1), random.integers(0, 49)
        price = (900 + 90 * memory + 2 * storage + 200 * (screen - 5.4)) * premium * 0.965**age * random.normal(1, 0.05)
        rows.append([brand, memory, storage, screen, age, round(price, -1)])
    return as_source("phones.csv", [header, *rows], language)


def one_phone(language: Language) -> Source:
    """One model's second-hand price as it ages."""
    prices = {
        1: 4800,
        3: 4700,
        6: 4300,
        9: 4200,
        12: 3200,
        15: 3100,
        18: 2800,
        24: 1900,
        27: 1800,
        30: 1700,
        36: 1100,
        42: 900,
    }
    return as_source("price.csv", [[say("age (months)"), say("price")], *prices.items()], language)


def two_arcs(language: Language, count: int = 40, noise: float = 0.4) -> Source:
    random, rows = np.random.default_rng(3), []
    for number in range(count):
        angle, side = np.pi * (number // 2) / (count / 2 - 1), 1 - number % 2 * 2
        x, y = 5 + side * (2.6 * np.cos(angle) - 1.3), 5 + side * (3.6 * np.sin(angle) - 0.6)
        rows.append([round(x + random.normal(0, noise), 1), round(y + random.normal(0, noise), 1), "AB"[number % 2]])
    return as_source("points.csv", [["x", "y", say("class")], *rows], language)


def many_arcs(language: Language) -> Source:
    return two_arcs(language, 120, 0.2)


def truth(x: Any) -> Any:
    return 4 + 0.25 * x + 2.6 * np.sin(0.7 * x)


def wave(language: Language, count: int = 16, noise: float = 0.6) -> Source:
    random = np.random.default_rng(5)
    xs = np.linspace(0.3, 9.7, count) + random.uniform(-0.2, 0.2, count)
    ys = truth(xs) + random.normal(0, noise, count)
    return as_source("points.csv", [["x", "y"], *zip(xs.round(1), ys.round(1), strict=True)], language)


def noisy_wave(language: Language) -> Source:
    return wave(language, 36, 0.7)


def study(language: Language) -> Source:
    hours, marks = [1, 2, 2.5, 3.5, 5, 6, 7.5, 8], [3.2, 3.4, 4.9, 4.6, 6.5, 6.1, 8.3, 7.8]
    return as_source("study.csv", [[say("hours"), say("mark")], *zip(hours, marks, strict=True)], language)


def patients(language: Language) -> Source:
    """A hundred, with two test values and one of two diagnoses."""
    random, diagnoses = np.random.default_rng(11), [say("cold"), say("flu")]
    values = random.normal(0, (1.15, 1.25), (100, 2)) + np.tile([(3.8, 4.0), (6.2, 6.0)], (50, 1))
    rows = [[*pair, diagnoses[number % 2]] for number, pair in enumerate(values.clip(0.2, 9.8).round(1))]
    return as_source("patients.csv", [[say("test A"), say("test B"), say("diagnosis")], *rows], language)


def blobs(language: Language) -> Source:
    points = np.random.default_rng(2).normal(0, 0.8, (24, 2)) + np.tile([(2.5, 3), (5, 7.5), (7.5, 3.5)], (8, 1))
    return as_source("points.csv", [["x", "y"], *points.clip(0.2, 9.8).round(1)], language)


def flawed(language: Language) -> Source:
    """With gaps, copies, a rare class, and a column that is filled in after the event."""
    random, rows = np.random.default_rng(4), []
    for number in range(60):
        is_flu = number % 6 == 0
        a, b = random.normal(4 + 1.5 * is_flu, 1.2, 2).round(1)
        rows.append([a, "" if number % 7 == 3 else b, YES if is_flu else NO, say("flu") if is_flu else say("cold")])
    header = [say("test A"), say("test B"), say("given antivirals"), say("diagnosis")]
    return as_source("clinic.csv", [header, *rows, *rows[:16:2]], language)


def baskets(language: Language) -> Source:
    goods = {"r": say("rice"), "e": say("eggs"), "t": say("tomatoes"), "o": say("tofu"), "a": say("tea")}
    bought = ("ret", "et", "ro", "reto", "eta", "ra", "roe", "ret", "ro")
    return as_source("baskets.csv", ([goods[letter] for letter in basket] for basket in bought), language)


def spam_row(language: Language) -> str:
    return ", ".join(translate(cell, language) for cell in (SENDERS["c"], YES, NO, 7))
