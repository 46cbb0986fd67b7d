"""What the formats of graph editors share: nodes and edges with attributes, as either record."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from ..messages import AS_GRAPH, doubt, option, quote, some
from ..options import Column, ReadOptions
from ..record import Builder, Record, Source
from ..relations import IS_A, add_links, choose, doubt_downward, doubt_unlisted, relation_key
from ..shape import doubt_shape
from ..tables.headings import roles_of
from ..tables.proof import doubt_lookalikes
from ..tables.words import split_list

_LABELS = "label", "name", "title", "text", "term"
_KIND = "relation", "relationship", "predicate", "type"


class Edge(NamedTuple):
    source: str
    target: str
    directed: bool | None
    """None if the file does not say."""
    attributes: dict[str, str]


class Diagram(NamedTuple):
    nodes: list[tuple[str, dict[str, str]]]
    """Their ids and attributes."""
    edges: list[Edge]
    nested: list[tuple[str, str]]
    """Nodes, each with the node that holds it."""


def reader(
    name: str,
    parse: Callable[[str, ReadOptions], Diagram],
    convert: Callable[[Diagram, ReadOptions], Record],
) -> Callable[[Source, ReadOptions], Record]:
    def read(source: Source, options: ReadOptions) -> Record:
        from networkx import NetworkXError

        try:
            diagram = parse(source.text, options)
        except (SyntaxError, KeyError, TypeError, AttributeError, NetworkXError) as error:
            reason = f"an entry lacks its {error}" if isinstance(error, KeyError) else error
            raise ValueError(f"It is not valid {name}: {reason}.") from error
        return convert(diagram, options)

    return read


def as_network(diagram: Diagram, options: ReadOptions) -> Record:
    """Among directed edges, an undirected one leads both ways."""
    builder, edges = _with_nodes(diagram, options), diagram.edges
    directed = any(edge.directed for edge in edges)
    if directed and options.directed is not False:
        turned = (
            e._replace(source=e.target, target=e.source) for e in edges if e.directed is False
        )
        edges = edges + list(turned)
    n_listed = len(builder.names)
    ends = [(builder.add_node(edge.source), builder.add_node(edge.target)) for edge in edges]
    names = builder.names
    doubt_unlisted(names[n_listed:] if n_listed else [], options)
    doubt_lookalikes([] if n_listed else names, names, options.as_is)
    key = _weight(edges, options.weight_column)
    weights = [edge.attributes.get(key, 1) if key else 1 for edge in edges]
    labels = list(map(builder.labels.get, names))
    return Record(names, np.array(ends), labels, weights=weights, directed=directed)


def _weight(edges: list[Edge], given: Column | None) -> str | None:
    keys = _keys(edge.attributes for edge in edges)
    if given is not None:
        return None if given == "none" else _attribute("weight_column", given, keys)
    usual = [key for key in keys if key.casefold() == "weight"]
    for key in [] if usual else (key for key in keys if "weight" in roles_of(key)):
        usual += [key] * any(re.match(r"[-+.\d]", edge.attributes.get(key, "")) for edge in edges)
    if len(usual) > 1:
        raise ValueError(
            f"Its edges have {some(usual)}, and each may be the weight. Set "
            f"{option('weight_column')} to one, or to none."
        )
    return next(iter(usual), None)


def as_hierarchy(diagram: Diagram, options: ReadOptions) -> Record:
    """An edge leads from the child, unless the options say otherwise."""
    if any(edge.directed is False for edge in diagram.edges):
        raise ValueError(
            "Its graph has undirected edges, so it does not say which end is the parent. If they "
            f"all lead one way, mark the graph as directed. {AS_GRAPH}"
        )
    builder, edges, ends = _with_nodes(diagram, options), diagram.edges, ["source", "target"]
    child = _attribute("child_column", options.child_column, ends)
    parent = _attribute("parent_column", options.parent_column, ends)
    if child == "target" or parent == "source":
        edges = [edge._replace(source=edge.target, target=edge.source) for edge in edges]
    n_listed, kinds = len(builder.names), _kinds(edges, options)
    for edge in edges:
        builder.add_node(edge.source)
        builder.add_node(edge.target)
    doubt_unlisted(builder.names[n_listed:] if n_listed else [], options)
    links = [(edge.source, kind, edge.target) for edge, kind in zip(edges, kinds, strict=True)]
    chosen = choose(set(kinds), options.relations or [IS_A])
    add_links(builder, links, chosen, {})
    children = {edge.source for edge in edges}
    nested = [(node, holder) for node, holder in diagram.nested if node not in children]
    if nested and edges:
        doubt(
            f"No edge gives {some([node for node, _ in nested])} a parent, so it would be the "
            "node that holds them. Give each an edge.",
            options.as_is,
        )
    for node, holder in nested:
        builder.add_edge(node, holder)
    turn = f"If its edges lead from the parent, set {option('parent_column')} to source."
    record = builder.record("a list of edges")
    if edges and not (child or parent):
        used = (edge for edge, kind in zip(edges, kinds, strict=True) if kind in chosen)
        named = {v for edge in used for k, v in edge.attributes.items() if k.casefold() in _KIND}
        doubt_downward(named, turn, options)
        doubt_shape(record, options, turn)
    return record


def _kinds(edges: list[Edge], options: ReadOptions) -> list[str]:
    """The relation of each edge, where an attribute tells several apart or names a chosen one."""
    for key in _keys(edge.attributes for edge in edges):
        kinds = [edge.attributes.get(key) or IS_A for edge in edges]
        stated = {edge.attributes[key] for edge in edges if key in edge.attributes}
        is_named = key.casefold() in _KIND
        has_is_a = relation_key(IS_A) in map(relation_key, stated)
        if has_is_a or (is_named and (len(stated) > 1 or options.relations)):
            return kinds
    return [IS_A] * len(edges)


def _with_nodes(diagram: Diagram, options: ReadOptions) -> Builder:
    keys, builder = _keys(attributes for _, attributes in diagram.nodes), Builder()

    def having(*roles: str) -> list[str]:
        return [key for role in roles for key in keys if role in roles_of(key)]

    label, definition, synonym = (
        [key] if (key := _attribute(name, getattr(options, name), keys)) else []
        for name in ("label_column", "definition_column", "synonym_column")
    )
    label = label or [key for usual in _LABELS for key in keys if key.casefold() == usual]
    definition = definition or having("definition", "description")
    synonym, former = synonym or having("synonyms"), having("former_ids")
    for id, attributes in diagram.nodes:
        text = next(filter(None, map(attributes.get, label)), None)
        builder.add_node(id, text)
        if text and builder.labels[id] != text:
            raise ValueError(f"Two of its nodes have the id {quote(id)}. Give each its own.")
        if text := next(filter(None, map(attributes.get, definition)), None):
            builder.definitions[id] = text
        for key in synonym:
            builder.add_synonyms(id, split_list(attributes.get(key, ""), r"[|;\n]"))
        for key in former:
            for former_id in split_list(attributes.get(key, ""), r"[|;,\n]"):
                builder.add_successor(former_id, id)
    return builder


def _keys(attributes: Iterable[dict[str, str]]) -> list[str]:
    return list(dict.fromkeys(key for own in attributes for key in own))


def _attribute(argument: str, given: Column | None, keys: list[str]) -> str | None:
    """The key that the user gave, by its name or its place."""
    if given is None:
        return None
    for place, key in enumerate(keys, 1):
        if str(given).casefold() in (key.casefold(), str(place)):
            return key
    have = f"only {', '.join(map(quote, keys[:10]))}" if keys else "no attributes"
    raise ValueError(f"{option(argument)} is {given!r}, but the file has {have}.")
