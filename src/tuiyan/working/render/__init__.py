"""A working as text, Markdown, LaTeX or a page. Users' words are escaped here, at the last moment."""

import importlib

from tuiyan.core.language import Language
from tuiyan.working.model import Format, Working


def render(working: Working, format: Format, language: Language) -> str:
    return importlib.import_module(f"{__name__}.{format}").render(working, language)
