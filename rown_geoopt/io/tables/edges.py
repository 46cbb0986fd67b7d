"""Edge lists, closures, and tables of ids and parents."""

import re
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from ..messages import AS_GRAPH, option, quote, some
from ..record import Builder, Record
from ..relations import doubt_downward
from ..shape import doubt_shape
from .filters import drop_obsolete, keep_relations, relation_column
from .headings import find_ends, may_be
from .ids import Ids, mentioned
from .proof import doubt_first_row, doubt_lone_nodes, doubt_names
from .rows import CODE, NOTHING, NUMBER, mostly
from .table import WRITTEN, Table
from .words import add_label, add_words, find_label, find_words

_NUMBERING = re.compile(r" ?\b(\d+|first|second|third|primary|secondary|main|other|extra|alt)\b ?")


class Columns(NamedTuple):
    child: int
    parents: list[int]
    is_downward: bool = False
    """Whether ``parents`` list each row's children instead."""
    is_stated: bool = True
    """Whether a heading or the user says which end is the parent."""


def find_columns(table: Table) -> Columns | None:
    """By the user's choice, by the headings, or else by the columns' order and what they share."""
    child, parent = table.given("child_column"), table.given("parent_column")
    if child is not None and child == parent:
        raise ValueError(f"{option('child_column')} and {option('parent_column')} must differ.")
    chosen = [table.given(f"{role}_column") for role in ("label", "definition", "synonym")]
    relation = relation_column(table, (child, parent))
    taken = [child, parent, relation, *chosen, *table.having("tally")]
    free = [i for i in sorted({*table.filled, *table.having("id")}) if i not in taken]
    above = [i for i in table.having("parent") if i not in taken]
    parents = above if parent is None else [parent]
    lists = [i for i in table.having("children") if i in free and _lists_nodes(table, i)]
    others = [i for i in free if i not in above + lists + table.having("index", "depth")]
    others = others or [i for i in free if i not in above + lists]
    if parents and not (lists and not others and child is None):
        children = _likely_children(table, others) if child is None else [child]
        if not children:
            return None
        child, parent = _best_pair(table, [(c, p) for c in children for p in parents])
        alike = _NUMBERING.sub("", table.title(parent))
        more = [i for i in above if i != parent and _NUMBERING.sub("", table.title(i)) == alike]
        return Columns(child, [parent, *more])
    if lists and (owners := [child] if child is not None else others or above):
        return Columns(_best_pair(table, [(i, lists[0]) for i in owners])[0], lists[:1], True)
    ends = [i for i in find_ends(table.header) if i in free or i == child]
    if len(ends) < 2 and child is not None and len(free) == 1:
        ends = [child, *free]
    elif len(ends) < 2 and not table.header:
        ends = _by_place(table, free if child is None else [child, *free])
    if len(ends) < 2:
        return None
    source, target = ends[::-1] if ends[1] == child else ends
    return Columns(source, [target], is_stated=child is not None)


def _lists_nodes(table: Table, column: int) -> bool:
    """A column of children may merely count them."""
    cells = table.first(column)
    return any(re.search(r"[|;,\[]", cell) for cell in cells) or len(set(cells)) == len(cells)


def _likely_children(table: Table, others: list[int]) -> list[int]:
    """In ``id,child,parent`` the ids number the rows; in ``id,parent,child_name`` they do not."""
    headed = [i for i in table.having("child") + find_ends(table.header) if i in others]
    is_bare = [i for i in headed if not may_be("label", table.title(i))]
    if is_bare and table.title(is_bare[0]) in ("child", "child id", "hyponym"):
        return is_bare[:1]
    described = table.having(
        "definition", "synonyms", "former_ids", "replaced_by", "time", "weight"
    )
    named = [i for i in headed + table.having("id", "label") + others if i in others]
    return [i for i in dict.fromkeys(named) if i not in described][:8]


def _best_pair(table: Table, pairs: list[tuple[int, int]]) -> tuple[int, int]:
    """The columns that share the most values; in a tie, those headed as ids, or else the first."""
    if len(pairs) == 1:
        return pairs[0]
    values = {i: mentioned(table.values(i)) for i in {i for pair in pairs for i in pair}}
    are_ids = {i: may_be("id", table.title(i)) for i in values}
    return max(
        pairs, key=lambda p: (len(values[p[0]] & values[p[1]]), are_ids[p[0]] + are_ids[p[1]])
    )


def _by_place(table: Table, columns: list[int]) -> list[int]:
    """The first column, and the one that refers to it; or a pair, perhaps with a weight."""
    if (link := find_link(table, columns)) is not None:
        return [columns[0], link]
    is_weighted = len(columns) == 3 and mostly(NUMBER, table.first(columns[2]))
    return columns[:2] if len(columns) == 2 or is_weighted else []


def find_link(table: Table, columns: list[int]) -> int | None:
    """The column whose values are mostly those of the first, as parents are."""
    if len(columns) < 2:
        return None
    children, shared = mentioned(table.values(columns[0])), {}
    for column in columns[1:5]:
        values = mentioned(table.values(column))
        is_weight = column == columns[-1] != columns[1] and len(values) < 2 < len(table.rows)
        if 0 < len(values) <= min(2 * len(values & children), len(children) + 1) and not is_weight:
            shared[column] = len(values & children)
    return max(shared, key=shared.__getitem__, default=None)


def read_edges(table: Table, columns: Columns) -> Record:
    builder, as_is = Builder(), table.options.as_is
    relation = relation_column(table, (columns.child, *columns.parents))
    columns, label, aliases = _with_label(table, columns, relation)
    child, (parent, *_) = columns.child, columns.parents
    keep_relations(table, relation)
    has_ids = child in table.having("id") and child not in table.having("child")
    are_listed = (columns.is_stated and has_ids) or label is not None
    parent_label = _parent_label(table, columns)
    are_listed = are_listed and parent_label is None and not find_ends(table.header)
    ids = Ids(set(table.values(child)) - {""}, are_listed)
    drop_obsolete(table, builder, None if find_ends(table.header) else child)
    cells = {cell for column in columns.parents for cell in table.values(column)}
    is_plural = columns.is_downward or bool(
        re.search(r"\w[^s\W]s\b|\bs\b|list", table.title(parent))
    )
    listed = ids.parents(cells - aliases.keys(), is_plural, as_is or table.is_verbatim) | aliases
    tops = _link(builder, table, columns, label, listed)
    for row in table.rows if parent_label is not None else []:
        builder.labels.setdefault(row.cell(parent), row.cell(parent_label))
    words = find_words(table, [child, parent, table.given("label_column")])
    add_words(builder, table, words, ((row.cell(child), row) for row in table.rows))
    record = builder.record("a child and its parent on each line", as_is)
    if not columns.is_downward:
        _prove_parents(table, record, ids, tops, are_listed)
    if table.is_verbatim:
        return _with_integers(table, record)
    _prove_rows(table, columns, record)
    upper = (parent if columns.is_downward else child) + 1
    turn = f"If the parent is in {table.cite(upper - 1)}, set {option('parent_column')} to {upper}."
    if not columns.is_stated:
        _doubt_ties(table, columns)
        doubt_downward({row.cell(relation) for row in table.rows}, turn, table.options)
    is_chosen = (table.options.parent_column, table.options.child_column) != (None, None)
    doubt_shape(record, table.options, "" if is_chosen else turn, columns.is_stated)
    return record


def _with_label(
    table: Table, columns: Columns, relation: int | None
) -> tuple[Columns, int | None, dict[str, list[str]]]:
    """The label's column, and the ids of the parents that are given by their labels."""
    child, ids = columns.child, [i for i in table.having("id") if i != columns.child]
    if child in table.having("label") and child not in table.having("child") and ids:
        names, own = table.values(child), table.values(ids[0])
        if table.options.child_column is None and len(set(names)) < len(set(own)) == len(own):
            child = ids[0]  # different nodes share a name
    may_guess = not table.header or mostly(CODE, table.first(child))
    may_guess = may_guess and not find_ends(table.header)
    label = find_label(table, [child, *columns.parents, relation], may_guess)
    if table.is_verbatim or label is None:
        return columns._replace(child=child), label, {}
    own, labels = table.values(child), table.values(label)
    wanted = {cell for column in columns.parents for cell in table.values(column)} - {"", *own}
    aliases: dict[str, list[str]] = {}
    for id, text in dict.fromkeys(zip(own, labels, strict=True)):
        if text in wanted and aliases.setdefault(text, [id]) != [id]:
            raise ValueError(
                f"Several rows are named {quote(text)}. Give the parents by their ids."
            )
    return columns._replace(child=child), label, aliases


def _parent_label(table: Table, columns: Columns) -> int | None:
    others = [i for i in table.having("parent") if i not in (columns.child, *columns.parents)]
    return next((i for i in others if may_be("label", table.title(i))), None)


def _link(
    builder: Builder,
    table: Table,
    columns: Columns,
    label: int | None,
    listed: dict[str, list[str]],
) -> dict[str, int]:
    """Add each row's node and edges. Returns the nodes whose row has no parent, with its line."""
    table.require_width()
    tops = {}
    for name in table.values(columns.child) if table.is_written else []:
        builder.add_node(name)
    for row in table.rows:
        child, cells = row.cell(columns.child), [row.cell(i) for i in columns.parents]
        if not child and row.filled != cells[:1]:
            raise ValueError(
                f"Line {row.line} has no child in {table.cite(columns.child)}. Fill it in, or set "
                f"{option('child_column')}."
            )
        if label is not None:
            add_label(builder, child or cells[0], row.cell(label), row)
        parents = [
            one for cell in cells if cell for one in listed.get(cell, [cell]) if one != child
        ]
        if not (child and parents):
            builder.add_node(child or cells[0])
            if child not in cells or not child:  # a closure pairs every node with itself
                tops[child or cells[0]] = row.line
        for one in parents if child else []:
            builder.add_edge(*((one, child) if columns.is_downward else (child, one)))
    return tops


def _prove_parents(
    table: Table, record: Record, ids: Ids, tops: dict[str, int], are_listed: bool
) -> None:
    """Parents need rows of their own in a table of ids, or once some root has one."""
    unlisted = [name for name in record.names if name not in ids.ids and name not in tops]
    if not unlisted or table.options.partial:
        return
    linked = {record.names[node] for node in set(record.edges.ravel().tolist())}
    alone = [name for name in tops if name not in linked]
    has_own_root = len(ids.ids) > len(set(record.edges[:, 0].tolist())) + len(record.retired)
    if (are_listed and (has_own_root or unlisted[1:])) or len(alone) < len(tops):
        table.doubt(
            f"Some parents have no row of their own: {some(unlisted)}. Correct them, add their "
            f"rows, or set {option('parent_column')} to another column."
        )
    if alone and len(alone) == len(tops):
        table.doubt(
            f"Line {tops[alone[0]]} gives {quote(alone[0])} no parent, and nothing lies below it. "
            "Fill in its parent or, if it is a title or a note, delete it."
        )


def _prove_rows(table: Table, columns: Columns, record: Record) -> None:
    as_is, child, parent = table.options.as_is, columns.child, columns.parents[0]
    doubt_names(record, as_is)
    doubt_lone_nodes(record, as_is)
    if not table.header:
        doubt_first_row(table, [child, parent], "parent_column")
    for column in sorted({*table.filled} - {child, *columns.parents}):
        if _holds_more_parents(table, column, child, record):
            table.doubt(
                f"Column {column + 1} names nodes too. For further parents, head the columns "
                f"child, parent 1 and parent 2; for levels, set {option('format')} to paths."
            )
    # A spreadsheet turns the id 1.10 into 1.1, which then has two rows.
    dotted = (r for r in table.rows if "." in r.cell(child) and NUMBER.fullmatch(r.cell(child)))
    counts = Counter((row.cell(child), row.cell(parent)) for row in dotted)
    usual = min(counts.values(), default=0)
    if twice := [id for (id, _), count in counts.items() if count > usual]:
        table.doubt(f"The id {quote(twice[0])} has two rows. If one lost a final zero, restore it.")


def _holds_more_parents(table: Table, column: int, child: int, record: Record) -> bool:
    """Whether a column that was not read has grandparents that are missing, or further parents."""
    cells = {row.cell(column) for row in table.sample if row.cell(column) != row.cell(child)} - {""}
    if re.match("grand ?parent", table.title(column)):
        absent = cells.difference(record.names, record.labels or [])
        return not all(NOTHING.fullmatch(cell) or cell == "0" for cell in absent)
    if table.header or mostly(NUMBER, cells):
        return False
    return 2 * len(cells & {*record.names}) > len(cells)


def _doubt_ties(table: Table, columns: Columns) -> None:
    """Where nothing speaks of parents, weights or headings such as gene_a speak of a network."""
    weights = table.having("weight") if table.header else set(table.filled[2:]) - {*columns.parents}
    cells = [table.first(column) for column in weights]
    is_weighted = any(mostly(NUMBER, column) and len(set(column)) > 1 for column in cells)
    is_mutual = re.fullmatch(r"(?!id |node |concept ).+ [1a]", table.title(columns.child))
    if is_weighted or is_mutual:
        cause = f"It looks like a network, and nothing says which end is a parent. {table.show()}"
        fix = f"For a hierarchy, set {option('parent_column')}."
        table.doubt(f"{cause} {AS_GRAPH} {fix}")


def _with_integers(table: Table, record: Record) -> Record:
    """`Hierarchy.write` marks the ids that are integers."""
    marked = {row.cell(0) for row in table.rows if row.cell(len(WRITTEN)) == "integer"}
    return replace(record, names=[int(name) if name in marked else name for name in record.names])
