import tempfile

import numpy as np
import pytest

import rown_geoopt as rg
from rown_geoopt.words import ENGLISH_PATTERNS, evidence, sources
from rown_geoopt.words.corpus import Corpus
from rown_geoopt.words.patterns import Pattern
from rown_geoopt.words.vocabulary import Vocabulary

NOUNS = "violin cello instrument instruments wolf wolves dog dogs animal animals country countries"
BACKGROUND = [f"We saw the {noun}." for noun in [*NOUNS.split(), "state", "states", "tail"]] * 3
BACKGROUND += ["The large dog is made to eat in the wooden state."] * 9


def gather(texts, patterns=ENGLISH_PATTERNS, known=()):
    """The weights for and against, by pairs of words."""
    with tempfile.TemporaryFile() as file:
        corpus = Corpus(sources.passages(texts, "utf-8", lambda *_: None), file, 1)
        words, parsed = Vocabulary(corpus.words), list(map(Pattern.parse, patterns))
        found = evidence.gather(corpus, words, parsed, evidence.as_known(known), lambda *_: None)
    return [
        {f"{words.names[x]}>{words.names[y]}": value for (x, y), value in matrix.todok().items()}
        for matrix in found[:2]
    ]


@pytest.mark.parametrize(
    ("sentence", "pairs"),
    [
        ("Instruments such as the violin and the cello.", "violin>instrument cello>instrument"),
        ('Large animals, such as "wolves", eat.', "wolf>animal"),
        ("Animals such as large dogs eat.", "dog>animal"),
        ("Wolves, dogs, and other large animals eat.", "wolf>animal dog>animal"),
        ("The violin is a wooden instrument made in France.", "violin>instrument"),
        ("A dog is a kind of animal.", "dog>animal"),
        ("We saw such animals as dogs.", "dog>animal"),
        ("We saw the animals as dogs.", ""),
        ("Countries such as France or the United States.", "france>country"),
        ("The United States is a country.", ""),
        ("We saw animals.\nSuch as dogs.", ""),
    ],
)
def test_patterns_find_heads_and_singulars(sentence, pairs):
    assert set(gather([*BACKGROUND, sentence])[0]) == set(pairs.split())


def test_a_word_is_no_plural_of_a_far_rarer_one():
    texts = [*BACKGROUND, "We saw the specie.", *["We saw lenses such as the series."] * 30]
    assert set(gather([*texts, "We saw the serie, and the lenses of the lens."])[0]) >= {
        "series>lenses"
    }


def test_siblings_and_parts_count_against():
    texts = [
        "Dogs and wolves.",
        "The tail of the dog.",
        "Dogs and other animals.",
        "A kind of dog.",
    ]
    assert gather(BACKGROUND + texts)[1] == {"dog>wolf": 1, "wolf>dog": 1, "tail>dog": 1}


def test_patterns_of_another_language():
    texts = [f"der w{i}ort und die w{i + 1}ort" for i in range(40)]
    texts += ["Instrumente wie die Geige, Harfe und Flöte klingen gut"]
    pairs = {f"{word}>instrumente" for word in ("geige", "harfe", "flöte")}
    assert set(gather(texts, ["Y wie X"])[0]) == pairs


def test_a_pattern_that_others_confirm_counts_for_more():
    texts = [f"alpha{i} > beta{i}\nalpha{i} ! beta{i}\ngamma{i} ? delta{i}" for i in range(200)]
    support = gather([*texts, "left1 > right1", "left2 ? right2"], ["X > Y", "X ! Y", "X ? Y"])[0]
    assert support["left1>right1"] > 0.9 > 0.1 > support["left2>right2"]


def test_a_hierarchy_gives_its_ancestors_through_labels_and_unknown_nodes():
    h = rg.Hierarchy(
        ["a", "b", "c", "d"], [(0, 1), (1, 2), (2, 3)], labels=["Dogs", "wolf", "?!", "animal"]
    )
    support, against = gather([*BACKGROUND, "Dogs and wolves."], [], h)
    assert support == pytest.approx({"dog>wolf": 3, "wolf>animal": 2.1, "dog>animal": 1.47})
    assert set(against) == {"wolf>dog"}


def test_known_pairs_of_unknown_words_are_reported():
    with pytest.warns(UserWarning, match="'quokka'"):
        assert gather(BACKGROUND, [], [("dog", "animal"), ("quokka", "animal")])[0] == {
            "dog>animal": 3
        }
    with pytest.raises(ValueError, match="No pair of known_pairs"):
        gather(BACKGROUND, [], rg.Hierarchy.from_edges([("x1", "x2")]))


def test_a_tally_stays_bounded_and_keeps_the_common_keys():
    tally = evidence._Tally(100)
    for part in range(1, 30):
        tally.add(np.r_[np.arange(60) + 100 * part, 7, 7, 8, 8, 8])
    assert len(tally.keys) <= 100
    assert (tally.keys[:2].tolist(), tally.counts[:2].tolist()) == ([7, 8], [58, 87])
