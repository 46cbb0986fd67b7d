"""The Monte Carlo estimate of -KL(source ‖ target), for pairs."""

from typing import NamedTuple

from ....._arrays import Array
from ....._kernels import normal
from ....._kernels.jit import inline, kernel
from ....._kernels.lanes import LANES, fill
from ....._kernels.normal import Normal
from .nodes import Parameters, Scratch, as_tiles, from_noise, load_nodes, put_lanes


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
