"""The distributions as Pyro takes them, with the same names and arguments.

They need ``pip install ".[pyro]"``.
"""

from typing import Any

from pyro.distributions.torch_distribution import TorchDistributionMixin

from . import mixture, normals, poincare, riemannian

__all__ = [
    "DiagonalWrappedNormal",
    "FullWrappedNormal",
    "IsotropicWrappedNormal",
    "Mixture",
    "RiemannianNormal",
    "RoWN",
    "RotatedWrappedNormal",
]


class _PoincareView(poincare.PoincareView, TorchDistributionMixin):
    pass


class _Viewed:
    """Keeps the view in the ball a distribution of Pyro's."""

    def to_poincare(self: Any) -> Any:
        return self if self._chart.is_ball else _PoincareView(self)


class IsotropicWrappedNormal(_Viewed, normals.IsotropicWrappedNormal, TorchDistributionMixin):
    _rotated = False


class DiagonalWrappedNormal(_Viewed, normals.DiagonalWrappedNormal, TorchDistributionMixin):
    _rotated = False


class RotatedWrappedNormal(_Viewed, normals.RotatedWrappedNormal, TorchDistributionMixin):
    _rotated = True


class FullWrappedNormal(_Viewed, normals.FullWrappedNormal, TorchDistributionMixin):
    pass


class RiemannianNormal(_Viewed, riemannian.RiemannianNormal, TorchDistributionMixin):
    pass


class Mixture(mixture.Mixture, TorchDistributionMixin):
    pass


RoWN = RotatedWrappedNormal
