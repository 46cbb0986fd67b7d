"""Hyperbolic data in two or three dimensions: CO-SNE, HoroPCA, baselines and quality scores."""

from .baselines import PCA, TSNE, UMAP
from .cosne import COSNE, HTSNE
from .descent import Iteration
from .horopca import HoroPCA
from .methods import METHODS, Result, make_reducer, run
from .scores import Quality, quality
from .spaces import guess_space

__all__ = [
    "COSNE",
    "HTSNE",
    "METHODS",
    "PCA",
    "TSNE",
    "UMAP",
    "HoroPCA",
    "Iteration",
    "Quality",
    "Result",
    "guess_space",
    "make_reducer",
    "quality",
    "run",
]
