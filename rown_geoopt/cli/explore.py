"""The command that writes a page."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

import rown_geoopt as rg

from . import pictures
from .app import app
from .console import plain_errors, progress
from .reading import plain_warnings


@app.command(rich_help_panel="Pictures")
def explore(
    source: pictures.Input,
    output: Annotated[Path, Option("--output", "-o", help="The .html file to write.")],
    methods: Annotated[
        str | None,
        Option(
            help=f"Some of {pictures.METHODS}, none, with commas.",
            show_default="cosne, horopca; up to 5,000 points also tsne, umap; none for 2-d input",
        ),
    ] = None,
    sample: Annotated[
        int, Option(min=2, help="Of more points, show this many: a model's top, or random ones.")
    ] = 250_000,
    color: pictures.Color = None,
    true_disk: pictures.TrueDisk = False,
    root: pictures.Root = None,
    perplexity: pictures.Perplexity = None,
    seed: pictures.Seed = 0,
    device: pictures.Device = "cpu",
    input_space: pictures.InputSpace = None,
    k: pictures.K = None,
    name_column: pictures.NameColumn = None,
    label_column: pictures.LabelColumn = None,
) -> None:
    """Write one page, for any browser, on which to move through a model or points."""
    with plain_errors(), plain_warnings():
        explorer = rg.plot.explorer
        explorer.require_page_path(output)
        whole = pictures.read_scene(source, root, input_space, k, name_column, label_column)
        explorer.require_page_content(whole, color)
        scene, title = whole.sample(sample, seed, by_importance=True), source.name
        if len(scene) < len(whole):
            which = "drawn at random" if whole.model is None else "with the most descendants"
            title += f": {len(scene):,} of {len(whole):,} points, {which}"
            typer.echo(f"Showing {len(scene):,} of them, {which}; --sample {len(whole)} takes all.")
        names = (
            explorer.default_methods(scene) if methods is None else pictures.choose(methods, scene)
        )
        if methods is None and not scene.is_planar and "tsne" not in names:
            typer.echo(
                f"Leaving out t-SNE and UMAP; --methods {','.join(names)},tsne,umap adds them."
            )
        results = [pictures.lay_out(scene, name, seed, perplexity, device) for name in names]
        with progress("The page", "finding neighbours"):
            scale = "true" if true_disk else "readable"
            page = rg.plot.explore(scene, results, color=color, scale=scale, title=title)
        page.save(output)
        typer.echo(f"Saved {output} ({len(page.html) / 1e6:.1f} MB); open it in a browser.")
