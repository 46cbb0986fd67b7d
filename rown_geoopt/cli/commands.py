"""The commands that make, extend, update and score a model."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import rown_geoopt as rg

from .._arguments import require_choice
from ..io.sheets import require_sheet_path, write_sheet
from . import marks, pictures, placers, reading, reports, steps
from .app import app, command_with
from .console import plain_errors, require_output
from .launch import Device, launched
from .reading import Model

Sample = Annotated[
    int | None,
    Option(min=1, help="Score only this many nodes, drawn at random.", show_default="all"),
]
Output = Annotated[Path, Option("--output", "-o", help="The model file to write.")]
_training = partial(Option, rich_help_panel="Training")
reads_a_file = command_with(reading.HierarchyFlags)


@command_with(reading.GraphFlags)
def embed(
    flags: reading.GraphFlags,
    output: Output,
    file: reading.File = None,
    root: Annotated[
        str | None, Option(help="Embed only this node and those below it, as mammal.n.01.")
    ] = None,
    dim: Annotated[int, Option(min=2, help="The dimension of the space.")] = 10,
    family: Annotated[str, Option(help="rown, diagonal, isotropic, full or euclidean.")] = "rown",
    objective: Annotated[
        str,
        _training(
            help="ranking; compact, a tight start that gives up depth; paper, the RoWN paper's "
            "recipe; margin, its loss with Riemannian Adam; or links, for link prediction."
        ),
    ] = "ranking",
    epochs: Annotated[
        int | None, _training(min=1, help="Passes over the data.", show_default="the objective's")
    ] = None,
    learning_rate: Annotated[
        float | None, _training(help="The peak rate of the means.", show_default="the objective's")
    ] = None,
    seed: Annotated[int, Option(min=0, help="The same seed gives the same model.")] = 0,
    sample: Sample = None,
    checkpoint_every: Annotated[
        float, _training(metavar="SECONDS", help="How often to write OUTPUT.checkpoint.")
    ] = 10.0,
    picture: Annotated[bool, Option(help="Also draw the model, as OUTPUT.png.")] = True,
    batch_size: Annotated[
        int | None, _training(min=1, help="Nodes in a step.", show_default="a tenth")
    ] = None,
    device: Device = "cpu",
) -> None:
    """Embed a hierarchy or a graph, save the model, print its scores and draw it.

    After Ctrl-C or a kill, the same command goes on from its last checkpoint.
    Under torchrun, the processes share the work.
    """
    from .ahead import compiling_ahead  # it loads torch, which --help does without

    with launched(device) as worker, compiling_ahead():
        if worker.writes:
            require_output(output, file)
        if flags.graph and objective != "ranking":
            raise ValueError("--objective is for hierarchies; leave it out.")
        nodes = flags.read(file, root)
        of_hierarchy = partial(rg.HierarchyEmbedding, objective=objective)
        model = (rg.GraphEmbedding if flags.graph else of_hierarchy)(
            dim,
            family,
            epochs=epochs,
            learning_rate=learning_rate,
            batch_size=batch_size,
            random_state=seed,
            device=worker.device,
        )
        typer.echo(f"Embedding with family {family} in {dim} dimensions")
        checkpoint = Path(f"{output}.checkpoint").expanduser()
        if checkpoint.exists():
            typer.echo(f"Resuming from {checkpoint}", err=True)
        try:
            options = {"checkpoint": checkpoint, "checkpoint_every": checkpoint_every}
            steps.train(model.fit, nodes, worker, **options)
        except KeyboardInterrupt:
            if checkpoint.exists():
                typer.echo(f"Stopped. The same command goes on from {checkpoint}.", err=True)
            raise
        if worker.writes:
            model.save(output)
            checkpoint.unlink(missing_ok=True)
        typer.echo(f"Saved {output}")
        steps.score(model, model.names_, sample, worker)
        if picture and worker.writes:
            typer.echo("Drawing it, which --no-picture skips", err=True)
            pictures.draw_model(model, output.name, Path(f"{output}.png"), seed)


@reads_a_file
def extend(
    flags: reading.HierarchyFlags,
    model: Model,
    file: Annotated[
        Path,
        Argument(help="New edges, a whole hierarchy, or the explorer's marks.", show_default=False),
    ],
    output: Output,
    sample: Sample = None,
    device: Device = "cpu",
) -> None:
    """Add nodes to a saved model, without moving the old ones."""
    with launched(device) as worker:
        if worker.writes:
            require_output(output, file)
        loaded = rg.HierarchyEmbedding.load(model, device=worker.device)
        n_old = len(loaded.names_)
        more = marks.release_of(file, loaded.hierarchy_, only_adds=True, **flags.options)
        more = more or reading.read_hierarchy(file, **flags.options, partial=True)
        steps.train(loaded.extend, more, worker)
        if worker.writes:
            loaded.save(output)
        typer.echo(f"Saved {output}: {n_old:,} nodes and {len(loaded.names_) - n_old:,} new")
        steps.score(loaded, loaded.names_[n_old:], sample, worker)


@reads_a_file
def update(
    flags: reading.HierarchyFlags,
    model: Model,
    file: Annotated[
        Path, Argument(help="The whole new release, or the explorer's marks.", show_default=False)
    ],
    output: Output,
    root: Annotated[str | None, Option(help="Take only this node and those below it.")] = None,
    changes: Annotated[
        Path | None, Option(help="A .csv or .xlsx to write, with every change.")
    ] = None,
    sample: Sample = None,
    device: Device = "cpu",
) -> None:
    """Make a saved model follow a new release, and say what changed.

    OUTPUT may be MODEL itself, which is replaced only by a whole new model.
    """
    with launched(device) as worker:
        if worker.writes:
            require_output(output, file)
            if changes is not None:
                require_output(changes, model, file, output, flag="--changes")
                require_sheet_path(changes)
        loaded = rg.HierarchyEmbedding.load(model, device=worker.device)
        new = marks.release_of(file, loaded.hierarchy_, root=root, **flags.options)
        old, new = loaded.hierarchy_, new or reading.read_hierarchy(file, root, **flags.options)
        found = steps.train(loaded.update, new, worker)
        rows = reports.change_rows(found, old, new)
        typer.echo(reports.changes_in_words(rows))
        if worker.writes:
            if changes is not None:
                write_sheet(changes, rows)
                typer.echo(f"Saved {changes}")
            placers.hand_on(model, output)
            loaded.save(output)
        typer.echo(f"Saved {output}")
        steps.score(loaded, loaded.names_, sample, worker)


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
    with plain_errors(), launched(device) as worker:
        require_choice("--task", task, ["reconstruction", "links"])
        if task == "links" and sample is not None:
            raise ValueError("--sample belongs to --task reconstruction; leave it out.")
        if task != "links" and given is not None:
            raise ValueError("--given belongs to link prediction; add --task links.")
        loaded = rg.embedding.load(model, worker.device)
        steps.describe(loaded)
        if task == "links":
            if isinstance(loaded, rg.GraphEmbedding):
                raise ValueError(
                    "--task links is for hierarchies. For a graph, fit it without some edges in "
                    "Python, and pass those to evaluate(held_out=...)."
                )
            steps.predict_links(loaded, 0.1 if given is None else given, worker)
        else:
            steps.score(loaded, loaded.names_, sample, worker)
