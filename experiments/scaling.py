"""Embed, score and lay out random taxonomies of growing size, and draw how the cost grows."""

import argparse
import math
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

import rown_geoopt as rg

from .tools.records import Record, print_table, run_all
from .tools.resources import in_new_process, peak_gigabytes, timed

if TYPE_CHECKING:
    from matplotlib.axes import Axes

SIZES = [10_000, 30_000, 100_000, 300_000, 1_000_000]
N_SCORED = 10_000
LAWS = {"fit": "closure pairs", "layout": "n·log n"}
"""What each stage's cost is held against."""


def embed(n_nodes: int, seed: int, path: Path) -> Record:
    """The peak memory is that of making the hierarchy, the fit, the scoring and the saving."""
    rg.HierarchyEmbedding(epochs=1).fit(rg.datasets.random_hierarchy(20, 0)).evaluate()
    idle, h = peak_gigabytes(), rg.datasets.random_hierarchy(n_nodes, seed)
    model, fit_seconds = timed(rg.HierarchyEmbedding(random_state=seed).fit, h)
    chosen = np.random.default_rng(seed).permutation(np.flatnonzero(h.n_ancestors))[:N_SCORED]
    report, score_seconds = timed(model.evaluate, chosen.tolist())
    model.save(path)
    return {
        "depth": int(h.depth.max()),
        "closure pairs": int(h.n_ancestors.sum()),
        "mean_rank": report.mean_rank,
        "map": report.mean_average_precision,
        "score_seconds": score_seconds,
        **_costs("fit", fit_seconds, idle),
    }


def lay_out(path: Path, seed: int) -> Record:
    """The peak memory is that of loading the model, its layout and the layout's scores."""
    rg.COSNE(max_iter=5).fit(rg.datasets.hyperbolic_mixture(120, random_state=0)[0])
    idle, scene = peak_gigabytes(), rg.plot.Scene.from_model(rg.embedding.load(path))
    result = rg.plot.lay_out(scene, "cosne", scale=None, random_state=seed)
    return {
        "n·log n": len(scene) * math.log(len(scene)),
        "recall": result.quality.recall,
        "radius_correlation": result.quality.radius_correlation,
        **_costs("layout", result.seconds, idle),
    }


def _costs(stage: str, seconds: float, idle: float) -> Record:
    peak = peak_gigabytes()
    return {f"{stage}_seconds": seconds, f"{stage}_gb": peak, f"{stage}_added_gb": peak - idle}


def measure(n_nodes: int, seed: int) -> Record:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model")
        record = in_new_process(embed, n_nodes, seed, path)
        return record | in_new_process(lay_out, path, seed)


def growth(records: list[Record]) -> list[Record]:
    """For each tenfold step in size: how much faster than its law each cost grows."""
    by_size = {record["n_nodes"]: record for record in records}
    steps = [(small, by_size[10 * n]) for n, small in by_size.items() if 10 * n in by_size]
    return [
        {"stage": stage, "from": small["n_nodes"], "law": large[law] / small[law]}
        | {
            cost: large[f"{stage}_{cost}"] / small[f"{stage}_{cost}"] * small[law] / large[law]
            for cost in ("seconds", "gb", "added_gb")
            if small[f"{stage}_{cost}"]
        }
        for stage, law in LAWS.items()
        for small, large in steps
    ]


def draw(records: list[Record], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.8), layout="constrained")
    time, memory = figure.subplots(1, 2)
    _draw_cost(time, records, "seconds", "Seconds")
    _draw_cost(memory, records, "added_gb", "Peak memory above an idle process, GB")
    time.legend(frameon=False)
    rg.plot.save(figure, path)


def _draw_cost(ax: "Axes", records: list[Record], cost: str, title: str) -> None:
    """Each law is drawn through the point of the middle size."""
    columns = {key: np.array([record[key] for record in records]) for key in records[0]}
    sizes, middle = columns["n_nodes"], len(records) // 2
    for (stage, law), color in zip(LAWS.items(), ("C0", "C1"), strict=True):
        values = columns[f"{stage}_{cost}"]
        ax.plot(sizes, values, "o-", color=color, label=stage)
        guide = columns[law] * values[middle] / columns[law][middle]
        ax.plot(sizes, guide, ":", color=color, label=f"∝ {law}")
    ax.set(xscale="log", yscale="log", xlabel="nodes", title=title)
    ax.spines[["top", "right"]].set_visible(False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", nargs="+", type=int, default=SIZES)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("results/scaling.json"))
    args = parser.parse_args()
    measure(1000, args.seed)  # compiling would count towards the memory of an idle process
    runs = ({"n_nodes": size, "seed": args.seed} for size in sorted(args.sizes))
    records = run_all(runs, measure, args.out)
    print_table(records, ["n_nodes"], [key for key in records[0] if key not in ("n_nodes", "seed")])
    if steps := growth(records):
        print_table(steps, ["stage", "from"], ["law", "seconds", "gb", "added_gb"])
    draw(records, args.out.with_suffix(".png"))


if __name__ == "__main__":
    main()
