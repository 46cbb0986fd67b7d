import pickle

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import rown_geoopt as rg

IRI = "http://example.org/obo/"
EDGES = [("X:2", "X:1"), ("X:3", "X:1"), (4, "X:2"), (f"{IRI}Y_5", "X:3")]
PETS = rg.Hierarchy.from_edges(
    EDGES,
    labels={"X:2": "cat", "X:3": "dog"},
    definitions={"X:2": "A feline", "X:3": "A canine\nthat " + "barks " * 20 + "loudly", 4: None},
    synonyms={"X:2": ["pet", "house cat", "Tom"], "X:3": ("pet", "cat"), 4: "tom", "X:1": "Tier"},
    former_ids={"X:2": ["X:8", "X:9"], "X:3": ["X:9", "X:1"]},
)


def words(h):
    columns = zip(h.labels, h.definitions, h.synonyms, h.former_ids, strict=True)
    return dict(zip(h.names, columns, strict=True))


def test_words_come_by_row():
    assert PETS.names == ["X:2", "X:1", "X:3", 4, f"{IRI}Y_5"]
    assert PETS.definitions[:2] + PETS.definitions[3:] == ["A feline", "", "", ""]
    assert PETS.synonyms == [("pet", "house cat", "Tom"), ("Tier",), ("pet", "cat"), ("tom",), ()]


def test_without_words_nothing_is_kept():
    h = rg.Hierarchy.from_edges(EDGES, definitions={4: ""}, synonyms={4: [""]})
    assert pickle.dumps(h) == pickle.dumps(rg.Hierarchy.from_edges(EDGES))
    assert (h.definitions, h.synonyms, h.former_ids) == ([""] * 5, [()] * 5, [()] * 5)


def test_pandas_arrays_and_sets_will_do():
    h = rg.Hierarchy.from_edges(
        [("a", "b")],
        definitions=pd.Series({"a": np.nan, "b": np.str_("B")}),
        synonyms={"a": {"z", "y", "x"}, "b": np.array(["v"])},
    )
    assert repr((h.definitions, h.synonyms)) == "(['', 'B'], [('x', 'y', 'z'), ('v',)])"


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"labels": {"fish": "F"}}, "labels has the key 'fish', which no edge names"),
        ({"definitions": {"4": "D"}}, r"key '4'.* Did you mean 4\?"),
        ({"definitions": ["D"] * 5}, "must be a dict"),
        ({"definitions": {4: ["D"]}}, r"\['D'\] for the node 4, but takes a string for"),
        ({"labels": {4: 5}}, "labels has 5 for the node 4"),
        ({"synonyms": {4: ["a", 1]}}, "or a list of strings"),
        ({"synonyms": {4: b"a"}}, "or a list of strings"),
        ({"synonyms": {4: {"en": "a"}}}, "or a list of strings"),
    ],
)
def test_mistakes_are_named(given, message):
    with pytest.raises(ValueError, match=message):
        rg.Hierarchy.from_edges(EDGES, **given)


@pytest.mark.parametrize(
    ("given", "message"), [("xy", "a list"), ({"a": "x", "b": "y"}, "a list"), (["x"], "1 defin")]
)
def test_the_constructor_takes_an_entry_for_each_row(given, message):
    with pytest.raises(ValueError, match=message):
        rg.Hierarchy(["a", "b"], [[0, 1]], definitions=given)


@pytest.mark.parametrize(
    ("name", "spellings"),
    [
        (
            "X:2",
            ["cat", "house cat", "house_cat", "house\xa0cat", "X_2", "X:8", "X_8", f"{IRI}X_2"],
        ),
        ("X:1", ["X:1", "X_1", "Tier"]),
        (f"{IRI}Y_5", ["Y_5", "Y:5"]),
    ],
)
def test_any_word_finds_its_node_and_names_and_labels_come_first(name, spellings):
    assert {PETS.names[PETS.index(word)] for word in spellings} == {name}


def test_an_ambiguous_word_lists_its_senses():
    with pytest.raises(KeyError) as error:
        PETS.index("pet")
    assert str(error.value).splitlines() == [
        "2 nodes go by 'pet'. Give the name of one:",
        "  'X:2' (cat): A feline",
        "  'X:3' (dog): A canine that barks barks barks barks barks barks barks...",
    ]


@pytest.mark.parametrize(
    ("word", "message"),
    [
        ("tom", "2 nodes go by"),
        ("X:9", "2 nodes go by"),
        ("huose cat", r"Did you mean 'X:2' \(cat\) for 'house cat'\?"),
        ("http://example.com/Y_5", "There is no node"),
    ],
)
def test_a_doubtful_word_picks_nothing(word, message):
    with pytest.raises(KeyError, match=message):
        PETS.index(word)


def test_words_survive_subtrees_pickles_and_networkx():
    whole = words(PETS)
    assert words(PETS.subtree("house cat")) == {name: whole[name] for name in ("X:2", 4)}
    assert words(pickle.loads(pickle.dumps(PETS))) == whole
    assert words(rg.Hierarchy.from_networkx(PETS.to_networkx())) == whole


def test_words_survive_graphml(tmp_path):
    nx.write_graphml(PETS.to_networkx(), tmp_path / "pets")
    again = rg.Hierarchy.read(tmp_path / "pets")
    assert (again.definitions, again.synonyms) == (PETS.definitions, PETS.synonyms)
    assert again.index("X:8") == 0


def test_networkx_may_hold_lists_strings_or_something_else():
    graph = nx.DiGraph([("a", "b")])
    nx.set_node_attributes(graph, {"a": ["x", "y"], "b": "x|y"}, "synonyms")
    nx.set_node_attributes(graph, {"a": 3}, "definition")
    with pytest.warns(UserWarning, match="'definition' was left out"):
        assert rg.Hierarchy.from_networkx(graph).synonyms == [("x", "y"), ("x|y",)]


@pytest.mark.parametrize("old", [PETS, rg.Hierarchy.from_edges(EDGES)], ids=["words", "none"])
def test_new_nodes_bring_their_words_and_old_ones_keep_theirs(old):
    more = rg.Hierarchy.from_edges(
        [("X:2", "X:1"), ("new", "X:2")], definitions={"new": "N", "X:2": "Other"}
    )
    model = rg.HierarchyEmbedding(2, epochs=1).fit(old)
    with pytest.raises(ValueError, match="a new definition"):
        model.extend(more)
    model.extend(more, force=True)
    assert words(model.hierarchy_) == words(old) | {"new": ("new", "N", (), ())}


def test_a_link_split_keeps_the_words():
    texts = {i: f"node {i}" for i in range(1, 64)}
    edges = [(i, i // 2) for i in range(2, 64)]
    h = rg.Hierarchy.from_edges(edges, definitions=texts, synonyms=texts)
    train = rg.embedding.LinkSplit(h).train
    assert words(train) == {name: entry for name, entry in words(h).items() if name != 1}
