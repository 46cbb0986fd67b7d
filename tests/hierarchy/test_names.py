import pytest

import rown_geoopt as rg
from rown_geoopt.hierarchy.names import spelling_key

SHOP = rg.Hierarchy(
    ["1", "2", "3", "4", 5, "Boats"],
    [[1, 0], [2, 0], [3, 1], [4, 2], [5, 1]],
    labels=["Shop", "Boats", "Cars", "Parts", "Parts", None],
)


def test_the_name_serves_where_there_is_no_label():
    assert SHOP.labels == ["Shop", "Boats", "Cars", "Parts", "Parts", "Boats"]
    assert rg.Hierarchy.from_edges([(7, "a")]).labels == ["7", "a"]
    with pytest.raises(ValueError, match="1 labels for 2 names"):
        rg.Hierarchy(["a", "b"], [[0, 1]], labels=["A"])


def test_labels_survive_subtrees_and_networkx():
    assert SHOP.subtree("Cars").labels == ["Cars", "Parts"]
    again = rg.Hierarchy.from_networkx(SHOP.to_networkx())
    assert (again.names, again.labels) == (SHOP.names, SHOP.labels)


@pytest.mark.parametrize(("given", "node"), [("Cars", 2), ("Boats", 5), ("5", 4), (4, 3)])
def test_a_name_comes_first_and_then_a_unique_label(given, node):
    assert SHOP.index(given) == node


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("Parts", r"2 nodes have the label 'Parts'.*: '4' \(Parts\), 5 \(Parts\)"),
        ("cars", r"Did you mean '3' \(Cars\)\?"),
        ("Ｃars", r"Did you mean .3. "),
        ("Sohp", r"Did you mean '1' \(Shop\)\?"),
    ],
)
def test_other_labels_get_their_candidates(given, message):
    with pytest.raises(KeyError, match=message):
        SHOP.index(given)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("dog", r"mean 'dog.n.01', 'dog.n.03'\?"),
        ("Hunting dog", r"mean 'hunting_dog.n.01'\?"),
        ("dgo", "mean 'dog.n.01'"),
        ("dgo.n.01", "mean 'dog.n.01'"),
    ],
)
def test_a_word_gets_its_senses(given, message):
    names = ["dog.n.01", "dog.n.03", "dog_collar.n.01", "hunting_dog.n.01", "entity.n.01"]
    with pytest.raises(KeyError, match=message):
        rg.Hierarchy(names, [[0, 4]]).index(given)


@pytest.mark.parametrize(
    "spellings",
    [
        "ClawHammer,claw hammers,CLAW_HAMMER",
        "Berries,berry",
        "boxes,box",
        "horses,horse",
        "cookies,cookie",
        "knives,knife",
        "wolves,wolf",
        "valves,valve",
        "viruses,virus",
        "buses,bus",
        "emus,emu",
        "houses,house",
        "mice,mouse",
        "glasses,glass",
        "firemen,fireman",
        "tomatoes,tomato",
        "T-shirts,t shirt",
    ],
)
def test_spellings_of_one_name_share_a_key(spellings):
    assert len(set(map(spelling_key, spellings.split(",")))) == 1


def test_different_names_have_different_keys():
    names = ["C", "C#", "C++", "plan", "plane", "car", "care", "1.1", "11", "1-1", "as", "a"]
    assert len(set(map(spelling_key, names))) == len(names)
