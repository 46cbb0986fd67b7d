"""Following a new release."""

import copy

import numpy as np
import pytest
import torch

import rown_geoopt as rg

CLASSES = [("mammal", "animal"), ("fish", "animal")]
OLD = rg.Hierarchy.from_edges(
    [("cat", "mammal"), ("whale", "fish"), ("puss", "mammal"), ("dodo", "animal"), *CLASSES],
    labels={"cat": "Katze"},
)
NEW = rg.Hierarchy.from_edges(
    [*CLASSES, ("whale", "mammal"), ("cat", "mammal"), ("cod", "fish")],
    labels={"cat": "Hauskatze"},
    former_ids={"cat": ["puss"]},
    definitions={"cod": "a fish of cold seas"},
)


@pytest.fixture
def model():
    return rg.HierarchyEmbedding(5, random_state=0).fit(OLD)


def edges_of(h):
    return {(h.names[child], h.names[parent]) for child, parent in h.edges}


def revised(h, random):
    """Without some leaves, with some new ones, with a few subtrees moved, and in another order."""
    parents = dict(sorted(edges_of(h)))
    leaves = [h.names[i] for i in random.permutation(np.flatnonzero(h.n_descendants == 0))]
    inner = [h.names[i] for i in random.permutation(np.flatnonzero(h.n_descendants))]
    small = [name for name in inner if h.n_descendants[h.index(name)] < 4]
    for leaf in leaves[:20]:
        del parents[leaf]
    parents |= {f"new {i}": parent for i, parent in enumerate(inner[:40])}
    parents |= {name: parents[parents[name]] for name in small[:8] if parents[name] in parents}
    return rg.Hierarchy.from_edges(random.permutation(list(parents.items())).tolist())


def test_the_model_gets_the_release_whole_and_says_what_changed(model, tmp_path):
    changes = model.update(NEW)
    assert (changes.added, changes.removed, changes.merged) == (["cod"], ["dodo"], {"puss": "cat"})
    assert changes.moved == {"whale": (["fish"], ["mammal"])}
    assert changes.renamed == {"cat": ("Katze", "Hauskatze")}
    assert repr(changes) == "<Changes: 1 added, 1 removed, 1 merged, 1 moved, 1 renamed>"
    model.save(tmp_path / "model")
    h = rg.HierarchyEmbedding.load(tmp_path / "model").hierarchy_
    assert (h.names, h.labels, h.definitions) == (NEW.names, NEW.labels, NEW.definitions)
    assert edges_of(h) == edges_of(NEW)
    assert model.evaluate().mean_average_precision == 1


@pytest.mark.parametrize("dim", [2, 10])
def test_it_is_as_good_as_a_fresh_fit_and_moves_far_less(mammals, dim):
    new = revised(mammals, np.random.default_rng(0))
    model, fresh = (rg.HierarchyEmbedding(dim, random_state=0) for _ in range(2))
    old = copy.deepcopy(model.fit(mammals))
    changes, distance = model.update(new), rg.Lorentz().dist
    lost = edges_of(mammals) ^ edges_of(new)
    assert set(changes.moved) == {child for child, _ in lost if child in new and child in mammals}
    assert set(new) == set(mammals) - set(changes.removed) | set(changes.added)
    best = fresh.fit(new).evaluate().mean_average_precision
    assert model.evaluate().mean_average_precision > best - 0.005
    kept = [name for name in mammals if name in new]
    before, after, anew = (one.distribution(kept).loc for one in (old, model, fresh))
    edge = distance(*old.loc_.data[mammals.edges.T]).median()
    assert distance(before, after).median() < (0.25 if dim == 10 else 1) * edge
    assert dim == 2 or distance(before, anew).median() > edge  # wedges are not random


@pytest.mark.parametrize("objective", ["ranking", "compact", "paper", "links"])
@pytest.mark.parametrize("engine", ["compiled", "torch"])
def test_every_objective_and_engine_updates(objective, engine):
    model = rg.HierarchyEmbedding(2, objective=objective, engine=engine, epochs=4).fit(OLD)
    model.update(NEW)
    assert model.names_ == NEW.names
    assert np.isfinite(model.is_a([("cod", "fish")]))


def test_a_release_with_the_same_ancestors_moves_nothing(model):
    vectors, scales = model.vectors(OLD.names[1:]), model.spread(OLD.names[1:])
    changes = model.update(sorted(edges_of(OLD) - {("cat", "mammal")}))
    assert (changes.removed, changes.added, changes.moved) == (["cat"], [], {})
    assert np.array_equal(model.vectors(OLD.names[1:]), vectors)
    assert np.array_equal(model.spread(OLD.names[1:]), scales)
    assert not model.update(model.hierarchy_)


def test_a_node_with_a_new_id_starts_where_its_former_one_was(model):
    before = model.vectors("dodo")
    edges = sorted(edges_of(OLD) - {("dodo", "animal")} | {("X:1", "animal")})
    changes = model.update(rg.Hierarchy.from_edges(edges, former_ids={"X:1": ["dodo"]}))
    assert (changes.added, changes.merged) == (["X:1"], {"dodo": "X:1"})
    assert np.array_equal(model.vectors("X:1"), before)


def test_a_path_that_changed_is_the_same_node_and_so_is_a_number_read_as_text(tmp_path):
    def read(*lines):
        (tmp_path / "paths.txt").write_text("\n".join(lines))
        return rg.Hierarchy.read(tmp_path / "paths.txt")

    model = rg.HierarchyEmbedding(epochs=1).fit(read("Shop > Toys > Kites > Box", "Shop > Sport"))
    changes = model.update(read("Shop > Toys", "Shop > Sport > Kites > Box"))
    assert (changes.added, changes.removed) == ([], [])
    assert changes.moved == {"Shop > Sport > Kites": (["Shop > Toys"], ["Shop > Sport"])}
    assert changes.new_names["Shop > Toys > Kites > Box"] == "Shop > Sport > Kites > Box"

    model.fit(rg.Hierarchy.from_edges([(1, 2), (2, 3)]))
    assert model.update([("1", "2"), ("2", "3")]).new_names == {1: "1", 2: "2", 3: "3"}
    assert model.update([(1, 2), (2, 3)]).new_names == {"1": 1, "2": 2, "3": 3}


def test_an_interrupted_or_refused_update_leaves_the_model_whole(model):
    def stop(epoch):
        raise KeyboardInterrupt

    before = copy.deepcopy(model.table_)
    with pytest.raises(KeyboardInterrupt):
        model.update(NEW, callback=stop)
    with pytest.raises(ValueError, match="none of the model's nodes"):
        model.update([("a", "b")])
    assert model.hierarchy_ is OLD
    assert all(map(torch.equal, model.table_.parameters(), before.parameters()))


def test_each_of_update_and_extend_points_to_the_other(model):
    with pytest.warns(UserWarning, match="only 1 of the model's 7 nodes.*use extend"):
        copy.deepcopy(model).update([("kitten", "cat")])
    lacks = "2 of the old nodes, 3 of the old links, 1 of the old labels.*use update"
    with pytest.warns(UserWarning, match="below further"), pytest.warns(UserWarning, match=lacks):
        model.extend(NEW)
