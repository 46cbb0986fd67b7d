"""geoopt's `RiemannianAdam` with a fused step."""

from .adam import FusedRiemannianAdam

__all__ = ["FusedRiemannianAdam"]
