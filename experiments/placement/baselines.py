"""The plainest ways to choose a parent from text."""

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from rown_geoopt._arrays import Array, Indices
from rown_geoopt.placement.evidence import Evidence
from rown_geoopt.placement.lists import as_matrix, largest, rows_of
from rown_geoopt.placement.terms import Words


def first_choices(evidence: Evidence, words: list[Words], vectors: Array) -> dict[str, Indices]:
    """The node that each baseline names for each term."""
    tfidf = TfidfVectorizer(sublinear_tf=True, dtype=np.float32)
    known = tfidf.fit_transform(some.text for some in evidence.words)
    asked = tfidf.transform(some.text for some in words)
    parts = []
    for start in range(0, len(words), 256):
        rows = slice(start, start + 256)
        cosines = vectors[rows, 0] @ evidence.vectors[:, 0].T
        shared = (asked[rows] @ known.T).toarray()
        parts.append([cosines.argmax(1), _vote(evidence, cosines), _vote(evidence, shared)])
    return dict(zip(("nearest", "vote", "tfidf"), np.concatenate(parts, 1), strict=True))


def _vote(evidence: Evidence, similarity: Array) -> Indices:
    """Each of the 50 nearest nodes votes for its parents, the nearer the louder."""
    values, nodes = largest(similarity, 50)
    weights = np.exp((values - values[:, :1]) / 0.1).ravel()
    votes = as_matrix(rows_of(nodes), similarity.shape[1], weights) @ evidence.parents
    return votes.toarray().argmax(1)
