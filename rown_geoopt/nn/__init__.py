"""Parts for your own models and training loops."""

from .heads import DistributionHead, LogMap
from .losses import Batch, Scores, margin_loss, ranking_loss
from .table import DistributionEmbedding
from .vae import VAE
from .vae.guard import DivergenceGuard
from .vae.training import train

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
