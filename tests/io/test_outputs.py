import os

import pytest

from rown_geoopt.io.atomic import limited_to, permissions_of, write_atomically
from rown_geoopt.io.outputs import signed
from rown_geoopt.io.sheets import sheet_output, write_sheet
from rown_geoopt.io.tables import read_table

REPORT = signed("a report", b"made here")


@pytest.mark.parametrize("old", [b"", b"made here" + bytes(10**6), bytes(10**6) + b"made here"])
def test_an_earlier_output_or_an_empty_file_is_replaced(tmp_path, old):
    (path := tmp_path / "file").write_bytes(old)
    REPORT.write(path, b"new")
    assert path.read_bytes() == b"new"


def test_any_other_file_is_replaced_only_by_force(tmp_path):
    (path := tmp_path / "zoo.csv").write_bytes(b"cat,mammal")
    with pytest.raises(FileExistsError, match=r"zoo.csv exists, and is not a report.*force"):
        REPORT.write(path, b"new")
    assert path.read_bytes() == b"cat,mammal"
    REPORT.write(path, b"new", force=True)
    assert path.read_bytes() == b"new"


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx"])
def test_a_sheet_is_recognised_by_its_rows(tmp_path, name):
    path, kind = tmp_path / name, sheet_output("a list", lambda rows: rows[0] == ["term", "rank"])
    write_sheet(path, [["term", "rank"], ["cat", 1]])
    assert kind.recognises(path)
    write_sheet(path, [["child", "parent"], ["cat", "mammal"]])
    assert not kind.recognises(path)
    path.write_bytes(b"\xff\xfe no sheet")
    assert not kind.recognises(path)


@pytest.mark.parametrize(("source", "derived"), [(0o600, 0o600), (0o440, 0o640), (0o444, 0o644)])
@pytest.mark.parametrize("exists", [False, True])
def test_a_derived_file_has_no_new_readers(tmp_path, source, derived, exists):
    model, path, umask = tmp_path / "model", tmp_path / "derived", os.umask(0o022)
    try:
        model.touch(source)
        if exists:
            path.touch(0o644)
        with limited_to(permissions_of(model, tmp_path / "absent")):
            write_atomically(path, b"secret")
    finally:
        os.umask(umask)
    assert path.stat().st_mode & 0o777 == derived


def test_the_draft_of_a_private_file_is_private_too(tmp_path, monkeypatch):
    (path := tmp_path / "file").touch(0o600)
    seen = []
    monkeypatch.setattr(os, "fsync", lambda file: seen.append(os.fstat(file).st_mode & 0o777))
    write_atomically(path, b"secret")
    assert seen == [0o600]


def test_a_text_that_looks_like_an_escape_stays_as_it_is(tmp_path):
    write_sheet(path := tmp_path / "sheet.xlsx", [["name", "parent"], ["a_x000D_b", "_x005F_"]])
    assert read_table(path.read_bytes()).rows[0].cells == ["a_x000D_b", "_x005F_"]
