"""Each answer against brute force in torch."""

import copy

import numpy as np
import pytest
import torch

import rown_geoopt as rg
from rown_geoopt.distributions.families import from_noise
from rown_geoopt.embedding import backends
from rown_geoopt.embedding.scoring.divergences import draw_noise
from tests.points import scattered_table


@pytest.fixture(scope="module")
def model(mammals):
    return rg.HierarchyEmbedding(random_state=0).fit(mammals)


def scattered(hierarchy, family, radius=1.0, log_scale=-1.0):
    model = rg.HierarchyEmbedding(4, family)
    model.hierarchy_ = hierarchy
    model.table_ = scattered_table(len(hierarchy), 4, family, radius, log_scale)
    return model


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
    name, others = mammals.names[7], mammals.names[:7] + mammals.names[8:]
    assert_best(model.ancestors(name, 40), others, minus_kl(model, [name], others))
    below = np.array(mammals.names)[model.generality(mammals) < model.generality(name)]
    assert_best(model.descendants(name, 40), below, minus_kl(model, below, [name]))
    means = model.loc_.data
    distances = model.table_.manifold.dist(means[7], torch.cat([means[:7], means[8:]]))
    assert_best(model.neighbors(name, 40), others, distances, sign=-1)


@pytest.mark.parametrize("log_scale", [-6, -2, 0.5])
@pytest.mark.parametrize("engine", ["compiled", "torch"])
def test_no_estimate_exceeds_its_bound(family, log_scale, engine):
    backend = backends.choose(engine, torch.device("cpu"))
    sources, targets = (scattered_table(500, 4, family, 1.0, log_scale).members for _ in "st")
    for others in targets, sources:
        pairs = sources.detached(), others.detached(), draw_noise(4)
        assert (backend.estimate(*pairs) <= backend.bound(*pairs)).all()


def test_neighbours_are_told_apart_at_the_rim(dag):
    model = scattered(dag, "rown")
    spatial = torch.tensor([8e4, 0, 0, 0], dtype=torch.float64).repeat(len(dag), 1)
    spatial[:, 1] = 1e-6 * torch.randperm(len(dag)) ** 2
    model.loc_.data[:] = rg.geometry.spatial.lift(spatial, torch.tensor(1.0))
    first, *nearest = (dag.names[i] for i in spatial[:, 1].argsort()[:4])
    assert [name for name, _ in model.neighbors(first, 3)] == nearest


@pytest.mark.parametrize("engine", ["compiled", "torch"])
def test_is_a_scores_pairs_in_their_order(dag, family, engine):
    model = scattered(dag, family).set_params(engine=engine)
    pairs = np.random.default_rng(0).choice(dag.names, size=(37, 2))
    expected = minus_kl(model, pairs[:, 0], pairs[:, 1])
    np.testing.assert_allclose(model.is_a(pairs), expected, rtol=1e-9, atol=1e-9)
    assert model.is_a([]).shape == (0,)


def test_the_reference_gives_the_same_lists(dag, family):
    compiled = scattered(dag, family, log_scale=-3)
    reference = copy.copy(compiled).set_params(engine="torch")
    for question in "ancestors", "descendants":
        expected = [(name, pytest.approx(x)) for name, x in getattr(compiled, question)("n7")]
        assert getattr(reference, question)("n7") == expected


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


def test_a_fitted_model_answers_sensibly_without_its_edges(model, mammals):
    blind = copy.copy(model)
    blind.hierarchy_ = rg.Hierarchy(mammals.names, np.array([[0, 1]]))
    below = {name for name, _ in blind.descendants("dog.n.01", top=30)}
    assert below < set(mammals.subtree("dog.n.01"))
    chain = blind.generality(["pug.n.01", "dog.n.01", "mammal.n.01"])
    assert chain[0] < chain[1] < chain[2]
    names = [name for name in mammals.names[::8] if name != "mammal.n.01"]
    assert np.mean([blind.parent(name) == mammals.ancestors(name)[0] for name in names]) > 0.8
    assert blind.parent("mammal.n.01") is None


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
