"""SKOS, RDFS and OWL, in RDF/XML, Turtle or N-Triples.

None of these parsers opens what a file names. JSON-LD's does, and so it is not offered.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, count
from typing import Any
from xml.parsers import expat

from rdflib import DC, DCTERMS, OWL, RDF, RDFS, SKOS, BNode, Graph, Literal, Namespace, URIRef

from ..messages import quote
from ..options import ReadOptions
from ..record import Builder, Record, Source
from ..relations import IS_A, Triple, add_links, as_iri, choose, doubt_unlisted
from .graph_xml import without_declaration
from .identifiers import EXPORT_SCHEME, with_own_names

_BASE = "file:///"  # for relative names, which would otherwise depend on the working folder
_XL = Namespace("http://www.w3.org/2008/05/skos-xl#")
_OBO = Namespace("http://purl.obolibrary.org/obo/")
_OBO_IN_OWL = Namespace("http://www.geneontology.org/formats/oboInOwl#")

_LABELS = [SKOS.prefLabel, RDFS.label, _XL.prefLabel]
_SYNONYMS = [SKOS.altLabel, _XL.altLabel, _OBO_IN_OWL.hasExactSynonym, _OBO.IAO_0000118]
_RELATED = [SKOS.hiddenLabel, _XL.hiddenLabel, _OBO_IN_OWL.hasSynonym]
_RELATED += [_OBO_IN_OWL[f"has{scope}Synonym"] for scope in ("Related", "Broad", "Narrow")]
_DEFINITIONS = [SKOS.definition, _OBO.IAO_0000115]
_DESCRIPTIONS = [DCTERMS.description, DC.description, RDFS.comment]
"""They serve only in a file without definitions; beside those, they are an editor's notes."""
_REPLACED_BY = [_OBO.IAO_0100001, DCTERMS.isReplacedBy]
# SKOS, and its extensions of ISO 25964, XKOS, the Getty and MADS. The last is Wikidata's subclass.
_UP = re.compile(r"(?i)[/#]((has)?broader(?!External)\w*|specializes|P279)$|xkos#isPartOf$")
_DOWN = re.compile(r"(?i)[/#]((has)?narrower(?!External)\w*|generalizes)$|xkos#hasPart$")
_CLOSURE = re.compile("(Transitive|Extended)$")


def read_rdf(source: Source, options: ReadOptions) -> Record:
    store, builder = _parse(source.text), Builder()
    is_exported = (URIRef(EXPORT_SCHEME), None, None) in store
    declared, triples = _find_terms(store)
    present = {how for _, how, _ in triples}
    labels = {how: sorted(map(str, store.objects(URIRef(how), RDFS.label))) for how in present}
    aliases = {how: [*names, how] for how, names in labels.items()}
    chosen = {IS_A} if is_exported else choose(present, options.relations or [IS_A], aliases)
    linked = [end for child, how, parent in triples if how in chosen for end in (child, parent)]
    retired = _find_retired(store)
    nodes = [node for node in dict.fromkeys(declared + linked) if node not in retired]
    names = {node: _name(node) for node in (nodes if is_exported else sorted(nodes, key=str))}
    _add_nodes(builder, store, names, is_exported)
    builder.retired.update(map(_name, retired))
    add_links(builder, [(_name(c), how, _name(p)) for c, how, p in triples], chosen, aliases)
    tops = set(nodes).difference(linked[::2]).intersection(linked)
    if set(declared).difference(linked[::2], retired):  # or else all roots may be imported
        own = set(map(_namespace, declared))
        bare = (top for top in tops if (top, None, None) not in store and _namespace(top) in own)
        doubt_unlisted(sorted(map(_name, bare)), options)
    expected = "rdfs:subClassOf, skos:broader or skos:narrower between named things"
    record = builder.record(expected, options.as_is)
    return with_own_names(record) if is_exported else record


def _name(node: Any) -> str:
    return str(node).removeprefix(_BASE)


def _namespace(iri: Any) -> str:
    """In OBO's IRIs, it includes the prefix of the ontology."""
    return re.sub(r"(?<=/obo/)([A-Za-z]+_)?.*|[^/#:]*$", r"\1", str(iri), count=1)


def _parse(text: str) -> Any:
    is_xml = re.match(r"\s*<(\?xml|!|[\w:]+\s+xml)", text)
    try:
        if is_xml:
            text = without_declaration(text)
            _limit_entities(text)
        return Graph().parse(data=text, format="xml" if is_xml else "turtle", publicID=_BASE)
    except MemoryError:
        raise
    except Exception as error:  # rdflib's parsers share no class of error
        reason = " ".join(str(error).split())[:300]
        raise ValueError(
            f"It is not valid {'RDF/XML' if is_xml else 'Turtle'}: {reason}"
        ) from error


def _limit_entities(content: str) -> None:
    """Nested entities can swell a small file into more text than rdflib could ever join."""
    parser, pieces = expat.ParserCreate(), count()

    def note(_: str) -> None:
        if next(pieces) > len(content):
            raise ValueError("its entities expand to far more text than the file holds.")

    parser.CharacterDataHandler = note
    parser.Parse(content, True)


def _find_terms(store: Any) -> tuple[list[Any], list[Triple]]:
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


def _find_retired(store: Any) -> set[Any]:
    """The deprecated terms, and the former ids of which nothing is said."""
    flags = store.subject_objects(OWL.deprecated)
    retired = {node for node, flag in flags if str(flag).lower() in ("true", "1")}
    ids = store.objects(None, _OBO_IN_OWL.hasAlternativeId)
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


def _add_nodes(builder: Builder, store: Any, names: dict[Any, str], as_written: bool) -> None:
    """Each node's words are in one language. They are stripped and sorted unless ``as_written``."""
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
        for former_id in tidy(store.objects(node, _OBO_IN_OWL.hasAlternativeId)):
            builder.add_successor(former_id, name)
    for predicate in _REPLACED_BY:
        for old, new in sorted(store.subject_objects(predicate), key=str):
            successor = as_iri(str(new)) if isinstance(new, Literal) else _name(new)
            builder.add_successor(_name(old), successor)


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
