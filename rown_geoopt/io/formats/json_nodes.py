"""The objects of a JSON file as nodes, and the hierarchy of nested ones."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from ..limits import require_nodes, require_size
from ..messages import doubt, some
from ..tables.headings import roles_of
from .diagrams import Diagram

Entry = dict[str, Any]

_CHILDREN = re.compile(
    r"(?i)_?child(ren|s|_?nodes)?|narrower|kids|branches|nodes|items|categories"
    r"|sub_?(s|categor(y|ies)|classes|groups|items|nodes|terms|topics|types)"
)
_FIELD = re.compile(
    r"(?i:(parent|child)(s|ren|[_ ]?(id|name|code|key)s?)?|source|(.*[_ ])?id)|\w+I[dD]"
)
_NAME_KEY = re.compile(r"(?!.*(?i:parent))\w+(_name|Name|_label|Label|_title|Title)")
_ID_KEY = re.compile(r"(?!.*(?i:parent)).*(_id|[a-z]I[dD])")
_PARENT = ["parent", "parent_id", "parentid"]
_LANGUAGE = re.compile(r"[a-z]{2}([-_][A-Za-z]{2})?")
_OF_NODE = "definition", "synonyms", "former_ids", "parent"
IDS, NAMES = ["id", "_id", "key", "code"], ["name", "label", "title", "text", "term", "value"]


def is_node(value: Any) -> bool:
    return isinstance(value, dict) and bool(field(value, IDS) or label_of(value))


def is_record(value: Any) -> bool:
    """Whether its keys are those of fields. Otherwise they are the names of nodes."""
    fields = value.items() if isinstance(value, dict) else []
    has_field = any(_FIELD.fullmatch(k) and not isinstance(v, dict) for k, v in fields)
    return has_field or is_node(value) or (bool(fields) and "children" in value)


def field(record: Entry, keys: list[str]) -> str:
    """The first of these that has a text, or texts by language, also within its ``data``."""
    inner = record["data"] if isinstance(record.get("data"), dict) else {}
    folded = {key.casefold(): value for key, value in (inner | record).items()}
    for value in map(folded.get, keys):
        if isinstance(value, dict) and value and all(map(_LANGUAGE.fullmatch, value)):
            value = value[min(value, key=lambda language: not language.startswith("en"))]
        if isinstance(value, str) and value.strip():
            return value.strip()
    return ""


def label_of(node: Entry) -> str:
    return field(node, NAMES + [key.casefold() for key in node if _NAME_KEY.fullmatch(key)])


def children_of(node: Any) -> list[Any]:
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
    if is_record(entry) or any(isinstance(value, str | bool) for value in entry.values()):
        return [entry]
    return [
        {"name": name} | (below if is_record(below) else {"children": below})
        for name, below in entry.items()
    ]


def unnest(roots: list[Any], as_is: bool) -> Diagram:
    """A node without an id goes by its name or, if that repeats, by its path."""
    nodes, diagram = list(_walk(roots)), Diagram([], [], [])
    _doubt_other_lists([node for node, _ in nodes], as_is)
    labels = [label_of(node) for node, _ in nodes]
    counts, keys = Counter(labels), IDS + _other_id_keys([node for node, _ in nodes], labels)
    own_ids = {field(node, keys) for node, _ in nodes} - {""}
    ids, paths, size = list[str](), list[str](), 0
    for (node, parent), name in zip(nodes, labels, strict=True):
        id, stated = field(node, keys), field(node, _PARENT)
        if not (id or name) and parent >= 0:
            raise ValueError(
                f"A child of {ids[parent]!r} has the keys {list(node)[:8]}, but no id or name."
            )
        is_below = parent >= 0 and ids[parent]  # a nameless top only wraps the roots
        if is_below and stated not in (ids[parent], labels[parent]) and stated in own_ids:
            raise ValueError(
                f"{name or id!r} lies within {ids[parent]!r}, but names {stated!r} as its parent. "
                "Correct either; or, if the file has several lists, save that of the hierarchy."
            )
        paths.append(f"{paths[parent]} > {name or id}" if is_below else name or id)
        require_size(size := size + len(paths[-1]))
        ids.append(id or (name if counts[name] == 1 else paths[-1]))
        cells = {key: as_cell(value) for key, value in node.items() if not _CHILDREN.fullmatch(key)}
        diagram.nodes.extend([(ids[-1], cells | {"label": name})] if ids[-1] else [])
        diagram.nested.extend([(ids[-1], ids[parent])] if is_below else [])
    return diagram


def _doubt_other_lists(nodes: list[Entry], as_is: bool) -> None:
    lists = ((k, v) for node in nodes for k, v in node.items() if isinstance(v, list) and v)
    keys = {key for key, entries in lists if is_node(entries[0]) and not _CHILDREN.fullmatch(key)}
    if unread := sorted(key for key in keys if roles_of(key).isdisjoint(_OF_NODE)):
        doubt(
            f"The objects under {some(unread)} may be nodes too, and would be left out. To read "
            "them, call that key children.",
            as_is,
        )


def _other_id_keys(nodes: list[Entry], labels: list[str]) -> list[str]:
    """Those like category_id, if they tell the nodes apart as an owner_id would not."""
    keys = [key.casefold() for key in nodes[-1] if _ID_KEY.fullmatch(key)] if nodes else []
    pairs = {k: {(field(n, [k]), t) for n, t in zip(nodes, labels, strict=True)} for k in keys}
    return [key for key in keys if len(dict(pairs[key])) == len(pairs[key])]


def _walk(roots: list[Any]) -> Iterator[tuple[Entry, int]]:
    """Each node, before its children, with the place of its parent."""
    stack, place = [(root, -1) for root in reversed(roots)], 0
    while stack:
        node, parent = stack.pop()
        if isinstance(node, list):
            stack += [(entry, parent) for entry in reversed(node)]
        elif node is not None:
            node = node if isinstance(node, dict) else {"name": as_cell(node)}
            yield node, parent
            stack += [(child, place) for child in reversed(children_of(node))]
            require_nodes(place := place + 1)


def as_cell(value: Any) -> str:
    if isinstance(value, dict):  # a parent may be given whole
        return field(value, IDS + NAMES)
    if isinstance(value, list):
        texts = [as_cell(entry) for entry in value if not isinstance(entry, list)]
        return json.dumps(texts, ensure_ascii=False) if texts else ""
    return "" if value is None or value != value else str(value).strip()
