"""The force within a pair under Student's kernel and the Cauchy kernel, and the layouts."""

import numpy as np
from matplotlib.figure import Figure

import rown_geoopt as rg

from ..tools.layouts import mixture_scene, new_parser, report

KERNELS = {"Student-t (γ = 1)": 1.0, "Cauchy (γ = 0.1)": 0.1}


def force(given: np.ndarray, drawn: np.ndarray, gamma: float) -> np.ndarray:
    """(p - q)·2d/(d² + γ²), for a unit normal p and before p and q are normalised."""
    p, q = np.exp(-(given**2) / 2), gamma**2 / (drawn**2 + gamma**2)
    return (p - q) * 2 * drawn / (drawn**2 + gamma**2)


def draw_forces() -> Figure:
    figure = Figure(figsize=(9, 3.8), layout="constrained")
    given, drawn = np.meshgrid(np.linspace(0, 4, 200), np.linspace(0, 2, 400))
    for ax, (name, gamma) in zip(figure.subplots(1, 2), KERNELS.items(), strict=True):
        forces = force(given, drawn, gamma)
        mesh = ax.pcolormesh(given, drawn, forces, cmap="RdBu", vmin=-7, vmax=7, rasterized=True)
        ax.set(title=name, xlabel="distance in the input", ylabel="distance in the layout")
        print(f"{name}: the strongest repulsion is {-forces.min():.2f}")
    figure.colorbar(mesh, label="repulsion (red) and attraction (blue)")
    return figure


def main() -> None:
    args = new_parser(__doc__, "repulsion").parse_args()
    scene = mixture_scene(args.seed)
    results = {
        f"{name}, {term}": rg.plot.lay_out(
            scene, "cosne", scale=None, gamma=gamma, hierarchy_weight=weight, random_state=args.seed
        )
        for term, weight in (("KL alone", 0), ("with depth", "auto"))
        for name, gamma in KERNELS.items()
    }
    report(scene, results, args.out, scale="true")
    rg.plot.save(draw_forces(), args.out.with_stem(f"{args.out.stem}-forces"))


if __name__ == "__main__":
    main()
