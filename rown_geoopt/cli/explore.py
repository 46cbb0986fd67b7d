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
    color: pictures.Color = None,
    true_disk: pictures.TrueDisk = False,
    root: pictures.Root = None,
    perplexity: pictures.Perplexity = None,
    seed: pictures.Seed = 0,
    input_space: pictures.InputSpace = None,
    k: pictures.K = None,
    name_column: pictures.NameColumn = None,
    label_column: pictures.LabelColumn = None,
) -> None:
    """Write one page, for any browser, on which to move through a model or points."""
    with plain_errors(), plain_warnings():
        explorer = rg.plot.explorer
        explorer.require_page_path(output)
        scene = pictures.read_scene(source, root, input_space, k, name_column, label_column)
        explorer.require_page_content(scene, color)
        names = (
            explorer.default_methods(scene) if methods is None else pictures.choose(methods, scene)
        )
        if methods is None and not scene.is_planar and "tsne" not in names:
            typer.echo(
                f"Leaving out t-SNE and UMAP; --methods {','.join(names)},tsne,umap adds them."
            )
        results = [pictures.lay_out(scene, name, seed, perplexity) for name in names]
        with progress("The page", "finding neighbours"):
            scale = "true" if true_disk else "readable"
            page = rg.plot.explore(scene, results, color=color, scale=scale, title=source.name)
        page.save(output)
        typer.echo(f"Saved {output} ({len(page.html) / 1e6:.1f} MB); open it in a browser.")
