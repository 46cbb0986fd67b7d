"""The rows that a table marks as obsolete, or as another kind of link."""

import re

from ..messages import option, some
from ..record import Builder
from ..relations import relation_key
from .headings import find_ends, may_be
from .rows import NOTHING
from .table import Table
from .words import split_list, whole

_RELATION = re.compile(r"(?i)(\w+:)?(is[ _-]?a|part[ _-]?of|sub_?class_?of|hypernym)|[-=]+>")
_TRUE = re.compile(
    r"(?i)true|t|yes|y|x|1([.,]0+)?|wahr|vrai|ja|oui|obsolete|deprecated|retired|[du]"
)
_FALSE = re.compile(r"(?i)false|f|no|n|0([.,]0+)?|falsch|faux|nein|non|active|current|live")


def drop_obsolete(table: Table, builder: Builder, id_column: int | None) -> None:
    """Keep the live rows. ``builder`` learns the others' ids, and what replaced them."""
    rows, of_links = table.rows, table.having("active") if find_ends(table.header) else []
    for column in table.having("status", "obsolete") + of_links:
        cells = {cell for cell in set(table.values(column)) if cell and not NOTHING.fullmatch(cell)}
        if column in table.having("status"):
            marks = {cell for cell in cells if may_be("obsolete", cell.casefold())}
        else:
            true, false = (set(filter(word.fullmatch, cells)) for word in (_TRUE, _FALSE))
            marks = false if column in of_links else true
            if unclear := sorted(cells - true - false):
                cause = f"In {table.cite(column)}, write true or false for {some(unclear)}."
                table.doubt(cause)
        table.rows = [row for row in table.rows if row.cell(column) not in marks]
    if id_column is not None and len(table.rows) < len(rows):
        builder.retired |= {row.cell(id_column) for row in rows} - set(table.values(id_column))
        for column in table.having("replaced_by"):
            for row in (row for row in rows if row.cell(id_column) in builder.retired):
                for successor in filter(None, split_list(row.cell(column), "[|;]")):
                    builder.add_successor(row.cell(id_column), whole(successor))


def relation_column(table: Table, taken: tuple[int | None, ...] = ()) -> int | None:
    """One that is headed so, or that holds words such as is_a."""
    headed = table.having("relation")
    if find_ends(table.header):
        headed += [i for i in range(table.width) if table.title(i) in ("type", "type id")]
    worded = [i for i in range(min(table.width, 20)) if i not in taken and _has_relations(table, i)]
    return next(iter(headed + worded), None)


def _has_relations(table: Table, column: int) -> bool:
    cells = table.first(column)
    n_known = sum(bool(_RELATION.fullmatch(cell)) for cell in cells)
    is_likely = 4 * n_known > len(cells) or (n_known > 0 and 2 * len(set(cells)) < len(cells))
    return is_likely and len(table.filled) > 2


def keep_relations(table: Table, column: int | None) -> None:
    """Keep the rows of the relations that the user chose. Among several, the user must choose."""
    if column is None:
        return
    keys = {cell: relation_key(cell) for cell in set(table.values(column)) - {""}}
    wanted, present = set(map(relation_key, table.options.relations or keys)), set(keys.values())
    if not wanted <= present or (len(present) > 1 and table.options.relations is None):
        raise ValueError(
            f"The kinds of link in {table.cite(column)} are {some(sorted(keys))}. Set "
            f"{option('relations')} to those that lead to a parent."
        )
    kept = {cell for cell, key in keys.items() if key in wanted} | {""}
    table.rows = [row for row in table.rows if row.cell(column) in kept]
