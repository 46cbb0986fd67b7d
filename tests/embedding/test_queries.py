"""Each answer against brute force in torch."""

import networkx
import numpy as np
import pytest
import torch

import rown_geoopt as rg
from rown_geoopt.distributions.families import from_noise
from rown_geoopt.embedding.rows import Rows
from rown_geoopt.embedding.scoring.divergences import draw_noise
from tests.points import scattered_table


@pytest.fixture(scope="module")
def model(mammals):
    return rg.HierarchyEmbedding(random_state=0).fit(mammals)


def scattered(hierarchy, family, radius=1.0, log_scale=-1.0):
    table = scattered_table(len(hierarchy), 4, family, radius, log_scale)
    return rg.HierarchyEmbedding(4, family)._adopt(hierarchy, table, [])


@torch.no_grad()
def minus_kl(model, children, ancestors):
    noise = torch.from_numpy(np.random.default_rng(0).standard_normal((100, 1, model.dim)))
    source = model.distribution(children)
    samples = from_noise(source, noise)
    return (model.distribution(ancestors).log_prob(samples) - source.log_prob(samples)).mean(0)


def assert_best(answer, names, scores, sign=1):
    best = torch.argsort(-sign * scores, stable=True)[:40]
    assert [name for name, _ in answer] == [names[i] for i in best]
    assert [value for _, value in answer] == pytest.approx(scores[best].tolist(), rel=1e-6)


@pytest.mark.parametrize(("radius", "log_scale"), [(0.1, -0.5), (2, -2), (3, 0.5), (8, -4)])
def test_the_lists_are_those_of_brute_force(mammals, family, radius, log_scale):
    model = scattered(mammals, family, radius, log_scale)
    above, below = mammals.ancestors("pug.n.01"), mammals.subtree("carnivore.n.01").names
    assert_best(model.ancestors("pug.n.01", 40), above, minus_kl(model, ["pug.n.01"], above))
    below = [name for name in below if name != "carnivore.n.01"]
    expected = minus_kl(model, below, ["carnivore.n.01"])
    assert_best(model.descendants("carnivore.n.01", 40), below, expected)
    name, others = mammals.names[7], mammals.names[:7] + mammals.names[8:]
    means = model.loc_.data
    distances = model.table_.manifold.dist(means[7], torch.cat([means[:7], means[8:]]))
    assert_best(model.neighbors(name, 40), others, distances, sign=-1)


@pytest.mark.parametrize("log_scale", [-6, -2, 0.5])
def test_no_estimate_exceeds_its_bound(dag, family, log_scale):
    model, noise = scattered(dag, family, 1.0, log_scale), draw_noise(4)
    pairs = np.random.default_rng(0).integers(len(dag), size=(1000, 2))
    pairs[:100, 1] = pairs[:100, 0]
    sources, targets = (Rows.of(model.table_)[ends] for ends in pairs.T)
    assert (model.is_a(np.array(dag.names)[pairs]) <= sources.bound(targets, noise)).all()


def test_neighbours_are_told_apart_at_the_rim(dag):
    model = scattered(dag, "rown")
    spatial = torch.tensor([8e4, 0, 0, 0], dtype=torch.float64).repeat(len(dag), 1)
    spatial[:, 1] = 1e-6 * torch.randperm(len(dag)) ** 2
    model.loc_.data[:] = rg.geometry.spatial.lift(spatial, torch.tensor(1.0))
    first, *nearest = (dag.names[i] for i in spatial[:, 1].argsort()[:4])
    assert [name for name, _ in model.neighbors(first, 3)] == nearest


@pytest.mark.parametrize(("engine", "size"), [("auto", 37), ("compiled", 1100), ("torch", 1100)])
def test_is_a_scores_pairs_in_their_order(dag, family, engine, size):
    """A few pairs are scored in NumPy, and many by the engine."""
    model = scattered(dag, family).set_params(engine=engine)
    pairs = np.random.default_rng(0).choice(dag.names, size=(size, 2))
    expected = minus_kl(model, pairs[:, 0], pairs[:, 1])
    np.testing.assert_allclose(model.is_a(pairs), expected, rtol=1e-9, atol=1e-9)
    assert model.is_a([]).shape == (0,)


@pytest.mark.parametrize(("radius", "log_scale"), [(1e-9, -3), (11, -12), (3, 3.5)])
def test_numpy_follows_torch_at_the_extremes(dag, family, radius, log_scale):
    model = scattered(dag, family, radius, log_scale)
    model.loc_.data[1] = model.loc_.data[0]
    children, ancestors = dag.names[:40], dag.names[1:41]
    found = model.is_a(zip(children, ancestors, strict=True))
    np.testing.assert_allclose(found, minus_kl(model, children, ancestors), rtol=1e-7)
    torch.testing.assert_close(model.scale_, model.table_.scale.detach())


def test_spread_is_that_of_samples_and_generality_ranks_determinants(dag, family):
    model = scattered(dag, family)
    q = model.distribution(dag.names[:9])
    distances = model.table_.manifold.dist(model.loc_.data[:9], q.sample((4000,)))
    np.testing.assert_allclose(model.spread(dag.names[:9]), distances.square().mean(0).sqrt(), 0.04)
    scale = model.scale_
    volumes = scale.det() if family == "full" else scale.reshape(len(dag), -1).prod(1)
    ranks = volumes.argsort().argsort().numpy()
    np.testing.assert_allclose(model.generality(dag), ranks / (len(dag) - 1))
    for question in model.spread, model.generality:
        assert isinstance(question("n7"), float)
        assert question("n7") == question(["n7"])[0]


def test_the_relatives_are_the_hierarchys_however_poor_the_fit(dag):
    model, graph = scattered(dag, "rown"), dag.to_networkx()
    for name in dag.names[::3]:
        above, below = networkx.descendants(graph, name), networkx.ancestors(graph, name)
        assert {other for other, _ in model.ancestors(name, 999)} == above
        assert {other for other, _ in model.descendants(name, 999)} == below
        assert model.descendants(name) == model.descendants(name, 999)[:5]
        depths = {parent: dag.depth[dag.index(parent)] for parent in graph[name]}
        assert depths.get(model.parent(name)) == max(depths.values(), default=None)


def test_a_model_of_links_adds_just_the_pairs_above_its_threshold(dag, tmp_path):
    rg.HierarchyEmbedding(objective="links", random_state=0).fit(dag).save(tmp_path / "model")
    model, n_predicted = rg.HierarchyEmbedding.load(tmp_path / "model"), 0
    graph = dag.to_networkx()
    for name in dag.names[::7]:
        above, below = networkx.descendants(graph, name), networkx.ancestors(graph, name)
        others = [other for other in dag if other not in {name, *above, *below}]
        likely = np.array(others)[minus_kl(model, [name], others) > model.threshold_]
        assert {other for other, _ in model.ancestors(name, 999)} == above | set(likely)
        likely = np.array(others)[minus_kl(model, others, [name]) > model.threshold_]
        assert {other for other, _ in model.descendants(name, 999)} == below | set(likely)
        n_predicted += len(likely)
    assert 0 < n_predicted < len(dag)


def test_generality_grows_up_a_chain(model):
    chain = model.generality(["pug.n.01", "dog.n.01", "mammal.n.01"])
    assert chain[0] < chain[1] < chain[2]


def test_two_nodes_are_enough():
    h = rg.Hierarchy([1, 2], np.array([[0, 1]]), labels=["cat", "animal"])
    model = rg.HierarchyEmbedding(random_state=0).fit(h)
    assert (model.parent("cat"), model.parent("animal")) == (2, None)
    for question in model.ancestors, model.neighbors:
        assert [name for name, _ in question("cat", top=9)] == [2]
    assert [len(model.descendants(name)) for name in h] == [0, 1]


def test_a_bad_question_is_named(model):
    with pytest.raises(KeyError, match=r"Did you mean 'dog\.n\.01'"):
        model.descendants("dog.n.1")
    with pytest.raises(ValueError, match="For one pair"):
        model.is_a(("dog.n.01", "mammal.n.01"))
    with pytest.raises(ValueError, match="top must be"):
        model.neighbors("dog.n.01", top=0)
    for question in "parent", "generality", "spread":
        with pytest.raises(ValueError, match="not fitted"):
            getattr(rg.HierarchyEmbedding(), question)("dog.n.01")


def test_vectors_are_plain_copies_in_each_chart(model):
    time, spatial = np.split(model.loc_.detach().numpy(), [1], axis=1)
    norms = np.linalg.norm(spatial, axis=1, keepdims=True)
    tangent = spatial * np.arcsinh(norms) / np.where(norms > 0, norms, 1)
    assert np.allclose(model.vectors(), spatial / (1 + time))
    assert np.allclose(model.vectors(coordinates="tangent"), tangent)
    row, pair = model.hierarchy_.index("dog.n.01"), model.vectors(["dog.n.01", "cat.n.01"])
    assert np.array_equal(pair[0], model.vectors("dog.n.01"))
    assert np.array_equal(pair[0], model.vectors()[row])
    model.vectors(coordinates="hyperboloid")[:] = 0
    assert model.loc_[:, 0].min() >= 1


@pytest.mark.parametrize("coordinates", [None, "ball", "hyperboloid", "tangent"])
def test_a_point_has_the_neighbours_that_brute_force_finds(model, coordinates):
    v = torch.from_numpy(model.vectors(["dog.n.01", "cat.n.01"], "tangent").mean(0))
    x = torch.cat([v.norm().cosh()[None], v * v.norm().sinh() / v.norm()])
    point = {"hyperboloid": x, "tangent": v.tolist()}.get(coordinates, (x[1:] / (1 + x[0])).numpy())
    distances = torch.acosh(x[0] * model.loc_[:, 0] - model.loc_[:, 1:] @ x[1:]).detach()
    names, found = zip(*model.neighbors(point, top=7, coordinates=coordinates), strict=True)
    assert list(names) == [model.names_[i] for i in distances.argsort()[:7]]
    assert found == pytest.approx(distances.sort().values[:7].tolist())
    assert model.neighbors(model.loc_[5], top=1) == [(model.names_[5], pytest.approx(0, abs=1e-7))]


@pytest.mark.parametrize(
    ("point", "message"),
    [
        (np.ones(10), "rim of the Poincaré ball.*coordinates="),
        (np.ones(11), "off the hyperboloid"),
        (np.zeros(3), "one point of 10 numbers"),
        (["dog.n.01", "cat.n.01"], "Give one name"),
        (np.full(10, np.nan), "NaN"),
    ],
)
def test_a_bad_point_is_named(model, point, message):
    with pytest.raises(ValueError, match=message):
        model.neighbors(point)
