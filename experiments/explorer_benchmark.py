"""Weigh an explorer page, and time its opening, search and dragging in headless Chromium."""

import argparse
import itertools
import math
import statistics
import time
from pathlib import Path

from playwright.sync_api import Browser, Page

from .tools.browser import chromium, find_chromium, rest

SCREENS = {"desktop": ((1440, 900), 1), "desktop, 2x": ((1440, 900), 2), "phone": ((390, 844), 3)}
COLUMNS = [
    *("Screen", "Opens in", "Drag at home", "First search", "Drag with a selection"),
    *("With its subtree isolated", "Canvas shapes, at home"),
]

# Counts the frames that the page draws, not those that the browser offers it.
COUNT_FRAMES = """() => {
  const { stage } = explorer;
  window.frameTimes = [];
  stage.draw = () => {
    Object.getPrototypeOf(stage).draw.call(stage);
    frameTimes.push(performance.now());
  };
}"""

# The peer: the same points, each drawn by the canvas itself.
USE_CANVAS_SHAPES = """() => {
  explorer.stage.dots.draw = (context, ratio, { xs, ys, width, height }, { palette, shades }) => {
    context.fillStyle = "#fff";
    context.fillRect(0, 0, width, height);
    for (const [shade, color] of palette.entries()) {
      context.fillStyle = color;
      for (let row = 0; row < xs.length; row++) {
        if (shades[row] === shade) context.fillRect(xs[row], ys[row], 1.2, 1.2);
      }
    }
  };
}"""


def drag(page: Page, seconds: float) -> str:
    """Drag in circles; give the frames a second, and the time that one frame in 20 exceeds."""
    box = page.locator("canvas").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    radius = min(box["width"], box["height"]) / 8
    page.mouse.move(x + radius, y)
    page.mouse.down()
    page.evaluate(COUNT_FRAMES)
    started = time.perf_counter()
    for move in itertools.count(1):
        page.mouse.move(x + radius * math.cos(move / 10), y + radius * math.sin(move / 10))
        if move > 5 and time.perf_counter() - started > seconds:
            break
    times = page.evaluate("frameTimes")
    page.mouse.up()
    gaps = sorted(later - earlier for earlier, later in itertools.pairwise(times))
    return f"{1000 / statistics.mean(gaps):.0f} ({gaps[int(0.95 * len(gaps))]:.0f} ms)"


def measure(browser: Browser, path: Path, screen: str, name: str, seconds: float) -> list[str]:
    (width, height), ratio = SCREENS[screen]
    viewport = {"width": width, "height": height}
    with browser.new_page(viewport=viewport, device_scale_factor=ratio) as page:
        started = time.perf_counter()
        page.goto(path.resolve().as_uri())
        rest(page)
        cells = [screen, f"{time.perf_counter() - started:.2f} s", drag(page, seconds)]
        started = time.perf_counter()
        page.fill("#query", name)  # the first search builds the index
        cells.append(f"{time.perf_counter() - started:.2f} s")
        page.press("#query", "Enter")
        rest(page)
        cells.append(drag(page, seconds))
        page.click("#subtree")
        rest(page)
        cells.append(drag(page, seconds))
        page.click("#show-all")
        page.press("canvas", "Escape")
        page.click("#home")
        rest(page)
        page.evaluate(USE_CANVAS_SHAPES)
        return [*cells, drag(page, seconds)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path, help="a page written by rown explore")
    parser.add_argument("--select", default="person", help="a node with children, to search for")
    parser.add_argument("--seconds", type=float, default=4, help="of each drag")
    parser.add_argument("--screens", nargs="+", choices=SCREENS, default=list(SCREENS))
    given = parser.parse_args()
    if find_chromium() is None:
        parser.error("Chromium was not found; put it on the PATH, or name it in ROWN_CHROMIUM.")
    with chromium() as browser:
        print(f"{given.page.stat().st_size / 1e6:.2f} MB, Chromium {browser.version}")
        print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
        for screen in given.screens:
            cells = measure(browser, given.page, screen, given.select, given.seconds)
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
