"""Cluster hyperbolic embeddings, and compare the families by held-out likelihood.

Every mixture gets as many components as a budget of parameters allows. The baselines work on the
tangent vectors at the origin, and their densities are carried back to the ball.
"""

import argparse
import functools
import itertools
import time
from pathlib import Path
from typing import Any

import geoopt
import numpy as np
import torch
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_mutual_info_score
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import KFold

import rown_geoopt as rg

from .tools.records import Record, print_table, run_all

FAMILIES = ["rown", "diagonal", "isotropic", "full"]
GAUSSIANS = {"tangent-diagonal": "diag", "tangent-full": "full"}
METHODS = [*FAMILIES, *GAUSSIANS, "k-means"]
ORDERS = ["carnivore.n.01", "ungulate.n.01", "primate.n.02", "rodent.n.01"]
ORDERS += ["aquatic_mammal.n.01", "metatherian.n.01", "bat.n.01", "lagomorph.n.01"]


@functools.cache
def load(file: str) -> tuple[np.ndarray, np.ndarray]:
    """Points of the unit ball, and their labels or else their orders of mammals; -1 for none."""
    points, names, labels = rg.io.read_points(file)[:3]
    if labels is not None:
        return points.astype(float), np.unique(labels, return_inverse=True)[1]
    mammals = rg.datasets.wordnet("mammal.n.01")
    order = {name: i for i, top in enumerate(ORDERS) for name in mammals.subtree(top)}
    classes = [order.get(name, -1) for name in names or [""] * len(points)]
    return points.astype(float), np.array(classes)


def n_components(method: str, dim: int, budget: int) -> int:
    """Each has a weight, a mean and a covariance. k-means gets as many as RoWN."""
    covariance = 1 if method == "isotropic" else dim * (dim + 1) // 2 if "full" in method else dim
    return max(1, budget // (1 + dim + covariance))


def tangents(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The vectors from the origin, and the log-determinant of the map from those to the points."""
    unit = geoopt.PoincareBall(torch.tensor(1.0, dtype=torch.float64))
    ball = rg.RoWN(torch.zeros(points.shape[1]), 1.0, manifold=unit).support
    exp, x = torch.distributions.biject_to(ball), torch.from_numpy(points)
    return exp.inv(x).numpy(), exp.log_abs_det_jacobian(exp.inv(x), x).numpy()


def estimator(method: str, count: int, seed: int) -> Any:
    if method in FAMILIES:
        return rg.HyperbolicMixture(count, method, random_state=seed)
    if method in GAUSSIANS:
        return GaussianMixture(count, covariance_type=GAUSSIANS[method], random_state=seed)
    return KMeans(count, random_state=seed)


def run(file: str, method: str, budget: int, folds: int, fold: int) -> Record:
    points, classes = load(file)
    train, test = list(KFold(folds, shuffle=True, random_state=0).split(points))[fold]
    x, log_determinant = (points, np.zeros(len(points))) if method in FAMILIES else tangents(points)
    count, start = n_components(method, points.shape[1], budget), time.process_time()
    model = estimator(method, count, fold).fit(x[train])
    record = {"components": count, "cpu_seconds": time.process_time() - start}
    if method != "k-means":
        record["log_likelihood"] = float(model.score(x[test]) - log_determinant[test].mean())
    if len(known := test[classes[test] >= 0]):
        record["ami"] = adjusted_mutual_info_score(classes[known], model.predict(x[known]))
    return record


def _split(record: Record) -> tuple[str, int, int]:
    return record["file"], record["budget"], record["fold"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", help="of points of the unit ball")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--budgets", nargs="+", type=int, default=[264], help="of parameters")
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--out", type=Path, default=Path("results/mixtures.json"))
    args = parser.parse_args()
    keys = "file", "budget", "method", "fold"
    grid = itertools.product(args.files, args.budgets, args.methods, range(args.folds))
    runs = (dict(zip(keys, values, strict=True)) | {"folds": args.folds} for values in grid)
    records = run_all(runs, run, args.out)
    diagonal = {_split(r): r["log_likelihood"] for r in records if r["method"] == "diagonal"}
    for record in records:  # paired, since the folds differ more than the methods
        if "log_likelihood" in record and _split(record) in diagonal:
            record["over_diagonal"] = record["log_likelihood"] - diagonal[_split(record)]
    for column in "log_likelihood", "over_diagonal", "ami", "cpu_seconds":
        print()
        print_table([r for r in records if column in r], [*keys[:3], "components"], [column])


if __name__ == "__main__":
    main()
