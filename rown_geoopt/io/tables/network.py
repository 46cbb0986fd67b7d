"""A network's edges from a table: two ends and perhaps a weight in each row."""

import math
import re

import numpy as np

from ..messages import option, quote
from ..options import ReadOptions
from ..record import Builder, Record, Source
from .headings import find_ends
from .opening import read_table, table_of_text
from .proof import doubt_first_row, doubt_lookalikes
from .rows import NOTE, NOTHING, NUMBER, Row, mostly, numbers
from .table import Table
from .workbook import is_workbook

_ATTRIBUTES = re.compile(r"(?m)[ \t,]\{(?:.*'weight': (?:[\w.]+\()?([^,})]+))?.*\}[ \t]*$")
"""What networkx writes after each edge."""
_TIME = re.compile(
    r"\d{9,13}(\.\d+)?|1\.\d+e\+?(09|12)|(19|20)\d\d(\d{4})?|\d+[-/:.]\d+[-/:.]\d+.*"
)
_NO_NODE = re.compile(r"NULL|null|\\N|NaN|nan")
_DIRECTED = {"directed": True, "undirected": False, "mutual": False}
_YES_OR_NO = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_SAYS_DIRECTED = re.compile(r"(?i)^asym\b|(?<!not )\bdirected\b(?!\W+(false|no))")
_OF_ITEMS = re.compile(r"(item|movie|product|book|song|artist|business|group|tag)( id)?")


def network_of_file(source: Source, options: ReadOptions) -> Record:
    text = source.text
    if _ATTRIBUTES.search(text[:10_000]):
        text = _ATTRIBUTES.sub(lambda found: found[0][0] + (found[1] or "1"), text)
    is_text = not is_workbook(source.content)
    table = table_of_text(text, options) if is_text else read_table(source.content, options)
    if len(table.filled) < 2:
        raise ValueError(
            "It has no row with two nodes. Give the ends of one edge on each line, or set "
            f"{option('separator')}."
        )
    top = [row.cells for row in table.rows[: table.width + 1]]
    require_no_matrix([table.header, *top] if table.header else top)
    ends = _find_ends(table)
    weight = _find_weight(table, ends)
    builder, rows, edges = _link(table, ends)
    weights = None if weight is None else _weights(table, rows, weight)
    _prove(table, ends, builder.names)
    return Record(
        builder.names, np.reshape(edges, (-1, 2)), weights=weights, directed=_is_directed(table)
    )


def require_no_matrix(rows: list[list[str]]) -> None:
    """A matrix has the same names above it as to its left, or else zeros on its diagonal."""
    if len(rows) < 3:
        return
    is_numeric = mostly(NUMBER, (cell for row in rows[1:] for cell in row[1:]))
    corner, *names = ("".join(row[:1]) for row in rows)
    is_named = is_numeric and rows[0][1:] == names and not NUMBER.fullmatch(corner)
    square = rows[-len(rows[0]) :]  # without a header, if it has one
    is_square = len(rows) - 1 <= len(square) > 2 and {*map(len, square)} == {len(square)}
    if is_named or (is_square and all(row[i] in ("0", "0.0") for i, row in enumerate(square))):
        raise ValueError(
            "It is a matrix, not a list of edges. Read it with pandas, and pass it to "
            "Graph.from_matrix."
        )


def _find_ends(table: Table) -> list[int]:
    given = [table.given("source_column"), table.given("target_column")]
    weight = None if table.options.weight_column == "none" else table.given("weight_column")
    chosen = [column for column in (*given, weight) if column is not None]
    if len(set(chosen)) < len(chosen):
        raise ValueError("The columns of the source, the target and the weight must differ.")
    headed = find_ends(table.header) or table.having("child")[:1] + table.having("parent")[:1]
    free = [i for i in headed if i not in chosen] if len(headed) == 2 else []
    n_needed = given.count(None)
    if len(free) < n_needed:
        others = chosen + table.having("weight", "distance", "time", "index", "relation")
        free = [i for i in table.filled if i not in others]
        texts = [i for i in free if not mostly(NUMBER, table.first(i))]
        free = texts if table.header and len(texts) == n_needed else free
        surplus = [i for i in free[n_needed:] if i in texts and not mostly(_TIME, table.first(i))]
        if len(free) < n_needed or surplus:
            raise ValueError(
                f"Nothing shows which columns hold an edge's ends. {table.show()} Set "
                f"{option('source_column')} and {option('target_column')} to a heading or a number."
            )
    return [free.pop(0) if end is None else end for end in given]


def _find_weight(table: Table, ends: list[int]) -> int | None:
    """A column is a strength only if it is headed so, or is the one number after a bare pair."""
    if table.options.weight_column is not None:
        return None if table.options.weight_column == "none" else table.given("weight_column")
    headed = [i for i in table.having("weight") if i not in ends]
    headed = [i for i in headed if table.title(i) == "weight"] or headed
    if len(headed) > 1:
        raise ValueError(
            f"Both {table.cite(headed[0])} and {table.cite(headed[1])} may be the weight. Set "
            f"{option('weight_column')} to one, or to none."
        )
    if headed:
        return headed[0]
    known = ends + table.having("time", "id", "index", "relation", "label", "class")
    rest = [i for i in table.filled if i not in known and "directed" not in table.title(i)]
    rest = [i for i in rest if not table.header or mostly(NUMBER, table.first(i))]
    times = [i for i in rest if not table.header and mostly(_TIME, table.first(i))]
    if not table.header and ends == table.filled[:2] and rest[1:] == times and times != rest[:1]:
        return rest[0] if rest else None
    for column in rest[:1]:
        kind = "times" if column in times else "distances or p-values"
        is_known = column in times + table.having("distance")
        cause = f"look like {kind}, which are no strengths" if is_known else "may be no strengths"
        raise ValueError(
            f"The values in {table.cite(column)} {cause}. Set {option('weight_column')} to none "
            f"to leave them out, or to {column + 1} if a greater one means a closer tie."
        )
    return None


def _link(table: Table, ends: list[int]) -> tuple[Builder, list[Row], list[int]]:
    """The nodes, the rows that are edges, and their ends' numbers."""
    builder, rows, edges = Builder(), [], []
    table.require_width()
    columns = [table.values(end) for end in ends]
    absent = set(filter(_NO_NODE.fullmatch, set(columns[1]) - set(columns[0]))) | {""}
    for row, *names in zip(table.rows, *columns, strict=True):
        nodes = [builder.add_node(name) for name in names if name not in absent]
        if len(nodes) == 2:
            edges += nodes
            rows.append(row)
        elif not nodes or set(row.filled) - absent - set(names):
            raise ValueError(
                f"Line {row.line} lacks an end of its edge. Fill in "
                f"{' and '.join(map(table.cite, ends))}, or delete the row."
            )
        elif NOTE.fullmatch(row.filled[0]) or (row is table.rows[0] and not table.header):
            cause = f"Line {row.line}, {quote(row.filled[0])}, is no edge."
            table.doubt(f"{cause} If it is a title or a note, delete it.")
    return builder, rows, edges


def _weights(table: Table, rows: list[Row], column: int) -> list[float]:
    weights = numbers([row.cell(column) for row in rows])
    for row, weight in zip(rows, weights, strict=True):
        if not 0 <= weight < math.inf:
            raise ValueError(
                f"Line {row.line}, {table.cite(column)}, is "
                f"{quote(row.cell(column)) if row.cell(column) else 'empty'}, but a weight must be "
                "a finite number of at least 0, without marks for thousands. Correct it or delete "
                f"the row, or set {option('weight_column')} to another column or to none."
            )
    return weights


def _doubt_counts(table: Table, names: list[str]) -> None:
    """Some lists of numbered nodes begin with their counts of nodes and edges, like an edge."""
    first, n_edges = table.rows[0], str(len(table.rows) - 1)
    if first.filled[1:] in ([n_edges], [first.cell(0), n_edges]) and len(table.rows) > 3:
        nodes = set(names) - {n_edges} | {first.filled[0]}
        if all(map(str.isdecimal, nodes)) and max(nodes, key=float) == first.filled[0]:
            table.doubt(f"Line {first.line} seems to count the nodes and edges. If so, delete it.")


def _prove(table: Table, ends: list[int], names: list[str]) -> None:
    sources, targets = (set(table.values(end)) for end in ends)
    doubt_lookalikes(names, names, table.options.as_is)
    if not table.header:
        doubt_first_row(table, ends, "source_column")
        _doubt_counts(table, names)
    for name in filter(NOTHING.fullmatch, (targets - sources).intersection(names)):
        table.doubt(f"If {quote(name)} means no node, leave those cells empty.")
    is_bipartite = any(re.match(r"bip\b", comment) for comment in table.comments)
    if (is_bipartite or _OF_ITEMS.fullmatch(table.title(ends[1]))) and sources & targets:
        table.doubt(
            "Its edges join two kinds of node, which are numbered alike, so that different nodes "
            "would be taken for one. Put a letter before the ids of one column."
        )


def _is_directed(table: Table) -> bool:
    """KONECT and SNAP state it in a comment, and Gephi for each edge. Otherwise it is not."""
    for column in table.filled:
        words = _YES_OR_NO if "directed" in table.title(column).split() else _DIRECTED
        if all(cell.casefold() in words for cell in table.first(column)):
            stated = {words.get(cell.casefold(), False) for cell in table.values(column) if cell}
            if len(stated) > 1 and table.options.directed is None:
                raise ValueError(
                    f"By {table.cite(column)}, only some edges are directed. List the others both "
                    f"ways, and set {option('directed')}; or ignore directions with --undirected."
                )
            return True in stated
    return any(map(_SAYS_DIRECTED.search, table.comments))
