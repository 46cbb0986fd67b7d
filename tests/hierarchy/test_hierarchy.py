import networkx as nx
import numpy as np
import pytest

import rown_geoopt as rg
from rown_geoopt.hierarchy import arrays

ANIMALS = [("cat", "mammal"), ("dog", "mammal"), ("mammal", "animal"), ("bird", "animal")]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.filterwarnings("ignore:It looks like an undirected network")
def test_random_graphs_agree_with_networkx(seed):
    random = np.random.default_rng(seed)
    names = random.permutation(60)
    graph = nx.DiGraph()
    graph.add_nodes_from(range(60))
    graph.add_edges_from(
        (names[a], names[b]) for a, b in random.integers(60, size=(150, 2)) if a > b
    )
    h = rg.Hierarchy.from_networkx(graph)
    assert nx.utils.graphs_equal(h.to_networkx(), graph)
    assert h.roots == [node for node in graph if not graph.out_degree(node)]
    for node in graph:
        above, below = nx.descendants(graph, node), nx.ancestors(graph, node)
        assert sorted(h.ancestors(node)) == sorted(above)
        assert sorted(h.descendants(node)) == sorted(below)
        assert sorted(h.parents(node)) == sorted(graph.successors(node))
        assert sorted(h.children(node)) == sorted(graph.predecessors(node))
        assert (h.n_ancestors[node], h.n_descendants[node]) == (len(above), len(below))
        assert h.depth[node] == nx.dag_longest_path_length(graph.subgraph({node, *above}))
        if above:
            assert h.parents(node)[0] == h.deepest_parent[node] == h.forest[node]
            assert h.depth[h.deepest_parent[node]] == h.depth[node] - 1
        if below:
            assert set(h.subtree(node).to_networkx().edges) == graph.subgraph({node, *below}).edges


def test_names_keep_their_order_and_repeated_edges_count_once():
    h = rg.Hierarchy.from_edges(iter(ANIMALS * 2), nodes=["stone", "dog"])
    assert h.names == list(h) == ["stone", "dog", "cat", "mammal", "animal", "bird"]
    assert (len(h.edges), h.roots, h.index("cat")) == (4, ["stone", "animal"], 2)
    assert "cat" in h


def test_numpy_names_become_plain():
    assert [type(name) for name in rg.Hierarchy.from_edges(np.array([[5, 7]]))] == [int, int]
    assert type(rg.Hierarchy.from_edges(np.array(ANIMALS)).names[0]) is str


def test_a_deep_chain_needs_no_recursion():
    h = rg.Hierarchy.from_edges((i + 1, i) for i in range(3000))
    assert h.ancestors(3000) == list(reversed(range(3000)))


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        ([], "empty"),
        ([("a", "a")], "cycle: 'a' -> 'a'"),
        (
            [("x", "a"), ("a", "r"), ("a", "b"), ("b", "c"), ("c", "a")],
            ": 'a' -> 'b' -> 'c' -> 'a' ",
        ),
        ([(i, (i + 1) % 5000) for i in range(5000)], r"9 -> \(4,986 more\) -> 4996"),
        ([("a", None)], "string or an integer, got None"),
        ([("a", float("nan"))], "got nan"),
        ([("a", "b", "c")], r"Edge 0 .* not a \(child, parent\) pair"),
        ({"ab": "cd"}, r"\.items\(\)"),
    ],
)
def test_bad_edges_are_named(edges, message):
    with pytest.raises(ValueError, match=message):
        rg.Hierarchy.from_edges(edges)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rg.Hierarchy.from_networkx(nx.Graph(ANIMALS)), "undirected"),
        (lambda: rg.Hierarchy(["a", "a"], [[0, 1]]), "Two nodes are named 'a'"),
        (lambda: rg.Hierarchy(["a", "b"], [[0, 2]]), "from 0 to 1"),
        (lambda: rg.Hierarchy.from_edges(ANIMALS).subtree("cat"), "no descendants"),
        (lambda: rg.Hierarchy.from_edges(ANIMALS).subtree("mamal"), "Did you mean 'mammal'"),
        (lambda: rg.Hierarchy.from_edges(ANIMALS).index("xyz"), "Names look like 'cat'"),
    ],
)
def test_other_mistakes_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_a_forests_closure_agrees_with_networkx():
    random = np.random.default_rng(0)
    h = rg.Hierarchy.from_edges((i, random.integers(i)) for i in random.permutation(range(3, 99)))
    graph = h.to_networkx()
    assert all(h.ancestors(node) == list(nx.dfs_preorder_nodes(graph, node))[1:] for node in h)


def test_the_closure_is_counted_without_being_built(dag, mammals):
    for h, tolerance in [(dag, 0), (mammals, 0.02), (rg.Hierarchy.from_edges(ANIMALS), 0)]:
        parents = arrays.Ragged.from_pairs(*h.edges.T, len(h))
        expected = pytest.approx(len(h.closure.values), rel=tolerance)
        assert arrays.count_closure(parents, h.depth) == expected


def test_a_closure_past_the_limit_is_refused():
    with pytest.raises(ValueError, match="too deep for its size"):
        rg.Hierarchy.from_edges((i + 1, i) for i in range(40_000)).n_ancestors.sum()
