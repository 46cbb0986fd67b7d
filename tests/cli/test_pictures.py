import numpy as np
import pytest

import rown_geoopt as rg
from tests.points import branching_points

X = branching_points(40)


@pytest.fixture(autouse=True)
def _files(tmp_path):
    np.save(tmp_path / "x.npy", X)
    rows = [[f"p{i}", *map(str, row), f"kind{i % 6}"] for i, row in enumerate(10 * X)]
    (tmp_path / "x.csv").write_text("name,a,b,c,d,e,label\n" + "\n".join(map(",".join, rows)))


def test_plot_prints_the_librarys_scores(rown, tmp_path):
    result = rown("plot x.npy -o x.svg --seed 3 --true-disk --center 5")
    scores = rg.reduction.run(X, random_state=3).quality
    assert "40 points of the 5-d Poincaré ball" in result.stdout
    assert f"{scores.recall:.3f}{scores.trustworthiness:10.3f}" in result.stdout
    content = (tmp_path / "x.svg").read_text(encoding="utf-8")
    assert "The true Poincaré disk." in content
    assert "centred on row 5" in content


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
