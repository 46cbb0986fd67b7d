"""Newick trees. DendroPy splits the text into tokens; its parser recurses, so the stack is ours.

TreeSwift does not recurse, but it misreads quoted names, and joins trees that lack their ``;``.
"""

import io
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..limits import require_nodes, require_pairs
from ..messages import doubt, quote
from ..options import ReadOptions
from ..record import Record, Source
from .clades import Phylogeny, read_one

_LENGTH = re.compile(r"(?i)[-+]?((?!0\d)\d+\.?\d*|\.\d+)(e[-+]?\d+)?(\{\d+\})?|nan?|inf")
"""Not the 0001 of an unquoted GO:0001."""


class Token(NamedTuple):
    text: str
    mark: str
    """The text if it is punctuation, or else empty."""
    line: int
    column: int


def read_newick(source: Source, options: ReadOptions) -> Record:
    if "." not in source.text and (comma := re.search(r":\d+,\d+[,);]", source.text)):
        doubt(
            f"{quote(comma[0])} looks like a length with a decimal comma; use a point.",
            options.as_is,
        )
    tokens, trees = tokenize(source.text, "(),:;"), []
    while found := parse_tree(tokens):
        trees += [found] if len(found.parents) > 1 else []
    if not trees:
        raise ValueError("It holds no tree. Expected Newick, such as (a,(b,c));")
    return read_one(trees, options.tree)


def tokenize(text: str, punctuation: str) -> Iterator[Token]:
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


def parse_tree(tokens: Iterator[Token]) -> Phylogeny | None:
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
