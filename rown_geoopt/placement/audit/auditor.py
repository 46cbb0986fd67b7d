"""The audit of one hierarchy."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch

from ..._arrays import Array, Indices
from ...hierarchy import Name
from ..encoder import Progress, silent
from ..evidence import Evidence
from ..judge import BATCH, Judge
from ..lists import pick
from ..ranker import Sieve
from ..review.records import DOUBTFUL, DUPLICATE, MISSING, SHARED_DEFINITION, Finding
from . import doubts, duplicates, missing, reasons
from .surroundings import Surroundings, members

Pair = tuple[int, int]
_LEAST_SCORE = 0.3
"""That of a parent which is suggested."""
_MOST_DOUBTED = 0.03
"""The highest probability that a doubtful link may have."""
_SHARE_OF_LIKENESS = 0.25
"""In the order of the doubtful links. At its full weight, sound links of loosely worded branches
come first."""


class _Lead(NamedTuple):
    """A parent to suggest for a node."""

    node: int
    parent: int
    score: float
    chance: float
    """From the node's text alone."""


class _Suspect(NamedTuple):
    """A link with a low probability, and what might take its place."""

    parent: int
    chance: float
    better: _Lead


class Auditor:
    """Asks a fitted judge about the nodes that the hierarchy already has."""

    def __init__(self, evidence: Evidence, judge: Judge, seed: int | None) -> None:
        self.evidence, self._judge, self._seed = evidence, judge, seed
        self._around, self._names = Surroundings(evidence), evidence.hierarchy.names
        self._network: Sieve | None = None

    @cached_property
    def _likeness(self) -> doubts.Likeness:
        return doubts.Likeness(self._around)

    def missing(self, nodes: Indices, progress: Progress) -> tuple[missing.Candidates, Array]:
        """The candidates of a batch of nodes, and their scores."""
        if self._network is None:
            random = np.random.default_rng(self._seed)
            self._network = missing.learn(self._around, self._judge, random, progress)
        found = missing.describe(self._around, self._judge, nodes, self.evidence.parents[nodes])
        # A part is no kind of its whole, however alike their texts are.
        is_free = torch.from_numpy(pick(self._around.related[nodes], found.nodes) == 0)
        found = found._replace(cases=found.cases._replace(valid=found.cases.valid & is_free))
        return found, missing.scores(self._network, found)

    def ranked(self, name: Name) -> list[tuple[Name, float]]:
        """The parents that one node may lack, with their scores, the best first."""
        found, [scores] = self.missing(np.array([self.evidence.hierarchy.index(name)]), silent)
        places = sorted(np.flatnonzero(found.cases.valid[0]), key=lambda place: -scores[place])
        return [(self._names[found.nodes[0, place]], float(scores[place])) for place in places]

    def plausibility(self, pairs: Indices) -> Array:
        chances = doubts.chances(self._around, self._judge, pairs)
        is_cycle = self.evidence.lineage[pairs[:, 1], pairs[:, 0]] > 0
        return doubts.plausibility(chances, self._likeness.support(pairs)) * ~is_cycle

    def findings(self, top: int, progress: Progress) -> list[Finding]:
        """Up to ``top`` of each kind. What a doubtful link suggests is not listed as missing."""
        leads, suspects, nearest = self._survey(progress)
        doubtful = self._doubtful(suspects, top, progress)
        listed = {(finding.node, finding.suggested) for finding in doubtful}
        leads = [a for a in leads if (self._names[a.node], self._names[a.parent]) not in listed]
        leads.sort(key=lambda lead: -lead.score)
        twins = sorted(duplicates.find(self._around, nearest), key=lambda twin: -twin.score)
        found = [*map(self._lacking, leads[:top]), *doubtful]
        for kind in DUPLICATE, SHARED_DEFINITION:
            found += [twin for twin in twins if twin.kind == kind][:top]
        return found

    def _survey(self, progress: Progress) -> tuple[list[_Lead], list[_Suspect], list[Pair]]:
        """One pass over the nodes, which also notes the texts that are most like each."""
        size, texts = len(self._names), self.evidence.vectors[:, 0]
        leads, suspects, nearest = [], [], []
        for own in np.split(np.arange(size), range(BATCH, size, BATCH)):
            found, table = self.missing(own, progress)
            rows = zip(own.tolist(), found.nodes, table, found.chances, strict=True)
            for node, others, scores, chances in rows:
                best = scores.argmax()
                lead = _Lead(node, int(others[best]), scores[best], chances[best])
                is_sound = lead.score >= _LEAST_SCORE and not self._is_upside_down(lead)
                leads += [lead] * bool(is_sound)
                by_node = dict(zip(others.tolist(), chances.tolist(), strict=True))
                suspects += self._suspects(node, by_node, lead if is_sound else None)
                alike = others[np.argsort(-(texts[others] @ texts[node]))[:3]].tolist()
                nearest += [(node, other) for other in alike if other != node]
            progress("auditing", int(own[-1]) + 1, size)
        return leads, suspects, nearest

    def _is_upside_down(self, lead: _Lead) -> bool:
        """Whether the parent's name is the node's with more words, and so the narrower one."""
        own, other = (set(members(self._around.names, node)) for node in lead[:2])
        return own < other

    def _suspects(self, node: int, chances: dict[int, float], lead: _Lead | None) -> list[_Suspect]:
        """The better parent is the lead, unless that is narrower; or else another parent."""
        held = [(chances.get(up, 0.0), up) for up in members(self.evidence.parents, node)]
        suspects = []
        for chance, parent in held:
            if chance > _MOST_DOUBTED:
                continue
            if lead is None:
                if (best := max(held))[0] > 0.5:
                    suspects.append(_Suspect(parent, chance, _Lead(node, best[1], 0.0, best[0])))
            elif parent not in members(self.evidence.closure, lead.parent):
                suspects.append(_Suspect(parent, chance, lead))
        return suspects

    def _lacking(self, lead: _Lead) -> Finding:
        node, parent, score, chance = lead
        words = [
            reasons.present_parents(self._around, node),
            f"Its text gives {reasons.label(self._around, parent)} a probability of {chance:.2f}.",
            *reasons.for_parent(self._around, node, parent),
        ]
        names = self._names[node], None, self._names[parent]
        return Finding(MISSING, float(score), *names, " ".join(words), float(chance))

    def _doubtful(self, suspects: list[_Suspect], top: int, progress: Progress) -> list[Finding]:
        """Judge the suspects one link at a time, the weakest first, until enough fail."""
        if not suspects:
            return []
        pairs = np.array([(one.better.node, one.parent) for one in suspects])
        support, found = _SHARE_OF_LIKENESS * self._likeness.support(pairs), []
        rough = doubts.plausibility(np.array([one.chance for one in suspects]), support)
        for rows in np.split(np.argsort(rough, kind="stable"), range(BATCH, len(pairs), BATCH)):
            chances = doubts.chances(self._around, self._judge, pairs[rows])
            scores = 1 - doubts.plausibility(chances, support[rows])
            for row, chance, score in zip(rows, chances, scores, strict=True):
                if chance <= _MOST_DOUBTED:
                    found.append(self._doubt(suspects[row]._replace(chance=chance), score))
            progress("judging doubtful links", min(len(found), top), top)
            if len(found) >= top:
                break
        return sorted(found, key=lambda finding: -finding.score)[:top]

    def _doubt(self, suspect: _Suspect, score: float) -> Finding:
        node, better, _, chance = suspect.better
        old, new = (reasons.label(self._around, other) for other in (suspect.parent, better))
        words = [
            f"With the link left out, its text gives {old} a probability of {suspect.chance:.3f}, "
            f"and {new} one of {chance:.2f}.",
            *reasons.for_parent(self._around, node, better),
        ]
        names = self._names[node], self._names[suspect.parent], self._names[better]
        chances = float(chance), float(suspect.chance)
        return Finding(DOUBTFUL, float(score), *names, " ".join(words), *chances)
