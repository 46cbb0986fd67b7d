"""Link prediction under the protocol of Ganea et al. (2018). See docs/links.md."""

import numbers
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.metrics import precision_recall_curve

from ..._arguments import require_integer
from ..._arrays import Array, Indices, Ragged
from ...hierarchy import Hierarchy
from ...hierarchy.arrays import reduction
from ..base import Embedding
from .divergences import Divergences

_HELD_OUT = 20  # one pair in this many, for validation and again for the test
_NEGATIVES_PER_END = 5
_FOR_A_THRESHOLD, _RIVALS = 50, 30  # nodes, and the best false ancestors of each


@dataclass(frozen=True)
class LinkPrediction:
    """How well `HierarchyEmbedding.is_a` tells the test pairs from their negatives."""

    f1: float
    precision: float
    recall: float
    threshold: float
    """A higher score predicts a link. It was chosen on the validation pairs."""
    validation_f1: float
    """The F1 that the threshold gave on the validation pairs."""
    n_positives: int
    """The true pairs of the test."""
    n_negatives: int
    """The false ones."""


class Pairs(NamedTuple):
    """Node numbers of shape ``(n_pairs, 2)``, the child first."""

    positives: Indices
    negatives: Indices


class LinkSplit:
    """Hide some of a hierarchy's (node, ancestor) pairs, to see whether a model predicts them.

    A sole root is dropped, as the ancestor of everything. The edges that no others imply are
    always given. Of the other pairs, 5% are for validation and 5% for the test.

    Parameters
    ----------
    hierarchy
        The whole truth.
    given
        The share of the other pairs to train on, from 0 to 0.9.
    random_state
        The seed of the split. It alone decides the held-out pairs, whatever ``given`` is.

    Attributes
    ----------
    train : Hierarchy
        Its edges are the given pairs.
    validation, test
        Each has ``positives`` and ``negatives``: pairs of the node numbers of ``train``. A positive
        gets five negatives with a random child, and five with a random ancestor.

    Examples
    --------
    >>> from rown_geoopt import HierarchyEmbedding
    >>> split = LinkSplit(Hierarchy.from_edges((i, i // 2) for i in range(2, 512)), given=0.5)
    >>> model = HierarchyEmbedding(objective="links", random_state=0).fit(split.train)
    >>> split.evaluate(model).f1 > 0.8
    True
    """

    train: Hierarchy
    validation: Pairs
    test: Pairs

    def __init__(self, hierarchy: Hierarchy, given: float = 0.1, random_state: int = 0) -> None:
        if not isinstance(given, numbers.Real) or not 0 <= given <= 0.9:
            raise ValueError(f"given must be a share from 0 to 0.9, as 0.25; got {given!r}.")
        require_integer("random_state", random_state, least=0)
        truth, random = _without_root(hierarchy), np.random.default_rng(random_state)
        size, closure = len(truth), truth.closure
        pairs = np.column_stack([closure.owners, closure.values])
        basic = reduction(truth.edges, truth.depth, closure)
        implied = random.permutation(pairs[~np.isin(pairs @ [size, 1], basic @ [size, 1])])
        n_held = len(implied) // _HELD_OUT
        if not n_held:
            raise _too_shallow(len(implied))
        validation, test, rest = np.split(implied, [n_held, 2 * n_held])
        self.validation = Pairs(validation, _corrupt(validation, pairs, size, random))
        self.test = Pairs(test, _corrupt(test, pairs, size, random))
        edges = np.concatenate([basic, rest[: int(given * len(implied))]])
        self.train = truth._with_edges(edges)

    def evaluate(self, model: Embedding) -> LinkPrediction:
        """Choose the threshold by F1 on the validation pairs, and apply it to the test."""
        fitted, train = model.nodes_, self.train
        is_ours = fitted.names == train.names and np.array_equal(fitted.edges, train.edges)
        if not is_ours or model._fitted_with.get("objective") != "links":
            raise ValueError(
                "The model may have seen the hidden pairs. Fit one with objective='links' to this "
                "split's train; the other objectives take the closure of its edges."
            )

        threshold, validation_f1 = _best_threshold(*map(model._is_a.of, self.validation))
        positives, negatives = map(model._is_a.of, self.test)
        hits, alarms = int((positives > threshold).sum()), int((negatives > threshold).sum())
        return LinkPrediction(
            f1=2 * hits / (hits + alarms + len(positives)),
            precision=hits / max(hits + alarms, 1),
            recall=hits / len(positives),
            threshold=threshold,
            validation_f1=validation_f1,
            n_positives=len(positives),
            n_negatives=len(negatives),
        )


def own_threshold(hierarchy: Hierarchy, is_a: Divergences) -> float:
    """The score that tells some nodes' ancestors from all other nodes with the best F1."""
    inner = np.random.default_rng(0).permutation(np.flatnonzero(hierarchy.depth))
    true, false = [], []
    for node in inner[:_FOR_A_THRESHOLD]:
        pairs = np.column_stack(np.broadcast_arrays(node, np.arange(len(hierarchy))))
        above = hierarchy.closure.row(node)
        others = np.delete(pairs, [node, *above], axis=0)
        true.append(is_a.of(pairs[above]))
        false.append(is_a.of(others[is_a.best(others, _RIVALS)]))
    positives = np.concatenate(true)
    return max(_best_threshold(positives, np.concatenate(false))[0], float(positives.min()))


def _too_shallow(n_pairs: int) -> ValueError:
    return ValueError(
        f"Link prediction needs at least {_HELD_OUT} pairs of a node and an ancestor that is "
        f"neither its parent nor the sole root, but this hierarchy has {n_pairs}. Use a deeper one."
    )


def _without_root(hierarchy: Hierarchy) -> Hierarchy:
    if len(hierarchy.roots) > 1:
        return hierarchy
    if hierarchy.depth.max() < 2:
        raise _too_shallow(0)
    return hierarchy._part(np.flatnonzero(hierarchy.depth))


def _corrupt(positives: Indices, truth: Indices, size: int, random: np.random.Generator) -> Indices:
    """Pairs outside ``truth`` that share the child, or the ancestor, with a positive."""
    children, ancestors = positives.repeat(_NEGATIVES_PER_END, axis=0).T
    new_ancestor = _draw_outside(children, truth, size, random)
    new_child = _draw_outside(ancestors, truth[:, ::-1], size, random)[:, ::-1]
    return np.concatenate([new_ancestor, new_child])


def _draw_outside(ends: Indices, pairs: Indices, size: int, random: np.random.Generator) -> Indices:
    """For each end, a uniform pair (end, other) of two nodes outside ``pairs``, if there is one."""
    selves = np.arange(size).repeat(2).reshape(size, 2)
    keys = np.sort(np.concatenate([pairs, selves]) @ [size, 1])
    taken = Ragged.from_pairs(keys // size, keys, size)
    ends = ends[taken.lengths[ends] < size]
    ranks = random.integers(size - taken.lengths[ends])
    # Less its place in its row, a taken partner's number is that of the free ones before it.
    free_before = keys - (np.arange(len(keys)) - taken.offsets[taken.owners])
    skipped = np.searchsorted(free_before, ends * size + ranks, "right") - taken.offsets[ends]
    return np.column_stack([ends, ranks + skipped])


def _best_threshold(positives: Array, negatives: Array) -> tuple[float, float]:
    """The threshold with the best F1, midway between two scores, and that F1."""
    scores = np.append(positives, negatives)
    precision, recall, least = precision_recall_curve(
        np.arange(len(scores)) < len(positives), scores
    )
    f1 = 2 * precision * recall / np.maximum(precision + recall, 1e-300)
    best = f1.argmax()
    return float(least[best - 1 : best + 1].mean() if best else -np.inf), float(f1[best])
