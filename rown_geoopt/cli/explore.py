"""The command that writes a page."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

import rown_geoopt as rg

from .console import progress, require_output
from .pictures import METHODS, Input, LayoutFlags, choose, command


@command
def explore(
    flags: LayoutFlags,
    source: Input,
    output: Annotated[Path, Option("--output", "-o", help="The .html file to write.")],
    methods: Annotated[
        str | None,
        Option(
            help=f"Some of {METHODS}, none, with commas.",
            show_default="cosne, horopca; up to 5,000 points also tsne; none for 2-d input",
        ),
    ] = None,
    sample: Annotated[
        int, Option(min=2, help="Of more points, show this many: a model's top, or random ones.")
    ] = 250_000,
    suggestions: Annotated[
        list[Path] | None,
        Option(
            metavar="SHEET",
            help="What rown place or rown audit wrote, to accept or reject on the page. Repeat "
            "it for several.",
            show_default=False,
        ),
    ] = None,
) -> None:
    """Write one page, for any browser, on which to move through a model or points."""
    explorer = rg.plot.explorer
    require_output(output, source, *suggestions or [])
    explorer.require_page_path(output, flags.force)
    listed = [one for path in suggestions or [] for one in explorer.review.as_suggestions(path)]
    whole = flags.read(source)
    explorer.require_page_content(whole, flags.color)
    named = explorer.review.rows_named(whole, listed) if listed else []
    scene, title = whole.sample(sample, flags.seed, by_importance=True, keep=named), source.name
    if len(scene) < len(whole):
        most = f"with the most {'edges' if whole.hierarchy is None else 'descendants'}"
        most = "the most frequent" if whole.edges is None else most
        which = "drawn at random" if whole.importance is None else most
        title += f": {len(scene):,} of {len(whole):,} points, {which}"
        typer.echo(f"Showing {len(scene):,} of them, {which}; --sample {len(whole)} takes all.")
    names = rg.plot.layouts.quick_methods(scene) if methods is None else choose(methods)
    if methods is None and not scene.is_planar and "tsne" not in names:
        typer.echo(f"Leaving out t-SNE; --methods {','.join(names)},tsne adds it.")
    results = [flags.lay_out(scene, name, scale=None) for name in names]
    with progress("The page", "finding neighbours"):
        page = rg.plot.explore(scene, results, title=title, suggestions=listed, **flags.style)
    page.save(output, flags.force)
    typer.echo(f"Saved {output} ({len(page.html) / 1e6:.1f} MB); open it in a browser.")
