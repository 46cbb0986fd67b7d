"""From a user's names and points to the rows of a table."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from .._arrays import Array, Indices
from ..hierarchy import Name
from ..hierarchy.nodes import Nodes

Ranked = list[tuple[Name, float]]


def rows_of(nodes: Nodes, name: Any) -> Indices:
    """An array without axes for one name, and with one axis for several."""
    index = nodes.index
    return np.array(list(map(index, name)) if is_many(name) else index(name), dtype=np.int64)


def rows_of_pairs(
    nodes: Nodes, pairs: Iterable[Sequence[Name]], method: str, above: str, below: str = "child"
) -> Indices:
    """Shape ``(n, 2)``. The error names the ``method``, and what it calls the two ends."""
    rows = []
    for pair in pairs:
        if not is_many(pair) or len(pair) != 2:
            raise ValueError(
                f"{method} takes ({below}, {above}) pairs, but got {pair!r}. For one pair, write "
                f"{method}([({below}, {above})])."
            )
        rows.append([nodes.index(end) for end in pair])
    return np.array(rows, dtype=np.int64).reshape(-1, 2)


def is_many(name: object) -> bool:
    return isinstance(name, Iterable) and not isinstance(name, str)


def smallest(values: Array, top: int) -> Indices:
    """The places of the ``top`` least values, ascending; of equal ones, the first."""
    if top >= len(values):
        return np.argsort(values, kind="stable")
    places = np.flatnonzero(values <= np.partition(values, top - 1)[top - 1])
    return places[np.argsort(values[places], kind="stable")[:top]]
