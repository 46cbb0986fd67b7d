"""Fit mixtures of wrapped normals to points, in the manner of scikit-learn."""

from .estimator import HyperbolicMixture

__all__ = ["HyperbolicMixture"]
