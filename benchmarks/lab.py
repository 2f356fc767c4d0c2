"""The lab in real Chromium: how soon an edit is redrawn, and how smoothly a long run scrubs."""

import contextlib
import shutil
import statistics
import time
from urllib.parse import urlencode

import numpy as np
from harness import main, running_lab
from playwright.sync_api import sync_playwright

# From the press to the first frame that is painted with the new picture.
TIME_NEXT_REDRAW = """() => { window.redrawn = new Promise((resolve) => {
    let pressed;
    addEventListener("pointerdown", (event) => (pressed = event.timeStamp), { once: true, capture: true });
    new MutationObserver((_, observer) => {
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - pressed)));
    }).observe(document.querySelector(".stage"), { childList: true });
}) }"""
FRAME_TIMES = """async (steps) => {
    const scrubber = document.querySelector(".scrubber"), times = [];
    let before = await new Promise(requestAnimationFrame);
    for (const step of steps) {
        scrubber.value = step;
        scrubber.dispatchEvent(new Event("input"));
        const now = await new Promise(requestAnimationFrame);
        times.push(now - before);
        before = now;
    }
    return times;
}"""


@contextlib.contextmanager
def lab():
    with running_lab() as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))

        def visit(place):
            page = browser.new_page(viewport={"width": 1366, "height": 768})
            page.goto(f"{address}#/{place}")
            page.locator(".lesson[aria-busy=false]").wait_for()
            return page

        yield visit


def maze(rows, columns, algorithm, walls=0.15):
    cells = np.where(np.random.default_rng(2).random((rows, columns)) < walls, "#", ".")
    cells[:2, :2] = cells[-2:, -2:] = "."
    cells[0, 0], cells[-1, -1] = "S", "G"
    return "search/maze?" + urlencode({"file": "\n".join(map("".join, cells)), "algorithm": algorithm})


def spread(times):
    return f"median {statistics.median(times):.0f} ms, 95th percentile {np.percentile(times, 95):.0f} ms"


def edits():
    """from a press to the repainted answer, 30 times"""
    with lab() as visit:
        for name, place, targets in [
            ("maze example, a wall", "search/maze", ["cell 2 5"]),
            ("20 x 30 maze, uniform-cost, a wall", maze(20, 30, "uniform-cost"), ["cell 9 9"]),
            ("city map, a new goal", "search/route", ["place 8", "place 18"]),
            ("8-puzzle, a tile", "search/puzzle", ["start 4", "start 7"]),
        ]:
            page, times = visit(place), []
            for turn in range(30):
                page.evaluate(TIME_NEXT_REDRAW)
                shape = page.locator(f'[data-target="{targets[turn % len(targets)]}"]')
                shape.click(position={"x": 6, "y": 6}, force=True)
                times.append(page.evaluate("window.redrawn"))
            print(f"{name:<40} {spread(times)}")
            page.close()


def scrubbing():
    """time between frames while scrubbing a long run (17 ms is the screen's own rate)"""
    with lab() as visit:
        began = time.perf_counter()
        page = visit(maze(76, 76, "breadth-first", walls=0.13))
        last = int(page.locator(".scrubber").first.get_attribute("max"))
        print(f"{last + 1:,} steps, opened in {time.perf_counter() - began:.1f} s")
        print("end to end in 3 s:", spread(page.evaluate(FRAME_TIMES, np.linspace(last, 0, 180).astype(int).tolist())))
        print(
            "random jumps:", spread(page.evaluate(FRAME_TIMES, np.random.default_rng(0).integers(0, last, 60).tolist()))
        )


if __name__ == "__main__":
    main([edits, scrubbing])
