"""Fit a model, and score how well it reconstructs its hierarchy."""

import torch
from scipy.stats import spearmanr
from sklearn.base import clone

import rown_geoopt as rg

from .records import Record
from .resources import timed

COLUMNS = ["mean_rank", "map", "start_map", "radius_spearman", "fit_seconds", "score_seconds"]
UNTRAINED = {"epochs": 1, "learning_rate": 1e-12}  # so that the start is what is scored


def measure(hierarchy: rg.Hierarchy, model: rg.HierarchyEmbedding, every: int = 1) -> Record:
    """Fit the model, and score every node, or one in ``every``; and its start, on about 2,000."""
    start = clone(model).set_params(**UNTRAINED).fit(hierarchy)
    some = hierarchy.names[:: 1 + len(hierarchy) // 2000]
    _, fit_seconds = timed(model.fit, hierarchy)
    report, score_seconds = timed(model.evaluate, hierarchy.names[::every])
    means = model.loc_.detach()
    radius = means.norm(dim=-1) if model.family == "euclidean" else rg.Lorentz().dist0(means)
    return {
        "mean_rank": report.mean_rank,
        "map": report.mean_average_precision,
        "start_map": start.evaluate(some).mean_average_precision,
        "n_nodes_scored": report.n_nodes_scored,
        "radius_spearman": float(spearmanr(radius, hierarchy.n_ancestors).statistic),
        "root_radius": radius[torch.from_numpy(hierarchy.depth == 0)].mean().item(),
        "fit_seconds": fit_seconds,
        "score_seconds": score_seconds,
    }
