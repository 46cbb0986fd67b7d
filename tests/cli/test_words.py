import gzip
import json
from pathlib import Path

import pytest

import rown_geoopt as rg
from tests.corpora import PAIRS, texts

EMBED = "embed corpus --text --dim 8 --epochs 10 --no-picture"


def write(lines, encoding="utf-8"):
    Path("corpus").write_bytes(gzip.compress("\n".join(lines).encode(encoding)))


def test_a_corpus_is_embedded_asked_exported_drawn_and_explored(rown):
    write(texts())
    done = rown(f"{EMBED} -o m.rown")
    assert "words occur 20 times or more, in 32 is-a pairs" in done.stdout
    assert "Learning similarity 40/40" in done.stderr
    assert sorted(path.name for path in Path().iterdir()) == ["corpus", "m.rown"]
    model = rg.WordEmbedding.load("m.rown")

    head, similar, broader, _ = rown("query m.rown Violin").stdout.split("\n\n")
    assert "estimates" in head
    assert similar.splitlines()[1].split()[1] == model.neighbors("violin")[0][0]
    assert broader.splitlines()[1].split()[1] == "instrument"
    found = json.loads(rown("query m.rown tool --json --top 2").stdout)
    assert [(e["name"], e["score"]) for e in found["descendants"]] == model.descendants("tool", 2)
    assert "'violin'" in rown("query m.rown vilin").stderr

    for command, file in ("export", "m.txt"), ("plot", "m.svg"), ("explore", "m.html"):
        assert rown(f"{command} m.rown -o {file}").exit_code == 0
        assert Path(file).stat().st_size > 1000


def test_patterns_and_known_pairs_come_from_files(rown):
    write(texts(sentences=["{a} zählt zu {kind}"]), "cp1252")
    Path("patterns").write_text("X zählt zu Y\n\n", "utf-8")
    Path("known.csv").write_text("child,parent\n" + "".join(f"{a},{b}\n" for a, b in PAIRS))
    assert "--encoding" in rown(f"{EMBED} -o m.rown").stderr
    for flags in "--patterns patterns", "--known-pairs known.csv":
        assert rown(f"{EMBED} --encoding cp1252 {flags} -o m.rown").exit_code == 0
        (row,) = json.loads(rown("query m.rown dog --is-a animal --json").stdout)
        assert [("animal", row["score"])] == rg.WordEmbedding.load("m.rown").ancestors("dog", 1)


def test_without_evidence_a_query_says_why_it_has_only_similar_words(rown):
    write(texts(sentences=[]))
    assert "no is-a questions" in rown(f"{EMBED} -o m.rown").stdout
    _, similar, reason = rown("query m.rown dog").stdout.split("\n\n")
    assert similar.startswith("Similar")
    assert "no is-a questions" in reason
    assert rown("query m.rown dog --is-a animal").exit_code == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [("corpus -o m.rown", "too small"), (". -o m.rown", "part of the corpus")],
)
def test_mistakes_get_a_message_and_no_file(rown, arguments, message):
    write(["A few words."])
    done = rown(f"embed --text {arguments}")
    assert done.exit_code == 1
    assert message in done.stderr
    assert [path.name for path in Path().iterdir()] == ["corpus"]
