"""SKOS, RDFS and OWL, in RDF/XML, Turtle or N-Triples.

None of these parsers opens what a file names. JSON-LD's does, and so it is not offered.
"""

import itertools
import re
from typing import Any
from xml.parsers import expat

from ..options import ReadOptions
from ..record import Builder, Record, Source
from ..relations import IS_A, add_links, choose, doubt_unlisted
from .graph_xml import without_declaration
from .identifiers import EXPORT_SCHEME, with_own_names

_BASE = "file:///"  # for relative names, which would otherwise depend on the working folder


def read_rdf(source: Source, options: ReadOptions) -> Record:
    try:
        from rdflib import RDFS, URIRef
    except ImportError as error:
        raise ImportError("Reading SKOS, RDFS or OWL needs rdflib: pip install rdflib") from error
    from . import rdf_links, rdf_words

    def name(node: Any) -> str:
        return str(node).removeprefix(_BASE)

    store, builder = _parse(source.text), Builder()
    is_exported = (URIRef(EXPORT_SCHEME), None, None) in store
    declared, triples = rdf_links.find_terms(store)
    present = {how for _, how, _ in triples}
    labels = {how: sorted(map(str, store.objects(URIRef(how), RDFS.label))) for how in present}
    aliases = {how: [*names, how] for how, names in labels.items()}
    chosen = {IS_A} if is_exported else choose(present, options.relations or [IS_A], aliases)
    linked = [end for child, how, parent in triples if how in chosen for end in (child, parent)]
    retired = rdf_links.find_retired(store)
    nodes = [node for node in dict.fromkeys(declared + linked) if node not in retired]
    names = {node: name(node) for node in (nodes if is_exported else sorted(nodes, key=str))}
    rdf_words.add_nodes(builder, store, names, _BASE, is_exported)
    builder.retired.update(map(name, retired))
    add_links(builder, [(name(c), how, name(p)) for c, how, p in triples], chosen, aliases)
    tops = set(nodes).difference(linked[::2]).intersection(linked)
    if set(declared).difference(linked[::2], retired):  # or else all roots may be imported
        own = set(map(_namespace, declared))
        bare = (top for top in tops if (top, None, None) not in store and _namespace(top) in own)
        doubt_unlisted(sorted(map(name, bare)), options)
    expected = "rdfs:subClassOf, skos:broader or skos:narrower between named things"
    record = builder.record(expected, options.as_is)
    return with_own_names(record) if is_exported else record


def _namespace(iri: Any) -> str:
    """In OBO's IRIs, it includes the prefix of the ontology."""
    return re.sub(r"(?<=/obo/)([A-Za-z]+_)?.*|[^/#:]*$", r"\1", str(iri), count=1)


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
