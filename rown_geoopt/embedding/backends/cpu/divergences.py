"""Divergences of pairs, on all cores."""

import numpy as np

from ...._arrays import Array
from ...._kernels.threads import in_parallel
from ....distributions.members import Members
from .kernels import divergences as kernels
from .kernels.nodes import as_parameters, new_scratch

_SAMPLES_PER_THREAD = 10_000


def estimate(sources: Members, targets: Members, noise: Array) -> Array:
    out = np.empty(np.broadcast_shapes(len(sources), len(targets)))

    def work(start: int, stop: int) -> None:
        tables = (as_parameters(side.paired(slice(start, stop))) for side in (sources, targets))
        source, target = (kernels.Side(table, new_scratch(table)) for table in tables)
        kernels.estimate(source, target, noise, out[start:stop])

    in_parallel(work, len(out), 1 + _SAMPLES_PER_THREAD // len(noise))
    return out
