import gzip
import io

import numpy as np
import openpyxl
import pytest

import rown_geoopt as rg

PAIRS = [("007", "NA"), ("Café", "NA"), ("NA", "life"), ("bird", "life")]
BARE = "".join(f"{child},{parent}\n" for child, parent in PAIRS)
FLIPPED = "".join(f"{parent},{child}\n" for child, parent in PAIRS)
CLEAN = "child,parent\n" + BARE

SHOP = [("1", "", "Shop"), ("02", "1", "Boats, small"), ("3", "1", "Cars")]
SHOP += [("4", "02", "Parts"), ("5", "3", "Parts")]


def shop(header, template):
    rows = [template.format(id=id, parent=parent, label=f'"{label}"') for id, parent, label in SHOP]
    return "\n".join([header, *rows])


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(encoding) for encoding in ["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
        gzip.compress(CLEAN.encode()),
        *(t.replace(",", mark) for t in (BARE, CLEAN) for mark in [*",;|\t ", " , ", "   "]),
        *(t.replace("\n", end) for t in (BARE, CLEAN) for end in ["\r", "\r\n", "\n\n", ",\n,,\n"]),
        *(title + t for t in (BARE, CLEAN) for title in ["Animals,\n\n", "# a, b\n"]),
        "My animals\n" * 6 + CLEAN,
        "Parent categories, by child id\n\n" + CLEAN,
        "Exported by:,me\nRows:,4\n" + CLEAN,
        "My three animals\n\n" + BARE.replace(",", " "),
        " PARENT , Child \n" + FLIPPED,
        "# parent,child\n" + FLIPPED,
        "Hypernym,Hyponym\n" + FLIPPED,
        "Parent category,Category\n" + FLIPPED,
        "Category,Subcategory\n" + FLIPPED,
        "Subclass,Class\n" + BARE,
        "employee,manager\n" + BARE,
        "source,target\n" + BARE,
        "Target,Source\n" + FLIPPED,
        "life,\n" + BARE,
        "life\n" + BARE,
        CLEAN + "life,\n",
        "parent,child\n,life\n" + FLIPPED,
        CLEAN + CLEAN,
        BARE.replace(",", "\t") + "bird\tbird\n",
        "id1,id2,weight\n" + BARE.replace("\n", ",1\n"),
        BARE.replace("\n", ",1.0\n"),
        BARE.replace(",", ",is_a,"),
        BARE.replace(",", " -> "),
        ",child,parent\n" + "".join(f"{i},{c},{p}\n" for i, (c, p) in enumerate(PAIRS)),
    ],
)
def test_a_list_reads_the_same_however_it_is_saved(edges, content):
    assert edges(content) == edges(content, by="labels") == PAIRS


@pytest.mark.parametrize(
    "pairs",
    [
        [("father", "parent"), ("parent", "person")],
        [("person", "entity"), ("child", "person"), ("parent", "person")],
        [("a", "b")],
        [("child care", "parent aid"), ("leave", "parent aid")],
        [("a", "r"), ("b", "r"), ("blood type", "group")],
        [("text/css", "mime"), ("text/html", "mime")],
        [("text/css", "text"), ("text/html", "text"), ("text", "media")],
        [("http://x/a", "http://x/r"), ("http://x/b", "http://x/r")],
        [("age >60", "age"), ("age >80", "age >60")],
        [("(none)", "#tag"), ("#tag", "polar bear"), ('12" vinyl', "polar bear")],
        [("city", "region"), ("region", "country"), ("town", "region")],
        [("1.0", "1"), ("1.0.1", "1.0"), ("1.1", "1")],
    ],
)
@pytest.mark.parametrize("separator", ",\t")
def test_names_that_resemble_syntax_are_names(edges, pairs, separator):
    assert edges("\n".join(map(separator.join, pairs))) == sorted(pairs)


@pytest.mark.parametrize(
    "content",
    [
        shop("id,parent,label", "{id},{parent},{label}"),
        shop("Name;ParentID;CategoryID", "{label};{parent};{id}"),
        shop("code,description,title,parent_code,depth", "{id},x{id},{label},{parent},1"),
        shop("id parent_id name", "{id} {parent} {label}").replace("1  ", "1 1 "),
        shop("id,name,parent_name,parent_id", "{id},{label},x{parent},{parent}"),
        shop("id,parent,label", "{id},{parent},{label}").replace(",1,", ",1.0,"),
        shop("", "{id},{parent},{label}"),
        shop("", "{id}\t{label}\t{parent}"),
    ],
)
def test_a_table_of_ids_keeps_ids_and_labels(read, content):
    h = read(content)
    assert (h.names, h.labels) == ([row[0] for row in SHOP], [row[2] for row in SHOP])
    assert h.edges.tolist() == [[1, 0], [2, 0], [3, 1], [4, 2]]


def test_parents_may_be_given_by_name_or_several_to_a_cell(edges):
    assert edges("id,name,parent\n1,a,\n2,b,a\n3,c,b") == [("b", "a"), ("c", "b")]
    assert edges("id,parents\na,\nb,a\nc,a|b") == [("b", "a"), ("c", "a"), ("c", "b")]


def test_a_parent_without_a_row_takes_its_label_from_its_childs(read):
    h = read("child_id,child_name,parent_id,parent_name\n2,Cat,1,Mammal\n3,Dog,1,Mammal")
    assert h.labels == ["Cat", "Mammal", "Dog"]


def test_a_workbooks_numbers_become_names(edges):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in [["Shop"], [], [None, "Parent", "ID"], [None, None, 1], [None, 1.0, "007"]]:
        book.active.append(row)
    book.save(file)
    assert edges(file.getvalue()) == [("007", "1")]


@pytest.mark.parametrize("seed", range(20))
def test_random_trees_of_numbers_with_weights(edges, seed):
    random = np.random.default_rng(seed)
    ids = random.permutation(300).astype(str)[: random.integers(2, 300)]
    pairs = [(ids[i], ids[random.integers(i)]) for i in range(1, len(ids))]
    lines = random.permutation([f"{child} {parent} 1" for child, parent in pairs])
    assert edges("\n".join(lines)) == sorted(pairs)


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (FLIPPED, {"parent_column": 1}),
        (FLIPPED, {"child_column": "2"}),
        ("source,target\n" + FLIPPED, {"parent_column": "Source"}),
        ("source,target\n" + FLIPPED, {"parent_column": 1}),
        ("Oben,Unten\n" + FLIPPED, {"parent_column": "oben"}),
        (BARE.replace(",", ",x,y,"), {"child_column": 1, "parent_column": 4}),
    ],
)
def test_the_caller_may_choose_the_columns(edges, content, options):
    assert edges(content, **options) == PAIRS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (FLIPPED, r"upside down: it has 3 roots and 1 leaf.*--parent-column\) to 1"),
        ("child,parent\n" + FLIPPED, "upside down"),
        ("Unten,Oben\n" + BARE, "Line 1, .* shares nothing.*--parent-column"),
        ("Animals\n" + BARE, "Line 1 gives 'Animals' no parent"),
        (BARE + "owl,Bird", "'bird' and 'Bird' look like one node"),
        (CLEAN + "owl,birds\nbirds,life\nhen,birsd", "'birsd' may be 'birds' misspelt"),
        (CLEAN + "# pets, wild", "looks like a header or a comment"),
    ],
)
def test_a_doubt_is_a_refusal_until_the_user_says_that_they_mean_it(read, content, message):
    with pytest.raises(ValueError, match=f"{message}.*--as-is"):
        read(content)
    assert len(read(content, as_is=True).edges) >= 4


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("source,target\n" + FLIPPED, {}, "upside down.*--parent-column"),
        ("a,b,c\nd,e,f", {}, "which column is the parent.*--parent-column.*--format"),
        (shop("", "{parent},{id},{label}"), {}, "which column is the parent"),
        (
            BARE.replace(",", " ") + "polar bear NA",
            {},
            "which column is the parent|Line 5 has 3 cells",
        ),
        (CLEAN + "a,b,NA", {}, "Line 6 has 3 cells"),
        ("id,parent,name\n,1,Cars", {}, "Line 2 has no child"),
        ("id,parent,name\n2,1,Cars\n2,1,Boats", {}, "Line 3 labels '2' as 'Boats'"),
        (BARE + "life,007", {}, "cycle"),
        ("child,parent\n", {}, "no row below its header"),
        ("id,parent\na,\nb,", {}, "no edge"),
        ("a\nb\nsea bird", {}, "Line 3 has 2 cells|no parent"),
        ("a", {"format": "edges"}, "which column is the parent"),
        ("\n \n", {}, "empty"),
        (CLEAN, {"parent_column": "up"}, "'up', but it must be .* 'child', 'parent'"),
        (CLEAN, {"parent_column": 1, "child_column": 1}, "must differ"),
        (CLEAN, {"tree": 1}, r"--tree\) does not apply"),
        (CLEAN, {"format": "csv"}, "must be one of 'edges'"),
    ],
)
def test_mistakes_are_named(read, content, options, message):
    with pytest.raises(ValueError, match=message):
        read(content, **options)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"Cannot read .*absent.csv"):
        rg.Hierarchy.read(tmp_path / "absent.csv")
