"""Time the default fit, its scoring and the optimiser's step against their peers, in one run."""

import argparse
import resource
import sys
import time
import timeit

import geoopt
import torch

import rown_geoopt as rg

from .wordnet import measure


def peak_gigabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def gensim_epoch_seconds(h: rg.Hierarchy) -> float:
    """One epoch of `PoincareModel` on the closure, at its defaults; it runs on one thread only."""
    from gensim.models.poincare import PoincareModel

    pairs = [(name, ancestor) for name in h for ancestor in h.ancestors(name)]
    model = PoincareModel(pairs, size=10, burn_in=0, seed=0)
    started = time.perf_counter()
    model.train(epochs=1)
    return time.perf_counter() - started


def step_seconds(optimizer_class: type[torch.optim.Optimizer], n_rows: int) -> float:
    """The best of ten dense steps, on geoopt's own manifold."""
    manifold = geoopt.Lorentz(torch.tensor(1.0, dtype=torch.float64))
    points = geoopt.ManifoldParameter(manifold.projx(torch.randn(n_rows, 11).double()), manifold)
    points.grad = torch.randn_like(points)
    return min(timeit.repeat(optimizer_class([points]).step, number=1, repeat=10))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--root", help="use only this subtree")
    h = rg.datasets.wordnet(parser.parse_args().root)
    tiny = rg.Hierarchy.from_edges([("a", "c"), ("b", "c")])
    rg.HierarchyEmbedding(epochs=1).fit(tiny).evaluate()  # compile, or load, before timing

    ours = measure(h, rg.HierarchyEmbedding(random_state=0))
    memory = peak_gigabytes()
    fit, score, gensim = ours["fit_seconds"], ours["score_seconds"], gensim_epoch_seconds(h)
    fused = step_seconds(rg.optim.FusedRiemannianAdam, len(h))
    stock = step_seconds(geoopt.optim.RiemannianAdam, len(h))
    print(f"{h}, {torch.get_num_threads()} threads")
    print(f"mean rank {ours['mean_rank']:.3f}, mAP {ours['map']:.4f}, peak memory {memory:.2f} GB")
    print(f"fit / one gensim epoch:   {fit:.1f} s / {gensim:.1f} s = {fit / gensim:.2f}")
    print(f"scoring / fit:            {score:.1f} s / {fit:.1f} s = {score / fit:.2f}")
    print(f"fused / geoopt Adam step: {fused:.4f} s / {stock:.4f} s = {fused / stock:.2f}")


if __name__ == "__main__":
    main()
