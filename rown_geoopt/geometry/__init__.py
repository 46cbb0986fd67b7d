"""Accurate Lorentz maps, changes of model and the Fréchet mean."""

from .lorentz import Lorentz
from .mean import frechet_mean

__all__ = ["Lorentz", "frechet_mean"]
