"""From a sheet of suggestions, through the page, to the updated model."""

import csv
from pathlib import Path

import pytest

import rown_geoopt as rg
from rown_geoopt.cli import reports
from rown_geoopt.io.reviews import read_marks
from rown_geoopt.io.sheets import write_sheet
from rown_geoopt.placement import Finding, Placement
from tests.cli.conftest import rown as rown
from tests.plot.explorer.conftest import Visit, require
from tests.plot.explorer.firefox import find_firefox, firefox, wait_for
from tests.texts import catalogue

FORMULA = '=HYPERLINK("x";"é, <b>")'
TERMS = [
    Placement(FORMULA, "-a saw\nfor ice", [("hammer", 0.62), ("saw", 0.3)], [], None, []),
    Placement("'tis a mallet", "", [("hammer", 0.9), ("hat", 0.001)], [], None, []),
]
DOUBT = (
    "With the link left out, its text gives 'bed' a probability of 0.012, and 'hat' one of 0.81."
)
FINDINGS = [
    Finding("doubtful link", 0.9, "red bed", "bed", "hat", DOUBT),
    Finding("duplicate", 0.8, "cart", None, "truck", "Both have the name 'lorry'."),
    Finding("missing parent", 0.7, "knife", None, "garment", "No reason."),
]


@pytest.fixture(scope="module")
def shop():
    return rg.HierarchyEmbedding(dim=2, epochs=5, random_state=0).fit(catalogue())


@pytest.fixture(scope="module")
def review(shop):
    return rg.plot.explore(shop, title="shop", suggestions=TERMS + FINDINGS)


def test_suggestions_are_drawn_marked_kept_and_applied(open_page, rown, shop):
    old = shop.hierarchy_
    shop.save("shop.rown")
    write_sheet("placed.csv", reports.placement_rows(TERMS, old, 3))
    write_sheet("found.xlsx", reports.finding_rows(FINDINGS, old))
    rown(
        "explore shop.rown -o p.html --suggestions placed.csv --suggestions found.xlsx --sample 30"
    )
    seen = Visit(
        page := open_page(Path("p.html").read_text(), viewport={"width": 1300, "height": 700})
    )
    seen.rest()
    names = [FORMULA, "'tis a mallet", "red bed", "cart", "knife"]
    assert seen.texts("#queue bdi:not(.note)") == names

    page.locator("#queue button").first.click()
    seen.rest()
    assert seen.labels("suggested") == ["0.62 hammer", "0.30 saw"]
    page.check("#candidate-1")
    seen.rest()
    assert seen.pixels()[seen.state("nodes.withKey('saw')")] == pytest.approx(seen.middle())
    page.dblclick("#accept")
    seen.rest()
    assert seen.labels("suggested") == ["0.90 hammer", "<0.01 hat"]
    page.keyboard.press("a")
    seen.rest()
    assert seen.labels("suggested") + seen.labels("doubted") == ["0.81 hat", "0.01 bed"]
    assert seen.labels("selected") == ["red bed"]
    page.keyboard.press("a")
    page.check("#candidate-1")  # keep the cart
    page.keyboard.type("aaar")  # the last is accepted, opened again, and rejected

    page.reload()
    seen.rest()
    assert seen.texts(".sign") == ["✓"] * 4 + ["✗"]
    assert page.inner_text("#card .name") == "knife"
    Path("marks.csv").write_bytes(seen.download("#download").read_bytes())
    with open("marks.csv", encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert f"'{FORMULA}" in cells
    assert not any(cell.startswith(("=", "-")) for cell in cells)

    assert "4 accepted, 1 rejected" in rown("update shop.rown marks.csv -o new.rown").stdout
    new = rg.HierarchyEmbedding.load("new.rown").hierarchy_
    before, after = (set(one.to_networkx().edges) for one in (old, new))
    trucks = {child for child, parent in before if parent == "truck"}
    assert before - after == {("red bed", "bed"), ("truck", "vehicle")} | {
        (name, "truck") for name in trucks
    }
    assert after - before == {(FORMULA, "saw"), ("'tis a mallet", "hammer"), ("red bed", "hat")} | {
        (name, "cart") for name in trucks
    }
    assert new.definitions[new.index(FORMULA)] == "-a saw\nfor ice"


def test_a_notebooks_frame_says_that_it_keeps_no_marks(open_page, review):
    frame = open_page("<!doctype html>" + review._repr_html_()).frame_locator("iframe")
    frame.locator("canvas[aria-busy=false]").press("n")
    frame.locator("canvas").press("r")
    assert (
        "1\xa0rejected, 4\xa0open. This browser keeps no" in frame.locator("#progress").inner_text()
    )


def test_it_works_in_firefox(review, tmp_path):
    require("Firefox", find_firefox())
    review.save(path := tmp_path / "page.html")
    name = "document.querySelector('h2').textContent"
    with firefox(tmp_path) as tab:
        tab.command("browsingContext.navigate", url=f"{path.as_uri()}#node=saw", wait="complete")
        assert tab.evaluate(name) == "saw"
        tab.press("canvas", shift=60)
        offset = (
            "(({ view, selection }) => view.xs[selection.row] - view.width / 2)(explorer.stage)"
        )
        assert tab.evaluate(offset) == pytest.approx(60, abs=2)
        tab.type("/auto-mobile\ue007")  # that is Enter
        assert tab.evaluate(f"[{name}, location.hash]") == ["car", "#node=car"]
        tab.type("na")
        tab.command("browsingContext.reload", wait="complete")
        assert tab.evaluate(name) == "hammer"
        tab.press("#download")
        saved = tmp_path / "shop marks.csv"
        wait_for(lambda: saved.exists() and saved.stat().st_size)
        assert [(mark.node, mark.is_accepted) for mark in read_marks(saved)] == [(FORMULA, True)]
        assert tab.messages == []


@pytest.mark.parametrize(
    ("suggestions", "message"),
    [
        ([Placement("a", "", [("axe", 0.5)], [], None, [])], "names 'axe'.*Give the model"),
        (FINDINGS, "names 'red bed'.*keep="),
        ([("a", "b")], "got a tuple"),
    ],
)
def test_suggestions_that_do_not_suit_are_refused(shop, suggestions, message):
    top = rg.plot.Scene.from_model(shop).sample(25, by_importance=True)
    with pytest.raises((ValueError, TypeError), match=message):
        rg.plot.explore(top, suggestions=suggestions)
    with pytest.raises(ValueError, match="about a hierarchy"):
        rg.plot.explore(top.points, suggestions=FINDINGS)
