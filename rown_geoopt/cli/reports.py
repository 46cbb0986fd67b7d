"""Placements and an audit's findings, as text and as the rows of a sheet."""

from collections import Counter

import rown_geoopt as rg

from ..io.sheets import Cell

_FITS = 0.1
"""A term fits nowhere if not even its first parent has this probability."""
_LIKELY = 0.5
"""The least probability of an ancestor that is shown."""


def status(found: "rg.placement.Placement") -> str:
    if found.added:
        return "added"
    if found.existing:
        return "exists"
    return "placed" if found.parents[0][1] >= _FITS else "fits nowhere"


def in_words(found: "rg.placement.Placement", hierarchy: "rg.Hierarchy") -> str:
    from ..hierarchy.names import one_line

    def entry(name: str | int, defined: bool = True) -> str:
        meaning = hierarchy.definitions[hierarchy.index(name)] * defined
        return one_line(_title(name, hierarchy) + (f": {_cut(meaning, 60)}" if meaning else ""))

    lines = [one_line(": ".join(filter(None, (found.name, _cut(found.definition, 200)))))]
    if found.existing:
        lines += ["The hierarchy already has this name, perhaps in another sense:"]
        lines += [f"        {entry(name)}" for name in found.existing]
    if status(found) == "fits nowhere":
        lines += [f"It seems to fit nowhere: no parent has a probability of {_FITS}."]
    lines += ["Suggested parents, by probability"]
    lines += [f"  {chance:.2f}  {entry(name)}" for name, chance in found.parents]
    rest = max(0.0, 1 - sum(chance for _, chance in found.parents))
    lines += [f"  {rest:.2f}  another node, or none"]
    if above := _ancestors(found, hierarchy):
        lines += ["Likely ancestors"] + [f"  {p:.2f}  {entry(name, False)}" for name, p in above]
    if found.added:
        lines += [f"Added below {entry(found.parents[0][0], False)}."]
    return "\n".join(lines)


def placement_rows(
    found: "list[rg.placement.Placement]", hierarchy: "rg.Hierarchy", top: int
) -> list[list[Cell]]:
    """One row a term, in their order."""
    heads = [f"{h}_{i + 1}" for i in range(top) for h in ("parent", "label", "probability")]
    rows: list[list[Cell]] = [["term", "definition", "status", "existing", *heads, "ancestors"]]
    for one in found:
        existing = "; ".join(_title(name, hierarchy) for name in one.existing)
        parents = [c for n, p in one.parents for c in (*_cells(n, hierarchy), round(p, 4))]
        parents += [None] * (len(heads) - len(parents))
        above = "; ".join(f"{_title(n, hierarchy)} {p:.2f}" for n, p in _ancestors(one, hierarchy))
        rows.append([one.name, one.definition, status(one), existing, *parents, above])
    return rows


def finding_rows(
    findings: "list[rg.placement.Finding]", hierarchy: "rg.Hierarchy"
) -> list[list[Cell]]:
    """The first of each kind, then the second of each, and so on."""
    ranks: Counter[str] = Counter()
    ranked = []
    for one in findings:
        ranks[one.kind] += 1
        nodes = (one.node, one.doubted, one.suggested)
        cells = [cell for name in nodes for cell in _cells(name, hierarchy)]
        ranked.append((ranks[one.kind], [one.kind, round(one.score, 4), *cells, one.evidence]))
    roles = "node", "doubted_parent", "suggested"
    heads = [head for role in roles for head in (role, f"{role}_label")]
    rows = ([rank, *cells] for rank, cells in sorted(ranked, key=lambda pair: pair[0]))
    return [["rank", "finding", "score", *heads, "evidence"], *rows]


def _ancestors(
    found: "rg.placement.Placement", hierarchy: "rg.Hierarchy"
) -> list[tuple[str | int, float]]:
    """The likely ones, from the most specific up."""
    likely = [pair for pair in found.ancestors if pair[1] >= _LIKELY]
    return sorted(likely, key=lambda pair: -hierarchy.depth[hierarchy.index(pair[0])])


def _cells(name: str | int | None, hierarchy: "rg.Hierarchy") -> list[Cell]:
    return [None, None] if name is None else [str(name), hierarchy.labels[hierarchy.index(name)]]


def _title(name: str | int, hierarchy: "rg.Hierarchy") -> str:
    label = hierarchy.labels[hierarchy.index(name)]
    return str(name) if str(name).endswith(label) else f"{label} ({name})"


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 3].rstrip() + "..."
