"""The labels, definitions, synonyms and former ids of SKOS and OWL, each node's in one language."""

import re
from collections.abc import Iterable
from typing import Any

from rdflib import DC, DCTERMS, RDF, RDFS, SKOS, Literal, Namespace, URIRef

from .graph import Builder
from .relations import as_iri

_XL = Namespace("http://www.w3.org/2008/05/skos-xl#")
_OBO = Namespace("http://purl.obolibrary.org/obo/")
_OBO_IN_OWL = Namespace("http://www.geneontology.org/formats/oboInOwl#")

_LABELS = [SKOS.prefLabel, RDFS.label, _XL.prefLabel]
_SYNONYMS = [SKOS.altLabel, _XL.altLabel, _OBO_IN_OWL.hasExactSynonym, _OBO.IAO_0000118]
_DEFINITIONS = [SKOS.definition, _OBO.IAO_0000115]
_DESCRIPTIONS = [DCTERMS.description, DC.description, RDFS.comment]
"""They serve only in a file without definitions; beside those, they are an editor's notes."""
_REPLACED_BY = [_OBO.IAO_0100001, DCTERMS.isReplacedBy]


def add_nodes(builder: Builder, store: Any, names: dict[Any, str], base: str) -> None:
    """Add the nodes, sorted by name, with their words. ``base`` is left off relative names."""
    used = set(store.predicates())
    labelling, naming = ([p for p in group if p in used] for group in (_LABELS, _SYNONYMS))
    defining = [p for p in _DEFINITIONS if p in used] or [p for p in _DESCRIPTIONS if p in used]
    for node in sorted(names, key=str):
        name, labels = names[node], _texts(store, node, labelling)
        local_name = re.split("[/#]", name.rstrip("/#"))[-1]
        label = min(next(filter(None, labels), []), key=_preference, default=local_name)
        builder.add_node(name, str(label).strip())
        synonyms = [text for texts in labels + _texts(store, node, naming) for text in texts]
        definitions = next(filter(None, _texts(store, node, defining)), [])
        language = _language(label) or _language(min(synonyms, key=_preference, default=""))
        in_language = (str(text).strip() for text in _in(language, synonyms))
        builder.add_synonyms(name, sorted(set(in_language) - {str(label).strip()}))
        if definitions:
            best = min(_in(language, definitions) or definitions, key=_preference)
            builder.definitions[name] = str(best).strip()
    for node, former_id in sorted(store.subject_objects(_OBO_IN_OWL.hasAlternativeId), key=str):
        builder.add_successor(str(former_id).strip(), str(node).removeprefix(base))
    for predicate in _REPLACED_BY:
        for old, new in sorted(store.subject_objects(predicate), key=str):
            successor = as_iri(str(new)) if isinstance(new, Literal) else str(new)
            builder.add_successor(str(old).removeprefix(base), successor.removeprefix(base))


def former_iris(store: Any) -> list[Any]:
    return [
        URIRef(as_iri(str(id).strip())) for id in store.objects(None, _OBO_IN_OWL.hasAlternativeId)
    ]


def _texts(store: Any, node: Any, predicates: list[Any]) -> list[list[Any]]:
    """For each predicate, its literals: those of the node, or of a resource that holds its text."""
    return [
        [
            text
            for value in store.objects(node, predicate)
            for text in ([value] if isinstance(value, Literal) else _held_by(store, value))
        ]
        for predicate in predicates
    ]


def _held_by(store: Any, resource: Any) -> list[Any]:
    return [*store.objects(resource, _XL.literalForm), *store.objects(resource, RDF.value)]


def _language(text: Any) -> str:
    return (getattr(text, "language", None) or "").partition("-")[0].lower()


def _in(language: str, texts: Iterable[Any]) -> list[Any]:
    return [text for text in texts if _language(text) in (language, "")]


def _preference(label: Any) -> tuple[bool, str, str]:
    """English first, then no language, then the first language by its code."""
    language = getattr(label, "language", None) or ""
    return not language.startswith("en"), language, str(label)
