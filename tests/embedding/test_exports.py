import csv
import sys

import numpy as np
import pandas
import pytest
from gensim.models.poincare import PoincareKeyedVectors

import rown_geoopt as rg

NAMES = ["=1+1", "+x", "-x", "@x", "'x", "a;=b", 'say"a,b"', "NA", "007", "犬", -7]


def fit(names=NAMES, family="rown"):
    h = rg.Hierarchy.from_edges((name, names[i // 2]) for i, name in enumerate(names) if i)
    return rg.HierarchyEmbedding(3, family, epochs=2, random_state=0).fit(h)


def test_gensim_loads_the_text_and_finds_the_same_distances(tmp_path):
    model = fit()
    model.export(tmp_path / "model.txt")
    vectors = PoincareKeyedVectors.load_word2vec_format(tmp_path / "model.txt", datatype=np.float64)
    assert vectors.index_to_key == list(map(str, model.names_))
    for other, distance in model.neighbors("犬", top=len(NAMES)):
        assert vectors.distance("犬", str(other)) == pytest.approx(distance, rel=1e-9)


def test_white_space_in_a_word_is_replaced_aloud_and_never_merges_two(tmp_path):
    with pytest.warns(UserWarning, match="changes 2 of them: 'a b' is written a_b") as warnings:
        fit(["root", "a b", "c\nd"]).export(tmp_path / "model.vec")
    assert warnings[0].filename == __file__
    words = PoincareKeyedVectors.load_word2vec_format(tmp_path / "model.vec").index_to_key
    assert sorted(words) == ["a_b", "c_d", "root"]
    with pytest.raises(ValueError, match="would both be a_b"):
        fit(["a_b", "a b"]).export(tmp_path / "clash.txt")


def test_no_csv_cell_is_a_formula_and_the_names_can_be_restored(tmp_path):
    model = fit([*NAMES, " =1", "\t1", "line\nbreak"])
    model.export(tmp_path / "model.csv")
    with (tmp_path / "model.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file, quoting=csv.QUOTE_NONNUMERIC)  # so all text is quoted
    assert header == ["name", "label", "x1", "x2", "x3", "space"]
    texts = [cell for row in rows for cell in row if isinstance(cell, str)]
    assert not any(text.lstrip(" ")[0] in "=+-@\t\r" for text in texts)
    assert [row[1].removeprefix("'") for row in rows] == list(map(str, model.names_))


def test_every_form_holds_the_same_numbers(tmp_path, family):
    model = fit(["root", "a", "b"], family)
    means, scales = model.loc_.detach().numpy(), model.scale_.numpy()
    forms = {None: means}
    if family != "euclidean":
        forms = {None: means[:, 1:] / (1 + means[:, :1]), "hyperboloid": means}
    flat = scales[:, *np.tril_indices(3)] if family == "full" else scales.reshape(3, -1)
    for coordinates, points in forms.items():
        model.export(tmp_path / "model.npz", coordinates, scales=True)
        with np.load(tmp_path / "model.npz", allow_pickle=False) as arrays:
            assert arrays["names"].tolist() == arrays["labels"].tolist() == model.names_
            np.testing.assert_allclose(arrays["points"], points, rtol=1e-14)
            np.testing.assert_array_equal(arrays["scales"], scales)
        frame = model.to_frame(coordinates, scales=True)
        assert frame.columns[1] == ("x0" if coordinates else "x1")
        np.testing.assert_allclose(frame.iloc[:, 1:], np.hstack([points, flat]), rtol=1e-14)
        model.export(tmp_path / "table", coordinates, format="csv", scales=True)
        read = pandas.read_csv(tmp_path / "table", index_col="name")
        flat_or_ball = "euclidean" if family == "euclidean" else "poincare"
        assert set(read.pop("space")) == {"lorentz" if coordinates else flat_or_ball}
        pandas.testing.assert_frame_equal(read, frame, rtol=1e-12, atol=0)
        frame.iloc[:, 1:] = 9.0
        assert (means != 9).all()


@pytest.mark.parametrize(
    ("family", "file", "options", "message"),
    [
        ("rown", "model.xyz", {}, "names no format"),
        ("rown", "model.csv", {"format": "xml"}, "format must be one of"),
        ("rown", "model.csv", {"coordinates": "disk"}, "coordinates must be one of"),
        ("rown", "model.txt", {"scales": True}, "no place for scales"),
        ("euclidean", "model.csv", {"coordinates": "ball"}, "has no ball coordinates"),
    ],
)
def test_a_bad_request_is_named_and_writes_nothing(tmp_path, family, file, options, message):
    with pytest.raises(ValueError, match=message):
        fit(family=family).export(tmp_path / file, **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["out.csv", "out.txt", "out.npz"])
def test_an_export_replaces_only_an_export(tmp_path, name):
    model, path = fit(["root", "a", "b"]), tmp_path / name
    np.savez(tmp_path / "out.npz", points=np.ones(3))
    (tmp_path / "out.txt").write_text("1 3\nking 0.1 0.2 0.3\n")
    (tmp_path / "out.csv").write_text('"name","label","x1","x2","x3","my notes"\n')
    before = path.read_bytes()
    with pytest.raises(FileExistsError, match="force"):
        model.export(path)
    assert path.read_bytes() == before
    model.export(path, scales=name != "out.txt", force=True)
    model.export(path, "tangent")
    model.export(path, "hyperboloid")


def test_a_missing_pandas_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(ImportError, match="pip install pandas"):
        fit().to_frame()
