"""Each script of the CO-SNE slides runs on a small budget."""

import json
import sys

import pytest

import rown_geoopt as rg
from experiments.cosne import ablation, classifier, mixture, quality, repulsion, word_vectors
from tests.points import branching_points


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rows = (" ".join([f"w{i}", *map(str, row)]) for i, row in enumerate(branching_points(40)))
    (tmp_path / "words.txt").write_text("40 5\n" + "\n".join(rows))
    mixture = rg.datasets.hyperbolic_mixture
    monkeypatch.setattr(rg.datasets, "hyperbolic_mixture", lambda **seed: mixture(10, **seed))

    def run(script, arguments="", out="out.svg"):
        monkeypatch.setattr(sys, "argv", ["script", *arguments.split(), "--out", out])
        script.main()
        return capsys.readouterr().out, (tmp_path / out).read_text(encoding="utf-8")

    return run


def radius_correlation(table, layout):
    row = next(line for line in table.splitlines() if line.startswith(f"| {layout} |"))
    return float(row.split("|")[5])


def test_cosne_keeps_the_mixtures_depth_and_htsne_does_not(run):
    table, _ = run(mixture, "--methods cosne htsne")
    assert radius_correlation(table, "CO-SNE") > 0.97 > radius_correlation(table, "HT-SNE")


def test_the_cauchy_kernel_repels_ten_times_as_hard(run):
    printed, _ = run(repulsion)
    assert "is 0.65" in printed
    assert "is 6.4" in printed


def test_depth_follows_its_weight(run):
    table, _ = run(ablation, "words.txt")
    assert radius_correlation(table, "λ₂ = 1000") > 0.99 > radius_correlation(table, "λ₂ = 0")


def test_words_are_drawn(run):
    assert ">w" in run(word_vectors, "words.txt")[1]


def test_the_classifier_learns(run):
    assert "drawn: 0.9" in run(classifier, "--epochs 10 --methods horopca")[0]


def test_scores_are_recorded(run):
    records = json.loads(run(quality, "words.txt --methods pca --seeds 2", "out.json")[1])
    assert [record["n_points_scored"] for record in records] == [40, 40]
