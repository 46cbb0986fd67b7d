"""The commands that make and score a model."""

import random
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import rown_geoopt as rg

from ..io import require_writable
from .app import app
from .console import plain_errors, progress

Sample = Annotated[
    int | None,
    Option(min=1, help="Score only this many nodes, drawn at random.", show_default="all"),
]

_COMPILING = "starting (the first run compiles)"


@app.command()
def embed(
    output: Annotated[Path, Option("--output", "-o", help="The model file to write.")],
    root: Annotated[
        str | None, Option(help="Embed only this node and those below it, as mammal.n.01.")
    ] = None,
    dim: Annotated[int, Option(min=2, help="The dimension of the space.")] = 10,
    family: Annotated[str, Option(help="rown, diagonal, isotropic, full or euclidean.")] = "rown",
    objective: Annotated[
        str, Option(help="ranking, or margin for the RoWN paper's Equation 5.")
    ] = "ranking",
    epochs: Annotated[
        int | None, Option(min=1, help="Passes over the data.", show_default="the objective's")
    ] = None,
    learning_rate: Annotated[
        float | None, Option(help="The peak rate of the means.", show_default="the objective's")
    ] = None,
    seed: Annotated[int, Option(min=0, help="The same seed gives the same model.")] = 0,
    sample: Sample = None,
) -> None:
    """Embed WordNet's nouns, save the model and print its scores."""
    with plain_errors():
        require_writable(output)
        hierarchy = rg.datasets.wordnet(root)
        model = rg.HierarchyEmbedding(
            dim,
            family,
            objective=objective,
            epochs=epochs,
            learning_rate=learning_rate,
            random_state=seed,
        )
        _describe(model, hierarchy)
        with progress("Training", _COMPILING) as update:
            model.fit(hierarchy, callback=lambda e: update(e.number, e.total, f"loss {e.loss:.4f}"))
        model.save(output)
        typer.echo(f"Saved {output}")
        _score(model, sample)


@app.command()
def evaluate(
    model: Annotated[Path, Argument(help="A file that `rown embed` wrote.", show_default=False)],
    sample: Sample = None,
) -> None:
    """Score a saved model again."""
    with plain_errors():
        loaded = rg.HierarchyEmbedding.load(model)
        _describe(loaded, loaded.hierarchy_)
        _score(loaded, sample)


def _describe(model: "rg.HierarchyEmbedding", hierarchy: "rg.Hierarchy") -> None:
    typer.echo(
        f"{len(hierarchy):,} nodes, {len(hierarchy.edges):,} edges; "
        f"family {model.family} in {model.dim} dimensions"
    )


def _score(model: "rg.HierarchyEmbedding", sample: int | None) -> None:
    names = [
        name for name, depth in zip(model.names_, model.hierarchy_.depth, strict=True) if depth
    ]
    chosen = random.Random(0).sample(names, min(sample or len(names), len(names)))
    with progress("Scoring", _COMPILING) as update:
        report = model.evaluate(chosen, callback=update)
    typer.echo(f"Mean rank     {report.mean_rank:.3f}")
    typer.echo(f"mAP           {report.mean_average_precision:.4f}")
    typer.echo(
        f"Nodes scored  {report.n_nodes_scored:,} of the {len(names):,} that have an ancestor"
    )
