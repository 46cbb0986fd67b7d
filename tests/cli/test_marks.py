"""The explorer's marks, given to rown extend and rown update."""

import csv
from pathlib import Path

import pytest

import rown_geoopt as rg
from rown_geoopt.hierarchy.marks import edited
from rown_geoopt.io.reviews import holds_marks, read_marks, read_suggestions
from rown_geoopt.io.sheets import write_sheet

HEADER = "mark,finding,node,suggested,doubted,definition,synonyms\n"
TERMS = "accepted,new term,'=café,1,,a place,bar|inn\nrejected,new term,pub,2,,,\n"
OLD = rg.Hierarchy.from_edges([(1, 0), (2, 0), (3, 1), (4, 1), (5, 2)], labels={2: "two"})


@pytest.fixture(autouse=True)
def _model(rown):
    rg.HierarchyEmbedding(dim=2, epochs=2, random_state=0).fit(OLD).save("m.rown")


def marks(lines):
    Path("marks.csv").write_text(HEADER + lines, encoding="utf-8")
    return read_marks("marks.csv")


def test_extend_adds_the_accepted_terms(rown):
    marks(TERMS)
    assert "6 nodes and 1 new" in rown("extend m.rown marks.csv -o n.rown").stdout
    new = rg.HierarchyEmbedding.load("n.rown").hierarchy_
    assert (new.names[6:], new.ancestors("=café")) == (["=café"], [1, 0])
    assert (new.definitions[6], new.synonyms[6]) == ("a place", ("bar", "inn"))


def test_marks_that_a_spreadsheet_saved_read_alike():
    expected, text = [mark[1:] for mark in marks(TERMS)], HEADER + TERMS
    Path("a.csv").write_text(
        "Title\n\n" + text.replace(",", ";").replace("acc", "Acc"), "utf-8-sig"
    )
    Path("b.txt").write_text(text.replace(",", "\t"), "utf-16")
    write_sheet("c.xlsx", list(csv.reader(text.splitlines())))
    for name in "a.csv", "b.txt", "c.xlsx":
        assert holds_marks(name)
        assert [mark[1:] for mark in read_marks(name)] == expected


def test_a_merged_node_hands_on_its_links_and_words_and_marks_may_be_applied_twice():
    given = marks("accepted,duplicate,2,1\naccepted,duplicate,1,3\naccepted,missing parent,4,5\n")
    for new in (once := edited(OLD, given)), edited(once, given):
        assert set(new.to_networkx().edges) == {(3, 0), (4, 3), (5, 3), (4, 5)}
        assert new.former_ids[new.index("two")] == ("1", "2")


@pytest.mark.parametrize(
    ("command", "lines", "cause"),
    [
        ("extend", "accepted,missing parent,3,2\n", "with rown update"),
        ("update", "rejected,missing parent,3,2\n", "nothing to apply"),
        ("update", "maybe,missing parent,3,2\n", "Line 2 has 'maybe' as its mark"),
        ("update", "accepted,doubtful link,3,2,two\n", "Line 2 names 'two', which is no node"),
        ("update", "accepted,new term,,2\n", "without a name"),
        ("update", "accepted,new term,a,2,,x\naccepted,new term,a,1,,y\n", "second definition"),
        ("update", "accepted,missing parent,1,3\n", "cycle"),
        ("update --root 1", TERMS, "--root does not apply"),
    ],
)
def test_a_mistake_is_named(rown, command, lines, cause):
    Path("marks.csv").write_text(HEADER + lines, encoding="utf-8")
    assert cause in rown(f"{command} m.rown marks.csv -o n.rown").stderr
    assert not Path("n.rown").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("child,parent\na,b\n", "no sheet of suggestions"),
        ("term,status,parent_1,probability_1\n", "no suggestion"),
        ("term,status,parent_1,probability_1\na,placed,b,62%\n", "Line 2 has '62%'"),
    ],
)
def test_a_wrong_sheet_of_suggestions_is_named(text, cause):
    Path("sheet.csv").write_text(text)
    with pytest.raises(ValueError, match=cause):
        read_suggestions("sheet.csv")
