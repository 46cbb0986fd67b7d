"""What the letters say: shared words, names that a term mentions, and words that foretell a parent.

Nothing here needs to know the language. Which words are common, and which stand beside a parent's
name, is counted in the hierarchy itself.
"""

import functools
import re
import unicodedata
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from .._arrays import Array, Indices, Ragged, offsets_of
from .lists import as_matrix, looked_up, numbered, reduce
from .terms import Words

_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Thai, Lao, kana and Han: a word a letter
_TOKEN = re.compile(rf"[{_UNSPACED}]|(?:(?![{_UNSPACED}])[\w\u0300-\u036f\u0900-\u0dff])+|[,;:.(&]")
_MARKS = frozenset(",;:.(&")
_DEFINITION_WORDS = 40
_LEAST_SHARE = 0.01
"""A parent that has less than this share of a cue's nodes is not foretold by it."""

Phrase = tuple[str, ...]


@functools.lru_cache(maxsize=2**17)
def _stem(word: str) -> str:
    """Without the commonest plural endings of European languages."""
    if len(word) > 3 and word[-1] == "s" and word[-2] != "s":
        word = word[:-1]
    if len(word) > 3 and word[-1] == "e":
        word = word[:-1]
    return word[:-1] + "i" if len(word) > 3 and word[-1] == "y" else word


def _stems(text: str) -> Phrase:
    return tuple(map(_stem, _TOKEN.findall(unicodedata.normalize("NFKC", text).casefold())))


class Tokens(NamedTuple):
    """The stems of a term's words. The definition keeps its punctuation."""

    names: list[Phrase]
    definition: Phrase

    @classmethod
    def of(cls, words: Words) -> "Tokens":
        names = [tuple(s for s in _stems(name) if s not in _MARKS) for name in words.names]
        kept = list(dict.fromkeys(filter(None, names))) or [("",)]
        return cls(kept, _stems(words.definition)[:_DEFINITION_WORDS])

    def name_words(self) -> list[str]:
        return list(dict.fromkeys(word for name in self.names for word in name))

    def name_pieces(self) -> list[str]:
        """The words of the names, and the two ends of the long ones."""
        words = self.name_words()
        ends = [end for w in words if len(w) > 5 for end in (w[:5] + "-", "-" + w[-4:])]
        return list(dict.fromkeys(words + ends))

    def all_words(self) -> list[str]:
        return list(dict.fromkeys([*self.name_words(), *self.definition]))

    def endings(self) -> list[Hashable]:
        """How the names end and begin."""
        cues = ((name[-1], (name[-1][-3:],), (name[0], 0), name[-2:]) for name in self.names)
        return list(dict.fromkeys(cue for some in cues for cue in some))

    def openings(self) -> list[Hashable]:
        """The first words of the definition, alone and in pairs."""
        start = self.definition[:7]
        return list(dict.fromkeys([*start[:5], *zip(start, start[1:], strict=False), start[:3]]))


class Bag:
    """TF-IDF over one kind of item, and the parents that each item foretells."""

    def __init__(self, lists: Iterator[Sequence[Hashable]], parents: sparse.csr_array) -> None:
        self.numbers: dict[Hashable, int] = {}
        self.items, self._parents = numbered(lists, self.numbers), parents
        self.size, self.width = parents.shape[0], len(self.numbers) + 1
        self.counts = np.bincount(self.items.values, minlength=self.width)

    def rarity(self, counts: Array) -> Array:
        return np.log((self.size + 3) / (counts + 2)).astype(np.float32)

    def _unit_rows(self, items: Ragged, counts: Array) -> Array:
        weights = self.rarity(counts)
        return weights / np.sqrt(reduce(np.add, weights**2, items.offsets))[items.owners]

    @functools.cached_property
    def _postings(self) -> sparse.csr_array:
        counts = self.counts[self.items.values]
        weights = self._unit_rows(self.items, counts) * (counts < max(1000, self.size / 30))
        postings = as_matrix(self.items, self.width, weights).T.tocsr()
        postings.eliminate_zeros()  # the commonest words cost most of the time, and say nothing
        return postings

    def similarity(self, items: Ragged, own: Indices) -> Array:
        """The cosine of each list with each node. ``own`` is the node that a list is, or -1."""
        counts = np.maximum(self.counts[items.values] - (own >= 0)[items.owners], 0)
        rows = as_matrix(items, self.width, self._unit_rows(items, counts))
        return (rows @ self._postings).toarray()

    @functools.cached_property
    def _foretold(self) -> tuple[Ragged, Array]:
        joint = (as_matrix(self.items, self.width).T @ self._parents).tocoo()
        kept = joint.data >= _LEAST_SHARE * self.counts[joint.row]
        rows = joint.row[kept].astype(np.int64)
        places = Ragged.from_pairs(rows, np.flatnonzero(kept), self.width)
        return places, np.stack([joint.col, joint.data]).astype(np.int64)

    def foretell(self, items: Ragged, own: Indices) -> tuple[sparse.csr_array, sparse.csr_array]:
        """Over a list's items, the sum of P(parent | item), and the sum of its square."""
        places, table = self._foretold
        found = places.take(items.values)
        rows, (nodes, joint) = items.owners[found.owners], table[:, found.values]
        counts, is_node = self.counts[items.values][found.owners], own[rows] >= 0
        if is_node.any():
            joint = joint - is_node * self._parents[own[rows], nodes]
        shares = joint / (counts + 2 - is_node) * (joint >= _LEAST_SHARE * counts)
        shape = len(own), self.size
        first, second = (sparse.csr_array((shares**k, (rows, nodes)), shape) for k in (1, 2))
        return first, second


class Lexicon:
    """The names of a hierarchy's nodes, to be found in a term's name and definition."""

    def __init__(self, tokens: list[Tokens], parents: sparse.csr_array) -> None:
        self.tokens, self._parents = tokens, parents
        self.words = Bag(map(Tokens.all_words, tokens), parents)
        self.bearers: dict[Phrase, list[int]] = {}
        for node, some in enumerate(tokens):
            for name in some.names:
                self.bearers.setdefault(name, []).append(node)
        self._starts = {name[:i] for name in self.bearers for i in range(1, len(name))}
        lengths = np.array([len(some.names) for some in tokens])
        self._names = Ragged(offsets_of(lengths), np.arange(lengths.sum()))
        self._name_words = looked_up((n for t in tokens for n in t.names), self.words.numbers)
        self._rarity = self.words.rarity(self.words.counts)
        self._count_contexts()

    def _spans(self, text: Phrase) -> Iterator[tuple[int, int, list[int]]]:
        """Each stretch of the text that is a name, with the nodes that bear it."""
        for start in range(len(text)):
            for end in range(start + 1, len(text) + 1):
                phrase = text[start:end]
                if phrase in self.bearers:
                    yield start, end, self.bearers[phrase]
                if phrase not in self._starts:
                    break

    def _context(self, text: Phrase, start: int, end: int) -> tuple[str, str]:
        """The words before and after a stretch, as far as they are common ones."""
        before, after = text[start - 1] if start else "^", text[end] if end < len(text) else "."
        return before if before in self._common else "", after if after in self._common else ""

    def _count_contexts(self) -> None:
        """How often a name is a parent's, by its neighbours; how often a child inherits a word."""
        words, parents = self.words, self._parents
        least = max(15, words.size / 300)
        self._common = {w for w, i in words.numbers.items() if words.counts[i] > least} | {"^", "."}
        seen: dict[tuple[int, str], list[int]] = {}
        for node in range(0, words.size, 1 + words.size // 8000):
            text = self.tokens[node].definition
            above = set(parents.indices[parents.indptr[node] : parents.indptr[node + 1]].tolist())
            for start, end, nodes in self._spans(text):
                if nodes != [node]:
                    for key in enumerate(self._context(text, start, end)):
                        seen.setdefault(key, []).append(not above.isdisjoint(nodes))
        rate = (1 + sum(map(sum, seen.values()))) / (2 + sum(map(len, seen.values())))
        self._trust = {
            key: float(np.log((sum(hits) / rate + 20) / (len(hits) + 20)))
            for key, hits in seen.items()
        }
        named = as_matrix(
            looked_up(map(Tokens.name_words, self.tokens), words.numbers), words.width
        )
        offered = parents @ named
        offered.data[:] = 1
        self._offered, self._inherited = offered, offered.multiply(named).tocsr()
        self._inheritance = np.stack([self._offered.sum(0), self._inherited.sum(0)])

    def mentions(self, terms: list[Tokens], own: Indices) -> tuple[sparse.csr_array, Array]:
        """For each term and node, a row of the table that describes the mention; 0 for none."""
        table, rows, nodes = [[0.0] * 14], [], []
        for row, (term, node) in enumerate(zip(terms, own.tolist(), strict=True)):
            found = self._in_names(term, node)
            defined = self._in_definition(term, node)
            for other in dict.fromkeys([*found, *defined]):
                table.append(found.get(other, [0.0] * 6) + defined.get(other, [0.0] * 8))
                rows.append(row)
                nodes.append(other)
        places = np.arange(1, len(table)), (np.array(rows, int), np.array(nodes, int))
        return sparse.csr_array(places, (len(terms), self.words.size)), np.float32(table)

    def _others(self, text: Phrase, own: int) -> list[tuple[int, int, list[int]]]:
        spans = ((i, j, [n for n in nodes if n != own]) for i, j, nodes in self._spans(text))
        return [span for span in spans if span[2]]

    def _in_names(self, term: Tokens, own: int) -> dict[int, list[float]]:
        found: dict[int, list[float]] = {}

        def note(nodes: list[int], values: list[float]) -> None:
            for node in nodes:
                found[node] = list(map(max, found.get(node, values), values))

        for name in term.names:
            for start, end, nodes in self._others(name, own):
                share, whole = (end - start) / len(name), end - start == len(name)
                ends, starts = end == len(name) and not whole, start == 0 and not whole
                note(nodes, [share, ends, starts, whole, 0, 1 / len(nodes)])
            for cut in range(2, len(name[-1]) - 2):  # as "chemistry" ends "biochemistry"
                nodes = [n for n in self.bearers.get((name[-1][cut:],), ()) if n != own]
                note(nodes, [0, 0, 0, 0, 1 - cut / len(name[-1]), 1 / max(1, len(nodes))])
        return found

    def _in_definition(self, term: Tokens, own: int) -> dict[int, list[float]]:
        text, found, order = term.definition, {}, 0
        spans = self._others(text, own)
        for start, end, nodes in spans:
            inside = any(i <= start and end <= j and j - i > end - start for i, j, _ in spans)
            before, after = (
                self._trust.get(k, 0) for k in enumerate(self._context(text, start, end))
            )
            early = 4 / (4 + start)
            values = [1, early, 1 / (1 + order), end - start > 1, inside, before, after]
            for node in nodes:
                usual = self.tokens[node].names[0] == text[start:end]
                found.setdefault(node, [*values, (1 + usual) / (1 + len(nodes))])
            order += not inside and text[start] not in self._common
        return found

    def overlaps(self, terms: list[Tokens], own: Indices, nodes: Indices) -> list[Array]:
        """How far the best of each node's names is made of the term's words, and the reverse."""
        width, names = self.words.width, self._names.take(nodes.ravel())
        words = self._name_words.take(names.values)
        name_rows = names.owners // nodes.shape[1]
        rows, rarity = name_rows[words.owners], self._rarity[words.values]

        def held(lists: Ragged) -> Array:
            table = np.zeros((len(terms), width), bool)
            table[lists.owners, lists.values] = True
            return table[rows, words.values]

        def total(values: Array) -> Array:
            return reduce(np.add, values, words.offsets)

        named = held(looked_up(map(Tokens.name_words, terms), self.words.numbers))
        anywhere = held(looked_up(map(Tokens.all_words, terms), self.words.numbers))
        first = looked_up((term.names[0] for term in terms), self.words.numbers)
        length = reduce(np.add, self._rarity[first.values], first.offsets)[name_rows]
        offered, inherited = self._inheritance[:, words.values]
        if (own >= 0).any():
            mine = (self._offered[own].toarray() > 0)[rows, words.values] & (own >= 0)[rows]
            offered, inherited = offered - mine, inherited - (mine & named)
        keeps = (np.maximum(inherited, 0) + 0.5) / (np.maximum(offered, inherited) + 1.5)
        whole, shared = total(rarity), total(rarity * named)
        columns = (
            shared / whole,
            np.minimum(shared / length, 1),
            np.minimum(2 * shared / (whole + length), 1),
            total(rarity * anywhere) / whole,
            np.exp(total(np.log1p(-keeps) * ~named)),
            np.exp(total(np.log1p(-keeps) * ~anywhere)),
            np.log1p(total(keeps * rarity * named)),
            1 / (1 + total(1.0 * ~named)),
        )
        return [reduce(np.maximum, c, names.offsets).reshape(nodes.shape) for c in columns]
