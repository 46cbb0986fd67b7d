import re
import uuid

import pytest

import rown_geoopt as rg
from rown_geoopt.hierarchy import CycleError, stored
from rown_geoopt.hierarchy.edits import Link, Merge, NewNode, Unlink, edited


def build(links, labels=None):
    """From "child<parent" pairs, separated by commas."""
    pairs = [link.split("<") for link in links.split(",")]
    h = rg.Hierarchy._from_edges(pairs)
    texts = labels.split(",") if labels else [f"the {i}" for i in range(len(h))]
    return rg.Hierarchy(h.names, h.edges, labels=texts)


def links(h):
    return {f"{h.names[child]}<{h.names[parent]}" for child, parent in h.edges}


NAICS = "111<11,112<11,1111<111,1119<111,311<31-33,339<31-33,3111<311,3112<311,1121<112,1122<112"
NAICS += ",3391<339,11111<1111,11112<1111"
SOC = "11-1000<11-0000,11-1010<11-1000,11-1020<11-1000,11-1011<11-1010"


@pytest.mark.parametrize(
    ("h", "parent", "expected"),
    [
        (build("X:007<X:001,X:012<X:001,B:99<X:001"), "X:007", ["X:013", "X:014"]),
        (build("http://x/T_8<http://x/T_1"), "http://x/T_8", ["http://x/T_9", "http://x/T_10"]),
        (build("3237<1,2<1,3<2"), "2", ["3238", "3239"]),
        (build("1.1<1,1.9<1,1.1.1<1.1"), "1", ["1.10", "1.11"]),
        (build("1.1<1,1.9<1,1.1.1<1.1"), "1.9", ["1.9.1", "1.9.2"]),
        (build(NAICS), "11", ["113", "114"]),
        (build(NAICS), "111", ["1112", "1113"]),
        (build(NAICS), "31-33", ["331", "332"]),
        (build(NAICS), "1119", ["11191", "11192"]),
        (build(SOC), "11-1000", ["11-1030", "11-1040"]),
        (build(SOC), "11-1020", ["11-1021", "11-1022"]),
        (build("1100<1000,1200<1000,1110<1100"), "1200", ["1210", "1220"]),
        (build("A > B<A,A > C<A", "B,A,C"), "A > B", ["A > B > Claw hammer", "A > B > 90"]),
        (build("a/b<a,a/c<a", "b,a,c"), "a", ["a/Claw hammer", "a/90"]),
        (build("hand-saw<tools", "Hand saw,Tools"), "tools", ["claw-hammer", "90"]),
        (build("x#HandSaw<x#Tool", "hand saw,tool"), "x#Tool", ["x#ClawHammer", "x#90"]),
        (build("saw.n.01<tool.n.01", "saw.n.01,tool.n.01"), "saw.n.01", ["Claw hammer", "90"]),
        (rg.Hierarchy([5, 90], [[1, 0]]), 5, [91, 92]),
    ],
)
def test_a_new_node_is_named_in_the_style_of_the_others(h, parent, expected):
    new = edited(
        h, [NewNode("Claw hammer", parent, "Pulls nails", ["claw"]), NewNode("90", parent)]
    )
    assert new.names == h.names + expected
    assert new.labels[-2:] == ["Claw hammer", "90"]
    assert (new.definitions[-2], new.synonyms[-2]) == ("Pulls nails", ("claw",))
    assert new.parents(expected[0]) == [parent]


def test_uuids_are_continued_reproducibly():
    names = [f"esco/{uuid.uuid5(uuid.NAMESPACE_URL, text)}" for text in "xy"]
    h = rg.Hierarchy(names, [[0, 1]], labels="xy")
    first, second = (edited(h, [NewNode("new", "y")]).names[-1] for _ in range(2))
    assert first == second
    assert re.fullmatch(r"esco/[0-9a-f-]{36}", first)


def test_a_new_id_is_none_that_the_whole_ontology_has_or_had():
    whole = build("X:2<X:1,X:3<X:2,X:4<X:1")
    part = stored.from_data(stored.to_data(whole.subtree("X:2")))
    assert edited(part, [NewNode("new", "X:3")]).names[-1] == "X:5"
    merged = edited(whole, [Merge("X:4", "X:2")])
    assert edited(merged, [NewNode("new", "X:3")]).names[-1] == "X:5"


def test_a_label_cannot_be_a_name_twice():
    with pytest.raises(ValueError, match="'cat' would have a name that another node has"):
        edited(build("cat<pet", "cat,pet"), [NewNode("cat", "pet")])


def test_a_moved_node_and_those_below_it_get_their_new_paths():
    h = build("A > B<A,A > C<A,A > B > D<A > B,A > B > D > E<A > B > D", "B,A,C,D,E")
    new = edited(h, [Unlink("D", "B"), Link("D", "C"), NewNode("F", "D")])
    assert new.descendants("C") == ["A > C > D", "A > C > D > E", "A > C > D > F"]
    assert new.former_ids == [(), (), (), ("A > B > D",), ("A > B > D > E",), ()]
    assert edited(new, [Unlink("D", "C"), Link("D", "B")]).names[:5] == h.names


def test_an_edit_renames_no_node_that_stays():
    h = build("a/AC/DC<a,a/b<a,a/c<a,plain<a", "AC/DC,a,b,c,plain")
    assert edited(h, [NewNode("x/y", "b")]).names == [*h.names, "a/b/x/y"]
    assert edited(h, [Unlink("AC/DC", "a"), Link("AC/DC", "b")]).names[0] == "a/b/AC/DC"


def test_a_merge_hands_on_links_and_words_but_makes_no_shortcut():
    h = rg.Hierarchy(
        ["root", "pet", "cat", "Cat", "kitten", "tail"],
        [[1, 0], [2, 1], [3, 0], [4, 3], [5, 0]],
        definitions=["", "", "", "It purrs", "", ""],
        synonyms=[(), (), ["puss"], ["tom"], (), ()],
        relations=[(), (), (), (), (), [("part_of", "Cat")]],
    )
    new = edited(h, [Merge("Cat", "cat")])
    assert links(new) == {"pet<root", "cat<pet", "kitten<cat", "tail<root"}
    assert (new.definitions[2], new.synonyms[2]) == ("It purrs", ("puss", "Cat", "tom"))
    assert (new.former_ids[2], new.relations[4]) == (("Cat",), (("part_of", "cat"),))
    assert links(edited(h, [Merge("cat", "pet")])) == links(h) - {"cat<pet"}


@pytest.mark.parametrize(
    ("edits", "cycle"), [([Link("a", "c")], {"a", "b", "c"}), ([Link("b", "b")], {"b"})]
)
def test_a_cycle_is_refused_with_its_nodes(edits, cycle):
    with pytest.raises(CycleError) as raised:
        edited(build("c<b,b<a"), edits)
    assert set(raised.value.cycle) == cycle
