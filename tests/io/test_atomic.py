import os

import pytest

from rown_geoopt.io import require_writable, write_atomically


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing_behind(tmp_path, monkeypatch):
    path = tmp_path / "file"
    write_atomically(path, b"old")

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"Cannot write .*No space left"):
        write_atomically(path, b"new")
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (b"old", [path])


def test_links_and_permissions_survive(tmp_path):
    path, link = tmp_path / "file", tmp_path / "link"
    path.touch(0o600)
    link.symlink_to(path)
    write_atomically(link, b"new")
    assert (link.is_symlink(), path.read_bytes(), path.stat().st_mode & 0o777) == (
        True,
        b"new",
        0o600,
    )


def test_the_check_writes_nothing(tmp_path):
    require_writable(tmp_path / "file")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("", "a folder"),
        ("new/", "a folder"),
        ("no/file", "does not exist"),
        ("x" * 300, "too long"),
    ],
)
def test_the_check_names_the_cause(tmp_path, name, message):
    with pytest.raises(OSError, match=message):
        require_writable(f"{tmp_path}/{name}")
