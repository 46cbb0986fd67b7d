"""What a corpus and a user say of pairs of words: that one is a kind of the other, or is not."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from .._arrays import Array, Indices
from ..embedding.lookups import is_many
from ..hierarchy import Hierarchy
from ..io.messages import option, some, warn
from .corpus import Corpus
from .grammar import learn_grammar
from .patterns import N_FORMS, Matcher, Pattern
from .sources import Report
from .vocabulary import Vocabulary

KnownPairs = Hierarchy | Iterable[Sequence[str]]

_PAIRS_A_WORD = 50
_KNOWN_WEIGHT = 3.0


class Evidence(NamedTuple):
    """Its matrices have a row for the narrower word and a column for the broader, as singulars."""

    support: sparse.csr_array
    """The mentions in patterns, of which a reliable one counts as 1, and the known pairs."""
    against: sparse.csr_array
    """How often the two are siblings, as in "cats and dogs", or a part and its whole."""
    singulars: Indices

    def refusal(self, has_known_pairs: bool) -> str:
        """Why it is too little to answer is-a questions; empty if it is enough."""
        least = 10 if has_known_pairs else max(10, len(self.singulars) // 20)
        if self.support.nnz >= least:
            return ""
        return (
            f"This model answers no is-a questions: it has evidence of {self.support.nnz:,} is-a "
            f"pairs, and needs at least {least:,}. Fit it with more text, with "
            f"{option('patterns')} in the text's language, or with {option('known_pairs')}."
        )

    def odds(self) -> tuple[Indices, Array]:
        """The pairs' sorted keys, and the log-ratio of their mentions for and against."""
        pro, contra = 10 * self.support, 10 * self.support.T + self.against
        odds = (pro.log1p() - contra.log1p()).sorted_indices().tocoo()
        n = len(self.singulars)
        return np.append(odds.row.astype(np.int64) * n + odds.col, n * n), np.pad(odds.data, (0, 1))


class _Tally:
    """Counts of integer keys. It forgets the rarest, so that it does not grow with the text."""

    def __init__(self, most: int) -> None:
        self.keys, self.counts, self._most = np.zeros(0, np.int64), np.zeros(0), most

    def add(self, keys: Indices) -> None:
        keys = np.concatenate([self.keys, np.sort(keys)])
        order = np.argsort(keys, kind="stable")  # which merges two sorted runs quickly
        firsts = np.flatnonzero(np.diff(keys[order], prepend=-1))
        counts = np.pad(self.counts, (0, len(keys) - len(self.counts)), constant_values=1)
        self.keys, self.counts = keys[order[firsts]], np.add.reduceat(counts[order], firsts)
        if len(self.keys) > self._most:
            kept = self.counts > np.median(self.counts)
            self.keys, self.counts = self.keys[kept], self.counts[kept]


def gather(
    corpus: Corpus,
    words: Vocabulary,
    patterns: Sequence[Pattern],
    known: Hierarchy | list[Sequence[str]],
    report: Report,
) -> Evidence:
    """``known`` is the result of `as_known`."""
    given = (_of_hierarchy if isinstance(known, Hierarchy) else _of_pairs)(known, words).tocoo()
    if len(known) and not given.nnz:
        raise ValueError(
            f"No pair of {option('known_pairs')} has two of the corpus's common words."
        )
    grammar, n, n_kinds = learn_grammar(corpus), len(corpus.words), N_FORMS * max(len(patterns), 1)
    matcher, done = Matcher(corpus, grammar, patterns), 0
    singular_of = np.where(corpus.rows < 0, -1, grammar.singulars[corpus.rows])
    mentions, others = (_Tally(max(_PAIRS_A_WORD * n, 10**6)) for _ in range(2))
    for part in corpus.parts():
        tokens = part[grammar.tags.view(np.uint8)[part] != ord('"')]
        x, y, pattern, form = matcher.mentions(tokens).T
        pairs = _keys(singular_of[tokens[x]], singular_of[tokens[y]], n)
        mentions.add((pairs * n_kinds + pattern * N_FORMS + form)[pairs >= 0])
        x, y = _siblings_and_parts(grammar.tags[tokens].view(np.uint8))
        pairs = _keys(singular_of[tokens[x]], singular_of[tokens[y]], n)
        others.add(pairs[pairs >= 0])
        report(done := done + len(part), corpus.size)
    pairs, kinds = np.divmod(mentions.keys, n_kinds)
    found = _matrix(pairs, mentions.counts * _reliabilities(pairs, kinds), n).power(0.7)
    pairs = _keys(grammar.singulars[given.row], grammar.singulars[given.col], n)
    given = _matrix(pairs[pairs >= 0], _KNOWN_WEIGHT * given.data[pairs >= 0], n)
    against = _matrix(others.keys, others.counts, n)
    return Evidence(found + given, against - against * (given > 0), grammar.singulars)


def _keys(x: Indices, y: Indices, n: int) -> Indices:
    """One integer for each pair; -1 if a word is unknown, or if the two are the same."""
    return np.where((x >= 0) & (y >= 0) & (x != y), x * n + y, -1)


def _matrix(keys: Indices, values: Array, n: int) -> sparse.csr_array:
    return sparse.csr_array((values.astype(np.float32), np.divmod(keys, n)), shape=(n, n))


def _siblings_and_parts(tags: Array) -> tuple[Indices, Indices]:
    """The places of X and Y in "X and Y", "Y and X", "X, Y", "Y, X" and "X of the Y"."""
    places = np.flatnonzero(tags != ord("d"))
    is_content, link = np.isin(tags[places], list(b"npukmC"), kind="table"), tags[places[1:-1]]
    starts = np.flatnonzero(is_content[:-2] & is_content[2:] & ~is_content[1:-1])
    # In "cats and other animals" and "a kind of animal", the link says the opposite.
    is_list = np.isin(link[starts], list(b"&,")) & (np.diff(places)[starts + 1] == 1)
    is_part = (link[starts] == ord("o")) & (tags[places[starts]] != ord("k"))
    lists, either = starts[is_list], starts[is_list | is_part]
    return places[np.r_[either, lists + 2]], places[np.r_[either + 2, lists]]


def _reliabilities(pairs: Indices, kinds: Indices) -> Array:
    """Of each mention, by the share of its pattern and form that another pattern confirms.

    So a user's own patterns are weighed too. Where little is confirmed, all count alike.
    """
    if not len(pairs):
        return np.zeros(0)
    firsts = np.flatnonzero(np.diff(pairs, prepend=-1))
    lengths, patterns = np.diff(firsts, append=len(pairs)), kinds // N_FORMS
    is_confirmed = np.repeat(patterns[firsts] != patterns[firsts + lengths - 1], lengths)
    prior = (is_confirmed.sum() + 1) / (len(pairs) + 1)
    shares = ((np.bincount(kinds, is_confirmed) + 20 * prior) / (np.bincount(kinds) + 20))[kinds]
    return np.minimum(shares / np.quantile(shares, 0.9), 1) ** 3


def as_known(known: KnownPairs | None) -> Hierarchy | list[Sequence[str]]:
    """Refuse what holds no pairs of words, before the corpus is read."""
    if isinstance(known, Hierarchy):
        return known
    pairs: list[Any] = [] if known is None else list(known) if is_many(known) else [known]
    for pair in pairs:
        if not is_many(pair) or [isinstance(word, str) for word in pair] != [True, True]:
            raise ValueError(
                f"known_pairs takes (narrower, broader) pairs or a Hierarchy, but got {pair!r}."
            )
    return pairs


def _of_pairs(pairs: Any, words: Vocabulary) -> sparse.csr_array:
    if unknown := sorted({word for pair in pairs for word in pair if words.find(word) < 0}):
        warn(f"The known pairs of {some(unknown)} are left out, since the corpus has too few.")
    x, y = np.array([list(map(words.find, pair)) for pair in pairs], np.int64).reshape(-1, 2).T
    keys = np.setdiff1d(_keys(x, y, len(words)), -1)
    return _matrix(keys, np.ones(len(keys)), len(words))


def _of_hierarchy(hierarchy: Any, words: Vocabulary) -> sparse.csr_array:
    """A node goes by its label and synonyms. A far ancestor, or one sense of many, counts less."""
    texts = zip(hierarchy.labels, hierarchy.synonyms, strict=True)
    spellings = ((t, i) for i, (label, more) in enumerate(texts) for t in (label, *more))
    found = {(max(map(words.find, (t, t.replace(" ", "_")))), i) for t, i in spellings}
    rows, nodes = np.array(sorted(p for p in found if p[0] >= 0), np.int64).reshape(-1, 2).T
    shares = np.bincount(rows)[rows] ** -0.5
    senses = sparse.csr_array((shares, (rows, nodes)), shape=(len(words), len(hierarchy)))
    reached, total = senses, 0 * senses
    parents = sparse.csr_array(hierarchy.to_matrix() > 0)
    for distance in range(8):
        reached = reached @ parents
        total += 0.7**distance * reached
    return total @ senses.T
