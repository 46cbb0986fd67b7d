"""JSON and JSON Lines. Whatever is not OBO Graphs becomes a table, with a row for each node."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ..limits import require_nodes, require_size
from ..messages import option, some, warn
from ..table import Column, Row, Table, words
from .graph import Graph, Source
from .obo_graphs import is_obo_graphs, read_obo_graphs
from .relations import Relations
from .tables import read_table
from .word_columns import heads_only_words

Record = dict[str, Any]

_CHILDREN = re.compile(
    r"(?i)_?child(ren|s|_?nodes)?|narrower|kids|branches|nodes|items|categories"
    r"|sub_?(s|categories|classes|groups|items|nodes|terms|topics|types)"
)
_IDS, _NAMES = ["id", "_id", "key", "code"], ["name", "label", "title", "text", "term", "value"]


def read_json(source: Source, relations: Relations, **given: Column | None) -> Graph:
    data = _parse(source.text)
    first = data[0] if isinstance(data, list) and data else data
    if isinstance(first, dict) and ({"@context", "@graph", "@id"} & first.keys()):
        raise ValueError("It is JSON-LD. Save it as Turtle or RDF/XML.")
    if is_obo_graphs(data):
        if chosen := [name for name, column in given.items() if column is not None]:
            raise ValueError(f"{option(chosen[0])} does not apply to OBO Graphs.")
        return read_obo_graphs(data, relations)
    rows = [Row(n, list(map(_as_cell, cells))) for n, cells in enumerate(_rows(data), 1)]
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
    is_nested = any(isinstance(child, dict) for entry in data for child in _children(entry))
    if is_nested or not all(isinstance(entry, dict) for entry in data):
        data = _flatten(data)
    keys = list(dict.fromkeys(key for record in data for key in record))
    return [keys, *([record.get(key) for key in keys] for record in data)]


def _entries(data: Record) -> list[Any]:
    """An object may be a root, a wrapper around a list, or a dictionary by name."""
    links = data.get("links", data.get("edges"))
    if isinstance(links, list) and isinstance(data.get("nodes"), list):
        return _node_links(data, links)
    if _is_node(data) and (_children(data) or "parent" in data):
        return [data]
    lists = [value for value in data.values() if isinstance(value, list) and value]
    if len(lists) == 1 and all(isinstance(e, list) or _is_record(e) for e in lists[0]):
        return lists[0]
    inner = [value for value in data.values() if isinstance(value, dict | list)]
    if len(inner) == 1 and _is_node(inner[0]) and _children(inner[0]):
        return inner
    if not inner:
        return [{"child": child, "parent": parent} for child, parent in data.items()]
    if all(map(_is_record, data.values())):
        return [{"id": id} | record for id, record in data.items()]
    return [{"name": name, "children": below} for name, below in data.items()]


def _node_links(data: Record, links: list[Any]) -> list[Any]:
    """The form of networkx and D3. A link takes the fields of its two nodes."""
    if data.get("directed") is False:
        raise ValueError("Its graph is undirected, so it does not say which end is the parent.")
    nodes = [node if isinstance(node, dict) else {"id": node} for node in data["nodes"]]
    labels = {_field(n, _IDS) or str(i): _field(n, _NAMES) for i, n in enumerate(nodes)}
    if not all(isinstance(link, dict) and {"source", "target"} <= link.keys() for link in links):
        return links
    rows = [{"source": id, "target": None, "label": label} for id, label in labels.items()]
    return rows + [{"source": link["source"], "target": link["target"]} for link in links]


def _is_node(value: Any) -> bool:
    return isinstance(value, dict) and bool(_field(value, _IDS + _NAMES))


def _is_record(value: Any) -> bool:
    keys = " ".join(value) if isinstance(value, dict) else ""
    return _is_node(value) or bool(re.search(r"(?i)\b(parent|child|source\b)|id\b", keys))


def _field(record: Record, keys: list[str]) -> str:
    folded = {key.casefold(): value for key, value in record.items() if isinstance(value, str)}
    return next((folded[key].strip() for key in keys if folded.get(key)), "")


def _children(node: Any) -> list[Any]:
    """The entries of a list; or of a dictionary by name, as nodes."""
    found = []
    for key, below in node.items() if isinstance(node, dict) else []:
        if _CHILDREN.fullmatch(key):
            for entry in below if isinstance(below, list) else [below]:
                found += _as_nodes(entry, is_listed=isinstance(below, list) or key == "children")
    return found


def _as_nodes(entry: Any, is_listed: bool) -> list[Any]:
    if not isinstance(entry, dict):
        return [entry] if is_listed and isinstance(entry, str | list) else []
    if _is_record(entry) or any(isinstance(value, str | bool) for value in entry.values()):
        return [entry]
    return [
        {"name": name} | (below if _is_record(below) else {"children": below})
        for name, below in entry.items()
    ]


def _flatten(roots: list[Any]) -> list[Record]:
    """A record for each node. Without an id, its name serves, or if that repeats its path."""
    nodes = list(_walk(roots))
    _mention_other_lists([node for node, _ in nodes])
    counts = Counter(_field(node, _NAMES) for node, _ in nodes)
    ids: list[str] = []
    paths: list[str] = []
    records, size = [], 0
    for node, parent in nodes:
        id, name = _own_id(node), _field(node, _NAMES)
        if not (id or name) and parent >= 0:
            raise ValueError(
                f"A child of {ids[parent]!r} has the keys {list(node)[:8]}, but no id or name."
            )
        paths.append(f"{paths[parent]} > {name or id}" if parent >= 0 else name or id)
        require_size(size := size + len(paths[-1]))
        ids.append(id or (name if counts[name] == 1 else paths[-1]))
        rest = {
            k: v for k, v in node.items() if not (_CHILDREN.fullmatch(k) or "parent" in k.lower())
        }
        own = {"id": ids[-1], "parent": ids[parent] if parent >= 0 else None, "label": name}
        records += [own | rest | own] if ids[-1] else []
    return records


def _mention_other_lists(nodes: list[Record]) -> None:
    lists = ((k, v) for node in nodes for k, v in node.items() if isinstance(v, list) and v)
    keys = {key for key, entries in lists if _is_node(entries[0]) and not _CHILDREN.fullmatch(key)}
    if unread := sorted(key for key in keys if not heads_only_words(" ".join(words(key)))):
        warn(
            f"The objects under {some(unread)} were left out. To read them, call that key children."
        )


def _own_id(node: Record) -> str:
    return _field(node, _IDS + [key.casefold() for key in node if _is_id_key(key)])


def _is_id_key(key: str) -> bool:
    return bool(re.search(r"_id$|[a-z]I[dD]$", key)) and "parent" not in key.lower()


def _walk(roots: list[Any]) -> Iterator[tuple[Record, int]]:
    """Each node, before its children, with the place of its parent."""
    stack, place = [(root, -1) for root in reversed(roots)], 0
    while stack:
        node, parent = stack.pop()
        if isinstance(node, list):
            stack += [(entry, parent) for entry in reversed(node)]
        elif node is not None:
            node = node if isinstance(node, dict) else {"name": _as_cell(node)}
            yield node, parent
            stack += [(child, place) for child in reversed(_children(node))]
            require_nodes(place := place + 1)


def _as_cell(value: Any) -> str:
    if isinstance(value, dict):  # a parent may be given whole
        return _field(value, _IDS + _NAMES)
    if isinstance(value, list):
        texts = [_as_cell(entry) for entry in value if not isinstance(entry, list)]
        return json.dumps(texts, ensure_ascii=False) if texts else ""
    return "" if value is None or value != value else str(value).strip()
