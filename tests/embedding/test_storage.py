import contextlib
import os
import pickle
import threading
import time
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from torch.testing import assert_close

import rown_geoopt as rg
from rown_geoopt.embedding import archive, storage

NAMES = ["007", 7, "NA", "a\tb\n", "犬", "\udcff", "", 2**70]
SAVED = Path(__file__).parent / "saved"


@pytest.fixture
def path(tmp_path, dag):
    rg.HierarchyEmbedding(3, epochs=1, random_state=0).fit(dag).save(tmp_path / "model.rown")
    return tmp_path / "model.rown"


def test_a_model_comes_back_whole(tmp_path, family):
    h = rg.Hierarchy.from_edges([(name, "root") for name in NAMES], nodes=["alone"])
    h = rg.Hierarchy(h.names, h.edges, labels=[None, "same", *map(str, NAMES[::-1])])
    model = rg.HierarchyEmbedding(np.int64(3), family, epochs=3, random_state=1).fit(h)
    model.family = "changed after the fit"
    model.save(tmp_path / "model")
    loaded = rg.HierarchyEmbedding.load(tmp_path / "model")
    assert repr(loaded) == f"HierarchyEmbedding(dim=3, family={family!r}, epochs=3, random_state=1)"
    assert (loaded.names_, loaded.loss_curve_) == (model.names_, model.loss_curve_)
    assert loaded.hierarchy_.labels == h.labels
    assert_close(loaded.table_.state_dict(), model.table_.state_dict(), rtol=0, atol=0)
    assert repr(loaded.loc_.manifold) == repr(model.loc_.manifold)
    assert loaded.evaluate() == model.evaluate()
    loaded.save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == (tmp_path / "model").read_bytes()


@pytest.mark.parametrize(("family", "score"), [("rown", -993.841168), ("full", -932.867422)])
def test_format_1_still_opens(family, score):
    model = rg.HierarchyEmbedding.load(SAVED / f"format-1-{family}.rown")
    assert (model.family, model.names_) == (family, ["cat", "mammal", 7, "animal", "bird"])
    assert model.hierarchy_.ancestors("cat") == ["mammal", "animal"]
    assert model.distribution("mammal").log_prob(model.loc_[0]).item() == pytest.approx(score)
    assert model.hierarchy_.labels == ["cat", "mammal", "7", "animal", "bird"]


def test_format_2_still_opens():
    model = rg.HierarchyEmbedding.load(SAVED / "format-2-rown.rown")
    assert model.names_ == ["cat", "mammal", 7, "animal", "bird"]
    assert model.hierarchy_.labels == ["Katze", "mammal", "犬", "=Tier", "Katze"]
    assert (model.hierarchy_.definitions, model.hierarchy_.synonyms) == ([""] * 5, [()] * 5)
    assert model.hierarchy_.ancestors("犬") == ["mammal", "animal"]
    assert model.distribution("mammal").log_prob(model.loc_[0]).item() == pytest.approx(-851.358723)


def test_format_3_still_opens_and_saves_its_words_again(tmp_path):
    rg.HierarchyEmbedding.load(SAVED / "format-3-rown.rown").save(tmp_path / "again")
    for path in SAVED / "format-3-rown.rown", tmp_path / "again":
        model = rg.HierarchyEmbedding.load(path)
        h = model.hierarchy_
        assert h.labels == ["Katze", "mammal", "犬", "animal", "bird"]
        assert h.definitions == ['A "small"\nfeline', "", "=イヌ", "", ""]
        assert h.synonyms == [("puss", "house cat"), (), (), (), ("Vogel",)]
        assert h.former_ids == [(), (), ("X:1",), (), ()]
        score = model.distribution("mammal").log_prob(model.loc_[0]).item()
        assert score == pytest.approx(-1094.535315)


def test_format_5_still_opens():
    model = rg.HierarchyEmbedding.load(SAVED / "format-5-links.rown")
    h = model.hierarchy_
    assert h.names == ["X:2", "X:3", "X:4", "X:5", "X:9"]
    assert h.reading == {"relations": ("is_a", "part_of"), "root": "X:2"}
    assert h.related_synonyms == [(), ("near",), (), (), ()]
    assert h.relations[2] == (("part_of", "X:3"),)
    assert h.former_ids == [(), ("X:7",), (), ("X:7",), ()]
    assert [(one.kind, one.node) for one in model.own_changes_] == [
        ("added", "X:9"),
        ("link added", "X:9"),
    ]
    assert model.threshold_ == pytest.approx(-359.2758)
    assert model.is_a([("X:4", "X:2")]) == pytest.approx(-57.72636142)


def test_a_model_of_the_margin_objective_opens_and_goes_on(tmp_path):
    model = rg.HierarchyEmbedding.load(SAVED / "format-4-margin.rown")
    assert model.objective == "margin"
    assert model.is_a([("cat", "animal")]) == pytest.approx(-0.14146375)
    model.extend([("kitten", "cat")]).save(tmp_path / "again")
    assert rg.embedding.load(tmp_path / "again").parent("kitten") == "cat"


def test_a_save_replaces_only_a_model(path, tmp_path):
    model, table = rg.HierarchyEmbedding.load(path), tmp_path / "zoo.csv"
    table.write_text('"rown_geoopt.HierarchyEmbedding",animal\n')
    with pytest.raises(FileExistsError, match=r"not a model.*force"):
        model.save(table)
    assert table.read_text().endswith("animal\n")
    model.save(table, force=True)
    table.write_bytes(table.read_bytes()[:1000])  # a damaged model may be saved anew
    model.save(table)
    assert table.read_bytes() == path.read_bytes()


def test_of_two_that_save_at_once_the_second_is_refused(path, monkeypatch):
    """Threads will do, since each save opens the file, and so takes the lock, for itself."""
    models, saved, write = [rg.HierarchyEmbedding.load(path) for _ in "ab"], [], archive.write
    monkeypatch.setattr(archive, "write", lambda *given: (time.sleep(0.2), write(*given)))

    def save(model):
        with contextlib.suppress(FileExistsError):
            model.save(path, force=True)
            saved.append(model)

    threads = [
        threading.Thread(target=save, args=[model.extend([(name, "n5")])])
        for model, name in zip(models, "ab", strict=True)
    ]
    for step in threading.Thread.start, threading.Thread.join:
        list(map(step, threads))
    [first] = saved
    assert rg.HierarchyEmbedding.load(path).names_ == first.names_
    first.extend([("c", "n5")]).save(path)  # its own save is no change by another
    with pytest.raises(FileExistsError, match="has changed since"):
        models[first is models[0]].save(path)


@pytest.mark.skipif(os.name != "posix", reason="permissions")
def test_what_comes_of_a_private_model_is_private(path, tmp_path, dag):
    path.chmod(0o600)
    model = rg.HierarchyEmbedding.load(path)
    model.hierarchy_.write(tmp_path / "hierarchy.csv")
    model.update(dag)
    model.save(tmp_path / "copy")
    model.export(tmp_path / "vectors.csv")
    assert {file.stat().st_mode & 0o777 for file in tmp_path.iterdir()} == {0o600}


@pytest.mark.parametrize("length", [0, 5, 100, -1])
def test_a_truncated_file_is_named(path, length):
    path.write_bytes(path.read_bytes()[:length])
    with pytest.raises(ValueError, match=r"model\.rown is truncated"):
        rg.HierarchyEmbedding.load(path)


def test_no_changed_byte_goes_unnoticed(path):
    content = path.read_bytes()
    for place in [*range(0, 700, 3), *range(700, len(content), 211)]:
        path.write_bytes(content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :])
        with pytest.raises(ValueError, match=r"model\.rown"):
            rg.HierarchyEmbedding.load(path)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (pickle.dumps({"loc": [1.0] * 20}), "not a model file"),
        (safetensors.numpy.save({"weight": np.ones(3)}), "no model of ours"),
    ],
)
def test_other_files_are_refused(path, content, message):
    path.write_bytes(content)
    with pytest.raises(ValueError, match=message):
        rg.HierarchyEmbedding.load(path)


def test_a_newer_format_asks_for_an_upgrade(path, monkeypatch):
    model = rg.HierarchyEmbedding.load(path)
    with monkeypatch.context() as patch:
        patch.setattr(model, "_file", storage.MODEL._replace(version=storage.MODEL.version + 1))
        model.save(path)
    with pytest.raises(ValueError, match="Upgrade"):
        rg.HierarchyEmbedding.load(path)
