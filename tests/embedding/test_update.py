"""Following a new release."""

import copy

import numpy as np
import pytest
import torch

import rown_geoopt as rg
from rown_geoopt.hierarchy import edits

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
    changes, distance = model.update(new, force=True), rg.Lorentz().dist  # it has no words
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


def wide(size=100, edges=None, **texts):
    """Leaves 10 and up, below the nodes 1 to 9."""
    edges = edges or [(i, i % 9 + 1 if i > 9 else 0) for i in range(1, size)]
    every = {name: f"text {name}" for edge in edges for name in edge}
    kinds = dict.fromkeys(["labels", "definitions", "synonyms"], every) | texts
    return rg.Hierarchy.from_edges(edges, **kinds)


def moving(count):
    return [(i, 0 if i < 10 + count else i % 9 + 1) for i in range(1, 100)]


@pytest.mark.parametrize(
    ("release", "message"),
    [
        (wide(89), "drop 11 of the 100 nodes, such as 89"),
        (wide(edges=moving(10)), "drop 10 of the 99 links"),
        (wide(definitions={}), "drop 100 of the 100 definitions"),
        (wide(synonyms=dict.fromkeys(range(89), "a")), "drop 11 of the 100 lists of synonyms"),
        (wide(labels={}), "drop 100 of the 100 labels"),
    ],
)
def test_a_release_that_drops_over_a_tenth_needs_force(release, message):
    model = rg.HierarchyEmbedding(3, epochs=1).fit(old := wide())
    with pytest.raises(ValueError, match=f"(?s){message}.*force"):
        model.update(release)
    assert model.hierarchy_ is old
    assert model.update(release, force=True)
    assert model.hierarchy_ is release


def test_a_tenth_a_handful_and_new_nodes_between_old_ones_are_no_loss():
    between = [(i, -(i % 9 + 1) if i > 9 else 0) for i in range(1, 100)]
    between += [(-i, i) for i in range(1, 10)]
    for old, new in (100, wide(91)), (100, wide(edges=between)), (20, wide(15)):
        assert rg.HierarchyEmbedding(3, epochs=1).fit(wide(old)).update(new)


def test_a_small_model_does_not_lose_most_of_its_nodes(model):
    with pytest.raises(ValueError, match=r"(?s)6 of the 7 nodes.*use extend"):
        model.update([("kitten", "cat")])


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (edits.NewNode("lynx", "mammal"), "added 'lynx'"),
        (edits.Link("whale", "mammal"), "link added 'whale' below 'mammal'"),
        (edits.Merge("puss", "cat"), "merged 'puss'"),
    ],
)
def test_a_release_may_not_undo_the_users_changes(model, tmp_path, edit, message):
    model.revise(mine := edits.edited(OLD, [edit]))
    model.save(tmp_path / "model")
    model = rg.HierarchyEmbedding.load(tmp_path / "model")
    assert not model.update(mine)  # a release that has them too does not make it forget
    with pytest.raises(ValueError, match=f"undo . of your own changes: {message}"):
        model.update(OLD)
    model.update(OLD, force=True)
    assert model.own_changes_ == []


def test_a_new_fit_does_not_replace_the_users_changes(model, tmp_path):
    model.extend([("lynx", "cat")]).save(path := tmp_path / "model")
    before, fresh = path.read_bytes(), rg.HierarchyEmbedding(epochs=1)
    with pytest.raises(FileExistsError, match=r"changes of yours .* added 'lynx'"):
        fresh.fit(OLD).save(path)
    assert path.read_bytes() == before
    fresh.save(path, force=True)
    model.save(path)
    fresh.fit(model.hierarchy_).save(path)  # which has them
    assert "lynx" in rg.HierarchyEmbedding.load(path).names_


def test_extend_does_not_drop_a_new_definition_in_silence(model):
    more = rg.Hierarchy.from_edges([("lynx", "cat")], definitions={"cat": "a feline"})
    with pytest.raises(ValueError, match=r"gives 'cat' \(Katze\) a new definition"):
        model.extend(more)
    assert not any(model.extend(more, force=True).hierarchy_.definitions)


def test_extend_is_remembered_until_another_hierarchy_is_fitted(model):
    model.extend([("lynx", "cat")]).fit(model.hierarchy_)
    with pytest.raises(ValueError, match="added 'lynx'"):
        model.update(OLD)
    assert model.fit(OLD).own_changes_ == []


def test_a_file_is_read_as_the_models_own_was(tmp_path):
    terms = ["X:1", "X:2\nis_a: X:1", "X:3\nis_a: X:2", "X:4\nrelationship: part_of X:3"]
    terms += ["X:5\nis_a: X:1", "X:6\nrelationship: part_of X:2"]
    for name, count in ("old.obo", 5), ("new.obo", 6):
        (tmp_path / name).write_text("".join(f"[Term]\nid: {term}\n\n" for term in terms[:count]))
    old = rg.Hierarchy.read(tmp_path / "old.obo", relations=["is_a", "part_of"]).subtree("X:2")
    rg.HierarchyEmbedding(3, epochs=1).fit(old).save(tmp_path / "model")
    model = rg.HierarchyEmbedding.load(tmp_path / "model")
    changes = model.update(tmp_path / "new.obo")
    assert (changes.added, changes.removed, changes.moved) == (["X:6"], [], {})
