"""The colours and looks of every scene, for screens and for print.

The hues are Okabe and Ito's, which colour-blind readers can tell apart. Looks that matter also differ
in the weight or dashes of their outline.
"""

from typing import NamedTuple, SupportsInt

COLOURS = {  # Light, dark.
    "paper": ("#ffffff", "#171b21"),
    "ink": ("#1c2430", "#e8ecf1"),
    "muted": ("#566273", "#a3aebd"),
    "rule": ("#b4bdc9", "#4d5866"),
    "mist": ("#e3e7ec", "#333b46"),
    "stone": ("#48525f", "#8793a3"),
    "blue": ("#0072b2", "#56b4e9"),
    "sky": ("#cde8f8", "#17435e"),
    "orange": ("#b97900", "#e69f00"),
    "sand": ("#ffd98a", "#6b4c05"),
    "green": ("#00805d", "#2fc79c"),
    "mint": ("#bfeedd", "#0f4f3e"),
    "red": ("#c75300", "#ff8a4c"),
    "rose": ("#fde0cf", "#5a2a10"),
    "black": ("#20262e", "#05070a"),
    "white": ("#ffffff", "#eef1f5"),
    "clay": ("#eadfcb", "#463d2c"),
    "purple": ("#a8508a", "#e09ac6"),
    "lilac": ("#f2d9e9", "#4f2a43"),
}
STICKERS = ("#ffffff", "#e8505b", "#3fbf7f", "#ffe14d", "#ffa040", "#5b9bf0")  # A cube's own. Each bears a letter too.
COLOURS |= {f"sticker{n}": (colour, colour) for n, colour in enumerate(STICKERS)}
SERIES = [
    ("blue", "sky"),
    ("red", "rose"),
    ("green", "mint"),
    ("purple", "lilac"),
    ("orange", "sand"),
    ("stone", "mist"),
]
HEATS = 6  # Shades on each side of zero.


def _mixed(colour: str, share: float) -> tuple[str, str]:
    def mix(paper: str, ink: str) -> str:
        pairs = zip(bytes.fromhex(paper[1:]), bytes.fromhex(ink[1:]), strict=True)
        return "#" + bytes(round(a + share * (b - a)) for a, b in pairs).hex()

    return mix(COLOURS["paper"][0], COLOURS[colour][0]), mix(COLOURS["paper"][1], COLOURS[colour][1])


COLOURS |= {
    f"heat{HEATS + n}": _mixed("blue" if n > 0 else "red", 0.55 * abs(n) / HEATS) for n in range(-HEATS, HEATS + 1)
}


class Look(NamedTuple):
    fill: str
    outline: str  # Also the colour of a line.
    weight: float = 1.2
    dashed: bool = False
    ink: str = "ink"


LOOKS = {
    "plain": Look("paper", "rule"),
    "open": Look("sky", "blue", 1.8),
    "closed": Look("mist", "muted"),
    "current": Look("sand", "orange", 3),
    "path": Look("mint", "green", 3),
    "fault": Look("rose", "red", 2.4, dashed=True),
    "dropped": Look("paper", "rule", dashed=True, ink="muted"),
    "trail": Look("mint", "green", 10),
    "pen": Look("ink", "ink", 14),
    "wall": Look("stone", "stone", ink="paper"),
    "rough": Look("clay", "rule"),
    "wood": Look("clay", "clay"),
    "water": Look("sky", "sky"),
    "start": Look("blue", "blue", ink="paper"),
    "black": Look("black", "stone", ink="white"),
    "white": Look("white", "stone", ink="black"),
    "label": Look("paper", "paper", ink="muted"),
    "goal": Look("red", "red", ink="paper"),
}
LOOKS |= {f"series{n}": Look(strong, strong, 2, ink="paper") for n, (strong, _) in enumerate(SERIES)}
LOOKS |= {f"tint{n}": Look(pale, strong) for n, (strong, pale) in enumerate(SERIES)}
LOOKS |= {name: Look(name, "rule") for name in COLOURS if name.startswith("heat")}
LOOKS |= {name: Look(name, "black", 2, ink="black") for name in COLOURS if name.startswith("sticker")}
HIDDEN = "hidden"


def series(number: SupportsInt) -> str:
    """The look of one of several classes, clusters or curves."""
    return f"series{int(number) % len(SERIES)}"


def tint(number: SupportsInt) -> str:
    """The same, pale enough to write on."""
    return f"tint{int(number) % len(SERIES)}"


def heat(value: float) -> str:
    """From −1, red, to 1, blue."""
    return f"heat{HEATS + round(HEATS * max(-1, min(value, 1))) if value == value else HEATS}"


def stylesheet() -> str:
    """A page follows the system's light or dark, unless its root has a `data-theme`."""
    light, dark = ("".join(f"--{name}:{pair[side]};" for name, pair in COLOURS.items()) for side in (0, 1))
    rules = [
        f":root{{{light}color-scheme:light}}",
        f":root[data-theme=dark]{{{dark}color-scheme:dark}}",
        f"@media(prefers-color-scheme:dark){{:root:not([data-theme]){{{dark}color-scheme:dark}}}}",
        ".scene{font-family:system-ui,'Noto Sans CJK SC',sans-serif;background:var(--paper)}",
        ".scene *{stroke-linejoin:round;stroke-linecap:round}",
    ]
    for name, look in LOOKS.items():
        dashes = "stroke-dasharray:5 4;" * look.dashed
        shape = f"fill:var(--{look.fill});stroke:var(--{look.outline});stroke-width:{look.weight};{dashes}"
        rules += [f".scene .{name}{{{shape}}}", f".scene text.{name}{{fill:var(--{look.ink})}}"]
    rules += [
        ".scene polyline[class],.scene path[data-kind=segments]{fill:none}",
        ".scene polyline.path,.scene polyline.current{stroke-width:4.5}",
        ".scene path[data-kind=patches]{stroke:none;shape-rendering:crispEdges}",
        ".scene .trail{opacity:.3}",
        ".scene [data-kind=cell]{stroke:var(--rule);stroke-width:.6;stroke-dasharray:none}",
        ".scene [data-kind=cell].current{stroke:var(--orange);stroke-width:2.5}",
        ".scene [data-kind=spot]{stroke:none;fill:var(--muted);opacity:.45}",
        ".scene [data-kind=spot]:is(.open,.current){fill:var(--blue);opacity:1}",
        ".scene text[class]{stroke:none;text-anchor:middle;dominant-baseline:central;white-space:pre}",
        ".scene text[data-kind=caption]{stroke:var(--paper);stroke-width:6;stroke-dasharray:none;paint-order:stroke}",
        ".scene text[data-kind=digits]{font-family:ui-monospace,Consolas,monospace}",
        ".scene image{image-rendering:pixelated}",
        f".scene .{HIDDEN}{{display:none}}",
    ]
    return "\n".join(rules)
