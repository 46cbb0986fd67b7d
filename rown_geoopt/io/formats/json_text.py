"""JSON and JSON Lines: OBO Graphs, nodes and links, or else a table with a row for each node."""

import json
import re
import unicodedata
from collections import Counter
from typing import Any

from ..messages import option, quote, some
from ..options import ReadOptions
from ..record import Record, Source
from ..tables.hierarchy import hierarchy_of_rows
from ..tables.network import require_no_matrix
from .diagrams import Diagram, Edge, as_hierarchy
from .json_nodes import IDS, NAMES, Entry, as_cell, children_of, field, is_node, is_record, unnest
from .obo_graphs import is_obo_graphs, read_obo_graphs

_ENDS = [("source", "target"), ("from", "to"), ("src", "dst"), ("child", "parent")]


def read_json(source: Source, options: ReadOptions) -> Record:
    data = _parse(source.text)
    if is_obo_graphs(data):
        if columns := [name for name in options.given() if name.endswith("_column")]:
            raise ValueError(f"{option(columns[0])} does not apply to OBO Graphs.")
        return read_obo_graphs(data, options)
    nodes, links, about = _parts(data)
    if nodes and all(map(_ends, links)) and (links or "directed" in about):
        return as_hierarchy(_diagram(nodes, links, about), options)
    entries = links if nodes and links else _entries(data) if isinstance(data, dict) else data
    if not isinstance(entries, list) or not entries:
        raise ValueError("It is empty, or no list. Expected nested children, records or pairs.")
    are_objects = [isinstance(entry, dict) for entry in entries]
    is_nested = any(isinstance(child, dict) for entry in entries for child in children_of(entry))
    if is_nested or any(are_objects) != all(are_objects):
        return as_hierarchy(unnest(entries, options.as_is), options)
    if all(are_objects):
        keys = list(dict.fromkeys(key for entry in entries for key in entry))
        entries = [keys, *([entry.get(key) for key in keys] for entry in entries)]
    rows = (entry if isinstance(entry, list) else [entry] for entry in entries)
    return hierarchy_of_rows([list(map(as_cell, row)) for row in rows], options)


def parse_node_links(text: str, options: ReadOptions) -> Diagram:
    """The forms of networkx, D3, Cytoscape, vis.js and graphology, or only a list of links."""
    data = _parse(text)
    rows = data if isinstance(data, list) and all(isinstance(row, list) for row in data) else []
    require_no_matrix([list(map(as_cell, row)) for row in rows])
    nodes, links, about = _parts(data)
    links = links[1:] if links and tuple(map(str.lower, _ends(links[0]))) in _ENDS else links
    if not links or not all(map(_ends, links)):
        raise ValueError(
            'A network in JSON needs a list of "links" or "edges", each with a "source" and a '
            '"target". Save it so, or as a table; for a hierarchy, leave out --graph.'
        )
    return _diagram(nodes, links, about)


def _parse(text: str) -> Any:
    """Numbers stay as they are written. Several values, as in JSON Lines, make a list."""

    def as_dict(pairs: list[tuple[str, Any]]) -> Entry:
        if len(record := dict(pairs)) < len(pairs):
            key = Counter(key for key, _ in pairs).most_common(1)[0][0]
            raise ValueError(f"An object has the key {quote(key)} twice. Join the two entries.")
        return record

    decoder = json.JSONDecoder(parse_float=str, parse_int=str, object_pairs_hook=as_dict)
    text = unicodedata.normalize("NFC", text)
    values, end, filled = [], 0, re.compile(r"\S")
    try:
        while start := filled.search(text, end):
            value, end = decoder.raw_decode(text, start.start())
            values.append(value)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"It is not valid JSON: {error}. Correct it or, for a table, set {option('format')}."
        ) from error
    except RecursionError:
        raise ValueError("It is nested too deeply. Save it as ids and parents.") from None
    data = values[0] if len(values) == 1 else values
    first = data[0] if isinstance(data, list) and data else data
    if isinstance(first, dict) and ({"@context", "@graph", "@id"} & first.keys()):
        raise ValueError("It is JSON-LD. Save it as Turtle or RDF/XML.")
    return data


def _parts(data: Any) -> tuple[list[Entry], list[Entry], Entry]:
    """The nodes and the links of a graph, if the data is one, and what it says about itself."""
    about = data if isinstance(data, dict) else {"links": data}
    for wrapper in "graph", "elements":
        if isinstance(inner := about.get(wrapper), dict) and "nodes" in inner:
            about = about | inner
    nodes, links = about.get("nodes"), about.get("links") or about.get("edges")
    if isinstance(nodes, dict):
        nodes = [_flat(node, ["label"]) | {"id": id} for id, node in nodes.items()]
    nodes, links = (part if isinstance(part, list) else [] for part in (nodes, links))
    columns = ["source", "target", "weight"]
    return [_flat(node, ["id"]) for node in nodes], [_flat(one, columns) for one in links], about


def _flat(entry: Any, keys: list[str]) -> Entry:
    """An entry's fields, also those that it wraps. The values of a short list get ``keys``."""
    if not isinstance(entry, dict):
        values = entry if isinstance(entry, list) else [entry]
        return dict(zip(keys, values, strict=False)) if len(values) <= len(keys) else {}
    inner = (entry.get(key) for key in ("data", "attributes", "metadata", "properties"))
    return {k: v for part in (*inner, entry) if isinstance(part, dict) for k, v in part.items()}


def _ends(link: Entry) -> list[str]:
    folded = {key.casefold(): value for key, value in link.items()}
    pairs = ([as_cell(folded.get(key)) for key in keys] for keys in _ENDS)
    return next(filter(all, pairs), [])


def _diagram(nodes: list[Entry], links: list[Entry], about: Entry) -> Diagram:
    """Links name their ends by id, or else by name, or by their places in the list of nodes."""
    ends, places = list(map(_ends, links)), list(map(str, range(len(nodes))))
    named = {end for pair in ends for end in pair}
    ids = [field(node, IDS) or place for node, place in zip(nodes, places, strict=True)]
    labels = [field(node, NAMES) for node in nodes]
    is_numbered = all(id.isdecimal() for id in ids) and not named.isdisjoint(ids)
    if not named <= set(ids) and named <= set(places) and not is_numbered:
        ends = [[ids[int(end)] for end in pair] for pair in ends]
    elif len(named.intersection(labels)) > len(named.intersection(ids)):
        ids = labels
    said = about.get("directed", _flat(about.get("options"), []).get("type"))
    directed = None if said is None else said in (True, "true", "1", "directed", "mixed")
    diagram = Diagram([(id, _cells(node)) for id, node in zip(ids, nodes, strict=True)], [], [])
    for (source, target), link in zip(ends, links, strict=True):
        own = False if link.get("undirected") else link.get("directed", directed)
        diagram.edges.append(Edge(source, target, own, _cells(link)))
    return diagram


def _cells(entry: Entry) -> dict[str, str]:
    return {key: as_cell(value) for key, value in entry.items()}


def _entries(data: Entry) -> list[Any]:
    """An object may be a root, a wrapper around a list, or a dictionary by name."""
    if is_node(data) and (children_of(data) or "parent" in data):
        return [data]
    lists = [value for value in data.values() if isinstance(value, list) and value]
    if len(lists) == 1 and all(isinstance(e, list) or is_record(e) for e in lists[0]):
        return lists[0]
    inner = [value for value in data.values() if isinstance(value, dict | list)]
    if len(inner) == 1 and is_node(inner[0]) and children_of(inner[0]):
        return inner
    if not inner:
        return [{"child": child, "parent": parent} for child, parent in data.items()]
    if all(map(is_record, data.values())):
        return [{"id": id} | record for id, record in data.items()]
    has_texts = any(isinstance(value, str) and value for value in data.values())
    if "children" not in data and (is_record(data) or has_texts or {"columns", "data"} <= {*data}):
        raise ValueError(
            f"Its keys, {some(list(data))}, are not clearly names of nodes. Save it as nested "
            "children, or as a list of records with an id and a parent."
        )
    return [{"name": name, "children": below} for name, below in data.items()]
