"""The flags and the report that the scripts on layouts share."""

import argparse
from collections.abc import Sequence
from pathlib import Path

import rown_geoopt as rg

from .records import print_table


def new_parser(description: str | None, name: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--out", type=Path, default=Path(f"results/{name}.png"))
    parser.add_argument("--seed", type=int, default=0)
    return parser


def read_scene(path: str | Path, input_space: str | None = None) -> rg.plot.Scene:
    """A model, or points, which are taken to lie in the ball unless a space is given."""
    if Path(path).suffix == ".rown":
        return rg.plot.Scene.from_model(rg.embedding.load(path))
    points = rg.io.read_points(path)
    return rg.plot.Scene.from_points(points, input_space or points.space or "poincare")


def mixture_scene(seed: int) -> rg.plot.Scene:
    points, cluster = rg.datasets.hyperbolic_mixture(random_state=seed)
    means = ["origin", "0.1 e₁", "-0.2 e₂", "0.9 e₃", "-0.9 e₄"]
    return rg.plot.Scene(points, colorings={"mean": [means[i] for i in cluster]})


def report(
    scene: rg.plot.Scene,
    results: dict[str, rg.reduction.Result],
    path: Path,
    scale: str = "readable",
) -> None:
    """Print the scores of the named layouts, and draw them side by side."""
    records = [{"layout": name} | result.quality._asdict() for name, result in results.items()]
    print_table(records, ["layout"], rg.reduction.Quality._fields[:4])
    figure = rg.plot.comparison(scene, list(results.values()), titles=list(results), scale=scale)
    path.parent.mkdir(parents=True, exist_ok=True)
    rg.plot.save(figure, path)


def run_methods(
    scene: rg.plot.Scene, methods: Sequence[str], seed: int, scale: str = "readable"
) -> dict[str, rg.reduction.Result]:
    return {
        rg.reduction.METHODS[name]: rg.plot.lay_out(scene, name, scale=scale, random_state=seed)
        for name in methods
    }
