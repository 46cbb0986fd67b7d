"""The commands that make, extend, update and score a model."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import rown_geoopt as rg

from .._arguments import require_positive
from . import marks, pictures, reading, steps, words
from .app import command, command_with
from .console import Force, require_output
from .launch import Device, Engine, Worker, is_writer, launched, one_of, under_torchrun
from .reading import Model

Sample = Annotated[
    int | None,
    Option(min=1, help="Score only this many nodes, drawn at random.", show_default="all"),
]
Output = Annotated[Path, Option("--output", "-o", help="The model file to write.")]
_training = partial(Option, rich_help_panel="Training")
reads_a_file = command_with(reading.HierarchyFlags)


@dataclass
class EmbedFlags(words.TextFlags, reading.GraphFlags):
    def require_suited(self, is_text: bool, **others: object) -> None:
        """Refuse a flag that is for another kind of input. ``others`` are not for a corpus."""
        given = self.options.keys() | {name for name, value in others.items() if value is not None}
        for name in sorted(given - {"encoding"}):
            if (name in vars(words.TextFlags())) != is_text:
                fix = "does not apply to --text; leave it out" if is_text else "needs --text"
                raise ValueError(f"--{name.replace('_', '-')} {fix}.")
        if self.graph and "objective" in given:
            raise ValueError("--objective is for hierarchies; leave it out.")


@command_with(EmbedFlags)
def embed(
    flags: EmbedFlags,
    output: Output,
    file: reading.File = None,
    text: Annotated[
        bool, Option("--text", help="FILE is a corpus, or a folder of texts: embed its words.")
    ] = False,
    root: Annotated[
        str | None, Option(help="Embed only this node and those below it, as mammal.n.01.")
    ] = None,
    dim: Annotated[
        int | None, Option(min=2, help="The dimension of the space.", show_default="10; text: 50")
    ] = None,
    family: Annotated[
        str,
        Option(
            help="rown, diagonal, isotropic, full or euclidean.",
            callback=one_of("rown", "diagonal", "isotropic", "full", "euclidean"),
        ),
    ] = "rown",
    objective: Annotated[
        str | None,
        _training(
            help="ranking; compact, a tight start that gives up depth; paper, the RoWN paper's "
            "recipe; or links, for link prediction.",
            callback=one_of("ranking", "compact", "paper", "links"),
            show_default="ranking",
        ),
    ] = None,
    epochs: Annotated[
        int | None, _training(min=1, help="Passes over the data.", show_default="the objective's")
    ] = None,
    learning_rate: Annotated[
        float | None, _training(help="The peak rate of the means.", show_default="the objective's")
    ] = None,
    batch_size: Annotated[
        int | None, _training(min=1, help="Nodes in a step.", show_default="a tenth")
    ] = None,
    checkpoint_every: Annotated[
        float, _training(metavar="SECONDS", help="How often to write OUTPUT.checkpoint.")
    ] = 10.0,
    seed: Annotated[int, Option(min=0, help="The same seed gives the same model.")] = 0,
    sample: Sample = None,
    picture: Annotated[bool, Option(help="Also draw the model, as OUTPUT.png.")] = True,
    device: Device = "cpu",
    engine: Engine = "auto",
    force: Force = False,
) -> None:
    """Embed a hierarchy, a graph or the words of a corpus, save the model and draw it.

    After Ctrl-C or a kill, the same command goes on from its last checkpoint.
    Under torchrun, the processes share the work.
    """
    require_positive("--checkpoint-every", checkpoint_every)
    if learning_rate is not None:
        require_positive("--learning-rate", learning_rate)
    of_graphs: dict[str, Any] = {
        "objective": objective,
        "learning_rate": learning_rate,
        "batch_size": batch_size,
    }
    flags.require_suited(text, root=root, sample=sample, **of_graphs)
    if text and (file is None or under_torchrun()):
        raise ValueError("--text needs a FILE or a folder, and runs as one process.")
    drawing, checkpoint = Path(f"{output}.png"), Path(f"{output}.checkpoint").expanduser()
    _require_model_path(output, force, file, flags.patterns, flags.known_pairs)
    if picture and is_writer():
        require_output(drawing, file, flag="The picture")
        pictures.require_picture(drawing, force)
    from ..embedding.storage import require_no_changes_lost

    given = of_graphs | {"dim": dim, "family": family, "epochs": epochs, "random_state": seed}
    with launched(device, engine) as worker, contextlib.ExitStack() as stack:
        settings: dict[str, Any] = {k: v for k, v in given.items() if v is not None}
        settings |= worker.settings
        if text and file is not None:
            if not force:
                require_no_changes_lost(output, None)
            with _resumable(checkpoint):
                model: Any = words.fit(
                    file, flags, checkpoint, checkpoint_every, flags.encoding, **settings
                )
        else:
            nodes = flags.read(file, root)
            if not force:
                require_no_changes_lost(output, nodes)
            from .ahead import compiling_ahead  # it loads torch, which a refusal does without

            stack.enter_context(compiling_ahead())
            model = (rg.GraphEmbedding if flags.graph else rg.HierarchyEmbedding)(**settings)
            typer.echo(f"Embedding with family {family} in {model.dim} dimensions")
            with _resumable(checkpoint):
                options = {"checkpoint": checkpoint, "checkpoint_every": checkpoint_every}
                steps.train(model.fit, nodes, worker, **options)
        if is_writer():
            model.save(output, force=force)
            checkpoint.unlink(missing_ok=True)
        typer.echo(f"Saved {output}")
        if not text:
            steps.score(model, sample, worker)
        if picture and is_writer():
            typer.echo("Drawing it, which --no-picture skips", err=True)
            pictures.draw_model(model, output.name, drawing, seed, force=force)


@contextlib.contextmanager
def _resumable(checkpoint: Path) -> Iterator[None]:
    if checkpoint.exists():
        typer.echo(f"Resuming from {checkpoint}", err=True)
    try:
        yield
    except KeyboardInterrupt:
        if checkpoint.exists():
            typer.echo(f"Stopped. The same command goes on from {checkpoint}.", err=True)
        raise


@reads_a_file
def extend(
    flags: reading.HierarchyFlags,
    model: Model,
    file: Annotated[
        Path, Argument(help="New edges, a whole hierarchy, or marks.", show_default=False)
    ],
    output: Output,
    sample: Sample = None,
    device: Device = "cpu",
    engine: Engine = "auto",
    force: Annotated[
        bool,
        Option(
            "--force",
            help="Add a parent that seems a misspelt old node; pass over other definitions of old "
            "nodes; replace a file that is no model.",
        ),
    ] = False,
) -> None:
    """Add nodes to a saved model, without moving the old ones."""
    _require_model_path(output, force, file)
    with launched(device, engine) as worker:
        loaded = _load(model, worker)
        old = loaded.hierarchy_
        marked = marks.release_of(file, old, only_adds=True, **flags.options)
        more = marked or _read_release(old, file, partial=True, **flags.options)
        steps.train(loaded.extend, more, worker, force=force or marked is not None)
        _save(loaded, model, output, force)
        typer.echo(f"Saved {output}: {len(old):,} nodes and {len(loaded.names_) - len(old):,} new")
        steps.score(loaded, sample, worker, first=len(old))


@reads_a_file
def update(
    flags: reading.HierarchyFlags,
    model: Model,
    file: Annotated[Path, Argument(help="The whole new release, or marks.", show_default=False)],
    output: Output,
    root: Annotated[
        str | None, Option(help="Take only this node and those below it.", show_default="as before")
    ] = None,
    changes: Annotated[
        Path | None, Option(help="A .csv, .xlsx or .kgcl to write, with every change.")
    ] = None,
    sample: Sample = None,
    device: Device = "cpu",
    engine: Engine = "auto",
    force: Annotated[
        bool,
        Option(
            "--force",
            help="Follow a release that drops much or undoes your changes; replace a file that is "
            "no earlier output.",
        ),
    ] = False,
) -> None:
    """Make a saved model follow a new release, and say what changed.

    FILE is read as the model's own file was. OUTPUT may be MODEL itself.
    """
    from ..io.formats.patches import require_changes_path

    _require_model_path(output, force, file)
    if changes is not None and is_writer():
        require_output(changes, model, file, output, flag="--changes")
        require_changes_path(changes, force)
    with launched(device, engine) as worker:
        loaded = _load(model, worker)
        if marked := marks.release_of(file, loaded.hierarchy_, root=root, **flags.options):
            found = steps.train(loaded.revise, marked, worker)
        else:
            release = _read_release(loaded.hierarchy_, file, root=root, **flags.options)
            found = steps.train(loaded.update, release, worker, force=force)
        _save(loaded, model, output, force)
        typer.echo(f"{found.summary()}\nSaved {output}")
        if changes is not None and is_writer():
            found.write(changes, force=force)
            typer.echo(f"Saved {changes}")
        steps.score(loaded, sample, worker)


@command
def evaluate(
    model: Model,
    task: Annotated[
        str,
        Option(
            help="reconstruction; or links, which hides pairs of a hierarchy, fits anew with the "
            "model's family, dimension and seed, and predicts them.",
            callback=one_of("reconstruction", "links"),
        ),
    ] = "reconstruction",
    sample: Sample = None,
    given: Annotated[
        float | None,
        Option(help="For links: the share of the implied pairs to train on.", show_default="0.1"),
    ] = None,
    device: Device = "cpu",
    engine: Engine = "auto",
) -> None:
    """Score a saved model again, or see how well its kind predicts hidden links."""
    if task == "links" and sample is not None:
        raise ValueError("--sample belongs to --task reconstruction; leave it out.")
    if task != "links" and given is not None:
        raise ValueError("--given belongs to link prediction; add --task links.")
    with launched(device, engine) as worker:
        loaded = _load(model, worker) if task == "links" else rg.embedding.load(model)
        if not isinstance(nodes := loaded.nodes_, rg.Graph):
            raise ValueError(f"{model} has no edges to be scored on. Ask it with `rown query`.")
        typer.echo(
            f"{len(nodes):,} nodes, {len(nodes.edges):,} edges; "
            f"family {loaded.family} in {loaded.dim} dimensions"
        )
        if task == "links":
            steps.predict_links(loaded, 0.1 if given is None else given, worker)
        else:
            steps.score(loaded.set_params(**worker.settings), sample, worker)


def _require_model_path(output: Path, force: bool, *inputs: Path | None) -> None:
    from ..embedding.storage import OUTPUT

    if is_writer():
        require_output(output, *inputs)
        OUTPUT.require(output, force)


def _load(path: Path, worker: Worker) -> "rg.HierarchyEmbedding":
    return rg.HierarchyEmbedding.load(path).set_params(**worker.settings)


def _read_release(old: "rg.Hierarchy", file: Path, **options: Any) -> "rg.Hierarchy":
    release = old.read_release(file, **options)
    reading.describe(release, file)
    return release


def _save(model: "rg.HierarchyEmbedding", source: Path, output: Path, force: bool) -> None:
    if is_writer():
        model.save(output, force=force)
        rg.placement.PlacerStore(source).hand_on(output)
