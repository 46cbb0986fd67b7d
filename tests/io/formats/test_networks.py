import json

import networkx
import pytest

import rown_geoopt as rg


@pytest.fixture
def ties(tmp_path):
    """The weights of a file by "a>b", or by "a-b" if it is undirected."""

    def ties(content, name="network", **options):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
        graph = rg.Graph.read(tmp_path / name, **options)
        ends = ([graph.labels[end] for end in edge] for edge in graph.edges)
        keys = (">".join(pair) if graph.directed else "-".join(sorted(pair)) for pair in ends)
        return dict(zip(keys, graph.weights.tolist(), strict=True))

    return ties


def graphml(edges, keys="", way="undirected"):
    nodes = "".join(f'<node id="n{x}"><data key="t">{x}</data></node>' for x in "abc")
    keys += '<key id="t" for="node" attr.name="name"/>'
    return f'<graphml>{keys}<graph edgedefault="{way}">{nodes}{edges}</graph></graphml>'


def gexf(edges, declared="", way="undirected"):
    nodes = "".join(f'<node id="n{x}" label="{x}"/>' for x in "abc")
    return f"""<gexf xmlns="http://gexf.net/9"><graph defaultedgetype="{way}">{declared}
        <nodes>{nodes}</nodes><edges>{edges}</edges></graph></gexf>"""


def edge(pair, attributes="", inner=""):
    return f'<edge source="n{pair[0]}" target="n{pair[1]}" {attributes}>{inner}</edge>'


def links(*ends):
    found = [{"source": ends[0], "target": ends[1], "value": 2}]
    return [*found, {"source": ends[1], "target": ends[2], "value": 1e-5}]


GML = 'graph [ {} node [ id 0 label "a" ] node [ id 1 label "b" ] node [ id 2 name "c" ] {} ]'
KEY = '<key id="w" for="edge" attr.name="Weight"><default>1e-5</default></key>'
DECLARED = '<attributes class="edge"><attribute id="0" title="strength"/></attributes>'
VALUE = '<attvalues><attvalue for="0" value="{}"/></attvalues>'


@pytest.mark.parametrize(
    "content",
    [
        graphml(edge("ab", inner='<data key="w">2</data>') + edge("bc"), KEY),
        gexf(edge("ab") + edge("ab") + edge("bc", 'weight="1E-5"')),
        gexf(edge("ab", "", VALUE.format(2)) + edge("bc", "", VALUE.format(1e-5)), DECLARED),
        GML.format(
            "", "edge [ source 0 target 1 ] " * 2 + "edge [ source 1 target 2 value 1e-05 ]"
        ),
        {"nodes": [{"id": x} for x in "abc"], "links": links(0, 1, 2)},
        {"nodes": [{"name": x} for x in "abc"], "links": links(0, 1, 2)},
        {"nodes": [{"name": x} for x in "abc"], "links": links(*"abc")},
        {"nodes": [{"id": 2 - i, "name": x} for i, x in enumerate("abc")], "edges": links(2, 1, 0)},
        {"graph": {"nodes": {x.upper(): {"label": x} for x in "abc"}, "edges": links(*"ABC")}},
        {
            "elements": {
                "nodes": [{"data": {"id": x}} for x in "abc"],
                "edges": [{"data": link} for link in links(*"abc")],
            }
        },
        links(*"abc"),
        [["source", "target", "weight"], ["a", "b", 2], ["b", "c", 1e-5]],
    ],
    ids=lambda content: "",
)
def test_one_network_in_many_forms(ties, content):
    assert ties(content) == {"a-b": 2, "b-c": 1e-5}
    assert ties(content, weight_column="none")["b-c"] == 1


@pytest.mark.parametrize(
    "content",
    [
        graphml(edge("ab") + edge("bc", 'directed="false"'), way="directed"),
        graphml(edge("ab", 'directed="true"') + edge("bc")),
        gexf(edge("ab") + edge("bc", 'type="mutual"'), way="directed"),
        GML.format(
            "directed 1", "edge [ source 0 target 1 ] edge [ source 1 target 2 directed 0 ]"
        ),
    ],
    ids=range(4),
)
def test_among_directed_edges_an_undirected_one_leads_both_ways(ties, content):
    assert ties(content) == {"a>b": 1, "b>c": 1, "c>b": 1}
    assert ties(content, directed=False) == {"a-b": 1, "b-c": 1}


def test_what_only_looks_like_a_list_of_edges_is_refused(ties, tmp_path):
    networkx.write_adjlist(networkx.path_graph(3), tmp_path / "a")
    for text, name in ("1 2 3\n2 3 4\n", "a.adjlist"), ((tmp_path / "a").read_text(), "a.txt"):
        with pytest.raises(ValueError, match="adjacency list, which is not read"):
            ties(text, name)
    numbers = "0,1,2\n1,0,3\n2,3,0\n"
    named = ",a,b,c\na,0,1,2\nb,1,0,3\nc,2,3,0\n"
    for text in "[[0, 1, 2], [1, 0, 3], [2, 3, 0]]", numbers, f"a,b,c\n{numbers}", named:
        with pytest.raises(ValueError, match="is a matrix"):
            ties(text)
    assert ties("0,1,2\n1,2,5\n2,0,1\n") == {"0-1": 2, "1-2": 5, "0-2": 1}
    for counts in "5 4", "5 5 4":
        with pytest.raises(ValueError, match="Line 1 "):
            ties(f"{counts}\n0 1\n1 2\n2 3\n3 4\n")


MARKET = "%%MatrixMarket matrix coordinate pattern general\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (graphml(edge("ad")), "'nd', which the file does not define"),
        (graphml('<node id="na"><data key="t">z</data></node>' + edge("ab")), "Two of its nodes"),
        (graphml(edge("ab"))[:-9], "not valid GraphML"),
        (graphml("<edge/>"), "lacks its 'source'"),
        (GML.format("", "edge [ source 0 target 7 ]"), "not valid GML"),
        ([{"source": "a", "target": "b", "count": 1, "score": 2}], "--weight-column"),
        ({"nodes": [{"id": i} for i in (1, 2, 3)], "links": links(0, 1, 2)}, "'0', which the file"),
        (links("\xe9", "b", "e\u0301"), "look like one node"),
        ({"a": ["b"]}, "needs a list"),
        (MARKET + "% 3 3 2\n2 1\n3 1\n", "numbers of rows, columns and entries"),
        (MARKET + "3 3 1\n2 1 5\n", "says pattern, but it has the entry '2 1 5'"),
        (MARKET.replace("pattern", "real") + "3 3 1\n2 1 2,5\n", "entry '2 1 2,5'"),
        ("%%MatrixMarket matrix coordinate real symmetric\n2 2 2\n2 1 5\n1 2 5", "one triangle"),
        (MARKET + "3 2 1\n2 1\n", "must be square"),
        (MARKET + "900000000 900000000 1\n2 1\n", "limit of"),
        ("*Vertices 2\n*Edges\n1 2\n", "Pajek"),
        ("nodedef>name VARCHAR\na\n", "GDF"),
        ("c a note\np edge 3 2\ne 1 2\ne 2 3\n", "DIMACS"),
        ("(a,b);", "only as a hierarchy"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_mistakes_are_named(ties, content, message):
    with pytest.raises(ValueError, match=message):
        ties(content)


def test_a_hierarchy_takes_only_the_edges_that_are_is_a(read, tmp_path):
    graph = networkx.DiGraph()
    graph.add_edges_from(["ba", "ca"], relation="is_a")
    graph.add_edge("c", "b", relation="part_of")
    for write in networkx.write_graphml, networkx.write_gexf, networkx.write_gml:
        write(graph, tmp_path / "written")
        content = (tmp_path / "written").read_bytes()
        assert len(read(content).parents("c")) == 1
        assert len(read(content, relations="is_a,part_of").parents("c")) == 2


def test_edges_that_lead_down_are_not_read_as_leading_up(read):
    graph = networkx.DiGraph()
    graph.add_edges_from(["ab", "bc"], relation="narrower")
    content = "\n".join(networkx.generate_graphml(graph))
    with pytest.raises(ValueError, match="from the parent to the child"):
        read(content)
    assert read(content, parent_column="source").ancestors("c") == ["b", "a"]
