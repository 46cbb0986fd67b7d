"""A file of marks, where a command takes a new release."""

from pathlib import Path
from typing import Any

import typer

import rown_geoopt as rg

_OF_MARKS = "encoding", "separator", "sheet"


def release_of(
    file: Path, old: "rg.Hierarchy", *, only_adds: bool = False, **options: Any
) -> "rg.Hierarchy | None":
    """``old`` with the accepted marks applied, or None if ``file`` is no sheet of a review."""
    from ..placement.review import Marks
    from ..placement.review.reading import is_review
    from ..placement.review.records import DOUBTFUL, DUPLICATE, MISSING

    if not is_review(file, options.get("sheet")):
        return None
    marks = Marks.read(file, **{name: options.pop(name, None) for name in _OF_MARKS})
    if given := [name for name, value in options.items() if value not in (None, False)]:
        raise ValueError(f"--{given[0].replace('_', '-')} does not apply to marks.")
    typer.echo(f"Read {file}: {len(marks.accepted):,} accepted, {marks.n_rejected:,} rejected")
    for mark in marks.accepted if only_adds else []:
        if mark.kind in (MISSING, DOUBTFUL, DUPLICATE):
            raise ValueError(
                f"{mark.place} accepts a {mark.kind}, and extend leaves old nodes as they are. "
                "Apply these marks with rown update."
            )
    if (new := marks.apply(old)) is old:
        cause = "The model has every accepted change" if marks.accepted else "None is accepted"
        raise ValueError(f"{cause}, so there is nothing to apply.")
    return new
