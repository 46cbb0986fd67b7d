"""Fit, score, query and store hierarchy embeddings."""

from .batches import NodeBatches, PairBatches
from .evaluation import Evaluation
from .model import HierarchyEmbedding
from .training import Epoch

__all__ = ["Epoch", "Evaluation", "HierarchyEmbedding", "NodeBatches", "PairBatches"]
