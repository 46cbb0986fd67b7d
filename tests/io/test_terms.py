import csv
import gzip
import textwrap

import openpyxl
import pytest

from rown_geoopt.io.options import ReadOptions
from rown_geoopt.io.sheets import write_sheet
from rown_geoopt.io.terms import read_terms

PUG, OAK = "a small dog, with a flat face", "a tree that bears acorns"
TERMS = [("pug", PUG, ()), ("red oak", OAK, ())]
NAMES = ["pug", "Nuts, Seeds", "HP:0001", "name", "acyl-CoA:sterol transferase"]


@pytest.fixture
def read(tmp_path):
    def read(name, content, **columns):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_terms(tmp_path / name, ReadOptions(**columns))

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", f"pug: {PUG}\n\nred oak : {OAK}"),
        ("a.csv", f"pug: {PUG}\nred oak: {OAK}\n"),
        ("a.txt", f"# new terms\r\n- pug: {PUG}\r\n- red oak: {OAK}\r\n".encode("utf-16")),
        ("a.txt", f"Term: Definition\npug: {PUG}\nred\xa0oak: {OAK}\n"),
        ("a.txt", f"1. pug – {PUG}\n2. red oak – {OAK}\n"),
        ("a.txt", f"pug - {PUG}\nred oak: {OAK}\n"),
        ("a.txt", f"pug:{PUG}\nred oak—{OAK}\n"),
        ("a.txt", f"pug: a small dog, with a\nflat face\nred oak: {OAK}\n"),
        ("a.txt", f"pug: {PUG}\nred oak: a tree that bears\n    acorns\n"),
        ("a.txt", f"- pug: {PUG}\n- red oak: a tree that bears\nacorns\n"),
        ("a.txt", f"pug:\n    {PUG}\n\nred oak:\n    {OAK}\n"),
        ("a.txt", f"pug\t{PUG}\nred oak\t{OAK}\n"),
        ("a.txt", f"pug, {PUG}\nred oak, {OAK}\n"),
        ("a.csv", f'pug,"{PUG}"\nred oak,{OAK}\n'),
        ("a.csv", f'1,pug,"{PUG}"\n2,red oak,{OAK}\n'),
        ("a.csv", f'\ufeffTerm,Definition\npug,"{PUG}"\nred oak,{OAK}\n'),
        ("a.csv", f"New terms;\n;\nDescription;Name\n{PUG};pug\n{OAK};red oak\n"),
        ("a.txt", f'Species,gloss\npug,"{PUG}"\nSpecies,gloss\nred oak,{OAK}\n'),
        ("a.csv.gz", gzip.compress(f',name,def\n0,pug,"{PUG}"\n1,red oak,{OAK}\n'.encode())),
    ],
)
def test_names_with_definitions(read, name, content):
    assert read(name, content) == TERMS


@pytest.mark.parametrize("header", ["", "Term\n", "To be placed\n\nname\n"])
def test_names_alone(read, header):
    expected = [(name, "", ()) for name in NAMES]
    assert read("a.txt", header + "\n".join(NAMES)) == expected
    quoted = (f'"{name}"' if "," in name else name for name in NAMES)
    assert read("a.csv", header + "\n".join(quoted)) == expected


def test_synonyms_and_the_columns_that_are_left_out(read):
    content = "id,parent name,label,synonyms\nX1,dog,pug,mops|carlin\nX2,tree,oak,\n"
    with pytest.warns(UserWarning, match="Left out column 2"):
        assert read("a.csv", content) == [("pug", "", ("mops", "carlin")), ("oak", "", ())]


@pytest.mark.parametrize(
    "title",
    [
        "Dogs and trees\n\n",
        "To place:\n",
        "New terms for May\n",
        "Terms: May\n\n",
        "Dogs\nBy me\n\n",
    ],
)
def test_a_title_is_no_term(read, title):
    with pytest.warns(UserWarning, match=r"Line 1, .* was left out as a title"):
        assert read("a.txt", f"{title}pug: {PUG}\nred oak: {OAK}\n") == TERMS


def test_a_first_line_that_may_be_a_title_is_a_term_if_the_user_says_so(read):
    content = f"elm\npug: {PUG}\nred oak: {OAK}\n"
    with pytest.raises(ValueError, match=r"Line 1, 'elm', may be a title.*--as-is"):
        read("a.txt", content)
    assert read("a.txt", content, as_is=True) == [("elm", "", ()), *TERMS]


def test_a_name_without_a_definition_is_no_wrapped_line(read):
    assert read("a.txt", f"pug: {PUG}\nred oak: {OAK}\nelm\nTV - Audio")[2:] == [
        ("elm", "", ()),
        ("TV - Audio", "", ()),
    ]
    assert read("a.csv", "Dogs\nname,definition\ncre\u0300me,\n") == [("cr\xe8me", "", ())]


@pytest.mark.parametrize("width", [20, 24, 30])
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_list_that_an_editor_wrapped(read, width, gap):
    terms = [*TERMS, ("elm", "a tall tree with rough toothed leaves", ())]
    assert read("a.txt", gap.join(textwrap.fill(f"{a}: {b}", width) for a, b, _ in terms)) == terms


def test_a_quoted_cell_may_run_over_lines(read):
    assert read("a.csv", 'text\n"a\n# b"\nc') == [("a\n# b", "", ()), ("c", "", ())]


def test_a_header_in_another_language(read):
    content = f"Begriff;Bedeutung\npug;{PUG}\nred oak;{OAK}\n"
    assert read("a.csv", content, name_column="Begriff", definition_column="2") == TERMS
    with pytest.raises(ValueError, match=r"may be a title or a header.*--name-column"):
        read("a.csv", content)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("pug,dog\noak,tree\n", "Nothing says which"),
        (
            "HP:0001,Abnormality of body height\nHP:0002,Multicystic kidney dysplasia\n",
            "Nothing says",
        ),
        (f"name,definition\npug,{PUG}\n", "Line 2 has 3 cells"),
        ("breed,kind,definition\npug,dog,small\n", "name-column"),
        ("name,id\npug,1\n,2\n", "Line 3 has no name"),
        (
            f"pug: {PUG}\nChinese and bred for very many years\nred oak: {OAK}",
            "Line 2, .* or the rest",
        ),
        ("name,definition\n", "no terms"),
        ('[{"name": "pug"}]', "neither a list nor a table"),
        ("format-version: 1.2\n", "neither a list nor a table"),
    ],
)
@pytest.mark.filterwarnings("ignore:Left out")
def test_what_is_unclear_is_refused(read, content, cause):
    with pytest.raises(ValueError, match=f"Cannot read .*{cause}"):
        read("a.csv", content)


def test_a_sheet_keeps_text_as_text(tmp_path):
    rows = [["name", "definition"], ["=1+1", "@sum"], ["007", "#N/A"], ["pug", None]]
    write_sheet(tmp_path / "a.XLSX", rows)
    sheet = openpyxl.load_workbook(tmp_path / "a.XLSX").active
    assert [list(row) for row in sheet.values] == rows
    assert {cell.data_type for row in sheet.rows for cell in row if cell.value} == {"s"}
    assert read_terms(tmp_path / "a.XLSX") == [(a, b or "", ()) for a, b in rows[1:]]
    write_sheet(tmp_path / "a.csv", rows)
    assert list(csv.reader((tmp_path / "a.csv").read_text().splitlines()))[1] == ["'=1+1", "'@sum"]
    with pytest.warns(UserWarning, match="control characters"):
        write_sheet(tmp_path / "a.xlsx", [["name"], ["a\x07b"]])
