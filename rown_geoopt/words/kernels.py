"""The compiled loops of skip-gram. A table's rows are filled up with zeros to whole vectors."""

from .._arrays import Array
from .._kernels.jit import inline, kernel
from .._kernels.lanes import total
from .._kernels.memory import prefetch
from .._kernels.singles import Singles, load, narrow, new_singles, store, where, widen
from .._kernels.vectors import LANES
from .reference import BATCH, NEGATIVE_WEIGHT


def new_rows(n_rows: int, dim: int) -> Array:
    return new_singles(n_rows, -(-dim // LANES)).reshape(n_rows, -1)


def new_scratch(dim: int) -> tuple[Array, ...]:
    """The memory that one thread needs for `learn`."""
    tables = (new_rows(n_rows, dim) for n_rows in (BATCH, BATCH, BATCH, LANES, LANES))
    return *tables, new_singles(dim), new_singles(BATCH), new_singles(BATCH // LANES).ravel()


@inline
def _multiply(a: Array, b: Array, out: Array) -> None:
    """out = a @ b. Four rows go together, so that no sum waits for the one before it."""
    n = out.shape[1] // LANES
    for group in range(len(out) // 4):
        a0, a1, a2, a3 = a[4 * group], a[4 * group + 1], a[4 * group + 2], a[4 * group + 3]
        for j in range(n):
            s0 = s1 = s2 = s3 = narrow(0.0)
            for k in range(len(b)):
                v = load(b, k * n + j)
                s0, s1, s2, s3 = s0 + a0[k] * v, s1 + a1[k] * v, s2 + a2[k] * v, s3 + a3[k] * v
            for i, result in enumerate((s0, s1, s2, s3)):
                store(out, (4 * group + i) * n + j, result)


@inline
def _sigmoid(x: Singles) -> Singles:
    """Within 1e-6. exp|x| is the 16th power of a Taylor polynomial."""
    t = where(x < 0.0, -x, x) * (1 / 16)
    growth = 1.0 + t * (1.0 + t * (1 / 2 + t * (1 / 6 + t * (1 / 24 + t * (1 / 120)))))
    for _ in range(4):
        growth = growth * growth
    small = 1.0 / (1.0 + growth)
    return where(x < 0.0, small, 1.0 - small)


@inline
def _copy_row(table: Array, row: int, other: Array, place: int) -> None:
    n = table.shape[1] // LANES
    for j in range(n):
        store(table, row * n + j, load(other, place * n + j))


@inline
def _add_row(table: Array, row: int, factor: float, other: Array, place: int) -> None:
    n = table.shape[1] // LANES
    for j in range(n):
        store(table, row * n + j, load(table, row * n + j) + factor * load(other, place * n + j))


@inline
def _dot(x: Array, y: Array, row: int) -> float:
    n, products = x.shape[1] // LANES, narrow(0.0)
    for j in range(n):
        products += load(x, row * n + j) * load(y, row * n + j)
    return total(widen(products))


@kernel
def learn(
    words: Array,
    contexts: Array,
    rates: Array,
    pairs: Array,
    negatives: Array,
    scratch: tuple[Array, ...],
) -> None:
    """`reference.learn`, whose negatives are the lanes of one vector."""
    x, y, x_steps, z, z_steps, z_transposed, pushes, pulls = scratch
    for batch in range(len(negatives)):
        own, noise = pairs[batch * BATCH : (batch + 1) * BATCH], negatives[batch]
        for i in range(len(own)):
            _copy_row(x, i, words, own[i, 0])
            _copy_row(y, i, contexts, own[i, 1])
            pulls[i] = _dot(x, y, i)
        for k in range(LANES):
            _copy_row(z, k, contexts, noise[k])
            for d in range(len(z_transposed)):
                z_transposed[d, k] = z[k, d]
        _multiply(x, z_transposed, pushes)
        for i in range(BATCH // LANES):
            store(pulls, i, _sigmoid(-load(pulls, i)))
        for i in range(BATCH):
            store(pushes, i, _sigmoid(load(pushes, i)) * (-NEGATIVE_WEIGHT * (i < len(own))))
        _multiply(pushes, z, x_steps)
        _multiply(pushes.T, x, z_steps)
        for i in range(len(own)):
            ahead = pairs[min((batch + 1) * BATCH + i, len(pairs) - 1)]
            for column in range(0, words.shape[1], LANES):
                prefetch(words, ahead[0], column)
                prefetch(contexts, ahead[1], column)
            _add_row(x_steps, i, pulls[i], y, i)
            _add_row(words, own[i, 0], rates[own[i, 0]], x_steps, i)
            _add_row(contexts, own[i, 1], rates[own[i, 1]] * pulls[i], x, i)
        for k in range(LANES):
            _add_row(contexts, noise[k], rates[noise[k]], z_steps, k)


@kernel
def list_pairs(rows: Array, reaches: Array, blocks: Array, ends: Array, pairs: Array) -> None:
    """Pair each word with those within its reach, but not across a negative row, which ends a line.

    The pairs are sorted by their cell, and each cell's end is left in ``ends``, which starts as
    zeros and is indexed by the ``blocks`` of the two. One pass counts, and another places.
    """
    for is_placing in (False, True):
        line = 0
        for i in range(len(rows)):
            if rows[i] < 0:
                line = i + 1
                continue
            own = ends[blocks[i]]
            for j in range(max(line, i - reaches[i]), min(len(rows), i + reaches[i] + 1)):
                if rows[j] < 0:
                    break
                if is_placing and j != i:
                    pairs[own[blocks[j]], 0], pairs[own[blocks[j]], 1] = rows[i], rows[j]
                own[blocks[j]] += j != i
        if not is_placing:
            start = 0
            for cell in range(ends.size):
                ends.flat[cell], start = start, start + ends.flat[cell]
