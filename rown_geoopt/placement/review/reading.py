"""Reads the sheets of ``rown place`` and ``rown audit``, and the explorer's marks.csv."""

import os
import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ...io.messages import quote
from ...io.options import ReadOptions
from ...io.source import reading
from ...io.tables import numbers, read_table
from ...io.tables.rows import unescape
from ...io.tables.workbook import is_workbook
from .records import DOUBTFUL, EXISTING_TERM, KINDS, NEW_TERM, Mention, Suggestion

_HEADINGS = {"term", "status", "parent_1"}, {"finding", "node", "suggested"}
_TELLING = "finding", "parent_1"
_REJECTED = "rejected", "reject", "no", "n", "r", "false", "0"
_ACCEPTED = "accepted", "accept", "yes", "y", "a", "true", "1"
Cells = dict[str, str]
"""A row's cells, by their headings in lower case."""


def is_review(path: str | os.PathLike[str], sheet: str | int | None = None) -> bool:
    """Whether the file is one of these sheets. A pipe is left unread."""
    if not Path(path).expanduser().is_file():
        return False
    with reading(path) as content, warnings.catch_warnings(action="ignore"):
        if not is_workbook(content):  # a release may be a long text, so only its start is read
            lines = content[:4096].replace(b"\0", b"").lower().decode("latin-1").splitlines()
            return any(_is_header(re.findall(r"\w[\w ]*", line, re.ASCII)) for line in lines)
        try:
            return _is_header(read_table(content, ReadOptions(sheet=sheet), _TELLING).titles)
        except ValueError:  # which the reader of hierarchies will explain
            return False


def read_suggestions(path: str | os.PathLike[str]) -> list[Suggestion]:
    with reading(path) as content:
        found = [_suggestion(*row) for row in _rows(content, ReadOptions())]
        if not found:
            raise ValueError("It holds no suggestion.")
        return found


def read_marks(path: str | os.PathLike[str], options: ReadOptions) -> tuple[list[Suggestion], int]:
    """The accepted suggestions, each with its one chosen candidate, and how many are rejected."""
    accepted, n_rejected = [], 0
    with reading(path) as content:
        for place, cells in _rows(content, options):
            mark = cells.get("mark", "").lower()
            if mark in _REJECTED:
                n_rejected += 1
            elif mark:
                words = {t: c for t, c in cells.items() if not re.search("probability|score", t)}
                accepted.append(_chosen(_suggestion(place, words), mark))
        if not (accepted or n_rejected):
            raise ValueError(
                "It is a sheet of suggestions, and none has a mark. Write accepted or rejected "
                "in a column headed mark, or review them with rown explore --suggestions."
            )
    return accepted, n_rejected


def _heading(title: str) -> str:
    return title.strip().replace(" ", "_")


def _is_header(titles: list[str]) -> bool:
    return any(needed <= set(map(_heading, titles)) for needed in _HEADINGS)


def _rows(content: bytes, options: ReadOptions) -> Iterator[tuple[str, Cells]]:
    table = read_table(content, replace(options, as_is=True), _TELLING)  # a term may be "Total"
    if not _is_header(table.titles):
        raise ValueError(
            "It is no sheet of suggestions or marks. Give what rown place, rown audit or the "
            "explorer wrote, and keep its header."
        )
    was_escaped = is_workbook(content)  # a CSV that is saved as xlsx keeps its apostrophes
    for row in table.rows:
        cells: Cells = {}
        for column, title in enumerate(
            map(_heading, table.titles)
        ):  # the user may add a second "mark"
            cell = unescape(row.cell(column)) if was_escaped else row.cell(column)
            cells[title] = cells.get(title) or cell
        yield f"Line {row.line}", cells


def _chosen(suggestion: Suggestion, mark: str) -> Suggestion:
    """A mark that is a number chooses the parent in the columns of that number."""
    by_mark = {str(number): one for number, one in enumerate(suggestion.candidates, 1)}
    by_mark |= dict.fromkeys(_ACCEPTED, suggestion.candidates[0])
    if mark not in by_mark:
        others = ", or the number of a parent" * (len(suggestion.candidates) > 1)
        raise ValueError(
            f"{suggestion.place} has {quote(mark)} as its mark; write accepted or rejected{others}."
        )
    return suggestion._replace(candidates=[by_mark[mark]])


def _suggestion(place: str, cells: Cells) -> Suggestion:
    def text(*titles: str) -> str:
        return next(filter(None, map(cells.get, titles)), "")

    def several(title: str) -> tuple[str, ...]:
        return tuple(filter(None, map(str.strip, text(title).split("|"))))

    def mention(id: str, label: str, probability: str) -> Mention:
        return Mention(text(id), text(label), _share(place, probability, text(probability)))

    kind = cells.get("finding", NEW_TERM).lower()
    if kind not in KINDS:
        raise ValueError(f"{place} has {quote(kind)} as its finding; write {' or '.join(KINDS)}.")
    node = Mention(text("node", "term"), text("node_label"))
    if kind in (NEW_TERM, EXISTING_TERM):
        if node.id and node.label not in ("", node.id):
            raise ValueError(
                f"{place} calls its term both {quote(node.id)} and {quote(node.label)}. Empty the "
                "cell that is wrong."
            )
        node = Mention(node.id or node.label)
    ranks = sorted(int(title[7:]) for title in cells if re.fullmatch(r"parent_\d+", title))
    doubted = "doubted" if "doubted" in cells else "doubted_parent"
    return Suggestion(
        place,
        kind,
        node,
        [mention(f"parent_{n}", f"label_{n}", f"probability_{n}") for n in ranks]
        or [mention("suggested", "suggested_label", "probability")],
        mention(doubted, f"{doubted}_label", "doubted_probability") if kind == DOUBTFUL else None,
        _share(place, "score", text("score")),
        text("definition", "evidence"),
        several("synonyms"),
        text("status"),
        text("present_parents"),
        several("differs_from"),
    )


def _share(place: str, title: str, text: str) -> float | None:
    if not text:
        return None
    [value] = numbers([text])
    if not 0 <= value <= 1:
        raise ValueError(f"{place} has {quote(text)} as its {title}; write a number from 0 to 1.")
    return value
