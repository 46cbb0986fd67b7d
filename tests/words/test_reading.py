import bz2
import gzip
import lzma
import random
import re
import tempfile
from collections import Counter

import pytest

from rown_geoopt.words import sources
from rown_geoopt.words.corpus import Corpus
from rown_geoopt.words.tokens import Tokenizer

TEXT = "The café is open.\nThe Café isn't shut, is it?\n"


def read(source, encoding="utf-8", min_count=1):
    with tempfile.TemporaryFile() as file:
        corpus = Corpus(sources.passages(source, encoding, lambda *_: None), file, min_count)
    return dict(zip(corpus.words, corpus.counts.tolist(), strict=True))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Ada’s heart_failure (COVID-19), __ don’t", "ada heart_failure covid-19 don't"),
        ("हिन्दी भाषा। می‌خواهم", "हिन्दी भाषा می‌خواهم"),
        ("Cafe\u0301 ΟΔΌΣ «Москва» Stra\xadße\xa0x", "café οδός москва straße x"),
        ("\ufeffa—b--c/d 3.5 'e' f...", "a b c d 3.5 e f"),
    ],
)
def test_words_are_unicode_and_stay_whole(text, words):
    assert list(read([text])) == words.split()


def test_tokens_are_those_of_a_regular_expression_while_the_table_grows():
    draw, tokenizer = random.Random(0), Tokenizer()
    for size in 5, 50, 5000, 50000:
        text = "".join(draw.choices("abé_9s'-. ,\n", k=size))
        expected = re.findall(r"\w+(?:(?:[-.]|'(?!s\b))\w+)*|'s\b|[^ ]", text)
        assert [tokenizer.texts[n] for n in tokenizer.numbers(text)] == expected
    assert len(set(tokenizer.texts)) == len(tokenizer.texts) > 1000


def test_a_users_tokens_stay_as_they_are():
    tokens = ["C++", "new york", "BRCA1", ",", "", "\n", "it's"]
    assert list(read([tokens, []])) == ["C++", "new york", "BRCA1", "it's"]


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_every_kind_of_source_gives_the_same_words(pack, tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / ".DS_Store").write_bytes(b"\0\1")
    files = [tmp_path / "a", tmp_path / "inner/b"]
    for file, line in zip(files, TEXT.splitlines(), strict=True):
        file.write_bytes(pack(line.encode("utf-8-sig")))
    expected = Counter(re.findall(r"[\w']+", TEXT.lower()))
    once = iter(TEXT.splitlines())
    for source in tmp_path, str(tmp_path), files, list(map(str, files)), iter(files), [TEXT], once:
        assert read(source) == expected


def test_a_long_line_is_cut_only_between_words(tmp_path):
    line = "alpha beta gamma " * 150_000
    (tmp_path / "line").write_text(line)
    expected = dict.fromkeys(["alpha", "beta", "gamma"], 150_000)
    assert read(tmp_path / "line") == read([line]) == expected


def test_an_encoding_can_be_given(tmp_path):
    (tmp_path / "a").write_text(TEXT, "utf-16")
    assert read(tmp_path / "a", "utf-16") == read([TEXT])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "too small: it has 0 words"),
        (b"\x89PNG\r\n", "as utf-8 text.*--encoding"),
        (TEXT.encode("cp1252"), "as utf-8 text.*--encoding"),
        (b"a\0b\0", "NUL bytes"),
        (lzma.compress(TEXT.encode())[:-20], "truncated or damaged"),
        (b"x" * 2**21, "no space between"),
        (b"one\ntwo\nthree\n", "No line"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(content, message, tmp_path):
    (tmp_path / "bad").write_bytes(content)
    with pytest.raises(ValueError, match=message):
        read(tmp_path / "bad")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("a text, and no path " * 50, "put a text in a list"),
        (["a b", None], "Item 2"),
        ([b"a b"], "Decode bytes"),
        ([["a", 1]], "Tokens must be strings"),
        ([["a\0", "b"]], "NUL"),
        ([], "too small"),
        (7, "A corpus is"),
    ],
)
def test_a_bad_source_is_refused_with_the_cause(source, message):
    with pytest.raises((ValueError, FileNotFoundError), match=message):
        read(source)
