import pytest

import rown_geoopt as rg


@pytest.fixture
def read(tmp_path):
    """Save text or bytes under a name that says nothing of the format, and read it."""

    def read(content, **options):
        path = tmp_path / "hierarchy"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return rg.Hierarchy.read(path, **options)

    return read


@pytest.fixture
def edges(read):
    """The (child, parent) pairs of a file, by name or by label. Every node must be in one."""

    def edges(content, by="names", **options):
        h = read(content, **options)
        assert set(h.edges.ravel()) == set(range(len(h)))
        texts = getattr(h, by)
        return sorted((texts[child], texts[parent]) for child, parent in h.edges)

    return edges


@pytest.fixture
def links(read):
    """The edges of a file as "child>parent", by label, sorted and joined by spaces."""

    def links(content, **options):
        h = read(content, **options)
        return " ".join(
            sorted(f"{h.labels[child]}>{h.labels[parent]}" for child, parent in h.edges)
        )

    return links
