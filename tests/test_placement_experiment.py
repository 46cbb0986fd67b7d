import json
import sys

import numpy as np
import pytest

from experiments.placement import scores, sets, table
from tests.texts import catalogue, tiny_encoder


def test_the_scores_are_those_worked_out_by_hand():
    sure, right = np.array([0.95, 1.0, 0.25, 0.85]), np.array([True, True, True, False])
    assert scores.calibration_error(sure, right) == pytest.approx((0.05 + 0.75 + 0.85) / 4)
    assert [scores.acceptable(sure, right, least) for least in (0.9, 0.75)] == [0.5, 1]
    assert scores.acceptable(sure, ~right) == 0


def test_the_table_runs_on_terms_that_the_hierarchy_lacks(tmp_path, monkeypatch, capsys):
    h = catalogue().subtree("tool")
    rows = [
        f"{i}\t{name}\t{h.deepest_parent[i] if h.depth[i] else ''}\t"
        f"{'test' if name.startswith('pink') else 'seed'}\t{h.definitions[i]}\n"
        for i, name in enumerate(h)
    ]
    header = "id\tname\tparents\tsplit\tdefinition\n"
    (tmp_path / "semeval-food.tsv").write_text(header + "".join(rows))
    test, validation = (sets.load("food", tmp_path, flag) for flag in (False, True))
    held = [{term[0] for term in split.terms} for split in (test, validation)]
    assert (len(held[0]), len(held[1])) == (5, 8)
    assert held[0].isdisjoint([*test.known.labels, *held[1]])
    assert set(validation.known.labels) == set(test.known.labels) - held[1]

    places = f"--data {tmp_path} --cache {tmp_path} --out {tmp_path / 'out.json'}"
    flags = f"--sets food --seeds 0 --tune --encoder {tiny_encoder(tmp_path / 'tiny')} {places}"
    monkeypatch.setattr(sys, "argv", ["table", *flags.split(), "--extras", *table.EXTRAS])
    table.main()
    [record] = json.loads((tmp_path / "out.json").read_text())
    assert record["first"] == record["frozen"] == record["with_geometry"] == 1
    assert record["nearest"] < record["tfidf"]
    assert "| food | 5 | 1 | 1.0000 |" in capsys.readouterr().out
