"""From a user's names to rows of a table, and to the best among rows."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from torch import Tensor

from .._arrays import Array, Indices
from ..distributions.members import Members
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
    last = min(top, len(values)) - 1
    places = np.flatnonzero(values <= np.partition(values, last)[last])
    return places[np.argsort(values[places], kind="stable")[:top]]


def contenders(members: Members, point: Tensor, top: int) -> Indices:
    """The rows that may be nearest by `Space.joint_height`, which is quick but loses digits."""
    space, x = members.space, members.space.spatial(point)
    leads = space.joint_height(space.height(members.means).numpy(), space.height(x).item())
    rough, error = leads - members.means.numpy() @ x.numpy(), 1e-12 * leads
    worst = smallest(rough + error, top + 1)[-1]
    return np.flatnonzero(rough - error <= rough[worst] + error[worst])
