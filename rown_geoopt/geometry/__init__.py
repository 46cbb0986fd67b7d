"""Accurate Lorentz maps, changes of model and the Fréchet mean."""

from .lorentz import LearnedLorentz, Lorentz
from .mean import frechet_mean

__all__ = ["LearnedLorentz", "Lorentz", "frechet_mean"]
