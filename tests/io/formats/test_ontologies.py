"""One ontology in OBO, OWL and OBO Graphs, which must read alike; and each syntax's corners."""

import json

import pytest

from rown_geoopt.hierarchy.stored import from_data, to_data

OBO = r"""format-version: 1.4

[Term]
id: X:1 {source="a"}
name: root
alt_id: X:9

[Term]
id: X:2
name: two {source="a}"} ! a comment
is_a: X:9 {source="a"}  ! root
is_a: X:3 {gci_relation="part_of", gci_filler="NCBITaxon:9606"} ! three
relationship: part_of X:3 {gci_filler="Y:1", gci_relation="part_of"}

[Term]
id: X:3
name: three
intersection_of: X:2 ! two
intersection_of: part_of X:1

[Term]
id: X:4
name: four
is_a: X:5{source="b"}
relationship: BFO:0000050 X:3
relationship: near X:1

[Term]
id: X:5
is_a: X:3
is_obsolete: true
replaced_by: X:2
"""
OWL = """@prefix : <http://purl.obolibrary.org/obo/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
:X_1 a owl:Class ; rdfs:label "root" ;
    <http://www.geneontology.org/formats/oboInOwl#hasAlternativeId> "X:9" .
:X_2 rdfs:label "two" ; rdfs:subClassOf :X_9 .
[ owl:intersectionOf (:X_2 [ owl:onProperty :p ; owl:someValuesFrom :Y_1 ]) ] rdfs:subClassOf :X_3 .
:X_3 rdfs:label "three" ; owl:equivalentClass
    [ owl:intersectionOf (:X_2 [ owl:onProperty :p ; owl:someValuesFrom :X_1 ]) ] .
:X_4 rdfs:label "four" ; rdfs:subClassOf :X_5,
    [ owl:onProperty :BFO_0000050 ; owl:someValuesFrom :X_3 ],
    [ owl:onProperty :BFO_0000050 ; owl:allValuesFrom :X_1 ],
    [ owl:onProperty :near ; owl:someValuesFrom :X_1 ] .
:X_5 owl:deprecated true ; rdfs:subClassOf :X_3 ; :IAO_0100001 :X_2 .
:p rdfs:label "part of" .
"""
EDGES = [("X_2", "is_a", "X_9"), ("X_4", "is_a", "X_5"), ("X_4", "BFO_0000050", "X_3")]
EDGES += [("X_4", "near", "X_1"), ("X_5", "is_a", "X_3")]
ALT_ID = {"pred": "oboInOwl#hasAlternativeId", "val": "X:9"}
REPLACED = {"deprecated": True, "basicPropertyValues": [{"pred": "IAO_0100001", "val": "X:2"}]}
WORDS = {"definition": {"val": "Def"}, "synonyms": [{"pred": "hasExactSynonym", "val": "pair"}]}
GRAPH = {
    "nodes": [
        {"id": "X_1", "lbl": "root", "meta": {"basicPropertyValues": [ALT_ID]}},
        {"id": "X_2", "lbl": "two", "type": "CLASS", "meta": WORDS},
        {"id": "X_3", "lbl": "three"},
        {"id": "X_4", "lbl": "four"},
        {"id": "X_5", "meta": REPLACED},
        {"id": "RO_1", "lbl": "part of", "type": "PROPERTY"},
    ],
    "edges": [{"sub": sub, "pred": pred, "obj": obj} for sub, pred, obj in EDGES],
    "logicalDefinitionAxioms": [
        {
            "definedClassId": "X_3",
            "genusIds": ["X_2"],
            "restrictions": [{"propertyId": "RO_1", "fillerId": "X_1"}],
        }
    ],
}
JSON = json.dumps({"graphs": [GRAPH]}).replace('"X_', '"http://purl.obolibrary.org/obo/X_')
syntaxes = pytest.mark.parametrize("content", [OBO, OWL, JSON], ids=["obo", "owl", "json"])


@syntaxes
def test_only_the_chosen_relations_are_edges(read, links, content):
    assert links(content) == "four>two three>two two>root"
    both = "four>three four>two three>root three>two two>root"
    assert links(content, relations=("is_a", "part_of")) == both
    assert links(content, relations="is_a, BFO:0000050") == both
    assert links(content, relations=["near"]) == "four>root"
    assert len(read(content)) == 4


@syntaxes
def test_a_relation_that_the_file_lacks_is_named_with_those_it_has(links, content):
    with pytest.raises(ValueError, match=r"kind 'inside'.*--relations.*near"):
        links(content, relations=("is_a", "inside"))


@syntaxes
def test_the_other_relations_are_kept(read, content):
    h = read(content)
    kept = {(how, h.labels[h.index(other)]) for how, other in h.relations[h.index("four")]}
    assert kept == {("part_of", "three"), ("near", "root")}
    assert h.subtree("two").relations[-1] == (("part_of", h.names[2]),)


@syntaxes
def test_a_release_is_read_by_the_same_relations_and_root(read, tmp_path, content):
    old = read(content, relations="is_a,part_of", root="three")
    stored = from_data(json.loads(json.dumps(to_data(old) | {"edges": old.edges.tolist()})))
    new = stored.read_release(tmp_path / "hierarchy")
    assert (new.labels, new.reading) == (["three", "four"], old.reading)
    assert stored.read_release(tmp_path / "hierarchy", root="two").labels[0] == "two"


@syntaxes
def test_an_obsolete_parent_without_a_successor_is_reported(links, content):
    content = content.replace("replaced_by", "consider").replace("IAO_0100001", "consider")
    with pytest.raises(ValueError, match=r"X.4' are obsolete.*--as-is"):
        links(content)
    with pytest.warns(UserWarning, match="obsolete terms were left out"):
        assert links(content, as_is=True) == "three>two two>root"


def test_obo_graphs_gives_words(read):
    h = read(JSON)
    assert (h.definitions[1], h.synonyms[1], h.index("X:9")) == ("Def", ("pair",), 0)


def test_obo_decodes_escapes_and_joins_the_stanzas_of_a_term(read):
    stanzas = [r"id: X\:1", r"name: a\Wb\, \{c\} \! d{2}", "[Term]", "id: X:2", "[Term]", "id: X:2"]
    h = read("\n".join(["[Term]", *stanzas, "is_a: X:1"]))
    assert (h.names, h.labels[0], len(h.edges)) == (["X:1", "X:2"], "a b, {c} ! d{2}", 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (OBO + "[Term]\nid: X:6\nis_a: Y:7", "'Y:7', which the file does not define.*--as-is"),
        ("import: y.obo\n" + OBO + "[Term]\nid: X:6\nis_a: X:7", "'X:7', which the file does not"),
        (OBO + "[Term]\nid: X:6\nis_a X:1", "Line 35, 'is_a X:1', should begin"),
        (OBO + "[Term]\nid: X:6\nrelationship: X:1", "names no link"),
        (OBO + "[Term]\nid: X:2\nname: other", "both have the id X:2"),
        (OWL + ":X_6 rdfs:subClassOf :X_7 .", "X_7', which the file does not define"),
        (OWL + ':X_6 rdfs:subClassOf "root" .', "superclass, not 'root'"),
        (OWL + ':X_6 <http://www.w3.org/2004/02/skos/core#broader> "root" .', "the text 'root'"),
        (OBO + "[Terms]\nid: X:6\nis_a: X:1", r"X:6 stands in no \[Term\]"),
    ],
    ids=range(9),
)
def test_doubts_are_refusals(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


@pytest.mark.parametrize(
    "content",
    [f"import: y.obo\n{OBO}[Term]\nid: X:6\nis_a: Y:7", OWL + ":X_6 rdfs:subClassOf :Y_7 ."],
    ids=["obo", "owl"],
)
def test_a_parent_from_an_imported_ontology_is_a_root(read, content):
    assert read(content).parents("X:6")[0].endswith("7")


THESAURUS = """@prefix : <http://x/> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
:a a skos:Concept . :b a skos:Concept ; skos:broader :a .
"""


@pytest.mark.parametrize(
    "statements",
    [
        ":c <http://purl.org/iso25964/skos-thes#broaderGeneric> :b .",
        ":b <http://purl.org/iso25964/skos-thes#narrowerInstantial> :c .",
        ":c <http://rdf-vocabulary.ddialliance.org/xkos#specializes> :b .",
        ":p rdfs:subPropertyOf :q . :q rdfs:subPropertyOf skos:broader . :c :p :b .",
        ":p owl:inverseOf skos:broader . :b :p :c .",
        ":c skos:broader :b ; skos:broaderTransitive :a, :b .",
        ":c skos:broaderTransitive :b .",
        ":c skos:broadMatch :b, <http://elsewhere/d> .",
        ":Kind a owl:Class ; rdfs:subClassOf skos:Concept . :c a :Kind ; skos:broader :b .",
    ],
)
def test_the_kinds_of_broader(read, links, statements):
    assert links(THESAURUS + statements) == "b>a c>b"
    assert len(read(THESAURUS + statements)) == 3


BROADER = "<http://www.w3.org/2004/02/skos/core#broader>"


@pytest.mark.parametrize(
    "content",
    [
        f"<http://x/b> a <http://x/C> ;\n  {BROADER} <http://x/a> .",
        f"# a comment\n<http://x/b>\n\t{BROADER} <http://x/a> .",
        f"<http://x/b>\t{BROADER}\t<http://x/a>\t.\n",
        f"<http://x/b>{BROADER}<http://x/a>. # a comment",
        f"prefix x: <http://x/>\nx:b {BROADER} x:a .",
    ],
)
def test_turtle_needs_no_prefix_or_spaces(links, content):
    assert links(content) == "b>a"


@pytest.mark.parametrize(
    ("encoding", "label"),
    [("ISO-8859-1", "Café"), ("KOI8-R", "кошка"), ("Shift_JIS", "猫"), ("UTF-16", "猫")],
)
def test_xml_is_read_in_the_encoding_that_it_declares(links, encoding, label):
    rdf = f"""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"
      xmlns:s="http://www.w3.org/2000/01/rdf-schema#"><rdf:Description rdf:about="b">
      <s:label>{label}</s:label><s:subClassOf rdf:resource="a"/></rdf:Description></rdf:RDF>"""
    graphml = f"""<graphml><graph edgedefault="directed"><node id="a"/><node id="{label}"/>
      <edge source="{label}" target="a"/></graph></graphml>"""
    for body in rdf, graphml:
        content = f'<?xml version="1.0" encoding="{encoding}"?>\n{body}'.encode(encoding)
        assert links(content) == f"{label}>a"
