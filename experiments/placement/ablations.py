"""What the hyperbolic model and the RoWN head add. Each function gives first choices, as rows."""

from collections.abc import Iterator

import numpy as np
import torch
from scipy import sparse

import rown_geoopt as rg
from rown_geoopt._arrays import Indices
from rown_geoopt.placement import examples, ranker, tuning
from rown_geoopt.placement.evidence import Evidence, Found, Terms
from rown_geoopt.placement.judge import Judge, Verdict, in_batches
from rown_geoopt.placement.learning import Lessons, learn
from rown_geoopt.placement.lists import largest
from rown_geoopt.placement.terms import Words

from .sets import Split


def batches_of(placer: rg.TermPlacer, split: Split) -> Iterator[Terms]:
    words = [Words.of(*term) for term in split.terms]
    return in_batches(Terms.new(words, placer._encoder.of_terms(words)))


def _learn_again(
    placer: rg.TermPlacer, evidence: Evidence
) -> tuple[examples.Examples, Judge, Lessons]:
    random = np.random.default_rng(placer.random_state)
    chosen = examples.choose(evidence, placer._encoder, random)
    return chosen, *learn(evidence, chosen, random, lambda *_: None)


def _best(verdict: Verdict, scores: torch.Tensor) -> Indices:
    places = scores.masked_fill(~verdict.cases.valid, ranker.UNLIKELY).argmax(1)
    return verdict.nodes[np.arange(len(places)), places.numpy()]


def geometry(placer: rg.TermPlacer, batches: Iterator[Terms]) -> dict[str, Indices]:
    """The same fit with the model as further evidence, which the placer otherwise does not use."""
    evidence = WithGeometry(placer._evidence, placer.model_)
    _, judge, _ = _learn_again(placer, evidence)
    verdicts = (judge.weigh(evidence, terms) for terms in batches)
    return {"with_geometry": np.concatenate([_best(v, v.scores[:, :-1]) for v in verdicts])}


def heads(placer: rg.TermPlacer, batches: Iterator[Terms]) -> dict[str, Indices]:
    """Three opinions of a tuned placer alone, and their blend fitted anew without the RoWN's."""
    evidence, tuned = placer._evidence, placer._tuned
    assert tuned is not None
    chosen, judge, lessons = _learn_again(placer, evidence)
    rows, scores = (
        tuning.held_out(chosen, lessons),
        ranker.scores_of(judge.ranker, lessons.cases)[0],
    )
    opinions, verdict = tuning.held_opinions(tuned, evidence, chosen, lessons, rows, scores)
    opinions[..., 1] = 0
    blends = dict(zip(("frozen", "rown_alone", "cosine_alone"), torch.eye(5), strict=False))
    blends["without_rown"] = tuning.fit_trust(opinions, verdict, lessons.truth[rows])
    parts = []
    for terms in batches:
        verdict = judge.weigh(evidence, terms)
        opinions = tuned.opinions(evidence, terms, verdict)
        parts.append([_best(verdict, opinions @ trust) for trust in blends.values()])
    return dict(zip(blends, np.concatenate(parts, 1), strict=True))


class WithGeometry(Evidence):
    """Adds a candidate's radius, and its distances in the model to the ten nearest texts."""

    def __init__(self, plain: Evidence, model: rg.HierarchyEmbedding) -> None:
        vars(self).update(vars(plain))
        self._loc = model.loc_.detach()

    def gather(self, terms: Terms, wanted: sparse.csr_array | None = None) -> Found:
        found = super().gather(terms, wanted)
        cosines = terms.vectors[:, 0] @ self.vectors[:, 0].T
        cosines[self.hidden_by(terms).nonzero()] = -1
        values, nearest = map(torch.from_numpy, largest(cosines, 10))
        weights = (values.double() / 0.05).softmax(1).unsqueeze(1)
        candidates, others = self._loc[torch.from_numpy(found.nodes)], self._loc[nearest]
        products = 2 * candidates[..., :1] @ others[..., :1].mT - candidates @ others.mT
        distances = products.clamp(min=1).acosh()
        columns = [
            (weights * distances).sum(2),
            (weights * (-distances).exp()).sum(2).log(),
            distances[..., 0],
            candidates[..., 0].acosh(),
        ]
        more = torch.stack(columns, 2).float().numpy()
        return found._replace(features=np.concatenate([found.features, more], 2))
