"""The probability that a term belongs in the hierarchy at all.

The ranker sees only terms that do, so a node's name in a term convinces it. Here a logistic
regression learns to tell the hierarchy's own nodes from impostors, and scales the ranker's
probabilities. It never changes their order.
"""

import numpy as np
from scipy import special

from .._arrays import Array
from . import impostors
from .encoder import Encoder, Progress
from .evidence import Evidence, Terms
from .examples import small_nodes
from .index import TRAITS
from .judge import Judge, Verdict, in_batches
from .tokens import Tokens

_MOST_NODES, _N_IMPOSTORS = 1500, (100, 1000)
"""For terms with a definition, and again for those without: the least and the most impostors."""
_VECTOR_SCALE, _INVERSE_PENALTY = 10.0, 0.3
_PRIOR_LOG_ODDS = 2.0, 0.5
"""That a term belongs, without and with a definition. A name alone is weaker evidence against."""


def fit(
    evidence: Evidence,
    encoder: Encoder,
    judge: Judge,
    random: np.random.Generator,
    progress: Progress,
) -> Array | None:
    """The weights and the bias: a row for terms without a definition, and one for those with one.

    None, if WordNet has too few nouns that are foreign to the hierarchy.
    """

    def table(terms: Terms) -> Array:
        parts = (_describe(evidence, t, judge.weigh(evidence, t)) for t in in_batches(terms))
        return np.concatenate(list(parts))

    nodes = random.permutation(small_nodes(evidence.hierarchy))[:_MOST_NODES]
    defined = np.array([node for node in nodes if evidence.words[node].definition], np.int64)
    kinds = [evidence.of_nodes(nodes, bare=True)]
    kinds += [evidence.of_nodes(defined)] if 4 * len(defined) >= len(nodes) else []
    rows = []
    for genuine, prior in zip(kinds, _PRIOR_LOG_ODDS, strict=False):
        places = random.integers(
            len(genuine.own), size=np.clip(5 * len(genuine.own), *_N_IMPOSTORS)
        )
        if not (words := impostors.invent(evidence, [genuine.words[i] for i in places], random)):
            return None
        true, false = table(genuine), table(Terms.new(words, encoder.of_terms(words)))
        rows.append(_regress(true, false, 2 * evidence.vectors.shape[2], prior))
        progress("learning from impostors", len(rows), len(kinds))
    return np.stack([rows[0], rows[-1]])


def chances(weights: Array, evidence: Evidence, terms: Terms, verdict: Verdict) -> Array:
    """That each term belongs."""
    rows = weights[terms.defined.astype(int)]
    return special.expit((_describe(evidence, terms, verdict) * rows[:, :-1]).sum(1) + rows[:, -1])


def _describe(evidence: Evidence, terms: Terms, verdict: Verdict) -> Array:
    """Of each term: its two vectors, the evidence for its likely parents, and its words' rarity."""
    shares = verdict.scores[:, :-1].softmax(1).unsqueeze(2)
    mean = (
        (shares * verdict.cases.features).sum(1).numpy()[:, : -len(TRAITS)]
    )  # not the term's form
    bag, novelty = evidence.index.lexicon.words, []
    for words, own in zip(terms.words, terms.own, strict=True):
        tokens = Tokens.of(words)
        name, text = (
            np.array([bag.counts[bag.numbers.get(w, -1)] - (own >= 0) for w in some] or [1]).clip(0)
            for some in (tokens.names[0], tokens.definition)
        )
        unseen = [np.mean(counts == 0) for counts in (name, text, text[:4])]
        counts = name[0], name[-1], text[0], text[:2][-1], text[:3].min()
        novelty.append([*unseen, np.log1p(text).mean(), *np.log1p(counts)])
    whole, named = terms.vectors[:, 0], terms.vectors[:, 1]
    return np.column_stack([whole, whole - named, mean, novelty])


def _regress(true: Array, false: Array, n_vector_columns: int, prior: float) -> Array:
    """Weights for the columns as they are, and last the bias."""
    from sklearn.linear_model import LogisticRegression

    table = np.concatenate([true, false])
    centre, gain = table.mean(0), 1 / np.maximum(table.std(0), 0.05)
    gain[:n_vector_columns] = _VECTOR_SCALE
    model = LogisticRegression(class_weight="balanced", max_iter=2000, tol=1e-3)
    # Weights stand for the argument C, which scikit-learn 1.10 renames.
    is_true = np.arange(len(table)) < len(true)
    model.fit((table - centre) * gain, is_true, np.full(len(table), _INVERSE_PENALTY))
    weights = model.coef_[0] * gain
    return np.append(weights, model.intercept_[0] + prior - weights @ centre)
