"""The command that audits a hierarchy from its nodes' words."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from ..io.sheets import require_sheet_path
from .app import command_with
from .console import Force, require_output
from .placers import PlacerFlags, stages
from .reading import Model


@command_with(PlacerFlags, "From the nodes' words")
def audit(
    flags: PlacerFlags,
    model: Model,
    output: Annotated[Path, Option("--output", "-o", help="The .csv or .xlsx to write.")],
    top: Annotated[int, Option(min=1, help="The most findings of each kind.")] = 500,
    force: Force = False,
) -> None:
    """List likely missing parents, doubtful links and likely duplicates, with the evidence."""
    from ..placement.review.sheets import FINDINGS, write_findings

    require_output(output, model)
    require_sheet_path(output)
    FINDINGS.require(output, force)
    placer = flags.placer_of(model, encodes=False, force=force)
    with stages() as callback:
        findings = placer.audit(top, callback=callback)
    write_findings(output, findings, placer.model_.hierarchy_, force)
    counts = Counter(finding.kind for finding in findings)
    summary = ", ".join(f"{n:,} {kind}{'s' * (n != 1)}" for kind, n in sorted(counts.items()))
    typer.echo(f"Saved {output}: {summary or 'nothing was found'}")
