"""Data to train on."""

from ._mixture import hyperbolic_mixture
from ._wordnet import wordnet, wordnet_from_nltk

__all__ = ["hyperbolic_mixture", "wordnet", "wordnet_from_nltk"]
