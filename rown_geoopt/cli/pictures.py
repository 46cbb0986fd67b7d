"""The commands that draw."""

import dataclasses
import math
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import rown_geoopt as rg

from .._arguments import require_choice
from ..io.models import holds_model
from ..io.pictures import require_picture_path as require_picture
from .app import command_with
from .console import Force, progress, require_output
from .launch import Engine
from .reading import AsIs, Encoding, Separator, Sheet, plain_warnings

METHODS = "cosne, htsne, horopca, umap, tsne, pca, tsne-naive, umap-naive"
_USUAL_METHODS = "cosne", "htsne", "horopca", "pca", "tsne", "umap"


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


@dataclasses.dataclass
class LayoutFlags:
    """Those that all three commands take, with the steps that they govern."""

    color: Annotated[
        str | None,
        Option(
            help="For a model: branch, depth or spread. For a graph's: hub or degree. For "
            ".h5ad: a column of obs, or a gene.",
            show_default="the first",
        ),
    ] = None
    true_disk: Annotated[
        bool, Option("--true-disk", help="Do not stretch radii, though points crowd on the rim.")
    ] = False
    root: Annotated[
        str | None,
        Option(
            help="A name, label or row from which depth counts.",
            show_default="the origin of a hyperbolic space",
        ),
    ] = None
    perplexity: Annotated[
        float | None,
        Option(help="About how many neighbours attract a point.", show_default="15 or 30"),
    ] = None
    affinity: Annotated[
        str,
        Option(
            help="CO-SNE's: gaussian, or diffusion to keep a trajectory whole. auto takes "
            "diffusion for flat points with a root."
        ),
    ] = "auto"
    seed: Annotated[int, Option(min=0, help="The same seed gives the same layout.")] = 0
    device: Annotated[str, Option(help="Where CO-SNE runs, such as cuda.")] = "cpu"
    engine: Engine = "auto"
    force: Force = False
    input_space: Annotated[
        str | None,
        _points(
            "poincare, lorentz, euclidean, or precomputed distances.",
            "told from the file, if it can be",
        ),
    ] = None
    metric: Annotated[
        str | None, _points("For features: cosine, correlation, manhattan and more.", "euclidean")
    ] = None
    k: Annotated[float | None, _points("The curvature is -1/k.", "1")] = None
    use_rep: Annotated[
        str | None, _points("Of .h5ad: the entry of obsm, or the layer.", "X_pca, or else X")
    ] = None
    name_column: Annotated[str | None, _points("The header, or number from 1, of the names.")] = (
        None
    )
    label_column: Annotated[str | None, _points("The same for the classes to colour by.")] = None
    encoding: Encoding = None
    separator: Separator = None
    sheet: Sheet = None
    as_is: AsIs = False

    @property
    def style(self) -> dict[str, Any]:
        return {"color": self.color, "scale": "true" if self.true_disk else "readable"}

    def read(self, source: Path) -> "rg.plot.Scene":
        """Read INPUT, and say what it was taken for."""
        require_choice("--affinity", self.affinity, ["auto", "gaussian", "diffusion"])
        require_choice("--engine", self.engine, ["auto", "compiled", "cuda", "torch", "exact"])
        space: dict[str, Any] = {
            "input_space": self.input_space,
            "k": self.k,
            "metric": self.metric,
        }
        names = "name_column", "label_column", "encoding", "separator", "sheet", "as_is"
        columns = {name: value for name in names if (value := getattr(self, name))}
        from ..io.points.h5ad import is_hdf5  # loads NumPy

        if holds_model(source, use_rep=self.use_rep, **space, **columns):
            scene = rg.plot.Scene.from_model(rg.embedding.load(source))
        elif is_hdf5(source):
            scene = self._read_cells(source, space)
        elif self.use_rep is not None:
            raise ValueError(f"--use-rep names an entry of an .h5ad file, and {source} is none.")
        else:
            scene = rg.plot.Scene.from_points(rg.io.read_points(source, **columns), **space)
        dim = scene.points.shape[1] - (scene.input_space == "lorentz")
        where = {
            "poincare": f"of the {dim}-d Poincaré ball",
            "lorentz": f"of the {dim}-d hyperboloid",
            "euclidean": f"of {dim}-d Euclidean space",
            "precomputed": "with their distances",
        }[scene.input_space]
        typer.echo(f"Read {source}: {len(scene):,} points {where}")
        return scene if self.root is None else scene.rooted_at(self.root)

    def _read_cells(self, source: Path, space: dict[str, Any]) -> "rg.plot.Scene":
        from ..io.points.h5ad import read_cells, read_colorings

        options = self.name_column, self.label_column, self.use_rep
        points = read_cells(source, *options, distances=self.input_space == "precomputed")
        scene = rg.plot.Scene.from_points(points, **space)
        is_depth = self.color == "depth" and self.root is not None
        scene.colorings.update(read_colorings(source, None if is_depth else self.color))
        return dataclasses.replace(scene, shows_names=self.name_column is not None)

    def lay_out(
        self, scene: "rg.plot.Scene", method: str | None, **view: Any
    ) -> "rg.reduction.Result":
        """Run one method under a progress bar, and say what the picture will not show.

        ``view`` may give the ``scale`` and the ``center`` of `rown_geoopt.plot.lay_out`.
        """
        if method is not None and method.startswith("umap"):
            typer.echo(
                "Waiting for UMAP to compile its code, which can take two minutes.", err=True
            )
        if self.perplexity is not None:
            view["perplexity"] = self.perplexity
        with progress(rg.reduction.METHODS.get(method or "", "Layout")) as update:
            result = rg.plot.lay_out(
                scene,
                method,
                affinity=self.affinity,
                random_state=self.seed,
                device=self.device,
                engine="exact" if self.engine == "torch" else self.engine,
                callback=lambda i: update(i.number, i.total, f"KL {i.kl_divergence:.3f}"),
                **{"scale": self.style["scale"]} | view,
            )
        if result.search_recall is not None:
            typer.echo(
                f"The search for neighbours was approximate, and found {result.search_recall:.1%} "
                "of the true ones in a sample."
            )
        is_cut = result.method == "cosne" and self.affinity == "gaussian" and scene.is_trajectory
        if is_cut and result.quality and (n := result.quality.tears):
            typer.echo(
                f"CO-SNE's picture is torn in {n:,} place{'s' * (n > 1)}: points that lie next to "
                "each other are drawn far apart. --affinity diffusion keeps a trajectory whole."
            )
        return result


command = command_with(LayoutFlags, "Pictures")


@command
def plot(
    flags: LayoutFlags,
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
            help="Also save the layout, with each point's place on the picture: as .csv, .xlsx "
            "or .npz, or in a copy of an .h5ad input."
        ),
    ] = None,
) -> None:
    """Draw a model or points in two dimensions."""
    require_output(output, source)
    require_picture(output, flags.force)
    if coordinates is not None:
        from ..io.points.writing import require_layout_path  # loads NumPy

        require_output(coordinates, source, flag="--coordinates")
        require_layout_path(coordinates, source, flags.force)
    scene = flags.read(source)
    scene.coloring(flags.color)
    options: dict[str, Any] = {"center": None if center is None else scene.find(center)}
    options |= {"max_labels": max_labels} | ({} if edges else {"edges": None})
    result = flags.lay_out(scene, method, center=options["center"])
    figure = rg.plot.picture(scene, result, title=source.name, **flags.style, **options)
    _print_scores([result])
    _save(figure, output, flags.force)
    if coordinates is not None:
        _save_coordinates(scene, result, source, coordinates, flags.force)


@command
def compare(
    flags: LayoutFlags,
    source: Input,
    output: Picture,
    methods: Annotated[
        str | None,
        Option(help=f"Some of {METHODS}, with commas.", show_default="all but the naive ones"),
    ] = None,
    sample: Annotated[
        int, Option(min=3, help="Of more points, compare on this many, drawn at random.")
    ] = 10_000,
) -> None:
    """Draw several methods side by side, with scores and times."""
    require_output(output, source)
    require_picture(output, flags.force)
    whole = flags.read(source)
    whole.coloring(flags.color)
    scene, title = whole.sample(sample, flags.seed), f"{source.name}: {len(whole):,} points"
    if len(scene) < len(whole):
        title = f"{source.name}: {len(scene):,} of {len(whole):,} points, drawn at random"
        typer.echo(f"Comparing on {len(scene):,} of them; --sample {len(whole)} takes all.")
    results = [flags.lay_out(scene, name) for name in choose(methods)]
    _print_scores(results)
    _save(rg.plot.comparison(scene, results, title=title, **flags.style), output, flags.force)


def draw_model(
    model: "rg.embedding.Embedding", title: str, output: Path, seed: int, force: bool = False
) -> None:
    """The picture that ``rown plot`` makes of a model by default."""
    with plain_warnings():
        scene = rg.plot.Scene.from_model(model)
        result = LayoutFlags(seed=seed).lay_out(scene, None)
        _save(rg.plot.picture(scene, result, title=title), output, force)


def choose(methods: str | None) -> list[str]:
    """The methods that a flag lists, or else the usual ones."""
    if methods is None:
        return list(_USUAL_METHODS)
    names = list(dict.fromkeys(methods.replace(",", " ").split()))
    if not names or not set(names) <= {*rg.reduction.METHODS, "none"}:
        raise ValueError(f"--methods takes some of {METHODS}; got {methods!r}.")
    return names


def _print_scores(results: "list[rg.reduction.Result]") -> None:
    """Of the pictures as they are drawn. Points without depth get no column for the radii."""
    scored = {result.method: (q, result.seconds) for result in results if (q := result.quality)}
    fields = {"Recall": "recall", "Trust": "trustworthiness", "Radii": "radius_correlation"}
    fields |= {"Distances": "distance_correlation", "Qlocal": "q_local", "Qglobal": "q_global"}
    if all(math.isnan(quality.radius_correlation) for quality, _ in scored.values()):
        del fields["Radii"]
    if scored:
        heads = *fields, "Tears", "Seconds"
        typer.echo(f"{'Method':<12}" + "".join(f"{head:>10}" for head in heads))
    for method, (quality, seconds) in scored.items():
        scores = "".join(f"{getattr(quality, name):10.3f}" for name in fields.values())
        typer.echo(f"{method:<12}{scores}{quality.tears:10,}{seconds:10.1f}")


def _save_coordinates(
    scene: "rg.plot.Scene", result: "rg.reduction.Result", source: Path, output: Path, force: bool
) -> None:
    from ..io.points.writing import write_layout
    from ..reduction.spaces import as_cloud

    names, labels, radii = scene.names, None, None
    if scene.model is not None:
        names = list(map(str, scene.model.names_))
    elif scene.colorings:
        labels = list(map(str, scene.coloring()[1]))
    if scene.root is not None or (scene.has_depth and result.space == "poincare"):
        cloud = as_cloud(result.layout, result.space)
        radii = cloud.radii_from(cloud.centre(scene.root)).numpy()
    points = rg.io.Points(result.layout, names, labels, space=result.space)
    assert result.drawn is not None
    write_layout(output, source, result.method, points, result.drawn, radii, force)
    typer.echo(f"Saved {output}")


def _save(figure: Any, output: Path, force: bool) -> None:
    rg.plot.save(figure, output, force=force)
    typer.echo(f"Saved {output}")
