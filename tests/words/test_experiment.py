import json
import sys

import pytest

from experiments import words
from tests.corpora import KINDS, PAIRS, texts


def test_every_method_is_scored_on_the_reported_half(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rows = [(word, kind, kind == own) for word, own in PAIRS for kind in KINDS]
    # The other half has the opposite labels, so that scoring it would show.
    rows = [(a, b, is_true == words.half_of(a, b)) for a, b, is_true in rows]
    (tmp_path / "corpus").write_text("\n".join(texts(6000)))
    (tmp_path / "bless").write_text("".join(f"{a} {b} {label}\n" for a, b, label in rows))
    (tmp_path / "rated").write_text("".join(f"{a} {b} {x:d} - {x:d}\n" for a, b, x in rows))
    monkeypatch.setattr("gensim.test.utils.datapath", lambda name: "rated")
    monkeypatch.setattr(words, "in_new_process", lambda function, *arguments: function(*arguments))
    things = words.rg.datasets.wordnet("instrumentality.n.03")
    monkeypatch.setattr(words.rg.datasets, "wordnet", lambda: things)
    command = "words corpus rated bless --dims 8 --seeds 0 --out o"
    monkeypatch.setattr(sys, "argv", command.split())
    words.main()
    found = {record["method"]: record for record in json.loads((tmp_path / "o").read_text())}
    assert list(found) == words.METHODS
    for method in "rown", "euclidean", "wordnet", "svd":
        assert found[method]["precision"] == pytest.approx(1, abs=0.05)
    assert found["rown"]["similarity"] > 0.7
    assert "| rown, no mentions | 8 |" in capsys.readouterr().out
    assert not any(map(words.is_unseen, sum(words.thinned_wordnet().synonyms, ())))
