"""The maps that make a wrapped normal, on lanes, each beside its derivative.

A ``*_backward`` function takes ``d``, the derivative of the loss by the map's output, and turns it
in place into that by the map's input. The mean's share is added to ``d_mean``.
"""

from ..._kernels.elementary import dot
from ..._kernels.jit import inline
from ..._kernels.lanes import Lanes, Tile, fill, sqrt
from .nodes import Node


@inline
def recenter(node: Node, z: Tile, out: Tile) -> None:
    """Where ``z`` lands when the mean is moved to the origin.

    The relative error is about eps·cosh²(radius), or 1e-6 at the radius where training stops.
    """
    m = node.mean
    by_mean, by_sum = fill(0.0), fill(0.0)
    for i in range(len(m)):
        out[i] = z[i] - m[i]
        by_mean += out[i] * m[i]
        by_sum += out[i] * (z[i] + m[i])
    if node.hyperbolic:
        along = by_mean / (1.0 + node.time) - by_sum / (sqrt(1.0 + dot(z, z)) + node.time)
        for i in range(len(m)):
            out[i] += along * m[i]


@inline
def _boost_factor(node: Node, x: Tile, x0: Lanes) -> Lanes:
    """The boost from the origin to the mean is ``x + factor·mean``; -x0 gives its inverse."""
    return dot(node.mean, x) / (1.0 + node.time) + x0


@inline
def carry(node: Node, x: Tile, out: Tile) -> None:
    """The inverse of `recenter`."""
    factor = _boost_factor(node, x, sqrt(1.0 + dot(x, x))) if node.hyperbolic else fill(1.0)
    for i in range(len(x)):
        out[i] = x[i] + factor * node.mean[i]


@inline
def boost_backward(node: Node, x: Tile, sign: float, d: Tile, d_mean: Tile) -> None:
    """Back through `carry` (``sign`` 1) or `recenter` (-1) of ``x``."""
    m = node.mean
    if not node.hyperbolic:
        for i in range(len(m)):
            d_mean[i] += sign * d[i]
        return
    x0 = sign * sqrt(1.0 + dot(x, x))
    factor, d_factor = _boost_factor(node, x, x0), dot(d, m)
    by_product, by_x0 = d_factor / (1.0 + node.time), d_factor / x0
    by_time = by_product * (factor - x0) / node.time
    for i in range(len(m)):
        d_mean[i] += factor * d[i] + by_product * x[i] - by_time * m[i]
        d[i] += by_product * m[i] + by_x0 * x[i]


@inline
def _reflect(node: Node, x: Tile, out: Tile) -> None:
    amount = dot(node.mirror, x) * node.mirror_weight
    for i in range(len(x)):
        out[i] = x[i] - amount * node.mirror[i]


@inline
def _reflect_backward(node: Node, x: Tile, d: Tile, d_mean: Tile) -> None:
    h, m = node.mirror, node.mean
    a, b = dot(h, x) * node.mirror_weight, dot(h, d) * node.mirror_weight
    # The mirror moves with the mean's direction, so only the part across the mean counts.
    along = (a * b * dot(h, m) - a * dot(d, m) - b * dot(x, m)) * node.inverse_norm
    for i in range(len(x)):
        d_mirror = a * b * h[i] - a * d[i] - b * x[i]
        d_mean[i] += (d_mirror - along * m[i] * node.inverse_norm) * node.inverse_norm
        d[i] -= b * h[i]


@inline
def _entry(i: int, j: int) -> int:
    """The place of U[i, j], for j < i, in ``shear``."""
    return i * (i - 1) // 2 + j


@inline
def align(node: Node, x: Tile, out: Tile) -> Tile:
    """``x`` in the axes along which the node's coordinates are independent: ``out``, or ``x``."""
    if node.rotated:
        _reflect(node, x, out)
    elif len(node.shear):
        for i in range(len(x)):
            total = x[i]
            for j in range(i):
                total += node.shear[_entry(i, j)] * x[j]
            out[i] = total
    else:
        return x
    return out


@inline
def align_backward(node: Node, x: Tile, d: Tile, d_mean: Tile, d_shear: Tile) -> None:
    if node.rotated:
        _reflect_backward(node, x, d, d_mean)
    elif len(node.shear):
        for i in range(len(x)):
            for j in range(i):
                d_shear[_entry(i, j)] = d[i] * x[j]
                d[j] += node.shear[_entry(i, j)] * d[i]


@inline
def unalign(node: Node, x: Tile, out: Tile) -> Tile:
    """The inverse of `align`."""
    if not len(node.shear):
        return align(node, x, out)
    for i in range(len(x)):
        total = x[i]
        for j in range(i):
            total -= node.shear[_entry(i, j)] * out[j]
        out[i] = total
    return out


@inline
def unalign_backward(node: Node, x: Tile, out: Tile, d: Tile, d_mean: Tile, d_shear: Tile) -> None:
    if node.rotated:
        _reflect_backward(node, x, d, d_mean)
    elif len(node.shear):
        for i in range(len(x) - 1, 0, -1):
            for j in range(i):
                d_shear[_entry(i, j)] = -d[i] * out[j]
                d[j] -= node.shear[_entry(i, j)] * d[i]
