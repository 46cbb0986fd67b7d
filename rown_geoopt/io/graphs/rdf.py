"""SKOS, RDFS and OWL, in RDF/XML, Turtle or N-Triples.

None of these parsers opens what a file names. JSON-LD's does, and so it is not offered.
"""

import itertools
import re
from typing import Any
from xml.parsers import expat

from .graph import Builder, Graph, Source

_BASE = "file:///"  # for relative names, which would otherwise depend on the working folder


def read_rdf(source: Source) -> Graph:
    try:
        from rdflib import OWL, RDF, RDFS, SKOS, URIRef
    except ImportError as error:
        raise ImportError("Reading SKOS, RDFS or OWL needs rdflib: pip install rdflib") from error
    from .rdf_words import add_nodes

    store = _parse(source.content, source.text)
    pairs = [
        pair[::direction]
        for direction, predicates in [
            (1, [RDFS.subClassOf, SKOS.broader, SKOS.broaderTransitive]),
            (-1, [SKOS.narrower, SKOS.narrowerTransitive]),
        ]
        for predicate in predicates
        for pair in store.subject_objects(predicate)
    ]
    declared = store.subjects(RDF.type, [OWL.Class, RDFS.Class, SKOS.Concept])
    retired = {node for node, flag in store.subject_objects(OWL.deprecated) if str(flag) == "true"}
    names = {
        node: str(node).removeprefix(_BASE)
        for node in {*declared, *(end for pair in pairs for end in pair)} - retired
        if isinstance(node, URIRef)  # not OWL's restrictions, which have no name
    }
    builder = Builder()
    add_nodes(builder, store, names, _BASE)
    for child, parent in pairs:
        if child in names and parent in names:
            builder.add_edge(names[child], names[parent])
    return builder.graph("rdfs:subClassOf, skos:broader or skos:narrower between named things")


def _parse(content: bytes, text: str) -> Any:
    import rdflib

    is_xml = re.match(r"\s*<(\?xml|!|[\w:]+\s+xml)", text)
    try:
        if is_xml:  # XML states its own encoding
            _limit_entities(content.lstrip())
            return rdflib.Graph().parse(data=content.lstrip(), format="xml", publicID=_BASE)
        return rdflib.Graph().parse(data=text, format="turtle", publicID=_BASE)
    except Exception as error:  # rdflib's parsers share no class of error
        reason = " ".join(str(error).split())[:300]
        raise ValueError(
            f"It is not valid {'RDF/XML' if is_xml else 'Turtle'}: {reason}"
        ) from error


def _limit_entities(content: bytes) -> None:
    """Nested entities can swell a small file into more text than rdflib could ever join."""
    parser, pieces = expat.ParserCreate(), itertools.count()

    def count(_: str) -> None:
        if next(pieces) > len(content):
            raise ValueError("its entities expand to far more text than the file holds.")

    parser.CharacterDataHandler = count
    parser.Parse(content, True)
