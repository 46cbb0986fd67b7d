"""Whether layouts keep a branching trajectory whole, and how long they take on many cells."""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sklearn.decomposition import PCA

import rown_geoopt as rg

from ..tools.layouts import read_scene
from ..tools.records import Record, print_table, run_all
from ..tools.resources import timed

METHODS: dict[str, dict[str, Any]] = {
    "flat": {"method": "cosne"},  # the still picture, with diffusion
    "hyperbolic": {"method": "cosne", "scale": None},
    "gaussian": {"method": "cosne", "affinity": "gaussian"},
    "no-root": {"method": "cosne"},
    "tsne": {"method": "tsne"},
    "umap": {"method": "umap"},
    "pca": {"method": "pca"},
}


def branching_cells(size: int, dim: int = 50, seed: int = 0) -> np.ndarray:
    """Noisy points along a binary tree of 15 straight branches. The first is the root."""
    random = np.random.default_rng(seed)
    steps, starts = random.standard_normal((15, dim)), np.zeros((15, dim))
    for branch in range(1, 15):
        starts[branch] = starts[(branch - 1) // 2] + steps[(branch - 1) // 2]
    branches, times = random.integers(15, size=size), random.random((size, 1))
    branches[0] = times[0] = 0
    return starts[branches] + times * steps[branches] + random.normal(0, 0.05, (size, dim))


def measure(file: str, root: str, components: int | None, method: str, seed: int) -> Record:
    scene = read_scene(file, "euclidean")
    X = PCA(components, random_state=0).fit_transform(scene.points) if components else scene.points
    scene = rg.plot.Scene(X, "euclidean", root=None if method == "no-root" else scene.find(root))
    return rg.plot.lay_out(scene, **METHODS[method], random_state=seed).quality._asdict()


def time_against_umap(size: int) -> None:
    """umap-learn has its defaults and no seed, so that it may use all cores."""
    from umap import UMAP

    ours = rg.COSNE(input_space="euclidean", affinity="diffusion", root=0, random_state=0)
    X, seconds = branching_cells(size), []
    for reducer, space in (ours, "poincare"), (UMAP(), "euclidean"):
        reducer.fit(X[:5000])  # compile
        layout, taken = timed(reducer.fit_transform, X)
        scores = rg.reduction.quality(
            X, layout, input_space="euclidean", output_space=space, root=0
        )
        seconds.append(taken)
        print(
            f"{type(reducer).__name__}: {taken:.1f} s, Qlocal {scores.q_local:.3f}, "
            f"Qglobal {scores.q_global:.3f}, {scores.tears} tears"
        )
    print(f"{size:,} cells, {torch.get_num_threads()} threads: {seconds[0] / seconds[1]:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", help="of features; without one, time made-up cells")
    parser.add_argument("--root", default="0", help="a name, a label or a row")
    parser.add_argument("--components", type=int, help="reduce to so many by PCA first")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--cells", type=int, default=50_000, help="how many to time")
    parser.add_argument("--out", type=Path, default=Path("results/trajectories.json"))
    args = parser.parse_args()
    if args.file is None:
        time_against_umap(args.cells)
        return
    shared = {"file": args.file, "root": args.root, "components": args.components}
    runs = (shared | {"method": m, "seed": s} for m in args.methods for s in range(args.seeds))
    columns = ["q_local", "q_global", "tears", "recall"]
    print_table(run_all(runs, measure, args.out), ["method"], columns)


if __name__ == "__main__":
    main()
