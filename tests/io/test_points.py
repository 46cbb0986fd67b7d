import gzip

import numpy as np
import openpyxl
import pytest

import rown_geoopt as rg
from rown_geoopt.io.export import Export, write_export

XY = [[0.125, -0.25], [0.5, 0.375], [-0.1, 0.0]]
NAMES, LABELS = ["Café", "NA", "007"], ["a", "b", "a"]
CLEAN = "name,x,y,label\nCafé,0.125,-0.25,a\nNA,0.5,0.375,b\n007,-0.1,0,a\n"
BODY = CLEAN.partition("\n")[2]
BARE = "0.125,-0.25\n0.5,0.375\n-0.1,0.0\n"
WORDS = "Café 0.125 -0.25\nNA 0.5 0.375\n007 -0.1 0\n"


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "points"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        coordinates, names, labels = rg.io.read_points(path, **options)[:3]
        return coordinates.tolist(), names, labels

    return read


def beside(text, before=(), after=()):
    """The lines of ``text``, with a cell put before or after each."""
    lines = text.splitlines()
    columns = [column for column in (before, lines, after) if column]
    return "\n".join(map(",".join, zip(*columns, strict=True)))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        BODY,
        *(CLEAN.encode(encoding) for encoding in ["utf-8-sig", "utf-16", "utf-32"]),
        gzip.compress(CLEAN.encode()),
        *(CLEAN.replace("\n", end) for end in ["\r", "\r\n", "\n\n", ",\n", "\n , ,\n"]),
        *(CLEAN.replace(",", mark) for mark in ["\t", ";", "|", " ", "   ", " , "]),
        *(CLEAN.replace(",", mark).replace(".", ",") for mark in "\t; "),
        "Run 3, final\n\n" + BODY.replace(",", ";").replace(".", ","),
        'name,x,y,label\nCafé,"0,125","-0,25",a\nNA,"0,5","0,375",b\n007,"-0,1",0,a',
        "Points\n\n" + CLEAN,
        "Points,,,\n" + BODY,
        "Exported:,2024-05-01\nRows:,3\n\n" + CLEAN,
        "sep=,\n" + CLEAN,
        "# made by a script\n# " + CLEAN,
        "NAME , X , Y , Labels\n" + BODY,
        "name,0,1,label\n" + BODY,
        "name,2019,2020,label\n" + BODY,
        "gene,u,v,tissue\n" + BODY,
        ",x,y,label\n" + BODY,
        "x,y,label\n" + BODY,
        beside(CLEAN, before=["", "0", "1", "2"]),
        beside("x,y\n" + BARE, before=["label", *LABELS], after=["name", *NAMES]),
        CLEAN.replace("-", "−").replace("0.5", "5E-01"),
    ],
)
def test_a_table_reads_the_same_however_it_is_saved(read, content):
    assert read(content) == (XY, NAMES, LABELS)


@pytest.mark.parametrize(
    "content",
    [
        BARE,
        "x,y\n" + BARE,
        "0,1\n" + BARE,
        "Some 3 points\nx y\n" + BARE.replace(",", " ").replace(".", ","),
        "# two coordinates each\n" + BARE.replace(",", " "),
        beside("0,1\n" + BARE, before=["", "0", "1", "2"]),
    ],
)
def test_coordinates_alone(read, content):
    assert read(content) == (XY, None, None)


def test_a_first_point_of_whole_numbers_is_no_header(read):
    assert read("0,0\n" + BARE)[0] == [[0, 0], *XY]
    assert read("0,1\n2,3\n4,5")[0] == [[0, 1], [2, 3], [4, 5]]
    assert read("a,0,0\nb,0.5,0.25")[:2] == ([[0, 0], [0.5, 0.25]], ["a", "b"])


@pytest.mark.parametrize("count_line", ["3 2\n", ""])
@pytest.mark.parametrize(
    "names",
    [NAMES, ["5", "1", "3"], [",", '"', "#"], ["nan", "inf", "a"], ["word", "New York", "a"]],
)
def test_word_vectors(read, count_line, names):
    lines = [f"{name} {x} {y} \n" for name, (x, y) in zip(names, XY, strict=True)]
    assert read(count_line + "".join(lines)) == (XY, names, None)


def test_numbers_are_labels_when_the_header_or_the_caller_says_so(read):
    expected = (XY, None, ["1", "0", "1"])
    for header in ["label", "Class", "cluster_id", "leiden", "seurat_clusters"]:
        assert read(beside("x,y\n" + BARE, after=[header, *"101"])) == expected
    assert read(beside("x,y\n" + BARE, after="z101"), label_column="Z") == expected
    assert read(beside(BARE, after="101"), label_column=3) == expected
    with pytest.raises(ValueError, match=r"whole numbers in column 3 .*--label-column"):
        read(beside(BARE * 2, after="101101"))
    assert len(read(beside(BARE * 2, after="101101"), as_is=True)[0][0]) == 3


@pytest.mark.filterwarnings("ignore:Left out")
@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("No,u,v", "{n},{x},{y}"),
        ("Obs,u,v", "{n},{x},{y}"),
        ("u,v,row", "{x},{y},{n}"),
        ("Unnamed: 0,u,v", "{n},{x},{y}"),
        ("sample_id,u,v", "{n}0,{x},{y}"),
        ("", "{n},{x},{y}"),
        ("cell,u,v,louvain", "c{n},{x},{y},{k}"),
        ("cell,u,v,RNA_snn_res.0.5", "c{n},{x},{y},{k}"),
        ("cluster,u,v,batch", "{k},{x},{y},{k}"),
        ("u,v,cluster", "{x},{y},{k}.0"),
        ("u,v,leiden_0.5", "{x},{y},{k}"),
        ("UMAP_1,UMAP_2,n_genes,pseudotime", "{x},{y},{n}17,{x}"),
        ("x1,x2,y", "{x},{y},{k}"),
    ],
)
def test_numbers_of_rows_and_clusters_are_no_coordinates(read, header, row):
    rows = (row.format(n=n, k=n % 2, x=x, y=y) for n, (x, y) in enumerate(XY * 2, 1))
    assert read("\n".join([header, *rows]))[0] == XY * 2


def test_a_column_that_is_left_out_is_named(read):
    with pytest.warns(UserWarning, match=r"Left out column 5 \('note'\)"):
        assert read(beside(CLEAN, after=["note", "", "ok", "ok"])) == (XY, NAMES, LABELS)


def test_a_row_of_totals_is_refused(read):
    with pytest.raises(ValueError, match="Line 5 looks like a row of totals"):
        read(CLEAN + "Total,0.525,0.125,")
    with pytest.raises(ValueError, match="Line 4 looks like a row of totals"):
        read(BODY + "Total,0.525,0.125,")
    assert read(WORDS + "total 0.1 0.2")[1][-1] == "total"


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    rows = [[name, *xy, label] for name, xy, label in zip(NAMES, XY, LABELS, strict=True)]
    for row in [["Points"], [], ["Name", "x", "y", "Label"], *rows]:
        book.active.append([None, *row])
    book.create_sheet("Notes", 0).append(["none"])
    book.save(tmp_path / "p.xlsx")
    with pytest.warns(UserWarning, match="sheet 'Sheet' was read"):
        points = rg.io.read_points(tmp_path / "p.xlsx")
    assert (points.coordinates.tolist(), points.names, points.labels) == (XY, NAMES, LABELS)


@pytest.mark.parametrize(("saved", "loaded"), [("f4", "f4"), (">f8", "f8"), ("i2", "f8")])
def test_npy_keeps_its_precision(tmp_path, saved, loaded):
    values = np.array([[1.1, 2, 7], [3, 4, 8]]).astype(saved)
    np.save(tmp_path / "p.npy", values)
    np.testing.assert_array_equal(
        rg.io.read_points(tmp_path / "p.npy").coordinates, values.astype(loaded), strict=True
    )
    with pytest.raises(ValueError, match=r"no column of names or labels.*\.npz"):
        rg.io.read_points(tmp_path / "p.npy", label_column=3)


@pytest.mark.parametrize(
    ("values", "message"), [(np.array([[{}]]), "never loaded"), (np.ones(3), r"shape \(3,\)")]
)
def test_npy_of_other_things_is_refused(tmp_path, values, message):
    np.save(tmp_path / "p.npy", values)
    with pytest.raises(ValueError, match=message):
        rg.io.read_points(tmp_path / "p.npy")


def test_npz_holds_one_array_or_names_its_points(tmp_path):
    def load(**arrays):
        np.savez(tmp_path / "p.npz", **arrays)
        coordinates, names, labels = rg.io.read_points(tmp_path / "p.npz")[:3]
        return coordinates.tolist(), names, labels

    assert load(embedding=XY) == load(**{"emb.weight": XY}) == (XY, None, None)
    assert load(names=NAMES, labels=LABELS, points=XY, scales=XY) == (XY, NAMES, LABELS)
    with pytest.raises(ValueError, match=r"arrays a, b\. Name one"):
        load(a=XY, b=XY)
    with pytest.raises(ValueError, match="one entry for each point"):
        load(points=XY, names=["a"])
    with pytest.raises(ValueError, match="never loaded"):
        load(points=XY, names=np.array(NAMES, dtype=object))


def test_an_exported_table_gives_its_means_and_its_true_names(read):
    text = "name,label,x1,x2,scale_1,scale_2\n'=1+1,''a,0.1,0.2,0.5,0.5\n'tis,b,0.3,0.4,0.5,0.5"
    assert read(text) == ([[0.1, 0.2], [0.3, 0.4]], ["=1+1", "'tis"], ["'a", "b"])


def test_every_digit_survives_past_the_sampled_rows(read):
    values = np.random.default_rng(0).normal(size=(500, 3)) * [1e-9, 1, 1e9]
    text = "\n".join(";".join(map(repr, row)) for row in values.tolist())
    assert read(text)[0] == read(text.replace(".", ","))[0] == values.tolist()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("0.5", "n/a"), r"Line 3, column 2 \('x'\), is 'n/a'.*--label-column"),
        (CLEAN.replace("0.375", ""), r"Line 3, column 3 \('y'\), is empty"),
        (CLEAN.replace("0.5", "NaN"), "Line 3, .* is 'NaN'"),
        (BARE.replace("0.125", "oops"), "Line 1, column 1, is 'oops'"),
        (BARE.replace(",-0.25", ""), "Line 1, column 2, is empty"),
        (BARE + "0.1,0.2,0.3", "Line 4 has 3 cells"),
        (CLEAN.replace("NA", '"NA'), "Line 3, .* opens a quote"),
        ("x;y\n1,234;5\n2,500;6", "is '1,234'.* thousands"),
        ("x;y\n0,5;1,5\n1.234;6,1", "is '1.234'.* thousands"),
        ("x,y\n0,5,0,25\n0,1,0,3", "Line 2 has 4 cells"),
        ("4 2\n" + WORDS, "announces 4 points, but 3 follow"),
        ("3 2\n" + WORDS.replace("NA", "NA 0.1"), "Line 3, .* is not a word and 2 finite numbers"),
        ("name,x,y\n", "no column of numbers"),
        ("", "empty"),
        (b"3 2\nword \0\0\x80?", "not text"),
        (gzip.compress(CLEAN.encode())[:-12], "truncated"),
        (b"PK\x03\x04 and no more", "not a whole xlsx"),
    ],
)
def test_mistakes_are_named(read, content, message):
    with pytest.raises(ValueError, match=f"Cannot read .*points. .*{message}"):
        read(content)


def test_an_unknown_column_lists_the_known_ones(read):
    with pytest.raises(ValueError, match=r"name_column \(--name-column\) is 'id'.*'name', 'x'"):
        read(CLEAN, name_column="id")


def test_the_size_limit_counts_unpacked_bytes(read, monkeypatch):
    monkeypatch.setattr("rown_geoopt.io.limits.MAX_BYTES", 1000)
    with pytest.raises(ValueError, match="limit of 1,000 bytes"):
        read(gzip.compress(BARE.encode() * 100))


@pytest.mark.parametrize("count_line", ["3 2\n", ""])
def test_quotes_are_part_of_a_word(read, count_line):
    names = ['"hello"', "hello", '"']
    lines = [f"{name} {x} {y}\n" for name, (x, y) in zip(names, XY, strict=True)]
    assert read(count_line + "".join(lines)) == (XY, names, None)


def test_quotes_as_r_and_pandas_write_them_are_not(read):
    assert read('"x" "y"\n"a" 0.1 0.2\n"b" 0.3 0.4')[1] == ["a", "b"]
    assert read('a 0.1 0.2\n"b c" 0.3 0.4')[1] == ["a", "b c"]


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.parametrize("ending", ["txt", "csv", "npz"])
def test_an_export_reads_back_with_the_same_names(tmp_path, ending, seed):
    random = np.random.default_rng(seed)
    pieces = [*"\"\"''#,;|=-+@1.e犬", "# ", "NA", "name", "0.5", *" \t\n\xa0"]
    pieces = [piece for piece in pieces if ending != "txt" or piece.strip() == piece]
    texts = ("".join(random.choice(pieces, random.integers(1, 4))) for _ in range(2 + seed))
    names = list(dict.fromkeys(texts))
    points = random.uniform(-0.5, 0.5, (len(names), 2))
    write_export(
        tmp_path / f"a.{ending}", Export(names, names, points, "poincare", None), None, False
    )
    found = rg.io.read_points(tmp_path / f"a.{ending}")
    assert (found.names, found.coordinates.tolist()) == (names, points.tolist())
    assert found.space == "poincare"


@pytest.mark.parametrize("content", ["[Term]\nid: X:1\nis_a: X:2", "((a,b),c);", "cat,mammal"])
def test_a_hierarchy_has_to_be_embedded_first(read, content):
    with pytest.raises(ValueError, match="Embed it first, with `rown embed"):
        read(content)
