"""The page as a place to work: addresses, words, keys to the colours, and the focus."""

import re

import numpy as np
import pytest
from matplotlib import colormaps

import rown_geoopt as rg
from rown_geoopt.words import WordEmbedding
from tests.plot.explorer.conftest import PHONE
from tests.words.test_model import SAVED as WORDS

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
    kept = scene.sample(190).origin[1]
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


def test_a_menu_keeps_its_letters_and_the_focus_stays_in_the_panel(visit, explorer):
    seen = visit(explorer)
    page, home = seen.page, seen.pixels()
    seen.search("beagle")
    page.locator("#path button").first.focus()
    for name in "hound", "hunting dog", "dog":
        page.keyboard.press("Enter")
        assert page.inner_text("h2") == name
    page.select_option("#layout", "PCA")
    page.press("#layout", "h")  # the menu takes it for the start of HoroPCA
    assert page.input_value("#layout") == "HoroPCA"
    page.press("canvas", "h")
    seen.rest()
    assert seen.pixels() == pytest.approx(home)
    page.press("#coloring", "Escape")
    assert page.is_hidden("h2")
    page.press("#true-disk", "/")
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


def test_on_a_phone_the_key_is_in_sight_once_the_panel_is_closed(visit, explorer):
    seen = visit(explorer, **PHONE)
    seen.search("hound")
    seen.page.tap(".clear")
    key, panels = (seen.page.locator(part).bounding_box() for part in ("#legend", "#panels"))
    assert 0 < key["y"] - panels["y"] < panels["height"] / 2


def test_the_address_keeps_a_place_reached_by_hand(visit, explorer):
    seen = visit(explorer)
    page, places = seen.page, []

    def wander():
        seen.drag(seen.middle() + 90, seen.middle() - [40, 0])
        seen.drag(seen.middle() - [0, 70], seen.middle())
        page.click("#zoom-in")

    for step in (
        wander,
        lambda: (seen.search("lion"), wander()),
        lambda: page.click("#home"),
        lambda: (seen.search("beagle"), page.keyboard.press("+")),
        lambda: page.keyboard.press("Escape"),
        lambda: page.click("#home"),
    ):
        step()
        seen.rest()
        places.append(seen.pixels())
        page.reload()
        seen.rest()
        assert seen.pixels() == pytest.approx(places[-1], abs=3)
    assert "at=" not in page.url
    for place in places[-2::-1]:
        page.go_back()
        seen.rest()
        assert seen.pixels() == pytest.approx(place, abs=3)


def test_search_is_exact_first_narrows_and_lists_all(visit):
    edges = [("DJ_C_cluster", "top"), ("a", "DJ_C_cluster"), ("D_J_C_cluster", "top")]
    edges += [("St. John's wort", "herb"), ("herb", "top"), ("PCR_product", "top")]
    edges += [(f"X:{n}", parent) for n, parent in enumerate(["herb", "a"] + ["top"] * 68)]
    hierarchy = rg.Hierarchy.from_edges(edges, labels={f"X:{n}": "Other" for n in range(70)})
    related = [["amplicon"] if name == "PCR_product" else None for name in hierarchy]
    hierarchy = rg.Hierarchy(
        hierarchy.names, hierarchy.edges, labels=hierarchy.labels, related_synonyms=related
    )
    seen = visit(rg.plot.explore(rg.HierarchyEmbedding(2, epochs=2, random_state=0).fit(hierarchy)))

    def matches(query, part=" .name"):
        seen.page.fill("#query", query)
        return seen.texts(f"[role=option]{part}")

    for query in "D_J_C_cluster", "d j c cluster":
        assert matches(query) == ["D_J_C_cluster", "DJ_C_cluster"]
    for query in "St John’s Wort", "st. johns wort":
        assert matches(query) == ["St. John's wort"]
    assert matches("amplicon", "") == ["PCR_product related: ampliconin top"]
    for query in "cluster > other", "top/DJ/Other", "other in dj", "other cluster", "top > a >":
        assert matches(query, " > .note:nth-child(2)") == ["X:1"]
    assert len(matches("other")) == 30
    seen.page.press("#query", "ArrowUp")
    seen.page.press("#query", "ArrowDown")
    for _ in range(2):
        seen.page.eval_on_selector("#matches", "(list) => { list.scrollTop = 1e6 }")
        seen.rest()
    assert len(seen.texts("[role=option]")) == 70
    seen.go("node=amplicon")
    assert "unknown" in seen.page.inner_text("#unknown")
    seen.go("node=top")
    assert len(set(buttons := seen.texts("#children button"))) == len(buttons)


def test_a_branch_says_why_it_is_smaller_than_its_subtree(visit):
    edges = [(f"{top}{n}", top) for top in "ab" for n in range(4)] + [("a", "r"), ("b", "r")]
    hierarchy = rg.Hierarchy.from_edges([*edges, ("both", "a"), ("both", "b0")])
    seen = visit(rg.plot.explore(rg.HierarchyEmbedding(2, epochs=2, random_state=0).fit(hierarchy)))
    seen.go("only=branch:a")
    assert seen.page.inner_text("#count").startswith("a: 5 of 12 points. Its subtree has 6, but")
    assert re.search("Isolated: a, 5 of 12 points.* All other points", seen.saved_texts())


def test_a_network_shows_its_edges_with_their_directions_and_weights(visit):
    edges = [("a", "hub", 1), ("hub", "b", 2.5), ("b", "c", 7), ("hub", "c", 1), ("d", "hub", 1)]
    graph = rg.Graph.from_edges([*edges, ("c", "b", 3)], directed=True)
    seen = visit(rg.plot.explore(rg.GraphEmbedding(2, epochs=5, random_state=0).fit(graph)))
    assert "depth" not in seen.texts("#coloring option")
    seen.search("b")
    assert seen.texts("#details h3") == [
        *("Edges to (1), with weights", "Edges from (2), with weights"),
        "Nearest in the original space",
    ]
    assert seen.texts(":is(#children, #sources) bdi") == ["c", "7", "c", "3", "hub", "2.5"]
    assert {text[0] for text in seen.texts("#neighbours button") if "no edge" in text} == {"a", "d"}


def test_named_points_keep_their_colours(visit):
    points = [[0.5, 0.1], [-0.5, 0.2], [0.1, -0.6]]
    scene = rg.plot.Scene(points, names=list("abc"), colorings={"kind": list("xyz")})
    seen = visit(rg.plot.explore(scene))
    seen.go("color=depth")  # where no class is named
    assert sorted(seen.labels("plain")) == list("abc")
    assert seen.colors()[[0, 2]].tolist() == ["rgb(68, 1, 84)", "rgb(253, 231, 37)"]


def test_points_without_a_root_show_no_depth(visit):
    scene = rg.plot.Scene(np.random.default_rng(0).normal(size=(40, 4)), "euclidean")
    seen = visit(rg.plot.explore(scene, ["cosne", "pca"]))
    assert seen.texts("#coloring option") == ["none"]
    assert seen.labels("faint") == []  # the rings' numbers
    assert "no root" in seen.page.inner_text("#caption")
    assert np.ptp(seen.pixels(), axis=0).max() > 400


def test_a_word_has_neighbours_and_no_links(visit):
    model = WordEmbedding.load(WORDS)
    seen = visit(rg.plot.explore(model, "pca"))
    seen.search(word := model.names_[5])
    assert seen.texts("#details :is(h2, h3)") == [word, "Nearest in the original space"]
    assert seen.page.url.endswith(f"#node={word}")
