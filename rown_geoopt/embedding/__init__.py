"""Fit, score, query and store embeddings of hierarchies and graphs."""

import sys

from .loading import load
from .model import HierarchyEmbedding
from .network import GraphEmbedding
from .releases import Changes
from .scoring import links, reconstruction
from .scoring.links import LinkPrediction, LinkSplit
from .scoring.reconstruction import Evaluation
from .training import Epoch, batches
from .training.batches import NodeBatches, PairBatches

__all__ = [
    "Changes",
    "Epoch",
    "Evaluation",
    "GraphEmbedding",
    "HierarchyEmbedding",
    "LinkPrediction",
    "LinkSplit",
    "NodeBatches",
    "PairBatches",
    "load",
]

# The modules under which earlier releases offered, and pickled, these classes.
for _old, _new in {"batches": batches, "evaluation": reconstruction, "links": links}.items():
    sys.modules[f"{__name__}.{_old}"] = _new
