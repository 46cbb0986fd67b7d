"""What people who use scanpy do with their files, in Python and in the commands."""

import anndata
import h5py
import numpy as np
import pandas
import pytest
from scipy import sparse

import rown_geoopt as rg
from experiments.cosne.trajectories import branching_cells

X = branching_cells(60, dim=10)
NAMES = [f"cell{i}" for i in range(60)]


@pytest.fixture
def cells(tmp_path):
    """With nullable strings and a column named ``_index``, which anndata will not write."""
    obs = pandas.DataFrame({"kind": pandas.Categorical(["a", "b", None] * 20)}, index=NAMES)
    obs["dose"], obs["donor"] = np.linspace(0, 1, 60), pandas.array(NAMES, dtype="string")
    var = pandas.DataFrame({"symbol": range(10)}, index=[f"G{i}" for i in range(10)])
    cells = anndata.AnnData(sparse.csr_matrix(X), obs, var, obsm={"X_few": X[:, :3]})
    cells.layers["twice"] = 2 * X
    with anndata.settings.override(allow_write_nullable_strings=True):
        cells.write_h5ad(tmp_path / "cells.h5ad")
    with h5py.File(tmp_path / "cells.h5ad", "r+") as file:  # as Seurat's converter leaves it
        file["var"].copy("_index", "genes")
        file["var"].attrs.update({"_index": "genes", "column-order": ["_index", "symbol"]})
    return cells


def texts(tmp_path):
    return (tmp_path / "a.svg").read_text(encoding="utf-8")


def test_the_picture_names_the_classes_and_their_column_but_no_cell(cells, rown, tmp_path):
    assert rown("plot cells.h5ad -o a.svg").exit_code == 0
    assert [texts(tmp_path).count(f">{text}<") for text in ("kind", "a", "nan")] == [1, 2, 0]
    assert ">cell" not in texts(tmp_path).replace(">cells.h5ad", "")


@pytest.mark.parametrize(("color", "expected"), [("dose", np.linspace(0, 1, 60)), ("G3", X[:, 3])])
def test_a_column_or_a_gene_gives_the_colours(cells, rown, monkeypatch, color, expected):
    seen = []
    monkeypatch.setattr(rg.plot.panels, "plane", lambda _, colors, **__: seen.append(colors))
    assert rown(f"plot cells.h5ad -o a.svg --method pca --color {color}").exit_code == 0
    assert seen[0] == pytest.approx(expected)
    assert "neither a gene" in rown("plot cells.h5ad -o a.svg --color G99").stderr


def test_any_entry_or_layer_is_the_input(cells, rown):
    assert "3-d" in rown("plot cells.h5ad -o a.svg --method pca --use-rep X_few").stdout
    assert "'X_few', 'twice'" in rown("plot cells.h5ad -o a.svg --use-rep X_umap").stderr
    doubled = rg.reduction.PCA(use_rep="twice").fit_transform(cells)
    assert doubled == pytest.approx(2 * rg.reduction.PCA().fit_transform(cells))


def test_the_layout_is_added_to_a_copy_of_the_file(cells, rown):
    line = "plot cells.h5ad -o a.svg --root cell7 --perplexity 10 --coordinates"
    assert [rown(f"{line} {name}").exit_code for name in ("out.h5ad", "out.csv")] == [0, 0]
    saved, table = anndata.read_h5ad("out.h5ad"), pandas.read_csv("out.csv", index_col="name")
    assert saved.obsm["X_cosne"] == pytest.approx(table[["drawn_x", "drawn_y"]].to_numpy())
    assert list(saved.obs.pop("cosne_distance_from_root")) == pytest.approx(
        list(table["distance_from_root"])
    )
    pandas.testing.assert_frame_equal(saved.obs, cells.obs)
    rg.COSNE(root="cell7", perplexity=10, random_state=0).fit(cells)
    assert cells.obsm["X_cosne"] == pytest.approx(saved.obsm["X_cosne"], abs=1e-9)

    assert rown("plot out.h5ad -o a.svg --coordinates again.h5ad").exit_code == 0
    assert list(anndata.read_h5ad("again.h5ad").obs) == list(cells.obs)  # no depth is left over
    assert rown(f"{line} again.h5ad").exit_code == 0
    anndata.AnnData(X).write_h5ad("again.h5ad")
    assert "--force" in rown(f"{line} again.h5ad").stderr


def test_a_slice_of_a_backed_file_gets_its_layout(cells, tmp_path):
    backed = anndata.read_h5ad(tmp_path / "cells.h5ad", backed="r")
    part, expected = backed[10:50], rg.COSNE(input_space="euclidean", max_iter=20, random_state=0)
    rg.COSNE(max_iter=20, random_state=0).fit(part)
    layout = expected.fit_transform(X[10:50])  # which the picture magnifies to fill the disk
    assert part.obsm["X_cosne"] == pytest.approx(0.97 * layout / np.hypot(*layout.T).max())
    assert backed.X[:2].shape == (2, 10)  # the file is still open
    backed.file.close()
