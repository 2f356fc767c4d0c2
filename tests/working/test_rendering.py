import html
import itertools
import re
import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt
from playwright.sync_api import expect
from rich.cells import cell_len

from tuiyan import games, search
from tuiyan.core.language import LANGUAGES
from tuiyan.working import formula
from tuiyan.working.formulas import joined
from tuiyan.working.render import latex

HOSTILE = ["</script><script>alert(1)", "<img src=x onerror=a()>", r"\input{x}$&%#_^~", "[a](b)|`*c*`", "\x1b[31m?{0}"]


def hostile_working():
    edges = [(a, b, 1) for a, b in itertools.pairwise(HOSTILE)]
    return search.astar(search.Route.from_edges(edges, HOSTILE[0], HOSTILE[-1]), record=True).working


def cities(language):
    return search.astar(search.Route(search.city_map(language), "Urumqi", "Taipei"), record=True).working


def test_a_formula_has_a_plain_form():
    total = joined("+", [formula(r"\frac{?}{?}", 1, 2), formula(r"\sqrt{? + ?}", 3, "?")])
    assert formula("x^2 = ?", total).plain("en") == "x^2 = 1/2 + √(3 + ?)"


def test_chinese_columns_line_up():
    lines = [
        line for line in cities("zh-Hans").render("text", "zh-Hans").splitlines() if re.match(r"\d+ +\S+ +\d", line)
    ]
    assert len(lines) == 16
    assert len({cell_len(re.match(r"\d+ +\S+ +", line)[0]) for line in lines}) == 1


def test_names_cannot_command_a_terminal():
    assert "\x1b" not in hostile_working().render("text")


def test_names_stay_text_in_markdown():
    page = MarkdownIt("commonmark", {"html": True}).enable("table").render(hostile_working().render("markdown"))
    allowed = {"h1", "h2", "ul", "ol", "li", "p", "table", "thead", "tbody", "tr", "th", "td", "pre", "code"}
    assert set(re.findall(r"<(\w+)", page)) == allowed
    assert all(f"<td>{html.escape(name, quote=False)}</td>" in page for name in HOSTILE[:4])


def test_names_stay_text_in_latex():
    source = hostile_working().render("latex")
    assert r"\input" not in source
    assert r"\textbackslash{}input\{x\}\$\&\%\#\_\textasciicircum{}\textasciitilde{}" in source


def test_symbols_that_tex_s_fonts_lack_become_commands():
    assert latex.escape("⌊n⌋ f′(z) 10⁻³ ♛ ↻ ▁▅█ A ∧ B ⊕ C").isascii()


@pytest.mark.skipif(not shutil.which("xelatex"), reason="XeLaTeX is not installed")
@pytest.mark.parametrize("language", LANGUAGES)
def test_latex_compiles_with_every_character(tmp_path, language):
    (hostile_working() if language == "en" else cities(language)).save(tmp_path / "working.tex", language)
    done = subprocess.run(
        ["xelatex", "-halt-on-error", "working.tex"], cwd=tmp_path, capture_output=True, stdin=subprocess.DEVNULL
    )
    assert done.returncode == 0, done.stdout[-800:]
    assert b"Missing character" not in (tmp_path / "working.log").read_bytes()


def test_the_offline_page_plays_steps_and_scrubs_with_no_network(page, tmp_path):
    cities("en").save(file := tmp_path / "page.html")
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(file.as_uri())
    expect(page.locator(".stage rect.path")).to_have_count(8)
    page.keyboard.press("Home")
    expect(page.locator(".sentence")).to_have_text("Put the start, Urumqi, in OPEN.")
    expect(page.locator(".stage rect.path")).to_have_count(0)
    page.keyboard.press("ArrowRight")
    expect(page.locator(".code .now")).to_contain_text("frontier.pop()")
    page.locator(".scrubber").fill("2")
    expect(page.locator(".formulas")).to_contain_text("f=g+h=1626+2089=3715")
    expect(page.locator(".tables .now")).to_contain_text("Lanzhou[1626+2089=3715]")
    expect(page.locator(".tables .now")).not_to_contain_text("Xining")
    page.locator(".speeds").select_option(index=7)
    page.get_by_label("Play").click()
    expect(page.locator(".counter")).to_have_text("75 / 75")
    assert requests == [file.as_uri()]


def test_names_stay_text_in_a_notebook(page):
    page.set_content(hostile_working()._repr_html_())
    frame = page.frame_locator("iframe")
    expect(frame.locator(".answer")).to_contain_text(" → ".join(HOSTILE[:4]))
    expect(frame.locator(".stage")).to_contain_text(HOSTILE[1])
    expect(frame.locator("img")).to_have_count(0)


def test_a_bushy_tree_takes_the_whole_width_and_a_board_does_not(page, tmp_path):
    game = games.ConnectFour()
    games.mcts(game, game.start(), simulations=40, seed=0, record=True).working.save(file := tmp_path / "page.html")
    page.set_viewport_size({"width": 1200, "height": 800})
    page.goto(file.as_uri())
    assert page.locator(".stage").evaluate("pane => pane.scrollWidth <= pane.clientWidth && pane.clientWidth > 1100")
    page.get_by_role("button", name="Board").click()
    assert page.locator(".stage").bounding_box()["width"] < 800
