"""The sheets of ``rown place`` and ``rown audit``. docs/review.md lists their columns."""

import os
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ...hierarchy import Hierarchy, Name
from ...io.outputs import Output
from ...io.sheets import Cell, sheet_output, write_sheet
from .records import Finding, joined

if TYPE_CHECKING:
    from ..placer import Placement

_LIKELY = 0.5
"""The least probability of an ancestor that is listed."""
_OF_TERMS = ["mark", "term", "definition", "synonyms", "status", "existing"]
_OF_FINDINGS = [
    *("mark", "rank", "finding", "score", "node", "node_label"),
    *("doubted_parent", "doubted_parent_label", "doubted_probability"),
    *("suggested", "suggested_label", "probability", "present_parents", "evidence"),
]


def _unmarked(noun: str, needed: str, columns: Sequence[str]) -> Output:
    """A sheet stops being an earlier output once it has a mark, or a column of the user's."""

    def is_ours(rows: list[list[str]]) -> bool:
        header = [title.rstrip("0123456789") for title in rows[0]]
        own = [i for i, title in enumerate(header) if title in columns and title != "mark"]
        added = (cell for row in rows[1:] for i, cell in enumerate(row) if i not in own)
        return needed in header and set(header) <= set(columns) and not any(added)

    return sheet_output(f"an unmarked sheet of {noun}", is_ours)


PLACEMENTS = _unmarked(
    "placed terms", "parent_", [*_OF_TERMS, "parent_", "label_", "probability_", "ancestors"]
)
FINDINGS = _unmarked("findings", "evidence", _OF_FINDINGS)


def write_placements(
    path: str | os.PathLike[str],
    found: "Sequence[Placement]",
    hierarchy: Hierarchy,
    top: int,
    force: bool = False,
) -> None:
    """One row a term, in their order, with room for ``top`` parents."""
    PLACEMENTS.require(path, force)
    heads = [f"{h}_{i + 1}" for i in range(top) for h in ("parent", "label", "probability")]
    rows: list[Sequence[Cell]] = [[*_OF_TERMS, *heads, "ancestors"]]
    for one in found:
        existing = "; ".join(title(name, hierarchy) for name in one.existing)
        parents = [c for n, p in one.parents[:top] for c in (*_cells(n, hierarchy), _rounded(p))]
        parents += [None] * (len(heads) - len(parents))
        likely = likely_ancestors(one, hierarchy)
        above = "; ".join(f"{title(name, hierarchy)} {p:.2f}" for name, p in likely)
        term = one.name, one.definition, joined(one.synonyms), one.status, existing
        rows.append([None, *term, *parents, above])
    write_sheet(path, rows)


def likely_ancestors(found: "Placement", hierarchy: Hierarchy) -> list[tuple[Name, float]]:
    """From the most specific up."""
    likely = [pair for pair in found.ancestors if pair[1] >= _LIKELY]
    return sorted(likely, key=lambda pair: -len(hierarchy.closure.row(hierarchy.index(pair[0]))))


def write_findings(
    path: str | os.PathLike[str],
    findings: Sequence[Finding],
    hierarchy: Hierarchy,
    force: bool = False,
) -> None:
    """The first of each kind, then the second of each, and so on."""
    FINDINGS.require(path, force)
    ranks: Counter[str] = Counter()
    ranked = []
    for one in findings:
        ranks[one.kind] += 1
        cells = [one.kind, _rounded(one.score), *_cells(one.node, hierarchy)]
        cells += [*_cells(one.doubted, hierarchy), _rounded(one.doubted_probability)]
        cells += [*_cells(one.suggested, hierarchy), _rounded(one.probability)]
        ranked.append(
            (ranks[one.kind], [*cells, present_parents(hierarchy, one.node), one.evidence])
        )
    rows = ([None, rank, *cells] for rank, cells in sorted(ranked, key=lambda pair: pair[0]))
    write_sheet(path, [_OF_FINDINGS, *rows])


def present_parents(hierarchy: Hierarchy, name: Name) -> str:
    """The labels of a node's parents, by which marks that are out of date can be told later."""
    return joined([hierarchy.labels[hierarchy.index(up)] for up in hierarchy.parents(name)])


def _rounded(share: float | None) -> Cell:
    return None if share is None else round(share, 4)


def _cells(name: Name | None, hierarchy: Hierarchy) -> list[Cell]:
    return [None, None] if name is None else [str(name), hierarchy.labels[hierarchy.index(name)]]


def title(name: Name, hierarchy: Hierarchy) -> str:
    label = hierarchy.labels[hierarchy.index(name)]
    return str(name) if str(name).endswith(label) else f"{label} ({name})"
