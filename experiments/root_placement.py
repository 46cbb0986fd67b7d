"""Table 3 of the RoWN paper: where the root of the mammals ends up, from two starts.

As there, the embeddings are points, not distributions. The paper gives no loss for them; this is
that of Nickel and Kiela (2017), a softmax over distances, with non-ancestors as the negatives.
"""

import argparse
import itertools
from pathlib import Path

import geoopt
import numpy as np
import torch
from torch import Tensor

import rown_geoopt as rg

from .tools.records import Record, print_table, run_all

CENTRES = {"near zero": 0.0, "near one": 1.0}
MANIFOLD = rg.Lorentz(max_radius=12.0)


def distances(points: Tensor) -> Tensor:
    """All pairs, by one matrix product; within radius 12 that is exact enough to rank by."""
    cosh = points[:, :1] * points[:, 0] - points[:, 1:] @ points[:, 1:].T
    return cosh.clamp(min=1 + 1e-9).acosh()


def fit(h: rg.Hierarchy, dim: int, centre: float, seed: int, steps: int) -> Tensor:
    random = np.random.default_rng(seed)
    tangents = torch.from_numpy(centre + random.uniform(-0.001, 0.001, (len(h), dim + 1)))
    points = geoopt.ManifoldParameter(MANIFOLD.expmap0(tangents), MANIFOLD)
    optimizer = rg.optim.FusedRiemannianAdam([points], betas=(0.6, 0.99))
    nodes, ancestors = map(torch.from_numpy, (h.closure.owners, h.closure.values))
    related = torch.eye(len(h), dtype=torch.bool).index_put((nodes, ancestors), torch.tensor(True))
    for step in range(steps):
        warm_up, decay = min(1, 20 * (step + 1) / steps), 1 - step / steps
        optimizer.param_groups[0]["lr"] = 0.1 * warm_up * decay
        d = distances(points)
        rivals = d.neg().masked_fill(related, -torch.inf).logsumexp(1)
        optimizer.zero_grad()
        torch.nn.functional.softplus(rivals[nodes] + d[nodes, ancestors]).sum().backward()
        optimizer.step()
    return points.detach()


def run(start: str, dim: int, seed: int, steps: int) -> Record:
    h = rg.datasets.wordnet(root="mammal.n.01")
    points = fit(h, dim, CENTRES[start], seed, steps)
    ranks, precisions = [], []
    for node, d in enumerate(distances(points).numpy()):
        if len(ancestors := h.closure.row(node)):
            others = np.sort(np.delete(d, [node, *ancestors]))
            ahead = np.searchsorted(others, np.sort(d[ancestors]), side="right")
            found = 1 + np.arange(len(ancestors))
            ranks.extend(1 + ahead)
            precisions.append(np.mean(found / (found + ahead)))
    root_norm = MANIFOLD.to_poincare(points[h.index("mammal.n.01")]).norm().item()
    return {"mean_rank": np.mean(ranks), "map": np.mean(precisions), "root_norm": root_norm}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dims", nargs="+", type=int, default=[2, 5, 10, 20])
    parser.add_argument("--seeds", type=int, default=2, help="how many, from 0")
    parser.add_argument("--steps", type=int, default=300)
    parser.add_argument("--out", type=Path, default=Path("results/root_placement.json"))
    args = parser.parse_args()
    grid = itertools.product(range(args.seeds), args.dims, CENTRES)
    runs = ({"start": s, "dim": dim, "seed": seed, "steps": args.steps} for seed, dim, s in grid)
    print_table(run_all(runs, run, args.out), ["dim", "start"], ["mean_rank", "map", "root_norm"])


if __name__ == "__main__":
    main()
