"""The Python side, which needs no browser."""

import re

import numpy as np
import pytest

import rown_geoopt as rg

POINTS = np.random.default_rng(0).uniform(-0.4, 0.4, (20, 3))
SCENE = rg.plot.Scene(POINTS)


def result(layout):
    return rg.reduction.Result("mine", layout, "poincare", 0, None)


def test_an_array_gives_the_page_of_its_scene():
    scene = rg.plot.Scene(9 * POINTS, "euclidean")
    page = rg.plot.explore(scene, rg.plot.lay_out(scene, "pca", scale=None, random_state=0))
    assert rg.plot.explore(scene.points.tolist(), "pca").html == page.html
    assert not re.search(r"https?:|^import ", page.html, re.MULTILINE)


def test_a_page_replaces_only_a_page_and_is_as_private_as_its_model(tmp_path, carnivores):
    carnivores.save(model := tmp_path / "model.rown")
    model.chmod(0o600)
    page, path = rg.plot.explore(rg.HierarchyEmbedding.load(model), "pca"), tmp_path / "index.html"
    page.save(path)
    page.save(path)
    assert path.read_text(encoding="utf-8") == page.html
    assert path.stat().st_mode & 0o777 == 0o600
    path.write_text("<h1>My site</h1>")
    with pytest.raises(FileExistsError, match="force"):
        page.save(path)
    assert path.read_text() == "<h1>My site</h1>"
    page.save(path, force=True)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (rg.plot.Scene(POINTS[:1]), {}, "only one point"),
        (SCENE, {"layouts": []}, "at least one method"),
        (SCENE, {"layouts": [POINTS[:, :2]]}, "For an array, give"),
        (SCENE, {"layouts": ["cosne", "sne"]}, "must be one of"),
        (SCENE, {"layouts": result(POINTS[:5, :2])}, "has 5 points and the scene has 20"),
        (SCENE, {"layouts": result(POINTS)}, r"shape \(n, 2\)"),
        (SCENE, {"color": "branch"}, "have no labels"),
        (9 * POINTS, {"color": "depth"}, "no depth"),
        (SCENE, {"scale": "log"}, "scale must be one of"),
        (rg.plot.Scene(POINTS, names=["a"]), {}, "one entry for each"),
        (rg.plot.Scene(POINTS, colorings={"kind": [1]}), {}, "'kind' needs one entry"),
        (rg.plot.Scene(POINTS, edges=np.array([[0, 20]])), {}, "row numbers from 0 to 19"),
        (rg.plot.Scene(POINTS, root=20), {}, "below 20"),
        (rg.HierarchyEmbedding(), {}, "fit"),
    ],
)
def test_bad_input_is_named(source, options, message):
    with pytest.raises(ValueError, match=message):
        rg.plot.explore(source, **options)
