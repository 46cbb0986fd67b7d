"""The commands that make, extend and score a model."""

import random
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import rown_geoopt as rg

from .._arguments import require_choice
from . import pictures, reading
from .app import app
from .console import COMPILING, plain_errors, progress, require_output
from .launch import Device, Place, launched

Sample = Annotated[
    int | None,
    Option(min=1, help="Score only this many nodes, drawn at random.", show_default="all"),
]
Model = Annotated[Path, Argument(help="A file that `rown embed` wrote.", show_default=False)]
Output = Annotated[Path, Option("--output", "-o", help="The model file to write.")]


@app.command()
def embed(
    output: Output,
    file: reading.File = None,
    root: Annotated[
        str | None, Option(help="Embed only this node and those below it, as mammal.n.01.")
    ] = None,
    dim: Annotated[int, Option(min=2, help="The dimension of the space.")] = 10,
    family: Annotated[str, Option(help="rown, diagonal, isotropic, full or euclidean.")] = "rown",
    objective: Annotated[
        str,
        Option(
            help="ranking; compact, for many unrelated parents; margin, the RoWN paper's "
            "Equation 5; or links, for link prediction."
        ),
    ] = "ranking",
    epochs: Annotated[
        int | None, Option(min=1, help="Passes over the data.", show_default="the objective's")
    ] = None,
    learning_rate: Annotated[
        float | None, Option(help="The peak rate of the means.", show_default="the objective's")
    ] = None,
    seed: Annotated[int, Option(min=0, help="The same seed gives the same model.")] = 0,
    sample: Sample = None,
    checkpoint_every: Annotated[
        float, Option(metavar="SECONDS", help="How often to write OUTPUT.checkpoint.")
    ] = 10.0,
    picture: Annotated[bool, Option(help="Also draw the model, as OUTPUT.png.")] = True,
    file_format: reading.Format = None,
    child_column: reading.ChildColumn = None,
    parent_column: reading.ParentColumn = None,
    label_column: reading.LabelColumn = None,
    tree: reading.Tree = None,
    batch_size: Annotated[
        int | None, Option(min=1, help="Nodes in a step.", show_default="a tenth")
    ] = None,
    device: Device = "cpu",
) -> None:
    """Embed a hierarchy, save the model, print its scores and draw it.

    After Ctrl-C or a kill, the same command goes on from its last checkpoint. Under torchrun, the
    ranks share the work.
    """
    with plain_errors(), launched(device) as place:
        if place.writes:
            require_output(output, file)
        columns = _columns(child_column, parent_column, label_column)
        hierarchy = reading.read_hierarchy(file, root, format=file_format, tree=tree, **columns)
        model = rg.HierarchyEmbedding(
            dim,
            family,
            objective=objective,
            epochs=epochs,
            learning_rate=learning_rate,
            batch_size=batch_size,
            random_state=seed,
            device=place.device,
        )
        typer.echo(f"Embedding with family {family} in {dim} dimensions")
        checkpoint = Path(f"{output}.checkpoint").expanduser()
        if checkpoint.exists():
            typer.echo(f"Resuming from {checkpoint}", err=True)
        try:
            _fit(model, hierarchy, place, checkpoint=checkpoint, checkpoint_every=checkpoint_every)
        except KeyboardInterrupt:
            if checkpoint.exists():
                typer.echo(f"Stopped. The same command goes on from {checkpoint}.", err=True)
            raise
        if place.writes:
            model.save(output)
            checkpoint.unlink(missing_ok=True)
        typer.echo(f"Saved {output}")
        _score(model, model.names_, sample, place)
        if picture and place.writes:
            typer.echo("Drawing it, which --no-picture skips", err=True)
            pictures.draw_model(model, output.name, Path(f"{output}.png"), seed)


@app.command()
def extend(
    model: Model,
    file: Annotated[
        Path, Argument(help="The new edges, or the whole new hierarchy.", show_default=False)
    ],
    output: Output,
    sample: Sample = None,
    file_format: reading.Format = None,
    child_column: reading.ChildColumn = None,
    parent_column: reading.ParentColumn = None,
    label_column: reading.LabelColumn = None,
    tree: reading.Tree = None,
    device: Device = "cpu",
) -> None:
    """Add nodes to a saved model, without moving the old ones."""
    with plain_errors(), launched(device) as place, reading.plain_warnings():
        if place.writes:
            require_output(output, file)
        loaded = rg.HierarchyEmbedding.load(model, device=place.device)
        columns, n_old = _columns(child_column, parent_column, label_column), len(loaded.names_)
        more = reading.read_hierarchy(file, format=file_format, tree=tree, **columns)
        with progress("Training", COMPILING) as update:
            loaded.extend(more, callback=partial(_report, update), process_group=place.group)
        if place.writes:
            loaded.save(output)
        typer.echo(f"Saved {output}: {n_old:,} nodes and {len(loaded.names_) - n_old:,} new")
        _score(loaded, loaded.names_[n_old:], sample, place)


@app.command()
def evaluate(
    model: Model,
    task: Annotated[
        str,
        Option(
            help="reconstruction; or links, which hides pairs, fits anew with the model's family, "
            "dimension and seed, and predicts them."
        ),
    ] = "reconstruction",
    sample: Sample = None,
    given: Annotated[
        float | None,
        Option(help="For links: the share of the implied pairs to train on.", show_default="0.1"),
    ] = None,
    device: Device = "cpu",
) -> None:
    """Score a saved model again, or see how well its kind predicts hidden links."""
    with plain_errors(), launched(device) as place:
        require_choice("--task", task, ["reconstruction", "links"])
        if task == "links" and sample is not None:
            raise ValueError("--sample belongs to --task reconstruction; leave it out.")
        if task != "links" and given is not None:
            raise ValueError("--given belongs to link prediction; add --task links.")
        loaded = rg.HierarchyEmbedding.load(model, device=place.device)
        _describe(loaded)
        if task == "links":
            _predict_links(loaded, 0.1 if given is None else given, place)
        else:
            _score(loaded, loaded.names_, sample, place)


def _columns(child: str | None, parent: str | None, label: str | None) -> dict[str, Any]:
    return {"child_column": child, "parent_column": parent, "label_column": label}


def _report(update: Callable[..., None], epoch: "rg.embedding.Epoch") -> None:
    update(epoch.number, epoch.total, f"loss {epoch.loss:.4f}")


def _fit(
    model: "rg.HierarchyEmbedding", hierarchy: "rg.Hierarchy", place: Place, **options: Any
) -> None:
    with progress("Training", COMPILING) as update:
        model.fit(
            hierarchy, callback=partial(_report, update), process_group=place.group, **options
        )


def _describe(model: "rg.HierarchyEmbedding") -> None:
    typer.echo(
        f"{len(model.names_):,} nodes, {len(model.hierarchy_.edges):,} edges; "
        f"family {model.family} in {model.dim} dimensions"
    )


def _score(
    model: "rg.HierarchyEmbedding", nodes: "list[str | int]", sample: int | None, place: Place
) -> None:
    roots = set(model.hierarchy_.roots)
    names = [name for name in nodes if name not in roots]
    if not names:  # only roots were added
        return
    chosen = random.Random(0).sample(names, min(sample or len(names), len(names)))
    with progress("Scoring", COMPILING) as update:
        report = model.evaluate(chosen, callback=update, process_group=place.group)
    typer.echo(f"Mean rank     {report.mean_rank:.3f}")
    typer.echo(f"mAP           {report.mean_average_precision:.4f}")
    typer.echo(
        f"Nodes scored  {report.n_nodes_scored:,} of the {len(names):,} that have an ancestor"
    )


def _predict_links(saved: "rg.HierarchyEmbedding", given: float, place: Place) -> None:
    """The saved model has seen every pair, so only its settings serve."""
    seed = saved.random_state or 0
    split = rg.embedding.LinkSplit(saved.hierarchy_, given, seed)
    typer.echo(
        f"Fitting anew to {len(split.train.edges):,} pairs: the edges that no others imply, and "
        f"{100 * given:g}% of the rest"
    )
    model = rg.HierarchyEmbedding(
        saved.dim, saved.family, objective="links", random_state=seed, device=place.device
    )
    _fit(model, split.train, place)
    report = split.evaluate(model)
    typer.echo(f"F1            {report.f1:.4f}")
    typer.echo(f"Precision     {report.precision:.4f}")
    typer.echo(f"Recall        {report.recall:.4f}")
    typer.echo(f"Threshold     {report.threshold:.1f}, by validation F1 {report.validation_f1:.4f}")
    typer.echo(f"Pairs tested  {report.n_positives:,} true and {report.n_negatives:,} false")
