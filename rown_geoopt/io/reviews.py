"""The two sheets of a review: suggestions for the explorer, and the marks that it saves."""

import os
import re
import warnings
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from .delimited import split_text
from .messages import quote
from .source import decode, reading
from .table import NUMBER, Row, too_many_cells
from .workbook import is_workbook, read_workbook

NEW_TERM, MISSING, DOUBTFUL, DUPLICATE = KINDS = (
    "new term",
    "missing parent",
    "doubtful link",
    "duplicate",
)
Candidate = tuple[str, float | None]
"""A node's name, and its probability of being the parent where that is known."""

_PLACED = "term", "status", "parent_1", "probability_1"
_AUDITED = "finding", "score", "node", "doubted_parent", "suggested", "evidence"
_MARKED = "mark", "finding", "node", "suggested", "doubted"
_PROBABILITY = re.compile(r" (?:a probability|one) of ([01]\.\d+)[.,]")
_MOST_TITLES = 20


class Suggestion(NamedTuple):
    """A change to a hierarchy, for a curator to judge."""

    kind: str
    node: str
    """For a new term, its name."""
    candidates: list[Candidate]
    """The parents to choose among, or the node that may be the same."""
    doubted: Candidate | None = None
    score: float | None = None
    text: str = ""
    """A new term's definition, or a finding's evidence."""
    synonyms: str = ""
    namesakes: str = ""

    @classmethod
    def of_finding(
        cls, kind: str, score: float, node: object, doubted: object, other: object, evidence: str
    ) -> "Suggestion":
        """The evidence gives the probability of the doubted parent, and then of the suggested."""
        chances = map(float, _PROBABILITY.findall(evidence))
        old = (str(doubted), next(chances, None)) if kind == DOUBTFUL else None
        return cls(kind, str(node), [(str(other), next(chances, None))], old, score, evidence)


class Mark(NamedTuple):
    """A judged suggestion. Of duplicates, ``node`` is merged into ``suggested``."""

    line: int
    is_accepted: bool
    kind: str
    node: str
    suggested: str
    doubted: str
    definition: str
    synonyms: list[str]


def read_suggestions(path: str | os.PathLike[str]) -> list[Suggestion]:
    """From a sheet that ``rown place`` or ``rown audit`` wrote."""
    with reading(path) as content:
        rows = list(_rows(content))
        is_escaped = not is_workbook(content)
        if header := _header(rows, _PLACED):
            found = [_placed(*one) for one in _records(header, rows, is_escaped)]
        elif header := _header(rows, _AUDITED):
            found = [_audited(*one) for one in _records(header, rows, is_escaped)]
        else:
            raise ValueError(
                "It is no sheet of suggestions. Give what rown place or rown audit wrote with -o, "
                "and keep its header."
            )
        if not found:
            raise ValueError("It holds no suggestion.")
        return found


def holds_marks(path: str | os.PathLike[str]) -> bool:
    """Whether the header is that of the explorer's marks. A pipe is left unread."""
    if not Path(path).expanduser().is_file():
        return False
    with reading(path) as content, warnings.catch_warnings(action="ignore"):
        if is_workbook(content):
            return _header(list(islice(_rows(content), _MOST_TITLES)), _MARKED) is not None
        lines = content[:4096].replace(b"\0", b"").lower().splitlines()
    return any(set(map(str.encode, _MARKED)) <= set(re.findall(rb"\w+", line)) for line in lines)


def read_marks(path: str | os.PathLike[str], encoding: str | None = None) -> list[Mark]:
    with reading(path) as content:
        rows = list(_rows(content, encoding))
        if (header := _header(rows, _MARKED)) is None:
            raise ValueError(f"No row of it heads the columns {', '.join(_MARKED)}.")
        records = _records(header, rows, is_escaped=True)
        return [_marked(line, cells) for line, cells in records if cells["mark"]]


def _rows(content: bytes, encoding: str | None = None) -> Iterator[Row]:
    if is_workbook(content):
        return read_workbook(content).rows
    text = decode(content, encoding)
    header = re.search(r'(?i)\b(finding|status)"? *([,;|\t])', text)
    return split_text(text, header[2] if header else ",").rows


def _header(rows: list[Row], titles: Sequence[str]) -> Row | None:
    headers = (row for row in rows[:_MOST_TITLES] if {*titles} <= {*map(str.lower, row.cells)})
    return next(headers, None)


def _records(
    header: Row, rows: list[Row], is_escaped: bool
) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's cells by title, without the apostrophe that keeps a cell from being a formula."""
    for row in rows:
        if row.line > header.line and row.cells != header.cells:
            if any(row.cells[len(header.cells) :]):
                raise too_many_cells(row, len(header.cells))
            cells = (row.cell(i).removeprefix("'" * is_escaped) for i in range(len(header.cells)))
            yield row.line, dict(zip(map(str.lower, header.cells), cells, strict=True))


def _placed(line: int, cells: dict[str, str]) -> Suggestion:
    candidates: list[Candidate] = [
        (name, _share(line, cells, f"probability_{found[1]}"))
        for title, name in cells.items()
        if name and (found := re.fullmatch(r"parent_(\d+)", title))
    ]
    if not candidates:
        raise ValueError(f"Line {line} suggests no parent. Fill in parent_1, or delete the line.")
    words = (cells.get(title, "") for title in ("definition", "synonyms", "existing"))
    return Suggestion(NEW_TERM, cells["term"], candidates, None, None, *words)


def _audited(line: int, cells: dict[str, str]) -> Suggestion:
    kind, score = _choice(line, cells, "finding", KINDS[1:]), _share(line, cells, "score")
    return Suggestion.of_finding(kind, score, *(cells[title] for title in _AUDITED[2:]))


def _marked(line: int, cells: dict[str, str]) -> Mark:
    return Mark(
        line,
        _choice(line, cells, "mark", ["accepted", "rejected"]) == "accepted",
        _choice(line, cells, "finding", KINDS),
        cells["node"],
        cells["suggested"],
        cells["doubted"],
        cells.get("definition", ""),
        [text for part in cells.get("synonyms", "").split("|") if (text := part.strip())],
    )


def _choice(line: int, cells: dict[str, str], title: str, choices: Sequence[str]) -> str:
    if (text := cells[title].lower()) not in choices:
        raise ValueError(
            f"Line {line} has {quote(cells[title])} as its {title}; write {' or '.join(choices)}."
        )
    return text


def _share(line: int, cells: dict[str, str], title: str) -> float:
    text = cells.get(title, "")
    if re.fullmatch(NUMBER, text) and 0 <= (value := float(text.replace(",", "."))) <= 1:
        return value
    raise ValueError(f"Line {line} has {quote(text)} as its {title}; write a number from 0 to 1.")
