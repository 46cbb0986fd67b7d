"""Pairs of nodes that may be one thing."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import combinations

from ..tokens import Phrase
from .surroundings import Surroundings

_LARGEST_GROUP = 8
"""More nodes than this share a name such as "Other", or a stock definition, on purpose."""
_LEAST_SCORE = 0.4
Change = frozenset[frozenset[str]]


def find(
    around: Surroundings, nearest: Iterable[tuple[int, int]]
) -> Iterator[tuple[float, int, int, str]]:
    """A score, two nodes and the evidence: of the ``nearest`` pairs, and of those that share words.

    Texts that differ in one word, as "second toe" and "third toe", have nearly the same vector. So
    likeness alone counts only where the names have no word in common.
    """
    evidence = around.evidence
    words, tokens, texts = evidence.words, evidence.lexicon.tokens, evidence.vectors[:, 0]
    spellings = [set(map(str.casefold, some.names)) - {""} for some in words]
    named = _sharing(spellings) | _sharing([{some.names[0]} - {("",)} for some in tokens])
    defined = _sharing([{some.definition.casefold()} - {""} for some in words])
    pairs = {(min(pair), max(pair)) for pair in nearest} | named | defined
    synonymous = Counter(
        change
        for some in tokens
        for change in {_change(*p) for p in combinations(some.names[:8], 2)}
    )
    distinct = Counter(_change(tokens[a].names[0], tokens[b].names[0]) for a, b in pairs)
    child, parent = evidence.hierarchy.edges[:: 1 + len(words) // 2000].T
    usual = min(float((texts[child] * texts[parent]).sum(1).mean()), 0.99)
    for a, b in sorted(pairs):
        first, second = tokens[a].names[0], tokens[b].names[0]
        change, reasons = _change(first, second), {}
        if (a, b) in named:
            name = next((name for name in words[a].names if name.casefold() in spellings[b]), None)
            shared = f"the name '{name}'" if name else "one name, but for plurals or punctuation"
            is_usual = first == second or name in (words[a].names[0], words[b].names[0])
            reasons[f"Both have {shared}."] = 0.6 if is_usual else 0.3
        elif not any(change):
            if _is_reworded(first, second):
                reasons["Their names have the same words, in another order."] = 0.3
        elif synonymous[change] >= 2 * distinct[change]:
            reasons["Their names differ only as synonyms of other nodes do."] = 0.3
        if (a, b) in defined:
            reasons["They have the same definition."] = 0.35
        if not reasons and (set(first) & set(second) or evidence.closure[[a, b], [b, a]].any()):
            continue
        if any(change) and distinct[change] > 1 + synonymous[change]:
            reasons["But the words in which their names differ tell other nodes apart."] = -0.5
        cosine = float(texts[a] @ texts[b])
        if (a, b) in named and not (words[a].definition or words[b].definition):
            cosine = _likeness_of_places(around, a, b)
            note = f"The texts of their parents have a cosine of {cosine:.2f}."
        else:
            note = f"Their texts have a cosine of {cosine:.2f}."
        score = (sum(reasons.values()) + (cosine - usual) / (1 - usual)) / 2
        if score >= _LEAST_SCORE:
            yield score, a, b, " ".join([*reasons, note])


def _likeness_of_places(around: Surroundings, a: int, b: int) -> float:
    """Bare names that are equal have equal vectors, so only their places can tell them apart."""
    above = around.evidence.hierarchy.deepest_parent
    first, second = (around.evidence.vectors[n if above[n] < 0 else above[n], 0] for n in (a, b))
    return float(first @ second)


def _is_reworded(first: Phrase, second: Phrase) -> bool:
    """Whether the same words are not just swapped about another, as in "A to G" and "G to A"."""
    return len(first) < 3 or not any(x == y for x, y in zip(first, second, strict=False))


def _sharing(keys: Iterable[Iterable[Hashable]]) -> set[tuple[int, int]]:
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for node, some in enumerate(keys):
        for key in some:
            groups[key].append(node)
    small = (group for group in groups.values() if len(group) <= _LARGEST_GROUP)
    return {pair for group in small for pair in combinations(group, 2)}


def _change(first: Phrase, second: Phrase) -> Change:
    """The words that only the one name has, and those that only the other has."""
    return frozenset({frozenset(first) - frozenset(second), frozenset(second) - frozenset(first)})
