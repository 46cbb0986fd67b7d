import pickle

import pytest

import rown_geoopt as rg

OBO = r"""format-version: 1.2

[Term]
id: X:1
name: Place
alt_id: X:10 ! merged
def: "A \"spot\" ! here\nor {there} [sic] \\" [ISBN:1 "a book", http://example.org] {by="me"}
synonym: "Site" EXACT layperson [X:a]
synonym: "Site" EXACT []
synonym: "Area" RELATED []
synonym: "EXACT thing" BROAD []
synonym: "No scope" []
exact_synonym: "5\" locus" []
[Term]
def: Typed without quotes. [X:a]
id: X:2
is_a: X:1
replaced_by: X:1

[Term]
id: X:3
alt_id: X:30
def: "Gone." []
is_obsolete: true
replaced_by: X:4

[Term]
id: X:4
is_obsolete: true
replaced_by: X:2
replaced_by: X:3
consider: X:1

[Typedef]
id: X:2
synonym: "relation" EXACT []
"""

PREFIXES = """@prefix : <http://purl.obolibrary.org/obo/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix in: <http://www.geneontology.org/formats/oboInOwl#> .
:X_2 rdfs:subClassOf :X_1 .
"""


def test_obo(read):
    h = read(OBO)
    assert h.definitions == ['A "spot" ! here\nor {there} [sic] \\', "Typed without quotes."]
    assert h.synonyms == [("Site", '5" locus'), ()]
    assert h.former_ids == [("X:10",), ("X:30", "X:3", "X:4")]


def test_a_graph_still_has_three_fields(tmp_path):
    (tmp_path / "a.obo").write_text(OBO)
    graph = pickle.loads(pickle.dumps(rg.io.read_graph(tmp_path / "a.obo")))
    names, edges, labels = graph
    assert (names, edges.tolist(), labels) == (["X:1", "X:2"], [[1, 0]], ["Place", None])
    assert graph.words["synonyms"][0][0] == "Site"
    assert rg.io.Graph(*graph).words == graph._replace(labels=[]).words == {}


@pytest.mark.parametrize(
    "statements",
    [
        """skos:prefLabel "Ort"@de, "Place"@en ; skos:altLabel "Site"@en-GB, "Spot", "Platz"@de ;
        skos:definition "Wo"@de, "Where"@en ; rdfs:comment "A note" .""",
        """skos:prefLabel "Place"@fr ; skos:altLabel "Site"@fr, "Spot"@fr, "Area"@en ;
        skos:definition "Anywhere"@en, "Where"@fr .""",
        """xl:prefLabel [ xl:literalForm "Place"@en ], [ xl:literalForm "Ort"@de ] ;
        xl:altLabel [ xl:literalForm "Site"@en ], [ xl:literalForm "Spot"@en ] ;
        skos:definition [ rdf:value "Where"@de ] .""",
        """rdfs:label "Place" ; :IAO_0000115 "Where" ; :IAO_0000118 "Spot" ;
        in:hasExactSynonym "Site" ; in:hasBroadSynonym "Area" . :X_2 rdfs:comment "A note" .""",
        """rdfs:label "Place", "Site" ; skos:altLabel "Spot"@en, "Platz"@de ;
        rdfs:comment "Where" .""",
    ],
    ids=["skos", "french", "xl", "obo", "rdfs"],
)
def test_rdf_gives_the_words_in_the_language_of_the_label(read, statements):
    h = read(f"{PREFIXES} :X_1 {statements}")
    assert (h.labels, h.definitions) == (["Place", "X_2"], ["Where", ""])
    assert h.synonyms == [("Site", "Spot"), ()]
    assert h.index("X_1") == h.index("X:1") == 0


def test_owl_gives_former_ids(read):
    h = read(f"""{PREFIXES} :X_2 in:hasAlternativeId "X:3" .
        :X_4 owl:deprecated true ; :IAO_0100001 :X_5 .
        :X_5 owl:deprecated true ; :IAO_0100001 "X:2" .""")
    assert [h.index(id) for id in ("X:3", "X_4", "X:5")] == [1, 1, 1]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("id,parent,name,definition,synonyms\n1,,A,,\n2,1,B,Def,x|y z", {}),
        ('Synonym(s);Description;Name;ID;Parent ID\n;;A;1;\n"x; y z";Def;B;2;1', {}),
        ("id,parent,name,description,gloss,aliases\n1,,A,NA,NA,NA\n2,1,B,no,Def,x;y z", {}),
        ("id,parent,name,def,Synonym 1,Synonym 2\n1,,A,,,\n2,1,B,Def,x,y z", {}),
        ("id,parent,name,def,altLabels\n1,,A,,[]\n2,1,B,Def,\"['x', 'y z']\"", {}),
        ('id,parent,name,def,synonyms\n1,,A,,\n2,1,B,Def,"x\ny z"', {}),
        ("child,parent,definition,synonym\nA,,,\nB,A,Def,x\nB,A,Def,y z", {}),
        ("child,parent,parent definition,definition,synonyms\nA,,,,\nB,A,no,Def,x|y z", {}),
        ("child,parent,a,b\nA,,,\nB,A,Def,x|y z", {"definition_column": "A", "synonym_column": 4}),
        ("A,,,\nB,A,Def,x|y z", {"parent_column": 2, "definition_column": 3, "synonym_column": 4}),
        ("path,definition,synonyms\nA,,\nA > B,Def,x|y z", {}),
        ("path,text,synonyms\nA,,\nA > B,Def,x|y z", {"definition_column": "text"}),
        ("Level 1,Level 2,Gloss,Synonyms,Aliases\nA,,,,\nA,B,Def,x,y z", {}),
        ("Level 1,Level 2,Description,Synonyms\nA,,,\nA,B,Def,x|y z", {}),
    ],
)
def test_tables(read, content, options):
    h = read(content, **options)
    assert (h.labels, h.definitions, h.synonyms) == (["A", "B"], ["", "Def"], [(), ("x", "y z")])


def test_a_description_alone_is_the_label_too_unless_it_is_named(read):
    content = "id,parent,description\n1,,A\n2,1,B"
    assert read(content).labels == read(content).definitions == ["A", "B"]
    assert read(content, definition_column=3).labels == ["1", "2"]
    assert read(content, label_column=3).definitions == ["", ""]


def test_an_upper_levels_description_is_not_given_to_the_lowest(read):
    with pytest.warns(UserWarning, match="Left out column 3"):
        h = read("Category,Subcategory,Category description\nA,B,Of A\nA,C,Of A")
    assert h.definitions == ["", "", ""]


def test_commas_separate_only_with_a_warning(read):
    content = 'child,parent,synonyms\na,b,"1,2-diol, glycol{}"'
    with pytest.warns(UserWarning, match="split at commas"):
        assert read(content.format("")).synonyms[0] == ("1,2-diol", "glycol")
    assert read(content.format("|")).synonyms[0] == ("1,2-diol, glycol",)
    assert read(content.format("").replace("nyms", "nym")).synonyms[0] == ("1,2-diol, glycol",)


def test_a_second_definition_is_mentioned(read):
    with pytest.warns(UserWarning, match="Line 3 gives 'a' a second definition"):
        assert read("child,parent,def\na,b,One\na,c,Two\nc,b,").definitions[0] == "One"


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (OBO, {"definition_column": 1}, "does not apply to obo"),
        ("child,parent,a\nx,y,z", {"synonym_column": "b"}, r"--synonym-column\) is 'b'"),
    ],
)
def test_mistakes_are_named(read, content, options, message):
    with pytest.raises(ValueError, match=message):
        read(content, **options)
