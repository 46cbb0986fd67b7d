"""What a graph says of its nodes besides their names: labels, definitions, synonyms and more."""

import contextlib
import itertools
import json
import math
import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from typing import Any

from ..io.messages import warn

Words = Mapping[str, list[Any]]
"""Lists by row, under the names of `Graph`'s properties. A list of blanks is left out."""

BLANKS: dict[str, Any] = {
    "definitions": "",
    "synonyms": (),
    "related_synonyms": (),
    "former_ids": (),
    "relations": (),
}
_ATTRIBUTES = {"definitions": "definition", "synonyms": "synonyms", "former_ids": "former_ids"}


def fill_labels(names: Sequence[object], labels: Sequence[str | None] | None) -> list[str]:
    if labels is None:
        return list(map(str, names))
    if len(labels) != len(names):
        raise ValueError(
            f"There are {len(labels):,} labels for {len(names):,} names; give one for each node, "
            "or None where the name will do."
        )
    pairs = zip(names, labels, strict=True)
    return [str(name if label is None or label == "" else label) for name, label in pairs]


def collect(names: Sequence[object], **columns: Iterable[Any] | None) -> Words:
    """Check and copy the lists that a user gave."""
    for kind in columns.keys() - BLANKS.keys():
        raise TypeError(f"There is no argument {kind!r}. A node may have {', '.join(BLANKS)}.")
    checked = {
        kind: check(kind, column, names) for kind, column in columns.items() if column is not None
    }
    return {kind: column for kind, column in checked.items() if any(column)}


def check(kind: str, column: Iterable[Any], names: Sequence[object]) -> list[Any]:
    """A string for each node or, of synonyms and former ids, a tuple of them."""
    if isinstance(column, str | Mapping) or not isinstance(column, Iterable):
        raise ValueError(
            f"{kind} must be a list with an entry for each node, got {reprlib.repr(column)}. "
            "Hierarchy.from_edges takes a dict by name."
        )
    values = list(column)
    if len(values) != len(names):
        raise ValueError(
            f"There are {len(values):,} {kind} for {len(names):,} names; give an entry for each "
            "node, or None where it has none."
        )
    if kind == "relations":
        return [tuple((str(how), str(other)) for how, other in links or ()) for links in values]
    is_list = BLANKS.get(kind) == ()
    if not is_list and _are(values, str):
        return values
    if is_list and _are(values, tuple, list) and _are(itertools.chain(*values), str):
        return [tuple(texts if all(texts) else filter(None, texts)) for texts in values]
    convert: Callable[[Any], Any] = _as_texts if is_list else _as_text
    for row, value in enumerate(values):
        try:
            values[row] = convert(value)
        except TypeError:
            raise ValueError(
                f"{kind} has {reprlib.repr(value)} for the node {names[row]!r}, but takes a string"
                f"{' or a list of strings' * is_list} for each node, or None."
            ) from None
    return values


def _are(values: Iterable[object], *types: type) -> bool:
    return set(map(type, values)) <= set(types)


def _as_text(value: object) -> str:
    is_nan = isinstance(value, float) and math.isnan(value)
    if value is None or is_nan or type(value).__name__ == "NAType":  # pandas' empty cells
        return ""
    if not isinstance(value, str):
        raise TypeError
    return str(value)


def _as_texts(value: object) -> tuple[str, ...]:
    if isinstance(value, str | Mapping) or not isinstance(value, Iterable):
        value = [value]
    texts = filter(None, map(_as_text, value))
    return tuple(sorted(texts) if isinstance(value, Set) else texts)


def by_row(kind: str, by_name: Any, numbers: Mapping[Any, int]) -> list[Any] | None:
    """The values of a dict by name, in the order of the nodes."""
    if by_name is None:
        return None
    if not hasattr(by_name, "items"):
        raise ValueError(f"{kind} must be a dict by node name, got {reprlib.repr(by_name)}.")
    column = [BLANKS.get(kind, "")] * len(numbers)
    for name, value in by_name.items():
        if name not in numbers:
            alike = [other for other in numbers if str(other) == str(name)]
            fix = f"Did you mean {alike[0]!r}?" if alike else "Remove it, or list it in nodes."
            raise ValueError(f"{kind} has the key {name!r}, which no edge names. {fix}")
        column[numbers[name]] = value
    return check(kind, column, list(numbers))


def take(words: Words, rows: Sequence[int]) -> dict[str, list[Any]]:
    return {kind: [column[row] for row in rows] for kind, column in words.items()}


def retarget(relations: list[Any], names: Mapping[str, object]) -> list[Any]:
    """Each node's relations, led to the new ``names`` of their targets. The others are dropped."""
    return [
        tuple(dict.fromkeys((how, str(names[other])) for how, other in links if other in names))
        for links in relations
    ]


def to_attributes(words: Words, row: int) -> dict[str, str]:
    """A node's words for networkx, whose writers take no lists: those become JSON."""
    return {
        _ATTRIBUTES[kind]: value
        if isinstance(value, str)
        else json.dumps(value, ensure_ascii=False)
        for kind, column in words.items()
        if kind in _ATTRIBUTES and (value := column[row])
    }


def from_attributes(nodes: Mapping[Any, Mapping[str, Any]]) -> dict[str, list[Any]]:
    """The words of a networkx graph's nodes. Its attributes may have another use, so none fails."""
    words = {}
    for kind, key in _ATTRIBUTES.items():
        if any(key in data for data in nodes.values()):
            values = [data.get(key) for data in nodes.values()]
            try:
                column = values if kind == "definitions" else map(_from_json, values)
                words[kind] = check(kind, column, list(nodes))
            except ValueError as error:
                warn(f"The attribute {key!r} was left out: {error}")
    return words


def _from_json(value: object) -> object:
    if isinstance(value, str) and value.startswith(('["', "[]")):
        with contextlib.suppress(ValueError):
            return json.loads(value)
    return value
