"""A whole LaTeX document, with scenes in TikZ. One with Chinese in it needs XeLaTeX."""

import re

from rich.cells import cell_len

from tuiyan.core.language import Language, translate
from tuiyan.working.formulas import Formula
from tuiyan.working.model import Working
from tuiyan.working.palette import COLOURS, HIDDEN, LOOKS
from tuiyan.working.render.document import Document, printable
from tuiyan.working.scenes.drawing import TEXT_KINDS, Scene, Shape

MOST_SHAPES = 3000  # TeX's memory holds little more.
LINE_CHARACTERS = 110
SYMBOLS = {"→": "to", "←": "leftarrow", "∞": "infty", "≤": "le", "≥": "ge", "×": "times", "√": "surd", "✓": "checkmark"}
SYMBOLS |= {
    "∈": "in",
    "∉": "notin",
    "λ": "lambda",
    "η": "eta",
    "π": "pi",
    "↑": "uparrow",
    "↓": "downarrow",
    "σ": "sigma",
    "μ": "mu",
    "Σ": "Sigma",
}
SYMBOLS |= {"α": "alpha", "β": "beta", "γ": "gamma", "ε": "varepsilon", "≈": "approx", "±": "pm", "·": "cdot"}
SYMBOLS |= {"δ": "delta", "Δ": "Delta", "∂": "partial", "θ": "theta", "ρ": "rho", "∇": "nabla", "∣": "mid", "≠": "ne"}
SYMBOLS |= {"⌊": "lfloor", "⌋": "rfloor", "↻": "circlearrowright", "●": "bullet", "○": "circ", "✗": "times"}
SYMBOLS |= {"∧": "wedge", "∨": "vee", "⊕": "oplus", "⊙": "odot", "≡": "equiv", "↔": "leftrightarrow", "∝": "propto"}
SYMBOLS |= {"⇒": "Rightarrow", "⇔": "Leftrightarrow", "⟨": "langle", "⟩": "rangle", "⋅": "cdot"}
ESCAPES = (
    {character: "\\" + character for character in "#$%&_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # After a line break they would be its arguments.
    | {symbol: rf"\ensuremath{{\{name}}}" for symbol, name in SYMBOLS.items()}
    | {raised: rf"\ensuremath{{{{}}^{digit}}}" for digit, raised in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")}
    | {lowered: rf"\ensuremath{{{{}}_{digit}}}" for digit, lowered in enumerate("₀₁₂₃₄₅₆₇₈₉")}
    | {block: rf"\rule{{0.5em}}{{{eighths / 10}em}}" for eighths, block in enumerate("▁▂▃▄▅▆▇█", 1)}
    | {"′": r"\ensuremath{{}'}", "″": r"\ensuremath{{}''}", "⁻": r"\ensuremath{{}^-}", "♛": r"\textbf{Q}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}", "−": r"\ensuremath{-}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\textquotedbl{}", "\ufffd": "?"}
)
PREAMBLE = r"""\documentclass[a4paper]{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath,amssymb,array,booktabs,longtable,needspace,tikz,adjustbox}
\setlength{\parindent}{0pt}\setlength{\parskip}{4pt}\raggedright
"""
WESTERN = "\\usepackage{iftex}\\ifPDFTeX\\usepackage[T1]{fontenc}\\usepackage{lmodern}\\fi\n"
# Fandol, which TeX Live has everywhere, lacks many traditional characters.
CHINESE = r"""% Compile with XeLaTeX.
\usepackage[scheme=plain]{ctex}
\xeCJKsetup{AutoFallBack=true}
\IfFontExistsTF{Noto Serif CJK TC}{\setCJKfallbackfamilyfont{\CJKrmdefault}{Noto Serif CJK TC}}{}
"""


def render(working: Working, language: Language) -> str:
    return document(LaTeX(language).body(working))


def document(body: str) -> str:
    fonts = CHINESE if re.search("[\u2e80-\uffff]", body) else WESTERN
    return f"{PREAMBLE}{fonts}{_styles()}\\begin{{document}}\n\n{body}\n\\end{{document}}\n"


def escape(text: str) -> str:
    return re.sub("-(?=-)", "-{}", "".join(ESCAPES.get(character, character) for character in printable(text)))


class LaTeX(Document):
    def heading(self, text: str, level: int) -> str:
        return rf"\needspace{{7\baselineskip}}\{'sub' * (level - 1)}section*{{{escape(text)}}}"

    def paragraph(self, text: str) -> str:
        return escape(text)

    def bullets(self, items: list[str]) -> str:
        return "\n".join(
            [r"\begin{itemize}\itemsep0pt", *(rf"\item {escape(item)}" for item in items), r"\end{itemize}"]
        )

    def table(self, headings: list[str], rows: list[list[str]]) -> str:
        head, *body = [" & ".join(map(escape, row)) + r" \\" for row in [headings, *rows]]
        columns = _columns([max(map(cell_len, column)) + 3 for column in zip(headings, *rows, strict=True)])
        start = rf"{{\small\begin{{longtable}}{{{columns}}}"
        # Without this unprinted row, the headings stand over their columns only after a second run of LaTeX.
        widest = " & ".join(escape(max(column, key=_breadth)) for column in zip(headings, *rows, strict=True))
        start += widest + r" \kill\toprule"
        return "\n".join([start, head, r"\midrule\endhead", *body, r"\bottomrule\end{longtable}}"])

    def step(self, number: int, sentence: str, formulas: tuple[Formula, ...]) -> str:
        sources = [each.latex(self.language, escape) for each in formulas]
        gap = r"\newline" if len("".join(sources)) > LINE_CHARACTERS else r"\quad"
        maths = "".join(f"{gap} ${source}$" for source in sources)
        return rf"\hangindent2.4em\makebox[2.4em][l]{{{number}.}}{escape(sentence)}{maths}\par"

    def scene(self, scene: Scene) -> str:
        drawing = scene.draw(self.language)
        shapes = [shape for shape in drawing.shapes if shape.look.at() != HIDDEN]
        is_dense = any(shape.kind in ("image", "spot") or len(shape.numbers) > MOST_SHAPES for shape in shapes)
        if is_dense or len(shapes) > MOST_SHAPES or max(drawing.width, drawing.height) > 6000:
            return ""
        start = r"\begin{adjustbox}{max size={\linewidth}{0.8\textheight},center}\begin{tikzpicture}[x=0.6pt,y=-0.6pt]"
        return "\n".join([start, *filter(None, map(self._shape, shapes)), r"\end{tikzpicture}\end{adjustbox}"])

    def _shape(self, shape: Shape) -> str:
        look, numbers = LOOKS[shape.look.at()], [round(float(number), 1) for number in shape.numbers]
        if shape.kind in TEXT_KINDS:
            x, y, size = numbers
            text = escape(translate(shape.text.at() if shape.text else None, self.language))
            font = rf"\fontsize{{{0.6 * size:.1f}}}{{0}}\selectfont" + r"\ttfamily" * (shape.kind == "digits")
            style = f"text=ty{look.ink},inner sep=1pt,font={font}" + ",fill=typaper" * (shape.kind == "caption")
            return text and rf"\node[{style}] at ({x},{y}) {{{text.replace(' ', '~')}}};"
        style = f"ty {shape.look.at()}"
        if shape.kind == "line":
            points = [f"({x},{y})" for x, y in zip(numbers[::2], numbers[1::2], strict=True)]
            return rf"\draw[{style},fill=none] {' -- '.join(points)};"
        fours = [numbers[first : first + 4] for first in range(0, len(numbers), 4)]
        if shape.kind == "segments":
            return rf"\draw[{style},fill=none] {' '.join('({},{}) -- ({},{})'.format(*four) for four in fours)};"
        if shape.kind == "patches":
            return rf"\fill[ty{look.fill}] {' '.join('({},{}) rectangle +({},{})'.format(*four) for four in fours)};"
        x, y, width, height = numbers[:4]
        style += f",rounded corners={0.6 * numbers[4]:.1f}pt" if shape.kind == "box" else ",draw=tyrule,very thin,solid"
        return rf"\draw[{style}] ({x},{y}) rectangle +({width},{height});"


def _breadth(cell: str) -> int:
    """Letters and digits are about twice as wide as punctuation."""
    return cell_len(cell) + sum(map(str.isalnum, cell))


def _columns(widths: list[int]) -> str:
    """Narrow columns keep their natural width, and wide ones share what is left of the line."""
    if sum(widths) <= LINE_CHARACTERS:
        return "l" * len(widths)
    wide = [width > LINE_CHARACTERS / len(widths) + 4 for width in widths]
    weights = [width**0.5 * is_wide for width, is_wide in zip(widths, wide, strict=True)]
    left = max(0.3, 1 - sum(w for w, is_wide in zip(widths, wide, strict=True) if not is_wide) / LINE_CHARACTERS)
    return "".join(
        rf">{{\raggedright\arraybackslash}}p{{{left * weight / sum(weights) - 0.03:.2f}\linewidth}}" if weight else "l"
        for weight in weights
    )


def _styles() -> str:
    colours = [rf"\definecolor{{ty{name}}}{{HTML}}{{{light[1:].upper()}}}" for name, (light, _) in COLOURS.items()]
    looks = [
        rf"\tikzset{{ty {name}/.style={{fill=ty{look.fill},draw=ty{look.outline},line width={0.5 * look.weight}pt"
        + ",dashed" * look.dashed
        + ",opacity=0.3" * (name == "trail")
        + "}}"
        for name, look in LOOKS.items()
    ]
    return "\n".join([*colours, *looks, ""])
