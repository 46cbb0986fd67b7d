import shutil
from pathlib import Path

import pytest
from torch.testing import assert_close

import rown_geoopt as rg

SAVED = Path(__file__).parent.parent / "saved"


def interrupt(model, hierarchy, path, after, every=1e-9):
    def callback(epoch):
        if epoch.number == after:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        model.fit(hierarchy, callback=callback, checkpoint=path, checkpoint_every=every)


def resume(model, hierarchy, path):
    """The numbers of the epochs that were still to run."""
    epochs = []
    model.fit(hierarchy, callback=epochs.append, checkpoint=path)
    return [epoch.number for epoch in epochs]


@pytest.mark.parametrize("objective", ["ranking", "paper", "links"])
def test_a_twice_broken_fit_ends_where_an_unbroken_one_does(dag, tmp_path, family, objective):
    options = {"objective": objective, "epochs": 5, "random_state": 0}
    unbroken, model = (rg.HierarchyEmbedding(3, family, **options) for _ in range(2))
    for epoch in 1, 3:
        interrupt(model, dag, tmp_path / "state", after=epoch)
    assert resume(model, dag, tmp_path / "state") == [4, 5]
    assert model.loss_curve_ == unbroken.fit(dag).loss_curve_
    assert_close(model.table_.state_dict(), unbroken.table_.state_dict(), rtol=0, atol=0)


def test_nothing_is_written_before_it_is_due(dag, tmp_path):
    interrupt(rg.HierarchyEmbedding(epochs=3), dag, tmp_path / "state", after=2, every=1e6)
    assert not list(tmp_path.iterdir())


def test_a_default_that_is_spelt_out_is_the_same_fit(dag, tmp_path):
    interrupt(rg.HierarchyEmbedding(epochs=2), dag, tmp_path / "state", after=1)
    model = rg.HierarchyEmbedding(epochs=2, learning_rate=0.06, engine="compiled")
    assert resume(model, dag, tmp_path / "state") == [2]


def test_any_other_file_is_refused_and_left_as_it_is(dag, tmp_path):
    state, model = tmp_path / "state", rg.HierarchyEmbedding(3, epochs=2, random_state=0)
    interrupt(model, dag, state, after=1)
    model.fit(dag).save(tmp_path / "model")
    (tmp_path / "cut").write_bytes(state.read_bytes()[:-1])
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    cases = [
        (rg.HierarchyEmbedding(4, epochs=2), dag, state, "dim 3, not 4; random_state 0, not None"),
        (model, rg.Hierarchy(dag.names, dag.edges[1:]), state, "other nodes or edges"),
        (model, rg.Hierarchy(dag.names[::-1], dag.edges), state, "other nodes or edges"),
        (model, dag, tmp_path / "model", "no checkpoint of ours"),
        (model, dag, tmp_path / "cut", "truncated"),
    ]
    for other, hierarchy, path, message in cases:
        with pytest.raises(ValueError, match=message):
            other.fit(hierarchy, checkpoint=path, checkpoint_every=1e-9)
    with pytest.raises(ValueError, match="not a checkpoint"):
        rg.HierarchyEmbedding.load(state)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_format_1_still_resumes(tmp_path):
    h = rg.Hierarchy.from_edges([("cat", "mammal"), ("mammal", "animal"), ("bird", "animal")])
    model = rg.HierarchyEmbedding(2, epochs=4, random_state=0)
    assert resume(model, h, shutil.copy(SAVED / "format-1.checkpoint", tmp_path)) == [3, 4]
    ended = rg.HierarchyEmbedding.load(SAVED / "format-1-resumed.rown")  # by the release itself
    assert_close(model.table_.state_dict(), ended.table_.state_dict())
    model.save(tmp_path / "model")
    for one in (again := rg.HierarchyEmbedding.load(tmp_path / "model")), ended:
        one.extend([("kitten", "cat")])  # both files remember that they do not lie in wedges
    assert_close(again.table_.state_dict(), ended.table_.state_dict())


@pytest.mark.parametrize("version", [2, 3])
def test_later_formats_still_resume(tmp_path, version):
    h = rg.Hierarchy.from_edges([("cat", "mammal"), ("mammal", "animal"), ("bird", "animal")])
    model = rg.HierarchyEmbedding(2, epochs=4, random_state=0)
    assert resume(model, h, shutil.copy(SAVED / f"format-{version}.checkpoint", tmp_path)) == [3, 4]
    ended = rg.HierarchyEmbedding.load(SAVED / "format-4-rown.rown")
    assert_close(model.table_.state_dict(), ended.table_.state_dict())
    for one in model, ended:  # the file remembers that it lies in wedges
        one.extend([("kitten", "cat")])
    assert_close(model.table_.state_dict(), ended.table_.state_dict())
