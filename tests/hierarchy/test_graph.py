import gzip
import json

import networkx
import numpy as np
import pandas
import pytest
import scipy.io
from scipy import sparse

import rown_geoopt as rg

TIES = {("Al", "Bo"): 2.5, ("Bo", "Cy"): 1.0, ("Al", "Cy"): 4.0, ("Cy", "Di"): 1.0}
TRIPLES = [(*pair, weight) for pair, weight in TIES.items()]
ROWS = "".join(f"{a},{b},{weight}\n" for a, b, weight in TRIPLES)


def ties(graph):
    pairs = (tuple(graph.names[end] for end in edge) for edge in graph.edges)
    pairs = pairs if graph.directed else (tuple(sorted(pair)) for pair in pairs)
    return dict(zip(pairs, graph.weights.tolist(), strict=True))


@pytest.fixture
def network():
    network = networkx.Graph()
    network.add_weighted_edges_from(TRIPLES)
    return network


def test_every_source_gives_the_same_graph(network):
    frame = networkx.to_pandas_adjacency(network)
    for graph in (
        rg.Graph.from_edges(TRIPLES),
        rg.Graph.from_edges(TRIPLES + [(b, a, weight) for a, b, weight in TRIPLES]),
        rg.Graph.from_networkx(network),
        rg.Graph.from_matrix(frame),
        rg.Graph.from_matrix(sparse.coo_array(frame.to_numpy()), list(frame)),
    ):
        assert (ties(graph), graph.directed) == (TIES, False)
    assert ties(rg.Graph.from_matrix([[0, 2], [3, 0]])) == {(0, 1): 2, (1, 0): 3}


@pytest.mark.parametrize(
    "text",
    [
        ROWS,
        "source,target,weight\n" + ROWS,
        "\ufeffMy friends\r\n\r\nFrom;To;Count\r\n" + ROWS.replace(",", ";").replace(".", ","),
        "# a comment\n" + ROWS.replace(",", "\t"),
        "% sym weighted\n" + ROWS.replace(",", " "),
        "weight,note,gene_b,gene_a\n" + "".join(f"{w},x,{b},{a}\n" for a, b, w in TRIPLES),
        "".join(f"{a} {b} {{'weight': {w}}}\n" for a, b, w in TRIPLES),
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    (tmp_path / "edges").write_bytes(gzip.compress(text.encode()))
    assert ties(rg.Graph.read(tmp_path / "edges", directed=True)) == TIES


@pytest.mark.parametrize("kind", [networkx.Graph, networkx.DiGraph])
@pytest.mark.parametrize("format", ["graphml", "gexf", "json"])
def test_the_formats_of_networkx(tmp_path, kind, format):
    network, path = kind(), tmp_path / "network"
    network.add_weighted_edges_from(TRIPLES)
    if format == "json":
        path.write_text(json.dumps(networkx.node_link_data(network, edges="links")))
    else:
        getattr(networkx, f"write_{format}")(network, path)
    graph = rg.Graph.read(path)
    assert (ties(graph), graph.directed) == (TIES, network.is_directed())


def test_formats_that_number_their_nodes(tmp_path, network):
    networkx.write_gml(network, tmp_path / "a.gml")
    scipy.io.mmwrite(tmp_path / "a.mtx", networkx.to_scipy_sparse_array(network))
    gml, market = (rg.Graph.read(tmp_path / name) for name in ("a.gml", "a.mtx"))
    assert (gml.labels, market.names) == (list(network), ["1", "2", "3", "4"])
    for graph in gml, market:
        assert np.array_equal(graph.to_matrix().toarray(), networkx.to_numpy_array(network))


@pytest.mark.parametrize("weight", [-1, np.nan, np.inf, "many", None])
def test_a_bad_weight_is_named(tmp_path, weight):
    with pytest.raises(ValueError, match="from 'Di' to 'Ed' has the weight"):
        rg.Graph.from_edges([*TRIPLES, ("Di", "Ed", weight)])
    (tmp_path / "edges.csv").write_text(f"source,target,weight\n{ROWS}Di,Ed,{weight}\n")
    with pytest.raises(ValueError, match="Line 6"):
        rg.Graph.read(tmp_path / "edges.csv")


@pytest.mark.parametrize(
    ("edge", "doubt"), [(("Ed", "Ed", 1), "itself"), (("Al", "Ed", 0), "weight 0")]
)
def test_nothing_is_left_out_in_silence(edge, doubt):
    with pytest.warns(UserWarning, match=doubt):
        graph = rg.Graph.from_edges([*TRIPLES, edge])
    assert (ties(graph), "Ed" in graph) == (TIES, True)


@pytest.mark.parametrize(
    ("build", "given", "message"),
    [
        (rg.Graph.from_matrix, np.ones((2, 3)), "must be square"),
        (rg.Graph.from_edges, [], "no edge"),
        (rg.Graph.from_edges, ["ab"], "Edge 0"),
        (rg.Graph.from_edges, pandas.DataFrame(TRIPLES), "itertuples"),
        (rg.Graph.from_networkx, networkx.grid_2d_graph(2, 2), "relabel_nodes"),
    ],
)
def test_other_mistakes_are_named(build, given, message):
    with pytest.raises(ValueError, match=message):
        build(given)


@pytest.mark.parametrize("spelling", ["al bo", "Al  Bo", "Al Bo."])
def test_two_spellings_of_a_name_are_refused(tmp_path, spelling):
    (tmp_path / "edges").write_text(f"from,to\nAl Bo,Cy\nCy,Di\nDi,{spelling}\n", "utf-8")
    with pytest.raises(ValueError, match="look like one node"):
        rg.Graph.read(tmp_path / "edges")
