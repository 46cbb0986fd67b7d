"""The distributions as Pyro takes them, with the same names and arguments.

They need ``pip install ".[pyro]"``.
"""

from pyro.distributions.torch_distribution import TorchDistributionMixin

from . import mixture, normals, riemannian

__all__ = [
    "DiagonalWrappedNormal",
    "FullWrappedNormal",
    "IsotropicWrappedNormal",
    "Mixture",
    "RiemannianNormal",
    "RoWN",
    "RotatedWrappedNormal",
]


class IsotropicWrappedNormal(normals.IsotropicWrappedNormal, TorchDistributionMixin):
    _rotated = False


class DiagonalWrappedNormal(normals.DiagonalWrappedNormal, TorchDistributionMixin):
    _rotated = False


class RotatedWrappedNormal(normals.RotatedWrappedNormal, TorchDistributionMixin):
    _rotated = True


class FullWrappedNormal(normals.FullWrappedNormal, TorchDistributionMixin):
    pass


class RiemannianNormal(riemannian.RiemannianNormal, TorchDistributionMixin):
    pass


class Mixture(mixture.Mixture, TorchDistributionMixin):
    pass


RoWN = RotatedWrappedNormal
