"""Marks, given to rown extend and rown update."""

from pathlib import Path

import pytest

import rown_geoopt as rg
from rown_geoopt.placement import Finding
from rown_geoopt.placement.review.sheets import write_findings

HEADER = "mark,finding,node,suggested,doubted,definition,synonyms\n"
TERMS = "accepted,new term,'=café,1,,a place,bar|inn\nrejected,new term,pub,2,,,\n"
OLD = rg.Hierarchy.from_edges([(1, 0), (2, 0), (3, 1), (4, 1), (5, 2)], labels={2: "two"})


@pytest.fixture(autouse=True)
def _model(rown):
    rg.HierarchyEmbedding(dim=2, epochs=2, random_state=0).fit(OLD).save("m.rown")


def test_extend_adds_the_accepted_terms(rown):
    Path("marks.csv").write_text(HEADER + TERMS, encoding="utf-8")
    assert "6 nodes and 1 new" in rown("extend m.rown marks.csv -o n.rown").stdout
    new = rg.HierarchyEmbedding.load("n.rown").hierarchy_
    assert (new.labels[6:], new.ancestors("=café")) == (["=café"], [1, 0])
    assert (new.definitions[6], new.synonyms[6]) == ("a place", ("bar", "inn"))


@pytest.mark.parametrize("sheet", ["found.csv", "found.xlsx"])
@pytest.mark.parametrize("command", ["update", "update --force", "extend"])
def test_the_audits_sheet_is_never_a_release(rown, command, sheet):
    write_findings(sheet, [Finding("missing parent", 0.5, 3, None, 2, "Why.")], OLD)
    assert "none has a mark" in rown(f"{command} m.rown {sheet} -o n.rown").stderr
    assert not Path("n.rown").exists()


@pytest.mark.parametrize(
    ("command", "lines", "cause"),
    [
        ("extend", "accepted,missing parent,3,2,,,\n", "with rown update"),
        ("update", "rejected,missing parent,3,2,,,\n", "nothing to apply"),
        ("update", "accepted,missing parent,3,1,,,\n", "nothing to apply"),
        ("update --root 1", TERMS, "--root does not apply"),
    ],
)
def test_a_mistake_is_named(rown, command, lines, cause):
    Path("marks.csv").write_text(HEADER + lines, encoding="utf-8")
    assert cause in rown(f"{command} m.rown marks.csv -o n.rown").stderr
    assert not Path("n.rown").exists()
