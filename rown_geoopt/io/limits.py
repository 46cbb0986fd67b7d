"""How much a file may hold. docs/reading.md says what each limit protects."""

MAX_BYTES = 2_000_000_000
MAX_NODES = 20_000_000
MAX_PAIRS = 500_000_000


def _require(count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise ValueError(f"It is over the limit of {limit:,} {unit}. Save the part that you need.")


def require_size(n_bytes: int) -> None:
    _require(n_bytes, MAX_BYTES, "bytes when unpacked")


def require_unpacked(n_bytes: int, n_packed: int) -> None:
    require_size(n_bytes)
    if n_bytes > max(50_000_000, 200 * n_packed):
        raise ValueError(
            "It unpacks to over 200 times its size, so it must be very repetitive. Remove the "
            "repeated rows, or unpack it yourself."
        )


def require_rows(text: str) -> None:
    """Refuse a table that is too long before its rows are built, which takes minutes."""
    _require(n_lines := text.count("\n"), MAX_NODES, "rows")
    if n_lines > 1_000_000 or len(text) > 50_000_000:
        starts = range(0, len(text), len(text) // 10)
        lines = [line for start in starts for line in text[start : start + 50_000].split("\n")]
        if 10 * len(set(lines)) < len(lines):
            raise ValueError(
                f"Its {n_lines:,} rows repeat a few lines over and over. Keep each row once, and "
                "give a network's repeats as weights."
            )


def require_nodes(n_nodes: int) -> None:
    _require(n_nodes, MAX_NODES, "nodes")


def require_pairs(n_pairs: int) -> None:
    if n_pairs > MAX_PAIRS:
        raise ValueError(
            f"The hierarchy is too deep for its size: its closure, which pairs each node with each "
            f"of its ancestors, is over the limit of {MAX_PAIRS:,} pairs. Shorten its long chains, "
            "or embed a part of it."
        )
