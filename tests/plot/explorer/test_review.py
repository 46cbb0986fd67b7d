"""From a sheet of suggestions, through the page, to the corrected hierarchy."""

import csv
from pathlib import Path

import pytest

import rown_geoopt as rg
from rown_geoopt.placement import Finding, Marks
from rown_geoopt.placement.review.sheets import write_findings, write_placements
from tests.cli.conftest import rown as rown
from tests.placement.conftest import encoder as encoder
from tests.placement.reviews import placed
from tests.plot.explorer.conftest import Visit, require
from tests.plot.explorer.firefox import find_firefox, firefox, wait_for
from tests.texts import catalogue, spoiled_catalogue

FORMULA = '=HYPERLINK("x";"é, <b>")'
TERMS = [
    placed(FORMULA, [("hammer", 0.62), ("saw", 0.3), ("hat", 0.01)], "-a saw\nfor ice"),
    placed("'tis a mallet", [("hammer", 0.09), ("hat", 0.001), ("saw", 0.0)]),
]
FINDINGS = [
    Finding("doubtful link", 0.9, "red bed", "bed", "hat", "No reason.", 0.81, 0.012),
    Finding("duplicate", 0.8, "cart", None, "chair", "Both have the name 'lorry'."),
    Finding("missing parent", 0.7, "knife", None, "garment", "No reason."),
]
WIDE = {"viewport": {"width": 1300, "height": 700}}


@pytest.fixture(scope="module")
def shop():
    return rg.HierarchyEmbedding(dim=2, epochs=5, random_state=0).fit(catalogue())


@pytest.fixture(scope="module")
def review(shop):
    return rg.plot.explore(shop, title="shop", suggestions=TERMS + FINDINGS)


def test_the_loop_from_a_shops_csv_to_its_corrected_csv(open_page, rown, encoder):
    spoiled = spoiled_catalogue()
    ids = {name: f"C{row:04}" for row, name in enumerate(spoiled.names)}
    with open("shop.csv", "w", newline="") as file:
        rows = zip(spoiled.names, spoiled.definitions, strict=True)
        csv.writer(file).writerows(
            [("id", "name", "parent_id", "description")]
            + [(ids[n], n, "".join(map(ids.get, spoiled.parents(n))), text) for n, text in rows]
        )
    Path("new.txt").write_text("red hammer: a hammer that is painted red\nMallet\nBlue hats\n")
    rown("embed shop.csv -o shop.rown --dim 2 --epochs 2 --no-picture")
    rown(f"place shop.rown new.txt -o placed.csv --encoder {encoder}")
    rown("audit shop.rown -o found.xlsx --top 3")
    rown("explore shop.rown -o shop.html --suggestions placed.csv --suggestions found.xlsx")
    seen = Visit(page := open_page(Path("shop.html").read_text(), **WIDE))
    seen.rest()
    page.keyboard.type("na")
    page.keyboard.type("ohammer\na")  # Mallet, below a parent that is searched for
    assert "It exists already" in page.inner_text("#card")
    page.keyboard.press("a")
    for name, kind in ("red saw", "doubtful link"), ("grey drill", "missing parent"):
        page.locator("#queue button", has_text=name + kind).click()
        page.click("#accept")
    Path("marks.csv").write_bytes(seen.download("#download").read_bytes())
    assert "5 accepted, 0 rejected" in rown("update shop.rown marks.csv -o shop.rown").stdout
    assert rown("export shop.rown --hierarchy -o corrected.csv").exit_code == 0

    before, after = (rg.Hierarchy.read(path) for path in ("shop.csv", "corrected.csv"))
    assert links(before) - links(after) == {("red saw", "hat"), ("grey drill", "tool")}
    assert links(after) - links(before) == {
        *(("red hammer", "hammer"), ("Mallet", "hammer")),
        *(("red saw", "saw"), ("grey drill", "drill")),
    }
    assert {name[:2] for name in after.names} == {"C0"}
    assert rown("update shop.rown shop.csv -o shop.rown").exit_code == 1  # it would undo them
    assert rown("update shop.rown corrected.csv -o shop.rown").exit_code == 0


def links(hierarchy):
    return {(hierarchy.labels[a], hierarchy.labels[b]) for a, b in hierarchy.edges.tolist()}


def test_suggestions_are_drawn_marked_kept_and_applied(open_page, rown, shop):
    old = shop.hierarchy_
    shop.save("shop.rown")
    write_placements("placed.csv", TERMS, old, 4)
    write_findings("found.xlsx", FINDINGS, old)
    rown(
        "explore shop.rown -o p.html --suggestions placed.csv --suggestions found.xlsx --sample 30"
    )
    seen = Visit(page := open_page(Path("p.html").read_text(), **WIDE))
    seen.rest()
    names = [FORMULA, "'tis a mallet", "red bed", "cart", "knife"]
    assert seen.texts("#queue bdi:not(.note)") == names
    assert seen.texts("#queue .note")[:2] == ["new term", "fits nowhere"]

    page.locator("#queue button").first.click()
    seen.rest()
    assert seen.labels("suggested") == ["0.62 hammer", "0.30 saw", "0.01 hat"]
    page.check("#candidate-1")
    seen.rest()
    assert seen.pixels()[seen.state("nodes.withKey('saw')")] == pytest.approx(seen.middle())
    page.dblclick("#accept")
    assert "It fits nowhere" in page.inner_text("#card")
    page.keyboard.press("a")
    seen.rest()
    assert seen.labels("suggested") + seen.labels("doubted") == ["0.81 hat", "0.01 bed"]
    assert seen.labels("selected") == ["red bed"]
    page.keyboard.press("a")
    assert "a vehicle for daily use" in page.inner_text("#card")
    assert "drops the other one's definition" in page.inner_text("#card")
    page.check("#candidate-1")  # keep the cart
    page.keyboard.type("aar")

    page.reload()
    seen.rest()
    assert seen.texts(".sign") == ["✓"] * 4 + ["✗"]
    assert page.inner_text("#card .name") == "knife"
    Path("marks.csv").write_bytes(seen.download("#download").read_bytes())
    with open("marks.csv", encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert f"'{FORMULA}" in cells
    assert not any(cell.startswith(("=", "-")) for cell in cells)

    with pytest.warns(UserWarning, match="'chair' is dropped"):
        new = Marks.read("marks.csv").apply(old)
    chairs = old.children("chair")
    assert links(old) - links(new) == {("red bed", "bed"), ("chair", "furniture")} | {
        (name, "chair") for name in chairs
    }
    assert links(new) - links(old) == {
        *((FORMULA, "saw"), ("'tis a mallet", "hammer"), ("red bed", "hat")),
        *((name, "cart") for name in chairs),
        ("cart", "furniture"),
    }
    assert new.definitions[new.index(FORMULA)] == "-a saw\nfor ice"


def test_marks_belong_to_one_model_and_one_sheet_and_can_be_cleared(visit, shop, review, tmp_path):
    seen = visit(review, **WIDE)
    page = seen.page
    page.keyboard.type("naar")
    for signs in [""] * 5, ["✓", "✓", "✗", "", ""]:
        page.click("#clear-marks")
        assert seen.texts(".sign") == signs
    other = rg.HierarchyEmbedding(dim=2, epochs=1, random_state=1).fit(shop.hierarchy_)
    for model, listed, n_marks in (
        (other, FINDINGS, 0),
        (shop, FINDINGS[:2], 0),
        (shop, FINDINGS, 3),
    ):
        rg.plot.explore(model, suggestions=TERMS + listed).save(tmp_path / "page.html")
        page.reload()
        seen.rest()
        assert len("".join(seen.texts(".sign"))) == n_marks


def test_any_parent_can_be_chosen_and_keys_do_only_what_they_say(visit, review, shop):
    seen = visit(review, **WIDE)
    page, keyboard = seen.page, seen.page.keyboard

    def chosen():
        return page.inner_text(".candidate:has(:checked) bdi")

    keyboard.press("n")
    page.focus("#candidate-0")
    for key in "ArrowDown", "a", "ArrowDown":
        keyboard.press(key)
    assert (page.inner_text("#card .name"), chosen()) == ("'tis a mallet", "hat")
    for key in "p", "ArrowDown", "a":  # another parent for the first, which is accepted again
        keyboard.press(key)
    page.focus("#coloring")
    keyboard.type("ra")
    assert seen.texts(".sign") == ["✓", "", "", "", ""]

    page.click("#other")
    page.click("#home")
    seen.rest()
    row = seen.state("stage.labels.shown.filter(({ kind }) => kind === 'faint').at(-1).row")
    page.mouse.click(*seen.pixels()[row])
    assert chosen() == shop.names_[row]
    seen.search("scarf")
    page.click("text=Choose scarf as parent")
    keyboard.type("annored knife\n")
    assert "cannot go below itself" in page.inner_text("#advice")
    keyboard.press("Escape")
    keyboard.type("au")
    page.reload()
    seen.rest()
    marks = Marks.read(seen.download("#download"))
    assert [mark.candidates[0].id for mark in marks.accepted] == ["hat", "scarf"]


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
        saved = tmp_path / "marks.csv"
        wait_for(lambda: saved.exists() and saved.stat().st_size)
        assert [mark.node.id for mark in Marks.read(saved).accepted] == [FORMULA]
        assert tab.messages == []


@pytest.mark.parametrize(
    ("suggestions", "message"),
    [
        ([placed("a", [("axe", 0.5)])], "names 'axe'.*Give the model"),
        (FINDINGS, "outside the sample.*keep="),
        ([("a", "b")], "got a tuple"),
    ],
)
def test_suggestions_that_do_not_suit_are_refused(shop, suggestions, message):
    top = rg.plot.Scene.from_model(shop).sample(25, by_importance=True)
    with pytest.raises((ValueError, TypeError), match=message):
        rg.plot.explore(top, suggestions=suggestions)
    with pytest.raises(ValueError, match="about a hierarchy"):
        rg.plot.explore(rg.plot.Scene(top.points, "lorentz"), suggestions=FINDINGS)
