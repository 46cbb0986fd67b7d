"""The kernel w of pairs of points of the plane, and its gradient, by `reference`'s formulas.

Far out, float32 cannot tell two places apart, but it holds their difference and all that follows.
A loop over whole pairs would wait for one long chain of operations after another. So a first loop
notes pairs in scratch memory, and a second one finishes them.
"""

from ....._kernels.jit import inline
from ....._kernels.lanes import Lanes
from ....._kernels.singles import SingleRows, Singles, load, log1p, sqrt, store, widen

LEAST = 1e-30
"""The separation of equal points, so that they give no 0/0."""

ROWS = 5
"""Of scratch memory, for ``LANES`` pairs."""

_X, _Y, SEPARATION, WEIGHT, HALF_SINH = range(ROWS)
_SHRINK = 2.0**-6  # keeps the square of the greatest separation from overflowing

Triple = tuple[Singles, Singles, Singles]


@inline
def separation(dx: Singles, dy: Singles, a: Singles, b: Singles) -> Singles:
    return (dx * dx + dy * dy) * (a * b) + LEAST


@inline
def note(
    pairs: SingleRows, at: int, dx: Singles, dy: Singles, a: Singles, b: Singles, weight: Singles
) -> int:
    """Begin a pair at a row of ``pairs``, and return the row of the next."""
    s = separation(dx, dy, a, b)
    store(pairs, at + _X, dx * b)
    store(pairs, at + _Y, dy * b)
    store(pairs, at + SEPARATION, s)
    store(pairs, at + WEIGHT, weight)
    store(pairs, at + HALF_SINH, sqrt(s * (_SHRINK**2 + _SHRINK**2 * s)))
    return at + ROWS


@inline
def distance(pairs: SingleRows, at: int) -> Singles:
    return log1p(2.0 * load(pairs, at + SEPARATION) + 2.0 / _SHRINK * load(pairs, at + HALF_SINH))


@inline
def finish(pairs: SingleRows, at: int, gamma: float) -> tuple[Singles, Singles]:
    """w, and the factor for `add` that gives the gradient of -log w."""
    half_sinh, d = load(pairs, at + HALF_SINH), distance(pairs, at)
    inverse = 1.0 / ((gamma * gamma + d * d) * half_sinh)
    return gamma * gamma * half_sinh * inverse, d * inverse


@inline
def add(sums: Triple, factor: Singles, pairs: SingleRows, at: int) -> Triple:
    """Add a multiple of a pair's ∇s to three sums."""
    x, y, s = load(pairs, at + _X), load(pairs, at + _Y), load(pairs, at + SEPARATION)
    return sums[0] + factor * x, sums[1] + factor * y, sums[2] + factor * s


@inline
def gradient(sums: Triple, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes]:
    """From the sums of a target at (x, y)."""
    along_x, along_y, outward = widen(sums[0]), widen(sums[1]), widen(sums[2])
    return 2 * _SHRINK * (along_x + outward * x), 2 * _SHRINK * (along_y + outward * y)
