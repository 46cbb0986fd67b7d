"""The commands that draw."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import rown_geoopt as rg

from .._arguments import require_choice
from ..io.models import holds_model
from .app import command_with
from .console import progress, require_output
from .reading import plain_warnings

METHODS = "cosne, htsne, horopca, umap, tsne, pca, tsne-naive, umap-naive"


def _points(help: str, default: str | bool = False) -> Any:
    return Option(help=help, show_default=default, rich_help_panel="Files of points")


Input = Annotated[
    Path,
    Argument(
        metavar="INPUT",
        help="A model, or points as .npy, CSV, TSV, xlsx, word2vec text or .h5ad.",
        show_default=False,
    ),
]
Picture = Annotated[Path, Option("--output", "-o", help="The .png, .svg or .pdf file to write.")]


@dataclass
class Flags:
    """Those that all three commands take, with the steps that they govern."""

    color: Annotated[
        str | None,
        Option(
            help="For a model: branch, depth or spread. For a graph's: hub or degree.",
            show_default="the first",
        ),
    ] = None
    true_disk: Annotated[
        bool, Option("--true-disk", help="Do not stretch radii, though points crowd on the rim.")
    ] = False
    root: Annotated[
        str | None,
        Option(help="A name, label or row from which depth counts.", show_default="the origin"),
    ] = None
    perplexity: Annotated[
        float | None, Option(help="About how many neighbours attract a point.", show_default="30")
    ] = None
    affinity: Annotated[
        str, Option(help="CO-SNE's: gaussian, or diffusion to keep a trajectory whole.")
    ] = "gaussian"
    seed: Annotated[int, Option(min=0, help="The same seed gives the same layout.")] = 0
    device: Annotated[
        str, Option(help="Where CO-SNE runs, such as cuda. Off the CPU it takes quadratic time.")
    ] = "cpu"
    input_space: Annotated[
        str | None, _points("poincare, lorentz, euclidean, or precomputed distances.", "guessed")
    ] = None
    metric: Annotated[
        str | None, _points("For features: cosine, correlation, manhattan and more.", "euclidean")
    ] = None
    k: Annotated[float | None, _points("The curvature is -1/k.", "1")] = None
    name_column: Annotated[str | None, _points("The header, or number from 1, of the names.")] = (
        None
    )
    label_column: Annotated[str | None, _points("The same for the classes to colour by.")] = None
    encoding: Annotated[str | None, _points("That of the text, as shift_jis.", "guessed")] = None

    @property
    def style(self) -> dict[str, Any]:
        return {"color": self.color, "scale": "true" if self.true_disk else "readable"}

    def read(self, source: Path) -> "rg.plot.Scene":
        """Read INPUT, and say what it was taken for."""
        columns = {
            name: getattr(self, name) for name in ("name_column", "label_column", "encoding")
        }
        require_choice("--affinity", self.affinity, ["gaussian", "diffusion"])
        if holds_model(
            source, input_space=self.input_space, k=self.k, metric=self.metric, **columns
        ):
            scene, doubt = rg.plot.Scene.from_model(rg.embedding.load(source)), ""
        else:
            from ..io.points.cells import is_hdf5, read_cells  # loads NumPy

            given = self.input_space or ("euclidean" if self.metric or is_hdf5(source) else None)
            if given == "precomputed" and is_hdf5(source):
                points = read_cells(source, self.name_column, self.label_column, distances=True)
            else:
                points = rg.io.read_points(source, **columns)
            scene = rg.plot.Scene._from_points(points, given, self.k)
            doubt = " (if not, give --input-space and --k)" * (given is None)
        dim = scene.points.shape[1] - (scene.input_space == "lorentz")
        space = {
            "poincare": f"of the {dim}-d Poincaré ball",
            "lorentz": f"of the {dim}-d hyperboloid",
            "euclidean": f"of {dim}-d Euclidean space",
            "precomputed": "with their distances",
        }[scene.input_space]
        typer.echo(f"Read {source}: {len(scene):,} points {space}{doubt}")
        return scene if self.root is None else scene.rooted_at(self.root)

    def lay_out(self, scene: "rg.plot.Scene", method: str | None) -> "rg.reduction.Result":
        """Run one method under a progress bar, and say what the picture will not show."""
        with progress(rg.reduction.METHODS.get(method or "", "Layout")) as update:
            result = scene.lay_out(
                method,
                affinity=self.affinity,
                metric=self.metric or "euclidean",
                random_state=self.seed,
                device=self.device,
                callback=lambda i: update(i.number, i.total, f"KL {i.kl_divergence:.3f}"),
                **({} if self.perplexity is None else {"perplexity": self.perplexity}),
            )
        if result.search_recall is not None:
            typer.echo(
                f"The search for neighbours was approximate, and found {result.search_recall:.1%} "
                "of the true ones in a sample."
            )
        is_default = result.method == "cosne" and self.affinity == "gaussian"
        if is_default and scene.model is None and result.quality and (n := result.quality.tears):
            typer.echo(
                f"CO-SNE's picture is torn in {n:,} place{'s' * (n > 1)}: points that lie next to "
                "each other are drawn far apart. --affinity diffusion keeps a trajectory whole."
            )
        return result


command = command_with(Flags, "Pictures")


@command
def plot(
    flags: Flags,
    source: Input,
    output: Picture,
    method: Annotated[
        str | None,
        Option(help=f"{METHODS}, or none.", show_default="cosne; none for 2-d hyperbolic input"),
    ] = None,
    center: Annotated[
        str | None, Option(help="A name, label or row to bring to the middle of the picture.")
    ] = None,
    max_labels: Annotated[int, Option(min=0, help="The most names to show.")] = 60,
    edges: Annotated[bool, Option(help="Draw a model's edges.")] = True,
    coordinates: Annotated[
        Path | None,
        Option(
            help="Also save the layout, with each point's distance from the root: as .csv, .xlsx "
            "or .npz, or in a copy of an .h5ad input."
        ),
    ] = None,
) -> None:
    """Draw a model or points in two dimensions."""
    rg.plot.require_picture_path(output)
    require_output(output, source)
    if coordinates is not None:
        from ..io.points.writing import require_layout_path  # loads NumPy

        require_layout_path(coordinates, source)
        require_output(coordinates, source, flag="--coordinates")
    scene = flags.read(source)
    scene.coloring(flags.color)
    options: dict[str, Any] = {"center": None if center is None else scene.find(center)}
    options |= {"max_labels": max_labels} | ({} if edges else {"edges": None})
    result = flags.lay_out(scene, method)
    if coordinates is not None:
        _save_coordinates(scene, result, source, coordinates)
    figure = rg.plot.picture(scene, result, title=source.name, **flags.style, **options)
    _print_scores([result])
    _save(figure, output)


@command
def compare(
    flags: Flags,
    source: Input,
    output: Picture,
    methods: Annotated[
        str | None, Option(help=f"Some of {METHODS}, with commas.", show_default="all")
    ] = None,
    sample: Annotated[
        int, Option(min=3, help="Of more points, compare on this many, drawn at random.")
    ] = 10_000,
) -> None:
    """Draw every method side by side, with scores and times."""
    rg.plot.require_picture_path(output)
    require_output(output, source)
    whole = flags.read(source)
    whole.coloring(flags.color)
    scene, title = whole.sample(sample, flags.seed), f"{source.name}: {len(whole):,} points"
    if len(scene) < len(whole):
        title = f"{source.name}: {len(scene):,} of {len(whole):,} points, drawn at random"
        typer.echo(f"Comparing on {len(scene):,} of them; --sample {len(whole)} takes all.")
    results = [flags.lay_out(scene, name) for name in choose(methods, scene)]
    _print_scores(results)
    _save(rg.plot.comparison(scene, results, title=title, **flags.style), output)


def draw_model(
    model: "rg.HierarchyEmbedding | rg.GraphEmbedding", title: str, output: Path, seed: int
) -> None:
    """The picture that ``rown plot`` makes of a model by default."""
    with plain_warnings():
        scene = rg.plot.Scene.from_model(model)
        _save(rg.plot.picture(scene, Flags(seed=seed).lay_out(scene, None), title=title), output)


def choose(methods: str | None, scene: "rg.plot.Scene") -> list[str]:
    """The methods that a flag lists, or all that differ on this scene."""
    if methods is None:
        is_flat = scene.input_space == "euclidean"
        return [name for name in rg.reduction.METHODS if not (is_flat and name == "tsne-naive")]
    names = list(dict.fromkeys(methods.replace(",", " ").split()))
    if not names or not set(names) <= {*rg.reduction.METHODS, "none"}:
        raise ValueError(f"--methods takes some of {METHODS}; got {methods!r}.")
    return names


def _print_scores(results: "list[rg.reduction.Result]") -> None:
    scored = [(result, result.quality) for result in results if result.quality is not None]
    if scored:
        heads = "Recall", "Trust", "Radii", "Distances", "Qlocal", "Qglobal", "Tears", "Seconds"
        typer.echo(f"{'Method':<12}" + "".join(f"{head:>10}" for head in heads))
    for result, quality in scored:
        shares = *quality[:4], quality.q_local, quality.q_global
        scores = "".join(f"{score:10.3f}" for score in shares)
        typer.echo(f"{result.method:<12}{scores}{quality.tears:10,}{result.seconds:10.1f}")


def _save_coordinates(
    scene: "rg.plot.Scene", result: "rg.reduction.Result", source: Path, output: Path
) -> None:
    """Without a root, distances count from the disk's centre, or from a flat layout's mean."""
    from ..io.points.writing import write_layout
    from ..reduction.spaces import as_cloud

    cloud, names, labels = as_cloud(result.layout, result.space), scene.names, None
    if scene.model is not None:
        names = list(map(str, scene.model.names_))
    elif "label" in scene.colorings:
        labels = list(scene.colorings["label"])
    radii = cloud.radii_from(cloud.centre(scene.root)).numpy()
    write_layout(output, source, result.method, rg.io.Points(result.layout, names, labels), radii)
    typer.echo(f"Saved {output}")


def _save(figure: Any, output: Path) -> None:
    rg.plot.save(figure, output)
    typer.echo(f"Saved {output}")
