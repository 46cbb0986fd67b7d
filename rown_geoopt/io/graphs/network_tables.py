"""A network's edges from a table: two ends and perhaps a weight in each row."""

import math
import re
from typing import Any, NamedTuple

import numpy as np

from ..._arrays import Indices
from ..delimited import split_text
from ..messages import option, quote, warn
from ..table import (
    NUMBER,
    SAMPLE,
    Column,
    Row,
    Table,
    cite_column,
    find_columns,
    too_many_cells,
    usual_width,
)
from .cells import are_numbers, filled_columns, recurs, starts_apart, titles_of, values_in
from .doubts import mention_lookalikes
from .graph import Builder

WEIGHT = re.compile(
    r"(.* )?(weights?|counts?|value|score|strength|similarity|freq(uency)?)( .*)?|w|wt|n"
)
_ENDS = [
    ("source|src|from|origin|start|child|sender|citing",
     "target|dst|dest|destination|to|end|parent|receiver|cited"),
    ("1|a|u|i|x|row", "2|b|v|j|y|col|column"),
    ("0", "1"),
]  # fmt: skip
"""The words in which the headers of an edge's two ends differ."""
_ATTRIBUTES = re.compile(r"(?m)[ \t,]\{(?:.*'weight': (?:[\w.]+\()?([^,})]+))?.*\}[ \t]*$")
"""What networkx writes after each edge."""


class Network(NamedTuple):
    """The arguments of `Graph`."""

    names: list[Any]
    edges: Indices
    weights: Any
    labels: list[Any] | None = None
    directed: bool = False


def read_edge_list(
    text: str, source: Column | None, target: Column | None, weight: Column | None
) -> Network:
    text = re.sub(r"(?m)^%(?=[\s%]|$).*", "", text)  # the comments of KONECT
    if _ATTRIBUTES.search(text[:10_000]):
        text = _ATTRIBUTES.sub(lambda found: found[0][0] + (found[1] or "1"), text)
    return read_edge_table(split_text(text), source, target, weight)


def read_edge_table(
    table: Table, source: Column | None, target: Column | None, weight: Column | None
) -> Network:
    rows = list(table.rows)
    if not any(len(row.filled) > 1 for row in rows[:SAMPLE]):
        raise ValueError("It has no row with two nodes. Give the ends of one edge on each line.")
    given = {"source_column": source, "target_column": target, "weight_column": weight}
    header, rows = _split_off_header(table, rows, [c for c in given.values() if c != "none"])
    width = len(header) or max(len(row.cells) for row in rows[:SAMPLE])
    if len(header) > 3 and header[1:] == [row.cell(0) for row in rows]:
        raise ValueError(
            "It is a matrix, not a list of edges. Pass pandas.read_csv(path, index_col=0) to "
            "Graph.from_matrix."
        )
    if weight == "none":
        given["weight_column"] = None
    *ends, strength = _choose(header, rows, find_columns(header, width, **given), weight != "none")
    builder, numbers, edges = Builder(), [], []
    for row in rows:
        if any(row.cells[width:]):
            raise too_many_cells(row, width)
        nodes = [builder.add_node(name) for end in ends if (name := row.cell(end))]
        if len(nodes) == 2:
            numbers += nodes
            edges.append(row)
        elif len(row.filled) > 1 or not nodes:
            raise ValueError(
                f"Line {row.line} lacks an end of its edge. Fill in "
                f"{' and '.join(cite_column(end, header) for end in ends)}, or delete the row."
            )
    if len(edges) < len(rows):
        alone = next(row for row in rows if len(row.filled) == 1)
        warn(
            f"Rows with one cell were read as nodes without an edge, from line {alone.line} on: "
            f"{quote(alone.filled[0])}. If that is no node, delete it."
        )
    weights = None if strength is None else _weights(header, edges, strength)
    mention_lookalikes(builder.names, builder.names)
    return Network(builder.names, np.reshape(numbers, (-1, 2)), weights)


def _split_off_header(
    table: Table, rows: list[Row], given: list[Column | None]
) -> tuple[list[str], list[Row]]:
    """The header, if there is one, and the rows of edges. A title is left out."""
    wanted = {c.casefold() for c in given if isinstance(c, str) and not c.isdecimal()}
    width = usual_width([row for row in rows[:SAMPLE] if len(row.filled) > 1])
    first = next(i for i, row in enumerate(rows) if len(row.filled) > 1 and len(row.cells) >= width)
    for place, row in enumerate(rows[: first + 5]):
        below, titles = rows[place + 1 :], titles_of(row.cells)
        ends = _find_ends(titles)
        is_known = ends and not recurs(Row(0, [row.cells[end] for end in ends]), below[:SAMPLE])
        is_plain = (
            ends
            and all(len(titles[end]) > 1 for end in ends)
            and not re.search(r"\d", row.cells[ends[0]])
        )
        if len(row.cells) >= width and below and (
            wanted & {cell.casefold() for cell in row.cells}
            or (place == first and _heads_numbers(row, below))
            or (is_known and (is_plain or (place == first and not recurs(row, below))))
        ):  # fmt: skip
            return row.cells, [other for other in below if other.cells != row.cells]
        if place >= first and recurs(row, below[:SAMPLE]):
            break  # the edges have begun
    for row in rows[:first][:1]:
        warn(f"Line {row.line}, {quote(' '.join(row.filled))}, was left out as a title.")
    rows, comment = rows[first:], table.comment
    if comment and len(comment.cells) == width and _find_ends(titles_of(comment.cells)):
        return comment.cells, rows
    if starts_apart(rows):
        warn(
            f"Line {rows[0].line}, {quote(' '.join(rows[0].filled))}, was read as an edge, though "
            f"it touches no other. If it is a header, set {option('source_column')} to "
            f"{quote(rows[0].filled[0])}."
        )
    return [], rows


def _heads_numbers(row: Row, below: list[Row]) -> bool:
    """Whether it has a word above a column of numbers, and is no edge with a mistyped weight."""
    return not recurs(row, below) and any(
        cell and not re.fullmatch(NUMBER, cell) and values and are_numbers(values)
        for i, cell in enumerate(row.cells)
        for values in [values_in(below[:SAMPLE], i)]
    )


def _find_ends(titles: list[str]) -> list[int]:
    """Two headers that differ only in a pair of words, as ``gene a`` and ``gene b`` do."""
    for words in _ENDS:
        sources, targets = (
            {re.sub(rf"\b({end})\b", "*", title): i for i, title in enumerate(titles)}
            for end in words
        )
        for rest in sources:
            if "*" in rest and rest in targets:
                return [sources[rest], targets[rest]]
    return []


def _choose(
    header: list[str], rows: list[Row], given: list[int | None], is_weighted: bool
) -> tuple[int, int, int | None]:
    """The columns of the source, the target and the weight."""
    source, target, weight = given
    titles, chosen = titles_of(header), [column for column in given if column is not None]
    if len(set(chosen)) < len(chosen):
        raise ValueError("The columns of the source, the target and the weight must differ.")
    free = [i for i in filled_columns(rows) if i not in given and "".join(header[i : i + 1] or "*")]
    usual = [i for i in free if header and WEIGHT.fullmatch(titles[i])]
    ends = [i for i in _find_ends(titles) if i in free] or [i for i in free if i not in usual]
    n_needed = given[:2].count(None)
    surplus = [i for i in ends[n_needed:] if not are_numbers(values_in(rows[:SAMPLE], i))]
    is_unclear = not header and (len(ends) > n_needed + 2 or surplus)
    if len(ends) < n_needed or (n_needed and (is_unclear or (surplus and not _find_ends(titles)))):
        raise ValueError(
            f"Nothing shows which columns hold an edge's ends; line {rows[0].line} is "
            f"{rows[0].cells[:8]}. Set {option('source_column')} and {option('target_column')} to "
            "a header or a number."
        )
    source, target = (ends.pop(0) if end is None else end for end in (source, target))
    rest = [i for i in free if i not in (source, target)]
    if weight is None and is_weighted:
        numeric = [i for i in rest if are_numbers(values_in(rows[:SAMPLE], i))]
        weight = min(usual, key=lambda i: titles[i] != "weight", default=None)
        if not header and n_needed:
            weight = next(iter(rest), None)
        if left := [i for i in numeric if i != weight and (weight is None or not header)]:
            warn(
                f"The numbers in {cite_column(left[0], header)} were left out. If they are the "
                f"ties' strengths, set {option('weight_column')} to {left[0] + 1}."
            )
    return source, target, weight


def _weights(header: list[str], rows: list[Row], column: int) -> list[float]:
    """Without a cell such as 0,5 nothing shows that 1,234 is less than a thousand."""
    cells, weights = [row.cell(column) for row in rows], []
    has_decimal_commas = not any("." in cell for cell in cells) and any(
        "," in cell and not re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", cell) for cell in cells
    )
    for row, cell in zip(rows, cells, strict=True):
        number = (cell.replace(",", ".") if has_decimal_commas else cell).replace("−", "-")
        is_number = "," not in number and re.fullmatch(NUMBER, number)
        if not (is_number and 0 <= float(number) < math.inf):
            raise ValueError(
                f"Line {row.line}, {cite_column(column, header)}, is "
                f"{quote(cell) if cell else 'empty'}, but a weight must be a finite number of at "
                "least 0, without marks for thousands. Correct it or delete the row, or set "
                f"{option('weight_column')} to another column or to none."
            )
        weights.append(float(number))
    return weights
