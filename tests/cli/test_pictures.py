import re

import numpy as np
import pandas
import pytest
import torch
from scipy.spatial.distance import cdist

import rown_geoopt as rg
from experiments.cosne.trajectories import branching_cells
from tests.points import ball_distances, ball_radii, branching_points

X = branching_points(40)


@pytest.fixture(autouse=True)
def _files(tmp_path):
    np.save(tmp_path / "x.npy", rg.Lorentz().from_poincare(torch.tensor(X)).numpy())
    rows = [[f"p{i}", *map(str, row), f"kind{i % 6}"] for i, row in enumerate(10 * X)]
    (tmp_path / "x.csv").write_text("name,a,b,c,d,e,label\n" + "\n".join(map(",".join, rows)))


@pytest.mark.parametrize("flags", ["", "--true-disk", "--center 5", "--method horopca"])
def test_the_printed_recall_is_that_of_the_picture(rown, tmp_path, monkeypatch, flags):
    figures, save = [], rg.plot.save
    monkeypatch.setattr(rg.plot, "save", lambda f, *a, **k: figures.append(f) or save(f, *a, **k))
    result = rown(f"plot x.npy -o x.svg --coordinates y.csv {flags}")
    table, ax = pandas.read_csv("y.csv"), figures[0].axes[0]
    drawn, shown = table[["drawn_x", "drawn_y"]].to_numpy(), ax.collections[-1].get_offsets()
    np.testing.assert_allclose(np.sort(shown, 0), np.sort(drawn, 0), atol=1e-12)
    true, near = (d.argsort()[:, 1:11] for d in (ball_distances(X), cdist(drawn, drawn)))
    recall = (true[:, :, None] == near[:, None]).sum() / 400
    assert result.stdout.splitlines()[2].split()[1] == f"{recall:.3f}"
    assert f"neighbours {recall:.2f}," in ax.get_title("left")
    layout = table[["x1", "x2"]].to_numpy()
    assert table["distance_from_root"].to_numpy() == pytest.approx(ball_radii(layout))


def test_points_without_a_root_are_given_no_depth(rown, tmp_path):
    printed = rown("plot x.csv -o x.svg --coordinates y.csv").stdout
    table, content = pandas.read_csv("y.csv"), (tmp_path / "x.svg").read_text(encoding="utf-8")
    assert "distance_from_root" not in table
    assert not re.search("radii|rings|torn", printed + content, re.IGNORECASE)
    ratios = table[["drawn_x", "drawn_y"]].to_numpy() / table[["x1", "x2"]].to_numpy()
    assert ratios == pytest.approx(ratios[0, 0])


def test_only_a_trajectory_that_is_torn_is_told_of_diffusion(rown):
    np.save("cells.npy", branching_cells(450, dim=10))
    line, advice = "plot cells.npy -o a.svg --max-labels 0", "--affinity diffusion keeps"
    assert advice in rown(f"{line} --root 0 --affinity gaussian").stdout
    assert advice not in rown(line).stdout


def test_rows_within_the_unit_ball_need_their_space(rown):
    np.save("small.npy", X)
    assert "--input-space" in rown("plot small.npy -o a.svg").stderr
    assert "Poincaré ball" in rown("plot small.npy -o a.svg --input-space poincare").stdout


@pytest.mark.parametrize("name", ["y.png", "y.svg", "y.pdf", "y.csv", "y.xlsx", "y.npz"])
def test_only_an_earlier_output_is_replaced(rown, tmp_path, name):
    is_picture, file = name.endswith(("png", "svg", "pdf")), tmp_path / name
    line = "plot x.csv --method pca --max-labels 0 -o " + (
        name if is_picture else f"a.svg --coordinates {name}"
    )
    file.write_bytes(b"name,x1,x2\nmine,1,2\n")
    refused = rown(line)
    assert ("--force" in refused.stderr, refused.stdout) == (True, "")
    assert file.read_bytes().startswith(b"name,x1")
    assert [rown(f"{line} --force").exit_code, rown(line).exit_code] == [0, 0]
    if name in ("y.svg", "y.csv"):
        file.write_bytes(file.read_bytes().replace(b"kind0", b'kind0","my note', 1))
        assert "--force" in rown(line).stderr


def test_a_table_of_features_is_drawn_round_a_root_with_names_and_a_legend(rown, tmp_path):
    assert "5-d Euclidean space" in rown("plot x.csv -o x.svg --root p7").stdout
    content = (tmp_path / "x.svg").read_text(encoding="utf-8")
    assert all(f">{text}</text>" in content for text in ("p7", "kind0", "kind5"))


def test_compare_draws_each_method_and_says_when_it_samples(rown, tmp_path):
    result = rown("compare x.npy -o x.svg --methods htsne,pca,tsne --sample 30")
    assert [line.split()[0] for line in result.stdout.splitlines()[3:6]] == ["htsne", "pca", "tsne"]
    content = (tmp_path / "x.svg").read_text(encoding="utf-8")
    assert all(text in content for text in ("30 of 40 points", "HT-SNE", "PCA", "t-SNE"))


def test_the_device_reaches_cosne(rown, monkeypatch):
    fit, devices = rg.COSNE.fit, []
    monkeypatch.setattr(
        rg.COSNE, "fit", lambda self, x: devices.append(self.device) or fit(self, x)
    )
    assert rown("compare x.npy -o x.svg --methods pca,htsne --device cpu:0").exit_code == 0
    assert devices[-1] == "cpu:0"


def test_a_model_is_drawn(rown, tmp_path):
    h = rg.datasets.wordnet("cat.n.01")
    rg.HierarchyEmbedding(epochs=3, random_state=0).fit(h).save("m.rown")
    assert rown("plot m.rown -o m.svg --color depth --center wildcat.n.03").exit_code == 0
    assert "centred on wildcat" in (tmp_path / "m.svg").read_text(encoding="utf-8")
    assert "is for files of points" in rown("plot m.rown -o m.svg --k 2").stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("plot x.npy -o x.jpeg", "end it in .png, .svg or .pdf"),
        ("plot x.npy -o nowhere/x.png", "does not exist"),
        ("plot missing.npy -o x.png", "missing.npy"),
        ("plot x.csv -o x.png --input-space poincare", "rows 0, 1, 2"),
        ("plot x.csv -o x.png --root kimd0", "Did you mean 'kind0'"),
        ("plot x.npy -o x.png --color depth", "have no labels"),
        ("plot x.npy -o x.png --method sne", "one of 'cosne'"),
        ("plot x.npy -o x.png --method none", "two dimensions"),
        ("plot x.npy -o x.png --method pca --center 1", "leave out the centre"),
        ("plot x.npy -o x.png --use-rep X_pca", "an entry of an .h5ad file"),
        ("plot x.npy -o x.png --engine fast", "--engine must be one of"),
        ("plot x.npy -o x.png --perplexity 40", "from 1 to 39"),
        ("compare x.npy -o x.png --methods pca,sne", "--methods takes some of"),
        ("plot x.npy -o x.png --device abacus", "on device 'abacus'"),
        ("compare x.npy -o x.png --methods pca --device abacus", "on device 'abacus'"),
    ],
)
def test_a_mistake_gets_a_message_and_no_file(rown, tmp_path, line, message):
    result = rown(line)
    assert result.exit_code == 1
    assert message in result.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["x.csv", "x.npy"]


@pytest.mark.parametrize(
    "command", ["plot m.png -o m.png", "compare m.png -o ./m.png", "explore m.html -o m.html"]
)
def test_the_input_is_never_overwritten(rown, tmp_path, command):
    source = tmp_path / command.split()[1]
    source.write_bytes(content := (tmp_path / "x.npy").read_bytes())
    assert "would overwrite the input" in rown(command).stderr
    assert source.read_bytes() == content
