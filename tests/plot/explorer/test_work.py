"""The page as a place to work: addresses, words, keys to the colours, and the focus."""

import re

import numpy as np
import pytest
from matplotlib import colormaps

import rown_geoopt as rg
from tests.plot.explorer.conftest import PHONE

LONG = "Abnormality of the musculoskeletal system, of kind"


def test_the_address_follows_the_page_and_the_page_the_address(visit, explorer, carnivores):
    seen = visit(explorer)
    page, home = seen.page, seen.pixels()
    seen.search("lion")
    assert page.url.endswith("#node=lion.n.01")
    page.select_option("#layout", "PCA")
    page.select_option("#coloring", "depth")
    assert page.url.endswith("#node=lion.n.01&layout=PCA&color=depth")
    page.reload()
    seen.rest()
    assert seen.state("[layout.title, stage.coloring.title]") == ["PCA", "depth"]
    assert page.input_value("#layout") == "PCA"
    assert seen.pixels()[carnivores.hierarchy_.index("lion.n.01")] == pytest.approx(seen.middle())
    for shown in ["PCA", "branch", True], ["HoroPCA", "branch", True], ["HoroPCA", "branch", False]:
        page.go_back()
        seen.rest()
        assert seen.state("[layout.title, stage.coloring.title, !!stage.selection]") == shown
    assert seen.pixels() == pytest.approx(home)
    for address in "node=Panthera+leo", "node=king%20of%20beasts&layout=pca":
        seen.go(address)
        assert page.inner_text("h2") == "lion"
    seen.go("node=griffon&color=%zz")  # two breeds have that name
    assert page.is_hidden("h2")
    assert re.fullmatch(".*griffon.*%zz.*", page.inner_text("#unknown"))
    assert seen.texts("[role=option] .name")[:2] == ["griffon", "griffon"]


def test_words_are_shown_and_found_and_namesakes_told_apart(visit):
    long = "Gas Mask & Respirator Accessories for Very Long Shifts in Deep Mines"
    edges = [("X:1", "top"), ("X:2", "top"), ("a", "X:1"), ("b", "X:2"), ("a2", "a"), ("b2", "b")]
    edges += [("X:7", "a2"), ("X:8", "b2"), ("C++ & #1", "top")]
    labels = {"X:1": "river", "X:2": "road", "X:7": "bank", "X:8": "bank", "top": long}
    hierarchy = rg.Hierarchy.from_edges(
        edges,
        labels=labels | {"a": "land", "b": "land", "a2": "slope", "b2": "slope"},
        definitions={"X:8": "a <b>tilt</b> in a turn"},
        synonyms={"X:8": ["super-elevation", "cant_angle"]},
        former_ids={"X:7": ["X:0099"]},
    )
    model = rg.HierarchyEmbedding(dim=2, epochs=2, random_state=0).fit(hierarchy)
    seen = visit(rg.plot.explore(model))

    def matches(query):
        seen.page.fill("#query", query)
        return sorted(seen.texts("[role=option]"))

    assert matches("bank") == [
        "bank X:7in slope ‹ land ‹ river",
        "bank X:8in slope ‹ land ‹ roada <b>tilt</b> in a turn",
    ]
    for query in "super elevation", "SUPERELEVATION", "super_elev", "elevation":
        assert matches(query) == ["bank X:8also super-elevationin slope ‹ land"]
    for query, id in ("cant-angle", "X:8"), ("x_7", "X:7"), ("X:0099", "X:7"), ("c++ &", "C++"):
        assert [id in text for text in matches(query)] == [True]
    assert matches("(") == matches("-") == []
    assert matches("mines") == [f"{long} top"]
    name, box = (seen.page.locator(s).bounding_box() for s in ("#matches .name", "#matches"))
    assert name["width"] < box["width"]
    assert name["height"] > 30
    seen.search("x:8")
    assert seen.page.inner_text("#definition") == "a <b>tilt</b> in a turn"
    assert "Synonyms: super-elevation; cant_angle" in seen.page.inner_text("#details")
    seen.search("c++")
    seen.page.reload()
    seen.rest()
    assert seen.page.inner_text("h2") == "C++ & #1"


def test_a_class_or_a_subtree_is_isolated_with_its_count(visit, explorer, carnivores):
    seen, hierarchy = visit(explorer), carnivores.hierarchy_
    size = len(hierarchy)
    for top in "feline.n.01", "dog.n.01":
        if top == "dog.n.01":
            seen.go(f"node={top}")
        seen.page.click("#subtree" if top == "dog.n.01" else "#legend >> text=feline")
        seen.page.reload()
        seen.rest()
        rows = set(map(hierarchy.index, hierarchy.subtree(top).names))
        assert seen.page.inner_text("#count").endswith(f": {len(rows)} of {size} points")
        seen.page.keyboard.press("Escape" if top == "dog.n.01" else "h")
        seen.page.click("#home")
        seen.rest()
        assert set(seen.state("stage.labels.shown.map(({ row }) => row)")) - {None} <= rows
        is_pale = seen.colors() == "rgb(233, 235, 238)"
        assert not is_pale[list(rows)].any()
        assert is_pale.sum() > (size - len(rows)) / 3  # names and lines cover some
    seen.page.click("#show-all")
    assert seen.page.inner_text("#count").startswith(f"{size} points")


def test_the_key_to_a_skewed_quantity_has_the_points_colours(visit, explorer):
    values = np.geomspace(1e-4, 1, 201)
    points = np.random.default_rng(0).uniform(-0.6, 0.6, (201, 2))
    seen = visit(rg.plot.explore(rg.plot.Scene(points, colorings={"dose": values})))
    bar = seen.page.locator(".ramp").evaluate("(bar) => bar.style.background")
    stops = np.array(re.findall(r"rgb\((\d+), (\d+), (\d+)\)", bar), dtype=float) / 255
    assert stops == pytest.approx(colormaps["viridis"](np.linspace(0, 1, 32))[:, :3], abs=0.01)
    places = seen.page.locator(".tick").evaluate_all("(all) => all.map((t) => t.style.left)")
    for text, place in zip(seen.texts(".tick"), places, strict=True):
        assert float(place[:-1]) == pytest.approx(100 + 25 * np.log10(float(text)), abs=0.01)
    assert seen.page.inner_text("#meaning") == "dose, on a logarithmic scale"

    seen = visit(explorer)
    seen.go("node=dog.n.01&color=spread")
    for text in seen.page.inner_text("#settings"), (saved := seen.saved_texts()):
        assert "spread: the root mean square distance of a node's samples from its mean" in text
    assert "Path to the root Children Nearest in the original space" in saved


def test_cells_show_their_class_in_the_colour_of_the_key(visit):
    steps = np.linspace(-0.5, 0.5, 20)
    points, cluster = np.array([(x, y) for x in steps for y in steps[::2]]), np.arange(200) // 10
    colorings = {"cluster": cluster, "long": [f"{LONG} {number}" for number in cluster]}
    scene = rg.plot.Scene(points, colorings=colorings)
    seen = visit(rg.plot.explore(scene.sample(190), scale="true"))
    assert sorted(seen.labels("class"), key=int) == seen.texts("#legend li")
    kept = scene.sample(190)._origin[1]
    seen.go(f"node=row {kept[-1]}")
    assert seen.page.inner_text("h2") == f"19 (row {kept[-1]})"
    seen.page.click("#home")
    seen.rest()
    key = seen.page.locator(".swatch").evaluate_all("(all) => all.map((s) => s.style.background)")
    assert len(set(key)) == 20
    has_key_color = np.array(key)[cluster[kept]] == seen.colors()
    assert has_key_color.mean() > 0.7  # names and rings cover some
    seen.page.select_option("#coloring", "long")
    saved = seen.saved_texts()
    assert all(f"{LONG} {number} " in saved for number in range(20))


def test_a_sample_knows_the_whole_and_a_root_is_at_home_in_every_layout(visit, carnivores):
    hierarchy = carnivores.hierarchy_
    scene = rg.plot.Scene.from_model(carnivores).rooted_at("dog.n.01")
    scene = scene.sample(40, by_importance=True)
    given = rg.reduction.Result("Mine", scene.points[:, 1:3] / 99, "poincare", 0, None)
    seen = visit(rg.plot.explore(scene, [given, "pca"]))
    for layout in "Mine", "PCA":
        seen.go(f"layout={layout}")
        assert seen.pixels()[scene.root] == pytest.approx(seen.middle())
    seen.search("hound.n.01")
    row = hierarchy.index("hound.n.01")
    n_children, n_shown = (hierarchy.edges[:, 1] == row).sum(), len(seen.texts("#children button"))
    assert n_shown < n_children
    assert seen.texts("#children h3") == [f"Children ({n_children}, with {n_shown} in this sample)"]
    assert f"({1 + hierarchy.n_descendants[row]}, with" in seen.page.inner_text("#subtree")
    assert "depth 2" in seen.texts("#details .facts span")


def test_a_double_click_selects_what_its_first_half_hit(visit, explorer):
    seen = visit(explorer)  # the picture jumps at once, so the second half would hit another point
    row, box = map(seen.state("stage.labels.shown.at(-1)").get, ["row", "box"])
    corner = seen.page.locator("canvas").bounding_box()
    seen.page.mouse.dblclick(corner["x"] + box["x"] + 5, corner["y"] + box["y"] + 5, delay=60)
    assert seen.state("stage.selection.row") == row
    seen.search("beagle")
    seen.page.locator("#path button").first.dblclick()
    assert seen.page.inner_text("h2") == "hound"
    seen.page.fill("#query", "cat")
    name = seen.texts("[role=option] .name")[2]
    seen.page.locator("[role=option]").nth(2).dblclick()
    assert seen.page.inner_text("h2") == name
    assert re.search("#node=[^&]*$", seen.page.url)


def test_keys_work_from_a_menu_and_the_focus_stays_in_the_panel(visit, explorer):
    seen = visit(explorer)
    page, home = seen.page, seen.pixels()
    seen.search("beagle")
    page.locator("#path button").first.focus()
    for name in "hound", "hunting dog", "dog":
        page.keyboard.press("Enter")
        assert page.inner_text("h2") == name
    page.select_option("#layout", "PCA")
    page.press("#layout", "h")
    assert page.input_value("#layout") == "PCA"
    page.press("#layout", "ArrowUp")
    page.press("#layout", "h")
    seen.rest()
    assert seen.pixels() == pytest.approx(home)
    page.press("#coloring", "Escape")
    assert page.is_hidden("h2")
    page.press("#coloring", "/")
    assert page.evaluate("document.activeElement.id") == "query"


def test_on_a_phone_no_button_covers_the_picture_and_the_panel_grows(visit, explorer):
    seen = visit(explorer, **PHONE)
    for width, height in (375, 560), (760, 360):
        seen.page.set_viewport_size({"width": width, "height": height})
        seen.search("hound")
        shares = []
        for _ in range(2):
            picture, tools, panels, name = (
                seen.page.locator(part).bounding_box()
                for part in ("canvas", "#tools", "#panels", "h2")
            )
            assert any(
                tools[a] >= picture[a] + picture[b] for a, b in (("x", "width"), ("y", "height"))
            )
            assert 0 <= name["y"] - panels["y"] < 20
            shares.append(panels["width"] * panels["height"] / (width * height))
            seen.page.tap("#enlarge")
        assert shares[0] > 0.25
        assert shares[1] > 1.5 * shares[0]


def test_a_networks_node_has_links_and_no_family(visit):
    edges = [("a", "hub"), ("hub", "b"), ("b", "c"), ("hub", "c"), ("d", "hub")]
    model = rg.GraphEmbedding(2, epochs=5, random_state=0).fit(rg.Graph.from_edges(edges))
    seen = visit(rg.plot.explore(model))
    seen.search("b")
    assert seen.texts("#details h3") == ["Linked nodes (2)", "True neighbours"]
    assert sorted(seen.texts("#children button")) == ["c", "hub"]
