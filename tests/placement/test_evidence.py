import numpy as np
import pytest
import torch
from scipy import sparse

import rown_geoopt as rg
from rown_geoopt.placement import calibration, regression
from rown_geoopt.placement.evidence import Evidence, Terms
from rown_geoopt.placement.lists import largest
from rown_geoopt.placement.terms import Words
from rown_geoopt.placement.tokens import Tokens
from tests.texts import catalogue


def unit_vectors(size, width=8):
    vectors = np.random.default_rng(0).normal(size=(size, 2, width)).astype(np.float32) + 0.5
    return vectors / np.linalg.norm(vectors, axis=2, keepdims=True)


def tools(node=None, parents=()):
    """The tools, with the node below other parents."""
    h = catalogue().subtree("tool")
    edges = [(h.names[c], h.names[p]) for c, p in h.edges.tolist() if h.names[c] != node]
    moved = rg.Hierarchy.from_edges(
        edges + [(node, parent) for parent in parents],
        nodes=h.names,
        definitions=dict(zip(h.names, h.definitions, strict=True)),
    )
    return Evidence(moved, unit_vectors(len(moved)))


@pytest.mark.parametrize("bare", [False, True])
@pytest.mark.parametrize(
    ("node", "parents"),
    [("red saw", ["drill"]), ("red saw", ["blue knife", "brush"]), ("saw", ["red drill"])],
)
def test_the_evidence_for_a_node_does_not_know_its_links(node, parents, bare):
    tables = []
    for evidence in tools(), tools(node, parents):
        h = evidence.hierarchy
        nodes, valid, features, _ = evidence.gather(
            evidence.of_nodes(np.array([h.index(node)]), bare)
        )
        seen = {h.names[row] for row in nodes[valid]}
        assert seen == {other for other in h if node not in (other, *h.ancestors(other))}
        tables.append(features[valid][np.argsort(nodes[valid])])
    gaps = np.abs(tables[0] - tables[1]).max(0)
    # How often a mention beside "a" is the parent is counted over all links: one moves it a little.
    assert np.sum(gaps > 1e-4) <= (0 if bare else 3)
    assert gaps.max() < 0.05


def test_each_column_of_the_evidence_is_what_its_name_says():
    evidence = tools()
    h, term = evidence.hierarchy, unit_vectors(1) * -1
    nodes, _, features, names = evidence.gather(Terms.new([Words.of("big saw", "no brush")], term))
    assert len(set(names)) == features.shape[2] == 129
    columns, rows = dict(zip(names, features[0].T, strict=True)), nodes[0]
    expected = {
        "text.cosine": evidence.vectors[rows, 0] @ term[0, 0],
        "name.cosine": evidence.vectors[rows, 1] @ term[0, 1],
        "step.text_by_other_side": evidence.vectors[rows, 0] @ term[0, 1],
        "candidate.n_descendants": np.log1p(h.n_descendants[rows]),
        "mention.ends": rows == h.index("saw"),
        "mention.occurs": rows == h.index("brush"),
        "mention.parent_ends": h.deepest_parent[rows] == h.index("saw"),
        "overlap.same_last_word": [h.names[row].endswith("saw") for row in rows],
        "node.is_root": rows == h.index("tool"),
        "term.name_length": np.log1p(2),
    }
    for name, values in expected.items():
        np.testing.assert_allclose(columns[name], values, atol=1e-5, err_msg=name)


def test_the_regression_leaves_a_node_out_as_a_new_fit_would():
    evidence, node = tools(), 7
    table = evidence.vectors.reshape(len(evidence.vectors), -1).astype(float)
    x = table - table.mean(0)
    child, parent = evidence.hierarchy.edges[evidence.hierarchy.edges[:, 0] != node].T
    steps = x[parent] - 0.5 * x[child]
    ridge = np.linalg.solve(
        x[child].T @ x[child] + regression.RIDGE * np.eye(16), x[child].T @ steps
    )
    query = x[[node]] + 0.1
    fit = evidence.regression
    predicted = fit.predict(torch.tensor(query, dtype=torch.float32), np.array([node]))
    np.testing.assert_allclose(predicted, query @ ridge + 0.5 * query, atol=1e-5)


def test_relations_are_those_of_the_hierarchy():
    evidence = tools("red saw", ["saw", "blue knife"])
    h, names = evidence.hierarchy, ["tool", "knife", "blue knife", "red saw", "saw"]
    [bits] = evidence.relations(np.array([[h.index(name) for name in names]]))
    links = {(h.names[child], h.names[parent]) for child, parent in h.edges.tolist()}
    for (i, j), found in np.ndenumerate(bits):
        a, b = names[i], names[j]
        kinds = (a, b) in links, (b, a) in links, b in h.ancestors(a), a in h.ancestors(b)
        assert found & 15 == sum(kind << bit for bit, kind in enumerate(kinds))
    assert np.argwhere(bits & 16).tolist() == [[1, 4], [4, 1]]


def test_any_pair_can_be_weighed(placer):
    evidence, h = placer._evidence, placer.model_.hierarchy_
    terms = evidence.of_nodes(np.array([h.index("red saw")]))
    far, parent = (sparse.csr_array(np.eye(len(h))[[h.index(n)]]) for n in ("pink boat", "saw"))
    nodes, _, scores = placer._judge.weigh(evidence, terms, wanted=far + parent)
    shares = dict(zip(nodes[0], placer._judge.probabilities(terms, scores)[0], strict=True))
    assert shares[h.index("pink boat")] < 0.05 < 0.5 < shares[h.index("saw")]


@pytest.mark.parametrize("width", [3, 700, 5003])
def test_the_largest_entries_are_those_of_a_sort(width):
    scores = np.random.default_rng(width).normal(size=(6, width))
    scores[0, -1] = 9
    values, columns = largest(scores, 5)
    np.testing.assert_array_equal(columns, np.argsort(-scores)[:, :5])
    np.testing.assert_array_equal(values, -np.sort(-scores)[:, :5])


def test_calibration_mends_scores_that_are_too_sure_for_one_kind_of_term():
    generator = torch.Generator().manual_seed(0)
    honest = 2 * torch.randn(6000, 6, generator=generator)
    truth = (torch.multinomial(honest.softmax(1), 1, generator=generator) == torch.arange(6))[:, :5]
    defined = np.arange(6000) % 2 == 0
    scores = honest * torch.from_numpy(np.where(defined, 1, 2)).unsqueeze(1)
    found = calibration.apply(calibration.fit(scores, truth, defined), scores, defined)
    assert np.abs(found - honest.softmax(1)[:, :5].numpy()).max() < 0.06


def test_words_are_read_as_people_write_them():
    words = Words.of("hot_dog.n.02", " a  sausage\nin a bun", ["Hot dog", "", "frank", "x" * 70])
    assert words.text == "Hot dog, frank: a sausage in a bun"
    plural, singular = (Tokens.of(Words.of(n)) for n in ("Berries & BOXES", "berry box"))
    assert plural == singular
    assert Tokens.of(Words.of("柴犬")).names == (("柴", "犬"),)
    assert len(Tokens.of(Words.of("हिन्दी भाषा")).names[0]) == 2
