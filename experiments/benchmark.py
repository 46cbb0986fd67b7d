"""Time the fit, the optimiser, CO-SNE, RoWN and the start-up against their peers, in one run."""

import argparse
import timeit

import geoopt
import torch

import rown_geoopt as rg

from . import distribution_benchmark, start_up
from .tools.peers import against_opentsne, gensim_epoch_seconds, print_row
from .tools.reconstruction import measure
from .tools.resources import peak_gigabytes, timed

SHORT_EPOCHS = 10


def step_seconds(optimizer_class: type[torch.optim.Optimizer], n_rows: int) -> float:
    """The best of ten dense steps, on geoopt's own manifold."""
    manifold = geoopt.Lorentz(torch.tensor(1.0, dtype=torch.float64))
    points = geoopt.ManifoldParameter(manifold.projx(torch.randn(n_rows, 11).double()), manifold)
    points.grad = torch.randn_like(points)
    return min(timeit.repeat(optimizer_class([points]).step, number=1, repeat=10))


def print_ratio(name: str, ours: float, peer: float) -> None:
    print(f"{name}: {ours:.3g} s / {peer:.3g} s = {ours / peer:.2f}", flush=True)


def default_fit_seconds(h: rg.Hierarchy, n_threads: int) -> float:
    before = torch.get_num_threads()
    torch.set_num_threads(n_threads)
    _, seconds = timed(rg.HierarchyEmbedding(random_state=0).fit, h)
    torch.set_num_threads(before)
    return seconds


def time_threads(h: rg.Hierarchy) -> float:
    """The default fit on two threads and on one, each the better of two. Return gensim's time."""
    pairs = [(name, above) for name in h for above in h.ancestors(name)]
    rounds = [[default_fit_seconds(h, n_threads) for n_threads in (2, 1)] for _ in range(2)]
    two, one = map(min, *rounds)
    print(f"peak memory of the fits: {peak_gigabytes():.2f} GB")
    gensim = gensim_epoch_seconds(pairs)
    print_ratio("the default fit on two threads / one gensim epoch", two, gensim)
    print_ratio("the default fit on one thread / one gensim epoch", one, gensim)
    print_ratio("the default fit on one thread / on two", one, two)
    return gensim


def score_fits(h: rg.Hierarchy, gensim: float) -> rg.HierarchyEmbedding:
    """Return the model of the default fit."""
    epochs = {"default": None, f"{SHORT_EPOCHS}-epoch": SHORT_EPOCHS}
    models = {name: rg.HierarchyEmbedding(epochs=n, random_state=0) for name, n in epochs.items()}
    for name, model in models.items():
        ours = measure(h, model)
        print(f"{name} fit: mean rank {ours['mean_rank']:.3f}, mAP {ours['map']:.4f}")
        print_ratio("  the fit / one gensim epoch", ours["fit_seconds"], gensim)
        print_ratio("  scoring all nodes / the fit", ours["score_seconds"], ours["fit_seconds"])
    return models["default"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--root", help="use only this subtree")
    parser.add_argument("--fit-only", action="store_true", help="stop after the fit's three ratios")
    args = parser.parse_args()
    h = rg.datasets.wordnet(args.root)
    small = rg.HierarchyEmbedding(epochs=1).fit(rg.datasets.random_hierarchy(600, 0))  # compile
    print(f"{h}, {torch.get_num_threads()} threads")
    gensim = time_threads(h)
    if args.fit_only:
        return
    small.evaluate()  # compile, or load, before timing
    rg.COSNE(input_space="lorentz", max_iter=5).fit(small.loc_)
    model = score_fits(h, gensim)
    optimizers = rg.optim.FusedRiemannianAdam, geoopt.optim.RiemannianAdam
    print_ratio("fused / geoopt's Adam step", *(step_seconds(kind, len(h)) for kind in optimizers))
    print_row(len(h), *against_opentsne(model))
    distribution_benchmark.main()
    start_up.main([])


if __name__ == "__main__":
    main()
