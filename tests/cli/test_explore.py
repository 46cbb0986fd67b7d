import numpy as np
import pytest

import rown_geoopt as rg
from tests.points import branching_points

X = branching_points(40)


@pytest.fixture
def explore(rown):
    np.save("x.npy", X)
    return lambda line: rown(f"explore {line} --input-space poincare")


def test_it_writes_the_librarys_page(explore, tmp_path):
    result = explore(
        "x.npy -o x.html --methods horopca,pca --seed 3 --root 5 --true-disk --color depth"
    )
    assert "Saved x.html (0.1 MB)" in result.stdout
    options = {"color": "depth", "scale": "true", "title": "x.npy", "random_state": 3}
    page = rg.plot.explore(rg.plot.Scene(X, root=5), ["horopca", "pca"], **options)
    assert (tmp_path / "x.html").read_text(encoding="utf-8") == page.html


def test_it_replaces_another_file_only_by_force(explore, tmp_path):
    (tmp_path / "x.html").write_text("<h1>My site</h1>")
    assert "--force" in explore("x.npy -o x.html --methods pca").stderr
    assert explore("x.npy -o x.html --methods pca --force").exit_code == 0


def test_it_says_when_it_samples(explore, tmp_path):
    result = explore("x.npy -o x.html --methods pca --sample 30")
    assert "Showing 30 of them, drawn at random; --sample 40 takes all." in result.stdout
    assert "30 of 40 points" in (tmp_path / "x.html").read_text(encoding="utf-8")


def test_it_says_when_it_leaves_out_the_slow_methods(explore, monkeypatch):
    monkeypatch.setattr(rg.plot.layouts, "_TSNE_UP_TO", 39)
    result = explore("x.npy -o x.html")
    assert "--methods cosne,horopca,tsne adds it" in result.stdout
    assert [line.split()[0] for line in result.stderr.splitlines() if "took" in line] == [
        "CO-SNE",
        "HoroPCA",
        "The",
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("x.npy -o x.png", "end it in .html"),
        ("x.npy -o missing/x.html", "does not exist"),
        ("y.npy -o x.html", "y.npy"),
        ("x.npy -o x.html --methods cosne,sne", "--methods takes"),
        ("x.npy -o x.html --color branch", "have no labels"),
        ("x.npy -o x.html --device abacus", "on device 'abacus'"),
    ],
)
def test_a_mistake_is_named_before_any_work(explore, tmp_path, line, message):
    result = explore(line)
    assert result.exit_code == 1
    assert result.stderr.startswith("Error: ")
    assert message in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["x.npy"]
