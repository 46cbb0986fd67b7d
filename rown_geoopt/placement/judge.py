"""From evidence to probabilities, and how that is learned from the hierarchy's own nodes."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from scipy import sparse
from torch import Tensor

from .._arrays import Array, Indices
from . import calibration, examples, ranker
from .encoder import Encoder, Progress
from .evidence import Evidence, Found, Terms
from .lists import pick
from .ranker import SHORTLIST, Cases, Ranker, Sieve

BATCH = 256
_SIEVE_EXAMPLES = 3000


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
        self.ranker = Ranker(members, n_features, generator)
        self.register_buffer("calibration", torch.zeros(2, 3, dtype=torch.float32))

    def shortlist(
        self, evidence: Evidence, found: Found, wanted: sparse.csr_array | None = None
    ) -> tuple[Indices, Cases]:
        cases = _unrelated(found)
        scores = ranker.scores_of(self.sieve, cases)[0, :, :-1]
        if wanted is not None:
            scores += 1e3 * torch.from_numpy(pick(wanted, found.nodes) != 0)
        best = scores.topk(min(SHORTLIST, scores.shape[1])).indices
        rows = torch.arange(len(best)).unsqueeze(1)
        nodes = pick(found.nodes, best.numpy())
        relations = torch.from_numpy(evidence.relations(nodes))
        return nodes, Cases(cases.features[rows, best], cases.valid[rows, best], relations)

    def weigh(
        self,
        evidence: Evidence,
        terms: Terms,
        wanted: sparse.csr_array | None = None,
        barred: sparse.csr_array | None = None,
    ) -> Verdict:
        """Score a batch. The matrices have a row a term and a column a node.

        What is ``wanted`` is on the shortlist, as far as that has room; what is ``barred`` is not.
        """
        nodes, cases = self.shortlist(evidence, evidence.gather(terms, wanted, barred), wanted)
        return Verdict(nodes, cases, ranker.scores_of(self.ranker, cases).mean(0))

    def probabilities(self, terms: Terms, scores: Tensor) -> Array:
        """Of each node on the shortlist; 0 where a place is only filled up."""
        settings = self.calibration[_defined(terms).long()]
        return calibration.probabilities(scores.double(), settings.double()).numpy()


def _defined(terms: Terms) -> Tensor:
    return torch.tensor([bool(words.definition) for words in terms.words])


def _unrelated(found: Found) -> Cases:
    valid = torch.from_numpy(found.valid)
    return Cases(torch.from_numpy(found.features).half(), valid, valid[:, :0])


def _truth(evidence: Evidence, terms: Terms, nodes: Indices, valid: Tensor) -> Tensor:
    links = pick(evidence.parents[terms.own], nodes) * (terms.own >= 0)[:, None]
    return torch.from_numpy(links > 0) & valid


def learn(
    evidence: Evidence, encoder: Encoder, random: np.random.Generator, progress: Progress
) -> Judge:
    """Train on nodes that are each left out of their own evidence; calibrate on unseen ones."""
    plan = examples.choose(evidence, encoder, random)
    size, members = len(plan.own), int(np.clip(12_000 // len(plan.own), 1, 5))

    def gathered(start: int, end: int) -> Iterator[tuple[Terms, Found]]:
        for first in range(start, end, BATCH):
            terms = plan.terms(evidence, slice(first, min(first + BATCH, end)))
            yield terms, evidence.gather(terms)
            progress("gathering evidence", first + len(terms.own), size)

    early = list(gathered(0, min(size, _SIEVE_EXAMPLES)))
    judge = Judge(members, early[0][1].features.shape[2], int(random.integers(2**63)))
    cases = Cases(*map(torch.cat, zip(*(_unrelated(found) for _, found in early), strict=True)))
    truth = [_truth(evidence, t, found.nodes, torch.from_numpy(found.valid)) for t, found in early]
    rows = [np.arange(len(cases.valid))]
    ranker.train(judge.sieve, cases, torch.cat(truth), rows, 3, random, lambda *_: None)

    def lesson(terms: Terms, found: Found) -> tuple[Tensor, ...]:
        nodes, cases = judge.shortlist(evidence, found)
        return *cases, _truth(evidence, terms, nodes, cases.valid), _defined(terms)

    parts = [lesson(*pair) for pair in early]
    del early, cases
    parts += [lesson(*pair) for pair in gathered(len(rows[0]), size)]
    *tensors, right, defined = map(torch.cat, zip(*parts, strict=True))
    del parts
    cases = Cases(*tensors)
    folds = random.permutation(len(evidence.words) + 1)[plan.own] % max(5, size // 3000)
    rows = [np.flatnonzero(folds != member) for member in range(members)]
    ranker.train(
        judge.ranker, cases, right, rows, 6, random, lambda *done: progress("training", *done)
    )
    unseen = np.flatnonzero((folds < members) & plan.typical)
    if len(unseen):
        scores = ranker.scores_of(judge.ranker, cases.take(torch.from_numpy(unseen)))
        scores, right = scores[folds[unseen], np.arange(len(unseen))], right[unseen]
        for kind in range(2):
            alike = defined[unseen] == kind
            alike |= ~alike.any()
            judge.calibration[kind] = calibration.calibrate(scores[alike], right[alike])
    return judge
