import copy

import numpy as np
import pytest
import torch

import rown_geoopt as rg

ANIMALS = [("cat", "mammal"), ("dog", "mammal"), ("mammal", "animal"), ("bird", "animal")]


@pytest.fixture
def model():
    return rg.HierarchyEmbedding(5, epochs=30, random_state=0).fit(rg.Hierarchy.from_edges(ANIMALS))


@pytest.mark.parametrize("objective", ["ranking", "paper", "links"])
def test_old_rows_stay_bit_for_bit_and_survive_a_save(dag, family, objective, tmp_path):
    model = rg.HierarchyEmbedding(3, family, objective=objective, epochs=3, random_state=0).fit(dag)
    before = copy.deepcopy(model.table_)
    model.dim = "changed after the fit"
    model.extend([("leaf", "twig"), ("twig", "n20"), ("n0", "top")]).save(tmp_path / "model")
    loaded = rg.HierarchyEmbedding.load(tmp_path / "model")
    assert loaded.names_ == [*dag.names, "leaf", "twig", "top"]
    assert loaded.hierarchy_.ancestors("leaf")[:2] == ["twig", "n20"]
    for old, new in zip(before.parameters(), loaded.table_.parameters(), strict=True):
        assert torch.equal(new[: len(dag)], old)
        assert new.isfinite().all()


def test_a_new_subtree_and_new_leaves_are_reconstructed(mammals):
    leaves = [mammals.names[i] for i in np.flatnonzero(mammals.n_descendants == 0)[::20]]
    new = {*leaves, *mammals.subtree("bear.n.01")}
    graph = mammals.to_networkx()
    graph.remove_nodes_from(new)
    model = rg.HierarchyEmbedding(epochs=30, random_state=0).fit(rg.Hierarchy.from_networkx(graph))
    before = model.evaluate().mean_average_precision
    model.extend(mammals)
    assert model.evaluate(new).mean_average_precision > 0.98
    assert model.evaluate(graph).mean_average_precision > before - 0.003


def test_a_node_can_go_between_old_ones_or_above_them(model):
    model.extend([("dog", "canine"), ("canine", "mammal"), ("animal", "life")])
    assert model.evaluate().mean_average_precision == 1


def test_siblings_that_come_one_by_one_lie_apart(model):
    for name in "fox", "elk", "yak":
        model.extend([(name, "mammal")])
    assert model.neighbors("yak", top=1)[0][1] > model.spread("yak")
    assert model.evaluate().mean_average_precision == 1


def test_labels_are_kept_and_text_finds_an_integer_name():
    model = rg.HierarchyEmbedding(epochs=1)
    model.fit(rg.Hierarchy([1, 2], np.array([[0, 1]]), labels=["cat", "animal"]))
    model.extend(rg.Hierarchy(["3", "1"], np.array([[0, 1]]), labels=["kitten", None]))
    assert (model.names_, model.hierarchy_.labels) == ([1, 2, "3"], ["cat", "animal", "kitten"])


def test_old_nodes_are_found_by_label_or_path_but_a_new_id_is_a_new_node(tmp_path):
    def read(*lines):
        (tmp_path / "paths.txt").write_text("\n".join(lines))
        return rg.Hierarchy.read(tmp_path / "paths.txt")

    model = rg.HierarchyEmbedding(epochs=1)
    model.fit(read("1 - Shop", "2 - Shop > Toys", "3 - Shop > Boats", "4 - Shop > Toys > Boats"))
    model.extend(read("Shop > Toys > Boats > Kits")).extend([("Dolls", "Toys")])
    model.extend(rg.Hierarchy(["5", "1"], np.array([[0, 1]]), labels=["Toys", None]))
    parents = [model.hierarchy_.ancestors(name)[0] for name in model.names_[4:]]
    assert (model.hierarchy_.labels[4:], parents) == (["Kits", "Dolls", "Toys"], ["4", "2", "1"])


@pytest.mark.parametrize(
    ("edges", "message"),
    [
        (ANIMALS, "nothing to add"),
        ([("animal", "new"), ("new", "cat")], "cycle"),
        ([("pug", "dgo")], "'dgo' is no node of the model. Did you mean 'dog'"),
        ([("fox", "Mammals")], "Did you mean 'mammal'"),
        ([("cat", "bird"), ("new", "cat")], "move 'cat' from 'mammal' to 'bird'"),
        ([("cat", "animal"), ("new", "cat")], "move 'cat' from 'mammal' to 'animal'"),
        ([("pet", "animal"), ("cat", "pet")], "move 'cat' from 'mammal' to 'pet'"),
        ([*ANIMALS, ("pet", "bird"), ("cat", "pet")], "move 'cat'"),
        (rg.Hierarchy.from_edges([("cat", "mammal")], labels={"cat": "Elk"}), "an id of its own"),
    ],
)
def test_a_refused_addition_changes_nothing(model, edges, message):
    with pytest.raises(ValueError, match=message):
        model.extend(edges)
    assert len(model.names_) == len(model.loc_) == 5


def test_a_misspelt_step_of_a_path_is_refused_but_another_number_is_none(tmp_path):
    def read(*lines):
        (tmp_path / "paths.txt").write_text("\n".join(lines))
        return rg.Hierarchy.read(tmp_path / "paths.txt")

    model = rg.HierarchyEmbedding(epochs=1)
    model.fit(read("Shop > Paddling > Canoes", "Shop > Aisle 1 > Ropes"))
    with pytest.raises(ValueError, match="Did you mean 'Shop > Paddling'"):
        model.extend(read("Shop > Padling > Rafts"))
    model.extend(read("Shop > Aisle 2 > Oars")).extend(read("Shop > Peddling > Kits"), force=True)
    assert len(model.names_) == 9


def test_a_new_tree_is_added_with_a_notice(model):
    with pytest.warns(UserWarning, match="'plant' is added as a new root"):
        model.extend([("fern", "plant")])
    assert model.hierarchy_.roots == ["animal", "plant"]
