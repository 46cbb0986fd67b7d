"""The check of a shape is one, whatever brought the edges."""

import json

import networkx as nx
import numpy as np
import pytest

import rown_geoopt as rg

TREE = [(f"n{i}", f"n{i // 3}") for i in range(1, 30)]
SHAPES = [
    ([pair[::-1] for pair in TREE], "upside down: it has 20 roots and 1 leaf"),
    ([(f"n{a}", f"n{b}") for a, b in nx.karate_club_graph().edges], "undirected network"),
]
WRITERS = {
    "bare": lambda pairs: "\n".join(f"{a} {b}" for a, b in pairs),
    "csv": lambda pairs: "child,parent\n" + "\n".join(f"{a},{b}" for a, b in pairs),
    "json": lambda pairs: json.dumps([{"child": a, "parent": b} for a, b in pairs]),
    "graphml": lambda pairs: "\n".join(nx.generate_graphml(nx.DiGraph(pairs))),
}


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize(("pairs", "message"), SHAPES)
def test_a_file_of_the_wrong_shape_is_refused_unless_it_is_meant(read, kind, pairs, message):
    with pytest.raises(ValueError, match=f"{message}.*--as-is"):
        read(WRITERS[kind](pairs))
    assert len(read(WRITERS[kind](pairs), as_is=True).edges) == len(pairs)


@pytest.mark.parametrize(("pairs", "message"), [*SHAPES, ([(i, -i) for i in range(1, 6)], "flat")])
def test_pairs_from_a_program_get_a_warning_at_its_line(pairs, message):
    with pytest.warns(UserWarning, match=message) as caught:
        rg.Hierarchy.from_edges(pairs)
    assert caught[0].filename == __file__


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("order", [1, -1])
def test_social_networks_are_refused(read, seed, order):
    for graph in (
        nx.barabasi_albert_graph(300, 2, seed=seed),
        nx.gnm_random_graph(300, 900, seed=seed),
        nx.watts_strogatz_graph(30, 4, 0.1, seed=seed),
        nx.powerlaw_cluster_graph(12, 2, 0.8, seed=seed),
    ):
        with pytest.raises(ValueError, match=r"--graph|upside down"):
            read(WRITERS["bare"](edge[::order] for edge in graph.edges))


@pytest.mark.parametrize("seed", range(15))
def test_ordinary_hierarchies_raise_no_doubt(read, seed):
    size = int(np.random.default_rng(seed).integers(5, 400))
    graph = rg.datasets.random_hierarchy(size, random_state=seed).to_networkx()
    items = [(f"item_{i}", f"kind_{i % (1 + seed % 8)}") for i in range(size + 16)]
    for edges in graph.edges, nx.transitive_closure_dag(graph).edges, items:
        assert len(read(WRITERS["bare"](edges)).edges) == len(edges)


def test_a_part_may_be_flat_and_name_parents_that_it_lacks(read):
    content = "id,parent\na,x\nb,y\nc,z"
    with pytest.raises(ValueError, match="no row of their own"):
        read(content)
    assert len(read(content, partial=True)) == len(read(content[10:], partial=True)) == 6
