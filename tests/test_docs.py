"""The examples in the manual do what it says."""

import pkgutil
import re
import shlex
import shutil
from pathlib import Path

import nbformat
import pytest

from tuiyan import lessons

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def blocks(kind):
    return [
        pytest.param(block, id=f"{page.name}-{number}")
        for page in PAGES
        for number, block in enumerate(re.findall(rf"```{kind}\n(.*?)```", page.read_text("utf-8"), re.DOTALL))
    ]


@pytest.fixture(autouse=True)
def _beside_the_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("block", blocks("python"))
def test_python_examples(block):
    exec(block, {"__name__": "example"})  # noqa: S102 (our own manual)


@pytest.mark.parametrize("block", blocks("console"))
def test_commands_print_the_lines_shown(block, command):
    for example in re.split(r"(?m)^\$ ", block)[1:]:
        typed, *shown = example.splitlines()
        status, output, _ = command(*shlex.split(typed)[1:])
        assert status == 0
        assert [line for line in shown if line != "…" and line not in output.splitlines()] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_topics_name_every_lesson_and_real_functions():
    page = (ROOT / "docs/topics.md").read_text("utf-8")
    every = {f"{chapter} {name}" for chapter in lessons.CHAPTERS for name in lessons.lessons_in(chapter)}
    assert set(re.findall(r"`(\w+ \w+)`", page)) == every
    assert all(callable(pkgutil.resolve_name(f"tuiyan.{name}")) for name in re.findall(r"`(\w+\.[\w.]+)`", page))


@pytest.mark.parametrize("chapter", lessons.CHAPTERS)
def test_each_chapter_has_a_notebook_that_runs(chapter, monkeypatch):
    monkeypatch.chdir("examples")
    nbformat.validate(notebook := nbformat.read(f"{chapter}.ipynb", 4))
    names = {}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            *statements, shown = cell.source.splitlines()
            exec("\n".join([*statements, f"shown = {shown}"]), names)  # noqa: S102 (our own notebook)
            assert names["shown"] is not None
