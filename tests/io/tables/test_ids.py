"""Tables of ids and parents: other columns, respelt numbers, lists, and obsolete rows."""

import numpy as np
import pytest

SHOP = "Boats>Shop Cars>Shop Parts>Boats"
ROWS = [(1, None, "Shop", 2), (2, 1, "Boats", 1), (3, 1, "Cars", 0), (4, 2, "Parts", 0)]
SPELLINGS = ["{}", "{}.0", "{},0", "{}.00", "{:03}", "'{}", "{:.0E}", "{:.2E}"]


@pytest.mark.parametrize(
    "about",
    [
        *("num_children", "has_children", "children", "Child count", "numChildren", "# children"),
        *("n_descendants", "is_parent", "has_parent", "num_parents", "Number of child nodes"),
        *(
            "is_child",
            "childrenCount",
            "first_child_id",
            "descendants",
            "numchild",
            "leaf_children",
            "child_index",
        ),
    ],
)
@pytest.mark.parametrize("cell", [str, lambda n: str(bool(n)).lower()], ids=["count", "flag"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_column_about_kin_names_none(links, about, cell, order):
    rows = [("id", "parent_id", "name", about)]
    rows += [(str(id), str(parent or ""), name, cell(n)) for id, parent, name, n in ROWS]
    assert links("\n".join(",".join(row[::order]) for row in rows)) == SHOP


@pytest.mark.parametrize("of_id", SPELLINGS[:6])
@pytest.mark.parametrize("of_parent", SPELLINGS)
def test_a_number_matches_under_any_spelling(links, of_id, of_parent):
    rows = (f"{of_id.format(i)};{of_parent.format(p) if p else ''};{n}" for i, p, n, _ in ROWS)
    assert links("\n".join(["id;parent;name", *rows])) == SHOP


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("id;parent;name\n0;;T\n1;0,0;A\n2;1,0;B", "A>T B>A"),
        ('id,parent,name\n1200,,T\n7,"1,200",A\n8,1 200,B', "A>T B>T"),
        ("id,parent,name\n1.0,1,T\n2.0,1,A", "A>T"),
        ("1.0,,T\n2.0,1,A\n3.0,2,B", "A>T B>A"),
        ("child,parent\n2,1.0\n3,2.0\n1,", "2>1 3>2"),
        ("id,parent,name\n1,,T\n01,1,A\n2,01,B", "A>T B>A"),
        ("id, parent, n\n10, , 2\n20, 10, 2\n30, 10, 0\n40, 20, 0", "20>10 30>10 40>20"),
        ("id,parent,child_name\n1,,T\n2,1,A", "A>T"),
        ("id,has_parent\na,\nb,a", "b>a"),
        ("id,is_child_of\na,\nb,a", "b>a"),
        ("id,child,parent\n1,5,3\n2,6,3\n3,3,1", "3>1 5>3 6>3"),
    ],
)
def test_ids_that_could_be_mistaken(links, content, expected):
    assert links(content) == expected


@pytest.mark.parametrize("header", ["parent", "parents", "Parent IDs"])
@pytest.mark.parametrize(
    "cell",
    [
        "2|3",
        "2; 3",
        "2,3",
        "[2, 3]",
        "['2', '3']",
        '[""2"",""3""]',
        "{2,3}",
        "(2, 3)",
        "2 3",
        "2\n3",
    ],
)
def test_a_cell_may_list_parents(links, header, cell):
    content = f'id,{header},name\n1,[],T\n2,[1],A\n3,1,B\n4,"{cell}",C'
    assert links(content) == "A>T B>T C>A C>B"


@pytest.mark.parametrize(
    "content",
    [
        "child,parents\ncat,mammal|pet\nmammal,animal\nbird,animal",
        "child,parent\ncat,mammal; pet\nmammal,animal\nbird,animal",
        'child,parents\ncat,"mammal, pet"\nmammal,animal\nbird,animal',
        "child,parents\ncat,\"['mammal', 'pet']\"\nmammal,['animal']\nbird,[animal]",
        "cat\tmammal|pet\nmammal\tanimal\nbird\tanimal",
        "child,parent 1,parent 2\ncat,mammal,pet\nmammal,animal,\nbird,animal,",
        "name,Parent,Second parent\ncat,mammal,pet\nmammal,animal,\nbird,animal,",
        "parent,children\nanimal,mammal|bird\nmammal,cat\npet,cat",
        "id,name,children\n1,animal,2;3\n2,mammal,4\n3,bird,\n4,cat,\n5,pet,4",
    ],
)
def test_listed_names_need_no_row(links, content):
    assert links(content) == "bird>animal cat>mammal cat>pet mammal>animal"


@pytest.mark.parametrize("root", ["Nuts, Seeds", "(other)", "polar bear", "a; b"])
def test_a_root_that_resembles_a_list_is_one_name(links, root):
    assert links(f"child\tparent\nx\t{root}\ny\t{root}") == f"x>{root} y>{root}"


@pytest.mark.parametrize(
    ("header", "live", "gone"),
    [("Obsolete", "false", "TRUE"), ("is_deprecated", "", "x"), ("Status", "active", "Retired")],
)
def test_obsolete_rows_are_no_nodes(read, links, header, live, gone):
    rows = f"1,,T,{live},\n2,1,Old,{gone},3\n3,1,New,{live},\n4,2,A,{live},\n5,,Lost,{gone},"
    content = f"id,parent,name,{header},replaced_by\n{rows}"
    assert links(content) == "A>New New>T"
    assert (read(content).names, read(content).index("2")) == (["1", "3", "4"], 1)
    with pytest.raises(ValueError, match="parents of '4' are obsolete"):
        read(content.replace("4,2", "4,5"))
    assert links(f"path,{header.replace('Status', 'obsolete')}\nT > A,\nT > B,{gone}") == "A>T"


def test_a_column_of_relations_is_heeded(links):
    content = "child,relation,parent\na,is_a,t\nb,part_of,t\nc,near,t"
    assert links(content, relations=("is_a", "part_of")) == "a>t b>t"
    for relations in None, "has_part":
        with pytest.raises(ValueError, match=r"column 2 .* are 'is_a', 'near', .*--relations"):
            links(content, relations=relations)


@pytest.mark.parametrize("kind", ["skos:narrower", "has_part", "parent of"])
def test_links_that_lead_down_are_not_read_as_leading_up(links, kind):
    content = f"source,relation,target\nt,{kind},a\na,{kind},b"
    with pytest.raises(ValueError, match=r"from the parent to the child.*--parent-column\) to 1"):
        links(content)
    assert links(content, parent_column=1) == "a>t b>a"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            "id,parent,name\n1,,T\n2,1,A\n3,1,B\n4,99,C",
            "no row of their own.*'99'.*--parent-column",
        ),
        (
            "child,parent\nanimal,\ncat,animal\nowl,animal\ndog,anmal",
            "no row of their own.*'anmal'",
        ),
        ("id,parents\n1,\n2,1\n3,1\n4,2|99", "no row of their own.*'99'"),
        ("id,parent\n01,\n001,01\n2,01\n3,1", "no row of their own.*'1'"),
        ("id,parent\n10,\n12,10\n3,1E+01", r"'1E\+01' may be rounded"),
        ("id,parent\n1E+00,\n2E+00,1", r"rounded numbers of '1E\+00'"),
        ("gene,parent\n2-Sep,septins\nSEPT9,septins", "dates .*'2-Sep'"),
        ("id;parent\n0;\n1;0\n2;0\n3;2,0", "'2,0' may be one number"),
        ('child,parent\ncat,"mammal, pet"\nmammal,animal', "'mammal, pet' lists several"),
        ("child,parent\ncat,mammal\ndog,\ncow,\nmammal,animal", "Line 3 gives 'dog' no parent"),
        ("id,parent,name\n1,,T\n2,1,A\nTotal,,2", "Line 4 looks like a row of totals"),
        ("child,parent\na,t\nb,t\nGrand total,2", "row of totals"),
        ("Level 1,Level 2\nA,a\nA,b\nA Total,", "'A Total' looks like a row of totals"),
        ("child,parent\na,t\nb,t\nSource: a census", "Line 4 gives 'Source: a census'"),
        ("id,parent,obsolete\n1,,\n2,1,soon", "column 3.*'soon'"),
        ("cat,mammal,pet\nmammal,animal,\npet,animal,\ndog,mammal,pet", "Column 3 names nodes"),
        ("owl,bird\nchild,parent\na,t\nb,t", "looks like a header"),
        ("name,parent,grandparent\ncat,mammal,animal\nowl,bird,animal", "Column 3 names nodes"),
        ("I. Animals\nA. Mammals\n1. Cat\n2. Dog\nB. Birds", "by I. and A., but not indented"),
        ("source,target,weight\na,b,1\nb,c,2\nc,a,1\nc,d,4", "like a network.*--graph"),
        ("source,target\na,b\nb,c\nc,a\nc,d", "has a cycle.*--graph"),
    ],
)
def test_a_doubt_is_a_refusal_that_names_its_cause(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


@pytest.mark.parametrize("seed", range(10))
def test_random_tables_read_as_they_were_meant(read, seed):
    random = np.random.default_rng(seed)
    ids = random.permutation(900)[:60] + 1
    parents = [sorted({*random.choice(ids[:i], 1 + (i % 7 == 0))}) if i else [] for i in range(60)]
    spell, (joint, form) = (
        random.choice(["{}", "{}.0", "{:04}"]),
        [("|", "{}"), (", ", "[{}]")][seed % 2],
    )
    cells = [form.format(joint.join(map(spell.format, above))) for above in parents]
    counts = [sum(id in above for above in parents) for id in ids]
    lines = list(map("{}\t{}\t{}".format, ids, cells, counts))
    h = read("\n".join(["id\tparents\tnum_children", *random.permutation(lines)]))
    expected = {(str(id), str(p)) for id, above in zip(ids, parents, strict=True) for p in above}
    assert {(h.names[child], h.names[parent]) for child, parent in h.edges} == expected
