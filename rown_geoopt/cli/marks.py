"""A file of the explorer's marks, where a command takes a new release."""

from pathlib import Path
from typing import Any

import typer

import rown_geoopt as rg


def release_of(
    file: Path, old: "rg.Hierarchy", *, only_adds: bool = False, **options: Any
) -> "rg.Hierarchy | None":
    """``old`` with the accepted marks applied, or None if ``file`` holds no marks."""
    from ..hierarchy.marks import edited, rows_by_text
    from ..io.reviews import NEW_TERM, holds_marks, read_marks

    if not holds_marks(file):
        return None
    marks = read_marks(file, options.pop("encoding", None))
    if given := [name for name, value in options.items() if value is not None]:
        raise ValueError(f"--{given[0].replace('_', '-')} does not apply to the explorer's marks.")
    accepted, known = [mark for mark in marks if mark.is_accepted], rows_by_text(old)
    typer.echo(f"Read {file}: {len(accepted):,} accepted, {len(marks) - len(accepted):,} rejected")
    if not accepted:
        raise ValueError("No suggestion is accepted, so there is nothing to apply.")
    for mark in accepted if only_adds else []:
        if mark.kind != NEW_TERM or mark.node in known:
            raise ValueError(
                f"Line {mark.line} changes {mark.node!r}, and extend leaves old nodes as they "
                "are. Apply these marks with rown update."
            )
    return edited(old, accepted)
