"""How much a file may hold. docs/reading.md says what each limit protects."""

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


def require_pairs(n_pairs: int) -> None:
    if n_pairs > MAX_PAIRS:
        raise ValueError(
            f"The hierarchy is too deep for its size: its closure, which pairs each node with each "
            f"of its ancestors, is over the limit of {MAX_PAIRS:,} pairs. Shorten its long chains, "
            "or embed a part of it."
        )
