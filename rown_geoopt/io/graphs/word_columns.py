"""The columns of a table that hold a node's definition, synonyms and former ids."""

import ast
import re
from collections.abc import Container, Iterable
from typing import NamedTuple

from ..messages import option, quote, warn
from ..table import Column, Row, cite_column, find_columns
from .cells import titles_of, values_in, whole
from .graph import Builder

Given = dict[str, Column | None]
"""The user's ``definition_column`` and ``synonym_column``."""

# Patterns of a header's words, joined by spaces. Of the definitions, the first that matches wins.
_OWNER = r"((skos|term|concept|class|node|child|category|short|long|full|exact) )*"
_ENDING = r"( s)?( \d+| [a-z]{2})?"  # as in "Synonym(s)", "Synonym 2" and "definition@en"
_DEFINITION, _DESCRIPTION, _SYNONYMS, _FORMER_IDS = (
    re.compile(f"{_OWNER}({pattern}){_ENDING}")
    for pattern in (
        r"definitions?|def|gloss|meaning",
        r"descriptions?|desc",
        r"synonyms?|alias(es)?|lemmas|aka|also known as"
        r"|(alt|alternate|alternative|other) ?(label|name|term)s?",
        r"(alt|former|old|previous|obsolete) ?(id|code)s?",
    )
)
NOTHING = {"NA", "N/A", "#N/A", "n/a", "NaN", "nan", "NULL", "null", "None", r"\N", "-"}
_COMMA = r"(?<!\d),|,(?!\d)"  # not that of 1,2-diol


class WordColumns(NamedTuple):
    header: list[str]
    definition: int | None
    synonyms: list[int]
    former_ids: list[int]

    @property
    def places(self) -> list[int]:
        return [i for i in (self.definition, *self.synonyms, *self.former_ids) if i is not None]


def find_word_columns(
    header: list[str], width: int, given: Given, taken: Container[int | None] = ()
) -> WordColumns:
    """The columns that the user named, or else those that are headed so and are not ``taken``."""
    definition, synonym = chosen = find_columns(header, width, **given) or [None, None]
    titles = titles_of(header)
    free = [i for i in range(len(header)) if i not in taken and i not in chosen]

    def headed(pattern: re.Pattern[str]) -> list[int]:
        return [i for i in free if pattern.fullmatch(titles[i])]

    if definition is None:
        definition = next(iter(headed(_DEFINITION) + headed(_DESCRIPTION)), None)
    synonyms = headed(_SYNONYMS) if synonym is None else [synonym]
    return WordColumns(header, definition, synonyms, headed(_FORMER_IDS))


def heads_only_words(title: str) -> bool:
    """Whether such a column is no label, as a description may be."""
    return any(pattern.fullmatch(title) for pattern in (_DEFINITION, _SYNONYMS, _FORMER_IDS))


def add_words(builder: Builder, columns: WordColumns, named: Iterable[tuple[str, Row]]) -> None:
    """Read the words of each row into the node that it is about."""
    if not columns.places:
        return
    entries = list(named)
    if columns.definition is not None:
        _add_definitions(builder, _filled(entries, columns.definition), columns.definition)
    for column in columns.synonyms:
        cells = _filled(entries, column)
        separator = _separator(cells, columns.header, column)
        for name, row in cells:
            builder.add_synonyms(name, split_list(row.cell(column), separator))
    for column in columns.former_ids:
        for name, row in _filled(entries, column):
            for former_id in split_list(row.cell(column), r"[|;,\n]"):
                builder.add_successor(whole(former_id), name)


def _filled(entries: list[tuple[str, Row]], column: int) -> list[tuple[str, Row]]:
    """Where no cell is empty, a word such as ``NA`` is how the table's writer spells that."""
    blanks = NOTHING if all(row.cell(column) for _, row in entries) else {""}
    return [(name, row) for name, row in entries if row.cell(column) not in blanks]


def _add_definitions(builder: Builder, entries: list[tuple[str, Row]], column: int) -> None:
    others = [
        (name, row)
        for name, row in entries
        if builder.definitions.setdefault(name, row.cell(column)) != row.cell(column)
    ]
    if others:
        name, row = others[0]
        warn(
            f"Line {row.line} gives {quote(name)} a second definition. Each node keeps its first; "
            f"if the definitions are in another column, set {option('definition_column')}."
        )


def _separator(entries: list[tuple[str, Row]], header: list[str], column: int) -> str:
    """A bar if the column has one, or else a semicolon, a line break, or at last a comma."""
    cells = [c for c in values_in([row for _, row in entries], column) if as_list(c) is None]
    for mark in "|", ";", "\n":
        if any(mark in cell for cell in cells):
            return rf"{re.escape(mark)}|\n"
    title = "".join(titles_of(header)[column : column + 1])
    is_singular = re.search(r"(synonym|alias|label|name|term)( \d+| [a-z]{2})?$", title)
    if is_singular or not any(re.search(_COMMA, cell) for cell in cells):
        return r"\n"
    warn(
        f"The synonyms in {cite_column(column, header)} were split at commas. If a comma is part "
        "of one, separate them with | instead, or end a cell with |."
    )
    return _COMMA


def split_list(cell: str, separator: str) -> list[str]:
    """The texts of a cell that lists several, perhaps as JSON or pandas writes a list."""
    texts = as_list(cell)
    return [text.strip() for text in (re.split(separator, cell) if texts is None else texts)]


def as_list(cell: str) -> list[str] | None:
    """The texts of a JSON or Python list; None for any other cell."""
    if not re.fullmatch(r"""(?s)[\[(]\s*(['"].*['"],?\s*)?[\])]""", cell):
        return None
    try:  # JSON's pairs of surrogates become characters
        texts = ast.literal_eval(f"[{cell[1:-1]}]")
        return [text.encode("utf-16", "surrogatepass").decode("utf-16") for text in texts]
    except (SyntaxError, ValueError, TypeError, AttributeError):
        return None
