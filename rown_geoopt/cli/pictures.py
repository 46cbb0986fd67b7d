"""The commands that draw."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import rown_geoopt as rg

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
        help="A model, or points as .npy, CSV, TSV, xlsx or word2vec text.",
        show_default=False,
    ),
]
Picture = Annotated[Path, Option("--output", "-o", help="The .png, .svg or .pdf file to write.")]


@dataclass
class Flags:
    """Those that all three commands take, with the steps that they govern."""

    color: Annotated[
        str | None, Option(help="For a model: branch, depth or spread.", show_default="branch")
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
    seed: Annotated[int, Option(min=0, help="The same seed gives the same layout.")] = 0
    device: Annotated[
        str, Option(help="Where CO-SNE runs, such as cuda. Off the CPU it takes quadratic time.")
    ] = "cpu"
    input_space: Annotated[str | None, _points("poincare, lorentz or euclidean.", "guessed")] = None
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
        if holds_model(source, input_space=self.input_space, k=self.k, **columns):
            scene, doubt = rg.plot.Scene.from_model(rg.HierarchyEmbedding.load(source)), ""
        else:
            points = rg.io.read_points(source, **columns)
            scene = rg.plot.Scene._from_points(points, self.input_space, self.k)
            doubt = " (if not, give --input-space and --k)" * (self.input_space is None)
        dim = scene.points.shape[1] - (scene.input_space == "lorentz")
        space = {
            "poincare": f"the {dim}-d Poincaré ball",
            "lorentz": f"the {dim}-d hyperboloid",
            "euclidean": f"{dim}-d Euclidean space",
        }[scene.input_space]
        typer.echo(f"Read {source}: {len(scene):,} points of {space}{doubt}")
        return scene if self.root is None else scene.rooted_at(self.root)

    def lay_out(self, scene: "rg.plot.Scene", method: str | None) -> "rg.reduction.Result":
        """Run one method under a progress bar."""
        with progress(rg.reduction.METHODS.get(method or "", "Layout")) as update:
            return scene.lay_out(
                method,
                random_state=self.seed,
                device=self.device,
                callback=lambda i: update(i.number, i.total, f"KL {i.kl_divergence:.3f}"),
                **({} if self.perplexity is None else {"perplexity": self.perplexity}),
            )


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
) -> None:
    """Draw a model or points in two dimensions."""
    rg.plot.require_picture_path(output)
    require_output(output, source)
    scene = flags.read(source)
    scene.coloring(flags.color)
    options: dict[str, Any] = {"center": None if center is None else scene.find(center)}
    options |= {"max_labels": max_labels} | ({} if edges else {"edges": None})
    result = flags.lay_out(scene, method)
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


def draw_model(model: "rg.HierarchyEmbedding", title: str, output: Path, seed: int) -> None:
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
        heads = "Recall", "Trust", "Radii", "Distances", "Seconds"
        typer.echo(f"{'Method':<12}" + "".join(f"{head:>10}" for head in heads))
    for result, quality in scored:
        scores = "".join(f"{score:10.3f}" for score in quality[:4])
        typer.echo(f"{result.method:<12}{scores}{result.seconds:10.1f}")


def _save(figure: Any, output: Path) -> None:
    rg.plot.save(figure, output)
    typer.echo(f"Saved {output}")
