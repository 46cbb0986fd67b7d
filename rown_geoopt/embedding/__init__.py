"""Fit, score, query and store hierarchy embeddings."""

from .batches import NodeBatches, PairBatches
from .evaluation import Evaluation
from .links import LinkPrediction, LinkSplit
from .model import HierarchyEmbedding
from .training import Epoch

__all__ = [
    "Epoch",
    "Evaluation",
    "HierarchyEmbedding",
    "LinkPrediction",
    "LinkSplit",
    "NodeBatches",
    "PairBatches",
]
