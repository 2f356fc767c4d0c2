"""Seeded inputs of any size for the lessons, as the files that users would bring."""

import io
import itertools
import math
import zipfile

import numpy as np
import pandas as pd
from PIL import Image
from scipy import ndimage

from tuiyan.files import Source


def seeded():
    return np.random.default_rng(15)


def text(name, lines):
    return Source(name, "\n".join(lines).encode())


def table(**columns):
    return Source("table.csv", pd.DataFrame(columns).to_csv(index=False, float_format="%.4f").encode())


def roads(count):
    side = math.isqrt(count // 2)
    towns = np.char.add("镇", np.arange(side * side).astype(str)).reshape(side, side)
    ends = [np.append(towns[:, :-1], towns[:-1]), np.append(towns[:, 1:], towns[1:])]
    file = table(起点=ends[0], 终点=ends[1], 距离=seeded().integers(1, 100, len(ends[0])))
    return {"file": file, "start": towns[0, 0], "goal": towns[-1, -1]}


def grid(count, walls, goal="G"):
    side = math.isqrt(count)
    cells = np.where(seeded().random((side, side)) < walls, "#", ".")
    cells[:3, :3] = cells[-3:, -3:] = "."
    cells[0, 0], cells[-1, -1] = "S", goal
    return text("grid.txt", map("".join, cells))


def cities(count):
    return table(x=seeded().random(count) * 1000, y=seeded().permutation(count) / count * 1000)


def game_tree(leaves):
    return str(seeded().integers(-99, 99, [10] * round(math.log10(leaves))).tolist())


def payoffs(count):
    side = math.isqrt(count)
    return text("payoffs.csv", (",".join(map(str, row)) for row in seeded().integers(-9, 10, (side, side))))


def go_games(count):
    """Stones on every other point never touch, so any order of them is legal."""
    points, random = [a + b for a in "acegikmoqs" for b in "acegikmoqs"], seeded()
    moves = ("".join(map(";{}[{}]".format, itertools.cycle("BW"), random.permutation(points))) for _ in range(count))
    return text("games.sgf", (f"(;SZ[19]KM[6.5]RE[B+R]{each})" for each in moves))


def rows(count, target="class"):
    """Twelve numbers and, if there is a target, a category too."""
    random = seeded()
    X, town = random.normal(size=(count, 12)), random.integers(0, 8, count)
    y = X[:, 0] * X[:, 1] + X[:, 2:6].sum(1) + town % 3 + random.normal(size=count)
    columns = {f"x{n}": each for n, each in enumerate(X.T)}
    if target:
        columns["town"] = np.array(list("甲乙丙丁戊己庚辛"))[town]
        columns["y"] = np.where(y > 1, "是", "否") if target == "class" else y
    return table(**columns)


def fitting(model, target="class"):
    return lambda count: {"table": rows(count, target), "target": "y", "model": model}


def zipf(count, kinds):
    chances = 1 / np.arange(1, kinds + 1)
    return seeded().choice(kinds, count, p=chances / chances.sum())


def sentences(tokens, kinds=30_000, separator=" "):
    words = np.array(["".join(each) for each in itertools.product("bdgklmnprst", "aeiou", repeat=3)][:kinds])
    return [separator.join(each) for each in words[zipf(tokens, kinds)].reshape(-1, 10)]


def corpus(tokens):
    return text("corpus.txt", sentences(tokens))


def chinese(characters):
    common = np.array([bytes([0xB0 + n // 94, 0xA1 + n % 94]).decode("gbk") for n in range(3000)])
    return text("chinese.txt", map("".join, seeded().permutation(common)[zipf(characters, 3000)].reshape(-1, 20)))


def baskets(count):
    return text("baskets.csv", sentences(count * 10, 300, ","))


def messages(count):
    lines = sentences(count * 10)
    return table(label=["spam" if "babade" in each else "ham" for each in lines], text=lines)


def png(pixels):
    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG", compress_level=1)
    return file.getvalue()


def photograph(pixels):
    side = math.isqrt(pixels)
    blobs = ndimage.zoom(seeded().integers(0, 240, (side // 20, side // 20), np.uint8), 20, order=1)
    return Source("photo.png", png(blobs // 40 * 40 + seeded().integers(0, 6, blobs.shape, np.uint8)))


def pictures(count):
    random = seeded()
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for n in range(count):
            pixels = random.integers(0, 80, (28, 28), np.uint8)
            pixels[n % 4 * 6 : n % 4 * 6 + 6] += 170
            archive.writestr(f"{'abcd'[n % 4]}/{n}.png", png(pixels))
    return Source("pictures.zip", file.getvalue())


def transitions(count):
    states, random = np.arange(count // 12).repeat(12), seeded()
    return table(
        state=states,
        action=np.resize(np.repeat(list("abcd"), 3), len(states)),
        next=random.integers(0, count // 12, len(states)),
        probability=np.resize([0.5, 0.25, 0.25], len(states)),
        reward=random.normal(size=len(states)),
    )


# The lesson, what its size counts, the size, and its settings at any size.
WORKLOADS = [
    ("search route", "roads", 500_000, roads),
    ("search maze", "cells", 2_000_000, lambda n: {"file": grid(n, 0.25)}),
    ("search queens", "queens", 100_000, lambda n: {"n": n}),
    ("search tour", "cities", 500, lambda n: {"file": cities(n)}),
    ("search optimise", "moves", 2_000_000, lambda n: {"algorithm": "annealing", "moves": n}),
    ("games tree", "leaves", 10_000, lambda n: {"tree": game_tree(n)}),
    ("games solve", "simulations", 1_000_000, lambda n: {"game": "connect4", "algorithm": "mcts", "simulations": n}),
    ("games match", "games", 1000, lambda n: {"game": "connect4", "first": "mcts:500", "games": n}),
    ("games matrix", "payoffs", 40_000, lambda n: {"file": payoffs(n)}),
    ("go lookup", "games", 2000, lambda n: {"games": go_games(n), "moves": "A19"}),
    ("go play", "simulations", 50_000, lambda n: {"size": 9, "moves": "E5", "simulations": n}),
    ("learn fit", "rows, boosting", 200_000, fitting("boosting")),
    ("learn fit", "rows, forest", 30_000, fitting("forest")),
    ("learn fit", "rows, tree", 100_000, fitting("tree", "number")),
    ("learn fit", "rows, logistic", 200_000, fitting("logistic")),
    ("learn fit", "rows, bayes", 200_000, fitting("bayes")),
    ("learn fit", "rows, neighbours", 30_000, fitting("knn")),
    ("learn fit", "rows, MLP", 30_000, fitting("mlp")),
    ("learn penalty", "rows", 100_000, lambda n: {"table": rows(n, "number"), "target": "y"}),
    ("learn cluster", "rows, k-means", 100_000, lambda n: {"table": rows(n, None), "k": 5}),
    ("learn cluster", "rows, Ward", 10_000, lambda n: {"table": rows(n, None), "k": 5, "method": "hierarchical"}),
    ("learn pca", "rows", 200_000, lambda n: {"table": rows(n, None)}),
    ("learn semi", "rows", 20_000, lambda n: {"table": rows(n), "target": "y", "labels": 50}),
    ("learn inspect", "rows", 200_000, lambda n: {"table": rows(n), "target": "y"}),
    ("learn rules", "baskets", 100_000, lambda n: {"baskets": baskets(n), "support": 0.01}),
    ("neural train", "images", 10_000, lambda n: {"images": pictures(n), "epochs": 2}),
    ("neural rbm", "images", 10_000, lambda n: {"images": pictures(n), "epochs": 2}),
    ("vision filter", "pixels", 20_000_000, lambda n: {"image": photograph(n), "kernel": "gaussian 2"}),
    ("vision edges", "pixels", 20_000_000, lambda n: {"image": photograph(n)}),
    ("text ngram", "tokens", 2_000_000, lambda n: {"corpus": corpus(n), "order": 3}),
    ("text pinyin", "characters", 1_000_000, lambda n: {"corpus": chinese(n)}),
    ("text segment", "characters", 500_000, lambda n: {"corpus": chinese(n)}),
    ("text tfidf", "tokens", 1_000_000, lambda n: {"corpus": corpus(n), "query": "babade"}),
    ("text ppmi", "tokens", 500_000, lambda n: {"corpus": corpus(n), "words": "babade"}),
    ("text word2vec", "tokens", 500_000, lambda n: {"corpus": corpus(n), "words": "babade"}),
    ("text classify", "messages", 10_000, lambda n: {"texts": messages(n)}),
    ("rl chain", "steps seen", 1_000_000, lambda n: {"file": text("seen.txt", sentences(n, 200))}),
    ("rl solve", "cells", 200_000, lambda n: {"world": grid(n, 0.1), "discount": 0.99}),
    ("rl solve", "transitions", 300_000, lambda n: {"world": transitions(n), "discount": 0.99}),
    ("rl bandit", "pulls", 20_000, lambda n: {"pulls": n}),
    ("rl train", "episodes", 1_000_000, lambda n: {"env": "Taxi", "episodes": n}),
]
