import gzip

import pytest


@pytest.mark.parametrize(
    "content",
    [
        "\n".join(f"{i + 1},{i}" for i in range(40_000)),
        "level,name\n" + "\n".join(f"{i + 1},step {i}" for i in range(40_000)),
    ],
    ids=["chain", "outline"],
)
def test_a_huge_closure_is_refused_before_it_is_built(read, content):
    with pytest.raises(ValueError, match="limit of 500,000,000 pairs"):
        read(content)


@pytest.mark.parametrize("content", ["a,b\nc,b", "a > b > c", "(a,b);"])
def test_too_many_nodes_are_refused(read, monkeypatch, content):
    monkeypatch.setattr("rown_geoopt.io.limits.MAX_NODES", 2)
    with pytest.raises(ValueError, match="limit of 2 nodes"):
        read(content)


@pytest.mark.parametrize(
    ("line", "count", "pack", "message"),
    [
        (b"cat,mammal\n", 6_000_000, gzip.compress, "over 200 times its size"),
        (b"a,b\nc,b\n", 600_000, bytes, "repeat a few lines"),
        (b"a,b\n", 110, bytes, "limit of 100 rows"),
    ],
)
def test_repeats_are_refused_before_rows_are_built(read, monkeypatch, line, count, pack, message):
    monkeypatch.setattr("rown_geoopt.io.tables.text.Row", None)
    if count < 1000:
        monkeypatch.setattr("rown_geoopt.io.limits.MAX_NODES", 100)
    with pytest.raises(ValueError, match=message):
        read(pack(line * count))
