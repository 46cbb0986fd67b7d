"""The pull towards given distances from landmarks: the twin of `LayoutLoss.strain`."""

from ....._arrays import Array
from ....._kernels.jit import kernel
from ....._kernels.lanes import LANES, as_tile, fill, total
from ....._kernels.singles import SingleRows, load, narrow
from .pairs import HALF_SINH, ROWS, WEIGHT, add, distance, gradient, note


@kernel
def strain(
    table: Array, landmarks: Array, wanted: SingleRows, scale: float, pairs: SingleRows, out: Array
) -> None:
    """Set each row of ``out`` to the gradient of Σ (d - scale·wanted)² over the landmarks.

    Those come as tiles of rows of `Cloud.table`. ``pairs`` is scratch for all of them.
    """
    zero = narrow(0.0)
    for i in range(len(table)):
        x, y, a = fill(table[i, 0]), fill(table[i, 1]), narrow(table[i, 2])
        sums, end = (zero, zero, zero), 0
        for number in range(len(landmarks)):
            tile, length = as_tile(landmarks[number]), load(wanted[i, number * LANES :], 0) * scale
            dx, dy = narrow(x - tile[0]), narrow(y - tile[1])
            end = note(pairs, end, dx, dy, a, narrow(tile[2]), length)
        for at in range(0, end, ROWS):
            excess = distance(pairs, at) - load(pairs, at + WEIGHT)
            sums = add(sums, excess / load(pairs, at + HALF_SINH), pairs, at)
        x, y = gradient(sums, x, y)
        out[i, 0], out[i, 1] = total(x), total(y)
