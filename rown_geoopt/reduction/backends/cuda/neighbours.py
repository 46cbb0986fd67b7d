"""Nearest neighbours among all pairs, and the affinities that follow, on the cloud's device."""

import torch
import triton.language as tl
from scipy.sparse import csr_array
from torch import Tensor

from ...._kernels.cuda.launch import block_of, kernel, launch
from ...._kernels.cuda.tiles import Pointer, own_rows
from ...cloud import Cloud
from ...perplexity import calibrate

NUMBERS_AT_ONCE = 2**28
_QUERIES_AT_ONCE = tl.constexpr(32)
_SPARE = 8  # candidates beyond the count, since keys cannot order separations within 10⁻⁶


def nearest(queries: Cloud, cloud: Cloud, count: int, barred: Tensor | None) -> tuple[Tensor, ...]:
    """The twin of `reference.nearest`. Keys of 32 bits find candidates, and float64 sorts them."""
    table, n_kept = cloud.table, min(count + _SPARE, len(cloud) - (barred is not None))
    columns, parts = table.T.contiguous(), []
    step = max(1, NUMBERS_AT_ONCE // max(len(cloud), 2 * n_kept * table.shape[1]))
    for block in (slice(start, start + step) for start in range(0, len(queries), step)):
        own = queries.table[block]
        keys = table.new_empty(len(own), len(cloud), dtype=torch.int32)
        arguments = own.T.contiguous(), columns, keys, len(own), table.shape[1] - 1
        launch(_keys, len(cloud), block_of(1), *arguments, warps=4)
        if barred is not None:
            keys.scatter_(1, barred[block, None], torch.iinfo(keys.dtype).max)
        rows = keys.topk(n_kept, largest=False, sorted=False).indices.sort().values
        found, own = table[rows], own[:, None]
        gaps = (found[..., :-1] - own[..., :-1]).square_().sum(2)
        separations, order = (gaps * own[..., -1] * found[..., -1]).sort(stable=True)
        parts.append((rows.gather(1, order[:, :count]), cloud.as_distance(separations[:, :count])))
    return tuple(map(torch.cat, zip(*parts, strict=True)))


def joint(cloud: Cloud, count: int, perplexity: float) -> csr_array:
    """The twin of `affinities.joint`, in float32."""
    size, own = len(cloud), torch.arange(len(cloud), device=cloud.points.device)
    rows, distances = nearest(cloud, cloud, count, own)
    values = calibrate(distances.square(), perplexity).div_(2 * size).float().flatten()
    both = torch.cat(
        [(own[:, None] * size + rows).flatten(), (rows * size + own[:, None]).flatten()]
    )
    keys, places = both.unique(return_inverse=True)
    sums = values.new_zeros(len(keys)).index_add_(0, places, values.repeat(2))  # two terms commute
    starts = torch.searchsorted(keys, torch.arange(size + 1, device=own.device) * size)
    index = torch.int32 if len(keys) < 2**31 else torch.int64
    parts = sums, (keys % size).to(index), starts.to(index)
    return csr_array(tuple(part.cpu().numpy() for part in parts), shape=(size, size))


@kernel
def _keys(
    queries: Pointer,
    points: Pointer,
    keys: Pointer,
    n_queries: tl.int64,
    dim: tl.int32,
    size: tl.int64,
    BLOCK: tl.constexpr,
) -> None:
    """The leading bits of each separation, which ascend with it. Both tables are transposed."""
    point, exist = own_rows(size, BLOCK)
    for first in range(0, n_queries, _QUERIES_AT_ONCE):
        wanted = first + tl.arange(0, _QUERIES_AT_ONCE)[:, None]
        x, y = queries + tl.minimum(wanted, n_queries - 1), points + point
        square = tl.zeros([_QUERIES_AT_ONCE, BLOCK], tl.float64)
        for _ in range(dim):
            gap = tl.load(x) - tl.load(y)
            square, x, y = square + gap * gap, x + n_queries, y + size
        bits = (square * tl.load(x) * tl.load(y)).to(tl.int64, bitcast=True)
        tl.store(
            keys + wanted * size + point, (bits >> 32).to(tl.int32), exist & (wanted < n_queries)
        )
