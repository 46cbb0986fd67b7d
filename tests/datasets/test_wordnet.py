import os
from importlib import resources
from unittest.mock import Mock

import nltk
import pytest

import rown_geoopt as rg


@pytest.fixture(scope="module")
def nouns():
    return rg.datasets.wordnet()


def test_the_nouns_have_the_published_counts(nouns, mammals):
    assert (len(nouns), len(nouns.edges), nouns.n_ancestors.sum()) == (82_115, 84_427, 743_241)
    assert nouns.roots == ["entity.n.01"]
    assert {"canine.n.02", "domestic_animal.n.01"} < set(nouns.ancestors("dog.n.01"))
    assert (len(mammals), mammals.n_ancestors.sum()) == (1_182, 6_542)


def test_the_nouns_have_their_lemmas(nouns):
    assert sum(map(len, nouns.synonyms)) == 146_347
    car = nouns.index("automobile")
    assert nouns.names[car] == nouns.labels[car] == "car.n.01"
    assert nouns.synonyms[car] == ("car", "auto", "automobile", "machine", "motorcar")
    with pytest.raises(KeyError, match=r"3 nodes go by 'hot dog'.*\n  'frank.n.02': a smooth-text"):
        nouns.index("hot dog")
    with pytest.raises(KeyError, match=r"7 nodes go by 'dog'.*\n  'dog.n.01': a member of"):
        nouns.index("dog")


@pytest.mark.parametrize(
    ("name", "definition"),
    [
        ("cow.n.01", "female of domestic cattle"),
        ("golden_rule.n.02", "a command based on Jesus' words in the Sermon on the Mount"),
        ("stride.n.03", 'significant progress (especially in the phrase "make strides")'),
    ],
)
def test_a_definition_is_the_gloss_without_its_examples(nouns, name, definition):
    assert nouns.definitions[nouns.index(name)] == definition


def test_the_notice_ships_with_them():
    notice = resources.files("rown_geoopt.datasets") / "data" / "WORDNET-LICENSE"
    assert "WordNet 3.0 Copyright 2006 by Princeton University" in notice.read_text()


@pytest.mark.parametrize("root", ["mamal", "Mammal", "mamal.n.01"])
def test_an_unknown_root_suggests_near_names(root):
    with pytest.raises(KeyError, match=r"Did you mean 'mammal\.n\.01'"):
        rg.datasets.wordnet(root=root)


def test_a_missing_corpus_names_the_fix():
    with pytest.raises(LookupError, match=r"nltk\.downloader no_such_wordnet"):
        rg.datasets.wordnet_from_nltk(corpus="no_such_wordnet")


@pytest.fixture
def corpus():
    try:
        nltk.data.find("corpora/wordnet/lexnames")
    except LookupError:
        if os.environ.get("ROWN_REQUIRE_WORDNET"):
            raise
        pytest.skip("nltk's WordNet is not installed, unzipped")


@pytest.mark.usefixtures("corpus")
def test_nltk_gives_the_packaged_nouns(nouns):
    ours, theirs = nouns, rg.datasets.wordnet_from_nltk()
    assert (ours.names, ours.edges.tolist()) == (theirs.names, theirs.edges.tolist())
    assert (ours.definitions, ours.synonyms) == (theirs.definitions, theirs.synonyms)


@pytest.mark.usefixtures("corpus")
def test_nltk_gives_the_verbs():
    verbs = rg.datasets.wordnet_from_nltk("verb")
    assert len(verbs) == 13_767
    assert verbs.ancestors("whisper.v.01")[0] == "talk.v.02"


def test_a_cycle_like_that_of_princetons_verbs_is_cut_aloud():
    parents = {"inhibit": ["restrain"], "restrain": ["inhibit"], "curb": ["restrain"]}

    def synset(name):
        answers = {"name": name, "offset": 1, "lemma_names": [name], "instance_hypernyms": []}
        one = Mock(**{f"{method}.return_value": value for method, value in answers.items()})
        one.hypernyms = lambda: list(map(synset, parents[name]))
        return one

    corpus = Mock(all_synsets=lambda pos: map(synset, parents), raw=lambda file: "1 | a gloss")
    with pytest.warns(UserWarning, match="from restrain up to inhibit was left out"):
        verbs = rg.datasets.wordnet_from_nltk("verb", corpus=corpus)
    assert verbs.ancestors("inhibit") == verbs.ancestors("curb") == ["restrain"]
