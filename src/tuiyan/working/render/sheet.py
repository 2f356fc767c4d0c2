"""A working as still HTML, for printing."""

import re
from html import escape

from tuiyan.core.language import Language
from tuiyan.working.formulas import Formula, mathml
from tuiyan.working.palette import stylesheet
from tuiyan.working.render.document import Document
from tuiyan.working.render.svg import svg
from tuiyan.working.scenes.drawing import Scene

STYLE = """
body{font:11.5pt/1.5 system-ui,'Noto Sans CJK SC',sans-serif}
body{max-width:46rem;margin:1.5rem auto;padding:0 1rem;color:#111}
h1{font-size:1.5em}h2{font-size:1.15em;margin:1.2em 0 .3em;break-after:avoid}h3{font-size:1em;margin:.6em 0 .2em}
p,ul{margin:.45em 0}table{border-collapse:collapse;margin:.5em 0}
th,td{border:1px solid #aaa;padding:.1em .7em;text-align:center}
table,svg{break-inside:avoid}h2+p{break-after:avoid}svg{display:block;max-width:100%;max-height:17rem}math{margin-left:1em}hr{border:0;break-after:page}
"""


class Sheet(Document):
    def heading(self, text: str, level: int) -> str:
        return f"<h{level}>{escape(text)}</h{level}>"

    def paragraph(self, text: str) -> str:
        return f"<p>{escape(text)}</p>"

    def bullets(self, items: list[str]) -> str:
        return f"<ul>{''.join(f'<li>{escape(item)}</li>' for item in items)}</ul>"

    def table(self, headings: list[str], rows: list[list[str]]) -> str:
        lines = [
            "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row)
            for tag, row in [("th", headings), *(("td", row) for row in rows)]
        ]
        return f"<table><tr>{'</tr><tr>'.join(lines)}</tr></table>"

    def step(self, number: int, sentence: str, formulas: tuple[Formula, ...]) -> str:
        return f"<p>{number}. {escape(sentence)}{''.join(map(self._formula, formulas))}</p>"

    def _formula(self, formula: Formula) -> str:
        values = (f"<mtext>{escape(self.words(each))}</mtext>" for each in formula.values)
        return re.sub(r"<mtext>\?</mtext>", lambda _: next(values), mathml(formula.template))

    def scene(self, scene: Scene) -> str:
        drawing = scene.draw(self.language)
        return svg(drawing, self.language).replace("<svg ", f'<svg width="{drawing.width:.0f}" ', 1)


def page(title: str, body: str, language: Language) -> str:
    head = f'<!doctype html>\n<html lang="{language}" data-theme="light">\n'
    head += f'<meta charset="utf-8">\n<title>{escape(title)}</title>\n'
    return f"{head}<style>{stylesheet()}{STYLE}</style>\n{body}\n</html>\n"
