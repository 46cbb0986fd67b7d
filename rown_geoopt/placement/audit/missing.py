"""Parents that a node lacks, learned by spoiling the hierarchy's own links and mending them."""

from typing import NamedTuple

import numpy as np
import torch

from ..._arrays import Array, Indices
from .. import ranker
from ..encoder import Progress
from ..judge import BATCH, Judge, unrelated
from ..lists import pick
from ..ranker import Cases, Sieve
from .surroundings import Matrix, Surroundings, Walks, marks, members

EXAMPLES = {"intact": 1200, "second": 1000, "lifted": 800, "moved": 600, "astray": 600, "cut": 200}
"""The most of each kind. One link of a node is hidden, and the node keeps nothing for it
(``second``, or ``cut`` if it was the only one) or gets a grandparent (``lifted``), an uncle
(``moved``) or the parent of a similar text (``astray``). A tree has all kinds but ``second``."""
_FLOOR = -16.0
"""The log-probability of a candidate that is not on the placer's shortlist."""


class Candidates(NamedTuple):
    """The same number for each node."""

    nodes: Indices
    cases: Cases
    """Valid where the candidate is no ancestor or descendant."""
    chances: Array
    """That it is the parent, from the node's text alone."""


def describe(around: Surroundings, judge: Judge, own: Indices, given: Matrix) -> Candidates:
    """Candidates for nodes that are taken to have the ``given`` parents."""
    evidence, walks = around.evidence, Walks(around, own, given)
    found = evidence.gather(evidence.of_nodes(own), walks.nearest() + given)
    nodes, whole = found.nodes, unrelated(found)
    rough = ranker.scores_of(judge.sieve, whole)[0].log_softmax(1)[:, :-1].clamp(min=-20).numpy()
    short, cases = judge.shortlist(evidence, found, given)
    logs = ranker.scores_of(judge.ranker, cases).mean(0).log_softmax(1)[:, :-1].numpy()
    fine = np.where(nodes[:, :, None] == short[:, None], logs[:, None], _FLOOR).max(2)
    is_open = found.valid & (pick(walks.above, nodes) == 0)

    def best(scores: Array, among: Array) -> Array:
        return np.where(among, scores, _FLOOR).max(1, keepdims=True)

    columns = [fine, fine - best(fine, is_open), rough, rough - best(rough, is_open)]
    columns += [best(fine, pick(given, nodes) > 0), np.log1p(given.sum(1))[:, None]]
    columns += walks.columns(nodes)
    features = torch.from_numpy(np.stack(np.broadcast_arrays(*columns), 2, dtype=np.float32))
    cases = whole._replace(features=features, valid=torch.from_numpy(is_open))
    return Candidates(nodes, cases, np.exp(fine))


def learn(
    around: Surroundings, judge: Judge, random: np.random.Generator, progress: Progress
) -> Sieve:
    """A network that points to the hidden parent, or to none where a node is intact."""
    examples = [pair for kind in EXAMPLES for pair in _examples(around, kind, random)]
    own, parts = np.array([node for node, _ in examples]), []
    given = marks((parents for _, parents in examples), len(around.evidence.words))
    for start in range(0, len(own), BATCH):
        rows = slice(start, start + BATCH)
        nodes, cases, _ = describe(around, judge, own[rows], given[rows])
        is_parent = torch.from_numpy(pick(around.evidence.parents[own[rows]], nodes) > 0)
        parts.append((*cases, is_parent & cases.valid))
        progress("hiding links", min(rows.stop, len(own)), len(own))
    *tensors, truth = map(torch.cat, zip(*parts, strict=True))
    generator = torch.Generator().manual_seed(int(random.integers(2**63)))
    network, lessons = Sieve(tensors[0].shape[2], generator), [np.arange(len(own))]
    ranker.train(network, Cases(*tensors), truth, lessons, 8, random, lambda *_: None)
    return network


def scores(network: Sieve, candidates: Candidates) -> Array:
    """They sum to 1 with the score of the node's lacking nothing."""
    return ranker.scores_of(network, candidates.cases)[0].double().softmax(1)[:, :-1].numpy()


def _examples(
    around: Surroundings, kind: str, random: np.random.Generator
) -> list[tuple[int, list[int]]]:
    """Nodes, each with the parents that it is given in place of its own."""
    parents, examples = around.evidence.parents, []
    for node in random.permutation(np.flatnonzero(np.diff(parents.indptr))).tolist():
        kept = members(parents, node)
        hidden = kept.pop(random.integers(len(kept)))
        if kind in ("second", "cut"):
            if bool(kept) == (kind == "second"):
                examples.append((node, kept))
        elif others := _stand_ins(around, kind, node, hidden):
            examples.append((node, [*kept, others[random.integers(len(others))]]))
        if len(examples) == EXAMPLES[kind]:
            break
    return examples


def _stand_ins(around: Surroundings, kind: str, node: int, parent: int) -> list[int]:
    parents, texts = around.evidence.parents, around.evidence.vectors[:, 0]
    if kind in ("intact", "lifted"):
        return [parent] if kind == "intact" else members(parents, parent)
    if kind == "moved":
        others = [u for above in members(parents, parent) for u in members(around.children, above)]
    else:
        alike = np.argsort(-(texts @ texts[node]))[:20].tolist()
        others = [above for other in alike for above in members(parents, other)]
    related = {*members(around.evidence.lineage, node), *members(around.evidence.subtrees, node)}
    return [u for u in others if u not in related and members(around.children, u)]
