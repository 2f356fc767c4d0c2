"""A drawing as SVG with live text: one child element for each shape, in order."""

import base64
import io
from html import escape
from typing import Any

from tuiyan.core.language import Language, translate
from tuiyan.working.render.document import printable
from tuiyan.working.scenes.drawing import TEXT_KINDS, Drawing, Shape


def svg(drawing: Drawing, language: Language) -> str:
    """At the last step. The styles are `palette.stylesheet()`."""
    size = f"0 0 {drawing.width:.0f} {drawing.height:.0f}"
    shapes = "".join([_element(shape, language) for shape in drawing.shapes])
    return f'<svg xmlns="http://www.w3.org/2000/svg" class="scene" role="img" viewBox="{size}">{shapes}</svg>'


def _element(shape: Shape, language: Language) -> str:
    numbers = [f"{number:.1f}".removesuffix(".0") for number in shape.numbers]
    common = f'class="{shape.look.at()}" data-kind="{shape.kind}"'
    if shape.handle:
        common += f' data-gesture="{shape.handle.gesture}" data-target="{escape(shape.handle.target)}"'
    if shape.kind == "line":
        return f'<polyline {common} points="{" ".join(numbers)}"/>'
    if shape.kind == "segments":
        moves = "".join(["M" + " ".join(numbers[first : first + 4]) for first in range(0, len(numbers), 4)])
        return f'<path {common} d="{moves}"/>'
    if shape.kind == "patches":
        outlines = ["M{0} {1}h{2}v{3}h-{2}z".format(*numbers[first : first + 4]) for first in range(0, len(numbers), 4)]
        return f'<path {common} d="{"".join(outlines)}"/>'
    common += f' x="{numbers[0]}" y="{numbers[1]}"'
    content = shape.text.at() if shape.text else None
    if shape.kind in TEXT_KINDS:
        return f'<text {common} font-size="{numbers[2]}">{escape(printable(translate(content, language)))}</text>'
    common += f' width="{numbers[2]}" height="{numbers[3]}"'
    if shape.kind == "image":
        return f'<image {common} href="data:image/png;base64,{_png(content)}"/>'
    return f'<rect {common} rx="{numbers[4]}"/>' if shape.kind == "box" else f"<rect {common}/>"


def _png(pixels: Any) -> str:
    from PIL import Image

    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "png", compress_level=3)
    return base64.b64encode(file.getvalue()).decode()
