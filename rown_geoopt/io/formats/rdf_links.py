"""The terms of an RDF file, and the links between them."""

import re
from collections.abc import Iterator
from typing import Any

from rdflib import OWL, RDF, RDFS, SKOS, BNode, Literal, URIRef

from ..messages import quote
from ..relations import IS_A, Triple, as_iri
from .rdf_words import OBO_IN_OWL

# SKOS, and its extensions of ISO 25964, XKOS, the Getty and MADS. The last is Wikidata's subclass.
_UP = re.compile(r"(?i)[/#]((has)?broader(?!External)\w*|specializes|P279)$|xkos#isPartOf$")
_DOWN = re.compile(r"(?i)[/#]((has)?narrower(?!External)\w*|generalizes)$|xkos#hasPart$")
_CLOSURE = re.compile("(Transitive|Extended)$")


def find_terms(store: Any) -> tuple[list[Any], list[Triple]]:
    """The declared terms and the links. The classes of a thesaurus's own schema are no terms."""
    broader = _broader_links(store)
    kinds = list(store.transitive_subjects(RDFS.subClassOf, SKOS.Concept))
    schema = set(store.objects(None, RDF.type)).union(kinds) if broader else set()
    schema = schema.difference(end for link in broader for end in link) | {OWL.Nothing}
    declared = store.subjects(RDF.type, [OWL.Class, RDFS.Class, *(kinds if broader else kinds[:1])])
    links = [(child, IS_A, parent) for child, parent in broader] + list(_class_links(store))

    def is_term(node: Any) -> bool:
        return isinstance(node, URIRef) and node not in schema

    links = [link for link in links if is_term(link[0]) and is_term(link[2])]
    return list(filter(is_term, declared)), links


def find_retired(store: Any) -> set[Any]:
    """The deprecated terms, and the former ids of which nothing is said."""
    flags = store.subject_objects(OWL.deprecated)
    retired = {node for node, flag in flags if str(flag).lower() in ("true", "1")}
    ids = store.objects(None, OBO_IN_OWL.hasAlternativeId)
    former = (URIRef(as_iri(id)) for id in map(str.strip, ids) if re.fullmatch(r"\w+:\w+", id))
    retired.update(node for node in former if (node, None, None) not in store)
    return retired.union(store.subjects(RDF.type, OWL.DeprecatedClass))


def _broader_links(store: Any) -> list[tuple[Any, Any]]:
    """A property that lists all ancestors serves only for a concept that has no direct link."""
    direct, implied = list[tuple[Any, Any]](), list[tuple[Any, Any]]()
    for predicate in sorted(set(store.predicates())):
        pairs = list(store.subject_objects(predicate)) if (way := _way(store, predicate)) else []
        if predicate in (SKOS.broadMatch, SKOS.narrowMatch):  # most lead to other thesauri
            pairs = [pair for pair in pairs if (pair[1], RDF.type, SKOS.Concept) in store]
        for concept, other in pairs:
            if not (isinstance(concept, URIRef) and isinstance(other, URIRef)):
                is_text = isinstance(other, Literal)
                what = f"the text {quote(str(other))}" if is_text else "a blank node"
                raise ValueError(f"A link of <{predicate}> joins {what}. Give both ends an IRI.")
        (implied if _CLOSURE.search(predicate) else direct).extend(pair[::way] for pair in pairs)
    children = {child for child, _ in direct}
    return direct + [pair for pair in implied if pair[0] not in children]


def _way(store: Any, predicate: Any) -> int:
    """1 for a kind of broader, -1 for a kind of narrower, and otherwise 0."""
    for general in store.transitive_objects(predicate, RDFS.subPropertyOf):
        inverses = [*store.objects(general, OWL.inverseOf), *store.subjects(OWL.inverseOf, general)]
        if _UP.search(general) or general == SKOS.broadMatch or any(map(_DOWN.search, inverses)):
            return 1
        if _DOWN.search(general) or general == SKOS.narrowMatch or any(map(_UP.search, inverses)):
            return -1
    return 0


def _class_links(store: Any) -> Iterator[Triple]:
    """A class lies below each member of an intersection, and is linked by each ``some``."""
    kinds = store.transitive_subjects(RDFS.subPropertyOf, RDFS.subClassOf)
    above = [pair for kind in kinds for pair in store.subject_objects(kind)]
    above += [p for p in store.subject_objects(OWL.equivalentClass) if isinstance(p[1], BNode)]
    for node, members in store.subject_objects(OWL.intersectionOf):  # as OWL 1 may write it
        above += [] if isinstance(node, BNode) else [(node, one) for one in store.items(members)]
    seen = set(above)
    for child, parent in above:
        if isinstance(parent, Literal):
            raise ValueError(f"Give <{child}> an IRI as its superclass, not {quote(str(parent))}.")
        if not isinstance(parent, BNode):
            yield child, IS_A, parent
        elif (filler := store.value(parent, OWL.someValuesFrom)) is not None:
            yield child, str(store.value(parent, OWL.onProperty)), filler
        elif (members := store.value(parent, OWL.intersectionOf)) is not None:
            new = [(child, one) for one in store.items(members) if (child, one) not in seen]
            seen.update(new)
            above += new
