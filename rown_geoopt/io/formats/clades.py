"""The choice among a file's phylogenetic trees, and the names of their nodes."""

import re
from collections import Counter
from typing import NamedTuple

from ..messages import option, quote, warn
from ..record import Builder, Record

_VALUE = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?%?"
_SUPPORT = re.compile(rf"(?:{_VALUE}|[-*]|NA(?=/))?(?:[/|](?:{_VALUE}|[-*]|NA)?)*")
_NAMED_SUPPORT = re.compile(rf"{_VALUE}:(.+)")  # as in GTDB's '100.0:p__Bacillota'
_HYBRID = re.compile(r"#(H|LGT|R)\d+$")


class Phylogeny(NamedTuple):
    """The nodes from the root down: each one's parent, -1 for the root, and its text, if any."""

    parents: list[int]
    texts: list[str]


def read_one(trees: list[Phylogeny], tree: int | None) -> Record:
    choice = f"Set {option('tree')} to a number from 1 to {len(trees)}"
    if tree is not None and tree > len(trees):
        raise ValueError(f"It has no tree {tree}. {choice}.")
    if tree is None and len(trees) > 1:
        if any(other != trees[0] for other in trees):
            raise ValueError(f"It holds {len(trees)} different trees. {choice}.")
        warn(
            f"The file's {len(trees)} trees differ at most in branch lengths, which are not used, "
            f"so the first was read; {option('tree')} would give the same hierarchy."
        )
    return _name_nodes(trees[(tree or 1) - 1])


def _name_nodes(tree: Phylogeny) -> Record:
    """Names that repeat get a number, so that their nodes stay apart."""
    for hybrid in filter(_HYBRID.search, tree.texts):
        raise ValueError(
            f"{quote(hybrid)} marks a node with several parents, as extended Newick does, which is "
            "not read. Save the network as a table of children and parents."
        )
    texts = _fill_unnamed(tree.parents, _without_support(tree))
    counts, seen, names, builder = Counter(texts), Counter[str](), [], Builder()
    for text, parent in zip(texts, tree.parents, strict=True):
        name = text
        while counts[name] > (name == text):
            seen[text] += 1
            name = f"{text}#{seen[text]}"
        names.append(name)
        builder.add_node(name, text.replace("_", " "))
        if parent >= 0:
            builder.add_edge(name, names[parent])
    return builder.record("a tree")


def _without_support(tree: Phylogeny) -> list[str]:
    """A number on an inner node is a support value, unless all such numbers are clearly ids."""
    inner, texts = set(tree.parents[1:]), list(tree.texts)
    numbered = [node for node in inner if texts[node] and _SUPPORT.fullmatch(texts[node])]
    if not _are_ids([texts[node] for node in numbered], tree, inner):
        for node in numbered:
            texts[node] = ""
    for node in inner:
        if named := _NAMED_SUPPORT.fullmatch(texts[node]):
            texts[node] = named[1]
    return texts


def _are_ids(numbers: list[str], tree: Phylogeny, inner: set[int]) -> bool:
    """Ids are whole and distinct. They pass any count of replicates, or number the root too."""
    if not all(map(str.isdecimal, numbers)) or len(set(numbers)) < len(numbers) or not numbers:
        return False
    values = list(map(float, numbers))
    if max(values) > 1000 or any(re.match(r"0\d", number) for number in numbers):
        return True
    are_serial = max(values) <= len(tree.texts) or max(values) - min(values) == len(values) - 1 > 1
    has_numbered_leaves = all(map(str.isdecimal, tree.texts))
    return len(numbers) == len(inner) and (are_serial or has_numbered_leaves)


def _fill_unnamed(parents: list[int], texts: list[str]) -> list[str]:
    """Call an unnamed clade after a leaf of its first branch and a leaf of its last."""
    first_leaf = [text or "unnamed" for text in texts]
    filled = list(first_leaf)
    last_child = {parent: node for node, parent in enumerate(parents)}
    for node in reversed(range(len(parents))):
        if node in last_child:
            first_leaf[node] = first_leaf[node + 1]
            filled[node] = texts[node] or f"{first_leaf[node]}+{first_leaf[last_child[node]]}"
    return filled
