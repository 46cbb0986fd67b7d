"""Files without a column of parents: outlines, codes and lineages."""

import numpy as np
import pytest
from openpyxl.styles import Alignment

NAMES = ["Home goods", "Kitchen ware", "Pans, pots", "TV/Audio", "Garden tools"]
DEPTHS = [0, 1, 2, 2, 1]
HOME = (
    "Garden tools>Home goods Kitchen ware>Home goods Pans, pots>Kitchen ware TV/Audio>Kitchen ware"
)


def outline(step, template="{}{}"):
    return "\n".join(template.format(step * d, name) for d, name in zip(DEPTHS, NAMES, strict=True))


def coded(codes, template='{},"{}"'):
    return "\n".join(map(template.format, codes.split(), NAMES))


@pytest.mark.parametrize(
    "content",
    [
        *(outline(step) for step in [" ", "  ", "    ", "\xa0\xa0", "\u3000", "-- ", "│   "]),
        *(
            outline(step, "{}" + bullet + " {}")
            for step in ["  ", "\t"]
            for bullet in ["-", "*", "1."]
        ),
        *(outline("  ", "{}" + number + " {}") for number in ["a.", "(b)", "iv."]),
        "Home goods:\n  Kitchen ware:\n    - Pans, pots\n    - TV/Audio\n  Garden tools",
        outline("  ", "    {}{}"),
        outline("  ", '"{}{}"'),
        outline("  ", '"{}{}",3'),
        outline("  ", "{}{}\t3"),
        "Our shop\n\n" + outline("  "),
        "Category\n" + outline("  ").replace("\n", "\n\n"),
        "Home goods\n├── Kitchen ware\n│   ├── Pans, pots\n│   └── TV/Audio\n└── Garden tools",
        "Home goods\n|-- Kitchen ware\n|   |-- Pans, pots\n|   `-- TV/Audio\n`-- Garden tools",
        "# Home goods\n## Kitchen ware\n- Pans, pots\n- TV/Audio\n## Garden tools",
        "level;name\n" + coded("1 2 3 3 2", "{};{}"),
    ],
)
@pytest.mark.filterwarnings("ignore:Line 1, .Our shop., was left out as a title")
def test_an_outline_reads_the_same_however_it_is_typed(links, content):
    assert links(content) == HOME


def test_a_workbook_may_indent_with_spaces_or_with_its_button(links, workbook):
    def indent(sheet):
        for (cell,), depth in zip(sheet.rows, DEPTHS, strict=True):
            cell.alignment = Alignment(indent=depth)

    assert links(workbook([[name] for name in NAMES], indent)) == HOME
    assert links(workbook([[line] for line in outline("  ").split("\n")])) == HOME


@pytest.mark.parametrize(
    "content",
    ["b,a\n c,a\n d,a", "b a\n    c a\n    d b", "10  1\n 2  1\n 3 10", "  b,a\n  c,a\n  d,b"],
)
def test_pairs_with_stray_spaces_are_no_outline(read, content):
    assert len(read(content).edges) == 3


@pytest.mark.parametrize(
    "codes",
    [
        "1 1.1 1.1.1 1.1.2 1.2",
        "1. 1.1. 1.1.1. 1.1.10. 1.10.",
        "1.0 1.1 1.1.1 1.1.2 1.2",
        "1.0.0 1.1.0 1.1.1 1.1.2 1.2.0",
        "1 1-1 1-1-1 1-1-2 1-2",
        "11 111 1111 1112 112",
        "11.0 111.0 1111.0 1112.0 112.0",
        "31-33 311 3111 3112 331",
        "01 01.1 01.11 01.12 01.2",
        "A A01 A01A A01B A02",
        "A00-B99 A00-A09 A00 A01 A15-A19",
        "A01 A01.111 A01.111.5 A01.111.52 A01.236",
    ],
)
@pytest.mark.parametrize(
    ("header", "template"),
    [
        ("code,name\n", '{},"{}"'),
        ("", "{}\t{}"),
        ("", "{} {}"),
        ("Title\n\nNr;Bezeichnung\n", "{};{}"),
    ],
)
def test_codes_give_the_parents(read, links, codes, header, template):
    assert links(header + coded(codes, template)) == HOME
    assert read(header + coded(codes, template)).names == codes.split()


def test_codes_beside_other_columns(links):
    content = "n,level,code,title\n1,1,1,A\n2,2,11,B\n3,3,111,C\n4,1,2,D\n5,2,21,E"
    assert links(content) == links(content, format="codes", child_column="code") == "B>A C>B E>D"


def test_codes_that_lost_their_zeros(links):
    assert links("code,name\n1,A\n101,B\n102,C\n10,D\n1001,E") == "B>A C>A E>D"


@pytest.mark.parametrize("id", ["{}", "OTU{}"])
@pytest.mark.parametrize("order", [list, sorted])
def test_ids_that_merely_count_are_no_codes(read, id, order):
    with pytest.raises(ValueError, match=r"looks flat.*--format"):
        read("\n".join(order(f"{id.format(i)},name {i}" for i in range(1, 150))))


@pytest.mark.parametrize("seed", range(10))
def test_a_random_tree_reads_alike_as_an_outline_and_as_codes(links, seed):
    random, codes = np.random.default_rng(seed), [(1,)]
    for _ in range(80):
        parent = codes[random.integers(1 + len(codes) // 4)]
        codes.append((*parent, 1 + sum(code[:-1] == parent for code in codes)))
    names = {code: f"node {i}" for i, code in enumerate(codes)}
    expected = " ".join(sorted(f"{names[code]}>{names[code[:-1]]}" for code in codes[1:]))
    assert links("\n".join("  " * len(code) + names[code] for code in sorted(codes))) == expected
    lines = [f"{'.'.join(map(str, code))},{names[code]}" for code in codes]
    assert links("\n".join(random.permutation(lines))) == expected


LINEAGES = ["d__B;p__X;c__U", "d__B;p__X;c__U", "d__B;p__Y;c__"]
RANKS = "c__U>p__X p__X>d__B p__Y>d__B"


@pytest.mark.filterwarnings("ignore:Left out column")
@pytest.mark.parametrize("mark", [";", "; ", "|"])
@pytest.mark.parametrize("separator", "\t,")
@pytest.mark.parametrize(
    ("header", "template", "has_ids"),
    [
        ("", "G{i}@{lineage}", True),
        ("accession@gtdb_taxonomy\n", "G{i}@{lineage}", True),
        ("Feature ID@Taxon@Confidence\n", "G{i}@{lineage}@0.9", True),
        ("#OTU ID@S1@S2@taxonomy\n", "G{i}@{i}@4@{lineage}", True),
        ("Probe@Abstammung\n", "G{i}@{lineage}", True),
        ("", "{lineage}@{i}", False),
        ("", "7@{lineage}", False),
        ("count@lineage\n", "{i}@{lineage}", False),
    ],
)
def test_a_lineage_beside_ids_or_counts(links, mark, separator, header, template, has_ids):
    rows = (template.format(i=i, lineage=x.replace(";", mark)) for i, x in enumerate(LINEAGES))
    content = (header + "\n".join(rows)).replace("@", separator)
    assert links(content) == "G0>c__U G1>c__U G2>p__Y " * has_ids + RANKS


def test_a_number_for_each_lineage_is_the_id_of_its_last_rank(read):
    assert read("taxid\tlineage\n2\tA\n5\tA;B\n9\tA;B;C").names == ["2", "5", "9"]
    assert read("taxid\tname\tlineage\n9\tC\tA;B").labels == ["A", "B", "C"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("A\n    b\n        c\n      d", "Line 4, 'd', is not in line"),
        ("A\n    b\n     c\nD\n    e", "Line 3, 'c', is not in line"),
        ("Our shop\nA\n  b\n  c", "'Our shop' has neither parent nor child"),
        ("level,name\n1,A\n2,b\n2,c\n3,d", "sorted by level"),
        ("code,name\n1,A\n1.1,B\n1.2,C\n1.3.1,D", "level above '1.3.1'"),
        ("code,name\n1,A\n1.1,B\n1.2,C\nTotal,3", "Line 5 looks like a row of totals"),
        ("code,name\n1,A\n1.1,B\n,C\n1.2,D", "Line 4, 'C', has no code"),
        ("level,name\n1,A\n3,b\n2,c", "Line 3 skips a level"),
        ("cat\tmammal;pet\ndog\tmammal;pet", "may hold lineages.*--parent-column"),
        ("B1,thiamine\nB12,cobalamin\nB2,riboflavin", "looks flat.*--format"),
        ("id,path\n1,A > B\n2,\n3,A > C", "Line 3, '2', has no path"),
        ("ID,Level 1,Level 2\n1,A,b\n2,,", "Line 3, '2', has no path"),
    ],
)
def test_a_doubt_is_a_refusal_that_names_its_cause(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Parent stuff\n  Child seats\n  Toys", "Child seats>Parent stuff Toys>Parent stuff"),
        ("A\n  b\nC\nD\nE", "b>A"),
        ("code,name\n1,A\n2,B\n3,C\n4,D\n1.1,E", "E>A"),
        (
            "k__B\t2\t9.5\nk__B|p__F\t2|12\t6.5\nk__B|p__P|c__A\t2|7|9\t3.0",
            "c__A>p__P p__F>k__B p__P>k__B",
        ),
    ],
    ids=range(4),
)
def test_files_that_resemble_others(links, content, expected):
    assert links(content) == expected


@pytest.mark.parametrize(
    "content", ["id,path\n1,A > B\n2,A > Nuts, seeds", "Level 1,Level 2\nA,b\nA,Nuts, seeds"]
)
def test_the_rest_of_a_name_is_never_dropped(read, content):
    with pytest.raises(ValueError, match="Line 3 has 3 cells"):
        read(content)
