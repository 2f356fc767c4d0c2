"""The site's pages that are made from elsewhere: the READMEs, the API reference, and the source files linked to."""

import importlib
import inspect
import re
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File, Files

from tuiyan.search import plan
from tuiyan.search.local import solvers
from tuiyan.working import Working

ROOT = Path(__file__).parents[1]
SOURCE_LINK = re.compile(r"\]\(\.\./(src/[^)]+)\)")
STANDARD = ("fit", "predict", "predict_proba", "transform", "inverse_transform", "decision_function", "save")
OPTIONS = {"search": {"Options of path search": plan.Options, "Options of local search": solvers.Options}}


def reference(name: str) -> str:
    package = importlib.import_module(f"tuiyan.{name}".removesuffix(".tuiyan"))
    public = {each: getattr(package, each) for each in sorted(getattr(package, "__all__", dir(package)))}
    public |= {"Working": Working} if name == "tuiyan" else {}
    entries = [entry(each, value, public) for each, value in public.items() if callable(value)]
    more = [f"## {title}\n\n```python\n{inspect.getsource(each)}```" for title, each in OPTIONS.get(name, {}).items()]
    return "\n\n".join([f"# {package.__name__}", str(package.__doc__), *entries, *more])


def entry(name: str, value: Any, public: dict[str, Any]) -> str:
    """A class shows its documented methods. A model also shows those of any base that has no entry of its own."""
    inherited = value.__mro__ if inspect.isclass(value) and hasattr(value, "save") else ()
    bases = [value] + [base for base in inherited if base not in public.values()]
    members = {
        key: None
        for base in bases
        if inspect.isclass(base) and base.__module__.startswith("tuiyan.")
        for key, member in vars(base).items()
        if key in (*STANDARD, *getattr(base, "_fields", ()))
        or (not key.startswith("_") and hasattr(member, "__get__") and member.__doc__)
    }
    return f"::: {value.__module__}.{name}\n    options: {{members: {list(members)}, inherited_members: true}}"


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
