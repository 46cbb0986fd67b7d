"""The names that a term mentions, and the words that it shares with a name.

Nothing here needs to know the language. Which words are common, and which stand beside a parent's
name, is counted in the hierarchy itself.
"""

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from scipy import sparse

from .._arrays import Array, Indices, Ragged
from .bags import Bag
from .lists import Columns, Numbers, as_matrix, looked_up, numbered, pick, reduce
from .tokens import Phrase, Tokens


class _InName(NamedTuple):
    """How a node's name stands in one of the term's names."""

    share: float = 0
    """Of the term's words, the share that it covers."""
    ends: float = 0
    starts: float = 0
    whole: float = 0
    compound: float = 0
    """The share of the last word's letters, as "chemistry" ends "biochemistry"."""
    unique: float = 0
    """One over the number of nodes that have this name."""


class _InDefinition(NamedTuple):
    """Where a node's name first stands in the term's definition."""

    occurs: float = 0
    early: float = 0
    """Falls with the number of words before it."""
    first: float = 0
    """Falls with the number of other names before it."""
    phrase: float = 0
    inside: float = 0
    """Whether a longer name takes it in."""
    before: float = 0
    """How much the word before it raises the odds that it is the parent's name, as a logarithm."""
    after: float = 0
    usual: float = 0
    """Higher if it is the node's first name, and if few nodes share it."""


_FIELDS = _InName._fields + _InDefinition._fields


class Occurrences(NamedTuple):
    places: sparse.csr_array
    """For each term and node, a row of the table; 0 for a node that is not mentioned."""
    table: Array

    def strengths(self) -> sparse.csr_array:
        """A rough measure, to choose candidates by."""
        fields = map(_FIELDS.index, ("share", "ends", "compound", "early", "early", "first"))
        rough, places = self.table[:, list(fields)].sum(1) / 10, self.places
        return sparse.csr_array((rough[places.data], places.indices, places.indptr), places.shape)

    def columns(self, nodes: Indices, parents: Indices) -> Columns:
        own, above = (
            dict(zip(_FIELDS, np.moveaxis(self.table[pick(self.places, at)], 2, 0), strict=True))
            for at in (nodes, parents)
        )
        return own | {f"parent_{name}": above[name] for name in ("share", "ends", "early", "after")}


class _Span(NamedTuple):
    """A stretch of a text that is the name of some nodes."""

    start: int
    end: int
    phrase: int
    nodes: list[int]


class Lexicon(NamedTuple):
    """The names of a hierarchy's nodes, to be found in a term's name and definition."""

    words: Bag
    phrases: Numbers
    """Each name, and each beginning of one, with spaces between its words."""
    bearers: Ragged
    """The nodes that have each phrase as a name."""
    names: Ragged
    """The phrases that are each node's names."""
    phrase_words: Ragged
    common: Numbers
    """The frequent words. Number 0 is for all others; "^" starts a text, and "." ends it."""
    trust: Array
    """For each common word, `_InDefinition.before` and ``after``."""
    offered: Ragged
    """The words in the names of each node's parents."""
    inheritance: Array
    """For each word, how many nodes have it in a parent's name, and how many in their own too."""

    @classmethod
    def of(cls, tokens: list[Tokens], parents: sparse.csr_array) -> "Lexicon":
        words = Bag.of(map(Tokens.all_words, tokens), parents)
        names, phrases = numbered(map(" ".join, some.names) for some in tokens)
        phrase_words = looked_up((phrase.split(" ") for phrase in phrases), words.numbers)
        for phrase in list(phrases):
            for beginning in accumulate(phrase.split(" ")[:-1], "{} {}".format):
                phrases.setdefault(beginning, len(phrases))
        least = max(15, len(tokens) / 300)
        frequent = ["", "^", ".", *(w for w, i in words.numbers.items() if words.counts[i] > least)]
        common = {word: i for i, word in enumerate(dict.fromkeys(frequent))}
        named = looked_up(map(Tokens.name_words, tokens), words.numbers)
        own = as_matrix(named, len(words.counts))
        offered = parents @ own
        offered.data[:] = 1
        lexicon = cls(
            words,
            phrases,
            Ragged.from_pairs(names.values, names.owners, len(phrases)),
            names,
            phrase_words,
            common,
            np.zeros((2, len(common))),
            Ragged.of_matrix(offered),
            np.stack([offered.sum(0), offered.multiply(own).sum(0)]),
        )
        return lexicon._replace(trust=lexicon._count_contexts(tokens, Ragged.of_matrix(parents)))

    def _count_contexts(self, tokens: list[Tokens], parents: Ragged) -> Array:
        """How much likelier a name is to be a parent's, given the word on either side of it."""
        seen, hits = np.zeros((2, *self.trust.shape))
        for node in range(0, len(tokens), 1 + len(tokens) // 8000):
            text, above = tokens[node].definition, set(parents.row(node).tolist())
            for span in self.spans(text, node):
                for cell in enumerate(self._context(text, span)):
                    seen[cell] += 1
                    hits[cell] += not above.isdisjoint(span.nodes)
        rate = (1 + hits.sum()) / (2 + seen.sum())
        return np.log((hits / rate + 20) / (seen + 20))

    def spans(self, text: Phrase, own: int = -1) -> Iterator[_Span]:
        """Each stretch of the text that is the name of a node other than ``own``."""
        for start in range(len(text)):
            for end in range(start + 1, len(text) + 1):
                if (phrase := self.phrases.get(" ".join(text[start:end]))) is None:
                    break
                if nodes := self._bearing(phrase, own):
                    yield _Span(start, end, phrase, nodes)

    def _bearing(self, phrase: int | None, own: int) -> list[int]:
        return [] if phrase is None else [n for n in self.bearers.row(phrase).tolist() if n != own]

    def _context(self, text: Phrase, span: _Span) -> tuple[int, int]:
        """The numbers of the words before and after a span, among the common ones."""
        before = text[span.start - 1] if span.start else "^"
        after = text[span.end] if span.end < len(text) else "."
        return self.common.get(before, 0), self.common.get(after, 0)

    def mentions(self, terms: list[Tokens], own: Indices) -> Occurrences:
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
        shape = len(terms), len(self.names.offsets) - 1
        return Occurrences(sparse.csr_array(places, shape), np.array(table, dtype=np.float32))

    def _in_names(self, term: Tokens, own: int) -> dict[int, _InName]:
        found: dict[int, _InName] = {}

        def note(nodes: list[int], new: _InName) -> None:
            for node in nodes:
                found[node] = _InName(*map(max, found[node], new)) if node in found else new

        for name in term.names:
            for start, end, _, nodes in self.spans(name, own):
                share, whole = (end - start) / len(name), end - start == len(name)
                ends, starts = end == len(name) and not whole, start == 0 and not whole
                note(nodes, _InName(share, ends, starts, whole, unique=1 / len(nodes)))
            for cut in range(2, len(name[-1]) - 2):
                if nodes := self._bearing(self.phrases.get(name[-1][cut:]), own):
                    note(nodes, _InName(compound=1 - cut / len(name[-1]), unique=1 / len(nodes)))
        return found

    def _in_definition(self, term: Tokens, own: int) -> dict[int, _InDefinition]:
        found: dict[int, _InDefinition] = {}
        text, spans, order = term.definition, list(self.spans(term.definition, own)), 0
        for span in spans:
            start, end, phrase, nodes = span
            inside = any(i <= start and end <= j and j - i > end - start for i, j, _, _ in spans)
            before, after = (self.trust.item(cell) for cell in enumerate(self._context(text, span)))
            where = 1, 4 / (4 + start), 1 / (1 + order), end - start > 1, inside, before, after
            for node in nodes:
                usual = self.names.values.item(self.names.offsets.item(node)) == phrase
                found.setdefault(node, _InDefinition(*where, (1 + usual) / (1 + len(nodes))))
            order += not inside and text[start] not in self.common
        return found

    def overlaps(self, terms: list[Tokens], own: Indices, nodes: Indices) -> Columns:
        """How far the best of each node's names is made of the term's words, and the reverse."""
        names, numbers = self.names.take(nodes.ravel()), self.words.numbers
        words = self.phrase_words.take(names.values)
        name_rows = names.owners // nodes.shape[1]
        rows, rarity = name_rows[words.owners], self.words.rarity(words.values)

        def held(lists: Ragged) -> Array:
            table = np.zeros((len(terms), len(numbers) + 1), bool)
            table[lists.owners, lists.values] = True
            return table[rows, words.values]

        def total(values: Array) -> Array:
            return reduce(np.add, values, words.offsets)

        named = held(looked_up(map(Tokens.name_words, terms), numbers))
        anywhere = held(looked_up(map(Tokens.all_words, terms), numbers))
        first = looked_up((term.names[0] for term in terms), numbers)
        length = reduce(np.add, self.words.rarity(first.values), first.offsets)[name_rows]
        offered, inherited = self.inheritance[:, words.values]
        if (own >= 0).any():
            mine = held(self.offered.take(np.maximum(own, 0))) & (own >= 0)[rows]
            offered, inherited = offered - mine, inherited - (mine & named)
        # The probability that a child's name keeps this word of its parent's name.
        keeps = (np.maximum(inherited, 0) + 0.5) / (np.maximum(offered, inherited) + 1.5)
        whole, shared = total(rarity), total(rarity * named)
        starts, ends = words.offsets[:-1], words.offsets[1:] - 1
        opening, last = (
            first.values[i][name_rows] for i in (first.offsets[:-1], first.offsets[1:] - 1)
        )
        columns = {
            "same_last_word": 1.0 * (words.values[ends] == last),
            "same_first_word": 1.0 * (words.values[starts] == opening),
            "last_word_anywhere": 1.0 * anywhere[ends],
            "share_of_node": shared / whole,
            "share_of_term": np.minimum(shared / length, 1),
            "share_of_both": np.minimum(2 * shared / (whole + length), 1),
            "share_anywhere": total(rarity * anywhere) / whole,
            "chance_of_dropping": np.exp(total(np.log1p(-keeps) * ~named)),
            "chance_of_dropping_anywhere": np.exp(total(np.log1p(-keeps) * ~anywhere)),
            "inherited_words": np.log1p(total(keeps * rarity * named)),
            "few_missing_words": 1 / (1 + total(1.0 * ~named)),
        }
        return {
            name: reduce(np.maximum, column, names.offsets).reshape(nodes.shape)
            for name, column in columns.items()
        }
