"""How much a file may hold. docs/reading.md says what each limit protects."""

import re

MAX_BYTES = 2_000_000_000
MAX_NODES = 20_000_000
MAX_PAIRS = 500_000_000


def require_size(n_bytes: int) -> None:
    if n_bytes > MAX_BYTES:
        raise ValueError(
            f"Unpacked, it is over the limit of {MAX_BYTES:,} bytes. Save the part that you need."
        )


def require_nodes(n_nodes: int) -> None:
    if n_nodes > MAX_NODES:
        raise ValueError(
            f"It is over the limit of {MAX_NODES:,} nodes. Save the part that you need."
        )


def require_few_cells(text: str, separator: str) -> None:
    """Refuse a long table by the hashes of its cells, which take far less room than its rows.

    Both cells of a pair are nodes. Of a wider table, the first column stands for them.
    """
    if 2 * text.count("\n") < MAX_NODES:
        return
    import numpy as np

    lines = text[:100_000].split("\n")[:-1]
    are_pairs = 2 * sum(line.count(separator) == 1 for line in lines) > len(lines)
    hashes, start = [], 0
    while start < len(text):
        end = text.find("\n", start + 2**22) + 1 or len(text)
        if are_pairs:
            cells = text[start:end].replace(separator, "\n").split("\n")
        else:
            cells = re.findall(f"(?m)^[^{separator}\n]+", text[start:end])
        hashes.append(np.fromiter(map(hash, filter(None, cells)), np.int64))
        start = end
    joined = np.concatenate(hashes)
    joined.sort()
    require_nodes(1 + int(np.count_nonzero(np.diff(joined))) - (1 + are_pairs))  # but a header


def require_pairs(n_pairs: int) -> None:
    if n_pairs > MAX_PAIRS:
        raise ValueError(
            f"The hierarchy is too deep for its size: its closure, which pairs each node with each "
            f"of its ancestors, is over the limit of {MAX_PAIRS:,} pairs. Shorten its long chains, "
            "or embed a part of it."
        )
