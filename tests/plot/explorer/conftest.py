import base64
import io
import os

import numpy as np
import pytest
from matplotlib.image import imread

import rown_geoopt as rg
from experiments.tools.browser import chromium, find_chromium, rest

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}


def require(name, program):
    if program is None:
        if os.environ.get(setting := f"ROWN_REQUIRE_{name.upper()}"):
            raise FileNotFoundError(f"{setting} is set, and {name} was not found.")
        pytest.skip(f"{name} is not on the PATH, nor named in ROWN_{name.upper()}")


@pytest.fixture(scope="module")
def browser():
    require("Chromium", find_chromium())
    with chromium() as browser:
        yield browser


class Visit:
    """An open page, with short ways to use it and to read its state."""

    def __init__(self, page):
        self.page = page

    def rest(self):
        rest(self.page)

    def state(self, expression):
        return self.page.evaluate(f"(({{ stage, nodes, layout }}) => {expression})(explorer)")

    def search(self, text):
        self.page.fill("#query", text)
        self.page.press("#query", "Enter")
        self.rest()

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def pixels(self):
        """Of every point, in the window."""
        box = self.page.locator("canvas").bounding_box()
        places = self.state("[[...stage.view.xs], [...stage.view.ys]]")
        return np.array(places).T + np.array([box["x"], box["y"]])

    def middle(self):
        box = self.page.locator("canvas").bounding_box()
        return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])

    def go(self, address):
        """Follow a link to this page."""
        self.page.evaluate("(hash) => { location.hash = hash }", address)
        self.page.evaluate("new Promise((resolve) => setTimeout(resolve))")
        self.rest()

    def labels(self, kind):
        """The texts that are written on the picture in one style."""
        shown = self.state("stage.labels.shown")
        return [label["text"][1:-1] for label in shown if label["kind"] == kind]

    def colors(self):
        """Of the picture at every point, which must be in sight."""
        png = base64.b64decode(self.state("stage.canvas.toDataURL()").partition(",")[2])
        image = (255 * imread(io.BytesIO(png))).round().astype(int)
        x, y = np.array(self.state("[[...stage.view.xs], [...stage.view.ys]]")).astype(int)
        return np.array([f"rgb({r}, {g}, {b})" for r, g, b in image[y, x, :3]])

    def download(self, button):
        with self.page.expect_download() as download:
            self.page.click(button)
        return download.value.path()

    def saved_texts(self):
        """All that is written on the saved PNG beside the picture, joined by spaces."""
        self.page.evaluate("""() => {
          const { prototype } = CanvasRenderingContext2D;
          const { fillText } = prototype;
          window.written = [];
          prototype.fillText = function (text, ...where) {
            if (!this.canvas.isConnected) written.push(text.replace(/[\u2068\u2069]/g, ""));
            fillText.call(this, text, ...where);
          };
        }""")
        self.download("#save")
        return " ".join(self.page.evaluate("written"))

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()
        self.rest()


@pytest.fixture
def open_page(browser, tmp_path):
    """Opens a page's text. Any message in the console, or any request, fails the test."""
    pages, faults, path = [], [], tmp_path / "page.html"

    def open_page(text, **options):
        path.write_text(text, encoding="utf-8")
        usual = {"viewport": {"width": 1000, "height": 640}, "reduced_motion": "reduce"}
        pages.append(page := browser.new_page(**usual | options))
        page.set_default_timeout(10_000)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", lambda sent: sent.url == path.as_uri() or faults.append(sent.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture
def visit(open_page):
    def visit(explorer, **options):
        opened = Visit(open_page(explorer.html, **options))
        opened.rest()
        return opened

    return visit


@pytest.fixture(scope="session")
def carnivores():
    hierarchy = rg.datasets.wordnet("carnivore.n.01")
    return rg.HierarchyEmbedding(dim=5, epochs=30, random_state=0).fit(hierarchy)


@pytest.fixture(scope="session")
def explorer(carnivores):
    return rg.plot.explore(carnivores, ["horopca", "pca"], title="Carnivores")
