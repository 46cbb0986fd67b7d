"""The check after reading is one, whatever brought the edges."""

import json

import networkx as nx
import numpy as np
import pytest

import rown_geoopt as rg

TREE = [(f"n{i}", f"n{i // 3}") for i in range(1, 30)]


def as_obo(pairs):
    names = dict.fromkeys(name for pair in pairs for name in pair)
    stanzas = [f"[Term]\nid: {name}" for name in names]
    return "\n".join(stanzas + [f"[Term]\nid: {child}\nis_a: {parent}" for child, parent in pairs])


@pytest.fixture(params=["edges", "networkx", "csv", "json", "graphml", "obo"])
def build(request, read):
    return {
        "edges": rg.Hierarchy.from_edges,
        "networkx": lambda pairs: rg.Hierarchy.from_networkx(nx.DiGraph(pairs)),
        "csv": lambda pairs: read("\n".join(map(",".join, [("child", "parent"), *pairs]))),
        "json": lambda pairs: read(json.dumps([{"id": c, "parents": [p]} for c, p in pairs])),
        "graphml": lambda pairs: read("\n".join(nx.generate_graphml(nx.DiGraph(pairs)))),
        "obo": lambda pairs: read(as_obo(pairs)),
    }[request.param]


@pytest.mark.filterwarnings("ignore:Parents that match no id")
@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ([pair[::-1] for pair in TREE], "upside down: it has 20 roots and 1 leaf"),
        ([(f"a{i}", f"b{i}") for i in range(5)], "looks flat: it has 5 roots and 5 leaves"),
        ([("Source", "Target"), *TREE], "'Source' and 'Target' look like a header"),
        ([(f"n{a}", f"n{b}") for a, b in nx.karate_club_graph().edges], "undirected network"),
        ([*TREE, ("x", "N1")], "'n1' and 'N1' were read as two nodes"),
    ],
)
def test_each_doubt_is_voiced_for_each_source(build, pairs, message):
    with pytest.warns(UserWarning, match=message):
        build(pairs)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("degree", [2, 4])
def test_social_networks_are_called_undirected(seed, degree):
    for graph in (
        nx.barabasi_albert_graph(300, degree, seed=seed),
        nx.gnm_random_graph(300, 300 * degree, seed=seed),
    ):
        with pytest.warns(UserWarning, match="undirected network"):
            rg.Hierarchy.from_edges(graph.edges)


def test_edges_in_both_directions_are_called_undirected(build):
    with pytest.raises(ValueError, match="undirected network"):
        build(TREE + [pair[::-1] for pair in TREE])


@pytest.mark.parametrize(
    ("edges", "options", "message"),
    [
        ([(1, 0), (2, "1"), (3, 1)], {}, "1 and '1' were read as two"),
        ([("1", "0"), ("2", "1.0"), ("3", "1")], {}, "'1' and '1.0' were read as two"),
        ([("a", ""), ("b", "a")], {}, "The parent '' has no row"),
        ([(2, 1), (3, 1), (4, 99)], {"nodes": [1, 2, 3, 4]}, "match no id.*'99'"),
        ([(1, 0)], {"nodes": range(30)}, "28 of its 30 nodes have neither"),
    ],
)
def test_doubts_about_pairs_are_voiced_at_the_callers_line(edges, options, message):
    with pytest.warns(UserWarning, match=message) as caught:
        rg.Hierarchy.from_edges(edges, **options)
    assert caught[0].filename == __file__


@pytest.mark.parametrize("seed", range(30))
def test_ordinary_hierarchies_raise_no_doubt(seed):
    size = int(np.random.default_rng(seed).integers(5, 400))
    graph = rg.datasets.random_hierarchy(size, random_state=seed).to_networkx()
    items = [(f"item {i}", f"kind {i % (1 + seed % 8)}") for i in range(size + 16)]
    for edges in graph.edges, nx.transitive_closure_dag(graph).edges, items:
        assert len(rg.Hierarchy.from_edges(edges).edges) == len(edges)
