"""Fit the judge to the hierarchy's own nodes, each left out of its own evidence."""

import itertools
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from .._arrays import Array, Indices
from .._kernels.threads import side_by_side
from . import calibration, ranker
from .encoder import Progress, key_of
from .evidence import Evidence, Found, Terms
from .examples import Examples
from .judge import BATCH, Judge, in_batches, unrelated
from .lists import pick
from .ranker import Cases

_SIEVE_EXAMPLES = 3000


class Lessons(NamedTuple):
    """The shortlist of each example, and which nodes on it are true parents."""

    nodes: Indices
    cases: Cases
    truth: Tensor
    defined: Array
    folds: Indices
    """Member i of the ranker does not see fold i."""

    def unseen_scores(self, judge: Judge, rows: Indices) -> Tensor:
        """Each example's scores from the member of the ranker that has not seen it."""
        scores = ranker.scores_of(judge.ranker, self.cases.take(rows))
        return scores[self.folds[rows], np.arange(len(rows))]


def learn(
    evidence: Evidence, examples: Examples, random: np.random.Generator, progress: Progress
) -> tuple[Judge, Lessons]:
    """Train the sieve on the first examples and the ranker on all; calibrate on unseen ones."""
    size, members = len(examples.own), _n_members(len(examples.own))
    first = min(size, _SIEVE_EXAMPLES)
    early = list(_gathered(evidence, examples, range(first), progress))
    judge = Judge(members, early[0][1].features.shape[2], int(random.integers(2**63)))
    _train_sieve(judge, evidence, early, random)

    def lesson(terms: Terms, found: Found) -> tuple[Tensor, ...]:
        nodes, cases = judge.shortlist(evidence, found)
        truth = _truth(evidence, terms, nodes, cases.valid)
        return torch.from_numpy(nodes), *cases, truth, torch.from_numpy(terms.defined)

    # Filled in place: parts kept between the batches' large arrays would fragment the heap.
    tables = [part.new_empty(size, *part.shape[1:]) for part in lesson(*early[0])]
    rest = _gathered(evidence, examples, range(first, size), progress)
    done = 0
    for terms, found in itertools.chain(early, rest):
        for table, part in zip(tables, lesson(terms, found), strict=True):
            table[done : done + len(part)] = part
        done += len(terms.own)
    nodes, *tensors, truth, defined = tables
    folds = _folds(evidence, max(5, size // 3000))[np.maximum(examples.own, 0)]
    folds[examples.own < 0] = -1
    lessons = Lessons(nodes.numpy(), Cases(*tensors), truth, defined.numpy(), folds)
    rows = [np.flatnonzero(folds != member) for member in range(members)]
    ranker.train(
        judge.ranker, lessons.cases, truth, rows, 5, random, lambda *n: progress("training", *n)
    )
    if len(unseen := np.flatnonzero(examples.typical & (folds < members))):
        scores = lessons.unseen_scores(judge, unseen)
        judge.calibration = calibration.fit(scores, truth[unseen], lessons.defined[unseen])
    return judge, lessons


def _n_members(n_examples: int) -> int:
    """An ensemble helps where examples are few, and costs little there."""
    return int(np.clip(20_000 // n_examples, 1, 5))


def _gathered(
    evidence: Evidence, examples: Examples, rows: range, progress: Progress
) -> Iterator[tuple[Terms, Found]]:
    """Two batches at a time, since SciPy's part takes one thread. More would take much memory."""

    def gather(terms: Terms) -> tuple[Terms, Found]:
        found = evidence.gather(terms)
        return terms, found._replace(features=torch.from_numpy(found.features).half().numpy())

    for start in rows[:: 2 * BATCH]:
        stop = min(start + 2 * BATCH, rows.stop)
        batches = in_batches(examples.terms(evidence, slice(start, stop)))
        yield from side_by_side(*(partial(gather, terms) for terms in batches))
        progress("gathering evidence", stop, len(examples.own))


def _train_sieve(
    judge: Judge, evidence: Evidence, early: list[tuple[Terms, Found]], random: np.random.Generator
) -> None:
    cases = Cases(*map(torch.cat, zip(*(unrelated(found) for _, found in early), strict=True)))
    truth = [_truth(evidence, t, found.nodes, torch.from_numpy(found.valid)) for t, found in early]
    rows = [np.arange(len(cases.valid))]
    ranker.train(judge.sieve, cases, torch.cat(truth), rows, 3, random, lambda *_: None)


def _truth(evidence: Evidence, terms: Terms, nodes: Indices, valid: Tensor) -> Tensor:
    links = pick(evidence.parents[terms.own], nodes) * (terms.own >= 0)[:, None]
    return torch.from_numpy(links > 0) & valid


def _folds(evidence: Evidence, count: int) -> Indices:
    """By the nodes' texts and not by the seed, so that a tuning can resume without one."""
    keys = np.array([key_of(words.text) for words in evidence.words])
    return np.unique(keys, return_inverse=True)[1] % count
