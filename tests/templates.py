"""Every sentence that the source marks with `say`."""

import ast
from pathlib import Path

import tuiyan

SOURCE = Path(tuiyan.__file__).parent


def marked_sentences():
    """Each template, with the file that first uses it."""
    found = {}
    for file in sorted(SOURCE.rglob("*.py")):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "say":
                assert isinstance(node.args[0], ast.Constant), f"{file}:{node.lineno}: say() needs a literal"
                found.setdefault(node.args[0].value, file.relative_to(SOURCE))
    return found
