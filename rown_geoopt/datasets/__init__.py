"""Data to train on."""

from ._wordnet import wordnet, wordnet_from_nltk

__all__ = ["wordnet", "wordnet_from_nltk"]
