"""Marks, read from each kind of sheet and applied to a hierarchy."""

import csv
import dataclasses
import shutil
import subprocess
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import rown_geoopt as rg
from rown_geoopt.io.sheets import write_sheet
from rown_geoopt.placement import Finding, Marks
from rown_geoopt.placement.review.reading import is_review, read_suggestions
from rown_geoopt.placement.review.sheets import write_findings, write_placements
from tests.placement.reviews import placed

HEADER = "mark,finding,node,node_label,suggested,suggested_label,doubted,doubted_label,definition"
LABELS = {"1": "Tools", "1.1": "Saws", "1.10": "Hammers", "1.2": "Drills", "1.2.1": "Bits"}
LABELS |= {"2": "Pets", "2.1": "Cat", "2.2": "Chisels", "007": "Spy gear", "90": "Sale"}
EDGES = [("1.1", "1"), ("1.10", "1"), ("1.2", "1"), ("1.2.1", "1.2"), ("2.1", "2"), ("2.2", "2")]
SHOP = rg.Hierarchy.from_edges(
    [*EDGES, *((top, "0") for top in ("1", "2", "007", "90"))],
    labels=LABELS | {"0": "Shop"},
    definitions={"1.1": "They cut.", "1.2": "They bore."},
)
TERMS = [
    placed("=Mallet, café", [("1.10", 0.6), ("1.1", 0.3)], "-of wood\nor rubber", ("maul", "'x")),
    placed("Pen camera", [("90", 0.5), ("007", 0.4)]),
    placed("Stew", [("2", 0.01)]),
]
FINDINGS = [
    Finding("doubtful link", 0.9, "2.2", "2", "1", "Why.", 0.8, 0.01),
    Finding("missing parent", 0.7, "1.2.1", None, "90", "Why.", 0.2),
]


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def apply(lines, hierarchy=SHOP, header=HEADER):
    Path("marks.csv").write_text(f"{header}\n{lines}\n", encoding="utf-8")
    return Marks.read("marks.csv").apply(hierarchy)


def links(hierarchy):
    return {(hierarchy.labels[a], hierarchy.labels[b]) for a, b in hierarchy.edges.tolist()}


def changes(new, old=SHOP):
    """The links that were added, and those that were removed."""
    return links(new) - links(old), links(old) - links(new)


def fill(path, marks):
    """Type into the first column, as in a spreadsheet."""
    if path.endswith(".xlsx"):
        book = openpyxl.load_workbook(path)
        for line, mark in enumerate(marks, 2):
            book.active.cell(line, 1, mark)
        return book.save(path)
    with open(path, encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    with open(path, "w", encoding="utf-8", newline="") as file:
        marked = ([mark, *row[1:]] for mark, row in zip(marks, rows, strict=True))
        csv.writer(file).writerows([header, *marked])


@pytest.mark.parametrize("ending", ["csv", "xlsx"])
def test_the_sheets_of_place_and_audit_are_marks_once_filled_in(ending):
    terms, found = f"placed.{ending}", f"found.{ending}"
    writers = {
        terms: lambda **force: write_placements(terms, TERMS, SHOP, 3, **force),
        found: lambda **force: write_findings(found, FINDINGS, SHOP, **force),
    }
    for path, write in writers.items():
        write(), write()
        assert is_review(path)
        with pytest.raises(ValueError, match="none has a mark"):
            Marks.read(path)
    [doubt, _], stew = read_suggestions(found), read_suggestions(terms)[2]
    assert (doubt.doubted.probability, doubt.candidates[0].probability) == (0.01, 0.8)
    assert stew.status == "fits nowhere"

    fill(terms, ["Yes", 2, "rejected"])
    fill(found, ["accepted", None])
    new = Marks.read(terms).apply(SHOP)
    assert changes(new) == ({("=Mallet, café", "Hammers"), ("Pen camera", "Spy gear")}, set())
    assert (new.definitions[-2], new.synonyms[-2]) == ("-of wood\nor rubber", ("maul", "'x"))
    assert changes(Marks.read(found).apply(SHOP)) == ({("Chisels", "Tools")}, {("Chisels", "Pets")})
    for write in writers.values():
        with pytest.raises(FileExistsError, match="unmarked sheet"):
            write()
        write(force=True)
    with pytest.raises(FileExistsError):
        write_findings(terms, FINDINGS, SHOP)


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_marks_outlast_libreoffice(tmp_path):
    """It reads the id 007 as the number 7, and saves it so."""
    terms = [dataclasses.replace(TERMS[0], parents=[("1.2", 0.6)]), *TERMS[1:]]
    write_placements("placed.csv", terms, SHOP, 2)
    fill("placed.csv", ["accepted", 2, "no"])
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--infilter=CSV:44,34,76", "--convert-to", "xlsx"]
    subprocess.run([*command, "placed.csv"], check=True, capture_output=True, timeout=200)
    assert 7 in [cell.value for cell in openpyxl.load_workbook("placed.xlsx").active[3]]
    new = Marks.read("placed.xlsx").apply(SHOP)
    assert changes(new) == ({("=Mallet, café", "Drills"), ("Pen camera", "Spy gear")}, set())
    assert (new.definitions[-2], new.synonyms[-2]) == ("-of wood\nor rubber", ("maul", "'x"))


def test_the_released_explorers_marks_apply_however_they_are_saved_again():
    bears = rg.datasets.wordnet("bear.n.01")
    text = (
        f'{HEADER},synonyms\r\n"accepted","new term","\'=cub","\'=cub","brown_bear.n.01",'
        '"brown bear","","","a young one","whelp|pup"\r\n'
        '"rejected","duplicate","bruin.n.01","bruin","bear.n.01","bear","","","",""\r\n'
    )
    Path("a.csv").write_text(text, "utf-8-sig", newline="")
    Path("b.csv").write_text("Title\n\n" + text.replace(",", ";").replace("acc", "Acc"), "utf-8")
    Path("c.txt").write_text(text.replace(",", "\t"), "utf-16")
    write_sheet("d.xlsx", list(csv.reader(text.splitlines())))
    for name in "a.csv", "b.csv", "c.txt", "d.xlsx":
        assert is_review(name)
        new = (marks := Marks.read(name)).apply(bears)
        assert changes(new, bears) == ({("=cub", "brown_bear.n.01")}, set())
        assert (marks.n_rejected, new.synonyms[-1]) == (1, ("whelp", "pup"))


@pytest.mark.parametrize(
    ("cells", "parent"),
    [("1.10,", "Hammers"), (",hammers", "Hammers"), ("Hammers,", "Hammers"), ("7,", "Spy gear")],
)
def test_either_column_names_the_parent(cells, parent):
    assert changes(apply(f"accepted,new term,Awl,,{cells}")) == ({("Awl", parent)}, set())


def test_headings_may_be_written_as_words():
    assert changes(apply("yes,Awl,placed,1", header="Mark,Term,Status,Parent 1"))[0] == {
        ("Awl", "Tools")
    }
    assert is_review("marks.csv")


def test_a_hierarchy_with_numbered_parents_is_no_review():
    Path("terms.csv").write_text("term,parent_1,parent_2\nmule,horse,donkey\n")
    assert not is_review("terms.csv")


def test_a_term_named_like_an_id_is_a_node_of_its_own():
    new = apply("accepted,new term,90,90,1,Tools")
    assert changes(new) == ({("90", "Tools")}, set())
    assert new.labels[new.index("90")] == "Sale"


def test_a_namesake_is_added_only_where_the_curator_says_that_it_differs():
    new = apply("accepted,new term,Cat,,1,,,,a digger,2.1", header=f"{HEADER},differs_from")
    assert changes(new) == ({("Cat", "Tools")}, set())
    assert len(new) == len(SHOP) + 1
    assert apply("accepted,existing term,Cats,,2.1,Cat") is SHOP
    with pytest.warns(UserWarning, match="below 'Pets' .2. already, and keeps its own definition"):
        assert apply("accepted,new term,Cats,,2,,,,a pet") is SHOP


def test_marks_may_be_applied_twice_but_corrected_ones_add_no_second_parent():
    header = f"{HEADER},present_parents"
    lines = {
        "accepted,new term,Awl,,{},,,,,": "which exists: 'Awl'",
        "accepted,doubtful link,2.2,,{},,2,,,Pets": "out of date",
        "accepted,missing parent,2.1,,{},,,,,Pets": "out of date",
    }
    for line, message in lines.items():
        once = apply(line.format("1.2"), header=header)
        assert changes(apply(line.format("1.2"), once, header), once) == (set(), set())
        with pytest.raises(ValueError, match=f"Line 2 .*{message}"):
            apply(line.format("90"), once, header)
    both = "\n".join(list(lines)[2].format(parent) for parent in ("1.2", "90"))
    assert changes(apply(both, once, header), once) == ({("Cat", "Sale")}, set())


def test_a_merge_hands_on_links_and_words_and_says_what_it_drops():
    lines = "accepted,duplicate,1.2,Drills,1.1,Saws\naccepted,shared definition,2.1,,2.2,"
    with pytest.warns(UserWarning, match="Line 2: .*Drills.* is dropped: 'They bore.'"):
        new = apply(lines)
    assert changes(new) == ({("Bits", "Saws")}, {("Bits", "Drills"), ("Drills", "Tools")})
    assert new.former_ids[new.index("Drills")] == ("1.2",)
    assert apply(lines, new) is new


def test_accepted_links_keep_every_ancestor_and_leave_no_new_shortcut(dag):
    """Against networkx, on random links that close no cycle."""
    import networkx

    random, graph = np.random.default_rng(0), dag.to_networkx()
    shortcuts = set(graph.edges) - set(networkx.transitive_reduction(graph).edges)
    lines = []
    for a, b in random.integers(len(dag), size=(40, 2)).tolist():
        if not networkx.has_path(graph, dag.names[b], dag.names[a]):
            graph.add_edge(dag.names[a], dag.names[b])
            lines.append(f"accepted,missing parent,{dag.names[a]},,{dag.names[b]},")
    new = set(apply("\n".join(lines), dag).to_networkx().edges)
    assert new == set(networkx.transitive_reduction(graph).edges) | shortcuts
    assert set(dag.to_networkx().edges) - new


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("maybe,missing parent,2.1,,1,", "Line 2 has 'maybe' as its mark"),
        (
            "accepted,new term,Awl,,1.1,Hammers",
            "Line 2 gives the id '1.1' with the label 'Hammers'",
        ),
        ("accepted,new term,Awl,,1.2,Pets", "but that id is 'Drills'"),
        ("accepted,new term,Awl,,1.1,", "Line 2 names '1.1', which may be any of"),
        ("accepted,new term,Awl,,,Hamers", "Line 2 names 'Hamers'.*Hammers"),
        ("accepted,new term,Awl,Auger,1,", "both 'Awl' and 'Auger'"),
        ("accepted,new term,Awl,,,", "Line 2 leaves a node out"),
        ("accepted,new term,,,1,", "without a name"),
        ("accepted,new term,cats,,1,", "which exists: 'Cat' .2.1. is below 'Pets'"),
        ("accepted,new term,Awl,,1,\naccepted,new term,awl,,2,", "Line 2 and line 3 both add"),
        ("accepted,missing parent,1,,1,", "below itself"),
        (
            "yes,missing parent,1,,2.1,\nyes,missing parent,90,,1,\nyes,missing parent,2,,1.2.1,",
            "Accepting line 2 and line 4 would make a cycle",
        ),
    ],
)
def test_a_mistake_is_refused_with_its_line(lines, cause):
    with pytest.raises(ValueError, match=cause):
        apply(lines)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("child,parent\na,b\n", "no sheet of suggestions"),
        ("term,status,parent_1,probability_1\na,placed,b,62\n", "Line 2 has '62'"),
    ],
)
def test_a_wrong_sheet_of_suggestions_is_named(text, cause):
    Path("sheet.csv").write_text(text)
    with pytest.raises(ValueError, match=cause):
        read_suggestions("sheet.csv")
