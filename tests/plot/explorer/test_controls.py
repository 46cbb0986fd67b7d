"""The page, used in Chromium as a reader would use it."""

import itertools
import time

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from matplotlib.image import imread

import rown_geoopt as rg
from experiments import explorer_benchmark
from rown_geoopt.plot.colors import PALETTE
from tests.plot.explorer.conftest import PHONE

ODD_NAMES = ["</script><b>bold", "<!--<script>", "<img src=x>", "שלום עולם!", "$style & \ud800"]


def words(model, rows):
    return [model.names_[row].split(".n.")[0].replace("_", " ") for row in rows]


def a_labelled_row(seen):
    return seen.state("stage.labels.shown.filter(({ row }) => row !== null)[5].row")


def test_a_dragged_point_follows_the_pointer_and_home_brings_all_back(visit, explorer):
    seen = visit(explorer)
    home, row = seen.pixels(), a_labelled_row(seen)
    for layout in "HoroPCA", "PCA":
        seen.page.select_option("#layout", layout)
        seen.rest()
        for offset in [30, -50], [-70, 10]:  # the second drag, away from home, turns the frame
            before, target = seen.pixels(), seen.middle() + offset
            seen.drag(before[row], target)
            assert seen.pixels()[row] == pytest.approx(target, abs=0.5)
    assert np.ptp(seen.pixels() - before, axis=0).max() < 1e-6  # a flat layout only pans
    seen.page.select_option("#layout", "HoroPCA")
    seen.drag(home[row], target)
    seen.page.click("#home")
    seen.rest()
    assert seen.pixels() == pytest.approx(home)


def test_the_picture_comes_to_rest_after_any_drag(visit, explorer):
    drags = np.random.default_rng(0).uniform(0, 620, (300, 4)).tolist()
    frames = visit(explorer).state(f"""{drags}.map(([a, b, x, y]) => {{
      stage.pilot.grab({{ x: a, y: b }});
      stage.pilot.drag({{ x, y }});
      let frames = 1;
      while (!stage.pilot.advance(60) && frames < 100) frames++;
      return stage.view.xs.every(Number.isFinite) ? frames : 100;
    }})""")
    assert max(frames) < 30


def test_the_wheel_zooms_about_the_pointer(visit, explorer):
    seen = visit(explorer)
    row = a_labelled_row(seen)
    pixel = seen.pixels()[row].round()
    seen.page.mouse.move(*pixel)
    seen.page.mouse.wheel(0, -400)
    seen.page.locator("#caption", has_text="Zoom ×2.7").wait_for()
    seen.rest()
    assert seen.pixels()[row] == pytest.approx(pixel, abs=8)


def test_hover_names_a_point_and_a_click_glides_to_it(visit, explorer, carnivores):
    seen = visit(explorer, reduced_motion="no-preference")
    row = a_labelled_row(seen)
    seen.page.mouse.move(*seen.pixels()[row])
    tip = seen.texts("#tip bdi")
    assert tip[:3] == [*words(carnivores, [row]), "depth", str(carnivores.hierarchy_.depth[row])]
    seen.page.evaluate(explorer_benchmark.COUNT_FRAMES)
    seen.page.mouse.click(*seen.pixels()[row])
    seen.rest()
    assert seen.pixels()[row] == pytest.approx(seen.middle())
    assert seen.page.evaluate("frameTimes.length") > 2


def test_a_selection_shows_its_relatives_and_outlasts_a_switch(visit, explorer, carnivores):
    seen, hierarchy = visit(explorer), carnivores.hierarchy_
    seen.page.locator("#query").press_sequentially("HOUND")
    matches = seen.texts("[role=option] bdi:first-child")
    assert matches[0] == "hound"
    rows = [i for i, texts in enumerate(hierarchy.synonyms) if "hound" in " ".join(texts).lower()]
    assert len(matches) == min(30, len(rows))
    assert set(matches) <= set(words(carnivores, rows))
    seen.page.click("[role=option]")
    row = hierarchy.index("hound.n.01")
    children = hierarchy.edges[hierarchy.edges[:, 1] == row, 0]
    means = carnivores.loc_.detach().double()
    nearest = rg.Lorentz().dist(means[row], means).argsort()[1:11].tolist()
    for layout in "HoroPCA", "PCA":
        seen.page.select_option("#layout", layout)
        seen.rest()
        assert seen.texts("h2") == ["hound"]
        assert seen.texts("#path bdi") == ["hunting dog", "dog", "canine", "carnivore"]
        assert sorted(seen.texts("#children bdi")) == sorted(words(carnivores, children))
        assert seen.texts("#neighbours bdi:first-child") == words(carnivores, nearest)
        pixels = seen.pixels()
        assert pixels[row] == pytest.approx(seen.middle())
        assert np.median(np.hypot(*(pixels[children] - pixels[row]).T)) > 25
    flat = rg.plot.lay_out(rg.plot.Scene.from_model(carnivores), "pca").layout
    ranks = np.hypot(*(flat - flat[row]).T).argsort().argsort()
    assert seen.texts("#neighbours button .note") == [str(rank) for rank in ranks[nearest]]


def test_the_keyboard_does_everything(visit, explorer):
    seen = visit(explorer)
    home, keyboard = seen.pixels(), seen.page.keyboard
    keyboard.type("/cat")
    second = seen.texts("[role=option] bdi:first-child")[1]
    for key in "ArrowDown", "Enter", "Escape":
        assert seen.page.is_visible("h2") == (key == "Escape")
        keyboard.press(key)
    seen.rest()
    assert seen.page.is_hidden("h2")
    keyboard.press("Enter")  # the point in the middle
    assert seen.page.inner_text("h2") == second
    seen.rest()
    row, zoom = seen.state("[stage.selection.row, stage.view.zoom]")
    for key in "+", "ArrowLeft":
        keyboard.press(key)
        seen.rest()
    assert seen.state("stage.view.zoom") == pytest.approx(1.5 * zoom)
    assert seen.pixels()[row, 0] > seen.middle()[0] + 10
    keyboard.press("h")
    seen.rest()
    assert seen.pixels() == pytest.approx(home)


def test_fingers_drag_pinch_and_tap_on_a_phone(visit, explorer):
    seen = visit(explorer, **PHONE)
    assert seen.page.evaluate("document.documentElement.scrollWidth") == 390
    session = seen.page.context.new_cdp_session(seen.page)

    def touch(start, end):
        for kind, fingers in ("touchStart", start), ("touchMove", end), ("touchEnd", []):
            points = [{"x": x, "y": y, "id": i} for i, (x, y) in enumerate(fingers)]
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        seen.rest()

    row, middle = a_labelled_row(seen), seen.middle()
    touch([seen.pixels()[row]], [middle + 40])
    assert seen.pixels()[row] == pytest.approx(middle + 40, abs=0.5)
    touch([middle - 30, middle + 30], [middle - 60, middle + 60])
    assert seen.state("stage.view.zoom") == pytest.approx(2)
    assert seen.state("stage.selection") is None
    row = a_labelled_row(seen)
    seen.page.touchscreen.tap(*seen.pixels()[row])
    seen.rest()
    assert seen.pixels()[row] == pytest.approx(middle, abs=0.5)
    row = a_labelled_row(seen)
    [x, y], later = seen.pixels()[row], time.time() + 1
    for step, kind in enumerate(["touchStart", "touchEnd"] * 2):  # a double tap, by its own clock
        tap = {"type": kind, "touchPoints": [{"x": x, "y": y}] * (kind == "touchStart")}
        session.send("Input.dispatchTouchEvent", tap | {"timestamp": later + 0.08 * step})
        seen.rest()
    assert seen.state("stage.selection.row") == row


@pytest.mark.parametrize("screen", [{}, PHONE], ids=["desktop", "phone"])
def test_labels_start_with_the_root_and_never_overlap(visit, explorer, screen):
    seen = visit(explorer, **screen)
    assert (
        seen.state("nodes.name(stage.labels.shown.find((l) => l.row !== null).row)") == "carnivore"
    )
    for name in "terrier", "bear":
        boxes = seen.state("stage.labels.shown.map(({ box }) => box)")
        assert len(boxes) > 10
        for a, b in itertools.combinations(boxes, 2):
            gaps = [
                max(a[start], b[start]) - min(a[start] + a[size], b[start] + b[size])
                for start, size in (("x", "width"), ("y", "height"))
            ]
            assert max(gaps) > 0
        seen.search(name)


def test_colours_have_a_key_and_are_saved_with_the_view(visit, explorer, carnivores):
    seen = visit(explorer)
    assert seen.texts("#coloring option") == ["branch", "depth", "spread"]
    assert "feline" in seen.texts("#legend li")
    for title, color in ("branch", PALETTE[0]), ("depth", "#FDE725"):  # viridis ends in yellow
        seen.page.select_option("#coloring", title)
        seen.rest()
        with seen.page.expect_download() as download:
            seen.page.click("#save")
        assert download.value.suggested_filename == "Carnivores, HoroPCA.png"
        with open(download.value.path(), "rb") as file:
            is_that_color = np.abs(imread(file)[..., :3] - to_rgb(color)).max(-1) < 0.02
        width = seen.state("stage.view.width")
        assert is_that_color[:, :width].any()  # the view
        assert is_that_color[:, width:].any()  # the key
    assert seen.texts(".tick")[::3] == ["0", str(carnivores.hierarchy_.depth.max())]


def test_any_text_is_shown_as_text(visit):
    points = np.random.default_rng(0).uniform(-0.6, 0.6, (5, 2))
    names = [name.replace("\ud800", "\ufffd") for name in ODD_NAMES]
    scene = rg.plot.Scene(points, names=ODD_NAMES, colorings={ODD_NAMES[0]: names}, root=0)
    seen = visit(rg.plot.explore(scene, title=ODD_NAMES[0]))
    assert seen.page.title() == seen.page.inner_text("h1") == ODD_NAMES[0]
    assert sorted(seen.texts("#legend li")) == sorted(names)
    for name in names[:4]:
        seen.search(name)
        assert seen.texts("h2") == [name]
    assert seen.page.locator("h2 bdi:dir(rtl)").count() == 1
    assert seen.texts("#path bdi") == names[:1]
    assert seen.page.locator("b, img").count() == 0


@pytest.mark.parametrize("points", [[[0, 0], [0, 0]], [[3e9, 1], [3e9, 2], [3e9, 2]]], ids=str)
def test_few_and_repeated_points_without_names(visit, points):
    seen = visit(rg.plot.explore(rg.plot.Scene(points, "euclidean", root=0)))
    seen.search("row 1")
    seen.drag(seen.middle(), seen.middle() + 50)
    assert seen.pixels()[1] == pytest.approx(seen.middle() + 50, abs=0.5)


def test_it_works_inside_a_notebooks_frame(open_page, explorer):
    frame = open_page("<!doctype html>" + explorer._repr_html_()).frame_locator("iframe")
    frame.locator("canvas[aria-busy=false]").wait_for()
    frame.locator("#query").fill("lion")
    frame.locator("#query").press("Enter")
    assert frame.locator("h2").inner_text() == "lion"


def test_the_benchmark_runs(browser, explorer, tmp_path):
    explorer.save(tmp_path / "page.html")
    cells = explorer_benchmark.measure(browser, tmp_path / "page.html", "desktop", "dog", 0)
    assert len(cells) == len(explorer_benchmark.COLUMNS)
    assert all(float(cell.split()[0]) > 0 for cell in cells[1:3] + cells[4:])
