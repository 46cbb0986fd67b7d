"""Newick trees. DendroPy splits the text into tokens; its parser recurses, so the stack is ours."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ..limits import require_nodes, require_pairs
from ..messages import option, quote, warn
from .graph import Builder, Graph, Source

_SUPPORT = re.compile(r"[\d.]+(/[\d.]+)*")


class _Tree(NamedTuple):
    """The nodes from the root down: each one's parent, -1 for the root, and its text, if any."""

    parents: list[int]
    texts: list[str]


def read_newick(source: Source, tree: int | None) -> Graph:
    trees = list(_parse(source.text))
    if not trees:
        raise ValueError("It holds no tree. Expected Newick, such as (a,(b,c));")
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


def _parse(text: str) -> Iterator[_Tree]:
    from dendropy.dataio.nexusprocessing import NexusTokenizer

    tokens = NexusTokenizer(io.StringIO(text + "\n;"), preserve_unquoted_underscores=True)
    tokens.captured_delimiters, tokens.capture_comments = set("(),:;"), False
    parents, texts = [-1], [""]
    node = depth = n_pairs = 0
    previous = ";"  # the last punctuation, or "" after a name or a length
    try:
        for token in tokens:
            mark = (
                token if token in tokens.captured_delimiters and not tokens.is_token_quoted else ""
            )
            is_balanced = bool(depth) if mark in (",", ")") else mark != ";" or not depth
            if not is_balanced or (mark == "(" and previous not in ("(", ",", ";")):
                raise ValueError(
                    f"At line {tokens.token_line_num}, column {tokens.token_column_num}, "
                    f"{quote(token)} is out of place. Check that the tree is whole, that its "
                    "brackets match, and that names with punctuation are in single quotes."
                )
            if mark in ("(", ","):
                parents.append(node if mark == "(" else parents[node])
                texts.append("")
                node, depth = len(parents) - 1, depth + (mark == "(")
                require_nodes(len(parents))
                require_pairs(n_pairs := n_pairs + depth)
            elif mark == ")":
                node, depth = parents[node], depth - 1
            elif mark == ";" and len(parents) > 1:
                yield _Tree(parents, texts)
                parents, texts, n_pairs = [-1], [""], 0
            elif not mark and previous != ":":
                texts[node] = f"{texts[node]} {token}".strip()
            previous = mark
    except NexusTokenizer.UnterminatedQuoteError as error:
        raise ValueError(
            f"A quote on line {tokens.token_line_num} does not close. Within quotes, write a quote "
            "as ''."
        ) from error


def _name_nodes(tree: _Tree) -> Graph:
    """Names that repeat get a number, so that their nodes stay apart."""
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
    return builder.graph("a tree")


def _without_support(tree: _Tree) -> list[str]:
    """Numbers on all the named inner nodes are support values, unless they could be ids."""
    inner = set(tree.parents[1:])
    found = [tree.texts[node] for node in inner if tree.texts[node]]
    could_be_ids = all(map(str.isdecimal, found)) and len(set(found)) == len(found)
    if could_be_ids or not all(map(_SUPPORT.fullmatch, found)):
        return tree.texts
    return ["" if node in inner else text for node, text in enumerate(tree.texts)]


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
