"""The gradient of the whole loss from the two forces: the twin of `LayoutLoss.gradient`."""

import math
from typing import NamedTuple

from ....._arrays import Array
from ....._kernels.jit import inline, kernel


class Weights(NamedTuple):
    attraction: float
    repulsion: float
    hierarchy: float
    scale: float
    """Of the wanted radii."""
    by_norm: bool
    """Whether the hierarchy term compares norms in the ball, not radii."""


@inline
def _outward(radius: float, wanted: float, by_norm: bool) -> float:
    """The derivative of the squared residual by the radius."""
    if not by_norm:
        return 2 * (radius - wanted)
    norm = math.tanh(radius / 2)
    return 2 * (norm**2 - math.tanh(wanted / 2) ** 2) * norm / math.cosh(radius / 2) ** 2


@kernel
def combine(
    x: Array,
    y: Array,
    radii: Array,
    wanted: Array,
    attraction: Array,
    repulsion: Array,
    weights: Weights,
    out: Array,
) -> None:
    """Set the spatial columns of ``out``, for points with the spatial coordinates x and y."""
    for i in range(len(out)):
        square = x[i] * x[i] + y[i] * y[i]
        outward = _outward(radii[i], weights.scale * wanted[i], weights.by_norm)
        outward *= weights.hierarchy / max(math.sqrt(square), 1e-150)
        u = weights.attraction * attraction[i, 1] + weights.repulsion * repulsion[i, 1]
        v = weights.attraction * attraction[i, 2] + weights.repulsion * repulsion[i, 2]
        u, v, time = u + outward * x[i], v + outward * y[i], math.sqrt(1 + square)
        along = (x[i] * u + y[i] * v) / (time * (time + 1))
        out[i, 1], out[i, 2] = u - along * x[i], v - along * y[i]
