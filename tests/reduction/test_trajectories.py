"""Layouts of flat points, with a root and without, and their scores."""

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist
from scipy.stats import spearmanr
from sklearn.neighbors import kneighbors_graph

import rown_geoopt as rg
from experiments.cosne.trajectories import branching_cells
from rown_geoopt.reduction import neighbours
from rown_geoopt.reduction.spaces import as_cloud

CELLS = branching_cells(450, dim=10)
FEW = CELLS[:60]


def cosne(**settings):
    return rg.COSNE(**{"input_space": "euclidean", "random_state": 0} | settings)


def scores(X, layout, **options):
    return rg.reduction.quality(X, layout, input_space="euclidean", **options)


def paths(X, count):
    return shortest_path(kneighbors_graph(X, count, mode="distance"), directed=False)


def radii(layout):
    return 2 * np.arctanh(np.linalg.norm(layout, axis=1))


def test_a_root_brings_the_layout_that_keeps_a_trajectory_whole():
    fitted = cosne(root=0).fit(CELLS[:400])
    whole = scores(CELLS[:400], fitted.embedding_, root=0)
    torn = scores(
        CELLS[:400], cosne(root=0, affinity="gaussian").fit_transform(CELLS[:400]), root=0
    )
    assert whole.tears == 0 < torn.tears
    assert whole.q_global > torn.q_global + 0.03
    assert spearmanr(radii(fitted.embedding_), paths(CELLS[:400], 15)[0]).statistic > 0.97
    nearest = cdist(CELLS[400:], CELLS[:400]).argmin(1)
    gaps = cdist(fitted.transform(CELLS[400:]), fitted.embedding_)
    assert np.median((gaps < gaps[range(50), nearest][:, None]).sum(1)) < 5


def test_the_co_ranking_is_that_of_brute_force():
    X, layout = np.split(np.random.default_rng(0).normal(size=(60, 5)), [3], axis=1)
    layout += 2 * X[:, :2]
    first, second = (d.argsort(1)[:, 1:] for d in (paths(X, 20), cdist(layout, layout)))
    k = np.arange(1, 60)
    kept = [[len({*a[:n]} & {*b[:n]}) / n for n in k] for a, b in zip(first, second, strict=True)]
    curve = np.mean(kept, axis=0)
    peak, found = (curve - k / 59).argmax(), scores(X, layout, output_space="euclidean")
    assert found.q_local == pytest.approx(curve[: peak + 1].mean())
    assert found.q_global == pytest.approx(curve[peak:].mean())


def test_a_cut_is_a_tear_and_a_true_gap_is_none():
    line = np.column_stack([np.linspace(0, 1, 50), np.zeros(50)])
    cut = line + (np.arange(50) > 30)[:, None]
    counts = [scores(X, cut, output_space="euclidean").tears for X in (line, cut)]
    assert counts == [1, 0]


@pytest.mark.parametrize("affinity", ["gaussian", "diffusion"])
@pytest.mark.parametrize(
    ("X", "settings", "metric"),
    [
        (cdist(FEW, FEW), {"input_space": "precomputed"}, "euclidean"),
        (kneighbors_graph(FEW, 15, mode="distance"), {"input_space": "precomputed"}, "euclidean"),
        (sparse.csr_array(FEW), {}, "euclidean"),
        (FEW, {"metric": "cosine"}, "cosine"),
        (FEW, {"metric": "manhattan"}, "cityblock"),
    ],
    ids=["distances", "graph", "sparse", "cosine", "manhattan"],
)
def test_other_inputs_keep_their_own_neighbours(X, settings, metric, affinity):
    layout = cosne(perplexity=10, affinity=affinity, **settings).fit_transform(X)
    true = cdist(FEW, FEW, metric)
    assert rg.reduction.quality(true, layout, input_space="precomputed").recall > 0.65


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda d: d[:, :9], "must be square"),
        (np.triu, "not symmetric"),
        (np.negative, "not negative"),
        (lambda d: np.where(d == d.max(), np.nan, d), "is nan"),
        (lambda d: np.exp(-d), "similarities"),
    ],
)
def test_bad_distances_are_named(change, message):
    with pytest.raises(ValueError, match=message):
        cosne(input_space="precomputed").fit(change(cdist(FEW, FEW)))


def test_a_graph_in_parts_is_laid_out_with_a_warning():
    part = kneighbors_graph(FEW[:20], 10, mode="distance")
    graph = sparse.block_diag([part, part, sparse.csr_array((1, 1))], format="csr")
    with pytest.warns(UserWarning, match="3 parts"):
        layout = cosne(input_space="precomputed", perplexity=5).fit_transform(graph)
    others = cdist(layout[:40], layout[:40]).argsort(1)[:, 1]
    assert np.array_equal(others < 20, np.arange(40) < 20)


def test_a_start_decides_the_layout():
    first = cosne(perplexity=10, root=0).fit_transform(FEW)
    again = cosne(perplexity=10, root=0, init=-first, random_state=1).fit_transform(FEW)
    assert np.median(np.linalg.norm(again + first, axis=1)) < 0.25


def test_a_high_perplexity_and_a_far_outlier_do_little_harm():
    X = np.random.default_rng(0).normal(size=(120, 5))
    fits = (cosne(perplexity=110, gamma=gamma).fit_transform(X) for gamma in ("auto", 1.0))
    auto, fixed = (scores(X, layout).recall for layout in fits)
    assert auto > fixed - 0.03
    fits = (cosne(root=0).fit_transform(Y)[:120] for Y in (X, np.vstack([X, np.full(5, 1e6)])))
    clean, spoilt = (scores(X, layout).recall for layout in fits)
    assert spoilt > clean - 0.05


@pytest.mark.parametrize("affinity", ["auto", "diffusion"])
def test_without_a_root_the_layout_is_flat_and_has_no_depth(affinity):
    fitted = cosne(affinity=affinity).fit(CELLS)
    curved, flat = (
        scores(CELLS, fitted.embedding_, output_space=s) for s in ("poincare", "euclidean")
    )
    assert (fitted.root_, fitted.hierarchy_weight_) == (None, 0)
    assert np.isnan(curved.radius_correlation)
    assert radii(fitted.embedding_).max() < 1
    assert curved.recall == pytest.approx(flat.recall, abs=0.005)
    assert flat.recall > 0.7


def test_a_small_layout_without_depth_cannot_hide_its_tears():
    line = np.column_stack([np.linspace(0, 1, 50), np.zeros(50)])
    assert scores(line, (line + (np.arange(50) > 30)[:, None]) / 100).tears == 1


@pytest.mark.parametrize("space", ["euclidean", "poincare"])
def test_an_approximate_search_reports_its_true_recall(monkeypatch, space):
    monkeypatch.setattr(neighbours, "_is_quadratic", lambda *_: True)
    X = branching_cells(2000, dim=30) / 20
    cloud = as_cloud(X, space)
    search, true = neighbours.Search(cloud, 10), cloud.all_distances()
    found = search.all()
    assert found.distances.numpy() == pytest.approx(np.take_along_axis(true, found.rows.numpy(), 1))
    recall = (found.distances.numpy() <= np.sort(true)[:, [10]] + 1e-9).mean()
    assert recall > 0.93
    assert search.recall == pytest.approx(recall, abs=0.03)
