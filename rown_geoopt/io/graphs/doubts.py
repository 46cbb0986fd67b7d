"""The one check after every reading: what a person would doubt at a glance."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..messages import ShapeWarning, option, quote, some, warn, warn_as
from .ids import Ids

_HEADING = re.compile(
    r"(?i)(child|parent|node|source|target|category|term|class)?[ _-]?"
    r"(id|name|code|label|title|key)?\d?"
    r"|from|to|src|dst|children|parents|hyponym|hypernym|(sub|super)(class|category)"
)
_TOTAL = re.compile(
    r"(?i)(grand |sub-? ?)?(totals?|sum|summe|gesamt|totale|totaal|итого|всего|合計|合计)"
    r"( rows| count| items)?:?( \(?\d+\)?)?|(.+) total"
)
_NO_NAME = re.compile(r"\s*|#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!)")
NO_PARENT = re.compile(r"(?i)(0|-1)([.,]0+)?|-|null|none|na|n/a|nan|\\n")
_REFORMATTED = re.compile(
    r"\d([.,]\d+)?E\+\d\d|\d{4}-\d\d-\d\d 00:00:00"
    r"|\d\d?-(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
)
AS_GRAPH = "To embed a network as it is, use Graph and GraphEmbedding (rown embed --graph)."
_TYPED = 100_000  # a longer list was not typed, or kept in a spreadsheet


class Account(NamedTuple):
    """What a reader knows of its edges, and the fixes that it offers."""

    turn: str | None = "Check which way its links point."
    """How to turn the edges over; None if the user has said which way they point."""
    choose: str = "Check that it holds the links that you meant."
    """How to take other links for the edges."""
    unlisted: Sequence[object] = ()
    """The parents that should have an entry of their own, and have none."""
    is_table: bool = False


OF_TABLE = Account(
    None,
    f"To read other columns, set {option('child_column')} and {option('parent_column')}, or "
    f"{option('format')} to paths, codes or outline.",
    is_table=True,
)


class _Shape:
    def __init__(self, size: int, edges: NDArray[np.int64]) -> None:
        keys = np.sort(edges @ [size, 1])
        self.child, self.parent = np.divmod(keys[np.diff(keys, prepend=-1) > 0], size)
        self.n_parents = np.bincount(self.child, minlength=size)
        self.n_children = np.bincount(self.parent, minlength=size)
        is_child, is_parent = self.n_parents > 0, self.n_children > 0
        self.n_roots = int(np.sum(is_parent & ~is_child))
        self.n_leaves = int(np.sum(is_child & ~is_parent))
        self.n_inner = int(np.sum(is_child & is_parent))
        self.n_alone = size - self.n_roots - self.n_leaves - self.n_inner

    @property
    def is_dense(self) -> bool:
        return 2 * len(self.child) >= 3 * len(self.n_parents) and not self._is_closure

    @property
    def _is_closure(self) -> bool:
        """There, whichever way up, each node has an edge straight to a root."""
        to_roots = self.child[self.n_parents[self.parent] == 0]
        from_leaves = self.parent[self.n_children[self.child] == 0]
        return any(
            np.array_equal(np.bincount(reached, minlength=len(degree)) > 0, degree > 0)
            for reached, degree in [(to_roots, self.n_parents), (from_leaves, self.n_children)]
        )

    @property
    def is_network(self) -> bool:
        """Edges that point anywhere leave many roots, and many nodes with several parents."""
        fewer, more = sorted([self.n_roots, self.n_leaves])
        n_forks = min(np.sum(self.n_parents > 1), np.sum(self.n_children > 1))
        if fewer < 4 or 7 * n_forks < len(self.n_parents) or self._is_closure:
            return False
        return (10 if self.is_dense else 4) * fewer >= more

    @property
    def is_upside_down(self) -> bool:
        is_clear = 2 * self.n_roots >= 3 * self.n_leaves or self.n_children.max() == 1
        return bool(self.n_roots > self.n_leaves and is_clear and not self.is_network)

    @property
    def is_flat(self) -> bool:
        """A few categories of many items are a hierarchy; parents of one child each are not."""
        return self.n_roots >= 3 and 2 * self.n_roots > self.n_leaves + 9 * self.n_inner

    def __str__(self) -> str:
        leaves = "1 leaf" if self.n_leaves == 1 else f"{self.n_leaves:,} leaves"
        return f"it has {self.n_roots:,} roots and {leaves}"


def upside_down(size: int, edges: NDArray[np.int64]) -> str:
    """Why the edges seem to point from parent to child; empty if they do not."""
    shape = _Shape(size, edges)
    return f"The hierarchy looks upside down: {shape}." if shape.is_upside_down else ""


def voice_doubts(
    names: Sequence[object],
    edges: NDArray[np.int64],
    labels: Sequence[str | None],
    account: Account,
) -> None:
    shape = _Shape(len(names), edges)
    if doubt := _of_shape(shape, account):
        warn_as(ShapeWarning, doubt)
    if unlisted := [name for name in account.unlisted if not NO_PARENT.fullmatch(str(name))]:
        warn_as(
            ShapeWarning,
            f"Parents that match no id were read as roots: {some(unlisted)}. Correct them, or give "
            f"each an entry of its own. {account.choose}",
        )
    tops = np.flatnonzero(shape.n_parents == 0).tolist()
    roots = [names[i] for i in tops if labels[i] in (None, str(names[i]))]  # that nothing describes
    for root in map(str, roots):
        if _NO_NAME.fullmatch(root) or (NO_PARENT.fullmatch(root) and root in account.unlisted):
            warn(
                f"The parent {quote(root)} has no row of its own, and was read as a root's name. "
                "If it means no parent, leave those cells empty."
            )
    mention_lookalikes(roots, names)
    for doubt in _of_headers(names, shape) if account.is_table or len(edges) > 1 else []:
        warn(doubt)
    if account.is_table and len(names) <= _TYPED:
        for doubt in _of_cells(list(map(str, names)), labels, shape):
            warn(doubt)


def _of_shape(shape: _Shape, account: Account) -> str:
    size = len(shape.n_parents)
    if shape.is_network:
        return (
            f"It looks like an undirected network, not a hierarchy: {shape}, and "
            f"{np.sum(shape.n_parents > 1):,} of its {size:,} nodes have several parents. "
            f"{AS_GRAPH} {account.choose}"
        )
    if shape.is_upside_down:
        also, or_else = ", or like an undirected network", f" {AS_GRAPH}"
        doubt = f"The hierarchy looks upside down{also * shape.is_dense}: {shape}."
        return f"{doubt} {account.turn}{or_else * shape.is_dense}" if account.turn else ""
    if shape.is_flat:
        return f"The hierarchy looks flat: {shape}, and hardly a level between. {account.choose}"
    if shape.n_alone >= 10 and 2 * shape.n_alone > size:
        return (
            f"The hierarchy looks flat: {shape.n_alone:,} of its {size:,} nodes have neither "
            f"parent nor child. {account.choose}"
        )
    return ""


def _of_headers(names: Sequence[object], shape: _Shape) -> Iterator[str]:
    """A header that was read as an edge touches no other."""
    degree = shape.n_parents + shape.n_children
    is_apart = (degree[shape.child] == 1) & (degree[shape.parent] == 1)
    for child, parent in zip(shape.child[is_apart], shape.parent[is_apart], strict=True):
        pair = [str(names[child]), str(names[parent])]
        if all(len(name) > 1 and _HEADING.fullmatch(name.strip("\ufeff ")) for name in pair):
            yield (
                f"{quote(pair[0])} and {quote(pair[1])} look like a header, but were read as "
                "nodes. If they are one, leave that row out."
            )


def _of_cells(names: list[str], labels: Sequence[str | None], shape: _Shape) -> Iterator[str]:
    """What a spreadsheet adds to a table, or makes of its ids."""
    texts = [label or name for name, label in zip(names, labels, strict=True)]
    known = set(texts)
    totals = [
        found[0]
        for node in np.flatnonzero(shape.n_children <= (shape.n_parents == 0))
        if (found := _TOTAL.fullmatch(texts[node]) or _TOTAL.fullmatch(names[node]))
        and (found[5] is None or found[5] in known)
    ]
    if totals:
        yield f"A node looks like a row of totals: {some(totals)}. If it is, delete that row."
    if changed := list(filter(_REFORMATTED.fullmatch, names)):
        yield (
            f"A spreadsheet may have made rounded numbers or dates of ids: {some(changed)}. If so, "
            "format their columns as text, and enter them again."
        )


def mention_lookalikes(suspects: Iterable[object], names: Sequence[object]) -> None:
    """Warn if a suspect is another name but for case, spaces, Unicode's forms or a number's."""
    if len(names) > _TYPED:
        return
    suspects = list(suspects)
    by_look = {_look(name): name for name in suspects}
    pairs = [(name, other) for name in names if (other := by_look.get(_look(name), name)) != name]
    others = Ids(set(map(str, names)).difference(map(str, suspects)))
    pairs += [(same, name) for name in suspects if (same := others.match(str(name)))]
    for pair in pairs[:1]:
        first, second = (quote(name) if isinstance(name, str) else name for name in pair)
        warn(f"{first} and {second} were read as two nodes. If they are one, spell them alike.")


def _look(name: object) -> str:
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split()).removesuffix(".")
