import pytest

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
    assert h.related_synonyms == [("Area", "EXACT thing", "No scope"), ()]
    assert h.former_ids == [("X:10",), ("X:30", "X:3", "X:4")]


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
