"""The facts that speak for a parent, in words that a curator can check."""

import numpy as np

from ..tokens import Phrase
from .surroundings import Surroundings, members


def for_parent(around: Surroundings, node: int, parent: int) -> list[str]:
    evidence, reasons = around.evidence, []
    own, names = evidence.tokens[node], evidence.tokens[parent].names
    it, parents = label(around, parent), members(evidence.parents, node)
    if any(_contains(ours, theirs) for ours in own.names for theirs in names):
        reasons.append(f"A name of {it} is part of one of its own.")
    elif any(_contains(own.definition, theirs) for theirs in names):
        reasons.append(f"Its definition mentions {it}.")
    if parent in parents:
        return [*reasons, f"It already has {it} as a parent."]
    if above := [other for other in parents if evidence.closure[parent, other]]:
        reasons.append(f"{it} is a narrower kind of its parent {label(around, above[0])}.")
    children = set(members(around.children, parent)) - set(members(evidence.subtrees, node))
    siblings = {other for up in parents for other in members(around.children, up)} - {node}
    if shared := len(children & siblings):
        reasons.append(f"Of its {len(siblings):,} siblings, {shared:,} are also below {it}.")
    if children:
        others, texts = np.array(sorted(children)), evidence.vectors[:, 0]
        cosines = texts[others] @ texts[node]
        nearest = label(around, others[cosines.argmax()])
        reasons.append(f"The child of {it} most like it is {nearest} (cosine {cosines.max():.2f}).")
    return reasons


def present_parents(around: Surroundings, node: int) -> str:
    parents = [label(around, parent) for parent in members(around.evidence.parents, node)]
    return f"It is now below {' and '.join(parents)}." if parents else "It has no parent now."


def label(around: Surroundings, node: int) -> str:
    return f"'{around.evidence.words[node].names[0]}'"


def _contains(text: Phrase, name: Phrase) -> bool:
    return any(text[i : i + len(name)] == name for i in range(len(text)))
