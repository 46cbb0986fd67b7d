"""What the page draws, against mpmath and the still pictures."""

import re

import mpmath
import numpy as np
import pytest
import torch

import rown_geoopt as rg
from rown_geoopt.plot import curves
from rown_geoopt.plot.radial import ReadableDisk


def move(centre, point):
    return (point + centre) / (1 + mpmath.conj(centre) * point)


def distance(a, b):
    return float(2 * mpmath.atanh(abs(move(-a, b))))


@pytest.fixture(autouse=True)
def _precise():
    with mpmath.workdps(60):
        yield


@pytest.mark.parametrize("depth", [1, 20])
def test_drags_keep_all_distances_at_any_depth(visit, depth):
    hub = mpmath.tanh(depth / 2) * mpmath.expj(1)
    near = np.random.default_rng(0).uniform(-0.2, 0.2, (8, 2)) @ [1, 1j]
    points = np.array([0, *(complex(move(hub, mpmath.mpc(z))) for z in near)])
    exact = [mpmath.mpc(point) for point in points]
    scene = rg.plot.Scene(np.column_stack([points.real, points.imag]), root=0)
    seen = visit(rg.plot.explore(scene, scale="true"))
    for _ in range(2):  # errors must not add up over a journey home and back
        seen.page.click("#home")
        seen.search("row 1")
    for start, end in ([10, 20], [-60, 5]), ([0, -70], [50, 40]), ([30, 30], [-20, 60]):
        seen.drag(seen.middle() + start, seen.middle() + end)
    drawn = (seen.pixels() - seen.middle()) @ [1, -1j] / seen.state("stage.view.radius")
    assert abs(drawn[1]) > 0.01
    for row in range(1, len(points)):
        assert distance(drawn[1], drawn[row]) == pytest.approx(
            distance(exact[1], exact[row]), abs=1e-5
        )
        assert distance(drawn[2], drawn[row]) == pytest.approx(
            distance(exact[2], exact[row]), abs=1e-5
        )
    # A glide's way to the far side, which is a geodesic as the lines are.
    far = seen.state("""layout.plane.between(
        layout.point(1), layout.plane.point(-1e8, 3e7), 0.3)""")
    end = mpmath.mpc(-1e8, 3e7) / (1 + mpmath.sqrt(1 + mpmath.mpf(1e8) ** 2 + 9e14))
    between, whole = mpmath.mpc(far["x"], far["y"]), distance(exact[1], end)
    assert distance(exact[1], between) == pytest.approx(0.3 * whole, abs=1e-5)
    assert distance(between, end) == pytest.approx(0.7 * whole, abs=1e-5)


def test_it_opens_as_the_still_picture_and_its_rings_tell_the_truth(visit, explorer, carnivores):
    seen = visit(explorer)
    layout = rg.plot.lay_out(rg.plot.Scene.from_model(carnivores), "horopca", random_state=0).layout
    points = layout @ [1, 1j]
    radii = 2 * np.arctanh(abs(points))
    drawn = (seen.pixels() - seen.middle()) @ [1, -1j] / seen.state("stage.view.radius")
    directions = np.exp(1j * np.angle(points))
    assert drawn == pytest.approx(ReadableDisk(radii)(radii) * directions, abs=1e-3)

    seen.search("terrier")
    centre = points[seen.state("stage.selection.row")]
    distances = np.array([distance(centre, point) for point in points])
    reaches = np.hypot(*(seen.pixels() - seen.middle()).T)
    numbers = seen.state("stage.labels.shown.filter(({ row }) => row === null)")
    assert len(numbers) >= 2
    width, height = seen.state("[stage.view.width, stage.view.height]")
    for number in numbers:
        x, y, across, up = number["box"].values()
        ring = np.hypot(x + (across - width) / 2, y + (up - height) / 2)
        assert ((reaches < ring) == (distances < float(number["text"][1:-1]))).all()


@pytest.mark.parametrize("family", ["rown", "euclidean"])
def test_a_2d_model_shows_the_contours_of_its_density(visit, family):
    hierarchy = rg.Hierarchy.from_edges([("b", "a"), ("c", "a"), ("d", "b")])
    model = rg.HierarchyEmbedding(dim=2, family=family, epochs=5, random_state=0).fit(hierarchy)
    with torch.no_grad():
        model.table_.log_scale[:] = torch.tensor([0.9, 0.3]).log()
    seen = visit(rg.plot.explore(model))
    seen.search("d")
    lines = np.array(
        seen.state("stage.selection.contours.lines.map((l) => l.map((p) => [p.x, p.y]))")
    )
    if family == "euclidean":
        offsets = (lines - lines.mean(1, keepdims=True)) / model.distribution(
            "d"
        ).stddev.detach().numpy()
        masses = 1 - np.exp(-(offsets**2).sum(-1) / 2)
        assert masses == pytest.approx(np.repeat([[0.5], [0.9]], 96, 1), abs=1e-5)
    else:
        expected = curves.contours(model.distribution(["d"]), [0.5, 0.9]).to_array()[0]
        assert lines == pytest.approx(expected, abs=3e-3)
    assert "magnified" not in seen.page.inner_text("body")


def test_a_tiny_contour_is_magnified_as_stated_in_a_sample_too(visit):
    edges = [("b", "a"), ("c", "a"), ("d", "b"), *((f"x{i}", "d") for i in range(6))]
    model = rg.HierarchyEmbedding(dim=2, epochs=5, random_state=0)
    model.fit(rg.Hierarchy.from_edges(edges, labels={"d": "dingo"}))
    deviations = np.array([3e-5, 2e-9])
    with torch.no_grad():
        model.table_.log_scale[model.hierarchy_.index("d")] = torch.from_numpy(deviations).log()
    seen = visit(rg.plot.explore(rg.plot.Scene.from_model(model).sample(5, by_importance=True)))
    seen.go("node=d")
    stated = re.search(r"×([\d,]+) along, ×([\d,]+) across", seen.page.inner_text("#details"))
    gains = [int(gain.replace(",", "")) for gain in stated.groups()]
    tips = "[0, 24].map((ray) => stage.selection.contours.lines[1][ray])"
    reaches = seen.state(f"{tips}.map((p) => layout.plane.distance(p, stage.view.centre))")
    assert reaches == pytest.approx(deviations * gains * np.sqrt(-2 * np.log(0.1)), rel=1e-3)
    pixels = seen.state(f"{tips}.map((p) => Object.values(stage.view.locate(p)))")
    length, width = np.hypot(*(pixels - np.array(seen.state("Object.values(stage.view.middle)"))).T)
    assert 30 < length < 120
    assert 8 < width < 30
    assert stated[0] in seen.saved_texts()


def test_the_children_of_a_far_node_are_drawn_apart(visit, carnivores):
    """From the node itself, they would lie within a few degrees."""
    scene = rg.plot.Scene.from_model(carnivores)
    seen = visit(rg.plot.explore(scene, ["cosne"], random_state=0))
    seen.search("hunting dog")
    row, children = seen.state("[stage.selection.row, stage.selection.children]")
    places = (seen.pixels() - seen.middle()) @ [1, 1j]
    assert 0 < abs(places[row]) < 0.7 * seen.state("stage.view.radius")
    assert abs(np.mean(places[children] / abs(places[children]))) < 0.9
    assert seen.page.url.endswith("#node=hunting_dog.n.01")
