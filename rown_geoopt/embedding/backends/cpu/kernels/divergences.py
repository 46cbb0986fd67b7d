"""-KL(source ‖ target) for pairs: its Monte Carlo estimate, and a bound on that."""

from typing import NamedTuple

from ....._arrays import Array
from ....._kernels import normal
from ....._kernels.elementary import dot, maximum
from ....._kernels.jit import inline, kernel
from ....._kernels.lanes import LANES, Lanes, fill, sqrt
from ....._kernels.normal import Normal, Tiles
from .nodes import Parameters, Scratch, as_tiles, from_noise, load_nodes, put_lanes
from .ranking import upper_bound


class Side(NamedTuple):
    """The sources or the targets. A single row serves for all pairs."""

    table: Parameters
    scratch: Scratch


@inline
def _load(side: Side, start: int) -> Normal:
    rows = side.scratch.rows[0]
    for j in range(LANES):
        rows[j] = min(start + j, len(side.table.loc) - 1)
    return load_nodes(side.table, rows, rows[:0], as_tiles(side.scratch))


@kernel
def estimate(sources: Side, targets: Side, noise: Array, out: Array) -> None:
    """The mean of log q_t(z) - log q_s(z), over the samples z of q_s that ``noise`` gives."""
    tiles = as_tiles(sources.scratch)
    for start in range(0, len(out), LANES):
        source, target, result = _load(sources, start), _load(targets, start), fill(0.0)
        for j in range(len(noise)):
            for i in range(noise.shape[1]):
                tiles.aligned[i] = noise[j, i]
            from_noise(source, tiles)
            own = normal.log_prob(source, tiles.point, tiles)
            result += normal.log_prob(target, tiles.point, tiles) - own
        put_lanes(result / len(noise), start, out)


@inline
def _mean_square(node: Normal, factor: Array, tiles: Tiles) -> Lanes:
    """The mean of |v|² over the samples' steps v."""
    result, scale = fill(0.0), tiles.point
    for i in range(len(scale)):
        scale[i] = 1.0 / node.inverse_scale[i]
    for j in range(len(factor)):
        for i in range(len(scale)):
            tiles.aligned[i] = factor[j, i] * scale[i]
        v = normal.step_of(node, tiles)
        result += dot(v, v)
    return result


@inline
def _narrowest(node: Normal) -> Lanes:
    """At most the least standard deviation: a shear N stretches by no more than 1 + |N|."""
    sharpest = fill(0.0)
    for i in range(len(node.inverse_scale)):
        sharpest = maximum(node.inverse_scale[i], sharpest)
    return 1.0 / (sharpest * (1.0 + sqrt(dot(node.shear, node.shear))))


@kernel
def bound(sources: Side, targets: Side, factor: Array, out: Array) -> None:
    """At least what `estimate` gives, at the cost of about one sample.

    ``factorᵀ·factor`` is the mean of ``noise·noiseᵀ``. The target's term is the second bound of
    `backends.bounds`. The source's uses log(sinh(r)/r) ≤ r²/6.
    """
    tiles, noise_square = as_tiles(sources.scratch), 0.0
    for value in factor.flat:
        noise_square += value * value
    for start in range(0, len(out), LANES):
        source, target = _load(sources, start), _load(targets, start)
        square, mean = _mean_square(source, factor, tiles), source.mean
        own = source.log_peak - noise_square / 2 - (len(mean.point) - 1) * mean.c / 6 * square
        spread = sqrt(square)
        other = upper_bound(target, _narrowest(target), mean.point, spread, spread, tiles)
        put_lanes(other - own, start, out)
