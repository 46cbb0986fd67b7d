"""SKOS, RDFS and OWL, in RDF/XML, Turtle or N-Triples.

None of these parsers opens what a file names. JSON-LD's does, and so it is not offered.
"""

import itertools
import re
from collections.abc import Iterator
from typing import Any
from xml.parsers import expat

from .graph import Builder, Graph, Source
from .relations import IS_A, Relations, choose, link_terms
from .signatures import without_declaration

_BASE = "file:///"  # for relative names, which would otherwise depend on the working folder


def read_rdf(source: Source, relations: Relations) -> Graph:
    try:
        from rdflib import OWL, RDF, RDFS, SKOS, URIRef
    except ImportError as error:
        raise ImportError("Reading SKOS, RDFS or OWL needs rdflib: pip install rdflib") from error
    from .rdf_words import add_nodes, former_iris

    def name(node: Any) -> str:
        return str(node).removeprefix(_BASE)

    store = _parse(source.text)
    triples = [t for t in _links(store) if isinstance(t[0], URIRef) and isinstance(t[2], URIRef)]
    aliases = {
        relation: [*sorted(map(str, store.objects(URIRef(relation), RDFS.label))), relation]
        for relation in {relation for _, relation, _ in triples} - {IS_A}
    }
    chosen = choose({relation for _, relation, _ in triples}, relations or [IS_A], aliases)
    pairs = [(child, parent) for child, relation, parent in triples if relation in chosen]
    declared = set(store.subjects(RDF.type, [OWL.Class, RDFS.Class, SKOS.Concept]))
    flags = store.subject_objects(OWL.deprecated)
    retired = {node for node, flag in flags if str(flag).lower() in ("true", "1")}
    nodes = {*declared, *(end for pair in pairs for end in pair)} - retired
    nodes -= {node for node in former_iris(store) if (node, None, None) not in store}
    builder = Builder()
    add_nodes(builder, store, {n: name(n) for n in nodes if isinstance(n, URIRef)}, _BASE)
    builder.retired.update(map(name, retired))
    links = [(name(child), IS_A, name(parent)) for child, parent in pairs]
    expected = "rdfs:subClassOf, skos:broader or skos:narrower between named things"
    graph = link_terms(builder, links, None, {}, expected)
    children = set(graph.edges[:, 0].tolist())
    tops = {graph.names[parent] for parent in set(graph.edges[:, 1].tolist()) - children}
    if not tops.isdisjoint(map(name, declared)):  # or else all may belong to an imported ontology
        described = {*store.subjects(), OWL.Thing, RDFS.Resource}
        graph._account = graph._account._replace(unlisted=sorted(tops - set(map(name, described))))
    return graph


def _links(store: Any) -> Iterator[tuple[Any, str, Any]]:
    """A class lies below each member of an intersection, and is linked by each ``some``."""
    from rdflib import OWL, RDFS, SKOS, BNode

    for predicate in SKOS.broader, SKOS.broaderTransitive:
        yield from ((child, IS_A, parent) for child, parent in store.subject_objects(predicate))
    for predicate in SKOS.narrower, SKOS.narrowerTransitive:
        yield from ((child, IS_A, parent) for parent, child in store.subject_objects(predicate))
    above = list(store.subject_objects(RDFS.subClassOf))
    above += [p for p in store.subject_objects(OWL.equivalentClass) if isinstance(p[1], BNode)]
    for node, members in store.subject_objects(OWL.intersectionOf):  # as OWL 1 may write it
        above += [] if isinstance(node, BNode) else [(node, one) for one in store.items(members)]
    seen = set(above)
    for child, parent in above:
        if not isinstance(parent, BNode):
            yield child, IS_A, parent
        elif (filler := store.value(parent, OWL.someValuesFrom)) is not None:
            yield child, str(store.value(parent, OWL.onProperty)), filler
        elif (members := store.value(parent, OWL.intersectionOf)) is not None:
            new = [(child, one) for one in store.items(members) if (child, one) not in seen]
            seen.update(new)
            above += new


def _parse(text: str) -> Any:
    import rdflib

    is_xml = re.match(r"\s*<(\?xml|!|[\w:]+\s+xml)", text)
    try:
        if is_xml:
            text = without_declaration(text)
            _limit_entities(text)
        return rdflib.Graph().parse(data=text, format="xml" if is_xml else "turtle", publicID=_BASE)
    except MemoryError:
        raise
    except Exception as error:  # rdflib's parsers share no class of error
        reason = " ".join(str(error).split())[:300]
        raise ValueError(
            f"It is not valid {'RDF/XML' if is_xml else 'Turtle'}: {reason}"
        ) from error


def _limit_entities(content: str) -> None:
    """Nested entities can swell a small file into more text than rdflib could ever join."""
    parser, pieces = expat.ParserCreate(), itertools.count()

    def count(_: str) -> None:
        if next(pieces) > len(content):
            raise ValueError("its entities expand to far more text than the file holds.")

    parser.CharacterDataHandler = count
    parser.Parse(content, True)
