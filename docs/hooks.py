"""The site's pages that are made from elsewhere: the READMEs, the API reference, and the source files linked to."""

import importlib
import re
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File, Files

ROOT = Path(__file__).parents[1]
SOURCE_LINK = re.compile(r"\]\(\.\./(src/[^)]+)\)")


def reference(name: str) -> str:
    package = importlib.import_module(f"tuiyan.{name}")
    public = {each: getattr(package, each) for each in sorted(getattr(package, "__all__", dir(package)))}
    entries = [f"::: {value.__module__}.{each}" for each, value in public.items() if callable(value)]
    return "\n\n".join([f"# {package.__name__}", str(package.__doc__), *entries])


def on_files(files: Files, config: Any) -> Files:
    linked = {path for page in files.documentation_pages() for path in SOURCE_LINK.findall(page.content_string)}
    pages = {f"{path}.md": f"# {path}\n\n````python\n{(ROOT / path).read_text('utf-8')}````\n" for path in linked}
    pages |= {f"api/{name}.md": reference(name) for name in re.findall(r"api/(\w+)\.md", str(config.nav))}
    for name in ("README.md", "README.zh.md", "CHANGELOG.md"):
        text = (ROOT / name).read_text("utf-8").replace("](docs/", "](").replace("](README.md", "](index.md")
        pages["index.md" if name == "README.md" else name] = text
    return Files([*files, *(File.generated(config, name, content=text) for name, text in pages.items())])


def on_page_markdown(markdown: str, **_: Any) -> str:
    return SOURCE_LINK.sub(r"](\1.md)", markdown)
