"""What the lessons work on when they are given nothing."""

import functools
import itertools
from typing import Literal

import numpy as np

from tuiyan.core.language import Language, say, translate
from tuiyan.files.images import Images

Pattern = Literal["circle", "xor", "spiral"]


@functools.cache
def digits(side: int = 8) -> Images:
    """scikit-learn's 1,797 small digits, from Alpaydin and Kaynak's set at the UCI repository."""
    from sklearn.datasets import load_digits

    found = load_digits()
    return Images.of(found.images / 16, found.target).reshaped((1, side, side))


def two_styles(language: Language = "en") -> Images:
    """Half of the digits as they are, and the other half in blue ink on cream."""
    ink = digits().pixels[:800] / 255
    paper, blue = (np.array(colour)[:, None, None] for colour in ((1, 0.95, 0.8), (0, 0.2, 0.7)))
    return Images.of(
        np.concatenate([ink[:400].repeat(3, 1), paper + ink[400:] * (blue - paper)]),
        np.repeat([translate(style, language) for style in (say("chalk"), say("ink"))], 400),
    )


def bars_and_stripes(side: int = 4) -> Images:
    stripes = np.array(list(itertools.product((0, 1), repeat=side)))[:, :, None].repeat(side, 2)
    return Images.of(np.unique(np.concatenate([stripes, stripes.transpose(0, 2, 1)]), axis=0))


def ring(count: int = 2000, modes: int = 8) -> tuple[np.ndarray, np.ndarray]:
    """Points, and the centres that they lie round."""
    angles = 2 * np.pi * np.arange(modes) / modes
    centres = 2 * np.column_stack([np.cos(angles), np.sin(angles)])
    return centres[np.arange(count) % modes] + np.random.default_rng(0).normal(0, 0.1, (count, 2)), centres


def points(pattern: Pattern, count: int = 120) -> str:
    """As a table, from 0 to 10 each way."""
    random, classes = np.random.default_rng(1), np.arange(count) % 2
    if pattern == "xor":
        places = random.uniform(0.4, 4.5, (count, 2)) * random.choice([-1, 1], (count, 2))
        classes = (places.prod(axis=1) > 0) * 1
    else:
        along = np.arange(count) / count
        radii = 0.5 + 4 * along if pattern == "spiral" else random.uniform(0, 1.5, count) + 0.3 + 2.7 * classes
        angles = 8 * along + np.pi * classes if pattern == "spiral" else random.uniform(0, 2 * np.pi, count)
        places = (radii * np.array([np.cos(angles), np.sin(angles)])).T
    return "x,y,class\n" + "".join(
        f"{x:.2f},{y:.2f},{'AB'[own]}\n" for (x, y), own in zip(places + 5, classes, strict=True)
    )
