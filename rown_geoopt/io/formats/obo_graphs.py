"""OBO Graphs, the JSON form of an ontology. Names are the IRIs, as in its RDF."""

import re
from typing import Any

from ..options import ReadOptions
from ..record import Builder, Record
from ..relations import IS_A, Triple, add_links, as_iri, choose, doubt_unlisted


def is_obo_graphs(data: Any) -> bool:
    if not isinstance(data, dict):
        return False
    edges = data.get("edges")
    has_links = isinstance(edges, list) and all(isinstance(e, dict) and "sub" in e for e in edges)
    return isinstance(data.get("graphs"), list) or bool(has_links and edges)


def read_obo_graphs(data: dict[str, Any], options: ReadOptions) -> Record:
    builder, links, aliases = Builder(), list[Triple](), {}
    try:
        for graph in data.get("graphs", [data]):
            for node in graph.get("nodes") or []:
                if node.get("type") == "PROPERTY":
                    aliases[node["id"]] = [node.get("lbl") or node["id"]]
                elif node.get("type", "CLASS") == "CLASS":
                    _add_term(builder, node)
            links += _links(graph)
    except (AttributeError, KeyError, TypeError) as error:
        raise ValueError(
            f"It is not valid OBO Graphs JSON ({error!r}). Each node needs an id, and each edge a "
            "sub, a pred and an obj."
        ) from error
    chosen = choose({how for _, how, _ in links}, options.relations or [IS_A], aliases)
    doubt_unlisted(add_links(builder, links, chosen, aliases), options)
    return builder.record("edges whose pred is is_a", options.as_is)


def _add_term(builder: Builder, node: dict[str, Any]) -> None:
    term, meta = node["id"], node.get("meta") or {}
    if meta.get("deprecated"):
        builder.retired.add(term)
    else:
        builder.add_node(term, node.get("lbl"))
    if definition := (meta.get("definition") or {}).get("val"):
        builder.definitions[term] = definition
    for synonym in meta.get("synonyms") or []:
        builder.add_synonyms(term, [synonym["val"]], synonym.get("pred") == "hasExactSynonym")
    for fact in meta.get("basicPropertyValues") or []:
        if fact["pred"].endswith("hasAlternativeId"):
            builder.add_successor(fact["val"], term)
        elif re.search("IAO[_:]0100001$", fact["pred"]):
            builder.add_successor(term, as_iri(fact["val"]) if "://" in term else fact["val"])


def _links(graph: dict[str, Any]) -> list[Triple]:
    edges = graph.get("edges") or []
    links = [(e["sub"], e["pred"], e["obj"]) for e in edges if "gci_" not in str(e.get("meta"))]
    for axiom in graph.get("logicalDefinitionAxioms") or []:
        term, restrictions = axiom["definedClassId"], axiom.get("restrictions") or []
        links += [(term, IS_A, genus) for genus in axiom.get("genusIds") or []]
        links += [(term, one["propertyId"], one["fillerId"]) for one in restrictions if one]
    return links
