"""Equation 5 with the RoWN authors' optimiser, beside our two objectives, on a subtree.

They step with Adagrad on the means' tangent coordinates at the origin, and take scales through
softplus. This shows how much `objective="margin"` loses by using Riemannian Adam instead.
"""

import argparse
import itertools
from pathlib import Path

import torch
from torch.nn.functional import softplus

import rown_geoopt as rg

from .tools.records import Record, print_table, run_all

DIM = 10


def fit_by_adagrad(h: rg.Hierarchy, epochs: int, seed: int) -> rg.HierarchyEmbedding:
    torch.manual_seed(seed)
    manifold, batches = rg.Lorentz(), rg.embedding.PairBatches(h, random_state=seed)
    tangent = (0.01 * torch.randn(len(h), DIM + 1, dtype=torch.float64)).requires_grad_()
    raw_scale = (0.01 * torch.randn(len(h), DIM, dtype=torch.float64)).requires_grad_()
    optimizer = torch.optim.Adagrad([tangent, raw_scale])
    for epoch in range(epochs):
        optimizer.param_groups[0]["lr"] = 0.015 if epoch < epochs / 100 else 0.6
        for batch in batches:
            loc, scale = manifold.expmap0(tangent), softplus(raw_scale)
            z = rg.RoWN(loc[batch.nodes], scale[batch.nodes]).rsample()
            rows = torch.column_stack([batch.ancestors, batch.negatives])
            scores = rg.RoWN(loc[rows], scale[rows]).log_prob(z[:, None])
            scores = scores.masked_fill(rows < 0, -torch.inf)
            optimizer.zero_grad()
            rg.nn.margin_loss(rg.nn.Scores(scores[:, 0], batch.owners, scores[:, 1:])).backward()
            optimizer.step()
    model = rg.HierarchyEmbedding(DIM, epochs=1).fit(h)  # only to hold the result for scoring
    model.table_.loc.data.copy_(manifold.expmap0(tangent.data))
    model.table_.log_scale.data.copy_(softplus(raw_scale.data).log())
    return model


def run(method: str, root: str, epochs: int, seed: int) -> Record:
    h = rg.datasets.wordnet(root)
    if method == "adagrad":
        model = fit_by_adagrad(h, epochs, seed)
    else:
        model = rg.HierarchyEmbedding(DIM, objective=method, epochs=epochs, random_state=seed).fit(
            h
        )
    report = model.evaluate()
    return {"mean_rank": report.mean_rank, "map": report.mean_average_precision}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--root", default="animal.n.01")
    parser.add_argument("--epochs", type=int, default=300)
    parser.add_argument("--seeds", type=int, default=1, help="how many, from 0")
    parser.add_argument("--out", type=Path, default=Path("results/adagrad.json"))
    args = parser.parse_args()
    grid = itertools.product(range(args.seeds), ["adagrad", "margin", "ranking"])
    runs = ({"method": m, "root": args.root, "epochs": args.epochs, "seed": s} for s, m in grid)
    print_table(run_all(runs, run, args.out), ["method"], ["mean_rank", "map"])


if __name__ == "__main__":
    main()
