from pathlib import Path

import networkx
import numpy as np
import pytest
import torch
from sklearn.base import clone

import rown_geoopt as rg
from experiments import graphs
from rown_geoopt.embedding.training import networks


@pytest.fixture(scope="module")
def parts():
    network = networkx.relaxed_caveman_graph(20, 7, 0.15, seed=0)
    network.remove_edges_from(list(networkx.selfloop_edges(network)))
    return graphs.split(rg.Graph.from_networkx(network), 0)


@pytest.fixture(scope="module")
def model(parts):
    return rg.GraphEmbedding(epochs=60, random_state=0).fit(parts[0])


def test_it_learns_the_edges_and_predicts_the_hidden_ones(model, parts):
    train, held = parts
    start = clone(model).set_params(epochs=1, learning_rate=1e-12).fit(train)
    # The start is smoothed along the edges, which alone finds most of these cliques (.81).
    assert start.evaluate().mean_average_precision < 0.85
    assert model.evaluate().mean_average_precision > 0.99
    shared = networks.two_steps(train.to_matrix(), len(train)).toarray()
    shared += 1e-9 * np.random.default_rng(0).random(shared.shape)  # ties are broken by lot
    allocation = graphs.held_out_map(shared.__getitem__, train, held)
    # Counting shared neighbours wins narrowly, here (.67 to .66) as in docs/graphs.md, so to match
    # it exactly is more than the method promises. Two of the 64 scored nodes make .03.
    assert model.evaluate(held_out=held.edges).mean_average_precision > allocation - 0.03


@pytest.mark.parametrize("engine", ["compiled", "torch"])
@pytest.mark.parametrize("directed", [False, True])
def test_the_scores_are_those_of_brute_force(parts, family, engine, directed):
    train, held = (rg.Graph(part.names, part.edges, directed=directed) for part in parts)
    model = rg.GraphEmbedding(3, family, epochs=2, engine=engine, random_state=0).fit(train)
    densities = model.distribution(train.names).log_prob(model.loc_.detach()[:, None]).numpy()
    scores = densities - densities.diagonal()[:, None]
    assert model.score([(0, 5), (9, 2)]) == pytest.approx(scores[[0, 9], [5, 2]])
    assert np.allclose(scores, scores.T) != directed
    report = model.evaluate(held_out=held.edges.tolist())
    expected = graphs.held_out_map(scores.__getitem__, train, held)
    assert report.mean_average_precision == pytest.approx(expected)
    assert report.n_pairs_scored == held.to_matrix().nnz
    new = [n for n in np.argsort(-scores[3]) if n != 3 and not train.to_matrix()[3, n]]
    assert [name for name, _ in model.missing_links(3, top=4)] == new[:4]


def test_two_steps_are_weighed_by_resource_allocation(parts):
    links = parts[0].to_matrix()
    network, found = networkx.from_scipy_sparse_array(links), networks.two_steps(links, 140)
    for a, b, expected in networkx.resource_allocation_index(network):
        assert found[a, b] == found[b, a] == pytest.approx(expected)
    assert not (found * links).nnz
    assert np.diff(networks.two_steps(links, 3).indptr).max() == 3


def test_a_strong_tie_is_short_in_any_unit():
    edges = np.array([(i, (i + 1) % 20) for i in range(20)])
    fits = [
        rg.GraphEmbedding(3, epochs=40, random_state=0).fit(
            rg.Graph(range(20), edges, np.tile([8 * unit, unit], 10))
        )
        for unit in (1.0, 2.0**-900, 2.0**1000)
    ]
    scores = fits[0].score(edges)
    assert scores[::2].min() > scores[1::2].max()
    assert all(torch.equal(fit.loc_, fits[0].loc_) for fit in fits)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(
    ("edges", "nodes"),
    [([("a", "b")], []), ([(0, 1), (1, 2), (0, 2)], []), ([(0, 1), (2, 3), (3, 4)], ["alone"])],
)
def test_tiny_complete_and_scattered_graphs_work(edges, nodes, directed):
    graph = rg.Graph.from_edges(edges, nodes=nodes, directed=directed)
    model = rg.GraphEmbedding(epochs=60, random_state=0).fit(graph)
    assert model.evaluate().mean_average_precision == 1
    source = edges[0][0]
    assert (
        len(model.missing_links(source, 9))
        == len(graph) - 1 - graph.to_matrix()[[graph.index(source)]].nnz
    )


def test_a_directed_cycle_keeps_its_neighbours():
    """It cannot keep its direction, which is why the triangle above is no cycle.

    What tells an edge from its reverse is mostly that the target is the wider end, and around a
    cycle not every node can be wider than the one before it.
    """
    ring = rg.Graph.from_edges([(i, (i + 1) % 8) for i in range(8)], directed=True)
    model = rg.GraphEmbedding(epochs=60, random_state=0).fit(ring)
    for node in ring:
        scores = model.score([(node, (node + step) % 8) for step in range(1, 8)])
        assert scores[0] > scores[1:-1].max()


def test_an_interrupted_fit_goes_on_to_the_same_end(parts, tmp_path):
    def stop(epoch):
        if epoch.number == 2:
            raise KeyboardInterrupt

    model, options = rg.GraphEmbedding(epochs=4, random_state=0), {"checkpoint_every": 1e-9}
    with pytest.raises(KeyboardInterrupt):
        model.fit(parts[0], callback=stop, checkpoint=tmp_path / "fit", **options)
    model.fit(parts[0], checkpoint=tmp_path / "fit")
    assert torch.equal(model.loc_, clone(model).fit(parts[0]).loc_)
    with pytest.raises(ValueError, match="other nodes or edges"):
        model.fit(parts[1], checkpoint=tmp_path / "fit")


@pytest.mark.parametrize("version", [1, 2])
def test_every_format_opens_whole(version):
    path = Path(__file__).parent / "saved" / f"graph-format-{version}.rown"
    model = rg.GraphEmbedding.load(path)
    graph = model.graph_
    assert (graph.names, graph.labels, graph.directed) == (["a", 7, "c"], ["犬", "7", "c"], True)
    assert (graph.edges.tolist(), graph.weights.tolist()) == ([[0, 1], [1, 2]], [2.5, 1])
    assert model.score([("a", "c")]) == pytest.approx(-0.0865584)
    with pytest.raises(ValueError, match=r"GraphEmbedding\.load"):
        rg.HierarchyEmbedding.load(path)


def test_mistakes_are_named(model, parts):
    with pytest.raises(TypeError, match=r"Graph\.from_networkx"):
        rg.GraphEmbedding().fit(networkx.path_graph(3))
    with pytest.raises(ValueError, match="not held out"):
        model.evaluate(held_out=parts[0].edges[:1, ::-1])
    with pytest.raises(ValueError, match="held_out is empty"):
        model.evaluate(held_out=[])
    with pytest.raises(ValueError, match=r"takes \(source, target\) pairs"):
        model.score((0, 1))
    with pytest.raises(ValueError, match=r"fit\(graph\)"):
        rg.GraphEmbedding().missing_links(0)


def test_a_directed_graph_tells_an_edge_from_its_reverse():
    h = rg.datasets.wordnet("feline.n.01")
    model = rg.GraphEmbedding(epochs=100, random_state=0)
    model.fit(rg.Graph(range(len(h)), h.edges, directed=True))
    assert model.evaluate().mean_average_precision > 0.98
