"""Parts for your own models and training loops."""

from .losses import Batch, Scores, margin_loss, ranking_loss
from .table import DistributionEmbedding

__all__ = ["Batch", "DistributionEmbedding", "Scores", "margin_loss", "ranking_loss"]
