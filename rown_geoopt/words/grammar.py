"""Enough grammar to find the head of a phrase, learnt from the corpus with no dictionary.

Each token gets one letter as its tag, so that regular expressions can describe phrases:

- ``n`` is a noun, ``p`` a plural, ``u`` a noun that has no plural, and ``k`` one such as "kind";
- ``N`` is a name, ``C`` a common word with a capital, and ``m`` an adjective, verb or adverb;
- ``d`` is a determiner or a number, ``&`` a conjunction, ``o`` "of", ``i`` another preposition,
  ``v`` a word that mostly comes before a verb, and ``f`` any other function word;
- ``,`` and ``(`` are themselves, ``"`` is a quotation mark, and ``.`` is any other mark.
"""

import re
from typing import NamedTuple

import numpy as np

from .._arrays import Array, Indices
from .corpus import Corpus

_MARKS = {",": ",", "(": "( [", '"': "\" ' “ ” „ ‘ « » `` ''"}
_ENGLISH = _MARKS | {
    "d": "the a an its his her their our your my this these those some many several various most "
    "any all each every both another other certain numerous few no one two three four five 's",
    "&": "and or & /",
    "o": "of",
    "i": "in on at by for from with into onto over under between among through during against "
    "about within without across around after before upon via toward towards per near as like "
    "including than throughout along behind beyond despite except up out",
    "v": "to is are was were be been being has have had can could may might must shall should "
    "will would do does did not also which who he she it they we you i often usually",
    "f": "that such but nor if when where while whereas because although though since so then "
    "there here however thus whose whom what how why whether more less very only even just them "
    "him us me itself himself herself themselves none others etc e.g i.e especially well",
    "k": "kind kinds type types sort sorts form forms variety varieties species genus class "
    "classes family group groups range number example examples piece breed breeds",
}
_PLURAL_ENDINGS = (
    "s> ses>s xes>x zes>z ches>ch shes>sh oes>o ies>y ves>f ves>fe ses>sis men>man children>child "
    "teeth>tooth feet>foot mice>mouse geese>goose ria>rium ena>enon gi>gus ae>a ices>ix"
)


class Grammar(NamedTuple):
    tags: Array
    """A byte for each token."""
    singulars: Indices
    """For each word, the row of its singular, or else its own."""
    right: re.Pattern[bytes]
    """The phrase to the right of a pattern's words. Group 1 is its head."""
    left: re.Pattern[bytes]
    """The same to the left, which is read backwards."""
    joint: re.Pattern[bytes]
    """What stands between the items of a list."""


def learn_grammar(corpus: Corpus) -> Grammar:
    telling = np.isin([word.lower() for word in corpus.words[:500]], ["the", "such", "other"])
    is_english = corpus.counts[:500][telling].sum() > 0.003 * corpus.n_words
    return _english(corpus) if is_english else _any_language(corpus)


def _any_language(corpus: Corpus) -> Grammar:
    """A phrase is one word. Articles and conjunctions are short and common in most languages."""
    tags, n_words = _closed_tags(corpus, _MARKS), len(corpus.words)
    common = corpus.words[: min(100, n_words // 10)]
    tags[np.isin(corpus.rows, [row for row, word in enumerate(common) if len(word) < 4])] = b"f"
    phrases = rb",?f{0,2}(n)", rb"[,(]?(n)f?", rb",?f,?|,"
    return Grammar(tags, np.arange(n_words), *map(re.compile, phrases))


def _english(corpus: Corpus) -> Grammar:
    tags, rows, known = _closed_tags(corpus, _ENGLISH), corpus.rows, corpus.rows >= 0
    is_noun = _find_nouns(corpus, tags)
    singulars = _find_singulars(corpus, is_noun)
    is_plural = singulars != np.arange(len(singulars))
    has_plural = np.bincount(singulars, corpus.counts) > 1.05 * corpus.counts
    of_word = np.select([~is_noun, is_plural, has_plural], [b"m", b"p", b"n"], b"u")
    has_capital = np.array([token[:1].isupper() for token in corpus.tokens])
    capitals = np.bincount(rows[known], (corpus.token_counts * has_capital)[known])
    as_capital = np.where(known & (capitals < 0.85 * corpus.counts)[rows], b"C", b"N")
    content = np.where(has_capital, as_capital, np.where(known, of_word[rows], b"n"))
    name, modifiers = rb"[NC]*(?=N(?![NCnpuk]))", rb"(?:m[,&](?=m)|[mNC])*[nuk]*"
    phrases = (
        rb",?(?:d*m*ko)?d*(?:%b|%b)([npuk]|N(?![NC]))" % (name, modifiers),
        rb"[,(]?([npukN]|C(?![NC]))[mnukNC]*d*",
        rb",?&,?|,",
    )
    return Grammar(np.where(tags == b"n", content, tags), singulars, *map(re.compile, phrases))


def _closed_tags(corpus: Corpus, classes: dict[str, str]) -> Array:
    """The tags of marks, numbers and function words. All other tokens are ``n``."""
    closed = {word: tag for tag, words in classes.items() for word in words.split()}
    closed |= {word.capitalize(): tag for word, tag in closed.items()}
    tags = np.array([closed.get(t, "d" if t.isdigit() else "n") for t in corpus.tokens], "S1")
    return np.where((tags == b"n") & ~corpus.is_word, b".", tags)


def _find_nouns(corpus: Corpus, tags: Array) -> Array:
    """A noun ends phrases, as in "the violin is". Others come as in "the old man" or "to play"."""
    votes = np.zeros((3, len(corpus.words) + 1))
    for part in corpus.parts():
        tag, rows = tags.view(np.uint8)[part], corpus.rows[part[1:-1]] + 1
        d, o, i, v, n, k = (tag == letter for letter in b"doivnk")
        frames = (d | o | i)[:-2] & ~(d | n | k)[2:], d[:-2] & (n | k)[2:], v[:-2]
        votes += [np.bincount(rows[frame], minlength=votes.shape[1]) for frame in frames]
    nouns, adjectives, verbs = votes[:, 1:]
    is_inflected = np.array([word.endswith(("ed", "ly")) for word in corpus.words])
    return adjectives / 8 + verbs / 3 + is_inflected * corpus.counts / 20 <= nouns + 0.5


def _find_singulars(corpus: Corpus, is_noun: Array) -> Indices:
    """A singular is a noun that is not much rarer: "species" is no plural of "specie"."""
    rows = {word: row for row, word in enumerate(corpus.words) if is_noun[row]}
    endings = [ending.split(">") for ending in _PLURAL_ENDINGS.split()]
    own, singulars = np.arange(len(corpus.words)), np.arange(len(corpus.words))
    for word, row in rows.items():
        stems = [word.removesuffix(a) + b for a, b in endings if word.endswith(a)]
        best = min((rows[stem] for stem in stems if len(stem) > 2 and stem in rows), default=row)
        if not word.endswith("ss") and corpus.counts[best] > corpus.counts[row] / 20:
            singulars[row] = best
    return np.where(singulars[singulars] == singulars, singulars, own)
