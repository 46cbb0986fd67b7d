import io
import warnings
import zipfile
from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest

import rown_geoopt as rg

ROWS = [["child", "parent"], ["cat", "mammal"], ["dog", None], ["mammal", "animal"]]


def rewritten(content, old, new):
    """The workbook with a change to its sheet's XML, which openpyxl could not write."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(file, "w") as target:
        assert old in source.read("xl/worksheets/sheet1.xml")
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new))
    return file.getvalue()


def test_a_merged_cell_counts_in_each_of_its_rows(links, workbook):
    def merge(sheet):
        sheet.merge_cells("A1:B1")
        sheet.merge_cells("B3:B4")

    assert links(workbook([["Animals"], *ROWS], merge)) == "cat>mammal dog>mammal mammal>animal"


def test_a_formula_gives_its_saved_value_or_a_refusal(links, workbook):
    content = workbook([*ROWS[:2], ["dog", "=B2"], ROWS[3]])
    with pytest.raises(ValueError, match="formula in B3 has no saved value"):
        links(content)
    content = rewritten(content, b'<c r="B3">', b'<c r="B3" t="str">')
    assert "dog" not in links(content, as_is=True)  # the saved value is an empty text
    assert "dog>mammal" in links(rewritten(content, b"</f><v", b"</f><v>mammal</v><v"))


def test_zeros_that_a_format_shows_are_part_of_the_id(read, workbook):
    def pad(sheet):
        sheet["A2"].number_format = "000"

    assert read(workbook([["id", "parent"], [1, None], [2, 1]], pad)).names == ["001", "2"]


def test_reading_mutes_only_the_librarys_warnings_even_from_threads(
    tmp_path, workbook, monkeypatch
):
    extension = b'<extLst><ext uri="{CCE6A557-97BC-4b89-ADB6-D9C93CAAB3DF}"/></extLst></worksheet>'
    (tmp_path / "a.xlsx").write_bytes(rewritten(workbook(ROWS[:2]), b"</worksheet>", extension))
    load = openpyxl.load_workbook

    def load_aloud(*arguments, **options):
        warnings.warn("another part of the program", stacklevel=1)
        return load(*arguments, **options)

    monkeypatch.setattr(openpyxl, "load_workbook", load_aloud)
    with warnings.catch_warnings(record=True, action="always") as caught:
        before = list(warnings.filters)
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(rg.Hierarchy.read, [tmp_path / "a.xlsx"] * 12))
        assert warnings.filters == before
    assert [str(one.message) for one in caught] == ["another part of the program"] * 12
