"""The columns that hold a node's label, definition, synonyms and former ids."""

import ast
import itertools
import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from ..messages import option, quote, warn
from ..record import Builder
from .headings import may_be
from .rows import CODE, NOTHING, NUMBER, Row, mostly
from .table import Table

_COMMA = r"(?<!\d),|,(?!\d)"  # not that of 1,2-diol
_LABELS = ["label", "name", "title", "term"]


class WordColumns(NamedTuple):
    definition: int | None
    synonyms: list[int]
    former_ids: list[int]

    @property
    def columns(self) -> list[int]:
        return [i for i in (self.definition, *self.synonyms, *self.former_ids) if i is not None]


def find_words(table: Table, taken: Collection[int | None] = ()) -> WordColumns:
    """The columns that the user named, or else those that are headed so and are not ``taken``."""
    definition, synonym = chosen = table.given("definition_column"), table.given("synonym_column")

    def headed(*roles: str) -> list[int]:
        return [i for i in table.having(*roles) if i not in (*taken, *chosen)]

    if definition is None:
        definition = next(iter(headed("definition", "description")), None)
    synonyms = headed("synonyms") if synonym is None else [synonym]
    return WordColumns(definition, synonyms, headed("former_ids"))


def find_label(table: Table, taken: Collection[int | None], may_guess: bool) -> int | None:
    """The column headed as a label or else, if a guess is allowed, the first of distinct texts."""
    if (given := table.given("label_column")) is not None:
        return given
    taken = [*taken, table.given("definition_column"), table.given("synonym_column")]
    free = [i for i in table.filled if i not in taken]
    named = [i for i in table.having("label") if i in free]
    named.sort(key=lambda i: [word not in table.title(i) for word in _LABELS])
    others = [i for i in table.having("text", "description") if i in free and _names(table, i)]
    has_role = table.having("definition", "synonyms", "note", "parent", "status", "time", "path")
    guesses = (i for i in free if may_guess and i not in has_role and _names(table, i))
    return next(itertools.chain(named, others, guesses), None)


def _names(table: Table, column: int) -> bool:
    """Whether the column may hold labels: texts that seldom repeat."""
    cells = table.first(column)
    is_text = not mostly(NUMBER, cells) and not (mostly(CODE, cells) and table.header)
    is_varied = 2 * len(set(cells)) > len(table.sample)
    return is_text and is_varied and not may_be("id", table.title(column))


def add_label(builder: Builder, name: str, label: str, row: Row) -> None:
    if label and builder.labels.get(name, label) != label:
        raise ValueError(
            f"Line {row.line} labels {quote(name)} as {quote(label)}, but an earlier line as "
            f"{quote(builder.labels[name])}. Give each node its own id, or set "
            f"{option('child_column')} or {option('label_column')}."
        )
    builder.add_node(name, label)


def add_words(
    builder: Builder, table: Table, words: WordColumns, named: Iterable[tuple[str, Row]]
) -> None:
    """Read the words of each row into the node that it is about."""
    entries = list(named) if words.columns else []
    for column in words.columns:
        # Where no cell is empty, a word such as NA is how the table's writer spells that.
        has_blanks = table.is_verbatim or not all(row.cell(column) for _, row in entries)
        cells = [(name, row.line, row.cell(column)) for name, row in entries if row.cell(column)]
        cells = [entry for entry in cells if has_blanks or not NOTHING.fullmatch(entry[2])]
        if column == words.definition:
            for name, line, text in cells:
                if builder.definitions.setdefault(name, text) != text:
                    table.doubt(
                        f"Line {line} gives {quote(name)} a second definition. Keep one, or set "
                        f"{option('definition_column')} to another column."
                    )
            continue
        separator = _separator(table, column, [cell for *_, cell in cells])
        for name, _, cell in cells:
            if column in words.synonyms:
                builder.add_synonyms(name, split_list(cell, separator))
            for former_id in split_list(cell, separator) if column in words.former_ids else []:
                builder.add_successor(former_id if table.is_verbatim else whole(former_id), name)


def _separator(table: Table, column: int, cells: list[str]) -> str:
    """A bar if the column has one, or else a semicolon, a line break, or at last a comma."""
    if table.is_written:
        return r"\|"
    cells = [cell for cell in cells if as_list(cell) is None]
    for mark in "|", ";", "\n":
        if any(mark in cell for cell in cells):
            return rf"{re.escape(mark)}|\n"
    if column in table.having("former_ids"):
        return ","
    is_singular = re.search(r"(synonym|alias|label|name|term)( \d+| \w\w)?$", table.title(column))
    if is_singular or not any(re.search(_COMMA, cell) for cell in cells):
        return r"\n"
    warn(
        f"The synonyms in {table.cite(column)} were split at commas. If a comma is part of one, "
        "separate them with | instead."
    )
    return _COMMA


def whole(cell: str) -> str:
    """pandas writes a column of whole numbers as floats if one cell is empty."""
    return cell[:-2] if re.fullmatch(r"\d+\.0", cell) else cell


def split_list(cell: str, separator: str) -> list[str]:
    """The texts of a cell that lists several, perhaps as JSON or pandas writes a list."""
    texts = as_list(cell)
    return [text.strip() for text in re.split(separator, cell)] if texts is None else texts


def as_list(cell: str) -> list[str] | None:
    """The texts of a JSON or Python list; None for any other cell."""
    if not re.fullmatch(r"""(?s)[\[(]\s*(['"].*['"],?\s*)?[\])]""", cell):
        return None
    try:  # JSON's pairs of surrogates become characters
        texts = ast.literal_eval(f"[{cell[1:-1]}]")
        return [text.encode("utf-16", "surrogatepass").decode("utf-16") for text in texts]
    except (SyntaxError, ValueError, TypeError, AttributeError):
        return None
