"""What a model would lose by following a release, and which of its nodes need not move."""

import numpy as np

from .._arrays import Array, Indices
from ..hierarchy import Hierarchy
from ..hierarchy.changes import Change
from ..hierarchy.names import describe, one_line
from ..io.messages import option

_HANDFUL = 5


def require_overlap(old: Hierarchy, new: Hierarchy, rows: Indices) -> None:
    """``rows``, here and below, has the old row of each node of ``new``, or -1."""
    if (rows < 0).all():
        raise ValueError(
            f"The release has none of the model's nodes: its names are like {new.names[0]!r}, and "
            f"the model's like {old.names[0]!r}. For another hierarchy, fit anew."
        )


def require_no_loss(old: Hierarchy, new: Hierarchy, rows: Indices, undone: list[Change]) -> None:
    """Refuse a release that seems partial or misread, or that takes back the user's changes."""
    losses = [f"drop {loss}" for loss in _losses(old, new, rows)]
    fix = "Give the whole release, with all its columns; to add nodes and keep all, use extend."
    if undone:
        shown = "; ".join(map(str, undone[:_HANDFUL])) + "; and more" * (len(undone) > _HANDFUL)
        fix = fix if losses else "Make them in the release too: `rown export --hierarchy` has them."
        losses.append(f"undo {len(undone):,} of your own changes: {shown}")
    if losses:
        listed = "".join(f"\n  {one_line(loss)}" for loss in losses)
        raise ValueError(
            f"The model was left as it was, since this release would:{listed}\n{fix} If you mean "
            f"it, set {option('force')}."
        )


def _losses(old: Hierarchy, new: Hierarchy, rows: Indices) -> list[str]:
    """In words, each kind of thing of which the release lacks too many."""
    to_new = np.full(len(old), -1)
    to_new[rows[rows >= 0]] = np.flatnonzero(rows >= 0)
    ends, closure, is_gone = to_new[old.edges], new.closure, to_new < 0
    holds = np.isin(ends @ [len(new), 1], closure.owners * len(new) + closure.values)
    is_cut = ~holds | (ends < 0).any(1)
    # For each kind: the old nodes that have one, those that lose it, and what counts as too many
    # even within a handful.
    kinds = {
        "nodes": (len(old), np.flatnonzero(is_gone), len(old) // 2 + 1),
        "links": (len(ends), old.edges[is_cut, 0], len(ends) + 1),
    }
    had, has = _with_words(old), _with_words(new)
    has["labels"] |= np.array(new.labels, dtype=object) == np.array(old.labels, dtype=object)[rows]
    for kind, mask in had.items():
        lost = np.flatnonzero(mask & (is_gone | ~has[kind][to_new]))
        kinds[kind] = int(mask.sum()), lost, max(int(mask.sum()), 2)
    return [
        f"{len(lost):,} of the {total:,} {kind}, such as {'that of ' * (kind != 'nodes')}"
        + describe(old.names[lost[0]], old.labels[lost[0]])
        for kind, (total, lost, fatal) in kinds.items()
        if len(lost) > max(_HANDFUL, total / 10) or len(lost) >= fatal
    ]


def _with_words(hierarchy: Hierarchy) -> dict[str, Array]:
    """For each kind of text, which nodes have any."""
    labelled = map(str.__ne__, hierarchy.labels, map(str, hierarchy))
    columns = {
        "labels": labelled,
        "definitions": hierarchy.definitions,
        "lists of synonyms": hierarchy.synonyms,
    }
    return {kind: np.array(list(map(bool, column))) for kind, column in columns.items()}


def same_ancestors(old: Hierarchy, new: Hierarchy, rows: Indices) -> Array:
    """For each node of ``new``, whether it has an old row, and just the ancestors that it had."""
    before, after = old.closure, new.closure
    pairs = rows[after.owners] * len(old) + rows[after.values]
    is_kept = np.isin(pairs, before.owners * len(old) + before.values) & (rows[after.values] >= 0)
    n_kept = np.bincount(after.owners, is_kept, len(new))
    return (rows >= 0) & (n_kept == after.lengths) & (n_kept == before.lengths[rows])
