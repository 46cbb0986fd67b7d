"""Each script runs on a small budget."""

import itertools
import json
import sys

import networkx
import pytest

from experiments import (
    graphs,
    hierarchies,
    links,
    queries,
    root_placement,
    scaling,
    wordnet,
)


@pytest.fixture
def run(tmp_path, monkeypatch):
    def run(script, arguments):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", ["script", *arguments.split(), "--out", "out.json"])
        script.main()
        return json.loads((tmp_path / "out.json").read_text())

    return run


def test_table_2_resumes(run, capsys):
    arguments = "--root dog.n.01 --dims 5 --families rown euclidean --epochs 20"
    first, second = run(wordnet, arguments), run(wordnet, arguments + " --seeds 2")
    assert (len(second), second[:2]) == (4, first)
    assert all(record["map"] > 0.95 for record in second)
    assert "| 5 | euclidean | 2 |" in capsys.readouterr().out


def test_table_3_leaves_the_root_near_its_start(run):
    near_zero, near_one = run(root_placement, "--dims 5 --seeds 1 --steps 20")
    assert near_zero["root_norm"] < 0.5 < near_one["root_norm"]


def test_other_hierarchies(run, tmp_path):
    (tmp_path / "edges.tsv").write_text("a cat\tmammal\nmammal\tanimal\nbird\tanimal\n")
    (record,) = run(hierarchies, "edges.tsv --seeds 1")
    assert (record["n_nodes_scored"], record["map"]) == (3, 1.0)


def test_link_prediction_beats_its_start(run):
    arguments = "--root mammal.n.01 --families rown --given 0.25 --seeds 1"
    run(links, arguments + " --untrained")
    start, trained = run(links, arguments)
    assert start["f1"] + 0.05 < trained["f1"]


def test_answers_are_checked_against_the_graph(run):
    (record,) = run(queries, "--root cat.n.01")
    assert min(record["generality"], record["added_map"]) > 0.9


def test_growth_is_held_against_each_stages_law(run, monkeypatch, tmp_path):
    monkeypatch.setattr(scaling, "in_new_process", lambda call, *arguments: call(*arguments))
    monkeypatch.setattr(scaling, "peak_gigabytes", itertools.count(1).__next__)
    small, large = run(scaling, "--sizes 300 3000")
    assert min(small["map"], large["map"]) > 0.97
    assert (tmp_path / "out.png").exists()
    small |= {"closure pairs": 10, "fit_seconds": 2}
    large |= {"closure pairs": 150, "fit_seconds": 45}
    fit, layout = scaling.growth([small, large])
    assert (fit["law"], fit["seconds"]) == (15, 1.5)
    assert layout["law"] == pytest.approx(14.037, abs=0.001)


def test_a_graphs_hidden_edges_are_predicted_beside_the_baselines(run, tmp_path):
    networkx.write_edgelist(networkx.connected_caveman_graph(4, 6), tmp_path / "caves", data=False)
    found = {record["method"]: record for record in run(graphs, "caves --seeds 1 --dim 3")}
    assert min(found["hyperbolic"]["held_out"], found["allocation"]["held_out"]) > 0.6
    assert found["hyperbolic"]["with_allocation"] > 0.6
