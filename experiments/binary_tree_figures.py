"""Figures 2, 3, 4 and 6 of the RoWN paper, from VAEs with two latent dimensions."""

import argparse
import functools
from pathlib import Path

import numpy as np
import torch
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse

import rown_geoopt as rg

from .vae.runs import count, set_up_torch
from .vae.tree import fit, settings, tree_of

Tree = rg.datasets.NoisyBinaryTree
MANIFOLD = rg.Lorentz()
TITLES = {"diagonal": "Diagonal", "full": "Full", "rown": "RoWN"}
NOISE = "noise θ"


def panels(n_rows: int, n_columns: int, size: float = 3.4) -> tuple[Figure, np.ndarray]:
    figure = Figure(figsize=(size * n_columns + 0.6, size * n_rows + 0.3), layout="compressed")
    return figure, figure.subplots(n_rows, n_columns, squeeze=False)


def edges_of(tree: Tree) -> np.ndarray:
    children = np.arange(1, len(tree.test))
    return np.column_stack([children, (children - 1) // 2])


def posterior(vae: rg.nn.VAE, x: np.ndarray) -> torch.distributions.Distribution:
    return vae.encode(torch.from_numpy(x))


def principal_axes() -> Figure:
    """Figure 2: one covariance in the plane, and wrapped at three means."""
    figure, [[flat, *disks]] = panels(1, 3)
    scale = torch.tensor([0.45, 0.15])
    for mass in (0.5, 0.9):
        width, height = (2 * np.sqrt(-2 * np.log(1 - mass)) * scale).tolist()
        flat.add_patch(Ellipse((0, 0), width, height, facecolor=("C0", 0.1), edgecolor="C0"))
    flat.plot([-width / 2, width / 2], [0, 0], [0, 0], [-height / 2, height / 2], c="C0", lw=0.6)
    flat.set(aspect="equal", xlim=(-1.2, 1.2), ylim=(-1.2, 1.2), title="The normal in the plane")
    angles = torch.deg2rad(torch.tensor([45.0, 165.0, 285.0]))
    means = MANIFOLD.from_poincare(0.55 * torch.column_stack([angles.cos(), angles.sin()]))
    for ax, family in zip(disks, ("diagonal", "rown"), strict=True):
        rg.plot.densities(rg.distributions.FAMILIES[family].build(means, scale), ax=ax)
        ax.set_title(TITLES[family])
    return figure


def draw_copies(ax: Axes, points: torch.Tensor, tree: Tree, legend: bool) -> None:
    ball = MANIFOLD.to_poincare(points)
    rg.plot.disk(ball, colors=tree.angle, scale="true", legend=legend and NOISE, ax=ax)


def draw_nodes(ax: Axes, vae: rg.nn.VAE, tree: Tree) -> None:
    """The clean nodes in red, joined by the tree's edges."""
    nodes = MANIFOLD.to_poincare(posterior(vae, tree.test).mean).numpy()
    ax.plot(*nodes[edges_of(tree)].T, color="black", linewidth=0.7, zorder=4)
    ax.scatter(*nodes.T, color="red", s=14, zorder=5)


def local_variation(vaes: dict[str, rg.nn.VAE], tree: Tree) -> Figure:
    """Figure 3: samples and means of the noisy copies' posteriors, for three covariances."""
    figure, axes = panels(2, len(vaes))
    for (top, bottom), (family, vae) in zip(axes.T, vaes.items(), strict=True):
        q = posterior(vae, tree.train)
        for ax, points, kind in ((top, q.sample(), "samples"), (bottom, q.mean, "means")):
            draw_copies(ax, points, tree, legend=ax is axes[-1, -1])
            draw_nodes(ax, vae, tree)
            ax.set(title=f"{TITLES[family]}: {kind}", xlabel="")
    return figure


def data_and_embedding(vae: rg.nn.VAE, tree: Tree) -> Figure:
    """Figure 4: what the noise does to the root's two children, and the tree that RoWN learns."""
    figure, [[data, disk]] = panels(1, 2, 4.0)
    near_root = tree.depth[tree.node] <= 1
    data.scatter(*((tree.train[near_root, 1:3] + 1) / 2).T, c=tree.angle[near_root], s=12)
    for path in (tree.test[:3, :3] > 0).astype(int):
        data.plot([0, path[1]], [0, path[2]], "o-", color="black", mfc="red", mec="red", lw=0.7)
        data.annotate("".join(map(str, path)), path[1:], (4, 6), textcoords="offset points")
    data.set(aspect="equal", xlabel="entry 1", ylabel="entry 2", title="The root and its children")
    data.margins(0.2)
    draw_copies(disk, posterior(vae, tree.train).mean, tree, legend=True)
    draw_nodes(disk, vae, tree)
    disk.set_title("RoWN's means")
    return figure


def learned_rotation(vae: rg.nn.VAE, tree: Tree) -> Figure:
    """Figure 6: the learned axis at each node, as a segment."""
    figure, [[ax]] = panels(1, 1, 5.0)
    q = posterior(vae, tree.test)
    nodes = MANIFOLD.to_poincare(q.mean).numpy()
    levels = [f"depth {depth}" for depth in tree.depth]
    rg.plot.disk(nodes, colors=levels, edges=edges_of(tree), scale="true", ax=ax)
    half = 0.06 * torch.nn.functional.normalize(q.axis, dim=-1).numpy()  # the ball keeps angles
    ax.plot(*np.stack([nodes - half, nodes + half], 1).T, color="black", linewidth=1.2, zorder=2)
    ax.set_title("Learnable Rotation 1")
    return figure


def trained(depth: int, family: str, args: argparse.Namespace) -> tuple[rg.nn.VAE, Tree]:
    run = settings(depth, family, seed=args.seed, epochs=args.epochs) | {"dim": 2}
    return fit([run], args.out, compiled=False)[0].requires_grad_(False), tree_of(run)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--figures", nargs="+", type=int, choices=[2, 3, 4, 6], default=[2, 3, 4, 6]
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--epochs", type=count, default=1000)
    parser.add_argument("--out", type=Path, default=Path("results"), help="a folder")
    args = parser.parse_args()
    set_up_torch()
    args.out.mkdir(parents=True, exist_ok=True)
    model = functools.cache(lambda depth, family: trained(depth, family, args))
    drawings = {
        2: principal_axes,
        3: lambda: local_variation(
            {name: model(3, name)[0] for name in TITLES}, model(3, "rown")[1]
        ),
        4: lambda: data_and_embedding(*model(3, "rown")),
        6: lambda: learned_rotation(*model(4, "rotation1")),
    }
    for number in args.figures:
        rg.plot.save(drawings[number](), args.out / f"rown-figure-{number}.png", dpi=90)


if __name__ == "__main__":
    main()
