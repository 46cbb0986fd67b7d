"""How much a file may hold. docs/reading.md says what each limit protects."""

from collections import Counter

MAX_BYTES = 2_000_000_000
MAX_NODES = 20_000_000
MAX_PAIRS = 500_000_000
_SAMPLE = 300_000  # lines


def require_size(n_bytes: int) -> None:
    if n_bytes > MAX_BYTES:
        raise ValueError(
            f"Unpacked, it is over the limit of {MAX_BYTES:,} bytes. Save the part that you need."
        )


def require_unpacked(n_bytes: int, n_packed: int) -> None:
    require_size(n_bytes)
    if n_bytes > max(50_000_000, 200 * n_packed):
        raise ValueError(
            "It unpacks to over 200 times its size, so it must be very repetitive. Remove the "
            "repeated rows, or unpack it yourself."
        )


def require_rows(text: str) -> None:
    """Refuse a table that is too long before its rows are built, which takes minutes."""
    n_lines = text.count("\n")
    if n_lines > MAX_NODES:
        raise ValueError(
            f"It is over the limit of {MAX_NODES:,} rows. Save the part that you need."
        )
    if n_lines > 1_000_000:
        starts = range(0, len(text), len(text) // 10)
        lines = [line for start in starts for line in text[start : start + 50_000].split("\n")]
        if 100 * len(set(lines)) < len(lines):
            raise ValueError(
                f"Its {n_lines:,} rows repeat a few lines over and over. Keep each row once, and "
                "give a network's repeats as weights."
            )


def require_nodes(n_nodes: int) -> None:
    if n_nodes > MAX_NODES:
        raise ValueError(
            f"It is over the limit of {MAX_NODES:,} nodes. Save the part that you need."
        )


def require_few_rows(text: str, separator: str) -> None:
    """Refuse a table of too many nodes before its rows are built, which takes minutes.

    A closure repeats its nodes. If a line shares its cell with m others on average, which a sample
    shows, then n lines hold at least n / (1 + m) distinct cells.
    """
    if text.count("\n") < max(MAX_NODES, 3):
        return
    import numpy as np

    content = text.encode()
    ends = np.flatnonzero(np.frombuffer(content, np.uint8) == ord("\n"))
    size = len(ends) - 1  # the first line may be a header
    chosen = np.sort(np.random.default_rng(0).choice(size, min(size, _SAMPLE), replace=False))
    spans = zip(ends[chosen].tolist(), ends[chosen + 1].tolist(), strict=True)
    rows = [content[start:end].split(separator.encode(), 2) for start, end in spans]
    has_unlisted_root = len(rows[0]) == 2 and f"{separator}\n" not in text
    for cells in (row[0] for row in rows), (row[:2][-1] for row in rows):
        n_alike = sum(count * (count - 1) for count in Counter(cells).values())
        others = n_alike / (len(rows) * (len(rows) - 1)) * (size - 1)
        require_nodes(int(size / (1 + others)) + has_unlisted_root)


def require_pairs(n_pairs: int) -> None:
    if n_pairs > MAX_PAIRS:
        raise ValueError(
            f"The hierarchy is too deep for its size: its closure, which pairs each node with each "
            f"of its ancestors, is over the limit of {MAX_PAIRS:,} pairs. Shorten its long chains, "
            "or embed a part of it."
        )
