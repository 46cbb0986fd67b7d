"""The labels, definitions, synonyms and former ids of SKOS and OWL, each node's in one language."""

import re
from collections.abc import Iterable
from itertools import chain
from typing import Any

from rdflib import DC, DCTERMS, RDF, RDFS, SKOS, Literal, Namespace

from ..record import Builder
from ..relations import as_iri

_XL = Namespace("http://www.w3.org/2008/05/skos-xl#")
_OBO = Namespace("http://purl.obolibrary.org/obo/")
OBO_IN_OWL = Namespace("http://www.geneontology.org/formats/oboInOwl#")

_LABELS = [SKOS.prefLabel, RDFS.label, _XL.prefLabel]
_SYNONYMS = [SKOS.altLabel, _XL.altLabel, OBO_IN_OWL.hasExactSynonym, _OBO.IAO_0000118]
_RELATED = [SKOS.hiddenLabel, _XL.hiddenLabel, OBO_IN_OWL.hasSynonym]
_RELATED += [OBO_IN_OWL[f"has{scope}Synonym"] for scope in ("Related", "Broad", "Narrow")]
_DEFINITIONS = [SKOS.definition, _OBO.IAO_0000115]
_DESCRIPTIONS = [DCTERMS.description, DC.description, RDFS.comment]
"""They serve only in a file without definitions; beside those, they are an editor's notes."""
_REPLACED_BY = [_OBO.IAO_0100001, DCTERMS.isReplacedBy]


def add_nodes(
    builder: Builder, store: Any, names: dict[Any, str], base: str, as_written: bool
) -> None:
    """Add the nodes with their words. ``base`` is left off relative names.

    Texts lose their outer spaces, and synonyms are sorted, unless ``as_written``.
    """
    used = set(store.predicates())
    labelling, naming, relating, defining, describing = (
        [predicate for predicate in group if predicate in used]
        for group in (_LABELS, _SYNONYMS, _RELATED, _DEFINITIONS, _DESCRIPTIONS)
    )

    def tidy(texts: Iterable[Any]) -> list[str]:
        return list(map(str, texts)) if as_written else sorted(str(text).strip() for text in texts)

    for node, name in names.items():
        labels, local_name = _texts(store, node, labelling), re.split("[/#]", name.rstrip("/#"))[-1]
        label = min(next(filter(None, labels), []), key=_preference, default=local_name)
        builder.add_node(name, *tidy([label]))
        further = (text for text in chain(*labels) if text is not label)
        synonyms = [*further, *chain(*_texts(store, node, naming))]
        language = _language(label) or _language(min(synonyms, key=_preference, default=""))
        texts = tidy(_in(language, synonyms))
        builder.add_synonyms(name, (text for text in texts if as_written or text != label.strip()))
        related = chain(*_texts(store, node, relating))
        builder.add_synonyms(name, tidy(_in(language, related)), is_exact=False)
        if definitions := next(filter(None, _texts(store, node, defining or describing)), []):
            best = min(_in(language, definitions) or definitions, key=_preference)
            builder.definitions[name] = tidy([best])[0]
        for former_id in tidy(store.objects(node, OBO_IN_OWL.hasAlternativeId)):
            builder.add_successor(former_id, name)
    for predicate in _REPLACED_BY:
        for old, new in sorted(store.subject_objects(predicate), key=str):
            successor = as_iri(str(new)) if isinstance(new, Literal) else str(new)
            builder.add_successor(str(old).removeprefix(base), successor.removeprefix(base))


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
