"""Parts for your own models and training loops."""

from .guard import DivergenceGuard
from .heads import DistributionHead, LogMap
from .losses import Batch, Scores, margin_loss, ranking_loss
from .table import DistributionEmbedding
from .training import train
from .vae import VAE

__all__ = [
    "VAE",
    "Batch",
    "DistributionEmbedding",
    "DistributionHead",
    "DivergenceGuard",
    "LogMap",
    "Scores",
    "margin_loss",
    "ranking_loss",
    "train",
]
