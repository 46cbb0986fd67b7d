"""The Python side, which needs no browser."""

import re

import numpy as np
import pytest

import rown_geoopt as rg
from rown_geoopt.plot.explorer import default_methods

POINTS = np.random.default_rng(0).uniform(-0.4, 0.4, (20, 3))


def result(layout):
    return rg.reduction.Result("mine", layout, "poincare", 0, None)


def test_every_kind_of_source_gives_the_same_page(tmp_path):
    np.save(tmp_path / "points.npy", POINTS)
    scene = rg.plot.Scene(POINTS)
    page = rg.plot.explore(scene, rg.plot.lay_out(scene, "pca", random_state=0))
    for source in POINTS, POINTS.tolist(), tmp_path / "points.npy":
        assert rg.plot.explore(source, "pca").html == page.html
    page.save(tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text(encoding="utf-8") == page.html
    assert not re.search(r"https?:|^import ", page.html, re.MULTILINE)


def test_slow_methods_are_left_out_of_the_default_on_many_points():
    def methods(shape):
        return default_methods(rg.plot.Scene(np.zeros(shape)))

    assert methods((5000, 3)) == ["cosne", "horopca", "tsne", "umap"]
    assert methods((5001, 3)) == methods((3, 3)) == ["cosne", "horopca"]
    assert methods((5001, 2)) == ["none"]


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (POINTS[:1], {}, "only one point"),
        (POINTS, {"layouts": []}, "at least one method"),
        (POINTS, {"layouts": [POINTS[:, :2]]}, "For an array, give"),
        (POINTS, {"layouts": ["cosne", "sne"]}, "must be one of"),
        (POINTS, {"layouts": result(POINTS[:5, :2])}, "has 5 points and the scene has 20"),
        (POINTS, {"layouts": result(POINTS)}, r"shape \(n, 2\)"),
        (POINTS, {"color": "branch"}, "have no labels"),
        (POINTS, {"scale": "log"}, "scale must be one of"),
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
