"""-KL(source ‖ target) for lists of pairs: its Monte Carlo estimate, and a bound on that.

Each kernel takes two scratch memories, for the sources and for the targets.
"""

from ..._arrays import Array
from ..._kernels.elementary import dot, maximum
from ..._kernels.jit import inline, kernel
from ..._kernels.lanes import LANES, Lanes, fill, sqrt
from . import density, maps
from .nodes import Node, Scratch, Table, Work, as_work, load_nodes, put_lanes, take_lanes
from .ranks import upper_bound


@inline
def _load(table: Table, nodes: Array, start: int, scratch: Scratch) -> Node:
    take_lanes(nodes, start, scratch.rows[0])
    return load_nodes(table, scratch.rows[0], nodes[:0], as_work(scratch))


@kernel
def estimate(
    table: Table,
    sources: Array,
    targets: Array,
    noise: Array,
    out: Array,
    first: Scratch,
    second: Scratch,
) -> None:
    """The mean of log q_t(z) - log q_s(z), over the samples z of q_s that ``noise`` gives."""
    work = as_work(first)
    for start in range(0, len(out), LANES):
        source, target = _load(table, sources, start, first), _load(table, targets, start, second)
        result = fill(0.0)
        for j in range(len(noise)):
            for i in range(noise.shape[1]):
                work.aligned[i] = noise[j, i]
            density.sample(source, work)
            own = density.log_density(source, work.point, work)
            result += density.log_density(target, work.point, work) - own
        put_lanes(result / len(noise), start, out)


@inline
def _mean_square(node: Node, factor: Array, work: Work) -> Lanes:
    """The mean of |v|² over the samples' tangent vectors v."""
    result, scale = fill(0.0), work.point
    for i in range(len(scale)):
        scale[i] = 1.0 / node.inverse_scale[i]
    for j in range(len(factor)):
        for i in range(len(scale)):
            work.aligned[i] = factor[j, i] * scale[i]
        v = maps.unalign(node, work.aligned, work.tangent) if len(node.shear) else work.aligned
        result += dot(v, v)
    return result


@inline
def _narrowest(node: Node) -> Lanes:
    """At most the least standard deviation: a shear N stretches by no more than 1 + |N|."""
    sharpest = fill(0.0)
    for i in range(len(node.mean)):
        sharpest = maximum(node.inverse_scale[i], sharpest)
    return 1.0 / (sharpest * (1.0 + sqrt(dot(node.shear, node.shear))))


@kernel
def bound(
    table: Table,
    sources: Array,
    targets: Array,
    factor: Array,
    out: Array,
    first: Scratch,
    second: Scratch,
) -> None:
    """At least what `estimate` gives, at the cost of about one sample.

    ``factorᵀ·factor`` is the mean of ``noise·noiseᵀ``. The target's term is the second bound of
    `ranks`. The source's uses log(sinh(r)/r) ≤ r²/6.
    """
    work, noise_square = as_work(first), 0.0
    for value in factor.flat:
        noise_square += value * value
    for start in range(0, len(out), LANES):
        source, target = _load(table, sources, start, first), _load(table, targets, start, second)
        square = _mean_square(source, factor, work)
        own = density.log_peak(source) - noise_square / 2
        if table.hyperbolic:
            own -= (len(source.mean) - 1) / 6 * square
        spread = sqrt(square)
        other = upper_bound(target, _narrowest(target), source.mean, spread, spread, work)
        put_lanes(other - own, start, out)
