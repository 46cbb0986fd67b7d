"""Newick and NEXUS trees.

DendroPy splits the text into tokens. Its parser recurses, so the stack is ours.
"""

import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ..limits import require_nodes, require_pairs
from ..messages import doubt, option, quote, warn
from ..options import ReadOptions
from ..record import Builder, Record, Source

_VALUE = r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?%?"
_SUPPORT = re.compile(rf"(?:{_VALUE}|[-*]|NA(?=/))?(?:[/|](?:{_VALUE}|[-*]|NA)?)*")
_NAMED_SUPPORT = re.compile(rf"{_VALUE}:(.+)")  # as in GTDB's '100.0:p__Bacillota'
_HYBRID = re.compile(r"#(H|LGT|R)\d+$")
_LENGTH = re.compile(r"(?i)[-+]?((?!0\d)\d+\.?\d*|\.\d+)(e[-+]?\d+)?(\{\d+\})?|nan?|inf")
"""Not the 0001 of an unquoted GO:0001."""


class Token(NamedTuple):
    text: str
    mark: str
    """The text if it is punctuation, or else empty."""
    line: int
    column: int


class Phylogeny(NamedTuple):
    """The nodes from the root down: each one's parent, -1 for the root, and its text, if any."""

    parents: list[int]
    texts: list[str]


def read_newick(source: Source, options: ReadOptions) -> Record:
    if "." not in source.text and (comma := re.search(r":\d+,\d+[,);]", source.text)):
        doubt(
            f"{quote(comma[0])} looks like a length with a decimal comma; use a point.",
            options.as_is,
        )
    tokens, trees = _tokenize(source.text, "(),:;"), []
    while found := _parse_tree(tokens):
        trees += [found] if len(found.parents) > 1 else []
    if not trees:
        raise ValueError("It holds no tree. Expected Newick, such as (a,(b,c));")
    return _read_one(trees, options.tree)


def read_nexus(source: Source, options: ReadOptions) -> Record:
    """Its trees are Newick, with the leaves perhaps written as numbers."""
    tokens = _tokenize(re.sub(r"(?i)\A\s*#NEXUS", "", source.text), "(),:;=")
    trees, taxa, translation = [], dict[str, str](), dict[str, str]()
    for token in (token for token in tokens if token.mark != ";"):
        command = token.text.casefold()
        end = "=" if command in ("tree", "utree") else ";"
        words = _until(end, tokens)
        if end == "=" and (found := _parse_tree(tokens)):
            trees.append(_translated(found, taxa | translation))
        elif command == "taxlabels":
            taxa = {str(number): word.text for number, word in enumerate(words, 1)}
            taxa |= {name: name for name in taxa.values()}
        elif command == "translate":
            translation = _translation(words)
        elif command == "begin":
            translation = {}
    if not trees:
        raise ValueError("It holds no tree. Expected a TREES block, with TREE name = (a,(b,c));")
    return _read_one(trees, options.tree)


def _until(mark: str, tokens: Iterator[Token]) -> list[Token]:
    return list(itertools.takewhile(lambda token: token.mark != mark, tokens))


def _translation(words: list[Token]) -> dict[str, str]:
    groups = itertools.groupby(words, lambda word: word.mark == ",")
    entries = [[word.text for word in group] for is_comma, group in groups if not is_comma]
    return {key: " ".join(name) or key for key, *name in entries}


def _translated(tree: Phylogeny, leaves: dict[str, str]) -> Phylogeny:
    inner = set(tree.parents)
    texts = [text if i in inner else leaves.get(text, text) for i, text in enumerate(tree.texts)]
    return Phylogeny(tree.parents, texts)


def _tokenize(text: str, punctuation: str) -> Iterator[Token]:
    """Without the comments, and with a last ``;``."""
    from dendropy.dataio.nexusprocessing import NexusTokenizer

    if not re.search("[\\['\"]", text):  # then each comma and bracket begins a node
        require_nodes(max(tree.count(",") + tree.count("(") for tree in text.split(";")))
    tokens = NexusTokenizer(io.StringIO(text + "\n;"), preserve_unquoted_underscores=True)
    tokens.captured_delimiters, tokens.capture_comments = set(punctuation), False
    tokens.quote_chars = set("'\"")
    try:
        for token in tokens:
            is_mark = token in tokens.captured_delimiters and not tokens.is_token_quoted
            yield Token(token, token * is_mark, tokens.token_line_num, tokens.token_column_num)
    except NexusTokenizer.UnterminatedQuoteError as error:
        raise ValueError(
            f"A quote on line {tokens.token_line_num} does not close. Within quotes, write a quote "
            "as ''."
        ) from error


def _parse_tree(tokens: Iterator[Token]) -> Phylogeny | None:
    """The tree up to the next ``;``, or None if the tokens have run out."""
    parents, texts = [-1], [""]
    node = depth = n_pairs = 0
    previous = ";"  # the last punctuation, or "" after a name or a length
    for text, mark, line, column in tokens:
        is_balanced = bool(depth) if mark in (",", ")") else mark != ";" or not depth
        is_bad_length = previous == ":" and not mark and not _LENGTH.fullmatch(text)
        if not is_balanced or is_bad_length or (mark == "(" and previous not in ("(", ",", ";")):
            raise ValueError(
                f"At line {line}, column {column}, {quote(text)} is out of place. Check that the "
                "tree is whole, that its brackets match, and that names with punctuation are in "
                "single quotes."
            )
        if mark in ("(", ","):
            parents.append(node if mark == "(" else parents[node])
            texts.append("")
            node, depth = len(parents) - 1, depth + (mark == "(")
            require_nodes(len(parents))
            require_pairs(n_pairs := n_pairs + depth)
        elif mark == ")":
            node, depth = parents[node], depth - 1
        elif mark == ";":
            return Phylogeny(parents, texts)
        elif mark != ":" and previous != ":":
            texts[node] = f"{texts[node]} {text}".strip()
        previous = mark
    return None


def _read_one(trees: list[Phylogeny], tree: int | None) -> Record:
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
