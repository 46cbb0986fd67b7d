import sys

import networkx as nx
import pytest

import rown_geoopt as rg

LABELLED = [("Café", "Place"), ("Inn", "Place")]

OBO = """format-version: 1.2
import: other.obo

[Term]
id: X:1
name: Place
[Term]
id: X:2
name: Café ! a comment
is_a: X:1 ! Place
relationship: part_of  X:3

  [Term]
  id: X:3
  name: Inn
  is_a: X:1 {source="a"}

[Term]
id: X:4
is_a: X:1
is_obsolete: true

[Typedef]
id: part_of
is_a: overlaps
"""

TURTLE = """@prefix : <http://example.org/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
"""
SKOS = """:p skos:prefLabel "Ort"@de, "Place"@en ; skos:narrower :c, :Inn .
:c skos:prefLabel "Café"@fr ; rdfs:label "c" ; skos:broader :p ; skos:related :Inn ."""
OWL = """:Place a owl:Class . :Inn rdfs:subClassOf :Place, :Inn, [ a owl:Restriction ] .
:c rdfs:label "Café" ; rdfs:subClassOf :Place . :old a owl:Class ; owl:deprecated true ."""

RDF_XML = """<?xml version="1.0"?>
<!DOCTYPE rdf:RDF [<!ENTITY ex "http://example.org/"> <!ENTITY outside SYSTEM "{other}">]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
  xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" xmlns:owl="http://www.w3.org/2002/07/owl#">
<owl:Ontology rdf:about=""><owl:imports rdf:resource="{other}"/></owl:Ontology>
<owl:Class rdf:about="&ex;a"><rdfs:label>A&outside;</rdfs:label>
  <rdfs:subClassOf rdf:resource="#b"/></owl:Class>
</rdf:RDF>"""


def graphml(graph):
    return "\n".join(nx.generate_graphml(graph))


@pytest.mark.parametrize(
    "content", [OBO, OBO.replace("\n", "\r").encode("utf-16"), OBO[OBO.index("[") :]]
)
def test_obo_gives_live_terms_and_is_a(edges, content):
    assert edges(content) == [("X:2", "X:1"), ("X:3", "X:1")]
    assert edges(content, by="labels") == LABELLED


@pytest.mark.parametrize("statements", [SKOS, OWL])
@pytest.mark.parametrize("syntax", ["turtle", "xml", "nt"])
def test_rdf(read, edges, statements, syntax):
    import rdflib

    content = rdflib.Graph().parse(data=TURTLE + statements).serialize(format=syntax)
    assert edges(content, by="labels") == LABELLED
    assert read(content).names[0] == "http://example.org/Inn"


def test_rdf_opens_no_file_that_it_names(read, tmp_path):
    other = tmp_path / "other.txt"
    other.write_text("outside")
    h = read(RDF_XML.format(other=other.as_uri()))
    assert (h.names, h.labels) == (["#b", "http://example.org/a"], ["b", "A"])


def test_swelling_entities_are_refused(read):
    nested = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(9))
    content = RDF_XML.replace("]>", f'<!ENTITY e0 "text">{nested}]>').replace("&outside;", "&e9;")
    with pytest.raises(ValueError, match="entities expand"):
        read(content)


def test_rdf_names_the_missing_extra(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "rdflib", None)
    with pytest.raises(ImportError, match="pip install rdflib"):
        read(TURTLE + SKOS)


def test_graphml_in_either_direction(edges):
    h = rg.Hierarchy(["1", "2", "3"], [[1, 0], [2, 0]], labels=["Place", "Café", "Inn"])
    assert edges(graphml(h.to_networkx()), by="labels") == LABELLED
    downward = graphml(h.to_networkx().reverse())
    assert edges(downward, parent_column="source") == [("2", "1"), ("3", "1")]
    assert (
        edges(downward.replace('"label"', '"t"'), "labels", child_column=2, label_column="t")
        == LABELLED
    )
    with pytest.raises(ValueError, match=r"upside down.*--parent-column\) to source"):
        edges(downward)


@pytest.mark.parametrize(
    "content",
    [
        "((a,b),c);",
        "((a,b),c)",
        '(("a","b"),c);',
        "[&R] ((a:1e-3,b:2)[&x={1,2}]:0.5,'c':1):0;\n",
        "(\n  (a , b)0.95,\r\n  c\n)1;",
        "((a,b)100,c)100;",
        *(f"((a,b){value}:0.1,c);" for value in ["95", "987", "'0.9/100'", "1e-3", "-/80", "95%"]),
        "((a,b)95,c)100;",
        "((a,b)950,c)1000;",
    ],
)
def test_newick_names_clades_after_their_leaves(edges, content):
    assert edges(content) == [("a", "a+b"), ("a+b", "a+c"), ("b", "a+b"), ("c", "a+c")]


def test_newick_keeps_names_and_keeps_equal_ones_apart(read):
    h = read("((Homo_sapiens,'it''s (a), b',x)007,(x,x#1,Pan paniscus,',')8)9;")
    assert h.names == [
        "9",
        "007",
        "Homo_sapiens",
        "it's (a), b",
        "x#2",
        "8",
        "x#3",
        "x#1",
        "Pan paniscus",
        ",",
    ]
    assert h.index("Homo sapiens") == 2
    assert len(read("(,(,),((),));")) == 9


@pytest.mark.parametrize(
    ("content", "inner"),
    [
        ("((a,b)100,(c,d)100)Mammalia;", ["Mammalia", "a+b", "c+d"]),
        ("((a,b)95,((c,d)87,e)Aves);", ["a+c", "a+b", "Aves", "c+d"]),
        ("((a,b)'100.0:p__X',(c,d)0.7);", ["a+c", "p__X", "c+d"]),
        ("((9606,9598)207598,(10090,10116)39107);", ["9606+10090", "207598", "39107"]),
        ("((a,b)6,(c,d)7)5;", ["5", "6", "7"]),
    ],
)
def test_support_values_are_no_names_but_ids_are(read, content, inner):
    h = read(content)
    assert [name for name, count in zip(h, h.n_descendants, strict=True) if count] == inner


@pytest.mark.parametrize(
    "blocks",
    [
        "begin trees; tree one=[&R] ((a,'b; c')2,d); end;",
        "BEGIN TAXA; TAXLABELS a 'b; c' d; END;\nBEGIN TREES; TREE * t = ((1,2)3,3); END;",
        "Begin data; matrix a AC-T tree A(CG)T; End; [a ; comment]\nBegin trees;\n Translate\n"
        " 1 d,\n 2 a,\n 3 'b; c'\n;\ntree S_0 [&lnP=-1] = [&U] ((2[&r=1]:0.1,3)1:2,1);\nEnd;",
    ],
)
def test_nexus(links, blocks):
    assert links(f"#NEXUS\n{blocks}") == "a+b; c>a+d a>a+b; c b; c>a+b; c d>a+d"


GRAPH = '<graph edgedefault="directed">{}</graph>'
EDGE = '<node id="{0}"/><edge source="{0}" target="{1}"/>'


@pytest.mark.parametrize("namespace", ["", ' xmlns="http://graphml.graphdrawing.org/xmlns"'])
def test_graphml_reads_nested_and_further_graphs(links, namespace):
    def document(*graphs):
        return f"<graphml{namespace}>{''.join(map(GRAPH.format, graphs))}</graphml>"

    inner = GRAPH.format(EDGE.format("c", "b") + EDGE.format("b", "a"))
    first, second = f'<node id="a">{inner}</node>', '<node id="x"/>' + EDGE.format("y", "x")
    assert links(document(first, second)) == "b>a c>b y>x"
    assert links(document(first, second), tree=2) == "y>x"
    with pytest.raises(ValueError, match=r"2 graphs, whose nodes share ids.*--tree"):
        links(document(first, first))
    with pytest.raises(ValueError, match="No edge gives 'b' a parent"):
        links(document(first.replace('<edge source="b" target="a"/>', "")))
    with pytest.raises(ValueError, match="'z', which the file does not define"):
        links(document(second + EDGE.format("w", "z")))


def test_one_of_several_trees(read):
    assert read("(a,b)r;(a,c)r;\n(a,d)r;", tree=2).names == ["r", "a", "c"]
    with pytest.warns(UserWarning, match="2 trees differ at most in branch lengths"):
        read("(a:1,b:1);\n(a:2,b:2);")


def test_a_deep_tree_needs_no_recursion(read):
    h = read("(" * 3000 + "a" + "".join(f",b{i})" for i in range(3000)) + ";")
    assert (len(h), h.depth.max()) == (6001, 3000)
    assert read(" > ".join(["a"] * 2000)).depth.max() == 1999


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("(a,b);(a,c);", {}, r"2 different trees. Set tree \(--tree\) to a number from 1 to 2"),
        ("(a,b);", {"tree": 2}, "no tree 2"),
        ("(a,b);", {"tree": 0}, "at least 1"),
        ("(a,b);", {"parent_column": 1}, "does not apply to newick"),
        ("(a,b);", {"relations": "part_of"}, "does not apply to newick"),
        ("((a,b),c", {}, "out of place"),
        ("(a,b));", {}, r"line 1, .* '\)' is out of place"),
        ("(a,b)\n(c,d)", {}, r"line 2, .* '\(' is out of place"),
        ("(a,'b);", {}, "does not close"),
        ("(GO:0001,GO:0002);", {}, "'0001' is out of place"),
        ("(a:0,5,b:0,25);", {}, "decimal comma"),
        ("((a,(b)#H1),(#H1,c));", {}, "extended Newick"),
        ("digraph G {\n a -> b\n}", {}, "DOT, which is not read"),
        ("<opml><outline text='a'/></opml>", {}, "XML or HTML"),
        ("%%MatrixMarket matrix coordinate pattern general", {}, "--graph"),
        ("#NEXUS\nbegin trees;", {}, "no tree. Expected a TREES block"),
        ("[Term]\nname: a", {}, "no id"),
        ("[Term]\nid: a", {}, "no edge"),
        (TURTLE + ":a :b", {}, "not valid Turtle"),
        (RDF_XML[:300], {}, "not valid RDF/XML"),
        ('<?xml version="1.0"?>\n<Ontology xmlns="o">', {}, "Save it as RDF/XML"),
        (graphml(nx.path_graph(3)), {}, "undirected"),
        (graphml(nx.path_graph(3))[:-20], {}, "not valid GraphML"),
    ],
)
def test_mistakes_are_named(read, content, options, message):
    with pytest.raises(ValueError, match=message):
        read(content, **options)


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(f"{i + 1},{i}" for i in range(40_000)),
        "\n".join(f"{i + 1},{i}\n{i + 2},{i}" for i in range(35_000)),
        "(" * 40_000 + "a" + ")" * 40_000,
    ],
    ids=["chain", "ladder", "newick"],
)
def test_a_huge_closure_is_refused_before_it_is_built(read, content):
    with pytest.raises(ValueError, match="limit of 500,000,000 pairs"):
        read(content, as_is=True)


@pytest.mark.parametrize("content", ["a,b\nc,b", "a > b > c", "(a,b);"])
def test_too_many_nodes_are_refused(read, monkeypatch, content):
    monkeypatch.setattr("rown_geoopt.io.limits.MAX_NODES", 2)
    with pytest.raises(ValueError, match="limit of 2 nodes"):
        read(content)
