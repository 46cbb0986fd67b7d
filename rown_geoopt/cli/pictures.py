"""The commands that draw."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import rown_geoopt as rg

from ..io.models import holds_model
from .app import app
from .console import COMPILING, plain_errors, progress
from .reading import plain_warnings

METHODS = "cosne, htsne, horopca, umap, tsne, pca, tsne-naive, umap-naive"


def _for_points(help: str, default: str | bool = False) -> Any:
    return Option(help=help, show_default=default, rich_help_panel="Files of points")


Input = Annotated[
    Path,
    Argument(
        metavar="INPUT",
        help="A model, or points as .npy, CSV, TSV, xlsx or word2vec text.",
        show_default=False,
    ),
]
Picture = Annotated[Path, Option("--output", "-o", help="The .png, .svg or .pdf file to write.")]
InputSpace = Annotated[str | None, _for_points("poincare, lorentz or euclidean.", "guessed")]
K = Annotated[float | None, _for_points("The curvature is -1/k.", "1")]
NameColumn = Annotated[str | None, _for_points("The header, or number from 1, of the names.")]
LabelColumn = Annotated[str | None, _for_points("The same for the classes to colour by.")]
Root = Annotated[
    str | None,
    Option(help="A name, label or row from which depth counts.", show_default="the origin"),
]
Perplexity = Annotated[
    float | None, Option(help="About how many neighbours attract a point.", show_default="30")
]
Seed = Annotated[int, Option(min=0, help="The same seed gives the same layout.")]
Device = Annotated[
    str, Option(help="Where CO-SNE runs, such as cuda. Off the CPU it takes quadratic time.")
]
Color = Annotated[
    str | None, Option(help="For a model: branch, depth or spread.", show_default="branch")
]
TrueDisk = Annotated[
    bool, Option("--true-disk", help="Do not stretch radii, though points crowd on the rim.")
]


@app.command(rich_help_panel="Pictures")
def plot(
    source: Input,
    output: Picture,
    method: Annotated[
        str | None,
        Option(help=f"{METHODS}, or none.", show_default="cosne; none for 2-d hyperbolic input"),
    ] = None,
    color: Color = None,
    center: Annotated[
        str | None, Option(help="A name, label or row to bring to the middle of the picture.")
    ] = None,
    true_disk: TrueDisk = False,
    max_labels: Annotated[int, Option(min=0, help="The most names to show.")] = 60,
    edges: Annotated[bool, Option(help="Draw a model's edges.")] = True,
    root: Root = None,
    perplexity: Perplexity = None,
    seed: Seed = 0,
    device: Device = "cpu",
    input_space: InputSpace = None,
    k: K = None,
    name_column: NameColumn = None,
    label_column: LabelColumn = None,
) -> None:
    """Draw a model or points in two dimensions."""
    with plain_errors(), plain_warnings():
        rg.plot.require_picture_path(output)
        scene = read_scene(source, root, input_space, k, name_column, label_column)
        scene.coloring(color)
        options = {"center": None if center is None else scene.find(center)}
        options |= {} if edges else {"edges": None}
        result = lay_out(scene, method, seed, perplexity, device)
        figure = rg.plot.picture(
            scene,
            result,
            color=color,
            title=source.name,
            scale="true" if true_disk else "readable",
            max_labels=max_labels,
            **options,
        )
        _print_scores([result])
        _save(figure, output)


@app.command(rich_help_panel="Pictures")
def compare(
    source: Input,
    output: Picture,
    methods: Annotated[
        str | None, Option(help=f"Some of {METHODS}, with commas.", show_default="all")
    ] = None,
    sample: Annotated[
        int, Option(min=3, help="Of more points, compare on this many, drawn at random.")
    ] = 10_000,
    color: Color = None,
    true_disk: TrueDisk = False,
    root: Root = None,
    perplexity: Perplexity = None,
    seed: Seed = 0,
    device: Device = "cpu",
    input_space: InputSpace = None,
    k: K = None,
    name_column: NameColumn = None,
    label_column: LabelColumn = None,
) -> None:
    """Draw every method side by side, with scores and times."""
    with plain_errors(), plain_warnings():
        rg.plot.require_picture_path(output)
        whole = read_scene(source, root, input_space, k, name_column, label_column)
        whole.coloring(color)
        scene, title = whole.sample(sample, seed), f"{source.name}: {len(whole):,} points"
        if len(scene) < len(whole):
            title = f"{source.name}: {len(scene):,} of {len(whole):,} points, drawn at random"
            typer.echo(f"Comparing on {len(scene):,} of them; --sample {len(whole)} takes all.")
        results = [
            lay_out(scene, name, seed, perplexity, device) for name in choose(methods, scene)
        ]
        scale = "true" if true_disk else "readable"
        _print_scores(results)
        _save(rg.plot.comparison(scene, results, color=color, title=title, scale=scale), output)


def draw_model(model: "rg.HierarchyEmbedding", title: str, output: Path, seed: int) -> None:
    """The picture that ``rown plot`` makes of a model by default."""
    with plain_warnings():
        scene = rg.plot.Scene.from_model(model)
        _save(rg.plot.picture(scene, lay_out(scene, None, seed), title=title), output)


def read_scene(
    source: Path,
    root: str | None,
    input_space: str | None,
    k: float | None,
    name_column: str | None,
    label_column: str | None,
) -> "rg.plot.Scene":
    """Read INPUT, and say what it was taken for."""
    columns = {"name_column": name_column, "label_column": label_column}
    if holds_model(source, input_space=input_space, k=k, **columns):
        scene = rg.plot.Scene.from_model(rg.HierarchyEmbedding.load(source))
    else:
        scene = rg.plot.Scene._from_points(rg.io.read_points(source, **columns), input_space, k)
    dim = scene.points.shape[1] - (scene.input_space == "lorentz")
    space = {
        "poincare": f"the {dim}-d Poincaré ball",
        "lorentz": f"the {dim}-d hyperboloid",
        "euclidean": f"{dim}-d Euclidean space",
    }[scene.input_space]
    doubt = " (if not, give --input-space and --k)" * (input_space is None and scene.model is None)
    typer.echo(f"Read {source}: {len(scene):,} points of {space}{doubt}")
    return scene if root is None else scene.rooted_at(root)


def choose(methods: str | None, scene: "rg.plot.Scene") -> list[str]:
    """The methods that a flag lists, or all that differ on this scene."""
    if methods is None:
        is_flat = scene.input_space == "euclidean"
        return [name for name in rg.reduction.METHODS if not (is_flat and name == "tsne-naive")]
    names = list(dict.fromkeys(methods.replace(",", " ").split()))
    if not names or not set(names) <= {*rg.reduction.METHODS, "none"}:
        raise ValueError(f"--methods takes some of {METHODS}; got {methods!r}.")
    return names


def lay_out(
    scene: "rg.plot.Scene",
    method: str | None,
    seed: int,
    perplexity: float | None = None,
    device: str = "cpu",
) -> "rg.reduction.Result":
    """Run one method under a progress bar."""
    title = rg.reduction.METHODS.get(method or "", "Layout")
    with progress(title, COMPILING) as update:
        return scene.lay_out(
            method,
            random_state=seed,
            device=device,
            callback=lambda i: update(i.number, i.total, f"KL {i.kl_divergence:.3f}"),
            **({} if perplexity is None else {"perplexity": perplexity}),
        )


def _print_scores(results: "list[rg.reduction.Result]") -> None:
    scored = [(result, result.quality) for result in results if result.quality is not None]
    if scored:
        heads = "Recall", "Trust", "Radii", "Distances", "Seconds"
        typer.echo(f"{'Method':<12}" + "".join(f"{head:>10}" for head in heads))
    for result, quality in scored:
        scores = "".join(f"{score:10.3f}" for score in quality[:4])
        typer.echo(f"{result.method:<12}{scores}{result.seconds:10.1f}")


def _save(figure: Any, output: Path) -> None:
    rg.plot.save(figure, output)
    typer.echo(f"Saved {output}")
