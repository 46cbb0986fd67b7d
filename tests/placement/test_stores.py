"""The encoder, its cache, the tuning and the placer's file."""

import copy
import json
import shutil
import sys
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
import safetensors.torch
import torch

import rown_geoopt as rg
from rown_geoopt.placement import encoder as encoding
from rown_geoopt.placement import gate, minilm, networks, towers, tuning
from rown_geoopt.placement.encoder import Encoder
from rown_geoopt.placement.index import Index
from rown_geoopt.placement.terms import Words
from tests.texts import catalogue, missing, tiny_encoder

TERMS, PARENTS = zip(*missing(), strict=True)
SAVED = Path(__file__).parent / "saved"
CPU = torch.device("cpu")


class Stop(Exception):
    pass


def stop_at(stage, share):
    def callback(name, done, total):
        if name == stage and done >= share * total:
            raise Stop

    return callback


@pytest.fixture(scope="module")
def other_encoder(tmp_path_factory):
    return tiny_encoder(tmp_path_factory.mktemp("other") / "tiny", seed=1)


@pytest.fixture(scope="module")
def garments():
    return rg.HierarchyEmbedding(epochs=1).fit(catalogue().subtree("garment"))


def test_vectors_are_the_librarys_and_none_is_computed_twice(
    encoder, other_encoder, tmp_path, monkeypatch
):
    monkeypatch.setattr(encoding, "_TEXTS_IN_A_FILE", 10)
    texts = [f"{'red ' * (i % 80)}hat {chr(97 + i // 80)}" for i in range(160)] * 2
    words = list(map(Words.of, texts))

    def n_encoded(name):
        totals, reader = [0], Encoder(name, CPU, tmp_path)
        vectors = reader.of_nodes(words, lambda _, done, total: totals.append(total))
        expected = reader.network.encode(texts, normalize_embeddings=True)
        np.testing.assert_allclose(vectors[:, 0], expected, atol=1e-3)
        return max(totals)

    with pytest.raises(Stop):
        Encoder(encoder, CPU, tmp_path).of_nodes(words, stop_at("encoding", 0.5))
    assert 40 <= n_encoded(encoder) <= 80
    damaged = min(tmp_path.glob("*/*.vectors"))
    damaged.write_bytes(damaged.read_bytes()[:-9])
    assert 10 <= n_encoded(encoder) <= 80
    assert (n_encoded(encoder), n_encoded(other_encoder)) == (0, 160)


def test_the_default_encoder_is_the_librarys_with_no_help_from_it(monkeypatch):
    texts = ["pug", "Crème brûlée: 焼き custard", "a long text " * 40, "cat", "hot dog: a sausage"]
    expected = networks.load_network(minilm.NAME, CPU, None).encode(texts)
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    reader, words = Encoder(minilm.NAME), list(map(Words.of, texts))
    np.testing.assert_allclose(reader.of_nodes(words)[:, 0], expected, atol=2e-4)
    monkeypatch.setattr(encoding, "MOST_EXACT", 2)
    cosines = (reader.of_nodes(words)[:, 0] * expected).sum(1)
    assert 0.97 < cosines.min() <= cosines.max() < 0.999
    np.testing.assert_allclose(reader.of_terms(words)[:, 0], expected, atol=2e-4)


def test_a_cached_encoder_loads_without_the_network(monkeypatch):
    loaders = minilm.MiniLM, lambda: networks.load_network(minilm.NAME, CPU, None)
    for load in loaders:
        load()
    calls = []
    monkeypatch.setattr(
        type(huggingface_hub.get_session()), "send", lambda *a, **_: calls.append(a)
    )
    for load in loaders:
        load()
    assert not calls


def test_a_prompt_is_the_models_own_or_the_given_one(encoder, tmp_path):
    folder = Path(shutil.copytree(encoder, tmp_path / "prompted"))
    file = folder / "config_sentence_transformers.json"
    own = {"prompts": {"query": "blue "}, "default_prompt_name": "query"}
    file.write_text(json.dumps(json.loads(file.read_text()) | own))
    expected = Encoder(encoder).encode(["blue hat", "red hat", "hat"])
    found = [Encoder(folder, prompt=prompt).encode(["hat"])[0] for prompt in (None, "red ", "")]
    np.testing.assert_allclose(found, expected, atol=1e-3)
    assert np.abs(expected[0] - expected[2]).max() > 0.01


def test_an_encoder_that_would_have_random_layers_is_refused(encoder, tmp_path):
    folder = Path(shutil.copytree(encoder, tmp_path / "partial"))
    weights = safetensors.torch.load_file(Path(encoder) / "model.safetensors")
    renamed = {name.replace("intermediate", "gated"): w for name, w in weights.items()}
    safetensors.torch.save_file(renamed, folder / "model.safetensors")
    with pytest.raises(OSError, match=r"lack 2 of the weights.*intermediate"):
        Encoder(folder).encode(["hat"])


def test_a_missing_extra_or_model_names_the_fix(model, tmp_path, monkeypatch):
    with pytest.raises(OSError, match=r"Cannot load the encoder.*or the folder of one"):
        rg.TermPlacer(tmp_path).fit(model)
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(ImportError, match="pip install sentence-transformers"):
        rg.TermPlacer(tune=True).fit(model)


def test_code_that_comes_with_an_encoder_is_not_run(encoder, model, tmp_path):
    folder = Path(shutil.copytree(encoder, tmp_path / "custom"))
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\nclass Pool: pass\n")
    modules = folder / "modules.json"
    listed = json.loads(modules.read_text())
    listed[-1]["type"] = "own.Pool"
    modules.write_text(json.dumps(listed))
    with pytest.raises(OSError, match="its own code is not run"):
        rg.TermPlacer(folder).fit(model)
    assert not (tmp_path / "ran").exists()


def test_a_loaded_placer_answers_alike_and_follows_its_model(placer, model, tmp_path, monkeypatch):
    placer.save(tmp_path / "p")
    with monkeypatch.context() as patch:
        patch.delattr(Index, "of")  # it is read, not made again
        loaded = rg.TermPlacer.load(tmp_path / "p", model)
    assert "network" not in vars(loaded._encoder)
    assert loaded.place(TERMS) == placer.place(TERMS)
    assert "words" not in vars(loaded._evidence)
    assert repr(loaded) == repr(placer)
    grown = copy.copy(model).extend([("red hammer", "hammer")])
    [found] = rg.TermPlacer.load(tmp_path / "p", grown).place(["red hammer"])
    assert found.existing == ["red hammer"]


def test_a_placer_refuses_another_hierarchy_encoder_or_file(
    placer, model, garments, other_encoder, tmp_path
):
    placer.save(path := tmp_path / "p")
    with pytest.raises(ValueError, match="of its 205 terms, the model has 51"):
        rg.TermPlacer.load(path, garments)
    with pytest.raises(ValueError, match="not the one that this placer was fitted with"):
        rg.TermPlacer.load(path, model, encoder=other_encoder).place(TERMS)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ValueError, match="truncated"):
        rg.TermPlacer.load(path, model)
    model.save(path, force=True)
    with pytest.raises(ValueError, match="no placer of ours"):
        rg.TermPlacer.load(path, model)
    with pytest.raises(FileExistsError, match="is not a placer"):
        placer.save(path)
    placer.save(path, force=True)
    assert rg.TermPlacer.load(path, model).random_state == 0


def test_the_placer_and_its_cache_are_as_private_as_the_model(encoder, garments, tmp_path):
    garments.save(tmp_path / "m")
    (tmp_path / "m").chmod(0o600)
    store = rg.placement.PlacerStore(tmp_path / "m")
    store.open(encoder=encoder)
    store.hand_on(tmp_path / "n")
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert [path.stat().st_mode & 0o777 for path in files] == [0o600] * 4


def test_tuning_changes_a_copy_keeps_examples_apart_resumes_and_is_stored(
    encoder, garments, tmp_path, monkeypatch
):
    monkeypatch.setattr(towers, "_SECONDS_BETWEEN_CHECKPOINTS", 0)
    learned, judged, loss, opinions = set(), set(), towers._loss, tuning.Tuned.opinions

    def spy_on_loss(network, heads, links, places, random):
        learned.update(links.children[places], links.rivals[places].ravel())
        return loss(network, heads, links, places, random)

    def spy_on_opinions(self, evidence, terms, verdict):
        judged.update(terms.own)
        return opinions(self, evidence, terms, verdict)

    monkeypatch.setattr(towers, "_loss", spy_on_loss)
    monkeypatch.setattr(tuning.Tuned, "opinions", spy_on_opinions)
    whole = rg.TermPlacer(encoder, tune=True, random_state=0).fit(garments)
    assert len(judged) > 5
    assert len(learned) > 35
    assert not learned & judged
    frozen = dict(whole._encoder.network.named_parameters())
    assert any(
        (w - frozen[name]).abs().max() > 1e-4 for name, w in whole._tuned.encoder.weights.items()
    )
    assert whole._tuned.heads.rown.linear.weight[32:].any()  # the scales, which start flat
    np.testing.assert_array_equal(whole._encoder.probe, Encoder(encoder, CPU).probe)

    broken, steps = rg.TermPlacer(encoder, tune=True, random_state=0, cache=tmp_path), []
    with pytest.raises(Stop):
        broken.fit(garments, callback=stop_at("tuning", 0.5))
    broken.fit(garments, callback=lambda stage, *n: steps.append(n) if stage == "tuning" else None)
    assert steps[0][0] > steps[0][1] / 2
    broken.save(tmp_path / "p")
    found = whole.place(TERMS[5:10])
    assert tuple(one.parents[0][0] for one in found) == PARENTS[5:10]
    assert rg.TermPlacer.load(tmp_path / "p", garments).place(TERMS[5:10]) == found


def test_a_file_of_version_1_opens_whole_and_judges_as_it_did(garments, tmp_path):
    placer = rg.TermPlacer.load(SAVED / "format-1.placer", garments)
    assert (placer.encoder, placer.tune, placer.random_state) == ("tiny", True, 0)
    terms = placer._evidence.of_nodes(np.arange(1, 51, 7))
    nodes, _, scores = placer._judge.weigh(placer._evidence, terms)
    shares, expected = (
        placer._judge.probabilities(terms, scores),
        json.loads((SAVED / "format-1.json").read_text()),
    )
    assert nodes[np.arange(8), shares.argmax(1)].tolist() == expected["parents"]
    assert shares.max(1) == pytest.approx(expected["probabilities"], abs=0.01)
    placer.save(tmp_path / "again")
    old, new = (
        safetensors.torch.load_file(p) for p in (SAVED / "format-1.placer", tmp_path / "again")
    )
    kept = [name for name in old if not name.startswith(("settings", "moments", "frozen"))]
    assert all(torch.equal(old[name], new[name]) for name in kept)
    again = rg.TermPlacer.load(tmp_path / "again", garments)
    np.testing.assert_array_equal(again._evidence.vectors, placer._evidence.vectors)
    assert (again.prompt, again._gate) == ("", None)


def test_a_file_of_version_2_opens_whole_and_judges_as_it_did(garments, tmp_path):
    placer = rg.TermPlacer.load(SAVED / "format-2.placer", garments)
    assert (placer.encoder, placer.prompt, placer.random_state) == ("tiny", "goods: ", 0)
    evidence, terms = placer._evidence, placer._evidence.of_nodes(np.arange(1, 51, 7))
    terms.words[0] = Words.of("hat flea", "an insect that attacks hats")
    verdict = placer._judge.weigh(evidence, terms)
    expected = json.loads((SAVED / "format-2.json").read_text())
    assert verdict.nodes[range(8), verdict.scores[:, :-1].argmax(1)].tolist() == expected["parents"]
    chances = gate.chances(placer._gate, evidence, terms, verdict)
    assert chances == pytest.approx(expected["chances"], abs=0.01)
    placer.save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == (SAVED / "format-2.placer").read_bytes()


def test_the_default_encoder_places_real_terms():
    model = rg.HierarchyEmbedding(epochs=1).fit(rg.datasets.wordnet("dog.n.01"))
    terms = [
        ("Jack Russell", "a small English terrier bred to hunt foxes"),
        ("carburetor", "a device that mixes air and fuel"),
        ("Greyhound bus", "an intercity coach"),
        ("poodle skirt", "a wide swing felt skirt worn in the 1950s"),
        ("Irish stew", "a stew of lamb and potatoes"),
    ]
    dog, *lost = rg.TermPlacer(random_state=0).fit(model).place(terms)
    assert dog.parents[0][0] in ("terrier.n.01", "fox_terrier.n.01")
    assert dog.parents[0][1] > 0.25
    assert {one.status for one in lost} == {"fits nowhere"}


def test_after_an_update_only_the_changed_texts_are_encoded(placer, monkeypatch):
    placer, encoded = copy.copy(placer), []
    placer.model_ = model = copy.deepcopy(placer.model_)
    graph = model.hierarchy_.to_networkx()
    gone, changed, *_ = (name for name in graph if graph.in_degree(name) == 0)
    graph.remove_node(gone)
    graph.nodes[changed]["definition"] = "a word that is new"
    model.update(rg.Hierarchy.from_networkx(graph))
    embed = networks.embed
    monkeypatch.setattr(
        networks, "embed", lambda n, texts: encoded.extend(texts) or embed(n, texts)
    )
    [found] = placer.place(["zebra"], top=24)
    assert [text[-18:] for text in encoded] == ["a word that is new", "zebra"]
    assert gone not in dict(found.parents)
