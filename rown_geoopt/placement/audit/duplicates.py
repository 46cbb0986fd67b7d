"""Pairs of nodes that may be one thing, or that share a definition."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import combinations

from ..review.records import DUPLICATE, SHARED_DEFINITION, Finding
from ..tokens import Phrase
from .surroundings import Surroundings

_LARGEST_GROUP = 8
"""More nodes than this share a name such as "Other", or a stock definition, on purpose."""
_LEAST_SCORE = 0.4
_OF_A_NAME = 0.6
"""The weight of a shared name. Without one, a shared definition is no reason to merge."""
_OF_EQUAL_LABELS = 0.8
"""The least score of two unrelated nodes with one label, whatever their texts or places."""
Change = frozenset[frozenset[str]]


def find(around: Surroundings, nearest: Iterable[tuple[int, int]]) -> Iterator[Finding]:
    """Findings among the ``nearest`` pairs, and among those that share a name or a definition.

    Texts that differ in one word, as "second toe" and "third toe", have nearly the same vector. So
    likeness alone counts only where the names have no word in common. Nodes that the file
    relates, as parent and child or otherwise, are meant to differ unless their labels are equal.
    """
    evidence, hierarchy = around.evidence, around.evidence.hierarchy
    words, tokens, texts = evidence.words, evidence.tokens, evidence.vectors[:, 0]
    spellings = [set(map(str.casefold, some.names)) - {""} for some in words]
    named = _sharing(spellings) | _sharing([{some.names[0]} - {("",)} for some in tokens])
    defined = _sharing([{some.definition.casefold()} - {""} for some in words])
    labelled = _sharing([{label.casefold()} for label in hierarchy.labels])
    pairs = {(min(pair), max(pair)) for pair in nearest} | named | defined
    synonymous = Counter(
        change
        for some in tokens
        for change in {_change(*p) for p in combinations(some.names[:8], 2)}
    )
    distinct = Counter(_change(tokens[a].names[0], tokens[b].names[0]) for a, b in pairs)
    child, parent = hierarchy.edges[:: 1 + len(words) // 2000].T
    usual = min(float((texts[child] * texts[parent]).sum(1).mean()), 0.99)
    standing = list(zip(hierarchy.n_descendants, map(bool, hierarchy.definitions), strict=True))
    for a, b in sorted(pairs):
        first, second = tokens[a].names[0], tokens[b].names[0]
        change, reasons = _change(first, second), {}
        if (a, b) in named:
            name = next((name for name in words[a].names if name.casefold() in spellings[b]), None)
            shared = f"the name '{name}'" if name else "one name, but for plurals or punctuation"
            is_usual = first == second or name in (words[a].names[0], words[b].names[0])
            reasons[f"Both have {shared}."] = _OF_A_NAME if is_usual else 0.3
        elif not any(change):
            if _is_reworded(first, second):
                reasons["Their names have the same words, in another order."] = 0.3
        elif synonymous[change] >= 2 * distinct[change]:
            reasons["Their names differ only as synonyms of other nodes do."] = 0.3
        is_defined_alike = (a, b) in defined
        if not (reasons or is_defined_alike) and set(first) & set(second):
            continue
        is_related = evidence.closure[[a, b], [b, a]].any() or around.related[a, b]
        is_duplicate = not is_defined_alike or _OF_A_NAME in reasons.values()
        if is_defined_alike:
            reasons["They have the same definition."] = 0.35
        if any(change) and distinct[change] > 1 + synonymous[change]:
            reasons["But the words in which their names differ tell other nodes apart."] = -0.5
        cosine = float(texts[a] @ texts[b])
        if (a, b) in named and not (words[a].definition or words[b].definition):
            cosine = _likeness_of_places(around, a, b)
            note = f"The texts of their parents have a cosine of {cosine:.2f}."
        else:
            note = f"Their texts have a cosine of {cosine:.2f}."
        score = (sum(reasons.values()) + (cosine - usual) / (1 - usual)) / 2
        if (a, b) in labelled:
            score = _LEAST_SCORE if is_related else _OF_EQUAL_LABELS + max(score, 0) / 5
        elif is_related or score < _LEAST_SCORE:
            is_duplicate = False
        if is_duplicate or is_defined_alike:
            # The original is the one with more below it, or with a definition, or the earlier.
            copy, original = (a, b) if standing[b] > standing[a] else (b, a)
            yield Finding(
                DUPLICATE if is_duplicate else SHARED_DEFINITION,
                max(score, 0.0),
                hierarchy.names[copy],
                None,
                hierarchy.names[original],
                " ".join([*reasons, note]),
            )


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
