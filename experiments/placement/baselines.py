"""The plainest ways to choose a parent from text."""

from collections.abc import Iterator

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

import rown_geoopt as rg
from rown_geoopt._arrays import Array, Indices
from rown_geoopt.placement.evidence import Evidence, Terms
from rown_geoopt.placement.lists import as_matrix, largest, rows_of


def first_choices(placer: rg.TermPlacer, batches: Iterator[Terms]) -> dict[str, Indices]:
    """The node that each baseline names for each term, from the placer's texts and vectors."""
    evidence, tfidf = placer._evidence, TfidfVectorizer(sublinear_tf=True, dtype=np.float32)
    known, parts = tfidf.fit_transform(some.text for some in evidence.words).T.tocsr(), []
    for terms in batches:
        cosines = terms.vectors[:, 0] @ evidence.vectors[:, 0].T
        shared = (tfidf.transform(some.text for some in terms.words) @ known).toarray()
        parts.append([cosines.argmax(1), _vote(evidence, cosines), _vote(evidence, shared)])
    return dict(zip(("nearest", "vote", "tfidf"), np.concatenate(parts, 1), strict=True))


def _vote(evidence: Evidence, similarity: Array) -> Indices:
    """Each of the 50 nearest nodes votes for its parents, the nearer the louder."""
    values, nodes = largest(similarity, 50)
    weights = np.exp((values - values[:, :1]) / 0.1).ravel()
    votes = as_matrix(rows_of(nodes), similarity.shape[1], weights) @ evidence.parents
    return votes.toarray().argmax(1)
