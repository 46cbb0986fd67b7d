"""The rows of a table that are marked as obsolete, or as another kind of link."""

import re

from ..messages import option, some, warn
from ..table import Row, cite_column
from .cells import titles_of, values_in, whole
from .graph import Builder
from .relations import Relations, choose, mention_unheeded
from .word_columns import NOTHING, split_list

_FLAG = re.compile(r"(is |owl )?(obsolete|deprecated|retired)( flag)?")
_TRUE = re.compile(r"(?i)true|t|yes|y|x|1([.,]0+)?|wahr|vrai|ja|oui|obsolete|deprecated|retired")
_FALSE = re.compile(r"(?i)(false|f|no|n|0([.,]0+)?|falsch|faux|nein|non|active|current|live)?")
_RELATION = re.compile(r"(relation(ship)?|rel|predicate)( type)?|(edge|link) type")


def status_columns(header: list[str]) -> list[int]:
    return [i for i, title in enumerate(titles_of(header)) if _FLAG.fullmatch(title)]


def heads_filter(title: str) -> bool:
    return bool(_FLAG.fullmatch(title) or _RELATION.fullmatch(title)) or title == "status"


def without_obsolete(header: list[str], rows: list[Row]) -> list[Row]:
    for column, title in enumerate(titles_of(header)):
        if title == "status":
            marks = {cell for cell in values_in(rows, column) if _FLAG.fullmatch(cell.casefold())}
        elif _FLAG.fullmatch(title):
            cells = values_in(rows, column) - NOTHING
            marks = set(filter(_TRUE.fullmatch, cells))
            if unclear := sorted(cell for cell in cells - marks if not _FALSE.fullmatch(cell)):
                warn(
                    f"Rows with {some(unclear)} in {cite_column(column, header)} were kept. To "
                    "leave one out, write true."
                )
        else:
            continue
        rows = [row for row in rows if row.cell(column) not in marks]
    return rows


def split_off_obsolete(
    builder: Builder, header: list[str], rows: list[Row], id_column: int
) -> list[Row]:
    """The live rows. ``builder`` learns the others' ids, and what replaced them."""
    live = without_obsolete(header, rows)
    if len(live) < len(rows):
        builder.retired |= values_in(rows, id_column) - values_in(live, id_column)
        for column in (i for i, t in enumerate(titles_of(header)) if t.startswith("replaced by")):
            for row in (row for row in rows if row.cell(id_column) in builder.retired):
                for successor in filter(None, split_list(row.cell(column), "[|;]")):
                    builder.add_successor(row.cell(id_column), whole(successor))
    return live


def of_relations(header: list[str], rows: list[Row], relations: Relations) -> list[Row]:
    """The rows of the relations that the user chose, or else all."""
    headed = (i for i, title in enumerate(titles_of(header)) if _RELATION.fullmatch(title))
    if (column := next(headed, None)) is None:
        mention_unheeded(relations)
        return rows
    present = values_in(rows, column)
    if relations is None:
        if len(present) > 1:
            warn(
                f"All the relations in {cite_column(column, header)} were read as edges: "
                f"{some(sorted(present))}. To choose among them, set {option('relations')}."
            )
        return rows
    unwanted = present - choose(present, relations, {})
    return [row for row in rows if row.cell(column) not in unwanted]
