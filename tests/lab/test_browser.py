"""The lab in real Chromium."""

import re
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from tuiyan import lessons
from tuiyan.core.language import LANGUAGES, translate

expect.set_options(timeout=30_000)


def centre(page, target):
    box = page.locator(f'[data-target="{target}"]').first.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, *targets):
    points = [centre(page, target) for target in targets]
    page.mouse.move(*points[0])
    page.mouse.down()
    for point in points[1:]:
        page.mouse.move(*point, steps=3)
    page.mouse.up()


def retype(page, target, value):
    page.mouse.click(*centre(page, target))
    page.keyboard.type(f"{value}\n")


def drop(page, files):
    make = """files => {
        const data = new DataTransfer();
        for (const [name, bytes] of files) data.items.add(new File([new Uint8Array(bytes)], name));
        return data;
    }"""
    data = page.evaluate_handle(make, [[name, list(content)] for name, content in files.items()])
    page.dispatch_event(".stage", "drop", {"dataTransfer": data})


def answer(page):
    return expect(page.locator(".answer").first)


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_lesson_opens_solved_from_the_home_page(page, address, origin, language):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address)
    page.locator(".language").select_option(language)
    every = [lesson for chapter in lessons.CHAPTERS for lesson in lessons.lessons_in(chapter).values()]
    expect(page.locator(".card svg").nth(len(every) - 1 if language == "en" else 0)).to_be_attached(timeout=400_000)
    assert "token" not in page.url
    page.route("**/picture/**", lambda route: route.abort())  # Each return to the home page would draw more of them.
    for lesson in every[LANGUAGES.index(language) :: 3]:  # The commands' test runs each in every language.
        page.locator(
            ".card", has=page.get_by_role("heading", name=translate(lesson.title, language), exact=True)
        ).click()
        expect(page.locator(".idea")).to_have_text(translate(lesson.idea, language))
        expect(page.locator(".counter").first).to_have_text(re.compile(r"^(\d+) / \1$"), timeout=120_000)
        expect(page.locator(".error:visible, .status:visible")).to_have_count(0, timeout=120_000)  # Some compile first.
        for tab in page.locator(".tabs button").all():
            tab.click()
            expect(page.locator(".stage > svg > :visible").first).to_be_visible()
        last = page.locator(".sentence").first.inner_text()
        page.keyboard.press("Home")
        expect(page.locator(".sentence").first).not_to_have_text(last)
        expect(page.locator(".code .now")).to_have_count(int(page.locator(".source").first.is_visible()))
        assert bool(re.search("[\u4e00-\u9fff]", last)) == (language != "en")
        page.locator(".brand").click()
    assert all(url.startswith(origin) for url in requests)


def test_drawing_walls_dragging_the_goal_and_undoing(page, visit):
    visit("search/maze?file=S...%0A....%0A...G")
    drag(page, "cell 0 1", "cell 2 1")
    answer(page).to_contain_text("There is no solution")
    expect(page.locator("textarea[name=file]")).to_have_value("S#..\n.#..\n.#.G")
    drag(page, "goal 2 3", "cell 1 2", "cell 2 0")
    answer(page).to_contain_text("down×2")
    page.go_back()
    answer(page).to_contain_text("There is no solution")


def test_editing_a_road_a_heuristic_and_the_start(page, visit):
    visit("search/route")
    drag(page, "start 0", "place 20")
    answer(page).to_contain_text("Path: Fuzhou → Taipei.Cost 256")
    retype(page, "road 20 21", 300)
    answer(page).to_contain_text("Cost 300")
    page.locator(".stage text", has_text="h=255").click()
    page.keyboard.type("-3\n")
    expect(page.locator(".inline-value .error")).to_contain_text("negative")
    expect(page.locator(".inline-value input")).to_have_value("-3")
    page.keyboard.type("999\n")
    answer(page).to_contain_text("The heuristic overestimates")
    drag(page, "goal 21", "place 19")
    answer(page).to_contain_text("Fuzhou → Guangzhou.Cost 693, in 1 step. It is optimal.")
    page.locator("[data-field=file] [type=file]").set_input_files(
        {"name": "own.csv", "mimeType": "text/csv", "buffer": b"Fuzhou,X,1\nX,Guangzhou,1\n"}
    )
    answer(page).to_contain_text("Fuzhou → X → Guangzhou")


def test_a_map_and_its_scenarios_dropped_together(page, visit):
    visit("search/maze")
    files = {"a.map": "type octile\nheight 1\nwidth 2\nmap\n..\n", "a.map.scen": "version 1\n0 a.map 2 1 0 0 1 0 1\n"}
    drop(page, {name: text.encode() for name, text in files.items()})
    answer(page).to_contain_text("Solved 1 of 1 scenarios")


def test_typing_survives_a_quick_click_and_keys_play_after_a_drag(page, visit):
    visit("search/maze")
    page.locator("textarea[name=file]").fill("S...\n...G")
    page.get_by_role("button", name="Side by side").click()
    answer(page).to_contain_text("Cost 4,")
    page.locator("textarea[name=file]").click()
    drag(page, "cell 0 3")
    expect(page.locator("textarea[name=file]")).to_have_value("S..#\n...G")
    page.locator(".lesson[aria-busy=false]").wait_for()
    page.keyboard.press("Home")
    expect(page.locator(".sentence").first).to_contain_text("Put the start")


def test_sliding_a_tile(page, visit):
    visit("search/puzzle")
    page.mouse.click(*centre(page, "start 4"))
    expect(page.locator("[name=tiles]")).to_have_value("283/104/765")
    answer(page).to_contain_text("Cost 4,")


def test_a_dropped_gbk_file_and_an_error_beside_its_field(page, visit):
    visit("search/route")
    drop(page, {"路.csv": "起点,终点,距离\n北京,<script>,1\n<script>,济南,2\n".encode("gbk")})
    expect(page.locator("[data-field=start] .error")).to_contain_text('no place called "Urumqi"')
    page.get_by_label("From").fill("北京")
    page.get_by_label("To", exact=True).fill("济男")
    expect(page.locator("[data-field=goal] .error")).to_contain_text("Did you mean 济南")
    expect(page.get_by_label("To", exact=True)).to_have_value("济男")
    page.get_by_label("To", exact=True).fill("济南")
    answer(page).to_contain_text("北京 → <script> → 济南")
    expect(page.locator(".stage").first).to_contain_text("<script>")
    expect(page.locator(".error:visible")).to_have_count(0)


def test_the_address_and_a_change_of_language_keep_settings_and_step(page, visit):
    visit("search/river")
    page.get_by_label("Seats in the boat").fill("3")
    answer(page).to_contain_text("Cost 5,")
    page.locator(".scrubber").first.fill("3")
    page.wait_for_url(re.compile("boat=3.*_step=4"))
    page.reload()
    expect(page.locator(".counter").first).to_have_text(re.compile("^4 / "))
    page.locator(".language").select_option("zh-Hant")
    answer(page).to_contain_text("成本為 5")
    expect(page.locator(".counter").first).to_have_text(re.compile("^4 / "))


def test_two_algorithms_step_together(page, visit):
    visit("search/maze")
    page.get_by_role("button", name="Side by side").click()
    expect(page.locator(".heading")).to_have_text(["A* search", "Uniform-cost search"])
    page.locator(".rival [name=algorithm]").select_option("breadth-first")
    expect(page.locator(".heading")).to_have_text(["A* search", "Breadth-first search"])
    page.locator(".shared-controls .scrubber").fill("1")
    expect(page.locator(".sentence")).to_have_text([re.compile("its f = 12"), re.compile("front of OPEN")])


def test_downloads(page, visit):
    visit("search/puzzle?_step=2&_tab=1")
    files = {}
    for format in ("svg", "markdown", "latex", "html"):
        page.get_by_text("Download", exact=True).click()
        with page.expect_download() as download:
            page.locator(f"[data-format={format}]").click()
        files[format] = download.value.path().read_text("utf-8")
    shapes = [(shape.tag.rpartition("}")[2], shape.get("class")) for shape in ElementTree.fromstring(files["svg"])]
    assert [look for tag, look in shapes if tag == "rect"] == ["current"]
    assert [files[name][:14] for name in ("markdown", "latex", "html")] == [
        "# A\\* search\n\n",
        "\\documentclass",
        "<!doctype html",
    ]


def test_long_work_shows_partial_results_and_can_be_cancelled(page, visit):
    visit("search/puzzle?tiles=867/254/301&mode=tree&engine=python&time_limit=1")
    page.get_by_label("Compare all algorithms").first.check()
    expect(page.locator(".answer td").first).to_have_text("Breadth-first search")
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator(".status")).to_contain_text("Cancelled")
    page.get_by_label("Compare all algorithms").first.uncheck()
    answer(page).to_contain_text("A* search:")


def test_dark_and_a_phone(page, visit):
    page.set_viewport_size({"width": 375, "height": 720})
    visit("search/route")
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    page.get_by_label("Light or dark").click()
    expect(page.locator("nav")).to_have_css("background-color", "rgb(23, 27, 33)")


def test_playing_against_the_engine_and_taking_a_move_back(page, visit):
    visit("games/play?game=tictactoe&opponent=alphabeta:9&hints=true")
    page.mouse.click(*centre(page, "move 0"))
    expect(page.locator("[name=moves]")).to_have_value("a1 b2")
    answer(page).to_contain_text("The engine prefers")
    page.go_back()
    expect(page.locator("[name=moves]")).to_have_value("")
    page.locator("[name=moves]").fill("a1 b2")
    page.locator("[name=game]").select_option("nim")
    expect(page.locator(".heading").first).to_have_text("Nim")


def test_changing_a_leaf_and_a_payoff(page, visit):
    visit("games/tree?tree=[[3,5],[2,9]]")
    retype(page, "leaf 5", 8)
    answer(page).to_contain_text("value is 8")
    visit("games/matrix")
    retype(page, "payoff 0 0", -3)
    answer(page).to_contain_text("saddle point at row 2, column 1")


def test_placing_and_dragging_points(page, visit):
    visit("learn/line")
    table = page.locator("[name=table]")
    rows = table.input_value().count("\n")
    page.locator('[data-target="plane"]').click(position={"x": 30, "y": 20})
    expect(table).to_have_value(re.compile(rf"^(.*\n){{{rows + 1}}}$"))
    expect(page.locator('[data-target="point 8"]')).to_be_visible()
    box = page.locator('[data-target="point 0"]').bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + 60, box["y"] + 40, steps=3)
    page.mouse.up()
    expect(table).not_to_have_value(re.compile(r"\n1,3\.2\n"))


def test_editing_a_world_and_stepping_by_hand(page, visit):
    visit("rl/iterate")
    page.locator('[data-target="improve"]').click(position={"x": 6, "y": 6})
    expect(page.locator("[name=moves]")).to_have_value("EEEII")
    page.locator('[data-target="cell 0 0"]').click(position={"x": 4, "y": 4})
    expect(page.locator("[name=world]")).to_have_value(re.compile(r"^# \. \. \+1"))


def test_pointing_at_a_pixel_painting_a_kernel_and_dragging_a_threshold(page, visit):
    visit("vision/filter?size=100")
    page.locator("[data-gesture=hover]").hover(position={"x": 1, "y": 1})
    expect(page.locator("[name=pixel]")).to_have_value("1,1")
    drag(page, "weight 0 0", "weight 0 1")
    expect(page.locator("[name=kernel]").first).to_have_value("1 1 1; -2 0 2; -1 0 1")
    visit("vision/edges?size=100&high=50")
    answer(page).to_contain_text("Thresholds: 20, 50.")
    track = page.locator("[data-target^='slider low']").first
    track.click(position={"x": track.bounding_box()["width"] / 2, "y": 3})
    answer(page).to_contain_text(re.compile(r"Thresholds: (\d{3}), \1\."))


def test_practice_asks_for_each_step_before_showing_it(page, visit):
    visit("basics/bayes?prior=0.5&hit=0.8")
    answer(page).to_be_visible()
    page.get_by_role("button", name="Practise").click()
    answer(page).to_be_hidden()
    counter, reply = page.locator(".counter").first, page.locator(".reply").first
    before = counter.inner_text()
    reply.fill("7")
    reply.press("Enter")
    expect(page.locator(".verdict").first).not_to_be_empty()
    expect(counter).to_have_text(before)
    reply.fill("１/25")
    reply.press("Enter")
    expect(counter).not_to_have_text(before)
