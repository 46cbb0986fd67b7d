import random
import subprocess
import sys
from pathlib import Path

import geoopt
import numpy as np
import pytest
import sklearn.base
import torch
from gensim.models import KeyedVectors
from sklearn.exceptions import NotFittedError

import rown_geoopt as rg
from rown_geoopt.words import WordEmbedding, kinds
from tests.corpora import KINDS, PAIRS, TOPICS, texts

UNSAID = ["harp", "monkey", "wagon", "ladder"]
SAVED = Path(__file__).parent / "saved/words-1.rown"


def new(dim=8, family="rown", **settings):
    return WordEmbedding(dim, family, **{"epochs": 10, "random_state": 0} | settings)


@pytest.fixture(scope="module", params=["rown", "euclidean"])
def model(request):
    return new(family=request.param).fit(texts(unsaid=UNSAID))


def assert_topics_are_near(model):
    for kind, members in KINDS.items():
        own = {kind, f"{kind}s", *members, *TOPICS[kind].split()}
        assert {word for word, _ in model.neighbors(members[0])} <= own


def test_similar_words_share_a_topic(model):
    assert_topics_are_near(model)
    word, cosine = model.neighbors("Violin")[0]
    assert model.similarity([("violin", word)]) == pytest.approx(cosine)
    assert model.neighbors(model.vectors("violin"))[1] == (word, pytest.approx(cosine))


def test_each_word_is_a_kind_of_its_own_kind_even_if_no_pattern_says_so(model):
    assert [(word, model.ancestors(word)[0][0]) for word, _ in PAIRS] == PAIRS
    assert (model.is_a(PAIRS) > model.is_a([pair[::-1] for pair in PAIRS])).all()
    assert {word for word, _ in model.descendants("tools", 7)} == set(KINDS["tool"]) - {"ladder"}
    assert model.descendants("tool")[0][1] == model.is_a(
        [(model.descendants("tool")[0][0], "tool")]
    )
    assert model.generality(KINDS).min() > model.generality([word for word, _ in PAIRS]).max()


def test_words_are_distributions_and_broad_ones_are_central():
    model = new().fit(texts())
    assert isinstance(model.loc_, geoopt.ManifoldParameter)
    assert isinstance(model.distribution("violin"), rg.RoWN)
    assert np.mean(model.loss_curve_[-5:]) < model.loss_curve_[0]
    narrow, broad = (
        np.linalg.norm(model.vectors(words), axis=1) for words in zip(*PAIRS, strict=True)
    )
    assert (broad < narrow).all()


@pytest.mark.parametrize("curvature", [0.0, 1.0])
def test_the_quick_density_is_the_distributions_own(curvature):
    points, means, log_scales = (
        torch.randn(6, 5).double(),
        torch.randn(4, 5).double(),
        torch.randn(4, 2).double(),
    )
    if curvature:
        lift = rg.nn.DistributionEmbedding(1, 5).members.space.lift
        expected = rg.RoWN(lift(means), log_scales[:, [0, 1, 1, 1, 1]].exp()).log_prob(
            lift(points)[:, None]
        )
    else:
        log_scales[:, 1] = log_scales[:, 0]
        normal = torch.distributions.Normal(means, log_scales[:, :1].exp())
        expected = normal.log_prob(points[:, None]).sum(-1)
    found = kinds.log_densities(points, means, log_scales, curvature) - 2.5 * np.log(2 * np.pi)
    torch.testing.assert_close(found, expected)


def test_the_same_seed_gives_the_same_file_on_any_number_of_threads(threads, tmp_path):
    draw = random.Random(0)
    corpus = texts(500) + [[f"w{draw.randrange(1100)}" for _ in range(20)] for _ in range(1000)]
    known = [(f"w{i}", f"w{i // 10}") for i in range(10, 1000)]
    for name, n_threads, seed in ("a", 1, 0), ("b", 3, 0), ("c", 1, 1):
        threads(n_threads)
        new(epochs=1, min_count=1, random_state=seed).fit(corpus, known_pairs=known).save(
            tmp_path / name
        )
        assert torch.get_num_threads() == n_threads
    a, b, c = ((tmp_path / name).read_bytes() for name in "abc")
    assert a == b != c


def test_the_torch_engine_gives_the_compiled_ones_model():
    plain, compiled = (
        new(epochs=1, engine=e, patterns=[]).fit(texts(600)) for e in ("torch", "auto")
    )
    np.testing.assert_allclose(plain.vectors(), compiled.vectors(), atol=1e-3)


def test_an_interrupted_fit_goes_on_to_the_same_model(tmp_path):
    corpus, file, steps = texts(), tmp_path / "checkpoint", []

    def stop(progress):
        if progress[:2] == ("Learning similarity", 17):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        new().fit(corpus, callback=stop, checkpoint=file, checkpoint_every=1e-9)
    with pytest.raises(ValueError, match="another corpus"):
        new().fit(corpus[1:], checkpoint=file)
    with pytest.raises(ValueError, match="window 5, not 2"):
        new(window=2).fit(corpus, checkpoint=file)
    with pytest.raises(ValueError, match="checkpoint of another fit"):
        rg.HierarchyEmbedding(epochs=1).fit(rg.Hierarchy.from_edges(PAIRS), checkpoint=file)
    resumed = new().fit(corpus, callback=steps.append, checkpoint=file)
    assert next(step.done for step in steps if step.stage == "Learning similarity") == 18
    assert torch.equal(resumed.loc_, new().fit(corpus).loc_)


def test_without_evidence_similarity_works_and_is_a_is_refused(tmp_path):
    new().fit(texts(sentences=["{a}: {b} ({c})"])).save(tmp_path / "model")
    model = WordEmbedding.load(tmp_path / "model")
    assert_topics_are_near(model)
    for ask, argument in (model.is_a, PAIRS), (model.ancestors, "dog"), (model.descendants, "dog"):
        with pytest.raises(ValueError, match=r"evidence of 0 is-a pairs.*--known-pairs"):
            ask(argument)


@pytest.mark.parametrize("known", [PAIRS, rg.Hierarchy.from_edges(PAIRS), None], ids=type)
def test_evidence_may_be_known_pairs_or_a_users_patterns(known):
    corpus = texts(sentences=[] if known else ["{a} ist ein {kind}"])
    model = new(patterns=["X ist ein Y"]).fit(corpus, known_pairs=known)
    assert [(word, model.ancestors(word)[0][0]) for word, _ in PAIRS] == PAIRS


@pytest.mark.parametrize("dim", [2, 300])
def test_a_corpus_of_two_words_gives_finite_means(dim):
    model = WordEmbedding(dim, random_state=0).fit(["yes no no " * 300] * 5)
    assert model.names_ == ["no", "yes"]
    assert model.loc_.isfinite().all()


def test_gensim_reads_the_export_and_finds_our_similarities(model, tmp_path):
    model.export(tmp_path / "words.txt")
    vectors = KeyedVectors.load_word2vec_format(tmp_path / "words.txt")
    theirs = [vectors.similarity(*pair) for pair in PAIRS]
    np.testing.assert_allclose(theirs, model.similarity(PAIRS), atol=1e-6)


def test_a_saved_model_answers_as_before_and_is_as_private_as_its_corpus(tmp_path):
    (corpus := tmp_path / "corpus").write_text("\n".join(texts()))
    corpus.chmod(0o600)
    model = new().fit(iter([corpus]), checkpoint=tmp_path / "checkpoint", checkpoint_every=1e-9)
    model.save(tmp_path / "model")
    loaded = rg.embedding.load(tmp_path / "model")
    loaded.export(tmp_path / "words.csv")
    assert (loaded.get_params(), loaded.ancestors("Dog")) == (
        model.get_params(),
        model.ancestors("dog"),
    )
    assert {file.stat().st_mode & 0o77 for file in tmp_path.iterdir()} == {0}


def test_the_first_format_opens_and_answers_without_torch():
    code = f"""
import sys, rown_geoopt as rg
model = rg.WordEmbedding.load({str(SAVED)!r})
(word, score), *_ = model.ancestors("violin")
loaded = {{"torch", "numba"}} & set(sys.modules)
print(word, round(score, 3), model.n_pairs_, model.counts_[0], loaded)
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout == "instrument 9.665 32 10807 set()\n"


def test_an_unknown_word_names_the_nearest_spellings(model):
    with pytest.raises(KeyError, match=r"no word 'vilin'.*spellings are 'violin'"):
        model.similarity([("vilin", "cello")])


@pytest.mark.parametrize(
    ("settings", "options", "message"),
    [
        ({"family": "full"}, {}, "family must be one of"),
        ({"window": 0}, {}, "window must be"),
        ({"patterns": "Y wie X"}, {}, "list of strings"),
        ({"patterns": ["X Y"]}, {}, "between them"),
        ({"patterns": ["X wie X"]}, {}, "one X"),
        ({}, {"known_pairs": ("dog", "animal")}, "takes .narrower, broader. pairs"),
        ({}, {"checkpoint": "no/such/folder"}, "does not exist"),
    ],
)
def test_a_mistake_is_refused_before_the_corpus_is_read(settings, options, message):
    corpus, model = iter(["first line"]), WordEmbedding(**settings)
    with pytest.raises((ValueError, OSError), match=message):
        model.fit(corpus, **options)
    assert list(corpus) == ["first line"]
    with pytest.raises(NotFittedError):
        model.is_a(PAIRS)


def test_it_can_be_cloned():
    assert sklearn.base.clone(new(patterns=["Y wie X"])).patterns == ["Y wie X"]
