"""Data to train on."""

from ._binary_tree import NoisyBinaryTree, noisy_binary_tree
from ._breakout import BreakoutFrames, breakout
from ._breakout_file import read_breakout
from ._mixture import hyperbolic_mixture
from ._random_hierarchy import random_hierarchy
from ._wordnet import wordnet
from ._wordnet_nltk import wordnet_from_nltk

__all__ = [
    "BreakoutFrames",
    "NoisyBinaryTree",
    "breakout",
    "hyperbolic_mixture",
    "noisy_binary_tree",
    "random_hierarchy",
    "read_breakout",
    "wordnet",
    "wordnet_from_nltk",
]
