"""The names that a term mentions, and the words that it shares with a name.

Nothing here needs to know the language. Which words are common, and which stand beside a parent's
name, is counted in the hierarchy itself.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from .._arrays import Array, Indices, Ragged, offsets_of
from .bags import Bag
from .lists import as_matrix, looked_up, pick, reduce
from .tokens import Phrase, Tokens


class _InName(NamedTuple):
    share: float = 0
    ends: float = 0
    starts: float = 0
    whole: float = 0
    compound: float = 0
    """The share of the last word's letters, as "chemistry" ends "biochemistry"."""
    unique: float = 0


class _InDefinition(NamedTuple):
    occurs: float = 0
    early: float = 0
    first: float = 0
    phrase: float = 0
    inside: float = 0
    """Whether a longer name takes it in."""
    before: float = 0
    after: float = 0
    usual: float = 0


_FIELDS = _InName._fields + _InDefinition._fields


class Mentions(NamedTuple):
    places: sparse.csr_array
    """For each term and node, a row of the table; 0 for a node that is not mentioned."""
    table: Array

    def _select(self, *names: str) -> Array:
        return self.table[:, [_FIELDS.index(name) for name in names]]

    def strengths(self) -> sparse.csr_array:
        """A rough measure, to choose candidates by."""
        rough = self._select("share", "ends", "compound", "early", "early", "first").sum(1) / 10
        places = self.places
        return sparse.csr_array((rough[places.data], places.indices, places.indptr), places.shape)

    def columns(self, nodes: Indices, parents: Indices) -> list[Array]:
        above = self._select("share", "ends", "early", "after")[pick(self.places, parents)]
        return list(
            np.moveaxis(np.concatenate([self.table[pick(self.places, nodes)], above], 2), 2, 0)
        )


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
        self._offered = Ragged(offered.indptr.astype(np.int64), offered.indices)
        self._inheritance = np.stack([offered.sum(0), offered.multiply(named).sum(0)])

    def mentions(self, terms: list[Tokens], own: Indices) -> Mentions:
        """The nodes, other than its own, whose names stand in each term's names or definition."""
        unnamed, undefined = _InName(), _InDefinition()
        table, rows, nodes = [unnamed + undefined], [], []
        for row, (term, node) in enumerate(zip(terms, own.tolist(), strict=True)):
            found = self._in_names(term, node)
            defined = self._in_definition(term, node)
            for other in dict.fromkeys([*found, *defined]):
                table.append(found.get(other, unnamed) + defined.get(other, undefined))
                rows.append(row)
                nodes.append(other)
        places = np.arange(1, len(table)), (np.array(rows, int), np.array(nodes, int))
        shape = len(terms), self.words.size
        return Mentions(sparse.csr_array(places, shape), np.array(table, dtype=np.float32))

    def _others(self, text: Phrase, own: int) -> list[tuple[int, int, list[int]]]:
        spans = ((i, j, [n for n in nodes if n != own]) for i, j, nodes in self._spans(text))
        return [span for span in spans if span[2]]

    def _in_names(self, term: Tokens, own: int) -> dict[int, _InName]:
        found: dict[int, _InName] = {}

        def note(nodes: list[int], new: _InName) -> None:
            for node in nodes:
                found[node] = _InName(*map(max, found[node], new)) if node in found else new

        for name in term.names:
            for start, end, nodes in self._others(name, own):
                share, whole = (end - start) / len(name), end - start == len(name)
                ends, starts = end == len(name) and not whole, start == 0 and not whole
                note(nodes, _InName(share, ends, starts, whole, unique=1 / len(nodes)))
            for cut in range(2, len(name[-1]) - 2):
                if nodes := [n for n in self.bearers.get((name[-1][cut:],), ()) if n != own]:
                    note(nodes, _InName(compound=1 - cut / len(name[-1]), unique=1 / len(nodes)))
        return found

    def _in_definition(self, term: Tokens, own: int) -> dict[int, _InDefinition]:
        found: dict[int, _InDefinition] = {}
        text, spans, order = term.definition, self._others(term.definition, own), 0
        for start, end, nodes in spans:
            inside = any(i <= start and end <= j and j - i > end - start for i, j, _ in spans)
            context = enumerate(self._context(text, start, end))
            before, after = (self._trust.get(key, 0) for key in context)
            where = 1, 4 / (4 + start), 1 / (1 + order), end - start > 1, inside, before, after
            for node in nodes:
                usual = self.tokens[node].names[0] == text[start:end]
                found.setdefault(node, _InDefinition(*where, (1 + usual) / (1 + len(nodes))))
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
            mine = held(self._offered.take(np.maximum(own, 0))) & (own >= 0)[rows]
            offered, inherited = offered - mine, inherited - (mine & named)
        keeps = (np.maximum(inherited, 0) + 0.5) / (np.maximum(offered, inherited) + 1.5)
        whole, shared = total(rarity), total(rarity * named)
        starts, ends = words.offsets[:-1], words.offsets[1:] - 1
        last = first.values[first.offsets[1:] - 1][name_rows]
        columns = (
            1.0 * (words.values[ends] == last),
            1.0 * (words.values[starts] == first.values[first.offsets[:-1]][name_rows]),
            1.0 * anywhere[ends],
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
