"""Binary heaps with the greatest key first. The first ``size`` entries of two arrays hold one."""

from ....._arrays import Array, Indices
from ....._kernels.jit import inline


@inline
def replace_top(keys: Array, values: Indices, size: int, key: float, value: int) -> None:
    place = 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        child += keys[min(child + 1, size - 1)] > keys[child]
        if keys[child] <= key:
            break
        keys[place], values[place] = keys[child], values[child]
        place = child
    keys[place], values[place] = key, value


@inline
def pop(keys: Array, values: Indices, size: int) -> tuple[float, int]:
    """Take out the top, which leaves ``size - 1`` entries."""
    top = keys[0], values[0]
    replace_top(keys, values, size - 1, keys[size - 1], values[size - 1])
    return top


@inline
def push(keys: Array, values: Indices, size: int, key: float, value: int) -> None:
    place = size
    while place and keys[(place - 1) // 2] < key:
        parent = (place - 1) // 2
        keys[place], values[place], place = keys[parent], values[parent], parent
    keys[place], values[place] = key, value
