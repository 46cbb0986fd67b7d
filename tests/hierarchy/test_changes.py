import csv
import json

import numpy as np
import pytest

import rown_geoopt as rg
from rown_geoopt.hierarchy.changes import Change, compare
from rown_geoopt.hierarchy.edits import Link, Merge, NewNode, Unlink, edited

OLD = rg.Hierarchy(
    [f"X:{i}" for i in range(1, 8)],
    [[1, 0], [2, 0], [3, 1], [4, 1], [5, 1], [6, 0]],
    labels=["tool", "saw", "axe", "fretsaw", "jigsaw", "hatchet", "knife"],
    definitions=["", "It cuts", "It splits", "", "", "", ""],
    synonyms=[(), (), ["ax"], (), (), (), ()],
)
NEW = rg.Hierarchy(
    ["X:1", "X:2", "X:3", "X:4", "X:6", "X:8", "X:9"],
    [[1, 0], [2, 0], [3, 1], [4, 2], [5, 0], [6, 0]],
    labels=["tools", "saw", "axe", "fretsaw", "hatchet", "blade", "cutter"],
    definitions=["", "It saws", "", "", "", "Sharp", ""],
    synonyms=[(), (), ["chopper"], (), (), (), ()],
    former_ids=[(), (), (), ["X:5"], (), ["X:7"], ["X:7"]],
)


def changes(old, new):
    return compare(old, new)[0]


def test_each_kind_of_change_is_found():
    found, rows = compare(OLD, NEW)
    assert (found.added, found.removed) == (["X:8", "X:9"], [])
    assert (found.merged, found.split) == ({"X:5": "X:4"}, {"X:7": ["X:8", "X:9"]})
    assert found.moved == {"X:6": (["X:2"], ["X:3"])}
    assert found.renamed == {"X:1": ("tool", "tools")}
    assert rows.tolist() == [0, 1, 2, 3, 5, 6, -1]
    assert "Split                    1  'X:7' (knife)" in found.summary()
    assert not changes(OLD, OLD)


def test_lost_definitions_are_a_change():
    bare = rg.Hierarchy(OLD.names, OLD.edges, labels=OLD.labels, synonyms=OLD.synonyms)
    assert [fact.kind for fact in changes(OLD, bare).facts] == ["definition removed"] * 2


@pytest.mark.parametrize("seed", range(5))
def test_the_table_turns_the_old_hierarchy_into_the_new(tmp_path, seed):
    random = np.random.default_rng(seed)

    def draw():
        pairs = (sorted(random.choice(30, 2, replace=False))[::-1] for _ in range(25))
        return [(f"X:{child}", f"X:{parent}") for child, parent in pairs]

    before, after = draw(), draw()
    old, new = (rg.Hierarchy._from_edges(edges) for edges in (before, after))
    changes(old, new).write(tmp_path / "changes.csv")
    nodes, edges = set(old), set(before)
    for row in csv.DictReader((tmp_path / "changes.csv").read_text("utf-8-sig").splitlines()):
        if row["change"].startswith("link"):
            edges ^= {(row["name"], row["parent"])}
        else:
            nodes ^= {row["name"]}
        if row["change"] == "added":
            assert [row["parent"]] == (new.parents(row["name"])[:1] or [""])
    assert (nodes, edges) == (set(new), set(after))


def test_the_patch_is_kgcl(tmp_path):
    changes(OLD, NEW).write(tmp_path / "patch.kgcl")
    assert (tmp_path / "patch.kgcl").read_text().splitlines() == [
        "create node X:8 'blade'",
        "create node X:9 'cutter'",
        "rename X:1 from 'tool' to 'tools'",
        "create edge X:6 rdfs:subClassOf X:3",
        "create edge X:8 rdfs:subClassOf X:1",
        "create edge X:9 rdfs:subClassOf X:1",
        "delete edge X:5 rdfs:subClassOf X:2",
        "delete edge X:6 rdfs:subClassOf X:2",
        "delete edge X:7 rdfs:subClassOf X:1",
        "add definition 'Sharp' to X:8",
        "change definition of X:2 from 'It cuts' to 'It saws'",
        "remove definition for X:3",
        "create exact synonym 'chopper' for X:3",
        "remove synonym 'ax' for X:3",
        "obsolete X:5 with replacement X:4",
        "obsolete X:7",
    ]


def test_an_apostrophe_cannot_end_a_text_of_the_patch(tmp_path):
    found = changes(OLD, edited(OLD, [NewNode("smith's\ntongs", "X:1")]))
    with pytest.warns(UserWarning, match="no apostrophe"):
        found.write(tmp_path / "patch.kgcl")
    assert (
        (tmp_path / "patch.kgcl").read_text("utf-8").startswith("create node X:8 'smith’s tongs'")
    )


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.kgcl"])
def test_only_earlier_changes_are_replaced(tmp_path, name):
    for _ in range(2):
        changes(OLD, NEW).write(tmp_path / name)
    (tmp_path / name).write_text("child,parent\n")
    with pytest.raises(FileExistsError, match="--force"):
        changes(OLD, NEW).write(tmp_path / name)


_PATHS = ["T", "T > S", "T > A", "T > S > F", "T > S > J", "T > S > H"]
PATHS = rg.Hierarchy(_PATHS, OLD.edges[:5], labels=[path[-1] for path in _PATHS])


@pytest.mark.parametrize("old", [OLD, PATHS], ids=["ids", "paths"])
@pytest.mark.parametrize(
    "edits",
    [
        lambda n: [NewNode("adze", n[2])],
        lambda n: [Link(n[5], n[2])],
        lambda n: [Unlink(n[5], n[1]), Link(n[5], n[2])],
        lambda n: [Merge(n[4], n[3])],
    ],
    ids=["new", "link", "move", "merge"],
)
def test_the_old_release_undoes_an_edit_and_the_corrected_one_does_not(old, edits):
    revised = edited(old, edits(old.names))
    own = [Change(*cells) for cells in json.loads(json.dumps(changes(old, revised).recorded([])))]
    assert len(changes(revised, old).undoes(own)) == len(own) > 0
    assert changes(revised, old).surviving(own) == []
    later = changes(revised, edited(revised, [NewNode("plane", old.names[0])]))
    assert (later.undoes(own), later.surviving(own)) == ([], own)


def test_a_node_between_the_ends_of_a_link_does_not_undo_it():
    revised = edited(OLD, [Link("X:4", "X:7")])
    release = edited(revised, [Unlink("X:4", "X:7"), Link("X:2", "X:7")])
    assert changes(revised, release).undoes(changes(OLD, revised).recorded([])) == []


def test_a_release_that_gives_a_new_id_to_another_term_undoes_the_addition():
    revised, release = (edited(OLD, [NewNode(label, "X:1")]) for label in ("adze", "plane"))
    undone = changes(revised, release).undoes(changes(OLD, revised).recorded([]))
    assert list(map(str, undone)) == ["added 'X:8' (adze) below 'X:1' (tool)"]
