"""JSON and JSON Lines. Whatever is not OBO Graphs becomes a table, with a row for each node."""

import json
import re
from collections import Counter
from typing import Any

from ..messages import option, some, warn
from ..table import Column, Row, Table
from .doubts import AS_GRAPH
from .graph import Graph, Source
from .json_nodes import IDS, NAMES, Record, as_cell, children_of, field, flatten, is_node, is_record
from .obo_graphs import is_obo_graphs, read_obo_graphs
from .relations import Relations
from .tables import read_table


def read_json(source: Source, relations: Relations, **given: Column | None) -> Graph:
    data = _parse(source.text)
    first = data[0] if isinstance(data, list) and data else data
    if isinstance(first, dict) and ({"@context", "@graph", "@id"} & first.keys()):
        raise ValueError("It is JSON-LD. Save it as Turtle or RDF/XML.")
    if is_obo_graphs(data):
        if chosen := [name for name, column in given.items() if column is not None]:
            raise ValueError(f"{option(chosen[0])} does not apply to OBO Graphs.")
        return read_obo_graphs(data, relations)
    rows = [Row(n, list(map(as_cell, cells))) for n, cells in enumerate(_rows(data), 1)]
    return read_table(Table(row for row in rows if row.filled), None, relations, given)


def _parse(text: str) -> Any:
    """Numbers stay as they are written. Several values, as in JSON Lines, make a list."""
    repeated = []

    def as_dict(pairs: list[tuple[str, Any]]) -> Record:
        if len(record := dict(pairs)) < len(pairs):
            repeated.append(Counter(key for key, _ in pairs).most_common(1)[0][0])
        return record

    decoder = json.JSONDecoder(parse_float=str, parse_int=str, object_pairs_hook=as_dict)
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
        raise ValueError(
            "It is nested too deeply. Save it as records of ids and parents."
        ) from None
    if repeated:
        warn(f"Of a key that an object repeats, only the last value was read: {some(repeated)}.")
    return values[0] if len(values) == 1 else values


def _rows(data: Any) -> list[list[Any]]:
    """A header, where the data has keys, and the rows."""
    if isinstance(data, dict):
        data = _entries(data)
    if not isinstance(data, list):
        raise ValueError("It holds no list. Expected nested children, records or pairs.")
    if not any(isinstance(entry, dict) for entry in data):
        return [entry if isinstance(entry, list) else [entry] for entry in data]
    is_nested = any(isinstance(child, dict) for entry in data for child in children_of(entry))
    if is_nested or not all(isinstance(entry, dict) for entry in data):
        data = flatten(data)
    keys = list(dict.fromkeys(key for record in data for key in record))
    return [keys, *([record.get(key) for key in keys] for record in data)]


def _entries(data: Record) -> list[Any]:
    """An object may be a root, a wrapper around a list, or a dictionary by name."""
    links = data.get("links", data.get("edges"))
    if isinstance(links, list) and isinstance(data.get("nodes"), list):
        return _node_links(data, links)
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
    return [{"name": name, "children": below} for name, below in data.items()]


def _node_links(data: Record, links: list[Any]) -> list[Any]:
    """The form of networkx and D3."""
    if data.get("directed") is False:
        raise ValueError(
            f"Its graph is undirected, so it does not say which end is the parent. {AS_GRAPH}"
        )
    nodes = [node if isinstance(node, dict) else {"id": node} for node in data["nodes"]]
    labels = {field(n, IDS) or str(i): field(n, NAMES) for i, n in enumerate(nodes)}
    if not all(isinstance(link, dict) and {"source", "target"} <= link.keys() for link in links):
        return links
    rows = [{"source": id, "target": None, "label": label} for id, label in labels.items()]
    return rows + [{"source": link["source"], "target": link["target"]} for link in links]
