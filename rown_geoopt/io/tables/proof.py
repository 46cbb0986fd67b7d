"""The checks that what was read holds together. Each refuses, unless the user set ``as_is``."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

from ..messages import doubt, option, quote, some
from ..record import Record
from .headings import roles_of
from .ids import Ids, mentioned
from .rows import NOTE, Row
from .table import TOTAL, Table

_TYPED = 200_000  # a longer table was not typed, or kept in a spreadsheet
_SPOILT = re.compile(
    r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!)|\d([.,]\d+)?E\+\d\d|\d{4}-\d\d-\d\d 00:00:00"
    r"|\d\d?-(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
)
_HEADING = re.compile(
    r"(?i)(child|parent|node|source|target)([ _]?(id|name))?|id|name|label|from|to|hyp(o|er)nym"
)


def doubt_names(record: Record, as_is: bool) -> None:
    """Names that a spreadsheet spoilt, a header among the edges, and a root that is misspelt."""
    names, (children, parents) = record.names, record.edges.T
    if as_is or len(names) > _TYPED:
        return
    if spoilt := list(filter(_SPOILT.fullmatch, names)):
        cause = (
            f"A spreadsheet seems to have made errors, dates or rounded numbers of {some(spoilt)}."
        )
        doubt(f"{cause} Format those cells as text, and enter them again.", as_is)
    degrees = np.bincount(record.edges.ravel(), minlength=len(names))
    for ends in record.edges[(degrees[record.edges] == 1).all(1)] if len(children) > 1 else []:
        pair = [names[end] for end in ends]
        is_header = all(map(_HEADING.fullmatch, pair)) or "parent" in roles_of(pair[1])
        is_total = pair[1].isdecimal() and not re.search(r"\d", "".join(names[:2] + pair[:1]))
        if is_header or is_total or pair[0].startswith("# "):
            cause = f"The row with {some(pair)} looks like a header or a comment, or like a total."
            doubt(f"{cause} Delete it.", as_is)
    roots = np.setdiff1d(parents, children)
    inner = [names[node] for node in np.intersect1d(parents, children)]
    labels = record.labels or [None] * len(names)
    bare = [root for root in roots if labels[root] in (None, names[root])]
    doubt_lookalikes([names[root] for root in bare], names, as_is)
    for root in (names[root] for root in bare[:100] if degrees[root] == 1 and len(roots) > 1):
        if similar := _misspelt(root, inner):
            doubt(f"The root {quote(root)} may be {quote(similar)} misspelt; correct it.", as_is)


def _misspelt(name: str, others: list[str]) -> str | None:
    from rapidfuzz import distance, process

    if not re.fullmatch(r"[^\W\d]{5,}( [^\W\d]{3,})*", name):
        return None
    found = process.extractOne(name, others, scorer=distance.OSA.distance, score_cutoff=1)
    return found[0] if found and found[0][0] == name[0] else None


def doubt_lookalikes(suspects: Sequence[str], names: Sequence[str], as_is: bool) -> None:
    """Refuse a suspect that is another name but for capitals, spaces, or a number's spelling."""
    if as_is or not suspects or len(names) > _TYPED:
        return
    by_look = {look_of(name): name for name in suspects}
    pairs = [(name, other) for name in names if (other := by_look.get(look_of(name), name)) != name]
    others = Ids(set(names).difference(suspects))
    pairs += [(same, name) for name in suspects if (same := others.match(name))]
    for first, second in pairs[:1]:
        doubt(f"{quote(first)} and {quote(second)} look like one node; spell them alike.", as_is)


def look_of(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split()).removesuffix(".")


def doubt_lone_nodes(record: Record, as_is: bool) -> None:
    """A title, a note or a total that was read as a node has neither parent nor child."""
    degrees = np.bincount(record.edges.ravel(), minlength=len(record.names))
    labels = record.labels or [None] * len(degrees)
    for node in np.flatnonzero(degrees == 0).tolist():
        name, label = record.names[node], labels[node]
        is_bare, is_outer = label in (None, name), node in (0, len(degrees) - 1)
        is_note = is_bare and (name.startswith("# ") or (is_outer and NOTE.fullmatch(name)))
        lacks_label = label is None and is_outer and 2 * labels.count(None) < len(labels)
        if is_note or lacks_label or TOTAL.fullmatch(label or name):
            cause = f"{quote(label or name)} has neither parent nor child, and reads like a title"
            doubt(f"{cause}, a note or a total. Delete its line.", as_is)


def doubt_first_row(table: Table, columns: list[int], argument: str) -> None:
    """A header in words that are not known shares no cell with the rows, while they share some."""

    def is_joined(row: Row) -> bool:
        cells = {row.cell(column) for column in columns} - {""}
        cells |= mentioned(cells)
        return any(not cells.isdisjoint(other.cells) for other in table.rows if other is not row)

    first, *others = table.rows[:5]
    is_worded = not any(re.search(r"\d", first.cell(column)) for column in columns)
    if len(others) > 1 and is_worded and not is_joined(first) and all(map(is_joined, others[:3])):
        table.doubt(
            f"Line {first.line}, {quote(' '.join(first.filled))}, shares nothing with the other "
            f"lines. If it is a header, delete it, or set {option(argument)} to its heading."
        )
