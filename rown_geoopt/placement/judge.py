"""From evidence to scores and probabilities."""

from collections.abc import Iterator
from typing import NamedTuple

import torch
from scipy import sparse
from torch import Tensor

from .._arrays import Array, Indices
from . import calibration, ranker
from .evidence import Evidence, Found, Terms
from .lists import pick
from .ranker import SHORTLIST, Cases, Reranker, Sieve

BATCH = 256


class Verdict(NamedTuple):
    """The shortlist of each term, in no order."""

    nodes: Indices
    cases: Cases
    scores: Tensor
    """One for each of the nodes, and a last one for none of them."""


class Judge(torch.nn.Module):
    """The sieve, the ranker, and the calibration for terms without and with a definition."""

    calibration: Tensor

    def __init__(self, members: int, n_features: int, seed: int = 0) -> None:
        super().__init__()
        generator = torch.Generator().manual_seed(seed)
        self.sieve = Sieve(n_features, generator)
        self.ranker = Reranker(members, n_features, generator)
        self.register_buffer("calibration", torch.zeros(2, 3, dtype=torch.float32))

    def shortlist(
        self, evidence: Evidence, found: Found, wanted: sparse.csr_array | None = None
    ) -> tuple[Indices, Cases]:
        cases = unrelated(found)
        scores = ranker.scores_of(self.sieve, cases)[0, :, :-1]
        if wanted is not None:
            scores += 1e3 * torch.from_numpy(pick(wanted, found.nodes) != 0)
        best = scores.topk(min(SHORTLIST, scores.shape[1])).indices
        rows = torch.arange(len(best)).unsqueeze(1)
        nodes = pick(found.nodes, best.numpy())
        relations = torch.from_numpy(evidence.relations(nodes))
        return nodes, Cases(cases.features[rows, best], cases.valid[rows, best], relations)

    def weigh(
        self, evidence: Evidence, terms: Terms, wanted: sparse.csr_array | None = None
    ) -> Verdict:
        """Score a batch. The ``wanted`` nodes of each term are on its shortlist, if it has room."""
        nodes, cases = self.shortlist(evidence, evidence.gather(terms, wanted), wanted)
        return Verdict(nodes, cases, ranker.scores_of(self.ranker, cases).mean(0))

    def probabilities(self, terms: Terms, scores: Tensor) -> Array:
        """Of each node on the shortlist; 0 where a place is only filled up."""
        return calibration.apply(self.calibration, scores, terms.defined)


def in_batches(terms: Terms) -> Iterator[Terms]:
    for start in range(0, len(terms.words), BATCH):
        rows = slice(start, start + BATCH)
        yield Terms(terms.words[rows], terms.vectors[rows], terms.own[rows], terms.hidden[rows])


def unrelated(found: Found) -> Cases:
    """All the candidates, for the sieve, which does not ask how they are related."""
    valid = torch.from_numpy(found.valid)
    return Cases(torch.from_numpy(found.features).half(), valid, valid[:, :0])
